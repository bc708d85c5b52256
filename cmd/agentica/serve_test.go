package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/internal/cli"
)

// startServe runs agentica serve until the test ends, and returns a function that asks its API.
func startServe(t *testing.T, args, token string) func(method, path, body string) string {
	t.Setenv(serveTokenVariable, token)
	ctx, stop := context.WithCancel(context.Background())
	stderr, toStderr := io.Pipe()
	status := make(chan int, 1)
	go func() {
		defer toStderr.Close()
		status <- program().Run(ctx, cli.Stdio{Out: io.Discard, Err: toStderr}, strings.Fields(args+" --http :0"))
	}()
	t.Cleanup(func() {
		if stop(); <-status != 0 {
			t.Error("the server ended badly")
		}
	})
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	go func() { _, _ = io.Copy(io.Discard, stderr) }()
	url, ok := strings.CutPrefix(strings.TrimSpace(line), "serving at ")
	if !ok {
		t.Fatal(line)
	}
	return func(method, path, body string) string {
		r, _ := http.NewRequest(method, url+"api/"+path, strings.NewReader(body))
		r.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(r)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		text, _ := io.ReadAll(response.Body)
		return string(text)
	}
}

func TestServe(t *testing.T) {
	scripted := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, `data: {"choices":[{"delta":{"content":"Hello."},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n")
	}))
	defer scripted.Close()
	t.Setenv("OPENAI_API_KEY", "none")
	t.Setenv(serveTokenVariable, "")
	args := fmt.Sprintf("serve --model openai-chat:scripted --model-url %s --openapi %s --api-url %[1]s --store %[3]s", scripted.URL, petsDocument, t.TempDir())
	for _, exposed := range []string{" --http 0.0.0.0:0", " --origin https://chat.example"} {
		invocation{args: args + exposed, status: 2, stderr: "set " + serveTokenVariable}.check(t)
	}

	local, shared := startServe(t, args, ""), startServe(t, args+" --catalogue=false", "secret")
	for _, c := range [][2]string{
		{local("POST", "conversations", `{"text":"Hi"}`), `{"type":"text","text":"Hello."}`},
		{local("GET", "conversations", ""), `"title":"Hi"`},
		{local("GET", "tools", ""), `"total":2`},
		{shared("GET", "conversations", ""), `{"conversations":[]}`},
		{shared("GET", "tools", ""), "not found"},
	} {
		if !strings.Contains(c[0], c[1]) {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
