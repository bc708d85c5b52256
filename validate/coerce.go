package validate

import (
	"encoding/json"
	"slices"

	"github.com/agentica-go/agentica/ir"
)

// A coercer changes values that are invalid as they stand and have one other
// reading. It copies what it changes, and never touches a valid value.
type coercer struct {
	schema  *Schema
	options Options
	budget  int
}

// coerce returns v as s would have it. The value lies depth levels down, and
// hops references were followed without going further.
func (c *coercer) coerce(s *ir.Schema, v any, depth, hops int) any {
	const maxHops = 64
	if c.budget--; s == nil || c.budget < 0 || hops > maxHops || v == nil {
		return v
	}
	if text, ok := v.(string); ok && !mayBeString(s, maxHops/8) {
		v = c.unquote(s, text, depth)
	}
	if n, ok := v.(json.Number); ok && s.QuotesNumber() {
		return string(n)
	}
	if s.Ref != nil {
		v = c.coerce(s.Ref.Schema, v, depth, hops+1)
	}
	for _, part := range s.AllOf {
		v = c.coerce(part, v, depth, hops+1)
	}
	v = c.children(s, v, depth)
	v = c.union(s.AnyOf, v, depth, hops)
	return c.union(s.OneOf, v, depth, hops)
}

// mayBeString errs towards true.
func mayBeString(s *ir.Schema, hops int) bool {
	may := func(s *ir.Schema) bool { return hops == 0 || mayBeString(s, hops-1) }
	values := s.Values()
	return s.Types.Allows(ir.String) && (s.Ref == nil || may(s.Ref.Schema)) &&
		(values == nil || slices.ContainsFunc(values, func(v any) bool { return ir.TypeOf(v) == ir.String })) &&
		(s.AnyOf == nil || slices.ContainsFunc(s.AnyOf, may)) && (s.OneOf == nil || slices.ContainsFunc(s.OneOf, may))
}

// unquote returns the value that text spells, if s wants one of that type.
func (c *coercer) unquote(s *ir.Schema, text string, depth int) any {
	o := c.options
	if o.MaxDepth = o.maxDepth() - depth; o.MaxDepth <= 0 {
		return text
	}
	v, fault := parseLenient(text, false, o)
	switch t := ir.TypeOf(v); {
	case fault != nil || t == ir.String:
	case t == ir.Null:
		if s.MayBeNull() {
			return nil
		}
	case s.Target().Types.Allows(t):
		return v
	}
	return text
}

func (c *coercer) children(s *ir.Schema, v any, depth int) any {
	switch v := v.(type) {
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = c.coerce(itemSchema(s, i), item, depth+1, 0)
		}
		return items
	case ir.Object:
		object := make(ir.Object, 0, len(v))
		for _, m := range v {
			if m.Value == nil {
				if p := s.Property(m.Key); p != nil && !p.Required && !p.Schema.MayBeNull() {
					continue // null for an optional property means leaving it out
				}
			}
			object.Add(m.Key, c.coerce(memberSchema(s, m.Key), m.Value, depth+1, 0))
		}
		return object
	}
	return v
}

// union returns the one reading of v that some variant accepts. If there are
// two, or v is valid already, it returns v.
func (c *coercer) union(variants []*ir.Schema, v any, depth, hops int) any {
	if variants == nil {
		return v
	}
	if key, tags := ir.Discriminator(variants); key != "" {
		value, _ := ir.Lookup(v, key)
		tag, ok := value.(string)
		if i := slices.IndexFunc(tags, func(tags []string) bool { return ok && slices.Contains(tags, tag) }); i >= 0 {
			return c.coerce(variants[i], v, depth, hops+1)
		}
		return v
	}
	original := ir.JSON(v)
	c.budget -= len(original)
	var readings []any
	var changed []*ir.Schema
	for _, variant := range variants {
		if reading := c.coerce(variant, v, depth, hops+1); !ir.Equal(reading, v) {
			readings, changed = append(readings, reading), append(changed, variant)
		}
	}
	if readings == nil || slices.ContainsFunc(variants, func(s *ir.Schema) bool { return c.valid(s, original) }) {
		return v
	}
	var viable []any
	for i, reading := range readings {
		if c.valid(changed[i], ir.JSON(reading)) && (viable == nil || !ir.Equal(viable[0], reading)) {
			viable = append(viable, reading)
		}
	}
	if len(viable) == 1 {
		return viable[0]
	}
	return v
}

// valid errs towards true, which leaves a value as it is.
func (c *coercer) valid(s *ir.Schema, text string) bool {
	if c.budget -= len(text); c.budget < 0 {
		return true
	}
	failure, _ := c.schema.checker(s).check(text)
	return failure == nil
}
