package ir

import (
	"encoding/json"
	"iter"
	"slices"
)

// keyword ties a JSON Schema keyword to its field. The tables below let
// reading, writing and walking share one list of keywords.
type keyword[T any] struct {
	name  string
	field *T
}

func (s *Schema) texts() [4]keyword[string] {
	return [...]keyword[string]{
		{"format", &s.Format}, {"title", &s.Title}, {"description", &s.Description}, {"pattern", &s.Pattern},
	}
}

func (s *Schema) flags() [4]keyword[bool] {
	return [...]keyword[bool]{
		{"uniqueItems", &s.UniqueItems}, {"readOnly", &s.ReadOnly}, {"writeOnly", &s.WriteOnly}, {"deprecated", &s.Deprecated},
	}
}

func (s *Schema) numbers() [5]keyword[json.Number] {
	return [...]keyword[json.Number]{
		{"minimum", &s.Minimum}, {"exclusiveMinimum", &s.ExclusiveMinimum},
		{"maximum", &s.Maximum}, {"exclusiveMaximum", &s.ExclusiveMaximum},
		{"multipleOf", &s.MultipleOf},
	}
}

func (s *Schema) counts() [8]keyword[*int] {
	return [...]keyword[*int]{
		{"minLength", &s.MinLength}, {"maxLength", &s.MaxLength},
		{"minItems", &s.MinItems}, {"maxItems", &s.MaxItems},
		{"minProperties", &s.MinProperties}, {"maxProperties", &s.MaxProperties},
		{"minContains", &s.MinContains}, {"maxContains", &s.MaxContains},
	}
}

func (s *Schema) singles() [10]keyword[*Schema] {
	return [...]keyword[*Schema]{
		{"items", &s.Items}, {"additionalProperties", &s.AdditionalProperties}, {"propertyNames", &s.PropertyNames},
		{"not", &s.Not}, {"if", &s.If}, {"then", &s.Then}, {"else", &s.Else}, {"contains", &s.Contains},
		{"unevaluatedItems", &s.UnevaluatedItems}, {"unevaluatedProperties", &s.UnevaluatedProperties},
	}
}

func (s *Schema) lists() [4]keyword[[]*Schema] {
	return [...]keyword[[]*Schema]{
		{"prefixItems", &s.PrefixItems}, {"allOf", &s.AllOf}, {"anyOf", &s.AnyOf}, {"oneOf", &s.OneOf},
	}
}

func (s *Schema) maps() [3]keyword[[]*Property] {
	return [...]keyword[[]*Property]{
		{"properties", &s.Properties}, {"patternProperties", &s.PatternProperties}, {"dependentSchemas", &s.DependentSchemas},
	}
}

// Subschemas yields the place of each schema directly inside s, so that a
// caller can read or replace it. It does not follow Ref.
func (s *Schema) Subschemas() iter.Seq[**Schema] {
	return func(yield func(**Schema) bool) {
		for _, k := range s.maps() {
			for _, p := range *k.field {
				if !yield(&p.Schema) {
					return
				}
			}
		}
		for _, k := range s.lists() {
			for i := range *k.field {
				if !yield(&(*k.field)[i]) {
					return
				}
			}
		}
		for _, k := range s.singles() {
			if *k.field != nil && !yield(k.field) {
				return
			}
		}
	}
}

// Clone returns a copy of s whose fields, lists and properties can be changed.
// The schemas inside it are shared.
func (s *Schema) Clone() *Schema {
	c := *s
	for _, k := range c.lists() {
		*k.field = slices.Clone(*k.field)
	}
	for _, k := range c.maps() {
		*k.field = slices.Clone(*k.field)
		for i, p := range *k.field {
			(*k.field)[i] = new(*p)
		}
	}
	c.Enum, c.AlsoRequired, c.Extra = slices.Clip(c.Enum), slices.Clip(c.AlsoRequired), slices.Clip(c.Extra)
	return &c
}

// Walk yields every schema reachable from the roots, through references too, once.
func Walk(roots ...*Schema) iter.Seq[*Schema] {
	return func(yield func(*Schema) bool) {
		seen := map[*Schema]bool{}
		var visit func(*Schema) bool
		visit = func(s *Schema) bool {
			if s == nil || seen[s] {
				return true
			}
			seen[s] = true
			if !yield(s) {
				return false
			}
			for sub := range s.Subschemas() {
				if !visit(*sub) {
					return false
				}
			}
			return s.Ref == nil || visit(s.Ref.Schema)
		}
		for _, root := range roots {
			if !visit(root) {
				return
			}
		}
	}
}

// A Rewriter copies schemas and the named types that they reach, and changes
// the copies. A type is copied once, however many schemas refer to it.
type Rewriter struct {
	// Change is given each fresh copy, before the schemas inside it are copied.
	Change func(*Schema)
	defs   map[*Def]*Def
}

// Rewrite returns the changed copy of s, or nil for nil.
func (r *Rewriter) Rewrite(s *Schema) *Schema {
	if s == nil {
		return nil
	}
	s = s.Clone()
	r.Change(s)
	for sub := range s.Subschemas() {
		*sub = r.Rewrite(*sub)
	}
	if s.Ref != nil {
		s.Ref = r.def(s.Ref)
	}
	return s
}

func (r *Rewriter) def(d *Def) *Def {
	if c := r.defs[d]; c != nil {
		return c
	}
	if r.defs == nil {
		r.defs = map[*Def]*Def{}
	}
	c := new(*d)
	r.defs[d] = c
	c.Schema = r.Rewrite(d.Schema)
	return c
}
