//go:build live && linux

package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/agentica-go/agentica/sandbox"
	"github.com/agentica-go/agentica/sandbox/sandboxtest"
)

// given returns something that scripts/live/isolation.sh has set up.
func given(t *testing.T, name string) string {
	value := os.Getenv("AGENTICA_LIVE_" + name)
	if value == "" {
		t.Skip("run make live ONLY=isolation")
	}
	return value
}

func liveWorkers(t *testing.T) sandbox.Workers {
	return sandbox.Workers{Addresses: strings.Fields(given(t, "WORKERS")), Key: os.Getenv("AGENTICA_WORKER_KEY")}
}

func liveBubblewrap(t *testing.T) sandbox.Bubblewrap {
	return sandbox.Bubblewrap{Python: given(t, "PYTHON")}
}

func livePodman(t *testing.T) sandbox.Container {
	return sandbox.Container{Engine: "podman", Image: given(t, "CONTAINER"), Python: given(t, "PYTHON")}
}

func liveMicroVM(t *testing.T) sandbox.MicroVM {
	return sandbox.MicroVM{Image: given(t, "MICROVM"), Emulate: true, Sessions: 4}
}

// printsAsNative runs the recorded scripts. They share a session, since some tiers are slow to open one.
func printsAsNative(t *testing.T, box *sandbox.Sandbox) {
	s, outputs := openIn(t, box, sandbox.Options{}), readArchives(t, nativeOutputs)
	for i, script := range scripts(t) {
		var got strings.Builder
		if _, err := s.RunScript(t.Context(), sandbox.Script{Code: string(script.Data), Stdout: &got}); err != nil || got.String() != string(outputs[i].Data) {
			t.Errorf("%s: %v\nprinted\n%s\nwant\n%s", script.Name, err, &got, outputs[i].Data)
		}
		s.ok(`import os, shutil
os.chdir("/workspace")
for name in os.listdir(): (shutil.rmtree if os.path.isdir(name) else os.remove)(name)
for name in [name for name in globals() if name[:2] != "__"]: del globals()[name]`)
	}
}

func TestTierWorker(t *testing.T) { printsAsNative(t, conform(t, liveWorkers(t))) }

func TestTierBubblewrap(t *testing.T) { conformNative(t, liveBubblewrap(t)) }

