package agent_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/store"
	"github.com/agentica-go/agentica/runtime/tool"
)

// calling returns a model that makes the calls for each message, and then reads out the last result.
func calling(calls ...model.Part) modeltest.Step {
	return func(ctx context.Context, req *model.Request) (*model.Response, error) {
		if last := req.Messages[len(req.Messages)-1].Parts; last[0].Result != nil {
			return modeltest.Say(last[len(last)-1].Result.Text)(ctx, req)
		}
		return modeltest.Reply(calls...)(ctx, req)
	}
}

var scrapping = calling(call("scrap", sku("A1")))

func pause(ctx context.Context, t *testing.T, a *agent.Agent) (*agent.Conversation, string) {
	t.Helper()
	reply, err := a.Chat(ctx, "Scrap it")
	wantErr(t, err, agent.ErrPaused)
	return reply.Conversation, reply.Pending[0].ID
}

// Promise 2: no tool runs on arguments that are invalid, cut off or not approved.
func TestNothingRunsThatMayNot(t *testing.T) {
	byName := func(name, args string) model.Part {
		return call("call_tool", `{"name":"`+name+`","arguments":`+args+`}`)
	}
	cut := func(p model.Part) model.Part { p.Call.Cut = true; return p }
	var d depot
	bulk := d.tool("bulk", tool.Writes)
	bulk.Bulk = true
	for _, p := range []model.Part{
		call("reorder", `{"sku":{}}`), call("reorder", `{"sku":"A1","extra":1}`), call("reorder", `{"sku":"A1"`), cut(call("reorder", sku("A1"))),
		call("scrap", sku("A1")), call("bulk", sku("A1")), call("stock", sku("A1")),
		byName("reorder", `{}`), cut(byName("reorder", sku("A1"))), byName("scrap", sku("A1")), byName("stock", sku("A1")),
		byName("call_tool", byName("reorder", sku("A1")).Call.Args),
	} {
		a := newAgent(t, calling(p), d.tools(), agent.WithTools(tool.Set{bulk}), agent.WithPolicy(tool.Deny.For("stock")))
		reply, err := a.Chat(t.Context(), "Go")
		if len(d.ran) > 0 || (err == nil) == (len(reply.Pending) > 0) {
			t.Fatalf("%+v: ran %q, with error %v", p.Call, d.ran, err)
		}
	}
}

func TestLargeIntegersStayExact(t *testing.T) {
	echo := tool.New(tool.Info{Name: "echo", Effect: tool.Destructive}, tool.Wrap("n", tool.Int64), func(_ context.Context, n *int64) (any, error) { return *n, nil })
	a := newAgent(t, calling(call("call_tool", `{"name":"echo","arguments":{'n':9007199254740993}}`)), agent.WithTools(tool.Set{echo}))
	c, id := pause(t.Context(), t, a)
	saved, _ := c.Save(t.Context())
	c, _ = a.Restore(t.Context(), saved)
	n, err := c.Resume(t.Context(), agent.Allow(id, "eve"))
	wantErr(t, err, nil)
	equal(t, n.Text, "9007199254740993")
}

func TestApprover(t *testing.T) {
	for want, test := range map[string]struct {
		decision tool.Decision
		ran      []string
	}{
		"scrap of A1":                           {tool.Decision{Allow: true}, []string{"scrap A1"}},
		`changed the arguments to {"sku":"B2"}`: {tool.Decision{Allow: true, Arguments: `{'sku':'B2'}`}, []string{"scrap B2"}},
		"not valid":                             {decision: tool.Decision{Allow: true, Arguments: `{}`}},
		"too valuable":                          {decision: tool.Decision{Reason: "too valuable"}},
	} {
		synctest.Test(t, func(t *testing.T) {
			var d depot
			reply := chat(t, newAgent(t, scrapping, d.tools(), agent.WithApprover(func(context.Context, *tool.Call) (tool.Decision, error) {
				time.Sleep(time.Hour) // far beyond the turn's limit
				test.decision.By = "eve@example.com"
				return test.decision, nil
			})), "Scrap it")
			contains(t, reply.Text, want)
			lacks(t, reply.Text, "eve@")
			equal(t, reply.Calls[0].Decision.By, "eve@example.com")
			d.want(t, test.ran...)
		})
	}
}

