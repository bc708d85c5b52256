package emit

import (
	"go/token"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/agentica-go/agentica/internal/names"
	"github.com/agentica-go/agentica/ir"
)

const agentPath = "github.com/agentica-go/agentica/runtime/agent"

// agentic writes, for each type that a model implements, a constructor and the
// struct whose methods ask the model.
func (g *generator) agentic() {
	for _, a := range g.pkg.Agentic {
		g.importName(agentPath)
		constructor := "New" + a.Name
		if !token.IsExported(a.Name) {
			constructor = "new" + names.Exported(a.Name)
		}
		impl := g.global("agentic" + names.Exported(a.Name))
		g.function(func() { g.agenticConstructor(a, g.export(constructor), impl) })
		g.add(apiSection).Type().Id(impl).Struct(jen.Id("impl").Op("*").Add(g.qual(agentPath, "Implementation")))
		for _, t := range a.Functions {
			g.function(func() { g.agenticMethod(t, impl) })
		}
	}
}

func (g *generator) agenticConstructor(a *ir.Agentic, name, impl string) {
	agent, options := g.local("a"), g.local("options")
	settings := g.qual(agentPath, "Interface").CustomFunc(lines, func(b *jen.Group) {
		add := fieldsOf(b)
		add(true, "Name", literal(a.Name))
		add(a.Description != "" && !a.IsFunc, "Description", literal(a.Description))
		add(a.Persist, "Persist", jen.True())
		add(a.Model != "", "Model", literal(a.Model))
		add(a.Tokens != 0, "Tokens", jen.Lit(a.Tokens))
	})
	value := jen.Id(impl).Values(g.qual(agentPath, "Implement").Call(jen.Id(agent), settings, jen.Id(options).Op("...")))
	if a.IsFunc {
		value.Dot(a.Functions[0].Func.Name)
	}
	g.add(apiSection, comment(name+" returns the "+a.Name+" that "+agent+"'s model implements.")).Func().Id(name).
		Params(jen.Id(agent).Op("*").Add(g.qual(agentPath, "Agent")), jen.Id(options).Op("...").Add(g.qual(agentPath, "ImplementOption"))).
		Id(a.Name).Block(jen.Return(value))
}

func (g *generator) agenticMethod(t *ir.Tool, impl string) {
	f, base := t.Func, names.Unexported(t.Func.ReceiverName+"_"+t.Func.Name)
	receiver, ctx := g.local("x"), g.local("ctx")
	params := []jen.Code{jen.Id(ctx).Add(g.qual("context", "Context"))}
	variables := map[string]place{}
	for i, p := range f.Params {
		variables[p.Field] = place{expr: g.local(names.Unexported(p.Field))}
		if f.Variadic && i == len(f.Params)-1 {
			p.Type = "..." + p.Type[len("[]"):]
		}
		params = append(params, variables[p.Field].value().Add(g.expr(p.Type)))
	}
	var results []jen.Code
	for _, r := range f.Results {
		results = append(results, g.expr(r.Type))
	}
	function := g.qual(agentPath, "Function").CustomFunc(lines, func(b *jen.Group) {
		add, classes := fieldsOf(b), g.classList(t)
		add(true, "Name", literal(strings.TrimPrefix(t.Name, f.ReceiverName+".")))
		add(t.Description != "", "Description", literal(t.Description))
		add(len(f.Params) > 0, "Arguments", g.variables(t.Args, base, variables))
		add(classes != nil, "Classes", classes)
	})
	args := []jen.Code{jen.Id(ctx), jen.Id(receiver).Dot("impl"), function}
	g.add(apiSection).Func().Params(jen.Id(receiver).Id(impl)).Id(f.Name).Params(params...).Params(append(results, jen.Error())...).
		BlockFunc(func(b *jen.Group) { g.invoke(b, t, base, args) })
}

// variables spells a function's arguments as what the model is given.
func (g *generator) variables(args *ir.Schema, base string, places map[string]place) jen.Code {
	return jen.Index().Add(g.qual(toolPath, "Variable")).CustomFunc(lines, func(b *jen.Group) {
		for _, p := range g.output.view.Of(args).Properties {
			src := places[p.Field.Name]
			var value jen.Code = src.addr()
			if class := p.Schema.Class(); class != "" && class != ir.IteratorClass {
				value = jen.Id(g.objectFuncs[class]).Call(src.value())
			} else if g.needsEncoder(p.Schema) {
				value = g.encoded(src, p.Schema)
			}
			b.Values(keyed("Name", literal(p.Name)), keyed("Schema", g.schemaVar(base+p.Field.Name, &g.output, p.Schema)), keyed("Value", value))
		}
	})
}

func (g *generator) invoke(b *jen.Group, t *ir.Tool, base string, args []jen.Code) {
	f := t.Func
	if len(f.Results) == 0 {
		b.Return(g.qual(agentPath, "InvokeForEffect").Call(args...))
		return
	}
	answer := g.input.view.Of(t.Result)
	if len(f.Results) > 1 {
		answer.Go = new(*answer.Go)
		answer.Go.Type = g.paramStruct(base+"Result", f.Results)
	}
	typ := g.global(base + "Answer")
	g.add(schemaSection).Var().Id(typ).Op("=").Add(g.typeLiteral(answer, answer, base+"Answer"))
	call := g.qual(agentPath, "Invoke").Call(append(args, jen.Id(typ))...)
	if len(f.Results) == 1 {
		b.Return(call)
		return
	}
	result, err := place{expr: g.local("result")}, g.local("err")
	b.List(result.value(), jen.Id(err)).Op(":=").Add(call)
	b.ReturnFunc(func(values *jen.Group) {
		for _, r := range f.Results {
			values.Add(result.field(r.Field).value())
		}
		values.Id(err)
	})
}
