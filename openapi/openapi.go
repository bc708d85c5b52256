// Package openapi turns each operation of an OpenAPI document into a tool. It
// reads Swagger 2.0 and OpenAPI 3.0 to 3.2, as JSON or YAML, in one file or many.
//
// Documents are taken as their vendors publish them. A flaw costs at most the
// schema or operation that has it, and comes back as a warning with its place.
//
// The compiler writes Go from the result. To call its tools without generating
// anything, hand it to runtime/httptool.
package openapi

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"io/fs"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/internal/names"
	"github.com/agentica-go/agentica/ir"
)

// Options choose operations and say how far references may lead. The zero
// value takes every operation and stays inside the document's folder.
type Options = ir.DocumentOptions

// Load reads the document at location, which is a path or an http or https
// URL. It returns the tools, and a warning for each flaw that cost something.
func Load(ctx context.Context, location string, opts Options) (*ir.Package, ir.Diagnostics, error) {
	if isURL(location) && opts.URL == "" {
		opts.URL = location
	}
	return load(location, opts, func(name string) ([]byte, error) {
		return readBelow(ctx, name, location, opts.Allow)
	})
}

// LoadFS is [Load] for a document in a file system, such as an embedded one.
// References can lead anywhere in fsys, and nowhere else.
func LoadFS(fsys fs.FS, name string, opts Options) (*ir.Package, ir.Diagnostics, error) {
	return load(name, opts, func(name string) ([]byte, error) { return readLimited(fsys.Open(name)) })
}

// Parse is [Load] for the text of a document that refers to no other file.
func Parse(data []byte, opts Options) (*ir.Package, ir.Diagnostics, error) {
	const self = "document"
	return load(self, opts, func(name string) ([]byte, error) {
		if name != self {
			return nil, fmt.Errorf("%s is another file, which needs Load or LoadFS", name)
		}
		return data, nil
	})
}

// A document is the state of one load.
type document struct {
	opts  Options
	root  node
	files files
	flaws []flaw
	// swagger is set for version 2.0, and modern from 3.1 on.
	swagger, modern bool

	api *ir.API
	// guessed holds the security schemes that stand for parameters.
	guessed map[string]bool

	schemas schemas
	texts   map[string]string // cleaned descriptions
}

func load(location string, opts Options, read func(string) ([]byte, error)) (*ir.Package, ir.Diagnostics, error) {
	d := &document{
		opts: opts, files: files{read: read, byName: map[string]*file{}},
		guessed: map[string]bool{}, texts: map[string]string{},
		schemas: schemas{defs: map[string]*ir.Def{}, tags: map[string]map[string][]any{}},
	}
	var err error
	if d.root, err = d.files.open(location); err != nil {
		return nil, nil, err
	}
	if err := d.readVersion(); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", location, err)
	}
	info := d.root.get("info")
	d.api = &ir.API{Title: info.get("title").text(), Version: info.get("version").text(), Server: d.rootServer()}
	d.readSchemes()

	all := d.operations()
	d.nameTools(all)
	chosen, err := choose(all, opts)
	if err != nil {
		return nil, d.warnings(), fmt.Errorf("%s: %w", location, err)
	}
	p := &ir.Package{Name: packageName(d.api.Title), API: d.api}
	p.Tools = d.tools(chosen, all, p.Name)
	return p, d.warnings(), nil
}

func (d *document) readVersion() error {
	version := d.root.get("openapi").text()
	if version == "" {
		version = d.root.get("swagger").text()
	}
	parts := append(strings.Split(version, "."), "0")
	switch {
	case version == "":
		return errors.New(`not an OpenAPI document: it has no "openapi" or "swagger" version`)
	case parts[0] != "2" && parts[0] != "3":
		return fmt.Errorf("version %s is not supported; 2.0 and 3.x are", version)
	}
	d.swagger, d.modern = parts[0] == "2", parts[0] == "3" && parts[1] != "0"
	return nil
}

// packageName makes a Go package's name from the first word of a title that says something.
func packageName(title string) string {
	for word := range strings.FieldsSeq(title) {
		word = strings.ToLower(strings.Join(names.Words(ascii(strings.TrimSuffix(word, "'s"))), ""))
		if token.IsIdentifier(word) && !slices.Contains([]string{"the", "a", "an", "api", "main"}, word) {
			return word
		}
	}
	return "api"
}
