package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/agentica-go/agentica/internal/names"
	"github.com/agentica-go/agentica/ir"
)

// toolSets writes one function for the package's functions, and one for each
// type whose methods are tools.
func (g *generator) toolSets() {
	var receivers []string
	sets := map[string][]*ir.Tool{}
	for _, t := range g.pkg.Tools {
		if t.Func == nil {
			continue
		}
		name := t.Func.ReceiverName
		if sets[name] == nil {
			receivers = append(receivers, name)
			g.export(name + "Tools")
		}
		sets[name] = append(sets[name], t)
	}
	for _, name := range receivers {
		g.function(func() { g.toolSet(name, sets[name]) })
	}
}

func (g *generator) toolSet(name string, tools []*ir.Tool) {
	doc, receiver := "Tools returns the package's functions as tools.", ""
	var params []jen.Code
	if name != "" {
		receiver = g.local(names.Unexported(name))
		doc = name + "Tools returns the methods of " + receiver + " as tools."
		params = append(params, jen.Id(receiver).Add(g.expr(tools[0].Func.Receiver)))
	}
	g.add(apiSection, comment(doc)).Func().Id(name + "Tools").Params(params...).Add(g.qual(toolPath, "Set")).Block(
		jen.Return(g.setLiteral(tools, receiver)),
	)
}

func (g *generator) setLiteral(tools []*ir.Tool, receiver string) jen.Code {
	return g.qual(toolPath, "Set").CustomFunc(lines, func(set *jen.Group) {
		for _, t := range tools {
			g.block(func(set *jen.Group) { set.Add(g.funcTool(t, receiver)) })(set)
		}
	})
}

func (g *generator) funcTool(t *ir.Tool, receiver string) jen.Code {
	base := names.Unexported(t.Func.ReceiverName + "_" + t.Func.Name)
	args, result := g.input.view.Of(t.Args), g.output.view.Result(t.Result)
	held := *args.Go
	if t.Attribute {
		return g.qual(toolPath, "New").Call(g.info(t, base, result), g.qual(toolPath, "NoArguments"), g.handler(t, receiver, base, "struct{}", result))
	}
	if !t.Func.Lone {
		held.Type = g.paramStruct(base+"Args", t.Func.Params)
	}
	held.Pointers, args.Go, args.Nullable = 0, &held, false

	input := g.global(base + "Input")
	g.add(schemaSection).Var().Id(input).Op("=").Add(g.typeLiteral(args, args, base+"Args"))
	return g.qual(toolPath, "New").Call(g.info(t, base, result), jen.Id(input), g.handler(t, receiver, base, held.Type, result))
}

// paramStruct declares the struct that holds a function's parameters or results.
func (g *generator) paramStruct(name string, params []ir.Param) ir.TypeExpr {
	name = g.global(name)
	g.add(typeSection).Type().Id(name).StructFunc(func(b *jen.Group) {
		for _, p := range params {
			b.Id(p.Field).Add(g.expr(p.Type))
		}
	})
	return ir.TypeExpr(name)
}

// typeLiteral spells the tool.Type of a schema, given also with its Go binding.
func (g *generator) typeLiteral(s, bound *ir.Schema, name string) *jen.Statement {
	return g.qual(toolPath, "Type").Types(g.expr(goType(bound))).Custom(lines,
		keyed("Decoder", jen.Id(g.rootDecoder(bound, name))),
		keyed("Schema", jen.Op("&").Add(g.schemaLiteral(&g.input, s))),
	)
}

// info spells a tool.Info. The result is in the output view, or nil.
func (g *generator) info(t *ir.Tool, base string, result *ir.Schema) *jen.Statement {
	return g.qual(toolPath, "Info").CustomFunc(lines, func(b *jen.Group) {
		add, hosts := fieldsOf(b), ir.HostNames(t.Args)
		add(true, "Name", literal(t.Name))
		add(t.Description != "", "Description", literal(t.Description))
		add(t.Set != "", "Set", literal(t.Set))
		add(len(t.Tags) > 0, "Tags", jen.Index().String().Values(literals(t.Tags)...))
		add(t.Effect == ir.ReadOnly, "Effect", g.qual(toolPath, "ReadOnly"))
		add(t.Effect == ir.Destructive, "Effect", g.qual(toolPath, "Destructive"))
		add(t.Bulk, "Bulk", jen.True())
		add(t.Idempotent, "Idempotent", jen.True())
		add(t.Attribute, "Attribute", jen.True())
		add(hosts != nil, "Hosts", jen.Index().String().Values(literals(hosts)...))
		if result != nil {
			add(true, "Output", g.schemaVar(base+"Output", &g.output, result))
		}
	})
}

