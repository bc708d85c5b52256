package main

import (
	"strings"
	"testing"

	"github.com/agentica-go/agentica/sandbox/sandboxtest"
)

// right is what each example's result must hold.
var right = map[string]string{
	"prices":   "total 188.49, average 37.70, range 83.75",
	"genres":   "map[crime:400 history:200 poetry:100] [Book 687 Book 694]",
	"users":    "a refund of 40.00, and the *company.User named Ada",
	"research": "map[Ada:290 Edsger:0 Grace:120]",
	"stream":   "August",
}

func TestExamples(t *testing.T) {
	sandboxtest.Interpreter(t)
	var out strings.Builder
	if err := run(t.Context(), &out, "", nil); err != nil {
		t.Fatal(err, "\n", out.String())
	}
	results := strings.Split(out.String(), "Go got: ")[1:]
	for i, e := range examples {
		if got, _, _ := strings.Cut(results[i], "\n"); !strings.Contains(got, right[e.name]) {
			t.Errorf("%s: got %s, want %s", e.name, got, right[e.name])
		}
	}
	if !strings.Contains(out.String(), "\n  [8]\n") {
		t.Errorf("the streamed answer was not computed:\n%s", &out)
	}
}
