package agree

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

// A maker makes JSON values that mostly satisfy a schema.
type maker struct {
	*rand.Rand
	faulty bool
}

var (
	texts = []string{
		"", "a", "ab", "abc", "é日😀", "a\"\\\n<", "null", "0", "-0", "7", "-7", "300", "1.5", "true", `"q"`, "aGk=", "YQ==", "90s", "1h30m", "-1.5ms",
		"2031-05-06T07:08:09Z", "2031-05-06T07:08:09.5+02:00", "2031-02-30T00:00:00Z", "192.0.2.1", "2001:db8::1", "6ba7b810-9dad-11d1-80b4-00c04fd430c8",
	}
	numbers = []json.Number{
		"0", "1", "2", "3", "-1", "5", "10", "127", "128", "-129", "256", "1.0", "2e0", "0.5", "-2.25", "1e39",
		"9007199254740993", "9223372036854775808", "18446744073709551616",
	}
	// samples holds a valid text for each format.
	samples = map[string]string{"date-time": "2031-05-06T07:08:09Z", "uuid": "6ba7b810-9dad-11d1-80b4-00c04fd430c8"}
)

func pick[T any](m maker, list ...T) T { return list[m.IntN(len(list))] }

// slips reports whether to make a fault here.
func (m maker) slips() bool { return m.faulty && m.IntN(25) == 0 }

func (m maker) value(s *ir.Schema, depth int) any {
	if s == nil || m.slips() {
		s = &ir.Schema{}
	}
	variants := slices.Concat(s.OneOf, s.AnyOf)
	switch {
	case s.Nullable && m.IntN(4) == 0, depth > 12:
		return nil
	case s.Ref != nil:
		return m.value(s.Ref.Schema, depth)
	case len(s.Values()) > 0:
		return pick(m, s.Values()...)
	case variants != nil:
		return m.value(pick(m, variants...), depth)
	}
	types := s.Types
	if types == 0 {
		types = pick(m, ir.ObjectType, ir.Array, ir.String, ir.Number, ir.Boolean, ir.Null)
	}
	switch {
	case types&ir.ObjectType != 0:
		return m.object(s, depth+1)
	case types&ir.Array != 0:
		items := []any{}
		for range m.size(s.MinItems, s.MaxItems, depth) {
			items = append(items, m.value(s.Items, depth+1))
		}
		return items
	case types&ir.String != 0:
		return m.text(s)
	case types&(ir.Integer|ir.Number) != 0:
		return m.number(s)
	case types&ir.Boolean != 0:
		return pick(m, true, false)
	}
	return nil
}

func (m maker) size(least, most *int, depth int) int {
	n := m.IntN(3)
	if depth > 3 {
		n = 0
	}
	if least != nil && !m.slips() {
		n = max(n, *least)
	}
	if most != nil && !m.slips() {
		n = min(n, *most)
	}
	return n
}

func (m maker) object(s *ir.Schema, depth int) ir.Object {
	object := ir.Object{}
	for _, p := range s.Properties {
		if (p.Required || depth < 4 && m.IntN(3) > 0) && !m.slips() {
			object.Add(p.Name, m.value(p.Schema, depth))
		}
	}
	if !s.Closed() {
		keys := s.PropertyNames
		if keys == nil {
			keys = &ir.Schema{Types: ir.String}
		}
		for range m.size(s.MinProperties, s.MaxProperties, depth) {
			key, _ := m.value(keys, depth).(string)
			if _, taken := object.Get(key); !taken {
				object.Add(key, m.value(s.AdditionalProperties, depth))
			}
		}
	}
	if m.slips() {
		object.Add(pick(m, "a", "A", "b", "type"), m.value(nil, depth))
	}
	m.Shuffle(len(object), func(i, j int) { object[i], object[j] = object[j], object[i] })
	return object
}

func (m maker) text(s *ir.Schema) string {
	if sample, ok := samples[s.Format]; ok && m.IntN(8) > 0 {
		return sample
	}
	if strings.HasPrefix(s.Description, "An IP address") {
		return pick(m, "192.0.2.1", "2001:db8::1")
	}
	pattern, _ := ir.CompilePattern(s.Pattern)
	text := pick(m, texts...)
	for tries := 0; tries < 50 && !m.slips(); tries++ {
		n := len([]rune(text))
		if pattern.MatchString(text) && (s.MinLength == nil || n >= *s.MinLength) && (s.MaxLength == nil || n <= *s.MaxLength) {
			break
		}
		text = pick(m, texts...)
	}
	return text
}

func (m maker) number(s *ir.Schema) json.Number {
	n := pick(m, numbers...)
	if edge := pick(m, s.Minimum, s.Maximum, "", "", "", ""); edge != "" {
		return edge
	}
	for tries := 0; tries < 20 && !m.slips(); tries++ {
		if s.Types.Allows(ir.TypeOf(n)) && (s.Minimum == "" || ir.CompareNumbers(n, s.Minimum) >= 0) && (s.Maximum == "" || ir.CompareNumbers(n, s.Maximum) <= 0) {
			break
		}
		n = pick(m, numbers...)
	}
	return n
}
