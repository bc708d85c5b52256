// Package temporal runs an agent's turns as Temporal workflows, so that they finish
// although the processes that began them are gone.
//
//	d, err := temporal.New(c, a, temporal.Config{TaskQueue: "shop"})
//
//	w := worker.New(c, "shop", worker.Options{}) // in each worker
//	d.Register(w)
//
//	reply, err := d.Start(ctx).Chat(ctx, "Refund order 1042") // anywhere
//
// The log stays in the agent's store, which all the processes share. The workflow
// holds only its [loop.Outline], takes the loop's step on that, and has an activity
// perform each action. So Temporal's history holds no message, argument or result,
// and a conversation between turns costs Temporal nothing.
package temporal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/workflow"

	"github.com/agentica-go/agentica/runtime/agent"
)

// Config holds the settings of a [Driver]. A zero field takes its default.
type Config struct {
	// TaskQueue is required. Each agent needs one of its own.
	TaskQueue string
	// Heartbeat is how long a worker may be silent before its action goes to
	// another: 30 seconds.
	Heartbeat time.Duration
	// Attempts is the most times that a model is asked while it is unavailable or
	// rate limited, and that a call is run if it is safe to repeat: 5.
	Attempts int
	// RunSteps is the number of actions after which a workflow continues as new: 500.
	RunSteps int
	// Cache is the number of conversations that a worker keeps in memory between
	// their actions: 1,000.
	Cache int
	// OnEvent is called on the worker with each event of an action, for you to relay.
	// A repeated action repeats its events.
	OnEvent func(agent.Key, agent.Event)
}

// A Driver runs one agent's conversations on Temporal. It is safe for concurrent use.
type Driver struct {
	client client.Client
	agent  *agent.Agent
	config Config
	idle   *lru.Cache[agent.Key, *cached]
}

// New returns a driver for a, which must have a store that every process shares.
func New(c client.Client, a *agent.Agent, config Config) (*Driver, error) {
	switch {
	case c == nil || a == nil:
		return nil, errors.New("temporal: the client or the agent is nil")
	case config.TaskQueue == "":
		return nil, errors.New("temporal: Config.TaskQueue is empty")
	case config.Heartbeat < 0 || min(config.Attempts, config.RunSteps, config.Cache) < 0:
		return nil, errors.New("temporal: Config has a negative value")
	}
	ctx := context.Background()
	if err := a.Start(ctx).Stepper().Sync(ctx); err != nil { // of a new conversation, so it reads nothing
		return nil, fmt.Errorf("temporal: %w", err)
	}
	config.Heartbeat = cmp.Or(config.Heartbeat, 30*time.Second)
	config.Attempts = cmp.Or(config.Attempts, 5)
	config.RunSteps = cmp.Or(config.RunSteps, 500)
	idle, err := lru.NewWithEvict(cmp.Or(config.Cache, 1000), func(_ agent.Key, c *cached) { c.evict() })
	if err != nil {
		return nil, fmt.Errorf("temporal: %w", err)
	}
	return &Driver{client: c, agent: a, config: config, idle: idle}, nil
}

// The names in Temporal's history. Running workflows depend on them.
const (
	workflowName   = "agentica.Conversation"
	modelActivity  = "agentica.AskModel"
	toolsActivity  = "agentica.RunTools"
	stepActivity   = "agentica.Step"
	decideActivity = "agentica.Decide"
	wakeSignal     = "wake"
	waitUpdate     = "wait"
	decideUpdate   = "decide"
)

// A Registry is a worker, or the environment of a test.
type Registry interface {
	RegisterWorkflowWithOptions(w any, options workflow.RegisterOptions)
	RegisterActivityWithOptions(a any, options activity.RegisterOptions)
}

// Register adds the workflow and its activities to a worker of the task queue.
func (d *Driver) Register(r Registry) {
	r.RegisterWorkflowWithOptions(converse, workflow.RegisterOptions{Name: workflowName})
	for _, name := range []string{modelActivity, toolsActivity, stepActivity} {
		r.RegisterActivityWithOptions(d.perform, activity.RegisterOptions{Name: name})
	}
	r.RegisterActivityWithOptions(d.decide, activity.RegisterOptions{Name: decideActivity})
}

// Start begins a conversation, as [agent.Agent.Start] does.
func (d *Driver) Start(ctx context.Context, only ...agent.Restriction) *Conversation {
	return d.conversation(ctx, d.agent.Start(ctx, only...))
}

// Open returns a stored conversation of ctx's [agent.Owner].
func (d *Driver) Open(ctx context.Context, id string) (*Conversation, error) {
	c, err := d.agent.Open(ctx, id)
	if err != nil {
		return nil, err
	}
	return d.conversation(ctx, c), nil
}

func (d *Driver) conversation(ctx context.Context, c *agent.Conversation) *Conversation {
	return &Conversation{driver: d, key: agent.Key{Owner: agent.Owner(ctx), ID: c.ID()}, stored: c}
}
