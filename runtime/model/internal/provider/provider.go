// Package provider is what the vendors' packages share: lowered tools, a history
// that any vendor accepts, the last touches to a reply, and errors and retries.
package provider

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/agentica-go/agentica/runtime/dialect"
	"github.com/agentica-go/agentica/runtime/model"
)

// MaxReplyBytes stops a server that never ends its reply. It is several times
// what the largest token cap gives, framing included.
const MaxReplyBytes = 256 << 20

// ErrBrokenOff is for a stream that ends before its closing event.
var ErrBrokenOff = errors.New("the reply broke off")

// Base is the part of a provider that does not depend on its vendor.
type Base struct {
	Model  model.Info
	Target dialect.Target
	Retry  model.Retry
	// Accepts reports whether the vendor takes an image, audio or file part.
	Accepts func(model.Kind, *model.Media) bool

	schemas schemaCache
}

// Info implements [model.Model].
func (b *Base) Info() model.Info { return b.Model }

// A Sink takes a reply while it arrives.
type Sink struct {
	stream  func(model.Delta)
	started bool
	bytes   int
}

// Emit passes a piece of the reply to the caller.
func (s *Sink) Emit(kind model.DeltaKind, text string) {
	if s.stream != nil && text != "" {
		s.started = true
		s.stream(model.Delta{Kind: kind, Text: text})
	}
}

// Count records that n more bytes have arrived, and fails if that is too many.
func (s *Sink) Count(n int) error {
	if s.bytes += n; s.bytes > MaxReplyBytes {
		return &model.Error{Kind: model.ErrUnavailable, Message: "the reply is longer than 256 MiB"}
	}
	return nil
}

// Send calls attempt until it gives a reply or retrying is pointless. An attempt
// reports a vendor's refusal as a [*Failure], and leaves calls as the model wrote them.
func (b *Base) Send(ctx context.Context, p *Prompt, stream func(model.Delta), attempt func(*Sink) (*model.Response, error)) (*model.Response, error) {
	attempts := cmp.Or(b.Retry.Attempts, 4)
	backoff := cmp.Or(max(b.Retry.Wait, 0), 500*time.Millisecond)
	maxWait := cmp.Or(max(b.Retry.MaxWait, 0), time.Minute)

	for n := 1; ; n++ {
		sink := &Sink{stream: stream}
		resp, err := attempt(sink)
		if err == nil {
			p.finish(resp)
			return resp, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}

		failure, transient := classify(err)
		failure.Model = p.origin
		backoff = min(backoff, maxWait)
		wait := cmp.Or(failure.RetryAfter, backoff-rand.N(backoff/4+1))
		deadline, bounded := ctx.Deadline()
		if !transient || n >= attempts || wait > maxWait || bounded && time.Until(deadline) < wait {
			return nil, failure
		}
		if sink.started {
			stream(model.Delta{Kind: model.DeltaReset})
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(wait):
		}
		backoff *= 2
	}
}
