package diff

import (
	"cmp"
	"slices"

	"github.com/agentica-go/agentica/ir"
)

// An object indexes what a schema says of keys.
type object struct {
	*ir.Schema
	names    []string
	listed   map[string]*ir.Property
	required map[string]bool
}

func newObject(s *ir.Schema) object {
	o := object{Schema: s, listed: make(map[string]*ir.Property, len(s.Properties)), required: map[string]bool{}}
	for _, p := range s.Properties {
		o.names, o.listed[p.Name] = append(o.names, p.Name), p
		if p.Required {
			o.required[p.Name] = true
		}
	}
	for _, name := range s.AlsoRequired {
		o.names, o.required[name] = append(o.names, name), true
	}
	return o
}

// member returns the schema of a key, patterns aside, or nil for any value.
func (o object) member(name string) *ir.Schema {
	if p := o.listed[name]; p != nil {
		return p.Schema
	}
	for _, p := range o.PatternProperties {
		if pattern, err := ir.CompilePattern(p.Name); err != nil || pattern.MatchString(name) {
			return nil
		}
	}
	return o.AdditionalProperties
}

func refuses(s *ir.Schema) bool { return s != nil && !s.Nullable && s.Never }

func (n *node) objects(a, b *ir.Schema) {
	was, now := newObject(a), newObject(b)
	for _, name := range slices.Concat(now.names, missing(was.names, now.names)) {
		n.key(name, was, now)
	}
	if len(was.names) == len(now.names) && !slices.Equal(was.names, now.names) && missing(was.names, now.names) == nil {
		n.note(here, Wording, "lists its properties in another order")
	}
	n.counts("Properties", a.MinProperties, b.MinProperties, a.MaxProperties, b.MaxProperties)

	others := step{text: "[*]"}
	switch closed := refuses(a.AdditionalProperties); {
	case closed == refuses(b.AdditionalProperties):
		n.value(others, a.AdditionalProperties, b.AdditionalProperties, n.mode)
	case !closed:
		n.narrowed(here, "can no longer have keys that are not listed")
	case n.mode == output:
		n.note(here, Compatible, "may now have keys that are not listed")
	default:
		n.widened(here, "may now have keys that are not listed")
	}
	if n.mode == exact && (a.AdditionalProperties == nil) != (b.AdditionalProperties == nil) {
		n.narrowed(here, "describes other keys") // which unevaluatedProperties can tell
	}
	keyRule := func(s *ir.Schema) *ir.Schema { return cmp.Or(s.PropertyNames, n.graph.anyKey) }
	n.link(step{text: "[key]"}, pair{resolve(keyRule(a)).body, resolve(keyRule(b)).body, n.mode})

	if slices.EqualFunc(a.PatternProperties, b.PatternProperties, func(p, q *ir.Property) bool { return p.Name == q.Name }) {
		for i, p := range a.PatternProperties {
			n.value(step{text: "[/" + p.Name + "/]"}, p.Schema, b.PatternProperties[i].Schema, n.mode)
		}
	} else {
		n.note(here, Breaking, "has other patternProperties")
	}
	before, after := newObject(&ir.Schema{Properties: a.DependentSchemas}), newObject(&ir.Schema{Properties: b.DependentSchemas})
	for _, name := range slices.Concat(after.names, missing(before.names, after.names)) {
		if p, q := before.member(name), after.member(name); n.present("dependentSchemas."+name, p, q) {
			n.part(here, resolve(p), resolve(q), n.mode)
		}
	}
	if n.present("unevaluatedProperties", a.UnevaluatedProperties, b.UnevaluatedProperties) {
		n.value(others, a.UnevaluatedProperties, b.UnevaluatedProperties, exact)
	}
}

func (n *node) key(name string, was, now object) {
	at := step{text: "." + name}
	p, q := was.listed[name], now.listed[name]
	if q != nil {
		at.pos = q.Pos
	}
	a, b := was.member(name), now.member(name)
	switch {
	case p != nil && !refuses(a) && (q == nil || refuses(b)):
		// Even if the key is still let through, nothing says that it is heeded.
		n.note(at, Breaking, "is gone")
		return
	case q != nil && !refuses(b) && (p == nil || refuses(a)):
		if n.added(at, q, a); q.Required {
			return
		}
	default:
		n.value(at, a, b, n.mode)
		if p != nil && q != nil && !p.Required && !q.Required && n.mode != output {
			n.defaults(at, resolve(a).value, resolve(b).value)
		}
	}
	optional, required := "is now optional", "is now required"
	if n.mode == output {
		optional, required = "may now be missing", "is now always there"
	}
	switch {
	case was.required[name] && !now.required[name]:
		n.widened(at, "%s", optional)
	case now.required[name] && !was.required[name]:
		n.narrowed(at, "%s", required)
	}
}

// added records a new property. Until now, its key had the schema before.
func (n *node) added(at step, p *ir.Property, before *ir.Schema) {
	d := delta{step: at, class: Compatible, text: "is new"}
	free := before == nil || !before.Constrains()
	switch {
	case n.mode == exact:
		d = n.mode.judge(input, at, d.text)
	case n.mode == input && p.Required:
		d.class, d.text = Breaking, "is new and required"
	case !free && !refuses(before):
		n.value(at, before, p.Schema, n.mode)
	case n.mode == output:
	case free && !n.graph.ListedKeys && resolve(p.Schema).body.Constrains():
		d.class, d.text = Breaking, "is new and optional, but its object is open, so the key could hold any value until now"
		d.fix = "if callers send only the keys that a schema lists, pass --listed-keys"
	default:
		d.text = "is new and optional"
	}
	d.added = p
	n.add(d)
}

// defaults compares what a call gets if it leaves a property out.
func (n *node) defaults(at step, before, after *ir.Literal) {
	switch {
	case before == nil && after == nil:
	case before == nil:
		n.note(at, Breaking, "now defaults to %s", ir.JSON(after.Value))
	case after == nil:
		n.note(at, Breaking, "no longer defaults to %s", ir.JSON(before.Value))
	case !ir.Equal(before.Value, after.Value):
		n.note(at, Breaking, "now defaults to %s, not %s", ir.JSON(after.Value), ir.JSON(before.Value))
	}
}
