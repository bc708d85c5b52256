package sandbox_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/agentica-go/agentica/sandbox"
	"github.com/agentica-go/agentica/sandbox/pyodide"
	"github.com/agentica-go/agentica/sandbox/sandboxtest"
)

func TestLastExpression(t *testing.T) {
	s := open(t, sandbox.Options{})
	for _, c := range []struct{ code, repr, value string }{
		{"", "", ""},
		{"x = 2", "", ""},
		{"x", "2", "2"},
		{"None", "", ""},
		{"'only a string'", "'only a string'", `"only a string"`},
		{"y = 1; y + x", "3", "3"},
		{"x + 1\n\n# the end\n", "3", "3"},
		{"dict(\na=1,\nb=(x,)\n)", "{'a': 1, 'b': (2,)}", `{"a":1,"b":[2]}`},
		{"if x:\n    5", "", ""},
		{"z = 1 + \\\n2", "", ""},
		{"'''a\n1'''", `'a\n1'`, `"a\n1"`},
		{"x\r\n'é'\r\n", "'é'", `"é"`},
		{"\ufeffx", "2", "2"},
		{"# coding: latin-1\n'\xe9'", "'é'", `"é"`},
		{"float('nan')", "nan", ""},
		{"len", "<built-in function len>", ""},
		{"2**70", "1180591620717411303424", "1180591620717411303424"},
		{"import asyncio\nawait asyncio.sleep(0)\nawait asyncio.sleep(0, 7)", "7", "7"},
		{"(\nawait asyncio.sleep(0, 8))", "8", "8"},
		{"import sys\nsys.exit(0)\n1", "", ""},
	} {
		if r := s.ok(c.code); r.Repr != c.repr || string(r.Value) != c.value {
			t.Errorf("%q gave %s and %s, want %s and %s", c.code, r.Repr, r.Value, c.repr, c.value)
		}
	}
	s.raises("@staticmethod\nx", "SyntaxError", "")
	s.raises("print('not run')\nx +", "SyntaxError", "line 2")
	s.raises("sys.exit(3)", "SystemExit", "3")
}

func TestTraceback(t *testing.T) {
	s := open(t, sandbox.Options{Prelude: "import json\ndef parse(text):\n    return json.loads(text)"})
	s.ok("def load(text):\n    try:\n        return parse(text)\n    except ValueError as e:\n        raise KeyError('bad') from e")
	r := s.raises("print('before')\nx = 1\nload('{')\nprint('after')", "KeyError", "bad")
	const want = `Traceback (most recent call last):
  File "<script 1>", line 3, in load
    return parse(text)
json.decoder.JSONDecodeError: Expecting property name enclosed in double quotes: line 1 column 2 (char 1)

The above exception was the direct cause of the following exception:

Traceback (most recent call last):
  File "<script 2>", line 3, in <module>
    load('{')
    ~~~~^^^^^
  File "<script 1>", line 5, in load
    raise KeyError('bad') from e
KeyError: 'bad'
`
	if r.Traceback != want || r.Stdout != "before\n" {
		t.Errorf("printed %q with the traceback\n%s", r.Stdout, r.Traceback)
	}
	s.gives("x", "1")

	r = s.raises("import asyncio\nasync def f(): 1/0\nasync with asyncio.TaskGroup() as g: g.create_task(f())", "ExceptionGroup", "")
	if strings.Count(r.Traceback, "File ") != strings.Count(r.Traceback, `File "<script`) || !strings.Contains(r.Traceback, "1/0") {
		t.Error(r.Traceback)
	}
	if r := s.raises("total = 1\ntotl", "NameError", ""); !strings.Contains(r.Traceback, "Did you mean: 'total'?") {
		t.Error(r.Traceback)
	}
	s.raises("class Bad:\n    def __repr__(self): raise OSError('no repr')\nBad()", "OSError", "no repr")
}

