package gemini

import (
	"encoding/json"

	"github.com/tidwall/gjson"
	"google.golang.org/genai"

	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/internal/provider"
)

// unsigned is the signature for a call that Gemini did not make.
const unsigned = "skip_thought_signature_validator"

type content struct {
	Role  string `json:"role"`
	Parts []any  `json:"parts"`
}

// replyPart is [genai.Part] with exact arguments, and with text that may be empty.
type replyPart struct {
	Text      *string       `json:"text,omitempty"`
	Thought   bool          `json:"thought,omitempty"`
	Call      *functionCall `json:"functionCall,omitempty"`
	Signature string        `json:"thoughtSignature,omitempty"`
}

type functionCall struct {
	ID   string          `json:"id,omitempty"`
	Name string          `json:"name"`
	Args json.RawMessage `json:"args"`
}

// A mark is the Opaque of text, a thought or a call. Other parts are kept whole.
type mark struct {
	Signature []byte `json:"signature,omitempty"`
	// HasID reports that the call's id is Gemini's own. No other is sent to it.
	HasID bool `json:"hasId,omitempty"`
}

func tools(declared []provider.Tool, others any) []any {
	functions := make([]*genai.FunctionDeclaration, len(declared))
	for i, t := range declared {
		functions[i] = &genai.FunctionDeclaration{Name: t.Name, Description: t.Description, ParametersJsonSchema: json.RawMessage(t.Schema.JSON)}
	}
	all := []any{&genai.Tool{FunctionDeclarations: functions}}
	switch others := others.(type) {
	case []any:
		all = append(all, others...)
	case []map[string]any:
		for _, other := range others {
			all = append(all, other)
		}
	}
	return all
}

func contents(turns []provider.Turn) []content {
	all := make([]content, 0, len(turns))
	for _, turn := range turns {
		if turn.Assistant {
			all = append(all, reply(turn.Parts))
			continue
		}
		// N calls are answered by one content of exactly N parts.
		results, input := content{Role: genai.RoleUser}, content{Role: genai.RoleUser}
		for _, r := range turn.Results {
			key := "output"
			if r.IsError {
				key = "error"
			}
			answer := &genai.FunctionResponse{ID: callID(r.Call), Name: r.Call.Call.Name, Response: map[string]any{key: r.Text}}
			results.Parts = append(results.Parts, &genai.Part{FunctionResponse: answer})
		}
		for _, part := range turn.Parts {
			input.Parts = append(input.Parts, inputPart(part.Part))
		}
		for _, c := range []content{results, input} {
			if len(c.Parts) > 0 {
				all = append(all, c)
			}
		}
	}
	return all
}

func inputPart(part model.Part) *genai.Part {
	switch media := part.Media; {
	case media == nil:
		return genai.NewPartFromText(part.Text)
	case media.URL != "":
		return genai.NewPartFromURI(media.URL, media.Type)
	default:
		return genai.NewPartFromBytes(media.Data, media.Type)
	}
}

func reply(parts []provider.Part) content {
	c := content{Role: genai.RoleModel}
	firstCall := true
	for _, part := range parts {
		out := replyPart{Signature: gjson.Get(part.Opaque, "signature").Str}
		switch part.Kind {
		case model.KindOpaque:
			c.Parts = append(c.Parts, json.RawMessage(part.Opaque))
			continue
		case model.KindCall:
			out.Call = &functionCall{ID: callID(part), Name: part.Call.Name, Args: json.RawMessage(part.Call.Args)}
			if firstCall && part.Foreign {
				out.Signature = unsigned
			}
			firstCall = false
		default:
			out.Text, out.Thought = &part.Text, part.Kind == model.KindReasoning
		}
		c.Parts = append(c.Parts, out)
	}
	return c
}

func callID(part provider.Part) string {
	if gjson.Get(part.Opaque, "hasId").Bool() {
		return part.Call.ID
	}
	return ""
}
