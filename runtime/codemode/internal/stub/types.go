package stub

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/validate"
)

const anyDict = "dict[str, Any]"

func treeOf(s *validate.Schema) *ir.Schema {
	if s == nil {
		return nil
	}
	tree, _ := s.Tree() // a flaw costs only its keyword
	return tree
}

// resolve returns the schema that has s's own keywords.
func resolve(s *ir.Schema) *ir.Schema {
	if s == nil {
		return &ir.Schema{}
	}
	if s = s.Target(); len(s.AllOf) > 0 || s.Ref != nil {
		return cmp.Or(ir.Merge(s), s)
	}
	return s
}

// A record is an object type that has been named, and is yet to be written.
type record struct {
	name   string
	schema *ir.Schema
}

// annotation spells the type of s. An object type without a name takes hint.
func (w *Writer) annotation(s *ir.Schema, hint string) string {
	options := w.options(s, hint, nil)
	if i := slices.Index(options, "None"); i >= 0 {
		options = append(slices.Delete(options, i, i+1), "None")
	}
	if len(options) == 0 || slices.Contains(options, "Any") {
		return "Any"
	}
	return strings.Join(options, " | ")
}

// options adds the members of the union that s is.
func (w *Writer) options(s *ir.Schema, hint string, options []string) []string {
	const maxDepth = 8
	add := func(option string) {
		if !slices.Contains(options, option) {
			options = append(options, option)
		}
	}
	if s == nil || len(w.path) > maxDepth || slices.Contains(w.path, s) {
		return append(options, "Any")
	}
	w.path = append(w.path, s)
	defer func() { w.path = w.path[:len(w.path)-1] }()

	if s.Nullable || s.Target().Nullable {
		add("None")
	}
	if s.Ref != nil {
		hint = s.Ref.Name
	}
	t := resolve(s)
	switch class := cmp.Or(s.Class(), t.Class()); {
	case class == ir.IteratorClass:
		add("Iterator[" + w.annotation(t.Items, hint) + "]")
	case class != "":
		add(w.className(class))
	case literal(t.Values()) != "":
		add(literal(t.Values()))
	case len(t.Properties) > 0 && t.Types.Allows(ir.ObjectType):
		add(w.recordName(t, hint))
	case len(t.AnyOf)+len(t.OneOf) > 0 && t.Types&^(ir.ObjectType|ir.Null) == 0:
		for _, variant := range slices.Concat(t.AnyOf, t.OneOf) {
			options = w.options(variant, hint, options)
		}
	case t.Types == 0:
		add("Any")
	default:
		for _, name := range t.Types.Names() {
			add(w.plain(name, t, hint))
		}
	}
	if t.Types&ir.Null != 0 {
		add("None")
	}
	return options
}

func (w *Writer) plain(jsonType string, s *ir.Schema, hint string) string {
	switch jsonType {
	case "string":
		return "str"
	case "integer":
		return "int"
	case "number":
		return "float"
	case "boolean":
		return "bool"
	case "null":
		return "None"
	case "object":
		return "dict[str, " + w.annotation(s.AdditionalProperties, hint) + "]"
	}
	if len(s.PrefixItems) == 0 {
		return "list[" + w.annotation(s.Items, hint) + "]"
	}
	items := make([]string, len(s.PrefixItems))
	for i, item := range s.PrefixItems {
		items[i] = w.annotation(item, hint)
	}
	return "tuple[" + strings.Join(items, ", ") + "]"
}

// literal spells a choice of values, if there are few and Python's Literal can hold them.
func literal(values []any) string {
	const most = 40
	var spelled []string
	for _, v := range values {
		if v == nil {
			continue
		}
		n, isNumber := v.(json.Number)
		if _, err := n.Int64(); scalar(v) == "" || isNumber && err != nil {
			return ""
		}
		spelled = append(spelled, scalar(v))
	}
	if len(spelled) == 0 || len(spelled) > most {
		return ""
	}
	return "Literal[" + strings.Join(spelled, ", ") + "]"
}

// scalar spells a JSON scalar in Python, and anything else as "".
func scalar(v any) string {
	switch v := v.(type) {
	case nil:
		return "None"
	case bool:
		if v {
			return "True"
		}
		return "False"
	case string:
		return strconv.Quote(v)
	case json.Number:
		return string(v)
	}
	return ""
}

