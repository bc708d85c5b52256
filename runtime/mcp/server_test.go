package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentica-go/agentica/runtime/mcp"
	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

// The last version with sessions, and the first without.
var versions = []string{"2025-11-25", "2026-07-28"}

func schema(text string) *validate.Schema { return &validate.Schema{Source: text} }

// byID returns a tool that takes {"id": N}.
func byID(info tool.Info, run func(context.Context, int64) (any, error)) *tool.Tool {
	return tool.New(info, tool.Wrap("id", tool.Int64), func(ctx context.Context, id *int64) (any, error) { return run(ctx, *id) })
}

func constant(info tool.Info, v any) *tool.Tool {
	return tool.Raw(info, schema(`{"type":"object"}`), nil, func(context.Context, json.RawMessage) (any, error) { return v, nil })
}

func counted(name string, runs *atomic.Int64) *tool.Tool {
	return byID(tool.Info{Name: name, Effect: tool.Destructive}, func(context.Context, int64) (any, error) { return runs.Add(1), nil })
}

func dispatcher(t *testing.T, tools ...*tool.Tool) *tool.Dispatcher {
	registry, err := tool.NewRegistry(tools)
	must(t, err)
	return &tool.Dispatcher{Registry: registry}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, got any, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(fmt.Sprint(got), want) {
			t.Errorf("got %.2000v\nwant it to contain %s", got, want)
		}
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out before " + what)
		}
	}
}

func host(t *testing.T, h http.Handler) string {
	if server, ok := h.(*mcp.Server); ok {
		t.Cleanup(server.Close) // not every client ends its session
	}
	web := httptest.NewServer(h)
	t.Cleanup(func() {
		web.CloseClientConnections()
		web.Close()
	})
	return web.URL
}

// A dial connects the SDK's own client to a server.
type dial func(s *mcp.Server, options *sdk.ClientOptions) *sdk.ClientSession

// everyWay runs a test on each transport and in each era of the protocol.
func everyWay(t *testing.T, test func(*testing.T, dial)) {
	for _, version := range versions {
		for _, overHTTP := range []bool{false, true} {
			t.Run(fmt.Sprint(version, ",http=", overHTTP), func(t *testing.T) {
				t.Parallel()
				test(t, func(s *mcp.Server, options *sdk.ClientOptions) *sdk.ClientSession {
					var transport sdk.Transport
					if overHTTP {
						transport = &sdk.StreamableClientTransport{Endpoint: host(t, s)}
					} else {
						requests, toServer := io.Pipe()
						responses, toClient := io.Pipe()
						go func() { _ = s.ServeIO(t.Context(), requests, toClient) }()
						transport = &sdk.IOTransport{Reader: responses, Writer: toServer}
					}
					t.Cleanup(s.Close)
					return open(t, transport, version, options)
				})
			})
		}
	}
}

func open(t *testing.T, transport sdk.Transport, version string, options *sdk.ClientOptions) *sdk.ClientSession {
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, options).Connect(t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	must(t, err)
	t.Cleanup(func() { session.Close() })
	if got := session.InitializeResult().ProtocolVersion; got != version {
		t.Fatalf("the version is %s, want %s", got, version)
	}
	return session
}

// call returns a call's result as JSON, or its error.
func call(t *testing.T, session *sdk.ClientSession, name, args string) string {
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(args)})
	if err != nil {
		return "error: " + err.Error()
	}
	return asJSON(result)
}

