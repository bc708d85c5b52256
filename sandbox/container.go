package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/agentica-go/agentica/sandbox/internal/vm"
)

// Container runs each session in a native CPython 3.14, in a container of its own
// with a read-only root and no network, privileges, threads or processes.
type Container struct {
	// Image holds Python and what scripts import. It is never pulled.
	Image string
	// Engine is the command, docker or podman. Its containers must run on this
	// machine. The default is docker.
	Engine string
	// Python is the interpreter in the image. The default is python3.
	Python string
	// Flags are added to the engine's run command, such as --runtime=runsc.
	Flags []string
}

// relayMemory is room for the relay, beside the interpreter and its files.
const relayMemory = 128 << 20

func (c Container) String() string { return c.engine() + " container of " + c.Image }

func (c Container) engine() string { return cmp.Or(c.Engine, "docker") }

func (Container) traits() (weight int, meets Need) { return 3, OwnProcess | NativePython }

func (c Container) open(ctx context.Context, config Config) (Isolation, backend, error) {
	if c.Image == "" || c.Image[0] == '-' {
		return nil, nil, errors.New("a container needs the name of an image")
	}
	backend, err := newNative(ctx, config, c.command)
	if err != nil {
		return nil, nil, fmt.Errorf("%v: %w", c, err)
	}
	return c, backend, nil
}

func (c Container) command(l Limits, library string, w Workspace, args []string) ([]string, error) {
	if strings.ContainsAny(library+w.Dir, ",\"\n") { // They would add options to the mount.
		return nil, fmt.Errorf("%q cannot be mounted: a path has a comma, quote or line break", []string{library, w.Dir})
	}
	tmpfs := ":rw,nosuid,nodev,mode=1777,size=" + strconv.Itoa(l.FileBytes)
	workspace := "--tmpfs=" + vm.Workspace + tmpfs
	if w.Dir != "" {
		if workspace = "--mount=type=bind,target=" + vm.Workspace + ",source=" + w.Dir; !w.Writable {
			workspace += ",readonly"
		}
	}
	// The application's own user can use the folders that it grants, and owns what is written.
	own := []string{fmt.Sprintf("--user=%d:%d", max(os.Getuid(), 0), max(os.Getgid(), 0))}
	if strings.HasPrefix(filepath.Base(c.engine()), "podman") {
		if own = append(own, "--read-only-tmpfs=false", "--http-proxy=false", "--image-volume=ignore"); os.Getuid() > 0 {
			own = append(own, "--userns=keep-id")
		}
	}
	memory := strconv.Itoa(l.Memory + 2*l.FileBytes + relayMemory)
	return slices.Concat([]string{
		c.engine(), "run", "--rm", "--interactive", "--pull=never", "--log-driver=none", "--init=false", "--no-healthcheck",
		"--network=none", "--ipc=none", "--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges",
		"--memory=" + memory, "--memory-swap=" + memory, "--pids-limit=16", "--workdir=/",
		"--mount=type=bind,readonly,target=" + libraryMount + ",source=" + library, "--tmpfs=/tmp" + tmpfs, workspace,
		"--entrypoint=" + cmp.Or(c.Python, "python3"),
	}, own, c.Flags, []string{c.Image}, args), nil
}
