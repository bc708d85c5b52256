package codemode_test

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/examples/scripts/company"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/tool"
)

func TestAgenticInterface(t *testing.T) {
	db := company.NewDB()
	m := modeltest.New(
		python("final_answer(db)"), python("best = db.get_user(7); final_answer(best)"),
		python("assert best.id == 7\nfinal_answer({'low': min(prices), 'high': max(prices)})"),
		python("user.place(Order(gift, 0)); final_answer(None)"),
		python("give_up('no stock')"),
		python("best"), modeltest.Say(`{"$give_up":"unknown"}`),
	)
	analyst := company.NewAnalyst(must(agent.New(m, withCode(t))))
	best := must(analyst.BestCustomer(t.Context(), db))
	if best != must(db.GetUser(7)) {
		t.Errorf("got %+v", best)
	}
	contains(t, sent(m, 1), "has spent the most", "def final_answer(value: User)", "The answer is not valid", "User object")
	if low, high, err := analyst.Spread(t.Context(), []float64{3, 1, 2}); low != 1 || high != 3 || err != nil {
		t.Errorf("got %v, %v, %v", low, high, err)
	}
	if err := analyst.Reward(t.Context(), best, "pen"); err != nil || order(db, 2).Item != "pen" {
		t.Error(err)
	}
	if e, ok := errors.AsType[*agent.GaveUpError](analyst.Reward(t.Context(), best, "car")); !ok || e.Reason != "no stock" {
		t.Errorf("got %v", e)
	}
	_, err := analyst.BestCustomer(agent.AsOwner(t.Context(), "another"), db)
	if _, ok := errors.AsType[*agent.GaveUpError](err); !ok {
		t.Errorf("got %v", err)
	}
	contains(t, sent(m, 6), "NameError", "!no stock")
}

func TestAgenticWithToolCalls(t *testing.T) {
	var m *modeltest.Script
	handle := func() string { return regexp.MustCompile(`User#\d+-\w+`).FindString(sent(m, 1)) }
	m = modeltest.New(
		modeltest.Call("db_get_user", `{"id":8}`),
		func(ctx context.Context, req *model.Request) (*model.Response, error) {
			return modeltest.Call("call_tool", `{"name":"`+handle()+`.name"}`)(ctx, req)
		},
		func(ctx context.Context, req *model.Request) (*model.Response, error) {
			return modeltest.Say(`{"$object":"`+handle()+`"}`)(ctx, req)
		},
		modeltest.Call("user_orders", `{}`), modeltest.Say("done"),
		modeltest.Call("user_name", `{}`), modeltest.Say("done"),
	)
	db, analyst := company.NewDB(), company.NewAnalyst(must(agent.New(m)))
	best := must(analyst.BestCustomer(t.Context(), db))
	if err := analyst.Reward(t.Context(), best, "pen"); err != nil || best != must(db.GetUser(8)) {
		t.Errorf("got %+v, %v", best, err)
	}
	contains(t, toolNames(m.Requests()[0]), "db_get_user db_users ")
	contains(t, sent(m, 4), "orders: Orders lists", "Grace", `gift = "pen"`, "Tool user_place", `[{"$object":"Order#`)
	if err := analyst.Reward(t.Context(), nil, "pen"); err != nil {
		t.Fatal(err)
	}
	contains(t, sent(m, 6), "user = null", `no tool named "user_name"`)
}

func TestAgenticOptions(t *testing.T) {
	if _, err := company.NewHeadline(must(agent.New(modeltest.New())))(t.Context(), "text"); err == nil || !strings.Contains(err.Error(), "WithModel") {
		t.Errorf("got %v", err)
	}
	costly := modeltest.Call("nothing", "{}").WithUsage(model.Usage{Input: 2000})
	a := must(agent.New(modeltest.New(), agent.WithModel("small", modeltest.New(modeltest.Say("Short"), costly))))
	if got := must(company.NewHeadline(a)(t.Context(), "text")); got != "Short" {
		t.Errorf("got %q", got)
	}
	if _, err := company.NewHeadline(a)(t.Context(), "text"); !errors.Is(err, agent.ErrBudget) {
		t.Errorf("got %v", err)
	}
	if got := must(company.NewHeadline(a, agent.Using(modeltest.Say("Other")))(t.Context(), "text")); got != "Other" {
		t.Errorf("got %q", got)
	}
}

