package validate

// A Scanner reads JSON for a generated decoder. It always stands at the first
// byte of a value or just after the last. Once it has refused, every read
// returns a zero value and every loop ends, so decoders check for no errors.
type Scanner struct {
	text    string
	pos     int
	key     string
	room    int32 // how many more objects and arrays may open
	refused bool
	field   fieldState
	more    *rarely
}

// rarely holds what most decodes never need, to keep the Scanner small.
type rarely struct {
	arena     []byte // where escaped strings are written
	stop      int    // where the refusal came
	rereads   int    // bytes read again for unions
	faults    []located
	unsettled bool // an unmarshaler failed, so hooks would see a partial value
	host      func(name string) (any, error)
	object    func(handle string) any
	err       error // ends the decode, whatever the text
}

func (s *Scanner) rarely() *rarely {
	if s.more == nil {
		s.more = new(rarely)
	}
	return s.more
}

// Refuse ends the decode.
//
//go:noinline
func (s *Scanner) Refuse() {
	if !s.refused {
		s.refused, s.rarely().stop = true, s.pos
	}
	s.pos = len(s.text)
}

// Check refuses unless ok.
func (s *Scanner) Check(ok bool) {
	if !ok {
		s.Refuse()
	}
}

// Once marks a key as seen, and refuses if it was already.
func (s *Scanner) Once(seen *bool) {
	if *seen {
		s.Refuse()
	}
	*seen = true
}

// Pos returns the offset of the next value.
func (s *Scanner) Pos() int { return s.pos }

// skipSpace returns the first byte at or after i that is not white space, and
// its offset. The byte is zero at the end.
func skipSpace(text string, i int) (byte, int) {
	for ; uint(i) < uint(len(text)); i++ {
		if c := text[i]; c > ' ' || c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c, i
		}
	}
	return 0, i
}

func (s *Scanner) peek() byte {
	if uint(s.pos) < uint(len(s.text)) {
		return s.text[s.pos]
	}
	return 0
}

// IsObject reports whether the next value is an object.
func (s *Scanner) IsObject() bool { return s.peek() == '{' }

// IsArray reports whether the next value is an array.
func (s *Scanner) IsArray() bool { return s.peek() == '[' }

// IsString reports whether the next value is a string.
func (s *Scanner) IsString() bool { return s.peek() == '"' }

// IsNumber reports whether the next value is a number.
func (s *Scanner) IsNumber() bool { return s.peek() == '-' || s.peek()-'0' < 10 }

// IsBool reports whether the next value is true or false.
func (s *Scanner) IsBool() bool { return s.peek() == 't' || s.peek() == 'f' }

// IsNull reports whether the next value is null.
func (s *Scanner) IsNull() bool { return s.peek() == 'n' }

// Peek runs a check that reads the next value, and goes back to its start.
func (s *Scanner) Peek(check func()) {
	start := s.pos
	check()
	s.rewind(start)
}

// Null reads a null if one is next, and reports whether it did.
func (s *Scanner) Null() bool { return s.word("null") }

// Bool reads true or false.
func (s *Scanner) Bool() bool {
	if s.word("true") {
		return true
	}
	s.Check(s.word("false"))
	return false
}

func (s *Scanner) word(w string) bool {
	if rest := s.text[s.pos:]; len(rest) < len(w) || rest[:len(w)] != w {
		return false
	}
	s.pos += len(w)
	return true
}

// Object opens an object, whose members [Scanner.Member] or [Scanner.Entry] then reads.
func (s *Scanner) Object() { s.open('{') }

// Array opens an array, whose elements [Scanner.Element] then reads.
func (s *Scanner) Array() { s.open('[') }

func (s *Scanner) open(bracket byte) {
	if s.peek() != bracket || s.room == 0 {
		s.Refuse()
		return
	}
	s.pos++
	s.room--
}

// Element moves to the next element of an array, or closes it and returns false.
func (s *Scanner) Element() bool { return s.next('[', ']') }

// Entry moves to the next key of an object, which is then read like any string
// and followed by [Scanner.Colon]. At the end it closes the object and returns false.
func (s *Scanner) Entry() bool {
	more := s.next('{', '}')
	s.Check(!more || s.IsString())
	return more
}

func (s *Scanner) next(opening, closing byte) bool {
	c, i := skipSpace(s.text, s.pos)
	switch {
	case c == closing:
		s.pos = i + 1
		s.room++
		return false
	case c == 0:
	case s.text[s.pos-1] == opening: // no value ends with that byte
		s.pos = i
		return true
	case c == ',':
		_, s.pos = skipSpace(s.text, i+1)
		return true
	}
	s.Refuse()
	return false
}

// Colon moves from the end of a key to its value.
func (s *Scanner) Colon() {
	c, i := skipSpace(s.text, s.pos)
	if c != ':' {
		s.Refuse()
		return
	}
	_, s.pos = skipSpace(s.text, i+1)
}

// Count refuses unless n is within the bounds. A negative most is no bound.
func (s *Scanner) Count(n, least, most int) {
	if n < least || uint(n) > uint(most) {
		s.Refuse()
	}
}

// begin and end go around the one value that is all of the text.
func (s *Scanner) begin() { _, s.pos = skipSpace(s.text, 0) }

func (s *Scanner) end() {
	_, end := skipSpace(s.text, s.pos)
	s.Check(end == len(s.text))
}
