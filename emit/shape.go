package emit

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agentica-go/agentica/ir"
)

const everyType = ir.ObjectType | ir.Array | ir.String | ir.Number | ir.Boolean | ir.Null

// simplify respells s, with the same meaning, so that its shape shows.
func simplify(s *ir.Schema) *ir.Schema {
	c := *s
	if c.Types&ir.Number != 0 {
		c.Types &^= ir.Integer
	}
	if c.Ref != nil && c.Types == c.Target().Types && !c.Ref.Schema.MayBeNull() {
		c.Types = 0
	}
	if c.Types == 0 && c.Ref == nil {
		for _, v := range c.Values() {
			c.Types |= ir.TypeOf(v)
		}
		if c.Types&ir.Number != 0 {
			c.Types &^= ir.Integer
		}
	}
	// A list of one, with nothing beside it, is that one.
	if parts := slices.Concat(c.AllOf, c.AnyOf, c.OneOf); len(parts) == 1 {
		rest := c
		if rest.AllOf, rest.AnyOf, rest.OneOf = nil, nil, nil; !rest.Constrains() {
			only := simplify(parts[0])
			only.Nullable = only.Nullable || c.Nullable
			return only
		}
	}
	return &c
}

// shapeOf chooses the kind of Go value for a simplified schema. What no typed
// decoder can follow is a GoAny, which the general validator checks whole.
func shapeOf(s *ir.Schema) ir.Kind {
	switch {
	case s.Never || s.Verbatim != nil || s.Ref != nil || s.PatternProperties != nil || s.PrefixItems != nil ||
		s.UnevaluatedItems != nil || s.UnevaluatedProperties != nil:
		return ir.GoAny
	case isUnion(s):
		return ir.GoUnion
	}
	switch s.Types {
	case ir.Boolean:
		return ir.GoBool
	case ir.String:
		return ir.GoString
	case ir.Number:
		return ir.GoFloat
	case ir.Integer:
		if least, most := intRange(s); least != nil && most != nil && least.IsInt64() && most.IsInt64() {
			return ir.GoInt
		}
		return ir.GoNumber
	case ir.Array:
		return ir.GoSlice
	case ir.ObjectType:
		return objectShape(s)
	case ir.Null:
		return ir.GoAny
	}
	if typed, _ := splitKeywords(s); typed.Constrains() {
		return ir.GoUnion // of the JSON types
	}
	return ir.GoAny
}

func objectShape(s *ir.Schema) ir.Kind {
	if len(s.Properties) == 0 && len(s.AlsoRequired) == 0 && !s.Closed() {
		return ir.GoMap
	}
	if slices.ContainsFunc(s.AlsoRequired, untaggable) || slices.ContainsFunc(s.Properties, func(p *ir.Property) bool { return untaggable(p.Name) }) {
		return ir.GoAny
	}
	return ir.GoStruct
}

// untaggable reports whether encoding/json would not take the key from a struct tag.
func untaggable(key string) bool {
	return key == "" || strings.ContainsFunc(key, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", r)
	})
}

// isUnion reports whether the variants of s, rather than s itself, give a value its shape.
func isUnion(s *ir.Schema) bool {
	if (s.AnyOf == nil) == (s.OneOf == nil) || s.Properties != nil || s.Items != nil || s.AdditionalProperties != nil {
		return false
	}
	return s.Types == 0 || !slices.ContainsFunc(slices.Concat(s.AnyOf, s.OneOf), func(v *ir.Schema) bool { return v.Target().Types == 0 })
}

// splitKeywords parts the keywords that belong to a JSON type from those that combine schemas.
func splitKeywords(s *ir.Schema) (typed, combining *ir.Schema) {
	typed = new(*s)
	typed.AllOf, typed.AnyOf, typed.OneOf, typed.Rare, typed.Nullable = nil, nil, nil, ir.Rare{}, false
	return typed, &ir.Schema{AllOf: s.AllOf, AnyOf: s.AnyOf, OneOf: s.OneOf, Rare: s.Rare}
}

// splitUnion returns the variants of a GoUnion and what holds beside them. The
// rest is nil if the variants are JSON types, each of which then carries it.
func splitUnion(s *ir.Schema) (variants []*ir.Schema, rest *ir.Schema) {
	if isUnion(s) {
		variants, rest = slices.Concat(s.AnyOf, s.OneOf), new(*s)
		rest.AnyOf, rest.OneOf, rest.Nullable = nil, nil, false
		if !slices.ContainsFunc(variants, func(v *ir.Schema) bool { return v.Target().Types != s.Types || v.MayBeNull() }) {
			rest.Types = 0
		}
		return variants, rest
	}
	types := s.Types
	if types == 0 {
		types = everyType
	}
	for t := ir.ObjectType; t <= ir.Null; t <<= 1 {
		if types&t != 0 {
			v := new(*s)
			v.Types, v.Nullable, v.Title, v.Description = t, false, "", ""
			variants = append(variants, v)
		}
	}
	return variants, nil
}

// loops reports whether a type reaches itself without reading any input.
func loops(d *ir.Def) bool {
	seen := map[*ir.Def]bool{}
	var visit func(*ir.Schema) bool
	visit = func(s *ir.Schema) bool {
		if s.Ref != nil && !seen[s.Ref] {
			if seen[s.Ref] = true; s.Ref == d || visit(s.Ref.Schema) {
				return true
			}
		}
		return slices.ContainsFunc(slices.Concat(s.AllOf, s.AnyOf, s.OneOf), visit)
	}
	return visit(d.Schema)
}
