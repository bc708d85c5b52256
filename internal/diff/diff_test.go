package diff_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/internal/diff"
	"github.com/agentica-go/agentica/internal/finding"
	"github.com/agentica-go/agentica/ir"
)

func lines(changes []finding.Finding) string {
	var texts []string
	for _, f := range changes {
		texts = append(texts, f.Kind+": "+f.Message)
	}
	return strings.Join(texts, "\n")
}

// The property tests show that no break is missed. These show that harmless changes are not taken for one.
func TestSchemas(t *testing.T) {
	const tree = `{"$defs":{"T":{"type":"object","properties":{"kids":{"type":"array","items":{"$ref":"#/$defs/T"}},"n":{"maximum":%d}}}},"$ref":"#/$defs/T"}`
	for _, c := range []struct{ side, before, after, want string }{
		{"input", `{"type":["string","null"]}`, `{"anyOf":[{"type":"null"},{"type":"string"}]}`, ""},
		{"input", `{"$ref":"#/$defs/A","$defs":{"A":{"enum":[1,"a"]}}}`, `{"enum":["a",1.0]}`, ""},
		{"input", `{"type":"integer","exclusiveMinimum":0}`, `{"type":"integer","minimum":1}`, ""},
		{"input", `{"oneOf":[{"type":"string"},{"type":"integer"}]}`, `{"anyOf":[{"type":"integer"},{"type":"string"}]}`, ""},
		{"input", `{"type":"string"}`, `{"oneOf":[{"type":"integer"},{"type":"string"}]}`, "compatible: the input may now be an integer"},
		{"input", `{"type":"string"}`, `{}`, "compatible: the input was a string, and is now any value"},
		{"input", `{"multipleOf":0.1}`, `{"multipleOf":0.01}`, "compatible: the input now has multipleOf 0.01, not 0.1"},
		{"input", `{"maximum":9007199254740993}`, `{"maximum":9007199254740992}`, "breaking: the input now has maximum 9007199254740992, not 9007199254740993"},
		{"input", `{"type":"string","format":"colour"}`, `{"type":"string"}`, "wording: the input lost its format"},
		{"input", `{"type":"string"}`, `{"type":"string","format":"date"}`, "breaking: the input now has format date"},
		{"input", `{"pattern":"a"}`, `{"pattern":"a|b"}`, "breaking: the input now has pattern a|b, not a"},
		{"input", fmt.Sprintf(tree, 1), fmt.Sprintf(tree, 2), "compatible: `n` now has maximum 2, not 1"},
		{"output", fmt.Sprintf(tree, 1), fmt.Sprintf(tree, 2), "breaking: `n` in the result now has maximum 2, not 1"},
		{"output", `{"enum":["a"]}`, `{"enum":["a","b"]}`, `breaking: the result may now be "b"`},
		{"output", `{"type":"object"}`, `{"type":"object","required":["a"],"properties":{"a":{"type":"string"}}}`, "compatible: `a` in the result is new"},
		{
			"input", `{"oneOf":[{"maximum":1},{"minimum":5}]}`, `{"oneOf":[{"maximum":6},{"minimum":5}]}`,
			"breaking: the input now has maximum 6, not 1, under a keyword such as oneOf, not or if, where any change can refuse a value",
		},
		{"input", `{"$dynamicRef":"#a"}`, `{"$dynamicRef":"#b"}`, "breaking: the input changed, and has references that cannot be followed"},
		{"input", `{"$ref":"#"}`, `{"$ref":"#"}`, ""},
	} {
		side := c.side + "Schema"
		if got := lines(diff.Packages(list(t, side, c.before), list(t, side, c.after), diff.Options{})); got != c.want {
			t.Errorf("%s to %s:\n got %s\nwant %s", c.before, c.after, got, c.want)
		}
	}
}

