package sandbox_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/agentica-go/agentica/sandbox"
	"github.com/agentica-go/agentica/sandbox/sandboxtest"
)

// shared has the default limits. It is nil if there is no interpreter.
var shared *sandbox.Sandbox

func TestMain(m *testing.M) {
	flag.Parse()
	_, err := sandboxtest.Fetch(context.Background())
	if err != nil {
		fmt.Println("skipping the examples:", err) // They cannot skip themselves.
		err = flag.Set("test.skip", "^Example")
	} else {
		shared, err = sandbox.New(context.Background(), sandbox.Config{})
	}
	if err != nil {
		log.Fatal(err)
	}
	status := m.Run()
	if shared != nil {
		shared.Close()
	}
	if err := goleak.Find(goleak.IgnoreAnyFunction("os/signal.loop")); status == 0 && err != nil {
		log.Fatal(err)
	}
	os.Exit(status)
}

type funcs = map[string]sandbox.Func

// A session is a sandbox.Session with a test to fail.
type session struct {
	*sandbox.Session
	t testing.TB
}

func open(t testing.TB, options sandbox.Options) session {
	t.Helper()
	if shared == nil {
		sandboxtest.Interpreter(t)
	}
	return openIn(t, shared, options)
}

func openIn(t testing.TB, box *sandbox.Sandbox, options sandbox.Options) session {
	t.Helper()
	s, err := box.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return session{s, t}
}

func (s session) ok(code string) sandbox.Result {
	s.t.Helper()
	result, err := s.Run(s.t.Context(), code)
	if err != nil {
		s.t.Fatalf("%s\n%v\n%s%s", code, err, result.Stderr, result.Traceback)
	}
	return result
}

// gives checks what the script prints, followed by the repr of its value.
func (s session) gives(code, want string) {
	s.t.Helper()
	if r := s.ok(code); strings.TrimSpace(r.Stdout+r.Repr) != want || r.Stderr != "" {
		s.t.Errorf("%s\ngave %q, want %q\n%s", code, r.Stdout+r.Repr, want, r.Stderr)
	}
}

// raises checks for an exception of a type, with a message that holds text.
func (s session) raises(code, typ, text string) sandbox.Result {
	s.t.Helper()
	result, err := s.Run(s.t.Context(), code)
	if e, ok := errors.AsType[*sandbox.Exception](err); !ok || e.Type != typ || !strings.Contains(e.Message, text) {
		s.t.Errorf("%s\nended with %v, want %s with %q\n%s", code, err, typ, text, result.Traceback)
	}
	return result
}

// echo returns its first argument untouched.
func echo(_ context.Context, call *sandbox.Call) (any, error) {
	var value json.RawMessage
	return &value, call.Bind(sandbox.Required("value", &value))
}
