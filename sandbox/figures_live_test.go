//go:build live && linux

package sandbox_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/agentica-go/agentica/sandbox"
	"github.com/agentica-go/agentica/sandbox/sandboxtest"
)

// pss returns the proportional set size in MiB of the roots and all that they started.
func pss(roots []string) (total float64) {
	children := map[string][]string{}
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		stat, _ := os.ReadFile(path)
		_, rest, _ := strings.Cut(string(stat), ") ")
		if fields := strings.Fields(rest); len(fields) > 1 {
			children[fields[1]] = append(children[fields[1]], filepath.Base(filepath.Dir(path)))
		}
	}
	for ; len(roots) > 0; roots = append(roots[1:], children[roots[0]]...) {
		rollup, _ := os.ReadFile("/proc/" + roots[0] + "/smaps_rollup")
		_, line, _ := strings.Cut(string(rollup), "\nPss:")
		var kib float64
		_, _ = fmt.Sscan(line, &kib) // The process may have gone.
		total += kib / 1024
	}
	return total
}

func median(n int, do func()) time.Duration {
	times := make([]time.Duration, n)
	for i := range times {
		began := time.Now()
		do()
		times[i] = time.Since(began)
	}
	slices.Sort(times)
	return times[n/2]
}

// TestTierFigures prints each tier's start time, call latency and memory. It has no targets.
func TestTierFigures(t *testing.T) {
	// A container's monitor leaves its parent. This makes it ours, so that it is counted.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"in-process", "worker", "bubblewrap", "podman", "microvm"} {
		t.Run(name, func(t *testing.T) {
			var tier sandbox.Isolation
			roots := []string{strconv.Itoa(os.Getpid())}
			switch name {
			case "worker":
				tier, roots = liveWorkers(t), append(roots, given(t, "WORKER_PID"))
			case "bubblewrap":
				tier = liveBubblewrap(t)
			case "podman":
				tier = livePodman(t)
			case "microvm":
				vm := liveMicroVM(t)
				vm.Sessions = 0
				tier = vm
			}
			measure(t, tier, roots)
		})
	}
}

func measure(t *testing.T, tier sandbox.Isolation, roots []string) {
	const sessions, calls = 7, 100
	memory := func() float64 {
		debug.FreeOSMemory()
		return pss(roots)
	}
	sandboxtest.Interpreter(t)
	var (
		box *sandbox.Sandbox
		s   session
	)
	debug.FreeOSMemory()
	before := pss(roots[:1]) // The whole of a worker counts as the tier's.
	start := median(1, func() { box = sandboxtest.New(t, sandbox.Config{Isolation: tier}) })
	empty := memory()
	opening := median(sessions, func() {
		s = openIn(t, box, sandbox.Options{Funcs: funcs{"echo": echo}})
		s.gives("echo(6 * 7)", "42")
	})
	full := memory()
	call := median(9, func() { s.gives(fmt.Sprintf("sum(echo(1) for _ in range(%d))", calls), strconv.Itoa(calls)) }) / calls
	t.Logf("New %v and %.0f MiB; a session and its first script %v and %.1f MiB; a host call %v",
		start.Round(time.Millisecond), empty-before, opening.Round(10*time.Microsecond), (full-empty)/sessions, call.Round(100*time.Nanosecond))
}
