package eino_test

import (
	"context"
	"strings"
	"testing"

	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"

	"github.com/agentica-go/agentica/bench/decode/orders"
	"github.com/agentica-go/agentica/bench/eino"
	"github.com/agentica-go/agentica/runtime/bridge"
	"github.com/agentica-go/agentica/runtime/dialect"
	"github.com/agentica-go/agentica/runtime/tool"
)

// scripted makes its calls in turn, and then answers with all their results.
type scripted struct {
	model.ToolCallingChatModel
	calls   []schema.FunctionCall
	tools   []*schema.ToolInfo
	results string
}

func (s *scripted) WithTools(tools []*schema.ToolInfo) (model.ToolCallingChatModel, error) {
	s.tools = tools
	return s, nil
}

func (s *scripted) Generate(_ context.Context, history []*schema.Message, _ ...model.Option) (*schema.Message, error) {
	if s.results += history[len(history)-1].Content + "\n"; len(s.calls) == 0 {
		return schema.AssistantMessage(s.results, nil), nil
	}
	call := schema.ToolCall{ID: "c1", Function: s.calls[0]}
	s.calls = s.calls[1:]
	return schema.AssistantMessage("", []schema.ToolCall{call}), nil
}

func TestReactAgent(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	search := tool.New(tool.Info{Name: "search"}, orders.SearchType,
		func(ctx context.Context, s *orders.Search) (any, error) {
			return tool.CallID(ctx) + " found " + s.Query, nil
		})
	registry, err := tool.NewRegistry(tool.Set{search})
	check(err)
	tools, err := bridge.New(t.Context(), &tool.Dispatcher{Registry: registry}, dialect.OpenAI)
	check(err)
	config, err := eino.Tools(tools)
	check(err)
	chat := &scripted{calls: []schema.FunctionCall{
		{Name: "serch", Arguments: `{}`},
		{Name: "search", Arguments: `{"query":""}`},
		{Name: "search", Arguments: `{"query":"hoes","limit":"5","sort":"newest","include_archived":false}`},
	}}
	agent, err := react.NewAgent(t.Context(), &react.AgentConfig{ToolCallingModel: chat, ToolsConfig: config})
	check(err)
	answer, err := agent.Generate(t.Context(), []*schema.Message{schema.UserMessage("Any hoes?")})
	check(err)
	for _, want := range []string{"Did you mean", "not valid", "c1 found hoes"} {
		if !strings.Contains(answer.Content, want) {
			t.Errorf("want %q in:\n%s", want, answer.Content)
		}
	}
	parameters, err := chat.tools[0].ToJSONSchema()
	check(err)
	if limit, _ := parameters.Properties.Get("limit"); limit.Maximum != "100" {
		t.Errorf("the model was offered %+v", limit)
	}
}
