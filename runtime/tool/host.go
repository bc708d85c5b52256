package tool

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
)

// A Resolver supplies a host-only value for one call.
type Resolver func(ctx context.Context) (any, error)

// ErrNoHostValue reports a host-only field that nobody fills.
var ErrNoHostValue = errors.New("nobody supplies it: use tool.WithHost or a Resolver")

type hostKey string

// WithHost returns a context under which host-only fields of that name take value.
func WithHost(ctx context.Context, name string, value any) context.Context {
	return context.WithValue(ctx, hostKey(name), value)
}

// running is the context of one call.
type running struct {
	context.Context
	call      *Call
	resolvers map[string]Resolver
	lasting   *lasting

	mu     sync.Mutex
	values map[string]any // the host-only values handed out so far
}

type runningKey struct{}

func (r *running) Value(key any) any {
	if key == (runningKey{}) {
		return r
	}
	return r.Context.Value(key)
}

func runningOf(ctx context.Context) *running {
	if r, ok := ctx.Value(runningKey{}).(*running); ok {
		return r
	}
	return &running{call: &Call{}}
}

// CallID returns the id of the call that ctx belongs to. It stays the same if
// the call is resumed, so it serves as an idempotency key.
func CallID(ctx context.Context) string { return runningOf(ctx).call.id }

// HostValue returns the host-only value of that name. Generated code fills
// fields with it, and a [Raw] tool can call it. The model never sees its error.
func HostValue(ctx context.Context, name string) (any, error) {
	r := runningOf(ctx)
	r.mu.Lock()
	v, ok := r.values[name]
	r.mu.Unlock()
	if ok {
		return v, nil
	}
	var err error
	if v = ctx.Value(hostKey(name)); v == nil && r.resolvers[name] != nil {
		v, err = r.resolvers[name](ctx)
	}
	if err == nil && v == nil {
		err = ErrNoHostValue
	}
	if err != nil {
		return nil, Internal(fmt.Errorf("host-only value %q: %w", name, err))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.values == nil {
		r.values = map[string]any{}
	}
	r.values[name] = v
	return v, nil
}

// redact takes the host-only values of ctx's call out of an error's text.
func redact(ctx context.Context, text string) string {
	const shortest = 4 // a shorter value would match by chance
	r := runningOf(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, v := range r.values {
		if value := reflect.Indirect(reflect.ValueOf(v)); value.IsValid() {
			if secret := fmt.Sprint(value); len(secret) >= shortest {
				text = strings.ReplaceAll(text, secret, "[hidden]")
			}
		}
	}
	return text
}
