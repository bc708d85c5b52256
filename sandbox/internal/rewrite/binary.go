package rewrite

import (
	"encoding/binary"
	"fmt"
)

// A refusal says why a module cannot be rewritten. It travels as a panic to
// [Rewrite], which spares the decoder an error check after every byte.
type refusal struct{ error }

func refuse(format string, args ...any) {
	panic(refusal{fmt.Errorf(format, args...)})
}

// at is list[i] for an index that came from the module.
func at[T any](list []T, i int) T {
	if i >= len(list) {
		refuse("index %d is out of range", i)
	}
	return list[i]
}

// A reader decodes the primitives of WebAssembly's binary format.
type reader struct {
	data []byte
	pos  int
}

func (r *reader) more() bool { return r.pos < len(r.data) }

// since returns what has been read from start on.
func (r *reader) since(start int) []byte { return r.data[start:r.pos:r.pos] }

func (r *reader) bytes(n int) []byte {
	if n > len(r.data)-r.pos {
		refuse("unexpected end")
	}
	r.pos += n
	return r.since(r.pos - n)
}

func (r *reader) byte() byte { return r.bytes(1)[0] }

// uint reads an unsigned LEB128 number.
func (r *reader) uint() int {
	v, n := binary.Uvarint(r.data[r.pos:])
	if n <= 0 || v >= 1<<31 {
		refuse("bad number")
	}
	r.pos += n
	return int(v)
}

// int reads a signed LEB128 number.
func (r *reader) int() int64 {
	var v int64
	for shift := 7; ; shift += 7 {
		b := r.byte()
		v |= int64(b&0x7f) << (shift - 7)
		if b < 0x80 {
			if b&0x40 != 0 {
				v |= -1 << shift
			}
			return v
		}
	}
}

// vector reads bytes that follow their length.
func (r *reader) vector() []byte { return r.bytes(r.uint()) }

// code is WebAssembly being written.
type code []byte

func (c code) op(ops ...byte) code { return append(c, ops...) }

func (c code) uint(v int) code { return binary.AppendUvarint(c, uint64(v)) }

func (c code) vector(b []byte) code { return append(c.uint(len(b)), b...) }

// indexed appends an instruction that takes one index.
func (c code) indexed(op byte, index int) code { return c.op(op).uint(index) }

func (c code) i32(v int32) code {
	c = c.op(opI32Const)
	for v < -0x40 || v >= 0x40 {
		c = append(c, byte(v)|0x80)
		v >>= 7
	}
	return append(c, byte(v)&0x7f)
}
