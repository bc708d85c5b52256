// Package architecture_test holds the import graph to what docs/architecture.md says.
package architecture_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/agentica-go/agentica/"

var (
	compiler = []string{"loader", "openapi", "emit", "golang.org/x/tools", "github.com/dave/jennifer", "github.com/getkin"}
	sdks     = []string{"github.com/openai", "github.com/anthropics", "google.golang.org/genai"}
	heavy    = slices.Concat(sdks, []string{
		"github.com/tetratelabs/wazero", "github.com/jackc", "go.temporal.io", "go.opentelemetry.io",
		"github.com/modelcontextprotocol", "github.com/go-playground", "google.golang.org/protobuf",
	})
)

// below reports whether a package is at or below one of the paths.
func below(pkg string, paths ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(pkg+"/", path+"/") })
}

// dependencies returns what each of our packages links, beside the standard
// library. Our own are named from the module's root.
func dependencies(t *testing.T) map[string][]string {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	graph := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		var names []string
		for name := range strings.FieldsSeq(line) {
			if host, _, _ := strings.Cut(name, "/"); strings.Contains(host, ".") {
				names = append(names, strings.TrimPrefix(name, module))
			}
		}
		graph[names[0]] = names[1:]
	}
	return graph
}

func TestImportGraph(t *testing.T) {
	graph := dependencies(t)
	if deps := graph["ir"]; len(deps) > 0 {
		t.Errorf("ir links %v", deps)
	}
	for _, rule := range []struct {
		// A package stands for itself, and with "/..." for those below it too.
		pkg    string
		banned []string
	}{
		{"loader/...", []string{"emit", "openapi", "runtime"}},
		{"openapi/...", []string{"emit", "loader", "runtime"}},
		{"emit/...", []string{"loader", "openapi", "runtime"}},
		{"runtime/...", compiler},
		{"validate/...", append(compiler, "runtime")},
		{"sandbox/...", slices.Concat(compiler, sdks, []string{"runtime"})},
		{"validate", heavy},
		{"runtime/tool", append(heavy, "runtime/agent", "runtime/model")},
		{"runtime/httptool", append(heavy, "runtime/agent", "runtime/model")},
		{"runtime/model", heavy},
		{"runtime/agent", heavy},
		{"golden/internal/objects", slices.Concat(compiler, heavy, []string{"runtime/agent", "runtime/httptool"})},
		{"cmd/agentica-gen", append(sdks, "github.com/tetratelabs/wazero")},
	} {
		root, tree := strings.CutSuffix(rule.pkg, "/...")
		if _, ok := graph[root]; !ok && !tree {
			t.Errorf("there is no package %s", root)
		}
		for pkg, deps := range graph {
			i := slices.IndexFunc(deps, func(dep string) bool { return below(dep, rule.banned...) })
			if i >= 0 && (pkg == root || tree && below(pkg, root)) {
				t.Errorf("%s links %s", pkg, deps[i])
			}
		}
	}
}
