package loop

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentica-go/agentica/runtime/model"
)

// A Call is what the log says so far of one tool call.
type Call struct {
	// ID is ours: unique, stable across processes, and the idempotency key.
	ID string `json:"id"`
	// Tool and Args are as the model gave them until the call is checked. Then
	// they are the tool that would run and its mended or edited arguments.
	Tool string `json:"tool"`
	Set  string `json:"set,omitempty"`
	Args string `json:"args,omitempty"`
	// Cut says that the reply ended inside the call, which therefore never runs.
	Cut bool `json:"cut,omitempty"`

	Checked  bool `json:"checked,omitempty"`
	ReadOnly bool `json:"readOnly,omitempty"`
	Approval bool `json:"approval,omitempty"`
	Started  bool `json:"started,omitempty"`

	Decision *Decision `json:"decision,omitempty"`
	Result   *Result   `json:"result,omitempty"`

	// Parent is the id of the script that made this call, if one did. Calls are those
	// that this script made, with their arguments and results shortened. A call at
	// which a script paused is not among them: it follows the script in the turn.
	Parent string `json:"parent,omitempty"`
	Calls  []Call `json:"calls,omitempty"`

	part int // of its reply
}

// Waiting reports whether the call waits for a decision.
func (c *Call) Waiting() bool { return c.Approval && c.Decision == nil && c.Result == nil }

// ready reports whether the call may start.
func (c *Call) ready() bool {
	return c.Checked && !c.Cut && !c.Started && c.Result == nil && !c.Waiting() &&
		(c.Decision == nil || c.Decision.Allow)
}

func (c *Call) failed() bool { return c.Result.Status != OK }

// round returns the calls of the latest reply.
func (t *turn) round() []Call { return t.calls[t.roundStart:] }

func (t *turn) addCalls(r *Reply) {
	t.lastRoundStart, t.roundStart = t.roundStart, len(t.calls)
	for i := range r.Message.Parts {
		if c := r.Message.Parts[i].Call; c != nil {
			id := r.ID + "-" + strconv.Itoa(t.unanswered+1)
			t.calls = append(t.calls, Call{ID: id, Tool: c.Name, Args: c.Args, Cut: c.Cut, part: i})
			t.unanswered++
		}
	}
}

// call finds a call of the latest reply by the number that its id ends in.
func (t *turn) call(id string) *Call {
	round := t.round()
	n, _ := strconv.Atoi(id[strings.LastIndexByte(id, '-')+1:])
	if n >= 1 && n <= len(round) && round[n-1].ID == id {
		return &round[n-1]
	}
	if c := t.nested(id); c != nil {
		return c
	}
	for i := range round { // a script has paused, and moved the calls after it
		if round[i].ID == id {
			return &round[i]
		}
	}
	return nil
}

// openCall returns the call with that id, which must have no result yet.
func (t *turn) openCall(id string) (*Call, error) {
	if c := t.call(id); c != nil && c.Result == nil {
		return c, nil
	}
	return nil, fmt.Errorf("no open call has the id %q", id)
}

func (s *State) check(e *Check) error {
	if e.Parent != "" {
		return s.turn.nest(e)
	}
	c, err := s.turn.openCall(e.Call)
	if err != nil {
		return err
	}
	if c.Checked {
		return fmt.Errorf("call %s has already been checked", c.ID)
	}
	if e.Args != "" && e.Args != c.Args {
		if e.Tool == c.Tool {
			s.mend(c.part, e.Args)
		}
		c.Args = e.Args
	}
	c.Checked, c.Tool, c.Set, c.ReadOnly, c.Approval = true, e.Tool, e.Set, e.ReadOnly, e.Approval
	return nil
}

// mend puts mended arguments into the latest reply, which no request has held
// yet. A provider would replay text that is not JSON as no arguments at all.
func (s *State) mend(part int, args string) {
	reply := &s.history[len(s.history)-1]
	call := *reply.Parts[part].Call
	call.Args = args
	reply.Parts = slices.Clone(reply.Parts)
	reply.Parts[part].Call = &call
}

