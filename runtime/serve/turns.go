package serve

import (
	"context"
	"net/http"
	"sync"

	"github.com/agentica-go/agentica/runtime/agent"
)

// A turn is the events of a running turn, kept so that any number of clients can
// follow it from its start, each at its own pace.
type turn struct {
	conversation *agent.Conversation
	// history is what happened before the turn.
	history []agent.Event
	cancel  context.CancelFunc
	// done is closed once the turn is saved and the conversation is free.
	done chan struct{}

	mu      sync.Mutex
	events  []agent.Event
	outcome *outcome
	// changed is closed by the next event, and is nil while nobody waits for one.
	changed chan struct{}
}

// An outcome is how a turn ended.
type outcome struct {
	end event
	// refused is set if the turn never began.
	refused error
}

func (t *turn) update(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
	if t.changed != nil {
		close(t.changed)
		t.changed = nil
	}
}

// since returns the events from index n on, the outcome if they are the last, and
// a channel that is closed when there is more to know.
func (t *turn) since(n int) ([]agent.Event, *outcome, <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.changed == nil {
		t.changed = make(chan struct{})
	}
	return t.events[n:], t.outcome, t.changed
}

// stop ends the turn, and waits until it is saved.
func (t *turn) stop(ctx context.Context) error {
	t.cancel()
	select {
	case <-t.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// turns are the running turns, at most one to a conversation.
type turns struct {
	limit int

	mu      sync.Mutex
	running map[agent.Key]*turn
	closed  bool
	group   sync.WaitGroup
}

// find returns the running turn of one of ctx's owner's conversations, or nil.
func (ts *turns) find(ctx context.Context, id string) *turn {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return ts.running[agent.Key{Owner: agent.Owner(ctx), ID: id}]
}

// start calls run on a goroutine of its own, with ctx's values but not its end.
func (ts *turns) start(ctx context.Context, t *turn, run func(context.Context) outcome) error {
	key := agent.Key{Owner: agent.Owner(ctx), ID: t.conversation.ID()}
	ts.mu.Lock()
	defer ts.mu.Unlock()
	switch {
	case ts.closed:
		return refusal{http.StatusServiceUnavailable, "the server is shutting down"}
	case ts.running[key] != nil:
		return agent.ErrBusy
	case len(ts.running) >= ts.limit:
		return refusal{http.StatusServiceUnavailable, "too many turns are running; try again soon"}
	case ts.running == nil:
		ts.running = map[agent.Key]*turn{}
	}
	ctx, t.cancel = context.WithCancel(context.WithoutCancel(ctx))
	t.done = make(chan struct{})
	ts.running[key] = t
	ts.group.Go(func() {
		ended := run(ctx)
		t.cancel()
		// A client that has read the end may begin the next turn at once.
		ts.mu.Lock()
		delete(ts.running, key)
		ts.mu.Unlock()
		t.update(func() { t.outcome = &ended })
		close(t.done)
	})
	return nil
}

func (ts *turns) close() {
	ts.mu.Lock()
	ts.closed = true
	for _, t := range ts.running {
		t.cancel()
	}
	ts.mu.Unlock()
	ts.group.Wait()
}
