package eval_test

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/examples/shop"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/eval"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
)

// shopOn gives each run a new shop.
func shopOn(name string, newModel func() model.Model, own ...agent.Option) eval.Subject {
	return eval.Subject{Name: name, New: func(_ context.Context, options ...agent.Option) (*agent.Agent, error) {
		return agent.New(newModel(), slices.Concat([]agent.Option{agent.WithTools(shop.ShopTools(shop.New()))}, own, options)...)
	}}
}

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var b strings.Builder
	if err := write(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// scripted gives each run the same replies, whatever it is asked.
func scripted(name string, steps ...modeltest.Step) eval.Subject {
	return shopOn(name, func() model.Model { return modeltest.New(steps...) })
}

// calls makes a reply of each "tool args".
func calls(texts ...string) (steps []modeltest.Step) {
	for _, text := range texts {
		name, args, _ := strings.Cut(text, " ")
		steps = append(steps, modeltest.Call(name, args))
	}
	return append(steps, modeltest.Say("All done."))
}

// suite reads a list of scenarios that starts on line 3.
func suite(t *testing.T, scenarios string) *eval.Suite {
	t.Helper()
	s, err := eval.Parse("s.yaml", []byte("version: 1\nscenarios:\n"+scenarios))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func run(t *testing.T, scenarios string, o eval.Options, subjects ...eval.Subject) *eval.Report {
	t.Helper()
	report, err := eval.Run(shop.AsCustomer(t.Context(), "ada"), suite(t, scenarios), o, subjects...)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func has(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := fmt.Sprint(got); !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}
