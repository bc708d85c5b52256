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

// inProcess is the backend that runs guests in WebAssembly, in this process.
type inProcess struct {
	limits   Limits
	engine   *vm.Engine
	pool     *pool
	packages map[string]vfs.FS
}

func newInProcess(ctx context.Context, files pyodide.Files, config Config) (_ *inProcess, err error) {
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
	s, released := newSession(b.limits, Options{}), make(chan struct{})
	s.guest, s.release = g, func() { close(released) }
	defer func() {
		s.Close()
		<-released
	}()
	// The collector passes over frozen objects, and so does not copy their pages.
	for _, code := range append(preludes, "__import__('gc').collect(); __import__('gc').freeze()") {
		if _, err := s.run(ctx, Script{Name: preludeName, Code: code, Timeout: max(b.limits.Time, defaultTime)}); err != nil {
			return nil, err
		}
	}
	if g.tree.OpenFiles() > 0 {
		return nil, errors.New("it left a file open, which sessions cannot share")
	}
	return g.machine.Snapshot(), nil
}

func (b *inProcess) start(w Workspace) (guest, error) { return b.startLocal(w) }

func (b *inProcess) startLocal(w Workspace) (g *localGuest, err error) {
	g = &localGuest{pool: b.pool, budget: int64(b.limits.FileBytes)}
	quota := vfs.Quota{Bytes: g.budget, Files: b.limits.Files}
	memory := new(quota)
	workspace := vfs.Memory(memory)
	if w.Dir != "" {
		if g.root, err = os.OpenRoot(w.Dir); err != nil {
			return nil, fmt.Errorf("workspace: %w", err)
		}
		if workspace = vfs.Host(g.root, new(quota)); !w.Writable {
			workspace = vfs.ReadOnly(workspace)
		}
	}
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
