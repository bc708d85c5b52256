// Package openai reaches OpenAI, and the many servers that speak its APIs,
// through the official SDK.
//
// [New] uses the Responses API, which current OpenAI models need in order to
// reason and call tools at once. [NewChat] uses Chat Completions, for Ollama,
// llama.cpp, vLLM and gateways.
package openai

import (
	"cmp"
	"errors"
	"io"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/openai/openai-go/v3/responses"

	"github.com/agentica-go/agentica/runtime/dialect"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/internal/provider"
)

// An Option configures [New] or [NewChat].
type Option func(*config)

type config struct {
	target     dialect.Target
	retry      model.Retry
	lateTools  bool
	textCalls  bool
	params     []func(*responses.ResponseNewParams)
	chatParams []func(*sdk.ChatCompletionNewParams)
}

func newConfig(options []Option) config {
	var c config
	for _, apply := range options {
		apply(&c)
	}
	c.target = cmp.Or(c.target, dialect.OpenAI)
	return c
}

// selfHosted reports whether the server knows only the older, plainer parts of the APIs.
func (c *config) selfHosted() bool { return c.target == dialect.Ollama || c.target == dialect.LlamaCpp }

// WithTarget names the dialect that the server understands. The default is
// [dialect.OpenAI], which also suits vLLM and gateways. With [dialect.OpenAIStrict],
// each tool that can be is declared strict.
func WithTarget(target dialect.Target) Option { return func(c *config) { c.target = target } }

// WithRetry bounds retries.
func WithRetry(retry model.Retry) Option { return func(c *config) { c.retry = retry } }

// WithParams lets edit change each Responses request before it is sent, to set
// the reasoning effort or anything else that the SDK offers. [NewChat] ignores it.
func WithParams(edit func(*responses.ResponseNewParams)) Option {
	return func(c *config) { c.params = append(c.params, edit) }
}

// WithChatParams is [WithParams] for [NewChat]. [New] ignores it.
func WithChatParams(edit func(*sdk.ChatCompletionNewParams)) Option {
	return func(c *config) { c.chatParams = append(c.chatParams, edit) }
}

// WithLateTools sends tools that join a conversation as additional_tools items,
// which keeps the prompt cache. Only recent models take them. [NewChat] ignores it.
func WithLateTools() Option { return func(c *config) { c.lateTools = true } }

// WithTextCalls accepts calls to declared tools that a server's parser has left
// in the reply's text. Without it such a reply ends with [model.StopMalformed].
// Mind that a model which only quotes a call, say from a web page, then makes it.
// [New] ignores it.
func WithTextCalls() Option { return func(c *config) { c.textCalls = true } }

// failure turns the SDK's errors into the form that the retry rules read.
func failure(err error) error {
	if e, ok := errors.AsType[*sdk.Error](err); ok {
		f := &provider.Failure{Status: e.StatusCode, Body: e.RawJSON(), Request: e.Request, Response: e.Response, Err: err}
		// RawJSON has only the "error" member, which compatible servers may not send.
		if e.Response != nil && e.Response.Body != nil {
			if body, _ := io.ReadAll(e.Response.Body); len(body) > 0 {
				f.Body = string(body)
			}
		}
		return f
	}
	if e, ok := errors.AsType[*ssestream.StreamError](err); ok {
		return &provider.Failure{Body: string(e.Event.Data), Err: err}
	}
	return err
}
