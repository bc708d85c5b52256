package ir

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Reader turns JSON values into schemas. Beside draft 2020-12 it takes the
// older spellings that OpenAPI documents and MCP servers use: nullable,
// boolean bounds, items as a list, and dependencies.
type Reader struct {
	// Resolve returns the type that a $ref names. Its Schema may be filled in later.
	Resolve func(ref string) (*Def, error)
	// Flaw is told of each keyword that had to be left out, with its JSON Pointer.
	Flaw func(pointer, message string)
}

// Read returns the schema that v spells. The pointer is v's place, for flaws.
func (r *Reader) Read(v any, pointer string) *Schema {
	object, ok := v.(Object)
	if !ok {
		if _, ok := v.(bool); !ok {
			r.Flaw(pointer, "a schema must be an object or a boolean")
		}
		return &Schema{Never: v == false}
	}
	s := &Schema{}
	var late Object
	for _, m := range object {
		switch m.Key {
		case "required", "nullable", "additionalItems", "exclusiveMinimum", "exclusiveMaximum", "dependencies", "dependentRequired":
			late = append(late, m) // their meaning depends on other keywords
		default:
			r.keyword(s, m, pointer)
		}
	}
	for _, m := range late {
		r.keyword(s, m, pointer)
	}
	s.liftNull()
	return s
}

func (r *Reader) keyword(s *Schema, m Member, pointer string) {
	if problem := r.set(s, m.Key, m.Value, pointer); problem != "" {
		r.Flaw(JoinPointer(pointer, m.Key), m.Key+" "+problem)
	}
}

// set stores one keyword, or says what is wrong with its value.
func (r *Reader) set(s *Schema, key string, v any, pointer string) (problem string) {
	switch key {
	case "$schema", "$id", "$comment", "$defs", "definitions", "$anchor", "$dynamicAnchor":
		return ""
	case "$ref":
		return r.ref(s, v)
	case "type":
		return s.setTypes(v)
	case "const":
		s.Const = &Literal{v}
		return ""
	case "default":
		s.Default = &Literal{v}
		return ""
	case "enum":
		return assign(&s.Enum, v, "a list")
	case "nullable":
		return assign(&s.Nullable, v, "true or false")
	case "required":
		return s.setRequired(v)
	case "dependencies", "dependentRequired":
		return r.dependencies(s, v, JoinPointer(pointer, key))
	case "items":
		if _, ok := v.([]any); ok {
			key = "prefixItems"
		}
	case "additionalItems":
		if s.PrefixItems == nil || s.Items != nil {
			return ""
		}
		key = "items"
	case "exclusiveMinimum":
		if exclude(v, &s.Minimum, &s.ExclusiveMinimum) {
			return ""
		}
	case "exclusiveMaximum":
		if exclude(v, &s.Maximum, &s.ExclusiveMaximum) {
			return ""
		}
	case "multipleOf":
		if n, ok := v.(json.Number); ok && CompareNumbers(n, "0") <= 0 {
			return "must be above zero"
		}
	}
	return r.setTabled(s, key, v, pointer)
}

func (r *Reader) setTabled(s *Schema, key string, v any, pointer string) (problem string) {
	texts, flags, numbers, counts := s.texts(), s.flags(), s.numbers(), s.counts()
	if field := find(texts[:], key); field != nil {
		return assign(field, v, "a string")
	}
	if field := find(flags[:], key); field != nil {
		return assign(field, v, "true or false")
	}
	if field := find(numbers[:], key); field != nil {
		return assign(field, v, "a number")
	}
	if field := find(counts[:], key); field != nil {
		return setCount(field, v)
	}
	singles, lists, maps := s.singles(), s.lists(), s.maps()
	if field := find(singles[:], key); field != nil {
		*field = r.Read(v, JoinPointer(pointer, key))
		return ""
	}
	if field := find(lists[:], key); field != nil {
		items, _ := v.([]any)
		if len(items) == 0 {
			return "must be a list of schemas"
		}
		for i, item := range items {
			*field = append(*field, r.Read(item, JoinPointer(pointer, key, strconv.Itoa(i))))
		}
		return ""
	}
	if field := find(maps[:], key); field != nil {
		members, ok := v.(Object)
		if !ok {
			return "must be an object of schemas"
		}
		for _, m := range members {
			*field = append(*field, &Property{Name: m.Key, Schema: r.Read(m.Value, JoinPointer(pointer, key, m.Key))})
		}
		return ""
	}
	s.Extra.Add(key, v)
	return ""
}

