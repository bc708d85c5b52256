package openai

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"

	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/internal/provider"
)

// readEvents builds a reply from finished items: the copy that announces an item
// may hold only part of its encrypted reasoning.
func readEvents(events *ssestream.Stream[responses.ResponseStreamEventUnion], sink *provider.Sink) (*model.Response, error) {
	var items []gjson.Result
	for events.Next() {
		raw := events.Current().RawJSON()
		if err := sink.Count(len(raw)); err != nil {
			return nil, err
		}
		event := gjson.Parse(raw)
		switch event.Get("type").Str {
		case "response.output_text.delta", "response.refusal.delta":
			sink.Emit(model.DeltaText, event.Get("delta").Str)
		case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
			sink.Emit(model.DeltaReasoning, event.Get("delta").Str)
		case "response.output_item.done":
			items = append(items, event.Get("item"))
		case "response.completed", "response.incomplete":
			return response(event.Get("response"), items), nil
		case "response.failed":
			return nil, &provider.Failure{Body: event.Get("response.error").Raw}
		case "error":
			return nil, &provider.Failure{Body: raw}
		}
	}
	return nil, failure(cmp.Or(events.Err(), provider.ErrBrokenOff))
}

func response(r gjson.Result, items []gjson.Result) *model.Response {
	// An item that was cut short may never have been reported as done.
	if output := r.Get("output").Array(); len(output) > len(items) {
		items = append(items, output[len(items):]...)
	}
	usage := r.Get("usage")
	resp := &model.Response{
		ID:         strings.Clone(r.Get("id").Str),
		Model:      strings.Clone(r.Get("model").Str),
		StopDetail: strings.Clone(cmp.Or(r.Get("incomplete_details.reason").Str, r.Get("status").Str)),
		Usage: model.Usage{
			Input:      usage.Get("input_tokens").Int(),
			Output:     usage.Get("output_tokens").Int(),
			CacheRead:  usage.Get("input_tokens_details.cached_tokens").Int(),
			CacheWrite: usage.Get("input_tokens_details.cache_write_tokens").Int(),
			Reasoning:  usage.Get("output_tokens_details.reasoning_tokens").Int(),
		},
	}
	switch resp.StopDetail {
	case "completed", "":
		resp.Stop = model.StopEnd
	case "max_output_tokens":
		resp.Stop = model.StopLength
	case "content_filter":
		resp.Stop = model.StopRefused
	default:
		resp.Stop = model.StopOther
	}

	// Reasoning that came without its content cannot be replayed, and an id would
	// make the server look for it.
	keepIDs := !slices.ContainsFunc(items, lostReasoning)
	for _, it := range items {
		resp.Message.Parts = append(resp.Message.Parts, itemPart(it, keepIDs))
		if it.Get(`content.#(type=="refusal")`).Exists() {
			resp.Stop, resp.StopDetail = model.StopRefused, "refusal"
		}
	}
	return resp
}

func lostReasoning(it gjson.Result) bool {
	return it.Get("type").Str == "reasoning" && it.Get("encrypted_content").Str == "" && it.Get("content.#").Int() == 0
}

func itemPart(it gjson.Result, keepIDs bool) model.Part {
	mark := itemMark{Phase: it.Get("phase").Str, Namespace: it.Get("namespace").Str}
	if keepIDs {
		mark.ID = it.Get("id").Str
	}
	var part model.Part
	switch it.Get("type").Str {
	case "message":
		part = model.Text(join(it.Get("content"), ""))
	case "function_call":
		part = model.Call{
			ID:   it.Get("call_id").Str,
			Name: it.Get("name").Str,
			Args: it.Get("arguments").String(),
			Cut:  it.Get("status").Str == "incomplete" || it.Get("status").Str == "in_progress",
		}.Part()
	case "reasoning":
		part = model.Part{Kind: model.KindReasoning, Text: cmp.Or(join(it.Get("summary"), "\n\n"), join(it.Get("content"), "\n\n"))}
		if keepIDs {
			part.Opaque = it.Raw
		}
		return part
	default:
		return model.Part{Kind: model.KindOpaque, Opaque: it.Raw}
	}
	if mark != (itemMark{}) {
		opaque, _ := json.Marshal(mark) // strings cannot fail
		part.Opaque = string(opaque)
	}
	return part
}

func join(contents gjson.Result, separator string) string {
	var texts []string
	for _, content := range contents.Array() {
		texts = append(texts, content.Get("text").Str+content.Get("refusal").Str)
	}
	return strings.Join(texts, separator)
}
