package loop

import (
	"fmt"
	"slices"
	"strings"
)

// The sets of the tool that runs scripts, and of those that ask other agents.
const (
	ScriptSet = "agentica.script"
	AgentSet  = "agentica.agents"
)

// A Note tells the model what is in its scope, or what no longer is.
type Note struct {
	Text string `json:"text"`
	// Artifacts name the values of which Text has only a digest.
	Artifacts []string `json:"artifacts,omitempty"`
}

// A File is one that a script wrote. Its artifact holds it as base64.
type File struct {
	Name     string `json:"name"`
	Size     int    `json:"size"`
	Artifact string `json:"artifact"`
}

// Spent returns the tokens that the latest turn has used of its budget.
func (s *State) Spent() int64 { return s.turn.spent }

// nest adds a call to the script that made it.
func (t *turn) nest(e *Check) error {
	script, err := t.openCall(e.Parent)
	if err != nil {
		return err
	}
	if !script.Started || script.Parent != "" || !strings.HasPrefix(e.Call, e.Parent+".") {
		return fmt.Errorf("call %s cannot have been made by %s", e.Call, e.Parent)
	}
	script.Calls = append(script.Calls, Call{
		ID: e.Call, Parent: e.Parent, Tool: e.Tool, Set: e.Set, Args: e.Args, Checked: true, ReadOnly: e.ReadOnly, Approval: e.Approval,
	})
	return nil
}

// nested finds a call of a script that is still running.
func (t *turn) nested(id string) *Call {
	dot := strings.LastIndexByte(id, '.')
	if dot < 0 {
		return nil
	}
	script := t.call(id[:dot])
	if script == nil || script.Result != nil {
		return nil
	}
	for i := len(script.Calls) - 1; i >= 0; i-- { // the open ones are the latest
		if script.Calls[i].ID == id {
			return &script.Calls[i]
		}
	}
	return nil
}

// adopt moves the calls at which a script paused into the round, after the script.
// There they wait and run as the model's own would, and the script never runs again.
func (t *turn) adopt(script *Call) {
	waiting := slices.Clone(filter(script.Calls, (*Call).Waiting))
	script.Calls = slices.DeleteFunc(slices.Clone(script.Calls), func(c Call) bool { return c.Waiting() })
	at := t.roundStart + slices.IndexFunc(t.round(), func(c Call) bool { return c.ID == script.ID })
	t.calls = slices.Concat(t.calls[:at+1], waiting, t.calls[at+1:])
	t.unanswered += len(waiting)
}

// Changes lists, for the model, the calls of a script that may have changed
// something. It is empty if there were none.
func (c *Call) Changes() string {
	const listed = 20
	var lines []string
	for i := range c.Calls {
		made := &c.Calls[i]
		if !made.Started || made.ReadOnly && made.Set != AgentSet {
			continue
		}
		status := Unknown
		if made.Result != nil {
			status = made.Result.Status
		}
		lines = append(lines, fmt.Sprintf("\n%s %.200s: %s", made.Tool, made.Args, status))
	}
	if len(lines) == 0 {
		return ""
	}
	if n := len(lines); n > listed {
		lines = slices.Concat(lines[:listed/2], []string{fmt.Sprintf("\n(and %d more)", n-listed)}, lines[n-listed/2:])
	}
	return "\n[The script had already made these calls. Do not repeat those that worked.]" + strings.Join(lines, "")
}
