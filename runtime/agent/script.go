package agent

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/selector"
	"github.com/agentica-go/agentica/runtime/tool"
)

// What the log keeps of a script's calls, whose data is meant to stay out of it.
// The arguments of one that needs approval are kept whole.
const (
	loggedArgs   = 4 << 10
	loggedResult = 512
)

var scriptArgs = tool.Wrap("code", tool.String)

// setUpScripts declares the tool that takes a script. The driver performs it.
func (a *Agent) setUpScripts() (err error) {
	if a.code == nil {
		return nil
	}
	info := a.code.Info()
	if a.dispatcher.Registry.Lookup(info.Name) != nil || isBuiltin(info.Name) {
		return fmt.Errorf("the tool for scripts and another are both named %q", info.Name)
	}
	a.script = tool.New(tool.Info{Name: info.Name, Description: info.Description, Set: loop.ScriptSet}, scriptArgs, nil)
	a.scripts, err = tool.NewRegistry(tool.Set{a.script})
	return err
}

func (a *Agent) isScript(name string) bool { return a.script != nil && name == a.script.Name }

func (a *Agent) isOwn(name string) bool { return isBuiltin(name) || a.isScript(name) }

// A scriptRun is the [ScriptHost] of one script.
type scriptRun struct {
	*relay
	id    string
	calls atomic.Int64
	end   atomic.Pointer[scriptEnd]
	// A call that may change something runs alone, and the others share the slots.
	gate  sync.RWMutex
	slots chan struct{}
}

// A scriptEnd is why the host ended a script.
type scriptEnd struct {
	text, answer string
	paused       bool
	fatal        error // a tool's
	broken       error // the store's, the approver's or a hook's
}

func (*scriptEnd) Error() string { return "the script has ended" }

func (s *scriptRun) stop(end scriptEnd) error {
	s.end.CompareAndSwap(nil, &end)
	return s.end.Load()
}

func (r *run) runScript(ctx context.Context, c ToolCall) error {
	call, failure := r.prepare(ctx, &c)
	if r.prepared = nil; failure == nil && call.NeedsApproval() && c.Decision == nil {
		failure = &tool.Failure{Kind: tool.Unapproved, Text: c.Tool + " was not run: it needs approval, and none was given."}
	}
	if failure != nil {
		return r.commit(ctx, loop.Entry{Fact: r.failed(c.ID, failure)})
	}
	code, _ := scriptArgs.Decode([]byte(call.Arguments())) // they have just been validated
	host := &scriptRun{relay: r.relay, id: c.ID}
	if r.limits.Parallel > 0 {
		host.slots = make(chan struct{}, r.limits.Parallel)
	}
	script := Script{Code: code, Host: host, View: View{Values: r.session.values, Visible: r.visibleTo(ctx)}}
	if r.callsTools() {
		script.Tools, script.Classes = slices.Concat(r.tools.Tools(ctx), r.scopeTools(ctx)), r.session.classes
	}
	if r.answer != nil && r.answer.Tool != nil {
		script.Answer = r.answer.Input
	}

	start := time.Now()
	outcome, err := r.session.interpreter.Run(ctx, script)
	_ = host.stop(scriptEnd{})
	host.gate.Lock() // every call that was cut off has been logged
	defer host.gate.Unlock()
	if err != nil {
		return errors.Join(fmt.Errorf("%s: %w", c.Tool, err),
			r.commit(ctx, loop.Entry{Fact: &loop.Result{Call: c.ID, Status: loop.Failed, Text: "The script did not run: the interpreter could not be started."}}))
	}
	r.session.ran[c.ID] = true
	return host.record(ctx, outcome, time.Since(start))
}

func (s *scriptRun) record(ctx context.Context, outcome Outcome, elapsed time.Duration) error {
	r, end := s.r, s.end.Load()
	result := &loop.Result{
		Call: s.id, Status: loop.OK, Text: outcome.Text, Elapsed: elapsed,
		Script: true, Paused: end.paused, Answer: end.answer, Fatal: end.fatal != nil,
	}
	r.bound(ctx, result)
	if result.Artifact != "" && outcome.Failed { // the error is at the end
		result.Text += "\n[It ends:]\n" + strings.ToValidUTF8(outcome.Text[len(outcome.Text)-r.limits.ResultBytes/8:], "")
	}
	if outcome.Failed || end.fatal != nil || end.broken != nil {
		result.Status, r.fatal = loop.Failed, end.fatal
	}
	if result.Status != loop.OK || end.paused {
		_ = s.locked(func() error { // it is open until this call is done
			made := r.state.Call(s.id)
			result.Text += made.Changes()
			return nil
		})
	}
	r.attachFiles(ctx, result, outcome.Files)
	result.Text = cmp.Or(strings.TrimSpace(result.Text+"\n"+end.text), "The script printed nothing.")
	return errors.Join(end.broken, s.commit(ctx, loop.Entry{Fact: result}))
}

