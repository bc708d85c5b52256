package ir

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
)

// ecmaSpace is what \s matches in ECMA-262, and ecmaNotSpace what \S does.
const (
	ecmaSpace    = `\t-\r\p{Z}\x{feff}`
	ecmaNotSpace = `\x00-\x08\x0e-\x1f!-\x{9f}\x{a1}-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e}` +
		`\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff}`
)

// CompilePattern compiles a schema's pattern. It fails on what Go's engine
// lacks: lookaround, backreferences and counts above 1,000.
func CompilePattern(pattern string) (*regexp.Regexp, error) {
	return regexp.Compile(TranslatePattern(pattern))
}

// TranslatePattern respells the escapes in which JSON Schema's dialect of
// regular expressions, ECMA-262, differs from Go's.
func TranslatePattern(pattern string) string {
	var b strings.Builder
	inClass := false
	for rest := pattern; rest != ""; {
		if rest[0] != '\\' || len(rest) == 1 {
			inClass = rest[0] == '[' || inClass && rest[0] != ']'
			b.WriteByte(rest[0])
			rest = rest[1:]
			continue
		}
		spelling, n := translateEscape(rest, inClass)
		b.WriteString(spelling)
		rest = rest[n:]
	}
	return b.String()
}

// translateEscape returns Go's spelling of the escape that starts text, and its length there.
func translateEscape(text string, inClass bool) (string, int) {
	class := func(members string) (string, int) {
		if inClass {
			return members, 2
		}
		return "[" + members + "]", 2
	}
	code := func(r rune, n int) (string, int) { return fmt.Sprintf(`\x{%x}`, r), n }
	switch {
	case text[1] == 's':
		return class(ecmaSpace)
	case text[1] == 'S':
		return class(ecmaNotSpace)
	case text[1] == 'c' && len(text) > 2 && 'a' <= text[2]|0x20 && text[2]|0x20 <= 'z':
		return code(rune(text[2]%32), 3)
	case strings.HasPrefix(text, `\u{`):
		return `\x`, 2
	}
	if r, ok := unicodeEscape(text); ok {
		if low, ok := unicodeEscape(text[6:]); ok && utf16.DecodeRune(r, low) != '\ufffd' {
			return code(utf16.DecodeRune(r, low), 12)
		}
		return code(r, 6)
	}
	return text[:2], 2
}

func unicodeEscape(text string) (rune, bool) {
	if len(text) < 6 || !strings.HasPrefix(text, `\u`) {
		return 0, false
	}
	n, err := strconv.ParseUint(text[2:6], 16, 16)
	return rune(n), err == nil
}
