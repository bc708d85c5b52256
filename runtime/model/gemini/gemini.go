// Package gemini reaches Gemini through generateContent and the official SDK,
// on the Gemini API or on Vertex AI.
package gemini

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"strings"

	"google.golang.org/genai"

	"github.com/agentica-go/agentica/runtime/dialect"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/internal/provider"
)

// New returns the named model. Requests use the client's backend, credentials,
// HTTP client and HTTP options.
func New(client *genai.Client, name string, options ...Option) model.Model {
	m := &gemini{Base: provider.Base{
		Model:   model.Info{Provider: "gemini", Name: name},
		Target:  dialect.Gemini,
		Accepts: func(model.Kind, *model.Media) bool { return true },
	}}
	m.client = exactClient(client)
	for _, apply := range options {
		apply(m)
	}
	return m
}

// An Option configures [New].
type Option func(*gemini)

// WithRetry bounds retries.
func WithRetry(retry model.Retry) Option { return func(m *gemini) { m.Retry = retry } }

// WithParams lets edit change each request's configuration before it is sent, to
// set the thinking level or anything else that the SDK offers. Tools that it adds
// are sent after the request's own.
func WithParams(edit func(*genai.GenerateContentConfig)) Option {
	return func(m *gemini) { m.edits = append(m.edits, edit) }
}

type gemini struct {
	provider.Base
	client *genai.Client
	edits  []func(*genai.GenerateContentConfig)
}

func (m *gemini) Generate(ctx context.Context, req *model.Request, stream func(model.Delta)) (*model.Response, error) {
	if m.client == nil {
		return nil, &model.Error{Kind: model.ErrInvalidRequest, Model: m.Model.String(), Message: "the client did not come from genai.NewClient"}
	}
	prompt, err := m.Prepare(req)
	if err != nil {
		return nil, err
	}
	config := m.config(req, prompt)
	return m.Send(ctx, prompt, stream, func(sink *provider.Sink) (*model.Response, error) {
		resp, err := readChunks(m.client.Models.GenerateContentStream(ctx, m.Model.Name, nil, config), sink)
		if e, ok := errors.AsType[genai.APIError](err); ok {
			body, _ := json.Marshal(e) // it was read from JSON
			sent := &http.Request{Header: http.Header{"X-Goog-Api-Key": {m.client.ClientConfig().APIKey}}}
			return nil, &provider.Failure{Status: e.Code, Body: string(body), Request: sent, Err: err}
		}
		return resp, err
	})
}

func (m *gemini) config(req *model.Request, prompt *provider.Prompt) *genai.GenerateContentConfig {
	config := &genai.GenerateContentConfig{MaxOutputTokens: int32(min(max(req.MaxTokens, 0), math.MaxInt32))}
	if strings.TrimSpace(req.System) != "" {
		config.SystemInstruction = &genai.Content{Parts: []*genai.Part{{Text: req.System}}}
	}
	if req.NoCalls && len(prompt.Tools) > 0 {
		config.ToolConfig = &genai.ToolConfig{FunctionCallingConfig: &genai.FunctionCallingConfig{Mode: genai.FunctionCallingConfigModeNone}}
	}
	for _, edit := range m.edits {
		edit(config)
	}

	var options genai.HTTPOptions
	if config.HTTPOptions != nil {
		options = *config.HTTPOptions
	}
	theirs := options.ExtrasRequestProvider
	if theirs == nil {
		theirs = m.client.ClientConfig().HTTPOptions.ExtrasRequestProvider
	}
	options.RetryOptions = &genai.HTTPRetryOptions{Attempts: genai.Ptr[int32](1)}
	// The SDK passes a request through map[string]any, which would round large
	// integers and sort properties. What is added here comes after that.
	options.ExtrasRequestProvider = func(body map[string]any) map[string]any {
		body["contents"] = contents(prompt.Turns)
		if len(prompt.Tools) > 0 {
			body["tools"] = tools(prompt.Tools, body["tools"])
		}
		if config.CachedContent != "" { // an explicit cache owns these, and refuses to see them again
			delete(body, "tools")
			delete(body, "toolConfig")
			delete(body, "systemInstruction")
		}
		if theirs != nil {
			return theirs(body)
		}
		return body
	}
	config.HTTPOptions = &options
	return config
}
