package agent_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/tool"
)

func TestPrompts(t *testing.T) {
	system := func(option agent.Option) string {
		m := modeltest.New(modeltest.Say("Hi."))
		chat(t, newAgent(t, m, option), "Hi")
		equal(t, toolNames(m.Requests()[0]), "")
		return m.Requests()[0].System
	}
	contains(t, system(agent.WithPremise("You run a depot.")), "Feedback wins", "You run a depot.")
	equal(t, system(agent.WithSystemPrompt("Only this.")), "Only this.")
}

func TestNewRefuses(t *testing.T) {
	var d depot
	for want, options := range map[string][]agent.Option{
		"use one of them":     {agent.WithPremise("a"), agent.WithSystemPrompt("b")},
		"two tools are named": {d.tools(), d.tools()},
		"there is a registry": {d.tools(), agent.WithRegistry(&tool.Registry{})},
		"a tool of its own":   {agent.WithTools(tool.Set{d.tool("call_tool", tool.Writes)})},
	} {
		_, err := agent.New(modeltest.Say(""), options...)
		contains(t, fmt.Sprint(err), want)
	}
}

func TestEvents(t *testing.T) {
	var d depot
	m := modeltest.New(
		modeltest.Reply(model.Part{Kind: model.KindReasoning, Text: "Let me see."}, call("stock", `{"skew":1}`)),
		modeltest.Call("stock", `{'sku': 'A1',}`), modeltest.Say("There are seven."))
	c := newAgent(t, m, d.tools()).Start(t.Context())
	events := collect(t, c.Stream(t.Context(), "A1?", agent.Attach(model.Image("image/png", []byte("png")))))
	const want = "Input Reasoning Usage Call Feedback Usage Call Result Text Usage"
	equal(t, kinds(events), want+" Done")
	equal(t, textOf(events), "There are seven.")
	equal(t, kinds(slices.Collect(c.Events())), want)

	history := m.Requests()[2].Messages
	equal(t, history[0].Parts[1].Kind, model.KindImage)
	equal(t, history[3].Parts[0].Call.Args, sku("A1")) // replayed as mended
}

func TestAbandonedStream(t *testing.T) {
	for stopAt := range 10 {
		synctest.Test(t, func(t *testing.T) { // which fails if a goroutine is left
			slow := skuTool("stock", tool.ReadOnly, func(ctx context.Context, sku string) (any, error) {
				if sku == "B2" {
					select {
					case <-ctx.Done():
					case <-time.After(time.Second):
					}
				}
				return sku, ctx.Err()
			})
			m := modeltest.Step(func(ctx context.Context, req *model.Request) (*model.Response, error) {
				if req.Messages[len(req.Messages)-1].Text() == "Both?" {
					return modeltest.Reply(model.Text("One moment."), call("stock", sku("A1")), call("stock", sku("B2")))(ctx, req)
				}
				return modeltest.Say("Both are in stock.")(ctx, req)
			})
			c := newAgent(t, m, agent.WithTools(tool.Set{slow})).Start(t.Context())
			seen := 0
			for _, err := range c.Stream(t.Context(), "Both?") {
				wantErr(t, err, nil)
				if seen++; seen > stopAt {
					break
				}
			}
			state := replayed(t, c)
			equal(t, state.Ended(), loop.Interrupted)
			equal(t, slices.Contains(statuses(state.Calls()), ""), false)
			chat(t, c, "Go on")
		})
	}
}

func replayed(t *testing.T, c *agent.Conversation) *loop.State {
	t.Helper()
	var state loop.State
	if err := state.Append(c.Log()...); err != nil {
		t.Fatal(err)
	}
	return &state
}

func TestReadsRunTogetherAndWritesInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		took := func(context.Context, string) (any, error) {
			time.Sleep(time.Second)
			return time.Since(start).Seconds(), nil
		}
		read, write := call("read", sku("x")), call("write", sku("x"))
		m := modeltest.New(modeltest.Reply(read, read, read, write, write, read), modeltest.Say("Done."))
		reply := chat(t, newAgent(t, m, agent.WithLimits(agent.Limits{Parallel: 2}),
			agent.WithTools(tool.Set{skuTool("read", tool.ReadOnly, took), skuTool("write", tool.Writes, took)})), "Go")
		var finished []string
		for _, c := range reply.Calls {
			finished = append(finished, c.Result.Text)
		}
		equal(t, finished, []string{"1", "1", "2", "3", "4", "5"})
	})
}

// Promise 5: secrets stay with the host.
func TestEveryFailureHasOneResultAndNoSecret(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		errMapped := errors.New("row 17 of SECRET_table")
		failing := skuTool("do", tool.ReadOnly, func(ctx context.Context, how string) (any, error) {
			token, _ := tool.HostValue(ctx, "token")
			switch how {
			case "panic":
				panic("SECRET")
			case "file":
				return nil, fmt.Errorf("loading: %w", &fs.PathError{Op: "open", Path: "/srv/SECRET", Err: fs.ErrNotExist})
			case "mapped":
				return nil, errMapped
			case "hang":
				<-ctx.Done()
				return nil, ctx.Err()
			}
			return nil, fmt.Errorf("no stock for %v", token)
		})
		var parts []model.Part
		for _, how := range []string{"plain", "panic", "file", "mapped", "hang"} {
			parts = append(parts, call("do", sku(how)))
		}
		var logged strings.Builder
		var events []agent.Event
		m := modeltest.New(modeltest.Reply(parts...), modeltest.Say("Sorry."))
		reply := chat(t, newAgent(t, m, agent.WithTools(tool.Set{failing}),
			agent.WithHost("token", func(context.Context) (any, error) { return "SECRET-token", nil }),
			agent.WithLogger(slog.New(slog.NewTextHandler(&logged, nil))),
			agent.WithDispatcher(tool.Dispatcher{MapError: func(_ context.Context, err error) error {
				if errors.Is(err, errMapped) {
					return errors.New("not in the catalogue")
				}
				return nil
			}})), "Go", agent.OnEvent(func(e agent.Event) { events = append(events, e) }))

		results := m.Requests()[1].Messages[2].Parts
		equal(t, len(results), 5)
		for i, want := range []string{"no stock for", "internal error", "internal error", "not in the catalogue", "ran out of time"} {
			contains(t, results[i].Result.Text, want)
			equal(t, results[i].Result.IsError, true)
		}
		_, id, _ := strings.Cut(strings.TrimSuffix(results[2].Result.Text, ")."), "(id ")
		contains(t, logged.String(), "id="+id, "/srv/SECRET")
		saved, _ := reply.Conversation.Save(t.Context())
		lacks(t, string(saved)+jsonOf(t, events)+jsonOf(t, m.Requests()), "SECRET", "goroutine")
	})
}

func TestFatalError(t *testing.T) {
	var d depot
	cause := errors.New("the ledger is corrupt")
	fatal := skuTool("audit", tool.Writes, func(context.Context, string) (any, error) { return nil, tool.Fatal(cause) })
	m := modeltest.New(modeltest.Reply(call("audit", sku("A1")), call("reorder", sku("A1"))))
	reply, err := newAgent(t, m, d.tools(), agent.WithTools(tool.Set{fatal})).Chat(t.Context(), "Go")
	wantErr(t, err, agent.ErrFatal)
	wantErr(t, err, cause)
	equal(t, statuses(reply.Calls), []loop.Status{loop.Failed, loop.Skipped})
	d.want(t)
}

