package validate

import (
	"encoding/json"
	"slices"

	"github.com/agentica-go/agentica/ir"
)

// Keys finds repeats among the keys of one object that have no field.
type Keys struct {
	few  []string
	many map[string]bool
}

// Other refuses if the current key is among keys, and adds it.
func (s *Scanner) Other(keys *Keys) { s.Check(keys.add(s.key)) }

func (k *Keys) add(key string) (added bool) {
	const few = 16
	switch {
	case slices.Contains(k.few, key) || k.many[key]:
		return false
	case len(k.few) < few:
		k.few = append(k.few, key)
	case k.many == nil:
		k.many = map[string]bool{key: true}
	default:
		k.many[key] = true
	}
	return true
}

// Skip reads any value and keeps nothing.
func (s *Scanner) Skip() {
	switch {
	case s.IsObject():
		var keys Keys
		for s.Object(); s.Member(); {
			s.Other(&keys)
			s.Skip()
		}
	case s.IsArray():
		for s.Array(); s.Element(); {
			s.Skip()
		}
	case s.IsString():
		s.Text()
	case s.IsBool():
		s.Bool()
	case !s.Null():
		s.Number()
	}
}

// Any reads any value as encoding/json would, except that a number is a [json.Number].
func (s *Scanner) Any() any {
	switch {
	case s.IsObject():
		object := map[string]any{}
		for s.Object(); s.Member(); {
			key, before := s.key, len(object)
			object[key] = s.Any()
			s.Check(len(object) > before)
		}
		return object
	case s.IsArray():
		items := []any{}
		for s.Array(); s.Element(); {
			items = append(items, s.Any())
		}
		return items
	case s.IsString():
		return s.Text()
	case s.IsBool():
		return s.Bool()
	case s.Null():
		return nil
	}
	return s.Number()
}

// Raw reads any value and returns a copy of its text.
func (s *Scanner) Raw() json.RawMessage {
	start := s.pos
	s.Skip()
	return json.RawMessage(s.since(start))
}

// since returns the text read since start, or nothing after a refusal.
func (s *Scanner) since(start int) string {
	if s.refused {
		return ""
	}
	return s.text[start:s.pos]
}

func (s *Scanner) rewind(to int) {
	if !s.refused {
		s.pos = to
	}
}

// tree returns the value read since start.
func (s *Scanner) tree(start int) any {
	v, _ := ir.ParseJSON([]byte(s.since(start))) // it was just scanned, or is refused anyway
	return v
}

// Unique refuses if the array read since start holds two equal values.
func (s *Scanner) Unique(start int) {
	items, _ := s.tree(start).([]any)
	var seen Keys
	for _, item := range items {
		s.Check(seen.add(ir.Canonical(item)))
	}
}

// Among refuses unless the value read since start is one of the values, which
// are spelled by [ir.Canonical].
func (s *Scanner) Among(start int, values ...string) {
	s.Check(slices.Contains(values, ir.Canonical(s.tree(start))))
}

// Conform hands the value read since start to a general validator, for the
// rare keywords that decoders do not check themselves.
func (s *Scanner) Conform(start int, schema *Schema) {
	if s.refused {
		return
	}
	s.reread(s.pos - start)
	ok, err := schema.accepts(s.since(start))
	if err != nil {
		s.abort(err)
	}
	s.Check(ok)
}
