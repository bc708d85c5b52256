package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/mcp"
	"github.com/agentica-go/agentica/validate"
)

func mcpCommand(flags *flag.FlagSet) cli.Action {
	var from ir.Snapshot
	listFlag(flags, &from.Tools, "tool", "take the tool with this name")
	return writePackage(flags, "mcp", func(ctx context.Context, stderr io.Writer, dir, name, server string) (*output, error) {
		from.Config, from.Server, _ = cutServer(server)
		return compileSnapshot(ctx, stderr, dir, name, from)
	})
}

// cutServer splits a source such as mcp.json#files.
func cutServer(source string) (config, server string, ok bool) {
	if config, server, ok = strings.Cut(source, ".json#"); ok {
		config += ".json"
	}
	return config, server, ok
}

// readServer reads a SOURCE that names a live server.
func readServer(ctx context.Context, source string) (*ir.Package, ir.Diagnostics, error) {
	config, server, _ := cutServer(source)
	return listServer(ctx, ir.Snapshot{Config: config, Server: server})
}

// listServer starts or reaches a server, and returns its tools in order of name.
func listServer(ctx context.Context, from ir.Snapshot) (*ir.Package, ir.Diagnostics, error) {
	config, err := mcp.ReadConfig(from.Config)
	if err != nil {
		return nil, nil, err
	}
	servers := slices.Sorted(maps.Keys(config))
	if from.Server == "" && len(servers) == 1 {
		from.Server = servers[0]
	}
	endpoint, ok := config[from.Server]
	if !ok {
		return nil, nil, fmt.Errorf("name a server as %s#NAME; it has %s", relative(from.Config), cmp.Or(strings.Join(servers, ", "), "none"))
	}
	client, err := mcp.Connect(ctx, from.Server, endpoint, mcp.ClientOptions{})
	if err != nil {
		return nil, nil, err
	}
	defer client.Close()

	p := &ir.Package{MCP: &from}
	var warnings ir.Diagnostics
	for _, d := range client.Definitions() {
		if !chosen(from.Tools, d.Info.Name) {
			continue
		}
		tree := func(s *validate.Schema) *ir.Schema {
			tree, err := s.Tree()
			if err != nil {
				warnings = append(warnings, ir.Diagnostic{Message: fmt.Sprintf("%s: %v", d.Info.Name, err), Warning: true})
			}
			return tree
		}
		t := &ir.Tool{
			Name: d.Info.Name, Description: d.Info.Description, Set: d.Info.Set,
			Effect: d.Info.Effect, Bulk: true, Idempotent: d.Info.Idempotent, Args: tree(d.Input),
		}
		if d.Info.Output != nil {
			t.Result = tree(d.Info.Output)
		}
		p.Tools = append(p.Tools, t)
	}
	slices.SortFunc(p.Tools, func(a, b *ir.Tool) int { return strings.Compare(a.Name, b.Name) })
	if p.Tools == nil && from.Tools != nil {
		warnings = append(warnings, ir.Diagnostic{Message: "no tool of " + from.Server + " matches " + strings.Join(from.Tools, ","), Warning: true})
	}
	return p, warnings, nil
}

// chosen reports whether a name matches one of the patterns, and none that starts with "!".
func chosen(patterns []string, name string) bool {
	wanted, narrowed := false, false
	for _, pattern := range patterns {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		matches, _ := path.Match(pattern, name)
		if excludes && matches {
			return false
		}
		wanted, narrowed = wanted || matches, narrowed || !excludes
	}
	return wanted || !narrowed
}

// compileSnapshot returns what dir should hold. The path of the file starts from the working directory.
func compileSnapshot(ctx context.Context, stderr io.Writer, dir, name string, from ir.Snapshot) (*output, error) {
	waiting := progress(stderr, "waiting for the MCP server in "+relative(from.Config))
	p, warnings, err := listServer(ctx, from)
	if waiting.done(); err != nil {
		return nil, err
	}
	warn(stderr, warnings)
	base, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	p.Name, p.MCP.Config = name, pathFrom(base, from.Config)
	return render(dir, p)
}
