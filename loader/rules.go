package loader

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentica-go/agentica/internal/override"
	"github.com/agentica-go/agentica/ir"
)

// A ruleError is a validate tag that cannot be followed.
type ruleError struct{ message, fix string }

// A translation turns the rules of one validate tag into keywords. What the
// keywords accept is never less than what go-playground/validator does.
type translation struct {
	// inexact names a rule that only the validator itself can decide.
	inexact string
	err     error
}

// applyRules gives p what its validate tag says, and notes if a hook must check the rest.
func (b *builder) applyRules(p *ir.Property, f *field) *ruleError {
	tag := f.tag.Get("validate")
	if b.validator != "" && !f.param {
		b.hooked[p.Field] = f // the user may have registered rules for the whole struct
	}
	if tag == "" || tag == "-" {
		return nil
	}
	rules := strings.Split(tag, ",")
	for _, rule := range rules {
		for alternative := range strings.SplitSeq(rule, "|") {
			if name, _, _ := strings.Cut(alternative, "="); b.validator == "" && !slices.Contains(builtinRules, name) {
				return &ruleError{fmt.Sprintf("unknown rule %q", name), "if it is your own, mark the variable that holds your validator with " + directivePrefix + "validator"}
			}
		}
	}
	var t translation
	s, zero := t.apply(p.Schema, rules)
	if t.err != nil {
		return &ruleError{t.err.Error(), "correct the tag"}
	}
	p.Schema = s
	p.Required = s.Default == nil && (zero == zeroRefused || p.Required && zero != zeroExcused)
	switch {
	case t.inexact == "":
	case f.param:
		return &ruleError{fmt.Sprintf("no schema can say %q, and the validator checks only structs", t.inexact), "move the parameters into a struct"}
	case s.Go.Wrapper != "" && b.validator == "":
		return &ruleError{fmt.Sprintf("the validator cannot check %q inside a nullable wrapper", t.inexact), "use a pointer, or register the type with your own validator and mark that " + directivePrefix + "validator"}
	default:
		b.hooked[p.Field] = f
	}
	return nil
}

// A zeroVerdict is what rules say of the zero value, which an absent key leaves.
type zeroVerdict uint8

const (
	zeroUnknown zeroVerdict = iota
	zeroExcused             // omitempty, or a rule such as required_if
	zeroRefused
)

// stages is a tag's rules, by when they run.
type stages struct {
	always []string
	// omit ends the check of a zero value, so guarded runs only on others.
	omit    string
	guarded []string
	// inner starts with dive, and is for elements.
	inner []string
}

func stagesOf(rules []string, nilable bool) (st stages) {
	if i := slices.Index(rules, "dive"); i >= 0 {
		rules, st.inner = rules[:i], rules[i:]
	}
	st.always = slices.DeleteFunc(slices.Clone(rules), func(r string) bool { return r == "omitnil" && !nilable })
	if i := slices.IndexFunc(st.always, func(r string) bool { return strings.HasPrefix(r, "omit") || strings.HasPrefix(r, "skip_unless") }); i >= 0 {
		st.always, st.omit, st.guarded = st.always[:i], st.always[i], st.always[i+1:]
	}
	return st
}

func (t *translation) apply(s *ir.Schema, rules []string) (*ir.Schema, zeroVerdict) {
	kind := s.Target().Go.Kind
	indirect := s.Go.Pointers > 0 || s.Go.Wrapper != ""
	nilable := indirect || canBeNil(kind)
	st := stagesOf(rules, nilable)
	array := kind == ir.GoArray && !indirect // its zero value has elements, which no keyword excuses
	switch {
	case strings.HasPrefix(st.omit, "skip_unless"), st.omit == "omitzero" && nilable, st.omit != "" && array:
		t.inexact, st.guarded, st.inner = st.omit, nil, nil
	case array && (st.inner != nil || slices.Contains(st.always, "unique")):
		t.inexact = strings.Join(rules, ",")
	}

	c := t.keywords(s, st.always)
	verdict := zeroUnknown
	conditional := slices.ContainsFunc(st.always, func(r string) bool {
		return strings.HasPrefix(r, "required_") || strings.HasPrefix(r, "excluded_") || r == "isdefault"
	})
	switch {
	case slices.Contains(st.always, "required"), !indirect && !acceptsZero(c, kind):
		verdict = zeroRefused
	case st.omit != "" || conditional:
		verdict = zeroExcused
	case (indirect || kind == ir.GoAny) && len(st.always)+len(st.inner) > 0: // nil fails any rule
		verdict = zeroRefused
	}
	s = t.constrain(s, c)

	if c = t.keywords(s, st.guarded); !nilable && !acceptsZero(c, kind) {
		c = orZero(c, s.Target())
	}
	s = t.constrain(s, c)
	if st.inner != nil {
		s = t.dive(s, st.inner[1:])
	}
	if verdict == zeroRefused && s.Nullable {
		s = s.Clone()
		s.Nullable = false
	}
	return s, verdict
}

