package vendortest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/agentica-go/agentica/runtime/model"
)

type openAIErrors struct{}

func (openAIErrors) errorBody(status int, message string) string {
	kind, code := "invalid_request_error", any(nil)
	if status == http.StatusTooManyRequests {
		kind, code = "requests", "rate_limit_exceeded"
	} else if status >= http.StatusInternalServerError {
		kind = "server_error"
	}
	return text(obj{"error": obj{"message": message, "type": kind, "param": nil, "code": code}})
}

func addOpenAITool(req *Request, tools *toolChecker, f gjson.Result) error {
	target := "openai"
	if f.Get("strict").Bool() {
		target = "openai-strict"
	}
	return tools.add(req, target, f.Get("name").Str, f.Get("parameters").Raw)
}

var replayedName = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

func checkOpenAICall(id string, maxID int, f gjson.Result) error {
	switch args := f.Get("arguments"); {
	case id == "" || len(id) > maxID:
		return fmt.Errorf("the call id %q must have 1 to %d characters", id, maxID)
	case !replayedName.MatchString(f.Get("name").Str):
		return fmt.Errorf("the name %s does not match %s", f.Get("name").Raw, replayedName)
	case !gjson.Valid(args.Str) || !gjson.Parse(args.Str).IsObject():
		return fmt.Errorf("the arguments %s are not a JSON object", args.Raw)
	}
	return nil
}

// contentText returns the text of content that is a string or a list of parts.
func contentText(content gjson.Result) string {
	texts := []string{content.Str}
	if content.IsArray() {
		texts = nil
		for _, text := range content.Get("#.text").Array() {
			texts = append(texts, text.Str)
		}
	}
	return strings.Join(texts, "\n\n")
}

// chatAPI is Chat Completions. Its reasoning follows DeepSeek, which wants it back with a call.
type chatAPI struct{ openAIErrors }

