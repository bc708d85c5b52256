package loop

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// A Fact is what an entry records: a pointer to a [Header], [Turn], [Gate],
// [Withdrawal], [Setup], [Offer], [Reply], [Check], [Decision], [Start], [Result],
// [Note], [Verdict], [Compaction], [End] or [Retry].
type Fact interface{ kind() string }

func (*Header) kind() string     { return "header" }
func (*Turn) kind() string       { return "turn" }
func (*Gate) kind() string       { return "gate" }
func (*Withdrawal) kind() string { return "withdrawal" }
func (*Setup) kind() string      { return "setup" }
func (*Offer) kind() string      { return "offer" }
func (*Reply) kind() string      { return "reply" }
func (*Check) kind() string      { return "check" }
func (*Decision) kind() string   { return "decision" }
func (*Start) kind() string      { return "start" }
func (*Result) kind() string     { return "result" }
func (*Note) kind() string       { return "note" }
func (*Verdict) kind() string    { return "verdict" }
func (*Compaction) kind() string { return "compaction" }
func (*End) kind() string        { return "end" }
func (*Retry) kind() string      { return "retry" }

func newFact(kind string) Fact {
	switch kind {
	case "header":
		return new(Header)
	case "turn":
		return new(Turn)
	case "gate":
		return new(Gate)
	case "withdrawal":
		return new(Withdrawal)
	case "setup":
		return new(Setup)
	case "offer":
		return new(Offer)
	case "reply":
		return new(Reply)
	case "check":
		return new(Check)
	case "decision":
		return new(Decision)
	case "start":
		return new(Start)
	case "result":
		return new(Result)
	case "note":
		return new(Note)
	case "verdict":
		return new(Verdict)
	case "compaction":
		return new(Compaction)
	case "end":
		return new(End)
	case "retry":
		return new(Retry)
	}
	return nil
}

// stored is an entry as JSON.
type stored[F any] struct {
	Time time.Time `json:"time,omitzero"`
	Kind string    `json:"kind,omitempty"`
	Fact F         `json:"fact,omitempty"`
	Cost *Cost     `json:"cost,omitempty"`
}

// MarshalJSON implements [json.Marshaler].
func (e Entry) MarshalJSON() ([]byte, error) {
	out := stored[Fact]{Time: e.Time, Fact: e.Fact, Cost: e.Cost}
	if e.Fact != nil {
		out.Kind = e.Fact.kind()
	}
	return json.Marshal(out)
}

// UnmarshalJSON implements [json.Unmarshaler]. It refuses a kind that it does not
// know, since skipping one could change what the log means.
func (e *Entry) UnmarshalJSON(data []byte) error {
	var in stored[json.RawMessage]
	if err := json.Unmarshal(data, &in); err != nil {
		return err
	}
	*e = Entry{Time: in.Time, Cost: in.Cost, Fact: newFact(in.Kind)}
	switch {
	case e.Fact != nil:
		return json.Unmarshal(in.Fact, e.Fact)
	case in.Kind != "":
		return fmt.Errorf("an entry is of the kind %.40q, which this release does not know", in.Kind)
	case in.Cost == nil:
		return errors.New("an entry has no kind")
	}
	return nil
}
