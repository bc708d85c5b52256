package temporal_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/store"
	"github.com/agentica-go/agentica/runtime/temporal"
)

// A rig runs the workflow that a client asked for in Temporal's test environment.
type rig struct {
	client.Client
	store.Memory
	t            *testing.T
	agent        *agent.Agent
	driver       *temporal.Driver
	conversation *temporal.Conversation

	workflow, signal string
	input, signalled any
	// lose is the number of results that each tool's calls fail to save.
	lose int
	// dead is the attempt that last lost one, and that saves nothing more.
	dead string

	mu  sync.Mutex
	ran map[string]int
}

func newRig(t *testing.T, m modeltest.Step, config temporal.Config, options ...agent.Option) *rig {
	r := &rig{t: t, ran: map[string]int{}}
	r.agent = newShop(r, m, func(_ context.Context, name, order string) (any, error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.ran[name]++
		return name + " " + order, nil
	}, options...)
	config.TaskQueue = "shop"
	r.driver = must(temporal.New(r, r.agent, config))
	r.conversation = r.driver.Start(t.Context())
	return r
}

func (r *rig) SignalWithStartWorkflow(_ context.Context, _, signal string, arg any, _ client.StartWorkflowOptions, name any, args ...any) (client.WorkflowRun, error) {
	r.workflow, r.input, r.signal, r.signalled = name.(string), args[0], signal, arg
	return nil, nil
}

// Append loses results, which to the next attempt looks like a worker that died in a call.
func (r *rig) Append(ctx context.Context, key agent.Key, at int, entries []loop.Entry) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if activity.IsActivity(ctx) {
		info := activity.GetInfo(ctx)
		attempt := fmt.Sprint(info.ActivityID, "/", info.Attempt)
		if result, ok := entries[0].Fact.(*loop.Result); ok && result.Status == loop.OK {
			if name, _, _ := strings.Cut(strings.Trim(result.Text, `"`), " "); r.lose > 0 && r.ran[name] <= r.lose {
				r.dead = attempt
			}
		}
		if attempt == r.dead {
			return errors.New("the worker is lost")
		}
	}
	return r.Memory.Append(ctx, key, at, entries)
}

func (r *rig) send(text string) {
	if err := r.conversation.Send(r.t.Context(), text); err != nil {
		r.t.Error(err)
	}
}

// run executes the workflow to its end, and returns the number of its runs. If the
// workflow is still there after an hour of its own time, later is called.
func (r *rig) run(later func(*testsuite.TestWorkflowEnvironment)) (runs int) {
	for {
		var suite testsuite.WorkflowTestSuite
		suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
		env := suite.NewTestWorkflowEnvironment().SetTestTimeout(time.Minute)
		r.driver.Register(env)
		env.SetOnActivityStartedListener(func(_ *activity.Info, _ context.Context, args converter.EncodedValues) {
			var arg json.RawMessage
			if err := args.Get(&arg); err != nil || strings.Contains(string(arg), "private") {
				r.t.Errorf("an activity was given %s: %v", arg, err)
			}
		})
		if later != nil {
			env.RegisterDelayedCallback(func() { later(env) }, time.Hour)
		}
		env.ExecuteWorkflow(r.workflow, r.input)
		runs++
		next, ok := errors.AsType[*workflow.ContinueAsNewError](env.GetWorkflowError())
		if !ok {
			if err := env.GetWorkflowError(); err != nil {
				r.t.Fatal(err)
			}
			return runs
		}
		r.input = json.RawMessage(next.Input.Payloads[0].Data)
	}
}

func (r *rig) allow(env *testsuite.TestWorkflowEnvironment) {
	call := must(r.agent.Open(r.t.Context(), r.conversation.ID())).Pending()[0]
	env.UpdateWorkflowNoRejection("decide", "", r.t, map[string]any{"decisions": []agent.Decision{agent.Allow(call.ID, "eve")}})
}

func (r *rig) wantRan(want map[string]int) {
	r.t.Helper()
	if !maps.Equal(r.ran, want) {
		r.t.Errorf("ran %v, want %v", r.ran, want)
	}
}

func TestAnApprovalIsAnUpdateAndSurvivesContinueAsNew(t *testing.T) {
	r := newRig(t, clerk, temporal.Config{RunSteps: 2})
	r.send("look charge refund")
	runs := r.run(func(env *testsuite.TestWorkflowEnvironment) {
		r.wantRan(map[string]int{"look": 1, "charge": 1})
		r.allow(env)
	})
	reply := must(r.conversation.Wait(t.Context()))
	if r.wantRan(map[string]int{"look": 1, "charge": 1, "refund": 1}); runs < 4 || reply.Calls[2].Decision.By != "eve" {
		t.Errorf("%d runs gave %+v", runs, reply)
	}
}

func TestANewMessageWithdrawsAPendingCall(t *testing.T) {
	r := newRig(t, clerk, temporal.Config{})
	r.send("refund")
	r.run(func(env *testsuite.TestWorkflowEnvironment) {
		r.send("look")
		env.SignalWorkflow(r.signal, r.signalled)
	})
	r.wantRan(map[string]int{"look": 1})
}

func TestOnlySafeCallsAreRepeated(t *testing.T) {
	for lose, want := range map[int]map[string]int{
		1:  {"look": 2, "label": 2, "charge": 1},
		99: {"look": 3, "label": 3, "charge": 1},
	} {
		r := newRig(t, clerk, temporal.Config{Attempts: 3})
		r.lose = lose
		r.send("look label charge")
		r.run(nil)
		r.wantRan(want)
		told := strings.Split(must(r.conversation.Wait(t.Context())).Text, "|")
		if strings.Contains(told[0], unknownText) != (lose > 1) || !strings.Contains(told[2], unknownText) {
			t.Errorf("with %d lost, the model was told %q", lose, told)
		}
	}
}

func TestOnlyPassingFailuresOfAModelAreRetried(t *testing.T) {
	for kind, want := range map[error]int{model.ErrUnavailable: 5, model.ErrAuth: 1} {
		asked := 0
		r := newRig(t, func(context.Context, *model.Request) (*model.Response, error) {
			asked++
			return nil, &model.Error{Kind: kind}
		}, temporal.Config{})
		r.send("look")
		r.run(nil)
		if _, err := r.conversation.Wait(t.Context()); err == nil || asked != want {
			t.Errorf("%v: asked %d times, want %d; error %v", kind, asked, want, err)
		}
	}
}

func TestNewNeedsAStore(t *testing.T) {
	_, err := temporal.New(&rig{}, must(agent.New(modeltest.Say("Hi"))), temporal.Config{TaskQueue: "shop"})
	if err == nil || !strings.Contains(err.Error(), "WithStore") {
		t.Errorf("got %v", err)
	}
}
