package sandbox

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strconv"

	"github.com/agentica-go/agentica/sandbox/internal/vfs"
	"github.com/agentica-go/agentica/sandbox/internal/vm"
	"github.com/agentica-go/agentica/sandbox/pyodide"
)

// InProcess runs scripts in WebAssembly, in this process. It needs nothing installed.
type InProcess struct{}

func (InProcess) String() string                   { return "WebAssembly in process" }
func (InProcess) traits() (weight int, meets Need) { return 0, 0 }

func (i InProcess) open(ctx context.Context, config Config) (Isolation, backend, error) {
	b, err := newInProcess(ctx, config)
	return i, b, err
}

func interpreter(ctx context.Context, config Config) (pyodide.Files, error) {
	if config.Interpreter != nil {
		return pyodide.Read(config.Interpreter)
	}
	return pyodide.Fetcher{CacheDir: config.CacheDir, Mirror: config.Mirror, Progress: config.Progress}.Fetch(ctx)
}

// inProcess is the backend that runs guests in WebAssembly, in this process.
type inProcess struct {
	limits   Limits
	engine   *vm.Engine
	pool     *pool
	packages map[string]vfs.FS
}

func newInProcess(ctx context.Context, config Config) (_ *inProcess, err error) {
	files, err := interpreter(ctx, config)
	if err != nil {
		return nil, err
	}
	engine, image, err := vm.Load(ctx, files, config.CacheDir, config.Progress)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			engine.Close()
		}
	}()
	b := &inProcess{limits: config.Limits, engine: engine, packages: map[string]vfs.FS{}}
	use := func(image *vm.Image, warm int) error {
		template, err := engine.Template(image, b.limits.Memory, config.Portable)
		if err == nil {
			b.pool = newPool(template, warm)
		}
		return err
	}

	var preludes []string
	for i, packages := range config.Packages {
		name := "packages" + strconv.Itoa(i)
		b.packages[name] = vfs.Static(packages)
		preludes = append(preludes, fmt.Sprintf("__import__('sys').path.insert(-1, '/%s')", name))
	}
	if config.Prelude != "" {
		preludes = append(preludes, config.Prelude)
	}
	if preludes != nil {
		if err := use(image, 0); err != nil {
			return nil, err
		}
		image, err = b.snapshotAfter(ctx, preludes)
		b.pool.close()
		if err != nil {
			return nil, fmt.Errorf("prelude: %w", err)
		}
	}
	return b, use(image, config.Warm)
}

// snapshotAfter returns the image of an interpreter that has run the preludes.
func (b *inProcess) snapshotAfter(ctx context.Context, preludes []string) (*vm.Image, error) {
	g, err := b.startLocal(Workspace{})
	if err != nil {
		return nil, err
	}
	// The collector passes over frozen objects, and so does not copy their pages.
	if err := runPreludes(ctx, g, b.limits, append(preludes, "__import__('gc').collect(); __import__('gc').freeze()")); err != nil {
		return nil, err
	}
	defer g.close()
	if g.tree.OpenFiles() > 0 {
		return nil, errors.New("it left a file open, which sessions cannot share")
	}
	return g.machine.Snapshot(), nil
}

func (b *inProcess) start(_ context.Context, w Workspace) (guest, error) { return b.startLocal(w) }

func (b *inProcess) startLocal(w Workspace) (*localGuest, error) {
	memory := b.limits.quota()
	workspace, root, err := w.mount(b.limits, memory)
	if err != nil {
		return nil, err
	}
	return b.startWith(workspace, root, memory)
}

// startWith starts a guest on a workspace. It takes over root, if there is one.
func (b *inProcess) startWith(workspace vfs.FS, root *os.Root, memory *vfs.Quota) (g *localGuest, err error) {
	g = &localGuest{pool: b.pool, files: files{root: root, budget: int64(b.limits.FileBytes)}}
	mounts := map[string]vfs.FS{vm.Workspace[1:]: workspace, "tmp": vfs.Memory(memory)}
	maps.Copy(mounts, b.packages)
	g.tree = b.engine.Tree(mounts)

	if g.machine, err = b.pool.take(); err != nil {
		g.closeFiles()
		return nil, err
	}
	g.machine.Attach(g.tree, b.limits.frame())
	return g, nil
}

func (b *inProcess) close() {
	b.pool.close()
	b.engine.Close()
}
