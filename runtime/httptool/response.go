package httptool

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentica-go/agentica/runtime/tool"
)

// The most bytes that a model is shown of an error's body, and of one header.
const (
	maxErrorBody = 4 << 10
	maxHeader    = 2 << 10
)

// A Response is a server's whole answer.
type Response struct {
	Status int
	Header http.Header
	Body   []byte

	request *request
}

// Decode reads the body as JSON into v.
func (r *Response) Decode(v any) error { return json.Unmarshal(r.Body, v) }

// Links returns the URLs of the Link header by relation, such as "next".
func (r *Response) Links() map[string]string {
	links := map[string]string{}
	// A URL can hold commas but no "<", so that is what parts the links.
	for link := range strings.SplitSeq(strings.Join(r.Header.Values("Link"), ","), "<") {
		target, params, _ := strings.Cut(link, ">")
		_, values, _ := mime.ParseMediaType("link" + strings.TrimRight(params, ", "))
		for relation := range strings.FieldsSeq(values["rel"]) {
			links[strings.ToLower(relation)] = target
		}
	}
	return links
}

// failed also counts a redirect that says the request was not carried out.
func (r *Response) failed() bool {
	return r.Status >= 400 || slices.Contains([]int{301, 307, 308}, r.Status)
}

// A StatusError is a response that reports a failure. Its text holds the start
// of the body, without the call's credentials.
type StatusError struct{ *Response }

func (e *StatusError) Error() string {
	var text strings.Builder
	text.WriteString(strings.TrimSpace(fmt.Sprintf("%s: status %d %s", e.request, e.Status, http.StatusText(e.Status))))
	for _, name := range []string{"Retry-After", "Location"} {
		if value := e.Header.Get(name); value != "" {
			fmt.Fprintf(&text, " (%s: %s)", name, e.shown(value, maxHeader))
		}
	}
	if body := strings.TrimSpace(string(e.Body)); body != "" {
		text.WriteString(": " + e.shown(body, maxErrorBody))
	}
	return text.String()
}

// shown makes text fit for a model or a log. Secrets go first, so that no cut leaves half of one.
func (r *Response) shown(text string, limit int) string {
	if r.request != nil {
		text = r.request.secrets.redact(text)
	}
	if len(text) > limit {
		text = fmt.Sprintf("%s… [%d more bytes]", text[:limit], len(text)-limit)
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

// A result is a response as a model sees it. The body is last, so that it is
// what a limit on results cuts.
type result struct {
	Status  int               `json:"status"`
	Links   map[string]string `json:"links,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    any               `json:"body,omitempty"`
}

func (r *Response) forModel() any {
	out := result{Status: r.Status, Links: r.Links(), Headers: map[string]string{}}
	for relation, target := range out.Links {
		out.Links[relation] = r.shown(target, maxHeader)
	}
	for name, values := range r.Header {
		if name = strings.ToLower(name); r.showsHeader(name) {
			out.Headers[name] = r.shown(strings.Join(values, ", "), maxHeader)
		}
	}
	if len(r.Body) == 0 {
		return out
	}
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	text := strings.TrimPrefix(r.request.secrets.redact(string(r.Body)), "\ufeff")
	switch {
	case slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf"}, mediaType):
		out.Body = fmt.Sprintf("[%s, %d bytes, attached]", mediaType, len(r.Body))
		return tool.Output{Value: out, Media: []tool.Media{{Type: mediaType, Data: r.Body}}}
	case (isJSON(mediaType) || strings.ContainsAny(text[:min(len(text), 1)], "{[")) && json.Valid([]byte(text)):
		out.Body = json.RawMessage(strings.ToValidUTF8(text, "\ufffd"))
	case utf8.ValidString(text) || strings.HasPrefix(mediaType, "text/"):
		out.Body = text
	default:
		out.Headers["content-type"], out.Headers["content-transfer-encoding"] = mediaType, "base64"
		out.Body = base64.StdEncoding.EncodeToString([]byte(text))
	}
	return out
}

// showsHeader picks the headers that the document describes, and those that lead on.
func (r *Response) showsHeader(name string) bool {
	paging := mentions(name, "page", "pagination", "cursor", "continuation", "next", "total", "content-range")
	if name == "link" || mentions(name, "cookie", "auth", "secret", "access-control") || !paging && mentions(name, "token", "key") {
		return false
	}
	return paging || name == "location" || slices.Contains(r.request.Headers, name)
}

// forModel says what a model may know of an error. It learns nothing of the network.
func forModel(err error) error {
	failure, ok := errors.AsType[*sendError](err)
	text := "the server could not be reached, or did not answer in full; whether the call took effect is unknown"
	switch {
	case !ok:
		return err
	case errors.Is(err, ErrTooLarge):
		text = failure.text + "; ask for less"
	case errors.Is(err, context.DeadlineExceeded):
		text = "the server did not answer in time; whether the call took effect is unknown"
	}
	return tool.Public(&hiddenError{text, err})
}
