package diff

import (
	"cmp"
	"slices"

	"github.com/agentica-go/agentica/ir"
)

// classes compares the classes themselves. Their members are compared as tools.
func (c *comparison) classes() {
	for _, class := range c.after.Classes {
		i := slices.IndexFunc(c.before.Classes, func(old *ir.Class) bool { return old.Name == class.Name })
		if i < 0 {
			continue
		}
		old, at := c.before.Classes[i], &ir.Tool{Name: class.Name, Pos: class.Pos}
		if text := reworded("description", old.Description, class.Description); text != "" {
			c.report(at, Wording, "the class %s", text)
		}
		if old.Root && !class.Root {
			c.report(at, Breaking, "the class is now reached only through others")
		} else if class.Root && !old.Root {
			c.report(at, Widening, "the class can now be handed to a model directly")
		}
	}
}

// reach reports the classes that a tool hands to a model and did not before.
// They may be old ones, which a model with this tool alone could not reach.
func (c *comparison) reach(old, t *ir.Tool) {
	if c.after.Classes == nil {
		return
	}
	for _, class := range missing(returned(t), returned(cmp.Or(old, &ir.Tool{}))) {
		c.report(t, Widening, "the model now gets a `%s`, and can call its methods", class)
	}
}

func returned(t *ir.Tool) []string { return ir.ClassesIn(&ir.Tool{Result: t.Result}) }

// handles compares what two references to objects stand for.
func (n *node) handles(a, b *ir.Schema) {
	if was, now := a.Class(), b.Class(); was != now {
		n.note(here, Breaking, "was %s, and is now %s", handle(was), handle(now))
	} else if was == ir.IteratorClass {
		n.value(step{text: "[]"}, a.Items, b.Items, n.mode)
	}
}

func handle(class string) string {
	if class == "" {
		return "plain data"
	}
	return "a `" + class + "` object"
}

// functions lists what a model implements. It reads their arguments and writes
// their results, so the two change places.
func (v version) functions() (functions []*ir.Tool) {
	for _, a := range v.Agentic {
		for _, f := range a.Functions {
			functions = append(functions, &ir.Tool{
				Name: f.Name, Description: f.Description, Effect: ir.ReadOnly, Pos: f.Pos, Args: cmp.Or(f.Result, &ir.Schema{}), Result: f.Args,
			})
		}
	}
	return functions
}

func (c *comparison) agentic() {
	for _, a := range c.after.Agentic {
		i := slices.IndexFunc(c.before.Agentic, func(old *ir.Agentic) bool { return old.Name == a.Name })
		if i < 0 {
			continue
		}
		was, now, at := *c.before.Agentic[i], *a, &ir.Tool{Name: a.Name}
		if text := reworded("description", was.Description, now.Description); text != "" {
			c.report(at, Wording, "the interface %s", text)
		}
		if was.Description = now.Description; differences(was, now) != "" {
			c.report(at, Breaking, "the interface runs differently: %s", differences(was, now))
		}
	}
	c.tools(c.before.functions(), c.after.functions(), function)
}
