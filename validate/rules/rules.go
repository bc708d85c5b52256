// Package rules checks the validate tags that no JSON Schema can carry, with
// github.com/go-playground/validator, and turns its errors into feedback.
//
// Generated code imports it only if its package has such rules.
package rules

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-playground/validator/v10"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/validate"
)

// Keys gives the JSON key of each field to check. A field of an embedded struct
// stands with its way there, as in "Audit.Owner".
type Keys map[string]string

var builtin = sync.OnceValue(func() *validator.Validate { return validator.New() })

// Check runs the rules of some fields of the struct that p points to, with v or,
// if that is nil, the built-in rules. Its error joins one [validate.Fault] for
// each that fails. Structs inside those fields are left to their own decoders.
func Check(p any, v *validator.Validate, keys Keys) (err error) {
	if v == nil {
		v = builtin()
	}
	// The validator panics on a value that a rule is not made for, and a field of type any can hold one.
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%w: %v", validate.Fault{Reason: "a value here is of a kind that its rules cannot check"}, r)
		}
	}()
	err = v.StructPartial(p, slices.Collect(maps.Keys(keys))...)
	failures, ok := errors.AsType[validator.ValidationErrors](err)
	if !ok {
		return err
	}
	t := reflect.TypeOf(p).Elem()
	var faults []validate.Fault
	for _, failure := range failures {
		fault := keys.explain(failure)
		fault.Path = keys.path(t, strings.TrimPrefix(failure.StructNamespace(), t.Name()+"."))
		faults = append(faults, fault)
	}
	// The validator visits maps in no fixed order.
	slices.SortStableFunc(faults, func(a, b validate.Fault) int { return strings.Compare(a.Path, b.Path) })
	errs := make([]error, len(faults))
	for i, fault := range faults {
		errs[i] = fault
	}
	return errors.Join(errs...)
}

// namespaceStep matches a field's name or an index.
var namespaceStep = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^.\[]+|\[[^]]*]`) })

// path turns the validator's "Tags[en][2]" into a fault's "tags.en[2]". Only a
// rule for a whole struct leads into another struct, whose keys come from its tags.
func (k Keys) path(t reflect.Type, namespace string) string {
	path, field := "", ""
	for _, step := range namespaceStep().FindAllString(namespace, -1) {
		for t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		switch kind := t.Kind(); {
		case step[0] == '[' && (kind == reflect.Slice || kind == reflect.Array):
			path, t = path+step, t.Elem()
		case step[0] == '[' && kind == reflect.Map:
			path, t = member(path, step[1:len(step)-1]), t.Elem()
		case kind == reflect.Struct:
			f, ok := t.FieldByName(step)
			key, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			if field += step; path == "" {
				key = k[field]
			}
			if !ok || key == "" && !f.Anonymous || path != "" && key == "-" {
				return path
			}
			if field, t = field+".", f.Type; key != "" {
				path = member(path, key)
			}
		default:
			return path
		}
	}
	return path
}

func member(path, key string) string {
	if key == "" || strings.ContainsAny(key, ".[]\" \t\r\n") {
		return path + "[" + ir.JSON(key) + "]"
	}
	return strings.TrimPrefix(path+"."+key, ".")
}
