package ir_test

import (
	"fmt"

	"github.com/agentica-go/agentica/ir"
)

func ExampleMerge() {
	s, _ := ir.ParseSchema([]byte(`{"allOf": [
		{"type": "object", "properties": {"n": {"type": "number", "maximum": 9}}},
		{"properties": {"n": {"type": "integer", "maximum": 20}}, "required": ["n"]}]}`))
	fmt.Println(ir.JSON(ir.Merge(s).Value()))
	// Output: {"type":"object","properties":{"n":{"type":"integer","maximum":9}},"required":["n"]}
}
