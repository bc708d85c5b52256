package emit

import (
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/validate"
)

// A reading is an expression that reads a value, and the Go type that it has.
type reading struct {
	code jen.Code
	typ  ir.TypeExpr
}

// oneExpression reports whether an expression, after statements that do not
// move the scanner, reads and checks all of s.
func oneExpression(s *ir.Schema) bool {
	switch s.Go.Kind {
	case ir.GoBool, ir.GoInt, ir.GoUint, ir.GoFloat, ir.GoString, ir.GoNumber, ir.GoTime, ir.GoDuration:
		return s.Ref == nil && !s.Never && s.Go.Inner == nil && !hooked(s) && leftover(s) == nil && otherValues(s) == nil
	}
	return false
}

func (g *generator) decodeScalar(b *jen.Group, dst place, s *ir.Schema) {
	switch s.Go.Kind {
	case ir.GoBytes:
		b.Add(g.support("SetBytes", jen.Id(g.scanner), dst.addr(), g.text(s)))
		return
	case ir.GoText:
		b.Add(g.scan("UnmarshalText", dst.addr(), g.text(s)))
		return
	case ir.GoJSON:
		g.checkScalar(b, s, true)
		return
	case ir.GoAny, ir.GoRaw:
		g.checkScalar(b, s, false)
	}
	value := g.scalar(b, s)
	setter := map[ir.Types]string{ir.Boolean: "SetBool", ir.String: "SetText", ir.Integer: "SetNumber", ir.Number: "SetNumber"}[s.Types]
	if s.Go.Type == "" && s.Go.Kind <= ir.GoString {
		b.Add(g.support(setter, dst.addr(), value.code))
		return
	}
	b.Add(dst.value()).Op("=").Add(g.converted(value, s))
}

// checkScalar checks the next value without storing it. It moves past the value if consume.
func (g *generator) checkScalar(b *jen.Group, s *ir.Schema, consume bool) {
	var check jen.Code
	switch {
	case opaque(s):
		if consume {
			b.Add(g.scan("Skip"))
		}
		return
	case s.Types == ir.String:
		check = g.text(s)
	case s.Types == ir.Boolean:
		check = g.scan("Bool")
	case s.Types == ir.Null:
		check = g.scan("Check", g.scan("Null"))
	default:
		g.inRange(b, s, s.Types == ir.Integer)
		check = g.scan("Number")
	}
	if !consume {
		check = g.scan("Peek", jen.Func().Params().Block(check))
	}
	b.Add(check)
}

func (g *generator) converted(value reading, s *ir.Schema) jen.Code {
	if s.Go.Type == "" || s.Go.Type == value.typ || s.Go.Kind == ir.GoAny {
		return value.code
	}
	return g.expr(s.Go.Type).Call(value.code)
}

// scalar returns the expression that reads s. It may first add checks to b.
func (g *generator) scalar(b *jen.Group, s *ir.Schema) reading {
	switch s.Go.Kind {
	case ir.GoBool:
		return reading{g.scan("Bool"), "bool"}
	case ir.GoInt, ir.GoUint:
		return g.integer(b, s)
	case ir.GoFloat:
		return g.float(b, s)
	case ir.GoNumber:
		g.inRange(b, s, s.Types == ir.Integer)
		return reading{g.scan("Number"), numberType}
	case ir.GoTime:
		return reading{g.scan("Time", g.text(s)), ir.Named("time", "Time")}
	case ir.GoDuration:
		return reading{g.scan("Duration", g.text(s)), ir.Named("time", "Duration")}
	case ir.GoAny:
		return reading{g.scan("Any"), "any"}
	case ir.GoRaw:
		return reading{g.scan("Raw"), ir.Named("encoding/json", "RawMessage")}
	}
	return reading{g.text(s), "string"}
}

// text returns the expression that reads a string and checks it against s.
func (g *generator) text(s *ir.Schema) jen.Code {
	code := g.scan("Text")
	if s.MinLength != nil || s.MaxLength != nil {
		code = g.scan("Length", append([]jen.Code{code}, bounds(s.MinLength, s.MaxLength)...)...)
	}
	// Decoding base64 and parsing a time make these checks anyway.
	ownPattern, ownFormat := s.Go.Kind.Spelling()
	if s.Pattern != "" && (s.Go.Kind != ir.GoBytes || s.Pattern != ownPattern) {
		pattern := g.table("generatedPattern", s.Pattern, func() jen.Code {
			return g.qual(validatePath, "Pattern").Values(keyed("Source", literal(s.Pattern)))
		})
		code = g.scan("Match", code, jen.Id("&"+pattern))
	}
	if s.Format != "" && s.Format != ownFormat && validate.Asserts(s.Format) {
		code = g.scan("Format", code, literal(s.Format))
	}
	if s.Values() == nil {
		return code
	}
	var values []string
	for _, v := range s.Values() {
		if text, ok := v.(string); ok {
			values = append(values, text)
		}
	}
	const few = 8
	if len(values) <= few {
		return g.scan("Enum", append([]jen.Code{code}, literals(values)...)...)
	}
	slices.Sort(values)
	return g.scan("Listed", code, jen.Id(g.table("generatedEnum", strings.Join(values, "\xff"), func() jen.Code {
		return jen.Index().String().CustomFunc(lines, func(b *jen.Group) {
			for row := range slices.Chunk(values, few) {
				b.List(literals(row)...)
			}
		})
	})))
}

// bounds spells the least and most of a count, where -1 is no most.
func bounds(least, most *int) []jen.Code {
	codes := []jen.Code{jen.Lit(0), jen.Lit(-1)}
	for i, bound := range []*int{least, most} {
		if bound != nil {
			codes[i] = jen.Lit(*bound)
		}
	}
	return codes
}
