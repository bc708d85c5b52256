package yamlfile_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/agentica-go/agentica/internal/yamlfile"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

// settings decodes to the JSON that the YAML became.
var settings = tool.Type[string]{Schema: schema, Decoder: func(s *validate.Scanner, v *string) {
	text, _ := json.Marshal(s.Any())
	*v = string(text)
	_, err := schema.Check(*v, validate.Options{Exact: true})
	s.Check(err == nil)
}}

var schema = &validate.Schema{Source: `{"type":"object","additionalProperties":false,"properties":{
	"text":{"type":"string"}, "count":{"type":"integer"}, "flag":{"type":"boolean"}, "any":{},
	"list":{"type":"array","items":{"type":"string"}},
	"items":{"type":"array","items":{"type":"object","required":["id"],"properties":{"id":{"type":"string"}}}}}}`}

func TestValues(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("text: é\r\n")
	for _, c := range [][2]string{
		{"\ufeff---\r\ntext: |\r\n  a\r\n  b\r\n...\r\n", `{"text":"a\nb\n"}`},
		{utf16, `{"text":"é"}`},
		{"text: 1.10\nlist: [8080, no, true, 007]", `{"list":["8080","no","true","007"],"text":"1.10"}`},
		{"flag: Yes\ncount: 1_000", `{"count":1000,"flag":true}`},
		{`{"flag": "false", "count": "12"}`, `{"count":12,"flag":false}`},
		{"list: one\nitems: {id: 1}", `{"items":[{"id":"1"}],"list":["one"]}`},
		{"list:\n  # - none\nany:", `{"any":null}`},
		{"any: [no, '1', 9007199254740993, 2026-01-02, true]", `{"any":["no","1",9007199254740993,"2026-01-02",true]}`},
		{"items: [&a {id: a, x: 1}, {<<: *a, id: b}]", `{"items":[{"id":"a","x":1},{"id":"b","x":1}]}`},
		{"text: two words # why\nlist: one #why", `{"list":["one"],"text":"two words"}`},
	} {
		if got, err := yamlfile.Decode("f", []byte(c[0]), settings); err != nil || got != c[1] {
			t.Errorf("%q gave %s, %v", c[0], got, err)
		}
	}
}

func TestFaults(t *testing.T) {
	for _, c := range [][2]string{
		{"# nothing\n", "f: the file is empty"},
		{"text: a\ncuont: 1", `f:2:1: cuont: `},
		{"count: many", `f:1:1: count: expected an integer`},
		{"items:\n  - id: a\n  - x: 1", "f:3:5: items[1].id: missing"},
		{"text: a\n\ntext: b", `f:3:1: "text" is already set on line 1`},
		{"text: a\n---\ntext: b", "f:3: a second YAML document"},
		{"list:\n\t- a", "indent with spaces"},
		{"count:\u00a01\ntext: a", "no-break spaces"},
		{"```yaml\ntext: a\n```", "Markdown fence"},
		{"list: [*]", "starts with *"},
		{"list:\n  - !internal", "starts with !"},
		{"text: Note: be brief", `holds ": "`},
		{"text: Refund order #1042", `"#1042" as a comment`},
		{"count: 1\ntext: caf\xe9", "f:2: the text is not UTF-8"},
		{"any: &a [*a]", "alias inside its own anchor"},
		{"any: &a {<<: *a}", "alias inside its own anchor"},
		{strings.Repeat("#", 4<<20+1), "larger than 4 MiB"},
	} {
		if _, err := yamlfile.Decode("f", []byte(c[0]), settings); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.40q gave %v", c[0], err)
		}
	}
}

func TestLocate(t *testing.T) {
	at := yamlfile.Locate("f", []byte("text: a\nitems:\n  - id: a\n  - x: 1\n    id: b\n"))
	if found, around := at("items", "1", "id").String(), at("items", "1", "y").String(); found != "f:5:5" || around != "f:4:5" {
		t.Error(found, around)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add("items: [&a {id: a}, {<<: [*a]}]\nlist: x #1\n? [k]\n: !!str 1\nany: 1e3")
	f.Fuzz(func(t *testing.T, text string) {
		_, err := yamlfile.Decode("f", []byte(text), tool.Any)
		if _, placed := errors.AsType[ir.Diagnostics](err); err != nil && !placed {
			t.Errorf("no place: %v", err)
		}
		_, _ = yamlfile.Decode("f", []byte(text), settings)
	})
}
