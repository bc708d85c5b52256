package rules_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/agentica-go/agentica/validate"
	"github.com/agentica-go/agentica/validate/rules"
)

func ExampleCheck() {
	trip := struct {
		Start time.Time
		End   time.Time `validate:"gtfield=Start"`
	}{}
	fmt.Println(rules.Check(&trip, nil, rules.Keys{"Start": "from", "End": "to"}))
	// Output: to: expected a time after "from"
}

type audit struct {
	Owner string `validate:"omitempty,email"`
}

type page[T any] struct {
	audit
	Mode    string
	Secret  string
	Why     string              `validate:"required_if=Mode 'by hand'"`
	Extra   string              `validate:"excluded_with=Mode Secret"`
	Either  string              `validate:"omitempty,eqfield=Secret|ip"`
	Wait    time.Duration       `validate:"max=1m"`
	Blob    []byte              `validate:"max=1"`
	Links   map[string][]string `validate:"dive,dive,url"`
	Any     T                   `validate:"omitempty,unique"`
	Skipped string              `validate:"required"`
}

func TestFaults(t *testing.T) {
	keys := rules.Keys{
		"audit.Owner": "owner", "Mode": "mode", "Why": "why", "Extra": "extra", "Either": "either",
		"Wait": "wait", "Blob": "blob", "Links": "links", "Any": "any",
	}
	for want, v := range map[string]page[any]{
		"<nil>":                                                      {},
		"owner: expected an email address":                           {audit: audit{Owner: "x"}},
		`why: required when "mode" is 'by hand'`:                     {Mode: "by hand"},
		"wait: expected at most 1m":                                  {Wait: time.Hour},
		"blob: expected a length of at most 1":                       {Blob: []byte("ab")},
		"any: expected items that all differ":                        {Any: []any{1, 1}},
		`extra: not allowed together with "mode" or a related value`: {Mode: "m", Extra: "x"},
		`either: expected a value that passes the rule "eqfield=a related value" or "ip"`: {Either: "x"},
		"links.7[0]: expected an absolute URL\n" + `links["a.b"][1]: expected an absolute URL`: {
			Links: map[string][]string{"a.b": {"https://example.com", "x"}, "7": {"x"}},
		},
	} {
		if got := fmt.Sprint(rules.Check(&v, nil, keys)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestValueThatPanicsTheValidatorIsRefused(t *testing.T) {
	err := rules.Check(&page[any]{Any: []any{[]any{}}}, nil, rules.Keys{"Any": "any"})
	const want = "a value here is of a kind that its rules cannot check"
	if feedback := validate.Explain(err, "{}"); feedback == nil || feedback.Error() != want {
		t.Errorf("got %v, want %s", feedback, want)
	}
}
