package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"
)

const document = `{"openapi":"3.1.0","info":{"title":"Pets","version":"1"},"paths":{"/pets":{"get":{
	"operationId":"list_pets","summary":"Lists the pets.","responses":{"200":{"description":"The pets."}}}}}}`

// reply returns the pieces of the Markdown that one conversation gets, a word each.
func reply(conversation string) []string {
	text := "For " + conversation + ":\n\n" + strings.Repeat("## The pets\n\nThere are **three** of them in the shop today, and each "+
		"has been seen by the vet within the last month, as `list_pets` shows.\n\n- Rex is a dog, and is four years old.\n"+
		"- Tom is a cat, and is two years old.\n\n", 4)
	return strings.SplitAfter(text, " ")
}

// A script is a scripted Chat Completions server, and the API that its model calls.
// Each reply stops after its first word until release is closed. From then on, word n
// is due n intervals later.
type script struct {
	release  chan struct{}
	released time.Time
}

const interval = 50 * time.Millisecond

func (s *script) due(word int) time.Time { return s.released.Add(time.Duration(word) * interval) }

var conversationName = regexp.MustCompile(`conversation-\d+`)

func (s *script) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/pets" {
		fmt.Fprint(w, `["Rex","Tom","Polly"]`)
		return
	}
	request, _ := io.ReadAll(r.Body)
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(delta, finish string) {
		fmt.Fprintf(w, `data: {"id":"1","object":"chat.completion.chunk","choices":[{"index":0,"delta":%s,"finish_reason":%s}]}`+"\n\n", delta, finish)
		w.(http.Flusher).Flush()
	}
	defer fmt.Fprint(w, "data: [DONE]\n\n")
	if !strings.Contains(string(request), "Polly") {
		send(`{"tool_calls":[{"index":0,"id":"1","type":"function","function":{"name":"list_pets","arguments":"{}"}}]}`, `"tool_calls"`)
		return
	}
	for i, word := range reply(string(conversationName.Find(request))) {
		content, _ := json.Marshal(word)
		send(`{"content":`+string(content)+`}`, "null")
		select {
		case <-s.release:
			time.Sleep(time.Until(s.due(i + 1)))
		case <-r.Context().Done():
			return
		}
	}
	send("{}", `"stop"`)
}
