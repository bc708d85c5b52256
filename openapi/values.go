package openapi

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

// typeSpellings gives the JSON type, and the format, for what documents write as a type.
var typeSpellings = map[string][2]string{
	"object": {"object"}, "array": {"array"}, "string": {"string"}, "integer": {"integer"},
	"number": {"number"}, "boolean": {"boolean"}, "null": {"null"}, "": {"null"},
	"file": {"string", "binary"}, "binary": {"string", "binary"}, "text": {"string"}, "str": {"string"},
	"date": {"string", "date"}, "datetime": {"string"}, "date-time": {"string", "date-time"}, "uuid": {"string", "uuid"},
	"int": {"integer"}, "long": {"integer"}, "int32": {"integer", "int32"}, "int64": {"integer"},
	"float": {"number"}, "double": {"number"}, "decimal": {"number"}, "bool": {"boolean"}, "list": {"array"},
}

// values copies the keywords that hold no schema.
func (d *document) values(n node, out *ir.Object) {
	format := n.get("format").text()
	var types []any
	for _, item := range n.get("type").items() {
		spelling, ok := typeSpellings[strings.ToLower(item.text())]
		if !ok || item.exists() && item.text() == "" {
			if item.text() != "any" {
				d.warn(item, "%s is not a type%s", shorten(ir.JSON(item.value), maxExample), acceptsAny)
			}
			types = nil
			break
		}
		types, format = append(types, spelling[0]), cmp.Or(spelling[1], format)
	}
	if types != nil {
		out.Add("type", types)
	}
	if format != "" {
		out.Add("format", format)
	}
	object, _ := n.value.(ir.Object)
	for _, m := range object {
		switch m.Key {
		case "minimum", "maximum", "multipleOf", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength",
			"minItems", "maxItems", "minProperties", "maxProperties", "minContains", "maxContains", "uniqueItems":
			if number, ok := asNumber(m.Value); ok {
				out.Add(m.Key, number)
			} else if on, ok := asBool(m.Value); ok {
				out.Add(m.Key, on)
			} else if m.Value != nil {
				out.Add(m.Key, m.Value)
			}
		case "const", "contentEncoding", "contentMediaType":
			out.Add(m.Key, m.Value)
		case "enum":
			if values, ok := m.Value.([]any); m.Value != nil && (!ok || len(values) > 0) {
				out.Add(m.Key, m.Value)
			}
		}
	}
}

// pattern returns a pattern in a form that Go can compile, if there is one.
func (d *document) pattern(n node) (string, bool) {
	pattern := n.text()
	// Authors paste JavaScript's literals, slashes and all. As it stands, one could match nothing.
	if end := strings.LastIndexByte(pattern, '/'); end > 1 && (strings.HasPrefix(pattern, "/^") || pattern[0] == '/' && pattern[end-1] == '$') {
		if strings.Contains(pattern[end:], "i") {
			d.warn(n, "the pattern has flags; it is only described")
			return "", false
		}
		pattern = pattern[1:end]
	}
	if _, err := ir.CompilePattern(pattern); err != nil {
		d.warn(n, "%s; the pattern is only described", shorten(err.Error(), 2*maxExample))
		return "", false
	}
	return pattern, true
}

// inferType gives a schema the one type that its keywords speak of.
func inferType(s *ir.Schema) {
	if s.Types != 0 || s.Ref != nil || s.AllOf != nil {
		return
	}
	switch values := s.Values(); {
	case values != nil:
		for _, v := range values {
			s.Types |= ir.TypeOf(v)
		}
		if s.Types&ir.Number != 0 {
			s.Types &^= ir.Integer
		}
		if s.Types&ir.Null != 0 && s.Types != ir.Null {
			s.Types, s.Nullable = s.Types&^ir.Null, true
		}
	case s.Properties != nil || s.AdditionalProperties != nil:
		s.Types = ir.ObjectType
	case s.Items != nil || s.PrefixItems != nil:
		s.Types = ir.Array
	case s.AnyOf != nil || s.OneOf != nil:
	case s.Format == "int32" || s.Format == "int64":
		s.Types = ir.Integer
	case s.Format == "float" || s.Format == "double":
		s.Types = ir.Number
	case s.Format != "" || s.Pattern != "" || s.MinLength != nil || s.MaxLength != nil:
		s.Types = ir.String
	}
}

