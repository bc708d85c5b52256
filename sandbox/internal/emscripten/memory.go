package emscripten

import (
	"bytes"
	"encoding/binary"
)

// Memory is the guest's memory, for the length of one call. An address outside
// it traps, as it would in the guest's own code.
type Memory []byte

func (m Memory) slice(at, size uint32) []byte {
	end := uint64(at) + uint64(size)
	if end > uint64(len(m)) {
		panic(Trap("the interpreter passed an address outside its memory"))
	}
	return m[at:end:end]
}

func (m Memory) get32(at uint32) uint32    { return binary.LittleEndian.Uint32(m.slice(at, 4)) }
func (m Memory) get64(at uint32) uint64    { return binary.LittleEndian.Uint64(m.slice(at, 8)) }
func (m Memory) put16(at uint32, v uint16) { binary.LittleEndian.PutUint16(m.slice(at, 2), v) }
func (m Memory) put32(at, v uint32)        { binary.LittleEndian.PutUint32(m.slice(at, 4), v) }
func (m Memory) put64(at uint32, v uint64) { binary.LittleEndian.PutUint64(m.slice(at, 8), v) }

// putString writes a C string and returns its size.
func (m Memory) putString(at uint32, s string) uint32 {
	return uint32(copy(m.slice(at, uint32(len(s)+1)), s+"\x00"))
}

// getString reads a C string of fewer than limit bytes.
func (m Memory) getString(at uint32, limit int) (s string, ok bool) {
	m.slice(at, 1)
	text, _, ok := bytes.Cut(m[at:min(len(m), int(at)+limit)], []byte{0})
	return string(text), ok
}
