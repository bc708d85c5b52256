package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"go/token"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/ir"
)

// writePackage is the action of a command that generates a whole package from one source outside it.
func writePackage(flags *flag.FlagSet, command string, compile func(ctx context.Context, stderr io.Writer, dir, name, source string) (*output, error)) cli.Action {
	dir := flags.String("o", "", "the `folder` of the package to write")
	name := flags.String("package", "", "the package's `name`; the default is that of the folder or its files")
	return func(ctx context.Context, std cli.Stdio, args []string) error {
		if len(args) != 1 || *dir == "" {
			return cli.ErrUsage
		}
		pkg := cmp.Or(*name, packageIn(*dir))
		if !token.IsIdentifier(pkg) {
			return fmt.Errorf("%q cannot name a Go package; choose one with -package", pkg)
		}
		if manifest, err := readManifest(*dir); err == nil && manifest.command() != command {
			return fmt.Errorf("%s holds tools from another source; give this one a folder of its own", *dir)
		}
		out, err := compile(ctx, std.Err, *dir, pkg, args[0])
		if err != nil {
			return report(std.Err, err)
		}
		if err := os.MkdirAll(*dir, 0o755); err != nil {
			return err
		}
		return out.write()
	}
}

// manifestHead is the part of a manifest that says where its package came from.
type manifestHead struct {
	Package string
	API     *ir.API
	MCP     *ir.Snapshot
}

func readManifest(dir string) (head manifestHead, err error) {
	text, err := readText(filepath.Join(dir, ir.ManifestFile))
	if err != nil {
		return head, err
	}
	// The tools are nearly all of the text, and where merges conflict.
	if before, _, ok := bytes.Cut(text, []byte(",\n  \"tools\": ")); ok {
		text = slices.Concat(before, []byte("}"))
	}
	err = json.Unmarshal(text, &head)
	return head, err
}

// command returns the command that wrote the package, or "" for one from Go source.
func (m manifestHead) command() string {
	switch {
	case m.API != nil:
		return "openapi"
	case m.MCP != nil:
		return "mcp"
	}
	return ""
}

// recompile returns what a folder should hold if it was generated from a
// document or a server, or else nil.
func recompile(ctx context.Context, stderr io.Writer, dir string) (*output, error) {
	switch manifest, err := readManifest(dir); {
	case err != nil:
		return nil, cmp.Or(lostManifest(dir, "httptool", "openapi", err), lostManifest(dir, "mcp", "mcp", err))
	case manifest.API != nil && manifest.API.Origin != nil:
		origin := mapPaths(*manifest.API.Origin, func(path string) string { return pathIn(dir, path) })
		return compileDocument(ctx, stderr, dir, manifest.Package, *origin)
	case manifest.MCP != nil:
		manifest.MCP.Config = pathIn(dir, manifest.MCP.Config)
		return compileSnapshot(ctx, stderr, dir, manifest.Package, *manifest.MCP)
	}
	return nil, nil
}

// lostManifest fails for code that imports a runtime package, which a lost or
// conflicted manifest would otherwise make an orphan of.
func lostManifest(dir, imported, command string, cause error) error {
	if code, _ := readText(filepath.Join(dir, ir.CodeFile)); strings.Contains(string(code), "/runtime/"+imported+`"`) {
		return fmt.Errorf("%s: %w; run agentica-gen %s for it again", relative(filepath.Join(dir, ir.ManifestFile)), cause, command)
	}
	return nil
}