// Each of 60 types holds the next twice, so there are 2^60 ways to the last.
func TestSharedTypeIsToldOnce(t *testing.T) {
	build := func(last ir.Types) *ir.Package {
		s := &ir.Schema{Types: last}
		for range 60 {
			ref := &ir.Schema{Ref: &ir.Def{Schema: s}}
			s = &ir.Schema{Types: ir.ObjectType, Properties: []*ir.Property{{Name: "a", Schema: ref}, {Name: "b", Schema: ref}}}
		}
		args := &ir.Schema{Ref: &ir.Def{Schema: s}}
		return &ir.Package{Name: "p", Tools: []*ir.Tool{{Name: "one", Args: args}, {Name: "two", Args: args}}}
	}
	changes := diff.Packages(build(ir.String), build(ir.Boolean), diff.Options{})
	if len(changes) != 1 || changes[0].Tool != "one" || !slices.Equal(changes[0].Also, []string{"two"}) {
		t.Errorf("got %v", changes)
	}
}

// A bare list cannot say how a tool runs, so that is not held against it.
func TestListAgainstPackage(t *testing.T) {
	p := &ir.Package{Name: "p", Tools: []*ir.Tool{{Name: "t", Set: "p", Effect: ir.ReadOnly, Args: &ir.Schema{}, Result: &ir.Schema{}}}}
	if changes := diff.Packages(p, list(t, "inputSchema", "{}"), diff.Options{}); changes != nil {
		t.Errorf("got %v", changes)
	}
}

func TestObjects(t *testing.T) {
	build := func(change func(*ir.Package)) *ir.Package {
		none := &ir.Schema{Types: ir.ObjectType}
		items := ir.Handle(ir.IteratorClass)
		items.Items = &ir.Schema{Types: ir.String}
		p := &ir.Package{
			Name:  "p",
			Tools: []*ir.Tool{{Name: "open", Args: none, Result: ir.Handle("Cart")}, {Name: "peek", Args: none}},
			Classes: []*ir.Class{
				{Name: "Cart", Members: []*ir.Tool{{Name: "Cart.items", Args: none, Result: items}}},
				{Name: "Till", Root: true},
			},
			Agentic: []*ir.Agentic{{Name: "Clerk", Functions: []*ir.Tool{{Name: "Clerk.count", Args: none, Result: &ir.Schema{Types: ir.Number}}}}},
		}
		change(p)
		return p
	}
	for want, change := range map[string]func(*ir.Package){
		"": func(*ir.Package) {},
		"widening: a new object member": func(p *ir.Package) {
			p.Classes[1].Members = []*ir.Tool{{Name: "Till.total", Effect: ir.ReadOnly, Args: &ir.Schema{}}}
		},
		"widening: a new destructive object member": func(p *ir.Package) {
			p.Classes[0].New = &ir.Tool{Name: "Cart", Effect: ir.Destructive, Args: &ir.Schema{}}
		},
		"breaking: the object member is gone": func(p *ir.Package) { p.Classes[0].Members = nil },
		"widening: the model now gets a `Cart`, and can call its methods\ncompatible: the result is now described": func(p *ir.Package) {
			p.Tools[1].Result = ir.Handle("Cart")
		},
		"breaking: the result was a `Cart` object, and is now a `Till` object\nwidening: the model now gets a `Till`, and can call its methods": func(p *ir.Package) {
			p.Tools[0].Result = ir.Handle("Till")
		},
		"breaking: `[]` in the result was a string, and is now a boolean":              func(p *ir.Package) { p.Classes[0].Members[0].Result.Items.Types = ir.Boolean },
		"breaking: the result was a number, and is now an integer":                     func(p *ir.Package) { p.Agentic[0].Functions[0].Result.Types = ir.Integer },
		"breaking: the interface runs differently: persist was unset, and is now true": func(p *ir.Package) { p.Agentic[0].Persist = true },
	} {
		if got := lines(diff.Packages(build(func(*ir.Package) {}), build(change), diff.Options{})); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}
