package ir

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// ParseSchema reads a JSON Schema document. If the text is JSON but has flaws,
// it returns both the error and a schema without the flawed keywords.
func ParseSchema(data []byte) (*Schema, error) {
	v, err := ParseJSON(data)
	if err != nil {
		return nil, err
	}
	return ReadSchema(v, nil)
}

// ReadSchema is [ParseSchema] for a parsed document. If shared is not nil, it
// supplies the text of each entry of $defs that the document lacks.
func ReadSchema(v any, shared func(name string) string) (*Schema, error) {
	if object, ok := v.(Object); ok && beyondPointers(object) {
		return &Schema{Verbatim: object}, nil
	}
	d := newDocument(v)
	d.shared = shared
	s := d.Read(v, "")
	return s, errors.Join(d.flaws...)
}

// document reads schemas whose references are JSON Pointers into one root.
type document struct {
	Reader
	root   any
	shared func(name string) string
	defs   map[string]*Def
	flaws  []error
}

func newDocument(root any) *document {
	d := &document{root: root, defs: map[string]*Def{}}
	d.Resolve = d.resolve
	d.Flaw = func(pointer, message string) { d.flaws = append(d.flaws, fmt.Errorf("#%s: %s", pointer, message)) }
	return d
}

func (d *document) resolve(ref string) (*Def, error) {
	pointer, err := url.PathUnescape(strings.TrimPrefix(ref, "#"))
	if err != nil {
		return nil, err
	}
	if def := d.defs[pointer]; def != nil {
		return def, nil
	}
	keys := SplitPointer(pointer)
	name := "Root"
	if len(keys) > 0 {
		name = keys[len(keys)-1]
	}
	v, ok := Lookup(d.root, keys...)
	if !ok && d.shared != nil {
		v, err = ParseJSON([]byte(d.shared(name)))
		ok = err == nil
	}
	if !ok {
		return nil, errors.New("nothing is there")
	}
	def := &Def{Name: name, ID: name}
	d.defs[pointer] = def
	def.Schema = d.Read(v, pointer)
	return def, nil
}

// beyondPointers reports whether a document needs more than JSON Pointers from
// its root to be understood. It errs towards true, which only costs speed.
func beyondPointers(root Object) bool {
	var refs, bases, other bool
	var visit func(v any, top bool)
	visit = func(v any, top bool) {
		switch v := v.(type) {
		case []any:
			for _, item := range v {
				visit(item, false)
			}
		case Object:
			for _, m := range v {
				text, ok := m.Value.(string)
				switch {
				case !ok:
					visit(m.Value, false)
				case m.Key == "$ref":
					refs = true
					other = other || text != "#" && !strings.HasPrefix(text, "#/")
				case m.Key == "$id":
					bases = bases || !top
				case m.Key == "$schema":
					other = other || top && !strings.Contains(text, "://json-schema.org/")
				default:
					other = other || slices.Contains([]string{"$dynamicRef", "$recursiveRef"}, m.Key)
				}
			}
		}
	}
	visit(root, true)
	return other || refs && bases
}
