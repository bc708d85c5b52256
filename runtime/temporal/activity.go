package temporal

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/activity"
	sdk "go.temporal.io/sdk/temporal"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
)

// A task is the action that follows the first At entries of a log.
type task struct {
	Key agent.Key `json:"key"`
	At  int       `json:"at"`
	// Calls are the ids of the calls that the action runs.
	Calls []string      `json:"calls,omitempty"`
	Spent time.Duration `json:"spent,omitempty"`
}

// perform is the activity behind every action. If the log has moved on, an earlier
// attempt or a client got there first, and it only reports where things stand.
func (d *Driver) perform(ctx context.Context, t task) (p progress, err error) {
	var options []agent.TurnOption
	if observe := d.config.OnEvent; observe != nil {
		options = append(options, agent.OnEvent(func(e agent.Event) { observe(t.Key, e) }))
	}
	attempt := int(activity.GetInfo(ctx).Attempt)
	p.Spent = t.Spent
	err = d.with(ctx, t.Key, func(ctx context.Context, c *agent.Conversation) (err error) {
		s := c.Stepper()
		switch {
		case s.Outline().Length == t.At:
			err = s.Step(ctx, &p.Spent, options...)
		case len(t.Calls) > 0 && attempt > 1 && attempt <= d.config.Attempts:
			err = s.Repeat(ctx, t.Calls, &p.Spent, options...)
		}
		switch {
		case err == nil, agent.Unsaved(err), ctx.Err() != nil:
		case errors.Is(err, agent.ErrPaused):
			p.Paused, err = true, nil
		case passing(err) && attempt < d.config.Attempts:
		default:
			p.Failure, err = failureOf(err), s.Abort(ctx, err)
		}
		if agent.Unsaved(err) && errors.Is(err, agent.ErrConflict) && len(t.Calls) == 0 {
			p.Failure, err = nil, s.Sync(ctx)
		}
		p.Outline = s.Outline()
		return err
	})
	return p, err
}

// passing reports whether a model's error may be gone if one waits.
func passing(err error) bool {
	return errors.Is(err, model.ErrUnavailable) || errors.Is(err, model.ErrRateLimited)
}

type decideTask struct {
	Key       agent.Key        `json:"key"`
	Decisions []agent.Decision `json:"decisions"`
}

// decide is the activity that logs decisions.
func (d *Driver) decide(ctx context.Context, t decideTask) (out receipt, err error) {
	repeated := activity.GetInfo(ctx).Attempt > 1
	err = d.with(ctx, t.Key, func(ctx context.Context, c *agent.Conversation) error {
		s := c.Stepper()
		if !repeated || !logged(c.Log(), t.Decisions) {
			err := s.Resume(ctx, t.Decisions...)
			if agent.Unsaved(err) || ctx.Err() != nil {
				return errors.Join(err, ctx.Err())
			}
			if err != nil {
				out.Refusal = failureOf(err)
				return nil
			}
		}
		out.Logged = new(s.Outline())
		return nil
	})
	return out, err
}

// logged reports whether the log holds these very decisions, which are appended all or none.
func logged(log []loop.Entry, decisions []agent.Decision) bool {
	return len(decisions) > 0 && slices.ContainsFunc(log, func(e loop.Entry) bool {
		d, ok := e.Fact.(*loop.Decision)
		return ok && *d == decisions[0]
	})
}

// with calls use with a conversation that is up to date and its own, and
// heartbeats meanwhile.
func (d *Driver) with(ctx context.Context, key agent.Key, use func(context.Context, *agent.Conversation) error) error {
	defer heartbeat(ctx)()
	ctx = agent.AsOwner(ctx, key.Owner)
	c, err := d.take(ctx, key)
	if errors.Is(err, agent.ErrNotFound) {
		return sdk.NewNonRetryableApplicationError("the conversation is not in this worker's store", "NotFound", err)
	}
	if err != nil {
		return err
	}
	if err = use(ctx, c); agent.Unsaved(err) {
		c.Close() // its interpreter may know what the log does not
	} else {
		d.keep(key, c)
	}
	return err
}

// A cached is a conversation that waits on a worker for its next action. Whoever
// swaps it out owns it, so an attempt that has timed out shares nothing with the next.
type cached struct {
	atomic.Pointer[agent.Conversation]
}

func (c *cached) evict() {
	if conversation := c.Swap(nil); conversation != nil {
		conversation.Close()
	}
}

func (d *Driver) take(ctx context.Context, key agent.Key) (*agent.Conversation, error) {
	if slot, ok := d.idle.Get(key); ok {
		if c := slot.Swap(nil); c != nil {
			if c.Stepper().Sync(ctx) == nil {
				return c, nil
			}
			c.Close()
		}
	}
	return d.agent.Open(ctx, key.ID)
}

func (d *Driver) keep(key agent.Key, c *agent.Conversation) {
	slot := &cached{}
	slot.Store(c)
	d.idle.Remove(key)
	d.idle.Add(key, slot)
}

// heartbeat tells Temporal that the worker lives, until stop is called. The answers
// are also how an activity learns that it has been cancelled.
func heartbeat(ctx context.Context) (stop func()) {
	ticker, done := time.NewTicker(max(activity.GetInfo(ctx).HeartbeatTimeout/4, time.Millisecond)), make(chan struct{})
	var wg sync.WaitGroup
	wg.Go(func() {
		for {
			select {
			case <-ticker.C:
				activity.RecordHeartbeat(ctx)
			case <-done:
				return
			}
		}
	})
	return func() {
		ticker.Stop()
		close(done)
		wg.Wait()
	}
}
