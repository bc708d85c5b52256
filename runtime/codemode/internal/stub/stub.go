// Package stub writes tools, classes and values as typed Python stubs, from their
// JSON Schemas.
package stub

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

// Imports makes a .pyi file of a Writer's text. A model does without it.
const Imports = "import builtins\nfrom collections.abc import Iterator\nfrom typing import Any, Literal, NotRequired, TypedDict\n"

// A Writer gathers declarations, and then writes the types that they mention,
// nearest first, for as long as there is room.
type Writer struct {
	// Brief leaves out the remarks on arguments and all but a line of each description.
	Brief bool

	visible func(*tool.Tool) bool
	body    strings.Builder
	taken   map[string]bool
	records map[string]string // from a shape to its name
	queue   []record
	known   map[string]tool.Class
	classes []string // those mentioned
	path    []*ir.Schema
}

// New returns a Writer that knows the classes, and shows those members that are
// visible, or all if that is nil.
func New(classes []tool.Class, visible func(*tool.Tool) bool) *Writer {
	w := &Writer{visible: visible, taken: map[string]bool{}, records: map[string]string{}, known: map[string]tool.Class{}}
	for _, c := range tool.Reachable(classes...) {
		w.known[c.Name], w.taken[Global(c.Name)] = c, true
	}
	return w
}

// Functions declares tools under the given names.
func (w *Writer) Functions(names []string, tools tool.Set) {
	for _, name := range names {
		w.taken[name] = true
	}
	for i, t := range tools {
		w.body.WriteString(w.function(names[i], t, ""))
	}
}

// Class declares a class that the Writer knows.
func (w *Writer) Class(name string) { w.className(name) }

// Variable declares a value, with a preview. Without a schema its type is inferred.
func (w *Writer) Variable(name, description string, value []byte, schema *validate.Schema) {
	preview := 2000 // a value up to this size is shown whole
	if len(value) > preview {
		preview = 240
	}
	v, _ := ir.ParseJSON(value)
	tree := cmp.Or(treeOf(schema), infer(v))
	shown := ""
	if resolve(tree).Class() == "" || v == nil {
		shown = "= " + Clip(string(value), preview)
	}
	if list, ok := v.([]any); ok && len(value) > preview {
		shown = fmt.Sprintf("%d items %s", len(list), shown)
	} else if len(value) > preview {
		shown = fmt.Sprintf("%d bytes %s", len(value), shown)
	}
	fmt.Fprintf(&w.body, "%s: %s", name, w.annotation(tree, name+"_item"))
	if text := strings.TrimSpace(oneLine(description, 300) + " " + printable(shown)); text != "" {
		w.body.WriteString("  # " + text)
	}
	w.body.WriteByte('\n')
}

// Answer declares the function that takes a turn's answer.
func (w *Writer) Answer(schema *validate.Schema) {
	tree := treeOf(schema)
	fmt.Fprintf(&w.body, "def final_answer(value: %s) -> None: ...%s\n", w.annotation(tree, "Answer"), comment(remark(cmp.Or(tree, &ir.Schema{}))))
}

// Text returns the stubs. Types that would take them past budget are only named.
func (w *Writer) Text(budget int) string {
	var types strings.Builder
	var unwritten []string
	room := func() int { return budget - w.body.Len() - types.Len() }
	// fit writes the first form that there is room for, and forgets the types that the others named.
	fit := func(forms ...func() string) bool {
		for _, form := range forms {
			if room() <= 0 {
				break
			}
			queued, mentioned := len(w.queue), len(w.classes)
			if text := form(); len(text) <= room() {
				types.WriteString(text)
				return true
			}
			w.forget(queued)
			w.classes = w.classes[:mentioned]
		}
		return false
	}
	for c, r := 0, 0; c < len(w.classes) || r < len(w.queue); {
		if c < len(w.classes) {
			name := w.classes[c]
			c++
			if _, ok := w.known[name]; !ok { // it has been declared before
				continue
			}
			whole := func(brief bool) func() string { return func() string { return w.class(name, brief) } }
			if !fit(whole(w.Brief), whole(true), func() string { return w.outline(name) }) {
				fmt.Fprintf(&types, "class %s: ...  # see help()\n", Global(name))
			}
			continue
		}
		next := w.queue[r]
		if !fit(func() string { return w.record(next, !w.Brief) }, func() string { return w.record(next, false) }) {
			unwritten = append(unwritten, next.name)
		}
		r++
	}
	for _, name := range unwritten {
		fmt.Fprintf(&types, "%s = %s\n", name, anyDict)
	}
	return types.String() + w.body.String()
}

// forget drops the records from the nth on.
func (w *Writer) forget(n int) {
	if n == len(w.queue) {
		return
	}
	for _, r := range w.queue[n:] {
		delete(w.taken, r.name)
	}
	maps.DeleteFunc(w.records, func(_, name string) bool { return !w.taken[name] })
	w.queue = w.queue[:n]
}

// Records names the object types that have been mentioned.
func (w *Writer) Records() []string { return slices.Sorted(maps.Values(w.records)) }

func (w *Writer) className(name string) string {
	if !slices.Contains(w.classes, name) {
		w.classes = append(w.classes, name)
	}
	return Global(name)
}

