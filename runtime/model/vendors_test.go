package model_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	anthropicsdk "github.com/anthropics/anthropic-sdk-go/v2"
	openaisdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"
	"google.golang.org/genai"

	vt "github.com/agentica-go/agentica/internal/vendortest"
	"github.com/agentica-go/agentica/runtime/dialect"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/anthropic"
	"github.com/agentica-go/agentica/runtime/model/gemini"
	"github.com/agentica-go/agentica/runtime/model/openai"
)

// sent checks what the last request has at a gjson path.
func (c *talk) sent(path, want string) {
	c.Helper()
	equal(c.T, path, gjson.Get(c.last().Body, path).Raw, want)
}

func TestLoweredBytesAreSent(t *testing.T) {
	const schema = `{"type":"object","properties":{"z":{"type":"string","description":"<é> & \u2028 \r"},"a":{"type":"number","maximum":1.50}}}`
	each(t, []vt.Reply{{Text: "OK"}}, func(c *talk) {
		c.req.Tools[0].Schema = schema
		c.ask()
		target, err := dialect.ParseTarget(strings.TrimSuffix(string(c.api), "-chat"))
		if err != nil {
			c.Fatal(err)
		}
		lowered, _ := target.Lower(schema)
		c.sent("tools.0.[parameters,function.parameters,input_schema,functionDeclarations.0.parametersJsonSchema].0", lowered.JSON)
	})
}

func TestOpenAIStrict(t *testing.T) {
	for api, build := range map[vt.API]func(openaisdk.Client, string, ...openai.Option) model.Model{vt.Responses: openai.New, vt.Chat: openai.NewChat} {
		const padded = `{"sku":"A1","shelf":null}`
		c := newTalk(t, api, vt.Reply{Calls: []vt.Call{{Name: "stock", Args: padded}}}, vt.Reply{Text: "OK"})
		c.model = build(c.server.OpenAIClient(), "gpt-5", openai.WithTarget(dialect.OpenAIStrict))
		c.req.Tools = []model.Tool{
			{Name: "stock", Schema: `{"type":"object","properties":{"sku":{"type":"string"},"shelf":{"type":"integer"}},"required":["sku"]}`},
			{Name: "tag", Schema: `{"type":"object","additionalProperties":{"type":"string"}}`},
		}
		call := callsOf(c.ask())[0]
		equal(t, "arguments", call.Args, callA1.Args)
		c.ask(answer(call, "3"))
		equal(t, "strict tools", strings.Count(c.last().Body, `"strict":true`), 1)
		equal(t, "the replayed call is the model's own", strings.Contains(c.last().Body, marshal(t, padded)), true)
	}
}

func TestResponsesOptions(t *testing.T) {
	c := newTalk(t, vt.Responses, vt.Reply{Think: true, Calls: []vt.Call{callA1}}, vt.Reply{Text: "OK"})
	c.model = openai.New(c.server.OpenAIClient(), "gpt-5", openai.WithLateTools(),
		openai.WithParams(func(p *responses.ResponseNewParams) { p.Reasoning.Effort = "low" }))
	c.ask(answer(callsOf(c.ask())[0], "0"), model.System(model.Text("You may reorder."), reorder.Part()))
	equal(t, "tools", c.last().Tools, []string{"stock", "reorder"})
	c.sent("[store,reasoning.effort,input.#.role]", `[false,"low",["user","developer","developer"]]`)
	c.checkGrowth()
}

func TestResponsesReasoningWithoutContentIsNotReplayed(t *testing.T) {
	c := newTalk(t, vt.Responses, vt.Reply{Events: []string{`{"type":"response.completed","response":{"status":"completed","output":[` +
		`{"type":"reasoning","id":"rs_1","summary":[]},` +
		`{"type":"function_call","id":"fc_thought","call_id":"c1","name":"stock","arguments":"{}"}]}}`}}, vt.Reply{Text: "OK"})
	c.ask(answer(callsOf(c.ask())[0], "3"))
	c.sent("input.#.id", "[]")
}

