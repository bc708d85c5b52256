package override_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/internal/override"
	"github.com/agentica-go/agentica/ir"
)

// document returns two tools that share a type, as an OpenAPI document would give them.
func document(t testing.TB) *ir.Package {
	t.Helper()
	p, _, err := ir.ReadManifest([]byte(`{"version":1,"tools":[
		{"name":"add","inputSchema":{"type":"object","properties":{"org":{"type":"string"},"body":{"$ref":"#/inputTypes/Pet"}},"required":["org"],"additionalProperties":false}},
		{"name":"put","inputSchema":{"type":"object","properties":{"body":{"$ref":"#/inputTypes/Pet"}}}}],
		"inputTypes":{"Pet":{"type":"object","properties":{"age":{"type":"integer","maximum":30}}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// apply returns the diagnostics, or else each tool's name and the properties that a model sees.
func apply(t testing.TB, text string) string {
	f, err := override.Parse("o.yaml", []byte(text))
	if err != nil {
		return err.Error()
	}
	p := document(t)
	if err := f.Apply(p).Err(); err != nil {
		return err.Error()
	}
	var lines []string
	for _, tool := range p.Tools {
		properties, _ := ir.InputView().Of(tool.Args).Value().Get("properties")
		lines = append(lines, tool.Name+" "+strings.ReplaceAll(ir.JSON(properties), `"`, ""))
	}
	return strings.Join(lines, "\n")
}

const v1 = "version: 1\n"

var cases = []struct{ name, text, want string }{
	{
		"a parameter's change stays with its tool, and comes after its type's",
		v1 + "tools: {add: {parameters: {org: {host: true}, body: {properties: {age: {constrain: {minimum: 2}}}}}}}\ntypes: {Pet: {properties: {age: {description: Years.}}}}",
		"add {body:{type:object,properties:{age:{type:integer,description:Years.,minimum:2,maximum:30}}}}\nput {body:{type:object,properties:{age:{type:integer,description:Years.,maximum:30}}}}",
	},
	{
		"a constraint never loosens, and keeps its digits",
		v1 + "tools: {add: {hide: true}}\ntypes: {Pet: {properties: {age: {constrain: {maximum: 99, minimum: -9007199254740993}}}}}",
		"put {body:{type:object,properties:{age:{type:integer,minimum:-9007199254740993,maximum:30}}}}",
	},
	{"an open object refuses a hidden key", v1 + "tools: {add: {hide: true}, put: {parameters: {body: {hide: true}}}}", "put {body:false}"},
	{"tools can swap names", v1 + "tools: {add: {name: put, hide: true}, put: {name: add}}\ntypes: {Pet: {schema: {type: string}}}", "add {body:{type:string}}"},
	{"BOM, CRLF and anchors", "\ufeffversion: 1\r\ntools:\r\n  add: &gone\r\n    hide: true\r\n  put: *gone\r\n", ""},
	{"a required parameter cannot be hidden", v1 + "tools: {add: {parameters: {org: {hide: true}}}}", `o.yaml:2:28: "org" is required`},
	{"no version", "tools: {}", "o.yaml:1:1: the file has no version"},
	{"a later version", "version: 2", `o.yaml:1:10: this release cannot read version "2"`},
	{"an empty file", "", "o.yaml: "},
	{"two documents", v1 + "---\n" + v1, "o.yaml: want one YAML document, found 2"},
	{"bad syntax", v1 + "tools: [", "o.yaml: "},
	{"an unknown key", v1 + "tools:\n  add: {hidden: true}", `o.yaml:3:9: unknown key "hidden"`},
	{"a repeated key", v1 + "tools:\n  add: {}\n  add: {}", `o.yaml:4:3: "add" stands twice`},
	{"a flag that is text", v1 + "tools: {add: {hide: yes}}", "o.yaml:2:21: want true or false"},
	{"an unknown keyword", v1 + "types: {Pet: {constrain: {max: 1}}}", `o.yaml:2:26: "max" is not a JSON Schema keyword`},
	{"an alias inside its anchor", v1 + "types: {Pet: &a {properties: {age: *a}}}", "o.yaml:"},
}

func TestFiles(t *testing.T) {
	for _, c := range cases {
		got := apply(t, c.text)
		if got != c.want && (!strings.HasPrefix(c.want, "o.yaml") || !strings.HasPrefix(got, c.want)) {
			t.Errorf("%s:\ngot  %.500s\nwant %s", c.name, got, c.want)
		}
	}
}

func ExampleConstrain() {
	limit, _ := ir.ParseSchema([]byte(`{"minimum":1,"maximum":1000}`))
	s, _ := override.Constrain(ir.Builtin(ir.GoUint, 8, "uint8"), limit)
	fmt.Println(ir.JSON(s.Value()))
	// Output: {"type":"integer","minimum":1,"maximum":255}
}

func FuzzFile(f *testing.F) {
	for _, c := range cases[:len(cases)-1] {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if first, second := apply(t, text), apply(t, text); first != second {
			t.Errorf("two runs differ:\n%s\n%s", first, second)
		}
	})
}
