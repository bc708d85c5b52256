package dialect

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/agentica-go/agentica/ir"
)

// A flat is a schema with its $ref and allOf merged in. It accepts all that the
// schema did, and may accept more.
type flat struct {
	ir.Schema
	// unions holds each anyOf and oneOf.
	unions [][]*ir.Schema
	// rest holds keywords that no target is given, to be described.
	rest ir.Object
	// saysNull reports that some part names null, rather than merely not refusing it.
	saysNull bool
}

// conjuncts returns s and all that it must satisfy through $ref and allOf.
func conjuncts(s *ir.Schema) []*ir.Schema {
	var all []*ir.Schema
	var visit func(*ir.Schema)
	visit = func(s *ir.Schema) {
		if slices.Contains(all, s) {
			return
		}
		all = append(all, s)
		if s.Ref != nil {
			visit(s.Ref.Schema)
		}
		for _, sub := range s.AllOf {
			visit(sub)
		}
	}
	visit(s)
	return all
}

// constrains reports whether s refuses anything by its own keywords.
func constrains(s *ir.Schema) bool {
	own := *s
	own.Ref, own.AllOf = nil, nil
	return own.Constrains()
}

func (l *lowerer) flatten(parts []*ir.Schema) *flat {
	f := &flat{}
	for _, s := range parts {
		f.annotate(s)
		f.limit(s)
		l.mergeSubschemas(f, s)
		for _, union := range [][]*ir.Schema{s.AnyOf, s.OneOf} {
			if union != nil {
				f.unions = append(f.unions, union)
			}
		}
		f.rest = append(f.rest, restOf(s)...)
	}
	for _, s := range parts {
		for _, name := range s.AlsoRequired {
			f.Require(name)
		}
	}
	return f
}

func (f *flat) annotate(s *ir.Schema) {
	f.Title = cmp.Or(f.Title, s.Title)
	f.Description = ir.JoinText(f.Description, s.Description)
	f.Default = cmp.Or(f.Default, s.Default)
	f.Deprecated = f.Deprecated || s.Deprecated
	f.Extra = append(f.Extra, s.Extra...)
	f.saysNull = f.saysNull || s.Nullable || s.Types&ir.Null != 0 || slices.Contains(s.Values(), nil)
}

// limit narrows f by the keywords of s that hold no schema.
func (f *flat) limit(s *ir.Schema) {
	if s.Types != 0 && f.Types != 0 {
		f.Types = wide(f.Types) & wide(s.Types)
		f.Never = f.Never || f.Types == 0
	}
	f.Types = cmp.Or(f.Types, s.Types)
	f.Never = f.Never || s.Never
	if values := s.Values(); f.Enum == nil {
		f.Enum = values
	} else if values != nil {
		allowed := map[string]bool{}
		for _, v := range values {
			allowed[ir.Canonical(v)] = true
		}
		f.Enum = slices.DeleteFunc(slices.Clone(f.Enum), func(v any) bool { return !allowed[ir.Canonical(v)] })
	}

	const up, down = 1, -1
	number := func(have *json.Number, n json.Number, towards int) {
		if n != "" && (*have == "" || ir.CompareNumbers(n, *have) == towards) {
			*have = n
		}
	}
	number(&f.Minimum, s.Minimum, up)
	number(&f.Maximum, s.Maximum, down)
	number(&f.ExclusiveMinimum, s.ExclusiveMinimum, up)
	number(&f.ExclusiveMaximum, s.ExclusiveMaximum, down)
	count := func(have **int, n *int, towards int) {
		if n != nil && (*have == nil || cmp.Compare(*n, **have) == towards) {
			*have = n
		}
	}
	count(&f.MinLength, s.MinLength, up)
	count(&f.MaxLength, s.MaxLength, down)
	count(&f.MinItems, s.MinItems, up)
	count(&f.MaxItems, s.MaxItems, down)
	count(&f.MinProperties, s.MinProperties, up)
	count(&f.MaxProperties, s.MaxProperties, down)
	f.UniqueItems = f.UniqueItems || s.UniqueItems
	first(f, "multipleOf", &f.MultipleOf, s.MultipleOf)
	first(f, "pattern", &f.Pattern, s.Pattern)
	first(f, "format", &f.Format, s.Format)
}

