package agent

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/tool"
)

// A relay lets scripts and sub-agents log and ask from their own goroutines, while
// observers and the approver are still called on the turn's, one at a time.
type relay struct {
	r    *run
	wake chan struct{}

	mu     sync.Mutex // also guards the run's state
	queue  []func()
	closed bool
}

type relayKey struct{}

var errRelayClosed = errors.New("the call has ended")

// relayed does work on another goroutine, and serves it on this one.
func (r *run) relayed(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	l := &relay{r: r, wake: make(chan struct{}, 1)}
	r.relay = l
	var err error
	var panicked any
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() { panicked = recover() }()
		err = work(context.WithValue(ctx, relayKey{}, l))
	}()
	defer func() { // even if an observer panics
		cancel()
		<-done
		l.take(true)
		r.relay = nil
	}()
	for finished := false; !finished; {
		select {
		case <-l.wake:
		case <-done:
			finished = true
		}
		for _, do := range l.take(finished) {
			do()
		}
	}
	if panicked != nil {
		panic(panicked)
	}
	return err
}

func (l *relay) take(last bool) []func() {
	l.mu.Lock()
	defer l.mu.Unlock()
	queue := l.queue
	l.queue, l.closed = nil, last
	return queue
}

// locked runs do with the state to itself, unless the work has finished.
func (l *relay) locked(do func() error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return errRelayClosed
	}
	err := do()
	if len(l.queue) > 0 {
		select {
		case l.wake <- struct{}{}:
		default:
		}
	}
	return err
}

func (l *relay) post(do func()) error {
	return l.locked(func() error {
		l.queue = append(l.queue, do)
		return nil
	})
}

func (l *relay) commit(ctx context.Context, entries ...loop.Entry) error {
	return l.locked(func() error {
		return l.r.log(ctx, entries, func(e Event) { l.queue = append(l.queue, func() { l.r.emit(e) }) })
	})
}

// approve is the run's approver, with the turn's clock stopped.
func (l *relay) approve(ctx context.Context, call *tool.Call) (decision tool.Decision, err error) {
	type answer struct {
		decision tool.Decision
		err      error
	}
	answered := make(chan answer, 1)
	if err := l.post(func() {
		if ctx.Err() != nil {
			return
		}
		l.r.stopClock()
		defer l.r.startClock(time.Until(l.r.deadline))
		decision, err := l.r.tools.Approver(ctx, call)
		answered <- answer{decision, err}
	}); err != nil {
		return decision, err
	}
	select {
	case a := <-answered:
		return a.decision, a.err
	case <-ctx.Done():
		return decision, causeOf(ctx)
	}
}
