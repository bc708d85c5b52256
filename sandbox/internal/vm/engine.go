// Package vm runs CPython on wazero. An [Engine] boots it once and takes an
// [Image] of it; each [Machine] begins as a copy of an image.
package vm

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/agentica-go/agentica/sandbox/internal/emscripten"
	"github.com/agentica-go/agentica/sandbox/internal/guest"
	"github.com/agentica-go/agentica/sandbox/internal/rewrite"
	"github.com/agentica-go/agentica/sandbox/internal/tzif"
	"github.com/agentica-go/agentica/sandbox/internal/vfs"
	"github.com/agentica-go/agentica/sandbox/pyodide"
)

var errCompile = errors.New("compile the interpreter")

// An Engine is the compiled interpreter. It is safe for concurrent use.
type Engine struct {
	runtime wazero.Runtime
	cache   wazero.CompilationCache
	module  wazero.CompiledModule
	library map[string]vfs.FS
}

// plan says how Pyodide's module is rewritten. It relies on names inside the
// pinned release.
func plan() rewrite.Plan {
	imports := emscripten.Imports()
	return rewrite.Plan{
		Host:         func(name string) bool { return imports[name] != nil },
		Constant:     emscripten.Constant,
		Trampoline:   "_PyEM_TrampolineCall_JS",
		StackPointer: stackPointer,
		Exports: []string{
			"memory", "malloc", "calloc", "free", "__wasm_call_ctors",
			"emscripten_stack_init", "emscripten_stack_get_base", "emscripten_stack_set_limits",
			"Py_InitializeEx", "PyRun_SimpleString", "PyObject_CallNoArgs", "PyErr_SetInterruptEx", "_Py_SetImmortalUntracked",
		},
	}
}

// newEngine compiles a rewritten module, keeping the machine code in cacheDir if that is set.
func newEngine(ctx context.Context, files pyodide.Files, wasm []byte, cacheDir string) (*Engine, error) {
	stdlib, err := zip.NewReader(bytes.NewReader(files.Stdlib), int64(len(files.Stdlib)))
	if err != nil {
		return nil, err
	}
	e := &Engine{library: map[string]vfs.FS{
		"stdlib":   vfs.Static(stdlib),
		"guest":    vfs.Static(guest.FS),
		"zoneinfo": vfs.Static(tzif.FS{}),
	}}
	config := wazero.NewRuntimeConfig()
	if cacheDir != "" {
		if e.cache, err = wazero.NewCompilationCacheWithDir(cacheDir); err != nil {
			return nil, err
		}
		config = config.WithCompilationCache(e.cache)
	}
	e.runtime = wazero.NewRuntimeWithConfig(ctx, config)
	e.module, err = e.runtime.CompileModule(experimental.WithCompilationWorkers(ctx, min(runtime.GOMAXPROCS(0), 4)), wasm)
	if err == nil {
		err = e.supplyImports(ctx)
	}
	if err != nil {
		e.Close()
		return nil, fmt.Errorf("%w: %w", errCompile, err)
	}
	return e, nil
}

func (e *Engine) supplyImports(ctx context.Context) error {
	imports := emscripten.Imports()
	host := e.runtime.NewHostModuleBuilder(rewrite.HostModule)
	for _, definition := range e.module.ImportedFunctions() {
		_, name, _ := definition.Import()
		system, params, results := imports[name], definition.ParamTypes(), definition.ResultTypes()
		call := func(ctx context.Context, stack []uint64) {
			m := ctx.Value(machineKey{}).(*Machine)
			var result uint64
			if system != nil {
				result = m.system(system, stack[:len(params)])
			} else {
				result = m.tick()
			}
			if len(results) > 0 {
				stack[0] = result
			}
		}
		host.NewFunctionBuilder().WithGoFunction(api.GoFunc(call), params, results).Export(name)
	}
	_, err := host.Instantiate(ctx)
	return err
}

// Tree returns a file system of the interpreter's own folders and mounts.
func (e *Engine) Tree(mounts map[string]vfs.FS) *vfs.Tree {
	all := maps.Clone(e.library)
	maps.Copy(all, mounts)
	return vfs.NewTree(all)
}

// Close frees the compiled code. No machine may be running.
func (e *Engine) Close() {
	_ = e.runtime.Close(context.Background())
	if e.cache != nil {
		_ = e.cache.Close(context.Background())
	}
}
