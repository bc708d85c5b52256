package emit_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/validate"
)

// dice writes random schemas and values from a vocabulary so small that they often fit.
type dice struct{ *rand.Rand }

func (d dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d dice) list(most int, item func(i int) string) string {
	items := make([]string, d.IntN(most+1))
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, ",")
}

func (d dice) value(depth int) string {
	switch n := d.IntN(8); {
	case depth > 0 && n < 3:
		skip := d.IntN(2)
		return "{" + d.list(2, func(i int) string { return fmt.Sprintf(`"%c":%s`, 'a'+i+skip, d.value(depth-1)) }) + "}"
	case depth > 0 && n == 3:
		return "[" + d.list(3, func(int) string { return d.value(depth - 1) }) + "]"
	}
	return d.pick(`null`, `true`, `0`, `1`, `1.0`, `2.5`, `-3`, `1e30`, `""`, `"a"`, `"b"`, `"éa"`)
}

func (d dice) schema(depth int) string {
	sub := func() string { return d.schema(depth - 1) }
	keywords := map[string]func() string{
		"type": func() string {
			return d.pick(`"object"`, `"object"`, `"array"`, `"string"`, `"integer"`, `"number"`, `"null"`, `["string","null"]`, `["object","integer"]`)
		},
		"nullable":  func() string { return "true" },
		"enum":      func() string { return "[" + d.value(1) + `,"a",1]` },
		"minimum":   func() string { return d.pick("0", "0.5", "-3") },
		"maximum":   func() string { return d.pick("1", "2.5", "1e30") },
		"maxLength": func() string { return "1" },
		"pattern":   func() string { return `"^a"` },
		"minItems":  func() string { return "1" },
		"required":  func() string { return d.pick(`["a"]`, `["b"]`) },
		"$ref":      func() string { return d.pick(`"#/$defs/A"`, `"#/$defs/B"`) },
	}
	order := []string{"type", "type", "type", "type", "nullable", "enum", "minimum", "maximum", "maxLength", "pattern", "minItems", "required", "$ref"}
	if depth > 0 {
		union := func() string { return "[" + sub() + "," + sub() + "]" }
		tagged := func(tag string) string {
			return `{"type":"object","required":["a"],"properties":{"a":{"const":"` + tag + `"},"b":` + sub() + `}}`
		}
		keywords["properties"] = func() string { return `{"a":` + sub() + `,"b":` + sub() + `}` }
		keywords["additionalProperties"] = func() string { return d.pick("false", sub()) }
		keywords["items"], keywords["propertyNames"], keywords["not"] = sub, sub, sub
		keywords["allOf"], keywords["anyOf"] = union, union
		keywords["oneOf"] = func() string { return d.pick(union(), "["+sub()+"]", "["+tagged("a")+","+tagged("b")+"]") }
		keywords["uniqueItems"] = func() string { return "true" }
		order = append(order, "properties", "properties", "properties", "additionalProperties", "items", "items", "propertyNames", "not", "allOf", "anyOf", "anyOf", "oneOf", "oneOf", "uniqueItems")
	}
	var members []string
	for range d.IntN(4) {
		if key := d.pick(order...); keywords[key] != nil {
			members = append(members, `"`+key+`":`+keywords[key]())
			delete(keywords, key)
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

func TestRandomSchemas(t *testing.T) {
	d := dice{rand.New(rand.NewPCG(7, 11))}
	var schemas []*ir.Schema
	var values [][]string
	for len(schemas) < 300 {
		text := `{"$defs":{"A":` + d.schema(2) + `,"B":` + d.schema(1) + `},"anyOf":[` + d.schema(3) + `]}`
		s, err := ir.ParseSchema([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		texts := make([]string, 60)
		for i := range texts {
			texts[i] = d.value(3)
		}
		schemas, values = append(schemas, s), append(values, texts)
	}
	accepted := 0
	for i, verdicts := range decide(t, schemas, values) {
		schema := validate.NewSchema(schemas[i])
		for j, got := range verdicts {
			_, want := schema.Check(values[i][j], validate.Options{Exact: true})
			if got.Valid != (want == nil) || got.Problem != "" {
				t.Errorf("%s\non %s: got %+v, want %v", schema.JSON(), values[i][j], got, want)
				break
			}
			if got.Valid {
				accepted++
			}
		}
	}
	if total := len(schemas) * len(values[0]); accepted < total/5 || accepted > total*4/5 {
		t.Errorf("%d of %d values are valid, which tests too little", accepted, total)
	}
}

func TestTextStaysText(t *testing.T) {
	const hostile = "*/ ` \" \\ \r\n+build ignore\n//go:generate echo\n\ufeff\x00 \u2028 func init() { panic(0) }"
	text := ir.JSON(hostile)
	s, err := ir.ParseSchema([]byte(`{"type":"object","description":` + text + `,"required":["-"],"properties":{
		"-":{"description":"+build ignore","$ref":"#/$defs/` + "`*" + `"}, "type":{"properties":{` + text + `:{"type":"integer"}}}},
		"$defs":{"` + "`*" + `":{"type":"string","enum":[` + text + `,"+","-"]}}}`))
	if err != nil {
		t.Fatal(err)
	}
	got := decide(t, []*ir.Schema{s}, [][]string{{`{"-":` + text + `}`, `{"-":"+","type":{` + text + `:"x"}}`}})[0]
	if want := []verdict{{Valid: true}, {}}; fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v", got)
	}
}
