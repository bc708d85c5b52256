// Package modeltest has models for tests, which need no key and no network:
// one that follows a script, and one that replays a recorded conversation.
package modeltest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/agentica-go/agentica/runtime/model"
)

// ErrScriptEnded is returned for a request that the script has no step for.
var ErrScriptEnded = errors.New("modeltest: the script has ended")

// A Step makes one reply. It is also a [model.Model] that answers every request
// in that way and keeps nothing, which suits benchmarks and concurrent tests.
//
// A step need only set the parts of its reply. The role, the origin, the stop
// reason and the ids of calls are filled in where they are missing.
type Step func(ctx context.Context, req *model.Request) (*model.Response, error)

// Say returns a step that replies with text.
func Say(text string) Step { return Reply(model.Text(text)) }

// Call returns a step that calls one tool. The arguments need not be valid.
func Call(name, args string) Step { return Reply(model.Call{Name: name, Args: args}.Part()) }

// Reply returns a step that replies with any parts, such as several calls.
func Reply(parts ...model.Part) Step {
	return func(context.Context, *model.Request) (*model.Response, error) {
		return &model.Response{Message: model.Assistant(slices.Clone(parts)...)}, nil
	}
}

// Fail returns a step that fails with err.
func Fail(err error) Step {
	return func(context.Context, *model.Request) (*model.Response, error) { return nil, err }
}

// WithUsage returns the step with a token count added to its reply.
func (s Step) WithUsage(usage model.Usage) Step {
	return s.with(func(resp *model.Response) { resp.Usage = usage })
}

// WithStop returns the step with another reason for its reply's end.
func (s Step) WithStop(stop model.Stop) Step {
	return s.with(func(resp *model.Response) { resp.Stop = stop })
}

func (s Step) with(edit func(*model.Response)) Step {
	return func(ctx context.Context, req *model.Request) (*model.Response, error) {
		resp, err := s(ctx, req)
		if err == nil {
			edit(resp)
		}
		return resp, err
	}
}

const provider, name = "modeltest", "scripted"

// Info implements [model.Model].
func (Step) Info() model.Info { return model.Info{Provider: provider, Name: name} }

// Generate implements [model.Model]. It streams text a word at a time.
func (s Step) Generate(ctx context.Context, req *model.Request, stream func(model.Delta)) (*model.Response, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	resp, err := s(ctx, req)
	if err != nil {
		return nil, err
	}
	complete(resp, len(req.Messages))
	if stream != nil {
		if err := streamWords(ctx, resp.Message, stream); err != nil {
			return nil, err
		}
	}
	return resp, nil
}

// complete fills in what a provider would. Ids come from the reply's position in
// the conversation, so they are the same on every run.
func complete(resp *model.Response, position int) {
	msg := &resp.Message
	msg.Role = model.RoleAssistant
	if msg.Origin == "" {
		msg.Origin = provider + ":" + name
	}
	stop := model.StopEnd
	for i, part := range msg.Parts {
		if part.Call == nil {
			continue
		}
		stop = model.StopCalls
		call := *part.Call
		if call.ID == "" {
			call.ID = "call_" + strconv.Itoa(position) + "_" + strconv.Itoa(i)
		}
		call.Cut = call.Cut || resp.Stop == model.StopLength && i == len(msg.Parts)-1
		msg.Parts[i].Call = &call
	}
	if resp.Stop == "" {
		resp.Stop = stop
	}
}

func streamWords(ctx context.Context, msg model.Message, stream func(model.Delta)) error {
	for _, part := range msg.Parts {
		kind := model.DeltaText
		if part.Kind == model.KindReasoning {
			kind = model.DeltaReasoning
		}
		for word := range strings.SplitAfterSeq(part.Text, " ") {
			if err := ctx.Err(); err != nil {
				return err
			}
			if word != "" {
				stream(model.Delta{Kind: kind, Text: word})
			}
		}
	}
	return nil
}

// A Script is a model that takes one step for each request, and keeps the requests.
type Script struct {
	steps []Step

	mu       sync.Mutex
	requests []model.Request
}

// New returns a model that follows steps in order.
func New(steps ...Step) *Script { return &Script{steps: steps} }

// Info implements [model.Model].
func (*Script) Info() model.Info { return Step(nil).Info() }

// Generate implements [model.Model].
func (s *Script) Generate(ctx context.Context, req *model.Request, stream func(model.Delta)) (*model.Response, error) {
	kept := *req
	kept.Tools, kept.Messages = slices.Clone(req.Tools), slices.Clone(req.Messages)

	s.mu.Lock()
	n := len(s.requests)
	s.requests = append(s.requests, kept)
	s.mu.Unlock()

	if n >= len(s.steps) {
		return nil, fmt.Errorf("%w: request %d, but %d steps", ErrScriptEnded, n+1, len(s.steps))
	}
	return s.steps[n].Generate(ctx, req, stream)
}

// Requests returns the requests so far.
func (s *Script) Requests() []model.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Remaining returns the number of steps not yet taken.
func (s *Script) Remaining() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return max(0, len(s.steps)-len(s.requests))
}
