//go:build live

package model_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	anthropicsdk "github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	openaisdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/tidwall/gjson"

	"github.com/agentica-go/agentica/internal/corpus"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/openapi"
	"github.com/agentica-go/agentica/runtime/dialect"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/anthropic"
	"github.com/agentica-go/agentica/runtime/model/openai"
)

func llamaURL(t *testing.T) string {
	url := os.Getenv("AGENTICA_LIVE_LLAMA")
	if url == "" {
		t.Skip("needs a llama-server: run make live ONLY=llama")
	}
	return url
}

func llamaClient(t *testing.T) openaisdk.Client {
	return openaisdk.NewClient(option.WithBaseURL(llamaURL(t)+"/v1"), option.WithAPIKey("none"))
}

// eachLive runs a test through each API that llama-server speaks.
func eachLive(t *testing.T, test func(*talk)) {
	messages := anthropicsdk.NewClient(anthropicoption.WithoutEnvironmentDefaults(), anthropicoption.WithBaseURL(llamaURL(t)), anthropicoption.WithAPIKey("none"))
	for _, m := range []model.Model{
		openai.NewChat(llamaClient(t), "local", openai.WithTarget(dialect.LlamaCpp)),
		openai.New(llamaClient(t), "local", openai.WithTarget(dialect.LlamaCpp)),
		anthropic.New(messages, "local"),
	} {
		t.Run(m.Info().Provider, func(t *testing.T) { test(&talk{T: t, model: m, req: model.Request{MaxTokens: 60}}) })
	}
}

// worked returns a finished exchange. A model of 135M parameters calls tools only by example.
func worked(question, tool, args, result, reply string) []model.Message {
	call := model.Call{ID: "example", Name: tool, Args: args}
	return []model.Message{model.User(model.Text(question)), model.Assistant(call.Part()), answer(&call, result), model.Assistant(model.Text(reply))}
}

func TestLiveText(t *testing.T) {
	eachLive(t, func(c *talk) {
		resp := c.ask(model.User(model.Text("What is the capital of France?")))
		c.Logf("%q, %+v", resp.Message.Text(), resp.Usage)
		equal(c.T, "names Paris", strings.Contains(resp.Message.Text(), "Paris"), true)
		equal(c.T, "streamed text", c.streamed(model.DeltaText), resp.Message.Text())
		equal(c.T, "stop", resp.Stop, model.StopEnd)
		equal(c.T, "counts tokens", resp.Usage.Input > 0 && resp.Usage.Output > 0, true)
	})
}

func stockTalk(c *talk) {
	c.req.Tools = []model.Tool{stock}
	c.req.Messages = slices.Concat(
		worked("How many of C3 do we have?", "stock", `{"sku": "C3"}`, "12", "We have 12."),
		worked("How many of D4 do we have?", "stock", `{"sku": "D4"}`, "5", "We have 5."))
}

func TestLiveCall(t *testing.T) {
	eachLive(t, func(c *talk) {
		stockTalk(c)
		resp := c.ask(model.User(model.Text("How many of B2 do we have?")))
		calls := callsOf(resp)
		if resp.Stop != model.StopCalls || calls[0].Name != "stock" || gjson.Get(calls[0].Args, "sku").Str != "B2" {
			c.Fatalf("got %s", marshal(c.T, resp))
		}
		resp = c.ask(answer(calls[0], "37"))
		c.Logf("stock %s, then %q, %+v", calls[0].Args, resp.Message.Text(), resp.Usage)
		equal(c.T, "reports the result", strings.Contains(resp.Message.Text(), "37"), true)
		equal(c.T, "hits the prompt cache", resp.Usage.CacheRead > resp.Usage.Input/2, true)
	})
}

func TestLiveCutCall(t *testing.T) {
	eachLive(t, func(c *talk) {
		stockTalk(c)
		c.req.MaxTokens = 18
		resp := c.ask(model.User(model.Text("How many of B2-77-1234-5678 do we have?")))
		c.Logf("%s", marshal(c.T, resp))
		equal(c.T, "stop", resp.Stop, model.StopLength)
		for call := range resp.Message.Calls() {
			equal(c.T, "cut", call.Cut, true)
		}
		c.ask(model.User(model.Text("Never mind."))) // the server takes the history
	})
}

func TestLiveOverflow(t *testing.T) {
	eachLive(t, func(c *talk) {
		c.req.Messages = []model.Message{model.User(model.Text(strings.Repeat("word ", 5000)))}
		if _, err := c.try(c.Context()); !errors.Is(err, model.ErrContextOverflow) {
			c.Errorf("got %v", err)
		}
	})
}

// The server compiles a grammar for every tool of the corpus.
func TestLiveGrammars(t *testing.T) {
	m := openai.NewChat(llamaClient(t), "local", openai.WithTarget(dialect.LlamaCpp),
		openai.WithChatParams(func(p *openaisdk.ChatCompletionNewParams) {
			p.SetExtraFields(map[string]any{"chat_template_kwargs": map[string]bool{"hide_tools": true}})
		}))
	count := 0
	for _, doc := range corpus.Documents(t) {
		p, _, err := openapi.Load(t.Context(), doc.Path, openapi.Options{})
		if err != nil {
			t.Fatal(err)
		}
		view := ir.InputView()
		for batch := range slices.Chunk(p.Tools, 10) {
			req := &model.Request{MaxTokens: 1, Messages: []model.Message{model.User(model.Text("Hi"))}}
			for _, tool := range batch {
				req.Tools = append(req.Tools, model.Tool{Name: tool.Name, Schema: ir.JSON(view.Of(tool.Args).Value())})
			}
			if _, err := m.Generate(t.Context(), req, nil); err != nil {
				t.Errorf("%s, from %s on: %.300s", doc.Name, batch[0].Name, fmt.Sprint(err))
			} else {
				count += len(batch)
			}
		}
	}
	t.Logf("the server took %d tools", count)
}
