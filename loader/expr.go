package loader

import (
	"go/types"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/agentica-go/agentica/internal/names"
	"github.com/agentica-go/agentica/ir"
)

// expr spells t for generated code, or is empty if that cannot name it.
func (b *builder) expr(t types.Type) ir.TypeExpr {
	if !b.nameable(t) {
		if t = types.Unalias(t); !b.nameable(t) {
			return ""
		}
	}
	return ir.TypeExpr(types.TypeString(t, func(p *types.Package) string {
		b.out.Source.Imports[p.Path()] = p.Name()
		return strconv.Quote(p.Path())
	}))
}

// named spells a name from a package that the source need not import.
func (b *builder) named(path, pkgName, name string) ir.TypeExpr {
	b.out.Source.Imports[path] = pkgName
	return ir.Named(path, name)
}

// spell writes t as a diagnostic does.
func (b *builder) spell(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == b.pkg {
			return ""
		}
		return p.Name()
	})
}

// declared is a named type or an alias.
type declared interface {
	Obj() *types.TypeName
	TypeArgs() *types.TypeList
}

// parts yields the types that spelling t mentions directly, each with the field or method that has it, if any.
func parts(t types.Type) iter.Seq2[types.Type, types.Object] {
	return func(yield func(types.Type, types.Object) bool) {
		var list []types.Type
		var owners []types.Object
		switch t := t.(type) {
		case declared:
			list = slices.Collect(t.TypeArgs().Types())
		case *types.Map:
			list = []types.Type{t.Key(), t.Elem()}
		case interface{ Elem() types.Type }:
			list = []types.Type{t.Elem()}
		case *types.Signature:
			for _, v := range slices.AppendSeq(slices.Collect(t.Params().Variables()), t.Results().Variables()) {
				list = append(list, v.Type())
			}
		case *types.Struct:
			for f := range t.Fields() {
				owners = append(owners, f)
			}
		case *types.Interface:
			list = slices.Collect(t.EmbeddedTypes())
			for m := range t.ExplicitMethods() {
				owners = append(owners, m)
			}
		}
		for _, part := range list {
			if !yield(part, nil) {
				return
			}
		}
		for _, owner := range owners {
			if !yield(owner.Type(), owner) {
				return
			}
		}
	}
}

func (b *builder) nameable(t types.Type) bool {
	if d, ok := t.(declared); ok && (!b.visible(d.Obj()) || !b.importable(d.Obj().Pkg())) {
		return false
	}
	for part, owner := range parts(t) {
		if owner != nil && !b.visible(owner) || !b.nameable(part) {
			return false
		}
	}
	return !isInvalid(t)
}

func (b *builder) visible(obj types.Object) bool {
	return obj.Exported() || obj.Pkg() == nil || obj.Pkg() == b.pkg
}

func (b *builder) importable(pkg *types.Package) bool {
	if pkg == nil {
		return true
	}
	path := "/" + pkg.Path() + "/"
	i := strings.LastIndex(path, "/internal/")
	return i < 0 || i > 0 && strings.HasPrefix("/"+b.pkg.Path()+"/", path[:i+1])
}

func isInvalid(t types.Type) bool { return t.Underlying() == types.Typ[types.Invalid] }

func isBasic(t types.Type, info types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

// deref strips the unnamed pointers from t and counts them.
func deref(t types.Type) (types.Type, int) {
	for n := 0; ; n++ {
		p, ok := types.Unalias(t).(*types.Pointer)
		if !ok {
			return t, n
		}
		t = p.Elem()
	}
}

// typeID returns "import/path.Name" for a named type, without type arguments.
func typeID(t types.Type) string {
	named, ok := types.Unalias(t).(*types.Named)
	switch {
	case !ok:
		return ""
	case named.Obj().Pkg() == nil:
		return named.Obj().Name()
	}
	return named.Obj().Pkg().Path() + "." + named.Obj().Name()
}

// readableName names a type in one word, such as PageOfBook for Page[Book].
func readableName(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		name, joint := t.Obj().Name(), "Of"
		for arg := range t.TypeArgs().Types() {
			name, joint = name+joint+names.Exported(readableName(arg)), "And"
		}
		return name
	case *types.Basic:
		return t.Name()
	case *types.Pointer:
		return readableName(t.Elem())
	case *types.Map:
		return readableName(t.Elem()) + "Map"
	case interface{ Elem() types.Type }:
		return readableName(t.Elem()) + "List"
	}
	return "Value"
}

// The shapes of encoding methods.
const (
	marshals   = "()([]uint8,error)"
	unmarshals = "([]uint8)(error)"
)

// shape spells a signature without names, as "(int)(string,error)".
func shape(f *types.Func) string {
	spell := func(tuple *types.Tuple) string {
		var list []string
		for v := range tuple.Variables() {
			list = append(list, strings.ReplaceAll(types.Unalias(v.Type()).String(), "[]byte", "[]uint8"))
		}
		return "(" + strings.Join(list, ",") + ")"
	}
	return spell(f.Signature().Params()) + spell(f.Signature().Results())
}

// method finds an exported method of an addressable t. The path leads through embedded fields.
func method(t types.Type, name, want string) (path []int, ok bool) {
	obj, index, _ := types.LookupFieldOrMethod(t, true, nil, name)
	if f, ok := obj.(*types.Func); ok && shape(f) == want {
		return index[:len(index)-1], true
	}
	return nil, false
}

func hasMethod(t types.Type, name, want string) bool {
	_, ok := method(t, name, want)
	return ok
}

// guard has generated code pin t, if it is the package's own.
func (b *builder) guard(t types.Type) {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() != b.pkg || b.guarded.Set(named, true) != nil {
		return
	}
	// Another build may rightly have another definition.
	if b.fileConstraints(b.decl(named.Obj()).pos.File) != nil {
		return
	}
	_, isStruct := named.Underlying().(*types.Struct)
	if g := (ir.Guard{Type: b.expr(named), Underlying: b.expr(named.Underlying()), Struct: isStruct}); g.Type != "" && g.Underlying != "" {
		b.out.Source.Guards = append(b.out.Source.Guards, g)
	}
}
