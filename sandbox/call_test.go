package sandbox_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/agentica-go/agentica/sandbox"
	"github.com/agentica-go/agentica/sandbox/sandboxtest"
)

func TestValuesSurvive(t *testing.T) {
	s := open(t, sandbox.Options{Funcs: funcs{"echo": echo}, AsyncFuncs: funcs{"later": echo}})
	s.gives(`
values = [True, 0, -2**63, 2**64 + 1, -7**9000, 0.1, 1e300, -0.0, 5.0, "", "\0\n\\\"<&>\u2028", "é😀\U0010ffff",
          "lone \ud800", b"", bytes(range(256)), {"a": [{"b": b"\xff"}, None]}, {"$bytes": "not base64"}, '{"$bytes":""}',
          "x" * 3_000_000, *("y" * n for n in range(470, 520))]
[v for v in values if not repr(v) == repr(echo(v)) == repr(echo(value=v)) == repr(await later(v))]`, "[]")
	s.gives(`
import dataclasses, datetime, decimal, enum
@dataclasses.dataclass
class P: x: tuple
echo([P((1,)), {3}, datetime.date(2027, 1, 2), decimal.Decimal("1.10"), enum.Enum("E", {"A": "a"}).A, range(2)])`,
		"[{'x': [1]}, [3], '2027-01-02', '1.10', 'a', [0, 1]]")
	s.raises("echo(len)", "TypeError", "cannot be passed to the host")
	s.raises("echo(float('inf'))", "ValueError", "Out of range")
	s.raises("l = []; l.append(l); echo(l)", "RecursionError", "")
}

func TestBind(t *testing.T) {
	s := open(t, sandbox.Options{Funcs: funcs{"f": func(_ context.Context, call *sandbox.Call) (any, error) {
		var name string
		var data sandbox.Bytes
		var huge big.Int
		var anything any
		n := 5
		err := call.Bind(sandbox.Required("name", &name), sandbox.Optional("n", &n), sandbox.Optional("data", &data),
			sandbox.Optional("huge", &huge), sandbox.Optional("anything", &anything))
		return []any{name, n, data, &huge, anything}, err
	}}})
	s.gives("f('a')", "['a', 5, b'', 0, None]")
	s.gives("f('a,\"]', None, b'\\0', anything={'k': [2**53 + 1]}, huge=10**30)",
		`['a,"]', 5, b'\x00', 1000000000000000000000000000000, {'k': [9007199254740993]}]`)
	for code, want := range map[string]string{
		"f()":                 "f() missing required argument 'name'",
		"f(title='a')":        "unexpected keyword argument 'title'",
		"f('a', name='b')":    "multiple values for argument 'name'",
		"f(1, 2, 3, 4, 5, 6)": "at most 5 positional arguments but 6",
		"f(None)":             "'name': must not be None",
		"f('a', 1.5)":         "argument 'n'",
		"f('a', 2**64)":       "argument 'n'",
		"f('a', data='text')": "must be bytes",
	} {
		s.raises(code, "TypeError", want)
	}
}

func TestHostErrors(t *testing.T) {
	fail := func(err error) sandbox.Func {
		return func(context.Context, *sandbox.Call) (any, error) { return nil, err }
	}
	s := open(t, sandbox.Options{
		Funcs: funcs{
			"plain":    fail(errors.New("disk on fire")),
			"builtin":  fail(fmt.Errorf("wrapped: %w", &sandbox.Exception{Type: "KeyError", Message: "k"})),
			"own":      fail(&sandbox.Exception{Type: "Denied", Message: "no", Data: map[string]int{"status": 403}}),
			"unknown":  fail(&sandbox.Exception{Type: "SystemExit", Message: "only a name"}),
			"channel":  func(context.Context, *sandbox.Call) (any, error) { return make(chan int), nil },
			"panicked": func(context.Context, *sandbox.Call) (any, error) { panic("oops") },
		},
		Prelude: "from agentica import host\nclass Denied(PermissionError): pass\nhost.exceptions['Denied'] = Denied",
	})
	s.raises("plain()", "HostError", "disk on fire")
	s.gives("try: builtin()\nexcept KeyError as e: print(repr(e))", "KeyError('k')")
	s.gives("try: own()\nexcept Denied as e: print(e, e.data)", "no {'status': 403}")
	s.gives("try: unknown()\nexcept HostError as e: print(e)", "only a name")
	s.raises("channel()", "HostError", "cannot be passed to Python")
	s.raises("host.function('nope')()", "NameError", "nope")

	_, err := s.Run(t.Context(), "kept = 1\ntry: panicked()\nexcept BaseException: kept = 2")
	if err == nil || !strings.Contains(err.Error(), "panicked: oops") || strings.Contains(err.Error(), "goroutine") {
		t.Errorf("a panic gave %v", err)
	}
	s.gives("kept", "1")
}