func canBeNil(kind ir.Kind) bool {
	return slices.Contains([]ir.Kind{ir.GoSlice, ir.GoMap, ir.GoBytes, ir.GoRaw, ir.GoAny, ir.GoUnion}, kind)
}

func (t *translation) constrain(s, c *ir.Schema) *ir.Schema {
	s, err := override.Constrain(s, c)
	if t.err == nil {
		t.err = err
	}
	return s
}

func (t *translation) dive(s *ir.Schema, rules []string) *ir.Schema {
	switch s = override.Inline(s); s.Go.Kind {
	case ir.GoSlice, ir.GoArray:
		s.Items, _ = t.apply(s.Items, rules)
	case ir.GoMap:
		if end := slices.Index(rules, "endkeys"); end > 0 && rules[0] == "keys" {
			s.PropertyNames, _ = t.apply(s.PropertyNames, rules[1:end])
			rules = rules[end+1:]
		}
		s.AdditionalProperties, _ = t.apply(s.AdditionalProperties, rules)
	case ir.GoJSON, ir.GoText, ir.GoBytes, ir.GoAny:
		t.inexact = "dive"
	default:
		t.err = fmt.Errorf("dive is for slices, arrays and maps, and this is %s", s.Types.Article())
	}
	return s
}

// keywords returns the schema of the rules, as far as one can say them.
func (t *translation) keywords(s *ir.Schema, rules []string) *ir.Schema {
	c := &ir.Schema{}
	nonZero := false
	for _, rule := range rules {
		name, param, _ := strings.Cut(rule, "=")
		param = strings.NewReplacer("0x2C", ",", "0x7C", "|").Replace(param)
		one, exact, err := (*ir.Schema)(nil), false, error(nil)
		switch {
		case rule == "required":
			kind := s.Target().Go.Kind
			plain := s.Go.Pointers == 0 && s.Go.Wrapper == ""
			nonZero = plain && kind <= ir.GoString
			exact = !plain || kind <= ir.GoString || kind == ir.GoStruct || canBeNil(kind) && kind != ir.GoAny
		case !strings.Contains(rule, "|"):
			one, exact, err = translateRule(name, param, s.Target())
		}
		if err != nil && t.err == nil {
			t.err = fmt.Errorf("%s: %w", rule, err)
		}
		if one != nil {
			c = t.constrain(c, one)
		}
		if !exact {
			t.inexact = rule
		}
	}
	if target := s.Target(); nonZero && acceptsZero(c, target.Go.Kind) {
		c = t.constrain(c, notZero(c, target))
	}
	return c
}

const rulesPath = "github.com/agentica-go/agentica/validate/rules"

// addHooks has a struct checked by the validator if its rules need that. It
// runs after overrides, so that feedback has the keys that a model sees.
func (b *builder) addHooks(s *ir.Schema) {
	if !slices.ContainsFunc(s.Properties, func(p *ir.Property) bool { return b.hooked[p.Field] != nil && p.Host == "" }) {
		return
	}
	// Rules may name other fields, whose keys feedback needs too.
	var words []string
	for _, p := range s.Properties {
		if f := b.hooked[p.Field]; f != nil {
			words = append(words, strings.FieldsFunc(f.tag.Get("validate"), func(r rune) bool { return strings.ContainsRune(",|=. ", r) })...)
		}
	}
	var keys []string
	for _, p := range s.Properties {
		if p.Field == nil || p.Host != "" || p.Schema.ReadOnly || b.hooked[p.Field] == nil && !slices.Contains(words, p.Field.Name) {
			continue
		}
		var path []string
		for _, via := range p.Field.Via {
			path = append(path, via.Name)
		}
		keys = append(keys, strconv.Quote(strings.Join(append(path, p.Field.Name), "."))+": "+strconv.Quote(p.Name))
	}
	validator := b.validator
	if validator == "" {
		validator = "nil"
	}
	s.Go = new(*s.Go)
	s.Go.Checks = append(slices.Clip(s.Go.Checks), ir.Check{
		Func: b.named(rulesPath, "rules", "Check"),
		Args: []ir.TypeExpr{validator, ir.Named(rulesPath, "Keys") + ir.TypeExpr("{"+strings.Join(keys, ", ")+"}")},
	})
}
