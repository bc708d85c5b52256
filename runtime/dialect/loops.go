package dialect

import (
	"slices"

	"github.com/agentica-go/agentica/ir"
)

// dropSelfVariants takes out each variant that stands for its own union, which no validator can follow.
func (l *lowerer) dropSelfVariants() {
	for _, n := range l.all {
		loops := func(v *node) bool { return slices.Contains(v.alternatives(), n) }
		if !slices.ContainsFunc(n.variants, loops) {
			continue
		}
		l.note(Refused, "", "a union is one of its own variants")
		if n.variants = slices.DeleteFunc(slices.Clone(n.variants), loops); len(n.variants) == 0 {
			n.variants, n.typ = nil, ir.Null
		}
	}
}

// softenLoops makes each cycle pass a property that is optional or an array that may be empty.
func (l *lowerer) softenLoops() {
	const visiting, done = 1, 2
	state := map[*node]int{}
	// closes reports whether n leads back to a node being visited, by edges that cannot give way.
	var closes func(n *node) bool
	closes = func(n *node) bool {
		if n = n.body(); state[n] != 0 {
			return state[n] == visiting
		}
		state[n] = visiting
		for _, p := range n.properties {
			if p.required && closes(p.value) {
				p.required = false
				n.description = ir.JoinText(n.description, p.key+" is required.")
				l.note(Refused, p.name, "a recursive property cannot be required")
			}
		}
		i := slices.IndexFunc(n.keywords, func(m ir.Member) bool { return m.Key == "minItems" })
		if i >= 0 && closes(n.items) {
			n.description = ir.JoinText(n.description, l.describe("", n.keywords[i:i+1]))
			n.keywords = slices.Delete(n.keywords, i, i+1)
		}
		loops := false
		for _, v := range n.variants {
			loops = closes(v) || loops
		}
		state[n] = done
		if loops {
			state[n] = 0 // another way in must give way too
		}
		return loops
	}
	for _, n := range l.all {
		closes(n)
	}
}
