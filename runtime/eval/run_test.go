package eval_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentica-go/agentica/examples/shop"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/eval"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/store"
	"github.com/agentica-go/agentica/runtime/tool"
)

const anySearch = "- {name: a, user: Hi, expect: {call: search}}\n"

func TestWritesRunOnlyWhenAsked(t *testing.T) {
	for live, want := range map[string]string{"search": "1 false", "buy": "2 false", "*": "2 true"} {
		books, saved := shop.New(), &store.Memory{}
		var a *agent.Agent
		report := run(t, "- {name: a, user: Hi, expect: {all_of: [{call: buy}, {call: refund}]}}", eval.Options{Live: []string{live}},
			eval.Subject{New: func(_ context.Context, options ...agent.Option) (_ *agent.Agent, err error) {
				m := modeltest.New(calls(`buy {"book_id":3}`, `refund {"order_id":1042}`)...)
				own := agent.WithOptions(agent.WithTools(shop.ShopTools(books)), agent.WithStore(saved), agent.WithPolicy(tool.Allow.For("*")))
				if a, err = agent.New(m, own); err != nil {
					return nil, err
				}
				return agent.New(m, own, agent.WithOptions(options...))
			}})
		orders := books.Orders(shop.Customer{User: "ada"})
		equal(t, "orders, and whether the first is refunded, with live "+live, fmt.Sprint(len(orders), orders[0].Refunded), want)
		equal(t, "verdict", report.Check(), nil)
		equal(t, "simulated", report.Results[0].Trials[0].Turns[0].Steps[1].Call.Simulated, live != "*")
		conversations, err := a.List(t.Context())
		equal(t, "conversations saved", fmt.Sprint(len(conversations), err), "0 <nil>")
	}
}

func TestReadsThatNeedApprovalDoNotRun(t *testing.T) {
	guarded := shopOn("", func() model.Model { return modeltest.New(calls(`search {}`)...) }, agent.WithPolicy(tool.Ask.For("search")))
	has(t, run(t, anySearch, eval.Options{}, guarded).Results[0].Trials[0].Transcript(), "ok       Done.")
}

func TestResultsStandInForTools(t *testing.T) {
	report := run(t, "- {name: a, user: Hi, expect: {call: search}, results: {search: [{id: 9007199254740993}]}}", eval.Options{}, scripted("", calls(`search {}`)...))
	has(t, report.Results[0].Trials[0].Transcript(), `[{"id":9007199254740993}]`)
}

func TestRefusals(t *testing.T) {
	careless := eval.Subject{New: func(context.Context, ...agent.Option) (*agent.Agent, error) { return agent.New(modeltest.New()) }}
	_, err := eval.Run(t.Context(), suite(t, anySearch), eval.Options{}, careless)
	has(t, err, "must pass its options")
	for want, o := range map[string]eval.Options{
		"a rate up to 1": {Threshold: 90}, "repeats": {Repeat: -1}, "not both": {Record: "a", Replay: "b"}, `"by" is to run live`: {Live: []string{"by"}},
	} {
		_, err := eval.Run(t.Context(), suite(t, anySearch), o, scripted(""))
		has(t, err, want)
	}
}

func TestConcurrencyAndTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := modeltest.Step(func(ctx context.Context, req *model.Request) (*model.Response, error) {
			time.Sleep(time.Second)
			return modeltest.Say("Hello.").WithUsage(model.Usage{Input: 10, Output: 2})(ctx, req)
		})
		start, told := time.Now(), 0
		result := run(t, "- {name: a, user: Hi, forbid: buy}", eval.Options{Repeat: 12, Parallel: 3, Progress: func(_ *eval.Trial, done, total int) {
			told++
			equal(t, "progress", fmt.Sprint(done, total), fmt.Sprint(told, 12))
		}}, scripted("", slow)).Results[0]
		equal(t, "time in all", time.Since(start), 4*time.Second)
		equal(t, "time of a run", result.MedianSeconds, 1)
		equal(t, "tokens", result.Usage, model.Usage{Input: 120, Output: 24})
	})
}

func TestTroubleIsNotAFinding(t *testing.T) {
	down := run(t, anySearch, eval.Options{}, scripted("", modeltest.Fail(model.ErrUnavailable)))
	if err := down.Check(); err == nil || errors.Is(err, eval.ErrBelowThreshold) {
		t.Errorf("got %v", err)
	}
	has(t, written(t, down.WriteJUnit), `errors="1"`, "<error ")

	var asked atomic.Int32
	expiring := modeltest.Step(func(ctx context.Context, req *model.Request) (*model.Response, error) {
		if asked.Add(1) > 2 {
			return nil, model.ErrAuth
		}
		return modeltest.Say("Hello.")(ctx, req)
	})
	report, err := eval.Run(t.Context(), suite(t, anySearch), eval.Options{Repeat: 50, Parallel: 1}, scripted("", expiring))
	equal(t, "the error is the provider's", errors.Is(err, model.ErrAuth), true)
	equal(t, "requests", asked.Load(), 3)
	has(t, report.Check(), "48 runs undone")
	has(t, written(t, report.WriteJUnit), "48 runs undone")
}

