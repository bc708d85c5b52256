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
)

var errWorkspace = errors.New("workspace")

// files are the files of a guest whose workspace this process holds.
type files struct {
	root   *os.Root // nil for a workspace in memory
	budget int64    // the most bytes to read out at once

	// mu guards tree. It is free while the host has the turn, so host functions
	// can use the files.
	mu   sync.Mutex
	tree *vfs.Tree
}

func (l Limits) quota() *vfs.Quota { return &vfs.Quota{Bytes: int64(l.FileBytes), Files: l.Files} }

// mount returns the workspace's folder, and its root if that is on the host.
func (w Workspace) mount(limits Limits, memory *vfs.Quota) (vfs.FS, *os.Root, error) {
	if w.Dir == "" {
		return vfs.Memory(memory), nil, nil
	}
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", errWorkspace, err)
	}
	folder := vfs.Host(root, limits.quota())
	if !w.Writable {
		folder = vfs.ReadOnly(folder)
	}
	return folder, root, nil
}

func (w *files) workspace() vfs.FS {
	fsys, _ := w.tree.Resolve(vm.Workspace)
	return fsys
}

func (w *files) readFile(name string) ([]byte, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	file, err := w.read(name, w.budget)
	return file.Data, err
}

// read returns a file, without its data if that is over limit.
func (w *files) read(name string, limit int64) (Artifact, error) {
	file := Artifact{Name: name}
	f, err := w.workspace().Open(name, os.O_RDONLY)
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

func (w *files) writeFile(name string, data []byte) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	workspace := w.workspace()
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

func (w *files) artifacts() (artifacts []Artifact) {
	w.mu.Lock()
	defer w.mu.Unlock()
	budget := w.budget
	for _, path := range w.tree.TakeChanged() {
		if name, ok := strings.CutPrefix(path, vm.Workspace+"/"); ok {
			if file, err := w.read(name, budget); !errors.Is(err, fs.ErrNotExist) {
				artifacts = append(artifacts, file)
				budget -= int64(len(file.Data))
			}
		}
	}
	return artifacts
}

func (w *files) closeFiles() {
	w.tree.Close()
	if w.root != nil {
		w.root.Close()
	}
}
