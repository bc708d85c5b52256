package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/agentica-go/agentica/sandbox"
	"github.com/agentica-go/agentica/sandbox/sandboxtest"
)

func TestConformance(t *testing.T) {
	t.Run("in process", func(t *testing.T) { conform(t, sandbox.InProcess{}) })
	t.Run("worker", func(t *testing.T) {
		conform(t, sandbox.Workers{Addresses: []string{startWorker(t, 0).address}, Key: key})
	})
}

// conform checks what every tier promises, and returns the sandbox for more.
func conform(t *testing.T, tier sandbox.Isolation) *sandbox.Sandbox {
	t.Setenv("APPLICATION_SECRET", "hidden")
	box := sandboxtest.New(t, sandbox.Config{
		Isolation: tier,
		Limits:    sandbox.Limits{Time: 5 * time.Minute, Memory: 256 << 20, Output: 1000, FileBytes: 4 << 20, Files: 50, Calls: 100},
		Packages:  []fs.FS{fstest.MapFS{"greeting/__init__.py": {Data: []byte("word = 'hello'")}}},
		Prelude:   "import asyncio, greeting, os, random, time",
	})
	for _, check := range []struct {
		name string
		run  func(*testing.T, *sandbox.Sandbox)
	}{
		{"runs", conformRuns},
		{"calls", conformCalls},
		{"limits", conformLimits},
		{"loss", conformLoss},
		{"files", conformFiles},
		{"folder", conformFolder},
		{"confinement", conformConfinement},
	} {
		t.Run(check.name, func(t *testing.T) { check.run(t, box) })
	}
	return box
}

func (s session) ends(script sandbox.Script, want error) sandbox.Result {
	s.t.Helper()
	result, err := s.RunScript(s.t.Context(), script)
	if !errors.Is(err, want) {
		s.t.Errorf("%s\nended with %v, want %v", script.Code, err, want)
	}
	return result
}

func conformRuns(t *testing.T, box *sandbox.Sandbox) {
	s := openIn(t, box, sandbox.Options{Env: map[string]string{"SHOP": "é"}, Prelude: "base = 40"})
	s.ok("x = base + 2")
	s.gives("print(greeting.word, os.environ['SHOP'], os.getcwd()); x", "hello é /workspace\n42")
	if r := s.ok("import sys; print('a', end='', file=sys.stderr); {'k': [1, None]}"); r.Stderr != "a" || string(r.Value) != `{"k":[1,null]}` {
		t.Errorf("got %+v", r)
	}
	if r := s.raises("def f():\n    1/0\nf()", "ZeroDivisionError", "zero"); !strings.Contains(r.Traceback, "line 2, in f") || strings.Contains(r.Traceback, "agentica") {
		t.Errorf("the traceback is\n%s", r.Traceback)
	}
	s.raises("input()", "EOFError", "")

	other := openIn(t, box, sandbox.Options{})
	other.raises("x", "NameError", "'x'")
	if a, b := s.ok("random.random()").Repr, other.ok("random.random()").Repr; a == b {
		t.Errorf("both sessions drew %s", a)
	}
}

func conformCalls(t *testing.T, box *sandbox.Sandbox) {
	var together sync.WaitGroup
	together.Add(3)
	s := openIn(t, box, sandbox.Options{
		Funcs: funcs{
			"echo": echo,
			"fail": func(context.Context, *sandbox.Call) (any, error) {
				return nil, &sandbox.Exception{Type: "KeyError", Message: "no such order"}
			},
			"finish": func(context.Context, *sandbox.Call) (any, error) { return nil, sandbox.End(7) },
		},
		AsyncFuncs: funcs{"meet": func(ctx context.Context, call *sandbox.Call) (any, error) {
			together.Done()
			together.Wait()
			return echo(ctx, call)
		}},
	})
	s.gives(`v = [10**30, "é\n", b"\0\xff", {"a": None}]; echo(v) == v`, "True")
	s.gives(`len(echo("x" * 600_000))`, "600000")
	s.raises("fail()", "KeyError", "no such order")
	s.gives("await asyncio.gather(meet(1), meet(2), meet(3))", "[1, 2, 3]")
	if r := s.ok("try:\n    finish()\nfinally:\n    print('after')"); r.EndValue != 7 || r.Stdout != "" {
		t.Errorf("got %+v", r)
	}
	s.ends(sandbox.Script{Code: "while True: echo(1)"}, sandbox.ErrTooManyCalls)
	s.gives("echo(len(v))", "4")
}

