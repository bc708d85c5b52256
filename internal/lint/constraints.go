package lint

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp/syntax"
	"slices"

	"github.com/agentica-go/agentica/internal/finding"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/validate"
)

// constraints reports the values that no call can send, and defaults that would be refused.
func (l *linter) constraints(s subject) {
	walk(s, func(at site, schema *ir.Schema) {
		if !schema.Constrains() || schema.IsRef() && schema.Default == nil {
			return
		}
		fix := at.edit("correct its tags", "schema")
		switch v := l.solver.verdict(schema); {
		case v.impossible != "":
			l.report(at, unsatisfiable, finding.Error, fix, "no value fits %s: %s", at.subject(), v.impossible)
		case v.refused != nil:
			l.report(at, unsatisfiable, finding.Warning, fix, "%s lists %s, which its other constraints refuse", at.subject(), finding.List(v.refused))
		case v.badDefault:
			l.report(at, badDefault, finding.Warning, fix, "%s has the default %s, and would refuse it", at.subject(), ir.JSON(schema.Default.Value))
		}
	})
}

// A solver proves that schemas accept nothing. Where it has no proof, it is silent.
type solver struct {
	verdicts map[*ir.Schema]verdict
	accepted map[[2]string]bool // by schema and value, since documents repeat theirs
}

type verdict struct {
	impossible string
	refused    []string // listed values that are not valid
	badDefault bool
}

func newSolver() *solver { return &solver{map[*ir.Schema]verdict{}, map[[2]string]bool{}} }

func (x *solver) verdict(s *ir.Schema) verdict {
	v, ok := x.verdicts[s]
	if ok {
		return v
	}
	if !s.IsRef() && !s.Never {
		v.impossible = contradiction(s)
		if v.refused = x.refusedValues(s); v.impossible == "" && v.refused != nil && len(v.refused) == len(s.Values()) {
			v.impossible = "its other constraints refuse " + finding.List(v.refused)
		}
	}
	// Documents write a default of null to say that there is none.
	v.badDefault = s.Default != nil && s.Default.Value != nil && !x.accepts(s, s.Default.Value)
	x.verdicts[s] = v
	return v
}

func (x *solver) refusedValues(s *ir.Schema) (refused []string) {
	rest := *s
	rest.Enum, rest.Const, rest.Types = nil, nil, 0
	further := rest.Constrains()
	for _, v := range s.Values() {
		if v != nil && (!s.Types.Allows(ir.TypeOf(v)) || further && !x.accepts(&rest, v)) {
			refused = append(refused, ir.JSON(v))
		}
	}
	return refused
}

// accepts is also true where the schema cannot be used.
func (x *solver) accepts(s *ir.Schema, v any) bool {
	bare := *s
	bare.Description, bare.Title = "", ""
	key := [2]string{ir.JSON(bare.Value()), ir.JSON(v)}
	ok, known := x.accepted[key]
	if !known {
		_, err := validate.NewSchema(s).Check(key[1], validate.Options{Exact: true})
		_, refused := errors.AsType[*validate.Feedback](err)
		ok = !refused
		x.accepted[key] = ok
	}
	return ok
}

// conjuncts lists the schemas that a value of s must satisfy.
func conjuncts(s *ir.Schema, all []*ir.Schema) []*ir.Schema {
	if slices.Contains(all, s) {
		return all
	}
	all = append(all, s)
	if s.Ref != nil {
		all = conjuncts(s.Ref.Schema, all)
	}
	for _, part := range s.AllOf {
		all = conjuncts(part, all)
	}
	return all
}

// contradiction says why s accepts nothing but perhaps null, or returns "".
// A fault inside a property is that property's.
func contradiction(s *ir.Schema) string {
	if values := s.Values(); values != nil && len(values) == 0 {
		return "it lists no values"
	}
	if s.Not != nil && !s.Not.Constrains() {
		return "its `not` excludes everything"
	}
	all := conjuncts(s, nil)
	typed := slices.ContainsFunc(all, func(part *ir.Schema) bool { return part.Types != 0 })
	reason := ""
	for t := ir.ObjectType; t <= ir.Null; t <<= 1 {
		if slices.ContainsFunc(all, func(part *ir.Schema) bool { return !part.Types.Allows(t) }) {
			continue
		}
		// Where no type is stated, keywords are meant for the one that they apply to.
		why := contradictionFor(t, all)
		if why == "" && typed {
			return twins(s.OneOf)
		}
		if t != ir.Integer || typed {
			reason = cmp.Or(reason, why)
		}
	}
	if reason == "" && typed {
		return "the parts of its `allOf` have no type in common"
	}
	return cmp.Or(reason, twins(s.OneOf))
}

