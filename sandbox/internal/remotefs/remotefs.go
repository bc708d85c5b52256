// Package remotefs lets a worker use a workspace that the application holds, so
// that every limit on files is enforced where the worker cannot lift it.
//
// A message is a line of JSON and then data.
package remotefs

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"slices"
	"syscall"
	"time"
)

// piece is the most data in one message.
const piece = 1 << 20

// MaxRequest is the size of the largest request.
const MaxRequest = piece + 64<<10

type op int

const (
	opOpen op = iota + 1
	opStat
	opLstat
	opReadlink
	opReadDir
	opMkdir
	opRemove
	opRename
	opSetModTime
	// The rest are on a handle.
	opRead
	opWrite
	opTruncate
	opFileStat
	opClose
)

// Names are bytes, since they need not be UTF-8.
type request struct {
	Op           op
	Name, To     []byte `json:",omitempty"`
	Handle, Flag int    `json:",omitempty"`
	Offset, Size int64  `json:",omitempty"`
}

type response struct {
	Error int    `json:",omitempty"`
	N     int    `json:",omitempty"`
	Infos []info `json:",omitempty"`
}

type info struct {
	Base     []byte
	Bytes    int64
	Bits     fs.FileMode
	Modified int64
}

func infoOf(i fs.FileInfo) info {
	return info{[]byte(i.Name()), i.Size(), i.Mode(), i.ModTime().UnixNano()}
}

func (i info) Name() string       { return string(i.Base) }
func (i info) Size() int64        { return i.Bytes }
func (i info) Mode() fs.FileMode  { return i.Bits }
func (i info) ModTime() time.Time { return time.Unix(0, i.Modified) }
func (i info) IsDir() bool        { return i.Bits.IsDir() }
func (i info) Sys() any           { return nil }

func encode(head any, data []byte) []byte {
	line, _ := json.Marshal(head)
	return append(append(line, '\n'), data...)
}

func decode(message []byte, head any) (data []byte, err error) {
	line, data, _ := bytes.Cut(message, []byte{'\n'})
	return data, json.Unmarshal(line, head)
}

// Errors cross as their place in this list: numbers differ between systems, and
// texts name the host's folders. The last stands for any other.
var failures = []error{
	nil, io.EOF, syscall.EDQUOT, syscall.EISDIR, syscall.ENOTDIR, syscall.ENOTEMPTY, syscall.EROFS, syscall.EBUSY,
	syscall.EINVAL, syscall.ELOOP, syscall.ENAMETOOLONG, syscall.ENOSPC, syscall.EFBIG, syscall.EMFILE, syscall.EBADF,
	fs.ErrNotExist, fs.ErrExist, fs.ErrPermission, fs.ErrInvalid, errors.New("the application refused"),
}

func codeOf(err error) int {
	if i := slices.IndexFunc(failures, func(f error) bool { return errors.Is(err, f) }); i >= 0 {
		return i
	}
	return len(failures) - 1
}

func errorOf(code int) error { return failures[min(uint(code), uint(len(failures)-1))] }
