package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/agentica-go/agentica/sandbox/internal/wire"
)

// A replay is a guest that sends a fixed stream, whatever it is told.
type replay struct {
	guest
	stream []byte
	t      *testing.T
}

func (g replay) exchange(_ wire.Frame, handle wire.Handler) error {
	return (&wire.Reader{Limit: 1000}).Feed(g.stream, func(f wire.Frame) error {
		answer, err := handle(f)
		due := f.Kind == wire.Call || f.Kind == wire.Wait || f.Kind == wire.Sleep
		if err == nil && due != (answer.Kind != 0) || len(answer.Body) > 0 && !json.Valid(answer.Body) {
			g.t.Errorf("%v was answered with %v", f, answer)
		}
		return err
	})
}

func (replay) interrupt()            {}
func (replay) kill()                 {}
func (replay) grace() time.Duration  { return grace }
func (replay) artifacts() []Artifact { return nil }
func (replay) close()                {}

func FuzzGuestFrames(f *testing.F) {
	var honest []byte
	for _, frame := range []wire.Frame{
		{Kind: wire.Call, Body: []byte("f\n[1]\n{}")},
		{Kind: wire.Start, ID: 1, Body: []byte("f\n[]\n{\"x\":\"é\"}")},
		{Kind: wire.Cancel, ID: 1},
		{Kind: wire.Wait},
		{Kind: wire.Sleep, Body: []byte("0.0")},
		{Kind: wire.Stdout, Body: bytes.Repeat([]byte("é"), 40)},
		{Kind: wire.Done, Body: []byte("{\"repr\":\"1\"}\n1")},
	} {
		honest = frame.Append(honest)
		f.Add(honest)
		f.Add(frame.Append(frame.Append(frame.Append(nil))))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		limits, _ := Limits{Time: 20 * time.Millisecond, Output: 11, Calls: 5, ParallelCalls: 2, Message: 50}.withDefaults()
		s := newSession(limits, Options{Fallback: func(_ context.Context, call *Call) (x any, err error) {
			if !json.Valid(call.Args) || !json.Valid(call.Kwargs) {
				t.Errorf("a function got %q and %q", call.Args, call.Kwargs)
			}
			err = call.Bind(Required("x", &x))
			return x, err
		}})
		s.guest = replay{stream: stream, t: t}
		defer s.Close()
		r, err := s.Run(t.Context(), "")
		if errors.Is(err, wire.ErrViolation) != (s.Err() != nil) {
			t.Errorf("the run gave %v, and the session is %v", err, s.Err())
		}
		if !utf8.ValidString(r.Stdout+r.Stderr+r.Repr) || len(r.Stdout) > 70 || r.Value != nil && !json.Valid(r.Value) {
			t.Errorf("got %+v", r)
		}
	})
}

// Bind splits and decodes by hand what encoding/json would.
func FuzzBind(f *testing.F) {
	f.Add(`"a\"],"`, `{"k": [1, {"l": ":"}]}`, ` -0 `)
	f.Add(`"é\u00e9"`, `[]`, `1e3`)
	f.Fuzz(func(t *testing.T, s, v, n string) {
		type args struct {
			s string
			v json.RawMessage
			n int
		}
		var got, want args
		call := Call{Args: []byte("[" + s + "]"), Kwargs: []byte(`{"v":` + v + `,"\u006e":` + n + "}")}
		err := call.Bind(Required("s", &got.s), Required("n", &got.n), Required("v", &got.v))
		if !json.Valid([]byte(s)) || !json.Valid([]byte(v)) || !json.Valid([]byte(n)) || bytes.Contains([]byte(s+n), []byte("null")) {
			return
		}
		wantErr := errors.Join(json.Unmarshal([]byte(s), &want.s), json.Unmarshal([]byte(v), &want.v), json.Unmarshal([]byte(n), &want.n))
		if (err == nil) != (wantErr == nil) || err == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, %v; want %v, %v", got, err, want, wantErr)
		}
	})
}
