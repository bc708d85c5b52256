package emit

import (
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/agentica-go/agentica/ir"
)

// A scope hands out identifiers that hide nothing: users do declare their own
// validate, item and result.
type scope struct {
	file    *jen.File
	source  *ir.Source
	taken   map[string]bool   // package-level names and imports
	imports map[string]string // the name in use for each path
	locals  []string          // of the function being written, innermost last

	scanner, encoder string // the parameters that every decoder and encoder has
}

func newScope(file *jen.File, source *ir.Source) scope {
	s := scope{file: file, source: source, taken: map[string]bool{}, imports: map[string]string{}}
	for name := range source.Declared {
		s.taken[name] = true
	}
	for _, p := range slices.Concat([]string{"context", "math", toolPath, validatePath}, slices.Sorted(maps.Keys(source.Imports))) {
		s.importName(p)
	}
	s.scanner, s.encoder = s.global("s"), s.global("e")
	return s
}

func (s *scope) importName(importPath string) string {
	name, ok := s.imports[importPath]
	if ok || importPath == s.source.Path {
		return name
	}
	own, ok := s.source.Imports[importPath]
	if !ok {
		own = path.Base(importPath)
	}
	name = s.global(own)
	if s.imports[importPath] = name; name == own {
		s.file.ImportName(importPath, name)
	} else {
		s.file.ImportAlias(importPath, name)
	}
	return name
}

func (s *scope) qual(importPath, name string) *jen.Statement {
	s.importName(importPath)
	return jen.Qual(importPath, name)
}

// global reserves a package-level name like base.
func (s *scope) global(base string) string {
	name := s.vary(base)
	s.taken[name] = true
	return name
}

// local reserves a name like base until the block that [scope.block] opened ends.
func (s *scope) local(base string) string {
	name := s.vary(base)
	s.locals = append(s.locals, name)
	return name
}

func (s *scope) vary(base string) string {
	return unique(base, func(name string) bool {
		return s.taken[name] || slices.Contains(s.locals, name) || token.IsKeyword(name) || types.Universe.Lookup(name) != nil
	})
}

func unique(base string, taken func(string) bool) string {
	name := base
	for n := 2; taken(name); n++ {
		name = base + strconv.Itoa(n)
	}
	return name
}

// block gives fill a block of its own for local names.
func (s *scope) block(fill func(*jen.Group)) func(*jen.Group) {
	return func(b *jen.Group) {
		outer := len(s.locals)
		fill(b)
		s.locals = s.locals[:outer]
	}
}

// function runs write with no local names, even in the middle of another function.
func (s *scope) function(write func()) {
	outer := s.locals
	s.locals = nil
	write()
	s.locals = outer
}

// expr spells a type or expression with this file's names for packages.
func (s *scope) expr(e ir.TypeExpr) *jen.Statement {
	code := &jen.Statement{}
	for rest := string(e); rest != ""; {
		i := strings.IndexAny(rest, "\"`")
		if i < 0 {
			return code.Op(rest)
		}
		quoted, err := strconv.QuotedPrefix(rest[i:])
		if err != nil {
			return code.Op(rest) // formatting the file reports it
		}
		if i > 0 {
			code.Op(rest[:i])
		}
		text, _ := strconv.Unquote(quoted)
		rest = rest[i+len(quoted):]
		if after, ok := strings.CutPrefix(rest, "."); ok {
			end := strings.IndexFunc(after+" ", func(r rune) bool { return !token.IsIdentifier("_" + string(r)) })
			code.Add(s.qual(text, after[:end]))
			rest = after[end:]
		} else {
			code.Add(literal(text))
		}
	}
	return code
}
