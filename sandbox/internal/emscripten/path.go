package emscripten

import (
	"errors"
	"os"
	"path"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	maxPath = 4096
	maxName = 255

	atCwd       = -100
	atNoFollow  = 0x100
	atRemoveDir = 0x200
)

// A pathCall gets a resolved path, and the arguments that follow it.
type pathCall func(p *Process, m Memory, name string, rest Args) (int, error)

func pathImports() map[string]Import {
	// in is for calls that begin with a folder's descriptor and a path.
	in := func(call pathCall) Import {
		return counting(func(p *Process, m Memory, a Args) (int, error) {
			name, err := p.resolve(m, a.int(0), a.u32(1))
			if err != nil {
				return 0, err
			}
			return call(p, m, name, a[2:])
		})
	}
	// here is for calls that begin with a path.
	here := func(call pathCall) Import {
		inner, cwd := in(call), int32(atCwd)
		return func(p *Process, m Memory, a Args) uint64 { return inner(p, m, append(Args{uint64(cwd)}, a...)) }
	}
	stat := func(follow bool) pathCall {
		return func(p *Process, m Memory, name string, a Args) (int, error) {
			return 0, p.stat(m, name, follow, a.u32(0))
		}
	}
	return map[string]Import{
		"__syscall_openat":  in((*Process).open),
		"__syscall_stat64":  here(stat(true)),
		"__syscall_lstat64": here(stat(false)),
		"__syscall_newfstatat": in(func(p *Process, m Memory, name string, a Args) (int, error) {
			return 0, p.stat(m, name, a.int(1)&atNoFollow == 0, a.u32(0))
		}),
		"__syscall_faccessat": in(func(p *Process, _ Memory, name string, _ Args) (int, error) {
			_, err := p.info(name, true)
			return 0, err
		}),
		"__syscall_mkdirat": in(func(p *Process, _ Memory, name string, _ Args) (int, error) {
			fsys, name := p.tree.Resolve(name)
			return 0, fsys.Mkdir(name)
		}),
		"__syscall_unlinkat": in(func(p *Process, _ Memory, name string, a Args) (int, error) {
			return 0, p.remove(name, a.int(0)&atRemoveDir != 0)
		}),
		"__syscall_rmdir":      here(func(p *Process, _ Memory, name string, _ Args) (int, error) { return 0, p.remove(name, true) }),
		"__syscall_renameat":   in((*Process).rename),
		"__syscall_readlinkat": in((*Process).readlink),
		"__syscall_utimensat":  in((*Process).utimens),
		"__syscall_truncate64": here((*Process).truncate),
		"__syscall_chdir":      here((*Process).chdir),
		"__syscall_getcwd":     counting((*Process).getcwd),
	}
}

// resolve returns the clean, absolute form of the path at an address.
func (p *Process) resolve(m Memory, dirFD int, at uint32) (string, error) {
	name, ok := m.getString(at, maxPath)
	switch {
	case !ok:
		return "", enametoolong
	case name == "":
		return "", enoent
	case !utf8.ValidString(name):
		return "", eilseq
	case name[0] == '/':
	case dirFD == atCwd:
		name = p.cwd + "/" + name
	default:
		d, err := p.lookup(dirFD)
		if err != nil {
			return "", err
		}
		if d.dir == "" {
			return "", enotdir
		}
		name = d.dir + "/" + name
	}
	name = path.Clean(name)
	for part := range strings.SplitSeq(name, "/") {
		if len(part) > maxName || len(name) >= maxPath {
			return "", enametoolong
		}
	}
	return name, nil
}

func (p *Process) open(_ Memory, name string, a Args) (int, error) {
	fd, err := p.free()
	if err != nil {
		return 0, err
	}
	d := &description{flags: a.int(0)}
	info, statErr := p.info(name, d.flags&flagNoFollow == 0)
	switch {
	case d.flags&flagAccess == flagAccess:
		err = einval
	case name == "/dev/null":
		d.stream = Stdin
	case statErr == nil && info.IsDir() && d.flags&(flagAccess|flagCreate) == flagReadOnly:
		d.dir = name
	case statErr == nil && fileType(info.Mode()) == typeLink:
		err = eloop
	case d.flags&flagDirectory != 0:
		if err = statErr; err == nil {
			err = enotdir
		}
	default:
		d.file, err = p.tree.Open(name, hostFlags(d.flags))
	}
	if err == nil {
		p.install(fd, d)
	}
	return fd, err
}

func hostFlags(flags int) int {
	host := [...]int{flagReadOnly: os.O_RDONLY, flagWriteOnly: os.O_WRONLY, flagReadWrite: os.O_RDWR}[flags&flagAccess]
	if flags&flagCreate != 0 {
		host |= os.O_CREATE
		if flags&flagExclusive != 0 {
			host |= os.O_EXCL
		}
	}
	if flags&flagTruncate != 0 {
		host |= os.O_TRUNC
	}
	return host
}

func (p *Process) remove(name string, dir bool) error {
	info, err := p.info(name, false)
	switch {
	case err != nil:
		return err
	case dir && !info.IsDir():
		return enotdir
	case !dir && info.IsDir():
		return eisdir
	}
	return p.tree.Remove(name)
}

func (p *Process) rename(m Memory, from string, a Args) (int, error) {
	to, err := p.resolve(m, a.int(0), a.u32(1))
	if err != nil {
		return 0, err
	}
	return 0, p.tree.Rename(from, to)
}

func (p *Process) readlink(m Memory, name string, a Args) (int, error) {
	fsys, name := p.tree.Resolve(name)
	target, err := fsys.Readlink(name)
	if path.IsAbs(target) { // It names a place on the host, and cannot be followed anyway.
		return 0, eacces
	}
	return copy(m.slice(a.u32(0), a.u32(1)), target), err
}

func (p *Process) utimens(m Memory, name string, a Args) (int, error) {
	const modified, now, omit = 16, 1<<30 - 1, 1<<30 - 2
	t := time.Now()
	if times := a.u32(0); times != 0 {
		switch nanoseconds := m.get32(times + modified + 8); nanoseconds {
		case omit:
			return 0, nil
		case now:
		default:
			t = time.Unix(int64(m.get64(times+modified)), int64(nanoseconds))
		}
	}
	fsys, name := p.tree.Resolve(name)
	return 0, fsys.SetModTime(name, t)
}

func (p *Process) truncate(_ Memory, name string, a Args) (int, error) {
	f, err := p.tree.Open(name, os.O_WRONLY)
	if err != nil {
		return 0, err
	}
	return 0, errors.Join(resize(f, a.i64(0)), f.Close())
}

func (p *Process) chdir(_ Memory, name string, _ Args) (int, error) {
	info, err := p.info(name, true)
	if err != nil {
		return 0, err
	}
	if !info.IsDir() {
		return 0, enotdir
	}
	p.cwd = name
	return 0, nil
}

func (p *Process) getcwd(m Memory, a Args) (int, error) {
	if uint32(len(p.cwd)) >= a.u32(1) {
		return 0, erange
	}
	return int(m.putString(a.u32(0), p.cwd)), nil
}
