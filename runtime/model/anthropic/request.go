package anthropic

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/internal/provider"
)

// defaultMaxTokens is within the limit of every model since Claude 4.
const defaultMaxTokens = 32000

type block = sdk.ContentBlockParamUnion

func accepts(kind model.Kind, media *model.Media) bool {
	if kind == model.KindImage {
		return media.URL != "" || slices.Contains([]string{"image/jpeg", "image/png", "image/gif", "image/webp"}, media.Type)
	}
	return kind == model.KindFile && cmp.Or(media.Type, "application/pdf") == "application/pdf"
}

func (m *claude) request(req *model.Request, prompt *provider.Prompt) sdk.MessageNewParams {
	params := sdk.MessageNewParams{Model: m.Model.Name, MaxTokens: int64(cmp.Or(max(req.MaxTokens, 0), defaultMaxTokens))}
	if strings.TrimSpace(req.System) != "" {
		params.System = []sdk.TextBlockParam{{Text: req.System}}
	}
	for _, t := range prompt.Tools {
		params.Tools = append(params.Tools, tool(t))
	}
	if req.NoCalls && len(prompt.Tools) > 0 {
		params.ToolChoice.OfNone = &sdk.ToolChoiceNoneParam{}
	}

	var inputEnds []block
	for _, turn := range prompt.Turns {
		blocks := make([]block, 0, len(turn.Results)+len(turn.Parts))
		for _, r := range turn.Results {
			blocks = append(blocks, result(r))
		}
		for _, part := range turn.Parts {
			blocks = append(blocks, content(part.Part))
		}
		if turn.Assistant {
			params.Messages = append(params.Messages, sdk.NewAssistantMessage(blocks...))
			continue
		}
		params.Messages = append(params.Messages, sdk.NewUserMessage(blocks...))
		inputEnds = append(inputEnds, blocks[len(blocks)-1])
		if len(turn.Added) > 0 {
			params.Messages = append(params.Messages, additions(turn.Added))
		}
	}

	// One mark ends what all conversations share, and one ends this request. The
	// third finds the last request's entry even past the 20 blocks that a mark looks back.
	if len(params.System) > 0 {
		params.System[0].CacheControl = sdk.NewCacheControlEphemeralParam()
	} else if len(req.Tools) > 0 {
		params.Tools[len(req.Tools)-1].OfTool.CacheControl = sdk.NewCacheControlEphemeralParam()
	}
	for _, end := range inputEnds[max(0, len(inputEnds)-2):] {
		*end.GetCacheControl() = sdk.NewCacheControlEphemeralParam()
	}

	for _, edit := range m.edits {
		edit(&params)
	}
	return params
}

func tool(t provider.Tool) sdk.ToolUnionParam {
	declared := &sdk.ToolParam{Name: t.Name, InputSchema: param.Override[sdk.ToolInputSchemaParam](json.RawMessage(t.Schema.JSON))}
	if t.Description != "" {
		declared.Description = sdk.String(t.Description)
	}
	if t.Late {
		declared.DeferLoading = sdk.Bool(true)
	}
	return sdk.ToolUnionParam{OfTool: declared}
}

// additions reveals deferred tools. The block is in beta, so it has only a beta type.
func additions(tools []provider.Tool) sdk.MessageParam {
	blocks := make([]sdk.BetaRequestToolAdditionBlockParam, len(tools))
	for i, t := range tools {
		blocks[i].Tool.OfToolReference = &sdk.BetaToolChangeToolReferenceParam{Name: t.Name}
	}
	return param.Override[sdk.MessageParam](map[string]any{"role": "system", "content": blocks})
}

func result(r provider.Result) block {
	answer := &sdk.ToolResultBlockParam{ToolUseID: r.Call.Call.ID}
	if strings.TrimSpace(r.Text) != "" {
		answer.Content = []sdk.ToolResultBlockParamContentUnion{{OfText: &sdk.TextBlockParam{Text: r.Text}}}
	}
	if r.IsError {
		answer.IsError = sdk.Bool(true)
	}
	return block{OfToolResult: answer}
}

func content(part model.Part) block {
	switch media := part.Media; {
	case part.Kind == model.KindText:
		return sdk.NewTextBlock(part.Text)
	case part.Kind == model.KindCall:
		return sdk.NewToolUseBlock(part.Call.ID, json.RawMessage(part.Call.Args), part.Call.Name)
	case media == nil:
		return param.Override[block](json.RawMessage(part.Opaque))
	case part.Kind == model.KindImage && media.URL != "":
		return sdk.NewImageBlock(sdk.URLImageSourceParam{URL: media.URL})
	case part.Kind == model.KindImage:
		return sdk.NewImageBlockBase64(media.Type, provider.Base64(media))
	}
	document := sdk.NewDocumentBlock(sdk.Base64PDFSourceParam{Data: provider.Base64(part.Media)})
	if part.Media.URL != "" {
		document = sdk.NewDocumentBlock(sdk.URLPDFSourceParam{URL: part.Media.URL})
	}
	if part.Media.Name != "" {
		document.OfDocument.Title = sdk.String(part.Media.Name)
	}
	return document
}