// twins finds a oneOf whose variants are all the same.
func twins(variants []*ir.Schema) string {
	if len(variants) < 2 {
		return ""
	}
	bare := &ir.Rewriter{Change: func(s *ir.Schema) { s.Title, s.Description, s.Default, s.Extra = "", "", nil, nil }}
	counts := map[string]int{}
	for _, v := range variants {
		if v.Target().Types != variants[0].Target().Types || len(v.Target().Properties) != len(variants[0].Target().Properties) {
			return ""
		}
	}
	for _, v := range variants {
		counts[ir.Canonical(bare.Rewrite(v).Value())]++
	}
	if len(counts) > 1 {
		return ""
	}
	return "the variants of its `oneOf` are the same, so no value matches just one"
}

func contradictionFor(t ir.Types, all []*ir.Schema) string {
	switch t {
	case ir.Integer, ir.Number:
		return numbers(all, t == ir.Integer)
	case ir.String:
		return texts(all)
	case ir.Array:
		return arrays(all)
	case ir.ObjectType:
		return objects(all)
	}
	return ""
}

// A span is the sizes that some schemas allow.
type span struct{ least, most int }

const unbounded = 1 << 31

func spanOf(all []*ir.Schema, limits func(*ir.Schema) (least, most *int)) span {
	s := span{0, unbounded}
	for _, part := range all {
		least, most := limits(part)
		s = span{max(s.least, *cmp.Or(least, &s.least)), min(s.most, *cmp.Or(most, &s.most))}
	}
	return s
}

func (s span) contradiction(suffix string) string {
	if s.least <= s.most {
		return ""
	}
	return fmt.Sprintf("min%s %d is above max%[1]s %[3]d", suffix, s.least, s.most)
}

func texts(all []*ir.Schema) string {
	lengths := spanOf(all, func(s *ir.Schema) (_, _ *int) { return s.MinLength, s.MaxLength })
	if reason := lengths.contradiction("Length"); reason != "" || lengths.most == unbounded {
		return reason
	}
	for _, s := range all {
		if least := map[string]int{"uuid": 36, "date": 10, "date-time": 20, "time": 9, "ipv4": 7}[s.Format]; least > lengths.most {
			return fmt.Sprintf("a %s is longer than maxLength %d", s.Format, lengths.most)
		}
		if re, err := syntax.Parse(ir.TranslatePattern(s.Pattern), syntax.Perl); err == nil && shortest(re) > lengths.most {
			return fmt.Sprintf("a match of %s is longer than maxLength %d", s.Pattern, lengths.most)
		}
	}
	return ""
}

// shortest returns the fewest characters that re matches.
func shortest(re *syntax.Regexp) int {
	var lengths []int
	sum := 0
	for _, sub := range re.Sub {
		lengths = append(lengths, shortest(sub))
		sum += lengths[len(lengths)-1]
	}
	switch re.Op {
	case syntax.OpLiteral:
		return len(re.Rune)
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return 1
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return sum
	case syntax.OpRepeat:
		return re.Min * sum
	case syntax.OpAlternate:
		return slices.Min(lengths)
	}
	return 0
}

