//go:build live

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/internal/live"
	"github.com/agentica-go/agentica/runtime/agent"
)

func TestServersSharePostgres(t *testing.T) {
	scripted := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, `data: {"choices":[{"delta":{"content":"Hello."},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n")
	}))
	defer scripted.Close()
	t.Setenv("OPENAI_API_KEY", "none")
	args := fmt.Sprintf("serve --model openai-chat:scripted --model-url %s --openapi %s --api-url %[1]s --store ", scripted.URL, petsDocument)
	invocation{args: args + "mysql://127.0.0.1/chat", status: 2, stderr: "not mysql://"}.check(t)
	args += live.Postgres(t)
	first, second := startServe(t, args, "secret"), startServe(t, args, "secret")

	first("POST", "conversations", `{"text":"Begun here"}`)
	var listed struct{ Conversations []agent.Summary }
	if err := json.Unmarshal([]byte(second("GET", "conversations", "")), &listed); err != nil || len(listed.Conversations) != 1 {
		t.Fatalf("the second server lists %+v: %v", listed, err)
	}
	path := "conversations/" + listed.Conversations[0].ID
	second("POST", path+"/messages", `{"text":"Continued there"}`)
	if events := first("GET", path, ""); !strings.Contains(events, "Continued there") || strings.Count(events, "Hello.") < 2 {
		t.Errorf("the first server shows %s", events)
	}
}
