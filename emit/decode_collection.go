package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/agentica-go/agentica/ir"
)

// makeEmpty makes dst empty but not nil, as encoding/json does.
func (g *generator) makeEmpty(b *jen.Group, dst place, s *ir.Schema, generic string) {
	if s.Go.Type == "" {
		b.Add(g.support(generic, dst.addr()))
	} else {
		b.Add(dst.value()).Op("=").Add(g.expr(s.Go.Type)).Values()
	}
}

func (g *generator) count(b *jen.Group, dst place, least, most *int) {
	if least != nil && *least > 0 || most != nil {
		b.Add(g.scan("Count", append([]jen.Code{jen.Len(dst.value())}, bounds(least, most)...)...))
	}
}

func (g *generator) decodeSlice(b *jen.Group, dst place, s *ir.Schema) {
	g.makeEmpty(b, dst, s, "MakeSlice")
	b.For(g.scan("Array"), g.scan("Element"), jen.Empty()).BlockFunc(g.block(func(b *jen.Group) {
		next, items := g.support("Next", dst.addr()), s.Items
		switch {
		case callable(items):
			b.Id(g.defDecoder(items.Ref)).Call(jen.Id(g.scanner), next)
		case oneExpression(items) && !items.Nullable && items.Go.Type != "" && goType(items) == items.Go.Type:
			value := g.converted(g.scalar(b, items), items)
			b.Op("*").Add(next).Op("=").Add(value)
		case !stores(items):
			b.Add(next)
			g.decode(b, place{}, items)
		default:
			item := place{g.local("item"), true}
			b.Add(item.addr()).Op(":=").Add(next)
			g.decode(b, item, items)
		}
	}))
	g.count(b, dst, s.MinItems, s.MaxItems)
}

func (g *generator) decodeArray(b *jen.Group, dst place, s *ir.Schema) {
	b.Add(g.scan("Array"))
	index := jen.Range()
	i := g.local("i")
	if stores(s.Items) {
		index = jen.Id(i).Op(":=").Range()
	}
	b.For(index.Add(dst.value())).BlockFunc(g.block(func(b *jen.Group) {
		b.Add(g.scan("Check", g.scan("Element")))
		g.decode(b, dst.index(i), s.Items)
	}))
	b.Add(g.scan("Check", jen.Op("!").Add(g.scan("Element"))))
}

func (g *generator) decodeMap(b *jen.Group, dst place, s *ir.Schema) {
	keys := s.PropertyNames
	if keys == nil {
		keys = ir.Builtin(ir.GoString, 0, "")
	}
	g.makeEmpty(b, dst, s, "MakeMap")
	b.For(g.scan("Object"), g.scan("Entry"), jen.Empty()).BlockFunc(g.block(func(b *jen.Group) {
		key, value := place{expr: g.local("key")}, place{expr: g.local("value")}
		if keyType, valueType := goType(keys), goType(s.AdditionalProperties); keyType != "" && valueType != "" {
			b.Var().Add(key.value(), g.expr(keyType))
			b.Var().Add(value.value(), g.expr(valueType))
		} else {
			b.List(key.value(), value.value()).Op(":=").Add(g.support("Zeros", dst.value()))
		}
		g.decode(b, key, keys)
		b.Add(g.scan("Colon"))
		g.decode(b, value, s.AdditionalProperties)
		b.Add(g.support("Put", jen.Id(g.scanner), dst.value(), key.value(), value.value()))
	}))
	g.count(b, dst, s.MinProperties, s.MaxProperties)
}