func (w *Writer) members(c tool.Class) tool.Set {
	if c.Members == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.Members(nil)), func(t *tool.Tool) bool { return w.visible != nil && !w.visible(t) })
}

// outline lists the members of a class that is too large to declare.
func (w *Writer) outline(name string) string {
	var names []string
	for _, t := range w.members(w.known[name]) {
		names = append(names, Identifier(Member(t)))
	}
	return fmt.Sprintf("class %s: ...  # see help() on its members: %s\n", Global(name), strings.Join(names, ", "))
}

func (w *Writer) class(name string, brief bool) string {
	const indent = "    "
	defer func(was bool) { w.Brief = was }(w.Brief)
	w.Brief = brief
	c := w.known[name]
	var b strings.Builder
	if c.New != nil && (w.visible == nil || w.visible(c.New())) {
		b.WriteString(w.function("__init__", c.New(), indent))
	}
	members := w.members(c)
	for _, t := range members {
		if member := Identifier(Member(t)); t.Attribute {
			fmt.Fprintf(&b, "%s%s: %s%s\n", indent, member, w.result(t, t.Name), comment(t.Description))
		} else {
			b.WriteString(w.function(member, t, indent))
		}
	}
	body := cmp.Or(b.String(), indent+"...\n")
	for _, t := range members {
		if member := Member(t); member == "list" || member == "dict" || member == "tuple" { // it hides the type
			body = regexp.MustCompile(`\b`+member+`\[`).ReplaceAllString(body, "builtins.$0")
		}
	}
	return fmt.Sprintf("class %s:%s\n%s", Global(name), comment(c.Description), body)
}

// function declares a function or, if it is indented, a method.
func (w *Writer) function(name string, t *tool.Tool, indent string) string {
	var params, remarks []string
	signature := SignatureOf(t)
	unused := func(name string) string {
		for slices.ContainsFunc(signature.Params, func(p Param) bool { return p.Name == name }) {
			name += "_"
		}
		return name
	}
	if indent != "" {
		params = append(params, unused("self"))
	}
	for _, p := range signature.Params {
		s := p.Property.Schema
		param := p.Name + ": " + w.annotation(s, t.Name+"_"+p.Name)
		text := remark(s)
		if !p.Property.Required {
			param += " = ..."
			if d := cmp.Or(s.Default, resolve(s).Default); d != nil {
				text = strings.TrimSpace(text + " Default: " + oneLine(ir.JSON(d.Value), 60))
			}
		}
		if params = append(params, param); text != "" && !w.Brief {
			remarks = append(remarks, p.Name+": "+text)
		}
	}
	if signature.Open {
		params = append(params, "**"+unused("kwargs")+": Any")
	}
	result := "None"
	if name != "__init__" {
		result = w.result(t, t.Name+"_result")
	}

	doc := Clip(printable(strings.TrimSpace(t.Description)), 1500)
	if w.Brief {
		doc, _, _ = strings.Cut(doc, "\n")
		doc = Clip(doc, 160)
	}
	head := fmt.Sprintf("%sdef %s(%s) -> %s:", indent, name, strings.Join(params, ", "), result)
	if doc = strings.TrimSpace(doc + "\n" + strings.Join(remarks, "\n")); doc == "" {
		return head + " ...\n"
	}
	doc = strings.NewReplacer(`\`, `\\`, `"""`, `\"\"\"`, "\n\n", "\n    "+indent, "\n", "\n    "+indent).Replace(doc)
	if strings.HasSuffix(doc, `"`) {
		doc += " "
	}
	return head + "\n" + indent + `    """` + doc + "\"\"\"\n"
}

// ReturnsList reports whether a tool's result is a list. Its null is then a nil
// slice, which a script gets as an empty list so that it can loop over it.
func ReturnsList(t *tool.Tool) bool {
	s := resolve(treeOf(t.Output))
	return s.Types&^ir.Null == ir.Array && s.PrefixItems == nil
}

func (w *Writer) result(t *tool.Tool, hint string) string {
	annotation := w.annotation(treeOf(t.Output), hint)
	if ReturnsList(t) {
		return strings.TrimSuffix(annotation, " | None")
	}
	return annotation
}

// infer describes a value, going by the first of a list's items.
func infer(v any) *ir.Schema {
	const mostKeys, sample = 30, 50
	s := &ir.Schema{Types: ir.TypeOf(v)}
	switch v := v.(type) {
	case []any:
		s.Items = &ir.Schema{}
		for _, item := range v[:min(len(v), sample)] {
			if next := infer(item); !slices.ContainsFunc(s.Items.AnyOf, func(old *ir.Schema) bool { return old.Types == next.Types && old.Class() == next.Class() }) {
				s.Items.AnyOf = append(s.Items.AnyOf, next)
			}
		}
	case ir.Object:
		if len(v) == 1 && v[0].Key == ir.HandleKey {
			handle, _ := v[0].Value.(string)
			class, _, _ := strings.Cut(handle, "#")
			return ir.Handle(class)
		}
		if len(v) > mostKeys {
			return s
		}
		for _, m := range v {
			s.Properties = append(s.Properties, &ir.Property{Name: m.Key, Schema: infer(m.Value), Required: true})
		}
	}
	return s
}
