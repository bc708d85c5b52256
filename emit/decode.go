package emit

import (
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/agentica-go/agentica/internal/names"
	"github.com/agentica-go/agentica/ir"
)

// scan spells a call of one of the scanner's methods.
func (g *generator) scan(method string, args ...jen.Code) *jen.Statement {
	return jen.Id(g.scanner + "." + method).Call(args...)
}

// support spells a call of one of package validate's functions.
func (g *generator) support(function string, args ...jen.Code) *jen.Statement {
	return g.qual(validatePath, function).Call(args...)
}

// goType returns the type of the whole variable that holds s, or "" if that has no name.
func goType(s *ir.Schema) ir.TypeExpr {
	typ := s.Go.Type
	switch {
	case s.Go.Whole != "":
		return s.Go.Whole
	case typ == "" || s.Go.Wrapper != "" && s.Go.Wrapper != nullableField:
		return ""
	case s.Go.Wrapper != "":
		typ = ir.Named(toolPath, "Nullable") + "[" + typ + "]"
	}
	return ir.TypeExpr(strings.Repeat("*", s.Go.Pointers)) + typ
}

// callable reports whether one call of a named type's decoder is all that s needs.
func callable(s *ir.Schema) bool {
	return s.IsRef() && !s.Nullable && s.Go.Pointers == 0 && s.Go.Wrapper == "" && s.Go.Checks == nil && s.Ref.Schema.Go.Type != ""
}

// rootDecoder returns the function that decodes s, writing it if it has none yet.
func (g *generator) rootDecoder(s *ir.Schema, name string) string {
	if callable(s) {
		return g.defDecoder(s.Ref)
	}
	function := g.global("decode" + names.Exported(name))
	g.decoderFunc(function, s)
	return function
}

func (g *generator) defDecoder(d *ir.Def) string {
	if g.decoders[d] == "" {
		g.decoders[d] = g.global("decode" + names.Exported(d.Name))
		g.decoderFunc(g.decoders[d], d.Schema)
	}
	return g.decoders[d]
}

func (g *generator) decoderFunc(name string, s *ir.Schema) {
	g.function(func() {
		dst := place{g.local("v"), true}
		if !stores(s) {
			dst.expr = "_"
		}
		g.add(decoderSection).Func().Id(name).
			Params(jen.Id(g.scanner).Op("*").Add(g.qual(validatePath, "Scanner")), dst.addr().Op("*").Add(g.expr(goType(s)))).
			BlockFunc(func(b *jen.Group) { g.decode(b, dst, s) })
	})
}

// stores reports whether decoding s touches its variable. Only an empty struct's does not.
func stores(s *ir.Schema) bool {
	if s.Ref != nil || s.Go.Kind != ir.GoStruct || s.Go.Pointers > 0 || s.Go.Wrapper != "" || hooked(s) || s.Go.Hosts != nil {
		return true
	}
	for _, p := range s.Properties {
		if p.Field != nil {
			return true
		}
	}
	return s.AdditionalProperties != nil && !s.Closed()
}

func hooked(s *ir.Schema) bool {
	return s.Ref == nil && (s.Go.Validate || s.Go.ValidateVia != nil) || s.Go.Checks != nil
}

// decode writes the statements that read a value of s into dst, which is zero.
func (g *generator) decode(b *jen.Group, dst place, s *ir.Schema) {
	if s.Go.Wrapper == nullableField {
		b.Add(dst.field("Present").value()).Op("=").True()
	}
	// As in encoding/json, null leaves a pointer nil even if what it points to could hold null.
	if s.Nullable || s.Go.Pointers > 0 && !s.Target().Constrains() {
		b.If(jen.Op("!").Add(g.scan("Null"))).BlockFunc(g.block(func(b *jen.Group) { g.decodeIndirect(b, dst, s) }))
		return
	}
	g.decodeIndirect(b, dst, s)
}

// decodeIndirect goes through the pointers and the wrapper around a value.
func (g *generator) decodeIndirect(b *jen.Group, dst place, s *ir.Schema) {
	for n := s.Go.Pointers; n > 0; n-- {
		switch {
		case n > 1 || s.Go.Wrapper != "" || s.Go.Type == "":
			b.Add(g.support("New", dst.addr()))
		case oneExpression(s):
			value := g.converted(g.scalar(b, s), s)
			b.Add(dst.value()).Op("=").New(value)
			return
		default:
			b.Add(dst.value()).Op("=").New(g.expr(s.Go.Type))
		}
		dst = dst.target()
	}
	if s.Go.Wrapper != "" {
		b.Add(dst.field("Valid").value()).Op("=").True()
		dst = dst.field(s.Go.Wrapper)
	}
	g.decodeHeld(b, dst, s)
}

