package eval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/tool"
)

// A player takes one agent through one scenario. Middleware finds it in the
// context, so that runs can share an agent.
type player struct {
	*plan
	script *script
	trial  Trial
	tape   *tape // nil unless recording or replaying
	// intercepted holds an interception for the id of each call that reached its tool.
	intercepted sync.Map
}

// An interception has what the log lacks of a call, or shortens if a script made it.
type interception struct {
	tool, args string
	simulated  bool
	value      json.RawMessage // only for a recording of a script's call
}

type playerKey struct{}

var errLostContext = errors.New("eval: the turn's context does not derive from the evaluation's")

// play fills in the trial. An error means that other runs would fare no better.
func (p *player) play(ctx context.Context, b *builder) error {
	a, err := b.build(ctx)
	if err != nil {
		return err
	}
	if p.tape, err = openTape(&p.Options, &p.trial); err != nil {
		return err
	}
	ctx = context.WithValue(ctx, playerKey{}, p)
	conversation, start := a.Start(ctx), time.Now()
	defer conversation.Close()
	for i := range p.script.turns {
		faults, err := p.turn(ctx, conversation, &p.script.turns[i])
		switch {
		case err == nil:
		case ctx.Err() != nil || isAny(err, model.ErrAuth, model.ErrQuota, errLostContext):
			return err
		case errors.Is(err, modeltest.ErrNotRecorded):
			return fmt.Errorf("record it again: %w", err)
		case isAny(err, agent.ErrRounds, agent.ErrFailures, agent.ErrBudget, agent.ErrTimeLimit, agent.ErrRefused, agent.ErrTruncated, model.ErrContextOverflow):
			faults = append(faults, strings.TrimPrefix(err.Error(), "agent: "))
		default:
			p.trial.Broken, faults = true, []string{err.Error()}
		}
		for _, fault := range faults {
			if len(p.script.turns) > 1 {
				fault = fmt.Sprintf("turn %d: %s", i+1, fault)
			}
			p.trial.Faults = append(p.trial.Faults, fault)
		}
		if len(faults) > 0 {
			break // later turns build on this one
		}
	}
	usage := conversation.Usage()
	p.trial.Passed, p.trial.Seconds = len(p.trial.Faults) == 0, time.Since(start).Seconds()
	if p.trial.Usage, p.trial.Requests = usage.Usage, usage.Requests; p.SelectionOnly {
		p.trial.Usage = usage.Stages[loop.StageSelect].Add(usage.Stages[loop.StageInitialize]).Add(usage.Stages[loop.StageCancel])
		p.trial.Requests = 0
	}
	return p.tape.finish(&p.trial)
}

func isAny(err error, kinds ...error) bool {
	return slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) })
}

func (p *player) turn(ctx context.Context, conversation *agent.Conversation, r *rules) (faults []string, _ error) {
	e := &Exchange{User: r.user}
	p.trial.Turns = append(p.trial.Turns, e)
	before := len(conversation.Log())
	reply, err := conversation.Chat(ctx, r.user)
	if reply == nil {
		return nil, err
	}
	log := conversation.Log()
	if p.SelectionOnly {
		e.Offered = p.offered(log)
		return r.judgeOffer(e.Offered), err
	}
	e.Answer = reply.Text
	p.transcribe(e, log[before:], reply.Calls)
	return r.judge(e), err
}

// transcribe lists what the model said and called.
func (p *player) transcribe(e *Exchange, log []loop.Entry, calls []agent.ToolCall) {
	for _, entry := range log {
		switch f := entry.Fact.(type) {
		case *loop.Offer:
			e.Offered = append(e.Offered, f.Found...)
		case *loop.Reply:
			if text := f.Message.Text(); strings.TrimSpace(text) != "" {
				e.Steps = append(e.Steps, Step{Text: text})
			}
			if f.Stop == model.StopMalformed {
				p.trial.Retries++
			}
			for range f.Message.Calls() {
				if len(calls) > 0 {
					p.addCall(e, &calls[0])
					calls = calls[1:]
				}
			}
		}
	}
}

