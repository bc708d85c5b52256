package vm

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/tetratelabs/wazero/api"

	"github.com/agentica-go/agentica/sandbox/internal/vfs"
	"github.com/agentica-go/agentica/sandbox/internal/wire"
)

// Workspace is the folder in which a machine starts.
const Workspace = "/workspace"

// headroom is the free heap in an image. A session that needs more has to grow
// its memory, and its instance cannot be used again.
const headroom = 8 << 20

func environment() []string {
	return []string{"PYTHONHOME=/", "PYTHONPATH=/stdlib:/guest", "PYTHONDONTWRITEBYTECODE=1", "PYTHONUTF8=1", "HOME=" + Workspace}
}

// A booter calls into a machine until a call fails.
type booter struct {
	*Machine
	functions map[string]api.Function
	err       error
}

func (b *booter) do(name string, args ...uint64) (result uint64) {
	if b.functions[name] == nil {
		b.functions[name] = b.module.ExportedFunction(name)
	}
	if b.err == nil {
		result, b.err = b.call(b.functions[name], args...)
	}
	return result
}

func (b *booter) python(code string) {
	text := b.do("malloc", uint64(len(code)+1))
	b.module.Memory().WriteString(uint32(text), code+"\x00")
	if b.do("PyRun_SimpleString", text) != 0 {
		b.err = errors.New("the guest's code failed")
	}
}

// boot starts CPython on the module's data and returns its image.
func (e *Engine) boot(ctx context.Context, data []byte) (*Image, error) {
	const limit = 256 << 20
	m, err := e.instantiate(&copiedMemory{limit: limit})
	if err != nil {
		return nil, err
	}
	defer m.discard()
	defer context.AfterFunc(ctx, m.Kill)()
	m.Attach(e.Tree(map[string]vfs.FS{Workspace[1:]: vfs.Memory(&vfs.Quota{})}), limit)
	m.module.Memory().Write(0, data)

	var objects, output []byte
	m.handler = func(f wire.Frame) (wire.Frame, error) {
		if f.Kind == wire.Done {
			m.entry, objects = f.ID, bytes.Clone(f.Body)
		} else {
			output = append(output, f.Body...)
		}
		return wire.Frame{}, nil
	}
	b := &booter{Machine: m, functions: map[string]api.Function{}}
	b.do("emscripten_stack_init")
	b.do("__wasm_call_ctors")
	base := b.do("emscripten_stack_get_base")
	b.do("emscripten_stack_set_limits", base, base-pythonStack)
	b.do("Py_InitializeEx", 1)
	b.python("import agentica.wasm; agentica.wasm.boot()")
	b.settle(objects)
	if b.err != nil {
		return nil, fmt.Errorf("boot the interpreter: %w\n%s", errors.Join(ctx.Err(), b.err), output)
	}
	return m.Snapshot(), nil
}

// settle arranges for sessions to write to few of the image's pages, since each
// such page is copied.
func (b *booter) settle(objects []byte) {
	// The reference counts of immortal objects never change, and the collector
	// passes over frozen ones.
	for address := range slices.Chunk(objects, 4) {
		b.do("_Py_SetImmortalUntracked", uint64(binary.LittleEndian.Uint32(address)))
	}
	b.python("import gc; gc.freeze()")

	// With the heap's holes filled, new objects lie side by side at its top.
	top := b.do("calloc", headroom, 1)
	for size := uint64(4096); size >= 8 && b.err == nil; size /= 2 {
		for b.err == nil {
			if block := b.do("malloc", size); block > top {
				b.do("free", block)
				break
			}
		}
	}
	b.do("free", top)
}
