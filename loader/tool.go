package loader

import (
	"cmp"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/agentica-go/agentica/internal/names"
	"github.com/agentica-go/agentica/internal/override"
	"github.com/agentica-go/agentica/ir"
)

// plumbing holds the methods that serve Go's own interfaces, by their
// signatures. They become tools only if marked singly.
var plumbing = map[string]string{
	"Close": "()(error)", "Error": "()(string)", "String": "()(string)", "GoString": "()(string)", "Validate": "()(error)",
	"MarshalJSON": marshals, "MarshalText": marshals, "UnmarshalJSON": unmarshals, "UnmarshalText": unmarshals,
	"ServeHTTP": "(net/http.ResponseWriter,*net/http.Request)()",
}

// isTool reports whether f is one, given whether its receiver is marked as a whole.
func (b *builder) isTool(f *types.Func, inSet bool) bool {
	d := b.decl(f)
	if d.has("ignore") {
		if d.has("tool") {
			b.errorf(d.pos, "keep one of the two directives", "%s is marked both as a tool and to be ignored", f.Name())
		}
		return false
	}
	if d.has("tool") || inSet && f.Exported() && plumbing[f.Name()] != shape(f) {
		return true
	}
	for _, directive := range d.directives {
		if grammar[directive.name].on&onFunc != 0 && !d.has("constructor") && d.generator == "" {
			b.errorf(directive.pos, "add "+directivePrefix+"tool", "%s does nothing, since %s is not a tool", directive, f.Name())
		}
	}
	return false
}

// methods returns those that a set may offer. One promoted from another
// package, as from an embedded sync.Mutex or *sql.DB, was never the author's choice.
func (b *builder) methods(t types.Type, promoted bool) (methods []*types.Func) {
	for _, sel := range typeutil.IntuitiveMethodSet(t, nil) {
		f := sel.Obj().(*types.Func)
		declared := len(sel.Index()) == 1
		if recv := f.Signature().Recv(); types.IsInterface(t) && recv != nil {
			declared = types.Identical(recv.Type(), t)
		}
		if declared || promoted && (types.IsInterface(t) || f.Pkg() == b.pkg || b.generatedCall(f)) {
			methods = append(methods, f)
		}
	}
	return inSourceOrder(b.sources, methods)
}

// embeddedInSet reports whether a method is offered by some marked type that embeds its receiver.
func (b *builder) embeddedInSet(f *types.Func) bool {
	sets := members(b.sources, b.pkg, func(obj *types.TypeName) bool { return b.decl(obj).has("tools") })
	return slices.ContainsFunc(sets, func(set *types.TypeName) bool {
		found, _, _ := types.LookupFieldOrMethod(set.Type(), true, b.pkg, f.Name())
		promoted, ok := found.(*types.Func)
		return ok && promoted.Origin() == f.Origin()
	})
}

func (b *builder) methodTools(obj *types.TypeName, d *decl) {
	if obj.IsAlias() {
		return
	}
	whole := d.has("tools")
	methods := slices.DeleteFunc(b.methods(obj.Type(), whole), func(f *types.Func) bool {
		if md := b.decl(f); !whole && !md.has("tool") && (md.directives == nil || b.embeddedInSet(f) || b.hasObjects()) {
			return true
		}
		return !b.isTool(f, whole) || b.leftOut(f)
	})
	switch {
	case len(methods) == 0 && whole:
		b.errorf(d.pos, "export a method, or remove "+directivePrefix+"tools", "%s has no exported methods to offer", obj.Name())
		return
	case len(methods) > 0 && isGeneric(obj.Type()):
		b.errorf(d.pos, "mark a type that embeds one instance of it", "%s is generic, so its methods have no one schema", obj.Name())
		return
	}
	receiver := obj.Type()
	byValue := types.NewMethodSet(receiver)
	if slices.ContainsFunc(methods, func(f *types.Func) bool { return byValue.Lookup(f.Pkg(), f.Name()) == nil }) {
		receiver = types.NewPointer(receiver)
	}
	for _, f := range methods {
		t := b.tool(f)
		t.Name = strings.TrimPrefix(d.args("tools"), "prefix=") + t.Name
		t.Set, t.Tags = names.Snake(obj.Name()), append(tagsOf(d), t.Tags...)
		t.NoLint = append(t.NoLint, d.noLint()...)
		t.Func.Receiver, t.Func.ReceiverName = b.expr(receiver), obj.Name()
		b.out.Tools = append(b.out.Tools, t)
	}
}

func tagsOf(d *decl) (tags []string) {
	for _, directive := range d.directives {
		if directive.name == "tags" {
			tags = append(tags, strings.Fields(strings.ReplaceAll(directive.args, ",", " "))...)
		}
	}
	return tags
}

func (b *builder) tool(f *types.Func) *ir.Tool {
	d, sig := b.decl(f), f.Signature()
	t := &ir.Tool{
		Name: cmp.Or(d.args("tool"), names.Snake(f.Name())), Description: d.doc, Set: b.pkg.Name(), Tags: tagsOf(d),
		Idempotent: d.has("idempotent"), NoLint: d.noLint(), Pos: d.pos, Func: &ir.Func{Name: f.Name(), Variadic: sig.Variadic()},
	}
	switch {
	case d.has("readonly") && d.has("destructive"):
		b.errorf(d.pos, "keep one of the two directives", "%s is marked both read-only and destructive", f.Name())
	case d.has("readonly"):
		t.Effect = ir.ReadOnly
	case d.has("destructive"):
		t.Effect = ir.Destructive
	}
	if isGeneric(sig) {
		b.errorf(d.pos, "mark a function that calls one instance of it", "%s is generic, so it has no one schema", f.Name())
		t.Args = closedObject()
		return t
	}
	t.Func.Signature = b.expr(types.NewSignatureType(nil, nil, nil, sig.Params(), sig.Results(), sig.Variadic()))
	params := slices.Collect(sig.Params().Variables())
	if takesCallOptions(sig) {
		params, t.Func.Variadic = params[:len(params)-1], false
	}
	t.Bulk = b.generatedCall(f)
	b.arguments(t, d, params)
	b.results(t, slices.Collect(sig.Results().Variables()))
	return t
}