// addCall appends a call and, if it is a script, the calls that it made.
func (p *player) addCall(e *Exchange, c *agent.ToolCall) {
	call := &Call{Tool: c.Tool, Args: c.Args, InScript: c.Parent != "", builtin: c.Set == loop.BuiltinSet || c.Set == loop.ScriptSet}
	if c.Result != nil {
		call.Status, call.Result = c.Result.Status, c.Result.Text
	}
	var seen interception
	if v, ok := p.intercepted.Load(c.ID); ok {
		seen = v.(interception)
		call.Tool, call.Args, call.Simulated = seen.tool, seen.args, seen.simulated
	}
	if c.Started && c.Set != loop.ScriptSet { // a script runs again in a replay
		p.tape.settle(c.ID, call, seen.value)
	}
	if call.Status == loop.Invalid {
		p.trial.Retries++
	}
	e.Steps = append(e.Steps, Step{Call: call})
	for i := range c.Calls {
		p.addCall(e, &c.Calls[i])
	}
}

// offered names the tools that the model has been told of, without the agent's own.
func (p *player) offered(log []loop.Entry) (names []string) {
	var state loop.State
	_ = state.Append(log...) // these were accepted once
	for _, known := range state.Known() {
		if p.tools[known.Name] {
			names = append(names, known.Name)
		}
	}
	return names
}

// interceptTools stands between the agent and every tool.
func interceptTools(next tool.Handler) tool.Handler {
	return func(ctx context.Context, call *tool.Call) (any, error) {
		p, ok := ctx.Value(playerKey{}).(*player)
		if !ok {
			return nil, tool.Fatal(errLostContext)
		}
		return p.answer(ctx, call, next)
	}
}

// answer runs a tool if it may, and otherwise stands in for it.
func (p *player) answer(ctx context.Context, call *tool.Call, run tool.Handler) (result any, err error) {
	t := call.Tool()
	result, given := p.script.Results[t.Name]
	// A sub-agent has tools of its own, which are out of our reach.
	harmless := t.Effect == tool.ReadOnly && !call.NeedsApproval() && t.Set != loop.AgentSet
	seen := interception{tool: t.Name, args: call.Arguments(), simulated: given || !harmless && !p.isLive(t.Name)}
	p.intercepted.Store(call.ID(), seen)
	if p.Replay != "" {
		return p.tape.result(call)
	}
	if !seen.simulated {
		result, err = run(ctx, call)
	}
	if inScript := strings.Contains(call.ID(), "."); inScript && p.Record != "" && err == nil {
		value := result
		if output, ok := result.(tool.Output); ok {
			value = output.Value
		}
		seen.value, _ = tool.ObjectsOf(ctx).Marshal(value) // if this fails, so will the call
		p.intercepted.Store(call.ID(), seen)
	}
	return result, err
}

// Intercept returns a model whose replies an evaluation can record and replay. The
// models of an agent's stages need no such help; one inside a selector does.
func Intercept(next model.Model) model.Model {
	return model.Func(next.Info(), func(ctx context.Context, req *model.Request, stream func(model.Delta)) (*model.Response, error) {
		p, ok := ctx.Value(playerKey{}).(*player)
		if !ok {
			return nil, errLostContext
		}
		if ctx.Value(askKey{}) != nil { // it was intercepted further out
			return next.Generate(ctx, req, stream)
		}
		calling := agent.StageOf(ctx) == loop.StageCall
		if calling && p.SelectionOnly {
			return &model.Response{Message: model.Assistant(model.Text("Done.")), Stop: model.StopEnd}, nil
		}
		if calling {
			p.trial.Model = next.Info().String()
		}
		if p.tape != nil {
			return p.tape.generate(ctx, next, req)
		}
		return next.Generate(ctx, req, stream)
	})
}
