package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/tool"
)

// A Decision answers a pending call. The log keeps it.
type Decision = loop.Decision

// Allow lets the call with that id run. By says who decided.
func Allow(callID, by string) Decision { return Decision{Call: callID, Allow: true, By: by} }

// Deny refuses the call. The model is told the reason, if there is one.
func Deny(callID, by, reason string) Decision { return Decision{Call: callID, By: by, Reason: reason} }

// Edit lets the call run with other arguments. If they are not valid,
// [Conversation.Resume] returns a [*tool.Failure] and the call still waits.
func Edit(callID, by, args string) Decision {
	return Decision{Call: callID, Allow: true, Args: args, By: by}
}

// decide logs all of the caller's decisions, or none.
func (r *run) decide(ctx context.Context) error {
	waiting := r.state.Waiting()
	entries := make([]loop.Entry, len(r.decisions))
	for i, d := range r.decisions {
		at := slices.IndexFunc(waiting, func(c ToolCall) bool { return c.ID == d.Call })
		if at < 0 {
			return fmt.Errorf("call %q: %w", d.Call, ErrNotPending)
		}
		if d.Allow && d.Args != "" {
			edited, failure := r.dispatcherFor(waiting[at].Tool).Prepare(ctx, tool.Request{ID: d.Call, Name: waiting[at].Tool, Arguments: d.Args})
			if failure != nil {
				return fmt.Errorf("call %q: %w", d.Call, failure)
			}
			d.Args = edited.Arguments()
		}
		waiting = slices.Delete(waiting, at, at+1)
		entries[i].Fact = &d
	}
	for _, d := range r.decisions {
		if r.store == nil && !r.decided.claim(d.Call) {
			return fmt.Errorf("call %q: %w", d.Call, ErrNotPending)
		}
	}
	return r.commit(ctx, entries...)
}

// approve asks the approver about one call.
func (r *run) approve(ctx context.Context, c *ToolCall) error {
	if r.tools.Approver == nil {
		return r.paused()
	}
	call, failure := r.prepare(ctx, c)
	r.prepared = nil // an approver may take hours
	if failure != nil {
		return r.commit(ctx, loop.Entry{Fact: r.failed(c.ID, failure)})
	}
	r.stopClock()
	left := time.Until(r.deadline)
	answer, err := r.tools.Approver(ctx, call)
	r.startClock(left)
	if errors.Is(err, ErrPaused) {
		return r.paused()
	}
	if err != nil {
		return fmt.Errorf("approver: %w", err)
	}

	d := &Decision{Call: c.ID, Allow: answer.Allow, By: answer.By, Reason: answer.Reason}
	if answer.Allow && answer.Arguments != "" {
		edited, failure := r.dispatcherFor(c.Tool).Decide(ctx, call, answer)
		if failure != nil {
			d.Allow = false // what was allowed cannot run, and what the model asked for was not allowed
			return r.commit(ctx, loop.Entry{Fact: d}, loop.Entry{Fact: r.failed(c.ID, failure)})
		}
		d.Args = edited.Arguments()
	}
	return r.commit(ctx, loop.Entry{Fact: d})
}

func (r *run) paused() error {
	var names []string
	for _, c := range r.state.Waiting() {
		names = append(names, c.Tool)
	}
	return fmt.Errorf("%w of %s", ErrPaused, strings.Join(names, ", "))
}
