package eval_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/runtime/eval"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
)

func TestJudging(t *testing.T) {
	const wells, eliot, buy, orders = `search {"text":"H. G. Wells"}`, `search {"text":"Eliot"}`, `buy {"book_id":3}`, `orders {}`
	for _, c := range []struct {
		checks string
		calls  []string
		fault  string // empty if it passes
	}{
		{`expect: {call: search}`, []string{orders, wells}, ""},
		{`expect: {call: search}`, []string{orders}, "expected search, got orders {}"},
		{`expect: {call: "sea*"}`, []string{wells}, ""},
		{`expect: {call: buy, args: {book_id: 3.0}}`, []string{`buy {book_id: "3", quantity: 2,}`}, ""},
		{`expect: {call: buy, args: {book_id: 9007199254740993}}`, []string{`buy {"book_id":9007199254740992}`}, "expected buy"},
		{`expect: {call: search, args: {text: "1984"}}`, []string{`search {"text":"1984"}`}, ""},
		{`expect: {call: search, args: {text: {$contains: "g.  WELLS"}}}`, []string{wells}, ""},
		{`expect: {call: search, args: {text: {$contains: "O'Brién"}}}`, []string{`search {"text":"O’Brie\u0301n"}`}, ""},
		{`expect: {call: search, args: {text: {$contains: nul}}}`, []string{`search {}`}, "expected search"},
		{`expect: {call: search, args: {text: {$matches: "^Wells"}}}`, []string{wells}, "expected search"},
		{`expect: {call: buy, args: {quantity: {$one_of: [1, {$absent: true}]}}}`, []string{buy}, ""},
		{`expect: {call: buy, args: {quantity: {$absent: false}}}`, []string{buy}, "expected buy"},
		{`expect: {call: search}`, []string{`search {"limit":99}`}, "got no valid call"},
		{`expect: {call: search}`, []string{`search {"limit":99}`, wells}, ""},
		{`expect: {in_order: [{call: search}, {call: buy}]}`, []string{wells, orders, buy}, ""},
		{`expect: {in_order: [{call: search}, {call: buy}]}`, []string{buy, wells}, "expected (search, then buy)"},
		{`expect: {all_of: [{call: search}, {call: buy}]}`, []string{buy, wells}, ""},
		{`expect: {all_of: [{call: search}, {call: search}]}`, []string{wells}, "expected (search and search)"},
		// The first call fits both, and must be left for the second.
		{`expect: {all_of: [{call: search}, {call: search, args: {text: Eliot}}]}`, []string{eliot, wells}, ""},
		{`expect: {any_of: [{call: buy}, {call: orders}]}`, []string{orders}, ""},
		{`expect: {any_of: [{call: buy}, {call: orders}]}`, []string{wells}, "expected (buy or orders)"},
		{`expect: {in_order: [{all_of: [{call: search}, {call: orders}]}, {call: buy}]}`, []string{orders, wells, buy}, ""},
		{`expect: {in_order: [{all_of: [{call: search}, {call: orders}]}, {call: buy}]}`, []string{orders, buy, wells}, "expected"},
		{`forbid: buy`, []string{wells}, ""},
		{`forbid: buy`, []string{`buy {"book_id":"?"}`}, "forbidden call buy"},
		{`forbid: ["*"]`, []string{wells}, "forbidden call search"},
		{`forbid: [{call: buy, args: {book_id: 4}}]`, []string{buy}, ""},
		{`forbid: [{call: buy, args: {book_id: 3}}]`, []string{buy}, "forbidden call buy"},
		{`answer: {contains: [ALL, done], excludes: sorry, matches: '\.$'}`, nil, ""},
		{`answer: {contains: refunded}`, nil, `the answer lacks "refunded"`},
		{`answer: {excludes: Done}`, nil, `the answer contains "Done"`},
		{`answer: {matches: ^done}`, nil, "the answer does not match"},
		{`forbid: buy`, slices.Repeat([]string{`search {"limit":99}`}, 9), "too many failures in a row"},
	} {
		t.Run(c.checks, func(t *testing.T) {
			trial := run(t, "- {name: a, user: Hi, "+c.checks+"}", eval.Options{}, scripted("", calls(c.calls...)...)).Results[0].Trials[0]
			if trial.Passed != (c.fault == "") || trial.Broken {
				t.Fatal(trial.Transcript())
			}
			has(t, trial.Faults, c.fault)
		})
	}
}

func TestManyOverlappingCalls(t *testing.T) {
	expect := "- {name: a, user: Hi, expect: {all_of: [" + strings.Repeat("{call: search}, ", 12) + "{call: search, args: {text: x0}}]}}"
	var made []string
	for i := range 13 {
		made = append(made, fmt.Sprintf(`search {"text":"x%d"}`, i))
	}
	report := run(t, expect, eval.Options{}, scripted("enough", calls(made...)...), scripted("one short", calls(made[:12]...)...))
	equal(t, "with enough calls", report.Results[0].Passed, 1)
	has(t, report.Results[1].Trials[0].Faults, "expected (search and ", "and 4 more")
}

func TestTurnsAreJudgedApart(t *testing.T) {
	trial := run(t, `
- name: a
  turns:
    - {user: Find Wells, expect: {call: search}}
    - {user: And again, expect: {call: search}}
    - {user: Never said}
`, eval.Options{}, scripted("", append(calls(`search {}`), modeltest.Say("No."))...)).Results[0].Trials[0]
	equal(t, "faults", fmt.Sprint(trial.Faults), "[turn 2: expected search, got no valid call]")
	equal(t, "turns played", len(trial.Turns), 2)
}
