package sandbox

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"

	"github.com/agentica-go/agentica/sandbox/internal/pairing"
	"github.com/agentica-go/agentica/sandbox/internal/remotefs"
	"github.com/agentica-go/agentica/sandbox/internal/wire"
)

const maxSettings = 256 << 20

// A Worker runs the sessions of applications that use [Workers]. Each application
// brings its own limits, packages and prelude, and keeps its own workspaces.
type Worker struct {
	// Key is the secret that it shares with its applications: at least 32 random characters.
	Key string
	// Sessions is the number that it holds at once, for all applications. The default is 1,024.
	Sessions int
	// Interpreter, CacheDir and Progress are as in [Config].
	Interpreter fs.FS
	CacheDir    string
	Progress    io.Writer
	// Logger hears of connections. By default nothing is logged.
	Logger *slog.Logger

	open atomic.Int64
}

// Serve serves applications that have the key, over TLS, until ctx is done. It
// then ends their sessions, closes the listener and returns nil.
func (w *Worker) Serve(ctx context.Context, listener net.Listener) error {
	defer listener.Close()
	config, err := pairing.Worker(w.Key)
	if err != nil {
		return fmt.Errorf("sandbox: %w", err)
	}
	var serving sync.WaitGroup
	defer serving.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { listener.Close() })
	for {
		conn, err := listener.Accept()
		switch {
		case err == nil:
			serving.Go(func() { w.serveTLS(ctx, tls.Server(conn, config)) })
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, net.ErrClosed):
			return fmt.Errorf("sandbox: %w", err)
		default: // Running out of descriptors must not end the sessions.
			w.log().WarnContext(ctx, "cannot accept a connection", "error", err)
			time.Sleep(redialEvery)
		}
	}
}

func (w *Worker) log() *slog.Logger { return cmp.Or(w.Logger, slog.New(slog.DiscardHandler)) }

func (w *Worker) serveTLS(ctx context.Context, conn *tls.Conn) {
	defer conn.Close()
	log := w.log().With("peer", conn.RemoteAddr().String())
	handshake, cancel := context.WithTimeout(ctx, dialTime)
	defer cancel()
	err := conn.HandshakeContext(handshake)
	if err == nil {
		log.InfoContext(ctx, "application connected")
		err = w.ServeConn(ctx, conn)
	}
	if err != nil {
		log.WarnContext(ctx, "connection refused", "error", err)
	} else {
		log.InfoContext(ctx, "application left")
	}
}

// ServeConn serves one application until it leaves or ctx is done, and closes
// conn. It asks for no key and encrypts nothing, so it is only for a channel that
// nobody else can reach, such as a virtual machine's port.
func (w *Worker) ServeConn(ctx context.Context, conn io.ReadWriteCloser) error {
	mux, err := yamux.Server(conn, muxConfig())
	if err != nil {
		return err
	}
	defer mux.Close()
	defer context.AfterFunc(ctx, func() { mux.Close() })()
	first, err := mux.Accept()
	if err != nil {
		return err
	}
	b, err := w.configure(ctx, first)
	_, _ = first.Write(endFrame(err).Append(nil))
	if err != nil {
		_, _ = io.Copy(io.Discard, first) // Closing now could lose the reason.
		return err
	}
	first.Close()
	defer b.close()
	var serving sync.WaitGroup
	defer serving.Wait()
	for {
		stream, err := mux.Accept()
		if err != nil {
			return nil //nolint:nilerr // That is how an application leaves.
		}
		serving.Go(func() { w.serveGuest(b, stream) })
	}
}

func (w *Worker) configure(ctx context.Context, stream io.Reader) (*inProcess, error) {
	f, err := wire.Read(stream, maxSettings)
	if err != nil {
		return nil, err
	}
	var settings workerSettings
	if err := json.Unmarshal(f.Body, &settings); err != nil || settings.Protocol != workerProtocol {
		return nil, fmt.Errorf("it speaks protocol %d and the application %d: use one release for both", workerProtocol, settings.Protocol)
	}
	config := Config{
		Prelude: settings.Prelude, Warm: min(settings.Warm, w.capacity()),
		Interpreter: w.Interpreter, CacheDir: w.CacheDir, Progress: cmp.Or[io.Writer](w.Progress, os.Stderr),
	}
	if config.Limits, err = settings.Limits.withDefaults(); err != nil {
		return nil, err
	}
	for _, archive := range settings.Packages {
		packages, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
		if err != nil {
			return nil, fmt.Errorf("packages: %w", err)
		}
		config.Packages = append(config.Packages, packages)
	}
	return newInProcess(ctx, config)
}

func (w *Worker) capacity() int { return cmp.Or(w.Sessions, 1024) }

func (w *Worker) serveGuest(b *inProcess, stream net.Conn) {
	defer stream.Close()
	defer w.open.Add(-1)
	r := &relay{stream: stream, out: bufio.NewWriter(stream), frames: make(chan wire.Frame, 1)}
	err := ErrTooManySessions
	if w.open.Add(1) <= int64(w.capacity()) {
		r.guest, err = b.startWith(remotefs.Client(r.useFile), nil, b.limits.quota())
	}
	if err != nil {
		_ = r.send(endFrame(err))
		return
	}
	go r.listen(b.limits.frame() + maxSettings)
	for request := range r.frames {
		if request.Kind != wire.Open {
			err = r.guest.exchange(request, r.forward)
			r.guest.tree.TakeChanged() // The application keeps track.
		}
		if r.send(endFrame(err)) != nil || err != nil {
			break
		}
	}
	_ = stream.SetDeadline(time.Now())
	for range r.frames { // The machine may serve another once listen cannot kill it.
	}
	r.guest.close()
}

// A relay stands between a guest in a worker and its stream.
type relay struct {
	guest  *localGuest
	stream net.Conn
	out    *bufio.Writer
	frames chan wire.Frame // requests and answers
	busy   atomic.Bool     // An idle guest is not killed, so that its machine can be used again.
}

func (r *relay) listen(limit int) {
	defer close(r.frames)
	var current uint32
	for in := bufio.NewReader(r.stream); ; {
		f, err := wire.Read(in, limit)
		switch {
		case err != nil:
			if r.busy.Load() {
				r.guest.kill()
			}
			return
		case f.Kind == wire.Interrupt:
			if f.ID == current {
				r.guest.interrupt()
			}
			continue
		case f.Kind < wire.Return:
			current = f.ID
			r.busy.Store(true)
		}
		r.frames <- f
	}
}

func (r *relay) send(f wire.Frame) error {
	if f.Kind == wire.End {
		r.busy.Store(false)
	}
	if _, err := r.out.Write(f.Append(r.out.AvailableBuffer())); err != nil || f.Kind == wire.Done {
		return err // End follows Done.
	}
	return r.out.Flush()
}

func (r *relay) await(f wire.Frame) (wire.Frame, error) {
	if err := r.send(f); err != nil {
		return wire.Frame{}, err
	}
	answer, ok := <-r.frames
	if !ok {
		return answer, ErrClosed
	}
	return answer, nil
}

// forward is the guest's [wire.Handler].
func (r *relay) forward(f wire.Frame) (wire.Frame, error) {
	switch {
	case f.Kind < wire.Call || f.Kind > wire.Done:
		return wire.Frame{}, violation("a frame of kind %d", f.Kind)
	case f.Kind.Answered():
		return r.await(f)
	}
	return wire.Frame{}, r.send(f)
}

func (r *relay) useFile(request []byte) ([]byte, error) {
	answer, err := r.await(wire.Frame{Kind: wire.File, Body: request})
	return answer.Body, err
}
