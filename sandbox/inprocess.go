package sandbox

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strconv"
	"sync"

	"github.com/agentica-go/agentica/sandbox/internal/vfs"
	"github.com/agentica-go/agentica/sandbox/internal/vm"
	"github.com/agentica-go/agentica/sandbox/internal/wire"
	"github.com/agentica-go/agentica/sandbox/pyodide"
)

// inProcess is the backend that runs guests in WebAssembly, in this process.
type inProcess struct {
	limits   Limits
	engine   *vm.Engine
	template *vm.Template
	packages map[string]vfs.FS

	warm       chan *vm.Machine // nil without a pool; each of its goroutines holds one machine
	closing    chan struct{}
	background sync.WaitGroup
}

func newInProcess(ctx context.Context, files pyodide.Files, config Config) (*inProcess, error) {
	engine, image, err := vm.Load(ctx, files, config.CacheDir, config.Progress)
	if err != nil {
		return nil, err
	}
	b := &inProcess{limits: config.Limits, engine: engine, packages: map[string]vfs.FS{}, closing: make(chan struct{})}
	if b.template, err = engine.Template(image, b.limits.Memory, config.Portable); err != nil {
		engine.Close()
		return nil, err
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
		if err := b.extend(ctx, preludes, config.Portable); err != nil {
			b.close()
			return nil, fmt.Errorf("prelude: %w", err)
		}
	}
	if config.Warm > 0 {
		b.warm = make(chan *vm.Machine)
	}
	for range config.Warm {
		b.background.Go(b.keepWarm)
	}
	return b, nil
}

// extend replaces the template with one that has run the preludes.
func (b *inProcess) extend(ctx context.Context, preludes []string, portable bool) error {
	g, err := b.startLocal(Workspace{})
	if err != nil {
		return err
	}
	image, err := b.snapshotAfter(ctx, g, preludes)
	if err != nil {
		return err
	}
	template, err := b.engine.Template(image, b.limits.Memory, portable)
	if err == nil {
		b.template.Close()
		b.template = template
	}
	return err
}

// snapshotAfter has closed g by the time it returns.
func (b *inProcess) snapshotAfter(ctx context.Context, g *localGuest, preludes []string) (*vm.Image, error) {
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

// newMachine starts a machine. Rehearsing is for one that has time to spare.
func (b *inProcess) newMachine(rehearse bool) (*vm.Machine, error) {
	m, reused, err := b.template.Start()
	if err != nil {
		return nil, err
	}
	request := wire.Frame{Kind: wire.Seed}
	if rehearse && !reused {
		request.Kind = wire.Rehearse
	}
	m.Attach(vfs.NewTree(nil), b.limits.frame())
	if err := m.Exchange(request, ignoreFrames); err != nil {
		b.template.Release(m)
		return nil, err
	}
	return m, nil
}

// keepWarm keeps one machine ready.
func (b *inProcess) keepWarm() {
	for {
		m, err := b.newMachine(true)
		if err != nil {
			return // Open meets the same error, and reports it.
		}
		select {
		case b.warm <- m:
		case <-b.closing:
			b.template.Release(m)
			return
		}
	}
}

func (b *inProcess) start(w Workspace) (guest, error) { return b.startLocal(w) }

func (b *inProcess) startLocal(w Workspace) (g *localGuest, err error) {
	g = &localGuest{release: b.release, budget: int64(b.limits.FileBytes)}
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

	select {
	case g.machine = <-b.warm:
	default:
		if g.machine, err = b.newMachine(false); err != nil {
			g.closeFiles()
			return nil, err
		}
	}
	g.machine.Attach(g.tree, b.limits.frame())
	return g, nil
}

func (b *inProcess) release(m *vm.Machine) {
	if b.warm == nil {
		b.template.Release(m)
	} else {
		b.background.Go(func() { b.template.Release(m) })
	}
}

func (b *inProcess) close() {
	close(b.closing)
	b.background.Wait()
	b.template.Close()
	b.engine.Close()
}
