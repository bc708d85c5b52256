package ir_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/ir"
)

func schema(t testing.TB, text string) *ir.Schema {
	t.Helper()
	s, err := ir.ParseSchema([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSchemaSpellings(t *testing.T) {
	for name, c := range map[string]struct{ in, out string }{
		"order and exact numbers": {in: `{"type":"object","properties":{"z":{"maximum":9007199254740993},"a":{"const":null,"default":null}},"required":["z"]}`},
		"no arguments":            {`{"type":"object","additionalProperties":false}`, `{"type":"object","properties":{},"additionalProperties":false}`},
		"true":                    {`true`, `{}`},
		"false":                   {`false`, `{"not":{}}`},
		"nullable":                {`{"type":"string","enum":["a"],"nullable":true}`, `{"type":["string","null"],"enum":["a",null]}`},
		"null beside an enum":     {`{"type":["string","null"],"enum":["a"]}`, `{"type":"string","enum":["a"]}`},
		"null as a variant":       {`{"description":"d","anyOf":[{"type":"integer"},{"type":"null"}]}`, `{"type":["integer","null"],"description":"d"}`},
		"boolean bounds":          {`{"exclusiveMinimum":true,"minimum":0,"maximum":5,"exclusiveMaximum":false}`, `{"exclusiveMinimum":0,"maximum":5}`},
		"tuple":                   {`{"items":[{"type":"string"}],"additionalItems":false}`, `{"prefixItems":[{"type":"string"}],"items":false}`},
		"dependencies":            {`{"dependencies":{"a":["b"]}}`, `{"dependentSchemas":{"a":{"required":["b"]}}}`},
		"small type in place": {
			`{"definitions":{"N":{"type":"integer"}},"properties":{"a":{"$ref":"#/definitions/N"},"b":{"$ref":"#/definitions/N"}}}`,
			`{"properties":{"a":{"type":"integer"},"b":{"type":"integer"}}}`,
		},
		"recursion": {`{"items":{"$ref":"#"}}`, `{"items":{"$ref":"#/$defs/Root"},"$defs":{"Root":{"items":{"$ref":"#/$defs/Root"}}}}`},
		"anchors":   {in: `{"$ref":"#a","$defs":{"A":{"$anchor":"a"}}}`},
	} {
		if c.out == "" {
			c.out = c.in
		}
		if got := ir.JSON(schema(t, c.in).Value()); got != c.out {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.out)
		}
	}
}

func TestFlawCostsOnlyItsKeyword(t *testing.T) {
	s, err := ir.ParseSchema([]byte(`{"properties":{"a":{"type":"dict","minimum":1},"b":{"$ref":"#/gone"}}}`))
	if got, want := ir.JSON(s.Value()), `{"properties":{"a":{"minimum":1},"b":{}}}`; got != want {
		t.Errorf("got %s", got)
	}
	for _, want := range []string{`#/properties/a/type: type "dict" is not a JSON type`, `#/properties/b/$ref: $ref "#/gone": nothing is there`} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v lacks %s", err, want)
		}
	}
}

func TestSharedTypesDoNotMultiply(t *testing.T) {
	s := &ir.Schema{Types: ir.String}
	for i := range 60 { // written in place, this would be 2^60 schemas
		ref := &ir.Schema{Ref: &ir.Def{Name: fmt.Sprint("T", i), Schema: s}}
		s = &ir.Schema{Properties: []*ir.Property{{Name: "a", Schema: ref}, {Name: "b", Schema: ref}}}
	}
	if n := len(ir.JSON(s.Value())); n > 20000 {
		t.Errorf("%d bytes", n)
	}
}

func TestViews(t *testing.T) {
	s := schema(t, `{"properties":{"id":{"readOnly":true},"password":{"writeOnly":true},"user":{}},"required":["id","password"]}`)
	s.Property("user").Host = "user"
	if got, want := ir.JSON(ir.InputView().Of(s).Value()), `{"properties":{"password":{}},"required":["password"]}`; got != want {
		t.Errorf("input: got %s", got)
	}
	if got, want := ir.JSON(ir.OutputView().Of(s).Value()), `{"properties":{"id":{}},"required":["id"]}`; got != want {
		t.Errorf("output: got %s", got)
	}
}

func FuzzParseSchema(f *testing.F) {
	f.Add(`{"$defs":{"A":{"oneOf":[{"$ref":"#/$defs/A"},{"type":"null"}]}},"properties":{"a":{"$ref":"#/$defs/A","nullable":true}},"required":["b"]}`)
	f.Add(`{"type":["array","null"],"items":[true],"minItems":1e9,"pattern":"\\s\\u00e9[\\S]","$ref":"#"}`)
	f.Fuzz(func(t *testing.T, text string) {
		s, _ := ir.ParseSchema([]byte(text))
		if s == nil {
			return
		}
		_, _, _ = s.Summary(), s.MayBeNull(), ir.TranslatePattern(s.Pattern)
		if _, err := ir.ParseJSON(ir.Indent(ir.InputView().Of(s).Value())); err != nil {
			t.Error(err)
		}
	})
}
