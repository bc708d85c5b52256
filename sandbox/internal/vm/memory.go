package vm

import "github.com/tetratelabs/wazero/experimental"

// A memorySource makes memories that hold one image.
type memorySource interface {
	newMemory(limit int) (linearMemory, error)
	close()
}

// A linearMemory is a machine's memory. Reallocate refuses to pass its limit.
type linearMemory interface {
	experimental.LinearMemory
	bytes() []byte
	// revert puts back the image's contents, and reports whether it could.
	revert() bool
}

// A copiedSource gives each machine its own copy on Go's heap. It works everywhere.
type copiedSource struct{ image *Image }

func (s copiedSource) newMemory(limit int) (linearMemory, error) {
	m := &copiedMemory{data: make([]byte, s.image.Size), limit: limit}
	for _, extent := range s.image.Extents {
		copy(m.data[extent.Offset:], extent.Data)
	}
	return m, nil
}

func (copiedSource) close() {}

type copiedMemory struct {
	data  []byte
	limit int
}

func (m *copiedMemory) Reallocate(size uint64) []byte {
	if size > uint64(m.limit) {
		return nil
	}
	if size > uint64(cap(m.data)) {
		grown := make([]byte, min(size+size/2, uint64(m.limit)))
		copy(grown, m.data)
		m.data = grown
	}
	m.data = m.data[:size]
	return m.data
}

func (m *copiedMemory) Free()         { m.data = nil }
func (m *copiedMemory) bytes() []byte { return m.data }
func (m *copiedMemory) revert() bool  { return false }
