package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/sandbox/pyodide"
	"github.com/agentica-go/agentica/sandbox/sandboxtest"
)

func TestPythonWritesPackageThatEmbeds(t *testing.T) {
	sandboxtest.Interpreter(t)
	t.Chdir(t.TempDir())
	const program = `package main

import (
	"os"

	"app/internal/py-3"
)

func main() {
	if err := os.CopyFS("copied", python.Interpreter); err != nil {
		panic(err)
	}
}
`
	if err := os.CopyFS(".", fstest.MapFS{
		"go.mod":             {Data: []byte("module app\n\ngo 1.26\n")},
		"main.go":            {Data: []byte(program)},
		"mine/python_gen.go": {Data: []byte("package mine\n")},
	}); err != nil {
		t.Fatal(err)
	}
	generateEmbed(t, "python -o internal/py-3", 0, "")
	generateEmbed(t, "python -o .", 0, "") // It joins package main.
	generateEmbed(t, "python -o mine", 2, "move it away")
	generateEmbed(t, "python", 2, "usage")
	if out, err := exec.Command("go", "run", ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if _, err := pyodide.Read(os.DirFS("copied")); err != nil {
		t.Error(err)
	}

	t.Setenv(pyodide.DirVariable, "nowhere")
	generateEmbed(t, "python -o internal/py-3", 0, "")
	generateEmbed(t, "python -o other", 2, pyodide.DirVariable)
}

func generateEmbed(t *testing.T, args string, want int, wantStderr string) {
	t.Helper()
	var stderr strings.Builder
	if status := program().Run(t.Context(), cli.Stdio{Err: &stderr}, strings.Fields(args)); status != want || !strings.Contains(stderr.String(), wantStderr) {
		t.Errorf("agentica-gen %s exited with %d: %s", args, status, &stderr)
	}
}
