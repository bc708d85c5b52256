package validate

import (
	"net/netip"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/agentica-go/agentica/ir"
)

// Asserts reports whether validation enforces the format, as it does those of
// draft 2020-12. Any other only annotates.
func Asserts(format string) bool { return formats()[format] != nil }

// formats holds the checks that both paths use. Those of the general validator
// are laxer than the RFCs, and cost a decoder an allocation.
var formats = sync.OnceValue(func() map[string]func(string) bool {
	const (
		pointer   = `(/([^~/]|~[01])*)*`
		clockPart = `T(\d+H(\d+M(\d+S)?)?|\d+M(\d+S)?|\d+S)`
		datePart  = `(\d+Y(\d+M(\d+D)?)?|\d+M(\d+D)?|\d+D)`
		character = `([A-Za-z0-9_]|%[[:xdigit:]]{2})`
		variable  = character + `(\.?` + character + `)*(:[1-9]\d{0,3}|\*)?`
	)
	return map[string]func(string) bool{
		"date-time":             func(s string) bool { _, ok := parseDateTime(s); return ok },
		"date":                  func(s string) bool { _, err := time.Parse(time.DateOnly, s); return err == nil },
		"time":                  func(s string) bool { _, ok := parseDateTime("2000-01-01T" + s); return ok },
		"duration":              grammar(`P(\d+W|` + datePart + `(` + clockPart + `)?|` + clockPart + `)`),
		"uuid":                  (&Pattern{Source: `^[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{12}$`}).matches,
		"ipv4":                  isIPv4,
		"ipv6":                  isIPv6,
		"hostname":              func(s string) bool { return isASCII(s) && isHostname(s) },
		"idn-hostname":          isHostname,
		"email":                 emailCheck(false),
		"idn-email":             emailCheck(true),
		"uri":                   uriCheck(false, false),
		"uri-reference":         uriCheck(false, true),
		"iri":                   uriCheck(true, false),
		"iri-reference":         uriCheck(true, true),
		"uri-template":          grammar(`([^\x00- "%<>\\^` + "`" + `{|}\x7f]|%[[:xdigit:]]{2}|\{[-+#./;?&=,!@|]?` + variable + `(,` + variable + `)*\})*`),
		"json-pointer":          grammar(pointer),
		"relative-json-pointer": grammar(`(0|[1-9]\d*)(#|` + pointer + `)`),
		"regex":                 isRegexp,
	}
})

// grammar returns a test for the whole of a text, compiled on first use.
func grammar(expr string) func(string) bool {
	re := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + expr + `)$`) })
	return func(s string) bool { return re().MatchString(s) }
}

// parseDateTime reads RFC 3339, from which package time differs both ways.
func parseDateTime(text string) (time.Time, bool) {
	// It is laxer about the hour, the fraction and the offset.
	n := len(text)
	if n < len("2006-01-02T15:04:05Z") || text[13] != ':' || text[19] == ',' ||
		text[n-1]|0x20 != 'z' && (text[n-5:n-3] > "23" || text[n-2:] > "59") {
		return time.Time{}, false
	}
	t, err := time.Parse(time.RFC3339, text)
	if err == nil {
		return t, true
	}
	// It refuses lower case, and the leap second that can end a UTC day.
	leap := text[17:19] == "60"
	if leap {
		text = text[:17] + "59" + text[19:]
	}
	if t, err = time.Parse(time.RFC3339, strings.ToUpper(text)); err != nil || !leap {
		return t, err == nil
	}
	return t.Add(time.Second), t.UTC().Hour() == 23 && t.UTC().Minute() == 59
}

func isIPv4(s string) bool {
	addr, err := netip.ParseAddr(s)
	return err == nil && addr.Is4()
}

func isIPv6(s string) bool {
	addr, err := netip.ParseAddr(s)
	return err == nil && addr.Is6() && addr.Zone() == ""
}

func isASCII(s string) bool { return !strings.ContainsFunc(s, func(r rune) bool { return r > 0x7f }) }

// emailCheck follows RFC 5321's Mailbox, or RFC 6531's if international.
func emailCheck(international bool) func(string) bool {
	const (
		atom   = "([-A-Za-z0-9!#$%&'*+/=?^_`{|}~]|[^[:ascii:]])+"
		quoted = `"([ !#-\[\]-~]|\\[ -~]|[^[:ascii:]])*"`
	)
	isLocal := grammar(atom + `(\.` + atom + `)*|` + quoted)
	return func(s string) bool {
		at := strings.LastIndexByte(s, '@')
		if at < 0 || at > 64 || !international && !isASCII(s) || !isLocal(s[:at]) {
			return false
		}
		domain := s[at+1:]
		if literal, ok := strings.CutPrefix(domain, "["); ok && strings.HasSuffix(literal, "]") {
			address, v6 := strings.CutPrefix(literal[:len(literal)-1], "IPv6:")
			return v6 && isIPv6(address) || !v6 && isIPv4(address)
		}
		return isHostname(normalForm(domain))
	}
}

// uriCheck follows RFC 3986, or RFC 3987 if international.
func uriCheck(international, relative bool) func(string) bool {
	plain := `-A-Za-z0-9._~!$&'()*+,;=`
	if international {
		plain += `\x{a0}-\x{10fffd}`
	}
	run := func(more string) string { return `([` + plain + more + `]|%[[:xdigit:]]{2})` }
	authority := `//(` + run(":") + `*@)?(\[[[:xdigit:]:.]+\]|\[[vV][[:xdigit:]]+\.[` + plain + `:]+\]|` + run("") + `*)(:\d*)?`
	segments := `(/` + run(":@") + `*)*`
	path := func(first string) string {
		return `(` + authority + segments + `|/(` + run(":@") + `+` + segments + `)?|` + run(first) + `+` + segments + `|)`
	}
	expr := `[A-Za-z][-A-Za-z0-9+.]*:` + path(":@")
	if relative {
		expr += `|` + path("@")
	}
	matches := grammar(`(` + expr + `)(\?` + run(":@/?") + `*)?(#` + run(":@/?") + `*)?`)
	return func(s string) bool {
		_, rest, _ := strings.Cut(s, "[") // only a host can be in brackets
		host, _, _ := strings.Cut(rest, "]")
		return matches(s) && (host == "" || host[0]|0x20 == 'v' || isIPv6(host))
	}
}

// ecmaTokens finds escapes, classes and group openers in a regular expression.
var ecmaTokens = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\k<\w+>|\\.|\[(\\.|[^\]\\])*\]|\(\?<?[=!]|\(\?(P|[a-zA-Z-]*\))`)
})

// isRegexp checks ECMA-262's syntax with Go's parser, once the tokens that only
// one of the two has are replaced.
func isRegexp(s string) bool {
	_, err := ir.CompilePattern(ecmaTokens().ReplaceAllStringFunc(s, func(token string) string {
		switch {
		case token == "[]" || token == "[^]" || token[0] == '\\' && strings.ContainsAny(token[:2], "k123456789"):
			return "x"
		case token[0] == '(' && strings.ContainsAny(token, "=!"):
			return "("
		case token[0] == '(' || token[0] == '\\' && strings.ContainsAny(token, "aAzQE"):
			return "(?!" // which Go refuses
		}
		return token
	}))
	return err == nil
}
