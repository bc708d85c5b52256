package validate

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
	"golang.org/x/text/unicode/norm"
)

func normalForm(s string) string { return norm.NFC.String(s) }

// isHostname follows RFC 1123, and RFC 5890 for labels that are or encode Unicode.
func isHostname(s string) bool {
	labels := strings.Split(strings.Map(func(r rune) rune {
		if strings.ContainsRune("\u3002\uff0e\uff61", r) { // the other full stops
			return '.'
		}
		return unicode.ToLower(r)
	}, s), ".")
	name := strings.Join(labels, ".")
	if isASCII(name) && !strings.Contains(name, "xn--") {
		return len(name) <= 253 && !slices.ContainsFunc(labels, func(label string) bool {
			return label == "" || len(label) > 63 || label[0] == '-' || label[len(label)-1] == '-' ||
				strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-") != ""
		})
	}
	ascii, err := idna.Registration.ToASCII(name)
	if err != nil || slices.Contains(labels, "") || isASCII(name) && ascii != name {
		return false
	}
	name, err = idna.Registration.ToUnicode(ascii)
	return err == nil && !slices.ContainsFunc(strings.Split(name, "."), outOfContext)
}

// outOfContext applies the exceptions and contextual rules of RFC 5892 that package idna leaves out.
func outOfContext(label string) bool {
	has := func(test func(rune) bool) bool { return strings.ContainsFunc(label, test) }
	runes := slices.Concat([]rune{0}, []rune(label), []rune{0})
	for i := 1; i < len(runes)-1; i++ {
		before, after := runes[i-1], runes[i+1]
		var ok bool
		switch r := runes[i]; {
		case strings.ContainsRune("\u0640\u07fa\u302e\u302f\u3031\u3032\u3033\u3034\u3035\u303b", r):
			ok = false
		case r == '\u00b7':
			ok = before == 'l' && after == 'l'
		case r == '\u0375':
			ok = unicode.Is(unicode.Greek, after)
		case r == '\u05f3' || r == '\u05f4':
			ok = unicode.Is(unicode.Hebrew, before)
		case r == '\u30fb':
			ok = has(func(r rune) bool { return unicode.In(r, unicode.Hiragana, unicode.Katakana, unicode.Han) })
		case '\u0660' <= r && r <= '\u0669':
			ok = !has(func(r rune) bool { return '\u06f0' <= r && r <= '\u06f9' })
		default:
			ok = unicode.In(r, unicode.L, unicode.M, unicode.Nd) || strings.ContainsRune("-\u200c\u200d\u06fd\u06fe\u0f0b\u3007", r)
		}
		if !ok {
			return true
		}
	}
	return false
}
