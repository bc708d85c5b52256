package codemode_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/agentica-go/agentica/examples/scripts/company"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/codemode"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/store"
	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/sandbox"
	"github.com/agentica-go/agentica/sandbox/sandboxtest"
)

const cancelBoth = `u = db.get_user(7)
u.place(Order("pen", 2))
for o in u.orders():
    try: o.cancel()
    except BaseException: print("caught" * 2)`

func paused(t *testing.T, a *agent.Agent) *agent.Reply {
	t.Helper()
	reply, err := a.Chat(t.Context(), "go")
	if !errors.Is(err, agent.ErrPaused) || len(reply.Pending) != 1 || reply.Pending[0].Parent != reply.Calls[0].ID {
		t.Fatalf("got %v, with %+v", err, reply)
	}
	return reply
}

func TestPauseRunsOnlyTheApprovedCall(t *testing.T) {
	db := company.NewDB()
	m := modeltest.New(python(cancelBoth), python("u.name, approved"), modeltest.Say("ok"))
	reply := paused(t, must(agent.New(m, withCode(t), withDB(db))))
	if order(db, 0).Canceled() {
		t.Fatal("it ran before it was approved")
	}
	must(reply.Conversation.Resume(t.Context(), agent.Allow(reply.Pending[0].ID, "test")))
	if n := len(must(db.GetUser(7)).Orders()); n != 3 || !order(db, 0).Canceled() || order(db, 1).Canceled() {
		t.Errorf("%d orders, and the wrong ones cancelled", n)
	}
	contains(t, sent(m, 1), "already made these calls", ".place {", "needed approval", ".cancel {}: ok\n40", "!caughtcaught", "!gone")
	contains(t, sent(m, 2), "('Ada', 40)")
}

func TestPauseDeniedOrSuperseded(t *testing.T) {
	db := company.NewDB()
	m := modeltest.New(python(cancelBoth), modeltest.Say("ok"), python(cancelBoth), modeltest.Say("ok"))
	a := must(agent.New(m, withCode(t), withDB(db)))
	reply := paused(t, a)
	must(reply.Conversation.Resume(t.Context(), agent.Deny(reply.Pending[0].ID, "test", "too late")))
	contains(t, sent(m, 1), "denied", "too late")
	must(paused(t, a).Conversation.Chat(t.Context(), "never mind"))
	contains(t, sent(m, 3), "sent a new message instead")
	if order(db, 0).Canceled() {
		t.Error("it ran")
	}
}

func TestResumeInAnotherProcess(t *testing.T) {
	var ran []string
	note := func(name string, effect tool.Effect) *tool.Tool {
		return raw(name, effect, `{}`, func(context.Context, json.RawMessage) (any, error) {
			ran = append(ran, name)
			return name, nil
		})
	}
	options := agent.WithOptions(agent.WithStore(new(store.Memory)), agent.WithTools(tool.Set{note("save", tool.Writes), note("drop", tool.Destructive)}))
	both := modeltest.Reply(
		model.Part{Kind: model.KindCall, Call: &model.Call{Name: "run_python", Args: `{"code":"x = save(); drop(); save()"}`}},
		model.Part{Kind: model.KindCall, Call: &model.Call{Name: "run_python", Args: `{"code":"print(approved * 2); x"}`}})
	reply := paused(t, must(agent.New(modeltest.New(both), withCode(t), options)))

	m := modeltest.New(modeltest.Say("ok"))
	c := must(must(agent.New(m, withCode(t), options)).Open(t.Context(), reply.Conversation.ID()))
	must(c.Resume(t.Context(), agent.Allow(c.Pending()[0].ID, "test")))
	contains(t, sent(m, 0), "drop {}: ok", "dropdrop", "NameError", "has been restarted")
	if len(ran) != 2 || ran[1] != "drop" {
		t.Errorf("ran %v", ran)
	}
}

func TestApproverStopsTheClock(t *testing.T) {
	const limit = time.Second
	mode := codemode.New(codemode.Config{Sandbox: sandboxtest.New(t, sandbox.Config{Limits: sandbox.Limits{Time: limit}})})
	db, asked := company.NewDB(), 0
	got := output(t, cancelBoth, agent.WithCode(mode), withDB(db), agent.WithApprover(func(context.Context, *tool.Call) (tool.Decision, error) {
		if asked++; asked == 1 {
			time.Sleep(limit * 6 / 5)
		}
		return tool.Decision{Allow: asked == 1}, nil
	}))
	if got != "caughtcaught\ncaughtcaught" || !order(db, 0).Canceled() || order(db, 1).Canceled() {
		t.Errorf("got %q", got)
	}
}

func TestFatalErrorAndCancellationEndTheScript(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	tools := agent.WithTools(tool.Set{
		raw("fatal", tool.Writes, `{}`, func(context.Context, json.RawMessage) (any, error) { return nil, tool.Fatal(errors.New("stop")) }),
		raw("leave", tool.Writes, `{}`, func(ctx context.Context, _ json.RawMessage) (any, error) {
			cancel()
			<-ctx.Done()
			return nil, ctx.Err()
		}),
	})
	a := must(agent.New(modeltest.New(python("try: fatal()\nexcept BaseException: leave()"), python("leave()")), withCode(t), tools))
	for _, want := range []error{agent.ErrFatal, context.Canceled} {
		reply, err := a.Chat(ctx, "go")
		if !errors.Is(err, want) || len(reply.Calls[0].Calls) != 1 || reply.Calls[0].Calls[0].Result == nil {
			t.Errorf("got %v with %+v, want %v", err, reply, want)
		}
	}
}
