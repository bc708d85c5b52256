package dialect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

// fold makes a union of objects part of f: each variant's properties are on offer,
// and a description says which go together.
func (l *lowerer) fold(f *flat, union []*ir.Schema) {
	var (
		names    []string
		choices  = map[string][]*ir.Schema{}
		required = map[string]int{}
		forms    []string
		closed   = true
	)
	variants := l.objectVariants(union, map[*ir.Schema]bool{})
	for _, v := range variants {
		for _, p := range v.Properties {
			if choices[p.Name] == nil {
				names = append(names, p.Name)
			}
			choices[p.Name] = append(choices[p.Name], p.Schema)
			if p.Required {
				required[p.Name]++
			}
		}
		forms = append(forms, l.form(v))
		closed = closed && v.Closed()
		if v.AdditionalProperties != nil && !v.Closed() {
			f.AdditionalProperties = cmp.Or(f.AdditionalProperties, &ir.Schema{})
		}
	}
	for _, name := range names {
		if f.Property(name) == nil {
			f.Properties = append(f.Properties, &ir.Property{Name: name, Schema: either(choices[name])})
		} else if have := f.Property(name); len(choices[name]) == len(variants) {
			have.Schema = l.both(have.Schema, either(choices[name]))
		}
		if required[name] == len(variants) {
			f.Require(name)
		}
	}
	for _, v := range variants {
		for _, name := range v.AlsoRequired {
			if f.Property(name) == nil {
				f.Properties = append(f.Properties, &ir.Property{Name: name, Schema: &ir.Schema{}})
			}
		}
	}
	if closed && len(variants) > 0 {
		f.AdditionalProperties = &ir.Schema{Never: true}
	}
	if forms = slices.Compact(forms); len(forms) > 1 {
		f.Description = ir.JoinText(f.Description, "Give one of these sets of properties: "+strings.Join(forms, " or ")+".")
	}
}

// objectVariants flattens those variants of a union that may be objects.
func (l *lowerer) objectVariants(union []*ir.Schema, seen map[*ir.Schema]bool) []*flat {
	var variants []*flat
	for _, s := range union {
		if seen[s] {
			continue
		}
		seen[s] = true
		v := l.flatten(conjuncts(s))
		if v.Never || !v.Types.Allows(ir.ObjectType) {
			continue
		}
		variants = append(variants, v)
		for _, inner := range v.unions {
			nested := l.objectVariants(inner, seen)
			for _, n := range nested {
				for _, p := range v.Properties {
					if n.Property(p.Name) == nil {
						n.Properties = append(n.Properties, p)
					}
				}
			}
			if len(v.unions) == 1 {
				variants = variants[:len(variants)-1]
			}
			variants = append(variants, nested...)
		}
	}
	return variants
}

// form sums up a variant as in {kind: "card", number, cvc?}.
func (l *lowerer) form(v *flat) string {
	var keys []string
	for _, p := range v.Properties {
		key := l.key(p.Name)
		if !p.Required {
			key += "?"
		}
		if values := p.Schema.Target().Values(); len(values) == 1 {
			key += ": " + ir.JSON(values[0])
		}
		keys = append(keys, key)
	}
	for _, name := range v.AlsoRequired {
		keys = append(keys, l.key(name))
	}
	return "{" + strings.Join(keys, ", ") + "}"
}
