package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/agentica-go/agentica/ir"
)

// throughCodec spells what encoding/json is handed for the value of s at p.
func (g *generator) throughCodec(p place, s *ir.Schema) jen.Code {
	if s.Go.Codec == "" {
		return p.addr()
	}
	return g.expr(s.Go.Codec).Call(p.addr())
}

// chooseOneof stores a new wrapper in a oneof, and returns the place of its field.
func (g *generator) chooseOneof(b *jen.Group, dst place, f *ir.Field) place {
	wrapper := place{g.local("choice"), true}
	b.Add(wrapper.addr()).Op(":=").New(g.expr(f.Oneof.Wrapper))
	b.Add(dst.field(f.Oneof.Name).value()).Op("=").Add(wrapper.addr())
	return wrapper.field(f.Name)
}

// chosenOneof returns the place of a wrapper's field, and the condition that the oneof holds that wrapper.
func (g *generator) chosenOneof(src place, f *ir.Field) (place, *jen.Statement) {
	wrapper := place{g.local("choice"), true}
	held := src.field(f.Oneof.Name).value().Assert(jen.Op("*").Add(g.expr(f.Oneof.Wrapper)))
	return wrapper.field(f.Name), jen.List(wrapper.addr(), jen.Id("_")).Op(":=").Add(held).Op(";").Add(wrapper.addr()).Op("!=").Nil()
}
