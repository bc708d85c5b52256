// Package guest holds the Python side of the protocol: the package agentica.
//
// Only agentica.wasm knows that it runs in WebAssembly, and only agentica.native
// and its two modules, confine and workspace, that they run on Linux. The rest is
// for any CPython 3.14 with a pair of descriptors.
package guest

import "embed"

// FS holds the Python package.
//
//go:embed agentica/*.py
var FS embed.FS
