package selector_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/selector"
	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

// These tests use selection as an application does: through an agent, with a scripted model.

// An office has the test catalogue's tools among a few hundred others, and notes what ran.
type office struct{ ran []string }

const idSchema = `{"type":"object","properties":{"id":{"type":"integer"}},"required":["id"],"additionalProperties":false}`

func (o *office) tool(info tool.Info, schema string) *tool.Tool {
	return tool.Raw(info, &validate.Schema{Source: schema}, nil, func(_ context.Context, args json.RawMessage) (any, error) {
		o.ran = append(o.ran, info.Name+string(args))
		return "done", nil
	})
}

func (o *office) fillers(n, bytes int) (set tool.Set) {
	for i := range n {
		set = append(set, o.tool(tool.Info{Name: fmt.Sprint("filler_", i), Description: strings.Repeat("z ", bytes/2)}, idSchema))
	}
	return set
}

func (o *office) agent(t *testing.T, m model.Model, options ...agent.Option) *agent.Agent {
	set := o.fillers(300, 100)
	for _, c := range catalogue() {
		info := tool.Info{Name: c.Name, Description: c.Description}
		switch c.Name {
		case "get_ticket":
			info.Effect, info.Tags = tool.ReadOnly, []string{"support"}
		case "delete_invoice":
			info.Effect = tool.Destructive
		}
		set = append(set, o.tool(info, idSchema))
	}
	return newAgent(t, m, append(options, agent.WithTools(set))...)
}

