package openapi_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/big"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/validate"
)

// A sampler makes a value from a schema, with every optional property that it
// can. Its strings and numbers differ, so that each can be sought in a request.
type sampler struct {
	count int
	open  []*ir.Def
}

var formatSamples = map[string]string{
	"date-time": "2027-01-02T03:04:05Z", "date": "2027-01-02", "time": "03:04:05Z", "duration": "P1D",
	"email": "a@example.com", "uri": "https://example.com/a?b=c&d", "uri-template": "https://example.com/a",
	"uri-reference": "/a", "uuid": "123e4567-e89b-42d3-a456-426614174000", "hostname": "example.com",
	"ipv4": "192.0.2.1", "ipv6": "2001:db8::1", "byte": "Ynl0ZXM=",
}

func (g *sampler) value(s *ir.Schema) any {
	g.count++
	if s.Ref != nil {
		g.open = append(g.open, s.Ref)
		defer func() { g.open = g.open[:len(g.open)-1] }()
		return g.value(s.Ref.Schema)
	}
	variants := slices.Concat(s.AnyOf, s.OneOf)
	switch values := s.Values(); {
	case len(values) > 0:
		return values[0]
	case variants != nil && s.Properties == nil:
		return g.value(variants[g.pick(variants)])
	case s.Types&ir.ObjectType != 0:
		return g.object(s)
	case s.Types&ir.Array != 0:
		return g.list(s)
	case s.Types == 0 || s.Types&ir.String != 0:
		return g.text(s)
	case s.Types&(ir.Integer|ir.Number) != 0:
		return g.number(s)
	case s.Types&ir.Boolean != 0:
		return true
	}
	return nil
}

func (g *sampler) pick(variants []*ir.Schema) int {
	return max(0, slices.IndexFunc(variants, func(v *ir.Schema) bool { return !g.recurs(v) }))
}

func (g *sampler) recurs(s *ir.Schema) bool {
	return s.Ref != nil && slices.Contains(g.open, s.Ref) || s.Items != nil && g.recurs(s.Items) || len(g.open) > 6
}

func (g *sampler) object(s *ir.Schema) any {
	o := ir.Object{}
	for _, p := range s.Properties {
		if p.Required || !g.recurs(p.Schema) && !p.Schema.Never {
			o.Add(p.Name, g.value(p.Schema))
		}
	}
	if len(s.Properties) == 0 && !s.Closed() && clamp(1, nil, s.MaxProperties) > 0 {
		key, value := "key", &ir.Schema{}
		if s.PropertyNames != nil {
			key = g.value(s.PropertyNames).(string)
		}
		if s.AdditionalProperties != nil {
			value = s.AdditionalProperties
		}
		if !g.recurs(value) {
			o.Add(key, g.value(value))
		}
	}
	if s.AnyOf == nil && s.OneOf == nil && s.Not == nil && s.MaxProperties == nil {
		return o
	}
	// Some properties exclude each other. Find the largest set that does not.
	schema := validate.NewSchema(s)
	valid := func(o ir.Object) bool {
		_, err := schema.Check(ir.JSON(o), validate.Options{Exact: true})
		return err == nil
	}
	for size := len(o); size > 0; size-- {
		for start := range o {
			some := slices.Concat(o[start:], o[:start])
			rest := slices.DeleteFunc(slices.Clone(some[size:]), func(m ir.Member) bool { p := s.Property(m.Key); return p == nil || !p.Required })
			if some = slices.Concat(some[:size], rest); valid(some) {
				return some
			}
		}
	}
	return o
}

func (g *sampler) list(s *ir.Schema) any {
	items, item, n := []any{}, s.Items, 2
	if item == nil {
		item = &ir.Schema{}
	}
	if t := item.Target(); s.UniqueItems || t.Types&^(ir.String|ir.Integer) != 0 || t.Types == 0 {
		n = 1
	}
	if g.recurs(item) {
		n = 0
	}
	for _, prefix := range s.PrefixItems {
		items = append(items, g.value(prefix))
	}
	for len(items) < clamp(n, s.MinItems, s.MaxItems) {
		items = append(items, g.value(item))
	}
	return items
}

func clamp(n int, least, most *int) int {
	if least != nil {
		n = max(n, *least)
	}
	if most != nil {
		n = min(n, *most)
	}
	return n
}

func (g *sampler) text(s *ir.Schema) string {
	if _, encoded := s.Extra.Get("contentEncoding"); encoded {
		return base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "file\x00\xff%d", g.count))
	}
	if text, ok := formatSamples[s.Format]; ok && s.Pattern == "" {
		return text
	}
	if s.Pattern != "" {
		tree, _ := syntax.Parse(ir.TranslatePattern(s.Pattern), syntax.Perl)
		text := matching(tree, 1+g.count%8)
		if clamp(len(text), s.MinLength, s.MaxLength) != len(text) {
			text = matching(tree, clamp(1, s.MinLength, nil))
		}
		return text
	}
	text := fmt.Sprintf("v%d a&b=c+d%%", g.count)
	n := clamp(len(text), s.MinLength, s.MaxLength)
	return strings.TrimSpace((text + strings.Repeat("x", n))[:n-min(n, 1)] + strings.Repeat("z", min(n, 1)))
}

// matching returns a text that a pattern matches, with open repeats of the given length.
func matching(re *syntax.Regexp, repeat int) string {
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpCharClass:
		for _, c := range "1aA_" {
			for pair := range slices.Chunk(re.Rune, 2) {
				if pair[0] <= c && c <= pair[1] {
					return string(c)
				}
			}
		}
		return string(re.Rune[0])
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpStar, syntax.OpPlus:
		return strings.Repeat(matching(re.Sub[0], 1), repeat)
	case syntax.OpRepeat:
		return strings.Repeat(matching(re.Sub[0], 1), max(re.Min, min(repeat, re.Max)))
	case syntax.OpAlternate:
		return matching(re.Sub[len(re.Sub)-1], repeat)
	}
	var text strings.Builder
	for _, sub := range re.Sub {
		text.WriteString(matching(sub, repeat))
	}
	return text.String()
}

func (g *sampler) number(s *ir.Schema) json.Number {
	n := big.NewRat(int64(1000+g.count), 1)
	for _, b := range []struct {
		bound      json.Number
		side, step int64
	}{{s.Minimum, -1, 0}, {s.ExclusiveMinimum, -1, 1}, {s.Maximum, 1, 0}, {s.ExclusiveMaximum, 1, -1}} {
		if bound, ok := new(big.Rat).SetString(string(b.bound)); ok && int64(n.Cmp(bound)) != -b.side {
			n.Add(bound, big.NewRat(b.step, 1))
		}
	}
	if s.MultipleOf != "" {
		n.SetString(string(s.MultipleOf))
	}
	return json.Number(ir.ParseDecimal(n.FloatString(6)).String())
}
