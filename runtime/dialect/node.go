package dialect

import (
	"cmp"
	"slices"

	"github.com/agentica-go/agentica/ir"
)

// A node is a lowered schema: another node under a description of its own, a
// union, a value of one type, or any value. Nodes are shared and may form cycles.
type node struct {
	alias    *node
	variants []*node
	typ      ir.Types

	name        string // for $defs
	never       bool
	nullable    bool
	description string
	values      []any     // the enum, whether it is carried or described
	keywords    ir.Object // those carried that hold no schema

	properties []*property
	closed     bool
	others     *node // the values of other keys, if the schema speaks of them
	items      *node
}

type property struct {
	name, key string // the tool's own name for it, and the target's
	value     *node
	required  bool
	// padded marks an optional property of a strict object, where null means absent.
	padded bool
}

// body looks through an alias.
func (n *node) body() *node { return cmp.Or(n.alias, n) }

func (n *node) leaf() bool { return n.alias == nil && n.variants == nil }

func (n *node) anything() bool { return n.leaf() && n.typ == 0 }

// children returns the bodies of the nodes directly inside n.
func (n *node) children() []*node {
	all := slices.Clone(n.variants)
	for _, p := range n.properties {
		all = append(all, p.value)
	}
	all = slices.DeleteFunc(append(all, n.others, n.items), func(c *node) bool { return c == nil })
	for i, c := range all {
		all[i] = c.body()
	}
	return all
}

// alternatives returns n and every node that it stands for through aliases and unions.
func (n *node) alternatives() []*node {
	all := []*node{n}
	for i := 0; i < len(all); i++ {
		next := all[i].variants
		if all[i].alias != nil {
			next = []*node{all[i].alias}
		}
		for _, v := range next {
			if v.leaf() || !slices.Contains(all, v) {
				all = append(all, v)
			}
		}
	}
	return all
}

// leaves returns the alternatives that have one type, or take any value.
func (n *node) leaves() []*node {
	return slices.DeleteFunc(n.alternatives(), func(a *node) bool { return !a.leaf() })
}

// containers returns the leaves that are objects or arrays.
func (n *node) containers() []*node {
	return slices.DeleteFunc(n.leaves(), func(leaf *node) bool { return leaf.typ&(ir.ObjectType|ir.Array) == 0 })
}

// property returns the property that has the tool's own name, or nil.
func (n *node) property(name string) *property {
	for _, p := range n.properties {
		if p.name == name {
			return p
		}
	}
	return nil
}

func (n *node) takes(typ ir.Types) bool {
	return slices.ContainsFunc(n.leaves(), func(leaf *node) bool { return leaf.typ.Allows(typ) })
}

func (n *node) takesNull() bool {
	return n.takes(ir.Null) || slices.ContainsFunc(n.alternatives(), func(a *node) bool { return a.nullable })
}
