package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/agentica-go/agentica/sandbox/internal/wire"
)

var errFinished = errors.New("sandbox: the run is over")

// A run is the host's side of the protocol for one script. It trusts nothing
// that the guest sends.
type run struct {
	limits  *Limits
	options *Options
	script  Script
	clock   *clock
	ctx     context.Context // its cause is why the run is over
	stop    context.CancelCauseFunc

	stdout, stderr output

	// The rest belongs to the goroutine that calls handle.
	calls    int
	quick    map[string]bool
	started  map[uint32]context.CancelFunc
	finished chan wire.Frame // has room for every started call
	done     bool
	report   report
	value    json.RawMessage
}

// A report is the first field of a Done frame.
type report struct {
	Repr, Type, Message, Traceback string
}

func startRun(ctx context.Context, s *Session, script Script) *run {
	r := &run{limits: &s.limits, options: &s.options, script: script, quick: map[string]bool{}}
	r.stdout.limit, r.stderr.limit = s.limits.Output, s.limits.Output
	r.ctx, r.stop = context.WithCancelCause(ctx)
	limit := cmp.Or(script.Timeout, s.limits.Time)
	r.clock = startClock(limit, func() { r.stop(fmt.Errorf("%w (%v)", ErrTimeout, limit)) })
	return r
}

func (r *run) request() wire.Frame {
	l := r.limits
	return wire.Frame{Kind: wire.Run, Body: fmt.Appendf(nil, "%s\n%d\n%d\n%d\n%s", r.script.Name, l.Output, l.Message, l.ParallelCalls, r.script.Code)}
}

func violation(format string, args ...any) error {
	return fmt.Errorf("%w: %s", wire.ErrViolation, fmt.Sprintf(format, args...))
}

// handle is the run's [wire.Handler].
func (r *run) handle(f wire.Frame) (answer wire.Frame, err error) {
	switch {
	case f.Kind == wire.Stdout:
		r.write(&r.stdout, r.script.Stdout, f.Body)
	case f.Kind == wire.Stderr:
		r.write(&r.stderr, r.script.Stderr, f.Body)
	case r.done:
		err = violation("a frame after the end")
	case f.Kind == wire.Call:
		answer = r.call(f)
	case f.Kind == wire.Start:
		err = r.start(f)
	case f.Kind == wire.Cancel:
		if cancel := r.started[f.ID]; cancel != nil {
			cancel()
		}
	case f.Kind == wire.Wait:
		answer, err = r.wait(f.Body, r.finished)
		if cancel := r.started[answer.ID]; cancel != nil && (answer.Kind == wire.Return || answer.Kind == wire.Raise) {
			cancel()
			delete(r.started, answer.ID)
		}
	case f.Kind == wire.Sleep:
		answer, err = r.wait(f.Body, nil)
	case f.Kind == wire.Done:
		err = r.readReport(f)
	default:
		err = violation("a frame of kind %d", f.Kind)
	}
	if answer.Kind != 0 && r.ctx.Err() != nil {
		answer = wire.Frame{Kind: wire.Stop}
	}
	return answer, err
}

func (r *run) write(kept *output, stream io.Writer, b []byte) {
	kept.write(b)
	if stream != nil {
		if _, err := stream.Write(b); err != nil {
			r.stop(fmt.Errorf("sandbox: write the script's output: %w", err))
		}
	}
}

// wait returns the first of answers, waiting for at most the given seconds, if any.
func (r *run) wait(seconds []byte, answers <-chan wire.Frame) (wire.Frame, error) {
	if len(answers) > 0 {
		return <-answers, nil
	}
	var wake <-chan time.Time
	if len(seconds) > 0 {
		const forever = 1e9 // seconds, which still fit a Duration
		s, err := strconv.ParseFloat(string(seconds), 64)
		if err != nil || !(s >= 0) {
			return wire.Frame{}, violation("a wait of %.20q", seconds)
		}
		wake = time.After(time.Duration(min(s, forever) * float64(time.Second)))
	}
	r.clock.setWaiting(true)
	defer r.clock.setWaiting(false)
	select {
	case answer := <-answers:
		return answer, nil
	case <-wake:
		return wire.Frame{Kind: wire.Wake}, nil
	case <-r.ctx.Done():
		return wire.Frame{Kind: wire.Stop}, nil
	}
}

func (r *run) readReport(f wire.Frame) error {
	r.done = true
	var text, value []byte
	if f.Fields(&text, &value); len(text) == 0 {
		return nil
	}
	if err := json.Unmarshal(text, &r.report); err != nil {
		return violation("a malformed report")
	}
	// The guest clips its texts. Leave room for its note, and for each lone
	// surrogate to have become three bytes.
	rep := r.report
	if max(len(rep.Repr), len(rep.Type), len(rep.Message), len(rep.Traceback))/3 > r.limits.Output+64 {
		return violation("a report over the output limit")
	}
	if len(value) <= r.limits.Message && json.Valid(value) {
		r.value = bytes.Clone(value)
	}
	return nil
}

// finish ends the run. The guest's report counts only if it answered in good order.
func (r *run) finish(caller context.Context, answered bool) (Result, error) {
	r.stop(errFinished)
	r.clock.finish()
	result := Result{Stdout: r.stdout.String(), Stderr: r.stderr.String()}
	if answered {
		result.Traceback = r.report.Traceback
	}

	cause := context.Cause(r.ctx)
	if end, ok := errors.AsType[*ending](cause); ok {
		result.Traceback, result.Ended, result.EndValue = "", true, end.value
		return result, nil
	}
	switch {
	case caller.Err() != nil && errors.Is(cause, context.Cause(caller)) && !errors.Is(cause, caller.Err()):
		return result, fmt.Errorf("%w: %w", caller.Err(), cause)
	case !errors.Is(cause, errFinished):
		return result, cause
	case !answered:
		return result, nil
	case r.report.Type != "":
		return result, &Exception{Type: r.report.Type, Message: r.report.Message}
	}
	result.Repr, result.Value = r.report.Repr, r.value
	return result, nil
}
