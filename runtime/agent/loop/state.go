package loop

import (
	"errors"
	"fmt"
	"slices"

	"github.com/agentica-go/agentica/runtime/model"
)

// A State is a log together with what follows from it, kept up to date so that a
// step costs the same however long the conversation is. The zero State is an
// empty log. It is not safe for concurrent use, and the slices that its methods
// return must not be modified.
type State struct {
	log  []Entry
	turn turn

	gateOpen   bool
	selecting  bool
	setup      *Setup
	known      []Known
	candidates []string

	// These describe the history since the latest compaction.
	history     []model.Message
	recent      int   // where its entries start in the log
	tokens      int64 // the size of the next request
	floor       int64 // the size of the first request after a compaction
	compactable bool  // it holds more than a compaction would leave
}

type turn struct {
	*Turn
	logStart int
	input    int // the place of its message in the history
	end      Reason
	ending   Reason // decided, but not yet logged

	cancelled, selected bool // those stages have run
	withdrawn           []string

	calls                      []Call
	roundStart, lastRoundStart int
	unanswered                 int
	held                       []model.Message // until every call has its result

	retracted bool // the provider refused its message
	replied   bool
	draft     bool // the latest reply has yet to be judged or described
	text      string

	rounds, failures int
	spent            int64
}

// Append adds entries to the log. It stops at the first one that cannot follow
// those before it, such as a second result for a call.
func (s *State) Append(entries ...Entry) error {
	if s.log == nil {
		// Room for a turn with one call.
		s.log, s.history = make([]Entry, 0, max(9, len(entries))), make([]model.Message, 0, 4)
	}
	for i := range entries {
		if err := s.apply(&entries[i]); err != nil {
			return fmt.Errorf("loop: entry %d: %w", len(s.log), err)
		}
		s.log = append(s.log, entries[i])
	}
	return nil
}

func (s *State) apply(e *Entry) error {
	header, isHeader := e.Fact.(*Header)
	switch {
	case isHeader != (len(s.log) == 0):
		return errors.New("a log has one header, at its start")
	case isHeader && header.Version != Version:
		return fmt.Errorf("the log has format %d, and this release reads format %d", header.Version, Version)
	}
	var err error
	switch f := e.Fact.(type) {
	case *Header:
	case *Turn:
		err = s.begin(f)
	case *Retry:
		err = s.retry()
	case *Check:
		err = s.check(f)
	case *Decision:
		err = s.decide(f)
	case *Start:
		err = s.start(f)
	case *Result:
		err = s.finish(f)
	default:
		err = s.applyToTurn(e)
	}
	if err == nil && e.Cost != nil {
		s.turn.spent += e.Cost.Total()
	}
	return err
}

func (s *State) applyToTurn(e *Entry) error {
	t := &s.turn
	if !s.Open() {
		return errors.New("no turn is open")
	}
	if _, isOffer := e.Fact.(*Offer); t.unanswered > 0 && !isOffer && e.Fact != nil {
		return errors.New("calls still lack their results")
	}
	switch f := e.Fact.(type) {
	case *Reply:
		s.reply(f, e.Cost)
	case *End:
		s.close(f)
	case *Setup:
		if s.setup != nil {
			return errors.New("the system text and tools are already frozen")
		}
		s.setup, s.known = f, f.Known
		s.tokens += Tokens(&model.Request{System: f.System, Tools: f.Tools})
	case *Offer:
		s.offer(f)
	case *Gate:
		s.gateOpen = true
	case *Withdrawal:
		t.cancelled, t.withdrawn = true, f.Names
		s.candidates = without(s.candidates, t.withdrawn...)
		s.note(f.Note)
	case *Note:
		s.note(f.Text)
	case *Verdict:
		s.judge(f)
	case *Compaction:
		s.compact(f)
	}
	return nil
}

func (s *State) begin(e *Turn) error {
	if s.Open() {
		return errors.New("the previous turn has not ended")
	}
	s.compactable = len(s.history) > 0
	s.turn = turn{Turn: e, logStart: len(s.log), input: len(s.history)}
	s.say(model.User(s.turn.message()...))
	return nil
}

func (t *turn) message() []model.Part {
	if t.Note == "" {
		return t.Input
	}
	return append(slices.Clip(t.Input), model.Text(t.Note))
}

