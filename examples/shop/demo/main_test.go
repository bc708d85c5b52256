package main

import (
	"strings"
	"testing"
)

func TestScriptedDemo(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out, ""); err != nil {
		t.Fatal(err)
	}
	rest := out.String()
	for _, want := range []string{
		"The model is scripted", `did you mean "scifi"?`, `"title":"The Time Machine"`, "only 2 left in stock",
		`"quantity":2,"cents":1398`, "approval", "Done.", "Your answer is not valid", "returned the int 7",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("no %q in its place in:\n%s", want, &out)
		}
	}
}

func TestUnknownProvider(t *testing.T) {
	if err := run(t.Context(), &strings.Builder{}, "gpt-5"); err == nil || !strings.Contains(err.Error(), "PROVIDER:NAME") {
		t.Errorf("got %v", err)
	}
}
