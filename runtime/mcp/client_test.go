package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"

	"github.com/agentica-go/agentica/runtime/mcp"
	"github.com/agentica-go/agentica/runtime/tool"
)

// TestMain lets the test binary stand in for a server's command.
func TestMain(m *testing.M) {
	switch os.Getenv("ROLE") {
	case "server":
		_ = peer().Run(context.Background(), &sdk.StdioTransport{})
	case "stubborn":
		_ = peer().Run(context.Background(), &sdk.StdioTransport{})
		time.Sleep(time.Hour)
	case "broken":
		fmt.Fprintln(os.Stderr, "bad key", os.Getenv("API_KEY"))
	case "silent":
		time.Sleep(time.Hour)
	default:
		goleak.VerifyTestMain(m)
	}
}

func command(role string) mcp.Endpoint {
	self, _ := os.Executable()
	return mcp.Endpoint{Command: self, Env: map[string]string{"ROLE": role}}
}

const idSchema = `{"type":"object","properties":{"z":{"type":"string"},"id":{"type":"integer","maximum":9007199254740993}}}`

// peer is a server on the bare SDK, which lists two tools a page.
func peer() *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "peer"}, &sdk.ServerOptions{PageSize: 2})
	type request = *sdk.CallToolRequest
	type result = sdk.CallToolResult
	text := func(v any) *result { return &result{Content: []sdk.Content{&sdk.TextContent{Text: fmt.Sprint(v)}}} }
	add := func(name string, run func(context.Context, request) (*result, error)) {
		server.AddTool(&sdk.Tool{Name: name, InputSchema: json.RawMessage(idSchema), Annotations: &sdk.ToolAnnotations{ReadOnlyHint: name != "write"}}, run)
	}
	var cancelled atomic.Bool
	add("echo", func(_ context.Context, r request) (*result, error) {
		return &result{StructuredContent: r.Params.Arguments}, nil
	})
	add("write", func(context.Context, request) (*result, error) { return text("written"), nil })
	add("env", func(context.Context, request) (*result, error) { return text(os.Environ()), nil })
	add("pid", func(context.Context, request) (*result, error) { return text(os.Getpid()), nil })
	add("exit", func(context.Context, request) (*result, error) { panic("crashed") })
	add("cancelled", func(context.Context, request) (*result, error) { return text(cancelled.Load()), nil })
	add("fail", func(context.Context, request) (*result, error) {
		return &result{IsError: true, Content: text("no stock").Content}, nil
	})
	add("refuse", func(context.Context, request) (*result, error) {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "over quota"}
	})
	add("mixed", func(context.Context, request) (*result, error) {
		return &result{Content: []sdk.Content{
			&sdk.TextContent{Text: "see"}, &sdk.ImageContent{MIMEType: "image/png", Data: []byte("png")},
			&sdk.ResourceLink{Name: "log", URI: "demo://log"}, &sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: "demo://a", Text: "body"}},
		}}, nil
	})
	add("slow", func(ctx context.Context, r request) (*result, error) {
		_ = r.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: 1, Message: "half"})
		<-ctx.Done()
		cancelled.Store(true)
		return nil, ctx.Err()
	})
	add("change", func(context.Context, request) (*result, error) {
		server.RemoveTools("write")
		add("added", func(context.Context, request) (*result, error) { return text("new"), nil })
		return text("changed"), nil
	})
	return server
}

func streamable(t *testing.T, options *sdk.StreamableHTTPOptions) http.Handler {
	server := peer()
	t.Cleanup(func() {
		for session := range server.Sessions() {
			session.Close()
		}
	})
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, options)
}

// connect returns a dispatcher that follows a server's tools.
func connect(t *testing.T, e mcp.Endpoint, options mcp.ClientOptions) (*mcp.Client, *tool.Dispatcher) {
	d := dispatcher(t)
	options.Registry = d.Registry
	client, err := mcp.Connect(t.Context(), "peer", e, options)
	must(t, err)
	t.Cleanup(func() { must(t, client.Close()) })
	return client, d
}

