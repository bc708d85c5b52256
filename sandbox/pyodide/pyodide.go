// Package pyodide obtains the interpreter that the sandbox runs: CPython 3.14,
// as the Pyodide project builds it for WebAssembly.
//
// The interpreter is two files of one pinned release. Wherever they come from,
// they are checked against their SHA-256. This package does not link a
// WebAssembly runtime.
package pyodide

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
)

// Version is the pinned release of the npm package pyodide.
const Version = "314.0.8"

// The names of the interpreter's files.
const (
	WasmFile   = "pyodide.asm.wasm"
	StdlibFile = "python_stdlib.zip"
)

const (
	wasmSHA256   = "e14d49ceca9b4a0e274ea918f3a898de2d3880b6e5573a6cfe1a2267ecc70329"
	stdlibSHA256 = "2bd3394a145bfbbe5bbc9d9d6ab9136abbb986c6fef6c142b3a2962227aa5c28"
)

// Files holds the checked contents of [WasmFile] and [StdlibFile].
type Files struct {
	Wasm, Stdlib []byte
}

// Read reads the interpreter from the top of fsys.
func Read(fsys fs.FS) (Files, error) {
	return collect(func(name string) ([]byte, error) { return fs.ReadFile(fsys, name) })
}

// collect gets both files and checks them.
func collect(get func(name string) ([]byte, error)) (Files, error) {
	var files Files
	for _, f := range []struct {
		name, sha256 string
		data         *[]byte
	}{
		{WasmFile, wasmSHA256, &files.Wasm},
		{StdlibFile, stdlibSHA256, &files.Stdlib},
	} {
		data, err := get(f.name)
		if err != nil {
			return Files{}, err
		}
		if sum := sha256.Sum256(data); hex.EncodeToString(sum[:]) != f.sha256 {
			return Files{}, fmt.Errorf("%s is not the file from pyodide@%s: its SHA-256 is %x, not %s", f.name, Version, sum, f.sha256)
		}
		*f.data = data
	}
	return files, nil
}
