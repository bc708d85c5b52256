package openai

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/internal/provider"
)

var (
	taggedCall = regexp.MustCompile(`(?s)<tool_call>(.*?)</tool_call>`)
	// otherCall finds the tool's name in the forms that are reported but not recovered.
	otherCall = regexp.MustCompile(`(?:<function=|\[TOOL_CALLS\]|<tool_call>)[\s\[{]*(?:"name":\s*")?([\w.-]+)`)
)

// findTextCalls looks for calls that the server's parser left in the text of a
// reply. It makes them calls if it may and can, and otherwise reports them.
func findTextCalls(resp *model.Response, prompt *provider.Prompt, accept bool) {
	parts := resp.Message.Parts
	if resp.Stop != model.StopEnd || len(prompt.Tools) == 0 || len(parts) == 0 || parts[len(parts)-1].Kind != model.KindText {
		return
	}
	text := parts[len(parts)-1].Text

	var calls []model.Part
	take := func(candidate string) bool {
		call, ok := parseTextCall(candidate)
		if ok = ok && prompt.Declares(call.Name); ok {
			calls = append(calls, call.Part())
		}
		return ok
	}
	var rest string
	if !take(text) {
		rest = taggedCall.ReplaceAllStringFunc(text, func(tag string) string {
			if take(taggedCall.FindStringSubmatch(tag)[1]) {
				return ""
			}
			return tag
		})
	}
	unread := false
	for _, match := range otherCall.FindAllStringSubmatch(rest, -1) {
		unread = unread || prompt.Declares(match[1])
	}

	switch {
	case unread || len(calls) > 0 && !accept:
		resp.Stop, resp.StopDetail = model.StopMalformed, "the server left a tool call in the reply's text"
	case len(calls) > 0:
		parts = parts[:len(parts)-1]
		if rest = strings.TrimSpace(rest); rest != "" {
			parts = append(parts, model.Text(rest))
		}
		resp.Message.Parts = append(parts, calls...) //nolint:gocritic // parts is the reply's own slice
	}
}

// parseTextCall reads {"name": ..., "arguments": {...}}, bare or in a fence.
func parseTextCall(text string) (model.Call, bool) {
	text = strings.TrimPrefix(strings.Trim(text, "` \t\r\n"), "json")
	if !json.Valid([]byte(text)) {
		return model.Call{}, false
	}
	args := cmp.Or(gjson.Get(text, "arguments").String(), gjson.Get(text, "parameters").String())
	return model.Call{Name: gjson.Get(text, "name").Str, Args: args}, args != ""
}
