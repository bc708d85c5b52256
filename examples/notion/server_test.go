package notion_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"

	"github.com/agentica-go/agentica/examples/notion"
	"github.com/agentica-go/agentica/internal/corpus"
)

const token = "ntn_test"

type object = map[string]any

type page struct {
	id, parent      notion.PageID
	title, markdown string
	edited          time.Time
}

// A server stands in for Notion, and enforces its published limits. With the
// corpus, each request and response must also fit Notion's OpenAPI document.
type server struct {
	t      *testing.T
	router routers.Router
	*notion.Workspace

	mu       sync.Mutex
	pages    []*page // the latest first
	requests []time.Time
	// refuse gives the status for the request of that number, with retryAfter.
	refuse     map[int]int
	retryAfter string
}

func newServer(t *testing.T) *server {
	s := &server{t: t, refuse: map[int]int{}, retryAfter: "0"}
	web := httptest.NewServer(s)
	t.Cleanup(web.Close)
	s.Workspace = notion.New(token, web.URL)
	if os.Getenv("AGENTICA_CORPUS") == "" {
		t.Log("AGENTICA_CORPUS is not set, so traffic is not checked against Notion's document")
		return s
	}
	document, err := openapi3.NewLoader().LoadFromFile(corpus.Path(t, "corpus", "openapi", "notion-notion-openapi.json"))
	if err == nil {
		document.Servers = openapi3.Servers{{URL: web.URL}}
		s.router, err = gorillamux.NewRouter(document)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *server) add(parent notion.PageID, title, markdown string) *page {
	n := len(s.pages)
	p := &page{notion.PageID(fmt.Sprintf("1a2b3c4d-0000-4000-8000-%012x", n)), parent, title, markdown, time.Date(2026, 3, 1, 9, n, 0, 0, time.UTC)}
	s.pages = slices.Insert(s.pages, 0, p)
	return p
}

func (s *server) find(id notion.PageID) *page {
	if i := slices.IndexFunc(s.pages, func(p *page) bool { return p.id == id }); i >= 0 {
		return s.pages[i]
	}
	return nil
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, time.Now())
	body, _ := io.ReadAll(r.Body)
	status, answer := s.answer(r, body)
	text, _ := json.Marshal(answer)
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Retry-After", s.retryAfter)
	if s.router != nil {
		r.Body = io.NopCloser(bytes.NewReader(body))
		if err := s.check(r, status, w.Header(), text); err != nil {
			s.t.Errorf("%s %s departs from Notion's document: %.500v", r.Method, r.URL, err)
		}
	}
	w.WriteHeader(status)
	_, _ = w.Write(text)
}

func (s *server) check(r *http.Request, status int, header http.Header, response []byte) error {
	route, parameters, err := s.router.FindRoute(r)
	if err != nil {
		return err
	}
	input := &openapi3filter.RequestValidationInput{Request: r, PathParams: parameters, Route: route}
	if err := openapi3filter.ValidateRequest(r.Context(), input); err != nil {
		return err
	}
	return openapi3filter.ValidateResponse(r.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Status: status, Header: header, Body: io.NopCloser(bytes.NewReader(response)),
	})
}

func refusal(status int, code, message string) (int, object) {
	return status, object{"object": "error", "status": status, "code": code, "message": message}
}

func invalid(message string) (int, object) { return refusal(400, "validation_error", message) }

type request struct {
	Query       string
	StartCursor string `json:"start_cursor"`
	PageSize    int    `json:"page_size"`

	Parent struct {
		PageID notion.PageID `json:"page_id"`
	}
	Properties struct {
		Title struct {
			Title []struct{ Text struct{ Content string } }
		}
	}
	Markdown string

	Type    string
	Insert  struct{ Content string } `json:"insert_content"`
	Replace notion.Edit              `json:"replace_content"`
	Update  struct {
		Edits []notion.Edit `json:"content_updates"`
	} `json:"update_content"`
}

