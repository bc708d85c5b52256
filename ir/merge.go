package ir

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
)

// Limits on one merge, which recursive types would otherwise never finish.
const (
	mergeDepth = 8
	mergeSteps = 4096
)

// Merge returns s with its allOf, and a reference that has constraints beside
// it, folded into one schema. It changes nothing, and shares parts with s.
//
// The result accepts whatever s does. It accepts more only where the parts
// contradict each other, and there it takes them as their authors mean them: a
// closed object admits the properties of the other parts, and a later type or
// enum replaces an earlier one that it excludes. What one schema cannot say,
// such as two patterns or two unions, stays in AllOf.
func Merge(s *Schema) *Schema { return (&merger{steps: mergeSteps}).merge(s, mergeDepth) }

type merger struct{ steps int }

func (m *merger) merge(s *Schema, depth int) *Schema {
	if s.AllOf == nil && (s.Ref == nil || s.IsRef()) {
		return s
	}
	if ref := onlyRef(s); ref != nil {
		return ref
	}
	if m.steps--; m.steps < 0 || depth == 0 {
		return s
	}
	parts := flatten(s, map[*Schema]bool{}, nil)
	out := &Schema{}
	for _, part := range parts {
		m.add(out, part, depth)
	}
	// Each part's text is about that part, so the last one, which is nearest, stands.
	for _, part := range parts {
		out.Title, out.Description = cmp.Or(part.Title, out.Title), cmp.Or(part.Description, out.Description)
	}
	out.Nullable = s.MayBeNull() && slices.ContainsFunc(parts, func(p *Schema) bool { return p.Nullable })
	if out.UnevaluatedProperties != nil && !out.applies() && out.DependentSchemas == nil {
		out.AdditionalProperties = cmp.Or(out.AdditionalProperties, out.UnevaluatedProperties)
		out.UnevaluatedProperties = nil
	}
	return out
}

// onlyRef returns s as a plain reference, if the rest of it adds no constraint.
func onlyRef(s *Schema) *Schema {
	own := *s
	own.AllOf = nil
	parts := append(slices.Clip(s.AllOf), &own)
	i := slices.IndexFunc(parts, func(p *Schema) bool { return p.Ref != nil })
	if i < 0 || parts[i].Ref.Schema == nil {
		return nil
	}
	out := &Schema{Ref: parts[i].Ref}
	for _, part := range parts {
		rest := *part
		if rest.Ref == out.Ref {
			rest.Ref = nil
		}
		if rest.Types == out.Target().Types {
			rest.Types = 0
		}
		if rest.Constrains() {
			return nil
		}
		out = out.under(part)
	}
	return out
}

// flatten lists the schemas that a value of s must satisfy, with s last.
func flatten(s *Schema, seen map[*Schema]bool, parts []*Schema) []*Schema {
	if s == nil || seen[s] {
		return parts
	}
	seen[s] = true
	if s.Ref != nil {
		parts = flatten(s.Ref.Schema, seen, parts)
	}
	for _, part := range s.AllOf {
		parts = flatten(part, seen, parts)
	}
	return append(parts, s)
}

// add folds the keywords of part, but for its reference and allOf, into out.
func (m *merger) add(out, part *Schema, depth int) {
	if part.Verbatim != nil {
		out.AllOf = append(out.AllOf, part)
		return
	}
	both := func(a, b *Schema) *Schema {
		if a == nil || b == nil || a == b {
			return cmp.Or(a, b)
		}
		return m.merge(&Schema{AllOf: []*Schema{a, b}}, depth-1)
	}
	*out = *out.under(&Schema{
		ReadOnly: part.ReadOnly, WriteOnly: part.WriteOnly, Deprecated: part.Deprecated, Default: part.Default, Extra: part.Extra,
	})
	out.Never = out.Never || part.Never
	out.addScalars(part)

	out.Items, out.PropertyNames = both(out.Items, part.Items), both(out.PropertyNames, part.PropertyNames)
	out.AdditionalProperties = both(out.AdditionalProperties, part.AdditionalProperties)
	for _, p := range part.Properties {
		if have := out.Property(p.Name); have != nil {
			have.Schema, have.Required = both(have.Schema, p.Schema), have.Required || p.Required
		} else {
			out.Properties = append(out.Properties, new(*p))
		}
	}
	required := slices.Concat(out.AlsoRequired, part.AlsoRequired)
	out.AlsoRequired = nil
	for _, name := range required {
		out.Require(name)
	}

	var rest Schema
	keep(&out.Pattern, &rest.Pattern, part.Pattern)
	keep(&out.MultipleOf, &rest.MultipleOf, part.MultipleOf)
	keep(&out.PrefixItems, &rest.PrefixItems, part.PrefixItems)
	keep(&out.AnyOf, &rest.AnyOf, part.AnyOf)
	keep(&out.OneOf, &rest.OneOf, part.OneOf)
	keep(&out.Rare, &rest.Rare, part.Rare)
	if rest.Constrains() {
		out.AllOf = append(out.AllOf, new(rest))
	}
}

// keep stores v in first, or in second if first holds something else.
func keep[T any](first, second *T, v T) {
	switch {
	case reflect.ValueOf(first).Elem().IsZero():
		*first = v
	case !reflect.DeepEqual(*first, v):
		*second = v
	}
}

func (s *Schema) addScalars(part *Schema) {
	var common Types
	for t := ObjectType; t <= Null; t <<= 1 {
		if (s.Types|part.Types)&t != 0 && s.Types.Allows(t) && part.Types.Allows(t) {
			common |= t
		}
	}
	s.Types = cmp.Or(common, part.Types)
	s.Format = cmp.Or(part.Format, s.Format)
	s.UniqueItems = s.UniqueItems || part.UniqueItems

	if values := part.Values(); values != nil {
		earlier := map[string]bool{}
		for _, v := range s.Values() {
			earlier[Canonical(v)] = true
		}
		s.Const, s.Enum = part.Const, part.Enum
		shared := slices.DeleteFunc(slices.Clone(values), func(v any) bool { return !earlier[Canonical(v)] })
		if len(shared) > 0 && len(shared) < len(values) {
			s.Enum = shared
		}
	}

	for _, b := range []struct {
		into *json.Number
		from json.Number
		sign int
	}{
		{&s.Minimum, part.Minimum, 1}, {&s.ExclusiveMinimum, part.ExclusiveMinimum, 1},
		{&s.Maximum, part.Maximum, -1}, {&s.ExclusiveMaximum, part.ExclusiveMaximum, -1},
	} {
		if b.from != "" && (*b.into == "" || CompareNumbers(b.from, *b.into) == b.sign) {
			*b.into = b.from
		}
	}
	for _, b := range []struct {
		into **int
		from *int
		sign int
	}{
		{&s.MinLength, part.MinLength, 1}, {&s.MinItems, part.MinItems, 1}, {&s.MinProperties, part.MinProperties, 1},
		{&s.MaxLength, part.MaxLength, -1}, {&s.MaxItems, part.MaxItems, -1}, {&s.MaxProperties, part.MaxProperties, -1},
	} {
		if b.from != nil && (*b.into == nil || cmp.Compare(*b.from, **b.into) == b.sign) {
			*b.into = b.from
		}
	}
}