// What a layer on top needs: one function for all names, and its own types.
func TestFallbackAndClient(t *testing.T) {
	type key struct{}
	s := open(t, sandbox.Options{
		Fallback: func(ctx context.Context, call *sandbox.Call) (any, error) {
			return map[string]any{"name": call.Name, "args": call.Args, "kwargs": call.Kwargs, "user": ctx.Value(key{})}, nil
		},
		Prelude: `
import types
from agentica import host
client = host.Client(default=lambda v: "handle", object_hook=lambda d: types.SimpleNamespace(**d))
get = client.function("db.get")`,
	})
	r, err := s.Run(context.WithValue(t.Context(), key{}, "ann"), "r = get(object(), n=1)\nr.name, r.args, r.kwargs.n, r.user")
	if want := "('db.get', ['handle'], 1, 'ann')"; err != nil || r.Repr != want {
		t.Errorf("got %s, %v; want %s", r.Repr, err, want)
	}
}

func TestCallsOverlapAndFinishOutOfOrder(t *testing.T) {
	// Each call returns only after the script has seen the next one's result.
	turns := []chan struct{}{make(chan struct{}), make(chan struct{}), make(chan struct{}), make(chan struct{})}
	close(turns[3])
	step := func(do func(n int)) sandbox.Func {
		return func(_ context.Context, call *sandbox.Call) (any, error) {
			var n int
			err := call.Bind(sandbox.Required("n", &n))
			do(n)
			return n, err
		}
	}
	open(t, sandbox.Options{
		AsyncFuncs: funcs{"wait": step(func(n int) { <-turns[n+1] })},
		Funcs:      funcs{"seen": step(func(n int) { close(turns[n]) })},
	}).gives(`
import asyncio
order = []
async def one(n):
    order.append(seen(await wait(n)))
    return n
await asyncio.gather(*map(one, range(3))), order`, "([0, 1, 2], [2, 1, 0])")
}

func TestErrorsInGatheredCalls(t *testing.T) {
	open(t, sandbox.Options{AsyncFuncs: funcs{"price": func(_ context.Context, call *sandbox.Call) (any, error) {
		if string(call.Args) != `["A1"]` {
			return nil, errors.New("no such product")
		}
		return 10, nil
	}}}).gives(`import asyncio

async def quote(sku):
    try:
        return await price(sku)
    except Exception:
        return -1

await asyncio.gather(quote("X"), quote("A1"), quote("Y"))
`, "[-1, 10, -1]")
}

func TestScriptCancelsCall(t *testing.T) {
	cancelled := make(chan struct{})
	open(t, sandbox.Options{
		AsyncFuncs: funcs{"slow": func(ctx context.Context, _ *sandbox.Call) (any, error) {
			<-ctx.Done()
			close(cancelled)
			return nil, ctx.Err()
		}},
		Funcs: funcs{"noticed": func(context.Context, *sandbox.Call) (any, error) { <-cancelled; return true, nil }},
	}).gives("import asyncio\ntry: await asyncio.wait_for(slow(), 0.2)\nexcept TimeoutError: print(noticed())\nawait asyncio.sleep(0.01)", "True")
}

