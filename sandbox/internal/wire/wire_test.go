package wire_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/agentica-go/agentica/sandbox/internal/wire"
)

// reencode reads a stream in pieces of a size and writes its frames again.
func reencode(t *testing.T, stream []byte, size int) (out []byte, err error) {
	reader := wire.Reader{Limit: 100}
	for piece := range slices.Chunk(stream, size) {
		piece = bytes.Clone(piece)
		err = reader.Feed(piece, func(f wire.Frame) error {
			if len(f.Body) > reader.Limit {
				t.Errorf("a body of %d bytes", len(f.Body))
			}
			out = f.Append(out)
			return nil
		})
		if err != nil {
			break
		}
		clear(piece) // The guest reuses its memory.
	}
	return out, err
}

func sample() []byte {
	return wire.Frame{Kind: wire.Done}.Append(wire.Frame{Kind: wire.Start, ID: 1 << 31, Body: []byte("f\n[]\n{}")}.Append(nil))
}

func TestFramesSurviveAnySplit(t *testing.T) {
	const want = "\x07\x00\x00\x00\x21\x00\x00\x00\x80f\n[]\n{}" + "\x00\x00\x00\x00\x27\x00\x00\x00\x00"
	for size := 1; size <= len(want); size++ {
		if got, err := reencode(t, sample(), size); string(got) != want || err != nil {
			t.Errorf("pieces of %d gave %q, %v", size, got, err)
		}
	}
}

func TestLargeFrameIsRefusedAtItsHeader(t *testing.T) {
	if _, err := reencode(t, wire.Frame{Body: make([]byte, 101)}.Append(nil)[:9], 4); !errors.Is(err, wire.ErrViolation) {
		t.Errorf("got %v", err)
	}
}

func FuzzReader(f *testing.F) {
	f.Add(sample(), uint8(3))
	f.Add(bytes.Repeat([]byte{0xff}, 20), uint8(0))
	f.Fuzz(func(t *testing.T, stream []byte, size uint8) {
		whole, wholeErr := reencode(t, stream, len(stream)+1)
		pieces, piecesErr := reencode(t, stream, int(size)+1)
		var pulled []byte
		for r := bytes.NewReader(stream); ; {
			f, err := wire.Read(r, 100)
			if err != nil {
				break
			}
			pulled = f.Append(pulled)
		}
		if !bytes.HasPrefix(stream, whole) || !bytes.Equal(whole, pulled) || !bytes.Equal(whole, pieces) || (wholeErr == nil) != (piecesErr == nil) {
			t.Errorf("whole: %q, %v; in pieces: %q, %v", whole, wholeErr, pieces, piecesErr)
		}
	})
}