func find[T any](table []keyword[T], name string) *T {
	for _, k := range table {
		if k.name == name {
			return k.field
		}
	}
	return nil
}

func assign[T any](field *T, v any, want string) (problem string) {
	value, ok := v.(T)
	if !ok {
		return "must be " + want
	}
	*field = value
	return ""
}

func setCount(field **int, v any) (problem string) {
	n, _ := v.(json.Number)
	if TypeOf(v) != Integer || CompareNumbers(n, "0") < 0 {
		return "must be a whole number that is not negative"
	}
	f, _ := n.Float64()
	*field = new(int(min(f, math.MaxInt32))) // no text or list that we accept is longer
	return ""
}

// exclude applies the boolean form of an exclusive bound, if v is one.
func exclude(v any, inclusive, exclusive *json.Number) bool {
	on, ok := v.(bool)
	if on {
		*exclusive, *inclusive = *inclusive, ""
	}
	return ok
}

func (r *Reader) ref(s *Schema, v any) (problem string) {
	ref, ok := v.(string)
	if !ok {
		return "must be a string"
	}
	def, err := r.Resolve(ref)
	if err != nil {
		return fmt.Sprintf("%q: %v", ref, err)
	}
	s.Ref = def
	return ""
}

func (s *Schema) setTypes(v any) (problem string) {
	names, ok := v.([]any)
	if !ok {
		names = []any{v}
	}
	var types Types
	for _, name := range names {
		text, _ := name.(string)
		i := slices.Index(typeNames[:], text)
		if i < 0 {
			return JSON(name) + " is not a JSON type"
		}
		types |= 1 << i
	}
	s.Types = types
	return ""
}

func (s *Schema) setRequired(v any) (problem string) {
	names, ok := v.([]any)
	if !ok || slices.ContainsFunc(names, func(name any) bool { return TypeOf(name) != String }) {
		return "must be a list of names"
	}
	for _, name := range names {
		s.Require(name.(string))
	}
	return ""
}

// dependencies reads a list of names as the schema that requires them.
func (r *Reader) dependencies(s *Schema, v any, pointer string) (problem string) {
	members, ok := v.(Object)
	if !ok {
		return "must be an object"
	}
	for _, m := range members {
		if _, ok := m.Value.([]any); ok {
			m.Value = Object{{"required", m.Value}}
		}
		sub := r.Read(m.Value, JoinPointer(pointer, m.Key))
		if i := slices.IndexFunc(s.DependentSchemas, func(p *Property) bool { return p.Name == m.Key }); i >= 0 {
			s.DependentSchemas[i].Schema = &Schema{AllOf: []*Schema{s.DependentSchemas[i].Schema, sub}}
		} else {
			s.DependentSchemas = append(s.DependentSchemas, &Property{Name: m.Key, Schema: sub})
		}
	}
	return ""
}

// JoinPointer appends keys to a JSON Pointer.
func JoinPointer(pointer string, keys ...string) string {
	for _, key := range keys {
		pointer += "/" + strings.ReplaceAll(strings.ReplaceAll(key, "~", "~0"), "/", "~1")
	}
	return pointer
}

// SplitPointer returns the keys of a JSON Pointer.
func SplitPointer(pointer string) []string {
	keys := strings.Split(pointer, "/")[1:]
	for i, key := range keys {
		keys[i] = strings.ReplaceAll(strings.ReplaceAll(key, "~1", "/"), "~0", "~")
	}
	return keys
}

// Lookup returns the value that the keys and indexes lead to from v.
func Lookup(v any, keys ...string) (any, bool) {
	for _, key := range keys {
		ok := false
		switch parent := v.(type) {
		case Object:
			v, ok = parent.Get(key)
		case []any:
			if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(parent) {
				v, ok = parent[i], true
			}
		}
		if !ok {
			return nil, false
		}
	}
	return v, true
}
