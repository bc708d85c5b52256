package ir

import (
	"slices"
)

// A View gives one side of the types that a front end described. Schemas seen
// through the same View share their named types.
type View struct{ r Rewriter }

// InputView shows what a model may send: no read-only or host-only properties.
func InputView() *View { return &View{Rewriter{Change: toInput}} }

// OutputView shows what a tool may return: no write-only or host-only
// properties. For Go types it is what the encoder really writes, so nil is
// null, and constraints that nothing enforces on results are gone.
func OutputView() *View { return &View{Rewriter{Change: toOutput}} }

// Of returns the view of s, or nil for nil.
func (v *View) Of(s *Schema) *Schema { return v.r.Rewrite(s) }

func toInput(s *Schema) {
	var hosts []*Property
	s.Properties = slices.DeleteFunc(s.Properties, func(p *Property) bool {
		if p.Host != "" {
			hosts = append(hosts, p)
		}
		return p.Host != "" || p.Schema.ReadOnly || p.Schema.Target().ReadOnly
	})
	s.WriteOnly = false
	if s.Go != nil && hosts != nil {
		s.Go = new(*s.Go)
		s.Go.Hosts = hosts
	}
	quote(s)
}

func toOutput(s *Schema) {
	s.Properties = slices.DeleteFunc(s.Properties, func(p *Property) bool {
		hidden := p.Host != "" || p.Schema.WriteOnly || p.Schema.Target().WriteOnly
		if hidden && s.Go != nil {
			s.Go = new(*s.Go)
			s.Go.Hidden = true
		}
		return hidden
	})
	s.ReadOnly = false
	if s.Go == nil {
		return
	}
	for _, p := range s.Properties {
		if f := p.Field; f != nil {
			omitted := f.OmitZero || f.OmitEmpty && p.Schema.canBeEmpty()
			p.Required = !omitted && !f.BehindPointer()
			p.Schema = p.Schema.withZero(omitted)
		}
	}
	switch s.Go.Kind {
	case GoTuple:
		for i, item := range s.PrefixItems {
			s.PrefixItems[i] = item.withZero(false)
		}
	case GoSlice, GoArray, GoSeq, GoSeqErr:
		s.Items = s.Items.withZero(false)
	case GoMap:
		s.AdditionalProperties = s.AdditionalProperties.withZero(false)
	}
	s.dropInputRules()
	quote(s)
}

// Result returns the view of a value that a tool returns whole, which may be
// its type's zero value.
func (v *View) Result(s *Schema) *Schema {
	if s == nil {
		return nil
	}
	return v.Of(s.withZero(false))
}

// canBeEmpty reports whether omitempty can leave the value out.
func (s *Schema) canBeEmpty() bool {
	if s.Go == nil || s.Go.Pointers > 0 {
		return true
	}
	held := s.Target().Go
	return s.Go.Wrapper == "" && (held == nil || held.Kind != GoStruct && held.Kind != GoTime)
}

// withZero widens s to the zero values that Go code can leave in it. If the
// value is omitted when zero, only what lies behind a pointer can be.
func (s *Schema) withZero(omitted bool) *Schema {
	target := s.Target()
	if s.Go == nil || target.Go == nil {
		return s
	}
	c := *s
	if s.Go.Pointers > 0 {
		c.Nullable = s.Go.Wrapper != "" || !omitted || s.Go.Pointers > 1
	} else if omitted && s.Go.Wrapper == "" {
		return s
	}
	switch target.Go.Kind {
	case GoSlice, GoMap, GoBytes, GoUnion, GoObject:
		c.Nullable = true
	case GoBool, GoString, GoInt, GoUint, GoFloat, GoNumber:
		zero := target.Go.Kind.Zero()
		if target.Enum != nil && !slices.ContainsFunc(target.Enum, func(v any) bool { return Equal(v, zero) }) {
			held := *target.Go
			held.Pointers, held.Wrapper = s.Go.Pointers, s.Go.Wrapper
			if s != target {
				c = *target.under(&c)
			}
			c.Enum, c.Go = append(slices.Clip(target.Enum), zero), &held
		}
	}
	return &c
}

func (s *Schema) dropInputRules() {
	s.Default = nil
	switch s.Go.Kind {
	case GoJSON, GoText:
		return // the declared schema is all that is known
	case GoArray, GoTuple:
	default:
		s.MinItems, s.MaxItems = nil, nil
	}
	s.Pattern, s.Format = s.Go.Kind.Spelling()
	s.Minimum, s.Maximum, s.ExclusiveMinimum, s.ExclusiveMaximum, s.MultipleOf = "", "", "", "", ""
	s.MinLength, s.MaxLength, s.MinProperties, s.MaxProperties, s.UniqueItems = nil, nil, nil, nil, false
	s.AllOf, s.AnyOf, s.Rare = nil, nil, Rare{}
}

const (
	naturalPattern = `^(0|[1-9][0-9]*)$`
	integerPattern = `^(0|-?[1-9][0-9]*)$`
	numberPattern  = `^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?$`
)

// QuotesNumber reports whether s is the string that a View puts around a number.
func (s *Schema) QuotesNumber() bool {
	return s.Types == String && (s.Pattern == naturalPattern || s.Pattern == integerPattern || s.Pattern == numberPattern)
}

// quote turns the schema of a quoted value into that of the string around it.
func quote(s *Schema) {
	if s.Go == nil || !s.Go.Quoted || s.Go.Inner != nil {
		return
	}
	inner, held, outer := *s, *s.Go, *s.Go
	held.Pointers, held.Wrapper, held.Quoted = 0, "", false
	inner.Go, inner.Nullable = &held, false
	outer.Inner, outer.Validate, outer.Checks = &inner, false, nil

	*s = *(&Schema{Types: String, Go: &outer}).under(s)
	if s.Default != nil {
		s.Default = &Literal{JSON(s.Default.Value)}
	}
	values := inner.Values()
	switch {
	case values != nil:
	case inner.Types == Boolean:
		values = []any{true, false}
	case inner.Types == String:
		s.Pattern = `^".*"$`
	case held.Kind == GoUint:
		s.Pattern = naturalPattern
	case inner.Types == Integer:
		s.Pattern = integerPattern
	default:
		s.Pattern = numberPattern
	}
	for _, v := range values {
		s.Enum = append(s.Enum, JSON(v))
	}
	if values == nil {
		s.Description = JoinText(s.Description, "Holds "+inner.Summary()+".")
	}
}
