// Package loader reads Go source and describes its tools and types as
// [ir.Package] values.
//
// It needs declarations only. Function bodies and earlier output are hidden
// from the type checker, and a type error counts only where a tool reaches it,
// so code may refer to names that have not been generated yet.
package loader

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"

	"github.com/agentica-go/agentica/ir"
)

// A Match is a package that the patterns name.
type Match struct {
	Path, Dir string
	// Package is nil if nothing is marked in it, or if it has errors.
	Package *ir.Package
	// Excluded says that build constraints leave out a file with directives.
	// Output in Dir may then stem from another build, and is no orphan.
	Excluded bool
	Warnings ir.Diagnostics
}

// Load describes the packages that the patterns name, as the go command would
// find them from dir. It takes build tags from GOFLAGS.
//
// Flaws in the source come as one [ir.Diagnostics] for the whole run, beside
// the matches. Any other error means that the go command could not run.
func Load(ctx context.Context, dir string, patterns ...string) ([]Match, error) {
	return Config{Dir: dir}.Load(ctx, patterns...)
}

// A Config holds the settings of a load.
type Config struct {
	// Dir is where the go command runs; empty is the current directory.
	Dir string
	// Tags, if set, take the place of the build tags in GOFLAGS.
	Tags []string
}

// Load is like the function [Load].
func (c Config) Load(ctx context.Context, patterns ...string) ([]Match, error) {
	pkgs, err := c.list(ctx, patterns)
	if err != nil {
		return nil, err
	}
	if len(pkgs) == 0 {
		return nil, fmt.Errorf("%s matches no packages", strings.Join(patterns, " "))
	}
	slices.SortFunc(pkgs, func(a, b *packages.Package) int { return strings.Compare(a.ID, b.ID) })
	src := newSources(pkgs)
	matches, failures := make([]Match, len(pkgs)), make([]ir.Diagnostics, len(pkgs))
	var wg sync.WaitGroup
	for i, pkg := range pkgs {
		wg.Go(func() { matches[i], failures[i] = match(src, pkg) })
	}
	wg.Wait()
	return matches, slices.Concat(failures...).Err()
}

// match returns diagnostics only if there is an error among them.
func match(src *sources, pkg *packages.Package) (Match, ir.Diagnostics) {
	m := Match{Path: pkg.PkgPath, Dir: pkg.Dir, Warnings: excludedDirectives(pkg)}
	if m.Excluded = m.Warnings != nil; m.Excluded && len(pkg.GoFiles) == 0 {
		return m, nil
	}
	p, diagnostics := describe(src, pkg)
	if diagnostics.Err() != nil {
		return m, diagnostics
	}
	m.Package, m.Warnings = p, append(m.Warnings, diagnostics...)
	return m, nil
}

// list loads the packages. The go command sees earlier output at first, since
// it has then built and cached the most. Only if that output trips it (another
// package name, an import cycle, a merge conflict) does it run again without.
func (c Config) list(ctx context.Context, patterns []string) ([]*packages.Package, error) {
	cfg := &packages.Config{
		Context: ctx, Dir: c.Dir, ParseFile: parseDeclarations,
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedTypes | packages.NeedSyntax,
	}
	if c.Tags != nil {
		cfg.BuildFlags = []string{"-tags=" + strings.Join(c.Tags, ",")}
	}
	pkgs, err := packages.Load(cfg, patterns...)
	if err != nil {
		return nil, err
	}
	all := slices.Collect(packages.Postorder(pkgs))
	if !slices.ContainsFunc(all, func(pkg *packages.Package) bool { return slices.ContainsFunc(pkg.Errors, blocksLoading) }) {
		return pkgs, nil
	}
	hidden := map[string]string{}
	for _, pkg := range all {
		if file := filepath.Join(pkg.Dir, ir.CodeFile); pkg.Dir != "" && isOwnOutput(file) {
			hidden[file] = ""
		}
	}
	if len(hidden) == 0 {
		return pkgs, nil
	}
	// Config.Overlay would do, but it has every dependency checked from source.
	overlay, err := os.CreateTemp("", "agentica-overlay-*.json")
	if err != nil {
		return nil, err
	}
	defer os.Remove(overlay.Name())
	defer overlay.Close()
	if err := json.NewEncoder(overlay).Encode(map[string]any{"Replace": hidden}); err != nil {
		return nil, err
	}
	cfg.BuildFlags = append(cfg.BuildFlags, "-overlay="+overlay.Name())
	return packages.Load(cfg, patterns...)
}

// blocksLoading tells errors in finding and parsing a package from the compiler's, which start with "#".
func blocksLoading(e packages.Error) bool {
	return e.Kind != packages.TypeError && !strings.HasPrefix(e.Msg, "# ")
}

// isOwnOutput reports whether path was generated from the directives beside
// it. Output from an OpenAPI document is a package of its own, and stays visible.
func isOwnOutput(path string) bool {
	if filepath.Base(path) != ir.CodeFile {
		return false
	}
	if _, err := os.Stat(path); err != nil {
		return false
	}
	entries, _ := os.ReadDir(filepath.Dir(path))
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return mentionsDirective(filepath.Join(filepath.Dir(path), e.Name())) })
}

func mentionsDirective(path string) bool {
	if filepath.Ext(path) != ".go" || filepath.Base(path) == ir.CodeFile || strings.HasSuffix(path, "_test.go") {
		return false
	}
	text, _ := os.ReadFile(path) // the go command reports a file that cannot be read
	for line := range bytes.Lines(text) {
		if bytes.HasPrefix(bytes.TrimSpace(line), []byte(directivePrefix)) {
			return true
		}
	}
	return false
}

func parseDeclarations(fset *token.FileSet, path string, text []byte) (*ast.File, error) {
	if isOwnOutput(path) {
		return parser.ParseFile(fset, path, text, parser.PackageClauseOnly)
	}
	file, err := parser.ParseFile(fset, path, text, parser.ParseComments|parser.SkipObjectResolution)
	if file != nil {
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Body != nil {
				f.Body.List = nil
			}
		}
	}
	return file, err
}

func excludedDirectives(pkg *packages.Package) (warnings ir.Diagnostics) {
	for _, path := range pkg.IgnoredFiles {
		if mentionsDirective(path) {
			warnings = append(warnings, ir.Diagnostic{
				Pos: ir.Pos{File: path}, Warning: true,
				Message: "build constraints exclude this file, so its directives are not compiled",
				Fix:     "to include it, generate with its build tags, GOOS and GOARCH",
			})
		}
	}
	return warnings
}

// loadErrors returns what kept pkg from being found or parsed.
func loadErrors(pkg *packages.Package) (diagnostics ir.Diagnostics) {
	parsed := !slices.ContainsFunc(pkg.Errors, func(e packages.Error) bool { return e.Kind == packages.ParseError })
	for _, e := range pkg.Errors {
		// The go command repeats syntax errors, with a shorter path.
		if blocksLoading(e) && (parsed || e.Kind == packages.ParseError) {
			diagnostics = append(diagnostics, ir.Diagnostic{Pos: parsePos(e.Pos), Message: e.Msg})
		}
	}
	return diagnostics
}

// parsePos reads "file:line:column", whose parts are optional from the right.
func parsePos(text string) ir.Pos {
	pos := ir.Pos{File: strings.TrimPrefix(text, "-")}
	for range 2 {
		i := strings.LastIndexByte(pos.File, ':')
		n, err := strconv.Atoi(pos.File[i+1:])
		if i < 0 || err != nil {
			break
		}
		pos = ir.Pos{File: pos.File[:i], Line: n, Column: pos.Line}
	}
	return pos
}
