package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

// A Factory in a [Scope] lets a model make sub-agents, each for a role that it
// describes. The role is a model's text: it suits [WithPremise].
type Factory func(ctx context.Context, role string) (*Agent, error)

// SubAgentLimits bound the sub-agents of one turn. A zero field takes its default,
// and a negative one lifts the limit.
type SubAgentLimits struct {
	// Tasks is the most that go to sub-agents, at any depth: 32.
	Tasks int
	// Depth is how far below the agent a sub-agent may be: 3.
	Depth int
}

// WithSubAgentLimits changes the limits on sub-agents.
func WithSubAgentLimits(limits SubAgentLimits) Option {
	return func(s *settings) { s.subAgents = limits }
}

// A SubEvent is an event of a sub-agent. That of a sub-agent's own sub-agent is
// wrapped twice.
type SubEvent struct {
	// Parent is the id of the call that asked the sub-agent, and Conversation that of its conversation.
	Parent, Conversation string
	Event                Event
}

func (SubEvent) event() {}

// A subAgent is an agent as an object. One that a factory made keeps a conversation.
type subAgent struct {
	agent *Agent
	kept  *sharedConversation
}

func (f Factory) tool() *tool.Tool {
	info := tool.Info{
		Name: "Agent", Set: loop.AgentSet, Effect: tool.ReadOnly, Output: validate.NewSchema(ir.Handle("Agent")),
		Description: "Makes an agent for a role, which remembers its earlier tasks.",
	}
	return tool.New(info, tool.Wrap("role", tool.String), func(ctx context.Context, role *string) (any, error) {
		a, err := f(ctx, *role)
		if err != nil {
			return nil, err
		}
		return tool.Object{Class: agentClass(), Value: &subAgent{a, newSharedConversation(ctx, a)}}, nil
	})
}

var delegation = &validate.Schema{Source: `{"type":"object","properties":{"task":{"type":"string","minLength":1},` +
	`"scope":{"type":"object","additionalProperties":true,"propertyNames":{"pattern":"^[A-Za-z_][A-Za-z0-9_]{0,63}$"},` +
	`"description":"The values and objects that it is given, by name. It sees nothing else of yours."},` +
	`"returns":{"description":"The answer's JSON Schema or, in a script, a type such as list[str]. The default is text."}},` +
	`"required":["task"],"additionalProperties":false}`}

// agentClass marks call as read-only so that several run at once. What a sub-agent
// does is judged call by call.
func agentClass() tool.Class {
	return tool.Class{Name: "Agent", Description: "Another agent.", Members: func(object any) tool.Set {
		sub, _ := object.(*subAgent)
		info := tool.Info{Name: "Agent.call", Description: "Has the agent do a task, and returns its answer.", Set: loop.AgentSet, Effect: tool.ReadOnly}
		return tool.Set{tool.Raw(info, delegation, nil, sub.call)}
	}}
}

func (sub *subAgent) call(ctx context.Context, arguments json.RawMessage) (any, error) {
	parent, ok := ctx.Value(relayKey{}).(*relay)
	if !ok {
		return nil, errors.New("only an agent can ask a sub-agent")
	}
	args, _ := ir.ParseJSON(arguments) // they are valid
	task, _ := ir.Lookup(args, "task")
	given, _ := ir.Lookup(args, "scope")
	values, _ := given.(ir.Object)
	scope := Scope{}
	for _, m := range values {
		scope[m.Key] = carry(m.Value, tool.ObjectsOf(ctx))
	}
	options := []TurnOption{InScope(scope), parent.adopt(ctx)}
	returns, _ := ir.Lookup(args, "returns")
	if returns != nil {
		schema := &validate.Schema{Source: ir.JSON(returns)}
		if _, err := schema.Tree(); err != nil {
			return nil, validate.Reject("returns", "it is not a JSON Schema: "+err.Error())
		}
		options = append(options, func(r *run) { r.answer = &answerType{tool.Raw(tool.Info{Name: answerName}, schema, nil, nil)} })
	}
	if err := parent.admit(); err != nil {
		return nil, err
	}

	kept := sub.kept
	if kept == nil {
		kept = newSharedConversation(ctx, sub.agent)
		defer kept.Close()
	}
	release, err := kept.acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	reply, err := kept.Chat(ctx, task.(string), options...)
	if err = cmp.Or(err, gaveUp(reply)); err != nil {
		return nil, forLead(err)
	}
	if returns == nil {
		return reply.Text, nil
	}
	answer, err := ir.ParseJSON([]byte(reply.Text))
	return carry(answer, reply.objects), err
}

// forLead says what a lead agent may know of a sub-agent's failure.
func forLead(err error) error {
	if _, ok := errors.AsType[*GaveUpError](err); ok {
		return tool.Public(err)
	}
	switch {
	case errors.Is(err, ErrFatal):
		return tool.Fatal(err)
	case errors.Is(err, ErrPaused):
		return fmt.Errorf("the sub-agent stopped at a call that needs approval, which it cannot wait for; make that call yourself (%w)", err)
	}
	for _, limit := range []error{ErrBudget, ErrRounds, ErrFailures, ErrTimeLimit, ErrRefused, ErrTruncated} {
		if errors.Is(err, limit) {
			return tool.Public(fmt.Errorf("the sub-agent stopped: %w", limit))
		}
	}
	return tool.Internal(err)
}