func numbers(all []*ir.Schema, whole bool) string {
	type bound struct {
		keyword string
		number  json.Number
		open    bool
	}
	var lows, highs []bound
	var steps []json.Number
	for _, s := range all {
		lows = append(lows, bound{"minimum", s.Minimum, false}, bound{"exclusiveMinimum", s.ExclusiveMinimum, true})
		highs = append(highs, bound{"maximum", s.Maximum, false}, bound{"exclusiveMaximum", s.ExclusiveMaximum, true})
		steps = append(steps, s.MultipleOf)
	}
	if whole {
		steps = append(steps, "1")
	}
	for _, low := range lows {
		for _, high := range highs {
			if low.number == "" || high.number == "" {
				continue
			}
			if order := ir.CompareNumbers(low.number, high.number); order > 0 || order == 0 && (low.open || high.open) {
				return fmt.Sprintf("nothing is within %s %s and %s %s", low.keyword, low.number, high.keyword, high.number)
			}
			for _, step := range steps {
				from, to, unit := ir.ParseDecimal(string(low.number)).Rat(), ir.ParseDecimal(string(high.number)).Rat(), ir.ParseDecimal(string(step)).Rat()
				if from == nil || to == nil || unit == nil || unit.Sign() == 0 {
					continue
				}
				// first is the lowest multiple that the lower bound admits.
				q := new(big.Rat).Quo(from, unit)
				first := new(big.Rat).SetInt(new(big.Int).Div(q.Num(), q.Denom()))
				if first.Mul(first, unit); low.open || !q.IsInt() {
					first.Add(first, unit)
				}
				if order := first.Cmp(to); order > 0 || order == 0 && high.open {
					return fmt.Sprintf("no multiple of %s is within %s %s and %s %s", step, low.keyword, low.number, high.keyword, high.number)
				}
			}
		}
	}
	return ""
}

func arrays(all []*ir.Schema) string {
	items := spanOf(all, func(s *ir.Schema) (_, _ *int) { return s.MinItems, s.MaxItems })
	for _, s := range all {
		if s.Items == nil || s.Items.Nullable || s.Items.Target().Nullable {
			continue
		}
		item := s.Items.Target()
		choices := len(item.Values())
		if item.Types == ir.Boolean {
			choices = 2
		}
		if item.Never && items.least > len(s.PrefixItems) {
			return fmt.Sprintf("minItems is %d, and `items` allows %d", items.least, len(s.PrefixItems))
		}
		if s.UniqueItems && choices > 0 && items.least > choices+len(s.PrefixItems) {
			return fmt.Sprintf("minItems is %d, and there are only %d different items", items.least, choices)
		}
	}
	return items.contradiction("Items")
}

func objects(all []*ir.Schema) string {
	var required []string
	for _, s := range all {
		required = append(required, s.AlsoRequired...)
		for _, p := range s.Properties {
			if !p.Required {
				continue
			}
			if required = append(required, p.Name); endless(p.Schema, all[0], map[*ir.Schema]bool{}) {
				return fmt.Sprintf("`%s` is required and must hold another such value, without end", p.Name)
			}
		}
	}
	slices.Sort(required)
	required = slices.Compact(required)
	count := spanOf(all, func(s *ir.Schema) (_, _ *int) { return s.MinProperties, s.MaxProperties })
	for _, s := range all {
		closed := s.Closed() && s.PatternProperties == nil
		allowed := map[string]bool{}
		for _, p := range s.Properties {
			allowed[p.Name] = !p.Schema.Never || p.Schema.Nullable
		}
		for _, name := range required {
			if ok, listed := allowed[name]; !ok && (listed || closed) {
				return fmt.Sprintf("`%s` is required, and is not allowed", name)
			}
		}
		if closed && count.least > len(s.Properties) {
			return fmt.Sprintf("minProperties is %d, and it has only %d", count.least, len(s.Properties))
		}
	}
	if len(required) > count.most {
		return fmt.Sprintf("maxProperties is %d, and %d are required", count.most, len(required))
	}
	return count.contradiction("Properties")
}

// endless reports whether every value of s holds one of whole.
func endless(s, whole *ir.Schema, seen map[*ir.Schema]bool) bool {
	if s == nil || s.Nullable || seen[s] {
		return false
	}
	seen[s] = true
	switch {
	case s == whole:
		return s.Types == ir.ObjectType
	case s.Ref != nil:
		return endless(s.Ref.Schema, whole, seen)
	case s.Types == ir.Array:
		return s.MinItems != nil && *s.MinItems > len(s.PrefixItems) && endless(s.Items, whole, seen)
	}
	return s.Types == ir.ObjectType && slices.ContainsFunc(s.Properties, func(p *ir.Property) bool { return p.Required && endless(p.Schema, whole, seen) })
}