// decodeHeld reads the value itself, and then makes the checks that need all of it.
func (g *generator) decodeHeld(b *jen.Group, dst place, s *ir.Schema) {
	rest, among := leftover(s), otherValues(s)
	unique := s.UniqueItems && s.Ref == nil && s.Types == ir.Array
	var start jen.Code
	if rest != nil || among != nil || unique || s.Ref == nil && s.Go.Kind == ir.GoJSON {
		start = jen.Id(g.local("start"))
		b.Add(start).Op(":=").Add(g.scan("Pos"))
	}
	g.decodeKind(b, dst, s)
	if unique {
		b.Add(g.scan("Unique", start))
	}
	if among != nil {
		b.Add(g.scan("Among", append([]jen.Code{start}, literals(among)...)...))
	}
	if rest != nil {
		schema := g.table("generatedRules", ir.JSON(g.input.writer.Root(rest)), func() jen.Code { return g.schemaLiteral(&g.input, rest) })
		b.Add(g.scan("Conform", start, jen.Id("&"+schema)))
	}
	if s.Ref == nil && s.Go.Kind == ir.GoJSON {
		b.Add(g.scan("Unmarshal", start, g.throughCodec(dst, s)))
	}
	for _, check := range s.Go.Checks {
		args := []jen.Code{dst.addr()}
		for _, arg := range check.Args {
			args = append(args, g.expr(arg))
		}
		b.Add(g.scan("Hook", jen.Func().Params().Error().Block(jen.Return(g.expr(check.Func).Call(args...)))))
	}
	if s.Ref == nil && s.Go.Validate {
		b.Add(g.scan("Hook", dst.field("Validate").value()))
	}
	for _, via := range s.Go.ValidateVia {
		if method, present := g.presence(dst, &ir.Field{Via: via, Name: "Validate"}); present == nil {
			b.Add(g.scan("Hook", method.value()))
		} else {
			b.If(present).Block(g.scan("Hook", method.value()))
		}
	}
}

func (g *generator) decodeKind(b *jen.Group, dst place, s *ir.Schema) {
	switch kind := s.Go.Kind; {
	case s.Never:
		b.Add(g.scan("Refuse"))
		b.Id("_").Op("=").Add(dst.addr())
	case s.Ref != nil:
		g.decodeRef(b, dst, s.Ref)
	case s.Go.Inner != nil:
		inner := jen.Func().Params().BlockFunc(g.block(func(b *jen.Group) { g.decode(b, dst, s.Go.Inner) }))
		b.Add(g.scan("Quoted", g.text(s), jen.Lit(s.Go.Inner.Summary()), inner))
	case kind == ir.GoObject:
		b.Add(g.support("Object", jen.Id(g.scanner), dst.addr(), literal(s.Class())))
	case kind == ir.GoStruct:
		g.decodeStruct(b, dst, s)
	case kind == ir.GoUnion:
		g.decodeUnion(b, dst, s)
	case kind == ir.GoSlice:
		g.decodeSlice(b, dst, s)
	case kind == ir.GoArray:
		g.decodeArray(b, dst, s)
	case kind == ir.GoMap:
		g.decodeMap(b, dst, s)
	default:
		g.decodeScalar(b, dst, s)
	}
}

func (g *generator) decodeRef(b *jen.Group, dst place, d *ir.Def) {
	if d.Schema.Go.Type != "" {
		b.Id(g.defDecoder(d)).Call(jen.Id(g.scanner), dst.addr())
		return
	}
	g.inline(d, func() { g.decode(b, dst, d.Schema) })
}

// inline writes the code for a type in place, because no function can name the type.
func (g *generator) inline(d *ir.Def, write func()) {
	if g.inlining[d] {
		g.problem(d.Pos, d.Name+" refers to itself, and this package cannot name it", "export the type, or hide the field or declare its schema in the override file")
		return
	}
	g.inlining[d] = true
	write()
	g.inlining[d] = false
}

// leftover returns the part of s that its decoder hands to the general
// validator, or nil if the decoder checks everything.
func leftover(s *ir.Schema) *ir.Schema {
	rest := &ir.Schema{AllOf: s.AllOf, AnyOf: s.AnyOf, OneOf: s.OneOf, Rare: s.Rare}
	switch kind := s.Go.Kind; {
	case s.Never:
		return nil
	case s.Ref != nil:
		rest = new(*s)
		rest.Ref, rest.Nullable = nil, false
	case opaque(s):
		rest = new(*s)
	case kind == ir.GoUnion:
		rest.AnyOf, rest.OneOf = nil, nil
	case kind == ir.GoStruct:
		rest.AlsoRequired, rest.PropertyNames = s.AlsoRequired, s.PropertyNames
		rest.MinProperties, rest.MaxProperties = s.MinProperties, s.MaxProperties
	case kind == ir.GoMap:
		rest.AlsoRequired = s.AlsoRequired
	}
	if !rest.Constrains() {
		return nil
	}
	if alone := *rest; len(rest.AllOf) == 1 {
		if alone.AllOf = nil; !alone.Constrains() {
			return rest.AllOf[0]
		}
	}
	return rest
}

// opaque reports whether the Go type says nothing about s, and s is more than a scalar.
func opaque(s *ir.Schema) bool {
	switch s.Go.Kind {
	case ir.GoAny, ir.GoRaw, ir.GoJSON:
		return s.Types == 0 || s.Types&(ir.ObjectType|ir.Array) != 0 || len(s.Types.Names()) > 1
	}
	return false
}

// otherValues returns an enum that reading a string or an integer does not check.
func otherValues(s *ir.Schema) []string {
	if s.Values() == nil || s.Ref != nil || opaque(s) || s.Types == ir.String || intValues(s) != nil {
		return nil
	}
	texts := []string{}
	for _, v := range s.Values() {
		texts = append(texts, ir.Canonical(v))
	}
	return texts
}
