package loader

import (
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/agentica-go/agentica/internal/names"
	"github.com/agentica-go/agentica/ir"
)

func (b *builder) describeAgentic(obj *types.TypeName) {
	d := b.decl(obj)
	a := &ir.Agentic{Name: obj.Name(), Description: d.doc}
	for option := range strings.FieldsSeq(d.args("agentic")) {
		switch key, value, _ := strings.Cut(option, "="); key {
		case "persist":
			a.Persist = true
		case "model":
			a.Model = value
		case "tokens":
			a.Tokens, _ = strconv.Atoi(value) // the grammar has checked it
		}
	}
	sig, isFunc := obj.Type().Underlying().(*types.Signature)
	iface, isInterface := obj.Type().Underlying().(*types.Interface)
	switch {
	case isGeneric(obj.Type()):
		b.errorf(d.pos, "declare a type for one instance of it", "%s is generic, so it has no one schema", obj.Name())
	case isFunc:
		a.IsFunc = true
		b.agenticFunc(a, obj, sig)
	case isInterface && iface.NumMethods() > 0:
		for _, f := range inSourceOrder(b.sources, slices.Collect(iface.Methods())) {
			b.agenticFunc(a, f, f.Signature())
		}
	default:
		b.errorf(d.pos, "remove "+directivePrefix+"agentic", "%s is neither an interface with methods nor a function type", obj.Name())
	}
	b.out.Agentic = append(b.out.Agentic, a)
}

func (b *builder) agenticFunc(a *ir.Agentic, obj types.Object, sig *types.Signature) {
	d := b.decl(obj)
	t := &ir.Tool{
		Name: a.Name + "." + names.Snake(obj.Name()), Description: d.doc, Pos: d.pos,
		Func: &ir.Func{Name: obj.Name(), ReceiverName: a.Name, Context: true, Variadic: sig.Variadic(), Signature: b.expr(sig)},
	}
	params := slices.Collect(sig.Params().Variables())
	b.results(t, slices.Collect(sig.Results().Variables()))
	if len(params) == 0 || typeID(params[0].Type()) != "context.Context" || !t.Func.Error {
		b.errorf(d.pos, "give it a context.Context first and return an error last", "%s asks a model, which takes time and can fail", obj.Name())
		return
	}
	var fields []*field
	for i, v := range params[1:] {
		if v.Name() == "" || v.Name() == "_" {
			b.errorf(d.pos, "name it, since the name is what a model sees", "parameter %d of %s has no name", i+2, obj.Name())
			return
		}
		fields = append(fields, b.paramField(v, v.Name(), ""))
	}
	t.Args, t.Func.Params = b.tuple(t, fields)
	if len(t.Func.Results) == 1 && t.Result != nil {
		t.Result.Go.Whole, t.Result.Nullable = t.Func.Results[0].Type, t.Result.Nullable || t.Result.Go.Pointers > 0
	}
	b.objects.functionOf[t.Func], b.out.Tools = a, append(b.out.Tools, t)
}
