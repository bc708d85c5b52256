package vm

import (
	"bytes"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tetratelabs/wazero/api"
)

const (
	wasmPageSize = 64 << 10
	pageSize     = 4 << 10
	// maxIdle bounds the instances that a template keeps for reuse, at up to 2 MB each.
	maxIdle = 16
)

// An Image is the whole state of an interpreter between two requests.
type Image struct {
	Size    uint32   // of memory
	Extents []Extent // the parts of memory that are not zero
	Globals []uint64
	Entry   uint32 // the address of the Python function that answers a request
	Uptime  time.Duration
}

// An Extent is a piece of memory.
type Extent struct {
	Offset uint32
	Data   []byte
}

// Snapshot returns the machine's state. Open files are no part of it.
func (m *Machine) Snapshot() *Image {
	memory := m.memory.bytes()
	image := &Image{Size: uint32(len(memory)), Entry: m.entry, Uptime: m.process.Uptime()}
	zero := make([]byte, pageSize)
	for start := 0; start < len(memory); start += pageSize {
		end := start
		for end < len(memory) && !bytes.Equal(memory[end:end+pageSize], zero) {
			end += pageSize
		}
		if end > start {
			image.Extents = append(image.Extents, Extent{uint32(start), bytes.Clone(memory[start:end])})
		}
		start = end
	}
	for _, g := range m.state {
		image.Globals = append(image.Globals, g.Get())
	}
	return image
}

// A Template makes machines from an image. It is safe for concurrent use.
type Template struct {
	engine *Engine
	image  Image
	source memorySource
	limit  int
	// Instantiating the module takes longer than a small script, so an instance
	// is used again once its memory is back to the image's.
	mu   sync.Mutex
	idle []*Machine
}

// Template returns a maker of machines whose memory may grow to limit bytes.
// It shares the image's pages among them where it can, unless portable is set.
func (e *Engine) Template(image *Image, limit int, portable bool) (*Template, error) {
	if limit < int(image.Size) {
		return nil, fmt.Errorf("a memory limit of %d bytes is below the %d that the interpreter starts with", limit, image.Size)
	}
	t := &Template{engine: e, image: *image, limit: limit, source: copiedSource{image}}
	if !portable {
		if shared, err := share(image); err == nil {
			t.source = shared
		}
	}
	t.image.Extents = nil // The source has them.
	return t, nil
}

// Start returns a machine in the image's state. Attach a tree before using it.
func (t *Template) Start() (m *Machine, reused bool, err error) {
	t.mu.Lock()
	if last := len(t.idle) - 1; last >= 0 {
		m, reused = t.idle[last], true
		t.idle = slices.Delete(t.idle, last, last+1)
	}
	t.mu.Unlock()
	if !reused {
		memory, err := t.source.newMemory(t.limit)
		if err != nil {
			return nil, false, fmt.Errorf("allocate the interpreter's memory: %w", err)
		}
		if m, err = t.engine.instantiate(memory); err != nil {
			return nil, false, err
		}
		m.Grow(t.image.Size)
	}
	for i, g := range m.state {
		g.Set(t.image.Globals[i])
	}
	m.entry, m.uptime = t.image.Entry, t.image.Uptime
	m.step = m.module.ExportedFunction("PyObject_CallNoArgs")
	return m, reused, nil
}

// Release takes back a machine that is not running.
func (t *Template) Release(m *Machine) {
	if m.failure != nil || m.killed.Load() || !m.memory.revert() || !t.keep(m) {
		m.discard()
	}
}

func (t *Template) keep(m *Machine) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.idle) == maxIdle {
		return false
	}
	m.attachment = attachment{}
	t.idle = append(t.idle, m)
	return true
}

// Close frees the template, once every machine has been released.
func (t *Template) Close() {
	for _, m := range t.idle {
		m.discard()
	}
	t.source.close()
}

func mutable(module api.Module, name string) api.MutableGlobal {
	g, _ := module.ExportedGlobal(name).(api.MutableGlobal)
	return g
}