func (s *server) answer(r *http.Request, body []byte) (int, object) {
	var req request
	_ = json.Unmarshal(body, &req) // a GET has no body
	switch status := s.refuse[len(s.requests)]; {
	case status != 0:
		return refusal(status, map[int]string{429: "rate_limited", 529: "service_overload", 500: "internal_server_error"}[status], "Not now.")
	case r.Header.Get("Authorization") != "Bearer "+token:
		return refusal(401, "unauthorized", "The token is not valid.")
	case r.Header.Get("Notion-Version") < "2026-03-11":
		return refusal(400, "missing_version", "The version is too old.")
	case len(body) > 500_000:
		return invalid("The payload is too large.")
	case countBlocks(req.Markdown+req.Insert.Content+req.Replace.New) > 1000:
		return invalid("There are too many blocks.")
	case r.URL.Path == "/v1/search":
		return s.search(req)
	case r.URL.Path == "/v1/pages":
		return s.create(req)
	}
	p := s.find(notion.PageID(strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, "/v1/pages/"), "/markdown")))
	if p == nil {
		return refusal(404, "object_not_found", "There is no such page.")
	}
	text := p.markdown
	switch req.Type {
	case "insert_content":
		text += req.Insert.Content
	case "replace_content":
		text = req.Replace.New
	case "update_content":
		for _, edit := range req.Update.Edits {
			if !strings.Contains(text, edit.Old) {
				return invalid("No match for " + edit.Old)
			}
			text = strings.Replace(text, edit.Old, edit.New, 1)
		}
	}
	p.markdown = text
	return 200, object{"object": "page_markdown", "id": p.id, "markdown": text, "truncated": false, "unknown_block_ids": []string{}}
}

// countBlocks counts a block for each line outside code. Code that is left open counts as too many.
func countBlocks(markdown string) (n int) {
	pieces := strings.Split(markdown, "```")
	if len(pieces)%2 == 0 {
		return 1001
	}
	for i := 0; i < len(pieces); i += 2 {
		n += len(strings.FieldsFunc(pieces[i], func(r rune) bool { return r == '\n' }))
	}
	return n + len(pieces)/2
}

func (s *server) search(req request) (int, object) {
	if req.PageSize < 1 || req.PageSize > 100 {
		return invalid("page_size is out of range.")
	}
	results := []object{}
	start, _ := strconv.Atoi(req.StartCursor)
	for i, p := range s.pages[start:] {
		if !strings.Contains(strings.ToLower(p.title), strings.ToLower(req.Query)) {
			continue
		}
		if len(results) == req.PageSize {
			return 200, object{"object": "list", "results": results, "has_more": true, "next_cursor": strconv.Itoa(start + i)}
		}
		results = append(results, p.object())
	}
	return 200, object{"object": "list", "results": results, "has_more": false, "next_cursor": nil}
}

func (s *server) create(req request) (int, object) {
	if s.find(req.Parent.PageID) == nil {
		return refusal(404, "object_not_found", "There is no such parent.")
	}
	var title strings.Builder
	for _, piece := range req.Properties.Title.Title {
		if len(utf16.Encode([]rune(piece.Text.Content))) > 2000 {
			return invalid("A text is too long.")
		}
		title.WriteString(piece.Text.Content)
	}
	return 200, s.add(req.Parent.PageID, title.String(), req.Markdown).object()
}

func (p *page) object() object {
	parent := object{"type": "page_id", "page_id": p.parent}
	if p.parent == "" {
		parent = object{"type": "workspace", "workspace": true}
	}
	return object{
		"object": "page", "id": p.id, "parent": parent, "created_time": p.edited, "last_edited_time": p.edited,
		"url":        "https://www.notion.so/" + strings.ReplaceAll(string(p.id), "-", ""),
		"properties": object{"Name": object{"type": "title", "title": []object{{"type": "text", "plain_text": p.title}}}},
	}
}
