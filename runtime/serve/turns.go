package serve

import (
	"context"
	"net/http"
	"slices"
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
	// recent holds the last conversations to have had a turn, the oldest first. Their
	// Python variables and Go objects are in no store.
	recent []kept
	closed bool
	group  sync.WaitGroup
}

type kept struct {
	key          agent.Key
	conversation *agent.Conversation
}

const maxRecent = 256

func keyOf(ctx context.Context, id string) agent.Key {
	return agent.Key{Owner: agent.Owner(ctx), ID: id}
}

// latest returns the conversation that took stored's last turn, if it is still here, or else stored.
func (ts *turns) latest(ctx context.Context, stored *agent.Conversation) *agent.Conversation {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	key := keyOf(ctx, stored.ID())
	for _, k := range ts.recent {
		if k.key == key && len(k.conversation.Log()) == len(stored.Log()) {
			return k.conversation
		}
	}
	return stored
}

// release ends a conversation's turn, and keeps the conversation as the most recent.
func (ts *turns) release(key agent.Key, c *agent.Conversation) {
	ts.forget(key)
	ts.mu.Lock()
	defer ts.mu.Unlock()
	delete(ts.running, key)
	ts.recent = append(slices.Delete(ts.recent, 0, max(0, len(ts.recent)+1-maxRecent)), kept{key, c})
}

func (ts *turns) forget(key agent.Key) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.recent = slices.DeleteFunc(ts.recent, func(k kept) bool { return k.key == key })
}

// find returns the running turn of one of ctx's owner's conversations, or nil.
func (ts *turns) find(ctx context.Context, id string) *turn {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return ts.running[keyOf(ctx, id)]
}

// start calls run on a goroutine of its own, with ctx's values but not its end.
func (ts *turns) start(ctx context.Context, t *turn, run func(context.Context) outcome) error {
	key := keyOf(ctx, t.conversation.ID())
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
		ts.release(key, t.conversation) // first, as a client that has read the end may begin the next turn at once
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
