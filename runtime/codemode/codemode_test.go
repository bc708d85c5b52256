package codemode_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/agentica-go/agentica/examples/scripts/company"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/codemode"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/tool"
)

func TestScripts(t *testing.T) {
	options := []agent.Option{
		withDB(company.NewDB()),
		agent.WithTools(tool.Set{
			echo("echo", tool.ReadOnly), echo("list", tool.ReadOnly), echo("hidden", tool.ReadOnly), echo("banned", tool.Writes),
			raw("leak", tool.ReadOnly, `{}`, func(context.Context, json.RawMessage) (any, error) { return nil, tool.Internal(errors.New("hunter2")) }),
		}),
		agent.WithScope(agent.Scope{"limit": 3, "again": echo("inner", tool.ReadOnly)}),
		agent.WithFilter(func(_ context.Context, t *tool.Tool) bool { return t.Name != "hidden" && t.Name != "Order.canceled" }),
		agent.WithPolicy(tool.Deny.For("banned")),
	}
	for code, want := range map[string][]string{
		`echo("Oslo", 9007199254740993, from_=b"hi", x_id=None)`: {`{'city': 'Oslo', 'days': 9007199254740993, 'from': 'aGk='}`},
		`r = echo(city="Oslo"); r.city, r["city"], list("ab"), list_("Rome").city, again("Bern").city, limit`: {
			`('Oslo', 'Oslo', ['a', 'b'], 'Rome', 'Bern', 3)`,
		},
		"import json\nr = echo('Oslo', from_={'items': [1]}).from_\nr.items[0], [*r.items()], json.dumps(r), echo('Oslo', from_=r)['from']": {
			`(1, [('items', [1])], '{"items": [1]}', {'items': [1]})`,
		},
		`echo("O", day=2)`:          {"InvalidArguments: The arguments for echo are not valid", `"days"`, "city", "line 1", "!prelude"},
		`echo("Oslo", city="Rome")`: {"multiple values for argument 'city'"},
		`echo(1, 2, 3, 4, 5)`:       {"at most 4 positional"},
		`hidden("Oslo")`:            {"NameError"},
		`from agentica.host import function; function("hidden")(city="Oslo")`: {"There is no tool named"},
		"try: banned('Oslo')\nexcept NotAllowed as e: print(e)":               {"does not allow"},
		`leak()`:     {"ToolError: leak failed with an internal error", "!hunter2"},
		`help(echo)`: {"def echo(city: str, days: int = ..., from_: Any = ..., x_id: str = ...)", "city: Where. (len >= 2)"},

		`u = db.get_user(7); u.name, u["id"], u is db.get_user(7), isinstance(u, User), u.orders()[1].price`: {"('Ada', 7, True, True, 250)"},
		`u = db.get_user(9); o = Order("pen", 2); u.place(o); u.orders()[0] is o`:                            {"True"},
		`it = db.users(); next(it).name, [u.id for u in it], list(it)`:                                       {"('Ada', [8, 9], [])"},
		`db.get_user(1)`:           {"ToolError: DB.get_user failed: there is no user 1"},
		`db.get_user(7).place(db)`: {"InvalidArguments", "Order object"},
		`db.get_user(7).place({"$object": "Order#1-AAAAAA"})`: {"InvalidArguments", "of this session"},
		`db.get_user(7).name = "Eve"`:                         {"cannot be set"},
		`db.get_user(7).orders()[0].canceled()`:               {"Order has no 'canceled'; it has"},
		`User(name="Eve")`:                                    {"cannot make a User"},
		`help(db.get_user); help(Order)`:                      {"def get_user(id: int) -> User | None", "def __init__(self, item: str, price: float)", "!canceled"},
	} {
		contains(t, output(t, code, options...), want...)
	}
}

func TestPromptAndRecord(t *testing.T) {
	m := modeltest.New(python(`[echo("Oslo", d).days for d in range(12)][-1]`), modeltest.Say("done"))
	a := must(agent.New(m, withCode(t), withDB(company.NewDB()), agent.WithTools(tool.Set{echo("echo", tool.ReadOnly)})))
	var nested int
	reply := must(a.Chat(t.Context(), "go", agent.InScope(agent.Scope{"rows": make([]int, 5000)}), agent.OnEvent(func(e agent.Event) {
		if result, ok := e.(agent.ResultEvent); ok && result.Call.Parent != "" {
			nested++
		}
	})))
	contains(t, sent(m, 0), "def echo(city: str", "db: DB\n", "def users(self) -> Iterator[User | None]", "Cancel cancels the order", "rows: list[int]  # 5000 items = [0,0,")
	if names, size := toolNames(m.Requests()[0]), len(sent(m, 0)); names != "run_python read_result " || size > 4000 {
		t.Errorf("the tools are %s and the prompt has %d bytes", names, size)
	}
	script := reply.Calls[0]
	if len(reply.Calls) != 1 || script.Result.Text != "11" || len(script.Calls) != 12 || nested != 12 || script.Calls[3].Args != `{"city":"Oslo","days":3}` {
		t.Errorf("%d events for %+v", nested, reply.Calls)
	}
	replayed := 0
	for e := range must(a.Restore(t.Context(), must(reply.Conversation.Save(t.Context())))).Events() {
		if call, ok := e.(agent.CallEvent); ok && call.Call.Parent == script.ID {
			replayed++
		}
	}
	if replayed != 12 {
		t.Errorf("%d calls were replayed", replayed)
	}
}

