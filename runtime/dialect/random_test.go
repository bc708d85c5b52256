package dialect_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func randomTool(r *rand.Rand) string {
	root := randomObject(r, 3)
	if r.IntN(6) == 0 {
		root = fmt.Sprintf(`{%q:[%s,%s]}`, pick(r, "anyOf", "oneOf", "allOf"), randomObject(r, 2), randomObject(r, 2))
	}
	return fmt.Sprintf(`%s,"$defs":{"A":%s,"B":%s}}`, root[:len(root)-1], randomObject(r, 2), randomObject(r, 1))
}

func randomObject(r *rand.Rand, depth int) string {
	keys := []string{"a", "b", "b c", "b_c", "$top", "1st", "due<", "due>", "é"}
	r.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	var properties, required []string
	for _, key := range keys[:1+r.IntN(3)] {
		properties = append(properties, fmt.Sprintf("%q:%s", key, randomSchema(r, depth-1)))
		if r.IntN(3) == 0 {
			required = append(required, fmt.Sprintf("%q", key))
		}
	}
	others := pick(r, "", "", "", `,"additionalProperties":false`, `,"additionalProperties":false`)
	if r.IntN(15) == 0 {
		others = `,"additionalProperties":` + randomSchema(r, depth-1)
	}
	return fmt.Sprintf(`{"type":%s,"properties":{%s},"required":[%s]%s}`,
		pick(r, `"object"`, `"object"`, `["object","null"]`), strings.Join(properties, ","), strings.Join(required, ","), others)
}

func randomSchema(r *rand.Rand, depth int) string {
	if depth <= 0 || r.IntN(3) == 0 {
		if r.IntN(30) == 0 {
			return pick(r, `{}`, `false`, `{"type":"array"}`, `{"type":"object"}`)
		}
		return pick(r, `{"type":"string"}`, `{"type":["string","null"],"maxLength":3000}`, `{"type":"boolean"}`, `{"type":"null"}`,
			`{"type":"integer","minimum":1,"maximum":9223372036854775807}`, `{"type":"number","exclusiveMinimum":0}`,
			`{"type":["string","integer"]}`, `{"const":"x"}`, `{"const":"y"}`, `{"enum":["x",2,true,null]}`, `{"type":"string","not":{"const":"x"}}`,
			`{"$ref":"#/$defs/A"}`, `{"$ref":"#/$defs/B","description":"d"}`, `{"anyOf":[{"$ref":"#/$defs/B"},{"type":"null"}]}`)
	}
	sub := func() string { return randomSchema(r, depth-1) }
	switch r.IntN(9) {
	case 0, 1:
		return fmt.Sprintf(`{"type":"array","items":%s,"minItems":%d}`, sub(), r.IntN(2))
	case 2:
		return fmt.Sprintf(`{"type":"array","prefixItems":[%s,%s],"items":false}`, sub(), sub())
	case 3:
		return fmt.Sprintf(`{%q:[%s,%s]}`, pick(r, "anyOf", "oneOf"), sub(), sub())
	case 4:
		return fmt.Sprintf(`{%q:[%s,%s]}`, pick(r, "anyOf", "oneOf", "allOf"), randomObject(r, depth), pick(r, randomObject(r, depth), `{"$ref":"#/$defs/A"}`))
	case 5:
		beside := randomObject(r, depth)
		return fmt.Sprintf(`%s,"anyOf":[%s,%s]}`, beside[:len(beside)-1], randomObject(r, depth), randomObject(r, depth))
	}
	return randomObject(r, depth)
}

// A sampler makes values that are likely to be valid. As strict mode closes
// objects, it adds an unlisted key only where a schema says that there may be others.
type sampler struct {
	*rand.Rand
	// strayed reports a value that misses the variant it was made for, and so
	// could be valid only as unlisted keys of another.
	strayed bool
}

