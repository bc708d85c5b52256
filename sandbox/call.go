package sandbox

import (
	"context"
	"encoding/json"
	"errors"
)

// A Func is a host function. Its result goes to Python as JSON.
//
// An error is raised in the script: an [*Exception] as itself, and any other as
// HostError with the error's text. [End] and a panic end the run instead.
//
// The context has the values of the one given to Run. It is cancelled when the
// run ends or the script cancels the call; Run does not wait for a Func that
// ignores that.
type Func func(ctx context.Context, call *Call) (any, error)

// A Call is one call of a host function.
type Call struct {
	Name string
	// Args is a JSON array of the positional arguments, and Kwargs a JSON object
	// of the keyword arguments. Both are valid JSON.
	Args, Kwargs json.RawMessage

	clock *clock
}

// StopClock keeps the time that the script spends waiting out of its time limit,
// until resume is called. It is for waiting on a person. The clock still runs
// whenever the script does.
func (c *Call) StopClock() (resume func()) {
	if c.clock == nil { // A test of a Func made the Call.
		return func() {}
	}
	return c.clock.hold()
}

// End returns an error with which a [Func] ends the run. The script cannot catch
// it and runs no further line. Run returns no error, with value in its [Result],
// and the session keeps its variables.
func End(value any) error { return &ending{value} }

type ending struct{ value any }

func (*ending) Error() string { return "sandbox: a host function ended the run" }

// Bytes is Python's bytes in arguments and results. Its JSON is {"$bytes": BASE64},
// whereas a plain []byte reaches Python as a str of base64.
type Bytes []byte

type taggedBytes struct {
	Data *[]byte `json:"$bytes"`
}

// MarshalJSON implements [json.Marshaler].
func (b Bytes) MarshalJSON() ([]byte, error) {
	data := []byte(b)
	if data == nil {
		data = []byte{}
	}
	return json.Marshal(taggedBytes{&data})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (b *Bytes) UnmarshalJSON(text []byte) error {
	var tagged taggedBytes
	if json.Unmarshal(text, &tagged) != nil || tagged.Data == nil {
		return errors.New("must be bytes")
	}
	*b = *tagged.Data
	return nil
}
