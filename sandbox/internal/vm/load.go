package vm

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agentica-go/agentica/sandbox/internal/filecache"
	"github.com/agentica-go/agentica/sandbox/internal/guest"
	"github.com/agentica-go/agentica/sandbox/internal/rewrite"
	"github.com/agentica-go/agentica/sandbox/pyodide"
)

// These two and the guest's source name a build in the cache.
const (
	// moduleSHA256 is the digest of the rewritten module. A test keeps it current.
	moduleSHA256 = "aa779c72c7854c077fafd8cfdbe85e9e2a28a73a3e91c616cdce4a9a23c3c074"
	// buildFormat changes with the type build and with what boot does.
	buildFormat = "1"
)

// A build is what takes seconds to make, apart from the machine code, which
// wazero keeps itself.
type build struct {
	Module []byte
	Image  *Image
}

// Load returns the engine and the image of a freshly booted interpreter. It
// keeps them under cacheDir if it can, and tells progress when it has to make them.
func Load(ctx context.Context, files pyodide.Files, cacheDir string, progress io.Writer) (*Engine, *Image, error) {
	root, err := filecache.Dir(cacheDir)
	if err != nil {
		return create(ctx, files, "", progress)
	}
	dir := moduleDir(root)
	if e, image, err := restore(ctx, files, dir); err == nil {
		return e, image, nil
	}
	unlock, err := filecache.Lock(ctx, dir)
	if err != nil { // A read-only file system costs time, and no more.
		return create(ctx, files, "", progress)
	}
	defer unlock()
	e, image, err := restore(ctx, files, dir) // It may have been filled while we waited.
	if err == nil {
		return e, image, nil
	}
	if errors.Is(err, errCompile) && ctx.Err() == nil { // Its file may be damaged.
		_ = os.RemoveAll(codeDir(dir))
	}
	return create(ctx, files, dir, progress)
}

// Cached returns the files and folders under cacheDir that [Load] reads, by their names there.
func Cached() []string {
	return []string{codeDir(moduleDir("")), buildPath(moduleDir(""))}
}

func moduleDir(root string) string { return filepath.Join(root, "module-"+moduleSHA256[:16]) }

func codeDir(dir string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, "code")
}

func buildPath(dir string) string {
	digest := sha256.New()
	fmt.Fprintln(digest, buildFormat, moduleSHA256, pyodide.Version, pythonStack, environment())
	names, _ := fs.Glob(guest.FS, "*/*.py")
	for _, name := range names {
		source, _ := guest.FS.ReadFile(name)
		fmt.Fprintln(digest, name, len(source))
		digest.Write(source)
	}
	return filepath.Join(dir, fmt.Sprintf("image-%.8x", digest.Sum(nil)))
}

func restore(ctx context.Context, files pyodide.Files, dir string) (*Engine, *Image, error) {
	data, err := os.ReadFile(buildPath(dir))
	if err != nil {
		return nil, nil, err
	}
	end := len(data) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return nil, nil, errors.New("the cached image is damaged")
	}
	var b build
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&b); err != nil {
		return nil, nil, err
	}
	e, err := newEngine(ctx, files, b.Module, codeDir(dir))
	return e, b.Image, err
}

// create makes the engine and its image, and saves them if dir is set.
func create(ctx context.Context, files pyodide.Files, dir string, progress io.Writer) (*Engine, *Image, error) {
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	if dir == "" {
		fmt.Fprintln(progress, "agentica: compiling Python; with a writable cache folder this would happen only once")
	} else {
		fmt.Fprintln(progress, "agentica: compiling Python, which takes a few seconds and happens once")
	}
	wasm, data, err := rewrite.Rewrite(files.Wasm, plan())
	if err != nil {
		return nil, nil, err
	}
	e, err := newEngine(ctx, files, wasm, codeDir(dir))
	if err != nil {
		return nil, nil, err
	}
	image, err := e.boot(ctx, data)
	if err != nil {
		e.Close()
		return nil, nil, err
	}
	if dir != "" {
		if err := save(buildPath(dir), build{wasm, image}); err != nil {
			fmt.Fprintln(progress, "agentica: cannot keep the compiled Python:", err)
		}
	}
	return e, image, nil
}

func save(path string, b build) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(b); err != nil {
		return err
	}
	return filecache.Write(path, binary.BigEndian.AppendUint32(data.Bytes(), crc32.ChecksumIEEE(data.Bytes())))
}
