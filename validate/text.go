package validate

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// load returns the eight bytes at i as one word. The caller knows that they are there.
func load(text string, i int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), i))[:])
}

// load4 is load for four bytes.
func load4(text string, i int) uint32 {
	return binary.LittleEndian.Uint32((*[4]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), i))[:])
}

// special marks the first byte of a word that is a quote, a backslash, a control
// character or not ASCII, by its high bit. Marks after the first mean nothing.
func special(w uint64) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	// Flipping one bit puts the quote just above the control characters.
	return (((w ^ ones*2) - ones*'!') | ((w ^ ones*'\\') - ones) | w) & highs
}

// plainEnd returns the offset of the first special byte from i on, or one
// that is less than a word from the end.
func plainEnd(text string, i int) int {
	for ; i <= len(text)-8; i += 8 {
		if marks := special(load(text, i)); marks != 0 {
			return i + bits.TrailingZeros64(marks)>>3
		}
	}
	return i
}

// Text reads a string. One without escapes shares memory with the input.
func (s *Scanner) Text() string {
	text, start := s.text, s.pos+1
	if uint(s.pos) >= uint(len(text)) || text[s.pos] != '"' {
		s.Refuse()
		return ""
	}
	i := plainEnd(text, start)
	if uint(i) < uint(len(text)) && text[i] == '"' {
		s.pos = i + 1
		return text[start:i]
	}
	return s.restOfText(start, i)
}

// restOfText finishes the string that began at start and is plain up to i.
func (s *Scanner) restOfText(start, i int) string {
	for text := s.text; i < len(text); {
		switch text[i] {
		case '"':
			s.pos = i + 1
			return text[start:i]
		case '\\':
			return s.unescape(start, i)
		}
		n := charLen(text[i:])
		if n == 0 {
			break
		}
		i = plainEnd(text, i+n)
	}
	s.Refuse()
	return ""
}

// charLen returns the length of the first character, or zero if a string may not hold it raw.
func charLen(text string) int {
	r, n := utf8.DecodeRuneInString(text)
	if r < ' ' || r == utf8.RuneError && n == 1 {
		return 0
	}
	return n
}

var escapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescape finishes the string that began at start and has an escape at i. It
// writes to the unused end of an arena, which no returned string overlaps.
func (s *Scanner) unescape(start, i int) string {
	const slack = 16 // a word and a character can be written unchecked
	text, r := s.text, s.rarely()
	buf, n := r.arena, i-start
	if len(buf) < n+slack {
		buf = newArena(n, len(text)-i+slack)
	}
	copy(buf, text[start:i])
	for i < len(text) {
		if len(buf) < n+slack {
			old := buf[:n]
			buf = newArena(n, len(text)-i+slack)
			copy(buf, old)
		}
		if i, n = copyEscaped(buf, n, text, i); len(buf) < n+slack {
			continue
		}
		size := 0
		switch c := text[i]; {
		case c == '"':
			s.pos, r.arena = i+1, buf[n:]
			return unsafe.String(&buf[0], n)
		case c != '\\':
			size = charLen(text[i:])
			n += copy(buf[n:], text[i:i+size])
		case i+1 < len(text) && escapes[text[i+1]] != 0:
			buf[n], size = escapes[text[i+1]], 2
			n++
		default:
			var char rune
			char, size = unicodeEscape(text[i:])
			n += utf8.EncodeRune(buf[n:], char)
		}
		if size == 0 {
			break
		}
		i += size
	}
	s.Refuse()
	return ""
}

// copyEscaped copies ASCII and two-byte escapes a word at a time, for as long as
// both sides have room for one. It returns how far it got in each.
func copyEscaped(buf []byte, n int, text string, i int) (int, int) {
	for i < len(text)-9 && n < len(buf)-9 {
		w := load(text, i)
		binary.LittleEndian.PutUint64(buf[n:n+8], w)
		marks := special(w)
		if marks == 0 {
			i, n = i+8, n+8
			continue
		}
		plain := bits.TrailingZeros64(marks) >> 3
		i, n = i+plain, n+plain
		for {
			c := escapes[text[i+1]]
			if text[i] != '\\' || c == 0 {
				return i, n
			}
			buf[n] = c
			if i, n = i+2, n+1; i >= len(text)-9 || n >= len(buf)-9 || text[i] != '\\' {
				break
			}
		}
	}
	return i, n
}

// newArena makes room for a string of which have bytes are known and at most
// rest are to come. Short strings share a small arena; a long one never moves again.
func newArena(have, rest int) []byte {
	const small = 256
	if have < small {
		rest = min(rest, small)
	}
	return make([]byte, have+rest)
}

// unicodeEscape reads \uXXXX, or a surrogate pair of them. The length is zero
// if text starts with neither.
func unicodeEscape(text string) (rune, int) {
	unit := func(at int) rune {
		if len(text) < at+6 || text[at:at+2] != `\u` {
			return -1
		}
		n, err := strconv.ParseUint(text[at+2:at+6], 16, 16)
		if err != nil {
			return -1
		}
		return rune(n)
	}
	first := unit(0)
	if first >= 0 && !utf16.IsSurrogate(first) {
		return first, 6
	}
	if r := utf16.DecodeRune(first, unit(6)); r != utf8.RuneError {
		return r, 12
	}
	return 0, 0
}

// Length returns text, and refuses unless its number of characters is within
// the bounds. A negative most is no bound.
func (s *Scanner) Length(text string, least, most int) string {
	if len(text)+3 < 4*least || uint(len(text)) > uint(most) { // bytes alone cannot tell
		s.countChars(text, least, most)
	}
	return text
}

//go:noinline
func (s *Scanner) countChars(text string, least, most int) {
	s.Count(utf8.RuneCountInString(text), least, most)
}

// Enum returns text, and refuses unless it is one of the values.
func (s *Scanner) Enum(text string, values ...string) string {
	for _, v := range values {
		if v == text {
			return v
		}
	}
	s.Refuse()
	return ""
}

// Listed is [Scanner.Enum] for many values, which are sorted.
func (s *Scanner) Listed(text string, values []string) string {
	_, ok := slices.BinarySearch(values, text)
	s.Check(ok)
	return text
}

// Match returns text, and refuses unless it has the pattern.
func (s *Scanner) Match(text string, p *Pattern) string {
	s.Check(p.matches(text))
	return text
}

// Format returns text, and refuses unless it has the format, one that
// validation [Asserts].
func (s *Scanner) Format(text, format string) string {
	s.Check(formats()[format](text))
	return text
}
