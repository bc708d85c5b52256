package pyodide_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/agentica-go/agentica/sandbox/pyodide"
	"github.com/agentica-go/agentica/sandbox/sandboxtest"
)

// A mirror serves the real files over HTTPS on loopback.
type mirror struct {
	files    pyodide.Files
	fetcher  pyodide.Fetcher
	requests atomic.Int32
	spoil    func(w http.ResponseWriter, data []byte) // replaces the answer for the second file
}

func newMirror(t *testing.T) *mirror {
	m := &mirror{files: sandboxtest.Interpreter(t)}
	t.Setenv(pyodide.DirVariable, "")
	mux := http.NewServeMux()
	mux.HandleFunc("GET /npm/pyodide@"+pyodide.Version+"/{file}", func(w http.ResponseWriter, r *http.Request) {
		m.requests.Add(1)
		switch {
		case path.Base(r.URL.Path) == pyodide.WasmFile:
			_, _ = w.Write(m.files.Wasm)
		case m.spoil != nil:
			m.spoil(w, m.files.Stdlib)
		default:
			_, _ = w.Write(m.files.Stdlib)
		}
	})
	server := httptest.NewTLSServer(mux)
	t.Cleanup(server.Close)
	m.fetcher = pyodide.Fetcher{CacheDir: t.TempDir(), Mirror: server.URL + "/npm/", Client: server.Client(), Progress: io.Discard}
	return m
}

func (m *mirror) fetch(t *testing.T) {
	if files, err := m.fetcher.Fetch(t.Context()); err != nil || !bytes.Equal(files.Wasm, m.files.Wasm) || !bytes.Equal(files.Stdlib, m.files.Stdlib) {
		t.Errorf("got other files, or %v", err)
	}
}

func (m *mirror) cacheDir() string {
	return filepath.Join(m.fetcher.CacheDir, "pyodide-"+pyodide.Version)
}

func TestConcurrentFetchesDownloadOnce(t *testing.T) {
	m := newMirror(t)
	var progress strings.Builder
	m.fetcher.Progress = &progress
	var fetches sync.WaitGroup
	for range 4 {
		fetches.Go(func() { m.fetch(t) })
	}
	fetches.Wait()
	if m.requests.Load() != 2 || strings.Count(progress.String(), "\n") != 1 {
		t.Errorf("made %d requests and said %q", m.requests.Load(), &progress)
	}
}

func TestBadDownloadsAreNotKept(t *testing.T) {
	m := newMirror(t)
	for want, spoil := range map[string]func(http.ResponseWriter, []byte){
		"SHA-256": func(w http.ResponseWriter, data []byte) { _, _ = w.Write(data[1:]) },
		"503":     func(w http.ResponseWriter, _ []byte) { w.WriteHeader(http.StatusServiceUnavailable) },
		"unexpected EOF": func(w http.ResponseWriter, data []byte) {
			w.Header().Set("Content-Length", strconv.Itoa(len(data)))
			_, _ = w.Write(data[:1000])
		},
	} {
		m.spoil = spoil
		if _, err := m.fetcher.Fetch(t.Context()); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), pyodide.DirVariable) {
			t.Errorf("got %v, want %q and the way out", err, want)
		}
		if kept, _ := filepath.Glob(filepath.Join(m.cacheDir(), "py*")); kept != nil {
			t.Errorf("kept %v", kept)
		}
	}
	m.spoil = nil
	m.fetch(t)
}

func TestInterruptedFillIsMended(t *testing.T) {
	m := newMirror(t)
	m.fetch(t)
	stdlib := filepath.Join(m.cacheDir(), pyodide.StdlibFile)
	for _, name := range []string{stdlib, stdlib + ".partial"} {
		if err := os.WriteFile(name, m.files.Stdlib[:100], 0o600); err != nil {
			t.Fatal(err)
		}
	}
	m.fetch(t)
	m.fetch(t)
	if left, _ := filepath.Glob(filepath.Join(m.cacheDir(), "*.partial")); left != nil || m.requests.Load() != 4 {
		t.Errorf("made %d requests and left %v", m.requests.Load(), left)
	}
}

func TestSuppliedFiles(t *testing.T) {
	m := newMirror(t)
	m.fetch(t)
	t.Setenv(pyodide.DirVariable, m.cacheDir())
	m.fetcher.CacheDir = t.TempDir()
	m.fetch(t)
	t.Setenv(pyodide.DirVariable, t.TempDir())
	if _, err := m.fetcher.Fetch(t.Context()); err == nil || m.requests.Load() != 2 {
		t.Errorf("an empty folder gave %v after %d requests", err, m.requests.Load())
	}
}

func TestNPM(t *testing.T) {
	if _, err := exec.LookPath("npm"); err != nil || os.Getenv("CI") != "true" {
		t.Skip("this downloads from the registry, so it needs npm and CI=true")
	}
	m := newMirror(t)
	m.fetcher.Mirror = ""
	m.fetch(t)
	if entries, _ := os.ReadDir(m.cacheDir()); len(entries) != 3 {
		t.Errorf("the cache holds %v, want two files and the lock", entries)
	}
}
