package validate

import (
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/agentica-go/agentica/ir"
)

// formats caches the general validator's check for each format name, which is
// nil for a format that only annotates.
var formats sync.Map

func formatCheck(name string) *jsonschema.Format {
	if check, ok := formats.Load(name); ok {
		return check.(*jsonschema.Format)
	}
	var check *jsonschema.Format
	if compiled, err := compile(ir.Object{{Key: "format", Value: name}}); err == nil {
		check = compiled.Format
	}
	formats.Store(name, check)
	return check
}

// Asserts reports whether validation enforces the format. Others only annotate.
func Asserts(format string) bool { return formatCheck(format) != nil }

func hasFormat(text, format string) bool {
	check := formatCheck(format)
	return check == nil || check.Validate(text) == nil
}