// carry returns a JSON value in a form that another session can marshal, with the
// objects of this one in place of their handles.
func carry(v any, from *tool.Objects) any {
	if object, ok := objectOf(v, from); ok {
		return object
	}
	return tool.Encoded(encoderOf(v, from))
}

func objectOf(v any, from *tool.Objects) (tool.Object, bool) {
	handle, _ := ir.Lookup(v, ir.HandleKey)
	text, _ := handle.(string)
	return from.Get(text)
}

func encoderOf(v any, from *tool.Objects) func(*tool.Encoder) {
	if object, ok := objectOf(v, from); ok {
		return func(e *tool.Encoder) { e.Object(object) }
	}
	var brackets string
	var parts []func(*tool.Encoder)
	switch v := v.(type) {
	case []any:
		brackets = "[]"
		for _, item := range v {
			parts = append(parts, encoderOf(item, from))
		}
	case ir.Object:
		brackets = "{}"
		for _, m := range v {
			encode := encoderOf(m.Value, from)
			parts = append(parts, func(e *tool.Encoder) { encode(e.Key(m.Key)) })
		}
	default:
		return func(e *tool.Encoder) { e.Value(v) }
	}
	return func(e *tool.Encoder) {
		e.Open(brackets[0])
		for _, part := range parts {
			part(e)
		}
		e.Close(brackets[1])
	}
}

// A lineage is a run's place among sub-agents.
type lineage struct {
	parent *relay
	asked  atomic.Int64 // the sub-agents below this run, at any depth
}

// admit counts one more sub-agent against the limits of each agent above it.
func (l *relay) admit() error {
	for depth := 1; l != nil; l, depth = l.r.parent, depth+1 {
		switch limits := (SubAgentLimits{cmp.Or(l.r.subAgents.Tasks, 32), cmp.Or(l.r.subAgents.Depth, 3)}); {
		case over(depth, limits.Depth):
			return fmt.Errorf("sub-agents may be at most %d deep", limits.Depth)
		case over(int(l.r.asked.Add(1)), limits.Tasks):
			return fmt.Errorf("a turn may ask sub-agents at most %d times", limits.Tasks)
		}
	}
	return nil
}

// withinBudget returns [ErrBudget] if this agent or one above it has spent its tokens.
func (l *relay) withinBudget() error {
	for ; l != nil; l = l.r.parent {
		if err := l.locked(func() error {
			if budget := l.r.state.Turn().Plan.Tokens; budget > 0 && l.r.state.Spent() >= budget {
				return ErrBudget
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

// adopt makes a turn a sub-agent's. Its calls must satisfy both agents, and its
// costs and events go to the lead.
func (l *relay) adopt(ctx context.Context) TurnOption {
	return func(r *run) {
		r.parent, r.tools = l, l.narrow(r.tools)
		r.observers = append(r.observers, func(e Event) {
			// These fail only once the lead has stopped waiting or can no longer save, which ends this turn too.
			_ = l.post(func() { l.r.emit(SubEvent{Parent: tool.CallID(ctx), Conversation: r.c.key.ID, Event: e}) })
			if used, ok := e.(UsageEvent); ok {
				used.Stage = loop.StageSubAgent
				_ = l.commit(ctx, loop.Entry{Cost: &used.Cost})
			}
		})
	}
}

// narrow returns a sub-agent's dispatcher under the lead's rules as well.
func (l *relay) narrow(own *tool.Dispatcher) *tool.Dispatcher {
	lead, d := l.r.tools, new(*own)
	d.Policies, d.Middleware = []tool.Policy{lead.Judge, own.Judge}, slices.Concat(lead.Middleware, own.Middleware)
	if lead.Filter != nil {
		d.Filter = both(own.Filter, lead.Filter)
	}
	if lead.Check != nil {
		d.Check = func(ctx context.Context, call *tool.Call) error {
			if err := lead.Check(ctx, call); err != nil || own.Check == nil {
				return err
			}
			return own.Check(ctx, call)
		}
	}
	if own.MapError == nil {
		d.MapError = lead.MapError
	}
	d.Host = map[string]tool.Resolver{}
	maps.Copy(d.Host, own.Host)
	maps.Copy(d.Host, lead.Host)
	if lead.Approver != nil {
		d.Approver = l.approve
	}
	return d
}

// runnerFor lifts the time limit of one call for a sub-agent, which has the turn's.
func (r *run) runnerFor(t *tool.Tool) *tool.Dispatcher {
	if t.Set != loop.AgentSet {
		return r.tools
	}
	d := *r.tools
	d.Limits.Time = -1
	return &d
}
