// Package sandboxtest gives tests the Python interpreter, or skips them.
package sandboxtest

import (
	"context"
	"errors"
	"net/http"
	"os"
	"testing"

	"github.com/agentica-go/agentica/sandbox"
	"github.com/agentica-go/agentica/sandbox/pyodide"
)

// Fetch returns the interpreter from the cache, or through npm. Unlike
// [pyodide.Fetcher] it never turns to a CDN.
func Fetch(ctx context.Context) (pyodide.Files, error) {
	return pyodide.Fetcher{Client: &http.Client{Transport: offline{}}}.Fetch(ctx)
}

type offline struct{}

func (offline) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("npm is not installed, and tests use no CDN")
}

// Interpreter returns what [Fetch] does. If that fails it skips the test, or
// fails it when CI=true.
func Interpreter(t testing.TB) pyodide.Files {
	t.Helper()
	files, err := Fetch(t.Context())
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	}
	if err != nil {
		t.Skip("no Python interpreter:", err)
	}
	return files
}

// New returns a sandbox that is closed with the test. It skips as [Interpreter] does.
func New(t testing.TB, config sandbox.Config) *sandbox.Sandbox {
	t.Helper()
	Interpreter(t)
	box, err := sandbox.New(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { box.Close() })
	return box
}