func conformLimits(t *testing.T, box *sandbox.Sandbox) {
	s := openIn(t, box, sandbox.Options{Prelude: "kept = 1"})
	for _, code := range []string{"while True: pass", "time.sleep(1000)", "await asyncio.sleep(1000)"} {
		s.ends(sandbox.Script{Code: code, Timeout: 100 * time.Millisecond}, sandbox.ErrTimeout)
		s.gives("kept", "1")
	}
	s.raises("bytearray(300 << 20)", "MemoryError", "")
	if r := s.ok("print('a' + 'x' * 300_000 + 'z')"); len(r.Stdout) > 1100 || r.Stdout[0] != 'a' || !strings.HasSuffix(r.Stdout, "z\n") {
		t.Errorf("kept %q", r.Stdout)
	}
	s.raises("for i in range(3): open(f'/tmp/{i}', 'wb').write(bytes(2 << 20))", "OSError", "")
	s.gives("kept", "1")
	// Native tiers count files from outside, and end the session.
	if _, err := s.Run(t.Context(), "for i in range(60): open(f'f{i}', 'w').close()"); outcome(err) != "OSError" && outcome(err) != "lost" {
		t.Errorf("too many files: %v", err)
	}
}

type writerFunc func([]byte)

func (f writerFunc) Write(b []byte) (int, error) {
	f(b)
	return len(b), nil
}

func conformLoss(t *testing.T, box *sandbox.Sandbox) {
	bystander := openIn(t, box, sandbox.Options{Prelude: "kept = 1"})
	openIn(t, box, sandbox.Options{}).ends(sandbox.Script{Code: "os.abort()"}, sandbox.ErrLost)
	openIn(t, box, sandbox.Options{}).ends(sandbox.Script{Code: `os.write(3, b"\0\0\0\0\x43\0\0\0\0"); time.sleep(1)`}, sandbox.ErrLost)

	ctx, cancel := context.WithCancel(t.Context())
	_, err := openIn(t, box, sandbox.Options{}).RunScript(ctx, sandbox.Script{
		Code:   "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); print('deaf')\nwhile True: pass",
		Stdout: writerFunc(func([]byte) { cancel() }),
	})
	if !errors.Is(err, sandbox.ErrLost) || !errors.Is(err, context.Canceled) {
		t.Errorf("a script that cannot be stopped ended with %v", err)
	}
	bystander.gives("kept", "1")
}