func newAgent(t *testing.T, m model.Model, options ...agent.Option) *agent.Agent {
	t.Helper()
	a, err := agent.New(m, options...)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// chat takes a turn, and returns its searches too.
func chat(ctx context.Context, t *testing.T, c *agent.Conversation, text string) (reply *agent.Reply, searches []agent.SelectEvent) {
	t.Helper()
	reply, err := c.Chat(ctx, text, agent.OnEvent(func(e agent.Event) {
		if e, ok := e.(agent.SelectEvent); ok {
			searches = append(searches, e)
		}
	}))
	if err != nil {
		t.Fatal(err)
	}
	return reply, searches
}

func declares(req model.Request, name string) bool {
	return slices.ContainsFunc(req.Tools, func(t model.Tool) bool { return t.Name == name })
}

func asJSON(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

func wantOnlyGrowth(t *testing.T, requests []model.Request) {
	t.Helper()
	for i, req := range requests[1:] {
		before := requests[i]
		if req.System != before.System || !slices.Equal(req.Tools, before.Tools) ||
			!reflect.DeepEqual(req.Messages[:len(before.Messages)], before.Messages) {
			t.Errorf("request %d does not begin with the one before it", i+2)
		}
	}
}

func TestAgentSelectsOnlyAmongMany(t *testing.T) {
	for _, c := range []struct {
		tools, bytes int
		selects      bool
	}{{8, 4000, false}, {40, 100, false}, {9, 4000, true}, {400, 100, true}} {
		m := modeltest.New(modeltest.Say("Hello."))
		a := newAgent(t, m, agent.WithTools(new(office).fillers(c.tools, c.bytes)))
		chat(t.Context(), t, a.Start(t.Context()), "Hello")
		if req := m.Requests()[0]; declares(req, "search_tools") != c.selects || declares(req, "filler_7") == c.selects {
			t.Errorf("%+v: declared %d tools", c, len(req.Tools))
		}
	}
}

func TestAgentShortlistsEachMessage(t *testing.T) {
	var o office
	m := modeltest.New(
		modeltest.Call("get_ticket", `{"id":12}`), modeltest.Say("It is open."),
		modeltest.Call("close_ticket", `{"id":12}`), modeltest.Say("Closed."),
		modeltest.Call("call_tool", `{"name":"book_table","arguments":{"id":4}}`), modeltest.Say("Booked."),
	)
	c := o.agent(t, m).Start(t.Context())
	for _, turn := range [][2]string{{"Show ticket 12", "get_ticket"}, {"Close it", "close_ticket"}, {"Book a table for lunch", "book_table"}} {
		if _, searches := chat(t.Context(), t, c, turn[0]); len(searches) != 1 || searches[0].Tools[0] != turn[1] {
			t.Errorf("%q: got %+v, want %s first", turn[0], searches, turn[1])
		}
	}
	if want := []string{`get_ticket{"id":12}`, `close_ticket{"id":12}`, `book_table{"id":4}`}; !slices.Equal(o.ran, want) {
		t.Errorf("ran %q, want %q", o.ran, want)
	}
	requests := m.Requests()
	wantOnlyGrowth(t, requests)
	if declares(requests[4], "book_table") || !strings.Contains(asJSON(requests[4].Messages), "Reserves a seat") {
		t.Error("a later find must arrive as message content")
	}
}

func TestAgentChecksWhatASearchFinds(t *testing.T) {
	var o office
	m := modeltest.New(
		modeltest.Call("search_tools", `{"query":"delete invoice"}`),
		modeltest.Call("call_tool", `{"name":"delete_invoice","arguments":{"id":"the last"}}`),
		modeltest.Call("call_tool", `{"name":"delete_invoice","arguments":{"id":9007199254740993}}`),
		modeltest.Say("Gone."),
	)
	var asked []string
	a := o.agent(t, m, agent.WithApprover(func(_ context.Context, call *tool.Call) (tool.Decision, error) {
		asked = append(asked, call.Tool().Name+call.Arguments())
		return tool.Decision{Allow: len(o.ran) == 0}, nil
	}))
	reply, searches := chat(t.Context(), t, a.Start(t.Context()), "Get rid of that bill")
	if len(searches) != 2 || slices.Contains(searches[0].Tools, "delete_invoice") || searches[1].Tools[0] != "delete_invoice" {
		t.Errorf("got %+v, want a miss and then a find", searches)
	}
	if c := reply.Calls[1]; c.Tool != "delete_invoice" || c.Result.Status != loop.Invalid {
		t.Errorf("got %s, want the tool's own feedback", asJSON(c))
	}
	if want := []string{`delete_invoice{"id":9007199254740993}`}; !slices.Equal(asked, want) || !slices.Equal(o.ran, want) {
		t.Errorf("asked about %q and ran %q, want %q", asked, o.ran, want)
	}
	wantOnlyGrowth(t, m.Requests())
}

func TestAgentUsesDeferredLoading(t *testing.T) {
	var o office
	m := modeltest.New(modeltest.Call("search_tools", `{"query":"book table"}`), modeltest.Call("book_table", `{"id":4}`), modeltest.Say("Booked."))
	a := o.agent(t, model.Func(model.Info{Provider: "scripted", LateTools: true}, m.Generate))
	chat(t.Context(), t, a.Start(t.Context()), "I am hungry")
	requests := m.Requests()
	wantOnlyGrowth(t, requests)
	if declares(requests[0], "call_tool") || !strings.Contains(asJSON(requests[1].Messages), `"tool":{"name":"book_table"`) || len(o.ran) != 1 {
		t.Errorf("ran %q after %s", o.ran, asJSON(requests[1]))
	}
}

func TestAgentHidesToolsEverywhere(t *testing.T) {
	byUser := agent.WithFilter(func(ctx context.Context, t *tool.Tool) bool {
		return t.Name != "close_ticket" || agent.Owner(ctx) == "admin"
	})
	for name, c := range map[string]struct {
		options []agent.Option
		only    agent.Restriction
	}{
		"user":      {options: []agent.Option{byUser}},
		"tag":       {only: agent.Restriction{Tags: []string{"support"}}},
		"read-only": {only: agent.Restriction{ReadOnly: true}},
	} {
		t.Run(name, func(t *testing.T) {
			var o office
			m := modeltest.New(modeltest.Reply(
				model.Call{Name: "search_tools", Args: `{"query":"close ticket"}`}.Part(),
				model.Call{Name: "describe_tool", Args: `{"name":"close_ticket"}`}.Part(),
				model.Call{Name: "call_tool", Args: `{"name":"close_ticket","arguments":{"id":1}}`}.Part(),
				model.Call{Name: "close_ticket", Args: `{"id":1}`}.Part(),
			), modeltest.Say("I cannot."))
			ctx := agent.AsOwner(t.Context(), "guest")
			a := o.agent(t, m, append(c.options, agent.WithStages(agent.Select{Always: true}))...)
			_, searches := chat(ctx, t, a.Start(ctx, c.only), "Close ticket 1")
			if found := asJSON(searches); strings.Contains(found, "close_ticket") || strings.Count(found, "get_ticket") != 2 {
				t.Errorf("found %s", found)
			}
			if len(o.ran) > 0 || strings.Contains(asJSON(m.Requests()), "Closes a support") {
				t.Errorf("ran %q after %s", o.ran, asJSON(m.Requests()))
			}
		})
	}
}

func TestAgentReportsADegradedSearch(t *testing.T) {
	var o office
	down := &scripted{fault: func(context.Context, [][]float32) ([][]float32, error) { return nil, errors.New("down") }}
	a := o.agent(t, modeltest.New(modeltest.Call("get_ticket", `{"id":1}`), modeltest.Say("Open.")), agent.WithSelector(selector.Hybrid(down)))
	_, searches := chat(t.Context(), t, a.Start(t.Context()), "Show ticket 1")
	if len(searches) != 1 || !searches[0].Degraded || searches[0].Tools[0] != "get_ticket" || len(o.ran) != 1 {
		t.Errorf("got %+v and ran %q", searches, o.ran)
	}
}

func TestAgentShortensAHugeSchema(t *testing.T) {
	var fields []string
	for i := range 2000 {
		fields = append(fields, fmt.Sprintf(`"f%d":{"type":"integer","description":"Field number %d of the tax form."}`, i, i))
	}
	var o office
	huge := o.tool(tool.Info{Name: "file_taxes"}, `{"type":"object","properties":{"form":{"type":"object","properties":{`+strings.Join(fields, ",")+`}}}}`)
	m := modeltest.New(
		modeltest.Call("describe_tool", `{"name":"file_taxes","path":"form.f1999"}`),
		modeltest.Call("file_taxes", `{"form":{"f1999":"many"}}`),
		modeltest.Say("Filed."),
	)
	reply, _ := chat(t.Context(), t, newAgent(t, m, agent.WithTools(tool.Set{huge}, o.fillers(20, 100))).Start(t.Context()), "File my taxes")
	if first := asJSON(m.Requests()[0]); len(first) > 8000 || !declares(m.Requests()[0], "file_taxes") {
		t.Errorf("the first request has %d bytes", len(first))
	}
	if !strings.Contains(reply.Calls[0].Result.Text, "Field number 1999") || reply.Calls[1].Result.Status != loop.Invalid {
		t.Errorf("want the rest on request, and the whole schema enforced; got %s", asJSON(reply.Calls))
	}
}
