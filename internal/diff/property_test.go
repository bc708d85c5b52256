package diff_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/agentica-go/agentica/internal/diff"
	"github.com/agentica-go/agentica/internal/finding"
	"github.com/agentica-go/agentica/ir"
)

// The judge in these tests is jsonschema/v6 on the schemas' own text. Schemas and
// values draw on one small stock of keys and numbers, so that they often meet.

func TestCompatibleChangesKeepArgumentsValid(t *testing.T) { property(t, "inputSchema", 10000) }

func TestCompatibleChangesKeepPromisesAboutResults(t *testing.T) { property(t, "outputSchema", 5000) }

func property(t *testing.T, side string, rounds int) {
	var passed, refuted, values int
	for seed := range uint64(rounds) {
		switch n, called := trial(t, side, seed); {
		case called == diff.Compatible && n > 0:
			passed, values = passed+1, values+n
		case called == diff.Breaking:
			refuted++
		}
	}
	t.Logf("%d changes: %d called compatible and tried on %d valid values; %d called breaking", rounds, passed, values, refuted)
	if passed < rounds/10 || refuted < rounds/10 {
		t.Error("too few changes of one class for the test to mean much")
	}
}

// trial changes a random schema. Unless that is called breaking, it returns how many valid values it tried.
func trial(t *testing.T, side string, seed uint64) (tried int, called diff.Class) {
	g := generator{rand.New(rand.NewPCG(seed, 8)), side == "outputSchema"}
	root := g.schema(3, false)
	if strings.Contains(text(root), "$ref") {
		root["$defs"] = object{"A": g.schema(2, false)}
	}
	before := text(root)
	for range 1 + g.IntN(4)/3 {
		g.mutate(root)
	}
	if strings.Contains(text(root), "$ref") && root["$defs"] == nil {
		root["$defs"] = object{"A": object{"type": "string"}}
	}
	after := text(root)
	changes := diff.Packages(list(t, side, before), list(t, side, after), diff.Options{})
	if before == after && changes != nil {
		t.Fatalf("seed %d: %s differs from itself: %v", seed, before, changes)
	}
	has := func(class diff.Class) bool {
		return slices.ContainsFunc(changes, func(f finding.Finding) bool { return f.Kind == string(class) })
	}
	if has(diff.Breaking) {
		return 0, diff.Breaking
	}
	if before == after {
		return 0, ""
	}
	called = diff.Wording
	if has(diff.Compatible) {
		called = diff.Compatible
	}
	narrow, wide := compile(t, before), compile(t, after)
	if g.results {
		narrow, wide = wide, narrow
	}
	for range 150 {
		v := g.value(3)
		fits := narrow.Validate(v) == nil
		if fits {
			tried++
		}
		// Where only wording changed, the two must agree both ways.
		if (fits || called == diff.Wording) && (wide.Validate(v) == nil) != fits {
			t.Fatalf("seed %d: the versions disagree on %s\nbefore: %s\nafter:  %s\nchanges: %v", seed, text(v), before, after, changes)
		}
	}
	return tried, called
}

type object = map[string]any

