package override

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

// annotations are the keywords without a field in [ir.Schema] that are no typing mistake.
var annotations = []string{"examples", "example", "contentEncoding", "contentMediaType"}

// ReadSchema reads a schema that a user wrote, and refuses what would be
// ignored: unknown keywords, and patterns that do not compile.
func ReadSchema(v any) (*ir.Schema, error) {
	root, err := ir.ReadSchema(v, nil)
	if err != nil {
		return root, errors.New(strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	for s := range ir.Walk(root) {
		if s.Verbatim != nil {
			return root, errors.New("a $ref here can only point into the same schema")
		}
		for _, m := range s.Extra {
			if !slices.Contains(annotations, m.Key) && !strings.HasPrefix(m.Key, "x-") {
				return root, fmt.Errorf("%q is not a JSON Schema keyword", m.Key)
			}
		}
		if _, err := ir.CompilePattern(s.Pattern); err != nil {
			return root, err
		}
	}
	return root, nil
}

// Inline returns a copy of s that can be changed, with the named type that it
// refers to written in place.
func Inline(s *ir.Schema) *ir.Schema {
	for range 64 {
		if !s.IsRef() {
			break
		}
		c := s.Ref.Schema.Clone()
		c.Description = ir.JoinText(s.Description, c.Description)
		c.Nullable, c.Flaw = c.Nullable || s.Nullable, cmp.Or(s.Flaw, c.Flaw)
		annotate(c, s)
		if s.Go != nil && c.Go != nil {
			c.Go = new(*c.Go)
			c.Go.Pointers, c.Go.Wrapper, c.Go.Type = s.Go.Pointers, s.Go.Wrapper, s.Go.Type
			c.Go.Quoted = s.Go.Quoted && c.Go.Kind <= ir.GoNumber
		}
		s = c
	}
	return deepCopy(s)
}

// deepCopy shares only named types with s, so a copy can stand inside s without closing a loop.
func deepCopy(s *ir.Schema) *ir.Schema {
	s = s.Clone()
	if s.Go != nil {
		s.Go = new(*s.Go)
	}
	for sub := range s.Subschemas() {
		*sub = deepCopy(*sub)
	}
	return s
}

// annotate gives s the annotations of from, other than its description.
func annotate(s, from *ir.Schema) {
	s.Title, s.Default = cmp.Or(from.Title, s.Title), cmp.Or(from.Default, s.Default)
	s.ReadOnly, s.WriteOnly = s.ReadOnly || from.ReadOnly, s.WriteOnly || from.WriteOnly
	s.Deprecated = s.Deprecated || from.Deprecated
	extra := slices.Clone(from.Extra)
	for _, m := range s.Extra {
		if _, ok := from.Extra.Get(m.Key); !ok {
			extra = append(extra, m)
		}
	}
	s.Extra = extra
}

// Declare returns the declared schema in the place of s. A Go value is then
// left to encoding/json and its own methods.
func Declare(s, declared *ir.Schema) (*ir.Schema, error) {
	if hosts := ir.HostNames(s); hosts != nil {
		return s, fmt.Errorf("a declared schema would open the host-only value %q to the model", hosts[0])
	}
	c := declared.Clone()
	c.Description, c.Nullable = cmp.Or(c.Description, s.Description), c.Nullable || s.Nullable
	if s.Go == nil {
		return c, nil
	}
	if c.Ref != nil { // beside a reference, Go would not count
		c.AllOf, c.Ref = append(c.AllOf, &ir.Schema{Ref: c.Ref}), nil
	}
	held := s.Target().Go
	c.Go = &ir.Go{Pointers: s.Go.Pointers, Wrapper: s.Go.Wrapper, Type: s.Go.Type, Kind: ir.GoJSON}
	c.Go.Validate, c.Go.ValidateVia, c.Go.Codec = held.Validate, held.ValidateVia, held.Codec
	if (held.Kind == ir.GoText || held.Kind == ir.GoString) && c.Types == ir.String && s.Target().Flaw == nil {
		c.Go.Kind = held.Kind
	}
	return c, nil
}

// Constrain returns a schema that accepts only what both s and c do, and has
// c's annotations. On an error it returns s.
func Constrain(s, c *ir.Schema) (*ir.Schema, error) {
	out := s.Clone()
	if c.Constrains() {
		if err := applicable(c, s.Target().Types); err != nil {
			return s, err
		}
		// A struct stays a named type, so that later changes to it still count here.
		if held := s.Target().Go; s.Ref != nil && held != nil && (held.Kind == ir.GoStruct || held.Kind == ir.GoUnion) {
			return s, errors.New("constrain the type or its properties, not this use of it")
		}
		out = Inline(s)
		if err := tighten(out, c); err != nil {
			return s, err
		}
	}
	out.Description, out.Nullable = cmp.Or(c.Description, out.Description), out.Nullable || c.Nullable
	annotate(out, c)
	return out, nil
}

// applicable refuses keywords that say nothing about a value of the given types.
func applicable(c *ir.Schema, types ir.Types) error {
	for _, group := range []struct {
		used     bool
		types    ir.Types
		keywords string
	}{
		{c.MinLength != nil || c.MaxLength != nil || c.Pattern != "", ir.String, "minLength, maxLength and pattern are for strings"},
		{cmp.Or(c.Minimum, c.Maximum, c.ExclusiveMinimum, c.ExclusiveMaximum, c.MultipleOf) != "", ir.Integer, "minimum, maximum and multipleOf are for numbers"},
		{c.MinItems != nil || c.MaxItems != nil || c.UniqueItems || c.Items != nil, ir.Array, "minItems, maxItems, uniqueItems and items are for arrays"},
		{c.MinProperties != nil || c.MaxProperties != nil, ir.ObjectType, "minProperties and maxProperties are for objects"},
	} {
		if group.used && !types.Allows(group.types) {
			return fmt.Errorf("%s, and this is %s", group.keywords, types.Article())
		}
	}
	if c.Types != 0 && types != 0 && c.Types&^types != 0 && (c.Types != ir.Integer || !types.Allows(ir.Integer)) {
		return fmt.Errorf("%s cannot be narrowed to %s", types.Article(), c.Types.Article())
	}
	for _, v := range c.Values() {
		if !types.Allows(ir.TypeOf(v)) {
			return fmt.Errorf("%s is not %s", ir.JSON(v), types.Article())
		}
	}
	return nil
}

// tighten moves c's keywords into s. Those that cannot merge go under allOf.
func tighten(s, c *ir.Schema) (err error) {
	rest := *c
	rest.Title, rest.Description, rest.Default, rest.Extra = "", "", nil, nil
	rest.Nullable, rest.ReadOnly, rest.WriteOnly, rest.Deprecated = false, false, false, false

	bound(&s.Minimum, &rest.Minimum, 1)
	bound(&s.ExclusiveMinimum, &rest.ExclusiveMinimum, 1)
	bound(&s.Maximum, &rest.Maximum, -1)
	bound(&s.ExclusiveMaximum, &rest.ExclusiveMaximum, -1)
	dropLooser(&s.Minimum, &s.ExclusiveMinimum, 1)
	dropLooser(&s.Maximum, &s.ExclusiveMaximum, -1)
	count(&s.MinLength, &rest.MinLength, 1)
	count(&s.MaxLength, &rest.MaxLength, -1)
	count(&s.MinItems, &rest.MinItems, 1)
	count(&s.MaxItems, &rest.MaxItems, -1)
	count(&s.MinProperties, &rest.MinProperties, 1)
	count(&s.MaxProperties, &rest.MaxProperties, -1)
	move(&s.Types, &rest.Types)
	move(&s.MultipleOf, &rest.MultipleOf)
	move(&s.Pattern, &rest.Pattern)
	move(&s.Format, &rest.Format)
	move(&s.UniqueItems, &rest.UniqueItems)
	move(&s.Not, &rest.Not)
	if s.AnyOf == nil {
		s.AnyOf, rest.AnyOf = rest.AnyOf, nil
	}
	s.AllOf, rest.AllOf = append(s.AllOf, rest.AllOf...), nil
	if s.Items != nil && rest.Items != nil {
		s.Items, err = Constrain(s.Items, rest.Items)
		rest.Items = nil
	}
	if values := c.Values(); values != nil {
		if had := s.Values(); had != nil {
			values = slices.DeleteFunc(slices.Clone(values), func(v any) bool {
				return !slices.ContainsFunc(had, func(w any) bool { return ir.Equal(v, w) })
			})
		}
		s.Const, s.Enum, rest.Const, rest.Enum = nil, values, nil, nil
		if len(values) == 0 {
			return errors.New("this leaves none of the values that are allowed otherwise")
		}
	}
	if rest.Constrains() {
		s.AllOf = append(s.AllOf, &rest)
	}
	return err
}

// bound keeps the tighter of two bounds: the greater if sign is 1, the less if -1.
func bound(into, from *json.Number, sign int) {
	if *from != "" && (*into == "" || ir.CompareNumbers(*from, *into) == sign) {
		*into = *from
	}
	*from = ""
}

func dropLooser(inclusive, exclusive *json.Number, sign int) {
	switch {
	case *inclusive == "" || *exclusive == "":
	case ir.CompareNumbers(*inclusive, *exclusive) == sign:
		*exclusive = ""
	default:
		*inclusive = ""
	}
}

func count(into, from **int, sign int) {
	if *from != nil && (*into == nil || cmp.Compare(**from, **into) == sign) {
		*into = *from
	}
	*from = nil
}

// move takes a keyword over, unless that would displace another value of it.
func move[T comparable](into, from *T) {
	var none T
	if *into == none || *into == *from {
		*into, *from = *from, none
	}
}
