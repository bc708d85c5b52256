package sandbox

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"

	"github.com/agentica-go/agentica/sandbox/internal/vfs"
	"github.com/agentica-go/agentica/sandbox/internal/vm"
	"github.com/agentica-go/agentica/sandbox/internal/wire"
)

// A localGuest is a guest of the [inProcess] backend.
type localGuest struct {
	pool    *pool
	machine *vm.Machine
	root    *os.Root // nil for a workspace in memory
	budget  int64    // the most bytes to read out at once

	// mu guards tree. The guest holds it except while the host has the turn, so
	// host functions can use the files.
	mu   sync.Mutex
	tree *vfs.Tree
}

func (g *localGuest) exchange(request wire.Frame, handle wire.Handler) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.machine.Exchange(request, func(f wire.Frame) (wire.Frame, error) {
		g.mu.Unlock()
		defer g.mu.Lock()
		return handle(f)
	})
}

func (g *localGuest) interrupt() { g.machine.Interrupt() }
func (g *localGuest) kill()      { g.machine.Kill() }

func (g *localGuest) workspace() vfs.FS {
	fsys, _ := g.tree.Resolve(vm.Workspace)
	return fsys
}

func (g *localGuest) readFile(name string) ([]byte, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	file, err := g.read(name, g.budget)
	return file.Data, err
}

// read returns a file, without its data if that is over limit.
func (g *localGuest) read(name string, limit int64) (Artifact, error) {
	file := Artifact{Name: name}
	f, err := g.workspace().Open(name, os.O_RDONLY)
	if err != nil {
		return file, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return file, err
	}
	if file.Size = info.Size(); file.Size > limit {
		return file, fmt.Errorf("%d bytes are over the limit of %d", file.Size, limit)
	}
	data := make([]byte, file.Size)
	if _, err := io.ReadFull(io.NewSectionReader(f, 0, file.Size), data); err != nil {
		return file, err
	}
	file.Data = data
	return file, nil
}

func (g *localGuest) writeFile(name string, data []byte) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	workspace := g.workspace()
	for i, c := range name {
		if c == '/' {
			if err := workspace.Mkdir(name[:i]); err != nil && !errors.Is(err, fs.ErrExist) {
				return err
			}
		}
	}
	f, err := workspace.Open(name, os.O_WRONLY|os.O_CREATE)
	if err != nil {
		return err
	}
	// Sizing it first leaves the old contents if the new do not fit.
	if err = f.Truncate(int64(len(data))); err == nil {
		_, err = f.WriteAt(data, 0)
	}
	return errors.Join(err, f.Close())
}

func (g *localGuest) artifacts() (artifacts []Artifact) {
	g.mu.Lock()
	defer g.mu.Unlock()
	budget := g.budget
	for _, path := range g.tree.TakeChanged() {
		if name, ok := strings.CutPrefix(path, vm.Workspace+"/"); ok {
			if file, err := g.read(name, budget); !errors.Is(err, fs.ErrNotExist) {
				artifacts = append(artifacts, file)
				budget -= int64(len(file.Data))
			}
		}
	}
	return artifacts
}

func (g *localGuest) closeFiles() {
	g.tree.Close()
	if g.root != nil {
		g.root.Close()
	}
}

func (g *localGuest) close() {
	g.closeFiles()
	g.pool.release(g.machine)
}
