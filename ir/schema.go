package ir

import (
	"encoding/json"
	"slices"
	"strings"
)

// A Schema describes a JSON value. The zero Schema accepts any value. Most
// fields are the JSON Schema keywords of the same name; a nil or empty one is absent.
type Schema struct {
	// Never makes this the schema false.
	Never bool
	// Nullable accepts null, whatever the other fields say. It stands for
	// each way that JSON Schema and OpenAPI have of saying so.
	Nullable bool
	// Ref is a named type that the value must also satisfy.
	Ref   *Def
	Types Types
	Const *Literal
	Enum  []any

	Title, Description              string
	Default                         *Literal
	ReadOnly, WriteOnly, Deprecated bool

	Minimum, Maximum, ExclusiveMinimum, ExclusiveMaximum, MultipleOf json.Number

	MinLength, MaxLength *int
	Pattern, Format      string

	PrefixItems        []*Schema
	Items              *Schema
	MinItems, MaxItems *int
	UniqueItems        bool

	Properties []*Property
	// AlsoRequired lists required keys that are not among Properties.
	AlsoRequired                        []string
	AdditionalProperties, PropertyNames *Schema
	MinProperties, MaxProperties        *int

	AllOf, AnyOf, OneOf []*Schema

	Rare

	// Extra holds annotations that have no field here, such as examples.
	Extra Object
	// Verbatim holds a whole schema that this model cannot follow, because it
	// has dynamic references or several base URIs. No other field is then set.
	Verbatim Object

	// Go says how the value is held, if the schema describes a Go type.
	Go *Go
	// Flaw is why a front end could not describe the value. It is reported if
	// a tool still reaches this schema after overrides have been applied.
	Flaw *Diagnostic
}

// Rare holds the keywords that generated decoders hand to a general validator.
type Rare struct {
	Not, If, Then, Else                     *Schema
	Contains                                *Schema
	MinContains, MaxContains                *int
	PatternProperties, DependentSchemas     []*Property
	UnevaluatedItems, UnevaluatedProperties *Schema
}

// A Def is a named type. Two references mean the same type if they point to
// the same Def; names need not be unique.
type Def struct {
	Name   string
	Schema *Schema
	// ID is how an override names the type: "import/path.Name" for a Go type,
	// or the name of a document's component.
	ID  string
	Pos Pos
}

// A Property is a named member of an object.
type Property struct {
	Name string
	// Original is the name that it had before an override renamed it, if one did.
	Original string
	Schema   *Schema
	// Required says that input must have it. In the output view it says that
	// output always does.
	Required bool
	// Host, if set, names the application's value that fills the property. A
	// model neither sees nor sets it.
	Host string
	// Field says where the value is held, if the object is a Go struct.
	Field *Field
	// NoLint names the lint rules that are silenced here and below.
	NoLint []string
	Pos    Pos
}

// Types is a set of JSON types. The empty set does not constrain.
type Types uint8

// The JSON types, in the order in which a set is written.
const (
	ObjectType Types = 1 << iota
	Array
	String
	Integer
	Number
	Boolean
	Null
)

var typeNames = [...]string{"object", "array", "string", "integer", "number", "boolean", "null"}

// Names lists the members of t.
func (t Types) Names() []string {
	var names []string
	for i, name := range typeNames {
		if t&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

func (t Types) String() string { return strings.Join(t.Names(), " or ") }

// Allows reports whether t admits a value of the one type u.
func (t Types) Allows(u Types) bool {
	return t == 0 || t&u != 0 || u == Integer && t&Number != 0
}

// Property returns the property of that name, or nil.
func (s *Schema) Property(name string) *Property {
	for _, p := range s.Properties {
		if p.Name == name {
			return p
		}
	}
	return nil
}

// Require makes the key required.
func (s *Schema) Require(name string) {
	if p := s.Property(name); p != nil {
		p.Required = true
	} else if !slices.Contains(s.AlsoRequired, name) {
		s.AlsoRequired = append(s.AlsoRequired, name)
	}
}

// Closed reports whether an object may have no keys beyond its properties.
func (s *Schema) Closed() bool {
	return s.AdditionalProperties != nil && s.AdditionalProperties.Never
}

// Values returns the values that const or enum list, or nil if neither does.
func (s *Schema) Values() []any {
	if s.Const == nil {
		return s.Enum
	}
	if s.Enum != nil && !slices.ContainsFunc(s.Enum, func(v any) bool { return Equal(v, s.Const.Value) }) {
		return []any{}
	}
	return []any{s.Const.Value}
}

// Target follows references from s to the first schema that has none, and
// ignores what stands beside them. A loop of references gives the zero Schema.
func (s *Schema) Target() *Schema {
	for range 64 {
		if s.Ref == nil {
			return s
		}
		s = s.Ref.Schema
	}
	return &Schema{}
}

// Constrains reports whether s has a keyword that can refuse a value.
func (s *Schema) Constrains() bool { return s.Ref != nil || s.constrainsBesideRef() }

func (s *Schema) constrainsBesideRef() bool {
	if s.Never || s.Types != 0 || s.Verbatim != nil || s.Const != nil || s.Enum != nil ||
		s.Pattern != "" || s.Format != "" || s.UniqueItems || len(s.AlsoRequired) > 0 {
		return true
	}
	for _, k := range s.numbers() {
		if *k.field != "" {
			return true
		}
	}
	for _, k := range s.counts() {
		if *k.field != nil {
			return true
		}
	}
	for range s.Subschemas() {
		return true
	}
	return false
}

// IsRef reports whether s is a reference with only annotations beside it.
func (s *Schema) IsRef() bool { return s.Ref != nil && !s.constrainsBesideRef() }

// Discriminator returns the required key whose string value tells the variants
// of a union apart, and for each variant the values that select it. The key is
// empty if there is none.
func Discriminator(variants []*Schema) (key string, tags [][]string) {
	if len(variants) == 0 {
		return "", nil
	}
	for _, p := range variants[0].Target().Properties {
		if tags := tagsOf(variants, p.Name); tags != nil {
			return p.Name, tags
		}
	}
	return "", nil
}

func tagsOf(variants []*Schema, key string) [][]string {
	tags := make([][]string, len(variants))
	taken := map[string]bool{}
	for i, variant := range variants {
		object := variant.Target()
		p := object.Property(key)
		if p == nil || !p.Required || object.Types != ObjectType || variant.MayBeNull() || p.Schema.MayBeNull() {
			return nil
		}
		for _, v := range p.Schema.Target().Values() {
			tag, ok := v.(string)
			if !ok || taken[tag] {
				return nil
			}
			taken[tag] = true
			tags[i] = append(tags[i], tag)
		}
		if tags[i] == nil {
			return nil
		}
	}
	return tags
}

// MayBeNull reports whether s may accept null. It errs towards true.
func (s *Schema) MayBeNull() bool { return s.mayBeNull(new(256)) }

func (s *Schema) mayBeNull(steps *int) bool {
	// A reference has no schema yet while a Reader is inside it.
	if *steps--; s == nil || s.Nullable || *steps < 0 {
		return true
	}
	may := func(s *Schema) bool { return s.mayBeNull(steps) }
	values := s.Values()
	return !s.Never && s.Types.Allows(Null) &&
		(values == nil || slices.Contains(values, nil)) &&
		(s.Ref == nil || may(s.Ref.Schema)) &&
		(s.AnyOf == nil || slices.ContainsFunc(s.AnyOf, may)) &&
		(s.OneOf == nil || slices.ContainsFunc(s.OneOf, may)) &&
		!slices.ContainsFunc(s.AllOf, func(s *Schema) bool { return !may(s) })
}
