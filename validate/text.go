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

// load returns the eight bytes at i as one word.
func load(text string, i int) uint64 {
	b := text[i : i+8]
	return uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
		uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
}

// plainPrefix counts the bytes of a word before the first that is a quote, a
// backslash, a control character or not ASCII.
func plainPrefix(w uint64) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	special := (w ^ ones*'"' - ones) | (w ^ ones*'\\' - ones) | (w - ones*' ') | w
	return bits.TrailingZeros64(special&highs) / 8
}

// Text reads a string. One without escapes shares memory with the input.
func (s *Scanner) Text() string {
	if s.peek() != '"' {
		s.Refuse()
		return ""
	}
	text, start := s.text, s.pos+1
	i := start
	for {
		for i+8 <= len(text) {
			n := plainPrefix(load(text, i))
			if i += n; n < 8 {
				break
			}
		}
		if i >= len(text) {
			break
		}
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
		i += n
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
		if i+8 < len(text) {
			w := load(text, i)
			binary.LittleEndian.PutUint64(buf[n:], w)
			plain := plainPrefix(w)
			if plain == 8 {
				i, n = i+8, n+8
				continue
			}
			i, n = i+plain, n+plain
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
