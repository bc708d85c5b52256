package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/agentica-go/agentica/runtime/agent/loop"
)

// A Stepper takes the turns of a stored conversation one action at a time, for a
// driver that spreads them over processes, as package temporal does. Each method
// saves its entries before it returns. Turn middleware does not run.
//
// It is not safe for concurrent use, nor while its conversation takes a turn itself.
type Stepper struct{ c *Conversation }

// Stepper returns the conversation's stepper.
func (c *Conversation) Stepper() Stepper { return Stepper{c} }

// Sync reads what others have added to the log.
func (s Stepper) Sync(ctx context.Context) error {
	if s.c.agent.store == nil {
		return errNoStore
	}
	if err := s.c.admit(ctx); err != nil {
		return err
	}
	return s.c.catchUp(ctx)
}

// Outline returns the outline of the log as it was last read or written.
func (s Stepper) Outline() loop.Outline { return s.c.state.Outline() }

// start prepares a run on the latest log.
func (s Stepper) start(ctx context.Context, options []TurnOption, begin func(*run, context.Context) error) error {
	if err := s.Sync(ctx); err != nil {
		return err
	}
	r := s.c.newRun(options)
	ctx, err := r.enter(ctx)
	if err != nil {
		return err
	}
	if err := begin(r, ctx); err != nil {
		return fmt.Errorf("agent: %w", err)
	}
	return nil
}

// Begin logs what [Conversation.Chat] does before its first action. It refuses
// options that no log can carry to another process.
func (s Stepper) Begin(ctx context.Context, text string, options ...TurnOption) error {
	asked := &run{Agent: s.c.agent}
	for _, option := range options {
		option(asked)
	}
	if asked.model != nil || len(asked.given) > 0 {
		return errors.New("agent: a turn's own scope or model cannot reach another process; give it to the agent instead")
	}
	return s.start(ctx, options, func(r *run, ctx context.Context) error {
		r.message = &text
		return r.begin(ctx)
	})
}

// Resume logs what [Conversation.Resume] does before its first action. While an
// earlier call of the reply has yet to finish, decisions give [ErrBusy].
func (s Stepper) Resume(ctx context.Context, decisions ...Decision) error {
	return s.start(ctx, nil, func(r *run, ctx context.Context) error {
		if len(decisions) > 0 && len(r.state.Waiting()) > 0 && r.state.Next().Kind != loop.Approve {
			return ErrBusy
		}
		r.decisions = decisions
		return r.resume(ctx)
	})
}

// Step performs the log's next action. Spent is how much of [Limits.Time] the turn
// has used, and Step adds to it.
//
// A call that waits with no approver gives [ErrPaused]. Any other error leaves the
// turn open, so that the driver can try again or [Stepper.Abort].
func (s Stepper) Step(ctx context.Context, spent *time.Duration, options ...TurnOption) error {
	return s.timed(ctx, spent, options, func(r *run, ctx context.Context) error {
		action := r.state.Next()
		if action.Kind != loop.Record && ctx.Err() != nil {
			return ctx.Err()
		}
		if len(action.Entries) > 0 {
			if err := r.commit(ctx, action.Entries...); err != nil {
				return err
			}
		}
		return r.perform(ctx, action)
	})
}

// Repeat is [Stepper.Step] for a driver that was lost while it ran calls. Of the
// calls with those ids, it runs again the ones that have no result and whose tool
// is read-only or idempotent. The next step gives the others the status unknown.
func (s Stepper) Repeat(ctx context.Context, ids []string, spent *time.Duration, options ...TurnOption) error {
	return s.timed(ctx, spent, options, func(r *run, ctx context.Context) error {
		var safe []ToolCall
		for _, c := range r.state.Calls() {
			// A sub-agent counts as read-only, but its own calls need not be.
			if !c.Started || c.Result != nil || c.Set == loop.AgentSet || !slices.Contains(ids, c.ID) {
				continue
			}
			if t := r.dispatcherFor(c.Tool).Registry.Lookup(c.Tool); t != nil && (c.ReadOnly || t.Idempotent) {
				safe = append(safe, c)
			}
		}
		if safe == nil || ctx.Err() != nil {
			return ctx.Err()
		}
		return r.perform(ctx, loop.Action{Kind: loop.Run, Calls: safe})
	})
}

// timed runs act on the turn's clock, and ends the turn if that runs out.
func (s Stepper) timed(ctx context.Context, spent *time.Duration, options []TurnOption, act func(*run, context.Context) error) error {
	r := s.c.newRun(options)
	ctx, err := r.enter(ctx)
	if err != nil {
		return err
	}
	ctx, r.stop = context.WithCancelCause(ctx)
	defer r.stop(nil)
	if r.limits.Time > 0 {
		if *spent >= r.limits.Time {
			r.stop(ErrTimeLimit)
		}
		r.startClock(r.limits.Time - *spent)
		defer func() {
			r.stopClock()
			*spent = r.limits.Time - time.Until(r.deadline)
		}()
	}
	err = act(r, ctx)
	if err != nil && !errors.Is(err, ErrPaused) && !Unsaved(err) && errors.Is(context.Cause(ctx), ErrTimeLimit) {
		return r.commit(ctx, r.state.Halt(loop.OverTime)...)
	}
	return err
}

// Unsaved reports whether err says that the store did not take a turn's entries.
func Unsaved(err error) bool { return errors.Is(err, errUnsaved) }

// Abort ends the open turn, if there is one, because of cause: the error of a
// step, or [context.Canceled] to interrupt it.
func (s Stepper) Abort(ctx context.Context, cause error) error {
	if !s.c.state.Open() {
		return nil
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	if cause == context.Canceled { //nolint:errorlint // one that a step wrapped is a failure
		cancel()
	}
	if err := s.c.newRun(nil).abort(ctx, cause); Unsaved(err) {
		return fmt.Errorf("agent: %w", err)
	}
	return nil
}

// Reply returns what [Conversation.Chat] would for the latest turn, which has ended
// or paused. If that was aborted, the error wraps cause, since the log keeps none.
func (s Stepper) Reply(cause error) (*Reply, error) {
	r, reply := s.c.newRun(nil), s.c.reply()
	err := r.outcome()
	switch reason := r.state.Ended(); {
	case r.state.Open():
		err = r.paused()
	case reason == loop.OverTime:
		err = ErrTimeLimit
	case reason == loop.Interrupted:
		err = context.Canceled
	case reason == loop.Broken && cause != nil:
		err = cause
	}
	if err != nil {
		return reply, &Error{Reply: reply, Err: err}
	}
	return reply, nil
}
