package ir

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// inlineLimit is the most schemas that a named type may expand to and still be
// written out at each use. Models read that better than references, and the
// limit keeps a document's size in proportion to its types.
const inlineLimit = 32

// Value returns s as a whole JSON Schema document. Named types are written in
// place, except those that recur or are both large and used twice, which go under $defs.
func (s *Schema) Value() Object {
	w := &Writer{Prefix: "#/$defs/", uses: map[*Def]int{}}
	w.countUses(s)
	root := w.Root(s)
	if defs := w.Defs(); len(defs) > 0 {
		root.Add("$defs", defs)
	}
	return root
}

func (w *Writer) countUses(s *Schema) {
	for sub := range s.Subschemas() {
		w.countUses(*sub)
	}
	if s.Ref != nil {
		if w.uses[s.Ref]++; w.uses[s.Ref] == 1 {
			w.countUses(s.Ref.Schema)
		}
	}
}

// MarshalJSON returns the compact text of [Schema.Value].
func (s *Schema) MarshalJSON() ([]byte, error) { return AppendJSON(nil, s.Value()), nil }

// A Writer writes several schemas that share one table of named types.
type Writer struct {
	// Prefix stands before a type's name in a $ref.
	Prefix string

	uses  map[*Def]int // if set, a type with one use is written in place
	sizes map[*Def]int
	names map[*Def]string
	taken map[string]bool
	queue []*Def
}

// Root returns s as a JSON object. A reference at the top is written out, since
// tool schemas must show their properties there.
func (w *Writer) Root(s *Schema) Object {
	if w.sizes == nil {
		w.sizes, w.names, w.taken = map[*Def]int{}, map[*Def]string{}, map[string]bool{}
	}
	if s.IsRef() {
		s = s.Ref.Schema.under(s)
	}
	if object, ok := w.value(s).(Object); ok {
		return object
	}
	return Object{{"not", Object{}}}
}

// Defs returns the named types that the roots refer to, sorted by name.
func (w *Writer) Defs() Object {
	var defs Object
	for i := 0; i < len(w.queue); i++ { // writing one may queue more
		defs.Add(w.names[w.queue[i]], w.value(w.queue[i].Schema))
	}
	slices.SortFunc(defs, func(a, b Member) int { return strings.Compare(a.Key, b.Key) })
	return defs
}

// size counts the schemas that d expands to. One that reaches a cycle is past the limit.
func (w *Writer) size(d *Def) int {
	if n, ok := w.sizes[d]; ok {
		return n
	}
	w.sizes[d] = inlineLimit + 1
	n := 0
	var count func(*Schema)
	count = func(s *Schema) {
		n += 1 + len(s.Enum)/8
		for sub := range s.Subschemas() {
			count(*sub)
		}
		if s.Ref != nil && n <= inlineLimit {
			n += w.size(s.Ref)
		}
	}
	count(d.Schema)
	w.sizes[d] = n
	return n
}

func (w *Writer) ref(d *Def) string {
	if _, ok := w.names[d]; !ok {
		base := strings.Map(func(r rune) rune {
			if r == '-' || r == '.' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z' {
				return r
			}
			return '_'
		}, d.Name)
		name := base
		for n := 2; name == "" || w.taken[name]; n++ {
			name = base + strconv.Itoa(n)
		}
		w.names[d], w.taken[name] = name, true
		w.queue = append(w.queue, d)
	}
	return w.Prefix + w.names[d]
}

func (w *Writer) value(s *Schema) any {
	// A cycle is entered from outside too, so one of its types has two uses and ends this.
	for s.IsRef() && (w.uses[s.Ref] == 1 || w.size(s.Ref) <= inlineLimit) {
		s = s.Ref.Schema.under(s)
	}
	switch {
	case s.Nullable && (s.applies() || s.Types == 0 && s.Enum != nil):
		return w.orNull(s)
	case s.Never:
		return false
	case s.Verbatim != nil:
		return slices.Clip(s.Verbatim)
	}
	o := make(Object, 0, 4)
	if s.Ref != nil {
		o.Add("$ref", w.ref(s.Ref))
	}
	s.writeScalars(&o)
	w.writeSubschemas(s, &o)
	return append(o, s.Extra...)
}

// orNull spells a nullable schema whose other keywords would refuse null.
func (w *Writer) orNull(s *Schema) any {
	outer := (&Schema{}).under(s)
	inner := *s
	inner.Title, inner.Description, inner.Default, inner.Extra = "", "", nil, nil
	inner.Nullable, inner.ReadOnly, inner.WriteOnly, inner.Deprecated = false, false, false, false
	variants := []*Schema{&inner}
	if rest := inner; inner.AnyOf != nil {
		if rest.AnyOf = nil; !rest.Constrains() {
			variants = slices.Clip(inner.AnyOf)
		}
	}
	variants = append(variants, &Schema{Types: Null})
	outer.Nullable, outer.AnyOf = false, variants
	return w.value(outer)
}

func (s *Schema) writeScalars(o *Object) {
	types, enum := s.Types, s.Enum
	if s.Nullable && types != 0 {
		types |= Null
		if enum != nil && !slices.Contains(enum, nil) {
			enum = append(slices.Clip(enum), nil)
		}
	}
	if names := types.Names(); len(names) == 1 {
		o.Add("type", names[0])
	} else if names != nil {
		o.Add("type", list(names))
	}
	for _, k := range s.texts() {
		if *k.field != "" {
			o.Add(k.name, *k.field)
		}
	}
	if s.Const != nil {
		o.Add("const", s.Const.Value)
	}
	if enum != nil {
		o.Add("enum", enum)
	}
	for _, k := range s.numbers() {
		if *k.field != "" {
			o.Add(k.name, *k.field)
		}
	}
	for _, k := range s.counts() {
		if *k.field != nil {
			o.Add(k.name, json.Number(strconv.Itoa(**k.field)))
		}
	}
	for _, k := range s.flags() {
		if *k.field {
			o.Add(k.name, true)
		}
	}
	if s.Default != nil {
		o.Add("default", s.Default.Value)
	}
}

func (w *Writer) writeSubschemas(s *Schema, o *Object) {
	for _, k := range s.maps() {
		// Providers want to see the empty properties of a tool without arguments.
		if len(*k.field) > 0 || k.field == &s.Properties && s.Types == ObjectType && s.Closed() {
			members := make(Object, len(*k.field))
			for i, p := range *k.field {
				members[i] = Member{p.Name, w.value(p.Schema)}
			}
			o.Add(k.name, members)
		}
	}
	var required []string
	for _, p := range s.Properties {
		if p.Required {
			required = append(required, p.Name)
		}
	}
	if required = append(required, s.AlsoRequired...); len(required) > 0 {
		o.Add("required", list(required))
	}
	for _, k := range s.lists() {
		if len(*k.field) > 0 {
			items := make([]any, len(*k.field))
			for i, sub := range *k.field {
				items[i] = w.value(sub)
			}
			o.Add(k.name, items)
		}
	}
	for _, k := range s.singles() {
		if *k.field == nil {
			continue
		}
		// That keys are strings goes without saying.
		if v := w.value(*k.field); k.field != &s.PropertyNames || JSON(v) != `{"type":"string"}` {
			o.Add(k.name, v)
		}
	}
}

func list(texts []string) []any {
	items := make([]any, len(texts))
	for i, text := range texts {
		items[i] = text
	}
	return items
}
