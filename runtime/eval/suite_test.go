package eval_test

import (
	"os"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/runtime/eval"
)

func TestFaultsGiveLines(t *testing.T) {
	for scenario, want := range map[string]string{
		"user: Hi\n  expcet: {call: buy}": `s.yaml:5:3: `,
		"user: Hi":                        `s.yaml:3:3: scenario "a": it checks nothing`,
		"forbid: buy":                     `s.yaml:3:3: scenario "a": the user says nothing`,
		"user: Hi\n  turns: [{user: Hi, forbid: buy}]":                 `s.yaml:5:3: scenario "a": it has both turns and`,
		"user: Hi\n  forbid: buy\n- {name: a, user: Hi, forbid: buy}":  `s.yaml:6:4: scenario "a": each scenario needs a name`,
		"user: Hi\n  expect:\n    any_of:\n    - call: buy\n    - {}":  `s.yaml:8:7: scenario "a": want exactly one of`,
		"user: Hi\n  expect: {all_of: [{call: buy}], args: {a: 1}}":    `s.yaml:5:35: scenario "a": args need a call`,
		"user: Hi\n  answer:\n    matches: '('":                        `s.yaml:6:5: scenario "a": error parsing regexp`,
		"user: Hi\n  answer: {}":                                       `s.yaml:5:3: scenario "a": the answer has an empty check`,
		"user: Hi\n  expect: {call: buy, args: {a: {$contain: x}}}":    "there is no $contain\n\tdid you mean \"$contains\"?",
		"user: Hi\n  expect: {call: buy, args: {a: {$one_of: x}}}":     "$one_of needs a list",
		"user: Hi\n  expect: {call: buy, args: {$absent: true, a: 1}}": "$absent cannot stand beside other keys",
		"user: Hi\n  forbid: [refnud]":                                 "s.yaml:5:12: scenario \"a\": the agent has no tool \"refnud\"\n\tdid you mean \"refund\"?",
		"user: Hi\n  forbid: [{call: buy, args: {book: 1}}]":           `s.yaml:5:31: scenario "a": buy has no argument "book"`,
		"user: Hi\n  forbid: buy\n  results: {serch: []}":              `s.yaml:6:13: scenario "a": the agent has no tool "serch"`,
	} {
		s, err := eval.Parse("s.yaml", []byte("version: 1\nscenarios:\n- name: a\n  "+scenario))
		if err == nil {
			_, err = eval.Run(t.Context(), s, eval.Options{}, scripted(""))
		}
		has(t, err, want)
	}
	_, err := eval.Parse("s.yaml", []byte("version: 2\nscenarios: [{name: a, user: Hi, forbid: buy}]"))
	has(t, err, "s.yaml:1:1: version")
}

func TestAsWindowsSavesIt(t *testing.T) {
	text := "\ufeff" + strings.ReplaceAll("version: 1\nscenarios:\n- name: 1\n  user: |\n    Hi\n    there\n  answer:\n    contains: 42\n", "\n", "\r\n")
	s, err := eval.Parse("s.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "message", s.Scenarios[0].User, "Hi\nthere\n")
	equal(t, "answer", s.Scenarios[0].Answer.Contains[0], "42")
}

func TestShopScenariosFitTheShop(t *testing.T) {
	s, err := eval.Read("testdata/shop.yaml")
	if err != nil {
		t.Fatal(err)
	}
	report, err := eval.Run(t.Context(), s, eval.Options{}, scripted("idle", calls()...))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "scenarios", report.Results[0].Runs, 44)
	equal(t, "passed by a model that does nothing", report.Results[0].Passed, 3)
}

func FuzzParse(f *testing.F) {
	text, err := os.ReadFile("testdata/shop.yaml")
	if err != nil {
		f.Fatal(err)
	}
	for _, scenario := range strings.Split(string(text), "  - name:")[1:] {
		f.Add("version: 1\nscenarios:\n  - name:" + scenario)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := eval.Parse("s.yaml", []byte(text))
		if err == nil {
			_, err = eval.Run(t.Context(), s, eval.Options{}, scripted("", calls(`search {"text":"a"}`)...))
		}
		if err != nil && !strings.HasPrefix(err.Error(), "s.yaml") {
			t.Errorf("the error does not say where: %v", err)
		}
	})
}
