package loader

import (
	"go/types"
	"reflect"
	"slices"

	"github.com/agentica-go/agentica/ir"
)

// reference describes t if it crosses by reference, is an iterator, or is a
// named collection of objects. Otherwise it returns nil, and t is data.
func (b *builder) reference(t types.Type) *ir.Schema {
	if !b.objects.byReference {
		return nil
	}
	var s *ir.Schema
	elem, _ := deref(t)
	named, _ := types.Unalias(elem).(*types.Named)
	switch c := b.class(t); {
	case c != nil:
		s = ir.Handle(c.Name)
		s.Go = &ir.Go{Kind: ir.GoObject}
	case named == nil:
		return nil
	case typeID(t) == "iter.Seq" || typeID(t) == "iter.Seq2":
		s = b.iterator(slices.Collect(named.TypeArgs().Types()))
	case named.Obj().Pkg() != nil && !b.within(named.Obj().Pkg()) && (b.stateful(named) || b.obstructed(named)):
		s = b.flaw(opaque(), bothSides, "expose it with "+directivePrefix+"expose, or return plain data",
			"%s is not plain data, and its package is not exposed", b.spell(t))
	case elem == t && b.holdsObject(named.Underlying()):
		s = b.structure(t)
	default:
		return nil
	}
	s.Go.Type = b.expr(t)
	return s
}

func (b *builder) holdsObject(t types.Type) bool {
	switch t := t.(type) {
	case *types.Slice, *types.Array, *types.Map:
		elem := t.(interface{ Elem() types.Type }).Elem()
		return b.class(elem) != nil || b.holdsObject(elem)
	}
	return false
}

func (b *builder) iterator(yields []types.Type) *ir.Schema {
	s := ir.Handle(ir.IteratorClass)
	s.Go, s.Items = &ir.Go{Kind: ir.GoSeq}, b.schema(yields[0])
	switch {
	case len(yields) == 1:
	case typeID(yields[1]) == "error":
		s.Go.Kind = ir.GoSeqErr
	default:
		s.Go.Kind, s.Items = ir.GoSeq2, list([]string{"Key", "Value"}, []*ir.Schema{s.Items, b.schema(yields[1])})
		s.Items.Go.Type = ir.Named(toolPackage, "Pair") + "[" + b.expr(yields[0]) + ", " + b.expr(yields[1]) + "]"
	}
	if slices.ContainsFunc(yields, func(t types.Type) bool { return b.expr(t) == "" }) {
		return b.flaw(s, bothSides, "", "package %s cannot name what the iterator yields", b.pkg.Name())
	}
	s.Items.Go.Whole = b.expr(yields[0])
	if s.Go.Kind == ir.GoSeq2 {
		s.Items.Go.Whole = s.Items.Go.Type
	}
	return b.flaw(s, input, "use a slice", "an iterator cannot come from a model")
}

const toolPackage = "github.com/agentica-go/agentica/runtime/tool"

// list describes the fields of a struct as one JSON array, which Python can unpack.
func list(fields []string, items []*ir.Schema) *ir.Schema {
	n := len(items)
	return &ir.Schema{Types: ir.Array, PrefixItems: items, MinItems: &n, MaxItems: &n, Go: &ir.Go{Kind: ir.GoTuple, Fields: fields}}
}

// selfDescribing reports whether t has a JSON form of its own, or was said to.
func (b *builder) selfDescribing(t *types.Named) bool {
	d := b.decl(t.Obj())
	isMessage, _ := message(t)
	return isMessage || standard(t) != nil || known(t) != nil || wrapped(t) != nil || d.has("schema") || d.has("type") ||
		hasMethod(t, "MarshalJSON", marshals) || hasMethod(t, "MarshalText", marshals)
}

// stateful reports whether t has methods, and fields that its JSON would lose.
func (b *builder) stateful(t *types.Named) bool {
	st, ok := t.Underlying().(*types.Struct)
	return ok && !b.selfDescribing(t) && len(b.offered(t)) > 0 &&
		slices.ContainsFunc(slices.Collect(st.Fields()), func(f *types.Var) bool { return !f.Exported() })
}

// obstructed reports whether t holds something that JSON cannot carry, such as
// a function or an open interface.
func (b *builder) obstructed(t types.Type) bool {
	if answer, ok := b.objects.obstructed.At(t).(bool); ok {
		return answer
	}
	b.objects.obstructed.Set(t, false) // a cycle adds nothing
	answer := false
	named, _ := types.Unalias(t).(*types.Named)
	if named == nil || named.Obj().Pkg() == nil || !b.selfDescribing(named) {
		switch u := t.Underlying().(type) {
		case *types.Signature, *types.Chan:
			answer = true
		case *types.Interface:
			answer = b.open(named, u)
		case *types.Struct:
			for i := range u.NumFields() {
				f := u.Field(i)
				answer = answer || f.Exported() && reflect.StructTag(u.Tag(i)).Get("json") != "-" && b.obstructed(f.Type())
			}
		case interface{ Elem() types.Type }:
			answer = b.obstructed(u.Elem())
		}
	}
	b.objects.obstructed.Set(t, answer)
	return answer
}

// open reports whether an interface is neither empty nor a union.
func (b *builder) open(named *types.Named, iface *types.Interface) bool {
	sealed := slices.ContainsFunc(slices.Collect(iface.Methods()), func(m *types.Func) bool { return !m.Exported() })
	return !iface.Empty() && (named == nil || named.Obj().Pkg() == nil || !sealed && !b.decl(named.Obj()).has("union"))
}
