package openapi_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/emit"
	"github.com/agentica-go/agentica/internal/corpus"
	"github.com/agentica-go/agentica/internal/scratch"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/openapi"
)

var portable = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,63}$`)

type realDocument struct {
	corpus.Document
	pkg      *ir.Package
	warnings ir.Diagnostics
}

func TestRealDocuments(t *testing.T) {
	var documents []realDocument
	for _, d := range append(corpus.Documents(t), corpus.Large(t)...) {
		p, warnings, err := openapi.Load(t.Context(), d.Path, openapi.Options{})
		if err != nil {
			t.Fatal(err)
		}
		documents = append(documents, realDocument{d, p, warnings})
	}
	t.Run("tools", func(t *testing.T) { testTools(t, documents) })
	t.Run("requests", func(t *testing.T) { testRequests(t, documents) })
	t.Run("packages", func(t *testing.T) { testPackages(t, documents) })
}

func testTools(t *testing.T, documents []realDocument) {
	tools, causes := 0, map[string]int{}
	for _, d := range documents {
		if tools += len(d.pkg.Tools); len(d.pkg.Tools) != d.Operations {
			t.Errorf("%s: %d tools for %d operations", d.Name, len(d.pkg.Tools), d.Operations)
		}
		seen := map[string]bool{}
		for _, tool := range d.pkg.Tools {
			if !portable.MatchString(tool.Name) || seen[tool.Name] || tool.Description == "" || len(tool.Description) > 1024 {
				t.Errorf("%s: %q has a bad name or description", d.Name, tool.Name)
			}
			seen[tool.Name] = true
			for _, p := range tool.Args.Properties {
				if !portable.MatchString(p.Name) || tool.Args.Property(p.Name) != p {
					t.Errorf("%s: %s has the argument %q", d.Name, tool.Name, p.Name)
				}
			}
		}
		for _, w := range d.warnings {
			if causes[w.Message[strings.LastIndex(w.Message, "; ")+2:]]++; w.Pos.Line == 0 {
				t.Errorf("no line in %s", w)
			}
			if strings.HasSuffix(w.Message, "accepts any value") {
				t.Log(w)
			}
		}
	}
	t.Logf("%d tools; %d schemas degraded to any", tools, causes["the schema accepts any value"])
	logCounts(t, causes)
}

func logCounts(t *testing.T, counts map[string]int) {
	t.Helper()
	for _, what := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%5d %s", counts[what], what)
	}
}

// testPackages builds and vets a package for each document, and gives each
// generated validator the arguments that its schema accepts.
func testPackages(t *testing.T, documents []realDocument) {
	if testing.Short() {
		t.Skip("compiles 62 packages")
	}
	module := scratch.New(t)
	var imports, checks strings.Builder
	tools := 0
	for i, d := range documents {
		d.pkg.Name = "p" + strconv.Itoa(i) + strings.Split(d.Name, "-")[0]
		code, err := emit.Package(d.pkg)
		if err != nil {
			t.Fatalf("%s: %v", d.Name, err)
		}
		samples, view := ir.Object{}, ir.InputView()
		for _, tool := range d.pkg.Tools {
			samples.Add(tool.Name, (&sampler{}).value(view.Of(tool.Args)))
			tools++
		}
		module.Write(d.pkg.Name+"/"+ir.CodeFile, string(code))
		module.Write(d.pkg.Name+".json", ir.JSON(samples))
		fmt.Fprintf(&imports, "%q\n", scratch.Path+"/"+d.pkg.Name)
		fmt.Fprintf(&checks, "check(%q, %[1]s.New)\n", d.pkg.Name)
	}
	module.Write("main.go", fmt.Sprintf(checkProgram, &imports, &checks))
	// Optimising would double the time and find nothing more.
	if out := module.Go("run", "-gcflags="+scratch.Path+"/...=-N -l", "."); out != strconv.Itoa(tools) {
		t.Errorf("want %d valid calls, got:\n%.4000s", tools, out)
	}
	module.Go("vet", "./...")
}

const checkProgram = `package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/agentica-go/agentica/runtime/httptool"
	"github.com/agentica-go/agentica/runtime/tool"
	%s
)

var valid int

func check[C interface{ Tools() tool.Set }](name string, open func(httptool.Config) (C, error)) {
	var samples map[string]json.RawMessage
	text, _ := os.ReadFile(name + ".json")
	json.Unmarshal(text, &samples)
	client, _ := open(httptool.Config{BaseURL: "http://127.0.0.1"})
	registry, _ := tool.NewRegistry(client.Tools())
	d := tool.Dispatcher{Registry: registry, Exact: true}
	for op, args := range samples {
		if _, failure := d.Prepare(context.Background(), tool.Request{Name: op, Arguments: string(args)}); failure != nil {
			fmt.Println(name, op, failure.Err)
		} else {
			valid++
		}
	}
}

func main() {
	%s
	fmt.Print(valid)
}
`
