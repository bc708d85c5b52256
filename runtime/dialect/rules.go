package dialect

import (
	"encoding/json"
	"regexp"
	"slices"

	"github.com/agentica-go/agentica/ir"
)

// rules is what a target accepts. Where a vendor's rule is unconfirmed, it is the cautious reading.
type rules struct {
	toolName nameRule
	keyName  *nameRule // nil if any key will do

	// carries reports whether a keyword that holds no schema may stay as it is.
	carries func(keyword string, value any, on ir.Types) bool

	strict       bool // objects are closed and every property is required
	inline       bool // no $ref
	noTypeLists  bool // null needs anyOf
	softLoops    bool // recursion must pass an optional property or an array that may be empty
	fixedFields  bool // no additionalProperties, and no description at the root
	closesUnsaid bool // an object is closed unless it says otherwise
}

func (t Target) rules() *rules {
	r := &rules{toolName: nameRule{others: "-", digitFirst: true, length: 64}, carries: plainCarries}
	switch t {
	case OpenAIStrict:
		r.carries, r.strict = strictCarries, true
	case Anthropic:
		r.toolName.length = 128
		r.keyName = &nameRule{others: ".-", digitFirst: true, length: 64}
	case Gemini:
		r.toolName = nameRule{others: ".:-", length: 128}
		r.keyName = &nameRule{length: 64}
		r.carries, r.noTypeLists, r.softLoops = geminiCarries, true, true
	case Ollama:
		r.carries = func(keyword string, _ any, _ ir.Types) bool { return keyword == "enum" }
		r.inline, r.fixedFields = true, true
	case LlamaCpp:
		r.carries, r.inline, r.closesUnsaid = llamaCarries, true, true
	}
	return r
}

func plainCarries(keyword string, value any, _ ir.Types) bool {
	// Providers compile patterns to check the schema, each with its own engine.
	return keyword != "pattern" || plainPattern(value)
}

var unicodeClass = regexp.MustCompile(`\\[pP]\{`)

func plainPattern(value any) bool {
	pattern, _ := value.(string)
	_, err := ir.CompilePattern(pattern)
	return err == nil && !unicodeClass.MatchString(pattern)
}

func strictCarries(keyword string, value any, on ir.Types) bool {
	switch keyword {
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minItems", "maxItems":
		return true
	case "enum":
		return on&(ir.ObjectType|ir.Array) == 0
	case "pattern":
		return plainPattern(value)
	case "format":
		return among(value, "date-time", "date", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")
	}
	return false
}

func geminiCarries(keyword string, value any, on ir.Types) bool {
	switch keyword {
	case "minimum", "maximum":
		return true
	case "minItems", "maxItems":
		return within(value, "0", "100") // larger counts feed its "too many states" error
	case "enum":
		return on&(ir.String|ir.Integer|ir.Number) != 0
	case "format":
		return among(value, "date-time", "date", "time")
	}
	return false
}

// llamaCarries keeps to what llama.cpp's grammar compiler is known to survive:
// one pattern that it cannot parse, or one large count, fails the whole request.
func llamaCarries(keyword string, value any, on ir.Types) bool {
	switch keyword {
	case "enum", "default":
		return true
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		return on == ir.Integer && ir.TypeOf(value) == ir.Integer && within(value, "-2147483647", "2147483646")
	case "minLength", "maxLength", "minItems", "maxItems":
		return within(value, "0", "100")
	case "format":
		return among(value, "date-time", "date", "time", "uuid")
	}
	return false
}

func among(value any, texts ...string) bool {
	text, _ := value.(string)
	return slices.Contains(texts, text)
}

func within(value any, low, high json.Number) bool {
	n, _ := value.(json.Number)
	return ir.CompareNumbers(low, n) <= 0 && ir.CompareNumbers(n, high) <= 0
}
