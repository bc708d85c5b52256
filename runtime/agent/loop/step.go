package loop

import "cmp"

// An Action is what a driver must do next.
type Action struct {
	Kind Kind `json:"kind"`
	// Calls are those to check, approve or run. They may be the state's own, which
	// change as entries about them are appended.
	Calls []Call `json:"calls,omitempty"`
	// Entries follow from the log alone. The driver appends them, durably, before
	// it does anything else.
	Entries []Entry `json:"entries,omitempty"`
}

// Kind says what an [Action] is, and so which entries its outcome is.
type Kind string

// The kinds of [Action].
const (
	Idle       Kind = "idle"       // no turn is open
	Record     Kind = "record"     // only append the action's entries
	Initialize Kind = "initialize" // gives a Gate or a Reply
	Cancel     Kind = "cancel"     // gives a Withdrawal
	Select     Kind = "select"     // gives a Setup, an Offer or both
	Ask        Kind = "ask"        // gives a Reply, or first an Offer or a Compaction
	CheckCalls Kind = "check"      // gives a Check for each call, and a Result if it cannot run
	Approve    Kind = "approve"    // gives a Decision on the first call at least, or the turn pauses
	Run        Kind = "run"        // gives a Result for each call; they may run at the same time
	Judge      Kind = "judge"      // gives a Verdict
	Describe   Kind = "describe"   // gives a Reply
	Compact    Kind = "compact"    // gives a Compaction
)

// What a model reads of a call that has no result of its own.
const (
	unknownText = "This call was started, but its outcome is unknown. Check whether it took effect before you repeat it."
	skippedText = "This call did not run, because the turn was stopped first."
	droppedText = "This call did not run, because the user sent a new message instead."
	deniedText  = "This call was denied and did not run. Do not repeat it unless the user asks."
)

// Next is the step: it returns the action that the log calls for. A driver
// finishes one action before it asks for another, so a call that has started and
// has no result belongs to a driver that was lost, and is never run again.
func (s *State) Next() Action {
	t := &s.turn
	switch {
	case !s.Open():
		return Action{Kind: Idle}
	case t.ending != "":
		return s.stop(t.ending)
	case t.unanswered > 0:
		return t.nextForCalls()
	case t.draft && t.Answer != "":
		return Action{Kind: Judge}
	case reached(t.failures, t.Plan.Failures):
		return s.stop(OverFailures)
	case reached(t.spent, t.Plan.Tokens):
		return s.stop(OverTokens)
	case t.draft:
		return Action{Kind: Describe}
	case reached(t.rounds, t.Plan.Rounds):
		return s.stop(OverRounds)
	case s.mustCompact():
		return Action{Kind: Compact}
	case t.Plan.Initialize && !s.gateOpen && s.setup == nil && !t.replied:
		return Action{Kind: Initialize}
	case t.Plan.Cancel && !t.cancelled && !t.selected && len(s.candidates) > 0:
		return Action{Kind: Cancel}
	case s.setup == nil, s.selecting && !t.selected:
		return Action{Kind: Select}
	}
	return Action{Kind: Ask}
}

func reached[N int | int64](n, limit N) bool { return limit > 0 && n >= limit }

// mustCompact reports whether the next request is too large. If even a compacted
// one is near the limit, it may grow by half, so as not to compact at every round.
func (s *State) mustCompact() bool {
	return s.compactable && reached(s.tokens, s.turn.Plan.Context) && s.tokens >= s.floor*3/2
}

func (s *State) stop(reason Reason) Action { return Action{Kind: Record, Entries: s.Halt(reason)} }

func (t *turn) nextForCalls() Action {
	round := t.round()
	var settled []Entry
	for i := range round {
		if r := round[i].settled(); r != nil {
			settled = append(settled, Entry{Fact: r})
		}
	}
	if settled != nil {
		return Action{Kind: Record, Entries: settled}
	}
	if unchecked := filter(round, func(c *Call) bool { return !c.Checked && c.Result == nil }); unchecked != nil {
		return Action{Kind: CheckCalls, Calls: unchecked}
	}

	// A call that may change something runs alone, after those before it. Read-only
	// calls in a row run together.
	run := Action{Kind: Run}
	for i := range round {
		c := &round[i]
		if c.Result != nil {
			continue
		}
		if run.Calls != nil && (!c.ReadOnly || !run.Calls[0].ReadOnly || c.Waiting()) {
			break
		}
		if c.Waiting() {
			return Action{Kind: Approve, Calls: filter(round, (*Call).Waiting)}
		}
		run.Calls = extend(run.Calls, round, i)
		run.Entries = append(run.Entries, Entry{Fact: &Start{Call: c.ID}})
	}
	return run
}

// Halt returns the entries that end the open turn now: a result for each call
// that lacks one, and the [End]. It returns nil if no turn is open.
func (s *State) Halt(reason Reason) []Entry {
	if !s.Open() {
		return nil
	}
	text := skippedText
	if reason == Superseded {
		text = droppedText
	}
	entries := make([]Entry, 0, s.turn.unanswered+1)
	round := s.turn.round()
	for i := range round {
		if c := &round[i]; c.Result == nil {
			entries = append(entries, Entry{Fact: cmp.Or(c.settled(), &Result{Call: c.ID, Status: Skipped, Text: text})})
		}
	}
	return append(entries, Entry{Fact: &End{Reason: reason}})
}

// settled returns the result that a call lacks, if the log already implies it.
func (c *Call) settled() *Result {
	switch {
	case c.Result != nil:
		return nil
	case c.Started:
		return &Result{Call: c.ID, Status: Unknown, Text: unknownText + c.Changes()}
	case c.Decision == nil || c.Decision.Allow:
		return nil
	case c.Decision.Reason == "":
		return &Result{Call: c.ID, Status: Denied, Text: deniedText}
	}
	return &Result{Call: c.ID, Status: Denied, Text: deniedText + " The reason given: " + c.Decision.Reason}
}
