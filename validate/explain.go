package validate

import (
	"cmp"
	"fmt"
	"iter"
	"math/big"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/agentica-go/agentica/ir"
)

type ranked struct {
	Fault
	rank []int
}

func inOrder(faults []ranked) *Feedback {
	slices.SortStableFunc(faults, func(a, b ranked) int {
		if order := slices.Compare(a.rank, b.rank); order != 0 {
			return order
		}
		return strings.Compare(a.Error(), b.Error())
	})
	plain := make([]Fault, len(faults))
	for i, f := range faults {
		plain[i] = f.Fault
	}
	return feedbackOf(plain...)
}

// explain puts the general validator's findings into our words.
func (c *checker) explain(failure *jsonschema.ValidationError, tree any) *Feedback {
	e := explainer{checker: c, locator: locator{tree: tree}}
	// Wording a fault costs far more than placing it, so only those that will be shown get words.
	type placed struct {
		*jsonschema.ValidationError
		rank []int
	}
	var all []placed
	for leaf := range leaves(failure) {
		all = append(all, placed{leaf, e.find(leaf.InstanceLocation).rank})
	}
	slices.SortFunc(all, func(a, b placed) int { return slices.Compare(a.rank, b.rank) })
	var faults []ranked
	for i, leaf := range all {
		if i >= maxFaults && !slices.Equal(leaf.rank, all[i-1].rank) {
			feedback := inOrder(faults)
			feedback.Omitted += len(all) - i
			return feedback
		}
		faults = append(faults, e.leafFaults(leaf.ValidationError)...)
	}
	return inOrder(faults)
}

// leaves yields the failures that are more than a list of others.
func leaves(failure *jsonschema.ValidationError) iter.Seq[*jsonschema.ValidationError] {
	var visit func(*jsonschema.ValidationError, func(*jsonschema.ValidationError) bool) bool
	visit = func(failure *jsonschema.ValidationError, yield func(*jsonschema.ValidationError) bool) bool {
		switch failure.ErrorKind.(type) {
		case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		default:
			return yield(failure)
		}
		for _, cause := range failure.Causes {
			if _, ok := cause.ErrorKind.(*kind.PropertyNames); ok && len(cause.InstanceLocation) == len(failure.InstanceLocation) {
				cause.InstanceLocation = failure.InstanceLocation // see isolateNames
			}
			if !visit(cause, yield) {
				return false
			}
		}
		return true
	}
	return func(yield func(*jsonschema.ValidationError) bool) { visit(failure, yield) }
}

type explainer struct {
	*checker
	locator
}

func (e *explainer) faults(failure *jsonschema.ValidationError) (faults []ranked) {
	for leaf := range leaves(failure) {
		faults = append(faults, e.leafFaults(leaf)...)
	}
	return faults
}

func (e *explainer) leafFaults(failure *jsonschema.ValidationError) []ranked {
	at := failure.InstanceLocation
	switch k := failure.ErrorKind.(type) {
	case *kind.AnyOf:
		return e.closest(failure)
	case *kind.OneOf:
		if k.Subschemas == nil {
			return e.closest(failure)
		}
	case *kind.Required:
		return e.missing(failure, k.Missing, "missing")
	case *kind.DependentRequired:
		return e.missing(failure, k.Missing, "missing, though "+ir.JSON(k.Prop)+" needs it")
	case *kind.AdditionalProperties:
		return e.unknown(failure, k.Properties)
	case *kind.PropertyNames:
		key := e.find(append(slices.Clip(at), k.Property))
		inner := explainer{checker: e.checker, locator: locator{tree: k.Property}}
		f := inner.faults(failure.Causes[0])[0].Fault
		f.Path, f.Reason = spell(key.path), "the key is not allowed"
		return []ranked{{f, key.rank}}
	}
	p := e.find(at)
	f := describe(failure.ErrorKind, e.node(failure)).about(p.value)
	f.Path = spell(p.path)
	return []ranked{{f, p.rank}}
}

func (e *explainer) missing(failure *jsonschema.ValidationError, keys []string, reason string) []ranked {
	object := e.node(failure).Target()
	var faults []ranked
	for i, key := range keys {
		p := e.find(append(slices.Clip(failure.InstanceLocation), key))
		f := Fault{Path: spell(p.path), Reason: reason}
		if property := object.Property(key); property != nil {
			f.Expected = property.Schema.Summary()
		}
		faults = append(faults, ranked{f, append(p.rank, i)})
	}
	return faults
}

func (e *explainer) unknown(failure *jsonschema.ValidationError, keys []string) []ranked {
	object, _ := e.find(failure.InstanceLocation).value.(ir.Object)
	var known []any
	var unused []string
	for _, p := range e.node(failure).Target().Properties {
		known = append(known, p.Name)
		if _, ok := e.index(object)[p.Name]; !ok {
			unused = append(unused, p.Name)
		}
	}
	expected := "no keys"
	if known != nil {
		expected = ir.ListValues(known)
	}
	var faults []ranked
	for _, key := range keys {
		p := e.find(append(slices.Clip(failure.InstanceLocation), key))
		f := Fault{Path: spell(p.path), Reason: "unknown key"}
		if len(keys) <= maxFaults {
			f.Suggestion = Nearest(key, unused)
		}
		if f.Suggestion == "" {
			f.Expected = expected
		}
		faults = append(faults, ranked{f, p.rank})
	}
	return faults
}