func TestGatheredReadsOverlapAndWritesDoNot(t *testing.T) {
	var all sync.WaitGroup
	var writing atomic.Int32
	all.Add(4)
	tools := tool.Set{
		raw("read", tool.ReadOnly, `{}`, func(context.Context, json.RawMessage) (any, error) {
			all.Done()
			all.Wait()
			return 1, nil
		}),
		raw("write", tool.Writes, `{}`, func(context.Context, json.RawMessage) (any, error) {
			writing.Add(1)
			defer writing.Add(-1)
			time.Sleep(5 * time.Millisecond)
			return writing.Load(), nil
		}),
	}
	got := output(t, `[await asyncio.gather(*(f.aio() for _ in range(4))) for f in (read, write)]`, agent.WithTools(tools))
	contains(t, got, "[[1, 1, 1, 1], [1, 1, 1, 1]]")
}

func catalogue() (tools tool.Set) {
	for i := range 300 {
		tools = append(tools, echo(fmt.Sprint("filler_", i), tool.ReadOnly))
	}
	return append(tools, echo("get_weather", tool.ReadOnly), echo("drop_table", tool.Destructive), echo("save", tool.Writes))
}

func TestLargeCatalogueIsSearched(t *testing.T) {
	m := modeltest.New(python(`search_tools("weather")`), python(`get_weather("Oslo").city`), modeltest.Say("ok"))
	must(must(agent.New(m, withCode(t), agent.WithTools(catalogue()))).Chat(t.Context(), "go"))
	contains(t, sent(m, 0), "search_tools(", "!get_weather")
	contains(t, sent(m, 2), "def get_weather(city: str", "'Oslo'")
}

func TestChangedRegistryIsTold(t *testing.T) {
	registry := must(tool.NewRegistry(tool.Set{echo("old", tool.ReadOnly)}))
	m := modeltest.New(python(`old("Oslo")`), modeltest.Say("ok"), python(`print(new("Rome")); old("Oslo")`), modeltest.Say("ok"))
	c := must(must(agent.New(m, withCode(t), agent.WithRegistry(registry))).Chat(t.Context(), "go")).Conversation
	if err := registry.Replace([]string{"old"}, tool.Set{echo("new", tool.ReadOnly)}); err != nil {
		t.Fatal(err)
	}
	must(c.Chat(t.Context(), "again"))
	contains(t, sent(m, 3), "def new(", "no longer be called: old", "'Rome'", `no tool named "old"`)
}

func TestRunPythonOnlyComputes(t *testing.T) {
	mode := codemode.RunPython(codemode.Config{Sandbox: box(t), Name: "calculate", Description: "Calculates."})
	defer mode.Close()
	m := modeltest.New(
		modeltest.Call("calculate", `{"code":"open('a.bin','wb').write(bytes([255,n]))\nprint('x'*30000)\nimport agentica.host as h\nh.function('echo')('Oslo')"}`),
		modeltest.Say("ok"))
	a := must(agent.New(m, agent.WithCode(mode), agent.WithTools(tool.Set{echo("echo", tool.ReadOnly)}), agent.WithScope(agent.Scope{"n": 7})))
	reply := must(a.Chat(t.Context(), "go"))
	contains(t, toolNames(m.Requests()[0]), "echo ", "calculate ")
	result := reply.Calls[0].Result
	contains(t, result.Text, "scripts only compute", "a.bin (2 bytes)")

	c := must(a.Restore(t.Context(), must(reply.Conversation.Save(t.Context()))))
	file, whole := must(c.File(t.Context(), result.Files[0])), must(c.Artifact(t.Context(), result.Artifact))
	if string(file) != "\xff\x07" || len(whole) < 30000 || len(result.Text) > 8000 {
		t.Errorf("the file is %q, and the model read %d of %d bytes", file, len(result.Text), len(whole))
	}
}

func TestLostStateIsTold(t *testing.T) {
	mode := codemode.New(codemode.Config{Sandbox: box(t), Idle: 1})
	defer mode.Close()
	turn := func(c *agent.Conversation, code string) string {
		m := modeltest.New(python(code), modeltest.Say("ok"))
		must(c.Chat(t.Context(), "go", agent.Using(m)))
		return sent(m, 1)
	}
	a := must(agent.New(modeltest.New(), agent.WithCode(mode), withDB(company.NewDB())))
	first, second := a.Start(t.Context()), a.Start(t.Context())
	turn(first, "x = 41")
	contains(t, turn(first, "x + 1"), "42", "!gone")
	contains(t, turn(second, "x"), "NameError", "!gone")
	contains(t, turn(first, "print(db.get_user(8).name); x"), "are gone", "Grace", "NameError")
	second.Close()
	contains(t, turn(second, "db.get_user(8).name"), "has been restarted", "Grace")
}

func TestDispatcher(t *testing.T) {
	mode := codemode.New(codemode.Config{Sandbox: box(t)})
	defer mode.Close()
	inner := &tool.Dispatcher{Registry: must(tool.NewRegistry(catalogue()))}
	call := func(name, key, value string) string {
		args := must(json.Marshal(map[string]string{key: value}))
		return mode.Dispatcher(inner).Dispatch(t.Context(), tool.Request{Name: name, Arguments: string(args)}).Text()
	}
	const risky = "save('Oslo')\ntry: drop_table('Oslo')\nexcept BaseException: pass\nprint('went', 'on')"
	contains(t, call("search_tools", "query", "weather"), "def get_weather(")
	contains(t, call("run_python", "code", `get_weather("Oslo").city`), "'Oslo'")
	contains(t, call("run_python", "code", risky), "needs approval", "changed something: save", "!went on")
	inner.Approver = func(context.Context, *tool.Call) (tool.Decision, error) { return tool.Decision{Allow: true}, nil }
	contains(t, call("run_python", "code", risky), "went on")
}
