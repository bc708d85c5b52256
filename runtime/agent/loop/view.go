package loop

import (
	"slices"

	"github.com/agentica-go/agentica/runtime/model"
)

// Log returns every entry. Later appends leave the returned slice as it is.
func (s *State) Log() []Entry { return slices.Clip(s.log) }

// Recent returns the entries from the turn of the latest compaction on, or all
// of them if there has been none.
func (s *State) Recent() []Entry { return s.Log()[s.recent:] }

// Header returns the first entry, or nil if the log is empty.
func (s *State) Header() *Header {
	if len(s.log) == 0 {
		return nil
	}
	return s.log[0].Fact.(*Header)
}

// Request returns the next request of the call stage. Between compactions each
// one extends the one before.
func (s *State) Request() *model.Request {
	req := &model.Request{Messages: slices.Clip(s.history)}
	if s.setup != nil {
		req.System, req.Tools = s.setup.System, s.setup.Tools
	}
	return req
}

// Setup returns the frozen system text and tools, or nil if there are none yet.
func (s *State) Setup() *Setup { return s.setup }

// Known returns the tools that the model has been told of.
func (s *State) Known() []Known { return s.known }

// Selecting reports whether the model sees shortlists rather than every tool.
func (s *State) Selecting() bool { return s.selecting }

// Candidates names the tools that searches found and the model has not called.
func (s *State) Candidates() []string { return s.candidates }

// Compactable reports whether a compaction would remove anything.
func (s *State) Compactable() bool { return s.compactable }

// Turn returns the start of the latest turn, or nil if there has been none.
func (s *State) Turn() *Turn { return s.turn.Turn }

// TurnLog returns the entries of the latest turn.
func (s *State) TurnLog() []Entry { return s.Log()[s.turn.logStart:] }

// Open reports whether a turn has begun and not ended.
func (s *State) Open() bool { return s.turn.Turn != nil && s.turn.end == "" }

// Ended says why the latest turn ended. It is empty if that turn is open.
func (s *State) Ended() Reason { return s.turn.end }

// CanRetry reports whether the latest turn ended early in a way that a [Retry]
// can carry on from.
func (s *State) CanRetry() bool {
	return !s.turn.retracted && !slices.Contains([]Reason{"", Done, Superseded, Refused, Truncated}, s.turn.end)
}

// Replied reports whether a model has replied in the latest turn.
func (s *State) Replied() bool { return s.turn.replied }

// Describes reports whether a separate describer will have this turn's last word.
func (s *State) Describes() bool {
	t := &s.turn
	return t.Plan.Describe && t.Answer == "" && slices.ContainsFunc(t.calls, isApplications)
}

// Text returns the latest reply's text, or the answer that a [Verdict] accepted.
func (s *State) Text() string { return s.turn.text }

// Calls returns the calls of the latest turn. Later appends change them.
func (s *State) Calls() []Call { return s.turn.calls }

// Call returns the call of the latest reply that has the id, or the zero Call.
func (s *State) Call(id string) Call {
	if c := s.turn.call(id); c != nil {
		return *c
	}
	return Call{}
}

// Waiting returns the calls that wait for a decision.
func (s *State) Waiting() []Call {
	if s.turn.unanswered == 0 {
		return nil
	}
	return slices.Clone(filter(s.turn.round(), (*Call).Waiting))
}

// Withdrawn names the tools that the user withdrew in the latest turn.
func (s *State) Withdrawn() []string { return s.turn.withdrawn }

// filter copies nothing while the calls to keep are adjacent.
func filter(calls []Call, keep func(*Call) bool) (kept []Call) {
	for i := range calls {
		if keep(&calls[i]) {
			kept = extend(kept, calls, i)
		}
	}
	return kept
}

// extend returns kept with calls[i] added.
func extend(kept, calls []Call, i int) []Call {
	if start := i - len(kept); len(kept) == 0 || &kept[0] == &calls[start] {
		return calls[start : i+1 : i+1]
	}
	return append(kept, calls[i])
}

// Rough sizes, for when a provider has not counted.
const (
	bytesPerToken = 4
	mediaTokens   = 1500
)

// Tokens estimates the size of a request.
func Tokens(req *model.Request) int64 {
	size := len(req.System)
	for i := range req.Tools {
		size += toolSize(&req.Tools[i])
	}
	tokens := int64(size / bytesPerToken)
	for _, m := range req.Messages {
		tokens += messageTokens(m)
	}
	return tokens
}

// Estimate guesses what it costs to send [State.Request] and get reply.
func (s *State) Estimate(reply model.Message) model.Usage {
	return model.Usage{Input: s.tokens, Output: messageTokens(reply)}
}

func messageTokens(m model.Message) int64 {
	size := 0
	for i := range m.Parts {
		p := &m.Parts[i]
		size += len(p.Text)
		switch {
		case p.Call != nil:
			size += len(p.Call.Name) + len(p.Call.Args)
		case p.Result != nil:
			size += len(p.Result.Text)
		case p.Tool != nil:
			size += toolSize(p.Tool)
		case p.Media != nil:
			size += mediaTokens * bytesPerToken
		}
	}
	return int64(size/bytesPerToken + 1)
}

func toolSize(t *model.Tool) int { return len(t.Name) + len(t.Description) + len(t.Schema) }