func asJSON(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

func list(t *testing.T, session *sdk.ClientSession) map[string]string {
	tools := map[string]string{}
	for listed, err := range session.Tools(t.Context(), nil) {
		must(t, err)
		tools[listed.Name] = asJSON(listed)
	}
	return tools
}

func answering(answer func(message string) string) *sdk.ClientOptions {
	return &sdk.ClientOptions{ElicitationHandler: func(_ context.Context, r *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
		return &sdk.ElicitResult{Action: answer(r.Params.Message)}, nil
	}}
}

func TestServerCalls(t *testing.T) {
	order := schema(`{"type":"object","properties":{"n":{"type":"string","pattern":"^a"}},"required":["n"]}`)
	d := dispatcher(t,
		byID(tool.Info{Name: "echo", Effect: tool.ReadOnly}, func(_ context.Context, id int64) (any, error) { return id, nil }),
		byID(tool.Info{Name: "fail"}, func(context.Context, int64) (any, error) { return nil, errors.New("out of stock") }),
		byID(tool.Info{Name: "panic"}, func(context.Context, int64) (any, error) { panic("hunter2") }),
		constant(tool.Info{Name: "object", Output: order}, map[string]string{"n": "a"}),
		constant(tool.Info{Name: "list", Output: schema(`{"type":"array"}`)}, []int{1}),
		constant(tool.Info{Name: "vendor", Output: order, Bulk: true, Effect: tool.ReadOnly}, map[string]int{"n": 1}),
		constant(tool.Info{Name: "long", Output: schema(`{"type":"string"}`)}, strings.Repeat("x", 2000)),
		constant(tool.Info{Name: "image"}, tool.Output{Media: []tool.Media{{Type: "image/png", Data: []byte("png")}}}),
	)
	d.Limits.ResultBytes = 1000
	everyWay(t, func(t *testing.T, dial dial) {
		session := dial(mcp.NewServer(d, mcp.ServerOptions{}), nil)
		for _, c := range [][]string{
			{"echo", `{"id":1234567890123456789}`, `"text":"1234567890123456789"`},
			{"echo", `{"id":"7"}`, `"text":"7"`},
			{"echo", `{"id":9223372036854775808}`, `"isError":true`, "not valid", "id"},
			{"ecko", `{}`, "error: ", "Did you mean"},
			{"relay", `{}`, "error: ", `no tool named "relay"`},
			{"fail", `{"id":1}`, `"isError":true`, "out of stock"},
			{"panic", `{"id":1}`, `"isError":true`, "internal error"},
			{"object", `null`, `"structuredContent":{"n":"a"}`},
			{"list", `{}`, `"structuredContent":{"result":[1]}`, `"text":"[1]"`},
			{"long", `{}`, `"isError":true`, "took effect", "cut"},
			{"image", `{}`, `"content":[{"type":"image","mimeType":"image/png","data":"cG5n"}]`},
		} {
			contains(t, call(t, session, c[0], c[1]), c[2:]...)
		}
		tools := list(t, session)
		contains(t, tools["echo"], `"readOnlyHint":true`, `"required":["id"]`)
		contains(t, tools["list"], `"outputSchema":{"properties":{"result":{"type":"array"}},"required":["result"],"type":"object"}`)
		for name, refuses := range map[string]bool{"object": true, "vendor": false} {
			var listed struct{ OutputSchema json.RawMessage }
			must(t, json.Unmarshal([]byte(tools[name]), &listed))
			if _, err := schema(string(listed.OutputSchema)).Check(`{"n":1}`, validate.Options{Exact: true}); (err != nil) != refuses {
				t.Errorf("%s: a result that departs from the schema gives %v", name, err)
			}
		}
	})
}

func TestServerAsksTheUser(t *testing.T) {
	everyWay(t, func(t *testing.T, dial dial) {
		var runs atomic.Int64
		server := mcp.NewServer(dispatcher(t, counted("refund", &runs)), mcp.ServerOptions{})
		contains(t, call(t, dial(server, nil), "refund", `{"id":1}`), `"isError":true`, "cannot ask")
		for _, action := range []string{"decline", "cancel"} {
			contains(t, call(t, dial(server, answering(func(string) string { return action })), "refund", `{"id":1}`), `"isError":true`, "did not agree")
		}
		agreeing := dial(server, answering(func(message string) string {
			contains(t, message, "refund", `"id": 42`) // mended, as it will run
			return "accept"
		}))
		contains(t, call(t, agreeing, "refund", `{"id":"many"}`), "not valid")
		if runs.Load() != 0 {
			t.Fatal("it ran without approval")
		}
		contains(t, call(t, agreeing, "refund", `{"id":"42"}`), `"text":"1"`)
	})
}

func TestCallsInsideACallAskAndRunOnce(t *testing.T) {
	everyWay(t, func(t *testing.T, dial dial) {
		var runs, scripts atomic.Int64
		inner := dispatcher(t, counted("refund", &runs))
		inner.Approver = mcp.AskUser
		script := byID(tool.Info{Name: "script"}, func(ctx context.Context, _ int64) (any, error) {
			scripts.Add(1)
			var allowed []bool
			for id := range 3 {
				allowed = append(allowed, inner.Dispatch(ctx, tool.Request{Name: "refund", Arguments: fmt.Sprintf(`{"id":%d}`, id)}).Failure == nil)
			}
			return allowed, nil
		})
		session := dial(mcp.NewServer(dispatcher(t, script), mcp.ServerOptions{}), answering(func(message string) string {
			return map[bool]string{true: "decline", false: "accept"}[strings.Contains(message, `"id": 1`)]
		}))
		contains(t, call(t, session, "script", `{"id":0}`), "[true,false,true]")
		if runs.Load() != 2 || scripts.Load() != 1 {
			t.Errorf("%d refunds in %d scripts, want 2 in 1", runs.Load(), scripts.Load())
		}
	})
}

func TestAnAnswerHoldsForOneCall(t *testing.T) {
	var runs atomic.Int64
	options := answering(nil)
	options.MultiRoundTrip = &sdk.MultiRoundTripOptions{Disabled: true}
	start := func(o mcp.ServerOptions) func(id int, state string) (*sdk.CallToolResult, error) {
		url := host(t, mcp.NewServer(dispatcher(t, counted("refund", &runs)), o))
		session := open(t, &sdk.StreamableClientTransport{Endpoint: url}, versions[1], options)
		return func(id int, state string) (*sdk.CallToolResult, error) {
			return session.CallTool(t.Context(), &sdk.CallToolParams{
				Name: "refund", Arguments: map[string]int{"id": id}, RequestState: state,
				InputResponses: sdk.InputResponseMap{"approval": &sdk.ElicitResult{Action: "accept"}},
			})
		}
	}
	send := start(mcp.ServerOptions{})
	ticket := func() string {
		asked, err := send(1, "") // an answer to no question counts for nothing
		must(t, err)
		return asked.RequestState
	}
	refused := func(id int, state string) {
		t.Helper()
		_, err := send(id, state)
		contains(t, err, "no such call")
	}
	refused(1, "made up")
	refused(2, ticket())
	good := ticket()
	_, err := send(1, good)
	must(t, err)
	refused(1, good)

	send = start(mcp.ServerOptions{ApprovalTime: 100 * time.Millisecond})
	late := ticket()
	time.Sleep(500 * time.Millisecond)
	_, _ = send(1, late)
	if runs.Load() != 1 {
		t.Errorf("it ran %d times, want 1", runs.Load())
	}
}

func TestServerFollowsItsRegistryAndPages(t *testing.T) {
	everyWay(t, func(t *testing.T, dial dial) {
		d := dispatcher(t, constant(tool.Info{Name: "old"}, 1), constant(tool.Info{Name: "hidden"}, 1))
		d.Filter = func(_ context.Context, t *tool.Tool) bool { return t.Name != "hidden" }
		var told atomic.Bool
		session := dial(mcp.NewServer(d, mcp.ServerOptions{}), &sdk.ClientOptions{
			ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { told.Store(true) },
		})
		if tools := list(t, session); len(tools) != 1 {
			t.Errorf("listed %v", tools)
		}
		contains(t, call(t, session, "hidden", `{}`), "no tool named")
		long := strings.Repeat("x", 4<<20+1)
		must(t, d.Registry.Replace([]string{"old"}, tool.Set{
			constant(tool.Info{Name: "a", Description: long}, 1), constant(tool.Info{Name: "b", Description: long}, 1),
		}))
		eventually(t, "the client was told", told.Load)
		first, err := session.ListTools(t.Context(), nil)
		must(t, err)
		second, err := session.ListTools(t.Context(), &sdk.ListToolsParams{Cursor: first.NextCursor})
		must(t, err)
		if len(first.Tools) != 1 || len(second.Tools) != 1 || second.Tools[0].Name != "b" || second.NextCursor != "" {
			t.Errorf("pages of %d and %d tools", len(first.Tools), len(second.Tools))
		}
	})
}

func TestServerReportsProgressAndCancels(t *testing.T) {
	everyWay(t, func(t *testing.T, dial dial) {
		var stopped atomic.Bool
		slow := byID(tool.Info{Name: "slow"}, func(ctx context.Context, _ int64) (any, error) {
			mcp.ReportProgress(ctx, mcp.Progress{Done: 1, Total: 2})
			<-ctx.Done()
			stopped.Store(true)
			return nil, ctx.Err()
		})
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		options := answering(nil)
		options.ProgressNotificationHandler = func(context.Context, *sdk.ProgressNotificationClientRequest) { cancel() }
		params := &sdk.CallToolParams{Name: "slow", Arguments: map[string]int{"id": 1}}
		params.SetProgressToken("p")
		_, err := dial(mcp.NewServer(dispatcher(t, slow), mcp.ServerOptions{}), options).CallTool(ctx, params)
		contains(t, err, "canceled")
		eventually(t, "the tool was cancelled", stopped.Load)
	})
}

func TestEachRequestBringsItsOwnUser(t *testing.T) {
	whoami := byID(tool.Info{Name: "whoami"}, func(ctx context.Context, _ int64) (any, error) { return tool.HostValue(ctx, "user") })
	server := mcp.NewServer(dispatcher(t, whoami), mcp.ServerOptions{})
	var user atomic.Value
	url := host(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name := user.Load(); name != "" {
			r = r.WithContext(tool.WithHost(r.Context(), "user", name))
		}
		server.ServeHTTP(w, r)
	}))
	for _, version := range versions {
		user.Store("ada")
		session := open(t, &sdk.StreamableClientTransport{Endpoint: url}, version, nil)
		for name, want := range map[string]string{"bob": `"text":"bob"`, "": `"isError":true`} {
			user.Store(name)
			contains(t, call(t, session, "whoami", `{"id":1}`), want)
		}
	}
}

