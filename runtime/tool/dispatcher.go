package tool

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/agentica-go/agentica/validate"
)

// A Dispatcher runs tools. Only Registry must be set. It is safe for concurrent
// use while its fields stay unchanged, and may be copied to vary them.
type Dispatcher struct {
	Registry *Registry
	// Filter hides the tools for which it returns false.
	Filter Filter
	// Check sees each valid call before it is approved. It can refuse one with
	// [validate.Only] or [validate.Reject], which outrank the schema.
	Check func(ctx context.Context, call *Call) error
	// Policies change which calls need approval. The strictest verdict wins.
	Policies []Policy
	// Approver is asked by Dispatch about calls that need approval. Without one
	// they are refused.
	Approver Approver
	// Host supplies host-only values by name, where [WithHost] has not.
	Host map[string]Resolver
	// Middleware wraps each run, the first outermost.
	Middleware []Middleware
	// MapError changes a tool's error before the model sees it. It is not
	// given panics, infrastructure errors or faults.
	MapError func(ctx context.Context, err error) error
	// Exact turns off the mending of arguments.
	Exact  bool
	Limits Limits
	// Logger gets the errors that the model must not. It is silent if nil.
	Logger *slog.Logger
}

// Limits bound one call. A zero field takes its default.
type Limits struct {
	ArgumentBytes int           // 4 MiB
	ArgumentDepth int           // 128
	ResultBytes   int           // 16 MiB; a longer result is cut, and says so
	Time          time.Duration // 2 minutes; negative for none
}

const (
	defaultResultBytes = 16 << 20
	defaultTime        = 2 * time.Minute
)

// A Filter says whether a tool exists for this context's user.
type Filter func(ctx context.Context, t *Tool) bool

// A Request is a call as a model made it.
type Request struct {
	// ID is the call's idempotency key, which its tool reads with [CallID].
	ID        string
	Name      string
	Arguments string
	// CutOff says that the model was stopped while it wrote the call.
	CutOff bool
}

// A Call is a request whose tool is known and whose arguments are valid.
type Call struct {
	id, arguments string
	name          string // as requested, so with the handle of a member's object
	tool          *Tool
	invoke        invoke
	verdict       Verdict
}

// ID returns the request's ID.
func (c *Call) ID() string { return c.id }

// Tool returns the tool to be run.
func (c *Call) Tool() *Tool { return c.tool }

// Arguments returns the arguments as JSON, mended.
func (c *Call) Arguments() string { return c.arguments }

// NeedsApproval reports whether [Dispatcher.Run] will demand an [Approval].
func (c *Call) NeedsApproval() bool { return c.verdict == Ask }

// Visible reports whether the filter lets this context's user see t.
func (d *Dispatcher) Visible(ctx context.Context, t *Tool) bool {
	return d.Filter == nil || d.Filter(ctx, t)
}

// Tools returns the tools that this context's user can see.
func (d *Dispatcher) Tools(ctx context.Context) Set {
	all := d.Registry.Tools()
	if d.Filter == nil {
		return all
	}
	var visible Set
	for _, t := range all {
		if d.Filter(ctx, t) {
			visible = append(visible, t)
		}
	}
	return visible
}

// Dispatch takes a request through every step, asking the Approver if it must.
func (d *Dispatcher) Dispatch(ctx context.Context, r Request) Result {
	call, failure := d.Prepare(ctx, r)
	var approval Approval
	if failure == nil && call.NeedsApproval() && d.Approver != nil {
		decision, err := d.Approver(ctx, call)
		if err != nil {
			return Result{Failure: d.hide(ctx, r.Name, fmt.Errorf("approver: %w", err))}
		}
		if call, failure = d.Decide(ctx, call, decision); failure == nil {
			approval = call.Approve()
		}
	}
	if failure != nil {
		return Result{Failure: failure}
	}
	return d.Run(ctx, call, approval)
}

// Prepare resolves, filters and validates a request, and applies the policies.
// It runs no tool. A failure's text is meant for the model.
func (d *Dispatcher) Prepare(ctx context.Context, r Request) (call *Call, failure *Failure) {
	defer func() {
		if p := recover(); p != nil { // in a user's unmarshaler, hook or policy
			call, failure = nil, d.hide(ctx, r.Name, panicked(p))
		}
	}()
	t := d.Lookup(ctx, r.Name)
	if t == nil {
		return nil, d.unknown(ctx, r.Name)
	}
	if r.CutOff {
		return nil, invalid(t, &validate.Feedback{Faults: []validate.Fault{validate.CutOff()}}, "")
	}
	run, arguments, err := t.bind(r.Arguments, d.options(ctx))
	call = &Call{id: r.ID, name: r.Name, arguments: arguments, tool: t, invoke: run}
	if err != nil {
		return nil, d.refusal(ctx, call, err)
	}
	if d.Check != nil {
		if err := d.Check(ctx, call); err != nil {
			return nil, d.failure(ctx, call, err)
		}
	}
	if call.verdict = d.Judge(ctx, call); call.verdict == Deny {
		return nil, &Failure{Kind: Denied, Text: t.Name + " was not run: the application does not allow this call.", Arguments: arguments}
	}
	return call, nil
}

// Lookup returns the visible tool of that name, in the registry or among ctx's [Objects], or nil.
func (d *Dispatcher) Lookup(ctx context.Context, name string) *Tool {
	t := d.Registry.Lookup(name)
	if t == nil {
		t = ObjectsOf(ctx).member(name)
	}
	if t == nil || !d.Visible(ctx, t) {
		return nil
	}
	return t
}

func (d *Dispatcher) options(ctx context.Context) validate.Options {
	o := validate.Options{MaxBytes: d.Limits.ArgumentBytes, MaxDepth: d.Limits.ArgumentDepth, Exact: d.Exact}
	if objects := ObjectsOf(ctx); objects != nil {
		o.Object = objects.Value
	}
	return o
}

// unknown answers alike for a hidden tool and for one that does not exist.
func (d *Dispatcher) unknown(ctx context.Context, name string) *Failure {
	const listed = 20
	if handle, _, ok := strings.Cut(name, "."); ok && strings.Contains(handle, "#") {
		if _, held := ObjectsOf(ctx).Get(handle); !held {
			return &Failure{Kind: Unknown, Text: fmt.Sprintf("%.80q was not run: this session holds no such object. Get the object again.", name)}
		}
	}
	var names []string
	for _, t := range d.Tools(ctx) {
		names = append(names, t.Name)
	}
	text := fmt.Sprintf("There is no tool named %.80q.", name)
	if near := validate.Nearest(name, names); near != "" {
		text += " Did you mean " + near + "?"
	}
	if len(names) <= listed {
		text += " Available tools: " + cmp.Or(strings.Join(names, ", "), "none") + "."
	}
	return &Failure{Kind: Unknown, Text: text}
}
