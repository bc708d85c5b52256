package model_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"go.uber.org/goleak"

	vt "github.com/agentica-go/agentica/internal/vendortest"
	"github.com/agentica-go/agentica/runtime/model"
)

func TestMain(m *testing.M) {
	// Gemini's SDK links OpenCensus, which starts a worker as it loads.
	goleak.VerifyTestMain(m, goleak.IgnoreCurrent())
}

var (
	stock   = model.Tool{Name: "stock", Description: "Counts copies.", Schema: `{"type":"object","properties":{"sku":{"type":"string"}},"required":["sku"]}`}
	reorder = model.Tool{Name: "reorder", Schema: stock.Schema}
	callA1  = vt.Call{Name: "stock", Args: `{"sku":"A1"}`}
	callB2  = vt.Call{Name: "stock", Args: `{"sku":"B2"}`}
)

// A talk is a conversation with one vendor's server.
type talk struct {
	*testing.T
	api    vt.API
	server *vt.Server
	model  model.Model
	req    model.Request
	deltas []model.Delta
}

// newTalk starts a server, and has the vendor's published schema check what it gets.
func newTalk(t *testing.T, api vt.API, replies ...vt.Reply) *talk {
	server := vt.New(t, api, vt.Script(replies...))
	t.Cleanup(func() {
		for _, req := range server.Requests() {
			checkPublished(t, api, req)
		}
	})
	req := model.Request{System: "You run a shop.", Tools: []model.Tool{stock}, Messages: []model.Message{model.User(model.Text("Hello"))}}
	return &talk{T: t, api: api, server: server, model: server.Model(), req: req}
}

// each runs a test against every provider, with the same scripted replies.
func each(t *testing.T, replies []vt.Reply, test func(*talk)) {
	for _, api := range vt.APIs() {
		t.Run(string(api), func(t *testing.T) { test(newTalk(t, api, replies...)) })
	}
}

func (c *talk) try(ctx context.Context) (*model.Response, error) {
	c.deltas = nil
	return c.model.Generate(ctx, &c.req, func(d model.Delta) { c.deltas = append(c.deltas, d) })
}

// ask adds the messages and then the reply to the history, which it saves and loads each time.
func (c *talk) ask(messages ...model.Message) *model.Response {
	c.Helper()
	c.req.Messages = append(c.req.Messages, messages...)
	saved := marshal(c.T, c.req)
	resp, err := c.try(c.Context())
	if err != nil {
		c.Fatal(err)
	}
	equal(c.T, "the request after Generate", marshal(c.T, c.req), saved)
	c.req = model.Request{}
	if err := json.Unmarshal([]byte(saved), &c.req); err != nil {
		c.Fatal(err)
	}
	c.req.Messages = append(c.req.Messages, resp.Message)
	return resp
}

func (c *talk) last() *vt.Request {
	requests := c.server.Requests()
	return requests[len(requests)-1]
}

// streamed returns the text of one kind that a reader of the deltas would have.
func (c *talk) streamed(kind model.DeltaKind) (text string) {
	for _, d := range c.deltas {
		switch d.Kind {
		case model.DeltaReset:
			text = ""
		case kind:
			text += d.Text
		}
	}
	return text
}

func (c *talk) checkGrowth() {
	c.Helper()
	requests := c.server.Requests()
	for i := 1; i < len(requests); i++ {
		before, after := requests[i-1].Prefix, requests[i].Prefix
		equal(c.T, fmt.Sprint("the start of request ", i+1), after[:min(len(before), len(after))], before)
	}
}

