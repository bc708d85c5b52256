package sandbox

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/hashicorp/yamux"

	"github.com/agentica-go/agentica/sandbox/internal/remotefs"
	"github.com/agentica-go/agentica/sandbox/internal/vfs"
	"github.com/agentica-go/agentica/sandbox/internal/vm"
	"github.com/agentica-go/agentica/sandbox/internal/wire"
)

// workerProtocol changes with anything that passes between an application and a worker.
const workerProtocol = 1

// workerSettings are the body of a Configure frame: what a worker needs of a Config.
type workerSettings struct {
	Protocol int
	Limits   Limits
	Packages [][]byte // zip archives
	Prelude  string
	Warm     int
}

func settingsOf(config Config) ([]byte, error) {
	settings := workerSettings{Protocol: workerProtocol, Limits: config.Limits, Prelude: config.Prelude, Warm: config.Warm}
	for _, packages := range config.Packages {
		var archive bytes.Buffer
		w := zip.NewWriter(&archive)
		if err := w.AddFS(packages); err != nil {
			return nil, fmt.Errorf("packages: %w", err)
		}
		if err := w.Close(); err != nil {
			return nil, err
		}
		settings.Packages = append(settings.Packages, archive.Bytes())
	}
	body, err := json.Marshal(settings)
	if len(body) > maxSettings {
		return nil, fmt.Errorf("the packages and prelude take %d bytes to send, over the limit of %d", len(body), maxSettings)
	}
	return body, err
}

// muxConfig has each side give up on a peer that is silent for about half a minute.
func muxConfig() *yamux.Config {
	config := yamux.DefaultConfig()
	config.LogOutput = io.Discard
	config.KeepAliveInterval, config.ConnectionWriteTimeout = 10*time.Second, 20*time.Second
	return config
}

// A remote is a connection to one worker. Each guest has a stream of it.
type remote struct {
	name   string
	limits Limits
	grace  time.Duration
	mux    *yamux.Session
}

// connect takes over conn, and configures the worker at its other end.
func (r *remote) connect(ctx context.Context, conn io.ReadWriteCloser, settings []byte) (err error) {
	if r.mux, err = yamux.Client(conn, muxConfig()); err != nil {
		return err
	}
	go func() {
		_, _ = r.mux.Accept() // A worker has no reason to open a stream.
		r.mux.Close()
	}()
	defer context.AfterFunc(ctx, func() { r.mux.Close() })()
	g, err := r.newGuest(Workspace{})
	if err == nil {
		defer g.close()
		err = g.exchange(wire.Frame{Kind: wire.Configure, Body: settings}, ignoreFrames)
	}
	if err != nil {
		r.mux.Close()
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func (r *remote) lost(err error) error {
	return fmt.Errorf("the connection to %s is lost: %w", r.name, err)
}

func (r *remote) newGuest(w Workspace) (*remoteGuest, error) {
	workspace, root, err := w.mount(r.limits, r.limits.quota())
	if err != nil {
		return nil, err
	}
	g := &remoteGuest{remote: r, release: func() {}}
	g.files = files{root: root, budget: int64(r.limits.FileBytes), tree: vfs.NewTree(map[string]vfs.FS{vm.Workspace[1:]: workspace})}
	g.server = remotefs.Server{Tree: g.tree, Folder: vm.Workspace}
	if g.stream, err = r.mux.OpenStream(); err != nil {
		g.closeFiles()
		return nil, r.lost(err)
	}
	g.link = link{in: bufio.NewReader(g.stream), out: g.stream, limit: max(r.limits.frame(), remotefs.MaxRequest), broken: r.lost}
	return g, nil
}

func (r *remote) start(ctx context.Context, w Workspace) (*remoteGuest, error) {
	g, err := r.newGuest(w)
	if err != nil {
		return nil, err
	}
	if err := ask(ctx, g, wire.Frame{Kind: wire.Open}); err != nil {
		g.close()
		return nil, fmt.Errorf("%s: %w", r.name, err)
	}
	return g, nil
}

// A remoteGuest is a guest in a worker. Its workspace stays in this process.
type remoteGuest struct {
	files
	link
	remote  *remote
	stream  *yamux.Stream
	server  remotefs.Server
	release func()
}

func (g *remoteGuest) exchange(request wire.Frame, handle wire.Handler) error {
	return g.converse(request, g.receive, func(f wire.Frame) (wire.Frame, error) {
		if f.Kind != wire.File {
			return handle(f)
		}
		g.mu.Lock()
		defer g.mu.Unlock()
		return wire.Frame{Kind: wire.File, Body: g.server.Answer(f.Body)}, nil
	})
}

func (g *remoteGuest) grace() time.Duration { return g.remote.grace }

// kill needs no help from the worker, which kills a guest whose stream has ended.
func (g *remoteGuest) kill() {
	_ = g.stream.SetDeadline(time.Now())
	go g.stream.Close()
}

func (g *remoteGuest) close() {
	g.kill()
	g.mu.Lock()
	g.closeFiles()
	g.mu.Unlock()
	g.release()
}
