package diff

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/agentica-go/agentica/ir"
)

// A mode says which way a schema may change.
type mode uint8

const (
	input  mode = iota // it may accept more
	output             // it may promise more
	// exact is for a schema that may do neither, because a value can be refused for matching it.
	exact
)

// A graph holds each pair of schemas once, however many tools reach it and
// whatever cycles it lies on. No node's changes depend on another's verdict, so
// a pair is compatible if nothing that it reaches is breaking.
type graph struct {
	Options
	nodes map[pair]*node
	fresh []*node // not yet compared
	// anything and anyKey stand for schemas that are absent.
	anything, anyKey *ir.Schema
	visit            int
}

type pair struct {
	before, after *ir.Schema
	mode          mode
}

// A node is the comparison of two schemas, for all values but null.
type node struct {
	pair
	graph   *graph
	deltas  []delta
	edges   []edge
	parents []*node
	changed bool // it reaches a delta
	visit   int
}

// A step leads from a value to one inside it. The zero step stays.
type step struct {
	text string
	pos  ir.Pos
}

type edge struct {
	step
	to *node
}

// A delta is a change at a step from a node.
type delta struct {
	step
	class     Class
	text, fix string
	added     *ir.Property
}

func newGraph(o Options) *graph {
	return &graph{Options: o, nodes: map[pair]*node{}, anything: &ir.Schema{}, anyKey: &ir.Schema{Types: ir.String}}
}

// link makes the comparison of a pair part of n's.
func (n *node) link(at step, p pair) {
	if p.before == p.after {
		return
	}
	g := n.graph
	to := g.nodes[p]
	if to == nil {
		to = &node{pair: p, graph: g}
		g.nodes[p], g.fresh = to, append(g.fresh, to)
	}
	n.edges, to.parents = append(n.edges, edge{at, to}), append(to.parents, n)
	if to.changed {
		n.mark()
	}
}

func (n *node) mark() {
	if !n.changed {
		n.changed = true
		for _, parent := range n.parents {
			parent.mark()
		}
	}
}

func (n *node) add(d delta) {
	n.deltas = append(n.deltas, d)
	n.mark()
}

// note records a change whose class does not depend on which way it goes.
func (n *node) note(at step, class Class, format string, args ...any) {
	n.add(delta{step: at, class: class, text: fmt.Sprintf(format, args...)})
}

// narrowed records that values are lost.
func (n *node) narrowed(at step, format string, args ...any) {
	n.add(n.mode.judge(output, at, fmt.Sprintf(format, args...)))
}

// widened records that values are gained.
func (n *node) widened(at step, format string, args ...any) {
	n.add(n.mode.judge(input, at, fmt.Sprintf(format, args...)))
}

// judge classes a change that is harmless in one mode alone.
func (m mode) judge(harmless mode, at step, text string) delta {
	switch m {
	case harmless:
		return delta{step: at, class: Compatible, text: text}
	case exact:
		text += ", under a keyword such as oneOf, not or if, where any change can refuse a value"
	}
	return delta{step: at, class: Breaking, text: text}
}

// A place is the way from a tool to a value.
type place struct {
	from *place
	step string
	// leaf is the last property on the way, with what follows it, and pos the last known position.
	leaf string
	pos  ir.Pos
}

func (p *place) then(s step) *place {
	if s == (step{}) {
		return p
	}
	next := &place{p, s.text, s.text, p.pos}
	if s.text == "" || s.text[0] != '.' {
		next.leaf = p.leaf + s.text
	}
	if s.pos.Line > 0 {
		next.pos = s.pos
	}
	return next
}

func (p *place) path() string {
	if p == nil {
		return ""
	}
	return p.from.path() + p.step
}

// changes yields each change between two schemas once, by its shortest way.
func (g *graph) changes(before, after *ir.Schema, m mode) iter.Seq2[*place, delta] {
	root := &node{pair: pair{mode: m}, graph: g}
	root.value(step{}, before, after, m)
	for len(g.fresh) > 0 {
		n := g.fresh[len(g.fresh)-1]
		g.fresh = g.fresh[:len(g.fresh)-1]
		n.compare()
	}
	return func(yield func(*place, delta) bool) {
		type stop struct {
			*node
			at *place
		}
		g.visit++
		for queue := []stop{{root, &place{}}}; len(queue) > 0; queue = queue[1:] {
			n := queue[0]
			for _, d := range n.deltas {
				if !yield(n.at.then(d.step), d) {
					return
				}
			}
			for _, e := range n.edges {
				if e.to.changed && e.to.visit != g.visit {
					e.to.visit = g.visit
					queue = append(queue, stop{e.to, n.at.then(e.step)})
				}
			}
		}
	}
}

