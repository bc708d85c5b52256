package temporal

import (
	"fmt"
	"slices"
	"strings"
	"time"

	sdk "go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
)

// version is the format of what this package puts in Temporal's history.
const version = 1

// input starts a workflow, or continues it as new.
type input struct {
	Version   int           `json:"version"`
	Key       agent.Key     `json:"key"`
	Heartbeat time.Duration `json:"heartbeat"`
	RunSteps  int           `json:"runSteps"`
	progress
}

// progress is where a conversation stands.
type progress struct {
	Outline loop.Outline `json:"outline"`
	// Paused says that no approver will decide on the calls that wait.
	Paused bool `json:"paused,omitempty"`
	// Spent is what the turn has used of its time limit.
	Spent time.Duration `json:"spent,omitempty"`
	// Failure says why the latest action ended the turn.
	Failure *failure `json:"failure,omitempty"`
}

// A flow is one run of a conversation's workflow.
type flow struct {
	input
	wakes workflow.ReceiveChannel
	// news is a later outline that a client has told of.
	news *loop.Outline
	// abandon cancels the latest action.
	abandon           workflow.CancelFunc
	steps             int
	deciding, leaving bool
}

// converse is the workflow. It lasts while a turn is open.
func converse(ctx workflow.Context, in input) error {
	if in.Version != version {
		// A panic fails only this task, which leaves the workflow to a newer worker.
		panic(fmt.Sprintf("temporal: the workflow has format %d, and this release reads format %d", in.Version, version))
	}
	f := &flow{input: in, wakes: workflow.GetSignalChannel(ctx, wakeSignal), abandon: func() {}}
	if err := f.listen(ctx); err != nil {
		return err
	}
	for {
		f.catchUp()
		var err error
		switch action := f.Outline.Next(); {
		case action.Kind == loop.Idle:
			err = workflow.Await(ctx, func() bool { return f.news != nil || workflow.AllHandlersFinished(ctx) })
			if f.catchUp(); err == nil && !f.Outline.Open && workflow.AllHandlersFinished(ctx) {
				return nil
			}
		case f.long(ctx):
			return f.continueAsNew(ctx)
		case f.Paused:
			err = workflow.Await(ctx, func() bool { return f.news != nil || f.long(ctx) })
		default:
			err = f.perform(ctx, action)
		}
		if err != nil {
			return err
		}
	}
}

func (f *flow) listen(ctx workflow.Context) error {
	// A blocked Receive would take a signal out of the channel, where the workflow
	// looks for it before it ends.
	workflow.Go(ctx, func(ctx workflow.Context) {
		for workflow.Await(ctx, func() bool { return f.wakes.Len() > 0 }) == nil {
			f.drain()
		}
	})
	if err := workflow.SetUpdateHandler(ctx, waitUpdate, f.wait); err != nil {
		return err
	}
	return workflow.SetUpdateHandler(ctx, decideUpdate, f.decide)
}

func (f *flow) drain() {
	for o := (loop.Outline{}); f.wakes.ReceiveAsync(&o); o = (loop.Outline{}) {
		f.hear(o)
	}
}

// hear takes note of an outline, if it is news. If the current turn is over in it,
// the action in progress can no longer be logged, and is cancelled.
func (f *flow) hear(o loop.Outline) {
	if o.Length <= f.Outline.Length || f.news != nil && o.Length <= f.news.Length {
		return
	}
	f.news = &o
	if !o.Open || o.Turn != f.Outline.Turn {
		f.abandon()
	}
}

// catchUp acts on the news. It must not be called during an action, whose calls
// would look lost.
func (f *flow) catchUp() {
	f.drain()
	if f.news != nil && f.news.Length > f.Outline.Length {
		f.advance(progress{Outline: *f.news, Spent: f.Spent})
	}
	f.news = nil
}

func (f *flow) advance(p progress) {
	if !p.Outline.Open || p.Outline.Turn != f.Outline.Turn {
		p.Spent = 0
	}
	f.progress = p
}

