// Package selector picks the few tools that a message needs from a catalogue of
// thousands.
//
// [Lexical] is the default, and needs no set-up, network or model. [Hybrid] adds
// embeddings to it, and [ByModel] has a model choose. This package links no SDK
// or driver: those are in openaiembed, geminiembed and pgvector.
package selector

import (
	"context"

	"github.com/agentica-go/agentica/runtime/model"
)

// DefaultLimit is the length of a shortlist when [Query.Limit] is not set.
const DefaultLimit = 10

// A Selector is a way of searching catalogues. It is safe for concurrent use.
type Selector interface {
	// Index prepares a catalogue for search. Names must be unique, and the index
	// may keep the slice. When the catalogue changes, index it again.
	Index(ctx context.Context, tools []Tool) (Index, error)
}

// An Index searches one catalogue. It is safe for concurrent use.
type Index interface {
	// Search returns the tools that best serve the query. A failure that leaves a
	// usable answer is not an error: see [Result.Degraded].
	Search(ctx context.Context, q Query) (Result, error)
}

// A Tool is what a selector knows of a tool.
type Tool struct {
	Name        string
	Description string
	Tags        []string
	// Schema is the JSON Schema of the arguments, as text. It may be empty.
	Schema string
}

// A Query asks for tools.
type Query struct {
	// Text is the user's message, or the words that a model searches for.
	Text string
	// Earlier holds what the user and the assistant said before, oldest first, and
	// Used the names of the tools called so far, likewise. They tell what "close
	// it" refers to. Only the last few of each count.
	Earlier []string
	Used    []string
	// Limit is the most names to return. Zero means [DefaultLimit].
	Limit int
	// Allow hides each tool for which it returns false: that tool is not returned,
	// takes no place in the shortlist and is shown to no model. Nil allows all.
	// It is called on the goroutine that called Search.
	Allow func(name string) bool
}

func (q *Query) limit() int {
	if q.Limit <= 0 {
		return DefaultLimit
	}
	return q.Limit
}

func (q *Query) allows(name string) bool { return q.Allow == nil || q.Allow(name) }

// A Result is a shortlist.
type Result struct {
	// Names holds the tools found, best first. It is empty if nothing matches.
	Names []string
	// Degraded, unless nil, says why a service could not be used, so that Names
	// comes from lexical search alone.
	Degraded error
	// Usage counts the tokens that a language model spent on the search.
	Usage model.Usage
}