func TestAsyncio(t *testing.T) {
	s := open(t, sandbox.Options{})
	s.gives(`
import asyncio
gate = asyncio.Semaphore(1)
async def double(n):
    async with gate:
        await asyncio.sleep(0.001)
    return 2 * n
await asyncio.gather(*map(double, range(3)))`, "[0, 2, 4]")
	s.gives("asyncio.run(asyncio.sleep(0.001, 'own loop'))", "'own loop'")
	s.gives("await asyncio.gather(double(5), double(6))", "[10, 12]")
	s.raises("await asyncio.wait_for(asyncio.sleep(60), 0.01)", "TimeoutError", "")
	s.raises("await asyncio.Event().wait()", "RuntimeError", "deadlock")

	s.gives("async def late():\n    await asyncio.sleep(0.001)\n    print('late')\ntask = asyncio.create_task(late())\nawait asyncio.sleep(0)", "")
	s.gives("await asyncio.sleep(0.01)\ntask.cancelled()", "True")
}

func TestWhatIsMissing(t *testing.T) {
	t.Setenv("SANDBOX_TEST_SECRET", "1")
	s := open(t, sandbox.Options{Env: map[string]string{"GRANTED": "é"}})
	for _, c := range [][3]string{
		{"import socket; socket.socket()", "OSError", "no network"},
		{"import _socket; _socket.socket()", "OSError", "not implemented"},
		{"import urllib.request; urllib.request.urlopen('http://127.0.0.1:1/')", "URLError", "no network"},
		{"import subprocess; subprocess.run(['true'])", "OSError", "cannot start processes"},
		{"import os; os.system('true')", "OSError", "cannot start processes"},
		{"import threading; threading.Thread(target=print).start()", "RuntimeError", "no threads"},
		{"from concurrent.futures import ThreadPoolExecutor as E; E().submit(print)", "RuntimeError", "no threads"},
		{"import ctypes", "ModuleNotFoundError", "not available"},
		{"import _pyodide_core", "ModuleNotFoundError", "not available"},
		{"import js", "ModuleNotFoundError", "standard library"},
		{"import numpy as np", "ModuleNotFoundError", "cannot install packages"},
		{"import shelve; shelve.open('x')", "ModuleNotFoundError", "dbm"},
		{"import signal; signal.raise_signal(2)", "OSError", "no signals"},
		{"input()", "EOFError", ""},
		{"open('session_test.go')", "FileNotFoundError", ""},
		{"open('/etc/passwd')", "FileNotFoundError", ""},
		{"open('/stdlib/json/__init__.py', 'w')", "OSError", "Read-only"},
		{"import zoneinfo; zoneinfo.ZoneInfo('Mars/Olympus')", "ZoneInfoNotFoundError", "Mars/Olympus"},
		{"zoneinfo.ZoneInfo('Local')", "ZoneInfoNotFoundError", ""},
	} {
		s.raises(c[0], c[1], c[2])
	}
	s.gives("dict(os.environ)", "{'HOME': '/workspace', 'GRANTED': 'é'}")
	s.gives("os.listdir('/')", "['guest', 'stdlib', 'tmp', 'workspace', 'zoneinfo']")
}

// No module, however little use it is here, may take the session with it.
func TestBuiltinModulesImport(t *testing.T) {
	open(t, sandbox.Options{}).gives(`
import sys
failed = set()
for name in sys.builtin_module_names:
    try: __import__(name)
    except ImportError: failed.add(name)
sorted(failed)`, "['_ctypes']")
}

// Each way of making memory has to give a session the image and nothing else,
// however much the session before it wrote.
func TestSessionsShareNothing(t *testing.T) {
	for name, config := range map[string]sandbox.Config{"default": {}, "portable": {Portable: true}, "warm": {Warm: 2}} {
		t.Run(name, func(t *testing.T) {
			box := sandboxtest.New(t, config)
			var seen sync.Map
			var workers sync.WaitGroup
			for w := range 4 {
				workers.Go(func() {
					for i, size := range []int{1, 1, 100_000, 1, 4_000_000, 1, 30_000_000, 1} {
						r, err := box.Run(t.Context(), fmt.Sprintf(`
import json, os, random, tempfile
assert "mine" not in globals() and not hasattr(json, "mine") and os.getcwd() == "/workspace"
assert os.listdir() == os.listdir("/tmp") == []
mine = json.mine = b"%d" * %d
open("file", "w").close()
os.chdir("/tmp")
print(random.random(), tempfile.mkdtemp())`, w, size))
						if err != nil {
							t.Errorf("session %d: %v\n%s", i, err, r.Traceback)
						}
						for word := range strings.FieldsSeq(r.Stdout) {
							if _, again := seen.LoadOrStore(word, true); again {
								t.Errorf("two sessions drew %s", word)
							}
						}
					}
				})
			}
			workers.Wait()
		})
	}
}