func (s *State) retry() error {
	if !s.CanRetry() {
		return errors.New("there is no turn to retry")
	}
	t := &s.turn
	t.end, t.ending, t.rounds, t.failures, t.spent = "", "", 0, 0, 0
	return nil
}

func (s *State) close(e *End) {
	t := &s.turn
	t.end = e.Reason
	if e.Note == "" {
		return
	}
	s.history = slices.Clone(s.history) // earlier requests share the array
	if !t.replied {
		s.history[t.input], t.retracted = model.User(model.Text(e.Note)), true
		return
	}
	for i := len(s.history) - 1; i > t.input && s.history[i].Role != model.RoleAssistant; i-- {
		m := &s.history[i]
		if slices.ContainsFunc(m.Parts, isImage) {
			m.Parts = append(slices.DeleteFunc(slices.Clone(m.Parts), isImage), model.Text(e.Note))
		}
	}
}

func isImage(p model.Part) bool {
	return p.Kind == model.KindImage
}

// maxCandidates bounds how many unused tools stay candidates. The oldest lapse.
const maxCandidates = 50

func (s *State) offer(e *Offer) {
	if e.Shortlist {
		s.selecting, s.turn.selected = true, true
	}
	s.candidates = slices.Concat(without(without(s.candidates, e.Removed...), e.Found...), e.Found)
	s.candidates = s.candidates[max(0, len(s.candidates)-maxCandidates):]

	if len(e.Added)+len(e.Removed) > 0 {
		replaced := map[string]bool{}
		for _, name := range e.Removed {
			replaced[name] = true
		}
		for _, tool := range e.Added {
			replaced[tool.Name] = true
		}
		kept := slices.DeleteFunc(slices.Clone(s.known), func(tool Known) bool { return replaced[tool.Name] })
		s.known = slices.Concat(kept, e.Added)
	}
	switch {
	case len(e.Parts) == 0:
	case s.turn.unanswered > 0:
		s.turn.held = append(s.turn.held, model.System(e.Parts...))
	default:
		s.say(model.System(e.Parts...))
	}
}

func (s *State) reply(e *Reply, cost *Cost) {
	t := &s.turn
	t.replied, t.draft, t.text, s.compactable = true, false, e.Message.Text(), true
	switch e.Stage {
	case StageCall:
		t.rounds++
		s.say(e.Message)
		s.measure(cost)
		t.addCalls(e)
	case StageInitialize:
		// Signed reasoning would not be valid under the call stage's system text.
		if t.text != "" {
			s.say(model.Assistant(model.Text(t.text)))
		}
	}

	switch {
	case e.Stop == model.StopRefused:
		t.ending = Refused
	case e.Stop == model.StopOther, e.Stop == model.StopLength && t.unanswered == 0:
		t.ending = Truncated
	case t.unanswered > 0:
		return
	case e.Stage != StageCall:
		t.ending = Done
	case e.Stop == model.StopMalformed:
		t.failures++
	case e.Stop == model.StopPaused:
	case t.Answer != "" || s.Describes():
		t.draft = true
	default:
		t.ending = Done
	}
	if t.unanswered == 0 {
		s.note(e.Note)
	}
}

// measure corrects the size of the history with what the provider counted.
func (s *State) measure(cost *Cost) {
	if cost != nil {
		s.tokens = cost.Total()
	}
	if s.floor < 0 {
		s.floor = s.tokens
	}
}

func (s *State) judge(e *Verdict) {
	t := &s.turn
	t.draft = false
	if e.Answer != "" {
		t.text, t.ending = e.Answer, Done
		return
	}
	t.failures++
	s.note(e.Feedback)
}

func (s *State) compact(e *Compaction) {
	t := &s.turn
	s.history, s.setup, s.known, s.candidates = nil, nil, nil, nil
	s.recent, s.tokens, s.floor, s.compactable = t.logStart, 0, -1, false
	s.selecting, t.selected = false, false

	// Whichever is newer comes last, so that the model does not start over.
	if !t.replied {
		s.note(e.Summary)
	}
	t.input = len(s.history)
	s.say(model.User(t.message()...))
	if t.replied {
		s.note(e.Summary)
	}
}

func (s *State) say(m model.Message) {
	if len(m.Parts) > 0 {
		s.history = append(s.history, m)
		s.tokens += messageTokens(m)
	}
}

// note adds text as the user's, since it may quote a tool and so deserves no
// more trust than that.
func (s *State) note(text string) {
	if text != "" {
		s.say(model.User(model.Text(text)))
	}
}
