// Package agent lets a model use your tools.
//
//	a, err := agent.New(openai.New(client, "gpt-5"), agent.WithTools(ShopTools(shop)))
//	reply, err := a.Chat(ctx, "Refund order 1042")
//	n, err := agent.Call(ctx, a, tool.Int, "How many thrillers are in stock?")
//
// An [Agent] holds settings and serves any number of conversations at once. A
// [Conversation] holds one history, which can be streamed, paused for an
// approval, saved, and resumed in another process.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"slices"
	"sync/atomic"

	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/selector"
	"github.com/agentica-go/agentica/runtime/tool"
)

// An Agent is a model with tools and rules. It is safe for concurrent use.
type Agent struct {
	settings
	model  model.Model
	system string
	plan   loop.Plan
	// changeable says that a conversation may come to see other tools than it began with.
	changeable bool
	builtins   *tool.Dispatcher
	script     *tool.Tool     // takes a script, if there is a CodeRunner
	scripts    *tool.Registry // holds only that
	catalog    atomic.Pointer[catalog]
	decided    recentIDs
}

// New returns an agent that asks m.
func New(m model.Model, options ...Option) (*Agent, error) {
	if m == nil {
		return nil, errNoModel
	}
	a := &Agent{}
	WithOptions(options...)(&a.settings)
	switch {
	case a.wholePrompt != nil && len(a.premises) > 0:
		return nil, errors.New("agent: WithPremise adds to the default system prompt and WithSystemPrompt replaces it; use one of them")
	case a.wholePrompt != nil:
		a.system = *a.wholePrompt
	default:
		a.system = a.premised(callPrompt)
	}
	a.logger = cmp.Or(a.logger, a.dispatcher.Logger, slog.New(slog.DiscardHandler))
	a.limits = a.limits.withDefaults()
	if err := a.setUpTools(); err != nil {
		return nil, fmt.Errorf("agent: %w", err)
	}
	a.setUpStages(m)
	return a, nil
}

func (a *Agent) setUpTools() (err error) {
	d := &a.dispatcher
	for _, edit := range a.dispatcherEdits {
		edit(d)
	}
	d.Logger = cmp.Or(d.Logger, a.logger)
	a.changeable = d.Registry != nil || d.Filter != nil
	switch {
	case d.Registry == nil:
		if d.Registry, err = tool.NewRegistry(a.sets...); err != nil {
			return err
		}
	case len(a.sets) > 0:
		return errors.New("there is a registry, so add the tools to that instead of using WithTools")
	}
	if a.builtins, err = newBuiltins(d, a.selection.Prompt); err != nil {
		return err
	}
	_, err = a.currentCatalog()
	return cmp.Or(err, a.setUpScripts())
}

func (a *Agent) setUpStages(m model.Model) {
	prepare := func(own *model.Model, prompt *string, usual string) {
		if *own == nil {
			*own = m
		}
		*own, *prompt = model.Chain(*own, a.modelMiddleware...), cmp.Or(*prompt, usual)
	}
	a.model = model.Chain(m, a.modelMiddleware...)
	a.plan = loop.Plan{
		Initialize: a.initialize != nil, Cancel: a.cancel != nil,
		Describe: a.describe != nil && !a.describe.Off, Silent: a.describe != nil && a.describe.Off,
		Rounds: max(0, a.limits.Rounds), Failures: max(0, a.limits.Failures),
		Tokens: max(0, a.limits.Tokens), Context: max(0, a.limits.Context),
	}
	// These two stages talk to the user, so they keep the application's voice.
	voiced := func(prompt string) string {
		if a.wholePrompt != nil {
			return *a.wholePrompt + "\n\n" + prompt
		}
		return a.premised(prompt)
	}
	if s := a.initialize; s != nil {
		prepare(&s.Model, &s.Prompt, voiced(initializePrompt))
	}
	if s := a.describe; s != nil {
		prepare(&s.Model, &s.Prompt, voiced(describePrompt))
	}
	if s := a.cancel; s != nil {
		prepare(&s.Model, &s.Prompt, cancelPrompt)
	}
	prepare(&a.compact.Model, &a.compact.Prompt, compactPrompt)
	if a.selection.Selector == nil {
		a.selection.Selector = selector.Lexical()
	}
}

func (s *settings) premised(prompt string) string {
	for _, premise := range s.premises {
		prompt += "\n\n" + premise
	}
	return prompt
}

// Tools returns the tools that ctx's user can see, without the agent's own.
func (a *Agent) Tools(ctx context.Context) tool.Set { return a.dispatcher.Tools(ctx) }

// Chat takes one turn in a new conversation, which [Reply.Conversation] continues.
func (a *Agent) Chat(ctx context.Context, text string, options ...TurnOption) (*Reply, error) {
	return a.Start(ctx).Chat(ctx, text, options...)
}

// Stream is [Agent.Chat] as a sequence of events; see [Conversation.Stream].
func (a *Agent) Stream(ctx context.Context, text string, options ...TurnOption) iter.Seq2[Event, error] {
	return a.Start(ctx).Stream(ctx, text, options...)
}

// Start begins a conversation that belongs to ctx's [Owner]. It sees only the
// tools that meet every restriction, now and whenever it is resumed. Nothing is
// stored until its first turn.
func (a *Agent) Start(ctx context.Context, only ...Restriction) *Conversation {
	c := &Conversation{agent: a, key: Key{Owner: Owner(ctx), ID: newID()}}
	c.header = loop.Header{Version: loop.Version, ID: c.key.ID, Owner: c.key.Owner, Only: slices.Clone(only)}
	return c
}

// A Restriction narrows the tools of one conversation by name, set, tag or effect.
type Restriction = loop.Restriction
