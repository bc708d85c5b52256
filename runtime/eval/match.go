package eval

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/agentica-go/agentica/ir"
)

// A callPattern describes calls by their tool and arguments.
type callPattern struct {
	text string
	name *regexp.Regexp
	args matcher // nil for any
}

func (p *callPattern) matches(c *Call) bool {
	if !p.name.MatchString(c.Tool) {
		return false
	}
	if p.args == nil {
		return true
	}
	args, err := ir.ParseJSON([]byte(c.Args))
	return err == nil && p.args(args, true)
}

// glob matches whole names, with * for any text.
func glob(pattern string) *regexp.Regexp {
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(pattern, "\ufffd"))
	return regexp.MustCompile("(?s)^" + strings.ReplaceAll(quoted, `\*`, ".*") + "$")
}

// A matcher judges a JSON value, or the lack of one.
type matcher func(got any, present bool) bool

func equals(want any) matcher {
	return func(got any, present bool) bool { return present && ir.Equal(want, got) }
}

func hasMembers(members map[string]matcher) matcher {
	return func(got any, _ bool) bool {
		object, ok := got.(ir.Object)
		for key, match := range members {
			ok = ok && match(object.Get(key))
		}
		return ok
	}
}

func hasItems(items []matcher) matcher {
	return func(got any, _ bool) bool {
		list, ok := got.([]any)
		return ok && slices.EqualFunc(items, list, func(match matcher, item any) bool { return match(item, true) })
	}
}

// hasText tests a string, or any other value as JSON.
func hasText(test func(string) bool) matcher {
	return func(got any, present bool) bool {
		text, ok := got.(string)
		if !ok {
			text = ir.JSON(got)
		}
		return present && test(text)
	}
}

func oneOf(choices []matcher) matcher {
	return func(got any, present bool) bool {
		return slices.ContainsFunc(choices, func(match matcher) bool { return match(got, present) })
	}
}

var straightQuotes = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`)

// contains ignores what a reader would: case, spacing, the shape of quotes, and how a letter is encoded.
func contains(text, part string) bool { return strings.Contains(fold(text), fold(part)) }

func fold(text string) string {
	text = straightQuotes.Replace(cases.Fold().String(norm.NFKC.String(text)))
	return strings.Join(strings.Fields(text), " ")
}