func conformFiles(t *testing.T, box *sandbox.Sandbox) {
	var s session
	s = openIn(t, box, sandbox.Options{Funcs: funcs{"copy": func(context.Context, *sandbox.Call) (any, error) {
		data, err := s.ReadFile("from")
		return nil, errors.Join(err, s.WriteFile("to", data))
	}}})
	if err := s.WriteFile("lib/shop.py", []byte("price = 3")); err != nil {
		t.Fatal(err)
	}
	r := s.ok("from lib.shop import price\nos.mkdir('out'); open('out/a', 'w').write(str(price)); os.rename('out/a', 'out/b'); open('/tmp/t', 'w').write('t')")
	if want := []sandbox.Artifact{{Name: "out/b", Size: 1, Data: []byte("3")}}; !reflect.DeepEqual(r.Artifacts, want) {
		t.Errorf("the artifacts are %v", r.Artifacts)
	}
	if r := s.ok("open('out/b', 'w').write('4')"); len(r.Artifacts) != 1 || string(r.Artifacts[0].Data) != "4" {
		t.Errorf("after a change the artifacts are %v", r.Artifacts)
	}
	r = s.ok("data = bytes(range(256)) * 5000\nwith open('from', 'wb') as f: f.write(data)\ncopy()\nopen('to', 'rb').read() == data")
	if r.Repr != "True" || len(r.Artifacts) != 1 || r.Artifacts[0].Name != "from" {
		t.Errorf("the copy is equal: %s, with %d artifacts", r.Repr, len(r.Artifacts))
	}
	s.gives("sorted(os.listdir())", "['from', 'lib', 'out', 'to']")
	s.raises("os.rmdir('out')", "OSError", "not empty")
	if _, err := s.ReadFile("missing"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("reading a missing file: %v", err)
	}
	if err := s.WriteFile("to", make([]byte, 3<<20)); err == nil {
		t.Error("wrote past the limit")
	}
	openIn(t, box, sandbox.Options{}).gives("os.listdir(), os.listdir('/tmp')", "([], [])")
}

func conformFolder(t *testing.T, box *sandbox.Sandbox) {
	dir, secret := t.TempDir(), filepath.Join(t.TempDir(), "secret")
	if err := errors.Join(os.WriteFile(filepath.Join(dir, "in"), []byte("given"), 0o600), os.WriteFile(secret, []byte("hidden"), 0o600)); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(secret, filepath.Join(dir, "link")); err != nil {
		t.Skip(err)
	}
	s := openIn(t, box, sandbox.Options{Workspace: sandbox.Workspace{Dir: dir}})
	s.gives("open('in').read()", "'given'")
	s.raises("open('in', 'w')", "OSError", "Read-only")
	s.refuses("open('link').read()")
	if data, err := s.ReadFile("link"); err == nil {
		t.Errorf("read %q through a link", data)
	}

	s = openIn(t, box, sandbox.Options{Workspace: sandbox.Workspace{Dir: dir, Writable: true}})
	r := s.ok("open('out', 'w').write('made')")
	if data, err := os.ReadFile(filepath.Join(dir, "out")); string(data) != "made" || len(r.Artifacts) != 1 {
		t.Errorf("the folder has %q (%v), and the artifacts are %v", data, err, r.Artifacts)
	}
	s.refuses("os.symlink('/', 'root')")
	if _, err := s.Run(t.Context(), "for i in range(3): open(f'big{i}', 'wb').write(bytes(2 << 20))"); outcome(err) != "OSError" && outcome(err) != "lost" {
		t.Errorf("growing the folder past the limit: %v", err)
	}
	if _, err := box.Open(t.Context(), sandbox.Options{Workspace: sandbox.Workspace{Dir: filepath.Join(dir, "missing")}}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("granting a missing folder: %v", err)
	}
}

// refuses checks that a statement raises OSError or a subclass.
func (s session) refuses(statement string) {
	s.t.Helper()
	s.gives("try: "+statement+"\nexcept OSError: print('refused')", "refused")
}

func conformConfinement(t *testing.T, box *sandbox.Sandbox) {
	secret := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(secret, []byte("hidden"), 0o600); err != nil {
		t.Fatal(err)
	}
	listener := listen(t, "127.0.0.1:0")
	s := openIn(t, box, sandbox.Options{})
	s.refuses(fmt.Sprintf("open(%q).read()", secret))
	s.refuses("open('/made', 'w')")
	s.refuses("open(greeting.__file__, 'w')")
	s.refuses("os.fork()")
	// The module socket has a polite refusal. This goes beneath it.
	s.refuses(fmt.Sprintf("import _socket; _socket.socket().connect(('127.0.0.1', %d))", listener.Addr().(*net.TCPAddr).Port))
	s.gives("'hidden' in os.environ.values()", "False")
}
