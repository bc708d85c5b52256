package loader

import (
	"go/types"
	"slices"

	"github.com/agentica-go/agentica/ir"
)

// embedded describes the way from root through embedded fields to a member,
// and reports whether generated code can take it.
func (b *builder) embedded(root types.Type, via []*types.Var, member types.Object) (way []ir.Embedded, reachable bool) {
	// A selector may start again at from, which is start fields along the way.
	from, start, reachable := root, 0, true
	for i, v := range via {
		next := member
		if i+1 < len(via) {
			next = via[i+1]
		}
		elem, pointers := deref(v.Type())
		e := ir.Embedded{Name: v.Name(), Pointer: pointers > 0, ID: typeID(elem), Foreign: !b.visible(v), Implied: b.promotes(root, via[:i+1], next)}
		way = append(way, e)
		if !e.Foreign {
			from, start = elem, i+1
		} else if e.Pointer || b.visible(next) && !b.promotes(from, via[start:i+1], next) {
			reachable = false
		}
	}
	return way, reachable
}

// promotes reports whether obj's name on t selects obj by this very way. A
// struct that is embedded twice has the same fields at the end of another.
func (b *builder) promotes(t types.Type, via []*types.Var, obj types.Object) bool {
	found, index, _ := types.LookupFieldOrMethod(t, true, b.pkg, obj.Name())
	if found != obj || len(index) != len(via)+1 {
		return false
	}
	for i, v := range via {
		if t.Underlying().(*types.Struct).Field(index[i]) != v {
			return false
		}
		t, _ = deref(v.Type())
	}
	return true
}

// validateMethods has the decoder call t's Validate or, if it declares none,
// those of the structs that it embeds. Go's own promotion would lose two of
// the same depth, and call one through a nil pointer.
func (b *builder) validateMethods(s *ir.Schema, t types.Type) {
	path, ok := method(t, "Validate", plumbing["Validate"])
	s.Go.Validate = ok && !types.IsInterface(t) && (len(path) == 0 || s.Go.Kind != ir.GoStruct)
	if s.Go.Validate || s.Go.Kind != ir.GoStruct {
		return
	}
	var search func(st *types.Struct, via []*types.Var)
	search = func(st *types.Struct, via []*types.Var) {
		for i := range st.NumFields() {
			f := newField(st.Field(i), st.Tag(i), nil)
			elem, _ := deref(f.v.Type())
			inner, isStruct := elem.Underlying().(*types.Struct)
			// With a key of its own it is a property, and its decoder calls the method.
			if !f.v.Embedded() || !isStruct || f.tagged || f.skipped || f.host() != "" || b.ignored(f) || slices.Contains(via, f.v) {
				continue
			}
			via := append(slices.Clip(via), f.v)
			if path, ok := method(elem, "Validate", plumbing["Validate"]); !ok || len(path) > 0 {
				search(inner, via)
				continue
			}
			validate, _, _ := types.LookupFieldOrMethod(elem, true, nil, "Validate")
			if way, reachable := b.embedded(t, via, validate); reachable {
				s.Go.ValidateVia = append(s.Go.ValidateVia, way)
			} else {
				b.flaw(s, input, "declare a Validate method on it", "package %s cannot reach the Validate method of the embedded %s", b.pkg.Name(), b.spell(elem))
			}
		}
	}
	search(t.Underlying().(*types.Struct), nil)
}
