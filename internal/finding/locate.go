package finding

import (
	"bytes"
	"encoding/json"

	"github.com/agentica-go/agentica/ir"
)

// Locate gives the tools of p their lines in the manifest, or the JSON array,
// that they were read from.
func Locate(p *ir.Package, file string, text []byte) {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	dec := json.NewDecoder(bytes.NewReader(text))
	var skipped json.RawMessage
	if opening, _ := dec.Token(); opening == json.Delim('{') {
		for key, _ := dec.Token(); key != "tools"; key, _ = dec.Token() {
			if dec.Decode(&skipped) != nil {
				return
			}
		}
		_, _ = dec.Token() // the list's bracket; a failure shows below
	}
	line, counted := 1, 0
	for _, t := range p.Tools {
		if dec.Decode(&skipped) != nil {
			return
		}
		start := int(dec.InputOffset()) - len(skipped)
		line, counted = line+bytes.Count(text[counted:start], []byte("\n")), start
		t.Pos = ir.Pos{File: file, Line: line}
	}
}
