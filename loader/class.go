package loader

import (
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/agentica-go/agentica/internal/names"
	"github.com/agentica-go/agentica/ir"
)

// objects is what a builder knows of the types that cross by reference. Their
// members stand among the package's tools until [builder.settleObjects], so that
// tags, overrides and hooks apply to them alike.
type objects struct {
	// byReference is on while a member's or an agentic function's signature is described.
	byReference bool
	// closed is on once no more classes may be found.
	closed bool

	classes    typeutil.Map // of *ir.Class
	obstructed typeutil.Map // of bool
	queue      []types.Type
	exposures  map[*types.Package]*exposure
	memberOf   map[*ir.Func]*ir.Class
	functionOf map[*ir.Func]*ir.Agentic
}

// describeObjects finds the classes that marked types reach, and then the agentic types.
func (b *builder) describeObjects() {
	b.objects.exposures = map[*types.Package]*exposure{}
	b.objects.memberOf, b.objects.functionOf = map[*ir.Func]*ir.Class{}, map[*ir.Func]*ir.Agentic{}
	marked := func(directive string) []*types.TypeName {
		return members(b.sources, b.pkg, func(obj *types.TypeName) bool { return b.decl(obj).has(directive) })
	}
	for _, obj := range marked("expose") {
		b.expose(obj)
	}
	for _, obj := range append(marked("expose"), marked("object")...) {
		b.root(obj)
	}
	agentic := marked("agentic")
	for _, obj := range agentic {
		b.rootsIn(obj.Type().Underlying())
	}
	b.objects.byReference = true
	for i := 0; i < len(b.objects.queue); i++ {
		b.describeClass(b.objects.queue[i])
	}
	b.objects.closed = true
	for _, obj := range agentic {
		b.describeAgentic(obj)
	}
	b.objects.byReference = false
	b.checkExposures()
}

// hasObjects reports whether any method of the package might be an object's.
func (b *builder) hasObjects() bool {
	return members(b.sources, b.pkg, func(obj *types.TypeName) bool { return b.decl(obj).has("object") || b.decl(obj).has("agentic") }) != nil
}

// within reports whether reach may enter pkg.
func (b *builder) within(pkg *types.Package) bool {
	return pkg == b.pkg || b.objects.exposures[pkg] != nil
}

// root makes a class of a type that the user named.
func (b *builder) root(obj *types.TypeName) {
	t, _ := deref(obj.Type())
	named, ok := types.Unalias(t).(*types.Named)
	if !types.IsInterface(t) {
		t = types.NewPointer(t)
	}
	switch {
	case !ok || isGeneric(obj.Type()) || named.Obj().Pkg() == nil:
		b.errorf(b.decl(obj).pos, "mark a named type, or an alias of one instance of a generic one", "%s cannot be an object", obj.Name())
	case b.objects.classes.At(t) == nil:
		b.newClass(t, obj.Name()).Root = true
	}
}

// rootsIn makes classes of the package's tool sets that an agentic signature mentions.
func (b *builder) rootsIn(t types.Type) {
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() == b.pkg && b.decl(named.Obj()).has("tools") {
		b.root(named.Obj())
	}
	for part := range parts(t) {
		b.rootsIn(part)
	}
}

// class returns the class of t, a pointer or an interface, or nil if t is data.
func (b *builder) class(t types.Type) *ir.Class {
	if c, ok := b.objects.classes.At(t).(*ir.Class); ok || b.objects.closed {
		return c
	}
	elem, pointers := deref(t)
	named, ok := types.Unalias(elem).(*types.Named)
	if !ok || !b.within(named.Obj().Pkg()) || b.selfDescribing(named) || !b.nameable(t) {
		return nil
	}
	switch u := named.Underlying().(type) {
	case *types.Interface:
		ok = pointers == 0 && b.open(named, u)
	case *types.Struct:
		// Another's plain data often has accessors, which are no reason to hold on to it.
		own := named.Obj().Pkg() == b.pkg
		ok = pointers == 1 && (own && len(b.offered(named)) > 0 || b.stateful(named) || b.obstructed(named))
	default:
		ok = false
	}
	if !ok {
		return nil
	}
	return b.newClass(t, readableName(named))
}

func (b *builder) newClass(t types.Type, name string) *ir.Class {
	elem, _ := deref(t)
	d := b.decl(types.Unalias(elem).(*types.Named).Obj())
	c := &ir.Class{Name: name, Description: d.doc, Type: b.expr(t), Pos: d.pos}
	for n := 2; c.Name == ir.IteratorClass || slices.ContainsFunc(b.out.Classes, func(other *ir.Class) bool { return other.Name == c.Name }); n++ {
		c.Name = name + strconv.Itoa(n)
	}
	b.objects.classes.Set(t, c)
	b.objects.queue, b.out.Classes = append(b.objects.queue, t), append(b.out.Classes, c)
	return c
}

