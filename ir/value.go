package ir

import (
	"encoding/json"
	"slices"
	"strings"
)

// An Object is a JSON object that keeps its order. In this package a JSON
// value is one of nil, bool, string, [json.Number], []any and Object.
type Object []Member

// A Member is one key of an [Object] with its value.
type Member struct {
	Key   string
	Value any
}

// Get returns the value of key, and whether the key is present.
func (o Object) Get(key string) (any, bool) {
	for _, m := range o {
		if m.Key == key {
			return m.Value, true
		}
	}
	return nil, false
}

// Add appends a member.
func (o *Object) Add(key string, value any) { *o = append(*o, Member{key, value}) }

// MarshalJSON implements [json.Marshaler].
func (o Object) MarshalJSON() ([]byte, error) { return AppendJSON(nil, o), nil }

// A Literal boxes a JSON value, so that an absent one differs from null.
type Literal struct{ Value any }

// TypeOf returns the JSON type of a value. A whole number is an [Integer],
// however it is spelled.
func TypeOf(v any) Types {
	switch v := v.(type) {
	case nil:
		return Null
	case bool:
		return Boolean
	case string:
		return String
	case json.Number:
		if ParseDecimal(string(v)).IsInteger() {
			return Integer
		}
		return Number
	case []any:
		return Array
	}
	return ObjectType
}

// Equal reports whether two JSON values are the same, whatever the order of
// their keys and the spelling of their numbers.
func Equal(a, b any) bool {
	if s, ok := a.(string); ok {
		return s == b
	}
	return Canonical(a) == Canonical(b)
}

// Canonical returns a text that is the same for exactly the values that are [Equal].
func Canonical(v any) string { return JSON(canonical(v)) }

func canonical(v any) any {
	switch v := v.(type) {
	case json.Number:
		return json.Number(ParseDecimal(string(v)).String())
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = canonical(item)
		}
		return out
	case Object:
		out := make(Object, len(v))
		for i, m := range v {
			out[i] = Member{m.Key, canonical(m.Value)}
		}
		slices.SortFunc(out, func(a, b Member) int { return strings.Compare(a.Key, b.Key) })
		return out
	}
	return v
}
