package openapi

import (
	"cmp"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

// reference returns the key of the type that a reference to target means. Used
// on its own, a parent with a discriminator stands for any of its heirs.
func (d *document) reference(target node, under string) string {
	discriminator := target.get("discriminator")
	if !discriminator.exists() || target.get("oneOf").or(target.get("anyOf")).exists() || strings.HasSuffix(under, "Of") {
		return d.define(target)
	}
	key := target.key() + " and heirs"
	if d.schemas.defs[key] != nil {
		return key
	}
	family := d.family(target)
	if len(family) == 0 {
		return d.define(target)
	}
	def := &ir.Def{Name: "Any " + typeName(target), ID: typeName(target), Pos: ir.Pos{File: target.file.name}}
	d.schemas.defs[key] = def
	def.Schema = &ir.Schema{Description: d.description(target.get("description"))}
	for _, heir := range family {
		variant := &ir.Schema{Ref: d.schemas.defs[d.define(heir)]}
		variant.Extra.Add(tagKey, d.tag(heir, discriminator))
		def.Schema.OneOf = append(def.Schema.OneOf, variant)
	}
	return key
}

// family lists the schemas that a parent's discriminator can select.
func (d *document) family(parent node) []node {
	if d.schemas.heirs == nil {
		d.schemas.heirs = map[string][]node{}
		for _, component := range d.components().members() {
			for _, part := range component.get("allOf").items() {
				if ref := part.get("$ref").text(); ref != "" {
					if base, err := d.files.resolve(part, ref); err == nil {
						d.schemas.heirs[base.key()] = append(d.schemas.heirs[base.key()], component)
					}
				}
			}
		}
	}
	var family []node
	seen := map[string]bool{}
	add := func(n node) {
		if !seen[n.key()] {
			seen[n.key()], family = true, append(family, n)
		}
	}
	for _, entry := range parent.get("discriminator").get("mapping").members() {
		if heir, ok := d.mapped(entry); ok {
			add(heir)
		}
	}
	if family != nil {
		return family
	}
	add(parent)
	for i := 0; i < len(family); i++ {
		for _, heir := range d.schemas.heirs[family[i].key()] {
			add(heir)
		}
	}
	if len(family) == 1 {
		return nil
	}
	return family
}

func (d *document) components() node {
	return d.root.get("components").get("schemas").or(d.root.get("definitions"))
}

// mapped returns the schema that an entry of a discriminator's mapping names.
func (d *document) mapped(entry node) (node, bool) {
	if n, ok := d.root.file.at(ir.JoinPointer(d.components().pointer, entry.text())); ok {
		return n, true
	}
	for _, from := range []node{entry, d.root} {
		if n, err := d.files.resolve(from, entry.text()); err == nil && entry.text() != "" {
			return n, true
		}
	}
	return node{}, false
}

// tagKey is an annotation that carries a [tag] from reading to settling.
const tagKey = "discriminator"

// A tag is what a discriminator says of one variant.
type tag struct {
	key    string
	values []any
	// implied says that the value is only the schema's name.
	implied bool
}

func (d *document) tagged(s any, variant, discriminator node) any {
	object, ok := s.(ir.Object)
	if !ok || !discriminator.exists() || discriminator.get("defaultMapping").exists() {
		return s
	}
	if ref := variant.get("$ref").text(); ref == "" {
		object.Add(tagKey, tag{key: discriminator.get("propertyName").or(discriminator).text(), implied: true})
	} else if target, err := d.files.resolve(variant, ref); err == nil {
		object.Add(tagKey, d.tag(target, discriminator))
	}
	return object
}

func (d *document) tag(variant, discriminator node) tag {
	values := d.schemas.tags[discriminator.key()]
	if values == nil {
		values = map[string][]any{}
		for value, entry := range discriminator.get("mapping").members() {
			if n, ok := d.mapped(entry); ok {
				values[n.key()] = append(values[n.key()], value)
			}
		}
		d.schemas.tags[discriminator.key()] = values
	}
	t := tag{key: discriminator.get("propertyName").or(discriminator).text(), values: values[variant.key()]}
	if t.values == nil {
		stated := variant.get("x-discriminator-value").or(variant.get("x-ms-discriminator-value")).text()
		t.values, t.implied = []any{cmp.Or(stated, typeName(variant))}, stated == ""
	}
	return t
}
