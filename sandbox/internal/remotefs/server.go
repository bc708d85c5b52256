package remotefs

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
	"time"

	"github.com/agentica-go/agentica/sandbox/internal/vfs"
)

const (
	maxHandles = 128
	maxName    = 4096
	maxOffset  = 1 << 53
)

// The flags of os.OpenFile differ between systems. A request has bit i for the i-th of these.
var flags = [...]int{os.O_WRONLY, os.O_RDWR, os.O_CREATE, os.O_EXCL}

// A Server answers requests for one folder of a tree. It trusts none of them.
type Server struct {
	Tree    *vfs.Tree
	Folder  string
	handles [maxHandles]*vfs.File
}

// Answer returns the response to a request.
func (s *Server) Answer(message []byte) []byte {
	var (
		r   request
		out response
	)
	data, err := decode(message, &r)
	switch {
	case err != nil:
		data = nil
	case r.Op >= opRead:
		data, err = s.onHandle(r, data, &out)
	default:
		data, err = s.onName(r, &out)
	}
	out.Error = codeOf(err)
	return encode(out, data)
}

func valid(name string) bool {
	return len(name) <= maxName && fs.ValidPath(name) && !strings.Contains(name, "\x00")
}

func (s *Server) onName(r request, out *response) ([]byte, error) {
	if !valid(string(r.Name)) || r.Op == opRename && !valid(string(r.To)) {
		return nil, fs.ErrInvalid
	}
	p := path.Join(s.Folder, string(r.Name))
	fsys, name := s.Tree.Resolve(p)
	switch r.Op {
	case opOpen:
		return nil, s.open(p, r.Flag, out)
	case opStat:
		return nil, out.add(fsys.Stat(name))
	case opLstat:
		return nil, out.add(fsys.Lstat(name))
	case opReadlink:
		target, err := fsys.Readlink(name)
		return []byte(target), err
	case opReadDir:
		entries, err := fsys.ReadDir(name)
		for _, entry := range entries {
			_ = out.add(entry.Info()) // It has gone meanwhile.
		}
		return nil, err
	case opMkdir:
		return nil, fsys.Mkdir(name)
	case opRemove:
		return nil, s.Tree.Remove(p)
	case opRename:
		return nil, s.Tree.Rename(p, path.Join(s.Folder, string(r.To)))
	case opSetModTime:
		return nil, fsys.SetModTime(name, time.Unix(0, r.Offset))
	default:
		return nil, fs.ErrInvalid
	}
}

func (r *response) add(i fs.FileInfo, err error) error {
	if err == nil {
		r.Infos = append(r.Infos, infoOf(i))
	}
	return err
}

func (s *Server) open(p string, bits int, out *response) (err error) {
	flag := 0
	for i, f := range flags {
		flag |= f * (bits >> i & 1)
	}
	for i, f := range s.handles {
		if f == nil {
			out.N = i
			s.handles[i], err = s.Tree.Open(p, flag)
			return err
		}
	}
	return syscall.EMFILE
}

func (s *Server) onHandle(r request, data []byte, out *response) (_ []byte, err error) {
	if uint(r.Handle) >= maxHandles || s.handles[r.Handle] == nil {
		return nil, syscall.EBADF
	}
	if uint64(r.Offset) > maxOffset || uint64(r.Size) > maxOffset {
		return nil, syscall.EFBIG
	}
	switch f := s.handles[r.Handle]; r.Op {
	case opRead:
		data = make([]byte, min(r.Size, piece))
		n, err := f.ReadAt(data, r.Offset)
		return data[:n], err
	case opWrite:
		out.N, err = f.WriteAt(data, r.Offset)
		return nil, err
	case opTruncate:
		return nil, f.Truncate(r.Size)
	case opFileStat:
		return nil, out.add(f.Stat())
	case opClose:
		s.handles[r.Handle] = nil
		return nil, f.Close()
	default:
		return nil, fs.ErrInvalid
	}
}