func TestEndCannotBeCaught(t *testing.T) {
	var calls atomic.Int32
	finalAnswer := func(_ context.Context, call *sandbox.Call) (any, error) {
		calls.Add(1)
		var answer string
		return nil, errors.Join(call.Bind(sandbox.Required("answer", &answer)), sandbox.End(answer))
	}
	s := open(t, sandbox.Options{Funcs: funcs{"final_answer": finalAnswer}, AsyncFuncs: funcs{"final_async": finalAnswer}})
	s.ok(`
import asyncio, contextlib
ran = False
async def bystander():
    global ran
    try: await asyncio.sleep(60)
    finally:
        ran = True
        final_answer("bystander")
async def main(): await asyncio.gather(bystander(), bystander(), bystander(), final_async("ready"), return_exceptions=True)`)
	for _, code := range []string{
		"try:\n    final_answer(\"ready\")\nexcept Exception:\n    final_answer(\"fallback\")\n",
		"try: final_answer('ready')\nexcept: ran = True",
		"try: final_answer('ready')\nfinally: ran = True",
		"while True:\n    try: final_answer('ready')\n    except BaseException: print('caught')",
		"with contextlib.suppress(BaseException):\n    final_answer('ready')\nran = True",
		"with contextlib.suppress(BaseException): final_answer('ready')\nprint('caught')",
		"def f():\n    try: final_answer('ready')\n    finally: return\nf()\nran = True",
		"exec('try: final_answer(\"ready\")\\nexcept BaseException: ran = True')",
		"try: await final_async('ready')\nexcept BaseException: ran = True",
		"await main()\nran = True",
		"asyncio.run(main())\nran = True",
	} {
		calls.Store(0)
		if r := s.ok(code); !r.Ended || r.EndValue != "ready" || r.Stdout+r.Traceback != "" {
			t.Errorf("%s\ngave %+v", code, r)
		}
		s.gives("import gc, sys; gc.collect(); await asyncio.sleep(0.001); ran, sys.exception()", "(False, None)")
		if calls.Load() != 1 {
			t.Errorf("%s\nmade %d calls", code, calls.Load())
		}
	}

	r := s.ok("with open('notes', 'w') as f:\n    f.write('kept')\n    final_answer('ready')")
	if len(r.Artifacts) != 1 || string(r.Artifacts[0].Data) != "kept" {
		t.Errorf("artifacts are %v", r.Artifacts)
	}
	s.gives("f.closed", "True")
}

func TestStopClock(t *testing.T) {
	ask := func(ctx context.Context, call *sandbox.Call) (any, error) {
		defer call.StopClock()()
		var seconds float64
		err := call.Bind(sandbox.Required("seconds", &seconds))
		select {
		case <-time.After(time.Duration(seconds * float64(time.Second))):
		case <-ctx.Done():
		}
		return "yes", err
	}
	s := open(t, sandbox.Options{Funcs: funcs{"ask": ask}, AsyncFuncs: funcs{"ask_async": ask}, Prelude: "import asyncio"})
	for code, want := range map[string]error{
		"ask(0.5)":                    nil,
		"await ask_async(0.5)":        nil,
		"ask(0.01)\nwhile True: pass": sandbox.ErrTimeout,
		"asyncio.create_task(ask_async(600))\nawait asyncio.sleep(0.01)\nwhile True: pass": sandbox.ErrTimeout,
	} {
		if _, err := s.RunScript(t.Context(), sandbox.Script{Code: code, Timeout: 300 * time.Millisecond}); !errors.Is(err, want) {
			t.Errorf("%s\ngave %v, want %v", code, err, want)
		}
	}
}

func TestCallLimits(t *testing.T) {
	var mu sync.Mutex
	var calls, now, most int
	box := sandboxtest.New(t, sandbox.Config{Limits: sandbox.Limits{Calls: 40, ParallelCalls: 4, Message: 1000}})
	s := openIn(t, box, sandbox.Options{
		Funcs: funcs{
			"count": func(context.Context, *sandbox.Call) (any, error) { calls++; return nil, nil },
			"large": func(context.Context, *sandbox.Call) (any, error) { return strings.Repeat("x", 1000), nil },
			"torn":  func(context.Context, *sandbox.Call) (any, error) { return json.RawMessage("\"\xff\""), nil },
		},
		AsyncFuncs: funcs{"busy": func(context.Context, *sandbox.Call) (any, error) {
			mu.Lock()
			now++
			most = max(most, now)
			mu.Unlock()
			time.Sleep(20 * time.Millisecond)
			mu.Lock()
			defer mu.Unlock()
			now--
			return 1, nil
		}},
	})
	s.gives("import asyncio\nsum(await asyncio.gather(*[busy() for _ in range(40)]))", "40")
	if most != 4 {
		t.Errorf("%d calls ran at once, want 4", most)
	}
	if _, err := s.Run(t.Context(), "while True:\n    try: count()\n    except BaseException: pass"); !errors.Is(err, sandbox.ErrTooManyCalls) || calls != 40 {
		t.Errorf("got %v after %d calls", err, calls)
	}
	s.raises("count('x' * 1000)", "ValueError", "over the limit of 1000")
	s.raises("large()", "HostError", "over the limit of 1000")
	s.gives("torn()", "'\ufffd'")
	if r := s.ok("'x' * 2000"); r.Value != nil || len(r.Repr) != 2002 {
		t.Errorf("a large value gave %d bytes of JSON and %d of repr", len(r.Value), len(r.Repr))
	}
}