// chat returns a stream of Chat deltas and its end.
func chat(finish string, deltas ...string) vt.Reply {
	var events []string
	for _, delta := range deltas {
		events = append(events, `{"choices":[{"index":0,"delta":`+delta+`}]}`)
	}
	return vt.Reply{Events: append(events, `{"choices":[{"index":0,"delta":{},"finish_reason":"`+finish+`"}]}`, "[DONE]")}
}

func TestChatQuirks(t *testing.T) {
	// fragment spells a piece of a call. Its head holds the index and the id.
	fragment := func(head, name, args string) string {
		return fmt.Sprintf(`{"tool_calls":[{%s"function":{"name":%q,"arguments":%q}}]}`, head, name, args)
	}
	a, b := callA1.Args, callB2.Args
	everyChunk := chat("stop", fragment(`"index":0,"id":"a",`, "stock", a[:4]), fragment(`"index":0,`, "", a[4:]), fragment(`"index":1,"id":"b",`, "stock", b))
	for i, event := range everyChunk.Events[:3] {
		everyChunk.Events[i] = strings.Replace(event, `"delta"`, `"finish_reason":"stop","delta"`, 1)
	}
	noDone := chat("tool_calls", fragment(`"index":0,"id":"a",`, "stock", a), fragment(`"index":1,"id":"b",`, "stock", b))
	noDone.Events = noDone.Events[:3]

	for name, reply := range map[string]vt.Reply{
		"interleaved":             chat("tool_calls", fragment(`"index":0,"id":"a",`, "stock", a[:4]), fragment(`"index":1,"id":"b",`, "stock", b), fragment(`"index":0,`, "", a[4:])),
		"index always 0":          chat("tool_calls", fragment(`"index":0,"id":"a",`, "stock", a), fragment(`"index":0,"id":"b",`, "stock", b[:4]), fragment(`"index":0,`, "", b[4:])),
		"no index":                chat("stop", fragment(`"id":"a",`, "stock", a[:4]), fragment(``, "", a[4:]), fragment(`"id":"b",`, "stock", b)),
		"empty ids":               chat("tool_calls", fragment(`"index":0,"id":"",`, "stock", a), fragment(`"index":1,"id":"",`, "stock", b)),
		"neither id nor index":    chat("tool_calls", fragment(``, "stock", a), fragment(``, "stock", b)),
		"one id for all":          chat("tool_calls", fragment(`"index":0,"id":"a",`, "stock", a), fragment(`"index":1,"id":"a",`, "stock", b)),
		"head on every fragment":  chat("tool_calls", fragment(`"index":0,"id":"a",`, "stock", a[:4]), fragment(`"index":0,"id":"a",`, "stock", a[4:]), fragment(`"index":1,"id":"b",`, "stock", b)),
		"a new id on a fragment":  chat("tool_calls", fragment(`"index":0,"id":"a",`, "stock", a[:4]), fragment(`"index":0,"id":"x",`, "", a[4:]), fragment(`"index":1,"id":"b",`, "stock", b)),
		"arguments as an object":  chat("tool_calls", `{"tool_calls":[{"id":"a","function":{"name":"stock","arguments":`+a+`}},{"id":"b","function":{"name":"stock","arguments":`+b+`}}]}`),
		"finish reason each time": everyChunk,
		"no [DONE]":               noDone,
	} {
		t.Run(name, func(t *testing.T) {
			c := newTalk(t, vt.Chat, reply, vt.Reply{Text: "OK"})
			resp := c.ask()
			calls := callsOf(resp)
			if len(calls) != 2 || calls[0].Args != a || calls[1].Args != b || calls[0].ID == calls[1].ID || resp.Stop != model.StopCalls {
				t.Fatalf("got %s", marshal(t, resp))
			}
			c.ask(answer(calls[1], "4"), answer(calls[0], "3"))
			equal(t, "results", c.last().Results, []vt.Result{{Text: "3"}, {Text: "4"}})
		})
	}
}

