package loop

// An Outline is what [State.Next] reads of a state, less everything that anybody
// said. Its size does not grow with the log, so a workflow engine can hold it, and
// take the step on it, while the log stays in a store. It survives a round trip
// through encoding/json.
type Outline struct {
	// Length counts the log's entries, and Turn is the index of the latest turn's first.
	Length int  `json:"length"`
	Turn   int  `json:"turn"`
	Open   bool `json:"open,omitempty"`
	// Calls are those without a result. They have no arguments.
	Calls []Call `json:"calls,omitempty"`

	Plan   Plan   `json:"plan,omitzero"`
	Ending Reason `json:"ending,omitempty"`

	Typed       bool `json:"typed,omitempty"`
	Draft       bool `json:"draft,omitempty"`
	Replied     bool `json:"replied,omitempty"`
	Cancelled   bool `json:"cancelled,omitempty"`
	Selected    bool `json:"selected,omitempty"`
	Selecting   bool `json:"selecting,omitempty"`
	GateOpen    bool `json:"gateOpen,omitempty"`
	SetUp       bool `json:"setUp,omitempty"`
	Candidates  bool `json:"candidates,omitempty"`
	Compactable bool `json:"compactable,omitempty"`

	Rounds   int   `json:"rounds,omitempty"`
	Failures int   `json:"failures,omitempty"`
	Spent    int64 `json:"spent,omitempty"`
	Tokens   int64 `json:"tokens,omitempty"`
	Floor    int64 `json:"floor,omitempty"`
}

// Outline returns the state's outline.
func (s *State) Outline() Outline {
	t := &s.turn
	if !s.Open() {
		return Outline{Length: len(s.log), Turn: t.logStart}
	}
	o := Outline{
		Length: len(s.log), Turn: t.logStart, Open: true, Plan: t.Plan, Ending: t.ending,
		Typed: t.Answer != "", Draft: t.draft, Replied: t.replied, Cancelled: t.cancelled, Selected: t.selected,
		Selecting: s.selecting, GateOpen: s.gateOpen, SetUp: s.setup != nil,
		Candidates: len(s.candidates) > 0, Compactable: s.compactable,
		Rounds: t.rounds, Failures: t.failures, Spent: t.spent, Tokens: s.tokens, Floor: s.floor,
	}
	for _, c := range t.round() {
		if c.Result != nil {
			continue
		}
		bare := Call{ID: c.ID, Checked: c.Checked, ReadOnly: c.ReadOnly, Approval: c.Approval, Started: c.Started}
		if c.Checked { // until then the name is whatever the model wrote
			bare.Tool = c.Tool
		}
		if c.Decision != nil {
			bare.Decision = &Decision{Call: c.ID, Allow: c.Decision.Allow}
		}
		o.Calls = append(o.Calls, bare)
	}
	return o
}

// Next is [State.Next]. The action has the same kind and names the same calls as
// the state's own, but has no entries: whoever performs it takes those from the log.
func (o Outline) Next() Action {
	if !o.Open {
		return Action{Kind: Idle}
	}
	s := State{
		gateOpen: o.GateOpen, selecting: o.Selecting, tokens: o.Tokens, floor: o.Floor, compactable: o.Compactable,
		turn: turn{
			Turn: &Turn{Plan: o.Plan}, ending: o.Ending, calls: o.Calls, unanswered: len(o.Calls),
			draft: o.Draft, replied: o.Replied, cancelled: o.Cancelled, selected: o.Selected,
			rounds: o.Rounds, failures: o.Failures, spent: o.Spent,
		},
	}
	if o.Typed {
		s.turn.Answer = "{}"
	}
	if o.SetUp {
		s.setup = &Setup{}
	}
	if o.Candidates {
		s.candidates = []string{""}
	}
	action := s.Next()
	action.Entries = nil
	return action
}
