package httptool

import (
	"net/url"
	"slices"
	"strings"
)

// secrets are the texts that a call must not give away, in each spelling that
// a server or an error might echo.
type secrets []string

// shortestSecret keeps a placeholder such as "x" from being cut out of every answer.
const shortestSecret = 6

func (s *secrets) add(text string) {
	if len(text) >= shortestSecret {
		*s = append(*s, text, escape(text), url.QueryEscape(text), strings.ReplaceAll(text, "/", `\/`))
	}
}

func (s secrets) in(text string) bool {
	return slices.ContainsFunc(s, func(secret string) bool { return strings.Contains(text, secret) })
}

func (s secrets) redact(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, "REDACTED")
	}
	return text
}

// A hiddenError stands for a cause whose own text could hold a secret.
type hiddenError struct {
	text  string
	cause error
}

func (e *hiddenError) Error() string { return e.text }
func (e *hiddenError) Unwrap() error { return e.cause }

func mentions(name string, words ...string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
}
