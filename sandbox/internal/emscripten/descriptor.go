package emscripten

import (
	"errors"
	"io"
	"io/fs"

	"github.com/agentica-go/agentica/sandbox/internal/vfs"
)

const (
	maxDescriptors = 128
	maxVectors     = 1024
	// maxOffset keeps sums of offsets and lengths far from overflow.
	maxOffset = 1 << 50
)

// The flags of open, as the guest numbers them.
const (
	flagReadOnly  = 0
	flagWriteOnly = 1
	flagReadWrite = 2
	flagAccess    = 3
	flagCreate    = 0o100
	flagExclusive = 0o200
	flagTruncate  = 0o1000
	flagAppend    = 0o2000
	flagDirectory = 0o200000
	flagNoFollow  = 0o400000
)

// A description is an open file, folder or stream, which descriptors may share.
type description struct {
	file    *vfs.File
	dir     string
	entries []fs.DirEntry // of dir, once it is being read
	stream  int           // if neither; Stdin is empty and discards, like /dev/null
	flags   int
	offset  int64
	users   int
}

func (d *description) isStream() bool { return d.file == nil && d.dir == "" }

func descriptorImports() map[string]Import {
	return map[string]Import{
		"fd_close":              wasi(func(p *Process, _ Memory, a Args) error { return p.close(a.int(0)) }),
		"fd_read":               wasi(sequential((*Process).read)),
		"fd_write":              wasi(sequential((*Process).write)),
		"fd_pread":              wasi(positioned((*Process).read)),
		"fd_pwrite":             wasi(positioned((*Process).write)),
		"fd_seek":               wasi((*Process).seek),
		"fd_fdstat_get":         wasi((*Process).fdstat),
		"__syscall_dup":         counting(func(p *Process, _ Memory, a Args) (int, error) { return p.dup(a.int(0)) }),
		"__syscall_dup3":        counting((*Process).dupTo),
		"__syscall_fcntl64":     counting((*Process).fcntl),
		"__syscall_ftruncate64": linux((*Process).ftruncate),
		"__syscall_fstat64":     linux(func(p *Process, m Memory, a Args) error { return p.fstat(m, a.int(0), a.u32(1)) }),
		"__syscall_getdents64":  counting((*Process).getdents),
	}
}

func (p *Process) lookup(fd int) (*description, error) {
	if fd < 0 || fd >= len(p.files) || p.files[fd] == nil {
		return nil, ebadf
	}
	return p.files[fd], nil
}

// free returns the lowest descriptor that is not in use.
func (p *Process) free() (int, error) {
	for fd := range maxDescriptors {
		if _, err := p.lookup(fd); err != nil {
			return fd, nil
		}
	}
	return 0, emfile
}

func (p *Process) install(fd int, d *description) {
	p.files = append(p.files, make([]*description, max(0, fd+1-len(p.files)))...)
	p.files[fd] = d
	d.users++
}

func (p *Process) close(fd int) error {
	d, err := p.lookup(fd)
	if err != nil || fd == Channel {
		return ebadf
	}
	p.files[fd] = nil
	if d.users--; d.users == 0 && d.file != nil {
		return d.file.Close()
	}
	return nil
}

func (p *Process) dup(old int) (int, error) {
	d, err := p.lookup(old)
	if err != nil {
		return 0, err
	}
	fd, err := p.free()
	if err == nil {
		p.install(fd, d)
	}
	return fd, err
}

func (p *Process) dupTo(_ Memory, a Args) (int, error) {
	d, err := p.lookup(a.int(0))
	fd := a.int(1)
	if err != nil || fd < 0 || fd >= maxDescriptors || fd == Channel {
		return 0, ebadf
	}
	if fd != a.int(0) {
		_ = p.close(fd) // It need not be open.
		p.install(fd, d)
	}
	return fd, nil
}

func (p *Process) fcntl(m Memory, a Args) (int, error) {
	const dupFD, getFlags, getLock, dupFDCloseOnExec, unlocked = 0, 3, 12, 1030, 2
	d, err := p.lookup(a.int(0))
	if err != nil {
		return 0, err
	}
	switch a.int(1) {
	case dupFD, dupFDCloseOnExec:
		return p.dup(a.int(0))
	case getFlags:
		return d.flags, nil
	case getLock:
		m.put16(m.get32(a.u32(2)), unlocked)
	}
	return 0, nil // There is one process, so locks and close-on-exec mean nothing.
}

