package agent

import (
	"cmp"
	"time"

	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
)

// Usage is what a turn or a conversation used. The embedded counts are the totals.
type Usage struct {
	model.Usage
	Requests int                        `json:"requests"`
	Stages   map[loop.Stage]model.Usage `json:"stages"`
	// Sets is keyed by the tools' set.
	Sets map[string]SetUsage `json:"sets"`
}

// SetUsage is what the tools of one set used. The embedded counts are those of
// the requests that made its calls, shared evenly among the calls of a reply.
type SetUsage struct {
	model.Usage
	Calls    int           `json:"calls"`
	Failures int           `json:"failures"`
	Time     time.Duration `json:"time"`
	// ResultBytes counts the text of results that the model was given.
	ResultBytes int `json:"resultBytes"`
}

// Usage returns what the turn has used, with any part before a pause.
func (r *Reply) Usage() Usage { return usageOf(r.log) }

// Usage returns what all turns have used.
func (c *Conversation) Usage() Usage { return usageOf(c.Log()) }

func usageOf(log []loop.Entry) Usage {
	u := Usage{Stages: map[loop.Stage]model.Usage{}, Sets: map[string]SetUsage{}}
	var share model.Usage
	checks := map[string]*loop.Check{}
	for _, e := range log {
		if e.Cost != nil {
			u.Requests++
			u.Usage = u.Add(e.Cost.Usage)
			u.Stages[e.Cost.Stage] = u.Stages[e.Cost.Stage].Add(e.Cost.Usage)
		}
		switch f := e.Fact.(type) {
		case *loop.Reply:
			share = shareOf(f, e.Cost)
			clear(checks)
		case *loop.Check:
			checks[f.Call] = f
		case *loop.Result:
			check := cmp.Or(checks[f.Call], &loop.Check{})
			name := check.Set
			set := u.Sets[name]
			if check.Parent == "" { // a script's calls cost no tokens
				set.Usage = set.Add(share)
				set.ResultBytes += len(f.Text)
			}
			set.Calls++
			set.Time += f.Elapsed
			if f.Status != loop.OK {
				set.Failures++
			}
			u.Sets[name] = set
		}
	}
	return u
}

// shareOf returns one call's part of what a reply cost.
func shareOf(reply *loop.Reply, c *loop.Cost) model.Usage {
	var n int64
	for range reply.Message.Calls() {
		n++
	}
	if n == 0 || c == nil {
		return model.Usage{}
	}
	return model.Usage{Input: c.Input / n, Output: c.Output / n, CacheRead: c.CacheRead / n, CacheWrite: c.CacheWrite / n, Reasoning: c.Reasoning / n}
}