// Promise 6: everything is bounded by default.
func TestLimits(t *testing.T) {
	good := modeltest.Call("stock", sku("A1"))
	slow := modeltest.Step(func(ctx context.Context, req *model.Request) (*model.Response, error) {
		select {
		case <-time.After(4 * time.Minute):
			return good(ctx, req)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	})
	for name, test := range map[string]struct {
		model  model.Model
		limits agent.Limits
		want   error
		calls  int
	}{
		"rounds":    {model: good, want: agent.ErrRounds, calls: 25},
		"failures":  {model: modeltest.Call("stock", `{}`), want: agent.ErrFailures, calls: 5},
		"malformed": {model: modeltest.Reply().WithStop(model.StopMalformed), want: agent.ErrFailures},
		"paused":    {model: modeltest.Say("more").WithStop(model.StopPaused), want: agent.ErrRounds},
		"depth":     {model: modeltest.Call("stock", `{"sku":`+strings.Repeat("[", 1000)), want: agent.ErrFailures, calls: 5},
		"time":      {model: slow, want: agent.ErrTimeLimit, calls: 2},
		"budget":    {good.WithUsage(model.Usage{Input: 400}), agent.Limits{Tokens: 1000}, agent.ErrBudget, 3},
		"uncounted": {good, agent.Limits{Tokens: 10}, agent.ErrBudget, 1},
		"refused":   {model: good.WithStop(model.StopRefused), want: agent.ErrRefused, calls: 1},
		"truncated": {model: modeltest.Say("There are").WithStop(model.StopLength), want: agent.ErrTruncated},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				reply, err := newAgent(t, test.model, new(depot).tools(), agent.WithLimits(test.limits)).Chat(t.Context(), "Go")
				wantErr(t, err, test.want)
				stopped, _ := errors.AsType[*agent.Error](err)
				equal(t, stopped.Reply, reply)
				equal(t, len(reply.Calls), test.calls)
				equal(t, slices.Contains(statuses(reply.Calls), ""), false)
			})
		})
	}
}

func TestCallsOfOneReplyAreBounded(t *testing.T) {
	var d depot
	m := modeltest.New(modeltest.Reply(slices.Repeat([]model.Part{call("stock", sku("A1"))}, 5000)...), modeltest.Say("Done."))
	reply := chat(t, newAgent(t, m, d.tools(), agent.WithLimits(agent.Limits{Context: -1})), "Go")
	equal(t, len(d.ran), 128)
	contains(t, reply.Calls[4999].Result.Text, "at most 128 calls")
}

func TestResumeAfterAFailure(t *testing.T) {
	var d depot
	m := modeltest.New(modeltest.Call("reorder", sku("A1")), modeltest.Fail(&model.Error{Kind: model.ErrRateLimited}), modeltest.Say("Ordered."))
	reply, err := newAgent(t, m, d.tools()).Chat(t.Context(), "Go")
	wantErr(t, err, model.ErrRateLimited)
	for range 2 {
		reply, err = reply.Conversation.Resume(t.Context())
		wantErr(t, err, nil)
		equal(t, reply.Text, "Ordered.")
	}
	d.want(t, "reorder A1")
}

func TestRefusedInputDoesNotSpoilTheConversation(t *testing.T) {
	photo := skuTool("photo", tool.ReadOnly, func(context.Context, string) (any, error) {
		return tool.Output{Value: "a photo", Media: []tool.Media{{Type: "image/png", Data: []byte("png")}}}, nil
	})
	textOnly := modeltest.Step(func(ctx context.Context, req *model.Request) (*model.Response, error) {
		if strings.Contains(jsonOf(t, req), `"media"`) {
			return nil, &model.Error{Kind: model.ErrUnsupported}
		}
		if req.Messages[len(req.Messages)-1].Text() == "Show me" {
			return modeltest.Call("photo", sku("A1"))(ctx, req)
		}
		return modeltest.Say("Hello.")(ctx, req)
	})
	c := newAgent(t, textOnly, agent.WithTools(tool.Set{photo})).Start(t.Context())
	_, err := c.Chat(t.Context(), "Listen", agent.Attach(model.Audio("audio/wav", []byte("wav"))))
	wantErr(t, err, model.ErrUnsupported)
	_, err = c.Chat(t.Context(), "Show me")
	wantErr(t, err, model.ErrUnsupported)
	equal(t, chat(t, c, "Hi").Text, "Hello.")
}

