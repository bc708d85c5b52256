// Package vendortest runs loopback servers that speak the vendors' APIs and
// refuse what the vendors are documented or reported to refuse. Their replies
// are scripted. They share no code with the providers that they test.
package vendortest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	anthropicsdk "github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	openaisdk "github.com/openai/openai-go/v3"
	openaioption "github.com/openai/openai-go/v3/option"
	"github.com/tidwall/gjson"
	"google.golang.org/genai"

	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/anthropic"
	"github.com/agentica-go/agentica/runtime/model/gemini"
	"github.com/agentica-go/agentica/runtime/model/openai"
)

// Key is the API key that the servers expect.
const Key = "test-key-0123456789"

// An API is one vendor's protocol, named as [model.Info] names it.
type API string

// The APIs.
const (
	Responses API = "openai"
	Chat      API = "openai-chat"
	Anthropic API = "anthropic"
	Gemini    API = "gemini"
)

// APIs returns every API.
func APIs() []API { return []API{Responses, Chat, Anthropic, Gemini} }

// A Request is what a server was asked, and has accepted.
type Request struct {
	Body   string
	Header http.Header
	// Tools names the tools on offer, late ones included.
	Tools []string
	// Turn counts the assistant turns in the history.
	Turn int
	// Results and Text are what came after the last of those turns.
	Results []Result
	Text    string

	// Prefix is the request as a prompt cache sees it: instructions and tools, and
	// then each message, without cache marks. It should only grow.
	Prefix []string
}

func (r *Request) startReply() { r.Turn, r.Results, r.Text = r.Turn+1, nil, "" }

func (r *Request) addText(text string) { r.Text = strings.TrimPrefix(r.Text+"\n\n"+text, "\n\n") }

// A Result is a tool's result. OpenAI's APIs have no error flag, so there IsError
// reports that Text begins with "error", in any case.
type Result struct {
	Text    string
	IsError bool
}

func unflagged(text string) Result {
	return Result{text, strings.HasPrefix(strings.ToLower(text), "error")}
}

// A Reply scripts one answer. Each reports the usage that [Usage] returns.
type Reply struct {
	// Think opens the reply with signed reasoning, of the text Reasoning. The server
	// refuses a later request that does not replay it as its vendor demands.
	Think     bool
	Reasoning string
	Text      string
	Calls     []Call
	// Stop is [model.StopLength] or [model.StopRefused], or empty for a normal end.
	Stop model.Stop

	// Status answers with an HTTP error instead, with Body or else the vendor's usual one.
	Status int
	Body   string
	Header http.Header

	// Events are sent as the stream's data instead.
	Events []string
	// BreakOff drops the connection just before the reply would have ended, and
	// Overload sends the vendor's error event there. Stall waits there until the client leaves.
	BreakOff, Overload, Stall bool
}

// A Call is a scripted tool call, in the vendor's dialect. Gemini's arguments must be JSON.
type Call struct{ Name, Args string }

// Usage returns the tokens that each reply reports.
func Usage() model.Usage { return model.Usage{Input: 100, CacheRead: 60, Output: 20, Reasoning: 5} }

// Script returns an answer that gives the replies in order, and then refuses.
func Script(replies ...Reply) func(*Request) Reply {
	var mu sync.Mutex
	return func(*Request) Reply {
		mu.Lock()
		defer mu.Unlock()
		if len(replies) == 0 {
			return Reply{Status: http.StatusBadRequest, Body: "the script has ended"}
		}
		next := replies[0]
		replies = replies[1:]
		return next
	}
}

// A vendor is one API's rules and formats.
type vendor interface {
	// read checks req.Body and fills in the rest of req.
	read(req *Request, tools *toolChecker) error
	// events returns a reply's stream, and how many events come before those that end it.
	events(req *Request, reply Reply) (events []string, beforeEnd int)
	errorBody(status int, message string) string
}

// A Server is one vendor's API on loopback.
type Server struct {
	URL string
	// ExpectRefusals keeps a refused request from failing the test, and Forget
	// keeps no requests. Set them before the first request.
	ExpectRefusals, Forget bool

	t      testing.TB
	api    API
	vendor vendor
	answer func(*Request) Reply
	client *http.Client
	tools  toolChecker

	mu       sync.Mutex
	requests []*Request
	refusals []string
}

// New starts a server that stops when the test ends. It calls answer, perhaps
// concurrently, for each request that keeps to the vendor's rules.
func New(t testing.TB, api API, answer func(*Request) Reply) *Server {
	vendors := map[API]vendor{Responses: responsesAPI{}, Chat: chatAPI{}, Anthropic: messagesAPI{}, Gemini: geminiAPI{}}
	s := &Server{t: t, api: api, vendor: vendors[api], answer: answer}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(server.Close)
	s.URL, s.client = server.URL, server.Client()
	return s
}

// Requests returns the accepted requests so far.
func (s *Server) Requests() []*Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Refusals returns why each refused request was refused.
func (s *Server) Refusals() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.refusals)
}

