package loader

import (
	"go/build"
	"go/build/constraint"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// buildConstraint returns the condition under which all marked declarations exist.
func (b *builder) buildConstraint() string {
	paths := map[string]bool{}
	for _, t := range b.out.Tools {
		paths[t.Pos.File] = true
		paths[b.out.Source.Declared[t.Func.ReceiverName].File] = true
	}
	for _, t := range b.out.Types {
		paths[b.out.Source.Declared[t.Name].File] = true
	}
	var all constraint.Expr
	seen := map[string]bool{}
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		for _, expr := range b.fileConstraints(path) {
			switch {
			case seen[expr.String()]:
			case all == nil:
				all = expr
			default:
				all = &constraint.AndExpr{X: all, Y: expr}
			}
			seen[expr.String()] = true
		}
	}
	if all == nil {
		return ""
	}
	return all.String()
}

// fileConstraints returns what a file of the package demands by its name and its //go:build line.
func (b *builder) fileConstraints(path string) (exprs []constraint.Expr) {
	if filepath.Dir(path) != b.out.Source.Dir {
		return nil
	}
	base := filepath.Base(path)
	words := strings.Split(strings.TrimSuffix(base, ".go"), "_")[1:]
	if n := len(words); n > 0 && isPlatform(words[n-1]) {
		// In x_linux_amd64.go both words count: the second alone does not satisfy it.
		if n > 1 && !matchesName(base, words[n-1]) {
			exprs = append(exprs, &constraint.TagExpr{Tag: words[n-2]})
		}
		exprs = append(exprs, &constraint.TagExpr{Tag: words[n-1]})
	}
	syntax := b.file(b.pkg.Path(), base).syntax
	for _, group := range syntax.Comments {
		if group.Pos() > syntax.Package {
			break
		}
		for _, c := range group.List {
			if !constraint.IsGoBuild(c.Text) {
				continue
			}
			if expr, err := constraint.Parse(c.Text); err == nil {
				exprs = append(exprs, expr)
			}
		}
	}
	return exprs
}

func isPlatform(word string) bool { return !matchesName("x_"+word+".go", "") }

// matchesName asks go/build, which knows the platforms, whether a file's name passes with only this tag.
func matchesName(name, tag string) bool {
	ctx := build.Context{BuildTags: []string{tag}, OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package p")), nil
	}}
	ok, _ := ctx.MatchFile("", name)
	return ok
}
