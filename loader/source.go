package loader

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"sync"

	"golang.org/x/tools/go/packages"

	"github.com/agentica-go/agentica/ir"
)

// sources finds what types do not carry: comments, directives and columns.
// Dependencies come from export data, so their files are parsed only on demand.
// It is safe for concurrent use.
type sources struct {
	fset     *token.FileSet
	packages map[string]*packages.Package

	files     memo[[2]string, *file] // by import path and base name
	declOf    memo[types.Object, *decl]
	constants memo[*types.Package, map[types.Object][]*types.Const] // by their type
	methods   memo[*types.Package, map[string][]*types.TypeName]    // types by their methods' names
}

// A memo keeps the first value computed for each key.
type memo[K comparable, V any] struct{ values sync.Map }

func (m *memo[K, V]) get(key K, compute func() V) V {
	value, ok := m.values.Load(key)
	if !ok {
		value, _ = m.values.LoadOrStore(key, compute())
	}
	return value.(V)
}

// A file indexes the declarations of one source file.
type file struct {
	syntax *ast.File
	decls  map[declKey]*decl
	// directives holds each one in the file, attached to a declaration or not.
	directives []*directive
}

// declKey identifies a declaration by what export data keeps of it.
type declKey struct {
	line   int
	name   string
	member bool
}

// A decl is the declaration of a name.
type decl struct {
	pos        ir.Pos
	doc        string
	directives []*directive
	// expr is a type's definition or a constant's value.
	expr ast.Expr
	// generator is the program that wrote its file, if [generatorOf] knows it.
	generator string
}

func newSources(roots []*packages.Package) *sources {
	s := &sources{fset: roots[0].Fset, packages: map[string]*packages.Package{}}
	for pkg := range packages.Postorder(roots) {
		s.packages[pkg.PkgPath] = pkg
	}
	return s
}

func (s *sources) pos(p token.Pos) ir.Pos {
	at := s.fset.Position(p)
	return ir.Pos{File: at.Filename, Line: at.Line, Column: at.Column}
}

// filesOf returns all files of a package but earlier output.
func (s *sources) filesOf(path string) (files []*file) {
	for _, name := range s.packages[path].GoFiles {
		if base := filepath.Base(name); base != ir.CodeFile {
			files = append(files, s.file(path, base))
		}
	}
	return files
}

func (s *sources) file(path, base string) *file {
	return s.files.get([2]string{path, base}, func() *file { return s.index(s.parse(s.packages[path], base)) })
}

func (s *sources) parse(pkg *packages.Package, base string) *ast.File {
	if pkg == nil {
		return &ast.File{}
	}
	for _, name := range pkg.GoFiles {
		if filepath.Base(name) != base {
			continue
		}
		for _, syntax := range pkg.Syntax {
			if s.fset.File(syntax.FileStart).Name() == name {
				return syntax
			}
		}
		if syntax, _ := parser.ParseFile(s.fset, name, nil, parser.ParseComments|parser.SkipObjectResolution); syntax != nil {
			return syntax
		}
	}
	return &ast.File{}
}

// decl returns the declaration of obj, which is bare if its source is not at hand.
func (s *sources) decl(obj types.Object) *decl {
	return s.declOf.get(obj, func() *decl { return s.findDecl(obj) })
}

func (s *sources) findDecl(obj types.Object) *decl {
	pos := s.pos(obj.Pos())
	if obj.Pkg() != nil {
		_, isVar := obj.(*types.Var)
		key := declKey{pos.Line, obj.Name(), isVar && obj.Parent() != obj.Pkg().Scope()}
		if d := s.file(obj.Pkg().Path(), filepath.Base(pos.File)).decls[key]; d != nil {
			return d
		}
	}
	return &decl{pos: pos}
}