func dispatch(t *testing.T, d *tool.Dispatcher, name, args string) tool.Result {
	return d.Dispatch(t.Context(), tool.Request{Name: name, Arguments: args})
}

func TestClient(t *testing.T) {
	sse := peer()
	for name, e := range map[string]mcp.Endpoint{
		"stdio":     command("server"),
		"sessions":  {URL: host(t, streamable(t, nil))},
		"stateless": {URL: host(t, streamable(t, &sdk.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true}))},
		"json":      {URL: host(t, streamable(t, &sdk.StreamableHTTPOptions{JSONResponse: true}))},
		"sse":       {URL: host(t, sdk.NewSSEHandler(func(*http.Request) *sdk.Server { return sse }, nil)), Type: "sse"},
	} {
		t.Run(name, func(t *testing.T) {
			slow, cancel := context.WithCancel(t.Context())
			defer cancel()
			client, d := connect(t, e, mcp.ClientOptions{OnProgress: func(_ context.Context, p mcp.Progress) {
				contains(t, p, "1 0 half")
				cancel()
			}})
			if n := len(client.Tools()); n != 11 {
				t.Fatalf("%d tools, want the 11 of all pages", n)
			}
			if got := d.Registry.Lookup("echo").Input.JSON(); got != idSchema {
				t.Errorf("the schema lost its order or its numbers: %s", got)
			}
			for _, c := range [][]string{
				{"echo", `{"id":9007199254740993}`, `{"id":9007199254740993}`},
				{"echo", `{id: "7"}`, `{"id":7}`},
				{"echo", `{"id":9007199254740994}`, "not valid"},
				{"write", `{}`, "needs approval"},
				{"fail", `{}`, "fail failed: no stock"},
				{"refuse", `{}`, "refuse failed: over quota"},
				{"mixed", `{}`, "see\n[log](demo://log)\ndemo://a:\nbody"},
			} {
				contains(t, dispatch(t, d, c[0], c[1]).Text(), c[2])
			}
			contains(t, asJSON(dispatch(t, d, "mixed", `{}`).Media), `[{"Type":"image/png","Data":"cG5n"}]`)

			contains(t, d.Dispatch(slow, tool.Request{Name: "slow", Arguments: `{}`}).Text(), "cancelled")
			eventually(t, "the server cancelled", func() bool { return dispatch(t, d, "cancelled", `{}`).Text() == "true" })

			dispatch(t, d, "change", `{}`)
			eventually(t, "the tools changed", func() bool { return d.Registry.Lookup("added") != nil && d.Registry.Lookup("write") == nil })

			echo := client.Definitions()[0]
			must(t, client.Close())
			if _, err := client.Call(t.Context(), echo, nil); !errors.Is(err, mcp.ErrClosed) || len(d.Registry.Tools()) > 0 {
				t.Errorf("after Close, a call gives %v and %d tools are left", err, len(d.Registry.Tools()))
			}
		})
	}
}

func TestCommandsLife(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "ours")
	t.Setenv("GIVEN", "theirs")
	e := command("stubborn")
	e.Env["PASSED"] = "${GIVEN}/${UNSET_NAME:-default}"
	client, d := connect(t, e, mcp.ClientOptions{})
	env := dispatch(t, d, "env", `{}`).Text()
	if contains(t, env, "PASSED=theirs/default", "PATH="); strings.Contains(env, "OPENAI") {
		t.Error("the command got this process's key")
	}
	contains(t, dispatch(t, d, "exit", `{}`).Text(), "did not answer", "unknown")
	var pid int
	_, err := fmt.Sscan(dispatch(t, d, "pid", `{}`).Text(), &pid)
	must(t, err)
	must(t, client.Close())
	if process, err := os.FindProcess(pid); err == nil && process.Kill() == nil {
		t.Error("the command outlived Close")
	}
}

func TestLostSessionIsStartedAgain(t *testing.T) {
	var current atomic.Value
	current.Store(streamable(t, nil))
	_, d := connect(t, mcp.Endpoint{URL: host(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		current.Load().(http.Handler).ServeHTTP(w, r)
	}))}, mcp.ClientOptions{})
	current.Store(streamable(t, nil))
	contains(t, dispatch(t, d, "echo", `{"id":1}`).Text(), `{"id":1}`)
}

