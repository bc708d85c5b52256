package override

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/agentica-go/agentica/internal/names"
	"github.com/agentica-go/agentica/ir"
)

// ToolNameRule says what [ValidToolName] accepts.
const ToolNameRule = "providers take 1 to 64 ASCII letters, digits, _ and -"

var toolName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// ValidToolName reports whether every provider accepts name.
func ValidToolName(name string) bool { return toolName.MatchString(name) }

// Apply changes p as the file says. Named types are changed in place, and
// anything else is copied first. An entry that matches nothing is an error.
func (f *File) Apply(p *ir.Package) ir.Diagnostics { return f.ApplyAround(p, func() {}) }

// ApplyAround is Apply for a front end that copies named types into their
// uses. It calls between once whole types have changed, and before any
// property or tool does.
func (f *File) ApplyAround(p *ir.Package, between func()) ir.Diagnostics {
	if f == nil {
		between()
		return nil
	}
	a := applier{}
	index := indexTypes(p)
	for _, e := range f.types {
		defs, embedders := index.find(e.key)
		switch {
		case defs == nil && embedders == nil:
			a.unmatched(e.pos, "type that a tool reaches", e.key, index.ids())
		case embedders != nil && (e.schema != nil || e.constrain != nil || defs == nil && e.description != nil):
			a.errorf(e.pos, "change its properties, or the type that embeds it", "%s is embedded, so it has no schema of its own there", e.key)
		}
		for _, def := range defs {
			def.Schema = a.value(def.Schema, e)
		}
	}
	between()
	index = indexTypes(p)
	for _, e := range f.types {
		defs, embedders := index.find(e.key)
		a.embedded(e, embedders, defs == nil)
	}
	for _, e := range f.types {
		defs, _ := index.find(e.key)
		for _, def := range defs {
			def.Schema = a.members(def.Schema, e)
		}
	}
	a.runNested()
	a.tools(p, f.tools)
	a.runNested()
	return a.diagnostics
}

type applier struct {
	diagnostics ir.Diagnostics
	// nested holds changes inside properties. They copy named types, so they
	// wait until those types have had their own changes.
	nested []func()
}

func (a *applier) runNested() {
	for len(a.nested) > 0 {
		change := a.nested[0]
		a.nested = a.nested[1:]
		change()
	}
}

func (a *applier) errorf(pos ir.Pos, fix, format string, args ...any) {
	a.diagnostics = append(a.diagnostics, ir.Diagnostic{Pos: pos, Message: fmt.Sprintf(format, args...), Fix: fix})
}

func (a *applier) unmatched(pos ir.Pos, what, key string, known []string) {
	fix := "remove the entry"
	if len(known) > 0 {
		distance := func(name string) int {
			if strings.HasSuffix(name, key) { // a type without its path
				return 0
			}
			return levenshtein.ComputeDistance(key, name)
		}
		nearest := slices.MinFunc(known, func(x, y string) int { return distance(x) - distance(y) })
		fix = fmt.Sprintf("the nearest is %q; correct or remove the entry", nearest)
	}
	a.errorf(pos, fix, "%q matches no %s", key, what)
}

func (a *applier) tools(p *ir.Package, entries []*toolEntry) {
	byName := map[string][]*ir.Tool{}
	for _, t := range p.Tools {
		byName[t.Name] = append(byName[t.Name], t)
	}
	hidden := map[*ir.Tool]bool{}
	for _, e := range entries {
		if byName[e.key] == nil {
			a.unmatched(e.pos, "tool", e.key, slices.Sorted(maps.Keys(byName)))
		}
		for _, t := range byName[e.key] {
			hidden[t] = e.hide
			a.tool(t, e)
		}
	}
	p.Tools = slices.DeleteFunc(p.Tools, func(t *ir.Tool) bool { return hidden[t] })
	count := map[string]int{}
	for _, t := range p.Tools {
		count[t.Name]++
	}
	for _, e := range entries {
		if e.name != nil && count[*e.name] > 1 {
			a.errorf(e.pos, "choose another name", "two tools would be named %q", *e.name)
		}
	}
}

func (a *applier) tool(t *ir.Tool, e *toolEntry) {
	set(&t.Name, e.name)
	set(&t.Description, e.description)
	set(&t.Effect, e.effect)
	t.NoLint = slices.Concat(t.NoLint, e.noLint)
	t.Args = a.members(t.Args, &e.args)
	switch {
	case e.result == nil:
	case t.Result == nil && t.Func != nil:
		a.errorf(e.result.pos, "remove the entry", "%s has no result", e.key)
	default:
		t.Result = a.members(a.value(cmp.Or(t.Result, &ir.Schema{}), e.result), e.result)
	}
}

