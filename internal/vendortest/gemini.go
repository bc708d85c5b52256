package vendortest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/agentica-go/agentica/runtime/model"
)

// geminiAPI is generateContent for Gemini 3, which signs the first call of each
// reply whether or not it shows its thoughts, and gives calls no ids.
type geminiAPI struct{}

func (geminiAPI) errorBody(status int, message string) string {
	name := "INVALID_ARGUMENT"
	if status == http.StatusTooManyRequests {
		name = "RESOURCE_EXHAUSTED"
	} else if status >= http.StatusInternalServerError {
		name = "UNAVAILABLE"
	}
	return text(obj{"error": obj{"code": status, "message": message, "status": name}})
}

func (geminiAPI) read(req *Request, tools *toolChecker) error {
	body := gjson.Parse(req.Body)
	if body.Get("cachedContent").Exists() && body.Get("[tools,toolConfig,systemInstruction].#").Int() > 0 {
		return errors.New("cachedContent cannot be used with tools, toolConfig or systemInstruction")
	}
	for _, f := range body.Get("tools.#.functionDeclarations|@flatten").Array() {
		if f.Get("parameters").Exists() {
			return errors.New("parameters and parametersJsonSchema exclude each other")
		}
		if err := tools.add(req, "gemini", f.Get("name").Str, f.Get("parametersJsonSchema").Raw); err != nil {
			return err
		}
	}
	if len(req.Tools) > 512 {
		return errors.New("at most 512 functions can be declared")
	}

	req.Prefix = []string{body.Get("systemInstruction").Raw + body.Get("tools").Raw}
	var (
		before string
		open   []gjson.Result
	)
	for i, content := range body.Get("contents").Array() {
		req.Prefix = append(req.Prefix, content.Raw)
		role, parts := content.Get("role").Str, content.Get("parts").Array()
		var err error
		switch {
		case len(parts) == 0:
			err = errors.New("parts must not be empty")
		case role == "model" && before == "user" && len(open) == 0:
			req.startReply()
			open, err = readGeminiReply(parts)
		case role == "user":
			open, err = nil, readGeminiInput(req, parts, open)
		default:
			err = errors.New("a model turn must come after a user turn")
		}
		if err != nil {
			return fmt.Errorf("contents[%d]: %w", i, err)
		}
		before = role
	}
	if before != "user" {
		return errors.New("the contents must end with a user turn")
	}
	return nil
}

func readGeminiReply(parts []gjson.Result) (calls []gjson.Result, err error) {
	for _, part := range parts {
		call, signature := part.Get("functionCall"), part.Get("thoughtSignature").Str
		want := sign(call.Get("name").Str)
		switch {
		case part.Get("[text,functionCall,inlineData,executableCode,codeExecutionResult].#").Int() != 1:
			return nil, errors.New("a part must have exactly one kind of data")
		case call.Exists() && (!call.Get("args").IsObject() || call.Get("name").Str == ""):
			return nil, errors.New("a function call needs a name, and an object as args")
		case call.Exists() && calls == nil && signature == "":
			return nil, errors.New("the function call is missing a thought_signature")
		case signature != "" && signature != want && signature != "skip_thought_signature_validator":
			return nil, errors.New("corrupted thought signature")
		case call.Exists():
			calls = append(calls, call)
		}
	}
	return calls, nil
}

func readGeminiInput(req *Request, parts, open []gjson.Result) error {
	if len(open) > 0 && len(parts) != len(open) {
		return errors.New("the number of function response parts must equal the number of function call parts")
	}
	for i, part := range parts {
		answer := part.Get("functionResponse")
		switch {
		case answer.Exists() != (len(open) > 0):
			return errors.New("a function response turn must come immediately after a function call turn")
		case answer.Exists():
			if answer.Get("name").Str != open[i].Get("name").Str || answer.Get("id").Str != open[i].Get("id").Str || !answer.Get("response").IsObject() {
				return errors.New("a function response must echo its call's name and id, and hold an object")
			}
			failure := answer.Get("response.error")
			req.Results = append(req.Results, Result{answer.Get("response.output").Str + failure.Str, failure.Exists()})
		case strings.TrimSpace(part.Get("text").Str) != "":
			req.addText(part.Get("text").Str)
		case !part.Get("inlineData.mimeType").Exists() && !part.Get("fileData.fileUri").Exists():
			return errors.New("a part must have data")
		}
	}
	return nil
}

func (geminiAPI) events(_ *Request, reply Reply) (events []string, beforeEnd int) {
	add := func(part obj, finish string) {
		candidate, chunk := obj{"content": obj{"role": "model", "parts": []obj{part}}}, obj{"responseId": "reply-1", "modelVersion": "exact-version"}
		if u := Usage(); finish != "" {
			candidate["finishReason"] = finish
			chunk["usageMetadata"] = obj{"promptTokenCount": u.Input, "cachedContentTokenCount": u.CacheRead,
				"candidatesTokenCount": u.Output - u.Reasoning, "thoughtsTokenCount": u.Reasoning}
		}
		chunk["candidates"] = []obj{candidate}
		events = append(events, text(chunk))
	}
	for _, piece := range halves(reply.Reasoning) {
		add(obj{"text": piece, "thought": true}, "")
	}
	for _, piece := range halves(reply.Text) {
		add(obj{"text": piece}, "")
	}
	for i, call := range reply.Calls {
		part := obj{"functionCall": obj{"name": call.Name, "args": json.RawMessage(cmp.Or(call.Args, "{}"))}}
		if i == 0 {
			part["thoughtSignature"] = sign(call.Name)
		}
		add(part, "")
	}
	beforeEnd = len(events)
	last := obj{"text": ""}
	if reply.Think && len(reply.Calls) == 0 {
		last["thoughtSignature"] = sign("")
	}
	add(last, cmp.Or(map[model.Stop]string{model.StopLength: "MAX_TOKENS", model.StopRefused: "SAFETY"}[reply.Stop], "STOP"))
	return events, beforeEnd
}
