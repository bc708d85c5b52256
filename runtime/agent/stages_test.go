package agent_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/internal/vendortest"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

func answers[T any](t *testing.T, typ tool.Type[T], want T, replies ...string) {
	t.Helper()
	var steps []modeltest.Step
	for _, reply := range replies {
		steps = append(steps, modeltest.Say(reply))
	}
	m := modeltest.New(steps...)
	got, err := agent.Call(t.Context(), newAgent(t, m), typ, "Well?")
	wantErr(t, err, nil)
	equal(t, got, want)
	equal(t, m.Remaining(), 0)
	contains(t, m.Requests()[0].Messages[0].Text(), typ.Schema.JSON())
	onlyGrow(t, m.Requests())
}

func TestCall(t *testing.T) {
	answers(t, tool.Int, 7, "About seven.", "7.5", "", "```json\n7\n```")
	answers(t, tool.Int64, 9007199254740993, "9007199254740993")
	answers(t, tool.Bool, true, "True")
	answers(t, tool.String, "Paris", `"Paris"`)
	answers(t, tool.String, `"Emma" by Austen`, "", `"Emma" by Austen`)
	answers(t, tool.String, "1984", "1984")
	answers(t, tool.SliceOf(tool.Float64), []float64{1.5, 2}, `[1.5, "two"]`, `[1.5, 2,]`)
	answers(t, tool.MapOf(tool.Int), map[string]int{"a": 1}, `[1]`, `{"a": 1}`)

	_, err := agent.Call(t.Context(), newAgent(t, modeltest.Say("No idea.")), tool.Int, "Well?")
	wantErr(t, err, agent.ErrFailures)
	_, err = agent.Call(t.Context(), newAgent(t, modeltest.Say("12").WithStop(model.StopLength)), tool.Int, "Well?")
	wantErr(t, err, agent.ErrTruncated)
}

func TestPanicInAnAnswersDecoderStaysWithTheHost(t *testing.T) {
	typ := tool.Type[int]{Schema: tool.Int.Schema, Decoder: func(*validate.Scanner, *int) { panic("SECRET") }}
	c := newAgent(t, modeltest.Say("7")).Start(t.Context())
	_, err := agent.Call(t.Context(), c, typ, "Well?")
	contains(t, fmt.Sprint(err), "SECRET")
	lacks(t, jsonOf(t, c.Log()), "SECRET")
}

func TestCallAcrossAPause(t *testing.T) {
	var d depot
	m := modeltest.New(modeltest.Call("scrap", sku("A1")), modeltest.Say("one"), modeltest.Say("1"), modeltest.Call("reorder", sku("A1")), modeltest.Say("Done."))
	_, err := agent.Call(t.Context(), newAgent(t, m, d.tools()), tool.Int, "Scrap it and count")
	paused, _ := errors.AsType[*agent.Error](err)
	c, allow := paused.Reply.Conversation, agent.Allow(paused.Reply.Pending[0].ID, "eve")
	_, err = agent.ResumeCall(t.Context(), c, tool.Bool, allow)
	contains(t, fmt.Sprint(err), "did not ask for an answer of this type")
	n, err := agent.ResumeCall(t.Context(), c, tool.Int, allow)
	equal(t, []any{n, err}, []any{1, nil})
	wantErr(t, agent.Do(t.Context(), c, "Reorder it"), nil)
	d.want(t, "scrap A1", "reorder A1")
}