// A transfer reads or writes b at an offset, which it moves on.
type transfer func(p *Process, d *description, b []byte, offset *int64) (int, error)

func (p *Process) read(d *description, b []byte, offset *int64) (int, error) {
	switch {
	case d.flags&flagAccess == flagWriteOnly:
		return 0, ebadf
	case d.dir != "":
		return 0, eisdir
	case d.file != nil:
		n, err := d.file.ReadAt(b, *offset)
		*offset += int64(n)
		if errors.Is(err, io.EOF) || errors.Is(err, fs.ErrInvalid) { // embed.FS calls an offset past the end invalid.
			err = nil
		}
		return n, err
	case d.stream == Channel:
		return p.host.Read(b), nil
	}
	return 0, nil
}

func (p *Process) write(d *description, b []byte, offset *int64) (int, error) {
	if d.flags&flagAccess == flagReadOnly {
		return 0, ebadf
	}
	if d.file == nil {
		if d.stream != Stdin {
			p.host.Write(d.stream, b)
		}
		return len(b), nil
	}
	if d.flags&flagAppend != 0 {
		info, err := d.file.Stat()
		if err != nil {
			return 0, err
		}
		*offset = info.Size()
	}
	n, err := d.file.WriteAt(b, *offset)
	*offset += int64(n)
	return n, err
}

// sequential makes readv or writev of a transfer.
func sequential(t transfer) func(*Process, Memory, Args) error {
	return func(p *Process, m Memory, a Args) error {
		d, err := p.lookup(a.int(0))
		if err != nil {
			return err
		}
		return p.vectors(t, m, a, d, &d.offset, a.u32(3))
	}
}

// positioned makes preadv or pwritev of a transfer.
func positioned(t transfer) func(*Process, Memory, Args) error {
	return func(p *Process, m Memory, a Args) error {
		d, err := p.lookup(a.int(0))
		if err != nil {
			return err
		}
		offset := a.i64(3)
		if offset < 0 || offset > maxOffset {
			return einval
		}
		return p.vectors(t, m, a, d, &offset, a.u32(4))
	}
}

// vectors transfers the first buffer that is not empty, and those after it while
// the total stays small. A short count is allowed, and it bounds the work of one call.
func (p *Process) vectors(t transfer, m Memory, a Args, d *description, offset *int64, countAt uint32) error {
	if a.u32(2) > maxVectors {
		return einval
	}
	total := 0
	for i := uint32(0); i < a.u32(2) && total < 1<<20; i++ {
		vector := a.u32(1) + 8*i
		b := m.slice(m.get32(vector), m.get32(vector+4))
		if len(b) == 0 {
			continue
		}
		n, err := t(p, d, b, offset)
		if total += n; err != nil && total == 0 {
			return err
		}
		if n < len(b) {
			break
		}
	}
	m.put32(countAt, uint32(total))
	return nil
}

func (p *Process) seek(m Memory, a Args) error {
	d, err := p.lookup(a.int(0))
	if err != nil {
		return err
	}
	offset := a.i64(1)
	switch whence := a.int(2); {
	case d.isStream():
		return espipe
	case whence == io.SeekCurrent:
		offset += d.offset
	case whence == io.SeekEnd && d.file != nil:
		info, err := d.file.Stat()
		if err != nil {
			return err
		}
		offset += info.Size()
	case whence != io.SeekStart:
		return einval
	}
	if offset < 0 || offset > maxOffset {
		return einval
	}
	d.offset = offset
	m.put64(a.u32(3), uint64(offset))
	return nil
}

// fdstat is asked only whether a descriptor is a terminal, and none is.
func (p *Process) fdstat(m Memory, a Args) error {
	_, err := p.lookup(a.int(0))
	clear(m.slice(a.u32(1), 24))
	return err
}

func (p *Process) ftruncate(_ Memory, a Args) error {
	d, err := p.lookup(a.int(0))
	if err != nil {
		return err
	}
	if d.file == nil || d.flags&flagAccess == flagReadOnly {
		return einval
	}
	return resize(d.file, a.i64(1))
}

func resize(f *vfs.File, size int64) error {
	if size < 0 {
		return einval
	}
	if size > maxOffset {
		return efbig
	}
	return f.Truncate(size)
}
