package agent

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/tool"
)

// check finds out what each call is, and answers those that cannot run.
func (r *run) check(ctx context.Context, calls []ToolCall) error {
	r.prepared = r.prepared[:0]
	entries := make([]loop.Entry, 0, 4)
	for i := range calls {
		req := tool.Request{ID: calls[i].ID, Name: calls[i].Tool, Arguments: calls[i].Args, CutOff: calls[i].Cut}
		var call *tool.Call
		var failure *tool.Failure
		if over(i+1, r.limits.Calls) {
			failure = &tool.Failure{Kind: tool.Denied, Text: fmt.Sprintf("This call did not run: one reply may make at most %d calls.", r.limits.Calls)}
		} else {
			call, failure = r.resolve(ctx, &req)
		}
		check := &loop.Check{Call: req.ID, Tool: req.Name}
		entries = append(entries, loop.Entry{Fact: check})
		if failure != nil {
			if t := r.dispatcherFor(req.Name).Registry.Lookup(req.Name); t != nil && failure.Kind != tool.Unknown {
				check.Set = t.Set
			}
			check.Args = failure.Arguments
			entries = append(entries, loop.Entry{Fact: r.failed(req.ID, failure)})
			continue
		}
		t := call.Tool()
		check.Set, check.Args, check.ReadOnly, check.Approval = t.Set, call.Arguments(), t.Effect == tool.ReadOnly, call.NeedsApproval()
		r.prepared = append(r.prepared, call)
	}
	return r.commit(ctx, entries...)
}

func (r *run) dispatcherFor(name string) *tool.Dispatcher {
	if isBuiltin(name) {
		return r.builtins
	}
	if r.isScript(name) { // a policy may want to see each script
		d := *r.builtins
		d.Registry, d.Policies = r.scripts, r.tools.Policies
		return &d
	}
	return r.tools
}

// resolve prepares a request. One made by name becomes the request that it wraps,
// and so meets the same validators, policies and events as any other.
func (r *run) resolve(ctx context.Context, req *tool.Request) (*tool.Call, *tool.Failure) {
	call, failure := r.dispatcherFor(req.Name).Prepare(ctx, *req)
	if failure == nil && req.Name == callName {
		if req.Name, req.Arguments = unwrapCall(call.Arguments()); req.Name == callName {
			return nil, &tool.Failure{Kind: tool.Invalid, Text: callName + " cannot call itself. Give the name of the tool that you want."}
		}
		call, failure = r.dispatcherFor(req.Name).Prepare(ctx, *req)
	}
	switch {
	case slices.Contains(r.state.Withdrawn(), req.Name):
		return nil, withdrawn(req.Name)
	case failure != nil && failure.Kind == tool.Unknown && r.state.Selecting():
		failure.Text += " Use " + searchName + " to find a tool."
	}
	return call, failure
}

func withdrawn(name string) *tool.Failure {
	return &tool.Failure{Kind: tool.Denied, Text: name + " was not run: the user has withdrawn that request."}
}

// prepare returns a checked call ready to run. It is prepared afresh if anything
// may have changed since, so that policies and hooks judge today's state.
func (r *run) prepare(ctx context.Context, c *ToolCall) (*tool.Call, *tool.Failure) {
	for _, call := range r.prepared {
		if call.ID() == c.ID {
			return call, nil
		}
	}
	return r.dispatcherFor(c.Tool).Prepare(ctx, tool.Request{ID: c.ID, Name: c.Tool, Arguments: c.Args})
}

// An outcome is a call that has finished.
type outcome struct {
	call    *ToolCall
	result  tool.Result
	elapsed time.Duration
}

func (r *run) runCalls(ctx context.Context, calls []ToolCall) error {
	if r.isScript(calls[0].Tool) { // it is not read-only, so it is alone
		return r.runScript(ctx, calls[0])
	}
	if len(calls) == 1 && !isBuiltin(calls[0].Tool) {
		o := r.runCall(ctx, &calls[0])
		if !o.call.ReadOnly {
			r.prepared = nil
		}
		return r.record(ctx, o)
	}

	// Goroutines only run tools. This one logs and emits, so observers need no lock.
	done := make(chan outcome, len(calls))
	running := 0
	for i := range calls {
		c := &calls[i]
		if isBuiltin(c.Tool) {
			continue
		}
		if over(running+1, r.limits.Parallel) {
			if err := r.record(ctx, <-done); err != nil {
				return err
			}
			running--
		}
		running++
		go func() { done <- r.runCall(ctx, c) }()
	}
	for ; running > 0; running-- {
		if err := r.record(ctx, <-done); err != nil {
			return err
		}
	}
	for i := range calls {
		if isBuiltin(calls[i].Tool) {
			if err := r.runBuiltin(ctx, &calls[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) runCall(ctx context.Context, c *ToolCall) outcome {
	call, failure := r.prepare(ctx, c)
	if failure != nil {
		return outcome{call: c, result: tool.Result{Failure: failure}}
	}
	var approval tool.Approval
	if c.Decision != nil && c.Decision.Allow && call.Arguments() == c.Args {
		approval = call.Approve()
	}
	start := time.Now()
	result := r.runnerFor(call.Tool()).Run(ctx, call, approval)
	return outcome{c, result, time.Since(start)}
}

func (r *run) record(ctx context.Context, o outcome) error {
	var result *loop.Result
	if o.result.Failure != nil {
		result = r.failed(o.call.ID, o.result.Failure)
	} else {
		result = &loop.Result{Call: o.call.ID, Status: loop.OK, Text: o.result.Text()}
		r.bound(ctx, result)
		attachMedia(result, o.result.Media)
		if o.call.Parent != "" {
			result.Text += r.keepApproved(o.result)
		} else if r.session != nil && !r.callsTools() {
			result.Text += r.describeClasses(ctx, string(o.result.JSON))
		}
	}
	result.Elapsed = o.elapsed
	if d := o.call.Decision; d != nil && d.Args != "" {
		result.Text = "The approver changed the arguments to " + head(d.Args, 2<<10) + "\n" + result.Text
	}
	if r.logger.Enabled(ctx, slog.LevelDebug) {
		r.logger.DebugContext(ctx, "tool ran", "conversation", r.c.key.ID, "tool", o.call.Tool, "call", o.call.ID,
			"status", result.Status, "elapsed", o.elapsed)
	}
	return r.commit(ctx, loop.Entry{Fact: result})
}

func (r *run) failed(id string, f *tool.Failure) *loop.Result {
	result := &loop.Result{Call: id, Status: statusOf(f), Text: f.Text}
	if f.Kind == tool.Aborted {
		result.Fatal, r.fatal = true, f.Err
	}
	return result
}

func statusOf(f *tool.Failure) loop.Status {
	switch {
	case f == nil:
		return loop.OK
	case f.Kind == tool.Unknown, f.Kind == tool.Invalid:
		return loop.Invalid
	case f.Kind == tool.Denied, f.Kind == tool.Unapproved:
		return loop.Denied
	}
	return loop.Failed
}

func attachMedia(result *loop.Result, media []tool.Media) {
	for _, m := range media {
		if strings.HasPrefix(m.Type, "image/") {
			result.Media = append(result.Media, model.Image(m.Type, m.Data))
			continue
		}
		result.Media = append(result.Media, model.File("", m.Type, m.Data))
		result.Text += fmt.Sprintf("\n[A file of type %.80q and %d bytes went to the application. You cannot see it.]", m.Type, len(m.Data))
	}
}
