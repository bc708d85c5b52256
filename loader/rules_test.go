package loader_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-playground/validator/v10"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/validate"
	"github.com/agentica-go/agentica/validate/rules"
)

// A family is some types, tags for them, and values to try. An empty value is an absent key.
type family struct {
	types        []any
	tags, values []string
}

var families = []family{
	{
		[]any{"", new("")},
		[]string{
			"min=2", "max=2", "len=2", "gt=1,lt=3", "gte=0", "min=1,max=3", "eq=ab", "ne=ab", "ne=", "oneof=a ab 'a b'", "oneof=a ''",
			"alpha", "alphanum", "number", "numeric", "hexadecimal", "e164", "printascii", "uuid", "uuid4", "alpha,startswith=a,endswith=b",
			"contains=.", "contains=0x2C", "email", "url", "ipv4", "datetime=2006-01-02", "lowercase", "alpha|number", "ne=a,ne=ab",
		},
		[]string{
			``, `null`, `""`, `"a"`, `"ab"`, `"é日"`, `"a b"`, `"a.b"`, `"a,b"`, `"AB"`, `"12"`, `"-1.5"`, `"0xFF"`, `"ab\n"`, `"+4712345678"`, `"a@b"`,
			`"a@example.com"`, `"https://example.com/a"`, `"192.0.2.1"`, `"2031-02-28"`, `"2031-02-30"`,
			`"6BA7B810-9DAD-11D1-80B4-00C04FD430C8"`, `"6ba7b810-9dad-41d1-80b4-00c04fd430c8"`,
		},
	},
	{
		[]any{int8(0), new(0), uint16(0)},
		[]string{"min=1", "min=2,max=5", "gt=0", "gte=0", "lt=5", "lte=0x10", "len=2", "eq=0", "ne=0", "ne=2", "oneof=0 1 5", "oneof=2 5", "max=1000"},
		[]string{``, `null`, `-1`, `0`, `1`, `2`, `5`, `6`, `16`, `17`},
	},
	{
		[]any{0.0, new(float32(0))},
		[]string{"gt=0", "gte=0.1,lte=1", "lt=-0.5", "eq=0.1", "ne=1", "latitude"},
		[]string{``, `null`, `-1`, `-0.5`, `0`, `0.05`, `0.1`, `1`, `91`},
	},
	{[]any{false, new(false)}, []string{"eq=true", "eq=false", "ne=true"}, []string{``, `null`, `true`, `false`}},
	{
		[]any{[]string{}, new([]string{})},
		[]string{"min=1", "max=1", "len=2", "eq=1", "ne=1", "gt=0", "unique", "dive,required", "min=1,dive,omitempty,min=2", "dive,oneof=a ab", "dive,email"},
		[]string{``, `[]`, `[""]`, `["a"]`, `["ab","a"]`, `["a","a"]`, `["a@example.com"]`},
	},
	{[]any{[][]uint8{}}, []string{"dive,min=2"}, []string{``, `[]`, `["YQ=="]`, `["YWI="]`}},
	{[]any{[][]int{}}, []string{"dive,max=1,dive,required"}, []string{``, `[[]]`, `[[0]]`, `[[1]]`, `[[1,2]]`}},
	{[]any{[2]int{}}, []string{"dive,min=1", "unique", "len=2"}, []string{``, `[0,0]`, `[1,1]`, `[1,2]`}},
	{
		[]any{map[string]*int{}},
		[]string{"min=1", "dive,required", "dive,min=1", "dive,omitempty,min=1", "dive,keys,len=1,endkeys", "dive,keys,alpha,endkeys,required", "unique"},
		[]string{``, `{}`, `{"a":null}`, `{"a":0}`, `{"ab":1}`, `{"1":1,"2":1}`},
	},
	{[]any{time.Time{}}, []string{"gt", "lt"}, []string{``, `"0001-01-01T00:00:00Z"`, `"2001-01-01T00:00:00Z"`, `"2999-01-01T00:00:00Z"`}},
}

// TestRulesKeepTheirMeaning compares each schema, with its hook if it has one, to the real validator.
func TestRulesKeepTheirMeaning(t *testing.T) {
	t.Parallel()
	type subject struct {
		typ    reflect.Type
		values []string
	}
	var subjects []subject
	source := "package p\n\nimport \"time\"\n\nvar _ time.Time\n"
	for _, f := range families {
		tags := []string{"required"}
		for _, tag := range f.tags {
			for _, first := range []string{"", "required,", "omitempty,", "omitnil,", "omitzero,"} {
				tags = append(tags, first+tag)
			}
		}
		for _, v := range f.types {
			for _, tag := range tags {
				if tag == "required,eq=0" || tag == "required,eq=false" {
					continue // nothing satisfies these, which is a diagnostic
				}
				typ, options := reflect.TypeOf(v), ",omitempty"
				if typ.Kind() == reflect.Pointer {
					options = "" // so that null is offered
				}
				field := reflect.StructField{Name: "V", Type: typ, Tag: reflect.StructTag(fmt.Sprintf(`json:"v%s" validate:%q`, options, tag))}
				source += fmt.Sprintf("\n//agentica:type\ntype T%d struct{ V %s `%s` }\n", len(subjects), typ, field.Tag)
				subjects = append(subjects, subject{reflect.StructOf([]reflect.StructField{field}), f.values})
			}
		}
	}

	oracle, hooked, compared := validator.New(), 0, 0
	for i, standalone := range load(t, source).Types {
		s, subject := ir.InputView().Of(standalone.Schema), subjects[i]
		schema, hook := validate.NewSchema(s), s.Target().Go.Checks != nil
		if hook {
			hooked++
		}
		for _, value := range subject.values {
			text := `{"v":` + value + `}`
			if value == "" {
				text = "{}"
			}
			p := reflect.New(subject.typ).Interface()
			if json.Unmarshal([]byte(text), p) != nil || value == "null" && subject.typ.Field(0).Type.Kind() != reflect.Pointer {
				continue
			}
			_, got := schema.Check(text, validate.Options{Exact: true})
			if got == nil && hook {
				got = rules.Check(p, nil, rules.Keys{"V": "v"})
			}
			if want := oracle.Struct(p); (got == nil) != (want == nil) {
				t.Errorf("%v on %s: got %v, and the validator says %v\n%s", subject.typ, text, got, want, schema.JSON())
			}
			compared++
		}
	}
	t.Logf("%d verdicts on %d fields, of which %d have a hook", compared, len(subjects), hooked)
}

func TestCommonRulesNeedNoValidator(t *testing.T) {
	t.Parallel()
	p := load(t, strings.ReplaceAll(`package p

//agentica:type
type T struct {
	A string   'validate:"required,min=1,max=9,alphanum"'
	B *int     'validate:"omitempty,gte=1,lt=9"'
	C []string 'validate:"required,unique,dive,oneof=a b"'
	D string   'validate:"omitempty,uuid"'
	E struct{} 'validate:"required"'
}`, "'", "`"))
	if checks := p.Types[0].Schema.Target().Go.Checks; checks != nil {
		t.Errorf("got the hooks %v, want none", checks)
	}
}
