package anthropic

import (
	"cmp"
	"encoding/json"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/internal/provider"
)

// A draft is a content block that is still arriving.
type draft struct {
	start                  gjson.Result
	text, input, signature strings.Builder
}

// readEvents keeps each block's text as it came. The SDK's accumulator would not
// hand over arguments that were cut off.
func readEvents(events *ssestream.Stream[sdk.MessageStreamEventUnion], sink *provider.Sink) (*model.Response, error) {
	var (
		resp    model.Response
		fresh   int64 // input tokens that the cache had no part in
		drafts  []*draft
		byIndex = map[int64]*draft{}
	)
	// Counts are running totals, and a later event may leave some out.
	count := func(usage gjson.Result) {
		u := &resp.Usage
		fresh = cmp.Or(usage.Get("input_tokens").Int(), fresh)
		u.Output = cmp.Or(usage.Get("output_tokens").Int(), u.Output)
		u.CacheRead = cmp.Or(usage.Get("cache_read_input_tokens").Int(), u.CacheRead)
		u.CacheWrite = cmp.Or(usage.Get("cache_creation_input_tokens").Int(), u.CacheWrite)
		u.Reasoning = cmp.Or(usage.Get("output_tokens_details.thinking_tokens").Int(), u.Reasoning)
		u.Input = fresh + u.CacheRead + u.CacheWrite
	}

	for events.Next() {
		raw := events.Current().RawJSON()
		if err := sink.Count(len(raw)); err != nil {
			return nil, err
		}
		event := gjson.Parse(raw)
		switch event.Get("type").Str {
		case "message_start":
			resp.ID, resp.Model = event.Get("message.id").Str, event.Get("message.model").Str
			count(event.Get("message.usage"))
		case "content_block_start":
			d := &draft{start: event.Get("content_block")}
			d.add(d.start, sink)
			drafts = append(drafts, d)
			byIndex[event.Get("index").Int()] = d
		case "content_block_delta":
			d := byIndex[event.Get("index").Int()]
			if d == nil {
				return nil, provider.ErrBrokenOff
			}
			d.add(event.Get("delta"), sink)
		case "message_delta":
			resp.StopDetail = cmp.Or(event.Get("delta.stop_reason").Str, resp.StopDetail)
			count(event.Get("usage"))
		case "message_stop":
			resp.Stop = stop(resp.StopDetail)
			for _, d := range drafts {
				resp.Message.Parts = append(resp.Message.Parts, d.part())
			}
			return &resp, nil
		}
	}
	return nil, failure(cmp.Or(events.Err(), provider.ErrBrokenOff))
}

func (d *draft) add(delta gjson.Result, sink *provider.Sink) {
	text, thinking := delta.Get("text").Str, delta.Get("thinking").Str
	d.text.WriteString(text + thinking)
	d.input.WriteString(delta.Get("partial_json").Str)
	d.signature.WriteString(delta.Get("signature").Str)
	sink.Emit(model.DeltaText, text)
	sink.Emit(model.DeltaReasoning, thinking)
}

// part returns the finished block. The Opaque of all but text and calls is the whole block.
func (d *draft) part() model.Part {
	switch d.start.Get("type").Str {
	case "text":
		return model.Text(d.text.String())
	case "tool_use":
		// The block opens with {} in place of its input, and no more may come.
		args := cmp.Or(d.input.String(), d.start.Get("input").Raw)
		return model.Call{ID: d.start.Get("id").Str, Name: d.start.Get("name").Str, Args: args}.Part()
	case "thinking":
		part := model.Part{Kind: model.KindReasoning, Text: d.text.String()}
		// Compatible servers sign nothing and want their thinking back all the same.
		// Claude's goes unsigned only when cut off, and is then last and not replayed.
		whole, _ := json.Marshal(sdk.ThinkingBlockParam{Thinking: part.Text, Signature: d.signature.String()}) // strings cannot fail
		part.Opaque = string(whole)
		return part
	case "redacted_thinking":
		return model.Part{Kind: model.KindReasoning, Opaque: d.start.Raw}
	}
	whole := d.start.Raw
	if input := d.input.String(); json.Valid([]byte(input)) {
		whole, _ = sjson.SetRaw(whole, "input", input) // the path is valid
	}
	return model.Part{Kind: model.KindOpaque, Opaque: whole}
}

func stop(reason string) model.Stop {
	switch sdk.StopReason(reason) {
	case sdk.StopReasonEndTurn, sdk.StopReasonStopSequence, sdk.StopReasonToolUse:
		return model.StopEnd
	case sdk.StopReasonMaxTokens, sdk.StopReasonModelContextWindowExceeded:
		return model.StopLength
	case sdk.StopReasonRefusal:
		return model.StopRefused
	case sdk.StopReasonPauseTurn:
		return model.StopPaused
	}
	return model.StopOther
}
