package loader

import (
	"fmt"
	"go/types"
	"strings"
	"testing"

	"github.com/go-playground/validator/v10"

	"github.com/agentica-go/agentica/ir"
)

func TestBuiltinRulesAreTheValidators(t *testing.T) {
	v := validator.New()
	undefined := func(rule string) (is bool) {
		defer func() { is = strings.Contains(fmt.Sprint(recover()), "Undefined validation function") }()
		_ = v.Var("", rule)
		return false
	}
	for _, rule := range builtinRules {
		if undefined(rule) {
			t.Errorf("the validator has no rule %q", rule)
		}
	}
	if !undefined("sku") {
		t.Error("an unknown rule is not recognised as one")
	}
}

// FuzzTags checks that any text in a tag or directive gives an error or a schema that can be read back.
func FuzzTags(f *testing.F) {
	for _, seed := range []string{
		`minimum=1,maximum=50,default=10`, `description=a\, b, c,enum=1,enum=2`, `required,dive,keys,min=1,endkeys,omitempty,oneof='a b' c`,
		`omitempty,gt=0x10,ne=3|email`, `//agentica:tool name`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parseDirective(text)
		for _, s := range []*ir.Schema{
			ir.Builtin(ir.GoString, 0, ""), ir.Builtin(ir.GoInt, 8, ""), ir.Builtin(ir.GoFloat, 32, ""), ir.Builtin(ir.GoAny, 0, ""),
			{Types: ir.Array, Items: ir.Builtin(ir.GoUint, 8, ""), Go: &ir.Go{Kind: ir.GoSlice}},
			{Types: ir.ObjectType, PropertyNames: ir.Builtin(ir.GoString, 0, ""), AdditionalProperties: ir.Builtin(ir.GoBool, 0, ""), Go: &ir.Go{Kind: ir.GoMap}},
		} {
			var valid []*ir.Schema
			p := &ir.Property{Schema: s}
			if applyKeywords(p, newField(types.NewField(0, nil, "F", types.Typ[types.Int], false), fmt.Sprintf("jsonschema:%q", text), nil)) == nil {
				valid = append(valid, p.Schema)
			}
			var rules translation
			if s, _ := rules.apply(s, strings.Split(text, ",")); rules.err == nil {
				valid = append(valid, s)
			}
			for _, s := range valid {
				if _, err := ir.ParseSchema([]byte(ir.JSON(s.Value()))); err != nil {
					t.Errorf("%s: %v", ir.JSON(s.Value()), err)
				}
			}
		}
	})
}
