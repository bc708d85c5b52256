package sandbox

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/agentica-go/agentica/sandbox/internal/wire"
)

// A link is the host's end of a stream to a relay: a worker, or the first
// process of a native sandbox. It trusts the relay no more than the guest.
type link struct {
	in    *bufio.Reader
	limit int
	// broken says why the stream failed.
	broken func(error) error

	sending sync.Mutex
	out     io.Writer

	request      atomic.Uint32 // numbers the requests, so that a late interrupt hits no other
	interrupting atomic.Bool
}

func (l *link) send(f wire.Frame) error {
	l.sending.Lock()
	defer l.sending.Unlock()
	if _, err := l.out.Write(f.Append(nil)); err != nil {
		return l.broken(err)
	}
	return nil
}

func (l *link) receive() (wire.Frame, error) {
	f, err := wire.Read(l.in, l.limit)
	if err != nil && !errors.Is(err, wire.ErrViolation) {
		err = l.broken(err)
	}
	return f, err
}

// converse sends a request, and hands what next returns to handle until the relay ends it.
func (l *link) converse(request wire.Frame, next func() (wire.Frame, error), handle wire.Handler) error {
	request.ID = l.request.Add(1)
	err := l.send(request)
	for err == nil {
		var f wire.Frame
		if f, err = next(); err != nil {
			break
		}
		if f.Kind == wire.End {
			return failureIn(f)
		}
		if f, err = handle(f); err == nil && f.Kind != 0 {
			err = l.send(f)
		}
	}
	return err
}

func (l *link) interrupt() {
	if id := l.request.Load(); l.interrupting.CompareAndSwap(false, true) {
		go func() {
			defer l.interrupting.Store(false)
			_ = l.send(wire.Frame{Kind: wire.Interrupt, ID: id}) // The exchange meets the same error.
		}()
	}
}

// The id of a relay's End frame says what kind of failure its body describes.
const (
	endFull = iota + 1
	endRaised
)

func endFrame(err error) wire.Frame {
	f := wire.Frame{Kind: wire.End}
	if e, ok := errors.AsType[*Exception](err); ok {
		f.ID, f.Body = endRaised, []byte(e.Type+"\n"+e.Message)
	} else if errors.Is(err, ErrTooManySessions) {
		f.ID = endFull
	} else if err != nil {
		f.Body = []byte(err.Error())
	}
	return f
}

func failureIn(end wire.Frame) error {
	switch {
	case end.ID == endFull:
		return ErrTooManySessions
	case end.ID == endRaised:
		var typ, message []byte
		end.Fields(&typ, &message)
		return fmt.Errorf("prelude: %w", &Exception{Type: printable(string(typ)), Message: printable(string(message))})
	case len(end.Body) > 0:
		return errors.New(printable(string(end.Body)))
	}
	return nil
}

// printable makes a relay's text fit for an error, and so for a log or terminal.
func printable(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text[:min(len(text), 2000)]))
}
