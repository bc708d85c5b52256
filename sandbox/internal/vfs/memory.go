package vfs

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Memory returns an empty folder in memory that draws on quota.
func Memory(quota *Quota) FS {
	return &memory{quota, &node{children: map[string]*node{}, modTime: time.Now()}}
}

type memory struct {
	quota *Quota
	root  *node
}

type node struct {
	children map[string]*node // nil for a file
	data     []byte
	modTime  time.Time
	// users counts the name and the open handles: a removed file keeps its room
	// for as long as it is open.
	users int
}

func (n *node) info(name string) info {
	if n.children != nil {
		return info{name, 0, fs.ModeDir | 0o755, n.modTime}
	}
	return info{name, int64(len(n.data)), 0o644, n.modTime}
}

// touch moves the time on even when the clock is coarse: Python finds a new
// module only if its folder's time has changed.
func (n *node) touch() {
	next := n.modTime.Add(time.Microsecond)
	if n.modTime = time.Now(); n.modTime.Before(next) {
		n.modTime = next
	}
}

func (m *memory) release(n *node) {
	if n.users--; n.users == 0 {
		m.quota.give(int64(len(n.data)), 1)
	}
}

func (m *memory) find(name string) (*node, error) {
	n := m.root
	if name == "." {
		return n, nil
	}
	for part := range strings.SplitSeq(name, "/") {
		if n.children == nil {
			return nil, syscall.ENOTDIR
		}
		if n = n.children[part]; n == nil {
			return nil, fs.ErrNotExist
		}
	}
	return n, nil
}

func (m *memory) findDir(name string) (*node, error) {
	n, err := m.find(name)
	if err == nil && n.children == nil {
		return nil, syscall.ENOTDIR
	}
	return n, err
}

// entry returns the folder that would hold name, and what it holds under it.
func (m *memory) entry(name string) (dir, n *node, err error) {
	if name == "." {
		return m.root, m.root, nil
	}
	if dir, err = m.findDir(path.Dir(name)); err != nil {
		return nil, nil, err
	}
	return dir, dir.children[path.Base(name)], nil
}

func (m *memory) create(dir *node, name string, n *node) error {
	if err := m.quota.take(0, 1); err != nil {
		return err
	}
	n.users, n.modTime = 1, time.Now()
	dir.children[path.Base(name)] = n
	dir.touch()
	return nil
}

func (m *memory) Open(name string, flag int) (Handle, error) {
	dir, n, err := m.entry(name)
	switch {
	case err != nil:
	case n == nil && flag&os.O_CREATE == 0:
		err = fs.ErrNotExist
	case n == nil:
		n = &node{}
		err = m.create(dir, name, n)
	case flag&os.O_EXCL != 0:
		err = fs.ErrExist
	case n.children != nil:
		err = syscall.EISDIR
	}
	if err != nil {
		return nil, err
	}
	n.users++
	return memoryFile{m, n}, nil
}

func (m *memory) Stat(name string) (fs.FileInfo, error) {
	n, err := m.find(name)
	if err != nil {
		return nil, err
	}
	return n.info(path.Base(name)), nil
}

func (m *memory) Lstat(name string) (fs.FileInfo, error) { return m.Stat(name) }

func (m *memory) Readlink(name string) (string, error) { return notLink(m, name) }

func (m *memory) ReadDir(name string) ([]fs.DirEntry, error) {
	dir, err := m.findDir(name)
	if err != nil {
		return nil, err
	}
	var entries []fs.DirEntry
	for _, child := range slices.Sorted(maps.Keys(dir.children)) {
		entries = append(entries, fs.FileInfoToDirEntry(dir.children[child].info(child)))
	}
	return entries, nil
}

func (m *memory) Mkdir(name string) error {
	dir, n, err := m.entry(name)
	if err != nil {
		return err
	}
	if n != nil {
		return fs.ErrExist
	}
	return m.create(dir, name, &node{children: map[string]*node{}})
}

func (m *memory) Remove(name string) error {
	dir, n, err := m.entry(name)
	switch {
	case err != nil:
		return err
	case n == nil:
		return fs.ErrNotExist
	case len(n.children) > 0:
		return syscall.ENOTEMPTY
	}
	delete(dir.children, path.Base(name))
	dir.touch()
	m.release(n)
	return nil
}

func (m *memory) Rename(from, to string) error {
	fromDir, n, err := m.entry(from)
	if err != nil {
		return err
	}
	toDir, old, err := m.entry(to)
	switch {
	case err != nil:
	case n == nil:
		err = fs.ErrNotExist
	case n == old:
		return nil
	case strings.HasPrefix(to, from+"/"):
		err = syscall.EINVAL
	case old == nil:
	case old.children != nil && n.children == nil:
		err = syscall.EISDIR
	case old.children == nil && n.children != nil:
		err = syscall.ENOTDIR
	default:
		err = m.Remove(to)
	}
	if err != nil {
		return err
	}
	delete(fromDir.children, path.Base(from))
	toDir.children[path.Base(to)] = n
	fromDir.touch()
	toDir.touch()
	return nil
}

func (m *memory) SetModTime(name string, t time.Time) error {
	n, err := m.find(name)
	if err == nil {
		n.modTime = t
	}
	return err
}

type memoryFile struct {
	fs *memory
	*node
}

func (f memoryFile) ReadAt(b []byte, offset int64) (int, error) {
	return bytes.NewReader(f.data).ReadAt(b, offset)
}

func (f memoryFile) WriteAt(b []byte, offset int64) (int, error) {
	if err := f.Truncate(max(int64(len(f.data)), offset+int64(len(b)))); err != nil {
		return 0, err
	}
	return copy(f.data[offset:], b), nil
}

func (f memoryFile) Truncate(size int64) error {
	growth := size - int64(len(f.data))
	if err := f.fs.quota.take(growth, 0); err != nil {
		return err
	}
	if growth >= 0 {
		f.data = append(f.data, make([]byte, growth)...)
	} else {
		f.data = append([]byte(nil), f.data[:size]...) // Reslicing would keep the memory.
	}
	f.modTime = time.Now()
	return nil
}

func (f memoryFile) Stat() (fs.FileInfo, error) { return f.info(""), nil }

func (f memoryFile) Close() error {
	f.fs.release(f.node)
	return nil
}
