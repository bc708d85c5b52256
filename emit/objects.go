package emit

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/agentica-go/agentica/internal/names"
	"github.com/agentica-go/agentica/ir"
)

// classes writes, for each class, the function that makes an object of a value
// and the one that binds its members. They are functions, since classes refer
// to each other and variables could not.
func (g *generator) classes() {
	for _, c := range g.pkg.Classes {
		if c.Root {
			g.objectFuncs[c.Name] = g.export(c.Name + "Object")
		}
	}
	for _, c := range g.pkg.Classes {
		if !c.Root {
			g.objectFuncs[c.Name] = g.global(names.Unexported(c.Name) + "Object")
		}
	}
	for _, c := range g.pkg.Classes {
		g.function(func() { g.class(c) })
	}
}

func (g *generator) class(c *ir.Class) {
	name, members := g.objectFuncs[c.Name], g.global(names.Unexported(c.Name)+"Members")
	v, object := g.local("v"), g.local("object")
	class := g.qual(toolPath, "Class").CustomFunc(lines, func(b *jen.Group) {
		b.Add(keyed("Name", literal(c.Name)))
		if c.Description != "" {
			b.Add(keyed("Description", literal(c.Description)))
		}
		b.Add(keyed("Members", jen.Id(members)))
		if c.New != nil {
			b.Add(keyed("New", jen.Func().Params().Op("*").Add(g.qual(toolPath, "Tool")).BlockFunc(g.block(func(b *jen.Group) {
				b.Return(g.funcTool(c.New, ""))
			}))))
		}
		if reached := g.classList(c.Tools()...); reached != nil {
			b.Add(keyed("Reaches", jen.Func().Params().Index().Add(g.qual(toolPath, "Class")).Block(jen.Return(reached))))
		}
	})
	g.add(apiSection, comment(name+" lets a model use "+v+" by reference.")).
		Func().Id(name).Params(jen.Id(v).Add(g.expr(c.Type))).Add(g.qual(toolPath, "Object")).Block(
		jen.Return(g.qual(toolPath, "Object").Values(keyed("Value", jen.Id(v)), keyed("Class", class))),
	)
	if c.Members == nil {
		g.add(apiSection).Func().Id(members).Params(jen.Any()).Add(g.qual(toolPath, "Set")).Block(jen.Return(jen.Nil()))
		return
	}
	g.add(apiSection).Func().Id(members).Params(jen.Id(object).Any()).Add(g.qual(toolPath, "Set")).Block(
		jen.List(jen.Id(v), jen.Id("_")).Op(":=").Id(object).Assert(g.expr(c.Type)),
		jen.Return(g.setLiteral(c.Members, v)),
	)
}

// classList spells the classes that the tools take and return, or is nil.
func (g *generator) classList(tools ...*ir.Tool) jen.Code {
	reached := ir.ClassesIn(tools...)
	if reached == nil {
		return nil
	}
	return jen.Index().Add(g.qual(toolPath, "Class")).CustomFunc(lines, func(b *jen.Group) {
		for _, name := range reached {
			b.Id(g.objectFuncs[name]).Call(jen.Nil()).Dot("Class")
		}
	})
}

func (g *generator) encodeIterator(b *jen.Group, src place, s *ir.Schema) {
	function := map[ir.Kind]string{ir.GoSeq: "EncodeSeq", ir.GoSeqErr: "EncodeSeqErr", ir.GoSeq2: "EncodeSeq2"}[s.Go.Kind]
	item := place{g.local("item"), true}
	b.Add(g.qual(toolPath, function)).Call(jen.Id(g.encoder), src.value(),
		jen.Func().Params(g.encoderParam(), item.addr().Op("*").Add(g.expr(goType(s.Items)))).
			BlockFunc(g.block(func(b *jen.Group) { g.encode(b, item, s.Items) })))
}

func (g *generator) encodeTuple(b *jen.Group, src place, s *ir.Schema) {
	b.Add(g.write("Open", jen.LitRune('[')))
	for i, item := range s.PrefixItems {
		g.block(func(b *jen.Group) { g.encode(b, src.field(s.Go.Fields[i]), item) })(b)
	}
	b.Add(g.write("Close", jen.LitRune(']')))
}

// lazy reports whether a result has an iterator in it, which outlasts its call.
func lazy(result *ir.Schema) bool {
	return result != nil && (result.Class() == ir.IteratorClass || slices.ContainsFunc(result.PrefixItems, lazy))
}
