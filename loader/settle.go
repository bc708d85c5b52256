package loader

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

// settleObjects takes members and agentic functions back out of the package's
// tools, leaves out the members that cannot cross, and drops the classes that
// nothing reaches any more.
func (b *builder) settleObjects() {
	views := map[side]*ir.View{input: ir.InputView(), output: ir.OutputView()}
	flaw := func(s *ir.Schema, sides side) *ir.Diagnostic {
		for sub := range ir.Walk(views[sides].Of(s)) {
			if sub.Flaw != nil && b.sides[sub.Flaw]&sides != 0 {
				return sub.Flaw
			}
		}
		return nil
	}
	unnameable := func(t *ir.Tool) *ir.Diagnostic {
		if t.Func.Signature != "" {
			return nil
		}
		return &ir.Diagnostic{Message: fmt.Sprintf("it has a type that package %s cannot name", b.pkg.Name())}
	}
	b.out.Tools = slices.DeleteFunc(b.out.Tools, func(t *ir.Tool) bool {
		a, c := b.objects.functionOf[t.Func], b.objects.memberOf[t.Func]
		switch {
		case a != nil:
			if d := cmp.Or(flaw(t.Args, output), flaw(t.Result, input), unnameable(t)); d != nil {
				b.errorf(t.Pos, d.Fix, "%s: %s", goName(t), d.Message)
			}
			a.Functions = append(a.Functions, t)
		case c != nil:
			if n := len(t.Func.Params); t.Func.Variadic && n == len(t.Args.Properties) && flaw(t.Args.Properties[n-1].Schema, input) != nil {
				// The method works without its options.
				t.Args.Properties, t.Func.Params, t.Func.Variadic = t.Args.Properties[:n-1], t.Func.Params[:n-1], false
			}
			if d := cmp.Or(flaw(t.Args, input), flaw(t.Result, output), unnameable(t)); d != nil {
				c.Skipped = append(c.Skipped, ir.Skipped{Name: t.Func.Name, Reason: d.Message})
			} else {
				addMember(c, t)
			}
		}
		return a != nil || c != nil
	})
	b.pruneClasses()
	b.checkConstructors()
}

func addMember(c *ir.Class, t *ir.Tool) {
	if len(t.Func.Results) > 1 {
		var fields []string
		var items []*ir.Schema
		for _, p := range t.Result.Properties {
			fields, items = append(fields, p.Field.Name), append(items, p.Schema)
		}
		t.Result = list(fields, items)
	}
	if t.Func.Receiver == "" {
		t.Name, c.New = c.Name, t
		return
	}
	t.Name = c.Name + "." + strings.TrimPrefix(t.Name, c.Name+".") // an override may have renamed it
	if slices.ContainsFunc(c.Members, func(other *ir.Tool) bool { return other.Name == t.Name }) {
		c.Skipped = append(c.Skipped, ir.Skipped{Name: t.Func.Name, Reason: "another member is " + t.Name + " too"})
		return
	}
	c.Members = append(c.Members, t)
}

func (b *builder) pruneClasses() {
	byName := map[string]*ir.Class{}
	var queue []*ir.Class
	for _, c := range b.out.Classes {
		if byName[c.Name] = c; c.Root {
			queue = append(queue, c)
		}
	}
	reach := func(tools []*ir.Tool) {
		for _, name := range ir.ClassesIn(tools...) {
			if !slices.Contains(queue, byName[name]) {
				queue = append(queue, byName[name])
			}
		}
	}
	for _, a := range b.out.Agentic {
		reach(a.Functions)
	}
	for i := 0; i < len(queue); i++ {
		c := queue[i]
		// An include list leaves many services of a client with nothing to offer.
		c.Members = slices.DeleteFunc(c.Members, func(t *ir.Tool) bool {
			held := byName[t.Result.Class()]
			return t.Attribute && t.Bulk && held != nil && held.Members == nil
		})
		reach(c.Tools())
	}
	b.out.Classes = slices.DeleteFunc(b.out.Classes, func(c *ir.Class) bool { return !slices.Contains(queue, c) })
	for _, c := range b.out.Classes {
		if c.Skipped != nil && c.Root {
			b.diagnostics = append(b.diagnostics, ir.Diagnostic{
				Pos: b.out.Source.Declared[c.Name], Warning: true,
				Message: fmt.Sprintf("%s.%s cannot cross to a model: %s", c.Name, c.Skipped[0].Name, c.Skipped[0].Reason),
				Fix:     "ignore or exclude it; " + ir.ManifestFile + " lists every member that was skipped",
			})
		}
	}
}

func (b *builder) checkConstructors() {
	for name, pos := range b.out.Source.Declared {
		used := func(c *ir.Class) bool {
			return c.New != nil && c.New.Func.Name == name || slices.ContainsFunc(c.Skipped, func(s ir.Skipped) bool { return s.Name == name })
		}
		if b.decl(b.pkg.Scope().Lookup(name)).has("constructor") && !slices.ContainsFunc(b.out.Classes, used) {
			b.errorf(pos, "return a pointer to a struct that is an object, and mark one function for each", "%s constructs no object", name)
		}
	}
}