func TestLargeResultIsPaged(t *testing.T) {
	rows := make([]map[string]string, 3000)
	for i := range rows {
		rows[i] = map[string]string{"name": "語 " + strconv.Itoa(i)}
	}
	whole := jsonOf(t, rows)
	dump := skuTool("dump", tool.ReadOnly, func(context.Context, string) (any, error) { return rows, nil })
	var id, read, digest string
	reader := modeltest.Step(func(ctx context.Context, req *model.Request) (*model.Response, error) {
		last := req.Messages[len(req.Messages)-1].Parts[0]
		switch {
		case last.Text == "Find it":
			return modeltest.Call("read_result", `{"id":"`+id+`","find":"語 2500"}`)(ctx, req)
		case last.Result == nil:
			return modeltest.Call("dump", sku("all"))(ctx, req)
		case len(last.Result.Text) > 16<<10:
			t.Errorf("the model was given %d bytes", len(last.Result.Text))
		case id == "":
			digest = last.Result.Text
			_, id, _ = strings.Cut(digest, `{"id":"`)
			id, _, _ = strings.Cut(id, `"`)
		case read == whole || last.Result.IsError:
			return modeltest.Say(last.Result.Text)(ctx, req)
		default:
			if read += last.Result.Text[:strings.LastIndex(last.Result.Text, "\n[Bytes")]; read == whole {
				return modeltest.Say("Read.")(ctx, req)
			}
		}
		return modeltest.Call("read_result", fmt.Sprintf(`{"id":%q,"offset":%d}`, id, len(read)))(ctx, req)
	})
	a := newAgent(t, reader, agent.WithTools(tool.Set{dump}))
	reply := chat(t, a, "Dump")
	equal(t, reply.Text, "Read.")
	contains(t, digest, `3000 items, the first {name: "語 0"}`)

	saved, _ := reply.Conversation.Save(t.Context())
	restored, err := a.Restore(t.Context(), saved)
	wantErr(t, err, nil)
	contains(t, chat(t, restored, "Find it").Text[:300], "語 2500")
	contains(t, chat(t, a, "Find it").Text, "No result with the id") // in another conversation
}

func TestUsage(t *testing.T) {
	var d depot
	other := d.tool("weather", tool.ReadOnly)
	other.Set = "sky"
	m := modeltest.New(
		modeltest.Reply(call("stock", sku("A1")), call("stock", `{}`), call("weather", sku("x"))).WithUsage(model.Usage{Input: 90, Output: 9}),
		modeltest.Say("Done.").WithUsage(model.Usage{Input: 120, Output: 2}), modeltest.Say("Bye.").WithUsage(model.Usage{Input: 130}))
	reply := chat(t, newAgent(t, m, d.tools(), agent.WithTools(tool.Set{other})), "Go")
	chat(t, reply.Conversation, "Bye")
	u := reply.Usage()
	equal(t, u.Stages, map[loop.Stage]model.Usage{loop.StageCall: {Input: 210, Output: 11}})
	equal(t, []int{u.Requests, u.Sets["depot"].Calls, u.Sets["depot"].Failures, u.Sets["sky"].ResultBytes}, []int{2, 2, 1, len("weather of x")})
	equal(t, u.Sets["depot"].Usage, model.Usage{Input: 60, Output: 6})
	equal(t, reply.Conversation.Usage().Total(), 351)
}

func TestOneTurnAtATime(t *testing.T) {
	var c *agent.Conversation
	var once sync.Once
	c = newAgent(t, modeltest.Say("Hi.")).Start(t.Context())
	chat(t, c, "Hi", agent.OnEvent(func(agent.Event) {
		once.Do(func() {
			_, err := c.Chat(t.Context(), "Again")
			wantErr(t, err, agent.ErrBusy)
		})
	}))
}
