package golden_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/emit"
	"github.com/agentica-go/agentica/internal/scratch"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/loader"
)

func TestStaleOrMissingOutput(t *testing.T) {
	t.Parallel()
	m := scratch.New(t)
	m.Write("books/books.go", `package books

import "github.com/agentica-go/agentica/runtime/tool"

var Shelf = tool.SliceOf(BookType)

//agentica:type
type Book struct {
	// Title is on the cover.
	Title string
}
`)
	m.Write("app/main.go", `package main

import (
	"fmt"

	"example.com/scratch/books"
)

var tools = append(Tools(), ShopTools(Shop{})...)

func main() { fmt.Print(tools[0].Name, " ", tools[1].Name, " ", books.BookType.Schema != nil) }

//agentica:tool
func add(b books.Book) {}

//agentica:tools
type Shop struct{}

func (Shop) Open() {}
`)
	generate(t, m, "./app")
	alone := read(t, m.Dir, "app", ir.CodeFile)
	generate(t, m, "./...")
	if got := m.Go("run", "./app"); got != "add open true" {
		t.Fatalf("package main printed %q", got)
	}
	want := map[string]string{"app": alone, "books": read(t, m.Dir, "books", ir.CodeFile)}
	for name, stale := range map[string]string{
		"wrong types":     "package books\n\nvar BookType int = Gone{}\n\ntype Book int\n",
		"another package": "package novels\n",
		"merge conflict":  "<<<<<<< HEAD\npackage books\n",
		"import cycle":    "package books\n\nimport _ \"example.com/scratch/books\"\n",
		"missing import":  "package books\n\nimport _ \"example.com/scratch/gone\"\n",
		"empty":           "",
	} {
		for _, pattern := range []string{"./app", "./..."} {
			m.Write("books/"+ir.CodeFile, stale)
			for _, p := range generate(t, m, pattern) {
				if dir := filepath.Base(p.Source.Dir); read(t, p.Source.Dir, ir.CodeFile) != want[dir] {
					t.Errorf("%s: generating %s gave other output for %s", name, pattern, dir)
				}
			}
		}
	}
}

func TestBuildTags(t *testing.T) {
	t.Parallel()
	m := scratch.New(t)
	m.Write("p/p.go", "package p\n")
	m.Write("p/admin.go", "//go:build admin || root\n\npackage p\n\n//agentica:tool\nfunc Wipe() {}\n")
	matches, err := loader.Load(t.Context(), m.Dir, "./p")
	if err != nil || matches[0].Package != nil || !matches[0].Excluded || len(matches[0].Warnings) != 1 {
		t.Fatalf("without the tag: got %+v, %v; want only a warning", matches, err)
	}
	m.Write("p/run_"+strings.TrimSpace(m.Go("env", "GOOS"))+".go", "package p\n\n//agentica:tool\nfunc Run() {}\n")
	pkgs, diagnostics := compile(t, loader.Config{Dir: m.Dir, Tags: []string{"admin"}}, "./p")
	if diagnostics != nil || len(pkgs[0].Tools) != 2 {
		t.Fatalf("with the tag: %v", diagnostics)
	}
	if got, want := pkgs[0].Source.BuildConstraint, "(admin || root) && "+strings.TrimSpace(m.Go("env", "GOOS")); got != want {
		t.Errorf("got the constraint %q, want %q", got, want)
	}
	m.Go("build", "./p")
	m.Go("build", "-tags=root", "./p")
}

func TestWorkspace(t *testing.T) {
	m := scratch.New(t)
	m.Write("lib/go.mod", "module example.com/lib\n\ngo 1.26\n")
	m.Write("lib/lib.go", "package lib\n\ntype Query struct {\n\t// Text is from another module.\n\tText string\n}\n")
	m.Write("app/app.go", "package app\n\nimport \"example.com/lib\"\n\n//agentica:tool\nfunc Find(q lib.Query) {}\n")
	m.Write("go.work", "go 1.26.0\n\nuse (\n\t.\n\t./lib\n)\n")
	t.Setenv("GOWORK", filepath.Join(m.Dir, "go.work"))
	t.Setenv("GOFLAGS", "")
	generate(t, m, "./app", "example.com/lib")
	if !strings.Contains(read(t, m.Dir, "app", ir.ManifestFile), "Text is from another module.") {
		t.Error("the manifest lacks the other module's doc comment")
	}
	build := exec.CommandContext(t.Context(), "go", "build", "./app") // a scratch module's own commands turn workspaces off
	build.Dir = m.Dir
	if out, err := build.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

// TestGuards changes the source under generated code in ways that its decoders alone would not notice.
func TestGuards(t *testing.T) {
	t.Parallel()
	const source = `package p

type Base struct{ ID int }

type Tags []string

type Count int8

type Query struct {
	Base
	Text  string 'json:"text"'
	Tags  Tags
	Count Count
}

type Book struct{ Title string }

//agentica:tool
func Find(q Query) Book { return Book{} }

//agentica:tool
func Ping() {}

//agentica:tools
type Shop struct{}

func (Shop) Rate(stars int8) int { return 0 }
`
	changes := map[string][2]string{
		"unchanged":      {"Book{}", "Book{Title: \"t\"}"},
		"new_field":      {"Count Count", "Count Count\n\tMore bool"},
		"changed_tag":    {`json:"text"`, `json:"words"`},
		"embedded_field": {"ID int", "ID, Rev int"},
		"result_field":   {"Title string", "Title, Secret string"},
		"named_scalar":   {"Count int8", "Count int64"},
		"new_result":     {"Ping() {}", "Ping() error { return nil }"},
		"result_type":    {"int8) int {", "int8) uint {"},
		"variadic":       {"stars int8", "stars int8, more ...int8"},
	}
	m := scratch.New(t)
	for name := range changes {
		m.Write(name+"/p.go", strings.ReplaceAll(source, "'", "`"))
	}
	generate(t, m, "./...")
	for name, change := range changes {
		m.Write(name+"/p.go", strings.ReplaceAll(strings.Replace(source, change[0], change[1], 1), "'", "`"))
	}
	// A runtime that is too old lacks the constant.
	changes["old_runtime"] = [2]string{}
	m.Write("old_runtime/p.go", strings.ReplaceAll(source, "'", "`"))
	m.Write("old_runtime/"+ir.CodeFile, strings.Replace(read(t, m.Dir, "unchanged", ir.CodeFile), "tool.IsAtLeastVersion", "tool.IsAtLeastVersion99", 1))
	_, err := m.TryGo("build", "./...")
	for name := range changes {
		if broke := err != nil && strings.Contains(err.Error(), filepath.Join(name, ir.CodeFile)); broke != (name != "unchanged") {
			t.Errorf("%s: generated code fails to compile: %t\n%v", name, broke, err)
		}
	}
}

func TestSampleIsFresh(t *testing.T) {
	t.Parallel()
	const dir = "./internal/sample"
	if *update {
		if _, diagnostics := compile(t, loader.Config{}, dir); diagnostics != nil {
			t.Fatal(diagnostics)
		}
	}
	matches, err := loader.Load(t.Context(), "", dir)
	if err != nil {
		t.Fatal(err)
	}
	want, err := emit.Package(matches[0].Package)
	if got, _ := os.ReadFile(filepath.Join(dir, ir.CodeFile)); err != nil || string(got) != string(want) {
		t.Errorf("%s is stale; run go test ./golden -update (%v)", dir, err)
	}
}
