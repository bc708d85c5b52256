package remotefs

import (
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/agentica-go/agentica/sandbox/internal/vfs"
)

// A Client is a [vfs.FS]. The function takes a request to a [Server] and returns its response.
type Client func(request []byte) ([]byte, error)

func (c Client) do(r request, data []byte) (out response, _ []byte, err error) {
	if data, err = c(encode(r, data)); err != nil {
		return out, nil, err
	}
	if data, err = decode(data, &out); err != nil {
		return out, nil, err
	}
	return out, data, errorOf(out.Error)
}

func (c Client) change(r request) error {
	_, _, err := c.do(r, nil)
	return err
}

func (c Client) stat(r request) (fs.FileInfo, error) {
	out, _, err := c.do(r, nil)
	if err != nil {
		return nil, err
	}
	if len(out.Infos) != 1 {
		return nil, fs.ErrInvalid
	}
	return out.Infos[0], nil
}

// Open implements [vfs.FS].
func (c Client) Open(name string, flag int) (vfs.Handle, error) {
	r := request{Op: opOpen, Name: []byte(name)}
	for i, f := range flags {
		if flag&f != 0 {
			r.Flag |= 1 << i
		}
	}
	out, _, err := c.do(r, nil)
	if err != nil {
		return nil, err
	}
	return handle{c, out.N}, nil
}

// Stat implements [vfs.FS].
func (c Client) Stat(name string) (fs.FileInfo, error) {
	return c.stat(request{Op: opStat, Name: []byte(name)})
}

// Lstat implements [vfs.FS].
func (c Client) Lstat(name string) (fs.FileInfo, error) {
	return c.stat(request{Op: opLstat, Name: []byte(name)})
}

// Readlink implements [vfs.FS].
func (c Client) Readlink(name string) (string, error) {
	_, target, err := c.do(request{Op: opReadlink, Name: []byte(name)}, nil)
	return string(target), err
}

// ReadDir implements [vfs.FS].
func (c Client) ReadDir(name string) (entries []fs.DirEntry, err error) {
	out, _, err := c.do(request{Op: opReadDir, Name: []byte(name)}, nil)
	for _, i := range out.Infos {
		entries = append(entries, fs.FileInfoToDirEntry(i))
	}
	return entries, err
}

// Mkdir implements [vfs.FS].
func (c Client) Mkdir(name string) error { return c.change(request{Op: opMkdir, Name: []byte(name)}) }

// Remove implements [vfs.FS].
func (c Client) Remove(name string) error { return c.change(request{Op: opRemove, Name: []byte(name)}) }

// Rename implements [vfs.FS].
func (c Client) Rename(from, to string) error {
	return c.change(request{Op: opRename, Name: []byte(from), To: []byte(to)})
}

// SetModTime implements [vfs.FS].
func (c Client) SetModTime(name string, t time.Time) error {
	return c.change(request{Op: opSetModTime, Name: []byte(name), Offset: t.UnixNano()})
}

type handle struct {
	client Client
	number int
}

func (h handle) ReadAt(b []byte, offset int64) (n int, err error) {
	for part := range slices.Chunk(b, piece) {
		_, data, err := h.client.do(request{Op: opRead, Handle: h.number, Offset: offset + int64(n), Size: int64(len(part))}, nil)
		if n += copy(part, data); err != nil {
			return n, err
		}
		if len(data) < len(part) {
			return n, io.EOF
		}
	}
	return n, nil
}

func (h handle) WriteAt(b []byte, offset int64) (n int, err error) {
	for part := range slices.Chunk(b, piece) {
		out, _, err := h.client.do(request{Op: opWrite, Handle: h.number, Offset: offset + int64(n)}, part)
		if n += out.N; err != nil {
			return n, err
		}
	}
	return n, nil
}

func (h handle) Truncate(size int64) error {
	return h.client.change(request{Op: opTruncate, Handle: h.number, Size: size})
}

func (h handle) Stat() (fs.FileInfo, error) {
	return h.client.stat(request{Op: opFileStat, Handle: h.number})
}

func (h handle) Close() error { return h.client.change(request{Op: opClose, Handle: h.number}) }