func text(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func list(t *testing.T, side, schema string) *ir.Package {
	t.Helper()
	other := ""
	if side == "outputSchema" {
		other = `"inputSchema":{},`
	}
	p, warnings, err := ir.ReadManifest(fmt.Appendf(nil, `[{"name":"t",%s%q:%s}]`, other, side, schema))
	if err != nil || warnings != nil {
		t.Fatal(schema, err, warnings)
	}
	return p
}

func compile(t *testing.T, schema string) *jsonschema.Schema {
	c := jsonschema.NewCompiler()
	c.AssertFormat()
	v, err := jsonschema.UnmarshalJSON(strings.NewReader(schema))
	if err == nil {
		err = c.AddResource("test:///schema", v)
	}
	if err != nil {
		t.Fatal(err)
	}
	return c.MustCompile("test:///schema")
}

type generator struct {
	*rand.Rand
	// results leaves out what a reader of results does not rely on: closed objects and oneOf.
	results bool
}

func (g generator) pick(from ...any) any { return from[g.IntN(len(from))] }

func (g generator) key() string { return g.pick("a", "b", "c").(string) }

func (g generator) value(depth int) any {
	switch n := g.IntN(5); {
	case depth > 0 && n < 2:
		o := object{}
		for range g.IntN(4) {
			o[g.key()] = g.value(depth - 1 - g.IntN(2))
		}
		return o
	case depth > 0 && n == 2:
		items := []any{}
		for range g.IntN(4) {
			items = append(items, g.value(depth-1-g.IntN(2)))
		}
		return items
	}
	return g.pick(nil, true, "", "x", "y", "xy", "2020-01-01", -1, 0, 1, 2, 3, 4, 1.5)
}

// schema makes one that refers to named types only inside a value, where a cycle ends.
func (g generator) schema(depth int, inside bool) object {
	s := object{}
	if inside && g.IntN(6) == 0 {
		if s["$ref"] = "#/$defs/A"; g.IntN(4) > 0 {
			return s
		}
	}
	kind := g.pick("object", "object", "array", "string", "integer", "number", "union", "any").(string)
	if kind != "union" && kind != "any" && g.IntN(5) > 0 {
		s["type"] = g.pick(kind, kind, kind, []any{kind, "null"}, []any{kind, "boolean"})
	}
	for range g.IntN(3) + 1 {
		g.keyword(s, kind, depth, inside)
	}
	return s
}

var keywords = map[string][]any{
	"object": {
		"properties", "properties", "properties", "properties", "required", "required", "additionalProperties", "additionalProperties",
		"minProperties", "maxProperties", "propertyNames", "patternProperties", "dependentSchemas", "dependentRequired", "unevaluatedProperties",
	},
	"array":   {"items", "items", "items", "prefixItems", "minItems", "maxItems", "uniqueItems", "contains", "maxContains", "unevaluatedItems"},
	"string":  {"minLength", "maxLength", "pattern", "format", "enum"},
	"integer": {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "enum"},
	"number":  {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"},
	"union":   {"anyOf", "anyOf", "oneOf", "oneOf", "tagged", "allOf"},
	"any":     {"type", "type", "enum", "const", "description", "not", "if", "else"},
}

func (g generator) keyword(s object, kind string, depth int, inside bool) {
	sub := func(inside bool) any {
		if depth <= 0 {
			return g.pick(object{}, object{"type": "string"}, object{"type": "integer"}, object{"type": "null"}, object{"const": "x"})
		}
		return g.schema(depth-1, inside)
	}
	name := g.pick(keywords[kind]...).(string)
	if g.results && name == "oneOf" {
		name = "anyOf"
	}
	switch name {
	case "properties", "patternProperties", "dependentSchemas":
		members, _ := s[name].(object)
		if members == nil {
			members = object{}
		}
		if members[g.key()], s[name] = sub(inside || name != "dependentSchemas"), members; g.IntN(15) == 0 && !g.results {
			members[g.key()] = false
		}
	case "additionalProperties", "unevaluatedProperties", "unevaluatedItems", "items", "contains":
		if s[name] = sub(true); g.IntN(2) == 0 && !g.results {
			s[name] = false
		}
	case "propertyNames":
		s[name] = g.pick(object{"enum": []any{"a", "b"}}, object{"const": "a"}, object{"type": "string", "pattern": "[bc]"})
	case "anyOf", "oneOf", "allOf", "prefixItems":
		items, _ := s[name].([]any)
		for first := true; first || len(items) < 2; first = false {
			items = slices.Insert(items, g.IntN(len(items)+1), sub(inside || name == "prefixItems"))
		}
		s[name] = items
	case "tagged":
		variant := func(tag string) any {
			return object{"type": "object", "properties": object{"a": object{"const": tag}, "b": sub(true)}, "required": []any{"a"}}
		}
		s[map[bool]string{true: "anyOf", false: "oneOf"}[g.results]] = []any{variant("x"), variant("y")}
	case "if":
		s["if"], s["then"] = sub(inside), sub(inside)
	case "not", "else":
		s[name] = sub(inside)
	case "required":
		s[name] = g.pick([]any{g.key()}, []any{"a", "b"})
	case "dependentRequired":
		s[name] = object{g.key(): []any{g.key()}}
	case "type":
		s[name] = g.pick("string", "integer", "number", "object", "null", []any{"string", "integer"}, []any{"object", "null"})
	case "enum":
		s[name] = g.pick([]any{"x"}, []any{"x", "y"}, []any{"x", "y", nil}, []any{1, 2}, []any{1, 2, 1.5, "x"})
	case "const":
		s[name] = g.value(0)
	case "pattern", "description":
		s[name] = g.pick("^x", "y", "^.$")
	case "format":
		s[name] = g.pick("date", "colour")
	case "uniqueItems":
		s[name] = g.IntN(2) == 0
	case "multipleOf":
		s[name] = g.pick(0.5, 1, 2, 3, 4)
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		s[name] = g.pick(0, 1, 1.5, 2, 3)
	default:
		s[name] = g.IntN(4)
	}
}

// mutate makes one change somewhere in a schema.
func (g generator) mutate(root object) {
	var all []object
	var collect func(v any, isSchema bool)
	collect = func(v any, isSchema bool) {
		switch v := v.(type) {
		case []any:
			for _, item := range v {
				collect(item, true)
			}
		case object:
			if isSchema {
				all = append(all, v)
			}
			for _, key := range sortedKeys(v) {
				collect(v[key], !isSchema || !slices.Contains([]string{"properties", "patternProperties", "dependentSchemas", "dependentRequired", "$defs"}, key))
			}
		}
	}
	collect(root, true)
	s := all[g.IntN(len(all))]
	keys := slices.DeleteFunc(sortedKeys(s), func(key string) bool { return key == "$defs" })
	key := ""
	if len(keys) > 0 {
		key = keys[g.IntN(len(keys))]
	}
	items, _ := s[key].([]any)
	members, _ := s["properties"].(object)
	switch n := g.IntN(12); {
	case n < 3:
		delete(s, key)
	case n < 5 && len(items) > 1:
		i := g.IntN(len(items))
		s[key] = slices.Delete(items, i, i+1)
	case n == 5 && members != nil:
		delete(members, g.key())
	case n == 6 && !g.results && (key == "anyOf" || key == "oneOf"):
		delete(s, key)
		s[map[string]string{"anyOf": "oneOf", "oneOf": "anyOf"}[key]] = items
	case n == 7: // the schema becomes one variant of a union
		inner := object{}
		for _, key := range keys {
			inner[key] = s[key]
			delete(s, key)
		}
		if s["anyOf"] = []any{inner, g.schema(1, false)}; !g.results && g.IntN(2) == 0 {
			s["oneOf"] = s["anyOf"]
			delete(s, "anyOf")
		}
	default:
		kinds := []any{"any"}
		for _, kind := range []string{"object", "array", "string", "integer", "union"} {
			if slices.Contains(keywords[kind], any(key)) || s["type"] == kind {
				kinds = append(kinds, kind, kind, kind)
			}
		}
		g.keyword(s, g.pick(kinds...).(string), 1, false)
	}
}

func sortedKeys(o object) []string { return slices.Sorted(maps.Keys(o)) }
