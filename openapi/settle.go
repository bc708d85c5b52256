package openapi

import (
	"cmp"
	"slices"

	"github.com/agentica-go/agentica/ir"
)

// settle reads the types that schemas refer to, and then brings every schema,
// in place, into the plain form that models and generated code do best with.
func (d *document) settle() {
	for i := 0; i < len(d.schemas.order); i++ { // reading one may add more
		def := d.schemas.order[i]
		def.Schema = d.schema(def.at)
	}
	d.cutCycles()
	// Each step ends before the next begins, and sees only the schemas that were there at its start.
	for _, step := range []func(*ir.Schema){
		constantsToEnum,
		fitValues,
		func(s *ir.Schema) { *s = *ir.Merge(s) },
		settleUnion,
		func(s *ir.Schema) {
			inferType(s)
			fitValues(s)
			offerRequired(s)
			s.Extra = without(s.Extra, tagKey)
			if s.Types != ir.String || s.Values() != nil { // only free text is hard to guess
				s.Extra = without(s.Extra, "examples")
			}
		},
	} {
		for _, s := range innerFirst(d.schemas.roots) {
			step(s)
		}
	}
	n := namer{sizes: map[*ir.Schema]int{}}
	for s := range ir.Walk(d.schemas.roots...) {
		n.size(s, "")
	}
}

// innerFirst lists every schema after those inside it, as far as recursion allows.
func innerFirst(roots []*ir.Schema) []*ir.Schema {
	var order []*ir.Schema
	seen := map[*ir.Schema]bool{}
	var visit func(*ir.Schema)
	visit = func(s *ir.Schema) {
		if seen[s] {
			return
		}
		seen[s] = true
		if s.Ref != nil {
			visit(s.Ref.Schema)
		}
		for sub := range s.Subschemas() {
			visit(*sub)
		}
		order = append(order, s)
	}
	for _, root := range roots {
		visit(root)
	}
	return order
}

// cutCycles removes the references by which a type is defined as itself, with
// no property or item in between. No validator would ever finish with those.
func (d *document) cutCycles() {
	// A parent that lists its heirs, which extend it, is the one such cycle with a meaning.
	places := map[*ir.Def]node{}
	for _, def := range d.schemas.order {
		places[def.Def] = def.at
		isSelf := func(variant *ir.Schema) bool { return variant.Ref == def.Def }
		for i, part := range def.Schema.AllOf {
			if parent := part.Target(); slices.ContainsFunc(parent.OneOf, isSelf) || slices.ContainsFunc(parent.AnyOf, isSelf) {
				common := *parent
				common.OneOf, common.AnyOf = nil, nil
				def.Schema.AllOf[i] = &common
			}
		}
	}
	const open = -1
	heights := map[*ir.Schema]int{} // the longest chain of references from each schema
	var height func(*ir.Schema) int
	height = func(s *ir.Schema) int {
		if h, seen := heights[s]; seen || s == nil {
			return h
		}
		heights[s] = open
		h := 0
		if s.Ref != nil {
			if h = height(s.Ref.Schema) + 1; h == open+1 || h >= maxRefChain {
				d.warn(places[s.Ref].or(d.root), "%s is defined by a cycle of references, or by more than %d in a row%s", s.Ref.Name, maxRefChain, acceptsAny)
				s.Ref, h = nil, 0
			}
		}
		for _, sub := range slices.Concat(s.AllOf, s.AnyOf, s.OneOf, []*ir.Schema{s.Not, s.If, s.Then, s.Else}) {
			h = max(h, height(sub))
		}
		for _, p := range s.DependentSchemas {
			h = max(h, height(p.Schema))
		}
		heights[s] = h
		return h
	}
	for _, def := range d.schemas.order {
		height(def.Schema)
	}
}

// offerRequired makes a property of each required key that an object does not describe.
func offerRequired(s *ir.Schema) {
	if s.Types != ir.ObjectType || s.PatternProperties != nil || s.AllOf != nil || s.AnyOf != nil || s.OneOf != nil {
		return
	}
	for _, name := range s.AlsoRequired {
		value := &ir.Schema{}
		if s.AdditionalProperties != nil && !s.Closed() {
			value = s.AdditionalProperties
		}
		s.Properties = append(slices.Clip(s.Properties), &ir.Property{Name: name, Schema: value, Required: true})
	}
	s.AlsoRequired = nil
}

// maxCopied is the most schemas that are written out again at a second use.
const maxCopied = 64

// A namer gives a name to each large schema that merging has put in several
// places, or inside itself. Whatever copies or prints schemas stops only at names.
type namer struct{ sizes map[*ir.Schema]int }

func (n namer) size(s *ir.Schema, name string) int {
	if size, seen := n.sizes[s]; seen {
		if size <= maxCopied || name == "" {
			return size
		}
		inner := *s
		*s = ir.Schema{Ref: &ir.Def{Name: name, Schema: &inner}}
		n.sizes[s] = 1
		return 1
	}
	n.sizes[s] = maxCopied + 1 // what it counts as from inside itself
	size, whole := 1, *s
	for _, p := range whole.Properties {
		size += n.size(p.Schema, cmp.Or(p.Name, "value"))
	}
	whole.Properties = nil
	for sub := range whole.Subschemas() {
		size += n.size(*sub, cmp.Or(name, "item"))
	}
	if s.Ref != whole.Ref {
		return 1
	}
	n.sizes[s] = size
	return size
}
