package agent_test

import (
	"context"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/internal/vendortest"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/tool"
)

// These are faults that users of other loops reported. Each runs through the
// vendor's SDK, against a server that refuses what the vendor would.

func chatChunk(delta, finish string) string {
	return `{"choices":[{"index":0,"delta":` + delta + `,"finish_reason":` + finish + `}]}`
}

const stockDelta = `{"tool_calls":[{"index":0,"id":"c1","type":"function","function":{"name":"stock","arguments":"{\"sku\":\"A1\"}"}}]}`

func TestLoop01CallAfterText(t *testing.T) {
	s := vendortest.New(t, vendortest.Chat, vendortest.Script(
		vendortest.Reply{Events: []string{
			chatChunk(`{"role":"assistant","content":"Checking."}`, "null"), chatChunk(stockDelta, "null"), chatChunk("{}", `"tool_calls"`), "[DONE]",
		}},
		vendortest.Reply{Text: " Seven."}))
	var d depot
	events := collect(t, newAgent(t, s.Model(), d.tools()).Stream(t.Context(), "A1?"))
	equal(t, textOf(events), "Checking. Seven.")
	d.want(t, "stock A1")
	next := s.Requests()[1]
	equal(t, next.Turn, 1)
	contains(t, next.Prefix[len(next.Prefix)-2], "Checking.", `"c1"`)
	equal(t, next.Results, []vendortest.Result{{Text: "stock of A1"}})
}

func TestLoop02CallThatEndsWithStop(t *testing.T) {
	s := vendortest.New(t, vendortest.Chat, vendortest.Script(
		vendortest.Reply{Events: []string{chatChunk(stockDelta, "null"), chatChunk("{}", `"stop"`), "[DONE]"}},
		vendortest.Reply{Text: "Seven."}))
	var d depot
	equal(t, chat(t, newAgent(t, s.Model(), d.tools()), "A1?").Text, "Seven.")
	d.want(t, "stock A1")
}

func TestLoop03ResultsKeepTheOrderOfCalls(t *testing.T) {
	for _, api := range vendortest.APIs() {
		t.Run(string(api), func(t *testing.T) {
			s := vendortest.New(t, api, vendortest.Script(
				vendortest.Reply{Think: true, Calls: []vendortest.Call{{Name: "stock", Args: sku("A1")}, {Name: "stock", Args: sku("B2")}}},
				vendortest.Reply{Text: "Both."}))
			secondLogged := make(chan struct{})
			stock := skuTool("stock", tool.ReadOnly, func(_ context.Context, sku string) (any, error) {
				if sku == "A1" {
					<-secondLogged
				}
				return sku, nil
			})
			chat(t, newAgent(t, s.Model(), agent.WithTools(tool.Set{stock})), "Both?", agent.OnEvent(func(e agent.Event) {
				if e, ok := e.(agent.ResultEvent); ok && e.Call.Result.Text == "B2" {
					close(secondLogged)
				}
			}))
			equal(t, s.Requests()[1].Results, []vendortest.Result{{Text: "A1"}, {Text: "B2"}})
		})
	}
}

func TestLoop04LateToolKeepsThePrefix(t *testing.T) {
	for _, api := range vendortest.APIs() {
		t.Run(string(api), func(t *testing.T) {
			var m model.Model
			s := vendortest.New(t, api, func(req *vendortest.Request) vendortest.Reply {
				switch {
				case req.Turn == 0:
					return vendortest.Reply{Think: true, Calls: []vendortest.Call{{Name: "stock", Args: sku("A1")}}}
				case req.Turn > 1:
					return vendortest.Reply{Text: "Ordered."}
				case m.Info().LateTools:
					contains(t, strings.Join(req.Tools, " "), "reorder")
					return vendortest.Reply{Think: true, Calls: []vendortest.Call{{Name: "reorder", Args: sku("A1")}}}
				}
				contains(t, req.Text, "reorder", "call_tool")
				return vendortest.Reply{Think: true, Calls: []vendortest.Call{{Name: "call_tool", Args: `{"name":"reorder","arguments":{"sku":"A1"}}`}}}
			})
			m = s.Model()
			var d depot
			registry := &tool.Registry{}
			_ = registry.Add(skuTool("stock", tool.ReadOnly, func(context.Context, string) (any, error) {
				return 0, registry.Add(d.tool("reorder", tool.Writes))
			}))
			chat(t, newAgent(t, m, agent.WithRegistry(registry)), "Restock A1")
			d.want(t, "reorder A1")
			prefixOnlyGrows(t, s.Requests())
		})
	}
}

func prefixOnlyGrows(t *testing.T, requests []*vendortest.Request) {
	t.Helper()
	for i := 1; i < len(requests); i++ {
		before, after := requests[i-1].Prefix, requests[i].Prefix
		equal(t, after[:min(len(before), len(after))], before)
	}
}

func TestLoop05UnknownTool(t *testing.T) {
	wrong := vendortest.Reply{Calls: []vendortest.Call{{Name: "stok", Args: sku("A1")}, {Name: "stock", Args: sku("B2")}}}
	s := vendortest.New(t, vendortest.Chat, func(*vendortest.Request) vendortest.Reply { return wrong })
	var d depot
	reply, err := newAgent(t, s.Model(), d.tools(), agent.WithLimits(agent.Limits{Failures: 2})).Chat(t.Context(), "Both?")
	wantErr(t, err, agent.ErrFailures)
	equal(t, statuses(reply.Calls), []loop.Status{loop.Invalid, loop.OK, loop.Invalid, loop.OK})
	results := s.Requests()[1].Results
	contains(t, results[0].Text, "Available tools: stock, reorder, scrap")
	equal(t, results[1].Text, "stock of B2")
}

func TestLoop06TruncatedArguments(t *testing.T) {
	s := vendortest.New(t, vendortest.Chat, vendortest.Script(
		vendortest.Reply{Calls: []vendortest.Call{{Name: "stock", Args: `{"sku":"A`}}, Stop: model.StopLength},
		vendortest.Reply{Text: "Sorry."}))
	var d depot
	equal(t, chat(t, newAgent(t, s.Model(), d.tools()), "A1?").Text, "Sorry.")
	d.want(t)
	contains(t, s.Requests()[1].Body, `"arguments":"{}"`)
	contains(t, s.Requests()[1].Results[0].Text, "cut off")
}

func TestLoop07CancelledCallHasAResult(t *testing.T) {
	for _, api := range vendortest.APIs() {
		t.Run(string(api), func(t *testing.T) {
			s := vendortest.New(t, api, vendortest.Script(
				vendortest.Reply{Calls: []vendortest.Call{{Name: "stock", Args: sku("A1")}, {Name: "stock", Args: sku("B2")}}},
				vendortest.Reply{Text: "Carrying on."}))
			ctx, cancel := context.WithCancel(t.Context())
			stock := skuTool("stock", tool.Writes, func(ctx context.Context, sku string) (any, error) {
				if sku == "B2" {
					cancel()
					<-ctx.Done()
					return nil, ctx.Err()
				}
				return "seven", nil
			})
			c := newAgent(t, s.Model(), agent.WithTools(tool.Set{stock})).Start(ctx)
			_, err := c.Chat(ctx, "Both?")
			wantErr(t, err, context.Canceled)
			chat(t, c, "carry on")
			next := s.Requests()[1]
			equal(t, next.Results[0], vendortest.Result{Text: "seven"})
			equal(t, next.Results[1].IsError, true)
			contains(t, next.Results[1].Text, "cancelled")
			equal(t, next.Text, "carry on")
		})
	}
}
