// Package toolrules checks a tool against what each vendor accepts. It shares no
// code with package dialect, which it tests.
package toolrules

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"
)

var metaschema = sync.OnceValue(func() *jsonschema.Schema {
	return jsonschema.NewCompiler().MustCompile("https://json-schema.org/draft/2020-12/schema") // built in
})

// CheckDraft returns why a schema is not valid JSON Schema 2020-12, or nil.
func CheckDraft(schema string) error {
	v, err := jsonschema.UnmarshalJSON(strings.NewReader(schema))
	if err != nil {
		return err
	}
	return metaschema().Validate(v)
}

type schemaRules struct {
	name, key *regexp.Regexp
	keywords  string // empty for any
}

var (
	openAIName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
	lookaround = regexp.MustCompile(`\(\?<?[=!]`)
	targets    = map[string]schemaRules{
		"openai": {name: openAIName},
		"openai-strict": {name: openAIName, keywords: "type description enum anyOf $ref $defs properties required additionalProperties items " +
			"format pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems"},
		"anthropic": {name: regexp.MustCompile(`^[A-Za-z0-9_-]{1,128}$`), key: regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)},
		"gemini": {name: regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_.:-]{0,127}$`), key: regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,63}$`),
			keywords: "type title description enum anyOf $ref $defs properties required additionalProperties items format minimum maximum minItems maxItems"},
		// These two refuse little, so their lists are what they do not silently lose.
		"ollama": {name: openAIName, keywords: "type description enum anyOf properties required items"},
		"llamacpp": {name: openAIName, keywords: "type description default enum anyOf properties required additionalProperties items " +
			"format pattern minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems"},
	}
)

// Check returns what the target would refuse or lose of a tool, or nil.
// Targets are named as in package dialect.
func Check(target, name, schema string) error {
	c := &schemaCheck{schemaRules: targets[target], target: target, root: gjson.Parse(schema)}
	switch {
	case !c.name.MatchString(name):
		return fmt.Errorf("the name must match %s", c.name)
	case c.root.Get("type").Str != "object" || c.root.Get("[oneOf,anyOf,allOf,enum,not].#").Int() > 0:
		return errors.New("the root must be an object without oneOf, anyOf, allOf, enum or not")
	case target == "ollama" && c.root.Get("description").Exists():
		return errors.New("the root's description is lost")
	}
	c.defs = map[string]gjson.Result{}
	for name, def := range c.root.Get("$defs").ForEach {
		c.defs["#/$defs/"+name.Str] = def
	}
	c.visit(c.root, "#", 0)
	for ref, def := range c.defs {
		c.visit(def, ref, 0)
		if target == "gemini" && c.insists(def, ref, map[string]bool{}) {
			c.fail(ref, "recursion needs an optional property or an array that may be empty")
		}
	}
	if target == "openai-strict" && (c.properties > 5000 || c.values > 1000 || c.characters > 120_000) {
		c.fail("#", "too large for strict mode")
	}
	return c.err
}

type schemaCheck struct {
	schemaRules
	target                         string
	root                           gjson.Result
	defs                           map[string]gjson.Result
	properties, values, characters int
	err                            error
}

func (c *schemaCheck) fail(at, format string, args ...any) {
	c.err = cmp.Or(c.err, fmt.Errorf("%s: %s", at, fmt.Sprintf(format, args...)))
}