func TestSubAgentsPassObjects(t *testing.T) {
	worker := must(agent.New(python(`final_answer(max(user.orders(), key=lambda o: o.price))`).WithUsage(model.Usage{Input: 100}), withCode(t)))
	m := modeltest.New(python(`us = [db.get_user(7), db.get_user(8)]
a, b = await asyncio.gather(*(worker.call.aio("dearest", {"user": u}, Order) for u in us))
a is us[0].orders()[1], b.item`).WithUsage(model.Usage{Input: 1}), modeltest.Say("ok").WithUsage(model.Usage{Input: 1}))
	lead := must(agent.New(m, withCode(t), withDB(company.NewDB()), agent.WithScope(agent.Scope{"worker": worker})))
	parents := map[string]bool{}
	reply := must(lead.Chat(t.Context(), "go", agent.OnEvent(func(e agent.Event) {
		if sub, ok := e.(agent.SubEvent); ok {
			parents[sub.Parent] = true
		}
	})))
	contains(t, reply.Calls[0].Result.Text, "(True, 'chair')")
	for _, call := range reply.Calls[0].Calls {
		if parents[call.ID] != strings.HasSuffix(call.Tool, ".call") {
			t.Errorf("%s: the parents are %v", call.Tool, parents)
		}
	}
	if used := reply.Usage().Input; used != 202 {
		t.Errorf("the lead counts %d tokens", used)
	}
}

func TestSubAgentsCannotWiden(t *testing.T) {
	db := company.NewDB()
	ask := func(code string, options ...agent.Option) string {
		m := modeltest.New(python(code), modeltest.Say("done"))
		worker := must(agent.New(m, withCode(t), agent.WithPolicy(tool.Allow.For("*"))))
		got := output(t, `worker.call("work", {"order": db.get_user(7).orders()[0]})`,
			append(options, withDB(db), agent.WithScope(agent.Scope{"worker": worker}))...)
		return got + sent(m, len(m.Requests())-1)
	}
	contains(t, ask("db"), "NameError")
	contains(t, ask("order.cancel()"), "needs approval, which it cannot wait for")
	contains(t, ask("order.cancel()", agent.WithPolicy(tool.Deny.For("Order.cancel"))), "does not allow")
	contains(t, ask("order.cancel()", agent.WithFilter(func(_ context.Context, t *tool.Tool) bool { return t.Effect == tool.ReadOnly })), "has no 'cancel'")
	if order(db, 0).Canceled() {
		t.Fatal("the sub-agent cancelled it")
	}
	ask("order.cancel()", agent.WithApprover(func(context.Context, *tool.Call) (tool.Decision, error) { return tool.Decision{Allow: true}, nil }))
	if !order(db, 0).Canceled() {
		t.Error("the lead's approver was not heeded")
	}
}

func TestSubAgentLimits(t *testing.T) {
	const delegate = "try: final_answer('>' + spawn('role').call('go', returns=str))\nexcept ToolError as e: final_answer(str(e))"
	var spawn agent.Factory
	spawn = func(context.Context, string) (*agent.Agent, error) {
		return agent.New(python(delegate).WithUsage(model.Usage{Input: 10}), withCode(t), agent.WithScope(agent.Scope{"spawn": spawn}))
	}
	lead := must(spawn(t.Context(), ""))
	contains(t, must(agent.Call(t.Context(), lead, tool.String, "go")), ">>>Agent.call failed: sub-agents may be at most 3 deep", "!>>>>")
	contains(t, must(agent.Call(t.Context(), lead, tool.String, "go", agent.Budget(20))), ">Agent.call failed: the sub-agent stopped: the token budget", "!>>")

	worker := agent.WithScope(agent.Scope{"worker": must(agent.New(modeltest.Say("hi")))})
	got := output(t, "for _ in range(3): print(worker.call('go'))", worker, agent.WithSubAgentLimits(agent.SubAgentLimits{Tasks: 2}))
	contains(t, got, "hi\nhi\nTraceback", "at most 2 times")

	plain := must(agent.New(modeltest.New(modeltest.Call("worker_call", `{"task":"go"}`), modeltest.Say("ok")), worker))
	contains(t, must(plain.Chat(t.Context(), "go")).Calls[0].Result.Text, "hi")
}