func TestChatEchoesReasoningAndSignatures(t *testing.T) {
	const extra = `{"google":{"thought_signature":"c2ln"}}`
	c := newTalk(t, vt.Chat, chat("stop", `{"reasoning":"Hm."}`, `{"tool_calls":[{"id":"a","extra_content":`+extra+`,"function":{"name":"stock"}}]}`),
		vt.Reply{Text: "OK"}, vt.Reply{Text: "OK"})
	c.ask(answer(callsOf(c.ask())[0], "3"))
	c.sent("messages.2.[reasoning,tool_calls.0.extra_content]", `["Hm.",`+extra+`]`)

	c.model = openai.NewChat(c.server.OpenAIClient(), "gemini-3-pro", openai.WithTarget(dialect.Ollama),
		openai.WithChatParams(func(p *openaisdk.ChatCompletionNewParams) { p.Seed = openaisdk.Int(7) }))
	c.req.MaxTokens = 9
	c.ask(model.User(model.Text("And now?")))
	c.sent("messages.2.[reasoning,tool_calls.0.extra_content.google.thought_signature]", `["skip_thought_signature_validator"]`)
	c.sent("[max_tokens,seed]", "[9,7]")
}

func TestChatStops(t *testing.T) {
	for want, reply := range map[model.Stop]vt.Reply{
		model.StopEnd:     chat("tool_calls", `{"content":"No call after all."}`),
		model.StopRefused: chat("stop", `{"refusal":"No."}`),
		model.StopOther:   chat("abort", `{"content":"A"}`),
		model.StopLength:  chat("stop", `{"content":"A"},"finish_reason":"length"`),
	} {
		equal(t, "stop", newTalk(t, vt.Chat, reply).ask().Stop, want)
	}
}

func TestChatCallsLeftInText(t *testing.T) {
	const call = `{"name":"stock","arguments":{"sku":"A1"}}`
	for text, want := range map[string][2]model.Stop{ // by default, and with WithTextCalls
		"Checking.\n<tool_call>\n" + call + "\n</tool_call>":  {model.StopMalformed, model.StopCalls},
		"```json\n" + call + "\n```":                          {model.StopMalformed, model.StopCalls},
		"<tool_call>" + call[:30]:                             {model.StopMalformed, model.StopMalformed},
		"<function=stock><parameter=sku>A1</parameter>":       {model.StopMalformed, model.StopMalformed},
		"A call looks like " + call:                           {model.StopEnd, model.StopEnd},
		`<tool_call>{"name":"rm","arguments":{}}</tool_call>`: {model.StopEnd, model.StopEnd},
	} {
		c := newTalk(t, vt.Chat, vt.Reply{Text: text}, vt.Reply{Text: text})
		resp := c.ask()
		equal(t, text, []any{resp.Stop, len(callsOf(resp))}, []any{want[0], 0})
		c.model = openai.NewChat(c.server.OpenAIClient(), "local", openai.WithTextCalls())
		if resp = c.ask(); resp.Stop != want[1] || resp.Stop == model.StopCalls && callsOf(resp)[0].Args != callA1.Args {
			t.Errorf("%s: got %s", text, marshal(t, resp))
		}
	}
}

// chatFrom asks a Chat model whose server gives any body.
func chatFrom(t *testing.T, contentType, body string) (*model.Response, error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		fmt.Fprint(w, body)
	}))
	defer server.Close()
	client := openaisdk.NewClient(option.WithBaseURL(server.URL), option.WithAPIKey(vt.Key))
	m := openai.NewChat(client, "local", openai.WithTextCalls(), openai.WithRetry(model.Retry{Attempts: 1}))
	return m.Generate(t.Context(), &model.Request{Tools: []model.Tool{stock}, Messages: []model.Message{model.User(model.Text("Hello"))}}, nil)
}