func meets(s *ir.Schema, v any) bool {
	if v == nil && s.Nullable {
		return true
	}
	listed := func(value any) bool { return ir.Equal(value, v) }
	if s.Never || !s.Types.Allows(ir.TypeOf(v)) || s.Values() != nil && !slices.ContainsFunc(s.Values(), listed) || s.Not != nil && meets(s.Not, v) {
		return false
	}
	switch v := v.(type) {
	case []any:
		return (s.MinItems == nil || len(v) >= *s.MinItems) && (s.PrefixItems == nil || len(v) == len(s.PrefixItems))
	case ir.Object:
		return !slices.ContainsFunc(v, func(m ir.Member) bool {
			return s.Property(m.Key) == nil && s.AdditionalProperties != nil && (s.Closed() || m.Key != "other key")
		})
	}
	return true
}

// sample makes a value for all the schemas at once.
func (g *sampler) sample(schemas []*ir.Schema, depth int) (v any) {
	defer func() {
		g.strayed = g.strayed || slices.ContainsFunc(schemas, func(s *ir.Schema) bool { return !meets(s, v) })
	}()
	r := g.Rand
	var types ir.Types
	var values []any
	null := depth > 12
	for i := 0; i < len(schemas) && i < 100; i++ {
		s := schemas[i]
		null = null || s.Nullable && depth > 0 && r.IntN(4) == 0
		if null && s.Nullable {
			continue
		}
		values = append(values, s.Values()...)
		types = cmp.Or(types, s.Types)
		schemas = append(slices.Clip(schemas), s.AllOf...)
		if s.Ref != nil {
			schemas = append(schemas, s.Ref.Schema)
		}
		for _, union := range [][]*ir.Schema{s.AnyOf, s.OneOf} {
			if union != nil {
				schemas = append(schemas, pick(r, union...))
			}
		}
	}
	if null {
		return nil
	}
	if values != nil {
		return pick(r, values...)
	}
	for _, s := range schemas { // a schema without a type means the one that its keywords are for
		switch {
		case types != 0:
		case s.Properties != nil || s.AdditionalProperties != nil || s.AlsoRequired != nil:
			types = ir.ObjectType
		case s.Items != nil || s.MinItems != nil || s.MaxItems != nil:
			types = ir.Array
		case s.Minimum != "" || s.Maximum != "":
			types = ir.Integer
		}
	}
	switch pick(r, cmp.Or(types, ir.String).Names()...) {
	case "object":
		return g.object(schemas, depth)
	case "array":
		items := []any{}
		for _, s := range schemas {
			for _, item := range s.PrefixItems {
				items = append(items, g.sample([]*ir.Schema{item}, depth+1))
			}
			for s.Items != nil && !s.Items.Never && r.IntN(2+depth) < 2 && len(items) < 2 {
				items = append(items, g.sample([]*ir.Schema{s.Items}, depth+1))
			}
		}
		return items
	case "integer", "number":
		return pick(r, cmp.Or(schemas[0].Minimum, "1"), cmp.Or(schemas[0].Maximum, "9007199254740993"))
	case "boolean":
		return r.IntN(2) == 0
	case "null":
		return nil
	}
	return pick(r, "text", "12345", `{"top":null}`)
}

func (g *sampler) object(schemas []*ir.Schema, depth int) ir.Object {
	r := g.Rand
	o := ir.Object{}
	for _, s := range schemas {
		for _, p := range s.Properties {
			var all []*ir.Schema
			required := false
			for _, other := range schemas {
				if same := other.Property(p.Name); same != nil {
					all, required = append(all, same.Schema), required || same.Required
				}
				required = required || slices.Contains(other.AlsoRequired, p.Name)
			}
			if _, done := o.Get(p.Name); !done && (required || depth < 6 && r.IntN(2+len(s.Properties)/8) == 0) {
				o.Add(p.Name, g.sample(all, depth+1))
			}
		}
		if _, done := o.Get("other key"); !done && s.AdditionalProperties != nil && !s.Closed() && r.IntN(2) == 0 {
			o.Add("other key", g.sample([]*ir.Schema{s.AdditionalProperties}, depth+1))
		}
	}
	return o
}