// A use is a schema with its plain references followed. A manifest writes small
// types in place, and this makes the two spellings alike.
type use struct {
	body               *ir.Schema
	pos                ir.Pos
	name               string
	title, description string
	deprecated         bool
	value              *ir.Literal // the default
	extra              ir.Object
}

// maxHops ends a loop of references that consumes no part of a value.
const maxHops = 64

func resolve(s *ir.Schema) use {
	var u use
	for range maxHops {
		u.body, u.title, u.description = s, cmp.Or(u.title, s.Title), ir.JoinText(u.description, s.Description)
		u.deprecated, u.value = u.deprecated || s.Deprecated, cmp.Or(u.value, s.Default)
		for _, m := range s.Extra {
			if _, ok := u.extra.Get(m.Key); !ok {
				u.extra = append(u.extra, m)
			}
		}
		if s.Ref == nil || !s.IsRef() {
			break
		}
		s, u.name, u.pos = s.Ref.Schema, s.Ref.Name, s.Ref.Pos
	}
	return u
}

// value compares the schemas of a value inside n's. Nil accepts anything.
func (n *node) value(at step, before, after *ir.Schema, m mode) {
	before, after = cmp.Or(before, n.graph.anything), cmp.Or(after, n.graph.anything)
	a, b := resolve(before), resolve(after)
	// A change from or to any value at all takes null with it, and is told once.
	switch was, now := acceptsNull(before), acceptsNull(after); {
	case was && !now && (a.body.Constrains() || kinds(b.body) == allKinds):
		n.add(m.judge(output, at, "can no longer be null"))
	case now && !was && (b.body.Constrains() || kinds(a.body) == allKinds):
		n.add(m.judge(input, at, "may now be null"))
	}
	n.part(at, a, b, m)
}

// part compares two schemas that apply to the same value. Null is settled by then.
func (n *node) part(at step, a, b use, m mode) {
	for _, text := range []string{reworded("description", a.description, b.description), reworded("title", a.title, b.title)} {
		if text != "" {
			n.note(at, Wording, "%s", text)
		}
	}
	if a.deprecated != b.deprecated {
		n.note(at, Wording, "is %s deprecated", nowOrNoLonger(b.deprecated))
	}
	if len(a.extra)+len(b.extra) > 0 && !ir.Equal(a.extra, b.extra) && a.body.Class() == b.body.Class() {
		n.note(at, Wording, "has other examples or annotations")
	}
	if b.body.Values() != nil {
		at.pos = cmp.Or(b.pos, at.pos) // constants stand with their type
	}
	n.link(at, pair{a.body, b.body, m})
}

func nowOrNoLonger(now bool) string {
	if now {
		return "now"
	}
	return "no longer"
}

// acceptsNull is exact, unlike [ir.Schema.MayBeNull].
func acceptsNull(s *ir.Schema) bool { return nullness{}.of(s) }

// nullness remembers named types, which can multiply or loop.
type nullness map[*ir.Def]bool

func (known nullness) of(s *ir.Schema) bool {
	if s == nil || s.Nullable {
		return true
	}
	if values := s.Values(); s.Never || !s.Types.Allows(ir.Null) || values != nil && !slices.Contains(values, nil) {
		return false
	}
	if s.Ref != nil {
		if _, ok := known[s.Ref]; !ok {
			known[s.Ref] = false
			known[s.Ref] = known.of(s.Ref.Schema)
		}
		if !known[s.Ref] {
			return false
		}
	}
	count := func(list []*ir.Schema) (n int) {
		for _, sub := range list {
			if known.of(sub) {
				n++
			}
		}
		return n
	}
	branch := s.Else
	if known.of(s.If) {
		branch = s.Then
	}
	return count(s.AllOf) == len(s.AllOf) && (s.AnyOf == nil || count(s.AnyOf) > 0) && (s.OneOf == nil || count(s.OneOf) == 1) &&
		(s.Not == nil || !known.of(s.Not)) && (s.If == nil || known.of(branch))
}
