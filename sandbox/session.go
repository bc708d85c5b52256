package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/agentica-go/agentica/sandbox/internal/wire"
)

// Options say what one session may reach. With the zero value that is nothing.
type Options struct {
	// Funcs become global functions of the script.
	Funcs map[string]Func
	// AsyncFuncs become global coroutine functions. Gathered calls run concurrently.
	AsyncFuncs map[string]Func
	// Fallback gets calls of any other name. Python makes functions for those with
	// agentica.host.function(name) and agentica.host.async_function(name).
	Fallback Func

	Workspace Workspace
	// Env is added to os.environ.
	Env map[string]string
	// Prelude is Python that runs as the session opens. Tracebacks leave out its lines.
	Prelude string
}

// A Workspace is a session's working folder, /workspace. The zero value is an
// empty one in memory.
type Workspace struct {
	// Dir grants a folder of the host instead. Links that lead out of it are not followed.
	Dir string
	// Writable lets scripts change and delete what is in Dir.
	Writable bool
}

// A Script is code to run, with what may differ from run to run.
type Script struct {
	Code string
	// Name is the file name in tracebacks. The default is <script N>.
	Name string
	// Timeout replaces [Limits.Time] if it is not zero.
	Timeout time.Duration
	// Stdout and Stderr get all output as it is written, whatever the Result keeps.
	// An error from either ends the run.
	Stdout, Stderr io.Writer
}

const (
	preludeName = "<prelude>"
	// A stopped script is interrupted this often, and killed if it outlasts the grace.
	interruptEvery = 5 * time.Millisecond
	grace          = 500 * time.Millisecond
	// answerTime bounds a request that runs no script.
	answerTime = 30 * time.Second
)

// A Session is one Python interpreter. Its variables and files last from run to
// run. It is safe for concurrent use: runs take turns.
type Session struct {
	limits  Limits
	options Options
	release func()

	turn chan struct{} // held for a run
	runs int

	ctx   context.Context // its cause is why the session is over
	end   context.CancelCauseFunc
	mu    sync.RWMutex // guards guest against those who do not hold the turn
	guest guest
}

func newSession(limits Limits, options Options) *Session {
	options.Funcs, options.AsyncFuncs = maps.Clone(options.Funcs), maps.Clone(options.AsyncFuncs)
	s := &Session{limits: limits, options: options, release: func() {}, turn: make(chan struct{}, 1)}
	s.ctx, s.end = context.WithCancelCause(context.Background())
	return s
}

func (s *Session) setUp(ctx context.Context) error {
	for name := range s.options.AsyncFuncs {
		if s.options.Funcs[name] != nil {
			return fmt.Errorf("sandbox: %s is in both Funcs and AsyncFuncs", name)
		}
	}
	for name, value := range s.options.Env {
		if name == "" || strings.Contains(name, "=") || strings.Contains(name+value, "\x00") {
			return fmt.Errorf("sandbox: %q cannot be an environment variable", name)
		}
	}
	if len(s.options.Env)+len(s.options.Funcs)+len(s.options.AsyncFuncs) > 0 {
		setup, _ := json.Marshal(struct {
			Env        map[string]string `json:"env,omitempty"`
			Funcs      []string          `json:"functions,omitempty"`
			AsyncFuncs []string          `json:"async_functions,omitempty"`
		}{s.options.Env, slices.Sorted(maps.Keys(s.options.Funcs)), slices.Sorted(maps.Keys(s.options.AsyncFuncs))})
		if err := ask(ctx, s.guest, wire.Frame{Kind: wire.Setup, Body: setup}); err != nil {
			return fmt.Errorf("sandbox: set up the session: %w", err)
		}
	}
	if s.options.Prelude == "" {
		return nil
	}
	if _, err := s.run(ctx, Script{Name: preludeName, Code: s.options.Prelude}); err != nil {
		return fmt.Errorf("prelude: %w", err)
	}
	return nil
}

// ask makes a request that runs no script, and kills a guest that does not answer.
func ask(ctx context.Context, g guest, request wire.Frame) error {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	spare := context.AfterFunc(ctx, g.kill)
	err := g.exchange(request, ignoreFrames)
	if !spare() {
		return ctx.Err()
	}
	return err
}

// runPreludes runs code in a guest that has no session yet. After an error the guest is closed.
func runPreludes(ctx context.Context, g guest, limits Limits, preludes []string) error {
	s, released := newSession(limits, Options{}), make(chan struct{})
	s.guest, s.release = g, func() { close(released) }
	for _, code := range preludes {
		if _, err := s.run(ctx, Script{Name: preludeName, Code: code, Timeout: max(limits.Time, defaultTime)}); err != nil {
			s.Close()
			<-released
			return err
		}
	}
	return nil
}

