package microvm_test

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/sandbox/microvm"
)

// Images that boot are tested by `make live ONLY=isolation`.
func TestBuildRefusals(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("images are built on Linux on x86-64")
	}
	dir := t.TempDir()
	kernel, text := filepath.Join(dir, "vmlinux"), filepath.Join(dir, "notes")
	for path, data := range map[string]string{kernel: "\x7fELF", text: "no kernel"} {
		if err := os.WriteFile(path, []byte(data), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct{ kernel, out, want string }{
		{text, t.TempDir(), "is not a Linux kernel"},
		{kernel, dir, "holds other files"},
		{kernel, t.TempDir(), "needs virtio"},
	} {
		err := microvm.Build(t.Context(), microvm.Source{Kernel: c.kernel, Modules: dir, Progress: io.Discard}, c.out)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestInitRefusesOutsideAMachine(t *testing.T) {
	if err := microvm.Init(t.Context()); err == nil || !strings.Contains(err.Error(), "only for the first process") {
		t.Errorf("got %v", err)
	}
}
