package vfs

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Host returns a folder of the host that may grow by quota. Nothing outside
// root can be reached, by a link or otherwise, and only regular files open.
func Host(root *os.Root, quota *Quota) FS { return &host{Root: root, quota: quota} }

type host struct {
	*os.Root
	quota *Quota
	open  []*hostFile
}

func (h *host) Open(name string, flag int) (Handle, error) {
	created := 0
	switch info, err := h.Stat(name); {
	case err != nil && flag&os.O_CREATE != 0:
		created = 1
	case err != nil:
		return nil, err
	case flag&os.O_EXCL != 0:
		return nil, fs.ErrExist
	case info.IsDir():
		return nil, syscall.EISDIR
	case !info.Mode().IsRegular(): // A pipe would block, and a device is no file.
		return nil, fs.ErrPermission
	}
	if err := h.quota.take(0, created); err != nil {
		return nil, err
	}
	file, err := h.OpenFile(name, flag, 0o666)
	if err != nil {
		h.quota.give(0, created)
		return nil, err
	}
	f := &hostFile{file, h}
	h.open = append(h.open, f)
	return f, nil
}

func (h *host) ReadDir(name string) ([]fs.DirEntry, error) {
	if info, err := h.Stat(name); err == nil && !info.IsDir() {
		return nil, syscall.ENOTDIR
	}
	dir, err := h.Root.Open(name)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	entries, err := dir.ReadDir(0)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

func (h *host) Mkdir(name string) error {
	if err := h.quota.take(0, 1); err != nil {
		return err
	}
	err := h.Root.Mkdir(name, 0o777)
	if err != nil {
		h.quota.give(0, 1)
	}
	return err
}

func (h *host) Remove(name string) error {
	return h.replace(name, func() error { return h.Root.Remove(name) })
}

func (h *host) Rename(from, to string) error {
	return h.replace(to, func() error { return h.Root.Rename(from, to) })
}

// replace does something that may unlink name, and gives its room back if it did.
// The bytes of an open file stay on the disk, so they stay charged.
func (h *host) replace(name string, do func() error) error {
	old, statErr := h.Lstat(name)
	if err := do(); err != nil || statErr != nil {
		return err
	}
	if now, err := h.Lstat(name); err == nil && os.SameFile(old, now) {
		return nil
	}
	h.quota.give(0, 1)
	if old.Mode().IsRegular() && !slices.ContainsFunc(h.open, func(f *hostFile) bool { return f.is(old) }) {
		h.quota.give(old.Size(), 0)
	}
	return nil
}

func (h *host) SetModTime(name string, t time.Time) error { return h.Chtimes(name, t, t) }

type hostFile struct {
	*os.File
	fs *host
}

func (f *hostFile) is(other fs.FileInfo) bool {
	info, err := f.Stat()
	return err == nil && os.SameFile(info, other)
}

// resize charges for the change from the file's size to newSize of it, around do.
func (f *hostFile) resize(newSize func(int64) int64, do func() error) error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	growth := newSize(info.Size()) - info.Size()
	if err := f.fs.quota.take(max(growth, 0), 0); err != nil {
		return err
	}
	if err := do(); err != nil {
		return err
	}
	f.fs.quota.give(max(-growth, 0), 0)
	return nil
}

func (f *hostFile) WriteAt(b []byte, offset int64) (n int, err error) {
	err = f.resize(func(size int64) int64 { return max(size, offset+int64(len(b))) }, func() error {
		n, err = f.File.WriteAt(b, offset)
		return err
	})
	return n, err
}

func (f *hostFile) Truncate(size int64) error {
	return f.resize(func(int64) int64 { return size }, func() error { return f.File.Truncate(size) })
}

func (f *hostFile) Close() error {
	f.fs.open = slices.DeleteFunc(f.fs.open, func(other *hostFile) bool { return other == f })
	return f.File.Close()
}
