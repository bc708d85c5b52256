package openapi_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/validate"
)

// withBody returns a document whose one operation takes and returns a schema. In it, @ starts a component's name.
func withBody(version, schema, components string) string {
	return strings.ReplaceAll(fmt.Sprintf(`openapi: %s
paths:
  /a:
    post:
      requestBody: {required: true, content: {application/json: {schema: %s}}}
      responses: {200: {content: {application/json: {schema: %[2]s}}}}
components: {schemas: {%s}}`, version, schema, components), "@", "#/components/schemas/")
}

const pets = `Pet: {properties: {kind: {type: string}}, discriminator: {propertyName: kind}},
  Cat: {allOf: [{$ref: "@Pet"}, {properties: {lives: {type: integer}}}]},
  Dog: {allOf: [{$ref: "@Pet"}, {required: [bark]}]}`

// Values in a list are parted by spaces.
var schemaCases = []struct{ name, schema, components, valid, invalid, shows string }{
	{name: "nullable enum", schema: "{type: string, nullable: true, enum: [a]}", valid: `"a" null`, invalid: `"b"`},
	{name: "nullable reference", schema: `{nullable: true, allOf: [{$ref: "@A"}]}`, components: "A: {type: boolean}", valid: "true null", invalid: "1"},
	{name: "null variant", schema: `{oneOf: [{type: "null"}, {$ref: "@A"}]}`, components: "A: {type: boolean}", shows: `{"type":["boolean","null"]}`},
	{name: "null constant and default", schema: "{properties: {z: {const: null}, a: {type: string, nullable: true, default: null}}}",
		shows: `{"z":{"type":"null","const":null},"a":{"type":["string","null"],"default":null}}`},
	{name: "boolean bounds", schema: "{type: number, minimum: 0, exclusiveMinimum: true}", valid: "0.5", invalid: "0", shows: `"exclusiveMinimum":0`},
	{name: "exact integers", schema: "{type: integer, maximum: 9007199254740993}", valid: "9007199254740993", invalid: "9007199254740994 -9223372036854775809"},
	{name: "int32", schema: "{type: integer, format: int32}", valid: "2147483647", invalid: "2147483648"},
	{name: "stated bound beyond the format", schema: "{type: integer, format: int32, maximum: 4294967295}", valid: "4294967295"},
	{name: "enum of the wrong type", schema: `{type: integer, enum: ["1", "2"], default: "2"}`, shows: `{"type":"integer","enum":[1,2],"default":2}`},
	{name: "enum on a list", schema: "{type: array, items: {type: string}, enum: [a]}", valid: `["a"]`, invalid: `["b"]`},
	{name: "impossible default", schema: "{type: string, enum: [a], default: b}", shows: `{"type":"string","enum":["a"]}`},
	{name: "required on a property", schema: "{properties: {a: {type: string, required: true}}}", invalid: "{} 1"},
	{name: "lookahead", schema: `{type: string, pattern: "^(?!a)"}`, valid: `"a"`, shows: "Must match ^(?!a)"},
	{name: "pattern in slashes", schema: `{type: string, pattern: "/^a+$/"}`, valid: `"aa"`, invalid: `"b"`},
	{name: "described constants", schema: "{oneOf: [{const: 1, title: Low}, {const: 2, title: High}]}", shows: `"description":"1: Low\n2: High","enum":[1,2]`},
	{name: "closed parts", schema: `{allOf: [{$ref: "@A"}, {properties: {b: {}}, required: [a]}]}`,
		components: "A: {properties: {a: {type: string}}, additionalProperties: false}", valid: `{"a":"","b":1}`, invalid: `{"b":1} {"a":"","c":1}`},
	{name: "tightest bounds", schema: "{allOf: [{type: number, minimum: 1, maximum: 9}, {type: integer, minimum: 3, maximum: 20}]}",
		shows: `{"type":"integer","minimum":3,"maximum":9}`},
	{name: "two patterns", schema: "{allOf: [{type: string, pattern: a}, {pattern: b}]}", valid: `"ab"`, invalid: `"a" "b"`},
	{name: "overlapping oneOf", schema: "{oneOf: [{properties: {a: {type: string}}}, {properties: {b: {type: string}}}]}", valid: `{"a":""} {}`, invalid: `{"a":1,"b":1}`},
	{name: "exclusive properties", schema: "{properties: {a: {}, b: {}}, oneOf: [{required: [a]}, {required: [b]}]}", valid: `{"a":1}`, invalid: `{} {"a":1,"b":1}`},
	{name: "properties beside a union", schema: "{required: [id], properties: {id: {type: string}}, anyOf: [{properties: {a: {type: string}}, additionalProperties: false}, {required: [b]}]}",
		valid: `{"id":"","a":""} {"id":"","b":1}`, invalid: `{"a":""} {"id":"","c":1}`},
	{name: "mapping", schema: `{oneOf: [{$ref: "@Cat"}, {$ref: "@Dog"}], discriminator: {propertyName: kind, mapping: {cat: "@Cat", kitten: Cat}}}`, components: pets,
		valid: `{"kind":"kitten"} {"kind":"Dog","bark":1}`, invalid: `{} {"kind":"Cat"} {"kind":"cat","lives":"x"} {"kind":"Dog"}`, shows: `"oneOf"`},
	{name: "heirs", schema: `{$ref: "@Pet"}`, components: pets, valid: `{"kind":"Cat","lives":9} {"kind":"Pet"}`, invalid: `{"kind":"Dog"}`},
	{name: "parent that lists its heirs", schema: `{$ref: "@Pet"}`, components: strings.Replace(pets, "discriminator", `oneOf: [{$ref: "@Cat"}, {$ref: "@Dog"}], discriminator`, 1),
		valid: `{"kind":"Cat"}`, invalid: `{"kind":"Dog"} {"kind":"Pet"}`},
	{name: "own tag before name", schema: `{oneOf: [{$ref: "@A"}, {$ref: "@B"}], discriminator: {propertyName: t}}`,
		components: "A: {properties: {t: {enum: [a]}}}, B: {properties: {t: {const: b}}}", valid: `{"t":"a"} {"t":"b"}`, invalid: `{"t":"A"}`},
	{name: "recursion through a merge", schema: `{$ref: "@A"}`,
		components: `A: {properties: {n: {type: string}, next: {allOf: [{$ref: "@A"}, {required: [n]}]}}}`,
		valid:      `{"next":{"n":"","next":{"n":""}}}`, invalid: `{"next":{"n":"","next":{}}} {"next":{"n":"","next":{"n":1}}}`},
	{name: "two recursive parts", schema: `{allOf: [{$ref: "@A"}, {$ref: "@B"}]}`,
		components: `A: {properties: {x: {$ref: "@A"}, a: {type: string}}}, B: {properties: {x: {$ref: "@B"}}}`, valid: `{"x":{"x":{"a":""}}}`, invalid: `{"x":{"x":{"a":1}}}`},
	{name: "pasted $defs and anchors", schema: `{$defs: {B: {type: boolean}, C: {$anchor: c, type: string}}, properties: {b: {$ref: "#/$defs/B"}, c: {$ref: "#c"}}}`,
		shows: `{"b":{"type":"boolean"},"c":{"type":"string"}}`},
}