func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

// value returns s with what e says of the value as a whole.
func (a *applier) value(s *ir.Schema, e *entry) *ir.Schema {
	var err error
	if e.schema != nil {
		s, err = Declare(s, e.schema)
	}
	if e.constrain != nil && err == nil {
		s, err = Constrain(s, e.constrain)
	}
	if err != nil {
		a.errorf(e.pos, "", "%s: %v", e.key, err)
	}
	if e.description != nil || e.readOnly != nil {
		s = s.Clone()
		set(&s.Description, e.description)
		set(&s.ReadOnly, e.readOnly)
	}
	return s
}

// members returns s with e's changes to its properties, or to those of its items.
func (a *applier) members(s *ir.Schema, e *entry) *ir.Schema {
	if e.properties == nil {
		return s
	}
	s = Inline(s)
	object := s
	for depth := 0; object.Items != nil && depth < 8; depth++ {
		object.Items = Inline(object.Items)
		object = object.Items
	}
	a.properties(object, e.properties, func(*ir.Property) bool { return true }, true)
	return s
}

// embedded applies a struct's entry to the properties that others take from it.
func (a *applier) embedded(e *entry, embedders []embedder, mustMatch bool) {
	matched, known := map[*entry]bool{}, []string(nil)
	for _, in := range embedders {
		from := func(p *ir.Property) bool {
			return p.Field != nil && slices.ContainsFunc(p.Field.Via, func(via ir.Embedded) bool { return via.ID == in.id })
		}
		known = append(known, propertyNames(in.object, from)...)
		for _, found := range a.properties(in.object, e.properties, from, false) {
			matched[found] = true
		}
	}
	for _, member := range e.properties {
		if mustMatch && embedders != nil && !matched[member] {
			a.unmatched(member.pos, "property", member.key, known)
		}
	}
}

func propertyNames(object *ir.Schema, among func(*ir.Property) bool) (list []string) {
	for _, p := range object.Properties {
		if among(p) {
			list = append(list, cmp.Or(p.Original, p.Name))
		}
	}
	return list
}

// properties changes object in place, and returns the entries that matched.
func (a *applier) properties(object *ir.Schema, entries []*entry, among func(*ir.Property) bool, mustMatch bool) (matched []*entry) {
	known := propertyNames(object, among)
	for _, e := range entries {
		i := slices.IndexFunc(object.Properties, func(p *ir.Property) bool { return cmp.Or(p.Original, p.Name) == e.key && among(p) })
		if i >= 0 {
			a.property(object, i, e)
			matched = append(matched, e)
		} else if mustMatch {
			a.unmatched(e.pos, "property", e.key, known)
		}
	}
	for _, e := range matched {
		if e.name == nil {
			continue
		}
		if same := propertyNames(object, func(p *ir.Property) bool { return p.Name == *e.name }); len(same) > 1 {
			a.errorf(e.pos, "choose another name", "two properties would be named %q", *e.name)
		}
	}
	return matched
}

func (a *applier) property(object *ir.Schema, i int, e *entry) {
	p := object.Properties[i]
	p.Schema = a.value(p.Schema, e)
	if !e.hide {
		a.nested = append(a.nested, func() { p.Schema = a.members(p.Schema, e) })
	}
	if p.Schema.Default != nil && p.Field != nil {
		p.Required = false
	}
	set(&p.Required, e.required)
	p.NoLint = slices.Concat(p.NoLint, e.noLint)
	if e.host != nil {
		p.Host = cmp.Or(*e.host, names.Snake(p.Name))
	}
	if e.name != nil {
		p.Original, p.Name = cmp.Or(p.Original, p.Name), *e.name
	}
	if object.Go != nil && (e.hide || e.name != nil) {
		object.Go = new(*object.Go)
		object.Go.Hidden = true
	}
	switch {
	case !e.hide:
	case object.Go == nil && p.Required:
		a.errorf(e.pos, "fill it from the application with host: true, or add required: false", "%q is required, so no call would work without it", e.key)
	case object.Closed():
		object.Properties = slices.Delete(object.Properties, i, i+1)
	default:
		p.Schema = &ir.Schema{Never: true} // an open object would still let the key through
	}
}