// handler spells the function that calls a tool's Go function.
func (g *generator) handler(t *ir.Tool, receiver, base string, argsType ir.TypeExpr, result *ir.Schema) jen.Code {
	f := t.Func
	ctx, args := "_", place{"_", true}
	var values []jen.Code
	if f.Context {
		ctx = g.local("ctx")
		values = append(values, jen.Id(ctx))
		if lazy(result) {
			values[0] = g.qual(toolPath, "Lasting").Call(values[0])
		}
	}
	if f.Lone || len(f.Params) > 0 {
		args.expr = g.local("args")
	}
	if f.Lone && t.Args.Go.Pointers > 0 {
		values = append(values, args.addr())
	} else if f.Lone {
		values = append(values, args.value())
	}
	for i, p := range f.Params {
		value := args.field(p.Field).value()
		if f.Variadic && i == len(f.Params)-1 {
			value.Op("...")
		}
		values = append(values, value)
	}
	call := callee(f, receiver)
	if f.Literal {
		call = args.addr()
	} else if !t.Attribute {
		call.Call(values...)
	}
	return jen.Func().
		Params(jen.Id(ctx).Add(g.qual("context", "Context")), jen.Id(args.expr).Op("*").Add(g.expr(argsType))).
		Params(jen.Any(), jen.Error()).
		BlockFunc(func(b *jen.Group) { g.returnResult(b, f, call, base, result) })
}

func callee(f *ir.Func, receiver string) *jen.Statement {
	if f.Receiver == "" {
		return jen.Id(f.Name)
	}
	return jen.Id(receiver).Dot(f.Name)
}

func (g *generator) returnResult(b *jen.Group, f *ir.Func, call jen.Code, base string, result *ir.Schema) {
	switch {
	case len(f.Results) == 0 && f.Error:
		b.Return(jen.Nil(), call)
		return
	case len(f.Results) == 0:
		b.Add(call)
		b.Return(jen.Nil(), jen.Nil())
		return
	case len(f.Results) == 1 && (result == nil || !g.needsEncoder(result) && !ownMarshaler(result)):
		if f.Error {
			b.Return(call)
		} else {
			b.Return(call, jen.Nil())
		}
		return
	}

	dst, err := place{expr: g.local("result")}, "nil"
	if f.Error {
		err = g.local("err")
	}
	var targets []jen.Code
	assign := ":="
	if len(f.Results) == 1 {
		targets = append(targets, dst.value())
	} else {
		assign = "="
		b.Var().Add(dst.value(), g.expr(g.paramStruct(base+"Result", f.Results)))
		if f.Error {
			b.Var().Id(err).Error()
		}
		for _, r := range f.Results {
			targets = append(targets, dst.field(r.Field).value())
		}
		result.Go = new(*result.Go)
		result.Go.Hidden = true // the struct has no tags
	}
	if f.Error {
		targets = append(targets, jen.Id(err))
	}
	b.List(targets...).Op(assign).Add(call)
	if !g.needsEncoder(result) {
		b.Return(dst.addr(), jen.Id(err)) // encoding/json finds methods on a pointer only this way
		return
	}
	b.Return(g.encoded(dst, result), jen.Id(err))
}

func (g *generator) standaloneTypes() {
	for _, t := range g.pkg.Types {
		g.export(t.Name + "Type")
	}
	for _, t := range g.pkg.Types {
		s := g.input.view.Of(t.Schema)
		g.add(apiSection, comment(t.Name+"Type validates and decodes JSON as "+t.Name+".")).
			Var().Id(t.Name + "Type").Op("=").Add(g.typeLiteral(s, g.declare(s, t.Name, "is a value of its schema."), t.Name))
	}
}