func marshal(t *testing.T, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func callsOf(resp *model.Response) []*model.Call { return slices.Collect(resp.Message.Calls()) }

func answer(call *model.Call, text string) model.Message {
	return model.User(model.Result{CallID: call.ID, Text: text}.Part())
}

func TestText(t *testing.T) {
	each(t, []vt.Reply{{Think: true, Reasoning: "A greeting.", Text: "Grüß <dich> 👋"}, {Text: "Bye"}}, func(c *talk) {
		c.req.MaxTokens = 5
		resp := c.ask()
		equal(c.T, "text", resp.Message.Text(), "Grüß <dich> 👋")
		equal(c.T, "streamed text", c.streamed(model.DeltaText), "Grüß <dich> 👋")
		equal(c.T, "streamed reasoning", c.streamed(model.DeltaReasoning), "A greeting.")
		equal(c.T, "kept reasoning", resp.Message.Parts[0].Text, "A greeting.")
		equal(c.T, "stop", resp.Stop, model.StopEnd)
		equal(c.T, "usage", resp.Usage, vt.Usage())
		equal(c.T, "ids", []string{resp.ID, resp.Model, resp.Message.Origin}, []string{"reply-1", "exact-version", c.model.Info().String()})
		equal(c.T, "system text was sent", strings.Contains(c.last().Body, "You run a shop."), true)
		limit := gjson.Get(c.last().Body, "[max_tokens,max_completion_tokens,max_output_tokens,generationConfig.maxOutputTokens]").Raw
		equal(c.T, "token cap "+limit, limit == "[5]" || limit == "[16]" && c.api == vt.Responses, true)

		c.ask(model.User(model.Text("Thanks")))
		c.checkGrowth()
	})
}

func TestParallelCallsAreAnsweredInOrder(t *testing.T) {
	replies := []vt.Reply{{Think: true, Text: "Checking.", Calls: []vt.Call{callA1, callB2}}, {Think: true, Calls: []vt.Call{callA1}}, {Text: "Done"}}
	each(t, replies, func(c *talk) {
		resp := c.ask()
		calls := callsOf(resp)
		equal(c.T, "stop", resp.Stop, model.StopCalls)
		equal(c.T, "text", resp.Message.Text(), "Checking.")
		equal(c.T, "calls", []vt.Call{{Name: calls[0].Name, Args: calls[0].Args}, {Name: calls[1].Name, Args: calls[1].Args}}, []vt.Call{callA1, callB2})

		// The second finishes first, and the application speaks in between.
		failed := model.Result{CallID: calls[1].ID, Text: "Error: no B2", IsError: true}
		resp = c.ask(model.User(failed.Part()), model.System(model.Text("Be brief.")), answer(calls[0], "3"))
		equal(c.T, "results", c.last().Results, []vt.Result{{Text: "3"}, {Text: "Error: no B2", IsError: true}})
		equal(c.T, "text after the results", c.last().Text, "Be brief.")

		c.ask(answer(callsOf(resp)[0], ""))
		equal(c.T, "an empty result", c.last().Results, []vt.Result{{}})
		c.checkGrowth()
	})
}

func TestUnansweredCallGetsAnError(t *testing.T) {
	each(t, []vt.Reply{{Calls: []vt.Call{callA1, callB2}}, {Text: "OK"}}, func(c *talk) {
		c.ask(answer(callsOf(c.ask())[0], "3"), model.User(model.Text("carry on")))
		got := c.last()
		equal(c.T, "errors", []bool{got.Results[0].IsError, got.Results[1].IsError}, []bool{false, true})
		equal(c.T, "text", got.Text, "carry on")
	})
}

func TestIntegersStayExact(t *testing.T) {
	const args = `{"z":9007199254740993,"a":[-9223372036854775807,0.1000000000000000055511,1e400]}`
	each(t, []vt.Reply{{Calls: []vt.Call{{Name: "stock", Args: args}}}, {Text: "OK"}}, func(c *talk) {
		c.req.Tools[0].Schema = `{"type":"object","properties":{"z":{"type":"integer","maximum":9007199254740995},"a":{}}}`
		call := callsOf(c.ask())[0]
		equal(c.T, "arguments", call.Args, args)
		c.ask(answer(call, `{"id":9007199254740997}`))
		for _, exact := range []string{"9007199254740993", "9007199254740995", "9007199254740997", "-9223372036854775807"} {
			equal(c.T, exact+" was sent", strings.Contains(c.last().Body, exact), true)
		}
	})
}

func TestCallWithoutArguments(t *testing.T) {
	each(t, []vt.Reply{{Calls: []vt.Call{{Name: "ping"}}}, {Text: "OK"}}, func(c *talk) {
		c.req.Tools = []model.Tool{{Name: "ping"}}
		call := callsOf(c.ask())[0]
		equal(c.T, "arguments", call.Args, "{}")
		c.ask(answer(call, "pong"))
	})
}

func TestCutCallIsMarkedAndReplayed(t *testing.T) {
	for _, api := range vt.APIs() {
		for _, args := range []string{`{"sku":"A`, ``, `{"sku":"A1"}`} {
			if api == vt.Gemini && args != callA1.Args {
				continue // its calls arrive whole
			}
			c := newTalk(t, api, vt.Reply{Think: true, Calls: []vt.Call{callB2, {Name: "stock", Args: args}}, Stop: model.StopLength}, vt.Reply{Text: "OK"})
			resp := c.ask()
			calls := callsOf(resp)
			equal(t, "stop", resp.Stop, model.StopLength)
			equal(t, fmt.Sprint(api, " cut calls"), []bool{calls[0].Cut, calls[1].Cut}, []bool{false, true})
			c.ask(answer(calls[0], "3"), answer(calls[1], "cut off"))
		}
	}
}

func TestCutCallWithoutTheLabel(t *testing.T) {
	for _, api := range []vt.API{vt.Responses, vt.Chat, vt.Anthropic} {
		c := newTalk(t, api, vt.Reply{Calls: []vt.Call{{Name: "stock", Args: `{"sku":"A`}}}, vt.Reply{Calls: []vt.Call{{Name: "stock"}}})
		equal(t, "unfinished JSON is cut", callsOf(c.ask())[0].Cut, true)
		c.req.MaxTokens = int(vt.Usage().Output)
		resp := c.ask()
		equal(t, "a reply that fills its cap", []any{resp.Stop, callsOf(resp)[0].Cut}, []any{model.StopLength, true})
	}
}

func TestReplyOfOnlyReasoningIsLeftOut(t *testing.T) {
	each(t, []vt.Reply{{Think: true, Reasoning: "Let me", Stop: model.StopLength}, {}, {Text: "OK"}}, func(c *talk) {
		c.ask()
		equal(c.T, "an empty reply", c.ask(model.User(model.Text("Go on"))).Message.Text(), "")
		c.ask(model.User(model.Text("Well?")))
	})
}

func TestRefusal(t *testing.T) {
	each(t, []vt.Reply{{Calls: []vt.Call{callA1}, Stop: model.StopRefused}}, func(c *talk) {
		resp := c.ask()
		equal(c.T, "stop", resp.Stop, model.StopRefused)
		equal(c.T, "the call must not run", callsOf(resp)[0].Cut, true)
	})
}

func TestNoCallsKeepsTheTools(t *testing.T) {
	each(t, []vt.Reply{{Think: true, Text: "a"}, {Text: "b"}, {Text: "c"}}, func(c *talk) {
		c.ask()
		c.req.NoCalls = true
		c.ask(model.User(model.Text("Sum up")))
		choice := gjson.Get(c.last().Body, "[tool_choice,toolConfig]").Raw
		equal(c.T, "tool choice "+choice, strings.Contains(strings.ToLower(choice), `"none"`), true)
		c.checkGrowth()

		c.req.Tools, c.req.Messages = nil, c.req.Messages[:1]
		c.ask()
	})
}

func TestNamesAreLoweredAndRestored(t *testing.T) {
	const schema = `{"type":"object","properties":{"page[size]":{"type":"integer"},"due<":{"type":"string"},"due>":{"type":"string"}}}`
	for _, api := range vt.APIs() {
		server := vt.New(t, api, func(req *vt.Request) vt.Reply {
			key := "page[size]"
			if strings.Contains(req.Body, "page_size") {
				key = "page_size"
			}
			return vt.Reply{Think: true, Calls: []vt.Call{{Name: req.Tools[0], Args: `{"` + key + `":5}`}}}
		})
		c := &talk{T: t, server: server, model: server.Model()}
		c.req.Tools = []model.Tool{{Name: "loans/list", Schema: schema}, {Name: "loans_list"}, {Name: "1" + strings.Repeat("long", 40)}}
		call := callsOf(c.ask(model.User(model.Text("List"))))[0]
		equal(t, fmt.Sprint(api, " call"), vt.Call{Name: call.Name, Args: call.Args}, vt.Call{Name: "loans/list", Args: `{"page[size]":5}`})
		equal(t, "an allowed name", c.last().Tools[1], "loans_list")
		c.ask(answer(call, "none"))
		equal(t, "replay has the tool's own name", strings.Contains(c.last().Body, "loans/list"), false)
	}
}

func TestLateTool(t *testing.T) {
	replies := []vt.Reply{{Think: true, Calls: []vt.Call{callA1}}, {Think: true, Calls: []vt.Call{{Name: "reorder", Args: callA1.Args}}}, {Text: "OK"}}
	each(t, replies, func(c *talk) {
		resp := c.ask(answer(callsOf(c.ask())[0], "0"), model.System(reorder.Part(), stock.Part()))
		equal(c.T, "tools", c.last().Tools, []string{"stock", "reorder"})
		c.ask(answer(callsOf(resp)[0], "ordered"))
		if c.model.Info().LateTools {
			c.checkGrowth()
		}
	})
}

func TestMedia(t *testing.T) {
	data := []byte("\xff\x00binary")
	const encoded = "/wBiaW5hcnk="
	each(t, slices.Repeat([]vt.Reply{{Text: "OK"}}, 5), func(c *talk) {
		for _, part := range []model.Part{model.Image("image/png", data), model.File("a.pdf", "application/pdf", data)} {
			before := 0
			if len(c.server.Requests()) > 0 {
				before = strings.Count(c.last().Body, encoded)
			}
			c.ask(model.User(part, model.Text("What is this?")))
			equal(c.T, string(part.Kind)+" was sent", strings.Count(c.last().Body, encoded), before+1)
		}
		c.ask(model.User(model.ImageURL("https://example.test/a.png"), model.File("a.csv", "text/csv; charset=utf-8", []byte("a,b"))))
		equal(c.T, "the address was sent", strings.Contains(c.last().Body, "https://example.test/a.png"), true)
		equal(c.T, "a text file", c.last().Text, "The file \"a.csv\":\n\na,b")

		c.req.Messages = append(c.req.Messages, model.User(model.Audio("audio/wav", data)))
		_, err := c.try(c.Context())
		hears := c.api == vt.Chat || c.api == vt.Gemini
		equal(c.T, fmt.Sprint("audio is refused: ", err), errors.Is(err, model.ErrUnsupported), !hears)
		c.ask(model.User(model.Text("Never mind"))) // which does not end the conversation
		equal(c.T, "audio was sent", strings.Count(c.last().Body, encoded) == 3, hears)
	})
}

func TestHistoryMovesBetweenVendors(t *testing.T) {
	for _, first := range vt.APIs() {
		each(t, []vt.Reply{{Think: true, Calls: []vt.Call{callB2}}, {Text: "OK"}}, func(c *talk) {
			if c.api == first {
				return
			}
			other := newTalk(c.T, first, vt.Reply{Think: true, Reasoning: "Private.", Text: "Checking.", Calls: []vt.Call{callA1, callB2}}, vt.Reply{Text: "Back"})
			calls := callsOf(other.ask())
			c.req = other.req
			resp := c.ask(answer(calls[0], "3"), answer(calls[1], "4"))
			equal(c.T, "another model's reasoning was sent", strings.Contains(c.last().Body, "Private."), false)
			equal(c.T, "results", c.last().Results, []vt.Result{{Text: "3"}, {Text: "4"}})

			other.req = c.req
			other.ask(answer(callsOf(resp)[0], "5"))
			other.checkGrowth()
		})
	}
}

// Whatever a history holds, no server refuses it.
func TestRandomHistories(t *testing.T) {
	ids := []string{"", "a", "a", "b", "functions.stock:0", strings.Repeat("x", 90), "call00001"}
	each(t, slices.Repeat([]vt.Reply{{Text: "OK"}}, 150), func(c *talk) {
		r := rand.New(rand.NewPCG(1, 2))
		pick := func(from ...string) string { return from[r.IntN(len(from))] }
		for range 150 {
			c.req.Messages = nil
			for range 1 + r.IntN(7) {
				msg := model.Message{Role: model.Role(pick("user", "assistant", "assistant", "system")), Origin: pick("", "other:model")}
				for range r.IntN(4) {
					choices := []model.Part{
						model.Result{CallID: pick(ids...), Text: pick("", " ", "3"), IsError: r.IntN(2) == 0}.Part(),
						model.Text(pick("", " \n", "words")), reorder.Part(),
					}
					if msg.Role == model.RoleAssistant {
						choices[0] = model.Call{ID: pick(ids...), Name: pick("stock", "", "a b/ç"), Args: pick("", `{"sku":"A`, "[]", "null", "{}{}", "{\"a\":\"\xff\"}", callA1.Args)}.Part()
						choices[2] = model.Part{Kind: model.Kind(pick("reasoning", "opaque", "text")), Text: pick("", "hm"), Opaque: `{"type":"alien"}`}
					}
					msg.Parts = append(msg.Parts, choices[r.IntN(len(choices))])
				}
				c.req.Messages = append(c.req.Messages, msg)
			}
			if _, err := c.try(c.Context()); err != nil {
				c.Fatalf("%v\n%s", err, marshal(c.T, c.req.Messages))
			}
		}
	})
}
