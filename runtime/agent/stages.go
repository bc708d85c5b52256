package agent

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/selector"
	"github.com/agentica-go/agentica/runtime/tool"
)

// A Stage replaces or adds a part of the loop: it is an [Initialize], [Cancel],
// [Select], [Describe] or [Compact]. The call stage is the model given to [New].
//
// In each, a nil Model is the agent's and an empty Prompt is the default. A Func
// decides in the model's place, from the conversation as plain text.
type Stage interface{ apply(*settings) }

// WithStages sets stages. By default a turn only selects, if there are many tools, and calls.
func WithStages(stages ...Stage) Option {
	return func(s *settings) {
		for _, stage := range stages {
			stage.apply(s)
		}
	}
}

// Initialize is a gate before tools are offered. Until a message needs them, the
// model answers without seeing any. It is off by default.
type Initialize struct {
	Model  model.Model
	Prompt string
	// Func reports whether tools are needed. If not, Model answers.
	Func func(ctx context.Context, conversation []model.Message) (bool, error)
}

// Cancel drops the candidates that a new message withdraws: tools that were
// selected and not yet called. They are refused for that turn. Without this stage
// a new message withdraws only the calls that wait for approval, at no cost.
type Cancel struct {
	Model  model.Model
	Prompt string
	// Func returns the candidates to drop.
	Func func(ctx context.Context, conversation []model.Message, candidates []string) ([]string, error)
}

// Select shortlists tools for each message, when there are too many to offer.
type Select struct {
	// Selector is [selector.Lexical] by default.
	Selector selector.Selector
	// Prompt describes the search tool to the model.
	Prompt string
	// Limit is the length of a shortlist: 10.
	Limit int
	// Always selects even among few tools, and Off offers all however many there are.
	Always, Off bool
}

// Describe has a separate describer tell the user what a turn's calls did, at the
// price of one more request. Without it, the calling model's last reply does that.
type Describe struct {
	Model  model.Model
	Prompt string
	// Func returns the text for the user.
	Func func(ctx context.Context, conversation []model.Message, calls []ToolCall) (string, error)
	// Off describes nothing: the turn ends once all the calls of a reply have
	// succeeded, and [Reply.Calls] has their results.
	Off bool
}

// Compact summarises a history that has reached [Limits.Context].
type Compact struct {
	Model  model.Model
	Prompt string
}

func (stage Initialize) apply(s *settings) { s.initialize = &stage }
func (stage Cancel) apply(s *settings)     { s.cancel = &stage }
func (stage Describe) apply(s *settings)   { s.describe = &stage }
func (stage Compact) apply(s *settings)    { s.compact = stage }

func (stage Select) apply(s *settings) {
	if stage.Selector == nil {
		stage.Selector = s.selection.Selector
	}
	s.selection = stage
}

// generate makes one request, and streams the reply if it is meant for the user.
func (r *run) generate(ctx context.Context, stage loop.Stage, m model.Model, req *model.Request, aloud bool) (*model.Response, *loop.Cost, error) {
	if err := r.parent.withinBudget(); err != nil {
		return nil, nil, err
	}
	var stream func(model.Delta)
	if aloud && r.observers != nil {
		stream = r.emitDelta
	}
	if stage != loop.StageCall {
		ctx = context.WithValue(ctx, stageKey{}, stage)
	}
	req.MaxTokens = max(0, r.limits.ReplyTokens)
	resp, err := m.Generate(ctx, req, stream)
	if err != nil {
		if stage != loop.StageCall {
			err = fmt.Errorf("%s stage: %w", stage, err)
		}
		return nil, nil, err
	}
	cost := &loop.Cost{Stage: stage, Usage: resp.Usage, Estimated: resp.Usage.Total() == 0}
	if cost.Estimated {
		if cost.Usage = r.state.Estimate(resp.Message); stage != loop.StageCall {
			cost.Input = loop.Tokens(req)
		}
	}
	if r.logger.Enabled(ctx, slog.LevelDebug) {
		r.logger.DebugContext(ctx, "model replied", "conversation", r.c.key.ID, "stage", stage, "model", m.Info().String(),
			"stop", resp.Stop, "input_tokens", cost.Input, "output_tokens", cost.Output)
	}
	return resp, cost, nil
}

func replyOf(stage loop.Stage, resp *model.Response) *loop.Reply {
	return &loop.Reply{Stage: stage, Message: resp.Message, Stop: resp.Stop, StopDetail: resp.StopDetail}
}

func hasCalls(m model.Message) bool {
	return slices.ContainsFunc(m.Parts, func(p model.Part) bool { return p.Call != nil })
}

