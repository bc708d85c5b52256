package vfs

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"
)

const changingFlags = os.O_WRONLY | os.O_RDWR | os.O_CREATE

// ReadOnly returns a view of fsys that refuses every change.
func ReadOnly(fsys FS) FS { return readOnly{fsys} }

// A viewer is the half of an [FS] that changes nothing.
type viewer interface {
	Open(name string, flag int) (Handle, error)
	Stat(name string) (fs.FileInfo, error)
	Lstat(name string) (fs.FileInfo, error)
	Readlink(name string) (string, error)
	ReadDir(name string) ([]fs.DirEntry, error)
}

type readOnly struct{ viewer }

func (r readOnly) Open(name string, flag int) (Handle, error) {
	if flag&changingFlags != 0 {
		return nil, syscall.EROFS
	}
	return r.viewer.Open(name, flag)
}

func (r readOnly) Mkdir(name string) error {
	if _, err := r.Lstat(name); err == nil {
		return fs.ErrExist
	}
	return syscall.EROFS
}

func (readOnly) Remove(string) error                { return syscall.EROFS }
func (readOnly) Rename(_, _ string) error           { return syscall.EROFS }
func (readOnly) SetModTime(string, time.Time) error { return syscall.EROFS }

// Static returns a read-only folder with the contents of fsys.
func Static(fsys fs.FS) FS { return readOnly{static{fsys}} }

type static struct{ fsys fs.FS }

func (s static) Stat(name string) (fs.FileInfo, error)      { return fs.Stat(s.fsys, name) }
func (s static) Lstat(name string) (fs.FileInfo, error)     { return s.Stat(name) }
func (s static) Readlink(name string) (string, error)       { return notLink(s, name) }
func (s static) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(s.fsys, name) }

func (s static) Open(name string, _ int) (Handle, error) {
	f, err := s.fsys.Open(name)
	if err != nil {
		return nil, err
	}
	if at, ok := f.(io.ReaderAt); ok {
		return staticFile{f, at}, nil
	}
	data, err := io.ReadAll(f) // A file in an archive cannot seek.
	if err != nil {
		f.Close()
		return nil, err
	}
	return staticFile{f, bytes.NewReader(data)}, nil
}

type staticFile struct {
	fs.File
	io.ReaderAt
}

func (staticFile) WriteAt([]byte, int64) (int, error) { return 0, syscall.EROFS }
func (staticFile) Truncate(int64) error               { return syscall.EROFS }

// notLink is Readlink for a folder that has no links.
func notLink(v viewer, name string) (string, error) {
	_, err := v.Lstat(name)
	return "", cmp.Or[error](err, syscall.EINVAL)
}
