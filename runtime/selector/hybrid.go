package selector

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// An Embedder turns texts into vectors. The packages openaiembed and geminiembed
// implement it. It is safe for concurrent use.
type Embedder interface {
	// ID names the model and each setting that changes its vectors. Vectors are
	// cached under it.
	ID() string
	// Embed returns one vector for each text, in order. It gets at most 32 texts,
	// none of them empty.
	Embed(ctx context.Context, purpose Purpose, texts []string) ([][]float32, error)
}

// Purpose tells an [Embedder] which side of a search its texts are on.
type Purpose int

// The purposes of an embedding.
const (
	ForTools Purpose = iota
	ForQuery
)

// Hybrid returns a selector that adds search by meaning to [Lexical].
//
// Indexing embeds the tools that the store lacks, and each search makes one
// request to embed the query. If either fails, searches answer from the lexical
// index and say so in [Result.Degraded], until the embeddings work again.
func Hybrid(e Embedder, opts ...HybridOption) Selector {
	h := &hybrid{embedder: e, store: &memoryStore{}, timeout: 5 * time.Second}
	for _, opt := range opts {
		opt(h)
	}
	return h
}

// A HybridOption configures [Hybrid].
type HybridOption func(*hybrid)

// WithStore keeps the tools' vectors in s. By default they are kept in memory.
func WithStore(s Store) HybridOption { return func(h *hybrid) { h.store = s } }

// WithTimeout sets how long a search waits for the embedder, and again for the
// store. The default is 5 seconds. A batch of tools gets six times as long.
func WithTimeout(d time.Duration) HybridOption { return func(h *hybrid) { h.timeout = d } }

const (
	batchSize     = 32 // the smallest limit among the common servers
	batchTimeouts = 6
	concurrency   = 4 // requests to a service at one time

	// Small embedding models take a few hundred tokens, and some servers refuse more.
	maxEmbedded = 900 // bytes

	// After this many failures in a row, searches stop waiting on the service for a while.
	maxFailures = 3
	pause       = 30 * time.Second
)

type hybrid struct {
	embedder Embedder
	store    Store
	timeout  time.Duration
}

type hybridIndex struct {
	*hybrid
	lexical *lexicalIndex
	keys    []Key // by tool

	filled, filling atomic.Bool
	outage          atomic.Pointer[outage] // nil while all is well
}

type outage struct {
	err      error
	failures int
	latest   time.Time
}

func (h *hybrid) Index(ctx context.Context, tools []Tool) (Index, error) {
	lexical, err := newLexicalIndex(tools)
	if err != nil {
		return nil, err
	}
	ix := &hybridIndex{hybrid: h, lexical: lexical, keys: make([]Key, len(tools))}
	id := h.embedder.ID()
	for i := range tools {
		sum := sha256.Sum256([]byte(id + "\x00" + embeddedText(&tools[i])))
		ix.keys[i] = Key(sum[:])
	}
	// The first search tries again, and reports what is still wrong.
	if err := ix.fill(ctx); err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return ix, nil
}

// embeddedText returns the text that stands for a tool.
func embeddedText(t *Tool) string {
	const maxDescription, maxParams = 400, 12
	spaced := func(name string) string { return strings.ToLower(strings.Join(slices.Collect(words(name)), " ")) }
	var params []string
	new(reader).read(t, func(f field, name string) {
		if f == fieldParams && len(params) < maxParams {
			params = append(params, spaced(name))
		}
	})
	text := spaced(t.Name) + ": " + head(t.Description, maxDescription)
	if len(params) > 0 {
		text += " Parameters: " + strings.Join(params, ", ")
	}
	return head(text, maxEmbedded)
}

// fill gives the store a vector for every tool. What it has stored survives a failure.
func (ix *hybridIndex) fill(ctx context.Context) error {
	if !ix.filling.CompareAndSwap(false, true) {
		return errors.New("the tools are still being embedded")
	}
	defer ix.filling.Store(false)
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(concurrency)
	for start := 0; start < len(ix.keys); start += batchSize {
		g.Go(func() error { return ix.fillBatch(ctx, start) })
	}
	err := g.Wait()
	ix.filled.Store(err == nil)
	return err
}

func (ix *hybridIndex) fillBatch(ctx context.Context, start int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, batchTimeouts*ix.timeout)
	defer cancel()
	keys := ix.keys[start:min(start+batchSize, len(ix.keys))]
	return ix.store.Fill(ctx, keys, func(missing []int) ([][]float32, error) {
		texts := make([]string, len(missing))
		for i, at := range missing {
			texts[i] = embeddedText(&ix.lexical.tools[start+at])
		}
		return ix.embed(ctx, ForTools, texts)
	})
}

