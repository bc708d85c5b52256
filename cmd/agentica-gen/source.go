package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/loader"
	"github.com/agentica-go/agentica/openapi"
	"github.com/agentica-go/agentica/validate"
)

// loadSource reads the tools of a Go package, an OpenAPI document, a manifest
// or a JSON array of tools. Warnings go to stderr.
func loadSource(ctx context.Context, stderr io.Writer, source string) (*ir.Package, error) {
	read := readFile
	if info, err := os.Stat(source); err != nil && !isDocumentName(source) || err == nil && info.IsDir() {
		read = readGoPackage
	}
	if _, _, live := cutServer(source); live {
		read = readServer
	}
	p, warnings, err := read(ctx, source)
	if err != nil {
		return nil, report(stderr, err)
	}
	warn(stderr, warnings)
	return p, nil
}

func isDocumentName(name string) bool {
	ext := filepath.Ext(name)
	return ext == ".json" || ext == ".yaml" || ext == ".yml"
}

func readFile(ctx context.Context, path string) (*ir.Package, ir.Diagnostics, error) {
	if filepath.Ext(path) == ".go" {
		return readGoPackage(ctx, filepath.Dir(path))
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	if !ir.IsManifest(data) {
		return openapi.Load(ctx, path, openapi.Options{})
	}
	p, warnings, err := ir.ReadManifest(data)
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return p, warnings, err
}

func readGoPackage(ctx context.Context, pattern string) (*ir.Package, ir.Diagnostics, error) {
	// A folder is loaded from within, since it may be another module's.
	dir, name := "", pattern
	if info, err := os.Stat(pattern); err == nil && info.IsDir() {
		dir, pattern = pattern, "."
	}
	matches, err := loader.Load(ctx, dir, pattern)
	switch {
	case err != nil:
		return nil, nil, err
	case len(matches) != 1:
		return nil, nil, fmt.Errorf("%s names %d packages, not one", name, len(matches))
	case matches[0].Package != nil:
		return matches[0].Package, matches[0].Warnings, nil
	case generatedIn(matches[0].Dir): // from a document
		return readFile(ctx, filepath.Join(matches[0].Dir, ir.ManifestFile))
	}
	return nil, nil, fmt.Errorf("%s has no tools", name)
}

// findTool returns the tool of that name. A type that stands alone counts as
// one, and an operation also goes by its id, or by its method and path.
func findTool(p *ir.Package, name string) (*ir.Tool, error) {
	var names []string
	for _, t := range p.Tools {
		if names = append(names, t.Name); t.Name == name {
			return t, nil
		}
	}
	for _, t := range p.Tools {
		if h := t.HTTP; h != nil && (name == h.ID && name != "" || name == h.Method+" "+h.Path) {
			return t, nil
		}
	}
	for _, t := range p.Types {
		if names = append(names, t.Name); t.Name == name {
			return &ir.Tool{Name: name, Args: t.Schema}, nil
		}
	}
	if near := validate.Nearest(name, names); near != "" {
		return nil, fmt.Errorf("no tool is named %q; did you mean %s?", name, near)
	}
	return nil, fmt.Errorf("no tool is named %q; agentica-gen schema lists them", name)
}