func TestHeadersStayWithTheirHost(t *testing.T) {
	var leaked, sent atomic.Bool
	server := streamable(t, nil)
	elsewhere := host(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		leaked.CompareAndSwap(false, r.Header.Get("X-Key") != "")
		server.ServeHTTP(w, r)
	}))
	url := host(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent.Store(r.Header.Get("X-Key") == "s3cret")
		http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
	}))
	connect(t, mcp.Endpoint{URL: url, Headers: map[string]string{"X-Key": "s3cret"}}, mcp.ClientOptions{})
	if !sent.Load() || leaked.Load() {
		t.Errorf("sent: %v, leaked: %v", sent.Load(), leaked.Load())
	}
}

func TestConnectSaysWhatWentWrong(t *testing.T) {
	broken := command("broken")
	broken.Env["API_KEY"] = "0123456789"
	endless := peer()
	endless.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, r sdk.Request) (sdk.Result, error) {
			if method == "tools/list" {
				return &sdk.ListToolsResult{NextCursor: "again"}, nil
			}
			return next(ctx, method, r)
		}
	})
	for want, e := range map[string]mcp.Endpoint{
		"bad key [hidden]":              broken,
		"executable file not found":     {Command: "no-such-command"},
		"environment has no UNSET_NAME": {URL: "${UNSET_NAME}"},
		"http or https":                 {URL: "localhost:1"},
		"does not end":                  {URL: host(t, sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return endless }, nil))},
		"Unauthorized":                  {URL: host(t, mcp.NewServer(dispatcher(t), mcp.ServerOptions{Token: "s3cret"}))},
	} {
		d := dispatcher(t)
		_, err := mcp.Config{"good": command("server"), "bad": e}.Connect(t.Context(), mcp.ClientOptions{Registry: d.Registry})
		if contains(t, err, `MCP server "bad"`, want); len(d.Registry.Tools()) > 0 {
			t.Errorf("%s: tools were left behind", want)
		}
	}
	_, err := mcp.Connect(t.Context(), "mute", command("silent"), mcp.ClientOptions{Timeout: 100 * time.Millisecond})
	contains(t, err, "did not answer")
}

func TestConfigFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mcp.json")
	must(t, os.WriteFile(path, fmt.Appendf(nil, "\ufeff{\"mcpServers\": {\r\n\"b\": %s,\r\n\"a\": {\"serverUrl\": %q}, \"off\": {\"disabled\": true}}}",
		asJSON(command("server")), host(t, streamable(t, nil))), 0o600))
	config, err := mcp.ReadConfig(path)
	must(t, err)
	clients, err := config.Connect(t.Context(), mcp.ClientOptions{})
	must(t, err)
	defer clients.Close()
	d := dispatcher(t, clients.Tools()...)
	for _, name := range []string{"a_echo", "b_echo"} {
		contains(t, dispatch(t, d, name, `{"id":1}`).Text(), `{"id":1}`)
	}
	for text, want := range map[string]string{
		`{}`:                     `no "mcpServers"`,
		`{"servers": {"a": {}}}`: `server "a": it needs a "command" or a "url"`,
		"{\n// mine\n}":          "line 2: invalid character '/'",
		"{\"mcpServers\": {\"a\":\n{\"args\": \"-v\"}}}": "line 2: args: expected a list, got string",
	} {
		_, err := mcp.ParseConfig([]byte(text))
		contains(t, err, want)
	}
}

func FuzzParseConfig(f *testing.F) {
	f.Add(`{"mcpServers":{"a":{"command":"x","args":["${A}"]},"b":{"url":"u","headers":{"k":"v"}}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		config, _ := mcp.ParseConfig([]byte(text))
		for name, e := range config {
			if (e.Command == "") == (e.URL == "") {
				t.Errorf("%q was accepted as %+v", name, e)
			}
		}
	})
}