// offered returns the methods of t that a model might call. Those promoted from
// another package, as from an embedded *sql.DB, are not among them.
func (b *builder) offered(t *types.Named) (methods []*types.Func) {
	for _, sel := range typeutil.IntuitiveMethodSet(t, nil) {
		f := sel.Obj().(*types.Func)
		if f.Exported() && plumbing[f.Name()] != shape(f) && (types.IsInterface(t) || f.Pkg() == t.Obj().Pkg()) {
			methods = append(methods, f)
		}
	}
	return methods
}

func (b *builder) describeClass(t types.Type) {
	c := b.objects.classes.At(t).(*ir.Class)
	elem, _ := deref(t)
	named := types.Unalias(elem).(*types.Named)
	exposure := b.objects.exposures[named.Obj().Pkg()]

	if st, ok := named.Underlying().(*types.Struct); ok {
		// The settings of a client or a tool set may be secrets; its objects are its structure.
		d := b.decl(named.Obj())
		private := exposure != nil && (c.Root || b.stateful(named)) || d.has("tools") && !d.has("object")
		for _, f := range b.structFields(st) {
			shown := f.host() == "" && !b.ignored(f) && b.visible(f.v) && !exposure.matches("exclude", named, f.goName)
			if shown && promoted(f, named) && (!private || exposure.matches("fields", named, f.goName) || b.class(f.v.Type()) != nil) {
				b.member(c, f.goName, exposure, func() *ir.Tool { return b.attribute(f) })
			}
		}
		if exposure == nil {
			b.constructor(c, named, st)
		}
	}
	for _, f := range inSourceOrder(b.sources, b.offered(named)) {
		if !b.decl(f).has("ignore") && exposure.includes(named, f.Name()) {
			b.member(c, f.Name(), exposure, func() *ir.Tool {
				t := b.tool(f)
				if exposure.matches("readonly", named, f.Name()) {
					t.Effect = ir.ReadOnly
				}
				return t
			})
		}
	}
}

// promoted reports whether a selector on t reaches f, without passing through
// a pointer that may be nil or another package's struct.
func promoted(f *field, t *types.Named) bool {
	found, _, indirect := types.LookupFieldOrMethod(t, false, f.v.Pkg(), f.goName)
	return found == f.v && !indirect && f.v.Pkg() == t.Obj().Pkg()
}

// member adds what describe gives to c. What would be an error in a tool only
// leaves a member out, since nobody chose it singly.
func (b *builder) member(c *ir.Class, goName string, exposure *exposure, describe func() *ir.Tool) {
	before := len(b.diagnostics)
	t := describe()
	if problems := b.diagnostics[before:]; problems.Err() != nil {
		c.Skipped, b.diagnostics = append(c.Skipped, ir.Skipped{Name: goName, Reason: problems[0].Message}), b.diagnostics[:before]
		return
	}
	t.Name, t.Set, t.Bulk = strings.TrimSuffix(c.Name+"."+t.Name, "."), names.Snake(c.Name), exposure != nil
	t.Func.ReceiverName = c.Name
	if t.Name != c.Name {
		t.Func.Receiver = c.Type
	}
	b.objects.memberOf[t.Func], b.out.Tools = c, append(b.out.Tools, t)
}

func (b *builder) attribute(f *field) *ir.Tool {
	d, typ := b.decl(f.v), b.expr(f.v.Type())
	return &ir.Tool{
		Name: names.Snake(f.goName), Description: d.doc, Effect: ir.ReadOnly, Attribute: true, Pos: d.pos,
		Args: closedObject(), Result: b.schema(f.v.Type()),
		Func: &ir.Func{Name: f.goName, Signature: typ, Results: []ir.Param{{Field: f.goName, Type: typ}}},
	}
}

// constructor lets a model make an object: with the function marked for that,
// or else from its fields, if they are all there is to it.
func (b *builder) constructor(c *ir.Class, t *types.Named, st *types.Struct) {
	pointer := types.NewPointer(t)
	for _, f := range members(b.sources, b.pkg, func(f *types.Func) bool { return b.decl(f).has("constructor") }) {
		if results := f.Signature().Results(); results.Len() > 0 && types.Identical(results.At(0).Type(), pointer) {
			b.member(c, f.Name(), nil, func() *ir.Tool {
				tool := b.tool(f)
				tool.Name = ""
				return tool
			})
			return
		}
	}
	// With a field that a model cannot see, it could forge what the methods trust.
	plain := func(f *field) bool {
		return f.host() == "" && !b.ignored(f) && b.class(f.v.Type()) == nil && f.via == nil
	}
	fields := b.structFields(st)
	if !b.decl(t.Obj()).has("object") || len(fields) != st.NumFields() || len(fields) == 0 || slices.ContainsFunc(fields, func(f *field) bool { return !plain(f) }) {
		return
	}
	b.member(c, c.Name, nil, func() *ir.Tool {
		args := &ir.Schema{Ref: b.def(t, t), Go: &ir.Go{Type: b.expr(t), Pointers: 1}}
		return &ir.Tool{
			Description: c.Description, Effect: ir.ReadOnly, Args: args, Result: b.schema(pointer), Pos: c.Pos,
			Func: &ir.Func{Name: "New", Signature: c.Type, Lone: true, Literal: true, Results: []ir.Param{{Type: c.Type}}},
		}
	})
}
