package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/agentica-go/agentica/examples/scripts/company"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/tool"
)

type example struct {
	name     string
	run      func(context.Context, *stage) (string, error)
	scripted func() model.Model
}

var examples = []example{
	{"prices", prices, steps(python(
		"total = sum(prices)\nfinal_answer(Answer(total=round(total, 2), average=round(total / len(prices), 2), range=max(prices) - min(prices)))"))},
	{"genres", genres, steps(
		python("from collections import Counter\ncounts = Counter(b.genre for b in books)\nfinal_answer(counts)"),
		python("rarest = min(counts, key=counts.get)\nfinal_answer([b.title for b in books if b.genre == rarest and b.year > 2010])"))},
	{"users", users, steps(
		python("final_answer(db.get_user(7).orders()[0].cancel())"),
		python("final_answer(max(db.users(), key=lambda u: sum(o.price for o in u.orders() if not o.canceled())))"))},
	{"research", research, researchers},
	{"stream", stream, steps(
		python("import calendar\n[m for m in range(1, 13) if calendar.weekday(2027, m, 13) == calendar.FRIDAY]"),
		modeltest.Say("In 2027 only August has a Friday the 13th."))},
}

func steps(replies ...modeltest.Step) func() model.Model {
	return func() model.Model { return modeltest.New(replies...) }
}

// prices gets a typed answer that was computed, in one request.
func prices(ctx context.Context, s *stage) (string, error) {
	a, err := agent.New(s.model, s.code)
	if err != nil {
		return "", err
	}
	stats, err := agent.Call(ctx, a, company.StatsType, "Work out the statistics of the prices.",
		agent.InScope(agent.Scope{"prices": []float64{29.99, 14.50, 89.00, 5.25, 49.75}}), s.watch())
	return fmt.Sprintf("total %.2f, average %.2f, range %.2f", stats.Total, stats.Average, stats.Range), err
}

// genres asks twice about data that never enters the prompt. The second call sees the first one's variables.
func genres(ctx context.Context, s *stage) (string, error) {
	type book struct {
		Title string `json:"title"`
		Genre string `json:"genre"`
		Year  int    `json:"year"`
	}
	shelves := []string{"crime", "poetry", "crime", "history", "crime", "history", "crime"}
	books := make([]book, 700)
	for i := range books {
		books[i] = book{fmt.Sprint("Book ", i), shelves[i%len(shelves)], 1325 + i}
	}
	a, err := agent.New(s.model, s.code, agent.WithScope(agent.Scope{"books": books}))
	if err != nil {
		return "", err
	}
	c := a.Start(ctx)
	defer c.Close()
	counts, err := agent.Call(ctx, c, tool.MapOf(tool.Int), "Count the books by genre.", s.watch())
	if err != nil {
		return "", err
	}
	titles, err := agent.Call(ctx, c, tool.SliceOf(tool.String), "Which titles of the rarest genre came out after 2010?", s.watch())
	return fmt.Sprint(counts, " ", titles), err
}

// users reaches from object to object, and gets a Go pointer back through an interface that the model implements.
func users(ctx context.Context, s *stage) (string, error) {
	a, err := agent.New(s.model, s.code, agent.WithApprover(func(_ context.Context, call *tool.Call) (tool.Decision, error) {
		fmt.Fprintln(s.out, "    approving", call.Tool().Name) // a real approver would ask somebody
		return tool.Decision{Allow: true}, nil
	}))
	if err != nil {
		return "", err
	}
	db := company.NewDB()
	refund, err := agent.Call(ctx, a, tool.Float64, "Cancel the oldest order of user 7. What is the refund?",
		agent.InScope(agent.Scope{"db": company.DBObject(db)}), s.watch())
	if err != nil {
		return "", err
	}
	best, err := company.NewAnalyst(a, s.watch()).BestCustomer(ctx, db)
	if err != nil || best == nil {
		return "nobody", err
	}
	return fmt.Sprintf("a refund of %.2f, and the %T named %s", refund, best, best.Name), nil
}

// research has a lead agent make a sub-agent for each user, and run them at the same time.
func research(ctx context.Context, s *stage) (string, error) {
	spawn := agent.Factory(func(_ context.Context, role string) (*agent.Agent, error) {
		return agent.New(s.model, s.code, agent.WithPremise(role))
	})
	lead, err := agent.New(s.model, s.code, agent.WithPremise("You lead researchers, and give each one user to look into."),
		agent.WithScope(agent.Scope{"spawn": spawn, "db": company.DBObject(company.NewDB())}))
	if err != nil {
		return "", err
	}
	spent, err := agent.Call(ctx, lead, tool.MapOf(tool.Float64), "Find out how much each user has spent, by name.", s.watch())
	return fmt.Sprint(spent), err
}

// researchers scripts the lead and its sub-agents, which ask in no fixed order.
func researchers() model.Model {
	lead := python(`users = list(db.users())
totals = await asyncio.gather(*(
    spawn("You add up orders.").call.aio("How much has the user spent?", scope={"user": u}, returns=float) for u in users))
final_answer({u.name: total for u, total in zip(users, totals)})`)
	return modeltest.Step(func(ctx context.Context, req *model.Request) (*model.Response, error) {
		if strings.Contains(req.System, "You lead") {
			return lead(ctx, req)
		}
		return python("final_answer(sum(o.price for o in user.orders()))")(ctx, req)
	})
}

// stream prints an answer as it is written.
func stream(ctx context.Context, s *stage) (string, error) {
	a, err := agent.New(s.model, s.code)
	if err != nil {
		return "", err
	}
	c := a.Start(ctx)
	defer c.Close()
	var answer strings.Builder
	for event, err := range c.Stream(ctx, "Which months of 2027 have a Friday the 13th?", s.watch()) {
		if err != nil {
			return "", err
		}
		if text, ok := event.(agent.TextEvent); ok {
			fmt.Fprint(s.out, text.Text)
			answer.WriteString(text.Text)
		}
	}
	fmt.Fprintln(s.out)
	return answer.String(), nil
}