func TestSelectionOnly(t *testing.T) {
	never := func() model.Model { return modeltest.Fail(errors.New("the model was asked")) }
	report := run(t, `
- {name: found, user: Return the money for my order, expect: {any_of: [{call: refund, args: {order_id: 1}}, {call: buy}]}}
- {name: missed, user: Return the money for my order, expect: {call: search}}
- {name: left out, user: Hi, forbid: buy}
`, eval.Options{SelectionOnly: true}, shopOn("", never, agent.WithStages(agent.Select{Always: true, Limit: 1})))
	result := report.Results[0]
	equal(t, "passed, runs and tokens", fmt.Sprint(result.Passed, result.Runs, result.Usage.Total()), "1 2 0")
	has(t, result.Trials[1].Transcript(), "offered  refund\n", "do not allow search")
}

func TestReplay(t *testing.T) {
	const scenarios = "- {name: a/../b, user: Hi, expect: {in_order: [{call: long}, {call: buy, args: {quantity: 2}}]}, answer: {contains: done}}"
	var ran atomic.Int32
	tools := append(shop.ShopTools(shop.New()), tool.New(tool.Info{Name: "long"}, tool.NoArguments, func(context.Context, *struct{}) (any, error) {
		return strings.Repeat(fmt.Sprint(ran.Add(1)), 20_000), nil
	}))
	readOn := modeltest.Step(func(ctx context.Context, req *model.Request) (*model.Response, error) {
		args := regexp.MustCompile(`\{"id".*?\}`).FindString(req.Messages[len(req.Messages)-1].Parts[0].Result.Text)
		return modeltest.Call("read_result", args)(ctx, req) // the id is new on each run
	})
	steps := slices.Insert(calls(`long {}`, `buy {"book_id":3,"quantity":9}`, `buy {"book_id":3,"quantity":2}`, `refund {"order_id":"x"}`), 1, readOn)
	subject := func(m model.Model, premise string) eval.Subject {
		return eval.Subject{New: func(_ context.Context, options ...agent.Option) (*agent.Agent, error) {
			return agent.New(eval.Intercept(m), agent.WithTools(tools), agent.WithPremise(premise), agent.WithOptions(options...))
		}}
	}
	dir := t.TempDir()
	recorded := run(t, scenarios, eval.Options{Record: dir, Live: []string{"*"}}, subject(modeltest.New(steps...), "Be brief."))
	equal(t, "passed and retries", fmt.Sprint(recorded.Results[0].Passed, recorded.Results[0].Retries), "1 2")

	standIn, err := eval.Recorded(dir, "")
	if err != nil {
		t.Fatal(err)
	}
	replayed := run(t, scenarios, eval.Options{Replay: dir, Live: []string{"*"}}, subject(standIn, "Be brief."))
	want, _ := json.Marshal(recorded.Results)
	got, _ := json.Marshal(replayed.Results)
	equal(t, "the replay's results", strings.ReplaceAll(string(got), "111", ""), strings.ReplaceAll(string(want), "111", ""))
	equal(t, "runs of the tool", ran.Load(), 1)

	_, err = eval.Run(t.Context(), suite(t, scenarios), eval.Options{Replay: dir}, subject(standIn, "Be wordy."))
	has(t, err, "record it again", "the system text or the tools differ")
	_, err = eval.Run(t.Context(), suite(t, anySearch), eval.Options{Replay: dir}, subject(standIn, "Be brief."))
	has(t, err, "record it first")
}

// A witness is a test whose failure is what we are after.
type witness struct {
	testing.TB
	log, failure string
}

func (w *witness) Log(args ...any)                 { w.log += fmt.Sprint(args...) }
func (w *witness) Logf(format string, args ...any) { w.log += fmt.Sprintf(format, args...) }
func (w *witness) Error(args ...any)               { w.failure = fmt.Sprint(args...) }

func TestTest(t *testing.T) {
	for threshold, want := range map[float64]string{0.05: "", 0: "idle passed 3 of 44 runs, below the threshold of 100%"} {
		w := &witness{TB: t}
		eval.Test(t.Context(), w, "testdata/shop.yaml", eval.Options{Threshold: threshold}, scripted("idle", calls()...))
		equal(t, "failure", w.failure, want)
		has(t, w.log, "user     Refund order 1042", "3/44")
	}
}
