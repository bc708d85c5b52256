package dialect

import (
	"slices"
	"unicode/utf8"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/validate"
)

// RestoreArgs maps what a model wrote for the lowered schema back to the full one:
// renamed keys get their own names, and strict mode's padding goes. It validates
// nothing. Text that it cannot read, or need not change, comes back as it is.
func (s *Schema) RestoreArgs(args string) string { return s.mapArgs(args, true) }

// LowerArgs is the inverse of [Schema.RestoreArgs], for replaying a call.
func (s *Schema) LowerArgs(args string) string { return s.mapArgs(args, false) }

func (s *Schema) mapArgs(args string, restore bool) string {
	if s.root == nil || !utf8.ValidString(args) {
		return args
	}
	v, ok := parse(args)
	if !ok {
		return args
	}
	m := &mapper{restore: restore, steps: 10_000 + 100*len(args)}
	if v = m.value(s.root, v); !m.changed {
		return args
	}
	return ir.JSON(v)
}

// parse reads whatever validation would, fences and Python literals included.
func parse(text string) (any, bool) {
	v, err := ir.ParseJSON([]byte(text))
	if err != nil {
		if text, err = validate.NewSchema(&ir.Schema{}).Check(text, validate.Options{}); err == nil {
			v, err = ir.ParseJSON([]byte(text))
		}
	}
	return v, err == nil
}

type mapper struct {
	restore bool
	changed bool
	steps   int // bounds the search for a union's variant
}

func (m *mapper) value(n *node, v any) any {
	if text, ok := v.(string); ok && m.restore && !n.takes(ir.String) {
		return m.quoted(n, text)
	}
	switch v := v.(type) {
	case []any:
		if n = m.choose(n, v); n != nil {
			for i := range v {
				v[i] = m.value(n.items, v[i])
			}
		}
	case ir.Object:
		if n = m.choose(n, v); n != nil {
			return m.object(n, v)
		}
	}
	return v
}

// quoted maps an object or array that the model wrote as a string. Validation
// would mend that later, when the keys inside could no longer be restored.
func (m *mapper) quoted(n *node, text string) any {
	v, ok := parse(text)
	if _, again := v.(string); !ok || again {
		return text
	}
	before := m.changed
	m.changed = false
	if v = m.value(n, v); m.changed {
		return v
	}
	m.changed = before
	return text
}

func (m *mapper) object(n *node, in ir.Object) ir.Object {
	out := make(ir.Object, 0, len(in))
	for _, member := range in {
		p := m.property(n, member.Key)
		if p == nil {
			if n.others != nil {
				member.Value = m.value(n.others, member.Value)
			}
			out = append(out, member)
			continue
		}
		key, v := p.key, member.Value
		if m.restore {
			key = p.name
		}
		m.changed = m.changed || key != member.Key
		switch {
		case p.padded && m.restore && v == nil:
			m.changed = true
			continue
		case p.padded && m.restore && among(v, explicitNull) && p.value.takesNull():
			v, m.changed = nil, true
		case p.padded && !m.restore && v == nil && p.value.takesNull():
			v, m.changed = explicitNull, true
		default:
			v = m.value(p.value, v)
		}
		out.Add(key, v)
	}
	for _, p := range n.properties {
		if p.padded && !m.restore {
			if _, ok := in.Get(p.name); !ok {
				out.Add(p.key, nil)
				m.changed = true
			}
		}
	}
	return out
}

// property finds a key's property. A model may use either name, as feedback gives the tool's own.
func (m *mapper) property(n *node, key string) *property {
	for _, p := range n.properties {
		if p.name == key || m.restore && p.key == key {
			return p
		}
	}
	return nil
}

// choose returns the node that an object or array is meant for, or nil. Of a
// union's variants that is the one which fits and knows most of its keys, so that
// invalid arguments too are mapped as well as can be.
func (m *mapper) choose(n *node, v any) *node {
	typ := ir.TypeOf(v)
	candidates := slices.DeleteFunc(n.leaves(), func(c *node) bool { return c.typ != typ })
	var best *node
	bestScore := -1
	for _, c := range candidates {
		if len(candidates) == 1 {
			return c
		}
		score := 0
		object, _ := v.(ir.Object)
		for _, member := range object {
			if m.property(c, member.Key) != nil {
				score++
			}
		}
		if m.fits(c, v) {
			score += len(object) + 1
		}
		if score > bestScore {
			best, bestScore = c, score
		}
	}
	return best
}

// fits reports whether v has the types, keys and enum values of n. A key that is
// merely not forbidden does not fit, as another variant may know it.
func (m *mapper) fits(n *node, v any) bool {
	if m.steps--; m.steps < 0 {
		return false
	}
	if v == nil {
		return n.takesNull()
	}
	if m.restore && among(v, explicitNull) {
		return false // it is meant for a variant in which it stands for null
	}
	return slices.ContainsFunc(n.leaves(), func(n *node) bool {
		if !n.typ.Allows(ir.TypeOf(v)) || n.values != nil && !slices.ContainsFunc(n.values, func(value any) bool { return ir.Equal(value, v) }) {
			return false
		}
		switch v := v.(type) {
		case []any:
			return n.items == nil || !slices.ContainsFunc(v, func(item any) bool { return !m.fits(n.items, item) })
		case ir.Object:
			return n.typ == 0 || m.fitsObject(n, v)
		}
		return true
	})
}

func (m *mapper) fitsObject(n *node, o ir.Object) bool {
	for _, p := range n.properties {
		has := func(member ir.Member) bool { return member.Key == p.name || member.Key == p.key }
		if (p.required || p.padded && m.restore) && !slices.ContainsFunc(o, has) {
			return false
		}
	}
	// Scalars first: a tag usually settles it before anything nested is looked at.
	for _, nested := range []bool{false, true} {
		for _, member := range o {
			if nested != (ir.TypeOf(member.Value)&(ir.ObjectType|ir.Array) != 0) {
				continue
			}
			switch p := m.property(n, member.Key); {
			case p == nil:
				if n.others == nil && (n.closed || n.properties != nil) || n.others != nil && !m.fits(n.others, member.Value) {
					return false
				}
			case p.padded && m.restore && (member.Value == nil || among(member.Value, explicitNull) && p.value.takesNull()):
			case !m.fits(p.value, member.Value):
				return false
			}
		}
	}
	return true
}
