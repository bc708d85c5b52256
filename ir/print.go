package ir

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// JSON returns the compact text of a JSON value.
func JSON(v any) string { return string(AppendJSON(nil, v)) }

// AppendJSON appends the compact text of a JSON value.
func AppendJSON(b []byte, v any) []byte { return appendLine(b, v, "") }

// appendLine writes v on one line, with gap after each comma and colon.
func appendLine(b []byte, v any, gap string) []byte {
	switch v := v.(type) {
	case nil:
		return append(b, "null"...)
	case bool:
		return strconv.AppendBool(b, v)
	case string:
		return appendString(b, v)
	case json.Number:
		return append(b, v...)
	case []any:
		b = append(b, '[')
		for i, item := range v {
			if i > 0 {
				b = append(append(b, ','), gap...)
			}
			b = appendLine(b, item, gap)
		}
		return append(b, ']')
	case Object:
		b = append(b, '{')
		for i, m := range v {
			if i > 0 {
				b = append(append(b, ','), gap...)
			}
			b = append(append(appendString(b, m.Key), ':'), gap...)
			b = appendLine(b, m.Value, gap)
		}
		return append(b, '}')
	}
	panic(fmt.Sprintf("ir: %T is not a JSON value", v))
}

// appendString differs from encoding/json in leaving <, > and & readable.
func appendString(b []byte, s string) []byte {
	b = append(b, '"')
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' || r >= utf8.RuneSelf }) {
		return append(append(b, s...), '"')
	}
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			b = append(b, '\\', byte(r))
		case r == '\n':
			b = append(b, `\n`...)
		case r == '\t':
			b = append(b, `\t`...)
		case r < ' ' || r == '\ufeff':
			b = fmt.Appendf(b, `\u%04x`, r)
		default:
			b = utf8.AppendRune(b, r)
		}
	}
	return append(b, '"')
}

// Indent returns the text of a JSON value for people to read and to diff. An
// object or array that holds no other object stays on one line.
func Indent(v any) []byte { return appendIndented(nil, v, 0) }

func appendIndented(b []byte, v any, depth int) []byte {
	newline := func(i, depth int) {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(append(b, '\n'), strings.Repeat("  ", depth)...)
	}
	switch v := v.(type) {
	case []any:
		if holdsObject(v) {
			b = append(b, '[')
			for i, item := range v {
				newline(i, depth+1)
				b = appendIndented(b, item, depth+1)
			}
			newline(0, depth)
			return append(b, ']')
		}
	case Object:
		if slices.ContainsFunc(v, func(m Member) bool { return holdsObject(m.Value) }) {
			b = append(b, '{')
			for i, m := range v {
				newline(i, depth+1)
				b = append(appendString(b, m.Key), ": "...)
				b = appendIndented(b, m.Value, depth+1)
			}
			newline(0, depth)
			return append(b, '}')
		}
	}
	return appendLine(b, v, " ")
}

func holdsObject(v any) bool {
	switch v := v.(type) {
	case Object:
		return len(v) > 0
	case []any:
		return slices.ContainsFunc(v, holdsObject)
	}
	return false
}
