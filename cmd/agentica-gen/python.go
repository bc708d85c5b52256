package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"go/build"
	"go/token"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"

	"github.com/agentica-go/agentica/emit"
	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/sandbox/pyodide"
)

const (
	embedFile   = "python_gen.go"
	embedSource = emit.Header + `

package %s

import "embed"

// Interpreter holds CPython as Pyodide ` + pyodide.Version + ` builds it, for sandbox.Config.
//
// Pyodide is under the Mozilla Public License 2.0, and its source is at
// https://github.com/pyodide/pyodide. CPython is under the Python Software
// Foundation License.
//
//go:embed ` + pyodide.WasmFile + " " + pyodide.StdlibFile + `
var Interpreter embed.FS
`
)

func pythonCommand(flags *flag.FlagSet) cli.Action {
	dir := flags.String("o", "", "the package's `folder`")
	return func(ctx context.Context, std cli.Stdio, args []string) error {
		if *dir == "" || len(args) > 0 {
			return cli.ErrUsage
		}
		if old, _ := readText(filepath.Join(*dir, embedFile)); len(old) > 0 && !bytes.Contains(old, []byte(emit.Header)) {
			return fmt.Errorf("%s was not written by agentica-gen; move it away", filepath.Join(*dir, embedFile))
		}
		files, err := pyodide.Read(os.DirFS(*dir)) // Once they are there, no download is needed.
		if err != nil {
			if files, err = (pyodide.Fetcher{Progress: std.Err}).Fetch(ctx); err != nil {
				return err
			}
		}
		err = os.MkdirAll(*dir, 0o755)
		for _, f := range []file{
			{path: pyodide.WasmFile, want: files.Wasm},
			{path: pyodide.StdlibFile, want: files.Stdlib},
			{path: embedFile, want: fmt.Appendf(nil, embedSource, embedPackage(*dir))},
		} {
			if err == nil {
				err = maybe.WriteFile(filepath.Join(*dir, f.path), f.want, 0o644)
			}
		}
		return err
	}
}

// embedPackage names the package after what is already in dir, or else after dir.
func embedPackage(dir string) string {
	if p, _ := build.ImportDir(dir, 0); p.Name != "" {
		return p.Name
	}
	if abs, _ := filepath.Abs(dir); token.IsIdentifier(filepath.Base(abs)) {
		return filepath.Base(abs)
	}
	return "python"
}