func TestSchemas(t *testing.T) {
	for _, c := range schemaCases {
		t.Run(c.name, func(t *testing.T) {
			p, _ := parse(t, withBody("3.1.0", c.schema, c.components))
			schema := validate.NewSchema(ir.InputView().Of(p.Tools[0].Args))
			wantText(t, schema.JSON(), c.shows)
			for valid, values := range map[bool]string{true: c.valid, false: c.invalid} {
				for value := range strings.FieldsSeq(values) {
					if _, err := schema.Check(`{"body":`+value+`}`, validate.Options{Exact: true}); (err == nil) != valid {
						t.Errorf("%s: got %v from %s", value, err, schema.JSON())
					}
				}
			}
		})
	}
}

func TestReadOnlyAndWriteOnly(t *testing.T) {
	p, _ := parse(t, withBody("3.0.3", `{$ref: "@User", type: string}`,
		`ID: {type: string}, User: {required: [id, pin], properties: {id: {allOf: [{$ref: "@ID"}], readOnly: true}, pin: {type: string, writeOnly: true}}}`))
	wantText(t, ir.JSON(ir.InputView().Of(p.Tools[0].Args).Value()), `"properties":{"pin":{"type":"string"}},"required":["pin"]`)
	wantText(t, ir.JSON(ir.OutputView().Of(p.Tools[0].Result).Value()), `"properties":{"id":{"type":"string"}},"required":["id"]`)
}

// Each level merges the one below it twice, so writing them all out would double at each.
func TestMergingStaysInProportion(t *testing.T) {
	components := []string{"T0: {properties: {a: {}}}"}
	for i := 1; i <= 60; i++ {
		below := fmt.Sprintf(`{allOf: [{$ref: "@T%d"}, {required: [a]}]}`, i-1)
		components = append(components, fmt.Sprintf("T%d: {properties: {a: %s, b: %[2]s}}", i, below))
	}
	p, _ := parse(t, withBody("3.0.0", `{$ref: "@T60"}`, strings.Join(components, ", ")))
	if size := len(manifest(t, p)); size > 2<<20 {
		t.Errorf("the manifest has %d bytes", size)
	}
}
