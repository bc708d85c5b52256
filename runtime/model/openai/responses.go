package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"

	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/internal/provider"
)

// New returns the named model behind the Responses API. Nothing is stored at
// OpenAI: reasoning comes back encrypted and travels in the history.
func New(client sdk.Client, name string, options ...Option) model.Model {
	c := newConfig(options)
	return &responsesModel{config: c, service: client.Responses, Base: provider.Base{
		Model:   model.Info{Provider: "openai", Name: name, LateTools: c.lateTools},
		Target:  c.target,
		Retry:   c.retry,
		Accepts: func(kind model.Kind, _ *model.Media) bool { return kind != model.KindAudio },
	}}
}

type responsesModel struct {
	provider.Base
	config
	service responses.ResponseService
}

type item = responses.ResponseInputItemUnionParam

func (m *responsesModel) Generate(ctx context.Context, req *model.Request, stream func(model.Delta)) (*model.Response, error) {
	prompt, err := m.Prepare(req)
	if err != nil {
		return nil, err
	}
	params := m.request(req, prompt)
	return m.Send(ctx, prompt, stream, func(sink *provider.Sink) (*model.Response, error) {
		events := m.service.NewStreaming(ctx, params, option.WithMaxRetries(0))
		defer events.Close()
		return readEvents(events, sink)
	})
}

func (m *responsesModel) request(req *model.Request, prompt *provider.Prompt) responses.ResponseNewParams {
	params := responses.ResponseNewParams{Model: m.Model.Name, Store: sdk.Bool(false)}
	// Models that cannot reason refuse the request for it.
	if !strings.Contains(m.Model.Name, "gpt-4") && !strings.Contains(m.Model.Name, "gpt-3") {
		params.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
	}
	if req.System != "" {
		params.Instructions = sdk.String(req.System)
	}
	if req.MaxTokens > 0 {
		const least = 16
		params.MaxOutputTokens = sdk.Int(int64(max(req.MaxTokens, least)))
	}
	for _, t := range prompt.Tools {
		if !t.Late {
			params.Tools = append(params.Tools, functionTool(t))
		}
	}
	if req.NoCalls && len(prompt.Tools) > 0 {
		params.ToolChoice.OfToolChoiceMode = param.NewOpt(responses.ToolChoiceOptionsNone)
	}

	var items []item
	for _, turn := range prompt.Turns {
		if turn.Assistant {
			for _, part := range turn.Parts {
				items = append(items, replyItem(part))
			}
		} else {
			items = m.appendInput(items, turn)
		}
	}
	params.Input.OfInputItemList = items
	for _, edit := range m.params {
		edit(&params)
	}
	return params
}

func functionTool(t provider.Tool) responses.ToolUnionParam {
	// Without "strict", Responses makes a schema strict, and so every property required.
	f := &responses.FunctionToolParam{Name: t.Name, Strict: sdk.Bool(t.Schema.Strict)}
	if t.Description != "" {
		f.Description = sdk.String(t.Description)
	}
	f.SetExtraFields(map[string]any{"parameters": json.RawMessage(t.Schema.JSON)})
	return responses.ToolUnionParam{OfFunction: f}
}

func (m *responsesModel) appendInput(items []item, turn provider.Turn) []item {
	for _, r := range turn.Results {
		output := &responses.ResponseInputItemFunctionCallOutputParam{CallID: sdk.String(r.Call.Call.ID)}
		output.Output.OfString = sdk.String(r.FlaggedText())
		items = append(items, item{OfFunctionCallOutput: output})
	}
	var msg *responses.EasyInputMessageParam
	for _, part := range turn.Parts {
		role := responses.EasyInputMessageRoleUser
		if part.System && part.Kind == model.KindText && !m.selfHosted() {
			role = responses.EasyInputMessageRoleDeveloper
		}
		if msg == nil || msg.Role != role {
			msg = &responses.EasyInputMessageParam{Type: responses.EasyInputMessageTypeMessage, Role: role}
			items = append(items, item{OfMessage: msg})
		}
		msg.Content.OfInputItemContentList = append(msg.Content.OfInputItemContentList, inputContent(part.Part))
	}
	if len(turn.Added) > 0 {
		added := &responses.ResponseInputItemAdditionalToolsParam{}
		for _, t := range turn.Added {
			added.Tools = append(added.Tools, functionTool(t))
		}
		items = append(items, item{OfAdditionalTools: added})
	}
	return items
}

func inputContent(part model.Part) (content responses.ResponseInputContentUnionParam) {
	switch media := part.Media; {
	case part.Kind == model.KindText:
		content.OfInputText = &responses.ResponseInputTextParam{Text: part.Text}
	case part.Kind == model.KindImage:
		content.OfInputImage = &responses.ResponseInputImageParam{ImageURL: sdk.String(provider.URL(media)), Detail: responses.ResponseInputImageDetailAuto}
	case media.URL != "":
		content.OfInputFile = &responses.ResponseInputFileParam{FileURL: sdk.String(media.URL)}
	default:
		content.OfInputFile = &responses.ResponseInputFileParam{FileData: sdk.String(provider.URL(media)), Filename: sdk.String(cmp.Or(media.Name, "file"))}
	}
	return content
}

// itemMark is the Opaque of a message or a call. Other items are kept whole.
type itemMark struct {
	ID        string `json:"id,omitempty"`
	Phase     string `json:"phase,omitempty"`
	Namespace string `json:"namespace,omitempty"`
}

func replyItem(part provider.Part) item {
	id := gjson.Get(part.Opaque, "id").Str
	switch part.Kind {
	case model.KindCall:
		call := &responses.ResponseFunctionToolCallParam{CallID: part.Call.ID, Name: part.Call.Name, Arguments: part.Call.Args}
		if id != "" {
			call.ID = sdk.String(id)
		}
		if namespace := gjson.Get(part.Opaque, "namespace").Str; namespace != "" {
			call.Namespace = sdk.String(namespace)
		}
		return item{OfFunctionCall: call}
	case model.KindText:
		phase := gjson.Get(part.Opaque, "phase").Str
		if id == "" {
			msg := &responses.EasyInputMessageParam{
				Type:  responses.EasyInputMessageTypeMessage,
				Role:  responses.EasyInputMessageRoleAssistant,
				Phase: responses.EasyInputMessagePhase(phase),
			}
			msg.Content.OfString = sdk.String(part.Text)
			return item{OfMessage: msg}
		}
		text := &responses.ResponseOutputTextParam{
			Text:        part.Text,
			Annotations: []responses.ResponseOutputTextAnnotationUnionParam{},
			Logprobs:    []responses.ResponseOutputTextLogprobParam{},
		}
		return item{OfOutputMessage: &responses.ResponseOutputMessageParam{
			ID:      id,
			Phase:   responses.ResponseOutputMessagePhase(phase),
			Status:  responses.ResponseOutputMessageStatusCompleted,
			Content: []responses.ResponseOutputMessageContentUnionParam{{OfOutputText: text}},
		}}
	}
	return param.Override[item](json.RawMessage(part.Opaque))
}
