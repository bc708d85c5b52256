package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/agentica-go/agentica/sandbox/internal/wire"
)

// maxArtifactHead is room for an artifact's name and size.
const maxArtifactHead = 4096 + 32

// A nativeGuest is a guest of the [native] backend. Its files are in its jail.
type nativeGuest struct {
	link
	process *process
	limits  Limits

	// reading is held to read the link. It is free while the host has the turn, so
	// host functions can use the files.
	reading sync.Mutex
	backlog []wire.Frame // what came before the answer about a file
	held    int          // the bytes in backlog

	mu      sync.Mutex
	written []Artifact
	size    int // of the data in written
}

func (g *nativeGuest) exchange(request wire.Frame, handle wire.Handler) error {
	return g.converse(request, g.next, func(f wire.Frame) (wire.Frame, error) {
		if f.Kind == wire.Artifact {
			return wire.Frame{}, g.addArtifact(f.Body)
		}
		return handle(f)
	})
}

func (g *nativeGuest) next() (wire.Frame, error) {
	g.reading.Lock()
	defer g.reading.Unlock()
	if len(g.backlog) == 0 {
		g.backlog, g.held = nil, 0
		return g.receive()
	}
	f := g.backlog[0]
	g.backlog = g.backlog[1:]
	return f, nil
}

func (g *nativeGuest) addArtifact(body []byte) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	name, rest, _ := bytes.Cut(body, []byte{0})
	digits, data, _ := bytes.Cut(rest, []byte{0})
	size, err := strconv.ParseUint(string(digits), 10, 63)
	// A run may also change every file that a granted folder had, so names get a budget of their own.
	const nameBudget = 16 << 20
	if g.size += len(body); err != nil || len(name) > maxArtifactHead || g.size > g.limits.FileBytes+nameBudget {
		return violation("an artifact that is malformed or over the limit")
	}
	file := Artifact{Name: string(name), Size: int64(size)}
	if int64(len(data)) == file.Size {
		file.Data = data
	}
	if fs.ValidPath(file.Name) { // Linux allows names that are not UTF-8.
		g.written = append(g.written, file)
	}
	g.size += 64
	return nil
}

func (g *nativeGuest) artifacts() []Artifact {
	g.mu.Lock()
	defer g.mu.Unlock()
	written := g.written
	g.written, g.size = nil, 0
	return written
}

func (g *nativeGuest) readFile(name string) ([]byte, error) {
	return g.useFile(wire.ReadFile, name, nil)
}

func (g *nativeGuest) writeFile(name string, data []byte) error {
	if len(data) > g.limits.FileBytes {
		return fmt.Errorf("%d bytes are over the limit of %d", len(data), g.limits.FileBytes)
	}
	_, err := g.useFile(wire.WriteFile, name, data)
	return err
}

func (g *nativeGuest) useFile(kind wire.Kind, name string, data []byte) ([]byte, error) {
	if strings.Contains(name, "\x00") {
		return nil, fs.ErrInvalid
	}
	g.reading.Lock()
	defer g.reading.Unlock()
	defer time.AfterFunc(answerTime, g.kill).Stop()
	// The relay may have output to get rid of before it reads.
	request := wire.Frame{Kind: kind, Body: append([]byte(name+"\x00"), data...)}
	go func() { _ = g.send(request) }()
	for {
		f, err := g.receive()
		switch {
		case err != nil:
			g.kill()
			return nil, err
		case f.Kind == kind && f.ID == 0:
			return f.Body, nil
		case f.Kind == kind:
			return nil, fileFailure(f)
		}
		g.backlog = append(g.backlog, f)
		if g.held += len(f.Body) + 64; g.held > 2*g.limit {
			g.kill()
			return nil, violation("too much output before the answer about a file")
		}
	}
}

func fileFailure(f wire.Frame) error {
	const enoent, eacces = 2, 13 // Linux's, whatever this system is
	switch f.ID {
	case enoent:
		return fs.ErrNotExist
	case eacces:
		return fs.ErrPermission
	}
	return errors.New(printable(string(f.Body)))
}

func (g *nativeGuest) grace() time.Duration { return remoteGrace }
func (g *nativeGuest) kill()                { g.process.hangUp() }
func (g *nativeGuest) close()               { g.process.Close() }
