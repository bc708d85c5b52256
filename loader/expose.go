package loader

import (
	"go/types"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

// An exposure is a package that //agentica:expose lets a model reach into.
type exposure struct {
	// patterns holds those of include, exclude, readonly and fields.
	patterns map[string][]string
	unused   map[string]ir.Pos
}

func (b *builder) expose(alias *types.TypeName) {
	t, _ := deref(alias.Type())
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() == b.pkg || named.Obj().Pkg() == nil {
		b.errorf(b.decl(alias).pos, "mark a type of your own with "+directivePrefix+"object", "%s is not an alias of another package's type", alias.Name())
		return
	}
	e := b.objects.exposures[named.Obj().Pkg()]
	if e == nil {
		e = &exposure{map[string][]string{}, map[string]ir.Pos{}}
		b.objects.exposures[named.Obj().Pkg()] = e
	}
	for _, d := range b.decl(alias).directives {
		for option := range strings.FieldsSeq(d.args) {
			if key, list, ok := strings.Cut(option, "="); ok && d.name == "expose" {
				for pattern := range strings.SplitSeq(list, ",") {
					e.patterns[key], e.unused[key+"="+pattern] = append(e.patterns[key], pattern), d.pos
				}
			}
		}
	}
}

// matches reports whether a pattern of that list names the member, alone or as Type.Member.
func (e *exposure) matches(list string, t *types.Named, member string) (matched bool) {
	if e == nil {
		return false
	}
	for _, pattern := range e.patterns[list] {
		name := member
		if strings.Contains(pattern, ".") {
			name = t.Obj().Name() + "." + member
		}
		if ok, _ := path.Match(pattern, name); ok { // a malformed pattern is reported as unused
			matched = true
			delete(e.unused, list+"="+pattern)
		}
	}
	return matched
}

func (e *exposure) includes(t *types.Named, method string) bool {
	excluded := e.matches("exclude", t, method)
	return (e == nil || e.patterns["include"] == nil || e.matches("include", t, method)) && !excluded
}

func (b *builder) checkExposures() {
	for _, e := range b.objects.exposures {
		for _, pattern := range slices.Sorted(maps.Keys(e.unused)) {
			b.errorf(e.unused[pattern], "use Go names, as in Get* or IssuesService.List", "%s matches nothing that can be reached", pattern)
		}
	}
}