func (c *schemaCheck) visit(schema gjson.Result, at string, depth int) {
	s := schema.Map()
	is := func(typ string) bool { return strings.Contains(s["type"].Raw, typ) }
	for keyword := range s {
		if c.keywords != "" && !strings.Contains(" "+c.keywords+" ", " "+keyword+" ") {
			c.fail(at, "%s is not supported", keyword)
		}
	}
	if ref, ok := s["$ref"]; ok && !c.defs[ref.Str].Exists() {
		c.fail(at, "%s leads nowhere", ref.Str)
	}
	if is("array") && !s["items"].Exists() || is("object") && !s["properties"].Exists() {
		c.fail(at, "an array needs items, and an object properties")
	}
	if is("object") {
		depth++
	}
	switch c.target {
	case "openai-strict":
		c.strict(s, at, is("object"), depth)
	case "gemini":
		c.gemini(s, at)
	case "llamacpp":
		if s["maxLength"].Int() >= 2000 || s["anyOf"].Exists() && s["properties"].Exists() {
			c.fail(at, "the grammar fails on a large maxLength, and on properties beside a union")
		}
		if pattern, ok := s["pattern"]; ok && (!strings.HasPrefix(pattern.Str, "^") || !strings.HasSuffix(pattern.Str, "$")) {
			c.fail(at, "a pattern needs ^ and $")
		}
	}

	declared := map[string]bool{}
	for key, sub := range s["properties"].ForEach {
		if declared[key.Str] || c.key != nil && !c.key.MatchString(key.Str) {
			c.fail(at, "the property name %q is repeated or not allowed", key.Str)
		}
		declared[key.Str] = true
		c.properties++
		c.characters += len(key.Str)
		c.visit(sub, at+"/"+key.Str, depth)
	}
	for _, key := range s["required"].Array() {
		if !declared[key.Str] {
			c.fail(at, "%q is required but not defined", key.Str)
		}
	}
	for _, keyword := range []string{"items", "additionalProperties", "anyOf", "oneOf", "allOf"} {
		for _, sub := range s[keyword].Array() {
			if sub.IsObject() {
				c.visit(sub, at+"/"+keyword, depth)
			}
		}
	}
}

func (c *schemaCheck) strict(s map[string]gjson.Result, at string, object bool, depth int) {
	formats := []string{"", "date-time", "date", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
	switch {
	case s["$ref"].Exists() && len(s) > 1:
		c.fail(at, "$ref cannot have siblings")
	case !s["$ref"].Exists() && !s["type"].Exists() && !s["anyOf"].Exists():
		c.fail(at, "a schema must have a type")
	case object && (s["additionalProperties"].Raw != "false" || len(s["required"].Array()) != len(s["properties"].Map())):
		c.fail(at, "an object must be closed, and require every property")
	case depth > 10:
		c.fail(at, "more than 10 levels of nesting")
	case !slices.Contains(formats, s["format"].Str) || lookaround.MatchString(s["pattern"].Str):
		c.fail(at, "unsupported format or pattern")
	}
	values, length := s["enum"].Array(), 0
	for _, v := range values {
		length += len(v.Str)
	}
	if len(values) > 250 && length > 15_000 {
		c.fail(at, "the enum is too long")
	}
	c.values += len(values)
	c.characters += length
}

func (c *schemaCheck) gemini(s map[string]gjson.Result, at string) {
	switch {
	case s["type"].IsArray():
		c.fail(at, "a list of types is unconfirmed")
	case s["$ref"].Exists() && len(s) > 1 && (len(s) > 2 || !s["description"].Exists()):
		c.fail(at, "only a description may stand beside $ref")
	case slices.ContainsFunc(s["enum"].Array(), func(v gjson.Result) bool { return v.Type != gjson.String && v.Type != gjson.Number }):
		c.fail(at, "an enum holds strings and numbers")
	}
}

// insists reports whether s reaches ref by required properties, unions and arrays that cannot be empty.
func (c *schemaCheck) insists(s gjson.Result, ref string, seen map[string]bool) bool {
	next := s.Get("anyOf").Array()
	if to := s.Get("$ref").Str; to == ref {
		return true
	} else if to != "" && !seen[to] {
		seen[to] = true
		next = append(next, c.defs[to])
	}
	if s.Get("minItems").Int() > 0 {
		next = append(next, s.Get("items"))
	}
	properties := s.Get("properties").Map()
	for _, key := range s.Get("required").Array() {
		next = append(next, properties[key.Str])
	}
	return slices.ContainsFunc(next, func(s gjson.Result) bool { return c.insists(s, ref, seen) })
}
