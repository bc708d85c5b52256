package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"charm.land/fantasy"
	einomodel "github.com/cloudwego/eino/components/model"
	einotool "github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/components/tool/utils"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"
)

const searchDescription = "Search finds books by title or author."

type einoModel struct{}

func (einoModel) Generate(_ context.Context, in []*schema.Message, _ ...einomodel.Option) (*schema.Message, error) {
	last := in[len(in)-1]
	if last.Role != schema.Tool {
		return schema.AssistantMessage("", []schema.ToolCall{{ID: "c1", Function: schema.FunctionCall{Name: "search", Arguments: args}}}), nil
	}
	return schema.AssistantMessage(answer, nil), expect(last.Content, result)
}

func (einoModel) Stream(context.Context, []*schema.Message, ...einomodel.Option) (*schema.StreamReader[*schema.Message], error) {
	return nil, errors.ErrUnsupported
}

func (m einoModel) WithTools([]*schema.ToolInfo) (einomodel.ToolCallingChatModel, error) {
	return m, nil
}

func einoTurn(ctx context.Context) (func() error, error) {
	search, err := utils.InferTool("search", searchDescription, Search)
	if err != nil {
		return nil, err
	}
	a, err := react.NewAgent(ctx, &react.AgentConfig{
		ToolCallingModel: einoModel{},
		ToolsConfig:      compose.ToolsNodeConfig{Tools: []einotool.BaseTool{search}},
	})
	return func() error {
		reply, err := a.Generate(ctx, []*schema.Message{schema.SystemMessage(system), schema.UserMessage(question)})
		if err != nil {
			return err
		}
		return expect(reply.Content, answer)
	}, err
}

// fantasyModel leaves out the methods that a turn does not call.
type fantasyModel struct{ fantasy.LanguageModel }

func (fantasyModel) Provider() string { return "scripted" }
func (fantasyModel) Model() string    { return "scripted" }

func (fantasyModel) Generate(_ context.Context, call fantasy.Call) (*fantasy.Response, error) {
	last, ok := call.Prompt[len(call.Prompt)-1].Content[0].(fantasy.ToolResultPart)
	if !ok {
		return &fantasy.Response{
			Content:      fantasy.ResponseContent{fantasy.ToolCallContent{ToolCallID: "c1", ToolName: "search", Input: args}},
			FinishReason: fantasy.FinishReasonToolCalls,
		}, nil
	}
	output, _ := last.Output.(fantasy.ToolResultOutputContentText)
	return &fantasy.Response{
		Content:      fantasy.ResponseContent{fantasy.TextContent{Text: answer}},
		FinishReason: fantasy.FinishReasonStop,
	}, expect(output.Text, result)
}

func fantasyTurn(ctx context.Context) (func() error, error) {
	search := fantasy.NewAgentTool("search", searchDescription, func(ctx context.Context, q Query, _ fantasy.ToolCall) (fantasy.ToolResponse, error) {
		books, err := Search(ctx, q)
		if err != nil {
			return fantasy.ToolResponse{}, err
		}
		data, err := json.Marshal(books)
		return fantasy.NewTextResponse(string(data)), err
	})
	a := fantasy.NewAgent(fantasyModel{}, fantasy.WithSystemPrompt(system), fantasy.WithTools(search))
	return func() error {
		reply, err := a.Generate(ctx, fantasy.AgentCall{Prompt: question})
		if err != nil {
			return err
		}
		return expect(reply.Response.Content.Text(), answer)
	}, nil
}

func expect(got, want string) error {
	if got != want {
		return fmt.Errorf("got %q, want %q", got, want)
	}
	return nil
}
