package sandbox_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/agentica-go/agentica/internal/corpus"
	"github.com/agentica-go/agentica/sandbox"
	"github.com/agentica-go/agentica/sandbox/sandboxtest"
)

// nativeOutputs holds what native CPython printed for each script.
const nativeOutputs = "testdata/native.txtar"

func readArchives(t *testing.T, paths ...string) (files []txtar.File) {
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, archive.Files...)
	}
	return files
}

func scripts(t *testing.T) []txtar.File {
	return readArchives(t, "testdata/language.txtar", "testdata/data.txtar", "testdata/text.txtar")
}

func compareScripts(t *testing.T, outputs []txtar.File) {
	scripts := scripts(t)
	if len(scripts) < 100 || len(outputs) != len(scripts) {
		t.Fatalf("there are %d scripts and %d outputs", len(scripts), len(outputs))
	}
	for i, script := range scripts {
		t.Run(script.Name, func(t *testing.T) {
			if r := open(t, sandbox.Options{}).ok(string(script.Data)); r.Stdout != string(outputs[i].Data) || r.Stderr != "" {
				t.Errorf("the sandbox printed\n%s%s\nnative CPython printed\n%s", r.Stdout, r.Stderr, outputs[i].Data)
			}
		})
	}
}

func TestScriptsPrintWhatNativePythonDid(t *testing.T) {
	compareScripts(t, readArchives(t, nativeOutputs))
}

// The corpus has two files of cells, where "#--" starts a cell and "#==" a session.
func TestCorpusCells(t *testing.T) {
	for name, want := range map[string]string{
		"features.py": "ok ok ok ok ok ok ok ok ok ok NameError FileNotFoundError ok ok OSError OSError RuntimeError EOFError " +
			"SystemExit ModuleNotFoundError ModuleNotFoundError | ModuleNotFoundError | ok | ok |",
		"limits.py": "ok timeout ok timeout timeout ok | timeout | lost | MemoryError MemoryError ok | timeout | " +
			"RecursionError RecursionError RecursionError ok SyntaxError RecursionError | MemoryError | RecursionError ok | lost | lost | ok |",
	} {
		text, err := os.ReadFile(corpus.Path(t, "python-prototype", name))
		if err != nil {
			t.Fatal(err)
		}
		box := sandboxtest.New(t, sandbox.Config{Limits: sandbox.Limits{Memory: 128 << 20}})
		var got []string
		wanted := strings.Fields(want)
		for cells := range strings.SplitSeq(string(text), "#==\n") {
			s := openIn(t, box, sandbox.Options{Funcs: funcs{"echo": func(_ context.Context, call *sandbox.Call) (any, error) { return call.Kwargs, nil }}, Prelude: `
from agentica import host
def call(name, **kwargs): return host.function(name)(**kwargs)
class Proxy(int):
    def inc(self): return call("echo", handle=self)`})
			for cell := range strings.SplitSeq(cells, "#--\n") {
				script := sandbox.Script{Code: cell}
				if wanted[len(got)] == "timeout" || strings.Contains(cell, "repeat(1)") {
					script.Timeout = 100 * time.Millisecond
				}
				_, err := s.RunScript(t.Context(), script)
				got = append(got, outcome(err))
			}
			s.Close()
			got = append(got, "|")
		}
		if got := strings.Join(got, " "); got != want {
			t.Errorf("%s gave\n%s, want\n%s", name, got, want)
		}
	}
}

func outcome(err error) string {
	if e, ok := errors.AsType[*sandbox.Exception](err); ok {
		return e.Type
	}
	switch {
	case err == nil:
		return "ok"
	case errors.Is(err, sandbox.ErrLost):
		return "lost"
	case errors.Is(err, sandbox.ErrTimeout):
		return "timeout"
	}
	return err.Error()
}