func TestPackagesAndPrelude(t *testing.T) {
	var wheel bytes.Buffer
	w := zip.NewWriter(&wheel)
	err := errors.Join(w.AddFS(fstest.MapFS{
		"shapes/__init__.py": {Data: []byte("from .square import area")},
		"shapes/square.py":   {Data: []byte("def area(side): return side * side")},
		"shapes/unit.txt":    {Data: []byte("m2")},
	}), w.Close())
	zipped, zipErr := zip.NewReader(bytes.NewReader(wheel.Bytes()), int64(wheel.Len()))
	if err != nil || zipErr != nil {
		t.Fatal(err, zipErr)
	}
	box := sandboxtest.New(t, sandbox.Config{
		Packages: []fs.FS{zipped, fstest.MapFS{"greet.py": {Data: []byte("hello = 'hi'")}}},
		Prelude:  "import shapes\nseen = []",
	})
	for range 2 {
		openIn(t, box, sandbox.Options{}).gives(`
import greet, importlib.resources
seen.append(1)
shapes.area(3), greet.hello, seen, importlib.resources.read_text(shapes, "unit.txt")`, "(9, 'hi', [1], 'm2')")
	}

	if _, err := box.Open(t.Context(), sandbox.Options{Prelude: "1/0"}); err == nil || !strings.Contains(err.Error(), "ZeroDivisionError") {
		t.Errorf("a failing prelude gave %v", err)
	}
}

func TestSuppliedInterpreter(t *testing.T) {
	files := sandboxtest.Interpreter(t)
	t.Setenv(pyodide.DirVariable, "nowhere") // Fetching would fail.
	box, err := sandbox.New(t.Context(), sandbox.Config{
		Interpreter: fstest.MapFS{pyodide.WasmFile: {Data: files.Wasm}, pyodide.StdlibFile: {Data: files.Stdlib}},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer box.Close()
	openIn(t, box, sandbox.Options{}).gives("import tomllib; tomllib.loads('a = 1')", "{'a': 1}")
}

func TestBadConfig(t *testing.T) {
	sandboxtest.Interpreter(t)
	for want, config := range map[string]sandbox.Config{
		"negative":    {Limits: sandbox.Limits{Files: -1}},
		"starts with": {Limits: sandbox.Limits{Memory: 1 << 20}},
		"file open":   {Prelude: "f = open('x', 'w')"},
		"exited":      {Prelude: "import os; os._exit(1)"},
		"SHA-256":     {Interpreter: fstest.MapFS{"pyodide.asm.wasm": {}}},
	} {
		if _, err := sandbox.New(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestClose(t *testing.T) {
	box := sandboxtest.New(t, sandbox.Config{Limits: sandbox.Limits{Sessions: 2}, Warm: 1})
	first, busy := openIn(t, box, sandbox.Options{}), openIn(t, box, sandbox.Options{})
	if _, err := box.Open(t.Context(), sandbox.Options{}); !errors.Is(err, sandbox.ErrTooManySessions) {
		t.Errorf("a third session gave %v", err)
	}
	first.Close()
	openIn(t, box, sandbox.Options{}).gives("1", "1")

	_, err := busy.RunScript(t.Context(), sandbox.Script{Code: "print()\nwhile True: pass", Stdout: onWrite(func() { go box.Close() })})
	_, runErr := first.Run(t.Context(), "1")
	_, openErr := box.Open(t.Context(), sandbox.Options{})
	for i, err := range []error{err, runErr, openErr, first.Err(), first.WriteFile("x", nil)} {
		if !errors.Is(err, sandbox.ErrClosed) {
			t.Errorf("%d: got %v, want ErrClosed", i, err)
		}
	}
}

// onWrite tells a test that a script has got as far as printing.
type onWrite func()

func (f onWrite) Write(b []byte) (int, error) {
	f()
	return len(b), nil
}
