package tool

import (
	"context"
	"iter"
	"sync"

	"github.com/agentica-go/agentica/ir"
)

// Lasting returns the context for a call that returns an iterator, which goes
// on working after the call. It has ctx's values, and ends when the iterator is
// released or a step of it is given up.
func Lasting(ctx context.Context) context.Context {
	l := &lasting{}
	l.Context, l.cancel = context.WithCancel(context.WithoutCancel(ctx))
	if r := runningOf(ctx); r.Context != nil {
		r.lasting = l
		l.detach = context.AfterFunc(ctx, l.cancel) // unless an iterator takes it over
	}
	return l
}

type lasting struct {
	context.Context
	cancel context.CancelFunc
	detach func() bool
}

// EncodeSeq writes a handle for seq. Its class is "Iterator", whose method next
// returns a list of the next value, or an empty list at the end.
func EncodeSeq[T any](e *Encoder, seq iter.Seq[T], encode func(*Encoder, *T)) {
	EncodeSeqErr(e, func(yield func(T, error) bool) {
		if seq != nil {
			seq(func(v T) bool { return yield(v, nil) })
		}
	}, encode)
}

// A Pair is what an [iter.Seq2] yields.
type Pair[K, V any] struct {
	Key   K
	Value V
}

// EncodeSeq2 is [EncodeSeq] for pairs.
func EncodeSeq2[K, V any](e *Encoder, seq iter.Seq2[K, V], encode func(*Encoder, *Pair[K, V])) {
	EncodeSeq(e, func(yield func(Pair[K, V]) bool) {
		if seq != nil {
			seq(func(k K, v V) bool { return yield(Pair[K, V]{k, v}) })
		}
	}, encode)
}

// EncodeSeqErr is [EncodeSeq] for a sequence that can fail.
func EncodeSeqErr[T any](e *Encoder, seq iter.Seq2[T, error], encode func(*Encoder, *T)) {
	if seq == nil {
		seq = func(func(T, error) bool) {}
	}
	it := &iterator[T]{seq: seq, encode: encode, cancel: func() {}}
	if e.lasting != nil {
		e.lasting.detach()
		it.cancel = e.lasting.cancel
	}
	// Stepping needs no approval of its own: the call that made the iterator had it.
	step := New(Info{Name: ir.IteratorClass + ".next", Effect: ReadOnly}, NoArguments, it.step)
	e.handle(Object{Class{Name: ir.IteratorClass, Members: func(any) Set { return Set{step} }}, it}, it.release)
}

type iterator[T any] struct {
	seq    iter.Seq2[T, error]
	encode func(*Encoder, *T)
	cancel func()

	mu       sync.Mutex // next and stop must take turns
	next     func() (T, error, bool)
	stop     func()
	released bool
}

func (it *iterator[T]) step(ctx context.Context, _ *struct{}) (any, error) {
	defer context.AfterFunc(ctx, it.cancel)()
	it.mu.Lock()
	defer it.mu.Unlock()
	if it.released {
		return []any{}, nil
	}
	if it.next == nil {
		it.next, it.stop = iter.Pull2(it.seq)
	}
	v, err, ok := it.next()
	if err != nil || !ok {
		return []any{}, err
	}
	return Encoded(func(e *Encoder) {
		e.Open('[')
		it.encode(e, &v)
		e.Close(']')
	}), nil
}

func (it *iterator[T]) release() {
	it.cancel()
	stop := func() {
		defer it.mu.Unlock()
		defer func() { _ = recover() }() // nobody is left to tell of a panic in the clean-up
		if it.released = true; it.stop != nil {
			it.stop()
		}
	}
	if it.mu.TryLock() {
		stop()
		return
	}
	go func() { // a step that ignores its context must not hold up the session's end
		it.mu.Lock()
		stop()
	}()
}
