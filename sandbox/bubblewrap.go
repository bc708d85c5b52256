package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/agentica-go/agentica/sandbox/internal/vm"
)

// Bubblewrap runs each session in a native CPython 3.14, in Linux namespaces that
// bwrap sets up. It sees its libraries and its workspace, and has no network,
// privileges, threads or processes.
type Bubblewrap struct {
	// Python is the interpreter, which may be a virtual environment's. Scripts can
	// import what is installed there. The default is python3.14 on the PATH.
	Python string
}

func (Bubblewrap) String() string { return "bubblewrap" }

func (Bubblewrap) traits() (weight int, meets Need) { return 2, OwnProcess | NativePython }

func (b Bubblewrap) open(ctx context.Context, config Config) (Isolation, backend, error) {
	python, mounts, err := inspectPython(ctx, cmp.Or(b.Python, "python3.14"))
	if err != nil {
		return nil, nil, fmt.Errorf("%v: %w", b, err)
	}
	backend, err := newNative(ctx, config, func(l Limits, library string, w Workspace, args []string) ([]string, error) {
		size := strconv.Itoa(l.FileBytes)
		workspace := []string{"--size", size, "--tmpfs", vm.Workspace}
		if w.Dir != "" {
			if workspace = []string{"--ro-bind", w.Dir, vm.Workspace}; w.Writable {
				workspace[0] = "--bind"
			}
		}
		return slices.Concat(
			// Each is named, because --unshare-all goes on without some.
			[]string{"bwrap", "--unshare-user", "--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"},
			[]string{"--as-pid-1", "--new-session", "--clearenv", "--cap-drop", "ALL", "--uid", "65534", "--gid", "65534", "--hostname", "sandbox"},
			[]string{"--proc", "/proc", "--dev", "/dev", "--size", size, "--tmpfs", "/tmp", "--ro-bind", library, libraryMount},
			workspace, mounts,
			[]string{"--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/", "--", python}, args,
		), nil
	})
	if err != nil {
		return nil, nil, fmt.Errorf("%v: %w", b, err)
	}
	return b, backend, nil
}

// inspectPython returns an interpreter's path, and the arguments that mount what it needs.
func inspectPython(ctx context.Context, python string) (path string, mounts []string, err error) {
	const ask = `import json, os, sys
links = [sys.executable]
while os.path.islink(links[-1]): links.append(os.path.join(os.path.dirname(links[-1]), os.readlink(links[-1])))
print(json.dumps({"Links": links, "Prefixes": [sys.prefix, sys.base_prefix, os.path.dirname(os.path.dirname(links[-1]))]}))`
	var found struct{ Links, Prefixes []string }
	out, err := exec.CommandContext(ctx, python, "-I", "-c", ask).Output()
	if err == nil {
		err = json.Unmarshal(out, &found)
	}
	if err != nil || len(found.Links) == 0 {
		return "", nil, fmt.Errorf("run %s: %w", python, cmp.Or(err, exec.ErrNotFound))
	}
	// Not the whole of a prefix: that can be a project or a home.
	paths := []string{"/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/share/zoneinfo", "/etc/ld.so.cache", "/etc/alternatives"}
	for _, prefix := range found.Prefixes {
		if strings.HasPrefix(prefix+"/", vm.Workspace+"/") {
			return "", nil, fmt.Errorf("%s is installed in %s, where a session has its own files", python, vm.Workspace)
		}
		for _, name := range []string{"lib", "lib64", "share/zoneinfo", "pyvenv.cfg"} {
			paths = append(paths, filepath.Join(prefix, name))
		}
	}
	slices.Sort(paths)
	for _, p := range slices.Compact(paths) {
		mounts = append(mounts, "--ro-bind-try", p, p)
	}
	// Python finds its library by following these links.
	last := len(found.Links) - 1
	for i, link := range found.Links[:last] {
		mounts = append(mounts, "--symlink", filepath.Clean(found.Links[i+1]), filepath.Clean(link))
	}
	return found.Links[0], append(mounts, "--ro-bind", found.Links[last], filepath.Clean(found.Links[last])), nil
}
