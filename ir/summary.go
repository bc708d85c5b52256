package ir

import (
	"encoding/json"
	"slices"
	"strings"
)

// maxListed is the most values that a summary spells out.
const maxListed = 30

// Summary says in a few words what s accepts, such as "an integer from 1 to 50".
func (s *Schema) Summary() string { return s.summary(3) }

func (s *Schema) summary(depth int) string {
	text := s.Target().summarize(depth)
	if s.Nullable || s.Target().Nullable {
		text += " or null"
	}
	return text
}

func (s *Schema) summarize(depth int) string {
	values, variants := s.Values(), slices.Concat(s.AnyOf, s.OneOf)
	switch {
	case s.Never:
		return "no value"
	case s.Class() != "":
		return "a " + s.Class() + " object"
	case values != nil:
		return ListValues(values)
	case s.Types == 0 && variants != nil && depth > 0:
		var parts []string
		for _, v := range variants {
			if part := v.summary(depth - 1); !slices.Contains(parts, part) {
				parts = append(parts, part)
			}
		}
		return strings.Join(parts, " or ")
	case s.Types == 0:
		return "a value"
	case s.Types == Integer || s.Types == Number:
		return s.Types.Article() + s.bounds()
	case s.Format != "" && s.Types == String:
		return "a string in " + s.Format + " format"
	}
	return s.Types.Article()
}

// bounds describes a number's range. The limits of 64 bits tell a reader nothing.
func (s *Schema) bounds() string {
	low, high := s.Minimum, s.Maximum
	if CompareNumbers(low, "-9223372036854775808") <= 0 {
		low = ""
	}
	if CompareNumbers(high, "9223372036854775807") >= 0 {
		high = ""
	}
	if low != "" && high != "" {
		return " from " + string(low) + " to " + string(high)
	}
	var parts []string
	for _, b := range []struct {
		words string
		bound json.Number
	}{{" of at least ", low}, {" above ", s.ExclusiveMinimum}, {" of at most ", high}, {" below ", s.ExclusiveMaximum}} {
		if b.bound != "" {
			parts = append(parts, b.words+string(b.bound))
		}
	}
	return strings.Join(parts, " and")
}

// Article names the types as a sentence would: "a string or an integer".
func (t Types) Article() string {
	names := t.Names()
	for i, name := range names {
		switch name[0] {
		case 'a', 'i', 'o':
			names[i] = "an " + name
		default:
			if name != "null" {
				names[i] = "a " + name
			}
		}
	}
	return strings.Join(names, " or ")
}

// ListValues spells a choice of JSON values: `one of "a", "b"`.
func ListValues(values []any) string {
	switch len(values) {
	case 0:
		return "no value"
	case 1:
		return JSON(values[0])
	}
	var texts []string
	for _, v := range values[:min(len(values), maxListed)] {
		texts = append(texts, JSON(v))
	}
	if len(values) > maxListed {
		texts = append(texts, "…")
	}
	return "one of " + strings.Join(texts, ", ")
}