func TestInitialize(t *testing.T) {
	gate := modeltest.New(modeltest.Say("Hello."), modeltest.Call("get_tools", ""))
	m := modeltest.New(modeltest.Call("stock", sku("A1")), modeltest.Say("Seven."), modeltest.Say("Bye."))
	c := newAgent(t, m, new(depot).tools(), agent.WithPremise("Be kind."), agent.WithStages(agent.Initialize{Model: gate})).Start(t.Context())
	equal(t, chat(t, c, "Hi").Text, "Hello.")
	equal(t, chat(t, c, "A1?").Text, "Seven.")
	equal(t, chat(t, c, "Bye").Text, "Bye.")
	equal(t, toolNames(gate.Requests()[1]), "get_tools")
	contains(t, gate.Requests()[1].System, "Be kind.")
	equal(t, m.Requests()[0].Messages[1].Text(), "Hello.")
	onlyGrow(t, gate.Requests())

	m = modeltest.New(modeltest.Say("Hello."), modeltest.Say("Seven."))
	c = newAgent(t, m, new(depot).tools(), agent.WithStages(agent.Initialize{Func: func(_ context.Context, said []model.Message) (bool, error) {
		return strings.HasSuffix(said[len(said)-1].Text(), "?"), nil
	}})).Start(t.Context())
	chat(t, c, "Hi")
	chat(t, c, "A1?")
	equal(t, []string{toolNames(m.Requests()[0]), toolNames(m.Requests()[1])}, []string{"", "stock reorder scrap read_result"})
}

func TestCancel(t *testing.T) {
	canceller := modeltest.New(modeltest.Call("withdraw", `{"names":["reorder","unheard_of"]}`), modeltest.Say("none"))
	for _, stage := range []agent.Cancel{
		{Model: canceller, Prompt: "Watch."},
		{Func: func(_ context.Context, said []model.Message, candidates []string) ([]string, error) {
			if strings.Contains(said[len(said)-1].Text(), "not") {
				return candidates, nil
			}
			return nil, nil
		}},
	} {
		var d depot
		reorder := modeltest.Call("reorder", sku("A1"))
		m := modeltest.New(modeltest.Say("Which one?"), reorder, modeltest.Say("Very well."), reorder, modeltest.Say("Ordered."))
		c := newAgent(t, m, d.tools(), agent.WithStages(agent.Select{Always: true}, stage)).Start(t.Context())
		chat(t, c, "Reorder and check the stock")
		equal(t, statuses(chat(t, c, "Do not reorder; just the stock").Calls), []loop.Status{loop.Denied})
		chat(t, c, "Reorder A1 after all")
		d.want(t, "reorder A1")
		onlyGrow(t, m.Requests())
	}
	equal(t, len(canceller.Requests()), 2)
	contains(t, jsonOf(t, canceller.Requests()[0]), "Watch.", "Candidate tools", "reorder")
	onlyGrow(t, canceller.Requests())
}

func TestDescribe(t *testing.T) {
	m := calling(call("stock", sku("A1")))
	describer := modeltest.New(modeltest.Say("We have it."), modeltest.Say("Still there."))
	var stages []loop.Stage
	watch := agent.WithModelMiddleware(func(next model.Model) model.Model {
		return model.Func(next.Info(), func(ctx context.Context, req *model.Request, stream func(model.Delta)) (*model.Response, error) {
			stages = append(stages, agent.StageOf(ctx))
			return next.Generate(ctx, req, stream)
		})
	})
	c := newAgent(t, m, new(depot).tools(), watch, agent.WithStages(agent.Describe{Model: describer})).Start(t.Context())
	equal(t, textOf(collect(t, c.Stream(t.Context(), "A1?"))), "We have it.")
	equal(t, stages, []loop.Stage{loop.StageCall, loop.StageCall, loop.StageDescribe})
	equal(t, chat(t, c, "And now?").Text, "Still there.")
	equal(t, textOf(slices.Collect(c.Events())), "We have it.Still there.")
	contains(t, jsonOf(t, describer.Requests()[0]), "stock of A1")
	onlyGrow(t, describer.Requests())

	byFunc := agent.Describe{Func: func(_ context.Context, _ []model.Message, calls []agent.ToolCall) (string, error) {
		return "Ran " + calls[0].Tool, nil
	}}
	equal(t, chat(t, newAgent(t, m, new(depot).tools(), agent.WithStages(byFunc)), "A1?").Text, "Ran stock")

	script := modeltest.New(modeltest.Call("stock", `{}`), modeltest.Call("stock", sku("A1")))
	reply := chat(t, newAgent(t, script, new(depot).tools(), agent.WithStages(agent.Describe{Off: true})), "A1?")
	equal(t, statuses(reply.Calls), []loop.Status{loop.Invalid, loop.OK})
}

