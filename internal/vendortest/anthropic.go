package vendortest

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/agentica-go/agentica/runtime/model"
)

// messagesAPI is Anthropic's Messages API, for a model that ties its thinking to all that came before.
type messagesAPI struct{}

func (messagesAPI) errorBody(status int, message string) string {
	kind := "invalid_request_error"
	if status == http.StatusTooManyRequests {
		kind = "rate_limit_error"
	} else if status >= http.StatusInternalServerError {
		kind = "overloaded_error"
	}
	return text(obj{"type": "error", "error": obj{"type": kind, "message": message}})
}

const cacheMark = `"cache_control":{"type":"ephemeral"}`

func unmarked(raw string) string {
	return strings.ReplaceAll(strings.ReplaceAll(raw, ","+cacheMark, ""), cacheMark+",", "")
}

func hasBeta(req *Request, name string) bool {
	return strings.Contains(strings.Join(req.Header.Values("Anthropic-Beta"), ","), name)
}

func (messagesAPI) read(req *Request, tools *toolChecker) error {
	body := gjson.Parse(req.Body)
	h := messagesHistory{req: req, dropBlocks: body.Get("thinking.block_binding.prefix_mismatch_behavior").Str == "drop_block"}
	switch choice := body.Get("tool_choice.type").Str; {
	case body.Get("max_tokens").Int() < 1:
		return errors.New("max_tokens is required")
	case strings.Count(req.Body, cacheMark) > 4:
		return errors.New("at most 4 blocks may have cache_control")
	case choice == "any" || choice == "tool":
		return errors.New("this model cannot be forced to call a tool")
	case h.dropBlocks && !hasBeta(req, "thinking-binding-controls-2026-08-01"):
		return errors.New("thinking.block_binding: extra inputs are not permitted")
	}

	head := []string{body.Get("system").Raw}
	for _, tool := range body.Get("tools").Array() {
		if !tool.Get("input_schema").Exists() {
			continue // one of the service's own
		}
		if err := tools.add(req, "anthropic", tool.Get("name").Str, tool.Get("input_schema").Raw); err != nil {
			return err
		}
		if !tool.Get("defer_loading").Bool() {
			head = append(head, tool.Raw)
			continue
		}
		if tool.Get("cache_control").Exists() {
			return errors.New("a deferred tool cannot have cache_control")
		}
		h.deferred, req.Tools = append(h.deferred, tool.Get("name").Str), req.Tools[:len(req.Tools)-1]
	}

	req.Prefix = []string{unmarked(strings.Join(head, ""))}
	for i, msg := range body.Get("messages").Array() {
		if err := h.add(msg); err != nil {
			return fmt.Errorf("messages.%d: %w", i, err)
		}
		req.Prefix = append(req.Prefix, unmarked(msg.Raw))
	}
	if h.role == "" || h.role == "assistant" && !strings.Contains(req.Prefix[len(req.Prefix)-1], "server_tool_use") {
		return errors.New("the conversation must end with a user message")
	}
	return nil
}

type messagesHistory struct {
	req                 *Request
	dropBlocks          bool
	role                string // of the message before
	deferred, open, ids []string
}

func (h *messagesHistory) add(msg gjson.Result) error {
	role, blocks := msg.Get("role").Str, msg.Get("content").Array()
	switch {
	case len(blocks) == 0:
		return errors.New("content must not be empty")
	case h.role == "" && role != "user":
		return errors.New("the first message must be the user's")
	case role == "system" && h.role != "user", h.role == "system" && role != "assistant":
		return errors.New("a system message must follow a user message, and be last or come before an assistant message")
	case role == "assistant" && strings.HasSuffix(blocks[len(blocks)-1].Get("type").Str, "thinking"):
		return errors.New("the final block of an assistant message cannot be thinking")
	}
	h.role = role

	for len(h.open) > 0 {
		if role != "user" || len(blocks) == 0 || !slices.Contains(h.open, blocks[0].Get("tool_use_id").Str) {
			return fmt.Errorf("tool_use ids were found without tool_result blocks immediately after: %v", h.open)
		}
		result := Result{contentText(blocks[0].Get("content")), blocks[0].Get("is_error").Bool()}
		if result.IsError && result.Text == "" {
			return errors.New("content cannot be empty if is_error is true")
		}
		h.req.Results = append(h.req.Results, result)
		i := slices.Index(h.open, blocks[0].Get("tool_use_id").Str)
		h.open, blocks = slices.Delete(h.open, i, i+1), blocks[1:]
	}
	if role == "assistant" {
		h.req.startReply()
	}
	for _, block := range blocks {
		if err := h.addBlock(block, blocks[0].Get("type").Str == "thinking"); err != nil {
			return err
		}
	}
	return nil
}

