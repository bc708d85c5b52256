package sandbox_test

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/yamux"

	"github.com/agentica-go/agentica/sandbox"
	"github.com/agentica-go/agentica/sandbox/internal/pairing"
	"github.com/agentica-go/agentica/sandbox/internal/wire"
	"github.com/agentica-go/agentica/sandbox/sandboxtest"
)

const key = "0123456789abcdef0123456789abcdef"

func listen(t *testing.T, address string) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

type worker struct {
	address string
	stop    func()
}

func startWorker(t *testing.T, sessions int) worker { return startWorkerAt(t, "127.0.0.1:0", sessions) }

func startWorkerAt(t *testing.T, address string, sessions int) worker {
	sandboxtest.Interpreter(t)
	listener := listen(t, address)
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := (&sandbox.Worker{Key: key, Sessions: sessions}).Serve(ctx, listener); err != nil {
			t.Error(err)
		}
	})
	w := worker{listener.Addr().String(), func() { cancel(); serving.Wait() }}
	t.Cleanup(w.stop)
	return w
}

func TestLostWorker(t *testing.T) {
	a, b := startWorker(t, 0), startWorker(t, 0)
	b.stop()
	box := sandboxtest.New(t, sandbox.Config{Isolation: sandbox.Workers{Addresses: []string{a.address, b.address}, Key: key}})
	_, err := openIn(t, box, sandbox.Options{}).RunScript(t.Context(), sandbox.Script{
		Code:   "print('begun')\nwhile True: pass",
		Stdout: writerFunc(func([]byte) { a.stop() }),
	})
	if !errors.Is(err, sandbox.ErrLost) || !strings.Contains(err.Error(), "worker "+a.address) {
		t.Errorf("the run ended with %v", err)
	}
	if _, err := box.Run(t.Context(), "1"); !errors.Is(err, sandbox.ErrNoWorker) || !strings.Contains(err.Error(), b.address) {
		t.Errorf("with both gone: %v", err)
	}
	startWorkerAt(t, b.address, 0)
	openIn(t, box, sandbox.Options{}).gives("6 * 7", "42")
}

func TestFullWorker(t *testing.T) {
	addresses := []string{startWorker(t, 2).address, startWorker(t, 2).address}
	box := sandboxtest.New(t, sandbox.Config{Isolation: sandbox.Workers{Addresses: addresses, Key: key}})
	for opened := 0; ; opened++ {
		_, err := box.Open(t.Context(), sandbox.Options{})
		if err == nil && opened < 4 {
			continue
		}
		// The session with which New tried a worker may not have left it yet.
		if opened < 3 || !errors.Is(err, sandbox.ErrTooManySessions) {
			t.Errorf("after %d sessions: %v", opened, err)
		}
		return
	}
}

func TestWorkerRefusals(t *testing.T) {
	w := startWorker(t, 0)
	for want, config := range map[string]sandbox.Config{
		"the worker has another key": {Isolation: sandbox.Workers{Addresses: []string{w.address}, Key: "x" + key}},
		"at least 32":                {Isolation: sandbox.Workers{Addresses: []string{w.address}, Key: "short"}},
		"no worker's address":        {Isolation: sandbox.Workers{Key: key}},
		"ZeroDivisionError":          {Isolation: sandbox.Workers{Addresses: []string{w.address}, Key: key + "\r\n"}, Prelude: "1/0"},
	} {
		if _, err := sandbox.New(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}

	// An application with the wrong key, which does not check the worker's.
	config, _ := pairing.Application("x" + key)
	config.VerifyConnection = nil
	conn, err := (&tls.Dialer{Config: config}).DialContext(t.Context(), "tcp", w.address)
	if err == nil {
		defer conn.Close()
		_, err = conn.Read(make([]byte, 1))
	}
	if err == nil || !strings.Contains(err.Error(), "bad certificate") {
		t.Errorf("a stranger got %v", err)
	}
}

// scriptedWorker has the key, and answers each script with the bytes of its source.
func scriptedWorker(t *testing.T) string {
	config, _ := pairing.Worker(key)
	listener := tls.NewListener(listen(t, "127.0.0.1:0"), config)
	serve := func(stream net.Conn) {
		defer stream.Close()
		for f, err := wire.Read(stream, 1<<20); err == nil; f, err = wire.Read(stream, 1<<20) {
			switch f.Kind {
			case wire.Configure, wire.Open:
				_, _ = stream.Write(wire.Frame{Kind: wire.End}.Append(nil))
			case wire.Run:
				var skip, source []byte
				f.Fields(&skip, &skip, &skip, &skip, &source)
				_, _ = stream.Write(source)
			default:
			}
		}
	}
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		quiet := yamux.DefaultConfig()
		quiet.LogOutput = io.Discard
		mux, _ := yamux.Server(conn, quiet)
		for stream, err := mux.Accept(); err == nil; stream, err = mux.Accept() {
			go serve(stream)
		}
	}()
	return listener.Addr().String()
}

func TestWorkerIsNotTrusted(t *testing.T) {
	box, err := sandbox.New(t.Context(), sandbox.Config{Isolation: sandbox.Workers{Addresses: []string{scriptedWorker(t)}, Key: key}})
	if err != nil {
		t.Fatal(err)
	}
	defer box.Close()
	for want, stream := range map[string][]byte{
		"over the limit":     {255, 255, 255, 255, byte(wire.Stdout), 0, 0, 0, 0},
		"a frame of kind 71": wire.Frame{Kind: wire.Artifact}.Append(nil),
		"malformed report":   wire.Frame{Kind: wire.Done, Body: []byte("{")}.Append(nil),
		"a [2Jb":             wire.Frame{Kind: wire.End, Body: []byte("a\x1b[2Jb")}.Append(nil),
		"did not stop":       nil,
	} {
		script := sandbox.Script{Code: string(stream)}
		if stream == nil {
			script.Timeout = time.Millisecond
		}
		if _, err := openIn(t, box, sandbox.Options{}).RunScript(t.Context(), script); !errors.Is(err, sandbox.ErrLost) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAuto(t *testing.T) {
	workers := sandbox.Workers{Addresses: []string{startWorker(t, 0).address}, Key: key}
	from := []sandbox.Isolation{sandbox.MicroVM{Image: t.TempDir()}, sandbox.Bubblewrap{Python: "no-such-python"}, workers}
	for need, want := range map[sandbox.Need]string{
		0:                                        "WebAssembly in process",
		sandbox.OwnProcess:                       workers.String(),
		sandbox.NativePython:                     "bubblewrap: run no-such-python",
		sandbox.OwnKernel:                        "there is no image",
		sandbox.OwnKernel | sandbox.NativePython: "microVM lacks native Python",
	} {
		box, err := sandbox.New(t.Context(), sandbox.Config{Isolation: sandbox.Auto{Need: need, From: from}})
		if err == nil {
			if got := box.Isolation().String(); got != want {
				t.Errorf("for %v it picked %s", need, got)
			}
			box.Close()
		} else if !errors.Is(err, sandbox.ErrNoIsolation) || need <= sandbox.OwnProcess || !strings.Contains(err.Error(), want) {
			t.Errorf("for %v: %v", need, err)
		}
	}
}