func (r *run) callStage(ctx context.Context) error {
	if changed, err := r.syncTools(ctx); changed || err != nil {
		return err
	}
	if r.session != nil {
		if err := r.tellScope(ctx); err != nil {
			return err
		}
	}
	resp, cost, err := r.generate(ctx, loop.StageCall, r.model, r.state.Request(), !r.state.Describes())
	if err != nil {
		if errors.Is(err, model.ErrContextOverflow) && r.state.Compactable() && r.limits.Context > 0 {
			return r.compactStage(ctx)
		}
		return err
	}
	reply := replyOf(loop.StageCall, resp)
	if hasCalls(resp.Message) {
		reply.ID = newID()
	} else if resp.Stop == model.StopMalformed {
		reply.Note = malformedNote
	}
	return r.commit(ctx, loop.Entry{Fact: reply, Cost: cost})
}

// The tools by which a model answers the initialize and cancel stages.
const (
	gateName     = "get_tools"
	withdrawName = "withdraw"
)

func (r *run) initializeStage(ctx context.Context) error {
	// A resumed turn may have been planned by an agent with other stages.
	s, open := r.initialize, loop.Entry{Fact: &loop.Gate{}}
	if s == nil {
		return r.commit(ctx, open)
	}
	req := &model.Request{System: s.Prompt, Messages: r.state.Request().Messages}
	if s.Func == nil {
		req.Tools = []model.Tool{{Name: gateName, Description: "Shows the application's tools."}}
	} else if needed, err := s.Func(ctx, transcript(r.state.Recent())); err != nil {
		return fmt.Errorf("initialize stage: %w", err)
	} else if needed {
		return r.commit(ctx, open)
	}
	resp, cost, err := r.generate(ctx, loop.StageInitialize, s.Model, req, true)
	if err != nil {
		return err
	}
	if hasCalls(resp.Message) || resp.Stop == model.StopMalformed {
		open.Cost = cost
		return r.commit(ctx, open)
	}
	return r.commit(ctx, loop.Entry{Fact: replyOf(loop.StageInitialize, resp), Cost: cost})
}

func (r *run) cancelStage(ctx context.Context) (err error) {
	var names []string
	var cost *loop.Cost
	candidates := r.state.Candidates()
	switch s := r.cancel; {
	case s == nil:
	case s.Func != nil:
		if names, err = s.Func(ctx, transcript(r.state.Recent()), slices.Clone(candidates)); err != nil {
			return fmt.Errorf("cancel stage: %w", err)
		}
	default:
		if names, cost, err = r.askWithdrawn(ctx); err != nil {
			return err
		}
	}
	w := &loop.Withdrawal{}
	for _, name := range candidates {
		if slices.Contains(names, name) {
			w.Names = append(w.Names, name)
		}
	}
	if len(w.Names) > 0 {
		w.Note = "[The user no longer wants these tools called: " + strings.Join(w.Names, ", ") + ".]"
	}
	return r.commit(ctx, loop.Entry{Fact: w, Cost: cost})
}

func (r *run) askWithdrawn(ctx context.Context) (names []string, _ *loop.Cost, _ error) {
	args := tool.Wrap("names", tool.SliceOf(tool.String))
	resp, cost, err := r.generate(ctx, loop.StageCancel, r.cancel.Model, &model.Request{
		System:   r.cancel.Prompt,
		Tools:    []model.Tool{{Name: withdrawName, Description: "Drops candidates by name.", Schema: args.Schema.JSON()}},
		Messages: transcript(r.state.Recent()),
	}, false)
	if err != nil {
		return nil, nil, err
	}
	for call := range resp.Message.Calls() {
		// An answer that cannot be read drops nothing; the calling model still sees the message.
		if more, err := args.Mend(call.Args); err == nil && !call.Cut {
			names = append(names, more...)
		}
	}
	return names, cost, nil
}

func (r *run) describeStage(ctx context.Context) (err error) {
	resp := &model.Response{Message: model.Assistant(model.Text(r.state.Text())), Stop: model.StopEnd}
	var cost *loop.Cost
	switch s, messages := r.describe, transcript(r.state.Recent()); {
	case s == nil || s.Off:
		replayText(resp.Message, r.emit)
	case s.Func != nil:
		if resp.Message.Parts[0].Text, err = s.Func(ctx, messages, slices.Clone(r.state.Calls())); err != nil {
			return fmt.Errorf("describe stage: %w", err)
		}
		replayText(resp.Message, r.emit)
	default:
		if resp, cost, err = r.generate(ctx, loop.StageDescribe, s.Model, &model.Request{System: s.Prompt, Messages: messages}, true); err != nil {
			return err
		}
	}
	reply := replyOf(loop.StageDescribe, resp)
	reply.Note = describedNote + resp.Message.Text()
	return r.commit(ctx, loop.Entry{Fact: reply, Cost: cost})
}
