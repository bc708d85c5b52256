package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/internal/scratch"
	"github.com/agentica-go/agentica/internal/vendortest"
	"github.com/agentica-go/agentica/sandbox/sandboxtest"
)

// obedientModel points OpenAI's variables at a scripted server. It takes a
// message such as get_pet{"id":1} as a call, and repeats a call's result.
func obedientModel(t *testing.T) {
	server := vendortest.New(t, vendortest.Chat, func(r *vendortest.Request) vendortest.Reply {
		name, args, isCall := strings.Cut(r.Text, "{")
		switch {
		case isCall:
			return vendortest.Reply{Calls: []vendortest.Call{{Name: name, Args: "{" + args}}}
		case len(r.Results) > 0:
			return vendortest.Reply{Text: r.Results[0].Text}
		}
		return vendortest.Reply{Text: fmt.Sprintf("%d: %s", r.Turn, r.Text)}
	})
	t.Setenv("OPENAI_BASE_URL", server.URL+"/v1")
	t.Setenv("OPENAI_API_KEY", vendortest.Key)
	t.Setenv("XDG_STATE_HOME", t.TempDir())
}

// petsAPI returns the flags for an API that echoes its requests, and their count.
func petsAPI(t *testing.T) (string, *atomic.Int32) {
	var count atomic.Int32
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		count.Add(1)
		fmt.Fprint(w, r.Method, " ", r.URL)
	}))
	t.Cleanup(api.Close)
	return " --model openai-chat:m --openapi " + absolute(petsDocument) + " --api-url " + api.URL + " ", &count
}

func stdoutOf(t *testing.T, stdin, args string) string {
	t.Helper()
	var out strings.Builder
	if status := program().Run(t.Context(), cli.Stdio{In: strings.NewReader(stdin), Out: &out, Err: t.Output()}, strings.Fields(args)); status != 0 {
		t.Fatalf("agentica %s exited with %d", args, status)
	}
	return out.String()
}

func TestChatThroughPipes(t *testing.T) {
	obedientModel(t)
	flags, requests := petsAPI(t)
	chat := "chat" + flags
	for _, c := range []invocation{
		{args: chat + "-p hello", stdin: "unread", stdout: "0: hello\n"},
		{args: chat + "--resume last -p again", stdout: "1: again\n"},
		{args: chat + "-p -", stdin: "two\nlines\x1b[2J\n", stdout: "0: two\nlines\\u001b[2J\n"},
		{args: chat, stdin: "\ufeffone\r\n\r\ntwo", stdout: "0: one\n1: two\n"},
		{args: chat, stdin: "delete_pet{\"id\":1}\ny\n", status: 1, stderr: "--allow delete_pet"},
		{args: chat + `-p delete_pet{"id":1}`, status: 1, stderr: "--resume"},
		{args: chat + "--resume nothing", status: 2, stderr: "not found"},
		{args: "chat --model openai-chat:m --resume last", status: 2, stderr: "not found"}, // another agent
		{args: chat + "-p=", status: 2, stderr: "the prompt is empty"},
		{args: "chat -p hello", status: 2, stderr: "--model PROVIDER:NAME"},
		{args: "chat " + petsDocument, status: 2, stderr: "put --openapi before it"},
		{args: "chat --model gpt-5", status: 2, stderr: "write PROVIDER:NAME"},
		{args: "chat --model openai-chat:m --tag a", status: 2, stderr: "need -openapi"},
	} {
		c.check(t)
	}
	if requests.Load() != 0 {
		t.Error("a call ran without approval")
	}

	var turn struct {
		Conversation string
		Calls        []struct {
			Arguments      json.RawMessage
			Status, Result string
		}
	}
	line := stdoutOf(t, "", chat+`--json --allow delete_* -p delete_pet{"id":9007199254740993}`)
	if err := json.Unmarshal([]byte(line), &turn); err != nil || len(turn.Calls) != 1 || turn.Calls[0].Status != "ok" ||
		string(turn.Calls[0].Arguments) != `{"id":9007199254740993}` || !strings.Contains(turn.Calls[0].Result, "DELETE /pets/9007199254740993") {
		t.Fatalf("%s, %v", line, err)
	}
	stdoutOf(t, "", chat+"--no-save -p unsaved")
	if list := stdoutOf(t, "", chat+"--list"); !strings.HasPrefix(list, turn.Conversation[:8]) {
		t.Errorf("the list is:\n%s", list)
	}
}

func TestChatInCodeMode(t *testing.T) {
	sandboxtest.Interpreter(t)
	obedientModel(t)
	flags, requests := petsAPI(t)
	if out := stdoutOf(t, `run_python{"code":"print(get_pet(id=6*7))"}`, "chat --code"+flags); !strings.Contains(out, "GET /pets/42") {
		t.Errorf("got %s", out)
	}
	invocation{args: "chat --code" + flags, stdin: `run_python{"code":"delete_pet(id=1)"}`, status: 1, stderr: "--allow delete_pet"}.check(t)
	if requests.Load() != 1 {
		t.Errorf("the API got %d requests", requests.Load())
	}
}

func TestInitWritesAnAgentThatWorks(t *testing.T) {
	obedientModel(t)
	flags, _ := petsAPI(t)
	document, err := os.ReadFile(petsDocument)
	t.Chdir(t.TempDir())
	if err != nil || os.WriteFile("pets#1.yaml", document, 0o600) != nil {
		t.Fatal("cannot copy the document")
	}
	stdoutOf(t, "", "init --model openai-chat:m --openapi pets#1.yaml vet")
	invocation{args: "init vet", status: 2, stderr: "nothing was written"}.check(t)
	invocation{args: "init --openapi none.yaml other", status: 2, stderr: "none.yaml"}.check(t)
	if schema, _ := os.ReadFile("vet/agent.schema.json"); string(schema) != stdoutOf(t, "", "init --schema") || !json.Valid(schema) {
		t.Errorf("the schema is %s", schema)
	}
	invocation{args: "mcp vet/agent.yaml", stderr: "serving 2 tools"}.check(t)

	t.Chdir("vet")
	_, apiURL, _ := strings.Cut(flags, "--api-url")
	if out := stdoutOf(t, `get_pet{"id":1}`, "chat --api-url"+apiURL); !strings.Contains(out, "GET /pets/1") {
		t.Errorf("got %s", out)
	}
}

func TestInitWritesAGoProgramThatWorks(t *testing.T) {
	obedientModel(t)
	dir, m := t.TempDir(), scratch.New(t)
	stdoutOf(t, "", "init --go --model openai-chat:m "+dir)
	// The scratch module's go.mod stands in for what go mod tidy would download.
	for _, name := range []string{"agent.yaml", "main.go", "tasks.go"} {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		m.Write(name, string(text))
	}
	m.Go("generate")
	m.Write("main_test.go", `package main

import ("os"; "testing")

func TestRun(t *testing.T) {
	os.WriteFile("input", []byte("add_task{\"title\":\"Buy milk\"}\nlist_tasks{}\n"), 0o600)
	os.Stdin, _ = os.Open("input")
	main()
}
`)
	if out := m.Go("test", "-vet=off"); !strings.Contains(out, `[{"id":1,"title":"Buy milk"}]`) {
		t.Errorf("got %s", out)
	}
}
