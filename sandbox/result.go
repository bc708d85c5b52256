package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
)

// Errors of [Session.Run] and [Sandbox.Open], for [errors.Is].
var (
	// ErrTimeout means that a run passed its time limit.
	ErrTimeout = errors.New("sandbox: time limit exceeded")
	// ErrTooManyCalls means that a run passed [Limits.Calls].
	ErrTooManyCalls = errors.New("sandbox: too many host calls")
	// ErrLost means that the session's interpreter has crashed or had to be killed.
	// It can come together with another of these errors. Other sessions are unharmed.
	ErrLost = errors.New("sandbox: the session and its variables are lost")
	// ErrClosed means that the session or the sandbox has been closed.
	ErrClosed = errors.New("sandbox: closed")
	// ErrTooManySessions means that [Limits.Sessions] are open.
	ErrTooManySessions = errors.New("sandbox: too many sessions")
)

// A Result is what a run produced, however it ended.
type Result struct {
	Stdout, Stderr string
	// Repr is the repr of the last statement's value, if that is an expression
	// and not None.
	Repr string
	// Value is that value as JSON, if it has such a form within [Limits.Message].
	Value json.RawMessage
	// Traceback says where the script failed or was stopped, in its own lines.
	Traceback string
	// Artifacts are the files in the workspace that the run wrote, by name.
	Artifacts []Artifact
	// Ended reports whether a host function ended the run with [End], and
	// EndValue is what it gave.
	Ended    bool
	EndValue any
}

// An Artifact is a file that a run wrote.
type Artifact struct {
	// Name is a slash-separated path within the workspace.
	Name string
	Size int64
	// Data is the whole file. It is nil for a file in a folder of the host that
	// would take the run's artifacts past [Limits.FileBytes].
	Data []byte
}

// An Exception is a Python exception. A run returns the one that its script did
// not catch, and a [Func] returns one to have it raised.
type Exception struct {
	// Type is the name of the class. From a Func it is one in the Python dict
	// agentica.host.exceptions, or a built-in one; any other name makes a new
	// subclass of HostError.
	Type    string `json:"type"`
	Message string `json:"message"`
	// Data, from a Func, becomes the exception's attribute data.
	Data any `json:"data,omitempty"`
}

func (e *Exception) Error() string {
	if e.Message == "" {
		return e.Type
	}
	return e.Type + ": " + e.Message
}

// An output keeps the two ends of a stream. A guest that was given up on may
// still write to it, hence the lock.
type output struct {
	mu         sync.Mutex
	limit      int
	head, tail []byte
	total      int64
}

func (o *output) write(b []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.total += int64(len(b))
	half := o.limit / 2
	n := min(len(b), o.limit-half-len(o.head))
	o.head = append(o.head, b[:n]...)
	o.tail = append(o.tail, last(b[n:], half)...)
	if len(o.tail) > o.limit {
		o.tail = append(o.tail[:0], last(o.tail, half)...)
	}
}

func last(b []byte, n int) []byte { return b[max(0, len(b)-n):] }

// String returns valid UTF-8.
func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	tail, note := last(o.tail, o.limit/2), ""
	if omitted := o.total - int64(len(o.head)+len(tail)); omitted > 0 {
		note = fmt.Sprintf("\n[%d bytes omitted]\n", omitted)
	}
	return strings.ToValidUTF8(string(o.head)+note+string(tail), "\uFFFD")
}

// Write implements [io.Writer].
func (o *output) Write(b []byte) (int, error) {
	o.write(b)
	return len(b), nil
}