// closest explains a union by the variant that the sender most likely meant:
// of those with the value's JSON type, the one with the fewest faults.
func (e *explainer) closest(failure *jsonschema.ValidationError) []ranked {
	here := e.find(failure.InstanceLocation)
	var likely [][]ranked
	var wants []string
	for _, cause := range failure.Causes {
		faults := e.faults(cause)
		if len(faults) == 1 && len(faults[0].rank) == len(here.rank) && faults[0].Expected != "" {
			if !slices.Contains(wants, faults[0].Expected) {
				wants = append(wants, faults[0].Expected)
			}
			if wrongType(cause) {
				continue
			}
		}
		likely = append(likely, faults)
	}
	slices.SortStableFunc(likely, func(a, b []ranked) int { return cmp.Compare(len(a), len(b)) })
	if len(likely) > 0 && (len(likely[0]) != 1 || len(likely[0][0].rank) > len(here.rank) || wants == nil) {
		return likely[0]
	}
	f := Fault{Path: spell(here.path), Expected: strings.Join(wants, " or ")}
	for _, faults := range likely {
		f.Suggestion = cmp.Or(f.Suggestion, faults[0].Suggestion)
	}
	return []ranked{{f.about(here.value), here.rank}}
}

func wrongType(failure *jsonschema.ValidationError) bool {
	if _, ok := failure.ErrorKind.(*kind.Type); ok {
		return true
	}
	return len(failure.Causes) > 0 && !slices.ContainsFunc(failure.Causes, func(c *jsonschema.ValidationError) bool {
		return len(c.InstanceLocation) != len(failure.InstanceLocation) || !wrongType(c)
	})
}

// describe says what one keyword wanted. The node is its schema, if known.
func describe(k jsonschema.ErrorKind, node *ir.Schema) Fault {
	expect := func(format string, args ...any) Fault { return Fault{Expected: fmt.Sprintf(format, args...)} }
	count := func(bound string, want, got int, unit string) Fault {
		return Fault{Expected: bound + " " + plural(want, unit), Got: plural(got, unit)}
	}
	switch k := k.(type) {
	case *kind.Type:
		if node.Target().Types != 0 {
			return expect("%s", node.Summary())
		}
		return expect("a value of type %s", strings.Join(k.Want, " or "))
	case *kind.Const:
		return choice([]any{k.Want})
	case *kind.Enum:
		return choice(k.Want)
	case *kind.Format:
		return expect("a string in %s format%s", k.Want, formatExamples[k.Want])
	case *kind.Pattern:
		return expect("%s", cmp.Or(patternWords(k.Want), "a string that matches "+shorten(k.Want, 200)))
	case *kind.Minimum:
		return expect("at least %s", decimal(k.Want))
	case *kind.Maximum:
		return expect("at most %s", decimal(k.Want))
	case *kind.ExclusiveMinimum:
		return expect("more than %s", decimal(k.Want))
	case *kind.ExclusiveMaximum:
		return expect("less than %s", decimal(k.Want))
	case *kind.MultipleOf:
		return expect("a multiple of %s", decimal(k.Want))
	case *kind.MinLength:
		return count("at least", k.Want, k.Got, "character")
	case *kind.MaxLength:
		return count("at most", k.Want, k.Got, "character")
	case *kind.MinItems:
		return count("at least", k.Want, k.Got, "item")
	case *kind.MaxItems:
		return count("at most", k.Want, k.Got, "item")
	case *kind.MinProperties:
		return count("at least", k.Want, k.Got, "key")
	case *kind.MaxProperties:
		return count("at most", k.Want, k.Got, "key")
	case *kind.MinContains:
		return count("at least", k.Want, len(k.Got), "matching item")
	case *kind.MaxContains:
		return count("at most", k.Want, len(k.Got), "matching item")
	case *kind.Contains:
		return expect("an item that is %s", cmp.Or(node.Target().Contains, &ir.Schema{}).Summary())
	case *kind.UniqueItems:
		return Fault{Expected: "no repeated items", Got: fmt.Sprintf("the same at [%d] and [%d]", k.Duplicates[0], k.Duplicates[1])}
	case *kind.OneOf:
		return Fault{Reason: "it fits more than one of the allowed forms, and must fit exactly one"}
	case *kind.Not:
		return Fault{Reason: "this form is ruled out"}
	}
	return Fault{Reason: "not allowed here"}
}

var formatExamples = map[string]string{
	"date-time": ` such as "2006-01-02T15:04:05Z"`,
	"date":      ` such as "2006-01-02"`,
	"time":      ` such as "15:04:05Z"`,
	"duration":  ` such as "PT1H30M"`,
}

// patternWords names the patterns of our own making.
func patternWords(pattern string) string {
	base64, _ := ir.GoBytes.Spelling()
	duration, _ := ir.GoDuration.Spelling()
	switch pattern {
	case base64:
		return "base64 text with padding"
	case duration:
		return `a duration such as "90s" or "1h30m"`
	}
	return ""
}

// choice takes values as the general validator holds them.
func choice(values []any) Fault {
	return Fault{Expected: Only("", values[:min(len(values), maxFaults)]...).Expected, choices: &values}
}

func decimal(r *big.Rat) string {
	digits, _ := r.FloatPrec()
	return ir.ParseDecimal(r.FloatString(digits)).String()
}

func plural(n int, unit string) string {
	if n == 1 {
		return "1 " + unit
	}
	return fmt.Sprintf("%d %ss", n, unit)
}
