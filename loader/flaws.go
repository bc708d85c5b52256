package loader

import (
	"cmp"
	"fmt"
	"go/types"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/agentica-go/agentica/internal/override"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/validate"
)

// A side is a set of the directions in which a value travels.
type side uint8

const (
	input side = 1 << iota
	output
	bothSides = input | output
)

const typeError = "its type does not compile"

// flaw records why s is no true description on those sides, and returns s.
func (b *builder) flaw(s *ir.Schema, sides side, fix, format string, args ...any) *ir.Schema {
	s.Flaw = &ir.Diagnostic{Message: fmt.Sprintf(format, args...), Fix: fix}
	b.sides[s.Flaw] = sides
	return s
}

// near spells a second position within a diagnostic.
func (b *builder) near(pos ir.Pos) string {
	return filepath.Base(filepath.Dir(pos.File)) + "/" + filepath.Base(pos.File) + ":" + strconv.Itoa(pos.Line)
}

// A use is the nearest declaration on the way to a schema.
type use struct {
	pos         ir.Pos
	owner, name string
}

// A reporter follows one side of the tools to the flaws that they reach.
type reporter struct {
	*builder
	side side
	seen map[*ir.Schema]bool
	tool string
}

func (b *builder) reportFlaws() {
	in, out := &reporter{b, input, map[*ir.Schema]bool{}, ""}, &reporter{b, output, map[*ir.Schema]bool{}, ""}
	for _, t := range b.out.Tools {
		in.tool, out.tool = goName(t), goName(t)
		before := len(b.diagnostics)
		in.visit(t.Args, use{t.Pos, goName(t), goName(t)})
		out.visit(t.Result, use{t.Pos, goName(t), "the result of " + goName(t)})
		if t.Func.Signature == "" && b.diagnostics[before:].Err() == nil && !slices.ContainsFunc(b.diagnostics, func(d ir.Diagnostic) bool { return d.Pos == t.Pos }) {
			b.errorf(t.Pos, cmp.Or(b.typeErrorNear(t.Pos), "call it from a function of your own"),
				"the signature of %s has a type that package %s cannot name", goName(t), b.pkg.Name())
		}
	}
	for _, t := range b.out.Types {
		at := use{b.out.Source.Declared[t.Name], t.Name, t.Name}
		in.visit(t.Schema, at)
		out.visit(t.Schema, at)
	}
	b.eachSchema(func(s *ir.Schema) { s.Flaw = nil })
}

func (r *reporter) visit(s *ir.Schema, at use) {
	if s == nil {
		return
	}
	// A flaw is reported at each use, and nothing behind it is.
	if s.Flaw != nil && r.sides[s.Flaw]&r.side != 0 {
		r.report(*s.Flaw, at)
		return
	}
	if s.Ref != nil {
		r.visit(s.Ref.Schema, use{at.pos, s.Ref.Name, at.name})
	}
	if r.side == input && s.Default != nil && s.Go != nil {
		r.checkDefault(s, at)
	}
	if r.seen[s] {
		return
	}
	r.seen[s] = true
	r.checkShape(s, at)
	for _, p := range s.Properties {
		target := p.Schema.Target()
		if p.Host != "" || r.side == input && (p.Schema.ReadOnly || target.ReadOnly) || r.side == output && (p.Schema.WriteOnly || target.WriteOnly) {
			continue
		}
		inner := at
		if p.Field != nil {
			name := at.owner + "." + p.Field.Name
			if s.Go.Type == "" && at.owner == r.tool { // a parameter's field is named by us
				name = at.owner + "(" + p.Name + ")"
			}
			inner = use{p.Pos, name, name}
		}
		r.visit(p.Schema, inner)
	}
	for _, sub := range append([]*ir.Schema{s.Items, s.PropertyNames, s.AdditionalProperties}, s.OneOf...) {
		r.visit(sub, at)
	}
}

// checkShape reports what overrides have left that generated code cannot follow.
func (r *reporter) checkShape(s *ir.Schema, at use) {
	switch {
	case s.Go == nil:
	case s.Go.Kind == ir.GoUnion:
		if key, _ := ir.Discriminator(s.OneOf); key == "" {
			r.report(ir.Diagnostic{Message: "no key tells its variants apart", Fix: "leave that key as it is, or override it alike in each variant"}, at)
		}
	case s.Go.Kind == ir.GoMap && s.PropertyNames.Flaw == nil && s.PropertyNames.Go.Kind == ir.GoJSON:
		r.report(ir.Diagnostic{Message: "the declared schema of its key is not a string's", Fix: "use constrain in the place of schema"}, at)
	}
}

func (r *reporter) report(d ir.Diagnostic, at use) {
	if d.Message == typeError {
		d.Fix = r.typeErrorNear(at.pos)
	}
	d.Pos, d.Message = at.pos, at.name+": "+d.Message
	if !slices.Contains(r.diagnostics, d) {
		r.diagnostics = append(r.diagnostics, d)
	}
}

// typeErrorNear returns the type checker's complaint that most likely explains a broken declaration.
func (b *builder) typeErrorNear(pos ir.Pos) string {
	rank := func(e types.Error) int {
		switch at := b.pos(e.Pos); {
		case at.File == pos.File && at.Line == pos.Line:
			return 0
		case at.File == pos.File:
			return 1
		}
		return 2
	}
	var errs []types.Error
	for _, pkg := range b.packages {
		if pkg.Dir == filepath.Dir(pos.File) {
			// Hiding function bodies leaves imports unused and returns missing.
			errs = slices.DeleteFunc(slices.Clone(pkg.TypeErrors), func(e types.Error) bool { return e.Soft || e.Msg == "missing return" })
		}
	}
	if len(errs) == 0 {
		return ""
	}
	e := slices.MinFunc(errs, func(a, b types.Error) int { return rank(a) - rank(b) })
	return "mend " + b.near(b.pos(e.Pos)) + ": " + e.Msg
}

func (r *reporter) checkDefault(s *ir.Schema, at use) {
	s = override.Inline(s)
	s.Go.Quoted = false
	text := ir.JSON(s.Default.Value)
	if _, err := validate.NewSchema(ir.InputView().Of(s)).Check(text, validate.Options{Exact: true}); err != nil {
		r.report(ir.Diagnostic{Message: "the default " + text + " is not valid: " + strings.ReplaceAll(err.Error(), "\n", "; "), Fix: "correct the default or the constraints"}, at)
	}
}
