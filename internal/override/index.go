package override

import (
	"maps"
	"slices"

	"github.com/agentica-go/agentica/ir"
)

// A typeIndex finds the places where each named type of a package stands.
type typeIndex struct {
	own  string // the package's path, which an entry may leave out
	defs map[string][]*ir.Def
	// embedders holds the objects that take properties from a struct.
	embedders map[string][]embedder
}

type embedder struct {
	object *ir.Schema
	id     string
}

func indexTypes(p *ir.Package) *typeIndex {
	x := &typeIndex{defs: map[string][]*ir.Def{}, embedders: map[string][]embedder{}}
	if p.Source != nil {
		x.own = p.Source.Path
	}
	var roots []*ir.Schema
	for _, t := range p.Tools {
		roots = append(roots, t.Args, t.Result)
	}
	for _, t := range p.Types {
		roots = append(roots, t.Schema)
	}
	for s := range ir.Walk(roots...) {
		if d := s.Ref; d != nil && !slices.Contains(x.defs[d.ID], d) {
			x.defs[d.ID] = append(x.defs[d.ID], d)
		}
		seen := map[string]bool{}
		for _, property := range s.Properties {
			if property.Field == nil {
				continue
			}
			for _, via := range property.Field.Via {
				if !seen[via.ID] {
					seen[via.ID] = true
					x.embedders[via.ID] = append(x.embedders[via.ID], embedder{s, via.ID})
				}
			}
		}
	}
	return x
}

func (x *typeIndex) find(key string) ([]*ir.Def, []embedder) {
	if x.defs[key] == nil && x.embedders[key] == nil {
		key = x.own + "." + key
	}
	return x.defs[key], x.embedders[key]
}

func (x *typeIndex) ids() []string {
	return slices.Concat(slices.Sorted(maps.Keys(x.defs)), slices.Sorted(maps.Keys(x.embedders)))
}
