package frameworks

import (
	"context"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/agentica-go/agentica/runtime/bridge"
	"github.com/agentica-go/agentica/runtime/dialect"
	"github.com/agentica-go/agentica/runtime/tool"
)

// AskAnthropic answers a question over the Messages API.
func AskAnthropic(ctx context.Context, client anthropic.Client, model anthropic.Model, d *tool.Dispatcher, question string) (string, error) {
	tools, err := bridge.New(ctx, d, dialect.Anthropic)
	if err != nil {
		return "", err
	}
	params := anthropic.MessageNewParams{Model: model, MaxTokens: 4096}
	params.Messages = append(params.Messages, anthropic.NewUserMessage(anthropic.NewTextBlock(question)))
	for _, t := range tools.Definitions {
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name: t.Name, Description: anthropic.String(t.Description), InputSchema: param.Override[anthropic.ToolInputSchemaParam](t.Schema),
		}})
	}
	for range maxRounds {
		message, err := client.Messages.New(ctx, params)
		if err != nil {
			return "", err
		}
		var text strings.Builder
		var results []anthropic.ContentBlockParamUnion
		for _, block := range message.Content {
			if text.WriteString(block.Text); block.Type == "tool_use" {
				result := tools.Dispatch(ctx, tool.Request{
					ID: block.ID, Name: block.Name, Arguments: string(block.Input), CutOff: message.StopReason == anthropic.StopReasonMaxTokens,
				})
				results = append(results, anthropic.NewToolResultBlock(block.ID, result.Text(), result.Failure != nil))
			}
		}
		if results == nil {
			return text.String(), nil
		}
		params.Messages = append(params.Messages, message.ToParam(), anthropic.NewUserMessage(results...))
	}
	return "", errNoAnswer
}
