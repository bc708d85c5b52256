package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/agentica-go/agentica/sandbox/internal/wire"
)

// quickCall is the time within which a host function counts as quick.
const quickCall = 100 * time.Microsecond

// admit counts a call and reads it. It returns nil once the run is over.
func (r *run) admit(f wire.Frame) *Call {
	if r.calls++; r.calls > r.limits.Calls {
		r.stop(fmt.Errorf("%w (over %d)", ErrTooManyCalls, r.limits.Calls))
	}
	if r.ctx.Err() != nil {
		return nil
	}
	var name, args, kwargs []byte
	f.Body = bytes.Clone(f.Body)
	f.Fields(&name, &args, &kwargs)
	return &Call{Name: string(name), Args: slices.Clip(args), Kwargs: kwargs, clock: r.clock}
}

// call answers a call that the guest waits for.
//
// On a goroutine of its own, a function that ignores its context can be left
// behind and the session kept. But that switch costs as much as the rest of a
// call, so a function that was quick last time runs on the guest's goroutine.
func (r *run) call(f wire.Frame) wire.Frame {
	call := r.admit(f)
	if call == nil {
		return wire.Frame{Kind: wire.Stop}
	}
	var answer wire.Frame
	began, name := time.Now(), call.Name
	if r.quick[name] {
		r.clock.setWaiting(true)
		answer = r.invoke(r.ctx, f.ID, call)
		r.clock.setWaiting(false)
	} else {
		answers := make(chan wire.Frame, 1)
		go func() { answers <- r.invoke(r.ctx, f.ID, call) }()
		answer, _ = r.wait(nil, answers)
	}
	if len(name) < 256 { // The guest chooses the names, and this map keeps them.
		r.quick[name] = time.Since(began) < quickCall
	}
	return answer
}

// start begins a call whose answer the guest will wait for later.
func (r *run) start(f wire.Frame) error {
	call := r.admit(f)
	if call == nil {
		return nil
	}
	if r.started == nil {
		r.started = map[uint32]context.CancelFunc{}
		r.finished = make(chan wire.Frame, min(r.limits.ParallelCalls, r.limits.Calls))
	}
	if r.started[f.ID] != nil || len(r.started) >= r.limits.ParallelCalls {
		return violation("call %d is started twice, or is one too many at once", f.ID)
	}
	ctx, cancel := context.WithCancel(r.ctx)
	r.started[f.ID] = cancel
	go func() { r.finished <- r.invoke(ctx, f.ID, call) }()
	return nil
}

// invoke runs a host function and returns the frame that answers its call.
func (r *run) invoke(ctx context.Context, id uint32, call *Call) (answer wire.Frame) {
	defer func() {
		if p := recover(); p != nil {
			r.stop(fmt.Errorf("sandbox: host function %s panicked: %v", call.Name, p))
			answer = wire.Frame{Kind: wire.Stop}
		}
	}()
	body, err := r.result(ctx, call)
	if err == nil {
		return wire.Frame{Kind: wire.Return, ID: id, Body: body}
	}
	if end, ok := errors.AsType[*ending](err); ok {
		r.stop(end)
		return wire.Frame{Kind: wire.Stop}
	}
	exception, ok := errors.AsType[*Exception](err)
	if !ok || exception.Type == "" {
		exception = &Exception{Type: "HostError", Message: err.Error()}
	}
	if body, err = r.encode(call, exception); err != nil {
		body, _ = json.Marshal(Exception{Type: "HostError", Message: err.Error()})
	}
	return wire.Frame{Kind: wire.Raise, ID: id, Body: body}
}

func (r *run) result(ctx context.Context, call *Call) ([]byte, error) {
	f := r.options.Funcs[call.Name]
	if f == nil {
		f = r.options.AsyncFuncs[call.Name]
	}
	if f == nil {
		f = r.options.Fallback
	}
	switch {
	case f == nil:
		return nil, &Exception{Type: "NameError", Message: fmt.Sprintf("the host has no function %.100q", call.Name)}
	case len(call.Args)+len(call.Kwargs) > r.limits.Message || !isJSON(call.Args, '[') || !isJSON(call.Kwargs, '{'):
		return nil, &Exception{Type: "ValueError", Message: "the arguments are too large, nested too deeply or malformed"}
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	value, err := f(ctx, call)
	if err != nil {
		return nil, err
	}
	return r.encode(call, value)
}

func isJSON(text []byte, opening byte) bool {
	return len(text) > 0 && text[0] == opening && json.Valid(text)
}

func (r *run) encode(call *Call, value any) ([]byte, error) {
	body, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("the result of %s cannot be passed to Python: %w", call.Name, err)
	}
	if len(body) > r.limits.Message {
		return nil, fmt.Errorf("the result of %s is %d bytes, over the limit of %d", call.Name, len(body), r.limits.Message)
	}
	if !utf8.Valid(body) { // encoding/json does not look inside a RawMessage.
		body = bytes.ToValidUTF8(body, []byte("\uFFFD"))
	}
	return body, nil
}
