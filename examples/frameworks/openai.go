// Package frameworks shows tools in loops that are written on the providers' own SDKs.
package frameworks

import (
	"context"
	"errors"

	"github.com/openai/openai-go/v3"

	"github.com/agentica-go/agentica/runtime/bridge"
	"github.com/agentica-go/agentica/runtime/dialect"
	"github.com/agentica-go/agentica/runtime/tool"
)

const maxRounds = 10

var errNoAnswer = errors.New("the model gave no answer")

// AskOpenAI answers a question over Chat Completions.
func AskOpenAI(ctx context.Context, client openai.Client, model string, d *tool.Dispatcher, question string) (string, error) {
	tools, err := bridge.New(ctx, d, dialect.OpenAIStrict)
	if err != nil {
		return "", err
	}
	params := openai.ChatCompletionNewParams{Model: model}
	params.Messages = append(params.Messages, openai.UserMessage(question))
	for _, t := range tools.Definitions {
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{
			Name: t.Name, Description: openai.String(t.Description), Parameters: t.Parameters(), Strict: openai.Bool(t.Strict),
		}))
	}
	for range maxRounds {
		completion, err := client.Chat.Completions.New(ctx, params)
		if err != nil {
			return "", err
		}
		if len(completion.Choices) == 0 {
			break
		}
		choice := completion.Choices[0]
		if len(choice.Message.ToolCalls) == 0 {
			return choice.Message.Content, nil
		}
		params.Messages = append(params.Messages, choice.Message.ToParam())
		for _, call := range choice.Message.ToolCalls {
			result := tools.Dispatch(ctx, tool.Request{
				ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments, CutOff: choice.FinishReason == "length",
			})
			params.Messages = append(params.Messages, openai.ToolMessage(result.Text(), call.ID))
		}
	}
	return "", errNoAnswer
}
