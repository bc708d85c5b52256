package sandbox_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/agentica-go/agentica/sandbox"
	"github.com/agentica-go/agentica/sandbox/sandboxtest"
)

// promptly is generous, for busy machines. What it guards against takes far longer.
const promptly = 4 * time.Second

func (s session) timesOut(code string) (sandbox.Result, error) {
	s.t.Helper()
	start := time.Now()
	result, err := s.RunScript(s.t.Context(), sandbox.Script{Code: code, Timeout: 100 * time.Millisecond})
	if !errors.Is(err, sandbox.ErrTimeout) || time.Since(start) > promptly {
		s.t.Errorf("%s\ngave %v after %v", code, err, time.Since(start))
	}
	return result, err
}

func TestTimeoutKeepsVariables(t *testing.T) {
	s := open(t, sandbox.Options{Funcs: funcs{"echo": echo}})
	s.ok("import asyncio, re, time\nx = 42\nlarge = bytearray(50_000_000)")
	for _, code := range []string{
		"while True: pass",
		"re.match(r'(a+)+$', 'a' * 50 + 'b')",
		"10**10**8",
		"time.sleep(600)",
		"time.sleep(float('inf'))",
		"await asyncio.sleep(600)",
		"async def spin():\n    while True: await asyncio.sleep(0)\nawait asyncio.gather(spin(), spin())",
		"while True: echo([0] * 200)",
		"while True: print('x' * 1000)",
		"while True: large[:]",
		"def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)\nfib(99)",
		"while True:\n    try:\n        while True: pass\n    except BaseException: x = 0",
		"class Slow:\n    def __repr__(self):\n        while True: pass\nSlow()",
	} {
		if _, err := s.timesOut(code); errors.Is(err, sandbox.ErrLost) {
			t.Fatalf("%s\n%v", code, err)
		}
		s.gives("await asyncio.sleep(0)\necho(x)", "42")
	}
	r, _ := s.timesOut("print('so far', end='')\nwhile True: pass")
	if r.Stdout != "so far" || !strings.Contains(r.Traceback, "line 2") {
		t.Errorf("got %+v", r)
	}
}

func TestTimeoutKillsWhatCannotBeInterrupted(t *testing.T) {
	for _, code := range []string{
		"import itertools; sum(itertools.repeat(1))",
		"import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)\nwhile True: pass",
		"t, u = (0,), (0.0,)\nfor _ in range(64): t, u = (t, t), (u, u)\nt == u",
	} {
		s := open(t, sandbox.Options{})
		r, err := s.timesOut("print('said')\n" + code)
		_, again := s.Run(t.Context(), "1")
		if !errors.Is(err, sandbox.ErrLost) || !errors.Is(again, sandbox.ErrLost) || !errors.Is(s.Err(), sandbox.ErrLost) || r.Stdout != "said\n" {
			t.Errorf("%s\nprinted %q and gave %v, then %v", code, r.Stdout, err, again)
		}
	}
}

