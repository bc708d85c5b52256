package emit

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/agentica-go/agentica/ir"
)

// A side is the input or the output half of a package's schemas. Those of one
// side share their large types, which a generated function looks up by name.
type side struct {
	view   *ir.View
	writer *ir.Writer
	lookup string
}

func newSide(view *ir.View, lookup string) side {
	return side{view, &ir.Writer{Prefix: "#/$defs/"}, lookup}
}

// schemaLiteral spells a validate.Schema for s, a schema of that side's view.
func (g *generator) schemaLiteral(side *side, s *ir.Schema) *jen.Statement {
	root := side.writer.Root(s)
	source := keyed("Source", g.schemaText(root))
	if s.Verbatim != nil || !refers(root) {
		return g.qual(validatePath, "Schema").Values(source)
	}
	return g.qual(validatePath, "Schema").Values(keyed("Shared", jen.Id(side.lookup)), source)
}

// schemaText is indented where people will read it. The schemas of a document
// are for the manifest's readers, and would only swell the binary.
func (g *generator) schemaText(v any) *jen.Statement {
	if g.pkg.Source == nil {
		return jsonLiteral(ir.JSON(v))
	}
	return jsonLiteral(string(ir.Indent(v)))
}

func refers(v any) bool {
	switch v := v.(type) {
	case ir.Object:
		for _, m := range v {
			if m.Key == "$ref" || refers(m.Value) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(v, refers)
	}
	return false
}

// schemaVar declares a variable for s and returns its address.
func (g *generator) schemaVar(name string, side *side, s *ir.Schema) *jen.Statement {
	name = g.global(name)
	g.add(schemaSection).Var().Id(name).Op("=").Add(g.schemaLiteral(side, s))
	return jen.Id("&" + name)
}

func (g *generator) sharedTypes(side *side) {
	defs := side.writer.Defs()
	if defs == nil {
		return
	}
	lookup := jen.Switch(jen.Id("name")).BlockFunc(func(b *jen.Group) {
		for _, def := range defs {
			b.Case(jen.Lit(def.Key)).Block(jen.Return(g.schemaText(def.Value)))
		}
		b.Default().Block(jen.Return(jen.Lit("")))
	})
	g.add(tableSection, comment(side.lookup+" returns the types that several schemas share.")).
		Func().Id(side.lookup).Params(jen.Id("name").String()).String().Block(lookup)
}

// table returns the variable that holds a value which decoders consult,
// declaring it unless one with the same content is there.
func (g *generator) table(base, content string, value func() jen.Code) string {
	key := base + content
	if g.tables[key] == "" {
		g.tables[key] = g.global(base)
		g.add(tableSection).Var().Id(g.tables[key]).Op("=").Add(value())
	}
	return g.tables[key]
}
