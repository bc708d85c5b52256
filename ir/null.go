package ir

import (
	"slices"
	"strings"
)

// liftNull moves the ways of accepting null into Nullable, where that keeps the meaning.
func (s *Schema) liftNull() {
	if s.Types&Null != 0 && s.Types != Null && !s.applies() {
		isNull := func(v any) bool { return v == nil }
		switch {
		case s.Enum == nil:
			s.Types, s.Nullable = s.Types&^Null, true
		case !slices.Contains(s.Enum, nil):
			s.Types &^= Null
		case len(s.Enum) > 1:
			s.Types, s.Nullable = s.Types&^Null, true
			s.Enum = slices.DeleteFunc(slices.Clone(s.Enum), isNull)
		}
		return
	}
	s.liftNullVariant(&s.AnyOf, false)
	s.liftNullVariant(&s.OneOf, true)
}

// applies reports whether s has a keyword beside type and enum that can refuse null.
func (s *Schema) applies() bool {
	return s.Never || s.Ref != nil || s.Const != nil || s.AllOf != nil || s.AnyOf != nil || s.OneOf != nil ||
		s.Not != nil || s.If != nil || s.Verbatim != nil
}

func (s *Schema) liftNullVariant(union *[]*Schema, exclusive bool) {
	variants := *union
	i := slices.IndexFunc(variants, func(v *Schema) bool { return v.Types == Null && v.Enum == nil && !v.applies() })
	if i < 0 || len(variants) == 1 {
		return
	}
	*union = nil
	alone := !s.Constrains()
	*union = variants
	others := slices.Delete(slices.Clone(variants), i, i+1)
	if !alone || exclusive && slices.ContainsFunc(others, (*Schema).MayBeNull) {
		return
	}
	*union, s.Nullable = others, true
	if len(others) == 1 {
		*s = *others[0].under(s)
	}
}

// under returns a copy of s with the annotations and nullability of use, a
// schema that refers to it.
func (s *Schema) under(use *Schema) *Schema {
	c := *s
	c.Nullable = c.Nullable || use.Nullable
	c.ReadOnly = c.ReadOnly || use.ReadOnly
	c.WriteOnly = c.WriteOnly || use.WriteOnly
	c.Deprecated = c.Deprecated || use.Deprecated
	if use.Title != "" {
		c.Title = use.Title
	}
	c.Description = JoinText(use.Description, c.Description)
	if use.Default != nil {
		c.Default = use.Default
	}
	c.Extra = slices.Clip(use.Extra)
	for _, m := range s.Extra {
		if _, ok := use.Extra.Get(m.Key); !ok {
			c.Extra = append(c.Extra, m)
		}
	}
	return &c
}

// JoinText puts a second description on the line below a first, unless the
// first says it already.
func JoinText(first, second string) string {
	switch {
	case first == "":
		return second
	case strings.Contains(first, second):
		return first
	}
	return first + "\n" + second
}
