package dialect_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/agentica-go/agentica/runtime/dialect"
)

func Example() {
	schema, err := dialect.OpenAIStrict.Lower(`{"type":"object","properties":{"title":{"type":"string","minLength":1}}}`)
	if err != nil {
		panic(err)
	}
	fmt.Println(schema.JSON)
	fmt.Println(schema.Notes)
	fmt.Println(schema.RestoreArgs(`{"title":null}`))
	// Output:
	// {"type":"object","properties":{"title":{"type":["string","null"],"description":"(minLength: 1)"}},"required":["title"],"additionalProperties":false}
	// [title: minLength moves to the description]
	// {}
}

func lower(t testing.TB, target dialect.Target, schema string) *dialect.Schema {
	t.Helper()
	lowered, err := target.Lower(schema)
	if err != nil {
		t.Fatalf("%s: %v\n%s", target, err, schema)
	}
	return lowered
}

// holding returns arguments with the one required property v.
func holding(schema string) string {
	return `{"type":"object","properties":{"v":` + schema + `},"required":["v"]}`
}

func TestLowerValue(t *testing.T) {
	const tree = `{"type":"object","properties":{"next":{"$ref":"#/properties/v"}},"required":["next"]}`
	for _, test := range []struct {
		target       dialect.Target
		schema, want string
	}{
		{dialect.OpenAI, `{"type":"integer","format":"int64","minimum":-9223372036854775808,"maximum":9223372036854775807}`, `{"type":"integer"}`},
		{dialect.OpenAI, `{"type":"integer","minimum":0,"maximum":4294967295}`, `{"type":"integer","minimum":0}`},
		{dialect.OpenAI, `{"type":"integer","minimum":-128,"maximum":9007199254740993}`, `{"type":"integer","minimum":-128,"maximum":9007199254740993}`},
		{dialect.OpenAI, `{"type":"array"}`, `{"type":"array","items":{}}`},
		{dialect.OpenAI, `{"const":"a"}`, `{"type":"string","enum":["a"]}`},
		{dialect.OpenAI, `{"enum":["a",1,null]}`, `{"anyOf":[{"type":"string","enum":["a"]},{"type":"integer","enum":[1]},{"type":"null"}]}`},
		{dialect.OpenAI, `{"type":"string","not":{"const":"a"},"x-go":1}`, `{"type":"string","description":"(not: {\"const\":\"a\"})"}`},
		{dialect.OpenAI, `{"allOf":[{"type":"number","minimum":1},{"type":"integer","minimum":2,"description":"N"}]}`, `{"type":"integer","description":"N","minimum":2}`},
		{dialect.OpenAI, `{"allOf":[{"pattern":"a"},{"pattern":"b"}]}`, `{"type":"string","description":"(pattern: /b/)","pattern":"a"}`},
		{
			dialect.OpenAI, `{"type":"object","properties":{"a":{"type":"string"},"b":{"type":"string"}},"oneOf":[{"required":["a"]},{"required":["b"]}]}`,
			`{"type":"object","description":"Give one of these sets of properties: {a} or {b}.","properties":{"a":{"type":"string"},"b":{"type":"string"}}}`,
		},
		{dialect.Anthropic, `{"type":"number","minimum":0,"exclusiveMinimum":true}`, `{"type":"number","exclusiveMinimum":0}`},
		{dialect.OpenAIStrict, `{"oneOf":[{"type":"string"},{"type":"boolean"}],"default":true}`, `{"description":"(default: true)","anyOf":[{"type":"string"},{"type":"boolean"}]}`},
		{dialect.OpenAIStrict, `{"type":"string","pattern":"^(?!\\d)","format":"uri"}`, `{"type":"string","description":"(format: \"uri\", pattern: /^(?!\\d)/)"}`},
		{dialect.Gemini, `{"type":["number","null"],"exclusiveMinimum":0,"maximum":5}`, `{"description":"(exclusiveMinimum: 0)","anyOf":[{"type":"number","maximum":5},{"type":"null"}]}`},
		{dialect.Gemini, tree, `{"type":"object","properties":{"next":{"$ref":"#/$defs/v"}},"required":["next"]}`},
		{dialect.Ollama, `{"type":"object","additionalProperties":{"type":"integer"}}`, `{"type":"object","description":"(additionalProperties: {\"type\":\"integer\"})","properties":{}}`},
		{
			dialect.Ollama, `{"type":"array","items":{"$ref":"#/properties/v"}}`,
			`{"type":"array","items":{"type":"array","items":{"type":"array","description":"Has the same form as the v that holds it.","items":{}}}}`,
		},
		{dialect.LlamaCpp, `{"type":"string","minLength":1,"maxLength":2000}`, `{"type":"string","description":"(maxLength: 2000)","minLength":1}`},
		{dialect.LlamaCpp, `{"type":"object"}`, `{"type":"object","properties":{},"additionalProperties":true}`},
	} {
		lowered := lower(t, test.target, holding(test.schema))
		if got := gjson.Get(lowered.JSON, "properties.v").Raw; got != test.want {
			t.Errorf("%s: %s\n got %s\nwant %s", test.target, test.schema, got, test.want)
		}
		checkRules(t, test.target, lowered)
	}
}

