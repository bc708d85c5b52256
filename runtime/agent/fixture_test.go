package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/tool"
)

// skuTool returns a tool whose one argument is a string named sku.
func skuTool(name string, effect tool.Effect, run func(ctx context.Context, sku string) (any, error)) *tool.Tool {
	info := tool.Info{Name: name, Description: "Does " + name + ".", Set: "depot", Effect: effect}
	return tool.New(info, tool.Wrap("sku", tool.String), func(ctx context.Context, sku *string) (any, error) { return run(ctx, *sku) })
}

// A depot has a tool of each effect, and notes what ran.
type depot struct {
	mu  sync.Mutex
	ran []string
}

func (d *depot) tool(name string, effect tool.Effect) *tool.Tool {
	return skuTool(name, effect, func(_ context.Context, sku string) (any, error) {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.ran = append(d.ran, name+" "+sku)
		return name + " of " + sku, nil
	})
}

func (d *depot) tools() agent.Option {
	return agent.WithTools(tool.Set{d.tool("stock", tool.ReadOnly), d.tool("reorder", tool.Writes), d.tool("scrap", tool.Destructive)})
}

func (d *depot) want(t *testing.T, want ...string) {
	t.Helper()
	d.mu.Lock()
	defer d.mu.Unlock()
	if !slices.Equal(d.ran, want) {
		t.Errorf("ran %q, want %q", d.ran, want)
	}
}

func sku(value string) string { return `{"sku":"` + value + `"}` }

func call(name, args string) model.Part { return model.Call{Name: name, Args: args}.Part() }

func newAgent(t testing.TB, m model.Model, options ...agent.Option) *agent.Agent {
	t.Helper()
	a, err := agent.New(m, options...)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func chat(t *testing.T, to agent.Chatter, text string, options ...agent.TurnOption) *agent.Reply {
	t.Helper()
	reply, err := to.Chat(t.Context(), text, options...)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func collect(t *testing.T, stream iter.Seq2[agent.Event, error]) (events []agent.Event) {
	t.Helper()
	for e, err := range stream {
		if err != nil {
			t.Fatal(err)
		}
		events = append(events, e)
	}
	return events
}

// kinds names events, with one name for each run of text or reasoning.
func kinds(events []agent.Event) string {
	var names []string
	for _, e := range events {
		name := strings.TrimSuffix(reflect.TypeOf(e).Name(), "Event")
		if n := len(names); n == 0 || names[n-1] != name || name != "Text" && name != "Reasoning" {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

func textOf(events []agent.Event) string {
	var text strings.Builder
	for _, e := range events {
		if e, ok := e.(agent.TextEvent); ok {
			text.WriteString(e.Text)
		}
	}
	return text.String()
}

func statuses(calls []agent.ToolCall) (list []loop.Status) {
	for _, c := range calls {
		if c.Result == nil {
			list = append(list, "")
		} else {
			list = append(list, c.Result.Status)
		}
	}
	return list
}

func toolNames(req model.Request) string {
	var names []string
	for _, t := range req.Tools {
		names = append(names, t.Name)
	}
	return strings.Join(names, " ")
}

func jsonOf(t *testing.T, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in %.2000s", want, text)
		}
	}
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, s := range unwanted {
		if strings.Contains(text, s) {
			t.Errorf("%q is in %.2000s", s, text)
		}
	}
}

func wantErr(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

// onlyGrow checks that each request extends the one before.
func onlyGrow(t *testing.T, requests []model.Request) {
	t.Helper()
	for i := 1; i < len(requests); i++ {
		before, after := requests[i-1], requests[i]
		if after.System != before.System || !slices.Equal(after.Tools, before.Tools) || len(after.Messages) <= len(before.Messages) ||
			!reflect.DeepEqual(after.Messages[:len(before.Messages)], before.Messages) {
			t.Errorf("request %d does not extend the one before:\n%.3000s\n%.3000s", i+1, jsonOf(t, before), jsonOf(t, after))
		}
	}
}