func TestTimeoutInHostFunction(t *testing.T) {
	var recorded atomic.Int32
	cancelled, release := make(chan struct{}), make(chan struct{})
	defer close(release)
	s := open(t, sandbox.Options{Funcs: funcs{
		"slow": func(ctx context.Context, _ *sandbox.Call) (any, error) {
			select {
			case <-ctx.Done():
				close(cancelled)
			case <-time.After(5 * time.Second):
			}
			return nil, nil
		},
		"deaf": func(_ context.Context, call *sandbox.Call) (any, error) {
			if string(call.Args) == "[true]" {
				<-release
			}
			return nil, nil
		},
		"record": func(context.Context, *sandbox.Call) (any, error) { return recorded.Add(1), nil },
	}})
	s.ok("x = 1")
	_, _ = s.timesOut("slow()\nrecord()\n")
	<-cancelled
	_, _ = s.timesOut("deaf(True)\nrecord()")
	s.gives("x", "1")
	// After quick calls it runs on the guest's goroutine. Run still returns.
	_, _ = s.timesOut("for _ in range(50): deaf(False)\ndeaf(True)\nrecord()")
	s.Close()
	if recorded.Load() != 0 {
		t.Error("the script went on after its time was up")
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	reason, started, stopped := errors.New("user left"), make(chan struct{}), make(chan struct{})
	s := open(t, sandbox.Options{AsyncFuncs: funcs{"wait": func(ctx context.Context, _ *sandbox.Call) (any, error) {
		close(started)
		<-ctx.Done()
		close(stopped)
		return nil, nil
	}}})
	_, err := s.RunScript(ctx, sandbox.Script{
		Code:   "import asyncio\nx = asyncio.create_task(wait())\nawait asyncio.sleep(0)\nprint()\nwhile True: pass",
		Stdout: onWrite(func() { <-started; cancel(reason) }),
	})
	if !errors.Is(err, context.Canceled) || !errors.Is(err, reason) {
		t.Errorf("got %v", err)
	}
	<-stopped
	s.gives("x.done()", "True")
}

func TestBusyGuestLetsGoCollect(t *testing.T) {
	s := open(t, sandbox.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	collect := onWrite(func() {
		time.AfterFunc(20*time.Millisecond, func() {
			runtime.GC()
			cancel()
		})
	})
	if _, err := s.RunScript(ctx, sandbox.Script{Code: "print()\nwhile True: pass", Stdout: collect}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestMemoryLimit(t *testing.T) {
	for _, portable := range []bool{false, true} {
		s := openIn(t, sandboxtest.New(t, sandbox.Config{Limits: sandbox.Limits{Memory: 56 << 20}, Portable: portable}), sandbox.Options{})
		s.raises("b = bytearray(1 << 30)", "MemoryError", "")
		for _, item := range []string{"'x' * size", "[size]", "[size]"} {
			s.raises("l, size = [], 100_000\nwhile True: l.append("+item+")", "MemoryError", "")
			s.gives("print(len(l) > 100); del l", "True")
		}
		s.gives("len(bytes(10_000_000))", "10000000")
	}
}

func TestOutputLimit(t *testing.T) {
	s := openIn(t, sandboxtest.New(t, sandbox.Config{Limits: sandbox.Limits{Output: 20}}), sandbox.Options{})
	var all strings.Builder
	r, err := s.RunScript(t.Context(), sandbox.Script{Stdout: &all, Code: `
import sys
for i in range(1000): print(i)
sys.stderr.buffer.write(b"\xff ok")
"é" * 1000`})
	if err != nil || r.Stdout != "0\n1\n2\n3\n4\n\n[3870 bytes omitted]\n7\n998\n999\n" || all.Len() != 3890 ||
		r.Stderr != "\ufffd ok" || r.Repr != "'éééé\n[1982 bytes omitted]\néééé'" {
		t.Errorf("got %+v, %v", r, err)
	}
	if r := s.raises(`raise ValueError("\0\ud800" * 10**6)`, "ValueError", "omitted"); len(r.Traceback) > 60 {
		t.Errorf("the traceback has %d bytes", len(r.Traceback))
	}
}

func TestDeepRecursionRaises(t *testing.T) {
	s := open(t, sandbox.Options{})
	s.raises("def f(): f()\nf()", "RecursionError", "")
	s.raises("import json; json.loads('[' * 200_000)", "RecursionError", "")
	s.raises("l = []\nfor i in range(200_000): l = [l]\nrepr(l)", "RecursionError", "")
	s.gives("del l", "")
	s.gives("class Node: pass\nhead = None\nfor _ in range(300_000): node = Node(); node.next = head; head = node\ndel head, node", "")
	s.raises("eval('(' * 5000 + ')' * 5000)", "SyntaxError", "")
	s.raises("eval('1' + '+1' * 100_000)", "RecursionError", "")
	s.raises("import sys; sys.setrecursionlimit(10**8)\ndef f(_): list(map(f, [1]))\nf(1)", "RecursionError", "")
	s.gives("def depth(n): return n and 1 + depth(n - 1)\ndepth(100_000)", "100000")
	s.gives("import functools\n@functools.cache\ndef depth(n): return n and 1 + depth(n - 1)\ndepth(3000)", "3000")
}

// These would crash native CPython too, or take all its memory.
func TestTrapCostsOneSession(t *testing.T) {
	neighbour := open(t, sandbox.Options{})
	neighbour.ok("x = 1")
	for code, want := range map[string]string{
		"t = ()\nfor i in range(500_000): t = (t,)\nhash(t)":                   "stack overflowed",
		"i = iter([1])\nfor _ in range(500_000): i = filter(None, i)\nnext(i)": "stack overflowed",
		"import os; os._exit(0)":                "exited",
		"import os; os.abort()":                 "aborted",
		"import os; os.write(3, b'\\xff' * 20)": "broke the protocol",
		"import os; os.write(3, bytes(9))":      "broke the protocol",
	} {
		s := open(t, sandbox.Options{})
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		r, err := s.Run(t.Context(), "open('kept', 'w').close()\n"+code)
		runtime.ReadMemStats(&after)
		if !errors.Is(err, sandbox.ErrLost) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") || len(r.Artifacts) != 1 {
			t.Errorf("%s\ngave %v and %v", code, err, r.Artifacts)
		}
		if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > 64 {
			t.Errorf("%s\nallocated %d MiB of Go's heap", code, allocated)
		}
		if _, err := s.Run(t.Context(), "1"); !errors.Is(err, sandbox.ErrLost) {
			t.Errorf("the next run gave %v", err)
		}
	}
	neighbour.gives("x", "1")
	open(t, sandbox.Options{}).gives("'fine'", "'fine'")
}

func TestEndlessRecursionWithRaisedLimit(t *testing.T) {
	s := openIn(t, sandboxtest.New(t, sandbox.Config{Limits: sandbox.Limits{Memory: 64 << 20, Time: 3 * time.Second}}), sandbox.Options{})
	_, err := s.Run(t.Context(), "import sys; sys.setrecursionlimit(10**8)\ndef f(): f()\nf()")
	if e, _ := errors.AsType[*sandbox.Exception](err); (e == nil || e.Type != "MemoryError") && !errors.Is(err, sandbox.ErrTimeout) {
		t.Errorf("got %v", err)
	}
}

// An interrupt can land anywhere, the sandbox's own Python included.
func TestStopAtAnyMoment(t *testing.T) {
	s := open(t, sandbox.Options{Funcs: funcs{"echo": echo}, AsyncFuncs: funcs{"later": echo}})
	s.ok(`
import asyncio
async def one(n):
    async with asyncio.timeout(60):
        assert echo(n) == await later(n) == n
async def spin():
    while True: await asyncio.sleep(0)
async def many(): await asyncio.gather(*map(one, range(40)))`)
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 240 {
		code := []string{"await many()", "asyncio.run(many())", "[echo('x' * n) for n in range(400, 600)]", "await spin()", "1/0"}[i%5]
		timeout := time.Duration(1+random.IntN(6000)) * time.Microsecond
		r, err := s.RunScript(t.Context(), sandbox.Script{Code: code, Timeout: timeout})
		if errors.Is(err, sandbox.ErrLost) || err != nil && !errors.Is(err, sandbox.ErrTimeout) && code != "1/0" {
			t.Fatalf("%s\nstopped after %v gave %v\n%s%s", code, timeout, err, r.Stderr, r.Traceback)
		}
		if r := s.ok("await one(7)\nlen(asyncio.all_tasks())"); r.Repr != "1" {
			t.Fatalf("%s\nstopped after %v left %s tasks", code, timeout, r.Repr)
		}
	}
}
