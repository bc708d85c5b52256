package selector

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

type class uint8

const (
	gap class = iota
	lower
	upper
	digit
	unspaced // a script whose words cannot be told apart by spaces
)

func classOf(r rune) class {
	switch {
	case 'a' <= r && r <= 'z':
		return lower
	case 'A' <= r && r <= 'Z':
		return upper
	case '0' <= r && r <= '9':
		return digit
	case r < utf8.RuneSelf:
		return gap
	case r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return unspaced
	case unicode.IsUpper(r):
		return upper
	case unicode.IsLetter(r) || unicode.IsMark(r):
		return lower
	}
	return gap
}

// run returns the class of text's first rune and the length of the prefix in that class.
func run(text string) (class, int) {
	first := gap
	for i, r := range text {
		if c := classOf(r); i == 0 {
			first = c
		} else if c != first {
			return first, i
		}
	}
	return first, len(text)
}

// words yields the words of prose or of an identifier, in their own case:
// "listHTTPRoutes_v2" gives list, HTTP, Routes, v and 2. Unspaced scripts give
// overlapping pairs of characters.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text = fold(text); text != ""; {
			c, n := run(text)
			if c == upper {
				n = capitalised(text, n)
			}
			word := text[:n]
			text = text[n:]
			if c == unspaced && !pairs(word, yield) || c != unspaced && c != gap && !yield(word) {
				return
			}
		}
	}
}

// capitalised returns the length of the word that starts text with n bytes of capitals.
func capitalised(text string, n int) int {
	c, tail := run(text[n:])
	if c != lower {
		return n
	}
	_, last := utf8.DecodeLastRuneInString(text[:n])
	if n == last || text[n:n+tail] == "s" { // Routes, or IDs
		return n + tail
	}
	return n - last
}

func pairs(text string, yield func(string) bool) bool {
	for {
		_, a := utf8.DecodeRuneInString(text)
		_, b := utf8.DecodeRuneInString(text[a:])
		if !yield(text[:a+b]) {
			return false
		}
		if a+b == len(text) {
			return true
		}
		text = text[a:]
	}
}

// fold removes accents and differences of Unicode form.
func fold(text string) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return norm.NFC.String(strings.Map(func(r rune) rune {
				if 0x300 <= r && r <= 0x36f {
					return -1
				}
				return r
			}, norm.NFKD.String(text)))
		}
	}
	return text
}

// maxWord is the length past which a word is a hash or a blob.
const maxWord = 40

// stem returns the form under which a word is indexed, or "" if it is not.
func stem(word string) string {
	word = strings.ToLower(word)
	switch {
	case len(word) > maxWord || isStopWord(word):
		return ""
	case isParticle(word):
		return word
	case len(word) > 2 && strings.Trim(word, "bcdfghjklmnpqrstvwxz") == "":
		return strings.TrimSuffix(word, "s") // PRs and VMs, which Snowball leaves for want of a vowel
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

// clauses yields the parts of a message that may each ask for something.
func clauses(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for i, r := range text {
			if !endsClause(r, text[i:]) {
				continue
			}
			if part := strings.TrimSpace(text[start:i]); part != "" && !yield(part) {
				return
			}
			start = i + utf8.RuneLen(r)
		}
		if part := strings.TrimSpace(text[start:]); part != "" {
			yield(part)
		}
	}
}

func endsClause(r rune, rest string) bool {
	switch r {
	case '\n', '。', '？', '！', '；':
		return true
	case '.', '?', '!', ';':
		return len(rest) == 1 || rest[1] <= ' '
	case ',':
		return strings.HasPrefix(rest, ", and ")
	case ' ':
		return strings.HasPrefix(rest, " then ") || strings.HasPrefix(rest, " and also ") ||
			strings.HasPrefix(rest, " as well as ")
	}
	return false
}

// head returns at most the first n bytes of text, in whole characters.
func head(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return strings.ToValidUTF8(text[:n], "")
}

// ends shortens text to about n bytes. It keeps both ends, since a request comes
// before or after what the user pasted.
func ends(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return head(text, n/2) + "\n" + strings.ToValidUTF8(text[len(text)-n/2:], "")
}