func (h *messagesHistory) addBlock(block gjson.Result, afterThinking bool) error {
	switch kind, id := block.Get("type").Str, block.Get("id").Str; kind {
	case "text":
		if strings.TrimSpace(block.Get("text").Str) == "" {
			return errors.New("text content blocks must contain non-whitespace text")
		}
		if h.role == "user" {
			h.req.addText(block.Get("text").Str)
		}
	case "thinking":
		own, prefix, _ := strings.Cut(block.Get("signature").Str, ".")
		if !block.Get("thinking").Exists() || own != sign(block.Get("thinking").Str) {
			return errors.New("invalid signature in thinking block")
		}
		if prefix != sign(h.req.Prefix...) && !h.dropBlocks {
			return errors.New("invalid signature in thinking block: it is bound to a different conversation; " +
				"remove it or set thinking.block_binding.prefix_mismatch_behavior to drop_block")
		}
	case "tool_use":
		switch {
		case !replayedName.MatchString(id) || slices.Contains(h.ids, id):
			return fmt.Errorf("the tool_use id %q must be unique and match %s", id, replayedName)
		case !block.Get("input").IsObject() || block.Get("name").Str == "":
			return errors.New("tool_use needs a name, and an object as input")
		case strings.HasPrefix(id, "toolu_"+thoughtMark) && !afterThinking:
			return errors.New("expected thinking, but found tool_use")
		}
		h.open, h.ids = append(h.open, id), append(h.ids, id)
	case "tool_addition":
		name := block.Get("tool.name").Str
		if h.role != "system" || !hasBeta(h.req, "mid-conversation-tool-changes-2026-07-01") || !slices.Contains(h.deferred, name) {
			return errors.New("tool_addition needs its beta, a system message and a deferred tool")
		}
		h.req.Tools = append(h.req.Tools, name)
	case "image", "document", "redacted_thinking", "server_tool_use", "web_search_tool_result":
	default:
		return fmt.Errorf("unexpected %q block", kind)
	}
	return nil
}

func (messagesAPI) events(req *Request, reply Reply) (events []string, beforeEnd int) {
	add := func(kind string, event obj) {
		event["type"] = kind
		events = append(events, text(event))
	}
	index := 0
	stream := func(start obj, deltaKind, field, content string, last ...obj) {
		add("content_block_start", obj{"index": index, "content_block": start})
		for _, piece := range halves(content) {
			add("content_block_delta", obj{"index": index, "delta": obj{"type": deltaKind, field: piece}})
		}
		for _, delta := range last {
			add("content_block_delta", obj{"index": index, "delta": delta})
		}
		add("content_block_stop", obj{"index": index})
		index++
	}

	u := Usage()
	add("message_start", obj{"message": obj{"id": "reply-1", "type": "message", "role": "assistant", "model": "exact-version", "content": []obj{},
		"usage": obj{"input_tokens": u.Input - u.CacheRead, "cache_read_input_tokens": u.CacheRead, "output_tokens": 1}}})
	add("ping", obj{})
	if reply.Think {
		stream(obj{"type": "thinking", "thinking": "", "signature": ""}, "thinking_delta", "thinking", reply.Reasoning,
			obj{"type": "signature_delta", "signature": sign(reply.Reasoning) + "." + sign(req.Prefix...)})
	}
	if reply.Text != "" {
		stream(obj{"type": "text", "text": ""}, "text_delta", "text", reply.Text)
	}
	reason := "end_turn"
	for i, call := range reply.Calls {
		reason = "tool_use"
		stream(obj{"type": "tool_use", "id": callID("toolu_", req, reply, i), "name": call.Name, "input": obj{}}, "input_json_delta", "partial_json", call.Args)
	}
	beforeEnd = len(events)
	reason = cmp.Or(map[model.Stop]string{model.StopLength: "max_tokens", model.StopRefused: "refusal"}[reply.Stop], reason)
	add("message_delta", obj{"delta": obj{"stop_reason": reason},
		"usage": obj{"output_tokens": u.Output, "output_tokens_details": obj{"thinking_tokens": u.Reasoning}}})
	add("message_stop", obj{})
	return events, beforeEnd
}
