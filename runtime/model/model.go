// Package model is the provider-neutral face of a language model: one small
// interface, and the plain values that pass through it.
//
// The packages openai, anthropic and gemini implement [Model] on the vendors'
// SDKs, and modeltest implements it for tests. This package links none of them.
package model

import (
	"context"
	"slices"
)

// A Model answers requests. It is safe for concurrent use.
type Model interface {
	// Info describes the model. It is cheap and always gives the same answer.
	Info() Info

	// Generate returns the next reply of a conversation, and does not modify req.
	//
	// Unless stream is nil, it is called with each piece of the reply as that
	// arrives, on the caller's goroutine and before Generate returns. Cancel ctx
	// to stop early. A reply that breaks off is an error, never a short Response.
	Generate(ctx context.Context, req *Request, stream func(Delta)) (*Response, error)
}

// Info describes a model.
type Info struct {
	// Provider names the API, such as "openai", "openai-chat", "anthropic" or "gemini".
	Provider string `json:"provider"`
	// Name is the model's name at that provider.
	Name string `json:"name"`
	// LateTools reports that a [KindTool] part leaves the request's prefix as it
	// was. Without it such a tool still works, but joins the declared ones, which
	// costs the prompt cache.
	LateTools bool `json:"lateTools,omitempty"`
}

// String returns "provider:name", the form of [Message.Origin].
func (i Info) String() string { return i.Provider + ":" + i.Name }

// A Request is a conversation so far. Its slices are only read, so successive
// requests can share one growing history.
//
// The history need not follow any vendor's rules. A provider puts results after
// their calls, answers calls that have none, replaces arguments that are not a
// JSON object, rewrites ids that its vendor would refuse, and leaves out other
// models' opaque blocks.
type Request struct {
	System   string    `json:"system,omitempty"`
	Tools    []Tool    `json:"tools,omitempty"`
	Messages []Message `json:"messages"`
	// NoCalls asks for a reply without tool calls, while the tools stay declared.
	// Some servers ignore it. There is no way to force a call, as current models
	// refuse to be forced.
	NoCalls bool `json:"noCalls,omitempty"`
	// MaxTokens caps the reply, reasoning included. Zero is the provider's default.
	MaxTokens int `json:"maxTokens,omitempty"`
}

// A Tool declares a tool to a model, under its own name and with its full schema.
// A provider lowers both to what its vendor accepts, and maps calls back.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Schema is the JSON Schema of the arguments, as text. Empty means no arguments.
	Schema string `json:"schema,omitempty"`
}

// A Response is one complete reply.
type Response struct {
	// Message is ready to be appended to the history.
	Message Message `json:"message"`
	Stop    Stop    `json:"stop"`
	// StopDetail is the vendor's own word for why the reply ended.
	StopDetail string `json:"stopDetail,omitempty"`
	Usage      Usage  `json:"usage,omitzero"`
	// ID and Model are the reply's id and the model's exact version, if reported.
	ID    string `json:"id,omitempty"`
	Model string `json:"model,omitempty"`
}

// Stop says why a reply ended.
type Stop string

// The reasons for which a reply ends. Run its calls only after [StopCalls] or
// [StopLength], and never one that is marked [Call.Cut].
const (
	StopEnd       Stop = "end"       // the model finished, and called no tool
	StopCalls     Stop = "calls"     // the model waits for the results of its calls
	StopLength    Stop = "length"    // the token cap or the context window cut the reply
	StopRefused   Stop = "refused"   // the model declined, or a filter stepped in
	StopPaused    Stop = "paused"    // append the reply and ask again to get the rest
	StopMalformed Stop = "malformed" // the model tried a call that could not be read
	StopOther     Stop = "other"     // an abnormal end; see [Response.StopDetail]
)

// Usage counts tokens, in the same way for every provider.
type Usage struct {
	// Input counts the whole prompt, CacheRead and CacheWrite included.
	Input int64 `json:"input,omitempty"`
	// Output counts the whole reply, Reasoning included.
	Output     int64 `json:"output,omitempty"`
	CacheRead  int64 `json:"cacheRead,omitempty"`
	CacheWrite int64 `json:"cacheWrite,omitempty"`
	Reasoning  int64 `json:"reasoning,omitempty"`
}

// Total returns input and output together.
func (u Usage) Total() int64 { return u.Input + u.Output }

// Add returns the sum of u and v.
func (u Usage) Add(v Usage) Usage {
	return Usage{
		Input:      u.Input + v.Input,
		Output:     u.Output + v.Output,
		CacheRead:  u.CacheRead + v.CacheRead,
		CacheWrite: u.CacheWrite + v.CacheWrite,
		Reasoning:  u.Reasoning + v.Reasoning,
	}
}

// A Delta is a piece of a reply in progress. Calls are not streamed: they come
// whole, in the [Response].
type Delta struct {
	Kind DeltaKind
	Text string
}

// DeltaKind says what a [Delta] holds.
type DeltaKind uint8

// The kinds of [Delta].
const (
	DeltaText      DeltaKind = iota // more of the reply's text
	DeltaReasoning                  // more of its reasoning, or of a summary of that
	DeltaReset                      // the reply broke off and starts again: discard its earlier deltas
)

// Middleware wraps a model, to log, limit, cache or reroute its requests.
// [Func] is the short way to write one.
type Middleware func(next Model) Model

// Chain wraps m in middleware, of which the first is outermost.
func Chain(m Model, middleware ...Middleware) Model {
	for _, wrap := range slices.Backward(middleware) {
		m = wrap(m)
	}
	return m
}

// Func returns a Model that answers by calling generate.
func Func(info Info, generate func(ctx context.Context, req *Request, stream func(Delta)) (*Response, error)) Model {
	return &funcModel{info, generate}
}

type funcModel struct {
	info     Info
	generate func(context.Context, *Request, func(Delta)) (*Response, error)
}

func (m *funcModel) Info() Info { return m.info }

func (m *funcModel) Generate(ctx context.Context, req *Request, stream func(Delta)) (*Response, error) {
	return m.generate(ctx, req, stream)
}
