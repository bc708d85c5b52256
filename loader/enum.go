package loader

import (
	"encoding/json"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/agentica-go/agentica/internal/names"
	"github.com/agentica-go/agentica/ir"
)

// enumerate lists t's constants in s, if they are the values of the type.
func (b *builder) enumerate(s *ir.Schema, t types.Type) {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || s.Types == ir.Boolean {
		return
	}
	d := b.decl(named.Obj())
	constants := b.values(named)
	forced := d.has("enum")
	switch {
	case d.args("enum") == "off":
		return
	case forced && len(constants) == 0:
		b.flaw(s, bothSides, "declare its values as exported constants, or remove the directive", "%s is marked as an enum but has no constants", b.spell(t))
		return
	case forced:
	case isDuration(d.expr):
		s.Description = "In nanoseconds."
		return
	case s.Types == ir.Number || !b.listsValues(constants):
		return
	}
	var lines []string
	seen := map[any]bool{}
	for _, c := range constants {
		v := jsonValue(c.Val())
		if seen[v] {
			continue
		}
		seen[v] = true
		s.Enum = append(s.Enum, v)
		meaning := strings.Join(strings.Fields(b.decl(c).doc), " ")
		if s.Types != ir.String && !strings.Contains(meaning, c.Name()) { // a bare number tells a model nothing
			meaning = strings.TrimSuffix(c.Name()+". "+meaning, ". ")
		}
		if meaning != "" {
			lines = append(lines, "- "+ir.JSON(v)+": "+meaning)
		}
	}
	s.Description, s.Minimum, s.Maximum = strings.Join(lines, "\n"), "", ""
}

// values returns the constants of t that stand for values. Unexported ones tend to be
// sentinels, so they count only if there are no others, and never from outside.
func (b *builder) values(t *types.Named) []*types.Const {
	all := slices.DeleteFunc(b.constantsOf(t.Obj()), func(c *types.Const) bool {
		return !b.visible(c) || c.Val().Kind() == constant.Unknown || b.decl(c).has("ignore")
	})
	if slices.ContainsFunc(all, (*types.Const).Exported) {
		return slices.DeleteFunc(all, func(c *types.Const) bool { return !c.Exported() })
	}
	return all
}

// constantsOf returns the constants that a type's package declares of it, in source order.
func (s *sources) constantsOf(t *types.TypeName) []*types.Const {
	byType := s.constants.get(t.Pkg(), func() map[types.Object][]*types.Const {
		byType := map[types.Object][]*types.Const{}
		for _, name := range t.Pkg().Scope().Names() {
			if c, ok := t.Pkg().Scope().Lookup(name).(*types.Const); ok {
				if named, ok := types.Unalias(c.Type()).(*types.Named); ok {
					byType[named.Obj()] = append(byType[named.Obj()], c)
				}
			}
		}
		return byType
	})
	return inSourceOrder(s, slices.Clone(byType[t]))
}

// listsValues tells a list of all values from constants that only name some: defaults, limits, flags and units.
func (b *builder) listsValues(constants []*types.Const) bool {
	values, plain := map[string]bool{}, map[string]bool{}
	powers := 0
	for _, c := range constants {
		if c.Val().Kind() != constant.String && computed(b.decl(c).expr) {
			return false
		}
		key := c.Val().ExactString()
		if first := strings.ToLower(names.Words(c.Name() + " x")[0]); first != "default" && first != "min" && first != "max" {
			plain[key] = true
		}
		if n, err := strconv.ParseUint(key, 10, 64); err == nil && n > 0 && n&(n-1) == 0 && !values[key] {
			powers++
		}
		values[key] = true
	}
	delete(values, "0")
	flags := powers >= 3 && powers == len(values)
	return len(plain) >= 2 && !flags
}

// computed reports whether a constant is made as flags, masks and units are.
func computed(value ast.Expr) bool {
	if value == nil {
		return false
	}
	for n := range ast.Preorder(value) {
		binary, ok := n.(*ast.BinaryExpr)
		switch {
		case !ok:
		case binary.Op == token.SHL, binary.Op == token.OR:
			return true
		case binary.Op == token.MUL && !strings.Contains(types.ExprString(binary), "iota"):
			return true
		}
	}
	return false
}

func isDuration(definition ast.Expr) bool {
	return definition != nil && types.ExprString(definition) == "time.Duration"
}

func jsonValue(v constant.Value) any {
	switch v.Kind() {
	case constant.String:
		return constant.StringVal(v)
	case constant.Int:
		return json.Number(v.ExactString())
	}
	f, _ := constant.Float64Val(v)
	bits := 64
	if float64(float32(f)) == f { // a float32's constant must read as it was written
		bits = 32
	}
	return json.Number(strconv.FormatFloat(f, 'g', -1, bits))
}