func TestRootUnionBecomesOneObject(t *testing.T) {
	const schema = `{"oneOf":[
		{"type":"object","properties":{"kind":{"const":"card"},"number":{"type":"string"}},"required":["kind","number"]},
		{"type":"object","properties":{"kind":{"const":"cash"},"tip":{"type":"integer"}},"required":["kind"]}]}`
	const forms = `Give one of these sets of properties: {kind: "card", number} or {kind: "cash", tip?}.`
	for _, target := range dialect.Targets() {
		lowered := lower(t, target, schema)
		checkRules(t, target, lowered)
		if got := gjson.Get(lowered.JSON, "description").Str + lowered.Describe(""); got != forms {
			t.Errorf("%s says %q", target, got)
		}
		if lowered.Notes[0].Kind != dialect.Refused {
			t.Errorf("%s notes %v", target, lowered.Notes)
		}
	}
}

func TestFallBackFromStrict(t *testing.T) {
	deep := `{"type":"string"}`
	for range 10 {
		deep = holding(deep)
	}
	values := make([]string, 1001)
	for i := range values {
		values[i] = fmt.Sprint(i)
	}
	for schema, want := range map[string]string{
		`{}`:                "v: takes any value",
		`{"type":"object"}`: "v: takes any keys",
		`{"type":"array","items":{"type":"object","additionalProperties":{"type":"string"}}}`:                      "v[]: takes any keys",
		`{"anyOf":[{"properties":{"a":{"type":"string"}}},{"properties":{"a":{"type":"null"}},"required":["a"]}]}`: "null or absent",
		`{"enum":["a\"b"]}`: "has a quote",
		deep:                "has 11 levels of nesting",
		`{"enum":[` + strings.Join(values, ",") + `]}`: "has 1001 enum values",
	} {
		lowered := lower(t, dialect.OpenAIStrict, holding(schema))
		if note := lowered.Notes[0]; lowered.Strict || note.Kind != dialect.NotStrict || !strings.Contains(note.String(), want) {
			t.Errorf("got %v, want the reason %q", lowered.Notes, want)
		}
		if plain := lower(t, dialect.OpenAI, holding(schema)); lowered.JSON != plain.JSON {
			t.Errorf("fell back to %s, want %s", lowered.JSON, plain.JSON)
		}
	}
}

