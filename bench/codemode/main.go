// Codemode measures a call from Python to Go, the prompt for a large API, and the
// bytes that a script saves. The models are scripted.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"slices"
	"strconv"
	"time"

	"github.com/agentica-go/agentica/bench/internal/report"
	"github.com/agentica-go/agentica/examples/scripts/company"
	"github.com/agentica-go/agentica/internal/corpus"
	"github.com/agentica-go/agentica/openapi"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/codemode"
	"github.com/agentica-go/agentica/runtime/httptool"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/tool"
)

func main() {
	ctx, mode := context.Background(), codemode.New(codemode.Config{})
	table := report.New("Code mode")
	for _, measure := range []func(context.Context, *report.Table, agent.Option) error{call, prompt, paging} {
		if err := measure(ctx, table, agent.WithCode(mode)); err != nil {
			log.Fatal(err)
		}
	}
	mode.Close()
	if err := table.Close(); err != nil {
		log.Fatal(err)
	}
}

func python(code string) modeltest.Step {
	args, _ := json.Marshal(map[string]string{"code": code})
	return modeltest.Call("run_python", string(args))
}

// call times whole turns, so each call is validated, dispatched and logged.
func call(ctx context.Context, table *report.Table, code agent.Option) error {
	const calls, rounds = 5000, 9
	script := python(fmt.Sprintf("for _ in range(%d): user = db.get_user(7)\nfinal_answer(user.id)", calls))
	a, err := agent.New(script, code, agent.WithScope(agent.Scope{"db": company.DBObject(company.NewDB())}))
	if err != nil {
		return err
	}
	c := a.Start(ctx)
	defer c.Close()
	var each []float64
	for range rounds {
		start := time.Now()
		if _, err := agent.Call(ctx, c, tool.Int, "Go."); err != nil {
			return err
		}
		each = append(each, float64(time.Since(start).Microseconds())/calls)
	}
	slices.Sort(each)
	table.AtMost(report.Row{Name: "Python to a Go method, median", Ours: fmt.Sprintf("best %.1f us", each[0]), Value: each[rounds/2], Unit: " us"}, 20)
	return nil
}

// size counts the text of a request: its system prompt, tools and messages.
func size(req model.Request) int {
	n := len(req.System)
	for _, t := range req.Tools {
		n += len(t.Name) + len(t.Description) + len(t.Schema)
	}
	for _, m := range req.Messages {
		for _, p := range m.Parts {
			if n += len(p.Text); p.Call != nil {
				n += len(p.Call.Name) + len(p.Call.Args)
			} else if p.Result != nil {
				n += len(p.Result.Text)
			}
		}
	}
	return n
}

func prompt(ctx context.Context, table *report.Table, code agent.Option) error {
	path, err := corpus.FetchGitHub()
	if err != nil {
		return err
	}
	p, _, err := openapi.Load(ctx, path, openapi.Options{})
	if err != nil {
		return err
	}
	tools, err := httptool.Tools(p, httptool.Config{BaseURL: "http://127.0.0.1:1"})
	if err != nil {
		return err
	}
	m := modeltest.New(python(`search_tools("create an issue")`), python("help(issues_create)"), modeltest.Say("Done."))
	a, err := agent.New(m, code, agent.WithTools(tools))
	if err != nil {
		return err
	}
	reply, err := a.Chat(ctx, "Go.")
	if err != nil {
		return err
	}
	kb := func(name string, bytes int) report.Row {
		return report.Row{Name: name, Ours: fmt.Sprint(bytes, " B"), Value: float64(bytes) / 1000, Unit: " KB"}
	}
	table.AtMost(kb(fmt.Sprintf("fixed prompt for GitHub's %d operations", len(tools)), size(m.Requests()[0])), 4)
	table.Note(kb("  a search", len(reply.Calls[0].Result.Text)))
	table.Note(kb("  help(issues_create)", len(reply.Calls[1].Result.Text)))
	return nil
}

// paging adds up 2,000 records in pages of 100, and counts the bytes of every request.
func paging(ctx context.Context, table *report.Table, code agent.Option) error {
	const pages, perPage = 20, 100
	type record struct {
		ID       int    `json:"id"`
		Customer string `json:"customer"`
		Amount   int    `json:"amount"`
	}
	list := tool.New(tool.Info{Name: "list_orders", Description: "Lists a page of orders, from page 0.", Effect: tool.ReadOnly},
		tool.Wrap("page", tool.Int), func(_ context.Context, page *int) (any, error) {
			records := []record{}
			for id := *page * perPage; id < min(*page+1, pages)*perPage; id++ {
				records = append(records, record{id, "Customer " + strconv.Itoa(id%97), id % 50})
			}
			return records, nil
		})
	const total = 49000
	sent := func(steps []modeltest.Step, options ...agent.Option) (bytes int, _ error) {
		m := modeltest.New(steps...)
		a, err := agent.New(m, append(options, agent.WithTools(tool.Set{list}))...)
		if err != nil {
			return 0, err
		}
		if got, err := agent.Call(ctx, a, tool.Int, "What do all the orders add up to?"); err != nil || got != total {
			return 0, fmt.Errorf("got %d: %w", got, err)
		}
		for _, req := range m.Requests() {
			bytes += size(req)
		}
		return bytes, nil
	}
	var steps []modeltest.Step
	for page := range pages + 1 {
		steps = append(steps, modeltest.Call("list_orders", fmt.Sprintf(`{"page":%d}`, page)))
	}
	byTools, err := sent(append(steps, modeltest.Say(strconv.Itoa(total))))
	if err != nil {
		return err
	}
	// The script's model first looks at one record, as a real one would.
	byScript, err := sent([]modeltest.Step{
		python("list_orders(0)[0]"),
		python("total = page = 0\nwhile orders := list_orders(page):\n    total += sum(o.amount for o in orders)\n    page += 1\nfinal_answer(total)"),
	}, code)
	table.AtLeast(report.Row{
		Name: "bytes sent for 2,000 records, beside tool calls", Ours: fmt.Sprint(byScript, " B"), Peer: fmt.Sprint(byTools, " B"),
		Value: float64(byTools) / float64(byScript), Unit: "x",
	}, 50)
	return err
}