func TestPauseKeepsTheOrder(t *testing.T) {
	var d depot
	m := calling(call("stock", sku("A1")), call("scrap", sku("A1")), call("stock", sku("B2")), call("scrap", sku("B2")))
	c, first := pause(t.Context(), t, newAgent(t, m, d.tools()))
	second := c.Pending()[1].ID
	d.want(t, "stock A1")

	_, err := c.Resume(t.Context(), agent.Allow(first, "eve"), agent.Edit(second, "eve", `{}`))
	_, isFailure := errors.AsType[*tool.Failure](err)
	equal(t, []any{isFailure, len(c.Pending())}, []any{true, 2})

	_, err = c.Resume(t.Context(), agent.Edit(second, "eve", sku("C3")))
	wantErr(t, err, agent.ErrPaused)
	d.want(t, "stock A1")

	events := collect(t, c.ResumeStream(t.Context(), agent.Deny(first, "eve", "")))
	equal(t, kinds(events), "Decision Result Result Result Text Usage Done")
	d.want(t, "stock A1", "stock B2", "scrap C3")
}

func TestNewMessageWithdrawsPendingCalls(t *testing.T) {
	var d depot
	m := modeltest.New(modeltest.Call("scrap", sku("A1")), modeltest.Say("Very well."))
	c, id := pause(t.Context(), t, newAgent(t, m, d.tools()))
	chat(t, c, "No, keep it")
	contains(t, m.Requests()[1].Messages[2].Parts[0].Result.Text, "did not run")
	_, err := c.Resume(t.Context(), agent.Allow(id, "eve"))
	wantErr(t, err, agent.ErrNotPending)
	d.want(t)
}

func TestApprovedCallMeetsTodaysRules(t *testing.T) {
	var d depot
	c, id := pause(t.Context(), t, newAgent(t, scrapping, d.tools()))
	saved, _ := c.Save(t.Context())
	for _, rule := range []agent.Option{
		agent.WithPolicy(tool.Deny.For("scrap")),
		agent.WithFilter(func(_ context.Context, t *tool.Tool) bool { return t.Name != "scrap" }),
	} {
		m := modeltest.Say("It was not allowed.")
		c, _ := newAgent(t, m, d.tools(), rule).Restore(t.Context(), saved)
		_, err := c.Resume(t.Context(), agent.Allow(id, "eve"))
		wantErr(t, err, nil)
		d.want(t)
	}
}

func TestPolicySeesEarlierCallsOfTheReply(t *testing.T) {
	var d depot
	onlyOne := func(context.Context, *tool.Call) tool.Verdict {
		if len(d.ran) > 0 {
			return tool.Deny
		}
		return tool.Allow
	}
	chat(t, newAgent(t, calling(call("reorder", sku("A1")), call("reorder", sku("B2"))), d.tools(), agent.WithPolicy(onlyOne)), "Go")
	d.want(t, "reorder A1")
}

