//go:build live

package sandbox_test

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"testing"

	"golang.org/x/tools/txtar"
)

var update = flag.Bool("update", false, "record what native CPython prints in "+nativeOutputs)

func TestLiveScriptsMatchNativePython(t *testing.T) {
	python, err := exec.LookPath("python3.14")
	if err != nil {
		t.Skip("needs python3.14: run make live ONLY=python")
	}
	version, err := exec.Command(python, "--version").Output()
	if err != nil {
		t.Fatal(err)
	}
	native := txtar.Archive{Comment: append([]byte("Recorded by scripts/live/python.sh -update, from "), version...)}
	for _, script := range scripts(t) {
		cmd := exec.Command(python, "-I", "-X", "utf8", "-")
		cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = t.TempDir(), []string{"TZ=UTC"}, bytes.NewReader(script.Data), os.Stderr
		output, err := cmd.Output()
		if err != nil || len(output) == 0 {
			t.Fatalf("%s printed %q natively: %v", script.Name, output, err)
		}
		native.Files = append(native.Files, txtar.File{Name: script.Name, Data: output})
	}
	if *update {
		if err := os.WriteFile(nativeOutputs, txtar.Format(&native), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	compareScripts(t, native.Files)
	t.Logf("compared %d scripts with %s", len(native.Files), version)
}
