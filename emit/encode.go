package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/agentica-go/agentica/internal/names"
	"github.com/agentica-go/agentica/ir"
)

// needsEncoder reports whether encoding/json would write a value of s otherwise
// than s says. Only such values get generated encoders.
func (g *generator) needsEncoder(s *ir.Schema) bool {
	if s.Go != nil && s.Go.Wrapper != "" {
		return true
	}
	if s.Ref != nil {
		special, ok := g.special[s.Ref]
		if !ok {
			special = reaches(s.Ref.Schema, differs)
			g.special[s.Ref] = special
		}
		return special
	}
	for sub := range s.Subschemas() {
		if g.needsEncoder(*sub) {
			return true
		}
	}
	return differs(s)
}

func differs(s *ir.Schema) bool {
	if s.Go == nil {
		return false
	}
	for _, p := range s.Properties {
		if p.Field == nil && s.Go.Kind == ir.GoStruct {
			return true
		}
	}
	// A map's values have no address, so encoding/json misses methods on their pointers.
	return s.Go.Hidden || s.Go.Codec != "" || s.Go.Wrapper != "" || s.Go.Kind == ir.GoUnion || s.Go.Kind == ir.GoDuration || s.Go.Kind >= ir.GoObject ||
		s.Ref == nil && s.Go.Kind == ir.GoMap && ownMarshaler(s.AdditionalProperties)
}

// ownMarshaler reports whether s holds, by value, a type that marshals itself.
func ownMarshaler(s *ir.Schema) bool {
	if s.Go == nil || s.Go.Pointers > 0 {
		return false
	}
	switch s = s.Target(); s.Go.Kind {
	case ir.GoArray:
		return ownMarshaler(s.Items)
	case ir.GoStruct:
		for _, p := range s.Properties {
			if p.Field != nil && !p.Field.BehindPointer() && ownMarshaler(p.Schema) {
				return true
			}
		}
	}
	return s.Go.Kind == ir.GoText || s.Go.Kind == ir.GoJSON
}

func reaches(root *ir.Schema, test func(*ir.Schema) bool) bool {
	for s := range ir.Walk(root) {
		if test(s) {
			return true
		}
	}
	return false
}

func (g *generator) encoderParam() jen.Code {
	return jen.Id(g.encoder).Op("*").Add(g.qual(toolPath, "Encoder"))
}

func (g *generator) write(method string, args ...jen.Code) *jen.Statement {
	return jen.Id(g.encoder + "." + method).Call(args...)
}

// encoded spells a value that writes the one at src as s says.
func (g *generator) encoded(src place, s *ir.Schema) jen.Code {
	return g.qual(toolPath, "Encoded").Call(jen.Func().Params(g.encoderParam()).BlockFunc(g.block(func(b *jen.Group) { g.encode(b, src, s) })))
}

// encode writes the statements that encode the value of s at src.
func (g *generator) encode(b *jen.Group, src place, s *ir.Schema) {
	if !g.needsEncoder(s) && !s.Target().Go.Quoted {
		b.Add(g.write("Value", src.addr()))
		return
	}
	var null *jen.Statement
	or := func(condition jen.Code) {
		if null == nil {
			null = jen.Add(condition)
		} else {
			null.Op("||").Add(condition)
		}
	}
	for range s.Go.Pointers {
		or(src.value().Op("==").Nil())
		src = src.target()
	}
	if s.Go.Wrapper != "" {
		or(jen.Op("!").Add(src.field("Valid").value()))
		src = src.field(s.Go.Wrapper)
	}
	if s.Ref == nil && (s.Go.Kind == ir.GoSlice || s.Go.Kind == ir.GoMap) {
		or(src.value().Op("==").Nil())
	}
	if null == nil {
		g.encodeHeld(b, src, s)
		return
	}
	b.If(null).Block(g.write("Value", jen.Nil())).Else().BlockFunc(g.block(func(b *jen.Group) { g.encodeHeld(b, src, s) }))
}

func (g *generator) encodeHeld(b *jen.Group, src place, s *ir.Schema) {
	switch kind := s.Go.Kind; {
	case s.Ref != nil:
		g.encodeRef(b, src, s.Ref)
	case kind == ir.GoDuration:
		b.Add(g.write("Value", g.qual("time", "Duration").Dot("String").Call(g.asDuration(src, s))))
	case s.Go.Quoted:
		b.Add(g.write("Quoted", src.addr()))
	case kind == ir.GoObject:
		b.Add(g.write("Object", jen.Id(g.objectFuncs[s.Class()]).Call(src.value())))
	case kind == ir.GoSeq || kind == ir.GoSeqErr || kind == ir.GoSeq2:
		g.encodeIterator(b, src, s)
	case kind == ir.GoTuple:
		g.encodeTuple(b, src, s)
	case kind == ir.GoStruct:
		g.encodeStruct(b, src, s)
	case kind == ir.GoUnion:
		g.encodeUnion(b, src, s)
	case kind == ir.GoSlice || kind == ir.GoArray:
		i := g.local("i")
		b.Add(g.write("Open", jen.LitRune('[')))
		b.For(jen.Id(i).Op(":=").Range().Add(src.value())).BlockFunc(g.block(func(b *jen.Group) { g.encode(b, src.index(i), s.Items) }))
		b.Add(g.write("Close", jen.LitRune(']')))
	case kind == ir.GoMap:
		value := place{g.local("value"), true}
		b.For(value.addr().Op(":=").Range().Add(g.qual(toolPath, "EncodeMap").Call(jen.Id(g.encoder), src.value()))).
			BlockFunc(g.block(func(b *jen.Group) { g.encode(b, value, s.AdditionalProperties) }))
	default:
		b.Add(g.write("Value", g.throughCodec(src, s)))
	}
}