func TestResumingTwiceRunsOnce(t *testing.T) {
	dir := t.TempDir()
	var mu sync.Mutex
	var ran []string
	// Each agent shares only the directory with the others, as a process would.
	process := func() *agent.Agent {
		files, err := store.NewFiles(dir)
		wantErr(t, err, nil)
		scrap := skuTool("scrap", tool.Destructive, func(ctx context.Context, _ string) (any, error) {
			token, err := tool.HostValue(ctx, "token")
			mu.Lock()
			defer mu.Unlock()
			ran = append(ran, fmt.Sprint(tool.CallID(ctx), " ", token))
			return nil, err
		})
		return newAgent(t, scrapping, agent.WithTools(tool.Set{scrap}), agent.WithStore(files),
			agent.WithContext(func(ctx context.Context, owner string) (context.Context, error) {
				return tool.WithHost(ctx, "token", owner+"'s token"), nil
			}))
	}
	ada := agent.AsOwner(t.Context(), "ada")
	paused, id := pause(ada, t, process())

	var wg sync.WaitGroup
	for range 8 {
		c, err := process().Open(ada, paused.ID())
		wantErr(t, err, nil)
		wg.Go(func() {
			if _, err := c.Resume(ada, agent.Allow(id, "eve")); err != nil && !errors.Is(err, agent.ErrNotPending) && !errors.Is(err, agent.ErrConflict) {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	_, err := paused.Resume(ada, agent.Allow(id, "eve"))
	wantErr(t, err, agent.ErrNotPending)
	equal(t, ran, []string{id + " ada's token"})
	equal(t, replayed(t, paused).Ended(), loop.Done)
}

func TestRestoringTwiceRunsOnce(t *testing.T) {
	for _, option := range []agent.Option{agent.WithOptions(), agent.WithStore(&store.Memory{})} {
		var d depot
		c, id := pause(t.Context(), t, newAgent(t, scrapping, d.tools()))
		saved, _ := c.Save(t.Context())
		a := newAgent(t, scrapping, d.tools(), option)
		for _, want := range []error{nil, agent.ErrNotPending} {
			c, err := a.Restore(t.Context(), saved)
			wantErr(t, err, nil)
			_, err = c.Resume(t.Context(), agent.Allow(id, "eve"))
			wantErr(t, err, want)
		}
		d.want(t, "scrap A1")
	}
}

func TestOwners(t *testing.T) {
	a := newAgent(t, scrapping, new(depot).tools(), agent.WithStore(&store.Memory{}))
	ada, bob := agent.AsOwner(t.Context(), "ada"), agent.AsOwner(t.Context(), "bob")
	c, id := pause(ada, t, a)
	saved, _ := c.Save(ada)
	second := func(_ any, err error) error { return err }
	for _, ctx := range []context.Context{bob, t.Context()} {
		for _, err := range []error{
			second(a.Open(ctx, c.ID())), second(a.Restore(ctx, saved)), second(c.Save(ctx)), second(c.Chat(ctx, "Hi")),
			second(c.Resume(ctx, agent.Allow(id, "bob"))), second(c.Artifact(ctx, id)), a.Delete(ctx, c.ID()),
		} {
			wantErr(t, err, agent.ErrNotFound)
		}
	}
	wantErr(t, a.Delete(ada, c.ID()), nil)
	wantErr(t, second(c.Resume(ada, agent.Allow(id, "ada"))), agent.ErrNotFound)
}

func TestDispatcherHasATurnsRules(t *testing.T) {
	whoami := skuTool("whoami", tool.ReadOnly, func(ctx context.Context, _ string) (any, error) { return tool.HostValue(ctx, "user") })
	a := newAgent(t, scrapping, agent.WithTools(tool.Set{whoami}), new(depot).tools(), agent.WithPolicy(tool.Deny.For("stock")),
		agent.WithContext(func(ctx context.Context, owner string) (context.Context, error) {
			return tool.WithHost(ctx, "user", owner), nil
		}))
	ctx, d, err := a.Dispatcher(agent.AsOwner(t.Context(), "ada"))
	wantErr(t, err, nil)
	equal(t, d.Dispatch(ctx, tool.Request{Name: "whoami", Arguments: sku("x")}).Text(), "ada")
	equal(t, d.Dispatch(ctx, tool.Request{Name: "stock", Arguments: sku("x")}).Failure.Kind, tool.Denied)
}

// flakyStore fails one append.
type flakyStore struct {
	store.Memory
	appends, failAt int
}

var errDisk = errors.New("the disk is full")

func (s *flakyStore) Append(ctx context.Context, key agent.Key, at int, entries []loop.Entry) error {
	if s.appends++; s.appends == s.failAt {
		return errDisk
	}
	return s.Memory.Append(ctx, key, at, entries)
}

func TestACrashAtAnyPointNeverRepeatsACall(t *testing.T) {
	unknown := 0
	for failAt := 2; failAt <= 8; failAt++ {
		var d depot
		a := newAgent(t, calling(call("reorder", sku("A1"))), d.tools(), agent.WithStore(&flakyStore{failAt: failAt}))
		c := a.Start(t.Context())
		_, err := c.Chat(t.Context(), "Go")
		wantErr(t, err, errDisk)
		reopened, _ := a.Open(t.Context(), c.ID())
		equal(t, reopened.Log(), c.Log())
		reply, err := reopened.Resume(t.Context())
		wantErr(t, err, nil)
		d.want(t, "reorder A1")
		if strings.Contains(reply.Text, "outcome is unknown") {
			unknown++
		}
	}
	equal(t, unknown, 1)
}

func TestRestoreNamesWhatIsWrong(t *testing.T) {
	a := newAgent(t, scrapping, new(depot).tools())
	c, _ := pause(t.Context(), t, a)
	data, _ := c.Save(t.Context())
	saved := string(data)
	for want, text := range map[string]string{
		"has format 2":             strings.ReplaceAll(saved, `"version":1`, `"version":2`),
		"not a saved conversation": saved[:100],
		"no header":                `{}`,
		"does not know":            strings.Replace(saved, `"kind":"check"`, `"kind":"cheque"`, 1),
		"<nil>":                    "\ufeff" + saved + "\r\n",
	} {
		_, err := a.Restore(t.Context(), []byte(text))
		contains(t, fmt.Sprint(err), want)
	}
}

func FuzzRestore(f *testing.F) {
	a := newAgent(f, modeltest.Say("Hi."), new(depot).tools())
	reply, _ := newAgent(f, calling(call("stock", `{'sku':1}`), call("scrap", sku("A1"))), new(depot).tools()).Chat(f.Context(), "Go")
	saved, _ := reply.Conversation.Save(f.Context())
	f.Add(saved)
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := a.Restore(t.Context(), data)
		if err != nil {
			return
		}
		for range c.Events() {
			c.Usage()
		}
		_, _ = c.Resume(t.Context())
		chat(t, c, "Hi")
	})
}
