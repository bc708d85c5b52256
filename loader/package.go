package loader

import (
	"cmp"
	"errors"
	"fmt"
	"go/types"
	"slices"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/agentica-go/agentica/internal/override"
	"github.com/agentica-go/agentica/ir"
)

// A builder describes one package. It works in passes, because a use of a named
// type may copy it, and must then see it whole and as the override file has it:
// first shapes, then overrides of whole types, tags, unions' keys, the other
// overrides, and at last hooks and flaws.
type builder struct {
	*sources
	pkg         *types.Package
	out         *ir.Package
	diagnostics ir.Diagnostics

	defs    typeutil.Map // of *ir.Def
	guarded typeutil.Map
	objects objects
	// validator is the user's own, if a directive names one.
	validator ir.TypeExpr

	// Passes copy schemas and properties, so these are keyed by what copies share.
	untagged map[*ir.Field]*field
	hooked   map[*ir.Field]*field
	unions   map[*ir.Go]*union
	sides    map[*ir.Diagnostic]side
}

// describe returns nil if nothing in pkg is marked.
func describe(src *sources, pkg *packages.Package) (*ir.Package, ir.Diagnostics) {
	if diagnostics := loadErrors(pkg); diagnostics != nil {
		return nil, diagnostics
	}
	b := &builder{
		sources: src, pkg: pkg.Types,
		out: &ir.Package{Name: pkg.Name, Source: &ir.Source{
			Path: pkg.PkgPath, Dir: pkg.Dir, Imports: map[string]string{}, Declared: map[string]ir.Pos{},
		}},
		untagged: map[*ir.Field]*field{}, hooked: map[*ir.Field]*field{},
		unions: map[*ir.Go]*union{}, sides: map[*ir.Diagnostic]side{},
	}
	marked := false
	for _, f := range src.filesOf(pkg.PkgPath) {
		b.checkDirectives(f)
		marked = marked || f.directives != nil
	}
	if !marked {
		return nil, nil
	}
	b.declarations()
	b.describeObjects()
	if b.out.Tools == nil && b.out.Types == nil && b.out.Classes == nil {
		return nil, b.diagnostics
	}

	overrides, err := override.Find(pkg.Dir)
	if err != nil {
		// Without its overrides the package would show flaws that it does not have.
		if diagnostics, ok := errors.AsType[ir.Diagnostics](err); ok {
			return nil, append(b.diagnostics, diagnostics...)
		}
		return nil, append(b.diagnostics, ir.Diagnostic{Message: err.Error()})
	}
	unmatched := overrides.ApplyAround(b.out, func() {
		b.eachSchema(b.applyTags)
		b.eachSchema(b.discriminate)
	})
	b.diagnostics = append(b.diagnostics, unmatched...)
	b.eachSchema(b.addHooks)
	b.eachSchema(separateOneofs)
	b.settleObjects()
	b.checkTools()
	b.reportFlaws()
	b.out.Source.BuildConstraint = b.buildConstraint()
	return b.out, b.diagnostics
}

func (b *builder) errorf(pos ir.Pos, fix, format string, args ...any) {
	b.diagnostics = append(b.diagnostics, ir.Diagnostic{Pos: pos, Message: fmt.Sprintf(format, args...), Fix: fix})
}

// eachSchema visits all that the package reaches, a schema before those inside it.
func (b *builder) eachSchema(visit func(*ir.Schema)) {
	var roots []*ir.Schema
	for _, t := range b.out.Tools {
		roots = append(roots, t.Args, t.Result)
	}
	for _, t := range b.out.Types {
		roots = append(roots, t.Schema)
	}
	for s := range ir.Walk(roots...) {
		visit(s)
	}
}

// inSourceOrder sorts objects alike whether they came from source or export data.
func inSourceOrder[T types.Object](s *sources, objects []T) []T {
	slices.SortStableFunc(objects, func(a, b T) int {
		p, q := s.decl(a).pos, s.decl(b).pos
		return cmp.Or(cmp.Compare(p.File, q.File), cmp.Compare(p.Line, q.Line), cmp.Compare(p.Column, q.Column))
	})
	return objects
}

// members returns the package-level objects of pkg that are a T and pass the test, in source order.
func members[T types.Object](s *sources, pkg *types.Package, keep func(T) bool) (objects []T) {
	for _, name := range pkg.Scope().Names() {
		if obj, ok := pkg.Scope().Lookup(name).(T); ok && keep(obj) {
			objects = append(objects, obj)
		}
	}
	return inSourceOrder(s, objects)
}

func (b *builder) declarations() {
	for _, obj := range members(b.sources, b.pkg, func(types.Object) bool { return true }) {
		d := b.decl(obj)
		b.out.Source.Declared[obj.Name()] = d.pos
		switch obj := obj.(type) {
		case *types.Func:
			if b.isTool(obj, false) {
				b.out.Tools = append(b.out.Tools, b.tool(obj))
			}
		case *types.TypeName:
			b.checkTypeDirectives(obj, d)
			b.methodTools(obj, d)
			if d.has("type") {
				b.standalone(obj, d)
			}
		case *types.Var:
			if d.has("validator") {
				b.useValidator(obj, d)
			}
		}
	}
}

func (b *builder) checkTypeDirectives(obj *types.TypeName, d *decl) {
	_, isStruct := obj.Type().Underlying().(*types.Struct)
	for name, need := range map[string]struct {
		met  bool
		what string
	}{
		"enum":    {isBasic(obj.Type(), types.IsString|types.IsInteger|types.IsFloat), "a string or number type"},
		"union":   {types.IsInterface(obj.Type()), "an interface"},
		"variant": {isStruct, "a struct"},
	} {
		if directive := d.directive(name); directive != nil && !need.met {
			b.errorf(directive.pos, "remove it", "%s is for %s, which %s is not", directive, need.what, obj.Name())
		}
	}
}

func isGeneric(t types.Type) bool {
	generic, ok := t.(interface{ TypeParams() *types.TypeParamList })
	return ok && generic.TypeParams().Len() > 0
}

func (b *builder) standalone(obj *types.TypeName, d *decl) {
	if isGeneric(obj.Type()) {
		b.errorf(d.pos, "mark an alias of one instance, such as type Ints = "+obj.Name()+"[int]", "%s is generic, so it has no one schema", obj.Name())
		return
	}
	s := b.schema(obj.Type())
	if obj.IsAlias() {
		s.Description = ir.JoinText(d.doc, s.Description)
	}
	b.out.Types = append(b.out.Types, &ir.Type{Name: obj.Name(), Schema: s})
}

func (b *builder) useValidator(v *types.Var, d *decl) {
	elem, pointers := deref(v.Type())
	switch {
	case pointers != 1 || typeID(elem) != "github.com/go-playground/validator/v10.Validate":
		b.errorf(d.pos, "mark the variable that holds the result of validator.New", "%s is not a *validator.Validate", v.Name())
	case b.validator != "":
		b.errorf(d.pos, "keep one "+directivePrefix+"validator", "%s is the package's second validator", v.Name())
	default:
		b.validator = b.named(b.pkg.Path(), b.pkg.Name(), v.Name())
	}
}
