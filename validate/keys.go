package validate

import "github.com/agentica-go/agentica/ir"

// A decoder reads an object's keys in one of two ways. A wide or open struct
// switches on each key. A small closed one asks for its fields in turn, which
// is quicker, since keys mostly come in their schema's order:
//
//	for s.Struct(); s.Fields(); {
//		if s.Field(`"sku":`, &seen[0]) { ... }
//		if s.Field(`"name":`, &seen[1]) { ... }
//	}

// Member reads the next key of an object and moves to its value, or closes
// the object and returns false.
func (s *Scanner) Member() bool {
	if !s.next('{', '}') {
		return false
	}
	s.key = s.Text()
	s.Colon()
	return !s.refused
}

// Key returns the key that [Scanner.Member] read last.
func (s *Scanner) Key() string { return s.key }

// A fieldState says where a round of [Scanner.Field] calls stands.
type fieldState uint8

const (
	afterValue fieldState = iota // a comma comes before the next key
	opened                       // no round has started
	beforeKey                    // at the object's first key
	atValue                      // after a key that no field has claimed yet
)

// Struct opens an object, whose members [Scanner.Fields] then reads.
func (s *Scanner) Struct() {
	s.field = opened
	s.Object()
}

// Fields starts a round of [Scanner.Field] calls, or closes the object and
// returns false. It refuses a key that a whole round has left unclaimed.
func (s *Scanner) Fields() bool {
	state := s.field
	s.field = afterValue
	switch {
	case state == opened && s.IsString():
		s.field = beforeKey
		return true
	case state == atValue:
		s.Refuse()
	case s.peek() == '}':
		s.pos++
		s.room++
	case s.Entry(): // a key that is out of order or unusually spelled
		start := s.pos
		key := s.Text()
		if s.key = s.text[start:min(s.pos+1, len(s.text))]; len(s.key) != len(key)+3 || s.peek() != ':' {
			s.key = ir.JSON(key) + ":"
		}
		s.Colon()
		s.field = atValue
		return true
	}
	return false
}

// Field moves to the next member's value if it has the key, which is given with
// its quotes and colon. A key that was seen is left unclaimed.
func (s *Scanner) Field(key string, seen *bool) bool {
	text, i, ahead := s.text, s.pos, s.key
	if s.field != atValue {
		if s.field == afterValue {
			if s.peek() != ',' {
				return false
			}
			_, i = skipSpace(text, i+1)
		}
		ahead = text[i:]
		i += len(key)
	}
	if *seen || len(ahead) < len(key) || len(key) < 4 {
		return false
	}
	// Comparing words here, rather than with ==, makes this a function without calls.
	for n := len(key) - 4; ; n = max(n-4, 0) {
		if load4(ahead, n) != load4(key, n) {
			return false
		}
		if n == 0 {
			break
		}
	}
	_, s.pos = skipSpace(text, i)
	s.field, *seen = afterValue, true
	return true
}
