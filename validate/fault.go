package validate

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/agentica-go/agentica/ir"
)

// A Fault is one thing that is wrong with a value. A tool or a Validate method
// can return one as its error, or several through [errors.Join], and the model
// gets them in the same form as the schema's own.
type Fault struct {
	// Path leads to the value, as in "items[2].sku". It is empty for the whole.
	// A Validate method gives it from its own value.
	Path string `json:"path,omitempty"`
	// Reason is a remark that Expected and Got do not make.
	Reason   string `json:"reason,omitempty"`
	Expected string `json:"expected,omitempty"`
	// Got is what came, as shortened JSON. It is filled in if left empty.
	Got string `json:"got,omitempty"`
	// Suggestion is the nearest key or value that would do, as JSON.
	Suggestion string `json:"suggestion,omitempty"`

	choices *[]any // a pointer keeps Fault comparable
}

// Only is the fault of a value that is not among those that will do right now.
func Only[T any](path string, values ...T) Fault {
	var choices []any
	for _, v := range values {
		data, _ := json.Marshal(v) // a value that is not JSON cannot be asked for
		if choice, err := ir.ParseJSON(data); err == nil {
			choices = append(choices, choice)
		}
	}
	return Fault{Path: path, Reason: "not available now", Expected: ir.ListValues(choices), choices: &choices}
}

// Reject is the fault of a value that the schema allows but the application
// does not, for a reason such as "this variant is banned" or "already loaded".
func Reject(path, reason string) Fault { return Fault{Path: path, Reason: reason} }

func (f Fault) Error() string {
	var parts []string
	if f.Reason != "" {
		parts = append(parts, f.Reason)
	}
	switch {
	case f.Expected != "" && f.Got != "":
		parts = append(parts, "expected "+f.Expected+", got "+f.Got)
	case f.Expected != "":
		parts = append(parts, "expected "+f.Expected)
	case f.Got != "":
		parts = append(parts, "got "+f.Got)
	}
	if f.Suggestion != "" {
		parts = append(parts, "did you mean "+f.Suggestion+"?")
	}
	if f.Path == "" {
		return strings.Join(parts, "; ")
	}
	return f.Path + ": " + strings.Join(parts, "; ")
}

// maxFaults bounds feedback. A value with more is wrong throughout, and the first show how.
const maxFaults = 100

// Feedback is every fault of a value, in the order of its text.
type Feedback struct {
	Faults []Fault `json:"faults"`
	// Omitted counts the faults beyond the first hundred.
	Omitted int `json:"omitted,omitempty"`

	causes []error
}

func feedbackOf(faults ...Fault) *Feedback {
	faults = slices.Compact(faults)
	n := min(len(faults), maxFaults)
	return &Feedback{Faults: faults[:n], Omitted: len(faults) - n}
}

// Error lists the faults, one on a line.
func (f *Feedback) Error() string {
	lines := make([]string, len(f.Faults))
	for i, fault := range f.Faults {
		lines[i] = fault.Error()
	}
	if f.Omitted > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", f.Omitted))
	}
	return strings.Join(lines, "\n")
}

// Unwrap returns the errors of Validate methods that the feedback quotes.
func (f *Feedback) Unwrap() []error { return f.causes }

// about completes a fault with the value that it is about.
func (f Fault) about(v any) Fault {
	if f.Got == "" {
		f.Got = shorten(ir.JSON(v), 80)
	}
	if text, ok := v.(string); ok && f.choices != nil && f.Suggestion == "" {
		var candidates []string
		for _, choice := range *f.choices {
			if candidate, ok := choice.(string); ok {
				candidates = append(candidates, candidate)
			}
		}
		f.Suggestion = Nearest(text, candidates)
	}
	f.choices = nil
	return f
}

// Nearest returns, as JSON, the candidate that text most likely misspells, or
// "" if none is close.
func Nearest(text string, candidates []string) string {
	const longest = 128
	if text == "" || len(text) > longest {
		return ""
	}
	fold := strings.NewReplacer("_", "", "-", "", " ", "")
	text = fold.Replace(strings.ToLower(text))
	best, least := "", max(2, len(text)/3)+1
	for _, candidate := range candidates {
		folded := fold.Replace(strings.ToLower(candidate))
		distance := levenshtein.ComputeDistance(text, folded)
		if min(len(text), len(folded)) >= 3 && (strings.Contains(folded, text) || strings.Contains(text, folded)) {
			distance = min(distance, 2)
		}
		if distance < least && distance < max(len(text), len(folded)) {
			best, least = ir.JSON(candidate), distance
		}
	}
	return best
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}