func TestRestoreArgs(t *testing.T) {
	const schema = `{"type":"object","properties":{
		"page[size]":{"type":"integer"}, "page_size":{"type":"string"}, "note":{"type":["string","null"]},
		"inner":{"type":"object","properties":{"$top":{"type":"integer"}}}}}`
	size := gjson.Get(lower(t, dialect.Gemini, schema).JSON, "properties.@keys.0").Str
	for _, test := range []struct {
		target     dialect.Target
		args, want string
	}{
		{dialect.Gemini, `{"` + size + `":9007199254740993,"page_size":"a"}`, `{"page[size]":9007199254740993,"page_size":"a"}`},
		{dialect.Gemini, `{ "page[size]": 1 }`, `{ "page[size]": 1 }`},
		{dialect.Gemini, "```json\n{'inner': {'top': 1,},}\n```", `{"inner":{"$top":1}}`},
		{dialect.Gemini, `{"inner":"{\"top\":1}","note":"{\"top\":1}"}`, `{"inner":{"$top":1},"note":"{\"top\":1}"}`},
		{dialect.Gemini, `{"inner":{"top":1,"$top":2}}`, `{"inner":{"$top":1,"$top":2}}`}, // for validation to refuse
		{dialect.Gemini, `{"inner":{"top":1},"note":"cut o`, `{"inner":{"top":1},"note":"cut o`},
		{dialect.Gemini, `{"inner":{"top":1}}{}`, `{"inner":{"top":1}}{}`},
		{dialect.OpenAIStrict, `{"page[size]":null,"note":null,"inner":{"$top":null}}`, `{"inner":{}}`},
		{dialect.OpenAIStrict, `{"note":"__null__","page_size":"__null__"}`, `{"note":null,"page_size":"__null__"}`},
	} {
		if got := lower(t, test.target, schema).RestoreArgs(test.args); got != test.want {
			t.Errorf("%s: %s\n got %s\nwant %s", test.target, test.args, got, test.want)
		}
	}
}

func TestExplicitNullPicksItsVariant(t *testing.T) {
	lowered := lower(t, dialect.OpenAIStrict, holding(`{"anyOf":[
		{"properties":{"a":{"type":"string"}},"required":["a"]},
		{"properties":{"a":{"type":["integer","null"]}}}]}`))
	if got := lowered.RestoreArgs(`{"v":{"a":"__null__"}}`); got != `{"v":{"a":null}}` {
		t.Errorf("got %s", got)
	}
}

func TestToolNames(t *testing.T) {
	long := strings.Repeat("n", 200)
	own := []string{"a/b", "a b", "a_b", "", "日本語", "中文", "1st", long + "1", long + "2"}
	for _, target := range dialect.Targets() {
		names := target.ToolNames(own)
		var lowered []string
		for _, name := range append(slices.Clone(own), names.Lower("a/b")) { // the last comes late, and wants a taken name
			wire := names.Add(name)
			if err := checkName(target, wire); err != nil || slices.Contains(lowered, wire) || names.Restore(wire) != name {
				t.Errorf("%s: %q became %q: %v", target, name, wire, err)
			}
			lowered = append(lowered, wire)
		}
		if lowered[2] != "a_b" {
			t.Errorf("%s changed an allowed name to %q", target, lowered[2])
		}
	}
}

func TestUnusableSchemas(t *testing.T) {
	for _, schema := range []string{`{`, `[]`, `false`, `{"type":"string"}`} {
		if _, err := dialect.OpenAI.Lower(schema); err == nil {
			t.Errorf("lowered %s", schema)
		}
	}
	if _, err := dialect.Target("claude").Lower(`{}`); err == nil {
		t.Error("lowered for an unknown target")
	}
}

// Types that double at each level, or multiply when merged, must not blow up.
func TestSizeStaysInProportion(t *testing.T) {
	var defs []string
	const levels = 40
	for i := range levels {
		next := fmt.Sprintf(`{"$ref":"#/$defs/T%d"}`, i+1)
		defs = append(defs, fmt.Sprintf(`"T%d":{"type":"object","properties":{"a":%s,"b":%[2]s}}`, i, next))
	}
	schema := fmt.Sprintf(`{"$ref":"#/$defs/T0","$defs":{%s,"T%d":{"type":"string"}}}`, strings.Join(defs, ","), levels)
	for _, target := range dialect.Targets() {
		lowered := lower(t, target, schema)
		checkRules(t, target, lowered)
		if len(lowered.JSON) > 64<<10 {
			t.Errorf("%s: %d bytes from %d", target, len(lowered.JSON), len(schema))
		}
	}
}
