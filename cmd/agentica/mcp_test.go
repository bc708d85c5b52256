package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/sandbox/sandboxtest"
)

const petsDocument = "../../runtime/mcp/testdata/pets.yaml"

func TestMCPUsage(t *testing.T) {
	t.Setenv(mcpTokenVariable, "")
	for _, c := range []invocation{
		{args: "mcp", status: 2, stderr: "-openapi"},
		{args: "mcp --api-url http://127.0.0.1:1", status: 2, stderr: "needs -openapi"},
		{args: "mcp --openapi missing.yaml", status: 2, stderr: "missing.yaml"},
		{args: "mcp --openapi " + petsDocument + " --allow [", status: 2, stderr: "syntax error in pattern"},
		{args: "mcp --openapi " + petsDocument + " --deny delet*pets", stderr: `no tool matches "delet*pets"`},
		{args: "mcp --openapi " + petsDocument + " --deny delete_*", stderr: "serving 1 tools"},
		{args: "mcp --openapi " + petsDocument + " --http 0.0.0.0:0", status: 2, stderr: "set AGENTICA_MCP_TOKEN"},
	} {
		c.check(t)
	}
}

// servePets runs agentica mcp on an API that echoes its requests, and returns
// a function that calls a tool and gives its text.
func servePets(t *testing.T, flags string, options *sdk.ClientOptions) func(name string, args map[string]any) string {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Method, " ", r.URL) }))
	requests, toServer := io.Pipe()
	responses, toClient := io.Pipe()
	status := make(chan int)
	go func() {
		defer toClient.Close()
		args := strings.Fields("mcp --openapi " + petsDocument + " --api-url " + api.URL + " " + flags)
		status <- program().Run(context.Background(), cli.Stdio{In: requests, Out: toClient, Err: t.Output()}, args)
	}()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, options).Connect(t.Context(), &sdk.IOTransport{Reader: responses, Writer: toServer}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		session.Close()
		if got := <-status; got != 0 {
			t.Errorf("it exited with %d once its input ended", got)
		}
		api.Close()
	})
	return func(name string, args map[string]any) string {
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: name, Arguments: args})
		if err != nil {
			return err.Error()
		}
		return result.Content[0].(*sdk.TextContent).Text
	}
}

func TestMCPServesADocument(t *testing.T) {
	for _, c := range []struct{ flags, tool, want string }{
		{"", "get_pet", "GET /pets/9007199254740993"},
		{"", "delete_pet", "cannot ask"},
		{"--allow delete_*", "delete_pet", "DELETE /pets/9007199254740993"},
		{"--allow * --deny delete_pet", "delete_pet", "no tool named"},
		{"--allow * --method get", "delete_pet", "no tool named"},
	} {
		if got := servePets(t, c.flags, nil)(c.tool, map[string]any{"id": 9007199254740993}); !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestMCPScriptsAskTheUser(t *testing.T) {
	sandboxtest.Interpreter(t)
	const script = `
for id in 1, 2, 3:
    try:
        print(delete_pet(id=id)["body"])
    except Exception:
        print("kept", id)
`
	call := servePets(t, "--code", &sdk.ClientOptions{ElicitationHandler: func(_ context.Context, r *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
		if strings.Contains(r.Params.Message, `"id": 2`) {
			return &sdk.ElicitResult{Action: "decline"}, nil
		}
		return &sdk.ElicitResult{Action: "accept"}, nil
	}})
	mute := servePets(t, "--code", nil)
	for _, c := range [][2]string{
		{call("get_pet", map[string]any{"id": 1}), "Available tools: search_tools, run_python."},
		{call("search_tools", map[string]any{"query": "remove a pet"}), "def delete_pet("},
		{call("run_python", map[string]any{"code": script}), "DELETE /pets/1\nkept 2\nDELETE /pets/3"},
		{mute("run_python", map[string]any{"code": script}), "kept 1\nkept 2\nkept 3"},
	} {
		if !strings.Contains(c[0], c[1]) {
			t.Errorf("got %s\nwant it to contain %s", c[0], c[1])
		}
	}
}
