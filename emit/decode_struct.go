package emit

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/agentica-go/agentica/ir"
)

func (g *generator) decodeStruct(b *jen.Group, dst place, s *ir.Schema) {
	for _, p := range s.Go.Hosts {
		g.fillHost(b, dst, p)
	}
	var seen, others place
	if len(s.Properties) > 0 {
		seen.expr = g.local("seen")
		b.Var().Add(seen.value()).Index(jen.Lit(len(s.Properties))).Bool()
	}
	if !s.Closed() {
		others.expr = g.local("others")
		b.Var().Add(others.value(), g.qual(validatePath, "Keys"))
	}
	flag := func(i int) place { return seen.index(strconv.Itoa(i)) }

	if inTurn(s) {
		b.For(g.scan("Struct"), g.scan("Fields"), jen.Empty()).BlockFunc(func(b *jen.Group) {
			for i, p := range s.Properties {
				b.If(g.scan("Field", literal(ir.JSON(p.Name)+":"), flag(i).addr())).BlockFunc(g.block(func(b *jen.Group) { g.decodeProperty(b, dst, p) }))
			}
		})
	} else {
		b.For(g.scan("Object"), g.scan("Member"), jen.Empty()).BlockFunc(g.block(func(b *jen.Group) {
			if len(s.Properties) == 0 {
				g.decodeOther(b, dst, others, s)
				return
			}
			b.Switch(g.scan("Key")).BlockFunc(func(b *jen.Group) {
				for i, p := range s.Properties {
					b.Case(literal(p.Name)).BlockFunc(g.block(func(b *jen.Group) {
						b.Add(g.scan("Once", flag(i).addr()))
						g.decodeProperty(b, dst, p)
					}))
				}
				b.Default().BlockFunc(g.block(func(b *jen.Group) { g.decodeOther(b, dst, others, s) }))
			})
		}))
	}

	var required *jen.Statement
	for i, p := range s.Properties {
		switch {
		case p.Required && required == nil:
			required = flag(i).value()
		case p.Required:
			required.Op("&&").Add(flag(i).value())
		}
	}
	if required != nil {
		b.Add(g.scan("Check", required))
	}
	for i, p := range s.Properties {
		if !p.Required && (defaultOf(p) != nil || holdsHosts(p.Schema)) {
			b.If(jen.Op("!").Add(flag(i).value())).BlockFunc(g.block(func(b *jen.Group) { g.absent(b, g.reach(b, dst, p.Field), p) }))
		}
	}
}

// inTurn reports whether a struct's decoder asks for each field in turn. Keys
// that come out of order cost a round of asking each, so there must be few.
func inTurn(s *ir.Schema) bool {
	const few = 12
	return s.Closed() && len(s.Properties) > 0 && len(s.Properties) <= few &&
		!slices.ContainsFunc(s.Properties, func(p *ir.Property) bool { return p.Name == "" || ir.JSON(p.Name) != `"`+p.Name+`"` })
}

func (g *generator) decodeProperty(b *jen.Group, dst place, p *ir.Property) {
	if p.Field == nil { // a union's tag that the struct does not hold
		b.Add(g.text(&ir.Schema{Enum: p.Schema.Values(), Go: &ir.Go{}}))
		return
	}
	g.decode(b, g.reach(b, dst, p.Field), p.Schema)
}

// decodeOther handles a key that is not among the properties.
func (g *generator) decodeOther(b *jen.Group, dst, others place, s *ir.Schema) {
	if s.Closed() {
		b.Add(g.scan("Refuse"))
		return
	}
	b.Add(g.scan("Other", others.addr()))
	if s.AdditionalProperties == nil {
		b.Add(g.scan("Skip"))
		return
	}
	extra, key, value := dst.field(extraField), g.local("key"), place{expr: g.local("value")}
	b.If(extra.value().Op("==").Nil()).Block(g.support("MakeMap", extra.addr()))
	b.Id(key).Op(":=").Add(g.scan("Key"))
	b.Var().Add(value.value(), g.expr(goType(s.AdditionalProperties)))
	g.decode(b, value, s.AdditionalProperties)
	b.Add(extra.index(key).value()).Op("=").Add(value.value())
}

// reach returns the place of a field, allocating the embedded structs on the way.
func (g *generator) reach(b *jen.Group, dst place, f *ir.Field) place {
	if f.Oneof != nil {
		return g.chooseOneof(b, dst, f)
	}
	field, pointers := dst.member(f)
	for _, pointer := range pointers {
		b.Add(g.support("New", pointer.addr()))
	}
	return field
}

func (g *generator) fillHost(b *jen.Group, dst place, p *ir.Property) {
	field := g.reach(b, dst, p.Field)
	b.Add(g.scan("Host", literal(p.Host), field.addr()))
}

func defaultOf(p *ir.Property) *ir.Literal {
	if p.Field == nil {
		return nil
	}
	if p.Schema.Default != nil {
		return p.Schema.Default
	}
	return p.Schema.Target().Default
}

// holdsHosts reports whether the zero value of s has host-only fields in it.
func holdsHosts(s *ir.Schema) bool {
	if s.Go == nil || s.Go.Pointers > 0 || s.Go.Wrapper != "" {
		return false
	}
	switch s = s.Target(); s.Go.Kind {
	case ir.GoArray:
		return holdsHosts(s.Items)
	case ir.GoStruct:
		for _, p := range s.Properties {
			if p.Field != nil && !p.Field.BehindPointer() && holdsHosts(p.Schema) {
				return true
			}
		}
	}
	return s.Go.Hosts != nil
}

// absent gives a property that was not sent its default, or else its host-only values.
func (g *generator) absent(b *jen.Group, dst place, p *ir.Property) {
	s, fallback := p.Schema, defaultOf(p)
	if fallback == nil {
		g.fillHosts(b, dst, s.Target())
		return
	}
	held := s.Target().Go
	if held.Kind <= ir.GoString && !held.Quoted && s.Go.Pointers == 0 && s.Go.Wrapper == "" {
		switch v := fallback.Value.(type) {
		case bool, string:
			b.Add(dst.value()).Op("=").Lit(v)
			return
		case json.Number:
			b.Add(dst.value()).Op("=").Op(ir.Canonical(v))
			return
		}
	}
	b.Add(g.scan("Default", literal(ir.JSON(fallback.Value)), jen.Func().Params().BlockFunc(func(b *jen.Group) { g.decode(b, dst, s) })))
}

func (g *generator) fillHosts(b *jen.Group, dst place, s *ir.Schema) {
	if s.Go.Kind == ir.GoArray {
		i := g.local("i")
		b.For(jen.Id(i).Op(":=").Range().Add(dst.value())).BlockFunc(func(b *jen.Group) { g.fillHosts(b, dst.index(i), s.Items.Target()) })
		return
	}
	for _, p := range s.Go.Hosts {
		g.fillHost(b, dst, p)
	}
	for _, p := range s.Properties {
		if p.Field != nil && !p.Field.BehindPointer() && holdsHosts(p.Schema) {
			g.fillHosts(b, g.reach(b, dst, p.Field), p.Schema.Target())
		}
	}
}
