// Package geminiembed is a [selector.Embedder] for the Gemini API.
package geminiembed

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/genai"

	"github.com/agentica-go/agentica/runtime/selector"
)

// New returns an embedder for the named model, such as "gemini-embedding-001".
// The client supplies the address and the credentials.
func New(client *genai.Client, name string, opts ...Option) selector.Embedder {
	e := &embedder{models: client.Models, name: name}
	for _, opt := range opts {
		opt(e)
	}
	return e
}

// An Option configures [New].
type Option func(*embedder)

// WithDimensions asks for shorter vectors.
func WithDimensions(n int) Option { return func(e *embedder) { e.dimensions = int32(n) } }

type embedder struct {
	models     *genai.Models
	name       string
	dimensions int32
}

func (e *embedder) ID() string {
	if e.dimensions > 0 {
		return fmt.Sprintf("gemini:%s in %d dimensions", e.name, e.dimensions)
	}
	return "gemini:" + e.name
}

func (e *embedder) Embed(ctx context.Context, purpose selector.Purpose, texts []string) ([][]float32, error) {
	config := &genai.EmbedContentConfig{TaskType: "RETRIEVAL_DOCUMENT"}
	if purpose == selector.ForQuery {
		config.TaskType = "RETRIEVAL_QUERY"
	}
	if e.dimensions > 0 {
		config.OutputDimensionality = new(e.dimensions)
	}
	contents := make([]*genai.Content, len(texts))
	for i, text := range texts {
		contents[i] = genai.NewContentFromText(text, genai.RoleUser)
	}
	reply, err := e.models.EmbedContent(ctx, e.name, contents, config)
	if refusal, ok := errors.AsType[genai.APIError](err); ok {
		// The error goes into an event, and the server's own words may quote the key.
		return nil, fmt.Errorf("%s: HTTP %d %s", e.ID(), refusal.Code, refusal.Status)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", e.ID(), err)
	}
	vectors := make([][]float32, len(reply.Embeddings))
	for i, embedding := range reply.Embeddings {
		if embedding != nil {
			vectors[i] = embedding.Values
		}
	}
	return vectors, nil
}