// recordName names an object type. Each tool has its own copy of the types that
// it shares with others, so they are told apart by shape.
func (w *Writer) recordName(s *ir.Schema, hint string) string {
	var base strings.Builder
	for _, word := range Words(strings.ReplaceAll(hint, "_", " ")) {
		base.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	var shape strings.Builder
	writeShape(&shape, s, 2)
	key := base.String() + shape.String()
	if name, ok := w.records[key]; ok {
		return name
	}
	first := Global(cmp.Or(base.String(), "Record"))
	name := first
	for n := 2; w.taken[name]; n++ {
		name = first + strconv.Itoa(n)
	}
	w.records[key], w.taken[name] = name, true
	w.queue = append(w.queue, record{name, s})
	return name
}

func writeShape(b *strings.Builder, s *ir.Schema, depth int) {
	if s == nil {
		return
	}
	if s.Ref != nil {
		b.WriteString(s.Ref.Name)
	}
	s = s.Target()
	fmt.Fprint(b, uint8(s.Types), s.Values(), "{")
	if depth > 0 {
		for _, p := range s.Properties {
			fmt.Fprint(b, p.Name, p.Required)
			writeShape(b, p.Schema, depth-1)
		}
		for _, part := range slices.Concat([]*ir.Schema{s.Items}, s.AnyOf, s.OneOf) {
			writeShape(b, part, depth-1)
		}
	}
	b.WriteByte('}')
}

// record spells an object type as a TypedDict.
func (w *Writer) record(r record, remarks bool) string {
	// In a class's body a key must be an identifier that hides no type.
	asClass := !slices.ContainsFunc(r.schema.Properties, func(p *ir.Property) bool {
		return Identifier(p.Name) != p.Name || w.taken[p.Name] || among(" list dict tuple str int float bool ", p.Name)
	})
	var b strings.Builder
	if asClass {
		fmt.Fprintf(&b, "class %s(TypedDict):", r.name)
	} else {
		fmt.Fprintf(&b, "%s = TypedDict(%[1]q, {", r.name)
	}
	if remarks {
		b.WriteString(comment(r.schema.Description))
	}
	for _, p := range r.schema.Properties {
		typ := w.annotation(p.Schema, r.name+"_"+p.Name)
		if !p.Required {
			typ = "NotRequired[" + typ + "]"
		}
		if asClass {
			fmt.Fprintf(&b, "\n    %s: %s", p.Name, typ)
		} else {
			fmt.Fprintf(&b, "\n    %q: %s,", p.Name, typ)
		}
		if remarks {
			b.WriteString(comment(remark(p.Schema)))
		}
	}
	if !asClass {
		b.WriteString("\n})")
	}
	return b.String() + "\n"
}

// remark says what an annotation cannot: the description and the rules.
func remark(s *ir.Schema) string {
	t := resolve(s)
	var rules []string
	rule := func(name, value string) {
		const goRange = 10 // digits, from which a bound is only that of a Go type
		if value != "" && (len(value) < goRange || name == "format " || name == "pattern ") {
			rules = append(rules, name+value)
		}
	}
	count := func(n *int) string {
		if n == nil {
			return ""
		}
		return strconv.Itoa(*n)
	}
	rule(">= ", string(t.Minimum))
	rule("> ", string(t.ExclusiveMinimum))
	rule("<= ", string(t.Maximum))
	rule("< ", string(t.ExclusiveMaximum))
	rule("len >= ", count(cmp.Or(t.MinLength, t.MinItems)))
	rule("len <= ", count(cmp.Or(t.MaxLength, t.MaxItems)))
	if t.Types.Allows(ir.String) {
		rule("format ", t.Format)
		rule("pattern ", t.Pattern)
	}
	text := s.Description
	if len(t.Properties) == 0 {
		text = cmp.Or(text, t.Description)
	}
	if text = oneLine(text, 200); rules != nil {
		text += " (" + strings.Join(rules, ", ") + ")"
	}
	return strings.TrimSpace(text)
}

func oneLine(text string, limit int) string {
	return Clip(strings.Join(strings.Fields(printable(text)), " "), limit)
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && !strconv.IsGraphic(r) {
			return ' '
		}
		return r
	}, text)
}

// Clip shortens a text to about limit bytes.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

func comment(text string) string {
	switch text = oneLine(text, 300); {
	case text == "":
		return ""
	case strings.HasPrefix(text, "type:"): // that would be an annotation
		return "  # (" + text + ")"
	}
	return "  # " + text
}
