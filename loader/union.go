package loader

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/internal/names"
	"github.com/agentica-go/agentica/internal/override"
	"github.com/agentica-go/agentica/ir"
)

// A union is a sealed interface whose variants still lack their discriminator.
type union struct {
	name     string
	key      string // from a directive
	variants []*types.TypeName
}

// dynamic describes an interface.
func (b *builder) dynamic(t types.Type, iface *types.Interface) *ir.Schema {
	if iface.Empty() {
		return ir.Builtin(ir.GoAny, 0, "")
	}
	named, _ := types.Unalias(t).(*types.Named)
	sealed := slices.ContainsFunc(slices.Collect(iface.Methods()), func(m *types.Func) bool { return !m.Exported() })
	switch {
	case typeID(t) == "context.Context":
		return b.flaw(opaque(), bothSides, "make it the first parameter", "a context cannot come from a model")
	case typeID(t) == "error":
		return b.flaw(opaque(), bothSides, "use a string, or "+hideIt, "an error has no JSON form")
	case named == nil || !sealed && !b.decl(named.Obj()).has("union"):
		return b.flaw(opaque(), input, "seal it with an unexported method, mark it "+directivePrefix+"union, or "+hideIt,
			"%s is an open interface, so nothing says which type to decode", b.spell(t))
	}
	u := &union{name: b.spell(t), key: b.decl(named.Obj()).args("union"), variants: b.variants(named.Obj().Pkg(), iface)}
	if hidden := b.hiddenVariant(named.Obj().Pkg(), iface, u.variants); hidden != "" {
		return b.flaw(opaque(), input, "export it, or mark it "+directivePrefix+"ignore", "%s has the variant %s, which package %s cannot name", u.name, hidden, b.pkg.Name())
	}
	if len(u.variants) == 0 {
		return b.flaw(opaque(), bothSides, "declare its variants in its package", "no type implements %s", u.name)
	}
	s := &ir.Schema{Go: &ir.Go{Kind: ir.GoUnion}}
	for _, obj := range u.variants {
		// The discriminator belongs to the variant, not to other uses of its struct.
		def := &ir.Def{Name: obj.Name(), ID: typeID(obj.Type()), Pos: b.decl(obj).pos}
		b.define(def, obj.Type().(*types.Named))
		variant := &ir.Schema{Ref: def, Go: &ir.Go{Type: b.expr(obj.Type())}}
		if !types.Implements(obj.Type(), iface) {
			variant.Go.Pointers = 1
		}
		s.OneOf = append(s.OneOf, variant)
	}
	b.unions[s.Go] = u
	return s
}

func (b *builder) variants(pkg *types.Package, iface *types.Interface) []*types.TypeName {
	all := slices.DeleteFunc(b.typesWith(pkg, iface.Method(0).Name()), func(obj *types.TypeName) bool {
		return !b.visible(obj) || !types.Implements(types.NewPointer(obj.Type()), iface) || b.decl(obj).has("ignore")
	})
	// An unexported struct that others embed to seal themselves is no variant.
	return slices.DeleteFunc(slices.Clone(all), func(obj *types.TypeName) bool {
		return !obj.Exported() && !b.decl(obj).has("variant") && embedsAny(all, obj.Name())
	})
}

// typesWith returns the concrete types of pkg that have a method of that name, in source order.
func (s *sources) typesWith(pkg *types.Package, method string) []*types.TypeName {
	byMethod := s.methods.get(pkg, func() map[string][]*types.TypeName {
		byMethod := map[string][]*types.TypeName{}
		for _, name := range pkg.Scope().Names() {
			obj, ok := pkg.Scope().Lookup(name).(*types.TypeName)
			if !ok || obj.IsAlias() || isGeneric(obj.Type()) {
				continue
			}
			for m := range types.NewMethodSet(types.NewPointer(obj.Type())).Methods() {
				byMethod[m.Obj().Name()] = append(byMethod[m.Obj().Name()], obj)
			}
		}
		return byMethod
	})
	return inSourceOrder(s, slices.Clone(byMethod[method]))
}

func embedsAny(structs []*types.TypeName, name string) bool {
	return slices.ContainsFunc(structs, func(obj *types.TypeName) bool {
		found, _, _ := types.LookupFieldOrMethod(obj.Type(), true, obj.Pkg(), name)
		f, ok := found.(*types.Var)
		return ok && f.Embedded()
	})
}

