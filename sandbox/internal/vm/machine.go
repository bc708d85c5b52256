package vm

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/agentica-go/agentica/sandbox/internal/emscripten"
	"github.com/agentica-go/agentica/sandbox/internal/rewrite"
	"github.com/agentica-go/agentica/sandbox/internal/vfs"
	"github.com/agentica-go/agentica/sandbox/internal/wire"
)

const (
	stackPointer = "__stack_pointer"
	// pythonStack is the C stack past which CPython raises RecursionError.
	pythonStack = 4 << 20
	// maxStack is where a machine is ended, for the recursion that CPython does not
	// check. It bounds the native stack, which is on Go's heap and outside the memory limit.
	maxStack = pythonStack + 256<<10
	// fuel lasts well under a millisecond. Go can neither stop the guest nor collect
	// garbage between two ticks.
	fuel = 20_000
)

// ErrKilled is the error of a machine that [Machine.Kill] ended.
var ErrKilled = errors.New("the interpreter was killed")

type machineKey struct{}

// A Machine is one interpreter. Only Interrupt and Kill may be called concurrently.
type Machine struct {
	ctx                context.Context // leads imports back to the machine
	module             api.Module
	memory             linearMemory
	state              []api.MutableGlobal
	fuel, stackPointer api.MutableGlobal
	stackBase          uint32

	interrupted, killed atomic.Bool
	failure             error // once set, the machine never runs again
	attachment
}

// An attachment is what a machine holds for one user.
type attachment struct {
	step    api.Function
	entry   uint32
	uptime  time.Duration
	process *emscripten.Process
	handler wire.Handler
	frames  wire.Reader
	inbox   []byte
}

func (e *Engine) instantiate(memory linearMemory) (*Machine, error) {
	m := &Machine{memory: memory}
	m.ctx = context.WithValue(context.Background(), machineKey{}, m)
	allocator := experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return memory })
	module, err := e.runtime.InstantiateModule(experimental.WithMemoryAllocator(m.ctx, allocator), e.module,
		wazero.NewModuleConfig().WithName("").WithStartFunctions())
	if err != nil {
		memory.Free()
		return nil, fmt.Errorf("instantiate the interpreter: %w", err)
	}
	m.module, m.fuel, m.stackPointer = module, mutable(module, rewrite.Fuel), mutable(module, stackPointer)
	m.stackBase = uint32(m.stackPointer.Get())
	for g := mutable(module, rewrite.State(0)); g != nil; g = mutable(module, rewrite.State(len(m.state))) {
		m.state = append(m.state, g)
	}
	return m, nil
}

func (m *Machine) discard() { _ = m.module.Close(m.ctx) }

// Attach gives the machine its files, and the size of the largest frame that it may send.
func (m *Machine) Attach(tree *vfs.Tree, frameLimit int) {
	m.process = emscripten.NewProcess(m, tree, environment(), Workspace, m.uptime)
	m.frames = wire.Reader{Limit: frameLimit}
}

// Exchange runs the guest on one request, with handler for the frames that it
// sends. After an error the machine is of no more use.
func (m *Machine) Exchange(request wire.Frame, handler wire.Handler) error {
	m.interrupted.Store(false)
	m.handler, m.inbox = handler, request.Append(nil)
	result, err := m.call(m.step, uint64(m.entry))
	if err == nil && result == 0 {
		m.failure = errors.New("the interpreter could not answer")
	}
	m.handler, m.inbox = nil, nil
	return m.failure
}

func (m *Machine) call(f api.Function, args ...uint64) (uint64, error) {
	if m.failure != nil {
		return 0, m.failure
	}
	results, err := f.Call(m.ctx, args...)
	if err != nil && m.failure == nil {
		cause, _, _ := strings.Cut(err.Error(), "\n") // A stack trace follows.
		m.failure = errors.New("the interpreter crashed: " + strings.TrimSuffix(cause, " (recovered by wazero)"))
	}
	if len(results) == 0 {
		return 0, m.failure
	}
	return uint64(uint32(results[0])), m.failure
}

// Interrupt sends the guest SIGINT.
func (m *Machine) Interrupt() { m.interrupted.Store(true) }

// Kill ends the guest as soon as it runs.
func (m *Machine) Kill() { m.killed.Store(true) }

// fail unwinds the guest from inside an import.
func (m *Machine) fail(err error) {
	m.failure = err
	panic(err)
}

// tick is called each time that the guest has spent its fuel.
func (m *Machine) tick() uint64 {
	sp := uint32(m.stackPointer.Get())
	switch {
	case m.killed.Load():
		m.fail(ErrKilled)
	case m.stackBase-sp > maxStack:
		m.fail(errors.New("the interpreter's stack overflowed: an object or expression is nested too deeply"))
	case m.interrupted.Swap(false):
		// This is a signal handler: it has to step over the 128 bytes that a leaf
		// function may use below the stack pointer.
		const sigint, redZone = 2, 128
		m.stackPointer.Set(uint64(sp - redZone))
		if _, err := m.call(m.module.ExportedFunction("PyErr_SetInterruptEx"), sigint); err != nil {
			m.fail(err)
		}
		m.stackPointer.Set(uint64(sp))
	}
	return fuel
}

// system runs an import. It may take long and spends no fuel, so a signal that
// came meanwhile empties the tank.
func (m *Machine) system(f emscripten.Import, args []uint64) uint64 {
	result := f(m.process, m.memory.bytes(), args)
	if m.killed.Load() {
		m.fail(ErrKilled)
	}
	if m.interrupted.Load() {
		m.fuel.Set(0)
	}
	return result
}

// Write implements [emscripten.Host].
func (m *Machine) Write(stream int, b []byte) {
	var err error
	switch stream {
	case emscripten.Stdout:
		err = m.deliver(wire.Frame{Kind: wire.Stdout, Body: b})
	case emscripten.Stderr:
		err = m.deliver(wire.Frame{Kind: wire.Stderr, Body: b})
	default:
		err = m.frames.Feed(b, m.deliver)
	}
	if err != nil {
		m.fail(err)
	}
}

func (m *Machine) deliver(f wire.Frame) error {
	answer, err := m.handler(f)
	if answer.Kind != 0 { // It replaces any that the guest did not read.
		m.inbox = answer.Append(make([]byte, 0, len(answer.Body)+16))
	}
	return err
}

// Read implements [emscripten.Host].
func (m *Machine) Read(b []byte) int {
	n := copy(b, m.inbox)
	m.inbox = m.inbox[n:]
	return n
}

// Grow implements [emscripten.Host].
func (m *Machine) Grow(size uint32) bool {
	memory := m.module.Memory()
	missing := max(0, int64(size)-int64(memory.Size()))
	_, ok := memory.Grow(uint32((missing + wasmPageSize - 1) / wasmPageSize))
	return ok
}