// embed returns vectors of length 1, having checked that they are fit to be stored.
func (h *hybrid) embed(ctx context.Context, purpose Purpose, texts []string) ([][]float32, error) {
	vectors, err := h.embedder.Embed(ctx, purpose, texts)
	if err != nil {
		return nil, err
	}
	if len(vectors) != len(texts) {
		return nil, fmt.Errorf("%s returned %d vectors for %d texts", h.embedder.ID(), len(vectors), len(texts))
	}
	units := make([][]float32, len(vectors))
	for i, v := range vectors {
		length := sqrt(dot(v, v))
		if !(length > 0) || math.IsInf(float64(length), 0) || len(v) != len(vectors[0]) {
			return nil, fmt.Errorf("%s returned a vector that is empty, zero, not finite or of another size", h.embedder.ID())
		}
		units[i] = make([]float32, len(v))
		for j := range v {
			units[i][j] = v[j] / length
		}
	}
	return units, nil
}

func (ix *hybridIndex) Search(ctx context.Context, q Query) (Result, error) {
	s := ix.lexical.newSheet()
	defer ix.lexical.sheets.Put(s)
	scores := s.score(&q)

	var degraded error
	if o := ix.outage.Load(); o != nil && o.failures >= maxFailures && time.Since(o.latest) < pause {
		degraded = o.err
	} else if err := ix.addMeaning(ctx, &q, scores); err == nil {
		ix.outage.Store(nil)
	} else if ctx.Err() != nil {
		return Result{}, ctx.Err()
	} else {
		degraded = fmt.Errorf("selector: searched without embeddings: %w", err)
		next := &outage{degraded, 1, time.Now()}
		if o := ix.outage.Load(); o != nil {
			next.failures += o.failures
		}
		ix.outage.Store(next)
	}
	return Result{Names: ix.lexical.shortlist(&q, scores), Degraded: degraded}, nil
}

// addMeaning averages lexical scores with those of the embeddings. If it fails, they are unchanged.
func (ix *hybridIndex) addMeaning(ctx context.Context, q *Query, scores []float32) error {
	var allowed []int
	var keys []Key
	for tool, key := range ix.keys {
		if q.allows(ix.lexical.tools[tool].Name) {
			allowed, keys = append(allowed, tool), append(keys, key)
		}
	}
	texts := queryTexts(q)
	if len(texts) == 0 || len(keys) == 0 {
		return nil
	}
	rows, err := ix.compare(ctx, keys, texts)
	if err != nil {
		return err
	}
	for _, row := range rows {
		stretch(row)
	}
	for i, tool := range allowed {
		meaning := rows[0][i]
		if len(rows) > 1 {
			clause := rows[1][i]
			for _, row := range rows[2:] {
				clause = max(clause, row[i])
			}
			meaning = (meaning + clause) / 2
		}
		scores[tool] = (scores[tool] + meaning) / 2
	}
	return nil
}

// compare returns each text's similarity to each key's tool.
func (ix *hybridIndex) compare(ctx context.Context, keys []Key, texts []string) ([][]float32, error) {
	bounded, cancel := context.WithTimeout(ctx, ix.timeout)
	defer cancel()
	vectors, err := ix.embed(bounded, ForQuery, texts)
	if err != nil {
		return nil, err
	}
	// Only now, with the embedder known to answer, is the longer wait worth it.
	if !ix.filled.Load() {
		if err := ix.fill(ctx); err != nil {
			return nil, err
		}
	}
	bounded, cancel = context.WithTimeout(ctx, ix.timeout)
	defer cancel()
	rows, err := ix.store.Compare(bounded, keys, vectors)
	if errors.Is(err, ErrNoVector) {
		ix.filled.Store(false)
	}
	return rows, err
}

// queryTexts returns the message, followed by its clauses if it has several.
func queryTexts(q *Query) []string {
	parts := split(q.Text)
	if len(parts) == 0 {
		return nil
	}
	whole := ends(q.Text, maxEmbedded)
	if contextWeight(q) == 1 {
		whole = ends(q.Text, maxEmbedded/2)
		for _, text := range slices.Backward(last(q.Earlier, 2)) {
			whole = ends(text, maxEmbedded/4) + "\n" + whole
		}
	}
	texts := []string{whole}
	if len(parts) > 1 {
		for _, part := range parts {
			texts = append(texts, ends(part, maxEmbedded))
		}
	}
	return texts
}

// stretch maps the mean similarity to 0 and the highest to 1, since each model
// uses a range of its own.
func stretch(row []float32) {
	var mean float32
	for _, x := range row {
		mean += x / float32(len(row))
	}
	for i := range row {
		row[i] -= mean
	}
	normalise(row)
}
