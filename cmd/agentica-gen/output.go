package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"

	"github.com/agentica-go/agentica/emit"
	"github.com/agentica-go/agentica/ir"
)

// An output is what a package's folder should hold. Without a package, its
// generated files are orphans and should be gone.
type output struct {
	dir            string
	pkg            *ir.Package
	code, manifest []byte
}

func render(dir string, p *ir.Package) (*output, error) {
	code, err := emit.Package(p)
	if err != nil {
		return nil, err
	}
	manifest, err := p.Manifest()
	return &output{dir, p, code, manifest}, err
}

// A file is one generated file, as it is and as it should be. Nil is absent.
type file struct {
	path       string
	have, want []byte
}

func (f file) current() bool { return bytes.Equal(f.have, f.want) }

// files fails if either file is there and is not ours to replace.
func (out *output) files() ([]file, error) {
	files := []file{
		{path: filepath.Join(out.dir, ir.CodeFile), want: out.code},
		{path: filepath.Join(out.dir, ir.ManifestFile), want: out.manifest},
	}
	for i := range files {
		f := &files[i]
		var err error
		if f.have, err = readText(f.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if len(f.have) > 0 && !generated(f.path, f.have) {
			return nil, fmt.Errorf("%s was not written by agentica-gen; move it away", relative(f.path))
		}
	}
	return files, nil
}

// write replaces each file that differs, atomically.
func (out *output) write() error {
	files, err := out.files()
	for _, f := range files {
		switch {
		case err != nil || f.current():
		case f.want == nil:
			err = os.Remove(f.path)
		default:
			err = maybe.WriteFile(f.path, f.want, 0o644)
		}
	}
	return err
}

// readText undoes what editors and checkouts on Windows do to a file.
func readText(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if data = bytes.TrimPrefix(data, []byte("\ufeff")); bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	return data, err
}

// generated recognises our files even if they were edited or hold a merge conflict.
func generated(path string, text []byte) bool {
	if filepath.Base(path) == ir.CodeFile {
		return bytes.Contains(text, []byte(emit.Header))
	}
	return bytes.Contains(text, []byte(`"version"`)) && bytes.Contains(text, []byte(`"package"`)) && bytes.Contains(text, []byte(`"tools"`))
}

// generatedIn reports whether a folder holds either of our files.
func generatedIn(dir string) bool {
	for _, name := range []string{ir.CodeFile, ir.ManifestFile} {
		if text, err := readText(filepath.Join(dir, name)); err == nil && generated(name, text) {
			return true
		}
	}
	return false
}

// relative shortens a path below the working directory.
func relative(path string) string {
	wd, _ := os.Getwd() // without it, Rel fails
	if rel, err := filepath.Rel(wd, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}
