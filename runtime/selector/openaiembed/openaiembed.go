// Package openaiembed is a [selector.Embedder] for OpenAI's embeddings endpoint and
// for the servers that copy it, such as Ollama, llama.cpp and vLLM.
package openaiembed

import (
	"context"
	"fmt"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/agentica-go/agentica/runtime/selector"
)

// New returns an embedder for the named model, such as "text-embedding-3-small".
// The client supplies the address, the key and the retries.
func New(client openai.Client, name string, opts ...Option) selector.Embedder {
	e := &embedder{service: client.Embeddings, name: name}
	for _, opt := range opts {
		opt(e)
	}
	return e
}

// An Option configures [New].
type Option func(*embedder)

// WithDimensions asks for shorter vectors, which only some models offer.
func WithDimensions(n int) Option { return func(e *embedder) { e.dimensions = n } }

// WithPrefixes puts text before each query and each tool, for models that were
// trained so. E5 wants "query: " and "passage: ".
func WithPrefixes(query, tool string) Option {
	return func(e *embedder) { e.queryPrefix, e.toolPrefix = query, tool }
}

type embedder struct {
	service                 openai.EmbeddingService
	name                    string
	dimensions              int
	queryPrefix, toolPrefix string
}

func (e *embedder) ID() string {
	id := "openai:" + e.name
	if e.dimensions > 0 {
		id += fmt.Sprintf(" in %d dimensions", e.dimensions)
	}
	if e.toolPrefix != "" {
		id += fmt.Sprintf(" after %q", e.toolPrefix)
	}
	return id
}

func (e *embedder) Embed(ctx context.Context, purpose selector.Purpose, texts []string) ([][]float32, error) {
	params := openai.EmbeddingNewParams{Model: e.name, EncodingFormat: openai.EmbeddingNewParamsEncodingFormatFloat}
	if e.dimensions > 0 {
		params.Dimensions = openai.Int(int64(e.dimensions))
	}
	prefix := e.toolPrefix
	if purpose == selector.ForQuery {
		prefix = e.queryPrefix
	}
	for _, text := range texts {
		params.Input.OfArrayOfStrings = append(params.Input.OfArrayOfStrings, prefix+text)
	}
	// Decoded here, to get float32s and to tell a missing index from 0.
	var reply struct {
		Data []struct {
			Index     *int      `json:"index"`
			Embedding []float32 `json:"embedding"`
		} `json:"data"`
	}
	if _, err := e.service.New(ctx, params, option.WithResponseBodyInto(&reply)); err != nil {
		return nil, fmt.Errorf("%s: %w", e.ID(), err)
	}
	vectors := make([][]float32, len(reply.Data))
	for at, item := range reply.Data {
		if item.Index != nil { // some servers leave it out
			at = *item.Index
		}
		if at < 0 || at >= len(vectors) || vectors[at] != nil {
			return nil, fmt.Errorf("%s: the reply's index %d is repeated or out of range", e.ID(), at)
		}
		vectors[at] = item.Embedding
	}
	return vectors, nil
}