func (g *generator) asDuration(src place, s *ir.Schema) jen.Code {
	if s.Go.Type == ir.Named("time", "Duration") {
		return src.value()
	}
	return g.qual("time", "Duration").Call(src.value())
}

func (g *generator) encodeRef(b *jen.Group, src place, d *ir.Def) {
	if d.Schema.Go.Type == "" || !g.needsEncoder(d.Schema) {
		g.inline(d, func() { g.encode(b, src, d.Schema) })
		return
	}
	if g.encoders[d] == "" {
		g.encoders[d] = g.global("encode" + names.Exported(d.Name))
		g.function(func() {
			v := place{g.local("v"), true}
			if !stores(d.Schema) {
				v.expr = "_"
			}
			g.add(encoderSection).Func().Id(g.encoders[d]).Params(g.encoderParam(), v.addr().Op("*").Add(g.expr(goType(d.Schema)))).
				BlockFunc(func(b *jen.Group) { g.encode(b, v, d.Schema) })
		})
	}
	b.Id(g.encoders[d]).Call(jen.Id(g.encoder), src.addr())
}

func (g *generator) encodeStruct(b *jen.Group, src place, s *ir.Schema) {
	if !stores(s) && src.expr != "_" {
		b.Id("_").Op("=").Add(src.addr())
	}
	b.Add(g.write("Open", jen.LitRune('{')))
	for _, p := range s.Properties {
		key := g.write("Key", literal(p.Name))
		if p.Field == nil { // a union's tag that the struct does not hold
			b.Add(key).Dot("Value").Call(jen.Lit(p.Schema.Values()[0]))
			continue
		}
		field, present := g.presence(src, p.Field)
		member := g.block(func(b *jen.Group) {
			switch {
			case p.Schema.Const != nil && ir.TypeOf(p.Schema.Const.Value) == ir.String: // a tag, even if its field was left empty
				b.Add(key).Dot("Value").Call(jen.Lit(p.Schema.Const.Value))
				if len(s.Properties) == 1 { // nothing else uses the variable
					b.Id("_").Op("=").Add(field.addr())
				}
			case g.needsEncoder(p.Schema) || p.Schema.Target().Go.Quoted:
				b.Add(key)
				g.encode(b, field, p.Schema)
			default:
				b.Add(key).Dot("Value").Call(field.addr())
			}
		})
		if present == nil {
			member(b)
		} else {
			b.If(present).BlockFunc(member)
		}
	}
	b.Add(g.write("Close", jen.LitRune('}')))
}

// presence returns a field's place, and the condition on which it is written, if any.
func (g *generator) presence(src place, f *ir.Field) (place, *jen.Statement) {
	if f.Oneof != nil {
		return g.chosenOneof(src, f)
	}
	var present *jen.Statement
	and := func(condition jen.Code) {
		if present == nil {
			present = jen.Add(condition)
		} else {
			present.Op("&&").Add(condition)
		}
	}
	src, pointers := src.member(f)
	for _, pointer := range pointers {
		and(pointer.value().Op("!=").Nil())
	}
	if f.OmitEmpty {
		and(jen.Op("!").Add(g.qual(toolPath, "Empty")).Call(src.addr()))
	}
	if f.OmitZero {
		and(jen.Op("!").Add(g.qual(toolPath, "Zero")).Call(src.addr()))
	}
	return src, present
}

func (g *generator) encodeUnion(b *jen.Group, src place, s *ir.Schema) {
	variant := place{expr: g.local("variant")}
	b.Switch(variant.value().Op(":=").Parens(src.value()).Assert(jen.Type())).BlockFunc(func(b *jen.Group) {
		for _, v := range s.OneOf {
			// A pointer to a variant has its methods too, so it may be stored instead.
			for pointers := v.Go.Pointers; pointers <= 1; pointers++ {
				v := new(*v)
				v.Go = new(*v.Go)
				v.Go.Pointers = pointers
				b.Case(g.expr(goType(v))).BlockFunc(g.block(func(b *jen.Group) { g.encode(b, variant, v) }))
			}
		}
		b.Default().Block(g.write("Unlisted", variant.value()))
	})
}
