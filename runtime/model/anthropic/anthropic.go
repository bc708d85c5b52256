// Package anthropic reaches Claude through the Messages API and the official SDK.
package anthropic

import (
	"context"
	"errors"
	"regexp"
	"strconv"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/agentica-go/agentica/runtime/dialect"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/internal/provider"
)

// New returns the named model. It marks each request for the prompt cache.
func New(client sdk.Client, name string, options ...Option) model.Model {
	m := &claude{service: client.Messages, Base: provider.Base{
		Model:   model.Info{Provider: "anthropic", Name: name, LateTools: bindsThinking(name)},
		Target:  dialect.Anthropic,
		Accepts: accepts,
	}}
	for _, apply := range options {
		apply(m)
	}
	return m
}

// An Option configures [New].
type Option func(*claude)

// WithRetry bounds retries.
func WithRetry(retry model.Retry) Option { return func(m *claude) { m.Retry = retry } }

// WithParams lets edit change each request before it is sent, to switch thinking
// on or set anything else that the SDK offers.
func WithParams(edit func(*sdk.MessageNewParams)) Option {
	return func(m *claude) { m.edits = append(m.edits, edit) }
}

// WithLateTools says whether tools that join a conversation are sent by deferred
// loading, which keeps the prompt cache and earlier thinking valid. The default is
// to do so for Claude 5.1 and later, going by the model's name.
func WithLateTools(on bool) Option { return func(m *claude) { m.Model.LateTools = on } }

type claude struct {
	provider.Base
	service sdk.MessageService
	edits   []func(*sdk.MessageNewParams)
}

var version = regexp.MustCompile(`claude-[a-z]+-(\d+)(?:[-.](\d{1,2})\b)?`)

// bindsThinking reports whether the model ties its thinking to all that came before it.
func bindsThinking(name string) bool {
	match := version.FindStringSubmatch(name)
	if match == nil {
		return false
	}
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2])
	return major > 5 || major == 5 && minor >= 1
}

func (m *claude) Generate(ctx context.Context, req *model.Request, stream func(model.Delta)) (*model.Response, error) {
	prompt, err := m.Prepare(req)
	if err != nil {
		return nil, err
	}
	params := m.request(req, prompt)
	options := []option.RequestOption{option.WithMaxRetries(0)}
	if n := len(prompt.Tools); n > 0 && prompt.Tools[n-1].Late {
		options = append(options, beta(sdk.AnthropicBetaMidConversationToolChanges2026_07_01))
	}
	attempt := func(sink *provider.Sink) (*model.Response, error) {
		events := m.service.NewStreaming(ctx, params, options...)
		defer events.Close()
		return readEvents(events, sink)
	}

	resp, err := m.Send(ctx, prompt, stream, attempt)
	if refusal, ok := errors.AsType[*model.Error](err); ok && refusesThinking(refusal) {
		// The history was edited or compacted since the model thought. Sending it
		// again cannot help, so let the service drop the thinking that no longer fits.
		mode := "adaptive"
		if params.Thinking.OfEnabled != nil {
			mode = "enabled"
		}
		options = append(options,
			beta(sdk.AnthropicBetaThinkingBindingControls2026_08_01),
			option.WithJSONSet("thinking.type", mode),
			option.WithJSONSet("thinking.block_binding.prefix_mismatch_behavior", "drop_block"))
		return m.Send(ctx, prompt, stream, attempt)
	}
	return resp, err
}

func beta(name sdk.AnthropicBeta) option.RequestOption {
	return option.WithHeaderAdd("anthropic-beta", name)
}

func refusesThinking(err *model.Error) bool {
	return errors.Is(err, model.ErrInvalidRequest) &&
		(strings.Contains(err.Message, "prefix_mismatch_behavior") || strings.Contains(err.Message, "bound to a different conversation"))
}

// failure turns the SDK's errors into the form that the retry rules read.
func failure(err error) error {
	if e, ok := errors.AsType[*sdk.Error](err); ok {
		return &provider.Failure{Status: e.StatusCode, Body: e.RawJSON(), Request: e.Request, Response: e.Response, Err: err}
	}
	return err
}
