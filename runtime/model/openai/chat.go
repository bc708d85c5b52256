package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"

	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/internal/provider"
)

// NewChat returns the named model behind the Chat Completions API. For Ollama and
// llama.cpp, name the server with [WithTarget].
func NewChat(client sdk.Client, name string, options ...Option) model.Model {
	c := newConfig(options)
	return &chatModel{config: c, service: client.Chat.Completions, Base: provider.Base{
		Model:   model.Info{Provider: "openai-chat", Name: name},
		Target:  c.target,
		Retry:   c.retry,
		Accepts: chatAccepts,
	}}
}

type chatModel struct {
	provider.Base
	config
	service sdk.ChatCompletionService
}

type chatMessage = sdk.ChatCompletionMessageParamUnion

func chatAccepts(kind model.Kind, media *model.Media) bool {
	return kind == model.KindImage || media.URL == "" && (kind == model.KindFile || audioFormat(media.Type) != "")
}

func audioFormat(mediaType string) string {
	switch mediaType {
	case "audio/wav", "audio/wave", "audio/x-wav":
		return "wav"
	case "audio/mpeg", "audio/mp3":
		return "mp3"
	}
	return ""
}

func (m *chatModel) Generate(ctx context.Context, req *model.Request, stream func(model.Delta)) (*model.Response, error) {
	prompt, err := m.Prepare(req)
	if err != nil {
		return nil, err
	}
	params := m.request(req, prompt)
	return m.Send(ctx, prompt, stream, func(sink *provider.Sink) (*model.Response, error) {
		// The SDK's typed stream hides [DONE] and whether a fragment had an index.
		var raw *http.Response
		_, err := m.service.New(ctx, params, option.WithMaxRetries(0), option.WithJSONSet("stream", true), option.WithResponseBodyInto(&raw))
		if err != nil {
			return nil, failure(err)
		}
		defer raw.Body.Close()
		resp, err := readChunks(raw, sink)
		if err == nil && !req.NoCalls {
			findTextCalls(resp, prompt, m.textCalls)
		}
		return resp, err
	})
}

func (m *chatModel) request(req *model.Request, prompt *provider.Prompt) sdk.ChatCompletionNewParams {
	params := sdk.ChatCompletionNewParams{Model: m.Model.Name}
	params.StreamOptions.IncludeUsage = sdk.Bool(true)
	if req.MaxTokens > 0 && m.selfHosted() {
		params.MaxTokens = sdk.Int(int64(req.MaxTokens))
	} else if req.MaxTokens > 0 {
		params.MaxCompletionTokens = sdk.Int(int64(req.MaxTokens))
	}
	for _, t := range prompt.Tools {
		params.Tools = append(params.Tools, chatTool(t))
	}
	if req.NoCalls && len(prompt.Tools) > 0 {
		params.ToolChoice.OfAuto = sdk.String("none")
	}

	if req.System != "" {
		params.Messages = append(params.Messages, sdk.SystemMessage(req.System))
	}
	for _, turn := range prompt.Turns {
		for _, r := range turn.Results {
			params.Messages = append(params.Messages, sdk.ToolMessage(r.FlaggedText(), r.Call.Call.ID))
		}
		if turn.Assistant {
			params.Messages = append(params.Messages, m.reply(turn.Parts))
		} else if len(turn.Parts) > 0 {
			params.Messages = append(params.Messages, chatInput(turn.Parts))
		}
	}
	for _, edit := range m.chatParams {
		edit(&params)
	}
	return params
}

func chatTool(t provider.Tool) sdk.ChatCompletionToolUnionParam {
	f := shared.FunctionDefinitionParam{Name: t.Name}
	if t.Description != "" {
		f.Description = sdk.String(t.Description)
	}
	if t.Schema.Strict {
		f.Strict = sdk.Bool(true)
	}
	f.SetExtraFields(map[string]any{"parameters": json.RawMessage(t.Schema.JSON)})
	return sdk.ChatCompletionFunctionTool(f)
}

// chatInput makes one user message, of plain text if it can: many chat templates
// refuse a list of parts, two user messages in a row, or a later system message.
func chatInput(parts []provider.Part) chatMessage {
	if !slices.ContainsFunc(parts, func(p provider.Part) bool { return p.Media != nil }) {
		return sdk.UserMessage(chatText(parts))
	}
	contents := make([]sdk.ChatCompletionContentPartUnionParam, len(parts))
	for i, part := range parts {
		switch media := part.Media; part.Kind {
		case model.KindImage:
			contents[i] = sdk.ImageContentPart(sdk.ChatCompletionContentPartImageImageURLParam{URL: provider.URL(media)})
		case model.KindAudio:
			contents[i] = sdk.InputAudioContentPart(sdk.ChatCompletionContentPartInputAudioInputAudioParam{Data: provider.Base64(media), Format: audioFormat(media.Type)})
		case model.KindFile:
			contents[i] = sdk.FileContentPart(sdk.ChatCompletionContentPartFileFileParam{FileData: sdk.String(provider.URL(media)), Filename: sdk.String(cmp.Or(media.Name, "file"))})
		default:
			contents[i] = sdk.TextContentPart(part.Text)
		}
	}
	return sdk.UserMessage(contents)
}

func chatText(parts []provider.Part) string {
	var texts []string
	for _, part := range parts {
		if part.Kind == model.KindText {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// unsignedCall tells Gemini's compatible endpoint that a call was not its own.
const unsignedCall = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`

// reply replays an assistant turn. The Opaque of reasoning is the field that it
// came in, and that of a call is its extra_content.
func (m *chatModel) reply(parts []provider.Part) chatMessage {
	msg := &sdk.ChatCompletionAssistantMessageParam{}
	if text := chatText(parts); text != "" {
		msg.Content.OfString = sdk.String(text)
	}
	for _, part := range parts {
		switch part.Kind {
		case model.KindReasoning:
			msg.SetExtraFields(map[string]any{part.Opaque: part.Text})
		case model.KindCall:
			call := &sdk.ChatCompletionMessageFunctionToolCallParam{ID: part.Call.ID}
			call.Function.Name, call.Function.Arguments = part.Call.Name, part.Call.Args
			if part.Foreign && len(msg.ToolCalls) == 0 {
				switch name := strings.ToLower(m.Model.Name); {
				case strings.Contains(name, "gemini"):
					part.Opaque = unsignedCall
				case strings.HasPrefix(name, "deepseek-"): // it refuses calls without this field
					msg.SetExtraFields(map[string]any{"reasoning_content": ""})
				}
			}
			if part.Opaque != "" {
				call.SetExtraFields(map[string]any{"extra_content": json.RawMessage(part.Opaque)})
			}
			msg.ToolCalls = append(msg.ToolCalls, sdk.ChatCompletionMessageToolCallUnionParam{OfFunction: call})
		}
	}
	return chatMessage{OfAssistant: msg}
}
