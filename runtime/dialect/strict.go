package dialect

import (
	"slices"

	"github.com/agentica-go/agentica/ir"
)

// OpenAI's limits for one strict schema.
const (
	strictProperties = 5000
	strictDepth      = 10
	strictCharacters = 120_000
	strictEnumValues = 1000
	longEnum         = 250
	longEnumLength   = 15_000
)

// explicitNull is how a strict model sets a property to null where null means absent.
const explicitNull = "__null__"

func withExplicitNull(o ir.Object) ir.Object {
	o, description := undescribed(o)
	variant := ir.Object{
		{Key: "type", Value: "string"},
		{Key: "description", Value: "Sets it to null. A plain null leaves it out."},
		{Key: "enum", Value: []any{explicitNull}},
	}
	return described(anyOf(append(appendVariant(nil, o), variant)...), description)
}

// checkUnions notes a union in which padding could not be undone, because one
// value fits two variants and its null means absent in only one of them.
func (l *lowerer) checkUnions() {
	seen := map[[2]*node]bool{}
	var clash func(a, b *node) bool
	leavesClash := func(x, y *node) bool {
		pair := [2]*node{x, y}
		if x == y || x.typ != y.typ || seen[pair] || !sameKeys(x, y) {
			return false
		}
		seen[pair] = true
		if x.typ == ir.Array {
			return clash(x.items, y.items)
		}
		return slices.ContainsFunc(x.properties, func(p *property) bool {
			q := y.property(p.name)
			return p.padded && !q.padded && q.value.takesNull() || q.padded && !p.padded && p.value.takesNull() || clash(p.value, q.value)
		})
	}
	clash = func(a, b *node) bool {
		others := b.containers()
		return slices.ContainsFunc(a.containers(), func(x *node) bool {
			return slices.ContainsFunc(others, func(y *node) bool { return leavesClash(x, y) })
		})
	}
	if slices.ContainsFunc(l.all, func(n *node) bool { return n.variants != nil && clash(n, n) }) {
		l.note(NotStrict, "", "two variants of a union differ only in whether a property is null or absent")
	}
}

// sameKeys reports whether two nodes have the same keys, and no tag that tells them apart.
func sameKeys(x, y *node) bool {
	return len(x.properties) == len(y.properties) && !slices.ContainsFunc(x.properties, func(p *property) bool {
		q := y.property(p.name)
		if q == nil {
			return true
		}
		mine, theirs := p.value.body().values, q.value.body().values
		return len(mine) == 1 && len(theirs) == 1 && !ir.Equal(mine[0], theirs[0]) && !p.padded && !p.value.takesNull()
	})
}

func (w *writer) countEnum(values []any) {
	length := 0
	for _, v := range values {
		text, _ := v.(string)
		length += len(text)
	}
	w.literals += len(values)
	w.characters += length
	if len(values) >= longEnum && length > longEnumLength {
		w.note(NotStrict, "", "an enum of %d values has %d characters, and strict mode allows %d", len(values), length, longEnumLength)
	}
}

func (w *writer) checkStrict(root *node) {
	depths := map[*node]int{}
	var depth func(*node) int
	depth = func(n *node) int {
		if d, ok := depths[n]; ok {
			return d
		}
		depths[n] = 0 // recursion does not count
		d := 0
		for _, c := range n.children() {
			d = max(d, depth(c))
		}
		if n.typ == ir.ObjectType || n.typ == ir.Array {
			d++
		}
		depths[n] = d
		return d
	}
	check := func(have, limit int, what string) {
		if have > limit {
			w.note(NotStrict, "", "has %d %s, and strict mode allows %d", have, what, limit)
		}
	}
	check(depth(root), strictDepth, "levels of nesting")
	check(w.props, strictProperties, "properties")
	check(w.literals, strictEnumValues, "enum values")
	check(w.characters, strictCharacters, "characters of names and enum values")
}