// wide adds integer to a set that has number, so that sets intersect bit by bit.
func wide(types ir.Types) ir.Types {
	if types&ir.Number != 0 {
		return types | ir.Integer
	}
	return types
}

// first keeps a keyword's first value, and describes any other.
func first[T ~string](f *flat, keyword string, have *T, value T) {
	if *have == "" {
		*have = value
	} else if value != "" && value != *have {
		f.rest.Add(keyword, value)
	}
}

func (l *lowerer) mergeSubschemas(f *flat, s *ir.Schema) {
	merge := len(f.Properties) > 0
	for _, p := range s.Properties {
		var have *ir.Property
		if merge {
			have = f.Property(p.Name)
		}
		if have == nil {
			f.Properties = append(f.Properties, &ir.Property{Name: p.Name, Schema: p.Schema, Required: p.Required})
		} else {
			have.Schema, have.Required = l.both(have.Schema, p.Schema), have.Required || p.Required
		}
	}

	// A tuple becomes a list of any of its members, and keys by pattern become any key.
	items, others := s.Items, s.AdditionalProperties
	if n := len(s.PrefixItems); n > 0 {
		if s.MaxItems != nil && *s.MaxItems <= n {
			items = &ir.Schema{Never: true}
		}
		items = either(append(slices.Clip(s.PrefixItems), cmp.Or(items, &ir.Schema{})))
	}
	if len(s.PatternProperties) > 0 {
		choices := []*ir.Schema{cmp.Or(others, &ir.Schema{})}
		for _, p := range s.PatternProperties {
			choices = append(choices, p.Schema)
		}
		others = either(choices)
	}
	if u := s.UnevaluatedProperties; others == nil && u != nil && !u.Never {
		others = &ir.Schema{}
	}
	f.Items, f.AdditionalProperties = l.both(f.Items, items), l.both(f.AdditionalProperties, others)

	// What only a condition declares must be on offer too, or a closed object could not hold it.
	for _, branch := range append([]*ir.Schema{s.Then, s.Else}, schemasOf(s.DependentSchemas)...) {
		if branch != nil && slices.ContainsFunc(conjuncts(branch), declaresKeys) {
			f.AdditionalProperties = cmp.Or(f.AdditionalProperties, &ir.Schema{})
		}
	}
}

func declaresKeys(s *ir.Schema) bool {
	return len(s.Properties) > 0 || s.AnyOf != nil || s.OneOf != nil
}

func schemasOf(properties []*ir.Property) []*ir.Schema {
	schemas := make([]*ir.Schema, len(properties))
	for i, p := range properties {
		schemas[i] = p.Schema
	}
	return schemas
}

// both returns the conjunction of two schemas, of which either may be nil. The
// same pair gives the same pointer, so merging recursive types comes to an end.
func (l *lowerer) both(a, b *ir.Schema) *ir.Schema {
	if a == nil || b == nil || a == b {
		return cmp.Or(a, b)
	}
	pair := [2]*ir.Schema{a, b}
	if l.pairs[pair] == nil {
		l.pairs[pair] = &ir.Schema{AllOf: pair[:]}
	}
	return l.pairs[pair]
}

// either returns the union of the choices.
func either(choices []*ir.Schema) *ir.Schema {
	var kept []*ir.Schema
	for _, s := range choices {
		if !s.Constrains() {
			return s
		}
		if !s.Never && !slices.Contains(kept, s) {
			kept = append(kept, s)
		}
	}
	switch len(kept) {
	case 0:
		return &ir.Schema{Never: true}
	case 1:
		return kept[0]
	}
	return &ir.Schema{AnyOf: kept}
}

// restOf returns the keywords of s that are only ever described.
func restOf(s *ir.Schema) ir.Object {
	rest := ir.Schema{Rare: s.Rare, PropertyNames: s.PropertyNames, PrefixItems: s.PrefixItems}
	if u := rest.UnevaluatedProperties; u != nil && u.Never {
		rest.UnevaluatedProperties = nil // a model does not make up keys, so this tells it nothing
	}
	if !rest.Constrains() {
		return nil
	}
	return rest.Value()
}