func (b *builder) arguments(t *ir.Tool, d *decl, params []*types.Var) {
	if len(params) > 0 && typeID(params[0].Type()) == "context.Context" {
		t.Func.Context, params = true, params[1:]
	}
	tags := map[string]string{}
	for _, directive := range d.directives {
		if directive.name != "param" {
			continue
		}
		name, tag, _ := strings.Cut(directive.args, " ")
		if !slices.ContainsFunc(params, func(v *types.Var) bool { return v.Name() == name }) {
			b.errorf(directive.pos, "give the parameter's Go name", "%s has no parameter %s", t.Func.Name, name)
		}
		tags[name] += " " + strings.TrimSpace(tag)
	}
	if len(params) == 1 && len(tags) == 0 && b.isArgumentObject(params[0].Type()) {
		t.Func.Lone, t.Args = true, b.schema(params[0].Type())
		return
	}
	var fields []*field
	for i, v := range params {
		if v.Name() == "" || v.Name() == "_" {
			b.errorf(d.pos, "name it, since the name is the key that a model sees", "parameter %d of %s has no name", i+1, t.Func.Name)
			continue
		}
		f := b.paramField(v, v.Name(), tags[v.Name()])
		f.omitEmpty = f.omitEmpty || t.Func.Variadic && i == len(params)-1
		fields = append(fields, f)
	}
	t.Args, t.Func.Params = b.tuple(t, fields)
}

// isArgumentObject reports whether a lone parameter of this type holds the arguments itself.
func (b *builder) isArgumentObject(t types.Type) bool {
	if b.reference(t) != nil {
		return false
	}
	t, pointers := deref(t)
	if _, ok := t.Underlying().(*types.Struct); !ok || pointers > 1 || wrapped(t) != nil {
		return false
	}
	s := b.schema(t).Target()
	return s.Types == ir.ObjectType && (s.Go.Kind == ir.GoJSON || !hasMethod(t, "UnmarshalJSON", unmarshals))
}

func (b *builder) results(t *ir.Tool, results []*types.Var) {
	if n := len(results); n > 0 && typeID(results[n-1].Type()) == "error" {
		t.Func.Error, results = true, results[:n-1]
	}
	var fields []*field
	for i, v := range results {
		if types.Implements(v.Type(), errorType) && !isInvalid(v.Type()) {
			b.errorf(t.Pos, "return it last, with the type error", "%s returns an error that would pass for data", t.Func.Name)
		}
		name := v.Name()
		if name == "" || name == "_" {
			name = "result" + strconv.Itoa(i+1)
			if len(results) == 2 && isBasic(results[1].Type(), types.IsBoolean) {
				name = []string{"value", "ok"}[i]
			}
		}
		fields = append(fields, b.paramField(v, name, ""))
	}
	switch len(fields) {
	case 0:
	case 1:
		t.Func.Results = []ir.Param{{Field: fields[0].goName, Type: b.expr(results[0].Type())}}
		if typeID(results[0].Type()) != withMedia {
			t.Result = b.schema(results[0].Type())
		}
	default:
		t.Result, t.Func.Results = b.tuple(t, fields)
	}
}

// withMedia is the result that the dispatcher takes apart, and whose value has no static type.
const withMedia = toolPackage + ".Output"

var errorType = types.Universe.Lookup("error").Type().Underlying().(*types.Interface)

func (b *builder) paramField(v *types.Var, name, tag string) *field {
	f := newField(v, tag, nil)
	f.goName, f.param = names.Exported(name), true
	if !f.tagged {
		f.name = names.Snake(name)
	}
	return f
}

// tuple describes parameters or results as a struct that generated code declares.
func (b *builder) tuple(t *ir.Tool, fields []*field) (*ir.Schema, []ir.Param) {
	var params []ir.Param
	for i, f := range fields {
		for _, other := range fields[:i] {
			if other.name == f.name || other.goName == f.goName {
				b.errorf(b.decl(f.v).pos, "rename one", "%s: %s and %s come to the same name", t.Func.Name, other.v.Name(), f.v.Name())
			}
		}
		params = append(params, ir.Param{Field: f.goName, Type: b.expr(f.v.Type())})
	}
	return b.object(fields), params
}

// checkTools reports what is wrong with the tools once overrides have had their say.
func (b *builder) checkTools() {
	first := map[string]*ir.Tool{}
	for _, t := range b.out.Tools {
		rename := "name it with " + directivePrefix + "tool NAME"
		if other := first[t.Name]; other != nil {
			b.errorf(t.Pos, rename+", or its whole set with "+directivePrefix+"tools prefix=TEXT",
				"%s and %s (%s) are both the tool %q", goName(t), goName(other), b.near(other.Pos), t.Name)
		} else {
			first[t.Name] = t
		}
		if !override.ValidToolName(t.Name) {
			b.errorf(t.Pos, rename+": "+override.ToolNameRule, "%q cannot name a tool", t.Name)
		}
		if types := t.Args.Target().Types; types != ir.ObjectType {
			b.errorf(t.Pos, "declare its lone parameter as an object, or put it in a struct", "the arguments of %s are not an object", goName(t))
		}
	}
}

func goName(t *ir.Tool) string { return strings.TrimPrefix(t.Func.ReceiverName+"."+t.Func.Name, ".") }
