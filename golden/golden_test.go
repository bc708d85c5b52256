package golden_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/agentica-go/agentica/emit"
	"github.com/agentica-go/agentica/internal/scratch"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/loader"
)

var update = flag.Bool("update", false, "rewrite the expected results")

// compile loads the patterns, writes the output of each package that has no
// errors, and returns those packages with the diagnostics of all.
func compile(t *testing.T, config loader.Config, patterns ...string) ([]*ir.Package, ir.Diagnostics) {
	t.Helper()
	var all ir.Diagnostics
	collect := func(err error) bool {
		diagnostics, ok := errors.AsType[ir.Diagnostics](err)
		if err != nil && !ok {
			t.Fatal(err)
		}
		all = append(all, diagnostics...)
		return ok
	}
	matches, err := config.Load(t.Context(), patterns...)
	collect(err)
	var pkgs []*ir.Package
	for _, m := range matches {
		if all = append(all, m.Warnings...); m.Package == nil {
			continue
		}
		code, err := emit.Package(m.Package)
		if collect(err) {
			continue
		}
		manifest, err := m.Package.Manifest()
		err = errors.Join(err, os.WriteFile(filepath.Join(m.Dir, ir.CodeFile), code, 0o644), os.WriteFile(filepath.Join(m.Dir, ir.ManifestFile), manifest, 0o644))
		if err != nil {
			t.Fatal(err)
		}
		pkgs = append(pkgs, m.Package)
	}
	return pkgs, all
}

// generate is compile for source that must have no errors.
func generate(t *testing.T, m *scratch.Module, patterns ...string) []*ir.Package {
	t.Helper()
	pkgs, diagnostics := compile(t, loader.Config{Dir: m.Dir}, patterns...)
	if err := diagnostics.Err(); err != nil {
		t.Fatal(err)
	}
	return pkgs
}

func read(t *testing.T, elem ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(elem...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// A call is one request to the tools of a package.
type call struct{ Package, Tool, Arguments string }

// run builds one program from the packages that the calls name, and returns what a model would read for each.
func run(t *testing.T, m *scratch.Module, calls []call) (answers []string) {
	t.Helper()
	var imports, sets string
	for _, c := range calls {
		if path := scratch.Path + "/" + c.Package; !strings.Contains(imports, `"`+path+`"`) {
			imports += fmt.Sprintf("\tp_%s %q\n", c.Package, path)
			sets += fmt.Sprintf("%q: p_%[1]s.All(), ", c.Package)
		}
	}
	data, _ := json.Marshal(calls)
	m.Write("runner/calls.json", string(data))
	m.Write("runner/main.go", read(t, "testdata", "runner.go"))
	m.Write("runner/sets.go", fmt.Sprintf("package main\n\nimport (\n\t%q\n%s)\n\nvar sets = map[string]tool.Set{%s}\n",
		"github.com/agentica-go/agentica/runtime/tool", imports, sets))
	if err := json.Unmarshal([]byte(m.Go("run", "./runner")), &answers); err != nil || len(answers) != len(calls) {
		t.Fatalf("got %d answers to %d calls: %v", len(answers), len(calls), err)
	}
	return answers
}

var results = []string{ir.CodeFile, ir.ManifestFile, "diagnostics", "calls"}

func TestCases(t *testing.T) {
	t.Parallel()
	m := scratch.New(t)
	paths, _ := filepath.Glob("testdata/*.txtar")
	archives := map[string]*txtar.Archive{}
	var calls []call
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".txtar")
		archives[name] = txtar.Parse([]byte(read(t, path)))
		for _, f := range archives[name].Files {
			if !slices.Contains(results, f.Name) {
				m.Write(name+"/"+f.Name, string(f.Data))
			}
			for line := range strings.Lines(string(f.Data)) {
				if request, ok := strings.CutPrefix(strings.TrimSpace(line), "> "); ok && f.Name == "calls" {
					tool, arguments, _ := strings.Cut(request, " ")
					calls = append(calls, call{name, tool, arguments})
				}
			}
		}
	}

	// Only the top packages are named, so that those below come from export data.
	var patterns []string
	for name := range archives {
		patterns = append(patterns, "./"+name)
	}
	pkgs, diagnostics := compile(t, loader.Config{Dir: m.Dir}, patterns...)
	got := map[string]string{}
	vet := []string{"vet"}
	for _, p := range pkgs {
		name := filepath.Base(p.Source.Dir)
		vet = append(vet, "./"+name)
		for _, file := range []string{ir.CodeFile, ir.ManifestFile} {
			got[name+"/"+file] = read(t, p.Source.Dir, file)
		}
	}
	for name := range archives {
		dir := string(filepath.Separator) + name + string(filepath.Separator)
		var own ir.Diagnostics
		for _, d := range diagnostics {
			if _, file, ok := strings.Cut(d.Pos.File, dir); ok {
				d.Pos.File = filepath.ToSlash(file)
				own = append(own, d)
			}
		}
		if own != nil {
			got[name+"/diagnostics"] = own.Error() + "\n"
		}
		if own != nil && !slices.ContainsFunc(archives[name].Files, func(f txtar.File) bool { return f.Name == "diagnostics" }) {
			t.Fatalf("%s:\n%v", name, own)
		}
	}
	m.Go(vet...)
	for i, answer := range run(t, m, calls) {
		got[calls[i].Package+"/calls"] += fmt.Sprintf("> %s %s\n%s\n", calls[i].Tool, calls[i].Arguments, answer)
	}

	for name, archive := range archives {
		for i, f := range archive.Files {
			if !slices.Contains(results, f.Name) {
				continue
			}
			if diff := cmp.Diff(string(f.Data), got[name+"/"+f.Name]); diff != "" && !*update {
				t.Errorf("%s: %s differs (-want +got); if rightly, run go test ./golden -update\n%s", name, f.Name, diff)
			}
			archive.Files[i].Data = []byte(got[name+"/"+f.Name])
		}
		if *update {
			if err := os.WriteFile(filepath.Join("testdata", name+".txtar"), txtar.Format(archive), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}
