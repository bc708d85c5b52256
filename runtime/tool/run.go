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
	done := make(chan returned, 1)
	go d.execute(ctx, call, done)
	select {
	case r := <-done:
		return d.conclude(ctx, call, r)
	case <-ctx.Done():
	}
	select {
	case r := <-done:
		return d.conclude(ctx, call, r)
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

// returned is what a tool's function gave.
type returned struct {
	value any
	err   error
}

func (d *Dispatcher) execute(ctx context.Context, call *Call, done chan<- returned) {
	var r returned
	finished := false
	defer func() {
		if p := recover(); !finished { // a panic, or runtime.Goexit
			r.err = Internal(panicked(p))
		}
		done <- r
	}()
	if len(d.Middleware) == 0 {
		r.value, r.err = d.invoke(ctx, call)
	} else {
		// The innermost handler runs the approved call, whatever it is handed.
		handler := Handler(func(ctx context.Context, _ *Call) (any, error) { return d.invoke(ctx, call) })
		for _, wrap := range slices.Backward(d.Middleware) {
			handler = wrap(handler)
		}
		r.value, r.err = handler(ctx, call)
	}
	finished = true
}

// conclude makes the result. It runs on the caller's stack, which has room for
// encoding/json already, where the tool's new goroutine would have to grow.
func (d *Dispatcher) conclude(ctx context.Context, call *Call, r returned) (result Result) {
	defer func() {
		if p := recover(); p != nil { // in a marshaler or the error mapper
			result = Result{Failure: d.hide(ctx, call.tool.Name, panicked(p))}
		}
	}()
	if r.err != nil {
		return Result{Failure: d.failure(ctx, call, r.err)}
	}
	result, err := encodeResult(ctx, r.value, cmp.Or(d.Limits.ResultBytes, defaultResultBytes))
	if err == nil {
		return result
	}
	if m, _ := errors.AsType[marked](err); m.kind != Failed {
		err = Internal(err)
	}
	f := d.failure(ctx, call, err)
	f.Text = "The call took effect, but its result could not be encoded. " + f.Text
	return Result{Failure: f}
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
