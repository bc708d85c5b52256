package openapi

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/agentica-go/agentica/ir"
)

// maxDepth is how deeply a document's objects and lists may nest.
const maxDepth = 500

// A file is one JSON or YAML file of a document.
type file struct {
	name string
	root any
	err  error

	// One of text and yaml is kept, to find the lines of flaws.
	text []byte
	yaml *yaml.Node

	indexes map[string]map[string]any // of large objects, by pointer
	anchors map[string]node
}

func (f *file) parse(data []byte) error {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err == nil {
		err = f.decode(data)
	}
	if err == nil && tooDeep(f.root, maxDepth) {
		err = fmt.Errorf("it nests more than %d levels deep", maxDepth)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	return nil
}

func (f *file) decode(data []byte) error {
	if !utf8.Valid(data) {
		before, _, _ := bytes.Cut(bytes.ToValidUTF8(data, []byte{0}), []byte{0})
		return fmt.Errorf("line %d is not UTF-8; save the file in that encoding", 1+bytes.Count(before, []byte("\n")))
	}
	var jsonErr error
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		if f.root, jsonErr = ir.ParseJSON(data); jsonErr == nil {
			f.text = data
			return nil
		}
	}
	var err error
	if f.root, f.yaml, err = parseYAML(data); err != nil && jsonErr != nil {
		return jsonErr
	}
	return err
}

func tooDeep(v any, room int) bool {
	switch v := v.(type) {
	case ir.Object:
		for _, m := range v {
			if room == 0 || tooDeep(m.Value, room-1) {
				return true
			}
		}
	case []any:
		for _, item := range v {
			if room == 0 || tooDeep(item, room-1) {
				return true
			}
		}
	}
	return false
}

// at returns the node that a JSON Pointer names.
func (f *file) at(pointer string) (node, bool) {
	n := node{value: f.root, file: f}
	for _, key := range ir.SplitPointer(pointer) {
		v, ok := f.member(n, key)
		if !ok {
			return node{}, false
		}
		n = n.child(key, v)
	}
	return n, true
}

// member looks a key up without searching the list of components each time.
func (f *file) member(n node, key string) (any, bool) {
	object, _ := n.value.(ir.Object)
	if len(object) < 64 {
		return ir.Lookup(n.value, key)
	}
	index := f.indexes[n.pointer]
	if index == nil {
		index = make(map[string]any, len(object))
		for _, m := range object {
			if _, repeated := index[m.Key]; !repeated {
				index[m.Key] = m.Value
			}
		}
		if f.indexes == nil {
			f.indexes = map[string]map[string]any{}
		}
		f.indexes[n.pointer] = index
	}
	v, ok := index[key]
	return v, ok
}

// anchor returns the schema that has the given $anchor.
func (f *file) anchor(name string) (node, bool) {
	if f.anchors == nil {
		f.anchors = map[string]node{}
		f.findAnchors(node{value: f.root, file: f})
	}
	n, ok := f.anchors[name]
	return n, ok
}

func (f *file) findAnchors(n node) {
	if _, ok := n.value.([]any); ok {
		for _, item := range n.items() {
			f.findAnchors(item)
		}
	}
	for key, member := range n.members() {
		if key == "$anchor" || key == "$dynamicAnchor" {
			f.anchors[member.text()] = n
		}
		f.findAnchors(member)
	}
}