func TestTierBubblewrapInVirtualEnvironment(t *testing.T) {
	project := t.TempDir()
	if out, err := exec.Command(given(t, "PYTHON"), "-m", "venv", "--without-pip", project).CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	for _, name := range []string{"lib/python3.14/site-packages/mine.py", ".env"} {
		if err := os.WriteFile(filepath.Join(project, name), []byte("x = 1"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	box := sandboxtest.New(t, sandbox.Config{Isolation: sandbox.Bubblewrap{Python: filepath.Join(project, "bin/python")}})
	s := openIn(t, box, sandbox.Options{})
	s.gives("import mine, sqlite3; mine.x", "1")
	s.refuses(fmt.Sprintf("open(%q)", filepath.Join(project, ".env")))
}

func TestTierPodman(t *testing.T) { conformNative(t, livePodman(t)) }

func TestTierMicroVM(t *testing.T) { printsAsNative(t, conform(t, liveMicroVM(t))) }

func conformNative(t *testing.T, tier sandbox.Isolation) {
	box := conform(t, tier)
	t.Run("scripts", func(t *testing.T) { printsAsNative(t, box) })
	t.Run("pandas", func(t *testing.T) {
		s := openIn(t, sandboxtest.New(t, sandbox.Config{Isolation: tier}), sandbox.Options{Funcs: funcs{"echo": echo}})
		s.gives(`import numpy as np, pandas as pd
totals = pd.DataFrame({"k": list("abab"), "n": np.arange(4)}).groupby("k").n.sum()
totals.to_csv("totals.csv")
echo([totals["b"], (np.ones((300, 300)) @ np.ones((300, 300)))[0, :2]])`, "[4, [300.0, 300.0]]")
		if data, err := s.ReadFile("totals.csv"); string(data) != "k,n\na,2\nb,4\n" {
			t.Errorf("read %q, %v", data, err)
		}
	})
	t.Run("kernel limits", func(t *testing.T) {
		dir := t.TempDir()
		listener, err := net.Listen("unix", filepath.Join(dir, "socket"))
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		s := openIn(t, box, sandbox.Options{Workspace: sandbox.Workspace{Dir: dir, Writable: true}, Prelude: `
import _socket, _thread, ctypes, mmap, resource
status = dict(line.split(":", 1) for line in open("/proc/self/status"))`})
		s.gives("[status[k].strip() for k in ('CapEff', 'NoNewPrivs', 'Seccomp')]", "['0000000000000000', '1', '2']")
		s.gives("sorted(p for p in os.listdir('/proc') if p.isdigit()) == ['1', str(os.getpid())]", "True")
		s.gives("[line.split(':')[0].strip() for line in open('/proc/net/dev') if line.split()[0].startswith(('lo', 'e'))]", "['lo']")
		s.gives("ctypes.CDLL(None).fork()", "-1")
		s.raises("_thread.start_new_thread(print, ())", "RuntimeError", "thread")
		s.raises("resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))", "ValueError", "")
		s.refuses("_socket.socket(_socket.AF_UNIX).connect('socket')")
		s.refuses("os.open('tool', os.O_CREAT, 0o4755)")
		s.gives("open('plain', 'w').close(); os.chmod('plain', 0o4755); os.stat('plain').st_mode & 0o7111", "0")
		s.refuses("mmap.mmap(-1, 1 << 30)")
		s.refuses("open('/dev/shm/file', 'w')")
	})
	t.Run("warm", func(t *testing.T) {
		box := sandboxtest.New(t, sandbox.Config{Isolation: tier, Warm: 2, Prelude: "seen = []"})
		for range 3 {
			openIn(t, box, sandbox.Options{}).gives("seen.append(1); seen", "[1]")
		}
	})
}

func TestTierAuto(t *testing.T) {
	from := []sandbox.Isolation{liveWorkers(t), liveBubblewrap(t)}
	box := sandboxtest.New(t, sandbox.Config{Isolation: sandbox.Auto{Need: sandbox.NativePython, From: from}})
	openIn(t, box, sandbox.Options{}).gives("import sys; sys.platform", "'linux'")

	t.Setenv("PATH", t.TempDir()) // There is no bwrap.
	_, err := sandbox.New(t.Context(), sandbox.Config{Isolation: sandbox.Auto{Need: sandbox.NativePython, From: from}})
	if !errors.Is(err, sandbox.ErrNoIsolation) || !strings.Contains(err.Error(), "bwrap") {
		t.Errorf("without bwrap: %v", err)
	}
}

// machines returns the ids of the QEMU processes that this one has started.
func machines() (pids []int) {
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		stat, _ := os.ReadFile(path)
		if f := strings.Fields(string(stat)); len(f) > 3 && strings.HasPrefix(f[1], "(qemu") && f[3] == strconv.Itoa(os.Getpid()) {
			pid, _ := strconv.Atoi(f[0])
			pids = append(pids, pid)
		}
	}
	return pids
}

// All the layers at once: a host function, a machine for each group, and WebAssembly for each session.
func TestTierStacked(t *testing.T) {
	tier := liveMicroVM(t)
	tier.Idle = time.Millisecond
	box := sandboxtest.New(t, sandbox.Config{
		Isolation: sandbox.Auto{Need: sandbox.OwnKernel, From: []sandbox.Isolation{tier}},
		Limits:    sandbox.Limits{Time: 5 * time.Minute},
	})
	join := func(group string) session {
		s, err := box.Open(sandbox.WithGroup(t.Context(), group), sandbox.Options{Funcs: funcs{
			"customer": func(context.Context, *sandbox.Call) (any, error) { return group, nil },
		}})
		if err != nil {
			t.Fatal(err)
		}
		session{s, t}.gives("import sys; customer(), sys.platform, 'mine' in dir()", fmt.Sprintf("('%s', 'emscripten', False)", group))
		session{s, t}.ok("mine = 1")
		return session{s, t}
	}
	ann, _ := join("ann"), join("ann")
	anns := machines()
	bob := join("bob")
	if len(anns) != 1 || len(machines()) != 2 {
		t.Fatalf("one group had the machines %v, and two have %v", anns, machines())
	}

	if err := syscall.Kill(anns[0], syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	ann.ends(sandbox.Script{Code: "mine"}, sandbox.ErrLost)
	bob.gives("mine", "1")

	bob.Close()
	for deadline := time.Now().Add(time.Minute); len(machines()) > 0; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the idle machines %v still run", machines())
		}
	}
}
