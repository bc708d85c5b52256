package emit

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/agentica-go/agentica/ir"
)

// decodeUnion reads a sealed interface, or a declared struct with a field for
// each variant. It picks the variant by tag or by JSON type where it can, and
// otherwise tries them in turn.
func (g *generator) decodeUnion(b *jen.Group, dst place, s *ir.Schema) {
	variants := slices.Concat(s.AnyOf, s.OneOf)
	variant := func(dst place, i int) func(*jen.Group) {
		return g.block(func(b *jen.Group) {
			if fields := g.variantFields[s.Go]; fields != nil {
				g.decode(b, dst.field(fields[i]), variants[i])
			} else {
				g.decodeImplementation(b, dst, variants[i])
			}
		})
	}
	var subject jen.Code = jen.Null()
	cases := g.typeCases(variants)
	if key, tags := ir.Discriminator(variants); key != "" {
		subject, cases = g.scan("Tag", literal(key)), nil
		for _, tags := range tags {
			cases = append(cases, literals(tags))
		}
	}
	if cases != nil {
		b.Switch(subject).BlockFunc(func(b *jen.Group) {
			for i := range variants {
				b.Case(cases[i]...).BlockFunc(variant(dst, i))
			}
			b.Default().Block(g.scan("Refuse"))
		})
		return
	}

	choose := "AnyOf"
	if s.OneOf != nil {
		choose = "OneOf"
	}
	attempt := place{g.local("u"), true}
	b.Add(g.qual(validatePath, choose)).CustomFunc(argumentLines, func(args *jen.Group) {
		args.List(jen.Id(g.scanner), dst.addr())
		for i := range variants {
			args.Func().Params(attempt.addr().Op("*").Add(g.expr(s.Go.Type))).BlockFunc(variant(attempt, i))
		}
	})
}

func (g *generator) decodeImplementation(b *jen.Group, dst place, s *ir.Schema) {
	variant := place{expr: g.local("variant")}
	b.Var().Add(variant.value(), g.expr(s.Go.Type))
	g.decodeHeld(b, variant, s)
	if s.Go.Pointers > 0 {
		b.Add(dst.value()).Op("=").Add(variant.addr())
	} else {
		b.Add(dst.value()).Op("=").Add(variant.value())
	}
}

// typeCases returns the test that selects each variant, or nil if two share a JSON type.
func (g *generator) typeCases(variants []*ir.Schema) [][]jen.Code {
	tests := map[ir.Types]string{
		ir.ObjectType: "IsObject", ir.Array: "IsArray", ir.String: "IsString",
		ir.Integer: "IsNumber", ir.Number: "IsNumber", ir.Boolean: "IsBool", ir.Null: "IsNull",
	}
	var cases [][]jen.Code
	var used []string
	for _, v := range variants {
		own := []string{tests[v.Target().Types]}
		if own[0] != "IsNull" && v.MayBeNull() {
			own = append(own, "IsNull")
		}
		var conditions []jen.Code
		for _, test := range own {
			if test == "" || slices.Contains(used, test) {
				return nil
			}
			used, conditions = append(used, test), append(conditions, g.scan(test))
		}
		cases = append(cases, conditions)
	}
	return cases
}
