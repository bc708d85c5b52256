package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// A Handler runs a call. It returns what the tool's function did.
type Handler func(ctx context.Context, call *Call) (any, error)

// Middleware wraps the running of valid, approved calls.
type Middleware func(next Handler) Handler

// Run runs a prepared call, and returns exactly one result even if the tool
// panics or outlasts its context. The approval may be empty if the call needs none.
func (d *Dispatcher) Run(ctx context.Context, call *Call, approval Approval) Result {
	name := call.tool.Name
	switch {
	case d.Lookup(ctx, call.name) == nil:
		return Result{Failure: d.unknown(ctx, call.name)}
	case (call.NeedsApproval() || approval != "") && approval != call.Approve():
		return Result{Failure: &Failure{Kind: Unapproved, Text: name + " was not run: it needs approval, and none was given.", Arguments: call.arguments}}
	case ctx.Err() != nil:
		return Result{Failure: &Failure{Kind: Canceled, Text: name + " was not run: the request was cancelled.", Err: context.Cause(ctx)}}
	}
	limit := cmp.Or(d.Limits.Time, defaultTime)
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, errTimeLimit)
		defer cancel()
	}
	ctx = &running{Context: ctx, call: call, resolvers: d.Host}

	// A tool that ignores its context must not hold up the caller.
	done := make(chan Result, 1)
	go d.execute(ctx, call, done)
	select {
	case r := <-done:
		return r
	case <-ctx.Done():
	}
	select {
	case r := <-done:
		return r
	default:
		return Result{Failure: interrupted(ctx, name)}
	}
}

var errTimeLimit = fmt.Errorf("tool: time limit: %w", context.DeadlineExceeded)

func interrupted(ctx context.Context, name string) *Failure {
	f := &Failure{Kind: Canceled, Text: name + " was cancelled", Err: context.Cause(ctx)}
	if errors.Is(f.Err, errTimeLimit) {
		f.Kind, f.Text = TimedOut, name+" ran out of time"
	}
	f.Text += " before it finished. Whether it took effect is unknown."
	return f
}

func (d *Dispatcher) execute(ctx context.Context, call *Call, done chan<- Result) {
	var r Result
	returned := false
	defer func() {
		if p := recover(); !returned { // a panic, or runtime.Goexit
			r = Result{Failure: d.hide(ctx, call.tool.Name, panicked(p))}
		}
		done <- r
	}()
	var v any
	var err error
	if len(d.Middleware) == 0 {
		v, err = d.invoke(ctx, call)
	} else {
		// The innermost handler runs the approved call, whatever it is handed.
		handler := Handler(func(ctx context.Context, _ *Call) (any, error) { return d.invoke(ctx, call) })
		for _, wrap := range slices.Backward(d.Middleware) {
			handler = wrap(handler)
		}
		v, err = handler(ctx, call)
	}
	if err != nil {
		r.Failure = d.failure(ctx, call, err)
	} else if r, err = encodeResult(ctx, v, cmp.Or(d.Limits.ResultBytes, defaultResultBytes)); err != nil {
		r.Failure = d.hide(ctx, call.tool.Name, err)
		if m, _ := errors.AsType[marked](err); m.kind == Failed {
			r.Failure = d.failure(ctx, call, err)
		}
		r.Failure.Text = "The call took effect, but its result could not be encoded. " + r.Failure.Text
	}
	returned = true
}

// invoke fills host-only fields, by decoding once more with their values at
// hand, and calls the tool.
func (d *Dispatcher) invoke(ctx context.Context, call *Call) (any, error) {
	if len(call.tool.Hosts) == 0 {
		return call.invoke(ctx)
	}
	o := d.options(ctx)
	o.Host = func(name string) (any, error) { return HostValue(ctx, name) }
	run, _, err := call.tool.bind(call.arguments, o)
	if err != nil && !isFeedback(err) {
		err = Internal(err)
	}
	if err != nil {
		return nil, err
	}
	return run(ctx)
}