// Model returns the API's provider on the real SDK, with retries that wait a millisecond.
func (s *Server) Model() model.Model {
	retry := model.Retry{Wait: time.Millisecond}
	switch s.api {
	case Responses:
		return openai.New(s.OpenAIClient(), "gpt-5", openai.WithRetry(retry))
	case Chat:
		return openai.NewChat(s.OpenAIClient(), "gpt-4.1", openai.WithRetry(retry))
	case Anthropic:
		return anthropic.New(s.AnthropicClient(), "claude-opus-5-5", anthropic.WithRetry(retry))
	}
	return gemini.New(s.GeminiClient(), "gemini-3-pro", gemini.WithRetry(retry))
}

// OpenAIClient returns an SDK client for the server.
func (s *Server) OpenAIClient() openaisdk.Client {
	return openaisdk.NewClient(openaioption.WithBaseURL(s.URL+"/v1"), openaioption.WithAPIKey(Key), openaioption.WithHTTPClient(s.client))
}

// AnthropicClient returns an SDK client for the server.
func (s *Server) AnthropicClient() anthropicsdk.Client {
	return anthropicsdk.NewClient(anthropicoption.WithoutEnvironmentDefaults(),
		anthropicoption.WithBaseURL(s.URL), anthropicoption.WithAPIKey(Key), anthropicoption.WithHTTPClient(s.client))
}

// GeminiClient returns an SDK client for the server.
func (s *Server) GeminiClient() *genai.Client {
	client, err := genai.NewClient(context.Background(), &genai.ClientConfig{
		APIKey: Key, Backend: genai.BackendGeminiAPI, HTTPClient: s.client, HTTPOptions: genai.HTTPOptions{BaseURL: s.URL},
	})
	if err != nil {
		s.t.Fatal(err)
	}
	return client
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client left
	}
	req := &Request{Body: string(body), Header: r.Header}
	err = s.check(r, req)

	s.mu.Lock()
	if err != nil {
		s.refusals = append(s.refusals, err.Error())
	} else if !s.Forget {
		s.requests = append(s.requests, req)
	}
	s.mu.Unlock()

	if err == nil {
		s.send(w, r, req, s.answer(req))
		return
	}
	if !s.ExpectRefusals {
		s.t.Errorf("%s would refuse the request: %v\n%.4000s", s.api, err, body)
	}
	s.send(w, r, req, Reply{Status: http.StatusBadRequest, Body: s.vendor.errorBody(http.StatusBadRequest, err.Error())})
}

func (s *Server) check(r *http.Request, req *Request) error {
	path := map[API]string{Responses: "/v1/responses", Chat: "/v1/chat/completions", Anthropic: "/v1/messages", Gemini: ":streamGenerateContent"}[s.api]
	key := map[API]string{Anthropic: r.Header.Get("X-Api-Key"), Gemini: r.Header.Get("X-Goog-Api-Key")}[s.api]
	switch {
	case r.Method != http.MethodPost || !strings.HasSuffix(r.URL.Path, path):
		return fmt.Errorf("no route for %s %s", r.Method, r.URL.Path)
	case key != Key && r.Header.Get("Authorization") != "Bearer "+Key:
		return errors.New("wrong API key")
	case !json.Valid([]byte(req.Body)):
		return errors.New("the body is not JSON")
	case s.api != Gemini && !gjson.Get(req.Body, "stream").Bool():
		return errors.New("this server only streams")
	}
	return s.vendor.read(req, &s.tools)
}

func (s *Server) send(w http.ResponseWriter, r *http.Request, req *Request, reply Reply) {
	maps.Copy(w.Header(), reply.Header)
	if reply.Status != 0 {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(reply.Status)
		fmt.Fprint(w, cmp.Or(reply.Body, s.vendor.errorBody(reply.Status, http.StatusText(reply.Status))))
		return
	}

	events, beforeEnd := reply.Events, len(reply.Events)
	if events == nil {
		events, beforeEnd = s.vendor.events(req, reply)
	}
	if reply.BreakOff || reply.Overload || reply.Stall {
		events = events[:beforeEnd]
	}
	if reply.Overload {
		events = append(events, s.vendor.errorBody(http.StatusServiceUnavailable, "Overloaded"))
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name := gjson.Get(event, "type").Str; name != "" {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", event)
	}
	_ = http.NewResponseController(w).Flush() // the client may have left
	if reply.Stall {
		<-r.Context().Done()
	}
	if reply.BreakOff {
		panic(http.ErrAbortHandler)
	}
}

// obj is a JSON object under construction.
type obj = map[string]any

func text(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// halves splits text for streaming.
func halves(s string) []string {
	runes := []rune(s)
	return slices.DeleteFunc([]string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}, func(s string) bool { return s == "" })
}

// sign returns a signature that the server can check without keeping state.
func sign(parts ...string) string {
	sum := sha256.Sum256([]byte(text(parts)))
	return base64.StdEncoding.EncodeToString(sum[:12])
}

// callID is unique within a conversation, and shows whether reasoning came before the call.
func callID(prefix string, req *Request, reply Reply, i int) string {
	if reply.Think {
		prefix += thoughtMark
	}
	return fmt.Sprintf("%s%d_%d", prefix, req.Turn, i)
}

const thoughtMark = "thought"
