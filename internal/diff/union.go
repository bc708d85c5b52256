package diff

import (
	"cmp"
	"slices"

	"github.com/agentica-go/agentica/ir"
)

// combinations compares the keywords that apply other schemas to the same value.
func (n *node) combinations(a, b *ir.Schema) {
	if a.AnyOf != nil && a.OneOf != nil || b.AnyOf != nil && b.OneOf != nil {
		n.unions("anyOf", newVariants(a.AnyOf, false), newVariants(b.AnyOf, false))
		n.unions("oneOf", newVariants(a.OneOf, true), newVariants(b.OneOf, true))
	} else if hasUnion(a) || hasUnion(b) {
		n.unions("anyOf or oneOf", newVariants(slices.Concat(a.AnyOf, a.OneOf), a.OneOf != nil), newVariants(slices.Concat(b.AnyOf, b.OneOf), b.OneOf != nil))
	}

	before, after := newVariants(parts(a), false), newVariants(parts(b), false)
	match(before.list, after.list)
	for _, v := range before.list {
		if v.partner == nil {
			n.widened(here, "lost one of its `allOf` rules")
		} else {
			n.part(here, v.use, v.partner.use, n.mode)
		}
	}
	for _, v := range after.list {
		if v.partner == nil {
			n.narrowed(here, "has a new `allOf` rule")
		}
	}

	if n.present("not", a.Not, b.Not) {
		n.part(here, resolve(a.Not), resolve(b.Not), exact)
	}
	if n.present("if", a.If, b.If) {
		n.part(here, resolve(a.If), resolve(b.If), exact)
		if n.present("then", a.Then, b.Then) {
			n.part(here, resolve(a.Then), resolve(b.Then), n.mode)
		}
		if n.present("else", a.Else, b.Else) {
			n.part(here, resolve(a.Else), resolve(b.Else), n.mode)
		}
	}
}

// parts lists allOf, and a reference that has constraints beside it.
func parts(s *ir.Schema) []*ir.Schema {
	if s.Ref == nil {
		return s.AllOf
	}
	return append([]*ir.Schema{s.Ref.Schema}, s.AllOf...)
}

func hasUnion(s *ir.Schema) bool { return s.AnyOf != nil || s.OneOf != nil }

// isUnion reports whether s is one union, and asks nothing that its variants do not.
func isUnion(s *ir.Schema) bool {
	if (s.AnyOf == nil) == (s.OneOf == nil) {
		return false
	}
	rest := *s
	rest.AnyOf, rest.OneOf, rest.Types = nil, nil, 0
	return !rest.Constrains() && !slices.ContainsFunc(slices.Concat(s.AnyOf, s.OneOf), func(v *ir.Schema) bool {
		return kinds(resolve(v).body)&^kinds(s) != 0
	})
}

// variants are the members of a union.
type variants struct {
	list      []*variant
	exclusive bool // oneOf
	alone     bool // a schema that is no union, as its own only variant
}

type variant struct {
	use
	kinds ir.Types
	// tags holds the values of each required property that lists them, and under "" those of the variant itself.
	tags map[string][]string
	// traits are what a variant is recognised by.
	traits  map[string]bool
	partner *variant
}

func variantsOf(s *ir.Schema) variants {
	if hasUnion(s) {
		return newVariants(slices.Concat(s.AnyOf, s.OneOf), s.OneOf != nil)
	}
	vs := newVariants([]*ir.Schema{s}, false)
	vs.alone = true
	return vs
}

func newVariants(schemas []*ir.Schema, exclusive bool) variants {
	vs := variants{exclusive: exclusive}
	for _, s := range schemas {
		v := &variant{use: resolve(s), tags: map[string][]string{}, traits: map[string]bool{}}
		v.kinds = kinds(v.body)
		tag := func(key string, values []any) {
			for _, value := range values {
				text := ir.Canonical(value)
				v.tags[key], v.traits[key+"="+text] = append(v.tags[key], text), true
			}
		}
		tag("", v.body.Values())
		for _, p := range v.body.Properties {
			member := resolve(p.Schema).body
			v.traits["."+p.Name], v.traits["."+p.Name+" "+member.Types.String()] = true, true
			if p.Required {
				v.traits["!"+p.Name] = true
			}
			if values := member.Values(); p.Required && values != nil && v.kinds == ir.ObjectType && !acceptsNull(p.Schema) {
				tag("."+p.Name, values)
			}
		}
		for _, name := range v.body.AlsoRequired {
			v.traits["!"+name] = true
		}
		if v.body.Items != nil {
			v.traits["[]"+v.body.Items.Target().Types.String()] = true
		}
		for _, trait := range []string{v.title, v.description, v.body.Format, v.body.Pattern, v.kinds.String()} {
			v.traits[trait] = true
		}
		vs.list = append(vs.list, v)
	}
	return vs
}

