package selector_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/agentica-go/agentica/runtime/selector"
)

func catalogue() []selector.Tool {
	return []selector.Tool{
		{Name: "close_account", Description: "Closes a customer's account."},
		{Name: "close_ticket", Description: "Closes a support ticket."},
		{Name: "get_ticket", Description: "Shows a support ticket."},
		{Name: "delete_invoice", Description: "Deletes a draft invoice."},
		{Name: "create_invoice", Description: "Creates a draft invoice."},
		{Name: "turnOnLamp", Description: "Switches a lamp."},
		{Name: "turnOffLamp", Description: "Switches a lamp."},
		{Name: "listDNSRecords", Tags: []string{"networking"}},
		{Name: "archive_repository", Description: "Makes it read-only."},
		{Name: "merge_pull_request", Description: "Lands a branch."},
		{Name: "book_table", Description: "Reserves a seat in a café."},
		{Name: "tenki", Description: "明日の天気予報を返します"},
		{Name: "wetter", Description: "Показывает ПОГОДУ"},
		{Name: "film_cast", Description: "Names the actors.", Schema: `{"properties":{"film_id":{}},"required":["film_id"]}`},
		{Name: "search_films", Description: "By title."},
		{Name: "search_shops", Description: "By town."},
		{Name: "ship", Schema: `{
			"properties": {"to": {"$ref": "#/$defs/Place"}, "speed": {"anyOf": [{"enum": ["overnight", 2]}]}},
			"$defs": {"Place": {"properties": {
				"postcode": {"description": "As the \u0063ourier writes it."},
				"near": {"items": {"$ref": "#/$defs/Place"}}}}}}`},
	}
}

func index(t testing.TB, s selector.Selector, tools []selector.Tool) selector.Index {
	t.Helper()
	ix, err := s.Index(t.Context(), tools)
	if err != nil {
		t.Fatal(err)
	}
	return ix
}

