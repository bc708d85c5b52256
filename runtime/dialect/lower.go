package dialect

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/agentica-go/agentica/ir"
)

// Past these a part of a schema is shown as any value. Only merges that multiply come near.
const (
	maxNodes = 100_000
	maxDepth = 500
)

type lowerer struct {
	*rules
	keys  *Names // nil if no key is renamed
	nodes map[*ir.Schema]*node
	names map[*ir.Schema]string
	pairs map[[2]*ir.Schema]*ir.Schema
	all   []*node
	depth int
	maps  bool // arguments need mapping
	notes []Note
}

func lower(r *rules, full *ir.Schema) (*Schema, error) {
	l := &lowerer{rules: r, nodes: map[*ir.Schema]*node{}, names: map[*ir.Schema]string{}, pairs: map[[2]*ir.Schema]*ir.Schema{}}
	var keys []string
	for s := range ir.Walk(full) {
		if s.Ref != nil {
			l.names[s.Ref.Schema] = s.Ref.Name
		}
		for _, p := range s.Properties {
			keys = append(keys, p.Name)
		}
		keys = append(keys, s.AlsoRequired...)
	}
	// One table for the whole tool, so that the variants of a union agree on a key.
	if r.keyName != nil && slices.ContainsFunc(keys, func(key string) bool { return !r.keyName.allows(key) }) {
		l.keys = newNames(r.keyName, keys)
	}

	root, err := l.root(full)
	if err != nil {
		return nil, err
	}
	l.dropSelfVariants()
	if r.strict {
		l.checkUnions()
	}
	if r.softLoops {
		l.softenLoops()
	}
	lowered := &Schema{}
	if r.fixedFields {
		lowered.outside, root.description = root.description, ""
	}
	lowered.JSON = wireText(l.write(root))
	lowered.Notes = l.notes
	lowered.Strict = r.strict && !slices.ContainsFunc(l.notes, func(n Note) bool { return n.Kind == NotStrict })
	if l.maps {
		lowered.root = root
	}
	return lowered, nil
}

func (l *lowerer) note(kind NoteKind, path, format string, args ...any) {
	if kind != NotStrict || l.strict {
		l.notes = append(l.notes, Note{kind, path, fmt.Sprintf(format, args...)})
	}
}

func (l *lowerer) key(name string) string {
	if l.keys == nil {
		return name
	}
	return l.keys.Lower(name)
}

func (l *lowerer) newNode() *node {
	n := &node{}
	l.all = append(l.all, n)
	return n
}

// root lowers the arguments as a whole, which every target wants as a plain object.
func (l *lowerer) root(full *ir.Schema) (*node, error) {
	f := l.flatten(conjuncts(full))
	if !f.Types.Allows(ir.ObjectType) {
		return nil, errors.New("the schema describes " + f.Types.String() + ", and a tool's arguments are an object")
	}
	if len(f.unions) > 0 || full.AllOf != nil || full.Not != nil || f.Enum != nil {
		l.note(Refused, "", "providers want a plain object here, without anyOf, oneOf, allOf, enum or not")
	}
	for _, union := range f.unions {
		l.fold(f, union)
	}
	if f.Enum != nil {
		f.rest.Add("enum", f.Enum)
	}
	if len(f.Properties) == 0 && f.AdditionalProperties == nil && f.Enum == nil && l.strict {
		f.AdditionalProperties = &ir.Schema{Never: true} // the usual way to say "no arguments"
	}
	f.Enum, f.Title, f.Default = nil, "", nil
	n := l.newNode()
	l.annotate(n, f, "", l.typed(n, f, ir.ObjectType, ""))
	return n, nil
}

func (l *lowerer) lower(s *ir.Schema, path string) *node {
	if n := l.nodes[s]; n != nil {
		return n
	}
	n := l.newNode()
	if len(l.all) > maxNodes || l.depth > maxDepth {
		if !slices.ContainsFunc(l.notes, func(n Note) bool { return n.Kind == Shortened }) {
			l.note(Shortened, path, "the schema is too large or too deep to show in full")
			l.note(NotStrict, path, "the schema is too large or too deep")
		}
		return n
	}
	l.nodes[s], n.name = n, l.names[s]
	l.depth++
	defer func() { l.depth-- }()

	// A schema that only annotates one other stays a use of it, which keeps types shared.
	parts := conjuncts(s)
	if i := slices.IndexFunc(parts, constrains); i > 0 && !slices.ContainsFunc(parts[i+1:], constrains) {
		target := parts[i]
		own := l.flatten(slices.Delete(parts, i, i+1))
		n.nullable = own.saysNull && s.MayBeNull()
		n.alias = l.lower(target, path)
		n.never = n.alias.never && !n.nullable
		l.annotate(n, own, path, nil)
		return n
	}

	f := l.flatten(parts)
	n.nullable = f.saysNull && s.MayBeNull()
	l.annotate(n, f, path, l.shape(n, f, path))
	return n
}

// shape makes n a union or a value of one type, and returns the keywords to describe.
func (l *lowerer) shape(n *node, f *flat, path string) ir.Object {
	// Only one union is kept, as several would multiply. One that merely says which
	// of an object's properties go together reads better as a sentence.
	var kept []*ir.Schema
	for _, union := range f.unions {
		switch {
		case kept == nil && (len(f.Properties) == 0 || l.addsProperties(f, union)):
			kept = union
		case len(f.Properties) > 0 || l.addsProperties(f, union):
			l.fold(f, union)
		default:
			f.rest = append(f.rest, (&ir.Schema{AnyOf: union}).Value()...)
		}
	}

	var described ir.Object
	switch types := f.valueTypes(); {
	case f.Never:
		n.never = true
	case kept != nil:
		l.distribute(n, f, kept, path)
	case len(types) == 1:
		described = l.typed(n, f, types[0], path)
	case len(types) > 1:
		for _, typ := range types {
			v := l.newNode()
			v.description = l.describe(path, l.typed(v, f, typ, path))
			n.variants = append(n.variants, v)
		}
	case f.Types != 0 || f.Enum != nil:
		n.never = true
	default:
		l.note(NotStrict, path, "takes any value, and strict mode needs a type")
	}
	if n.never && n.nullable {
		*n = node{typ: ir.Null}
	}
	return described
}

