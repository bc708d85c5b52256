package emscripten

import (
	"errors"
	"io/fs"
	"strconv"
	"syscall"
)

// An errno is an error as the guest numbers it, which is as WASI does.
type errno uint16

const (
	eacces       errno = 2
	ebadf        errno = 8
	ebusy        errno = 10
	edquot       errno = 19
	eexist       errno = 20
	efbig        errno = 22
	eilseq       errno = 25
	einval       errno = 28
	eio          errno = 29
	eisdir       errno = 31
	eloop        errno = 32
	emfile       errno = 33
	enametoolong errno = 37
	enoent       errno = 44
	enospc       errno = 51
	enosys       errno = 52
	enotdir      errno = 54
	enotempty    errno = 55
	enotty       errno = 59
	erange       errno = 68
	erofs        errno = 69
	espipe       errno = 70
	exdev        errno = 75
)

func (e errno) Error() string { return "errno " + strconv.Itoa(int(e)) }

// errnoOf reduces an error to a number, so no path of the host reaches the guest.
func errnoOf(err error) errno {
	if err == nil {
		return 0
	}
	if e, ok := errors.AsType[errno](err); ok {
		return e
	}
	for _, known := range [...]struct {
		err   error
		errno errno
	}{
		{syscall.ENOTDIR, enotdir}, {syscall.ENOTEMPTY, enotempty}, // Before the wider errors of fs.
		{fs.ErrNotExist, enoent}, {fs.ErrExist, eexist}, {fs.ErrPermission, eacces}, {fs.ErrInvalid, einval},
		{syscall.EBUSY, ebusy}, {syscall.EDQUOT, edquot}, {syscall.EINVAL, einval}, {syscall.EISDIR, eisdir},
		{syscall.ELOOP, eloop}, {syscall.EMFILE, emfile}, {syscall.ENAMETOOLONG, enametoolong},
		{syscall.ENOSPC, enospc}, {syscall.EROFS, erofs}, {syscall.EXDEV, exdev},
	} {
		if errors.Is(err, known.err) {
			return known.errno
		}
	}
	if _, ok := errors.AsType[syscall.Errno](err); ok {
		return eio
	}
	return eacces // os.Root has no error value for a path that escapes it.
}
