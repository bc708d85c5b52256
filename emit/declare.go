package emit

import (
	"slices"

	"github.com/agentica-go/agentica/internal/names"
	"github.com/agentica-go/agentica/ir"
)

// Schemas from a document have no Go types yet. Binding one chooses its types,
// declares those that need a name, and returns a copy that says so, as if it had
// come from Go source. What the types cannot enforce stays in the copy's AllOf.

const (
	nullableField = "Value" // of tool.Nullable
	extraField    = "AdditionalProperties"
)

type declarer struct {
	bound         map[*ir.Def]*ir.Def
	binding       map[*ir.Def]bool // bound types that are not finished
	variantFields map[*ir.Go][]string
}

func newDeclarer() declarer {
	return declarer{map[*ir.Def]*ir.Def{}, map[*ir.Def]bool{}, map[*ir.Go][]string{}}
}

// A label is the name that a new type would get, and the rest of the first
// sentence of its doc comment.
type label struct{ name, about string }

// declare binds s, a schema of the input view, to a type with a name like name.
func (g *generator) declare(s *ir.Schema, name, about string) *ir.Schema {
	if s.Go != nil {
		return s
	}
	if !s.IsRef() {
		s = &ir.Schema{Ref: &ir.Def{Name: name, Schema: s}}
		g.bindDef(s.Ref, about)
	}
	return g.optional(g.bind(s, label{}), true)
}

// bind returns s with its Go types. A struct or union gets a declared one.
func (g *generator) bind(s *ir.Schema, l label) *ir.Schema {
	s = simplify(s)
	switch {
	case s.IsRef() && !loops(s.Ref):
		d := g.bindDef(s.Ref, "")
		return &ir.Schema{Ref: d, Nullable: s.Nullable || nullableChain(s.Ref), Go: &ir.Go{Type: ir.TypeExpr(d.Name)}}
	case shapeOf(s) == ir.GoStruct || shapeOf(s) == ir.GoUnion:
		d := &ir.Def{Name: l.name, Schema: s}
		g.bindDef(d, l.about)
		return g.bind(&ir.Schema{Ref: d}, l)
	}
	return g.bindShape(s, l)
}

// nullableChain reports whether a type, or one that it merely renames, is nullable.
func nullableChain(d *ir.Def) bool {
	s := simplify(d.Schema)
	return s.Nullable || s.IsRef() && nullableChain(s.Ref)
}

func (g *generator) bindDef(d *ir.Def, about string) *ir.Def {
	if b := g.bound[d]; b != nil {
		return b
	}
	if about == "" {
		about = "is the schema " + ir.JSON(d.Name) + "."
	}
	s := simplify(d.Schema)
	name := g.global(names.Exported(d.Name))
	// A type that is still being bound shows only its shape.
	b := &ir.Def{Name: name, Schema: &ir.Schema{Go: &ir.Go{Kind: shapeOf(s), Type: ir.TypeExpr(name)}}}
	g.bound[d], g.binding[b] = b, true
	declaration := g.add(typeSection, comment(name+" "+about+" "+s.Description))
	if s.IsRef() {
		b.Schema = g.bind(s, label{})
	} else {
		b.Schema = g.bindShape(s, label{name, about})
	}
	b.Schema.Nullable = false // each use reads the null, into its pointer
	g.declareType(declaration, name, b.Schema)
	b.Schema.Go.Type, g.binding[b] = ir.TypeExpr(name), false
	return b
}

// bindShape binds a schema that is not a reference. For a struct or a union,
// the label's name is the type's own.
func (g *generator) bindShape(s *ir.Schema, l label) *ir.Schema {
	b := s.Clone()
	b.Default = nil // it is the server's to apply
	b.Go = &ir.Go{Kind: shapeOf(s), Bits: 64, Type: ir.TypeExpr(l.name)}
	part := func(s *ir.Schema, suffix, about string) *ir.Schema {
		if s == nil {
			s = &ir.Schema{}
		}
		return g.optional(g.bind(s, label{l.name + suffix, "is " + about + " " + l.name + "."}), true)
	}
	switch b.Go.Kind {
	case ir.GoStruct:
		g.bindStruct(b, l.name)
		if b.AdditionalProperties != nil && !b.Closed() {
			b.AdditionalProperties = part(b.AdditionalProperties, "Value", "a further property of")
		}
	case ir.GoUnion:
		return g.bindUnion(s, b.Go, l.name)
	case ir.GoSlice:
		b.Items = part(s.Items, "Item", "an item of")
		b.Go.Type = "[]" + goType(b.Items)
	case ir.GoMap:
		b.AdditionalProperties = part(s.AdditionalProperties, "Value", "a value of")
		b.PropertyNames = keySchema(s.PropertyNames)
		b.Go.Type = "map[string]" + goType(b.AdditionalProperties)
	default:
		if b.Go.Type = scalarTypes[b.Go.Kind]; s.Ref != nil {
			return &ir.Schema{Go: b.Go, AllOf: []*ir.Schema{s}}
		}
	}
	return b
}

