package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"go/build"
	"go/token"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/internal/names"
	"github.com/agentica-go/agentica/internal/override"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/openapi"
)

func openapiCommand(flags *flag.FlagSet) cli.Action {
	origin := documentFlags(flags)
	listFlag(flags, &origin.Tags, "tag", "take operations with this tag")
	listFlag(flags, &origin.Paths, "path", "take operations at or below this path")
	listFlag(flags, &origin.Methods, "method", "take operations with this HTTP method")
	listFlag(flags, &origin.IDs, "id", "take the operation with this id or tool name")
	return writePackage(flags, "openapi", func(ctx context.Context, stderr io.Writer, dir, name, document string) (*output, error) {
		origin.Document = document
		return compileDocument(ctx, stderr, dir, name, *origin)
	})
}

// documentFlags declares the flags that say how to read a document.
func documentFlags(flags *flag.FlagSet) *ir.Origin {
	origin := &ir.Origin{}
	flags.StringVar(&origin.Override, "override", "", "the override `file`; openapi looks for "+override.FileName+" in its folder")
	flags.StringVar(&origin.URL, "doc-url", "", "the `URL` at which the document is published, for relative servers")
	flags.Func("allow-ref", "a further `folder or URL` below which references may lead; may be repeated", func(place string) error {
		origin.Allow = append(origin.Allow, place)
		return nil
	})
	flags.Func("not-secret", "a `parameter` that looks like a credential and is not; may be repeated", func(name string) error {
		origin.NotSecret = append(origin.NotSecret, name)
		return nil
	})
	return origin
}

func listFlag(flags *flag.FlagSet, list *[]string, name, usage string) {
	cli.List(flags, list, name, usage+"; a leading ! leaves out")
}

// packageIn returns the name of the package in a folder, or one made from the folder's own.
func packageIn(dir string) string {
	if p, _ := build.ImportDir(dir, 0); p.Name != "" {
		return p.Name
	}
	abs, _ := filepath.Abs(dir)
	name := strings.ToLower(strings.Join(names.Words(filepath.Base(abs)), ""))
	if !token.IsIdentifier(name) || name == "main" {
		return "api" + name
	}
	return name
}

// loadDocument reads a document and applies its override file, if one is named.
func loadDocument(ctx context.Context, stderr io.Writer, origin ir.Origin) (*ir.Package, error) {
	p, warnings, err := openapi.Load(ctx, origin.Document, origin.DocumentOptions)
	warn(stderr, warnings)
	if err != nil || origin.Override == "" {
		return p, err
	}
	text, err := os.ReadFile(origin.Override)
	if err != nil {
		return nil, err
	}
	return p, openapi.Override(p, origin.Override, text)
}

// compileDocument returns what dir should hold. The origin's paths start from the working directory.
func compileDocument(ctx context.Context, stderr io.Writer, dir, name string, origin ir.Origin) (*output, error) {
	read := origin
	if beside := filepath.Join(dir, override.FileName); read.Override == "" {
		if _, err := os.Stat(beside); !errors.Is(err, fs.ErrNotExist) {
			read.Override = beside
		}
	}
	reading := progress(stderr, "reading "+relative(origin.Document))
	p, err := loadDocument(ctx, reading, read)
	if reading.done(); err != nil {
		return nil, err
	}
	base, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	p.Name, p.API.Origin = name, mapPaths(origin, func(path string) string { return pathFrom(base, path) })
	defer progress(stderr, fmt.Sprintf("generating %d operations", len(p.Tools))).done()
	return render(dir, p)
}

// mapPaths returns an origin with each of its local paths changed.
func mapPaths(origin ir.Origin, change func(string) string) *ir.Origin {
	origin.Allow = append([]string(nil), origin.Allow...)
	paths := []*string{&origin.Document, &origin.Override}
	for i := range origin.Allow {
		paths = append(paths, &origin.Allow[i])
	}
	for _, path := range paths {
		if *path != "" && !strings.Contains(*path, "://") {
			*path = change(*path)
		}
	}
	return &origin
}

// pathFrom spells a path for the manifest in the folder base, and pathIn reads it back.
func pathFrom(base, path string) string {
	abs, _ := filepath.Abs(path)
	rel, _ := filepath.Rel(base, abs) // there is none from another drive
	return filepath.ToSlash(cmp.Or(rel, abs))
}

func pathIn(dir, path string) string {
	if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