// resting reports whether the turn has ended or paused.
func (f *flow) resting() bool { return f.news == nil && (f.Paused || !f.Outline.Open) }

func (f *flow) long(ctx workflow.Context) bool {
	return f.steps >= f.RunSteps || workflow.GetInfo(ctx).GetContinueAsNewSuggested()
}

func (f *flow) continueAsNew(ctx workflow.Context) error {
	f.leaving = true
	if err := workflow.Await(ctx, func() bool { return workflow.AllHandlersFinished(ctx) }); err != nil {
		return err
	}
	f.catchUp()
	return workflow.NewContinueAsNewError(ctx, workflowName, f.input)
}

func (f *flow) perform(ctx workflow.Context, action loop.Action) error {
	name, t := stepActivity, task{Key: f.Key, At: f.Outline.Length, Spent: f.Spent}
	switch action.Kind {
	case loop.Initialize, loop.Cancel, loop.Ask, loop.Describe, loop.Compact:
		name = modelActivity
	case loop.Run:
		name = toolsActivity
		for _, c := range action.Calls {
			t.Calls = append(t.Calls, c.ID)
		}
	}
	f.steps++
	scope, abandon := workflow.WithCancel(ctx)
	f.abandon = abandon
	var p progress
	err := f.execute(scope, name, summary(action), t, &p)
	f.abandon = func() {}
	switch {
	case err == nil:
		f.advance(p)
	case sdk.IsCanceledError(err) && ctx.Err() == nil:
		return nil
	}
	return err
}

// execute runs an activity until it succeeds. That is safe even for tools, since
// each attempt begins by reading in the log what the ones before it did.
func (f *flow) execute(ctx workflow.Context, name, summary string, arg, result any) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:             summary,
		StartToCloseTimeout: 30 * 24 * time.Hour, // the agent has its own limits, and an approver none
		HeartbeatTimeout:    f.Heartbeat,
		RetryPolicy:         &sdk.RetryPolicy{MaximumInterval: time.Minute},
	})
	return workflow.ExecuteActivity(ctx, name, arg).Get(ctx, result)
}

// summary labels an action in Temporal's UI.
func summary(action loop.Action) string {
	words := []string{string(action.Kind)}
	for _, c := range action.Calls {
		if c.Tool != "" && len(words) < 4 && !slices.Contains(words[1:], c.Tool) {
			words = append(words, c.Tool)
		}
	}
	return strings.Join(words, " ")
}

// wait is the update that returns once the turn rests, or the workflow must continue as new.
func (f *flow) wait(ctx workflow.Context, seen loop.Outline) (progress, error) {
	f.hear(seen)
	err := workflow.Await(ctx, func() bool { return f.resting() || f.leaving })
	return f.progress, err
}

// A ruling is a client's decisions, on the log as it saw it.
type ruling struct {
	Seen      loop.Outline     `json:"seen"`
	Decisions []agent.Decision `json:"decisions"`
}

// A receipt answers a ruling. The zero receipt asks for it to be sent again.
type receipt struct {
	Logged  *loop.Outline `json:"logged,omitempty"`
	Refusal *failure      `json:"refusal,omitempty"`
}

// decide is the update that logs decisions. It waits for the turn to rest, since an
// entry in the middle of an action would cost that action its outcome.
func (f *flow) decide(ctx workflow.Context, r ruling) (out receipt, err error) {
	f.hear(r.Seen)
	err = workflow.Await(ctx, func() bool { return f.resting() && !f.deciding || f.leaving })
	if err != nil || f.leaving {
		return out, err
	}
	f.deciding = true
	defer func() { f.deciding = false }()
	err = f.execute(ctx, decideActivity, "decide", decideTask{f.Key, r.Decisions}, &out)
	if out.Logged != nil {
		f.hear(*out.Logged)
	}
	return out, err
}
