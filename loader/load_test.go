package loader_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/internal/scratch"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/loader"
)

func ExampleLoad() {
	matches, err := loader.Load(context.Background(), "", "./testdata/weather")
	if err != nil {
		log.Fatal(err)
	}
	for _, t := range matches[0].Package.Tools {
		fmt.Println(t.Name, ir.JSON(ir.InputView().Of(t.Args).Value()))
	}
	// Output: forecast {"type":"object","properties":{"city":{"type":"string"}},"required":["city"],"additionalProperties":false}
}

// load describes a package of one file.
func load(t *testing.T, source string) *ir.Package {
	t.Helper()
	m := scratch.New(t)
	m.Write("p.go", source)
	matches, err := loader.Load(t.Context(), m.Dir, ".")
	if err != nil {
		t.Fatalf("%.5000v", err)
	}
	return matches[0].Package
}

func TestEveryPackageIsMatchedAndEveryErrorReported(t *testing.T) {
	t.Parallel()
	m := scratch.New(t)
	m.Write("a/a.go", "package a\n\n//agentica:tool\nfunc A(c chan int) {}\n")
	m.Write("b/b.go", "package b\n\n//agentica:tool\nfunc B() {}\n")
	m.Write("c/c.go", "package c\n")
	m.Write("d/d.go", "package d\n\nimport \"example.com/scratch/gone\"\n\n//agentica:tool\nfunc D(t gone.T) {}\n")
	matches, err := loader.Load(t.Context(), m.Dir, "./...")
	var got []string
	for _, match := range matches {
		got = append(got, fmt.Sprint(strings.TrimPrefix(match.Path, scratch.Path), " ", match.Package != nil))
	}
	if want := "/a false, /b true, /c false, /d false"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
	for _, want := range []string{"a.go:4:8: A(c): chan int has no JSON form", "d.go:6:8: D(t): its type does not compile", "could not import example.com/scratch/gone"} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("the error lacks %q:\n%v", want, err)
		}
	}
	if _, err := loader.Load(t.Context(), m.Dir, "./missing"); err == nil {
		t.Error("a folder that is not there gave no error")
	}
}

func TestLineEndingsAndByteOrderMark(t *testing.T) {
	t.Parallel()
	const source = "package p\n\n// F does\n// this:\n//   - one\n//   - two\n//\n//agentica:tool f2\nfunc F(\n\tn string, // A name.\n) {\n}\n"
	for _, text := range []string{source, "\ufeff" + strings.ReplaceAll(source, "\n", "\r\n")} {
		tool := load(t, text).Tools[0]
		got := tool.Name + "|" + tool.Description + "|" + tool.Args.Properties[0].Schema.Description
		if want := "f2|F does this:\n  - one\n  - two|A name."; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNoLint(t *testing.T) {
	t.Parallel()
	m := scratch.New(t)
	m.Write("agentica.overrides.yaml", "version: 1\ntools: {find: {nolint: [e], parameters: {Key: {nolint: f}}}}\n")
	m.Write("p.go", `package p

//agentica:tools
//agentica:nolint b
type Shop struct{}

//agentica:nolint a for a reason
func (Shop) Find(q Query) {}

//agentica:nolint d
type Query struct {
	Key string //agentica:nolint c1,c2
}
`)
	matches, err := loader.Load(t.Context(), m.Dir, ".")
	if err != nil {
		t.Fatal(err)
	}
	tool := matches[0].Package.Tools[0]
	if got, want := fmt.Sprint(tool.NoLint, tool.Args.Properties[0].NoLint), "[a b e] [c1 c2 d f]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
