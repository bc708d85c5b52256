package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/tool"
)

// A run is the driver of one turn, or of the resumed part of one.
type run struct {
	*Agent
	c     *Conversation
	state *loop.State

	// What the caller asked for: a new message, or else to resume.
	message   *string
	attached  []model.Part
	answer    *answerType
	decisions []Decision
	observers []func(Event)
	given     []Scope
	classes   []tool.Class
	// These hide the agent's, which an option may replace.
	model model.Model
	plan  loop.Plan

	// session is nil without a scope or scripts. With one, calls run under a relay.
	session *session
	relay   *relay
	lineage

	// tools is the agent's dispatcher under the conversation's restrictions.
	tools    *tool.Dispatcher
	prepared []*tool.Call
	fatal    error

	stop     context.CancelCauseFunc
	clock    *time.Timer
	deadline time.Time
}

func (c *Conversation) newRun(options []TurnOption) *run {
	r := &run{Agent: c.agent, c: c, state: &c.state, tools: &c.agent.dispatcher, model: c.agent.model, plan: c.agent.plan}
	if only := c.header.Only; len(only) > 0 {
		r.tools = new(*r.tools)
		r.tools.Filter = both(r.tools.Filter, func(_ context.Context, t *tool.Tool) bool { return meetsAll(t, only) })
	}
	for _, option := range options {
		option(r)
	}
	return r
}

func (r *run) stream(ctx context.Context, yield func(Event, error) bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	listening := true
	r.observers = append(r.observers, func(e Event) {
		if listening && !yield(e, nil) {
			listening = false
			cancel()
		}
	})
	if _, err := r.do(ctx); err != nil && listening {
		yield(nil, err)
	}
}

func (r *run) do(ctx context.Context) (*Reply, error) {
	if err := r.c.admit(ctx); err != nil {
		return nil, err
	}
	if r.model == nil {
		return nil, errNoModel
	}
	if !r.c.busy.CompareAndSwap(false, true) {
		return nil, fmt.Errorf("agent: %w", ErrBusy)
	}
	reply, err := r.exclusively(ctx)
	if err == nil && r.observers != nil {
		r.emit(DoneEvent{reply})
	}
	return reply, err
}

func (r *run) exclusively(ctx context.Context) (*Reply, error) {
	defer r.c.busy.Store(false)
	ctx, err := r.enter(ctx)
	if err != nil {
		return nil, err
	}
	if len(r.turnMiddleware) == 0 {
		return r.turn(ctx)
	}
	next := r.turn
	for _, wrap := range slices.Backward(r.turnMiddleware) {
		inner := next
		next = func(ctx context.Context) (*Reply, error) { return wrap(ctx, inner) }
	}
	return next(ctx)
}

// enter returns the context that the conversation's models, hooks and tools get.
func (r *run) enter(ctx context.Context) (context.Context, error) {
	ctx, err := r.rebuilt(context.WithValue(ctx, conversationKey{}, r.c), r.c.key.Owner)
	if err != nil {
		return nil, err
	}
	return r.openSession(ctx)
}

func (a *Agent) rebuilt(ctx context.Context, owner string) (context.Context, error) {
	if a.rebuild == nil {
		return ctx, nil
	}
	ctx, err := a.rebuild(ctx, owner)
	if err != nil {
		return nil, fmt.Errorf("agent: context: %w", err)
	}
	return ctx, nil
}

func (r *run) turn(ctx context.Context) (*Reply, error) {
	if ctx.Err() != nil {
		return nil, fmt.Errorf("agent: %w", causeOf(ctx))
	}
	ctx, r.stop = context.WithCancelCause(ctx)
	defer r.stop(nil)
	r.startClock(r.limits.Time)
	defer r.stopClock()

	if err := r.c.catchUp(ctx); err != nil {
		return nil, err
	}
	begin := r.resume
	if r.message != nil {
		begin = r.begin
	}
	if err := begin(ctx); err != nil {
		return nil, fmt.Errorf("agent: %w", err)
	}
	err := r.drive(ctx)
	reply := r.c.reply()
	reply.objects = tool.ObjectsOf(ctx)
	if err != nil {
		return reply, &Error{Reply: reply, Err: err}
	}
	return reply, nil
}

func (r *run) startClock(limit time.Duration) {
	if r.limits.Time > 0 && r.stop != nil {
		stop := r.stop
		r.deadline, r.clock = time.Now().Add(limit), time.AfterFunc(limit, func() { stop(ErrTimeLimit) })
	}
}

func (r *run) stopClock() {
	if r.clock != nil {
		r.clock.Stop()
	}
}

