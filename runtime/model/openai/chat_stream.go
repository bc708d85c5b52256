package openai

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/tidwall/gjson"

	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/internal/provider"
)

// A chatReply is put together from chunks, allowing for compatible servers' quirks.
type chatReply struct {
	sink            *provider.Sink
	resp            model.Response
	text, reasoning strings.Builder
	reasoningField  string
	refused         bool
	calls           []*chatCall
}

type chatCall struct {
	index, id, name, extra string
	args                   []byte
}

func readChunks(raw *http.Response, sink *provider.Sink) (*model.Response, error) {
	r := &chatReply{sink: sink}
	if strings.HasPrefix(raw.Header.Get("Content-Type"), "application/json") { // the server does not stream
		body, err := io.ReadAll(http.MaxBytesReader(nil, raw.Body, provider.MaxReplyBytes))
		if err == nil {
			err = r.add(string(body), raw.Request)
		}
		if err != nil || r.resp.StopDetail == "" {
			return nil, cmp.Or(err, provider.ErrBrokenOff)
		}
		return r.response(), nil
	}

	// Read to the very end: a finish reason may come on every chunk, and usage after it.
	events := ssestream.NewDecoder(raw)
	for events.Next() {
		data := strings.TrimSpace(string(events.Event().Data))
		if data == "[DONE]" {
			return r.response(), nil
		}
		if err := r.add(data, raw.Request); err != nil {
			return nil, err
		}
	}
	if events.Err() != nil || r.resp.StopDetail == "" {
		return nil, cmp.Or(events.Err(), provider.ErrBrokenOff)
	}
	return r.response(), nil
}

func (r *chatReply) add(data string, req *http.Request) error {
	if err := r.sink.Count(len(data)); err != nil {
		return err
	}
	if data != "" && !json.Valid([]byte(data)) {
		return provider.ErrBrokenOff
	}
	chunk := gjson.Parse(data)
	if chunk.Get("error").Type != gjson.Null || chunk.Get("object").Str == "error" {
		return &provider.Failure{Body: data, Request: req}
	}
	r.resp.ID = cmp.Or(r.resp.ID, chunk.Get("id").Str)
	r.resp.Model = cmp.Or(r.resp.Model, chunk.Get("model").Str)
	if usage := chunk.Get("usage"); usage.IsObject() {
		r.resp.Usage = model.Usage{
			Input:      usage.Get("prompt_tokens").Int(),
			Output:     usage.Get("completion_tokens").Int(),
			CacheRead:  usage.Get("prompt_tokens_details.cached_tokens").Int(),
			CacheWrite: usage.Get("prompt_tokens_details.cache_write_tokens").Int(),
			Reasoning:  usage.Get("completion_tokens_details.reasoning_tokens").Int(),
		}
	}

	choice := chunk.Get("choices.0")
	if choice.Get("index").Int() != 0 {
		return nil
	}
	// Once a reply is said to be cut or filtered, a later "stop" does not undo that.
	if reason := choice.Get("finish_reason").Str; reason != "" && chatStop(r.resp.StopDetail) == model.StopEnd {
		r.resp.StopDetail = reason
	}
	delta := choice.Get("delta")
	if !delta.Exists() {
		delta = choice.Get("message")
	}
	for _, field := range []string{"reasoning_content", "reasoning"} {
		if text := delta.Get(field).Str; text != "" {
			r.reasoningField = field
			r.reasoning.WriteString(text)
			r.sink.Emit(model.DeltaReasoning, text)
			break
		}
	}
	refusal := delta.Get("refusal").Str
	r.refused = r.refused || refusal != ""
	text := delta.Get("content").Str + refusal
	r.text.WriteString(text)
	r.sink.Emit(model.DeltaText, text)
	for _, fragment := range delta.Get("tool_calls").Array() {
		r.addFragment(fragment)
	}
	return nil
}

func (r *chatReply) addFragment(fragment gjson.Result) {
	next := &chatCall{
		index: fragment.Get("index").String(),
		id:    fragment.Get("id").Str,
		name:  fragment.Get("function.name").Str,
		extra: fragment.Get("extra_content").String(),
		args:  []byte(fragment.Get("function.arguments").String()), // text, or an object's own JSON
	}
	call := r.continued(next)
	if call == nil {
		if next.id != "" || next.name != "" || len(next.args) > 0 {
			r.calls = append(r.calls, next)
		}
		return
	}
	call.id = cmp.Or(call.id, next.id)
	call.name = cmp.Or(call.name, next.name)
	call.extra = cmp.Or(next.extra, call.extra)
	call.args = append(call.args, next.args...)
}

// continued returns the call that a fragment belongs to, or nil if it starts one.
// Servers leave out the index, make it always 0, and leave out or repeat the id.
func (r *chatReply) continued(next *chatCall) *chatCall {
	var latest *chatCall
	for _, call := range slices.Backward(r.calls) {
		if next.index != "" && call.index != next.index {
			continue
		}
		if next.id == "" || call.id == next.id {
			latest = call
			break
		}
		if latest == nil && next.name == "" && len(next.args) > 0 {
			latest = call // a fresh id on every fragment
		}
	}
	if latest == nil || next.name == "" || latest.name == "" {
		return latest
	}
	if next.name != latest.name || startsAnother(latest.args, next.args) {
		return nil
	}
	return latest
}

// startsAnother reports whether a fragment that repeats a call's name is a new call.
func startsAnother(have, more []byte) bool {
	return len(more) > 0 && more[0] == '{' && json.Valid(have)
}

func (r *chatReply) response() *model.Response {
	resp := r.resp
	resp.Stop = chatStop(resp.StopDetail)
	if r.refused {
		resp.Stop, resp.StopDetail = model.StopRefused, "refusal"
	}
	parts := &resp.Message.Parts
	if r.reasoning.Len() > 0 {
		*parts = append(*parts, model.Part{Kind: model.KindReasoning, Text: r.reasoning.String(), Opaque: r.reasoningField})
	}
	if r.text.Len() > 0 {
		*parts = append(*parts, model.Text(r.text.String()))
	}
	for _, call := range r.calls {
		part := model.Call{ID: call.id, Name: call.name, Args: string(call.args)}.Part()
		if json.Valid([]byte(call.extra)) {
			part.Opaque = call.extra
		}
		*parts = append(*parts, part)
	}
	return &resp
}

func chatStop(reason string) model.Stop {
	switch strings.ToLower(reason) {
	case "", "stop", "tool_calls", "function_call", "eos", "eos_token", "end_turn", "stop_sequence", "tool_use":
		return model.StopEnd
	case "length", "max_tokens", "model_length":
		return model.StopLength
	case "content_filter":
		return model.StopRefused
	}
	return model.StopOther
}
