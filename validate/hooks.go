package validate

import (
	"errors"
	"regexp"
	"slices"
	"sync"

	"github.com/agentica-go/agentica/ir"
)

// Explain returns the [Fault] values in a tool's error as feedback on the JSON
// text that it was given, or nil if the error holds none.
func Explain(err error, text string) *Feedback {
	_, isFault := errors.AsType[Fault](err)
	if _, isFeedback := errors.AsType[*Feedback](err); !isFault && !isFeedback {
		return nil
	}
	tree, _ := ir.ParseJSON([]byte(text)) // without it, faults only lack Got
	return explainHooks([]located{{err: err, offset: -1, hook: true}}, text, tree)
}

// explainHooks turns the errors of users' code into feedback.
func explainHooks(errs []located, text string, tree any) *Feedback {
	values := locator{tree: tree}
	var faults []ranked
	var causes []error
	omitted := max(0, len(errs)-maxFaults)
	for _, e := range errs[:len(errs)-omitted] {
		keys := keysAt(text, e.offset)
		base := spell(values.find(keys).path)
		for _, f := range faultsIn(e.err) {
			at := values.find(append(slices.Clip(keys), splitPath(f.Path)...))
			// Quoting a whole object back would say nothing.
			if t := ir.TypeOf(at.value); at.found && (f.Expected != "" || t != ir.ObjectType && t != ir.Array) {
				f = f.about(at.value)
			}
			f.Path = joinPaths(base, f.Path)
			faults = append(faults, ranked{f, at.rank})
		}
		if e.hook {
			causes = append(causes, e.err)
		}
	}
	feedback := inOrder(faults)
	feedback.Omitted += omitted
	feedback.causes = causes
	return feedback
}

// faultsIn takes an error apart. What is not a Fault becomes one by its text.
func faultsIn(err error) []Fault {
	for e := err; e != nil; e = errors.Unwrap(e) {
		switch e := e.(type) { //nolint:errorlint // each link of the chain is examined in turn
		case Fault:
			return []Fault{e}
		case *Feedback:
			return e.Faults
		case interface{ Unwrap() []error }:
			var faults []Fault
			for _, part := range e.Unwrap() {
				faults = append(faults, faultsIn(part)...)
			}
			return faults
		}
	}
	return []Fault{{Reason: shorten(err.Error(), 1000)}}
}

// goNames matches how the standard library's parsers name themselves and their types.
var goNames = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b([a-z]+\.)?Parse[A-Z]\w*(\(".*?"\))?: |^(math/big|slog|time|netip|json): | into an? \*?[a-z]+\.[A-Z]\w*`)
})

func withoutGoNames(message string) string { return goNames().ReplaceAllString(message, "") }
