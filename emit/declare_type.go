package emit

import (
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/agentica-go/agentica/internal/names"
	"github.com/agentica-go/agentica/ir"
)

// trimArgs keeps the names of an operation's nested types short: CreateBody, not CreateArgsBody.
func trimArgs(name string) string { return strings.TrimSuffix(name, "Args") }

// declareType writes the declaration of a bound schema's type, and what goes with it.
func (g *generator) declareType(declaration *jen.Statement, name string, b *ir.Schema) {
	declaration.Type().Id(name)
	switch kind := b.Go.Kind; {
	case b.Ref != nil || kind == ir.GoAny || kind == ir.GoNumber: // a defined type would lose how they marshal
		declaration.Op("=").Add(g.expr(b.Go.Type))
	case kind == ir.GoStruct:
		g.declareStruct(declaration, name, b)
	case kind == ir.GoUnion:
		g.declareUnion(declaration, name, b)
	default:
		declaration.Add(g.expr(b.Go.Type))
		if kind == ir.GoString && len(b.Values()) > 0 {
			g.declareConstants(declaration, name, b.Values())
		}
	}
}

func (g *generator) declareStruct(declaration *jen.Statement, name string, b *ir.Schema) {
	open := b.AdditionalProperties != nil && !b.Closed()
	declaration.StructFunc(func(fields *jen.Group) {
		for _, p := range b.Properties {
			tag := p.Name
			if !p.Required {
				tag += ",omitzero"
			} else if tag == "-" {
				tag += ","
			}
			doc := p.Schema.Description
			if p.Schema.Values() != nil {
				doc += " It is " + ir.ListValues(p.Schema.Values()) + "."
			}
			fields.Add(comment(doc)).Id(p.Field.Name).Add(g.expr(goType(p.Schema))).Op("`json:\"" + tag + "\"`")
		}
		if open {
			fields.Id(extraField).Add(g.expr("map[string]" + goType(b.AdditionalProperties))).Op("`json:\"-\"`")
		}
	})
	if open {
		marshalMethod(declaration, name,
			jen.Type().Id("fields").Id(name),
			jen.Return(g.qual(toolPath, "MarshalOpen").Call(jen.Id("fields(v)"), jen.Id("v").Dot(extraField))))
	}
}

func (g *generator) declareUnion(declaration *jen.Statement, name string, b *ir.Schema) {
	declaration.StructFunc(func(fields *jen.Group) {
		fields.Comment("Set one field.").Line()
		for i, v := range append(b.AnyOf, b.OneOf...) {
			fields.Id(g.variantFields[b.Go][i]).Add(g.expr(goType(v)))
		}
	})
	marshalMethod(declaration, name, jen.Return(g.qual(toolPath, "MarshalUnion").Call(jen.Id("v"))))
}

func marshalMethod(declaration *jen.Statement, name string, body ...jen.Code) {
	declaration.Line().Line().Add(comment("MarshalJSON implements json.Marshaler.")).
		Func().Params(jen.Id("v").Id(name)).Id("MarshalJSON").Params().Params(jen.Index().Byte(), jen.Error()).Block(body...)
}

func (g *generator) declareConstants(declaration *jen.Statement, name string, values []any) {
	declaration.Line().Line().Add(comment("The values of " + name + ".")).Const().DefsFunc(func(b *jen.Group) {
		for _, v := range values {
			if text, ok := v.(string); ok {
				b.Id(g.global(names.Exported(name + " " + text))).Id(name).Op("=").Lit(text)
			}
		}
	})
}
