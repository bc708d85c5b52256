// Package emscripten is the operating system under the interpreter: the imports
// that Emscripten's JavaScript would supply, on a [vfs.Tree] and three streams.
//
// Every argument and every byte of memory comes from the guest and is checked.
// The package knows no WebAssembly runtime, so it is fuzzed without one.
package emscripten

import (
	"maps"
	"strings"
	"time"

	"github.com/agentica-go/agentica/sandbox/internal/vfs"
)

// The descriptors that are open from the start.
const (
	Stdin = iota
	Stdout
	Stderr
	// Channel carries the protocol, and cannot be closed.
	Channel
)

// A Host is what a process reaches besides files.
type Host interface {
	// Write takes what the guest writes to Stdout, Stderr or Channel.
	Write(stream int, b []byte)
	// Read gives the guest what waits for it on Channel.
	Read(b []byte) int
	// Grow makes memory at least size bytes long, if it may.
	Grow(size uint32) bool
}

// A Process is the state of one guest outside its memory.
type Process struct {
	host  Host
	tree  *vfs.Tree
	env   []string
	cwd   string
	files []*description
	boot  time.Time
}

// NewProcess returns a process in the folder cwd, whose monotonic clock goes on from uptime.
func NewProcess(host Host, tree *vfs.Tree, env []string, cwd string, uptime time.Duration) *Process {
	p := &Process{host: host, tree: tree, env: env, cwd: cwd, boot: time.Now().Add(-uptime)}
	for stream := range Channel + 1 {
		p.files = append(p.files, &description{stream: stream, flags: flagReadWrite, users: 1})
	}
	return p
}

// Uptime reads the monotonic clock.
func (p *Process) Uptime() time.Duration { return time.Since(p.boot) }

// Args are an import's arguments, as WebAssembly values.
type Args []uint64

func (a Args) u32(i int) uint32 { return uint32(a[i]) }
func (a Args) int(i int) int    { return int(int32(a[i])) }
func (a Args) i64(i int) int64  { return int64(a[i]) }

// An Import is one function of the system. It panics with a [Trap] to end the guest.
type Import func(p *Process, m Memory, a Args) uint64

// A Trap is why a guest cannot go on.
type Trap string

func (t Trap) Error() string { return string(t) }

// Imports returns the functions that need the host, by name.
func Imports() map[string]Import {
	exit := func(*Process, Memory, Args) uint64 { panic(Trap("the interpreter exited")) }
	imports := map[string]Import{
		"exit":                   exit,
		"proc_exit":              exit,
		"_abort_js":              func(*Process, Memory, Args) uint64 { panic(Trap("the interpreter aborted")) },
		"environ_sizes_get":      wasi((*Process).environSizes),
		"environ_get":            wasi((*Process).environ),
		"random_get":             wasi((*Process).random),
		"emscripten_resize_heap": (*Process).resizeHeap,
	}
	maps.Copy(imports, clockImports())
	maps.Copy(imports, descriptorImports())
	maps.Copy(imports, pathImports())
	return imports
}

// Constant returns the result of an import that needs no host, because it has
// nothing to do or always fails. Sockets, pipes and processes end here.
func Constant(name string) (value int32, ok bool) {
	switch name {
	case "_try_fcntl64", "_try_shutdown", "can_run_sync_js", "_dlopen_js", "_dlsym_js", "getprotobyname",
		"_maybe_connect_async", "_maybe_recvfrom_async", "_maybe_sendto_async", "_maybe_poll_async",
		"__hiwire_deduplicate_new", "Jsv_GetError_import", "_emscripten_lookup_name",
		"_Py_emscripten_runtime", "_Py_CheckEmscriptenSignals_Helper", "_emscripten_get_progname",
		"emscripten_set_up_async_input_device_js", "emscripten_get_heap_max",
		"emscripten_runtime_keepalive_push", "emscripten_runtime_keepalive_pop":
		return 0, true // JavaScript has nothing to offer.
	case "__syscall_getuid32_js", "__syscall_umask_js", "__syscall_fadvise64",
		"__syscall_chmod", "__syscall_fchmod", "__syscall_fchmodat2", "__syscall_fchown32", "__syscall_fchownat",
		"__syscall_fdatasync", "fd_sync":
		return 0, true // Owners, modes and syncing are the host's business.
	case "__syscall_ioctl":
		return -int32(enotty), true
	case "getaddrinfo", "getnameinfo":
		return -4, true // EAI_FAIL
	case "_mmap_js", "_emscripten_system", "_setitimer_js":
		return -int32(enosys), true
	}
	return -int32(enosys), strings.HasPrefix(name, "__syscall_")
}

// wasi adapts a function to WASI's convention: the result is an errno.
func wasi(f func(*Process, Memory, Args) error) Import {
	return func(p *Process, m Memory, a Args) uint64 { return uint64(errnoOf(f(p, m, a))) }
}

// counting adapts a function to Linux's convention: the result is a number or a negated errno.
func counting(f func(*Process, Memory, Args) (int, error)) Import {
	return func(p *Process, m Memory, a Args) uint64 {
		n, err := f(p, m, a)
		if err != nil {
			n = -int(errnoOf(err))
		}
		return uint64(uint32(n))
	}
}

// linux is counting for a function whose number is always zero.
func linux(f func(*Process, Memory, Args) error) Import {
	return counting(func(p *Process, m Memory, a Args) (int, error) { return 0, f(p, m, a) })
}
