package emit

import (
	"encoding/json"
	"math"
	"math/big"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/agentica-go/agentica/ir"
)

var numberType = ir.Named("encoding/json", "Number")

func (g *generator) integer(b *jen.Group, s *ir.Schema) reading {
	if s.MultipleOf != "" {
		g.inRange(b, &ir.Schema{MultipleOf: s.MultipleOf}, false)
	}
	limits := ir.Builtin(s.Go.Kind, s.Go.Bits, "")
	limits.ExclusiveMinimum, limits.ExclusiveMaximum = s.ExclusiveMinimum, s.ExclusiveMaximum
	least, most := intRange(limits, s)
	if least.Cmp(most) > 0 {
		least, most = big.NewInt(1), big.NewInt(0)
	}
	value := reading{g.scan("Int", g.intLiteral(least), g.intLiteral(most)), "int64"}
	switch values := intValues(s); {
	case !most.IsInt64():
		value = reading{g.scan("Uint", g.intLiteral(least), g.intLiteral(most)), "uint64"}
		if values != nil {
			value.code = g.scan("Int", g.intLiteral(least), g.intLiteral(big.NewInt(math.MaxInt64)))
		}
	case least.Int64() == math.MinInt64 && most.Int64() == math.MaxInt64:
		value.code = g.scan("Int64")
	}
	if values := intValues(s); values != nil {
		return reading{g.scan("IntEnum", append([]jen.Code{value.code}, values...)...), "int64"}
	}
	if s.Go.Type == "int" && (least.BitLen() > 31 || most.BitLen() > 31) {
		return reading{g.scan("Fit", value.code), "int"}
	}
	return value
}

// intValues spells an integer's enum, if an int64 holds each value.
func intValues(s *ir.Schema) []jen.Code {
	if s.Go.Kind != ir.GoInt && s.Go.Kind != ir.GoUint {
		return nil
	}
	var codes []jen.Code
	for _, v := range s.Values() {
		text := ir.Canonical(v)
		if _, err := strconv.ParseInt(text, 10, 64); err != nil {
			return nil
		}
		codes = append(codes, jen.Op(text))
	}
	return codes
}

// intRange returns the least and the most integer that all the schemas allow.
// Either is nil if nothing bounds it.
func intRange(schemas ...*ir.Schema) (least, most *big.Int) {
	tighten := func(bound **big.Int, n json.Number, sign int64, exclusive bool) {
		switch { // nothing beyond 1e30 matters here, and a huge exponent would be slow
		case n == "":
			return
		case ir.CompareNumbers(n, "1e30") > 0:
			n = "1e30"
		case ir.CompareNumbers(n, "-1e30") < 0:
			n = "-1e30"
		}
		r, ok := new(big.Rat).SetString(string(n))
		if !ok {
			return
		}
		// Mirror a lower bound, so that both kinds round down.
		r.Mul(r, big.NewRat(sign, 1))
		whole := new(big.Int).Div(r.Num(), r.Denom())
		if exclusive && r.IsInt() {
			whole.Sub(whole, big.NewInt(1))
		}
		if whole.Mul(whole, big.NewInt(sign)); *bound == nil || whole.Cmp(*bound) == int(-sign) {
			*bound = whole
		}
	}
	for _, s := range schemas {
		tighten(&least, s.Minimum, -1, false)
		tighten(&least, s.ExclusiveMinimum, -1, true)
		tighten(&most, s.Maximum, 1, false)
		tighten(&most, s.ExclusiveMaximum, 1, true)
	}
	return least, most
}

var limitNames = map[string]string{
	"-9223372036854775808": "MinInt64", "9223372036854775807": "MaxInt64", "18446744073709551615": "MaxUint64",
	"-2147483648": "MinInt32", "2147483647": "MaxInt32", "4294967295": "MaxUint32",
}

func (g *generator) intLiteral(n *big.Int) jen.Code {
	if name, ok := limitNames[n.String()]; ok {
		return g.qual("math", name)
	}
	return jen.Op(n.String())
}

func (g *generator) float(b *jen.Group, s *ir.Schema) reading {
	if s.Go.Bits == 32 {
		g.inRange(b, s, s.Types == ir.Integer)
		return reading{g.scan("Float32"), "float32"}
	}
	least, leastOK := g.floatBound(s.Minimum, -1)
	most, mostOK := g.floatBound(s.Maximum, 1)
	if leastOK && mostOK && s.Minimum+s.Maximum != "" && s.ExclusiveMinimum+s.ExclusiveMaximum+s.MultipleOf == "" && s.Types != ir.Integer {
		return reading{g.scan("Float", least, most), "float64"}
	}
	g.inRange(b, s, s.Types == ir.Integer)
	return reading{g.scan("Float64"), "float64"}
}

// floatBound spells a bound as a float64, if that loses nothing of it.
func (g *generator) floatBound(n json.Number, sign int) (jen.Code, bool) {
	if n == "" {
		return g.qual("math", "Inf").Call(jen.Lit(sign)), true
	}
	f, err := n.Float64()
	return jen.Op(ir.Canonical(n)), err == nil && ir.CompareNumbers(n, json.Number(strconv.FormatFloat(f, 'e', -1, 64))) == 0
}

// inRange checks the next number exactly, if s has rules for it or it must be whole.
func (g *generator) inRange(b *jen.Group, s *ir.Schema, whole bool) {
	var rules []jen.Code
	for _, rule := range []struct {
		field string
		value json.Number
	}{{"Min", s.Minimum}, {"Max", s.Maximum}, {"Above", s.ExclusiveMinimum}, {"Below", s.ExclusiveMaximum}, {"MultipleOf", s.MultipleOf}} {
		if rule.value != "" {
			rules = append(rules, keyed(rule.field, jen.Lit(string(rule.value))))
		}
	}
	if whole {
		rules = append(rules, keyed("Whole", jen.True()))
	}
	if rules != nil {
		b.Add(g.scan("InRange", g.qual(validatePath, "Range").Values(rules...)))
	}
}
