package serve_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/serve"
	"github.com/agentica-go/agentica/runtime/store"
	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

// A site is a handler on loopback, mounted under /chat/.
type site struct {
	*testing.T
	handler *serve.Handler
	server  *httptest.Server
	url     string
	header  http.Header
	// refunded holds the arguments of the last refund, and refunds counts them.
	refunded *atomic.Value
	refunds  *atomic.Int32
}

func newSite(t *testing.T, m model.Model, options serve.Options, more ...agent.Option) site {
	s := site{T: t, header: http.Header{}, refunded: &atomic.Value{}, refunds: &atomic.Int32{}}
	tools := tool.Set{
		tool.Raw(tool.Info{Name: "echo", Description: "Repeats **text**.", Effect: tool.ReadOnly},
			&validate.Schema{Source: `{"type":"object","properties":{"text":{"type":"string"},"times":{"type":"integer","minimum":1}},"required":["text"]}`}, nil,
			func(_ context.Context, args json.RawMessage) (any, error) {
				in := struct {
					Text  string
					Times int
				}{Times: 1}
				err := json.Unmarshal(args, &in)
				return strings.Repeat(in.Text, in.Times), err
			}),
		tool.Raw(tool.Info{Name: "repay", Description: "Returns the money for an order.", Effect: tool.Destructive},
			&validate.Schema{Source: `{"type":"object","properties":{"order":{"type":"integer"}},"required":["order"]}`}, nil,
			func(_ context.Context, args json.RawMessage) (any, error) {
				s.refunded.Store(string(args))
				s.refunds.Add(1)
				return "refunded", nil
			}),
	}
	a, err := agent.New(m, agent.WithTools(tools), agent.WithStore(&store.Memory{}), agent.WithOptions(more...))
	if err != nil {
		t.Fatal(err)
	}
	return s.serve(a, options)
}

func (s site) serve(a *agent.Agent, options serve.Options) site {
	var err error
	if s.handler, err = serve.New(a, options); err != nil {
		s.Fatal(err)
	}
	s.server = httptest.NewServer(http.StripPrefix("/chat", s.handler))
	s.Cleanup(s.server.Close)
	s.Cleanup(s.handler.Close)
	s.url = s.server.URL + "/chat/"
	return s
}

// with returns the site as seen by a client that sends one more header.
func (s site) with(key, value string) site {
	s.header = s.header.Clone()
	s.header.Set(key, value)
	return s
}

func byHeader(r *http.Request) (string, error) {
	if user := r.Header.Get("User"); user != "mallory" {
		return user, nil
	}
	return "mallory", errors.New("session expired")
}

// open sends a request such as "GET info" to the API.
func (s site) open(request, body string) (int, io.ReadCloser) {
	s.Helper()
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(s.Context(), method, s.url+"api/"+path, strings.NewReader(body))
	if err != nil {
		s.Fatal(err)
	}
	r.Header, r.Host = s.header, s.header.Get("Host")
	response, err := s.server.Client().Do(r)
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { response.Body.Close() })
	return response.StatusCode, response.Body
}

// expect returns the body of a response that must have the status and the text.
func (s site) expect(request, body string, status int, text string) string {
	s.Helper()
	got, response := s.open(request, body)
	data, err := io.ReadAll(response)
	if err != nil || got != status || !strings.Contains(string(data), text) {
		s.Fatalf("%s: %d %.500s, %v; want %d with %q", request, got, data, err, status, text)
	}
	return string(data)
}

type event struct {
	Type, ID, Text, State, Error string
	Pending                      []string
	Resumable                    bool
	From                         int
	Blocks                       []json.RawMessage
	Call                         struct {
		ID, Tool, Args string
		Decision       struct{ By string }
		Result         struct{ Status, Text, Artifact string }
	}
}

// A feed is a stream, and what has been read of it.
type feed struct {
	*testing.T
	io.Closer
	lines  *bufio.Reader
	events []event
}

func (s site) stream(request, body string) *feed {
	s.Helper()
	status, response := s.open(request, body)
	if status != http.StatusOK {
		text, _ := io.ReadAll(response)
		s.Fatalf("%s: %d %s", request, status, text)
	}
	return &feed{T: s.T, Closer: response, lines: bufio.NewReader(response)}
}

// until reads up to the next event of a type, and returns it.
func (f *feed) until(kind string) event {
	f.Helper()
	for {
		line, err := f.lines.ReadString('\n')
		if err != nil {
			f.Fatalf("no %s event after %q: %v", kind, f.story(), err)
		}
		if data, ok := strings.CutPrefix(line, "data: "); ok {
			var e event
			if err := json.Unmarshal([]byte(data), &e); err != nil {
				f.Fatal(err)
			}
			if f.events = append(f.events, e); e.Type == kind {
				return e
			}
		}
	}
}

func (f *feed) path() string { return "conversations/" + f.events[0].ID }

// story tells the events in short, however the text was cut into pieces.
func (f *feed) story() string {
	var told strings.Builder
	for i, e := range f.events {
		switch {
		case e.Type == "conversation" || e.Type == "usage":
		case e.Type == "text" && f.events[i-1].Type == "text":
			told.WriteString(e.Text)
		case e.Call.ID != "":
			told.WriteString("|" + strings.TrimSpace(e.Type+" "+e.Call.Tool+" "+e.Call.Result.Status))
		default:
			told.WriteString("|" + e.Type + " " + e.Text + e.State)
		}
	}
	return strings.TrimPrefix(told.String(), "|")
}

// tells reads to the end, which it returns, and checks the story.
func (f *feed) tells(want string) event {
	f.Helper()
	end := f.until("end")
	if got := f.story(); got != want {
		f.Fatalf("the stream told\n%s\nwant\n%s", got, want)
	}
	return end
}

// halting is a scripted model that streams first, and then rest once it is released.
func halting(first, rest string) (m model.Model, release chan struct{}) {
	release = make(chan struct{})
	return model.Func(model.Info{Provider: "scripted"}, func(ctx context.Context, _ *model.Request, stream func(model.Delta)) (*model.Response, error) {
		stream(model.Delta{Text: first})
		select {
		case <-release:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		stream(model.Delta{Text: rest})
		return &model.Response{Message: model.Assistant(model.Text(first + rest)), Stop: model.StopEnd}, nil
	}), release
}
