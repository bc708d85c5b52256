// Package wire is the protocol between the host and a Python guest.
//
// A frame is the length of its body (uint32), its kind (one byte), an id
// (uint32) and the body; numbers are little-endian. A body of several fields
// has a newline between them, which compact JSON never holds.
//
// The two sides take turns, so any byte stream can carry the protocol and the
// guest needs no select. The host sends a request. The guest then sends frames
// up to [Done], and reads exactly one frame after each [Call], [Wait] or [Sleep].
package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// A Kind says what a frame means.
type Kind byte

// The host's requests.
const (
	// Setup gives a session its functions and environment, as a JSON object.
	Setup Kind = iota + 1
	// Run runs a script: file name, text limit, message limit, limit on calls
	// at once, and source.
	Run
	// Seed gives a copy of an interpreter random numbers of its own.
	Seed
	// Rehearse is Seed, and then runs a typical script and forgets it, to bring
	// in the pages that the next one will touch.
	Rehearse
)

// The host's answers.
const (
	// Return carries the JSON result of the call with the frame's id.
	Return Kind = iota + 16
	// Raise carries that call's exception, as a JSON object.
	Raise
	// Wake says that the time asked for has passed.
	Wake
	// Stop says that the run is over.
	Stop
)

// The guest's frames.
const (
	// Call calls a host function and waits for it: name, JSON array of
	// positional arguments, JSON object of keyword arguments.
	Call Kind = iota + 32
	// Start is Call without the wait. The outcome answers a later Wait.
	Start
	// Cancel says that nobody awaits a started call. It is still answered.
	Cancel
	// Wait waits for any started call, for at most the seconds in its body, if any.
	Wait
	// Sleep waits for the seconds in its body.
	Sleep
	// Stdout carries output.
	Stdout
	// Stderr carries diagnostics.
	Stderr
	// Done ends a request. Its body is empty, or a JSON report and a JSON value.
	Done
)

// Frames between the host and a relay, which stands beside a guest in another
// process. The guest sees none of them.
const (
	// Configure gives a worker the settings of a connection's sessions.
	Configure Kind = iota + 64
	// Open asks a worker for a guest.
	Open
	// Interrupt interrupts the request with the frame's id, if that is still running.
	Interrupt
	// End says that a request is over, and has the reason in its body if it failed.
	End
	// File carries a worker's use of the workspace, and the host's answer.
	File
	// ReadFile asks for a file in a relay's workspace by name. The answer has the
	// same kind, and an id that is not zero if its body is an error.
	ReadFile
	// WriteFile stores a file there: name, a zero byte, data. It is answered likewise.
	WriteFile
	// Artifact precedes End for each file written: name, size and data, between zero bytes.
	Artifact
)

// Answered reports whether a guest waits for an answer to frames of this kind.
func (k Kind) Answered() bool { return k == Call || k == Wait || k == Sleep }

// ErrViolation is wrapped by every error that blames the guest.
var ErrViolation = errors.New("the interpreter broke the protocol")

// A Frame is one message. The zero Frame stands for none.
type Frame struct {
	Kind Kind
	ID   uint32
	Body []byte
}

// A Handler takes a guest's frame and returns the answer, if one is due. It may
// keep the body only by copying it. An error ends the guest.
type Handler func(Frame) (Frame, error)

const headerSize = 9

// Append appends the frame's encoding to b.
func (f Frame) Append(b []byte) []byte {
	b = binary.LittleEndian.AppendUint32(b, uint32(len(f.Body)))
	b = append(b, byte(f.Kind))
	b = binary.LittleEndian.AppendUint32(b, f.ID)
	return append(b, f.Body...)
}

// Fields splits the body into len(fields) fields. Missing ones are empty.
func (f Frame) Fields(fields ...*[]byte) {
	rest := f.Body
	for _, field := range fields[:len(fields)-1] {
		*field, rest, _ = bytes.Cut(rest, []byte{'\n'})
	}
	*fields[len(fields)-1] = rest
}

func tooLarge(size uint32, limit int) error {
	return fmt.Errorf("%w: a frame of %d bytes is over the limit of %d", ErrViolation, size, limit)
}

// Read reads one frame, whose body has at most limit bytes.
func Read(r io.Reader, limit int) (Frame, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return Frame{}, err
	}
	size := binary.LittleEndian.Uint32(header[:])
	if int64(size) > int64(limit) {
		return Frame{}, tooLarge(size, limit)
	}
	f := Frame{Kind(header[4]), binary.LittleEndian.Uint32(header[5:]), make([]byte, size)}
	_, err := io.ReadFull(r, f.Body)
	return f, err
}

// A Reader finds the frames in a stream that arrives in pieces.
type Reader struct {
	// Limit is the size of the largest body. A Reader holds no more than one
	// such frame and the last piece.
	Limit   int
	partial []byte
}

// Feed takes the next piece and calls yield with each frame that it completes.
// A body is valid until yield returns. After an error the stream is unusable.
func (r *Reader) Feed(piece []byte, yield func(Frame) error) error {
	held := len(r.partial) > 0
	if held {
		piece = append(r.partial, piece...)
	}
	for len(piece) >= headerSize {
		size := binary.LittleEndian.Uint32(piece)
		if int64(size) > int64(r.Limit) {
			return tooLarge(size, r.Limit)
		}
		end := headerSize + int(size)
		if len(piece) < end {
			break
		}
		if err := yield(Frame{Kind(piece[4]), binary.LittleEndian.Uint32(piece[5:]), piece[headerSize:end:end]}); err != nil {
			return err
		}
		piece, held = piece[end:], false
	}
	if !held {
		piece = bytes.Clone(piece)
	}
	r.partial = piece
	return nil
}
