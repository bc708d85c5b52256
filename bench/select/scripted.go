package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/agentica-go/agentica/ir"
)

// A scriptedModel is a Chat Completions server. It knows which call the user
// wants, but makes it only once a request has shown it the tool and the name of
// every argument that it means to pass.
//
// If the tool is not shown, it searches for the first line of the tool's
// description, which is a better guess than a real model's.
type scriptedModel struct {
	mu        sync.Mutex
	tool      *ir.Tool
	arguments json.RawMessage
	tally     tally
}

// A tally is what one turn cost.
type tally struct {
	requests, bytes, searches int
	described, called         bool
}

func (m *scriptedModel) begin(t *ir.Tool, arguments json.RawMessage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.tool, m.arguments, m.tally = t, arguments, tally{}
}

func (m *scriptedModel) end() tally {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.tally
}

type object = map[string]any

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.tally.requests++
	m.tally.bytes += len(body)

	choice := object{"delta": object{"role": "assistant", "content": "Done."}, "finish_reason": "stop"}
	if !m.tally.called {
		name, arguments := m.nextCall(gjson.ParseBytes(body))
		call := object{
			"index": 0, "id": fmt.Sprint("call_", m.tally.requests), "type": "function",
			"function": object{"name": name, "arguments": marshal(arguments)},
		}
		choice = object{"delta": object{"role": "assistant", "tool_calls": []any{call}}, "finish_reason": "tool_calls"}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "data: %s\n\ndata: [DONE]\n\n", marshal(object{"choices": []any{choice}}))
}

func (m *scriptedModel) nextCall(request gjson.Result) (name string, arguments any) {
	name, arguments = m.tool.Name, m.arguments
	schema := request.Get(fmt.Sprintf("tools.#(function.name==%q).function.parameters", name)).Raw
	if schema == "" {
		_, found, _ := strings.Cut(request.Get("messages.@reverse.0.content").Str, "Tool "+name+",")
		_, schema, _ = strings.Cut(found, "\nArguments: ")
		schema, _, _ = strings.Cut(schema, "\n")
		name, arguments = "call_tool", object{"name": name, "arguments": arguments}
	}
	switch {
	case m.tally.described:
	case schema == "":
		m.tally.searches++
		summary, _, _ := strings.Cut(m.tool.Description, "\n")
		return "search_tools", object{"query": summary}
	case !shows(schema, gjson.ParseBytes(m.arguments), 2):
		m.tally.described = true
		return "describe_tool", object{"name": m.tool.Name}
	}
	m.tally.called = true
	return name, arguments
}

// shows reports whether a schema has the names of the arguments, down to some depth.
func shows(schema string, arguments gjson.Result, depth int) bool {
	if depth == 0 || !arguments.IsObject() {
		return true
	}
	for name, value := range arguments.Map() {
		if !strings.Contains(schema, `"`+name+`":`) || !shows(schema, value, depth-1) {
			return false
		}
	}
	return true
}

func marshal(v any) string {
	text, _ := json.Marshal(v) // only maps, strings and valid JSON come here
	return string(text)
}