func ignoreFrames(wire.Frame) (wire.Frame, error) { return wire.Frame{}, nil }

// Run runs code as a module's top level, where await is allowed.
//
// The Result holds what was produced even when there is an error. That is an
// [*Exception] if the script raised one, the context's error, or one of this
// package's. The session can be used again unless it is [ErrLost] or [ErrClosed].
func (s *Session) Run(ctx context.Context, code string) (Result, error) {
	return s.RunScript(ctx, Script{Code: code})
}

// RunScript is [Session.Run] with more to choose.
func (s *Session) RunScript(ctx context.Context, script Script) (Result, error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return Result{}, ctx.Err()
	}
	if err := cmp.Or(s.Err(), ctx.Err()); err != nil {
		return Result{}, err
	}
	s.runs++
	script.Name = cmp.Or(strings.ReplaceAll(script.Name, "\n", " "), fmt.Sprintf("<script %d>", s.runs))
	return s.run(ctx, script)
}

func (s *Session) run(ctx context.Context, script Script) (Result, error) {
	if len(script.Code) > s.limits.Message {
		return Result{}, fmt.Errorf("sandbox: a script of %d bytes is over the limit of %d", len(script.Code), s.limits.Message)
	}
	r := startRun(ctx, s, script)
	defer context.AfterFunc(s.ctx, func() { r.stop(ErrClosed) })()

	guest, done := s.guest, make(chan struct{})
	failure := errors.New("a host function called runtime.Goexit")
	go func() {
		defer close(done)
		failure = guest.exchange(r.request(), r.handle)
	}()
	var lost error
	if supervise(guest, r.ctx.Done(), done) {
		lost = failure
	} else {
		lost = fmt.Errorf("the script did not stop within %v", guest.grace())
	}

	result, err := r.finish(ctx, lost == nil)
	result.Artifacts = guest.artifacts()
	if lost != nil {
		lost = fmt.Errorf("%w: %w", ErrLost, lost)
		s.end(lost)
		s.dropGuest(done)
	}
	if err != nil && lost != nil {
		return result, errors.Join(err, lost)
	}
	return result, cmp.Or(err, lost)
}

// supervise waits for done, making the guest stop once stopped is closed. It
// reports false if it had to kill it.
func supervise(g guest, stopped, done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-stopped:
	}
	// Counting ticks gives a guest more time on a machine too busy to deliver them.
	ticker := time.NewTicker(interruptEvery)
	defer ticker.Stop()
	for range g.grace() / interruptEvery {
		g.interrupt()
		select {
		case <-done:
			return true
		case <-ticker.C:
		}
	}
	g.kill()
	return false
}

// dropGuest closes the guest as soon as it is idle, without waiting for that: it
// may be inside a host function that ignores its context.
func (s *Session) dropGuest(idle <-chan struct{}) {
	s.mu.Lock()
	guest := s.guest
	s.guest = nil
	s.mu.Unlock()
	if guest == nil {
		return
	}
	free := func() {
		guest.close()
		s.release()
	}
	select {
	case <-idle:
		free()
	default:
		go func() {
			<-idle
			free()
		}()
	}
}

// Err returns nil while the session can be used, and then [ErrClosed] or an
// error that wraps [ErrLost].
func (s *Session) Err() error { return context.Cause(s.ctx) }

// Close stops any run and frees the interpreter and its files in memory. It
// always returns nil.
func (s *Session) Close() error {
	s.end(ErrClosed)
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	s.dropGuest(s.ctx.Done())
	return nil
}

// ReadFile reads a file of the workspace. Host functions may call it.
func (s *Session) ReadFile(name string) (data []byte, err error) {
	err = s.withFile("read", name, func(g guest) error {
		data, err = g.readFile(name)
		return err
	})
	return data, err
}

// WriteFile puts a file in the workspace, with the folders that it needs. It is
// not an artifact until a script changes it. Host functions may call it.
func (s *Session) WriteFile(name string, data []byte) error {
	return s.withFile("write", name, func(g guest) error { return g.writeFile(name, data) })
}

func (s *Session) withFile(op, name string, do func(guest) error) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	err := s.Err()
	if err == nil && !fs.ValidPath(name) {
		err = fs.ErrInvalid
	}
	if err == nil {
		err = do(s.guest)
	}
	if err != nil {
		return &fs.PathError{Op: op, Path: name, Err: err}
	}
	return nil
}
