package openapi

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

// schemas holds what a document's operations refer to.
type schemas struct {
	defs  map[string]*ir.Def // by file and pointer
	order []named
	roots []*ir.Schema

	heirs map[string][]node           // the components whose allOf refers to each schema
	tags  map[string]map[string][]any // each discriminator's values for each variant
}

// A named is a named type and the place that describes it.
type named struct {
	*ir.Def
	at node
}

func (n node) key() string { return n.file.name + "#" + n.pointer }

// schema reads the schema at n. The types that it refers to are read by settle.
func (d *document) schema(n node) *ir.Schema {
	s := &ir.Schema{}
	if n.exists() {
		r := ir.Reader{
			Resolve: func(key string) (*ir.Def, error) { return d.schemas.defs[key], nil },
			Flaw: func(pointer, message string) {
				d.warn(node{file: n.file, pointer: pointer}, "%s; the keyword is left out", message)
			},
		}
		s = r.Read(d.tidy(n, ""), n.pointer)
	}
	d.schemas.roots = append(d.schemas.roots, s)
	return s
}

// define returns the key of the named type that n describes.
func (d *document) define(n node) string {
	key := n.key()
	if d.schemas.defs[key] == nil {
		name := typeName(n)
		def := &ir.Def{Name: name, ID: name, Pos: ir.Pos{File: n.file.name}}
		d.schemas.defs[key] = def
		d.schemas.order = append(d.schemas.order, named{def, n})
	}
	return key
}

// typeName is the last key that says something on the way to n, or else its file's name.
func typeName(n node) string {
	keys := ir.SplitPointer(n.pointer)
	for i, key := range slices.Backward(keys) {
		_, err := strconv.Atoi(key)
		component := i > 0 && (keys[i-1] == "schemas" || keys[i-1] == "definitions")
		structural := []string{"schema", "items", "content", "allOf", "anyOf", "oneOf", "properties", "responses", "parameters"}
		if component || err != nil && !strings.Contains(key, "/") && !slices.Contains(structural, key) {
			return key
		}
	}
	return strings.TrimSuffix(path.Base(n.file.name), path.Ext(n.file.name))
}

// tidy rewrites a schema as its author meant it, in the keywords that
// [ir.Reader] takes, and leaves out what a model has no use for. Under is the
// keyword that holds it.
func (d *document) tidy(n node, under string) any {
	if _, ok := n.value.(bool); ok {
		return n.value
	}
	object, ok := n.value.(ir.Object)
	if !ok {
		if n.exists() {
			d.warn(n, "a schema must be an object%s", acceptsAny)
		}
		return ir.Object{}
	}
	out := make(ir.Object, 0, len(object))
	ref := n.get("$ref").or(n.get("$dynamicRef"))
	if ref.exists() {
		if target, err := d.files.resolve(n, ref.text()); err != nil {
			d.warn(ref, "$ref %q: %v%s", ref.text(), err, acceptsAny)
		} else {
			out.Add("$ref", d.reference(target, under))
		}
	}
	d.annotations(n, under, &out)
	if ref.exists() && !d.modern {
		return out // before 3.1, what stands beside a reference does not count
	}
	d.values(n, &out)
	d.subschemas(n, &out)
	return out
}

func (d *document) annotations(n node, under string, out *ir.Object) {
	description := d.description(n.get("description"))
	if title := d.description(n.get("title")); title != "" && (under == "anyOf" || under == "oneOf") {
		out.Add("title", title)
	} else if description == "" && strings.Contains(title, " ") {
		description = title
	}
	if pattern := n.get("pattern"); pattern.exists() {
		if usable, ok := d.pattern(pattern); ok {
			out.Add("pattern", usable)
		} else {
			description = ir.JoinText(description, "Must match "+shorten(pattern.text(), maxSchemaText))
		}
	}
	if description != "" {
		out.Add("description", description)
	}
	for _, key := range []string{"nullable", "x-nullable", "readOnly", "writeOnly", "deprecated"} {
		if n.get(key).flag() {
			out.Add(strings.TrimPrefix(key, "x-"), true)
		}
	}
	if v, ok := ir.Lookup(n.value, "default"); ok {
		out.Add("default", v)
	}
	example := n.get("example").or(n.get("examples").get("0"))
	if text := example.text(); text != "" && len(text) <= maxExample {
		out.Add("examples", []any{text})
	}
}

// maxExample is the longest example that is shown to a model.
const maxExample = 80

func (d *document) subschemas(n node, out *ir.Object) {
	required := n.get("required").texts()
	if _, ok := n.get("required").value.([]any); !ok {
		required = nil
	}
	object, _ := n.value.(ir.Object)
	for _, m := range object {
		if m.Value == nil {
			continue
		}
		_, isList := m.Value.([]any)
		switch key := m.Key; key {
		case "properties", "patternProperties", "dependentSchemas":
			members, marked := d.schemaMap(n.child(key, m.Value), key)
			out.Add(key, members)
			required = append(required, marked...)
		case "allOf", "anyOf", "oneOf", "prefixItems":
			d.schemaList(n, key, out)
		case "items", "additionalItems", "additionalProperties", "propertyNames", "contains",
			"not", "if", "then", "else", "unevaluatedItems", "unevaluatedProperties":
			switch member := n.child(key, m.Value); {
			case isList && len(member.items()) == 1: // meant as the schema of every item
				out.Add(key, d.tidy(member.items()[0], key))
			case isList && key == "items":
				d.schemaList(n, key, out)
			case key != "additionalProperties" || m.Value != true:
				out.Add(key, d.tidy(member, key))
			}
		case "dependentRequired":
			out.Add(key, m.Value)
		}
	}
	if required != nil {
		names := make([]any, len(required))
		for i, name := range required {
			names[i] = name
		}
		out.Add("required", names)
	}
}

// schemaMap also returns the properties that say required: true, as in draft 3.
func (d *document) schemaMap(n node, under string) (members ir.Object, required []string) {
	members = ir.Object{}
	if !n.isObject() && len(n.items()) > 0 {
		d.warn(n, "%s must be an object, and is left out", under)
	}
	seen := map[string]bool{}
	for name, member := range n.members() {
		if seen[name] {
			d.warn(member, "%s is described twice; the first stands", name)
			continue
		}
		seen[name] = true
		if under == "patternProperties" {
			var ok bool
			if name, ok = d.pattern(node{name, member.file, member.pointer}); !ok {
				members.Add("", ir.Object{}) // any key may be one of these
				continue
			}
		}
		members.Add(name, d.tidy(member, under))
		if under == "properties" && member.get("required").value == true {
			required = append(required, name)
		}
	}
	return members, required
}

func (d *document) schemaList(n node, key string, out *ir.Object) {
	var list []any
	for _, item := range n.get(key).items() {
		s := d.tidy(item, key)
		if key == "anyOf" || key == "oneOf" {
			s = d.tagged(s, item, n.get("discriminator"))
		}
		list = append(list, s)
	}
	if list != nil {
		out.Add(key, list)
	}
}
