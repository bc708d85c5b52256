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
	"slices"
	"strconv"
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
	prefix := reflect.TypeOf(p).Elem().Name() + "."
	var faults []validate.Fault
	for _, failure := range failures {
		fault := keys.explain(failure)
		fault.Path = keys.path(strings.TrimPrefix(failure.StructNamespace(), prefix))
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

// path turns the validator's "Tags[en][2]" into a fault's "tags.en[2]". Of a
// way that goes on through Go names, it keeps the beginning.
func (k Keys) path(namespace string) string {
	field, indexes, indexed := strings.Cut(namespace, "[")
	for k[field] == "" {
		i := strings.LastIndexByte(field, '.')
		if i < 0 {
			return ""
		}
		field, indexed = field[:i], false
	}
	path := k[field]
	if !indexed {
		return path
	}
	for index := range strings.SplitSeq(indexes[:strings.LastIndexByte(indexes, ']')], "][") {
		if _, err := strconv.ParseUint(index, 10, 0); err == nil {
			path += "[" + index + "]"
		} else if index == "" || strings.ContainsAny(index, ".[]\" \t\r\n") {
			path += "[" + ir.JSON(index) + "]"
		} else {
			path += "." + index
		}
	}
	return path
}
