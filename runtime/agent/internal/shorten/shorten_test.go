package shorten_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/agent/internal/shorten"
	"github.com/agentica-go/agentica/validate"
)

func order(t *testing.T) *ir.Schema {
	var wide, codes []string
	for i := range 100 {
		wide = append(wide, fmt.Sprintf(`"option_%d":{"type":"string","description":"Sets an option. %s"}`, i, strings.Repeat("Words. ", 40)))
		codes = append(codes, fmt.Sprintf(`"code%d"`, i))
	}
	s, err := ir.ParseSchema([]byte(`{"type":"object","required":["body"],"additionalProperties":false,"properties":{"body":{
		"type":"object","required":["items"],"additionalProperties":false,"properties":{
			"items":{"type":"array","items":{"$ref":"#/$defs/Item"}},"country":{"enum":[` + strings.Join(codes, ",") + `]},` + strings.Join(wide, ",") + `}}},
		"$defs":{"Item":{"oneOf":[
			{"type":"object","required":["sku"],"properties":{"sku":{"type":["string","null"],"description":"The code."}}},
			{"type":"object","required":["parts"],"properties":{"parts":{"type":"array","items":{"$ref":"#/$defs/Item"}}}}]}}}`))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestShortSchemaFitsAndAcceptsAllValidArguments(t *testing.T) {
	const valid = `{"body":{"items":[{"sku":null},{"parts":[{"parts":[{"sku":"A1"}]}]}],"country":"code99","option_99":"x"}}`
	whole := order(t)
	for size := 100; size < 50_000; size += size / 3 {
		short := shorten.Schema(whole, size)
		if _, err := (&validate.Schema{Source: short}).Check(valid, validate.Options{Exact: true}); err != nil || len(short) > size {
			t.Errorf("in %d bytes: %v: %s", size, err, short)
		}
		for want, from := range map[string]int{`"items"`: 400, "option_99": 2000, `"sku"`: 6000, "Sets an option.": 12_000} {
			if size >= from && !strings.Contains(short, want) {
				t.Errorf("%d bytes have no room for %s: %s", size, want, short)
			}
		}
	}
}

func TestAt(t *testing.T) {
	for _, path := range []string{"body.items.sku", "body.items[0].parts[].sku", "/body/items/*/sku"} {
		if s, err := shorten.At(order(t), path); err != nil || s.Description != "The code." {
			t.Errorf("%s: got %v, %v", path, s, err)
		}
	}
	if _, err := shorten.At(order(t), "body.items.code"); err == nil || !strings.Contains(err.Error(), "parts, sku") {
		t.Errorf("got %v", err)
	}
}
