// Package dialect lowers a tool's JSON Schema and names to what one provider
// accepts, and maps a model's arguments back.
//
// A lowered schema only guides the model. What it cannot carry moves into
// descriptions, and arguments are validated against the full schema afterwards.
package dialect

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

// A Target is a provider's dialect of JSON Schema.
type Target string

// The targets.
const (
	OpenAI       Target = "openai"        // also vLLM and gateways
	OpenAIStrict Target = "openai-strict" // falls back to OpenAI for a tool that cannot be strict
	Anthropic    Target = "anthropic"
	Gemini       Target = "gemini" // for parametersJsonSchema
	Ollama       Target = "ollama"
	LlamaCpp     Target = "llamacpp"
)

// Targets returns every target.
func Targets() []Target { return []Target{OpenAI, OpenAIStrict, Anthropic, Gemini, Ollama, LlamaCpp} }

// ParseTarget returns the target of that name.
func ParseTarget(name string) (Target, error) {
	if t := Target(name); slices.Contains(Targets(), t) {
		return t, nil
	}
	return "", fmt.Errorf("unknown target %q: want one of %v", name, Targets())
}

// A Schema is a tool's schema as one target gets it. It is safe for concurrent use.
type Schema struct {
	// JSON is the text that is sent.
	JSON string
	// Strict reports that the tool can be declared strict. If the target is
	// [OpenAIStrict] and it cannot, notes of kind [NotStrict] say why.
	Strict bool
	// Notes say where the lowered schema departs from the full one.
	Notes []Note

	root    *node  // nil if arguments need no mapping
	outside string // what the target would lose from the root's description
}

// Describe returns the description to send for a tool that has this schema.
func (s *Schema) Describe(description string) string { return ir.JoinText(description, s.outside) }

// A Note is one thing that lowering changed.
type Note struct {
	Kind NoteKind
	// Path leads to the value, as in "body.lines[].sku". It is empty for the
	// arguments as a whole. A type that is used twice is noted once.
	Path    string
	Message string
}

func (n Note) String() string { return cmp.Or(n.Path, "arguments") + ": " + n.Message }

// NoteKind says what sort of change a [Note] is about.
type NoteKind string

// The kinds of [Note].
const (
	// Refused is something that the provider would refuse, and that was rewritten.
	Refused NoteKind = "refused"
	// Described is a keyword that the provider cannot take, and that a description now gives.
	Described NoteKind = "described"
	// Shortened is a part of the schema that the model does not get to see.
	Shortened NoteKind = "shortened"
	// NotStrict is a reason why the tool is not strict.
	NotStrict NoteKind = "not-strict"
)

// Lower lowers the JSON Schema of a tool's arguments. Empty text means no
// arguments. It fails only if the text is not JSON or does not describe an object.
func (t Target) Lower(schema string) (*Schema, error) {
	if _, err := ParseTarget(string(t)); err != nil {
		return nil, err
	}
	full, flaws, err := read(schema)
	if err != nil {
		return nil, err
	}
	lowered, err := lower(t.rules(), full)
	if err != nil {
		return nil, err
	}
	if t == OpenAIStrict && !lowered.Strict {
		reasons := slices.DeleteFunc(lowered.Notes, func(n Note) bool { return n.Kind != NotStrict })
		if lowered, err = lower(OpenAI.rules(), full); err != nil {
			return nil, err
		}
		lowered.Notes = append(reasons, lowered.Notes...)
	}
	lowered.Notes = append(flaws, lowered.Notes...)
	return lowered, nil
}

// read parses a schema, leaving out and noting what it cannot follow.
func read(text string) (*ir.Schema, []Note, error) {
	v, err := ir.ParseJSON([]byte(cmp.Or(strings.TrimSpace(text), `{"type":"object","additionalProperties":false}`)))
	if err != nil {
		return nil, nil, fmt.Errorf("the schema is not JSON: %w", err)
	}
	if _, ok := v.(ir.Object); !ok && v != true {
		return nil, nil, errors.New("the schema is not a JSON object")
	}
	var notes []Note
	s, flaws := ir.ReadSchema(v, nil)
	if s.Verbatim != nil {
		notes = append(notes, Note{Kind: Shortened, Message: "references other than JSON Pointers are left out"})
		s, flaws = ir.ReadSchema(onlyPointers(v), nil)
	}
	if flaws != nil {
		for flaw := range strings.SplitSeq(flaws.Error(), "\n") {
			notes = append(notes, Note{Kind: Refused, Message: flaw})
		}
	}
	return s, notes, nil
}

func onlyPointers(v any) any {
	switch v := v.(type) {
	case []any:
		for i := range v {
			v[i] = onlyPointers(v[i])
		}
	case ir.Object:
		for i := range v {
			v[i].Value = onlyPointers(v[i].Value)
		}
		return slices.DeleteFunc(v, func(m ir.Member) bool {
			text, ok := m.Value.(string)
			pointer := m.Key == "$ref" && (text == "#" || strings.HasPrefix(text, "#/"))
			return ok && strings.HasPrefix(m.Key, "$") && !pointer
		})
	}
	return v
}

// wireText spells a value as encoding/json leaves it, so that no SDK changes a byte.
func wireText(v any) string {
	var b bytes.Buffer
	json.HTMLEscape(&b, ir.AppendJSON(nil, v))
	return b.String()
}