func search(t testing.TB, ix selector.Index, q selector.Query) selector.Result {
	t.Helper()
	result, err := ix.Search(t.Context(), q)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func wantFirst(t *testing.T, result selector.Result, want string) {
	t.Helper()
	if len(result.Names) == 0 || result.Names[0] != want {
		t.Errorf("got %v, want %s first", result.Names, want)
	}
}

func TestLexicalFinds(t *testing.T) {
	ix := index(t, selector.Lexical(), catalogue())
	paste := strings.Repeat("lorem ipsum dolor. ", 50_000)
	for name, c := range map[string]struct{ text, want string }{
		"stem":                  {"closing tickets", "close_ticket"},
		"camel case":            {"dns record", "listDNSRecords"},
		"exact name":            {"turnOffLamp", "turnOffLamp"},
		"tag":                   {"networking", "listDNSRecords"},
		"particle":              {"turn the lamp off", "turnOffLamp"},
		"other particle":        {"turn the lamp on", "turnOnLamp"},
		"synonym":               {"make an invoice", "create_invoice"},
		"other synonym":         {"remove the invoice", "delete_invoice"},
		"short form":            {"that repo", "archive_repository"},
		"initials":              {"the PR", "merge_pull_request"},
		"plural initials":       {"both PRs", "merge_pull_request"},
		"prefix":                {"post", "ship"},
		"word in a path":        {"Archive dns/records", "archive_repository"},
		"no accent":             {"cafe", "book_table"},
		"combining accent":      {"cafe\u0301", "book_table"},
		"full width":            {"ＤＮＳ", "listDNSRecords"},
		"unspaced script":       {"東京の天気は？", "tenki"},
		"other alphabet":        {"погоду", "wetter"},
		"referenced parameter":  {"postcode", "ship"},
		"parameter description": {"courier", "ship"},
		"enum value":            {"overnight", "ship"},
		"before a long paste":   {"Close this ticket:\n" + paste, "close_ticket"},
		"after a long paste":    {paste + "Close this ticket.", "close_ticket"},
	} {
		t.Run(name, func(t *testing.T) { wantFirst(t, search(t, ix, selector.Query{Text: c.text}), c.want) })
	}
}

func TestWhatAMessageImplies(t *testing.T) {
	tools := []selector.Tool{{Name: "delete_note"}, {Name: "get_note"}}
	for _, param := range []string{"url", "email", "date", "time", "amount"} {
		tools = append(tools, selector.Tool{Name: "note_" + param})
	}
	ix := index(t, selector.Lexical(), tools)
	for text, want := range map[string]string{
		"What's in the note?":           "get_note",
		"Note https://example.com/a.":   "note_url",
		"Note ann@example.com":          "note_email",
		"Note 2027-03-05":               "note_date",
		"Note 31.12.2027":               "note_date",
		"Note Friday":                   "note_date",
		"Note 4:30pm, please":           "note_time",
		"Note $20":                      "note_amount",
		"Note version 1.4.0 and 12-345": "delete_note",
	} {
		t.Run(text, func(t *testing.T) { wantFirst(t, search(t, ix, selector.Query{Text: text}), want) })
	}
}

func TestLexicalFindsNothing(t *testing.T) {
	ix := index(t, selector.Lexical(), catalogue())
	for _, text := range []string{"", "Hello, how are you?", "How are you?", "on", "zebra", "\xff\x00"} {
		if got := search(t, ix, selector.Query{Text: text}).Names; len(got) > 0 {
			t.Errorf("%q found %v", text, got)
		}
	}
}

func TestEarlierTurns(t *testing.T) {
	ix := index(t, selector.Lexical(), catalogue())
	for name, c := range map[string]struct {
		query selector.Query
		want  string
	}{
		"ticket":      {selector.Query{Text: "close it", Earlier: []string{"Show ticket 12"}}, "close_ticket"},
		"account":     {selector.Query{Text: "close it", Earlier: []string{"Show Ann's account"}}, "close_account"},
		"latest wins": {selector.Query{Text: "close it", Earlier: []string{"Show Ann's account", "Show ticket 12"}}, "close_ticket"},
		"tool used":   {selector.Query{Text: "close it", Used: []string{"get_ticket"}}, "close_ticket"},
		"new verb":    {selector.Query{Text: "delete it", Earlier: []string{"Create an invoice"}}, "delete_invoice"},
		"assent":      {selector.Query{Text: "yes", Earlier: []string{"Shall I create the invoice?"}}, "create_invoice"},
		"new subject": {selector.Query{Text: "Book a table for four", Earlier: []string{"Close ticket 12"}}, "book_table"},
	} {
		t.Run(name, func(t *testing.T) { wantFirst(t, search(t, ix, c.query), c.want) })
	}
}

func TestEveryRequestOfAMessageGetsAPlace(t *testing.T) {
	tools := catalogue()
	for i := range 20 {
		tools = append(tools, selector.Tool{
			Name:        fmt.Sprintf("sales_report_%c", 'A'+i),
			Description: "Quarterly sales report with revenue, margin and forecast by region.",
		})
	}
	tools = append(tools, selector.Tool{Name: "sales_report", Description: "Quarterly sales report with revenue, margin, forecast, churn, cohorts and refunds by region."})
	text := "Get the quarterly sales report with revenue, margin, forecast, churn, cohorts and refunds by region%s book a table."
	ix := index(t, selector.Lexical(), tools)
	for _, joint := range []string{". Also", ", and", " then", "\n"} {
		if got := search(t, ix, selector.Query{Text: fmt.Sprintf(text, joint)}).Names; !slices.Contains(got, "book_table") {
			t.Errorf("joined by %q: got %v", joint, got)
		}
	}
}

func TestLookupComesAlong(t *testing.T) {
	ix := index(t, selector.Lexical(), catalogue())
	q := selector.Query{Text: "Which actors were in Titanic?"}
	if got, want := search(t, ix, q).Names, []string{"film_cast", "search_films"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for hidden, want := range map[string][]string{"search_films": {"film_cast"}, "film_cast": {}} {
		q.Allow = func(name string) bool { return name != hidden }
		if got := search(t, ix, q).Names; !slices.Equal(got, want) {
			t.Errorf("without %s: got %v, want %v", hidden, got, want)
		}
	}
}

func TestHiddenToolsTakeNoPlace(t *testing.T) {
	ix := index(t, selector.Lexical(), catalogue())
	got := search(t, ix, selector.Query{Text: "close_ticket", Limit: 2, Allow: func(name string) bool { return name != "close_ticket" }})
	if slices.Sort(got.Names); !slices.Equal(got.Names, []string{"close_account", "get_ticket"}) {
		t.Errorf("got %v", got.Names)
	}
}

func TestDuplicateNames(t *testing.T) {
	_, err := selector.Lexical().Index(t.Context(), []selector.Tool{{Name: "a"}, {Name: "a"}})
	if err == nil || !strings.Contains(err.Error(), `"a"`) {
		t.Errorf("got %v, want an error that names the tool", err)
	}
}

// Searches share working space, and building walks maps. Neither may show.
func TestAnswersDependOnTheQueryAlone(t *testing.T) {
	tools := catalogue()
	random := rand.New(rand.NewPCG(5, 5))
	phrase := func() string {
		a, b := tools[random.IntN(len(tools))], tools[random.IntN(len(tools))]
		return a.Description + " " + b.Name
	}
	shared := index(t, selector.Lexical(), tools)
	var wg sync.WaitGroup
	for range 200 {
		q := selector.Query{Text: phrase(), Earlier: []string{phrase()}[:random.IntN(2)], Limit: random.IntN(12)}
		want := search(t, index(t, selector.Lexical(), tools), q).Names
		wg.Go(func() {
			if got, _ := shared.Search(t.Context(), q); !slices.Equal(got.Names, want) {
				t.Errorf("%+v: got %v, want %v", q, got.Names, want)
			}
		})
	}
	wg.Wait()
}

func FuzzLexical(f *testing.F) {
	for _, tool := range catalogue() {
		f.Add(tool.Name, tool.Description, tool.Schema, tool.Description)
	}
	f.Add("", "\xff", `{"$ref":"#"}`, "a. b? c, and d")
	f.Add("x", "", strings.Repeat(`{"items":`, 5000), "ーー")
	f.Fuzz(func(t *testing.T, name, description, schema, text string) {
		name = "my_" + strings.TrimSpace(name)
		ix := index(t, selector.Lexical(), append(catalogue(), selector.Tool{Name: name, Description: description, Schema: schema}))
		wantFirst(t, search(t, ix, selector.Query{Text: name}), name)
		got := search(t, ix, selector.Query{Text: text, Earlier: []string{description}, Limit: 3}).Names
		if slices.Sort(got); len(got) > 3 || len(slices.Compact(slices.Clone(got))) != len(got) {
			t.Errorf("got %v, want at most three different names", got)
		}
	})
}