func (r *run) begin(ctx context.Context) error {
	turn := &loop.Turn{Input: r.attached, Plan: r.plan}
	if text := *r.message; strings.TrimSpace(text) != "" {
		turn.Input = append([]model.Part{model.Text(text)}, r.attached...)
	}
	if len(turn.Input) == 0 {
		return errors.New("the message is empty")
	}
	if r.answer != nil {
		if r.answer.ask(turn); turn.Answer != "" && r.callsTools() {
			turn.Note = r.code.Describe(View{Answer: r.answer.Input})
		} else if r.callsTools() {
			turn.Note += " " + giveUpNote
		}
	}
	if r.state.Header() == nil {
		return r.commit(ctx, loop.Entry{Fact: &r.c.header}, loop.Entry{Fact: turn})
	}
	if r.state.Open() {
		if err := r.commit(ctx, r.state.Halt(loop.Superseded)...); err != nil {
			return err
		}
	}
	return r.commit(ctx, loop.Entry{Fact: turn})
}

func (r *run) resume(ctx context.Context) error {
	switch {
	case r.state.Turn() == nil:
		return errors.New("there is no turn to resume")
	case r.answer != nil && !r.answer.fits(r.state.Turn()):
		return errors.New("the turn did not ask for an answer of this type")
	case len(r.decisions) > 0:
		return r.decide(ctx)
	case r.state.CanRetry():
		return r.commit(ctx, loop.Entry{Fact: &loop.Retry{}})
	}
	return nil
}

// drive takes steps until the turn ends or pauses.
func (r *run) drive(ctx context.Context) error {
	for {
		action := r.state.Next()
		var err error
		switch {
		case action.Kind == loop.Idle:
			return r.outcome()
		case action.Kind != loop.Record && ctx.Err() != nil:
			return r.abort(ctx, ctx.Err())
		case len(action.Entries) > 0:
			err = r.commit(ctx, action.Entries...)
		}
		if err == nil {
			err = r.perform(ctx, action)
		}
		if err != nil {
			return r.abort(ctx, err)
		}
	}
}

func (r *run) perform(ctx context.Context, action loop.Action) error {
	switch action.Kind {
	case loop.Initialize:
		return r.initializeStage(ctx)
	case loop.Cancel:
		return r.cancelStage(ctx)
	case loop.Select:
		return r.selectStage(ctx)
	case loop.Ask:
		return r.callStage(ctx)
	case loop.CheckCalls:
		return r.check(ctx, action.Calls)
	case loop.Approve:
		return r.approve(ctx, &action.Calls[0])
	case loop.Run:
		if r.session != nil {
			return r.relayed(ctx, func(ctx context.Context) error { return r.runCalls(ctx, action.Calls) })
		}
		return r.runCalls(ctx, action.Calls)
	case loop.Judge:
		return r.judge(ctx)
	case loop.Describe:
		return r.describeStage(ctx)
	case loop.Compact:
		return r.compactStage(ctx)
	}
	return nil
}

func (r *run) outcome() error {
	err := errorFor(r.state.Ended())
	if r.fatal != nil {
		return fmt.Errorf("%w: %w", err, r.fatal)
	}
	return err
}

// abort ends the turn because of err, and returns the error for the caller.
func (r *run) abort(ctx context.Context, err error) error {
	if errors.Is(err, ErrPaused) || errors.Is(err, errUnsaved) {
		return err
	}
	reason := loop.Broken
	if ctx.Err() != nil {
		if reason, err = loop.Interrupted, causeOf(ctx); errors.Is(err, ErrTimeLimit) {
			reason, err = loop.OverTime, ErrTimeLimit
		}
	}
	entries := r.state.Halt(reason)
	if errors.Is(err, model.ErrUnsupported) || errors.Is(err, model.ErrInvalidRequest) {
		entries[len(entries)-1].Fact = &loop.End{Reason: reason, Note: rejectedNote}
	}
	if saveErr := r.commit(ctx, entries...); saveErr != nil {
		return errors.Join(err, saveErr)
	}
	return err
}

// causeOf returns why ctx ended, in a form that still matches ctx.Err.
func causeOf(ctx context.Context) error {
	cause := context.Cause(ctx)
	if errors.Is(cause, ctx.Err()) {
		return cause
	}
	return fmt.Errorf("%w: %w", ctx.Err(), cause)
}

// commit appends entries, and tells the observers.
func (r *run) commit(ctx context.Context, entries ...loop.Entry) error {
	if r.relay != nil {
		return r.relay.commit(ctx, entries...)
	}
	return r.log(ctx, entries, r.emit)
}

func (r *run) log(ctx context.Context, entries []loop.Entry, emit func(Event)) error {
	if err := r.c.append(ctx, r.store, entries); err != nil {
		return err
	}
	if r.observers != nil {
		for _, e := range r.state.Log()[len(r.state.Log())-len(entries):] {
			announce(r.state, e, emit)
		}
	}
	return nil
}

func (r *run) emit(e Event) {
	for _, observe := range r.observers {
		observe(e)
	}
}
