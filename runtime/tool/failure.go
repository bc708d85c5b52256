package tool

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/agentica-go/agentica/validate"
)

// A Kind says why a call gave no value.
type Kind string

// The kinds. With the first four the tool did not run, unless it returned the faults itself.
const (
	Unknown    Kind = "unknown"    // no such tool, or a hidden one
	Invalid    Kind = "invalid"    // the arguments have faults
	Unapproved Kind = "unapproved" // it needs an approval that it lacks
	Denied     Kind = "denied"     // a policy or an approver refused
	Failed     Kind = "failed"     // the tool returned an error
	Broken     Kind = "broken"     // a panic or an error that the model must not see
	Aborted    Kind = "aborted"    // the tool returned a [Fatal] error
	TimedOut   Kind = "timed_out"  // its outcome is unknown
	Canceled   Kind = "canceled"   // its outcome is unknown, if it had started
)

// A Failure is the answer to a call that gave no value.
type Failure struct {
	Kind Kind
	// Text is what the model may be told.
	Text string
	// Feedback lists the faults of Invalid arguments.
	Feedback *validate.Feedback
	// Arguments is the request's text as JSON, or empty if there was none to be had.
	Arguments string
	// Err is the cause. It is for the application, and may hold secrets.
	Err error
}

func (f *Failure) Error() string { return f.Text }

// Unwrap returns the cause.
func (f *Failure) Unwrap() error { return f.Err }

// marked is an error with the kind of failure that its tool chose for it.
type marked struct {
	error
	kind Kind
}

func (m marked) Unwrap() error { return m.error }

// Fatal marks a tool's error as one that ends the run. The model does not see it.
func Fatal(err error) error { return marked{err, Aborted} }

// Internal marks a tool's error as one that the model must not see.
func Internal(err error) error { return marked{err, Broken} }

// Public marks a tool's error as fit for the model, even if an infrastructure
// error lies in its chain.
func Public(err error) error { return marked{err, Failed} }

func panicked(p any) error { return fmt.Errorf("panic: %v\n%s", p, debug.Stack()) }

func isFeedback(err error) bool {
	_, ok := errors.AsType[*validate.Feedback](err)
	return ok
}

// refusal answers arguments that did not decode.
func (d *Dispatcher) refusal(ctx context.Context, call *Call, err error) *Failure {
	feedback, ok := errors.AsType[*validate.Feedback](err)
	if !ok || infrastructure(err) {
		return d.hide(ctx, call.tool.Name, err)
	}
	return invalid(call.tool, feedback, call.arguments)
}

func invalid(t *Tool, feedback *validate.Feedback, arguments string) *Failure {
	text := "The arguments for " + t.Name + " are not valid:\n- " + strings.ReplaceAll(feedback.Error(), "\n", "\n- ") +
		"\nCorrect them and call it again."
	return &Failure{Kind: Invalid, Text: text, Feedback: feedback, Arguments: arguments, Err: feedback}
}

// failure decides what the model may know of a tool's error.
func (d *Dispatcher) failure(ctx context.Context, call *Call, err error) *Failure {
	const maxText = 8 << 10
	name := call.tool.Name
	mark, _ := errors.AsType[marked](err)
	switch {
	case mark.kind == Aborted:
		return &Failure{Kind: Aborted, Text: name + " failed, and the run was stopped.", Err: err}
	case ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx))):
		return interrupted(ctx, name)
	case mark.kind == Broken || mark.kind != Failed && infrastructure(err):
		return d.hide(ctx, name, err)
	}
	if feedback := validate.Explain(err, call.arguments); feedback != nil {
		for i := range feedback.Faults {
			f := &feedback.Faults[i]
			f.Reason, f.Expected, f.Got = redact(ctx, f.Reason), redact(ctx, f.Expected), redact(ctx, f.Got)
		}
		return invalid(call.tool, feedback, call.arguments)
	}
	shown := err
	if d.MapError != nil {
		if mapped := d.MapError(ctx, err); mapped != nil {
			shown = mapped
		}
		if m, ok := errors.AsType[marked](shown); ok && m.kind != Failed {
			return d.failure(ctx, call, shown)
		}
	}
	return &Failure{Kind: Failed, Text: name + " failed: " + cut(redact(ctx, shown.Error()), maxText), Arguments: call.arguments, Err: err}
}

// hide logs an error under an id, and tells the model only the id.
func (d *Dispatcher) hide(ctx context.Context, name string, err error) *Failure {
	id := rand.Text()[:10]
	if d.Logger != nil {
		d.Logger.ErrorContext(ctx, "tool failed", "tool", name, "id", id, "error", err)
	}
	return &Failure{Kind: Broken, Text: fmt.Sprintf("%s failed with an internal error (id %s).", name, id), Err: err}
}
