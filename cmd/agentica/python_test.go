package main

import (
	"os"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/sandbox/sandboxtest"
)

type invocation struct {
	args, stdin    string
	status         int
	stdout, stderr string // all of the one, and part of the other
}

func (c invocation) check(t *testing.T) {
	t.Helper()
	var stdout, stderr strings.Builder
	status := program().Run(t.Context(), cli.Stdio{In: strings.NewReader(c.stdin), Out: &stdout, Err: &stderr}, strings.Fields(c.args))
	if status != c.status || stdout.String() != c.stdout || !strings.Contains(stderr.String(), c.stderr) {
		t.Errorf("agentica %s < %q\nexited with %d\nstdout: %q\nstderr: %s", c.args, c.stdin, status, &stdout, &stderr)
	}
}

func TestUsage(t *testing.T) {
	for _, c := range []invocation{
		{args: "", status: 2, stderr: "python"},
		{args: "pythn", status: 2, stderr: `unknown command "pythn"`},
		{args: "python -h", stderr: "-timeout"},
		{args: "python --timeout soon", status: 2, stderr: "soon"},
		{args: "python --write", status: 2, stderr: "-write needs -dir"},
		{args: "python --isolation none", status: 2, stderr: "use wasm, worker="},
		{args: "python --isolation microvm=missing", status: 2, stderr: "there is no image"},
		{args: "worker --init", status: 2, stderr: "only for the first process"},
		{args: "microvm", status: 2, stderr: "-kernel FILE"},
		{args: "python a.py b.py", status: 2, stderr: "one FILE"},
		{args: "python -- -missing.py", status: 2, stderr: "open -missing.py"},
	} {
		c.check(t)
	}
}

func TestPython(t *testing.T) {
	sandboxtest.Interpreter(t)
	t.Chdir(t.TempDir())
	if err := os.WriteFile("job.py", []byte("\ufeffprint('é', __name__)\r\n1/0\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	const write = "open('out', 'w').write('data');"
	for _, c := range []invocation{
		{args: "python", stdin: "print('x' * 100_000)\n6 * 7", stdout: strings.Repeat("x", 100_000) + "\n42\n"},
		{args: "python job.py", status: 1, stdout: "é __main__\n", stderr: "File \"job.py\", line 2, in <module>\n    1/0\n"},
		{args: "python - --timeout 50ms", stdin: "while True: pass", status: 1, stderr: "time limit exceeded (50ms)"},
		{args: "python", stdin: write, stdout: "4\n", stderr: `"out" was written in memory only`},
		{args: "python --dir .", stdin: write, status: 1, stderr: "Read-only"},
		{args: "python --dir . --write", stdin: write, stdout: "4\n"},
	} {
		c.check(t)
	}
	if data, err := os.ReadFile("out"); string(data) != "data" {
		t.Errorf("the folder got %q, %v", data, err)
	}
}
