package ir_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/ir"
)

// version1 must open whole in every later release.
const version1 = `{
  "version": 1,
  "package": "shop",
  "tools": [
    {
      "name": "outline",
      "description": "Stores an outline.",
      "set": "shop",
      "tags": ["books"],
      "effect": "destructive",
      "bulk": true,
      "idempotent": true,
      "hostOnly": ["user"],
      "inputSchema": {
        "type": "object",
        "properties": {
          "root": {"$ref": "#/inputTypes/Section"}
        },
        "required": ["root"]
      },
      "outputSchema": {"type": "integer", "maximum": 9007199254740993}
    }
  ],
  "inputTypes": {
    "Section": {
      "type": "array",
      "items": {"$ref": "#/inputTypes/Section"}
    }
  }
}
`

func TestManifestOpensWhole(t *testing.T) {
	for _, text := range []string{version1, "\ufeff" + strings.ReplaceAll(version1, "\n", "\r\n")} {
		p, warnings, err := ir.ReadManifest([]byte(text))
		if err != nil || warnings != nil || !ir.IsManifest([]byte(text)) {
			t.Fatal(err, warnings)
		}
		if got, err := p.Manifest(); err != nil || string(got) != version1 {
			t.Errorf("%v: got\n%s", err, got)
		}
	}
}

func TestManifestErrors(t *testing.T) {
	for text, want := range map[string]string{
		`{"version":2}`:        "upgrade Agentica",
		`{"tools":[]}`:         "neither a manifest",
		`[{"name":"a"}]`:       "tool 1: a has no inputSchema",
		`[{"inputSchema":{}}]`: "tool 1: it has no name",
		"[\n{":                 "line 2",
	} {
		if _, _, err := ir.ReadManifest([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func FuzzReadManifest(f *testing.F) {
	f.Add([]byte(version1))
	f.Add([]byte(`[{"name":"a","inputSchema":{"$ref":"#"}}]`))
	f.Add([]byte(`{"version":1,"types":[{"name":"A"}],"tools":[{"name":"a","inputSchema":{"$ref":"x"}}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, _, err := ir.ReadManifest(data)
		if err != nil {
			return
		}
		text, err := p.Manifest()
		if err == nil {
			_, _, err = ir.ReadManifest(text)
		}
		if err != nil || !bytes.HasSuffix(text, []byte("}\n")) {
			t.Errorf("%v: %s", err, text)
		}
	})
}
