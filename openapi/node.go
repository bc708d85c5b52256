package openapi

import (
	"encoding/json"
	"iter"
	"strconv"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

// A node is a value of a document together with its place. Asking a node for
// what it lacks gives an empty answer, so flawed documents need no special path.
type node struct {
	value   any
	file    *file
	pointer string
}

func (n node) exists() bool { return n.value != nil }

func (n node) isObject() bool {
	_, ok := n.value.(ir.Object)
	return ok
}

func (n node) child(key string, value any) node {
	return node{value, n.file, ir.JoinPointer(n.pointer, key)}
}

func (n node) get(key string) node {
	if v, ok := ir.Lookup(n.value, key); ok {
		return n.child(key, v)
	}
	return node{nil, n.file, n.pointer}
}

// or returns n, or other if n does not exist.
func (n node) or(other node) node {
	if n.exists() {
		return n
	}
	return other
}

func (n node) members() iter.Seq2[string, node] {
	return func(yield func(string, node) bool) {
		object, _ := n.value.(ir.Object)
		for _, m := range object {
			if !yield(m.Key, n.child(m.Key, m.Value)) {
				return
			}
		}
	}
}

// items lists a list's items. A lone value counts as a list of one.
func (n node) items() []node {
	values, ok := n.value.([]any)
	if !ok && n.exists() {
		return []node{n}
	}
	items := make([]node, len(values))
	for i, v := range values {
		items[i] = n.child(strconv.Itoa(i), v)
	}
	return items
}

// text returns a scalar as it was spelled, since YAML's authors leave out quotes.
func (n node) text() string {
	switch v := n.value.(type) {
	case string:
		return v
	case json.Number, bool:
		return ir.JSON(v)
	}
	return ""
}

func (n node) texts() []string {
	var texts []string
	for _, item := range n.items() {
		if text := item.text(); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (n node) flag() bool {
	on, _ := asBool(n.value)
	return on
}

// asBool also takes a boolean in quotes, or in the words of YAML 1.1.
func asBool(v any) (value, ok bool) {
	switch strings.ToLower(node{value: v}.text()) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off":
		return false, true
	}
	return false, false
}

// asNumber also takes a number in quotes, or in a spelling that only YAML has.
func asNumber(v any) (json.Number, bool) {
	text := strings.ReplaceAll(node{value: v}.text(), "_", "")
	if isJSONNumber(text) {
		return json.Number(text), true
	}
	for _, base := range []int{10, 0} {
		if n, err := strconv.ParseInt(text, base, 64); err == nil {
			return json.Number(strconv.FormatInt(n, 10)), true
		}
	}
	f, err := strconv.ParseFloat(text, 64)
	text = strconv.FormatFloat(f, 'g', -1, 64)
	return json.Number(text), err == nil && isJSONNumber(text)
}

func isJSONNumber(text string) bool {
	digit := func(c byte) bool { return '0' <= c && c <= '9' }
	return text != "" && (text[0] == '-' || digit(text[0])) && digit(text[len(text)-1]) && json.Valid([]byte(text))
}
