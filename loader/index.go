package loader

import (
	"cmp"
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strings"
)

// An indexer builds a file.
type indexer struct {
	*sources
	*file
	byGroup   map[*ast.CommentGroup][]*directive
	generator string
}

func (s *sources) index(syntax *ast.File) *file {
	x := indexer{s, &file{syntax: syntax, decls: map[declKey]*decl{}}, map[*ast.CommentGroup][]*directive{}, generatorOf(syntax)}
	for _, group := range syntax.Comments {
		for _, c := range group.List {
			if d := parseDirective(c.Text); d != nil {
				d.pos = s.pos(c.Pos())
				x.byGroup[group] = append(x.byGroup[group], d)
				x.directives = append(x.directives, d)
			}
		}
	}
	for _, d := range syntax.Decls {
		switch d := d.(type) {
		case *ast.FuncDecl:
			x.add(d.Name, onFunc, nil, d.Doc, nil)
			x.members(d.Type)
		case *ast.GenDecl:
			x.genDecl(d)
		}
	}
	if x.generator != "" {
		x.directives = nil // copied from comments in .proto or .sql files, they are for the packages that use this one
	}
	return x.file
}

func (x indexer) add(name *ast.Ident, on place, expr ast.Expr, doc, trailing *ast.CommentGroup) {
	d := &decl{
		pos: x.pos(name.Pos()), doc: cmp.Or(prose(doc), prose(trailing)), expr: expr, generator: x.generator,
		directives: slices.Concat(x.byGroup[doc], x.byGroup[trailing]),
	}
	for _, directive := range d.directives {
		if directive.on = on; directive.spaced {
			d.doc = strings.TrimSpace(strings.Replace(d.doc, strings.TrimSpace("agentica:"+directive.name+" "+directive.args), "", 1))
		}
	}
	x.decls[declKey{d.pos.Line, name.Name, on == onField || on == onParam}] = d
}

func (x indexer) genDecl(d *ast.GenDecl) {
	var shared *ast.CommentGroup
	if len(d.Specs) == 1 {
		shared = d.Doc
	}
	var values []ast.Expr // a constant without a value repeats the one before
	for _, spec := range d.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			on := onType
			if spec.Assign.IsValid() {
				on = onAlias
			}
			x.add(spec.Name, on, spec.Type, cmp.Or(spec.Doc, shared), spec.Comment)
			x.members(spec.Type)
		case *ast.ValueSpec:
			on := onVar
			if d.Tok == token.CONST {
				on = onConst
			}
			if spec.Values != nil {
				values = spec.Values
			}
			for i, name := range spec.Names {
				var value ast.Expr
				if i < len(values) {
					value = values[i]
				}
				x.add(name, on, value, cmp.Or(spec.Doc, shared), spec.Comment)
			}
		}
	}
}

// members indexes the fields, interface methods and parameters inside a type.
func (x indexer) members(typ ast.Expr) {
	ast.Inspect(typ, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.StructType:
			x.fields(n.Fields, onField)
		case *ast.InterfaceType:
			x.fields(n.Methods, onFunc)
		case *ast.FuncType:
			x.params(n.Params)
			x.params(n.Results)
		}
		return true
	})
}

func (x indexer) fields(list *ast.FieldList, on place) {
	for _, f := range list.List {
		for _, name := range f.Names {
			x.add(name, on, nil, f.Doc, f.Comment)
		}
		if name := baseName(f.Type); f.Names == nil && name != nil && on == onField {
			x.add(name, on, nil, f.Doc, f.Comment)
		}
	}
}

// params attaches comments by their lines, as the parser does for fields only.
func (x indexer) params(list *ast.FieldList) {
	if list == nil {
		return
	}
	line := func(p token.Pos) int { return x.fset.Position(p).Line }
	between := func(from, to token.Pos) []*ast.CommentGroup {
		find := func(p token.Pos) int {
			i, _ := slices.BinarySearchFunc(x.syntax.Comments, p, func(g *ast.CommentGroup, p token.Pos) int { return cmp.Compare(g.Pos(), p) })
			return i
		}
		return x.syntax.Comments[find(from):find(max(from, to))]
	}
	after := list.Opening
	for i, f := range list.List {
		next := list.Closing
		if i+1 < len(list.List) {
			next = list.List[i+1].Pos()
		}
		var doc, trailing *ast.CommentGroup
		for _, g := range between(after, f.Pos()) {
			if line(g.Pos()) > line(after) {
				doc = g
			}
		}
		if groups := between(f.End(), next); len(groups) > 0 && line(groups[0].Pos()) == line(f.End()) {
			trailing = groups[0]
		}
		for _, name := range f.Names {
			x.add(name, onParam, nil, doc, trailing)
		}
		after = f.End()
	}
}

// baseName returns the T in *pkg.T[A], or nil.
func baseName(typ ast.Expr) *ast.Ident {
	switch t := typ.(type) {
	case *ast.Ident:
		return t
	case *ast.SelectorExpr:
		return t.Sel
	case *ast.StarExpr:
		return baseName(t.X)
	case *ast.IndexExpr:
		return baseName(t.X)
	case *ast.IndexListExpr:
		return baseName(t.X)
	}
	return nil
}

// ownLine matches a line of a comment that does not continue the one before.
var ownLine = regexp.MustCompile(`^(\s|[-*+#] |\d+[.)] |$)`)

// prose returns a comment's text with each paragraph on one line, so that
// wrapping it anew changes no description.
func prose(group *ast.CommentGroup) string {
	var b strings.Builder
	open := false
	for line := range strings.SplitSeq(group.Text(), "\n") {
		if open && !ownLine.MatchString(line) {
			b.WriteString(" " + line)
		} else {
			b.WriteString("\n" + line)
		}
		open = line != "" && line[0] != ' ' && line[0] != '\t'
	}
	return strings.TrimSpace(b.String())
}

// deprecated reports whether a doc comment has Go's paragraph for saying so.
func deprecated(doc string) bool { return strings.Contains("\n"+doc, "\nDeprecated: ") }
