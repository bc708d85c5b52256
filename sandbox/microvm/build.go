// Package microvm builds the image that [sandbox.MicroVM] boots, and is the first
// process in it. The command agentica does both.
package microvm

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/sandbox/internal/filecache"
	"github.com/agentica-go/agentica/sandbox/internal/vm"
	"github.com/agentica-go/agentica/sandbox/internal/vmimage"
	"github.com/agentica-go/agentica/sandbox/pyodide"
)

// Folders in the image.
const (
	modulesDir     = "modules"
	interpreterDir = "python"
	cacheDir       = "cache"
)

// drivers lead to the machine's one port.
var drivers = []string{"virtio", "virtio_ring", "virtio_mmio", "virtio_console"}

// A Source is what an image is made of.
type Source struct {
	// Kernel is a Linux kernel for x86-64, such as /boot/vmlinuz-VERSION.
	Kernel string
	// Modules is its folder of modules. The default is lib/modules/VERSION beside
	// the kernel's folder. A kernel with virtio built in needs none.
	Modules string
	// Init is the program that calls [Init] when it is run as `worker -init`.
	Init string
	// Progress is told of slow steps. It must not be nil.
	Progress io.Writer
}

// Build writes an image to the folder dir. It holds the interpreter ready
// compiled, so that a machine compiles nothing as it boots.
func Build(ctx context.Context, source Source, dir string) error {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		return errors.New("images are built on, and for, Linux on x86-64")
	}
	kernel, err := os.ReadFile(source.Kernel)
	if err != nil {
		return err
	}
	version, ok := kernelVersion(kernel)
	if !ok {
		return fmt.Errorf("%s is not a Linux kernel for x86", source.Kernel)
	}
	if entries, _ := os.ReadDir(dir); slices.ContainsFunc(entries, isForeign) {
		return fmt.Errorf("%s holds other files than an image's", dir)
	}
	var a archive
	if err := addDrivers(&a, source, version); err != nil {
		return err
	}
	if err := addProgram(ctx, &a, source.Init); err != nil {
		return err
	}
	if err := addInterpreter(ctx, &a, source.Progress); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	format := filepath.Join(dir, vmimage.FormatFile)
	if err := os.RemoveAll(format); err != nil {
		return err
	}
	if err := errors.Join(
		os.WriteFile(filepath.Join(dir, vmimage.Kernel), kernel, 0o666),
		os.WriteFile(filepath.Join(dir, vmimage.Initrd), a.finish(), 0o666),
	); err != nil {
		return err
	}
	return os.WriteFile(format, []byte(vmimage.Format+"\n"), 0o666)
}

func isForeign(entry fs.DirEntry) bool {
	return !slices.Contains([]string{vmimage.Kernel, vmimage.Initrd, vmimage.FormatFile}, entry.Name())
}

// kernelVersion reads the header of a bzImage. An ELF kernel has no version to read.
func kernelVersion(kernel []byte) (version string, ok bool) {
	const magicAt, pointerAt, base = 0x202, 0x20e, 0x200
	if len(kernel) < pointerAt+2 || string(kernel[magicAt:magicAt+4]) != "HdrS" {
		return "", bytes.HasPrefix(kernel, []byte(elf.ELFMAG))
	}
	text := kernel[min(len(kernel), base+int(kernel[pointerAt])+int(kernel[pointerAt+1])<<8):]
	return string(text[:max(0, bytes.IndexAny(text, " \x00"))]), true
}

func addDrivers(a *archive, source Source, version string) error {
	dir := source.Modules
	if dir == "" {
		for _, lib := range []string{"lib", "usr/lib"} {
			candidate := filepath.Join(filepath.Dir(source.Kernel), "..", lib, "modules", version)
			if _, err := os.Stat(candidate); err == nil && version != "" {
				dir = candidate
			}
		}
	}
	if dir == "" {
		fmt.Fprintln(source.Progress, "found no modules for this kernel, so it must have these built in:", strings.Join(drivers, ", "))
		return nil
	}
	builtIn, _ := os.ReadFile(filepath.Join(dir, "modules.builtin"))
	for _, driver := range drivers {
		found, _ := fs.Glob(os.DirFS(dir), "kernel/drivers/*/"+driver+".ko*")
		if len(found) > 0 {
			if err := a.copy(path.Join(modulesDir, path.Base(found[0])), filepath.Join(dir, found[0])); err != nil {
				return err
			}
		} else if !bytes.Contains(builtIn, []byte("/"+driver+".ko")) {
			return fmt.Errorf("the kernel needs %s, which is neither built in nor in %s", driver, dir)
		}
	}
	return nil
}

// addProgram adds the first process, and the libraries that it has if it was built with cgo.
func addProgram(ctx context.Context, a *archive, program string) error {
	file, err := elf.Open(program)
	if err != nil {
		return err
	}
	defer file.Close()
	if file.Section(".interp") != nil {
		out, err := exec.CommandContext(ctx, "ldd", program).Output()
		if err != nil {
			return fmt.Errorf("list the libraries of %s: %w; build it with CGO_ENABLED=0", program, err)
		}
		for word := range strings.FieldsSeq(string(out)) {
			if name, ok := strings.CutPrefix(word, "/"); ok {
				if err := a.copy(name, word); err != nil {
					return err
				}
			}
		}
	}
	return a.copy("init", program)
}

func addInterpreter(ctx context.Context, a *archive, progress io.Writer) error {
	files, err := pyodide.Fetcher{Progress: progress}.Fetch(ctx)
	if err != nil {
		return err
	}
	a.add(path.Join(interpreterDir, pyodide.WasmFile), files.Wasm)
	a.add(path.Join(interpreterDir, pyodide.StdlibFile), files.Stdlib)
	cache, err := filecache.Dir("")
	if err != nil {
		return err
	}
	engine, _, err := vm.Load(ctx, files, cache, progress)
	if err != nil {
		return err
	}
	engine.Close()
	for _, name := range vm.Cached() {
		err := fs.WalkDir(os.DirFS(cache), name, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			return a.copy(path.Join(cacheDir, name), filepath.Join(cache, name))
		})
		if err != nil {
			return fmt.Errorf("the compiled interpreter is not in %s: %w", cache, err)
		}
	}
	return nil
}