// hiddenVariant names an unexported type that has a foreign interface's seal.
// Export data leaves such types out, so this reads the source.
func (b *builder) hiddenVariant(pkg *types.Package, iface *types.Interface, variants []*types.TypeName) string {
	if pkg == b.pkg {
		return ""
	}
	var sealed []string
	ignored := map[string]bool{}
	for _, f := range b.filesOf(pkg.Path()) {
		for key, d := range f.decls {
			ignored[key.name] = ignored[key.name] || !key.member && d.has("ignore")
		}
		for _, decl := range f.syntax.Decls {
			m, ok := decl.(*ast.FuncDecl)
			if !ok || m.Recv.NumFields() != 1 || m.Name.IsExported() {
				continue
			}
			seal, _, _ := types.LookupFieldOrMethod(iface, false, pkg, m.Name.Name)
			if receiver := baseName(m.Recv.List[0].Type); seal != nil && receiver != nil && !receiver.IsExported() {
				sealed = append(sealed, receiver.Name)
			}
		}
	}
	for _, name := range sealed {
		if !ignored[name] && !embedsAny(variants, name) {
			return name
		}
	}
	return ""
}

// discriminate gives a union's variants the property that tells them apart.
func (b *builder) discriminate(s *ir.Schema) {
	u := b.unions[s.Go]
	if u == nil {
		return
	}
	for i, variant := range s.OneOf {
		object := variant.Ref.Schema
		if object.Flaw != nil && object.Flaw.Warning {
			object.Flaw = nil // the discriminator is all that it needs
		}
		if object.Go.Kind != ir.GoStruct && (object.Go.Kind != ir.GoJSON || object.Properties == nil) {
			b.flaw(s, bothSides, "make it a struct, declare its schema with that key, or mark it "+directivePrefix+"ignore",
				"the variant %s of %s has no place for a key that names it", u.variants[i].Name(), u.name)
			return
		}
	}
	key := cmp.Or(u.key, u.ownKey(s.OneOf), "type")
	taken := map[string]string{}
	for i, variant := range s.OneOf {
		obj := u.variants[i]
		tag, problem := tagVariant(variant.Ref.Schema, key, u.spellings(obj), b.decl(obj).args("variant"))
		if other := taken[tag]; problem == "" && other != "" {
			problem = "it and " + other + " are both " + ir.JSON(tag)
		}
		if taken[tag] = obj.Name(); problem != "" {
			b.flaw(s, bothSides, "name it with "+directivePrefix+"variant NAME, or choose another key with "+directivePrefix+"union KEY",
				"the variant %s of %s: %s", obj.Name(), u.name, problem)
			return
		}
	}
}

// spellings returns the names that a variant may go by: its own, then that without the union's.
func (u *union) spellings(variant *types.TypeName) []string {
	union := u.name[strings.LastIndexByte(u.name, '.')+1:]
	return []string{names.Snake(variant.Name()), names.Snake(strings.TrimPrefix(strings.TrimSuffix(variant.Name(), union), union))}
}

// ownKey returns a property whose values already tell the variants apart, if there is one.
func (u *union) ownKey(variants []*ir.Schema) string {
	for _, candidate := range variants[0].Ref.Schema.Properties {
		tags := map[string]bool{}
		for i, variant := range variants {
			if p := variant.Ref.Schema.Property(candidate.Name); p != nil {
				tags[ownTag(p, u.spellings(u.variants[i]))] = true
			}
		}
		if !tags[""] && len(tags) == len(variants) {
			return candidate.Name
		}
	}
	return ""
}

// ownTag returns the property's only value, or the one that spells the variant's name.
func ownTag(p *ir.Property, spellings []string) string {
	values := p.Schema.Target().Values()
	for _, v := range values {
		if tag, _ := v.(string); len(values) == 1 || slices.Contains(spellings, names.Snake(tag)) {
			return tag
		}
	}
	return ""
}

func tagVariant(object *ir.Schema, key string, spellings []string, tag string) (_, problem string) {
	p := object.Property(key)
	if object.Go.Kind == ir.GoJSON { // it writes its own tag
		if p == nil || !p.Required || len(p.Schema.Values()) != 1 || ownTag(p, nil) == "" {
			return "", "its declared schema has no required " + ir.JSON(key) + " with a const"
		}
		return ownTag(p, nil), ""
	}
	if p == nil {
		p = &ir.Property{Name: key, Schema: ir.Builtin(ir.GoString, 0, "string")}
		object.Properties = slices.Insert(object.Properties, 0, p)
	}
	object.Go.Hidden = true // encoding/json would leave the tag out, or empty
	tag = cmp.Or(tag, ownTag(p, spellings), spellings[0])
	s := override.Inline(p.Schema)
	if s.Go.Kind != ir.GoString || s.Go.Pointers > 0 || s.Go.Wrapper != "" || s.Go.Quoted || p.Host != "" {
		return tag, "its " + ir.JSON(key) + " is not a plain string"
	}
	if values := s.Values(); values != nil && !slices.Contains(values, any(tag)) {
		return tag, "its " + ir.JSON(key) + " cannot be " + ir.JSON(tag)
	}
	p.Required, p.Schema = true, &ir.Schema{Types: ir.String, Const: &ir.Literal{Value: tag}, Go: s.Go}
	if p.Field != nil {
		p.Field.OmitEmpty, p.Field.OmitZero = false, false
	}
	return tag, ""
}