// attachFiles keeps a script's files as artifacts. The model sees the first few images.
func (r *run) attachFiles(ctx context.Context, result *loop.Result, files map[string][]byte) {
	const mostImages, imageBytes = 4, 4 << 20
	var listed []string
	for i, name := range slices.Sorted(maps.Keys(files)) {
		data, file := files[name], loop.File{Name: name, Size: len(files[name]), Artifact: result.Call + "-file" + strconv.Itoa(i+1)}
		if err := r.c.putArtifact(ctx, file.Artifact, base64.StdEncoding.EncodeToString(data)); err != nil {
			r.logger.ErrorContext(ctx, "artifact not saved", "conversation", r.c.key.ID, "call", result.Call, "error", err)
			listed = append(listed, name+" (which could not be kept)")
			continue
		}
		result.Files, listed = append(result.Files, file), append(listed, fmt.Sprintf("%s (%d bytes)", name, len(data)))
		kind := http.DetectContentType(data)
		if (kind == "image/png" || kind == "image/jpeg") && len(data) <= imageBytes && len(result.Media) < mostImages {
			image := model.Image(kind, data)
			image.Media.Name, result.Media = name, append(result.Media, image)
		}
	}
	if listed != nil {
		result.Text += "\n[Files for the application: " + head(strings.Join(listed, ", "), 1<<10) + "]"
	}
}

// File returns a file that a script wrote, from the Files of its result.
func (c *Conversation) File(ctx context.Context, file loop.File) ([]byte, error) {
	text, err := c.Artifact(ctx, file.Artifact)
	if err != nil {
		return nil, err
	}
	return base64.StdEncoding.DecodeString(text)
}

func (s *scriptRun) Lookup(ctx context.Context, name string) *tool.Tool {
	return s.r.tools.Lookup(ctx, name)
}

func (s *scriptRun) Search(ctx context.Context, query string) (tool.Set, error) {
	const limit = 6
	s.gate.Lock() // a search reads the state
	defer s.gate.Unlock()
	if end := s.end.Load(); end != nil {
		return nil, end
	}
	cat, err := s.r.currentCatalog()
	if err != nil {
		return nil, err
	}
	f, err := s.r.search(ctx, cat, selector.Query{Text: query, Limit: limit})
	if err == nil {
		err = s.commit(ctx, f.entry())
	}
	return f.tools, err
}

func (s *scriptRun) Call(ctx context.Context, name, arguments string, stopClock func() func()) (tool.Result, error) {
	t := s.Lookup(ctx, name)
	if t != nil && t.Effect != tool.ReadOnly {
		s.gate.Lock()
		defer s.gate.Unlock()
	} else {
		s.gate.RLock()
		defer s.gate.RUnlock()
		if s.slots != nil {
			s.slots <- struct{}{}
			defer func() { <-s.slots }()
		}
	}
	if end := s.end.Load(); end != nil {
		return tool.Result{}, end
	}
	if ctx.Err() != nil { // the script no longer waits for it
		return tool.Result{Failure: &tool.Failure{Kind: tool.Canceled, Text: name + " was not run."}}, nil
	}
	result, err := s.call(ctx, tool.Request{ID: s.id + "." + strconv.FormatInt(s.calls.Add(1), 10), Name: name, Arguments: arguments}, stopClock)
	switch {
	case errors.Is(err, ErrPaused):
		return result, s.stop(scriptEnd{paused: true, text: "[The script was ended at its call of " + name +
			", which needed approval. No later line ran, and it will not be run again. Carry on from there.]"})
	case err != nil:
		return result, s.stop(scriptEnd{broken: err})
	case result.Failure != nil && result.Failure.Kind == tool.Aborted:
		return result, s.stop(scriptEnd{fatal: result.Failure.Err, text: result.Failure.Text})
	}
	return result, nil
}

