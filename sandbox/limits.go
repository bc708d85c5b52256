package sandbox

import (
	"cmp"
	"errors"
	"time"
)

// Limits bound what scripts can use. A field that is zero gets its default.
type Limits struct {
	// Time is the wall time of one run, host calls included. The default is 30 s.
	Time time.Duration
	// Memory is the bytes of one session's memory, the interpreter's own 30 to 40 MiB
	// included. Past it Python raises MemoryError. The default is 256 MiB and the
	// most is just under 2 GiB. Native CPython is charged for what it reserves, so
	// there the default is 1 GiB, and there is no most.
	Memory int
	// Output is the bytes that a [Result] keeps of each of its texts. It keeps the
	// two ends, with a note between them. The default is 64 KiB.
	Output int
	// FileBytes and Files bound what a session stores in memory, and separately
	// what it adds to a folder of the host. Past them Python raises OSError. The
	// defaults are 64 MiB and 4,096 files and folders.
	FileBytes, Files int
	// Calls is the number of host calls in one run. One more ends the run with
	// [ErrTooManyCalls]. The default is 10,000.
	Calls int
	// ParallelCalls is the number of async host calls that a session has going at
	// once. Others wait their turn. The default is 32.
	ParallelCalls int
	// Message is the bytes of JSON in a host call's arguments, in its result, and
	// in [Result.Value]. The default is 16 MiB.
	Message int
	// Sessions is the number of sessions open at once. One more fails with
	// [ErrTooManySessions]. The default is 1,024.
	Sessions int
}

const (
	defaultTime = 30 * time.Second
	// defaultNativeMemory has room for the buffers that numpy reserves and seldom touches.
	defaultNativeMemory = 1 << 30
	// maxMemory keeps every address positive as an int32.
	maxMemory = 2<<30 - 64<<10
)

func (l Limits) withDefaults() (Limits, error) {
	if l.Time < 0 || min(l.Memory, l.Output, l.FileBytes, l.Files, l.Calls, l.ParallelCalls, l.Message, l.Sessions) < 0 {
		return l, errors.New("sandbox: a limit is negative")
	}
	return Limits{
		Time:          cmp.Or(l.Time, defaultTime),
		Memory:        min(cmp.Or(l.Memory, 256<<20), maxMemory),
		Output:        min(cmp.Or(l.Output, 64<<10), maxMemory),
		FileBytes:     cmp.Or(l.FileBytes, 64<<20),
		Files:         cmp.Or(l.Files, 4096),
		Calls:         cmp.Or(l.Calls, 10_000),
		ParallelCalls: cmp.Or(l.ParallelCalls, 32),
		Message:       min(cmp.Or(l.Message, 16<<20), maxMemory),
		Sessions:      cmp.Or(l.Sessions, 1024),
	}, nil
}

// frame is the size of the largest frame that an honest guest sends: a report of
// a value and three texts, in which a byte may take a six-byte escape.
func (l Limits) frame() int {
	return int(min(int64(l.Message)+3*6*int64(l.Output)+1024, maxMemory))
}
