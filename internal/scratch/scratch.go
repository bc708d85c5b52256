// Package scratch gives tests a temporary module that depends on this one, in
// which generated code can be built and run.
package scratch

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Path is the import path of every scratch module.
const Path = "example.com/scratch"

// A Module is a folder with a go.mod.
type Module struct {
	Dir string
	t   testing.TB
}

// New returns an empty module. It has this module's requirements, so that
// building it downloads nothing more.
func New(t testing.TB) *Module {
	t.Helper()
	m := &Module{Dir: ".", t: t}
	root := filepath.Dir(strings.TrimSpace(m.Go("env", "GOMOD")))
	m.Dir = t.TempDir()
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	header, rest, _ := strings.Cut(read("go.mod"), "\n")
	self := strings.TrimSpace(strings.TrimPrefix(header, "module"))
	m.Write("go.mod", fmt.Sprintf("module %s\n%s\nrequire %s v0.0.0\n\nreplace %[3]s => %q\n", Path, rest, self, root))
	m.Write("go.sum", read("go.sum"))
	return m
}

// Write puts a file into the module.
func (m *Module) Write(name, content string) {
	m.t.Helper()
	name = filepath.Join(m.Dir, filepath.FromSlash(name))
	err := os.MkdirAll(filepath.Dir(name), 0o755)
	if err == nil {
		err = os.WriteFile(name, []byte(content), 0o644)
	}
	if err != nil {
		m.t.Fatal(err)
	}
}

// Go runs the go command in the module and returns its standard output. A
// failure ends the test.
func (m *Module) Go(args ...string) string {
	m.t.Helper()
	out, err := m.TryGo(args...)
	if err != nil {
		m.t.Fatal(err)
	}
	return out
}

// TryGo is [Module.Go] for a command that may fail. The error has both outputs in it.
func (m *Module) TryGo(args ...string) (string, error) {
	cmd := exec.CommandContext(m.t.Context(), "go", args...)
	cmd.Dir, cmd.Env = m.Dir, append(os.Environ(), "GOWORK=off")
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("go %s: %w\n%.20000s%.20000s", strings.Join(args, " "), err, out, stderr.String())
	}
	return string(out), err
}
