package vfs

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A Tree joins folders under one root and notes which files change. Its paths
// are absolute and clean. It is not safe for concurrent use.
type Tree struct {
	mounts  map[string]FS
	open    map[*File]bool
	changed map[string]bool
}

// NewTree returns a tree with each of mounts as a top-level folder.
func NewTree(mounts map[string]FS) *Tree {
	return &Tree{mounts, map[*File]bool{}, map[string]bool{}}
}

// Resolve returns the folder that holds a path, and the name within it. Use it
// to look; changes go through the tree.
func (t *Tree) Resolve(p string) (fsys FS, name string) {
	top, name, nested := strings.Cut(p[1:], "/")
	if fsys := t.mounts[top]; fsys != nil {
		if !nested {
			name = "."
		}
		return fsys, name
	}
	root := Memory(&Quota{Files: len(t.mounts)})
	for top := range t.mounts {
		_ = root.Mkdir(top)
	}
	return ReadOnly(root), path.Join(".", p)
}

// A File is an open file of a [Tree].
type File struct {
	Handle
	// Path follows the file when it is renamed.
	Path    string
	tree    *Tree
	removed bool
}

// Open opens a regular file. Beyond the flags of [FS] it knows os.O_TRUNC.
func (t *Tree) Open(p string, flag int) (*File, error) {
	fsys, name := t.Resolve(p)
	created := false
	if flag&os.O_CREATE != 0 {
		_, err := fsys.Stat(name)
		created = err != nil
	}
	handle, err := fsys.Open(name, flag&^os.O_TRUNC)
	if err != nil {
		return nil, err
	}
	f := &File{Handle: handle, Path: p, tree: t}
	t.open[f] = true
	if created || flag&os.O_TRUNC != 0 && flag&changingFlags != 0 {
		if err := f.Truncate(0); err != nil && !created {
			f.Close()
			return nil, err
		}
		f.noteChange()
	}
	return f, nil
}

func (f *File) noteChange() {
	if !f.removed {
		f.tree.changed[f.Path] = true
	}
}

// WriteAt writes to the file and notes the change.
func (f *File) WriteAt(b []byte, offset int64) (int, error) {
	n, err := f.Handle.WriteAt(b, offset)
	if n > 0 {
		f.noteChange()
	}
	return n, err
}

// Truncate resizes the file and notes the change.
func (f *File) Truncate(size int64) error {
	err := f.Handle.Truncate(size)
	if err == nil {
		f.noteChange()
	}
	return err
}

// Close closes the file.
func (f *File) Close() error {
	delete(f.tree.open, f)
	return f.Handle.Close()
}

// Remove removes a file or an empty folder.
func (t *Tree) Remove(p string) error {
	fsys, name := t.Resolve(p)
	if name == "." {
		return syscall.EBUSY
	}
	if err := fsys.Remove(name); err != nil {
		return err
	}
	t.forget(p)
	return nil
}

func (t *Tree) forget(p string) {
	delete(t.changed, p)
	for f := range t.open {
		f.removed = f.removed || f.Path == p
	}
}

// Rename moves a file or a folder within one mount.
func (t *Tree) Rename(from, to string) error {
	fsys, fromName := t.Resolve(from)
	_, toName := t.Resolve(to)
	switch {
	case fromName == "." || toName == ".":
		return syscall.EBUSY
	case strings.TrimSuffix(from, fromName) != strings.TrimSuffix(to, toName):
		return syscall.EXDEV
	}
	if err := fsys.Rename(fromName, toName); err != nil || from == to {
		return err
	}
	moved := func(p string) string {
		if rest, ok := strings.CutPrefix(p, from); ok && (rest == "" || rest[0] == '/') {
			return to + rest
		}
		return p
	}
	t.forget(to)
	for f := range t.open {
		f.Path = moved(f.Path)
	}
	if info, err := fsys.Lstat(toName); err == nil && info.Mode().IsRegular() {
		delete(t.changed, from)
		t.changed[to] = true
		return nil
	}
	for _, p := range t.TakeChanged() {
		t.changed[moved(p)] = true
	}
	return nil
}

// TakeChanged returns, in order, the files that were written since it was last
// called and still exist.
func (t *Tree) TakeChanged() []string {
	paths := slices.Sorted(maps.Keys(t.changed))
	clear(t.changed)
	return paths
}

// OpenFiles returns the number of files that are open.
func (t *Tree) OpenFiles() int { return len(t.open) }

// Close closes every open file.
func (t *Tree) Close() {
	for f := range t.open {
		f.Close()
	}
}

// FileInfo describes a read-only file that is made up on demand.
func FileInfo(name string, size int64) fs.FileInfo { return info{name, size, 0o444, time.Time{}} }
