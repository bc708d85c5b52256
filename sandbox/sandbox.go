// Package sandbox runs untrusted Python in this process: real CPython 3.14,
// compiled to WebAssembly, with no network, host files or environment.
//
// A [Sandbox] holds the compiled interpreter; make one and keep it. A [Session]
// is one interpreter with its own variables and files, and takes about a
// millisecond to open. Scripts reach the application only through the [Func]s
// of their session. Everything is bounded by [Limits].
//
// [Config.Isolation] moves the same sessions to workers, to native CPython in
// bubblewrap or a container, or into microVMs.
package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/agentica-go/agentica/sandbox/internal/wire"
)

// Config sets up a [Sandbox]. The zero value is ready to use.
type Config struct {
	Limits Limits
	// Isolation is where scripts run. The default is [InProcess].
	Isolation Isolation

	// Packages hold pure-Python modules for scripts to import. Each is like a
	// site-packages folder; a wheel opened with archive/zip is one too.
	Packages []fs.FS
	// Prelude is Python that runs once. Every session begins with what it defined
	// and imported, at no cost. It can call no host function, and keeps no files.
	// Native CPython cannot be copied, so there it runs for each session.
	Prelude string
	// Warm is the number of interpreters kept ready in the background.
	Warm int
	// Portable copies the interpreter's memory for each session, as on macOS and
	// Windows, where Linux would share it.
	Portable bool

	// Interpreter holds the two files that package pyodide names. By default they
	// are fetched as [github.com/agentica-go/agentica/sandbox/pyodide.Fetcher] describes.
	Interpreter fs.FS
	// Mirror is as in that Fetcher.
	Mirror string
	// CacheDir is where the interpreter and its machine code are kept, so only the
	// application may be able to write there. The default is agentica/python in
	// [os.UserCacheDir].
	CacheDir string
	// Progress gets a line before the download and before the compilation that
	// fill the cache. The default is [os.Stderr].
	Progress io.Writer

	nativeMemory int // Limits.Memory, with the default of native CPython
}

// A backend is a place where guests run. Sessions know guests only through
// these two interfaces and the protocol.
type backend interface {
	start(context.Context, Workspace) (guest, error)
	// close is called once every guest is closed.
	close()
}

// A guest is one interpreter and its files.
type guest interface {
	// exchange sends a request and passes the guest's frames to handle, one at a
	// time, up to wire.Done. After an error the guest is of no more use.
	exchange(request wire.Frame, handle wire.Handler) error
	// interrupt and kill do not wait, and may be called during an exchange.
	interrupt()
	kill()
	// grace is how long it may take to obey an interrupt.
	grace() time.Duration
	readFile(name string) ([]byte, error)
	writeFile(name string, data []byte) error
	// artifacts returns the files written since it was last called.
	artifacts() []Artifact
	close()
}

// A Sandbox opens sessions. It is safe for concurrent use.
type Sandbox struct {
	limits    Limits
	isolation Isolation
	backend   backend

	mu       sync.Mutex
	sessions map[*Session]bool // those that hold a guest
	closed   bool
}

// New loads the interpreter. With an empty cache that means a download and
// several seconds of compilation; afterwards it takes a fraction of a second.
func New(ctx context.Context, config Config) (*Sandbox, error) {
	var err error
	config.nativeMemory = cmp.Or(config.Limits.Memory, defaultNativeMemory)
	if config.Limits, err = config.Limits.withDefaults(); err != nil {
		return nil, err
	}
	config.Progress = cmp.Or[io.Writer](config.Progress, os.Stderr)
	b := &Sandbox{limits: config.Limits, sessions: map[*Session]bool{}}
	if b.isolation, b.backend, err = cmp.Or[Isolation](config.Isolation, InProcess{}).open(ctx, config); err != nil {
		return nil, fmt.Errorf("sandbox: %w", err)
	}
	return b, nil
}

// Isolation returns the tier in use. For [Auto] it is the one that was picked.
func (b *Sandbox) Isolation() Isolation { return b.isolation }

// Open starts a session, which the caller must close. The context applies to
// opening it alone.
func (b *Sandbox) Open(ctx context.Context, options Options) (*Session, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	s := newSession(b.limits, options)
	s.release = func() { b.remove(s) }
	s.turn <- struct{}{} // Close waits until there is something to close.
	if err := b.add(s); err != nil {
		return nil, err
	}
	guest, err := b.backend.start(ctx, options.Workspace)
	if err != nil {
		b.remove(s)
		<-s.turn
		return nil, fmt.Errorf("sandbox: %w", err)
	}
	s.guest = guest
	err = s.setUp(ctx)
	<-s.turn
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Run runs code in a session of its own, as [Session.Run] does.
func (b *Sandbox) Run(ctx context.Context, code string) (Result, error) {
	s, err := b.Open(ctx, Options{})
	if err != nil {
		return Result{}, err
	}
	defer s.Close()
	return s.Run(ctx, code)
}

func (b *Sandbox) add(s *Session) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return ErrClosed
	}
	if len(b.sessions) >= b.limits.Sessions {
		return fmt.Errorf("%w: %d are open; close some or raise Limits.Sessions", ErrTooManySessions, len(b.sessions))
	}
	b.sessions[s] = true
	return nil
}

func (b *Sandbox) remove(s *Session) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.sessions, s)
	if b.closed && len(b.sessions) == 0 {
		b.backend.close()
	}
}

// Close closes every session and frees the interpreter. It always returns nil.
func (b *Sandbox) Close() error {
	var closing sync.WaitGroup
	b.mu.Lock()
	if !b.closed && len(b.sessions) == 0 {
		b.backend.close()
	}
	b.closed = true
	for s := range b.sessions {
		closing.Go(func() { s.Close() })
	}
	b.mu.Unlock()
	closing.Wait()
	return nil
}