// excludes reports whether no value but null can match both variants. It errs towards false.
func (v *variant) excludes(w *variant) bool {
	if v.kinds&w.kinds == 0 {
		return true
	}
	for key, values := range v.tags {
		if w.tags[key] != nil && !slices.ContainsFunc(values, func(text string) bool { return w.traits[key+"="+text] }) {
			return true
		}
	}
	return false
}

// overlaps reports whether a value of v may match another variant too.
func (vs variants) overlaps(v *variant) bool {
	return slices.ContainsFunc(vs.list, func(w *variant) bool { return w != v && !v.excludes(w) })
}

// match pairs each variant with the most similar one. Any pairing is sound,
// since each pair is then compared; a good one only avoids false alarms.
func match(before, after []*variant) {
	type candidate struct {
		v, w               *variant
		distance, movement int
	}
	var candidates []candidate
	for i, v := range before {
		for j, w := range after {
			// A variant that admits nothing excludes even itself.
			if v.excludes(w) && v.kinds|w.kinds != 0 {
				continue
			}
			distance := len(v.traits) + len(w.traits)
			for trait := range v.traits {
				if w.traits[trait] {
					distance -= 2
				}
			}
			if v.name != "" && v.name == w.name {
				distance--
			}
			candidates = append(candidates, candidate{v, w, distance, max(i-j, j-i)})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Or(a.distance-b.distance, a.movement-b.movement) })
	for _, c := range candidates {
		if c.v.partner == nil && c.w.partner == nil {
			c.v.partner, c.w.partner = c.w, c.v
		}
	}
}

// label names a variant in a message, and step does so in a path.
func (v *variant) label() string {
	if at := v.step(); at.text != "" {
		return "the variant `" + at.text[1:len(at.text)-1] + "`"
	}
	if name := cmp.Or(v.title, v.name); name != "" && v.kinds == ir.ObjectType {
		return "the variant `" + name + "`"
	}
	return summary(v.body)
}

func (v *variant) step() step {
	for _, p := range v.body.Properties {
		if len(v.tags["."+p.Name]) == 1 {
			if tag, ok := resolve(p.Schema).body.Values()[0].(string); ok {
				return step{text: "(" + tag + ")", pos: v.pos}
			}
		}
	}
	return here
}

func (n *node) unions(keyword string, before, after variants) {
	switch {
	case before.list != nil && after.list != nil:
		n.union(before, after)
	case before.list != nil:
		n.widened(here, "lost its `%s` rule", keyword)
	case after.list != nil:
		n.narrowed(here, "has a new `%s` rule", keyword)
	}
}

func (n *node) union(before, after variants) {
	match(before.list, after.list)
	// In oneOf, a variant that accepts more can take values from one that it overlaps.
	contested := func(w *variant) bool { return after.exclusive && n.mode != output && after.overlaps(w) }
	compare := func(v, w *variant) {
		m := n.mode
		if contested(w) {
			m = exact
		}
		if before.alone || after.alone {
			n.link(here, pair{v.body, w.body, m}) // the words around a union are no variant's
		} else {
			n.part(w.step(), v.use, w.use, m)
		}
	}
	for _, v := range before.list {
		switch {
		case v.partner != nil:
			compare(v, v.partner)
		case v.kinds == 0:
		case after.alone && n.mode == input && !v.excludes(after.list[0]):
			compare(v, after.list[0])
		default:
			n.narrowed(here, "can no longer be %s", v.label())
		}
	}
	for _, w := range after.list {
		switch {
		case w.partner != nil || w.kinds == 0:
		case before.alone && n.mode == output && !w.excludes(before.list[0]):
			compare(before.list[0], w)
		case contested(w):
			n.note(step{pos: w.pos}, Breaking, "may now be %s, which may overlap another variant of its oneOf", w.label())
		default:
			n.widened(step{pos: w.pos}, "may now be %s", w.label())
		}
	}
	switch {
	case before.exclusive == after.exclusive || before.alone || n.mode == output:
	case after.exclusive && slices.ContainsFunc(after.list, after.overlaps):
		n.narrowed(here, "must now match exactly one variant")
	case before.exclusive && slices.ContainsFunc(before.list, before.overlaps):
		n.widened(here, "may now match several variants")
	}
}
