package temporal

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"google.golang.org/grpc/codes"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
)

// A Conversation is a stored conversation whose turns run on the workers. It is
// safe for concurrent use, and is an [agent.Chatter], so [agent.Call] takes it.
//
// Cancelling a context ends only the wait; [Conversation.Stop] ends the turn. Go on
// through this type: a reply's own Conversation would take its turn in this process.
type Conversation struct {
	driver *Driver
	key    agent.Key

	mu     sync.Mutex
	stored *agent.Conversation
}

// ID returns the id by which [Driver.Open] finds the conversation.
func (c *Conversation) ID() string { return c.key.ID }

// WorkflowID returns the id of the conversation's workflows in Temporal.
func (c *Conversation) WorkflowID() string {
	return "agentica/" + url.PathEscape(c.key.Owner) + "/" + url.PathEscape(c.key.ID)
}

// Chat is [agent.Conversation.Chat] on the workers.
func (c *Conversation) Chat(ctx context.Context, text string, options ...agent.TurnOption) (*agent.Reply, error) {
	seen, err := c.write(ctx, func(s agent.Stepper) error { return s.Begin(ctx, text, options...) })
	if err != nil {
		return nil, err
	}
	return c.await(ctx, seen)
}

// Send begins a turn and does not wait for it. Once it has returned nil, the turn
// will be taken, even if no worker is running yet.
func (c *Conversation) Send(ctx context.Context, text string, options ...agent.TurnOption) error {
	seen, err := c.write(ctx, func(s agent.Stepper) error { return s.Begin(ctx, text, options...) })
	if err != nil {
		return err
	}
	return c.wake(ctx, seen)
}

// Wait returns the latest turn's reply, once that has ended or paused. If the turn
// has no workflow, as when Temporal was out of reach of Send, Wait starts one.
func (c *Conversation) Wait(ctx context.Context) (*agent.Reply, error) {
	seen, err := c.write(ctx, func(agent.Stepper) error { return nil })
	if err != nil {
		return nil, err
	}
	if seen.Length == 0 {
		return nil, errors.New("temporal: there is no turn to wait for")
	}
	return c.await(ctx, seen)
}

// Resume is [agent.Conversation.Resume] on the workers. Decisions reach the
// workflow as an update, except that edited arguments and long texts go by the store.
func (c *Conversation) Resume(ctx context.Context, decisions ...agent.Decision) (*agent.Reply, error) {
	direct := len(decisions) == 0 || slices.ContainsFunc(decisions, func(d agent.Decision) bool {
		return d.Args != "" || len(d.Reason)+len(d.By) > 1<<10
	})
	seen, err := c.write(ctx, func(s agent.Stepper) error {
		if direct {
			return s.Resume(ctx, decisions...)
		}
		return allPending(c.stored.Pending(), decisions)
	})
	for err == nil && !direct {
		var r receipt
		if err = c.update(ctx, seen, decideUpdate, ruling{seen, decisions}, &r); r.Logged != nil {
			return c.await(ctx, *r.Logged)
		}
		if err == nil {
			err = r.Refusal.err()
		}
	}
	if err != nil {
		return nil, err
	}
	return c.await(ctx, seen)
}

func allPending(pending []agent.ToolCall, decisions []agent.Decision) error {
	for _, d := range decisions {
		if !slices.ContainsFunc(pending, func(c agent.ToolCall) bool { return c.ID == d.Call }) {
			return fmt.Errorf("temporal: call %q: %w", d.Call, agent.ErrNotPending)
		}
	}
	return nil
}

// Stop ends the open turn, if there is one. A call that is running gets the status
// unknown, and its context is cancelled within [Config.Heartbeat].
func (c *Conversation) Stop(ctx context.Context) error {
	open := false
	seen, err := c.write(ctx, func(s agent.Stepper) error {
		open = s.Outline().Open
		return s.Abort(ctx, context.Canceled)
	})
	if err != nil || !open {
		return err
	}
	return c.wake(ctx, seen)
}