// call takes a call through the dispatcher, and logs each step under the script.
func (s *scriptRun) call(ctx context.Context, req tool.Request, stopClock func() func()) (tool.Result, error) {
	r := s.r
	check := &loop.Check{Call: req.ID, Parent: s.id, Tool: head(req.Name, 256), Args: clip(req.Arguments, loggedArgs)}
	entries := append(make([]loop.Entry, 0, 3), loop.Entry{Fact: check})
	finish := func(result tool.Result, elapsed time.Duration) (tool.Result, error) {
		logged := &loop.Result{Call: req.ID, Status: statusOf(result.Failure), Elapsed: elapsed}
		if logged.Text = clip(string(result.JSON[:min(len(result.JSON), loggedResult+1)]), loggedResult); result.Failure != nil {
			logged.Text = clip(result.Failure.Text, loggedArgs)
		}
		return result, s.commit(ctx, append(entries, loop.Entry{Fact: logged})...)
	}
	flush := func() (err error) {
		entries, err = nil, s.commit(ctx, entries...)
		return err
	}

	call, failure := r.tools.Prepare(ctx, req)
	if slices.Contains(r.state.Withdrawn(), req.Name) {
		failure = withdrawn(req.Name)
	}
	if failure != nil {
		return finish(tool.Result{Failure: failure}, 0)
	}
	t := call.Tool()
	check.Set, check.ReadOnly, check.Approval, check.Args = t.Set, t.Effect == tool.ReadOnly, call.NeedsApproval(), clip(call.Arguments(), loggedArgs)
	var approval tool.Approval
	if check.Approval {
		check.Args = call.Arguments()
		if err := flush(); err != nil {
			return tool.Result{}, err
		}
		if r.tools.Approver == nil {
			return tool.Result{}, ErrPaused
		}
		resume := stopClock()
		answer, err := s.approve(ctx, call)
		if resume(); errors.Is(err, ErrPaused) {
			return tool.Result{}, err
		} else if err != nil {
			result, saveErr := finish(tool.Result{Failure: &tool.Failure{Kind: tool.Unapproved, Text: t.Name + " was not run: no decision was made."}}, 0)
			if ctx.Err() != nil {
				return result, saveErr
			}
			return result, errors.Join(fmt.Errorf("approver: %w", err), saveErr)
		}
		call, failure = r.tools.Decide(ctx, call, answer)
		decision := &Decision{Call: req.ID, Allow: failure == nil, By: answer.By, Reason: answer.Reason}
		if entries = append(entries, loop.Entry{Fact: decision}); failure != nil {
			return finish(tool.Result{Failure: failure}, 0)
		}
		if approval = call.Approve(); answer.Arguments != "" {
			decision.Args = call.Arguments()
		}
	}

	// A read that is lost in a crash has done nothing, so it is logged in one write, afterwards.
	entries = append(entries, loop.Entry{Fact: &loop.Start{Call: req.ID}})
	if !check.ReadOnly || t.Set == loop.AgentSet {
		if err := flush(); err != nil {
			return tool.Result{}, err
		}
	}
	if t.Set == loop.AgentSet {
		defer stopClock()()
	}
	start := time.Now()
	result := r.runnerFor(t).Run(ctx, call, approval)
	return finish(result, time.Since(start))
}

func clip(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return head(text, n) + "…"
}

func (s *scriptRun) Answer(ctx context.Context, value string) error {
	r := s.r
	if r.state.Turn().Answer == "" {
		if r.answer == nil { // the user is waiting for words
			return s.stop(scriptEnd{text: clip(value, loggedArgs)})
		}
		return s.stop(scriptEnd{answer: value, text: "Done."})
	}
	mended, failure := r.checkAnswer(ctx, value)
	switch {
	case failure == nil:
		return s.stop(scriptEnd{answer: mended, text: "[The answer was accepted: " + clip(mended, loggedResult) + "]"})
	case failure.Feedback != nil:
		return failure.Feedback
	}
	return s.stop(scriptEnd{broken: fmt.Errorf("checking the answer: %w", failure.Err)})
}

func (s *scriptRun) GiveUp(_ context.Context, reason string) error {
	reason = clip(reason, loggedArgs)
	end := scriptEnd{text: "[You gave up: " + reason + "]"}
	if s.r.answer != nil || s.r.state.Turn().Answer != "" {
		end.answer = givingUp(reason)
	}
	return s.stop(end)
}

// keepApproved lets the next script use the result of the call at which the last one paused.
func (r *run) keepApproved(result tool.Result) string {
	if r.session == nil || result.Failure != nil || len(result.JSON) == 0 {
		return ""
	}
	v := &Value{Name: "approved", JSON: result.JSON}
	r.session.set(v)
	r.session.news(v)
	return "\n[This result is in the variable approved.]"
}