func TestHTTPGuards(t *testing.T) {
	server := mcp.NewServer(dispatcher(t), mcp.ServerOptions{Token: "s3cret", Origins: []string{"https://tools.test"}})
	t.Cleanup(server.Close)
	url := host(t, server)
	for _, c := range []struct {
		method, host, origin, token string
		want                        int
	}{
		{"POST", "", "", "s3cret", 200},
		{"POST", "", url, "s3cret", 200},
		{"POST", "tools.test", "https://tools.test", "s3cret", 200},
		{"POST", "", "", "wrong", 401},
		{"POST", "", "https://other.test", "s3cret", 403},
		{"GET", "", "https://other.test", "s3cret", 403},
		{"POST", "", "null", "s3cret", 403},
		{"POST", "rebound.test", "http://rebound.test", "s3cret", 403},
	} {
		r, err := http.NewRequest(c.method, url, strings.NewReader(
			`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`))
		must(t, err)
		r.Host, r.Header = c.host, http.Header{
			"Origin": {c.origin}, "Authorization": {"Bearer " + c.token},
			"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		}
		response, err := http.DefaultClient.Do(r)
		must(t, err)
		if response.Body.Close(); response.StatusCode != c.want {
			t.Errorf("%+v: status %d", c, response.StatusCode)
		}
	}
}

func TestListensOnLoopbackAndStops(t *testing.T) {
	server := mcp.NewServer(dispatcher(t), mcp.ServerOptions{})
	if _, err := server.Listen("0.0.0.0:0"); !errors.Is(err, mcp.ErrNoToken) {
		t.Errorf("an open address without a token gives %v", err)
	}
	l, err := server.Listen(":0")
	must(t, err)
	contains(t, l.Addr(), "127.0.0.1:")
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- server.Serve(ctx, l) }()
	open(t, &sdk.StreamableClientTransport{Endpoint: "http://" + l.Addr().String(), MaxRetries: -1}, versions[0], nil)
	cancel()
	must(t, <-done)
}
