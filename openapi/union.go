package openapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

// constantsToEnum turns a union of constants, which is how 3.1 describes each
// value of an enum, into that enum.
func constantsToEnum(s *ir.Schema) {
	variants := slices.Concat(s.AnyOf, s.OneOf)
	if variants == nil || s.AnyOf != nil && s.OneOf != nil || s.Values() != nil {
		return
	}
	var values []any
	var meanings []string
	for _, v := range variants {
		rest := *v
		rest.Const, rest.Enum, rest.Types = nil, nil, 0
		if len(v.Values()) != 1 || rest.Constrains() || v.Nullable {
			return
		}
		value, _ := convert(v.Values()[0], v.Types)
		values = append(values, value)
		if meaning := cmp.Or(v.Description, v.Title); meaning != "" && !strings.EqualFold(meaning, node{value: value}.text()) {
			meanings = append(meanings, ir.JSON(value)+": "+meaning)
		}
	}
	s.AnyOf, s.OneOf, s.Enum = nil, nil, values
	s.Description = shorten(ir.JoinText(s.Description, strings.Join(meanings, "\n")), maxSchemaText)
}

// settleUnion makes each variant of a union complete in itself. Unless a tag
// tells them apart, a value may then match several: the variants of a real
// oneOf overlap so often that most of them would refuse what the API takes.
func settleUnion(s *ir.Schema) {
	variants := slices.Concat(s.AnyOf, s.OneOf)
	if variants == nil || s.AnyOf != nil && s.OneOf != nil {
		return
	}
	common := *s
	common.AnyOf, common.OneOf = nil, nil
	if common.Properties != nil && !slices.ContainsFunc(variants, describesValue) {
		return // the union only says which properties go together
	}
	notes := takeNotes(&common)
	var settled []*ir.Schema
	for _, v := range variants {
		if v.Types == ir.Null {
			notes.Nullable = true
			continue
		}
		t, _ := v.Extra.Get(tagKey)
		if common.Constrains() {
			v = extend(v, &common, v)
		}
		if t, ok := t.(tag); ok && t.key != "" {
			v = t.apply(v)
		}
		settled = append(settled, v)
	}
	switch key, _ := ir.Discriminator(settled); {
	case len(settled) == 0:
		notes.Types = ir.Null
	case len(settled) == 1:
		notes.AllOf = settled
		notes = ir.Merge(notes)
	case key != "":
		notes.OneOf = settled
	default:
		notes.AnyOf = settled
	}
	*s = *notes
}

func describesValue(s *ir.Schema) bool {
	rest := *s
	rest.AlsoRequired, rest.Not, rest.Types = nil, nil, s.Types&^ir.ObjectType
	return rest.Constrains()
}

// takeNotes moves the annotations of s to a new schema.
func takeNotes(s *ir.Schema) *ir.Schema {
	notes := &ir.Schema{
		Nullable: s.Nullable, Title: s.Title, Description: s.Description, Default: s.Default,
		ReadOnly: s.ReadOnly, WriteOnly: s.WriteOnly, Deprecated: s.Deprecated, Extra: s.Extra,
	}
	s.Nullable, s.Title, s.Description, s.Default = false, "", "", nil
	s.ReadOnly, s.WriteOnly, s.Deprecated, s.Extra = false, false, false, nil
	return notes
}

// extend merges parts into a new form of a variant, which keeps the variant's name as its title.
func extend(variant *ir.Schema, parts ...*ir.Schema) *ir.Schema {
	merged := ir.Merge(&ir.Schema{AllOf: parts})
	if merged.Ref == nil && variant.Ref != nil {
		merged.Title = variant.Ref.Name
	}
	inferType(merged)
	return merged
}

// apply returns the variant with its tag as a required constant.
func (t tag) apply(variant *ir.Schema) *ir.Schema {
	target := variant.Target()
	if !target.Types.Allows(ir.ObjectType) || target.AnyOf != nil || target.OneOf != nil {
		return variant
	}
	values := t.values
	if p := target.Property(t.key); p != nil {
		held := p.Schema.Target()
		own := held.Values()
		values = nil
		for _, v := range t.values {
			v, ok := convert(v, held.Types)
			if ok && (own == nil || slices.ContainsFunc(own, func(w any) bool { return ir.Equal(v, w) })) {
				values = append(values, v)
			}
		}
		if values == nil && t.implied {
			values = own // the variant knows its own tag better than its name does
		} else if values == nil {
			values = t.values
		}
		if p.Required && target.Types == ir.ObjectType && ir.Equal(values, own) {
			return variant
		}
	}
	if values == nil {
		return variant
	}
	constant := &ir.Schema{Enum: values}
	inferType(constant)
	merged := extend(variant, variant, &ir.Schema{
		Types: ir.ObjectType, Properties: []*ir.Property{{Name: t.key, Schema: constant, Required: true}},
	})
	merged.Property(t.key).Schema.ReadOnly = false // a request cannot do without it
	return merged
}
