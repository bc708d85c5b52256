// Package shorten cuts a schema down to what a prompt has room for. The short
// schema accepts all that the whole one does, so a provider that enforces it
// never keeps a model from a valid call.
package shorten

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

// Text returns at most size bytes of text, ending with a sentence or a word where it can.
func Text(text string, size int) string {
	const ellipsis = "…"
	if len(text) <= size {
		return text
	}
	if size <= len(ellipsis) {
		return ""
	}
	text = strings.ToValidUTF8(text[:size-len(ellipsis)], "")
	if end := max(strings.LastIndex(text, ". "), strings.LastIndex(text, ".\n")); end >= size/4 {
		return text[:end+1]
	}
	if end := strings.LastIndexAny(text, " \n"); end >= size/2 {
		text = text[:end]
	}
	return text + ellipsis
}

// Schema returns s in at most size bytes, or as its bare type if nothing fits.
// Structure is worth more than prose: it keeps as many levels as it can, and
// spends what is left on descriptions.
func Schema(s *ir.Schema, size int) string {
	const maxDepth = 8
	best := cut{}
	text, _ := best.write(s, size)
	try := func(c cut) bool {
		candidate, ok := c.write(s, size)
		if ok {
			best, text = c, candidate
		}
		return ok
	}
	for depth := 1; depth <= maxDepth; depth++ {
		if try(cut{depth: depth}) {
			continue
		}
		// A request body is one level down, and its required keys matter most.
		if depth <= 2 && !try(cut{depth: depth, brief: depth, named: true}) {
			try(cut{depth: depth, brief: depth})
		}
		break
	}
	for _, best.prose = range [...]int{40, 60, 100, 200, 600} {
		if !try(best) {
			break
		}
	}
	return text
}

// A cut is one way to shorten.
type cut struct {
	depth int  // levels of properties to keep
	prose int  // bytes of each description
	brief int  // the level that keeps only required properties, if any
	named bool // that level's other properties are listed by name
	nodes int  // how many more schemas may be visited
}

func (c cut) write(s *ir.Schema, size int) (text string, fits bool) {
	c.nodes = size/4 + 1 // each takes more bytes than this, and references may loop
	text = ir.JSON(c.schema(s, 1).Value())
	return text, c.nodes > 0 && len(text) <= size
}

func (c *cut) schema(s *ir.Schema, level int) *ir.Schema {
	const maxValues = 24
	if c.nodes--; c.nodes <= 0 {
		return &ir.Schema{Types: s.Target().Types, Nullable: s.Target().Types != 0 && s.MayBeNull()}
	}
	t := s.Target()
	out := &ir.Schema{
		Never: t.Never, Types: t.Types, Nullable: nullable(s), Const: t.Const, Format: t.Format,
		Description: Text(cmp.Or(s.Description, t.Description), c.prose),
	}
	if len(t.Enum) <= maxValues {
		out.Enum = t.Enum
	} else if c.prose > 0 {
		out.Description += fmt.Sprintf(" One of %d values, such as %s.", len(t.Enum), Text(ir.JSON(t.Enum[0]), c.prose))
	}
	if c.prose > 0 {
		out.Default = cmp.Or(s.Default, t.Default)
	}
	if t.Items != nil && t.PrefixItems == nil {
		out.Items = c.schema(t.Items, level)
	}
	variants := t.AnyOf
	if variants == nil {
		variants = t.OneOf // once they are shortened, several may match
	}
	if level <= c.depth {
		out.AnyOf, out.AllOf = c.list(variants, level), c.list(t.AllOf, level)
	}
	c.object(out, t, level)
	return out
}

func nullable(s *ir.Schema) bool {
	for hops := 0; hops < 64 && !s.Nullable && s.Ref != nil; hops++ {
		s = s.Ref.Schema
	}
	return s.Nullable
}

func (c *cut) list(schemas []*ir.Schema, level int) (out []*ir.Schema) {
	for _, s := range schemas {
		out = append(out, c.schema(s, level))
	}
	return out
}

func (c *cut) object(out, t *ir.Schema, level int) {
	var omitted []string
	for _, p := range t.Properties {
		if level > c.depth || level == c.brief && !p.Required {
			omitted = append(omitted, p.Name)
			continue
		}
		out.Properties = append(out.Properties, &ir.Property{Name: p.Name, Required: p.Required, Schema: c.schema(p.Schema, level+1)})
	}
	if level == c.brief && c.named && omitted != nil {
		out.Description = strings.TrimSpace(out.Description + " Also takes: " + strings.Join(omitted, ", ") + ".")
	}
	switch extra := t.AdditionalProperties; {
	case omitted != nil, t.PatternProperties != nil:
		out.AdditionalProperties = &ir.Schema{} // some servers close an object that does not say so
	case extra != nil && !extra.Never && level > c.depth:
		out.AdditionalProperties = &ir.Schema{}
	case extra != nil && !extra.Never:
		out.AdditionalProperties = c.schema(extra, level+1)
	}
}

// At returns the schema of the value at a path such as "body.items[0].name". The
// path may pass through arrays, maps and unions without naming them.
func At(s *ir.Schema, path string) (*ir.Schema, error) {
	for key := range strings.FieldsFuncSeq(path, func(r rune) bool { return strings.ContainsRune("./[]", r) }) {
		properties := propertiesOf(s, map[*ir.Schema]bool{})
		var matches []*ir.Schema
		var names []string
		for _, p := range properties {
			if p.Name == key {
				matches = append(matches, p.Schema)
			}
			names = append(names, p.Name)
		}
		switch {
		case len(matches) == 1:
			s = matches[0]
		case len(matches) > 1:
			s = &ir.Schema{AnyOf: matches}
		case strings.Trim(key, "0123456789*") != "":
			slices.Sort(names)
			return nil, fmt.Errorf("the path has no %.80q; here there are: %s", key, cmp.Or(Text(strings.Join(slices.Compact(names), ", "), 2000), "no keys"))
		}
	}
	return s, nil
}

func propertiesOf(s *ir.Schema, seen map[*ir.Schema]bool) []*ir.Property {
	if s == nil || seen[s] {
		return nil
	}
	seen[s] = true
	properties := slices.Clone(s.Properties)
	within := slices.Concat(s.AllOf, s.AnyOf, s.OneOf, []*ir.Schema{s.Items, s.AdditionalProperties})
	if s.Ref != nil {
		within = append(within, s.Ref.Schema)
	}
	for _, part := range within {
		properties = append(properties, propertiesOf(part, seen)...)
	}
	return properties
}