func (s *State) decide(e *Decision) error {
	c, err := s.turn.openCall(e.Call)
	if err != nil {
		return err
	}
	if !c.Waiting() {
		return fmt.Errorf("call %s waits for no decision", c.ID)
	}
	c.Decision = e
	if e.Allow && e.Args != "" {
		c.Args = e.Args
	}
	return nil
}

func (s *State) start(e *Start) error {
	c, err := s.turn.openCall(e.Call)
	if err != nil {
		return err
	}
	if !c.ready() {
		return fmt.Errorf("call %s may not start", c.ID)
	}
	c.Started = true
	return nil
}

func (s *State) finish(e *Result) error {
	t := &s.turn
	c, err := t.openCall(e.Call)
	if err != nil {
		return err
	}
	if c.Result = e; c.Parent != "" && t.nested(c.ID) != nil {
		return nil
	}
	switch {
	case e.Fatal:
		t.ending = Fatal
	case e.Answer != "":
		t.text, t.ending = e.Answer, Done
	case e.Paused:
		t.adopt(c)
	}
	if c.Started {
		s.candidates = without(s.candidates, c.Tool)
	}
	if t.unanswered--; t.unanswered == 0 {
		s.closeRound()
	}
	return nil
}

// closeRound answers all the calls of the latest reply in one message, in the
// order of the calls, and then adds what arrived in between.
func (s *State) closeRound() {
	t := &s.turn
	round, reply := t.round(), s.history[len(s.history)-1]
	parts, results := make([]model.Part, 0, len(round)), make([]model.Result, len(round))
	for i := range round {
		c := &round[i]
		if c.Parent != "" { // the model made no such call, so it is part of its script's result
			parts[len(parts)-1].Result.Text += fmt.Sprintf("\n%s %.500s: %s\n%s", c.Tool, c.Args, c.Result.Status, c.Result.Text)
			continue
		}
		results[i] = model.Result{CallID: reply.Parts[c.part].Call.ID, Text: c.Result.Text, IsError: c.failed()}
		parts = append(parts, model.Part{Kind: model.KindResult, Result: &results[i]})
	}
	for i := range round {
		for _, p := range round[i].Result.Media {
			if isImage(p) {
				parts = append(parts, p)
			}
		}
	}
	s.say(model.User(parts...))
	for _, m := range t.held {
		s.say(m)
	}
	t.held = nil

	switch failed := t.failedCalls(); {
	case failed == 0:
		t.failures = 0
		if t.Plan.Silent && t.ending == "" && t.Answer == "" && slices.ContainsFunc(round, isApplications) && len(results) == t.ownCalls() {
			t.ending = Done
		}
	case failed == len(round) || t.repeatsFailure():
		t.failures++
	default:
		t.failures = 1 // some calls worked, and the others are new
	}
}

// BuiltinSet is the set of the agent's own tools, such as the one that searches.
const BuiltinSet = "agentica"

func isApplications(c Call) bool { return c.Set != BuiltinSet }

// ownCalls counts the calls of the round that the model made itself.
func (t *turn) ownCalls() int {
	return len(filter(t.round(), func(c *Call) bool { return c.Parent == "" }))
}

func (t *turn) failedCalls() (n int) {
	round := t.round()
	for i := range round {
		if round[i].failed() {
			n++
		}
	}
	return n
}

// repeatsFailure reports whether a call failed just as it did a round earlier.
func (t *turn) repeatsFailure() bool {
	failedBefore := map[[2]string]bool{}
	for _, c := range t.calls[t.lastRoundStart:t.roundStart] {
		if c.failed() {
			failedBefore[[2]string{c.Tool, c.Args}] = true
		}
	}
	return slices.ContainsFunc(t.round(), func(c Call) bool {
		return c.failed() && failedBefore[[2]string{c.Tool, c.Args}]
	})
}

// without returns names less those given, and leaves the original as it is.
func without(names []string, drop ...string) []string {
	dropped := func(name string) bool { return slices.Contains(drop, name) }
	if !slices.ContainsFunc(names, dropped) {
		return names
	}
	return slices.DeleteFunc(slices.Clone(names), dropped)
}