func (chatAPI) read(req *Request, tools *toolChecker) error {
	body := gjson.Parse(req.Body)
	declared := body.Get("tools")
	if n := len(declared.Array()); n > 128 || declared.Exists() && n == 0 {
		return fmt.Errorf("tools must have 1 to 128 entries, and has %d", n)
	}
	if body.Get("tool_choice").Exists() && !declared.Exists() {
		return errors.New("tool_choice is only allowed when tools are specified")
	}
	for _, tool := range declared.Array() {
		if err := addOpenAITool(req, tools, tool.Get("function")); err != nil {
			return err
		}
	}

	req.Prefix = []string{declared.Raw}
	var open []string
	for _, msg := range body.Get("messages").Array() {
		req.Prefix = append(req.Prefix, msg.Raw)
		role := msg.Get("role").Str
		if role != "tool" && len(open) > 0 {
			break
		}
		switch role {
		case "tool":
			i := slices.Index(open, msg.Get("tool_call_id").Str)
			if i < 0 {
				return errors.New("a tool message must answer a call of the assistant message before it")
			}
			open = slices.Delete(open, i, i+1)
			req.Results = append(req.Results, unflagged(contentText(msg.Get("content"))))
		case "assistant":
			req.startReply()
			calls := msg.Get("tool_calls").Array()
			if len(calls) == 0 && contentText(msg.Get("content")) == "" {
				return errors.New("an assistant message needs content or tool_calls")
			}
			for _, call := range calls {
				id := call.Get("id").Str
				if err := checkOpenAICall(id, 40, call.Get("function")); err != nil {
					return err
				}
				if slices.Contains(open, id) {
					return fmt.Errorf("duplicate call id %q", id)
				}
				if strings.HasPrefix(id, "chat_"+thoughtMark) && !msg.Get("reasoning_content").Exists() {
					return errors.New("reasoning_content must be passed back with a tool call")
				}
				open = append(open, id)
			}
		case "user":
			req.addText(contentText(msg.Get("content")))
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("tool messages must follow for the calls %v", open)
	}
	return nil
}

func (chatAPI) events(req *Request, reply Reply) (events []string, beforeEnd int) {
	add := func(delta obj, finish any) {
		events = append(events, text(obj{"id": "reply-1", "object": "chat.completion.chunk", "model": "exact-version",
			"choices": []obj{{"index": 0, "delta": delta, "finish_reason": finish}}}))
	}
	add(obj{"role": "assistant", "content": ""}, nil)
	if reply.Think {
		for _, piece := range halves(cmp.Or(reply.Reasoning, "Hm.")) {
			add(obj{"reasoning_content": piece}, nil)
		}
	}
	for _, piece := range halves(reply.Text) {
		add(obj{"content": piece}, nil)
	}
	finish := "stop"
	for i, call := range reply.Calls {
		finish = "tool_calls"
		add(obj{"tool_calls": []obj{{"index": i, "id": callID("chat_", req, reply, i), "type": "function", "function": obj{"name": call.Name, "arguments": ""}}}}, nil)
		for _, piece := range halves(call.Args) {
			add(obj{"tool_calls": []obj{{"index": i, "function": obj{"arguments": piece}}}}, nil)
		}
	}
	beforeEnd = len(events)
	add(obj{}, cmp.Or(map[model.Stop]string{model.StopLength: "length", model.StopRefused: "content_filter"}[reply.Stop], finish))
	if u := Usage(); gjson.Get(req.Body, "stream_options.include_usage").Bool() {
		events = append(events, text(obj{"choices": []obj{}, "usage": obj{
			"prompt_tokens": u.Input, "prompt_tokens_details": obj{"cached_tokens": u.CacheRead},
			"completion_tokens": u.Output, "completion_tokens_details": obj{"reasoning_tokens": u.Reasoning},
		}}))
	}
	return append(events, "[DONE]"), beforeEnd
}

// responsesAPI is the Responses API with nothing stored.
type responsesAPI struct{ openAIErrors }

func (responsesAPI) read(req *Request, tools *toolChecker) error {
	body := gjson.Parse(req.Body)
	if limit := body.Get("max_output_tokens"); limit.Exists() && limit.Int() < 16 {
		return errors.New("max_output_tokens must be at least 16")
	}
	addTools := func(list gjson.Result) error {
		for _, tool := range list.Array() {
			if tool.Get("type").Str != "function" {
				continue
			}
			if !tool.Get("strict").IsBool() {
				return errors.New("without strict, every property would silently become required")
			}
			if err := addOpenAITool(req, tools, tool); err != nil {
				return err
			}
		}
		return nil
	}
	if err := addTools(body.Get("tools")); err != nil {
		return err
	}

	req.Prefix = []string{body.Get("instructions").Raw + body.Get("tools").Raw}
	var h responsesHistory
	for _, item := range body.Get("input").Array() {
		req.Prefix = append(req.Prefix, item.Raw)
		if err := cmp.Or(h.add(req, item), addTools(item.Get("tools"))); err != nil {
			return err
		}
	}
	if h.dangling {
		return errors.New("a reasoning item was provided without its required following item")
	}
	if len(h.open) > 0 {
		return fmt.Errorf("no tool output found for the calls %v", h.open)
	}
	return nil
}

type responsesHistory struct {
	open, ids                   []string
	replying, thought, dangling bool
}

func (h *responsesHistory) add(req *Request, item gjson.Result) error {
	kind, id, callID := cmp.Or(item.Get("type").Str, "message"), item.Get("id").Str, item.Get("call_id").Str
	reply := kind == "reasoning" || kind == "function_call" || item.Get("role").Str == "assistant"
	if h.dangling && (!reply || id == "") {
		return errors.New("a reasoning item was provided without its required following item")
	}
	if reply && !h.replying {
		req.startReply()
		h.thought = false
	}
	h.replying, h.dangling = reply, kind == "reasoning"
	if strings.Contains(id, thoughtMark) && !h.thought {
		return fmt.Errorf("item %s was provided without its required reasoning item", id)
	}

	switch kind {
	case "reasoning":
		if item.Get("encrypted_content").Str != sign(id) {
			return fmt.Errorf("the encrypted content of item %s could not be verified", id)
		}
		h.thought = true
	case "function_call":
		if slices.Contains(h.ids, callID) {
			return fmt.Errorf("duplicate call id %q", callID)
		}
		if id != "" && !strings.HasPrefix(id, "fc") {
			return fmt.Errorf("expected an id that begins with fc, and got %q", id)
		}
		h.open, h.ids = append(h.open, callID), append(h.ids, callID)
		return checkOpenAICall(callID, 64, item)
	case "function_call_output":
		i := slices.Index(h.open, callID)
		if i < 0 {
			return fmt.Errorf("no tool call found for the output %q", callID)
		}
		h.open = slices.Delete(h.open, i, i+1)
		req.Results = append(req.Results, unflagged(item.Get("output").Str))
	case "message":
		if strings.HasPrefix(id, "msg_") && item.Get("phase").Str == "" {
			return fmt.Errorf("message %s has lost its phase", id)
		}
		if !reply {
			req.addText(contentText(item.Get("content")))
		}
	case "additional_tools":
	default:
		return fmt.Errorf("invalid item type %q", kind)
	}
	return nil
}

func (responsesAPI) events(req *Request, reply Reply) (events []string, beforeEnd int) {
	output := []obj{}
	add := func(kind string, event obj) {
		event["type"], event["sequence_number"] = "response."+kind, len(events)
		events = append(events, text(event))
	}
	stream := func(added obj, deltaKind, content string, done obj) {
		index := len(output)
		add("output_item.added", obj{"output_index": index, "item": added})
		for _, piece := range halves(content) {
			add(deltaKind+".delta", obj{"output_index": index, "item_id": added["id"], "delta": piece})
		}
		maps.Copy(added, done)
		add("output_item.done", obj{"output_index": index, "item": added})
		output = append(output, added)
	}

	add("created", obj{"response": obj{"id": "reply-1", "status": "in_progress"}})
	if reply.Think {
		id, summary := fmt.Sprint("rs_", req.Turn), []obj{}
		if reply.Reasoning != "" {
			summary = []obj{{"type": "summary_text", "text": reply.Reasoning}}
		}
		stream(obj{"type": "reasoning", "id": id, "summary": []obj{}, "encrypted_content": "partial"},
			"reasoning_summary_text", reply.Reasoning, obj{"summary": summary, "encrypted_content": sign(id)})
	}
	if reply.Text != "" {
		stream(obj{"type": "message", "id": callID("msg_", req, reply, 0), "role": "assistant", "phase": "commentary", "content": []obj{}},
			"output_text", reply.Text, obj{"status": "completed", "content": []obj{{"type": "output_text", "text": reply.Text, "annotations": []obj{}}}})
	}
	for i, call := range reply.Calls {
		status := "completed"
		if reply.Stop == model.StopLength && i == len(reply.Calls)-1 {
			status = "incomplete"
		}
		stream(obj{"type": "function_call", "id": callID("fc_", req, reply, i), "call_id": fmt.Sprintf("call_%d_%d", req.Turn, i), "name": call.Name, "arguments": ""},
			"function_call_arguments", call.Args, obj{"status": status, "arguments": call.Args})
	}

	beforeEnd = len(events)
	u := Usage()
	response := obj{"id": "reply-1", "model": "exact-version", "status": "completed", "error": nil, "output": output, "usage": obj{
		"input_tokens": u.Input, "input_tokens_details": obj{"cached_tokens": u.CacheRead},
		"output_tokens": u.Output, "output_tokens_details": obj{"reasoning_tokens": u.Reasoning},
	}}
	if reason := map[model.Stop]string{model.StopLength: "max_output_tokens", model.StopRefused: "content_filter"}[reply.Stop]; reason != "" {
		response["status"], response["incomplete_details"] = "incomplete", obj{"reason": reason}
	}
	add(fmt.Sprint(response["status"]), obj{"response": response})
	return events, beforeEnd
}
