package objects_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestNoWorkAtStartUp(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^$")
	cmd.Env = append(os.Environ(), "GODEBUG=inittrace=1")
	trace, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(trace), "init testing @") {
		t.Fatalf("%v: %s", err, trace)
	}
	if strings.Contains(string(trace), "internal/objects @") {
		t.Errorf("the generated package has work to do:\n%s", trace)
	}
}