func (l *lowerer) addsProperties(f *flat, union []*ir.Schema) bool {
	return slices.ContainsFunc(l.objectVariants(union, map[*ir.Schema]bool{}), func(v *flat) bool {
		return slices.ContainsFunc(v.Properties, func(p *ir.Property) bool { return f.Property(p.Name) == nil })
	})
}

// distribute moves what stands beside a union into each variant, as targets
// refuse or misread keywords there.
func (l *lowerer) distribute(n *node, f *flat, union []*ir.Schema, path string) {
	beside := f.Schema
	beside.Title, beside.Description, beside.Default, beside.Deprecated, beside.Extra = "", "", nil, false, nil
	untyped := beside
	untyped.Types = 0
	for _, variant := range union {
		if own := variant.Target().Types; untyped.Constrains() || beside.Types != 0 && (own == 0 || own&^wide(beside.Types) != 0) {
			variant = l.both(variant, &beside)
		}
		if v := l.lower(variant, path); !v.never {
			n.variants = append(n.variants, v)
		}
	}
	n.never = n.variants == nil
}

// valueTypes returns the types other than null that a value may have. Without a
// type keyword it goes by the others, as targets want to be told.
func (f *flat) valueTypes() []ir.Types {
	types := f.Types
	switch {
	case f.Enum != nil:
		types = 0
		for _, v := range f.Enum {
			if typ := ir.TypeOf(v); typ == ir.Integer && f.Types&ir.Number != 0 {
				types |= ir.Number
			} else if f.Types.Allows(typ) {
				types |= typ
			}
		}
	case types == 0:
		for typ, implied := range map[ir.Types]bool{
			ir.ObjectType: f.Properties != nil || f.AdditionalProperties != nil || f.AlsoRequired != nil,
			ir.Array:      f.Items != nil || f.MinItems != nil || f.MaxItems != nil,
			ir.String:     f.Pattern != "" || f.MinLength != nil || f.MaxLength != nil,
			ir.Number:     cmp.Or(f.Minimum, f.Maximum, f.ExclusiveMinimum, f.ExclusiveMaximum, f.MultipleOf) != "",
		} {
			if implied {
				types |= typ
			}
		}
	}
	if types&ir.Number != 0 {
		types &^= ir.Integer
	}
	all := []ir.Types{ir.ObjectType, ir.Array, ir.String, ir.Integer, ir.Number, ir.Boolean}
	return slices.DeleteFunc(all, func(typ ir.Types) bool { return types&typ == 0 })
}

// typed makes n a value of one type, and returns the keywords to describe.
func (l *lowerer) typed(n *node, f *flat, typ ir.Types, path string) ir.Object {
	n.typ = typ
	for _, v := range f.Enum {
		if typ.Allows(ir.TypeOf(v)) {
			n.values = append(n.values, v)
		}
	}
	var described ir.Object
	switch typ {
	case ir.ObjectType:
		described = l.object(n, f, path)
	case ir.Array:
		if f.Items == nil {
			l.note(Refused, path, "an array needs items")
		}
		if n.items = l.lower(cmp.Or(f.Items, &ir.Schema{}), path+"[]"); n.items.never {
			n.items, f.MaxItems = &node{typ: ir.String}, new(0)
		}
	}
	return append(l.carry(n, f.keywordsFor(typ, n.values), path), described...)
}

func (l *lowerer) object(n *node, f *flat, path string) (described ir.Object) {
	at := func(name string) string {
		if path == "" {
			return name
		}
		return path + "." + name
	}
	properties := slices.Clip(f.Properties)
	for _, name := range f.AlsoRequired {
		properties = append(properties, &ir.Property{Name: name, Schema: cmp.Or(f.AdditionalProperties, &ir.Schema{}), Required: true})
	}
	seen := make(map[string]bool, len(properties))
	for _, p := range properties {
		value := l.lower(p.Schema, at(p.Name))
		n.never = n.never || value.never && p.Required
		if value.never || seen[p.Name] {
			continue
		}
		seen[p.Name] = true
		lowered := &property{name: p.Name, key: l.key(p.Name), value: value, required: p.Required, padded: l.strict && !p.Required}
		if lowered.key != p.Name {
			l.note(Refused, at(p.Name), "the name is not allowed, and is sent as %q", lowered.key)
		}
		l.checkLiteral(p.Name, at(p.Name))
		l.maps = l.maps || lowered.padded || lowered.key != p.Name
		n.properties = append(n.properties, lowered)
	}

	if f.AdditionalProperties != nil {
		if n.others = l.lower(f.AdditionalProperties, at("*")); n.others.never {
			n.others, n.closed = nil, true
		}
	}
	if n.others != nil || !n.closed && len(n.properties) == 0 {
		l.note(NotStrict, path, "takes any keys, and strict mode needs them listed")
	}
	if l.fixedFields && n.others != nil {
		described.Add("additionalProperties", f.AdditionalProperties.Value())
		n.others = nil
	}
	return described
}
