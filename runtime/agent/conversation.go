package agent

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/tool"
)

// A Conversation is one history with an agent. It takes one turn at a time, and
// may be read from any goroutine meanwhile.
type Conversation struct {
	agent  *Agent
	key    Key
	header loop.Header
	busy   atomic.Bool
	// synced is the catalog that the model was last told of.
	synced *catalog

	// mu guards what follows. The turn in progress is the only writer, so it reads freely.
	mu        sync.Mutex
	state     loop.State
	session   *session
	artifacts map[string]string // unless there is a store
}

// A Reply is the outcome of a turn, or as much of it as there was.
type Reply struct {
	// Text is the model's last word.
	Text string
	// Calls are the turn's tool calls in order, with their results.
	Calls []ToolCall
	// Pending are the calls that wait for approval, if the turn is paused.
	Pending      []ToolCall
	Conversation *Conversation

	log     []loop.Entry
	objects *tool.Objects
}

// A ToolCall is one call, with what became of it.
type ToolCall = loop.Call

// ID returns the id by which [Agent.Open] finds the conversation.
func (c *Conversation) ID() string { return c.key.ID }

// Chat sends the user's message and runs tools until the model has answered.
// Calls that were waiting for approval are withdrawn.
//
// If the turn begins and stops short, the error is an [*Error] and the reply holds
// what was done. The conversation can always go on.
func (c *Conversation) Chat(ctx context.Context, text string, options ...TurnOption) (*Reply, error) {
	r := c.newRun(options)
	r.message = &text
	return r.do(ctx)
}

// Stream is [Conversation.Chat] as a sequence of events, of which the last is a
// [DoneEvent] or an error. The turn runs as the sequence is read. Leaving the loop
// cancels it, and leaves no goroutine and no call without a result.
func (c *Conversation) Stream(ctx context.Context, text string, options ...TurnOption) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		r := c.newRun(options)
		r.message = &text
		r.stream(ctx, yield)
	}
}

// Resume logs decisions on pending calls and carries on with a paused turn. A
// decision that was already made gives [ErrNotPending], and nothing runs.
//
// Without decisions, it carries on with a turn that was cut short by a crash, a
// failure or a limit, or returns the reply of one that finished.
func (c *Conversation) Resume(ctx context.Context, decisions ...Decision) (*Reply, error) {
	r := c.newRun(nil)
	r.decisions = decisions
	return r.do(ctx)
}

// ResumeStream is [Conversation.Resume] as a sequence of events.
func (c *Conversation) ResumeStream(ctx context.Context, decisions ...Decision) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		r := c.newRun(nil)
		r.decisions = decisions
		r.stream(ctx, yield)
	}
}

// Pending returns the calls that wait for approval.
func (c *Conversation) Pending() []ToolCall {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state.Waiting()
}

// Log returns every entry so far. They must not be modified.
func (c *Conversation) Log() []loop.Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state.Log()
}

func (c *Conversation) reply() *Reply {
	s := &c.state
	return &Reply{Text: s.Text(), Calls: slices.Clone(s.Calls()), Pending: s.Waiting(), Conversation: c, log: s.TurnLog()}
}

// admit checks the owner.
func (c *Conversation) admit(ctx context.Context) error {
	if Owner(ctx) != c.key.Owner {
		return fmt.Errorf("agent: conversation %q: %w", c.key.ID, ErrNotFound)
	}
	return nil
}

// catchUp reads what others have added to the stored conversation.
func (c *Conversation) catchUp(ctx context.Context) error {
	have := len(c.state.Log())
	if c.agent.store == nil || have == 0 {
		return nil
	}
	entries, err := c.agent.store.Load(ctx, c.key, have)
	if err == nil && len(entries) > 0 {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.synced = nil
		err = c.state.Append(entries...)
	}
	if err != nil {
		return fmt.Errorf("agent: conversation %q: %w", c.key.ID, err)
	}
	return nil
}

// errUnsaved marks a failure to append, after which a turn appends nothing more.
var errUnsaved = errors.New("the conversation could not be saved")

// saveTime bounds a write to the store, which goes ahead even if the turn is cancelled.
const saveTime = 30 * time.Second

// append adds all the entries to the log and to the store, or to neither.
func (c *Conversation) append(ctx context.Context, store Store, entries []loop.Entry) error {
	now, at := time.Now().UTC(), len(c.state.Log())
	for i := range entries {
		entries[i].Time = now
	}
	c.mu.Lock()
	err := c.state.Append(entries...)
	c.mu.Unlock()
	if err == nil && store != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTime)
		defer cancel()
		err = store.Append(ctx, c.key, at, c.state.Log()[at:])
	}
	if err == nil {
		return nil
	}
	var before loop.State
	_ = before.Append(c.state.Log()[:at]...) // these were accepted once
	c.mu.Lock()
	defer c.mu.Unlock()
	c.state, c.synced = before, nil
	return fmt.Errorf("%w: %w", errUnsaved, err)
}