// fitValues makes an enum and a default agree with the type beside them.
// Without that, a missing pair of quotes would leave no valid value.
func fitValues(s *ir.Schema) {
	if s.Types == ir.Array && s.Enum != nil && !slices.ContainsFunc(s.Enum, func(v any) bool { return ir.TypeOf(v) == ir.Array }) {
		s.Items = ir.Merge(&ir.Schema{AllOf: []*ir.Schema{cmp.Or(s.Items, &ir.Schema{})}, Enum: s.Enum})
		s.Enum = nil
	}
	if s.Enum != nil {
		var values []any
		seen := map[string]bool{}
		for _, v := range s.Enum {
			s.Nullable = s.Nullable || v == nil && s.Types != ir.Null && s.Types != 0
			if v, ok := convert(v, s.Types); ok && !seen[ir.Canonical(v)] {
				seen[ir.Canonical(v)], values = true, append(values, v)
			}
		}
		s.Enum = values
	}
	if s.Const != nil {
		if v, ok := convert(s.Const.Value, s.Types); ok {
			s.Const = &ir.Literal{Value: v}
		}
	}
	if s.Default != nil && (s.Default.Value != nil || !s.MayBeNull()) {
		target := s.Target()
		v, ok := convert(s.Default.Value, target.Types)
		if s.Default = nil; ok && inRange(v, target) {
			s.Default = &ir.Literal{Value: v}
		}
	}
}

// convert returns v as one of the types, if its spelling allows that.
func convert(v any, types ir.Types) (any, bool) {
	if types.Allows(ir.TypeOf(v)) {
		return v, true
	}
	if number, ok := asNumber(v); ok && types.Allows(ir.TypeOf(number)) {
		return number, true
	}
	if on, ok := asBool(v); ok && types.Allows(ir.Boolean) {
		return on, true
	}
	text := node{value: v}.text()
	return text, text != "" && types.Allows(ir.String)
}

func inRange(v any, s *ir.Schema) bool {
	if values := s.Values(); values != nil {
		return slices.ContainsFunc(values, func(w any) bool { return ir.Equal(v, w) })
	}
	n, ok := v.(json.Number)
	return !ok || (s.Minimum == "" || ir.CompareNumbers(n, s.Minimum) >= 0) && (s.Maximum == "" || ir.CompareNumbers(n, s.Maximum) <= 0)
}

// asInput holds an integer to the range of its format, so that Go can hold it too.
func asInput(s *ir.Schema) {
	if s.Types&ir.Integer == 0 || s.Types&ir.Number != 0 || s.Values() != nil {
		return
	}
	kind, bits := ir.GoInt, 64
	switch s.Format {
	case "int32":
		bits = 32
	case "uint32":
		kind, bits = ir.GoUint, 32
	case "uint64":
		kind = ir.GoUint
	}
	limits := ir.Builtin(kind, bits, "")
	// A bound that the document states stands, unless it is a limit of 64 bits rounded by a float.
	if s.Minimum == "" && s.ExclusiveMinimum == "" || s.Minimum != "" && ir.CompareNumbers(s.Minimum, "-9223372036854776000") == 0 {
		s.Minimum = limits.Minimum
	}
	if s.Maximum == "" && s.ExclusiveMaximum == "" || s.Maximum != "" && ir.CompareNumbers(s.Maximum, "9223372036854776000") == 0 {
		s.Maximum = limits.Maximum
	}
}

// asOutput leaves out examples, which only help to write a value.
func asOutput(s *ir.Schema) { s.Extra = without(s.Extra, "examples") }

func without(o ir.Object, key string) ir.Object {
	if _, ok := o.Get(key); !ok {
		return o
	}
	return slices.DeleteFunc(slices.Clone(o), func(m ir.Member) bool { return m.Key == key })
}