var scalarTypes = map[ir.Kind]ir.TypeExpr{
	ir.GoBool: "bool", ir.GoInt: "int64", ir.GoFloat: "float64", ir.GoString: "string", ir.GoNumber: numberType, ir.GoAny: "any",
}

// keySchema binds the rules for a map's keys, which are strings whatever they say.
func keySchema(rules *ir.Schema) *ir.Schema {
	keys := ir.Builtin(ir.GoString, 0, "string")
	switch {
	case rules == nil:
	case rules.Ref == nil && rules.Types.Allows(ir.String):
		keys = &ir.Schema{}
		*keys = *rules
		keys.Types, keys.Nullable, keys.Go = ir.String, false, &ir.Go{Kind: ir.GoString, Type: "string"}
	default:
		keys.AllOf = []*ir.Schema{rules}
	}
	return keys
}

func (g *generator) bindStruct(b *ir.Schema, name string) {
	for _, key := range b.AlsoRequired {
		p := &ir.Property{Name: key, Schema: b.AdditionalProperties, Required: true}
		if p.Schema == nil {
			p.Schema = &ir.Schema{}
		}
		b.Properties = append(b.Properties, p)
	}
	b.AlsoRequired = nil
	taken := map[string]bool{extraField: true, "MarshalJSON": true}
	for _, p := range b.Properties {
		field := unique(names.Exported(p.Name), func(name string) bool { return taken[name] })
		taken[field] = true
		description := p.Schema.Description
		p.Field = &ir.Field{Name: field, OmitZero: !p.Required}
		p.Schema = g.optional(g.bind(p.Schema, label{trimArgs(name) + field, "is the " + field + " of " + name + "."}), p.Required)
		p.Schema.Description = description
		// A struct cannot hold itself by value.
		if p.Schema.Ref != nil && p.Schema.Go.Pointers == 0 && g.unfinished(p.Schema) {
			p.Schema.Go.Pointers, p.Schema.Go.Wrapper = 1, ""
		}
	}
}

// unfinished reports whether s refers to a struct that is still being bound.
func (g *generator) unfinished(s *ir.Schema) bool {
	for ; s.Ref != nil; s = s.Ref.Schema {
		if g.binding[s.Ref] && !nilable(s) {
			return true
		}
	}
	return false
}

// optional puts a value behind what it needs to tell absent, null and zero apart.
func (g *generator) optional(b *ir.Schema, required bool) *ir.Schema {
	switch {
	case b.Nullable && !required:
		b.Go.Wrapper = nullableField
	case (b.Nullable || !required) && !nilable(b):
		b.Go.Pointers = 1
	}
	return b
}

func nilable(b *ir.Schema) bool {
	return slices.Contains([]ir.Kind{ir.GoSlice, ir.GoMap, ir.GoAny}, b.Target().Go.Kind)
}

func (g *generator) bindUnion(s *ir.Schema, held *ir.Go, name string) *ir.Schema {
	variants, rest := splitUnion(s)
	_, tags := ir.Discriminator(variants)
	fields := make([]string, len(variants))
	for i, v := range variants {
		base := variantName(v)
		if tags != nil {
			base = tags[i][0]
		}
		fields[i] = unique(names.Exported(base), func(name string) bool { return name == "MarshalJSON" || slices.Contains(fields, name) })
		variants[i] = g.bind(v, label{name + fields[i], "is a variant of " + name + "."})
		if !nilable(variants[i]) {
			variants[i].Go.Pointers = 1
		}
	}
	g.variantFields[held] = fields
	b := &ir.Schema{Go: held, Nullable: s.Nullable, AnyOf: variants}
	if s.OneOf != nil && rest != nil {
		b.AnyOf, b.OneOf = nil, variants
	}
	if rest != nil && rest.Constrains() {
		b.AllOf = []*ir.Schema{rest}
	}
	return b
}

func variantName(v *ir.Schema) string {
	const longest = 40
	switch {
	case v.Ref != nil:
		return v.Ref.Name
	case v.Title != "" && len(v.Title) <= longest:
		return v.Title
	case v.Types != 0:
		return v.Types.Names()[0]
	}
	return "Variant"
}
