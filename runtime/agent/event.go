package agent

import (
	"iter"

	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
)

// An Event is something that happened in a turn. Tell events apart with a type
// switch, and ignore those that you do not know.
type Event interface{ event() }

type (
	// An InputEvent is the user's message, which begins a turn.
	InputEvent struct{ Message model.Message }

	// A TextEvent is the next piece of a reply.
	TextEvent struct{ Text string }

	// A ReasoningEvent is the next piece of the model's reasoning, or of a summary of it.
	ReasoningEvent struct{ Text string }

	// A ResetEvent says that a reply broke off and starts again. Discard the text
	// and reasoning since the last event of another kind.
	ResetEvent struct{}

	// A SelectEvent names the tools that a search found. Degraded says that a
	// service failed and the search was only lexical; the logger has the cause.
	SelectEvent struct {
		Tools    []string
		Degraded bool
	}

	// A CallEvent is a call that the model made. Each is followed, sooner or
	// later, by one FeedbackEvent or one ResultEvent.
	CallEvent struct{ Call ToolCall }

	// A DecisionEvent says that Call.Decision allowed or denied a call.
	DecisionEvent struct{ Call ToolCall }

	// A FeedbackEvent is what the model was told of its mistake. Call is zero if
	// the mistake was in a typed answer.
	FeedbackEvent struct {
		Call ToolCall
		Text string
	}

	// A ResultEvent says that Call.Result is the outcome of a call.
	ResultEvent struct{ Call ToolCall }

	// A UsageEvent counts the tokens of one request.
	UsageEvent struct{ loop.Cost }

	// A CompactEvent says that a summary has replaced the history.
	CompactEvent struct{ Summary string }

	// A DoneEvent ends a turn that finished.
	DoneEvent struct{ Reply *Reply }
)

func (InputEvent) event()     {}
func (TextEvent) event()      {}
func (ReasoningEvent) event() {}
func (ResetEvent) event()     {}
func (SelectEvent) event()    {}
func (CallEvent) event()      {}
func (DecisionEvent) event()  {}
func (FeedbackEvent) event()  {}
func (ResultEvent) event()    {}
func (UsageEvent) event()     {}
func (CompactEvent) event()   {}
func (DoneEvent) event()      {}

// Events replays the conversation so far, to show it again after a reload. Each
// reply's text comes in one piece, and there is no [DoneEvent].
func (c *Conversation) Events() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		var state loop.State
		listening := true
		emit := func(e Event) { listening = listening && yield(e) }
		for _, e := range c.Log() {
			reply, _ := e.Fact.(*loop.Reply)
			spoken := reply != nil && state.Open() && (reply.Stage != loop.StageCall || !state.Describes())
			if !listening || state.Append(e) != nil {
				return
			}
			if spoken {
				replayText(reply.Message, emit)
			}
			announce(&state, e, emit)
		}
	}
}

func replayText(m model.Message, emit func(Event)) {
	for _, p := range m.Parts {
		switch {
		case p.Text == "":
		case p.Kind == model.KindReasoning:
			emit(ReasoningEvent{p.Text})
		default:
			emit(TextEvent{p.Text})
		}
	}
}

// announce emits the events for an entry that has just been appended to state.
func announce(state *loop.State, e loop.Entry, emit func(Event)) {
	if e.Cost != nil {
		emit(UsageEvent{*e.Cost})
	}
	switch f := e.Fact.(type) {
	case *loop.Turn:
		emit(InputEvent{model.User(f.Input...)})
	case *loop.Offer:
		if f.Shortlist || f.Degraded || len(f.Found) > 0 {
			emit(SelectEvent{Tools: f.Found, Degraded: f.Degraded})
		}
	case *loop.Check:
		call := state.Call(f.Call)
		call.Result = nil // if it came in the same batch
		emit(CallEvent{call})
	case *loop.Decision:
		call := state.Call(f.Call)
		call.Result = nil
		emit(DecisionEvent{call})
	case *loop.Result:
		announceResult(state.Call(f.Call), emit)
	case *loop.Verdict:
		if f.Feedback != "" {
			emit(FeedbackEvent{Text: f.Feedback})
		}
	case *loop.Compaction:
		emit(CompactEvent{f.Summary})
	}
}

func announceResult(call ToolCall, emit func(Event)) {
	if !call.Checked { // the turn ended first
		unanswered := call
		unanswered.Result = nil
		emit(CallEvent{unanswered})
	}
	if call.Result.Status == loop.Invalid {
		emit(FeedbackEvent{Call: call, Text: call.Result.Text})
	} else {
		emit(ResultEvent{call})
	}
}

func (r *run) emitDelta(d model.Delta) {
	switch d.Kind {
	case model.DeltaText:
		r.emit(TextEvent{d.Text})
	case model.DeltaReasoning:
		r.emit(ReasoningEvent{d.Text})
	case model.DeltaReset:
		r.emit(ResetEvent{})
	}
}