func TestChatServerThatDoesNotStream(t *testing.T) {
	resp, err := chatFrom(t, "application/json", `{"choices":[{"message":{"content":"Hi"},"finish_reason":"stop"}],"usage":{"prompt_tokens":3}}`)
	if err != nil || resp.Message.Text() != "Hi" || resp.Usage.Input != 3 {
		t.Errorf("got %+v, %v", resp, err)
	}
	if _, err := chatFrom(t, "text/html", "<html>Sign in</html>"); !errors.Is(err, model.ErrUnavailable) {
		t.Errorf("a web page gave %v", err)
	}
}

func FuzzChatStream(f *testing.F) {
	f.Add(`{"tool_calls":[{"index":0,"id":"a","function":{"name":"stock","arguments":"{"}}]}`, `{"tool_calls":[{"function":{"arguments":"}"}}]}`)
	f.Add(`{"content":"<tool_call>{\"name\":\"stock\","}`, `{"content":"\"arguments\":{}}</tool_call>"}`)
	f.Fuzz(func(t *testing.T, first, second string) {
		resp, err := chatFrom(t, "text/event-stream", "data: "+strings.Join(chat("stop", first, second).Events, "\n\ndata: ")+"\n\n")
		if err != nil {
			return
		}
		var ids []string
		for call := range resp.Message.Calls() {
			if call.ID == "" || slices.Contains(ids, call.ID) || resp.Stop == model.StopEnd {
				t.Errorf("got %s", marshal(t, resp))
			}
			ids = append(ids, call.ID)
		}
	})
}

func TestAnthropicCacheMarks(t *testing.T) {
	c := newTalk(t, vt.Anthropic, slices.Repeat([]vt.Reply{{Text: "OK"}}, 4)...)
	c.ask()
	c.ask(model.User(model.Text("Two")))
	c.ask(model.User(model.Text("Three")))
	c.sent("[system.0.cache_control.type,messages.#(content.0.cache_control)#.content.0.text]", `["ephemeral",["Two","Three"]]`)
	c.req.System = ""
	c.ask()
	c.sent("tools.0.cache_control.type", `"ephemeral"`)
}

func TestAnthropicDropsThinkingThatNoLongerFits(t *testing.T) {
	c := newTalk(t, vt.Anthropic, vt.Reply{Think: true, Calls: []vt.Call{callA1}}, vt.Reply{Text: "OK"})
	c.server.ExpectRefusals = true
	c.model = anthropic.New(c.server.AnthropicClient(), "claude-opus-5-5", anthropic.WithLateTools(false),
		anthropic.WithParams(func(p *anthropicsdk.MessageNewParams) { p.OutputConfig.Effort = "low" }))
	c.ask(answer(callsOf(c.ask())[0], "0"), model.System(reorder.Part()))
	equal(t, "refusals", len(c.server.Refusals()), 1)
	c.sent("[thinking.block_binding.prefix_mismatch_behavior,output_config.effort]", `["drop_block","low"]`)
}

func TestAnthropicLateToolsByName(t *testing.T) {
	for name, want := range map[string]bool{
		"claude-fable-5-1": true, "us.anthropic.claude-opus-5-5-v1:0": true, "claude-opus-6": true,
		"claude-sonnet-5": false, "claude-opus-5-20260724": false, "claude-haiku-4-5-20251001": false, "claude-3-7-sonnet": false, "local": false,
	} {
		equal(t, name, anthropic.New(anthropicsdk.Client{}, name).Info().LateTools, want)
	}
}

func TestAnthropicPausedReplyGoesOn(t *testing.T) {
	c := newTalk(t, vt.Anthropic, vt.Reply{Events: []string{
		`{"type":"content_block_start","index":0,"content_block":{"type":"redacted_thinking","data":"c2VjcmV0"}}`,
		`{"type":"content_block_start","index":1,"content_block":{"type":"server_tool_use","id":"srvtoolu_1","name":"web_search","input":{}}}`,
		`{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{\"query\":\"go\"}"}}`,
		`{"type":"message_delta","delta":{"stop_reason":"pause_turn"}}`, `{"type":"message_stop"}`,
	}}, vt.Reply{Text: "Found it."}, vt.Reply{Text: "OK"})
	equal(t, "stop", c.ask().Stop, model.StopPaused)
	c.ask()
	c.sent("[messages.#,messages.1.content.0.data,messages.1.content.1.input]", `[2,"c2VjcmV0",{"query":"go"}]`)
	c.ask(model.User(model.Text("Thanks")))
	c.sent("messages.#.role", `["user","assistant","user"]`)
}

