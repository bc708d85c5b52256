package dialect

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

// keywordsFor returns the keywords that hold no schema and say something about a value of the type.
func (f *flat) keywordsFor(typ ir.Types, values []any) ir.Object {
	var o ir.Object
	if values != nil {
		return ir.Object{{Key: "enum", Value: values}}
	}
	number := func(keyword string, n json.Number) {
		if n != "" && !machineLimit(keyword, n) {
			o.Add(keyword, json.Number(ir.ParseDecimal(string(n)).String()))
		}
	}
	count := func(keyword string, n *int) {
		if n != nil && (*n > 0 || strings.HasPrefix(keyword, "max")) {
			number(keyword, json.Number(strconv.Itoa(*n)))
		}
	}
	switch typ {
	case ir.String:
		if f.Format != "" {
			o.Add("format", f.Format)
		}
		if f.Pattern != "" {
			o.Add("pattern", f.Pattern)
		}
		count("minLength", f.MinLength)
		count("maxLength", f.MaxLength)
	case ir.Integer, ir.Number:
		if !among(f.Format, "", "int32", "int64", "uint32", "uint64", "float", "double") {
			o.Add("format", f.Format)
		}
		number("minimum", f.Minimum)
		number("exclusiveMinimum", f.ExclusiveMinimum)
		number("maximum", f.Maximum)
		number("exclusiveMaximum", f.ExclusiveMaximum)
		number("multipleOf", f.MultipleOf)
	case ir.Array:
		count("minItems", f.MinItems)
		count("maxItems", f.MaxItems)
		if f.UniqueItems {
			o.Add("uniqueItems", true)
		}
	case ir.ObjectType:
		count("minProperties", f.MinProperties)
		count("maxProperties", f.MaxProperties)
	}
	return o
}

// machineLimit reports whether a bound is just the end of a 32- or 64-bit type, which tells a model nothing.
func machineLimit(keyword string, n json.Number) bool {
	is := func(limit json.Number) bool { return ir.CompareNumbers(n, limit) == 0 }
	switch keyword {
	case "minimum", "exclusiveMinimum":
		return is("-2147483648") || ir.CompareNumbers(n, "-9223372036854775808") <= 0
	case "maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties":
		return is("2147483647") || is("4294967295") || ir.CompareNumbers(n, "9223372036854775807") >= 0
	}
	return false
}

// carry gives n the keywords that the target takes, and returns the others.
func (l *lowerer) carry(n *node, keywords ir.Object, path string) (described ir.Object) {
	for _, m := range keywords {
		// A format on a number, such as unix-time, is in no vocabulary.
		if !l.carries(m.Key, m.Value, n.typ) || m.Key == "format" && n.typ != ir.String {
			described = append(described, m)
			continue
		}
		n.keywords = append(n.keywords, m)
		if m.Key == "enum" {
			for _, v := range n.values {
				l.checkLiteral(v, path)
			}
		}
	}
	return described
}

// checkLiteral notes a key or an enum value that strict mode's grammar cannot spell.
func (l *lowerer) checkLiteral(v any, path string) {
	if text, ok := v.(string); ok && strings.ContainsAny(text, "\"\n\t") {
		l.note(NotStrict, path, "%q has a quote, tab or line break, which strict mode refuses", text)
	}
}

// annotate gives n its default, examples and description, which ends with the described keywords.
func (l *lowerer) annotate(n *node, f *flat, path string, described ir.Object) {
	var annotations ir.Object
	if f.Default != nil && f.Default.Value != nil {
		annotations.Add("default", f.Default.Value)
	}
	if examples, _ := f.Extra.Get("examples"); ir.TypeOf(examples) == ir.Array {
		annotations.Add("examples", examples)
	} else if example, ok := f.Extra.Get("example"); ok {
		annotations.Add("examples", []any{example})
	}
	for _, keyword := range []string{"contentEncoding", "contentMediaType"} {
		if v, _ := f.Extra.Get(keyword); ir.TypeOf(v) == ir.String {
			annotations.Add(keyword, v)
		}
	}
	if f.Deprecated {
		annotations.Add("deprecated", true)
	}
	if n.anything() && f.Format != "" {
		described.Add("format", f.Format)
	}
	described = slices.Concat(described, f.rest, l.carry(n, annotations, path))
	n.description = ir.JoinText(cmp.Or(f.Description, f.Title), l.describe(path, described))
}

// maxDescribed is the longest value that a description spells out, enums and patterns aside.
const maxDescribed = 600

// describe spells keywords for a description, as in (minLength: 1, default: "a").
func (l *lowerer) describe(path string, keywords ir.Object) string {
	var texts []string
	for _, m := range keywords {
		text := ir.JSON(m.Value)
		if pattern, ok := m.Value.(string); ok && m.Key == "pattern" {
			text = "/" + pattern + "/" // quoting would double its backslashes
		} else if len(text) > maxDescribed && m.Key != "enum" {
			l.note(Shortened, path, "%s is too long to describe", m.Key)
			continue
		}
		l.note(Described, path, "%s moves to the description", m.Key)
		texts = append(texts, m.Key+": "+text)
	}
	if texts == nil {
		return ""
	}
	return "(" + strings.Join(texts, ", ") + ")"
}
