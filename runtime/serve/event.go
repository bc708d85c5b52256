package serve

import (
	"mime"
	"path"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/serve/internal/markdown"
)

// An event is one message of a stream. These types are the API, kept apart from
// the agent's own so that it does not change with the format of the log.
type event struct {
	Type string `json:"type"`
	ID   string `json:"id,omitempty"`
	Text string `json:"text,omitempty"`
	// Blocks replace those of the reply so far, from index From on.
	From   int             `json:"from,omitempty"`
	Blocks []markdown.Node `json:"blocks,omitempty"`
	Tools  []string        `json:"tools,omitempty"`
	Call   *call           `json:"call,omitempty"`
	Usage  *loop.Cost      `json:"usage,omitempty"`

	State     string   `json:"state,omitempty"`
	Pending   []string `json:"pending,omitempty"`
	Resumable bool     `json:"resumable,omitempty"`
	Error     string   `json:"error,omitempty"`
}

type call struct {
	ID string `json:"id"`
	// Parent is the script that made the call, if one did.
	Parent string `json:"parent,omitempty"`
	Tool   string `json:"tool"`
	// Script says that the arguments are {"code": ...}, in Python.
	Script bool `json:"script,omitempty"`
	// Args stays text: it may not be JSON, and JavaScript would round its numbers.
	Args     string    `json:"args"`
	Approval bool      `json:"approval,omitempty"`
	Decision *decision `json:"decision,omitempty"`
	Result   *result   `json:"result,omitempty"`
}

type decision struct {
	Allow  bool   `json:"allow"`
	By     string `json:"by,omitempty"`
	Reason string `json:"reason,omitempty"`
}

type result struct {
	Status   loop.Status `json:"status"`
	Text     string      `json:"text"`
	Files    []file      `json:"files,omitempty"`
	Artifact string      `json:"artifact,omitempty"`
	Millis   int64       `json:"ms"`
}

// A file has either its data, or the artifact from which to fetch that.
type file struct {
	Name     string `json:"name,omitempty"`
	Type     string `json:"type,omitempty"`
	Size     int    `json:"size"`
	Data     []byte `json:"data,omitempty"`
	Artifact string `json:"artifact,omitempty"`
}

// eventOf returns an event without a type for those that the API leaves out.
func eventOf(e agent.Event) event {
	switch e := e.(type) {
	case agent.InputEvent:
		return event{Type: "input", Text: e.Message.Text()}
	case agent.TextEvent:
		return event{Type: "text", Text: e.Text}
	case agent.ReasoningEvent:
		return event{Type: "reasoning", Text: e.Text}
	case agent.ResetEvent:
		return event{Type: "reset"}
	case agent.SelectEvent:
		return event{Type: "select", Tools: e.Tools}
	case agent.CallEvent:
		return event{Type: "call", Call: callOf(e.Call)}
	case agent.DecisionEvent:
		return event{Type: "decision", Call: callOf(e.Call)}
	case agent.FeedbackEvent:
		return event{Type: "feedback", Call: callOf(e.Call), Text: e.Text}
	case agent.ResultEvent:
		return event{Type: "result", Call: callOf(e.Call)}
	case agent.UsageEvent:
		return event{Type: "usage", Usage: &e.Cost}
	case agent.CompactEvent:
		return event{Type: "compact", Text: e.Summary}
	}
	return event{}
}

func callOf(c agent.ToolCall) *call {
	if c.ID == "" {
		return nil
	}
	out := &call{ID: c.ID, Parent: c.Parent, Tool: c.Tool, Script: c.Set == loop.ScriptSet, Args: c.Args, Approval: c.Approval}
	if d := c.Decision; d != nil {
		out.Decision = &decision{Allow: d.Allow, By: d.By, Reason: d.Reason}
	}
	if r := c.Result; r != nil {
		out.Result = &result{Status: r.Status, Text: r.Text, Artifact: r.Artifact, Millis: r.Elapsed.Milliseconds()}
		out.Result.Files = filesOf(r)
	}
	return out
}

func filesOf(r *loop.Result) (files []file) {
	for _, f := range r.Files {
		files = append(files, file{Name: f.Name, Type: mime.TypeByExtension(path.Ext(f.Name)), Size: f.Size, Artifact: f.Artifact})
	}
	for _, part := range r.Media {
		if m := part.Media; m != nil && !r.Script { // a script's media are among its files
			files = append(files, file{Name: m.Name, Type: m.Type, Size: len(m.Data), Data: m.Data})
		}
	}
	return files
}