func TestGeminiReplaysItsContentUnchanged(t *testing.T) {
	const parts = `[{"text":"Hm.","thought":true},{"executableCode":{"code":"1","language":"PYTHON"}},` +
		`{"functionCall":{"id":"g1","name":"stock","args":{"sku":"A1"}},"thoughtSignature":"c2ln"},{"functionCall":{"name":"stock","args":{"sku":"B2"}}}]`
	c := newTalk(t, vt.Gemini, vt.Reply{Calls: []vt.Call{callA1}}, vt.Reply{Text: "OK"})
	signed := strings.Replace(parts, "c2ln", gjson.Get(c.ask().Message.Parts[0].Opaque, "signature").Str, 1)

	c = newTalk(t, vt.Gemini, vt.Reply{Events: []string{`{"candidates":[{"content":{"parts":` + signed + `},"finishReason":"STOP"}]}`}}, vt.Reply{Text: "OK"})
	calls := callsOf(c.ask())
	c.ask(answer(calls[1], "4"), answer(calls[0], "3"))
	c.sent("contents.1.parts", signed)
}

func TestGeminiStops(t *testing.T) {
	for event, want := range map[string]model.Stop{
		`{"promptFeedback":{"blockReason":"PROHIBITED_CONTENT"}}`:     model.StopRefused,
		`{"candidates":[{"finishReason":"MALFORMED_FUNCTION_CALL"}]}`: model.StopMalformed,
		`{"candidates":[{"finishReason":"NEW_IN_2030"}]}`:             model.StopOther,
	} {
		equal(t, event, newTalk(t, vt.Gemini, vt.Reply{Events: []string{event}}).ask().Stop, want)
	}
}

func TestGeminiOnVertex(t *testing.T) {
	const args = `{"sku":9007199254740993}`
	c := newTalk(t, vt.Gemini, vt.Reply{Calls: []vt.Call{{Name: "stock", Args: args}}}, vt.Reply{Text: "OK"})
	client, err := genai.NewClient(t.Context(), &genai.ClientConfig{Backend: genai.BackendVertexAI, APIKey: vt.Key, HTTPOptions: genai.HTTPOptions{BaseURL: c.server.URL}})
	if err != nil {
		t.Fatal(err)
	}
	c.model = gemini.New(client, "gemini-3-pro")
	call := callsOf(c.ask())[0]
	equal(t, "arguments", call.Args, args)
	c.ask(answer(call, "3"))
}

func TestGeminiOptions(t *testing.T) {
	t.Setenv("GOOGLE_CLOUD_PROJECT", "left-over-from-other-work")
	c := newTalk(t, vt.Gemini, vt.Reply{Text: "OK"}, vt.Reply{Text: "OK"})
	cache := ""
	c.model = gemini.New(c.server.GeminiClient(), "gemini-3-pro", gemini.WithParams(func(config *genai.GenerateContentConfig) {
		config.Tools, config.CachedContent = []*genai.Tool{{CodeExecution: &genai.ToolCodeExecution{}}}, cache
	}))
	c.ask()
	c.sent("tools.#.@keys", `[["functionDeclarations"],["codeExecution"]]`)
	cache = "cachedContents/shop"
	c.ask()
	c.sent("[cachedContent,tools]", `["cachedContents/shop"]`)

	if _, err := gemini.New(&genai.Client{}, "gemini-3-pro").Generate(t.Context(), &c.req, nil); !errors.Is(err, model.ErrInvalidRequest) {
		t.Errorf("a zero client gave %v", err)
	}
}
