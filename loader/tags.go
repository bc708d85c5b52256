package loader

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/internal/override"
	"github.com/agentica-go/agentica/ir"
)

// applyTags gives the properties of s what their fields' tags say, and writes
// out the named types that s needs in place.
func (b *builder) applyTags(s *ir.Schema) {
	if s.Go == nil {
		return
	}
	if s.Ref != nil && s.Go.Quoted {
		*s = *override.Inline(s)
	}
	if s.Go.Kind == ir.GoMap {
		s.PropertyNames = override.Inline(s.PropertyNames)
	}
	for _, p := range s.Properties {
		f := b.untagged[p.Field]
		if f == nil {
			continue
		}
		p.Field = new(*p.Field) // so that no copy of p is tagged again
		p.Schema = b.declare(p.Schema, b.decl(f.v))
		if err := errors.Join(checkTags(f), applyKeywords(p, f)); err != nil {
			p.Schema = b.flaw(p.Schema.Clone(), bothSides, "correct the tag", "%v", strings.ReplaceAll(err.Error(), "\n", "; "))
		} else if err := b.applyRules(p, f); err != nil && p.Schema.Flaw == nil {
			p.Schema = b.flaw(p.Schema.Clone(), input, err.fix, "validate tag: %s", err.message)
		}
	}
}

// checkTags refuses tags of ours that would silently do nothing.
func checkTags(f *field) error {
	for _, key := range []string{"agentica", "jsonschema", "validate"} {
		if _, ok := f.tag.Lookup(key); !ok && strings.Contains(" "+string(f.tag), " "+key+":") {
			return fmt.Errorf(`the %s tag is not key:"value" with a Go string as the value, where a backslash is \\`, key)
		}
	}
	if option := f.tag.Get("agentica"); option != "" {
		return fmt.Errorf("agentica tag: %q is none of host, host=NAME and ignore", option)
	}
	return nil
}

// A valueKind says how the text after a keyword in a tag is read.
type valueKind uint8

const (
	textValue valueKind = iota + 1
	numberValue
	flagValue
	ownValue // a value of the field's type
)

var keywords = map[string]valueKind{
	"title": textValue, "description": textValue, "pattern": textValue, "format": textValue, "type": textValue,
	"minimum": numberValue, "maximum": numberValue, "exclusiveMinimum": numberValue, "exclusiveMaximum": numberValue,
	"multipleOf": numberValue, "minLength": numberValue, "maxLength": numberValue, "minItems": numberValue,
	"maxItems": numberValue, "minProperties": numberValue, "maxProperties": numberValue,
	"required": flagValue, "nullable": flagValue, "uniqueItems": flagValue, "readOnly": flagValue, "writeOnly": flagValue,
	"deprecated": flagValue,
	"enum":       ownValue, "const": ownValue, "default": ownValue, "example": ownValue,
}

// ofItems holds the keywords that a list passes on to its elements.
var ofItems = []string{
	"pattern", "format", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength", "enum",
}

var assignment = regexp.MustCompile(`^\s*\w+=`)

// splitKeywords reads a jsonschema tag. Two conventions share it: keywords
// between commas, and plain text that is a description.
func splitKeywords(tag string) (pairs [][2]string, err error) {
	const comma = "\x00"
	for i, item := range strings.Split(strings.ReplaceAll(tag, `\,`, comma), ",") {
		key, value, assigns := strings.Cut(strings.ReplaceAll(item, comma, ","), "=")
		key = strings.TrimSpace(key)
		switch kind := keywords[key]; {
		case kind == flagValue || kind != 0 && assigns:
			pairs = append(pairs, [2]string{key, value})
		case assignment.MatchString(item):
			return nil, fmt.Errorf("unknown keyword %q", key)
		case i == 0 && key != "":
			return [][2]string{{"description", tag}}, nil
		case key == "" || key == "omitempty":
		case pairs != nil && keywords[pairs[len(pairs)-1][0]] == textValue:
			pairs[len(pairs)-1][1] += "," + strings.ReplaceAll(item, comma, ",")
		default:
			return nil, fmt.Errorf("unknown keyword %q", key)
		}
	}
	return pairs, nil
}

func applyKeywords(p *ir.Property, f *field) error {
	pairs, err := splitKeywords(f.tag.Get("jsonschema"))
	if text := f.tag.Get("jsonschema_description"); text != "" {
		pairs = append(pairs, [2]string{"description", text})
	}
	if err == nil && pairs != nil {
		err = constrainBy(p, pairs)
	}
	if err != nil {
		return fmt.Errorf("jsonschema tag: %w", err)
	}
	return nil
}

func constrainBy(p *ir.Property, pairs [][2]string) error {
	target := p.Schema.Target()
	var own, items ir.Object
	required := false
	for _, pair := range pairs {
		key, text := pair[0], pair[1]
		into, of := &own, target
		if target.Items != nil && slices.Contains(ofItems, key) {
			into, of = &items, target.Items.Target()
		}
		v := tagValue(keywords[key], text, of)
		switch {
		case key == "required":
			required = v == true
		case key == "enum":
			collect(into, key, v)
		case key == "example":
			collect(into, "examples", v)
		case key == "default" && target.Items != nil && ir.TypeOf(v) != ir.Array:
			collect(into, key, tagValue(ownValue, text, target.Items.Target()))
		default:
			into.Add(key, v)
		}
	}
	if items != nil {
		own.Add("items", items)
	}
	c, err := override.ReadSchema(own)
	if err != nil {
		return err
	}
	if c.Nullable && p.Schema.Go.Pointers == 0 && !canBeNil(target.Go.Kind) {
		return errors.New("nullable needs a type that can be nil")
	}
	p.Schema, err = override.Constrain(p.Schema, c)
	p.Required = required || p.Required && p.Schema.Default == nil
	return err
}

// tagValue reads a keyword's value. Text that is not what it should be stays text, and is refused later.
func tagValue(kind valueKind, text string, of *ir.Schema) any {
	if kind == flagValue && text == "" {
		return true
	}
	if kind == textValue || kind == ownValue && of.Types&ir.String != 0 || !json.Valid([]byte(text)) {
		return text
	}
	v, _ := ir.ParseJSON([]byte(text))
	return v
}

// collect appends v to the list under key.
func collect(o *ir.Object, key string, v any) {
	for i, m := range *o {
		if list, ok := m.Value.([]any); ok && m.Key == key {
			list = append(list, v)
			(*o)[i].Value = list
			return
		}
	}
	o.Add(key, []any{v})
}
