// Package vfs is the file system that a guest sees: a few top-level folders,
// each in memory, in a folder of the host, or read-only.
//
// Errors are, or wrap, a [syscall.Errno] or an error of [io/fs].
package vfs

import (
	"io"
	"io/fs"
	"syscall"
	"time"
)

// An FS is one mounted folder. Its names satisfy [fs.ValidPath].
type FS interface {
	// Open opens a regular file. It knows the access modes, os.O_CREATE and os.O_EXCL.
	Open(name string, flag int) (Handle, error)
	Stat(name string) (fs.FileInfo, error)
	Lstat(name string) (fs.FileInfo, error)
	Readlink(name string) (string, error)
	// ReadDir lists a folder in order of name.
	ReadDir(name string) ([]fs.DirEntry, error)
	Mkdir(name string) error
	// Remove removes a file or an empty folder.
	Remove(name string) error
	Rename(from, to string) error
	SetModTime(name string, t time.Time) error
}

// A Handle is an open regular file.
type Handle interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Truncate(size int64) error
	Stat() (fs.FileInfo, error)
}

// A Quota is the room that is left for files.
type Quota struct {
	Bytes int64
	Files int // folders count too
}

// take uses up room. Negative amounts give it back.
func (q *Quota) take(bytes int64, files int) error {
	if bytes > q.Bytes || files > q.Files {
		return syscall.EDQUOT
	}
	q.Bytes -= bytes
	q.Files -= files
	return nil
}

func (q *Quota) give(bytes int64, files int) { _ = q.take(-bytes, -files) }

// An info describes a file that exists only here.
type info struct {
	name    string
	size    int64
	mode    fs.FileMode
	modTime time.Time
}

func (i info) Name() string       { return i.name }
func (i info) Size() int64        { return i.size }
func (i info) Mode() fs.FileMode  { return i.mode }
func (i info) ModTime() time.Time { return i.modTime }
func (i info) IsDir() bool        { return i.mode.IsDir() }
func (i info) Sys() any           { return nil }