// write runs f on the latest log, again if a worker appends in between.
func (c *Conversation) write(ctx context.Context, f func(agent.Stepper) error) (loop.Outline, error) {
	const attempts = 5
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.stored.Stepper()
	for attempt := 1; ; attempt++ {
		err := s.Sync(ctx)
		if err == nil {
			err = f(s)
		}
		if !errors.Is(err, agent.ErrConflict) || attempt == attempts {
			return s.Outline(), err
		}
	}
}

// await waits for the turn that seen is of, and reads its reply from the store.
func (c *Conversation) await(ctx context.Context, seen loop.Outline) (reply *agent.Reply, err error) {
	for turn := seen.Turn; reply == nil && err == nil; {
		var p progress
		if seen.Open {
			if err := c.update(ctx, seen, waitUpdate, seen, &p); err != nil {
				return nil, err
			}
		}
		seen, err = c.write(ctx, func(s agent.Stepper) (err error) {
			switch now := s.Outline(); {
			case now.Length < p.Outline.Length:
				return errors.New("temporal: the store lacks entries that the workers have logged")
			case now.Turn != turn:
				return fmt.Errorf("temporal: a later message took over: %w", agent.ErrConflict)
			case !now.Open, p.Paused && p.Outline.Length == now.Length:
				reply, err = s.Reply(p.Failure.err())
			}
			return err
		})
	}
	return reply, err
}

func (c *Conversation) startWith(seen loop.Outline) (client.StartWorkflowOptions, input) {
	config := &c.driver.config
	options := client.StartWorkflowOptions{
		ID: c.WorkflowID(), TaskQueue: config.TaskQueue,
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
	}
	return options, input{version, c.key, config.Heartbeat, config.RunSteps, progress{Outline: seen}}
}

// wake tells the workflow of entries that the client has appended, starting it if need be.
func (c *Conversation) wake(ctx context.Context, seen loop.Outline) error {
	options, in := c.startWith(seen)
	return persist(ctx, func() error {
		_, err := c.driver.client.SignalWithStartWorkflow(ctx, options.ID, wakeSignal, seen, options, workflowName, in)
		return err
	})
}

// update sends an update to the workflow, starting it if need be, and waits for the result.
func (c *Conversation) update(ctx context.Context, seen loop.Outline, name string, arg, result any) error {
	temporal, id := c.driver.client, rand.Text() // by which Temporal knows a repeat
	options, in := c.startWith(seen)
	return persist(ctx, func() error {
		handle, err := temporal.UpdateWithStartWorkflow(ctx, client.UpdateWithStartWorkflowOptions{
			StartWorkflowOperation: temporal.NewWithStartWorkflowOperation(options, workflowName, in),
			UpdateOptions: client.UpdateWorkflowOptions{
				UpdateID: id, UpdateName: name, Args: []any{arg}, WaitForStage: client.WorkflowUpdateStageCompleted,
			},
		})
		if err != nil {
			return err
		}
		return handle.Get(ctx, result)
	})
}

// persist repeats a request for as long as Temporal is away or busy and ctx lasts.
func persist(ctx context.Context, request func() error) error {
	for {
		err := request()
		switch {
		case err == nil:
			return nil
		case ctx.Err() == nil && !transient(err):
			return fmt.Errorf("temporal: %w", err)
		}
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return fmt.Errorf("temporal: %w: %w", ctx.Err(), err)
		}
	}
}

func transient(err error) bool {
	if _, ok := errors.AsType[*client.WorkflowUpdateServiceTimeoutOrCanceledError](err); ok {
		return true
	}
	if _, ok := errors.AsType[*serviceerror.WorkflowNotReady](err); ok { // several workers in a row died with its task
		return true
	}
	service, ok := errors.AsType[serviceerror.ServiceError](err)
	return ok && slices.Contains([]codes.Code{codes.Unavailable, codes.DeadlineExceeded, codes.ResourceExhausted, codes.Aborted}, service.Status().Code())
}