func TestCompaction(t *testing.T) {
	summariser := modeltest.New(modeltest.Say("A1 was looked up."), modeltest.Say("B2 was looked up too."))
	large := model.Usage{Input: 150_000}
	m := modeltest.New(
		modeltest.Call("stock", sku("A1")), modeltest.Say("Seven.").WithUsage(large),
		modeltest.Call("stock", sku("B2")), modeltest.Call("stock", sku("B2")).WithUsage(large), modeltest.Say("Two."))
	c := newAgent(t, m, new(depot).tools(), agent.WithStages(agent.Compact{Model: summariser})).Start(t.Context())
	chat(t, c, "A1?")
	contains(t, kinds(collect(t, c.Stream(t.Context(), "B2?"))), "Input Usage Compact")

	contains(t, jsonOf(t, summariser.Requests()[0]), "stock of A1")
	contains(t, jsonOf(t, summariser.Requests()[1]), "A1 was looked up.", "stock of B2")
	between, within := m.Requests()[2].Messages, m.Requests()[4].Messages
	equal(t, []any{len(between), between[1].Text(), len(within), within[0].Text()}, []any{2, "B2?", 2, "B2?"})
	contains(t, between[0].Text()+within[1].Text(), "A1 was looked up.", "B2 was looked up too.")
}

func TestCompactionOnOverflow(t *testing.T) {
	var summarised strings.Builder
	small := modeltest.Step(func(ctx context.Context, req *model.Request) (*model.Response, error) {
		if loop.Tokens(req) > 2000 {
			return nil, &model.Error{Kind: model.ErrContextOverflow}
		}
		if agent.StageOf(ctx) == loop.StageCompact {
			summarised.WriteString(req.Messages[0].Text())
		}
		return modeltest.Say("Noted.")(ctx, req)
	})
	c := newAgent(t, small).Start(t.Context())
	_, err := c.Chat(t.Context(), strings.Repeat("語", 20_000))
	wantErr(t, err, model.ErrContextOverflow)
	for range 30 {
		chat(t, c, strings.Repeat("word ", 200))
	}
	equal(t, strings.Count(summarised.String(), "語"), 20_000)
}

// Promise 4: requests only grow, whatever changes around a conversation.
func TestRequestsOnlyGrow(t *testing.T) {
	for _, api := range vendortest.APIs() {
		t.Run(string(api), func(t *testing.T) {
			s := vendortest.New(t, api, func(req *vendortest.Request) vendortest.Reply {
				if len(req.Results) > 0 {
					return vendortest.Reply{Think: true, Text: "7"}
				}
				return vendortest.Reply{Think: true, Calls: []vendortest.Call{{Name: "stock", Args: sku("A1")}}}
			})
			var d depot
			registry, _ := tool.NewRegistry(tool.Set{d.tool("stock", tool.ReadOnly), d.tool("scrap", tool.Writes)})
			c := newAgent(t, s.Model(), agent.WithRegistry(registry), agent.WithPremise("Monday.")).Start(t.Context())
			chat(t, c, "A1?")
			_ = registry.Replace([]string{"scrap"}, tool.Set{d.tool("reorder", tool.Writes)})
			_, err := agent.Call(t.Context(), c, tool.Int, "How many?")
			wantErr(t, err, nil)
			contains(t, s.Requests()[2].Body, "no longer be called: scrap", "Does reorder.")

			for i := range 200 {
				_ = registry.Add(d.tool(fmt.Sprint("widget_", i), tool.Writes))
			}
			registry.Remove("stock")
			saved, _ := c.Save(t.Context())
			c, _ = newAgent(t, s.Model(), agent.WithRegistry(registry), agent.WithPremise("Tuesday.")).Restore(t.Context(), saved)
			equal(t, statuses(chat(t, c, "And the widget?").Calls), []loop.Status{loop.Invalid})
			contains(t, s.Requests()[4].Body, "search_tools", "no longer be called: stock")
			prefixOnlyGrows(t, s.Requests())
		})
	}
}
