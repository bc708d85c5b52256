package openapi

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/agentica-go/agentica/ir"
)

// acceptsAny ends the warning for a schema of which nothing could be kept.
const acceptsAny = "; the schema accepts any value"

type flaw struct {
	file             *file
	pointer, message string
}

func (d *document) warn(at node, format string, args ...any) {
	d.flaws = append(d.flaws, flaw{at.file, at.pointer, fmt.Sprintf(format, args...)})
}

// warnings gives each flaw its line. Lines are only sought here, in one pass
// over each flawed file, so that a sound document pays nothing for them.
func (d *document) warnings() ir.Diagnostics {
	places := map[*file]places{}
	for _, f := range d.flaws {
		if places[f.file] == nil {
			places[f.file] = map[string]ir.Pos{}
		}
		for p := f.pointer; p != ""; p = parent(p) {
			places[f.file][p] = ir.Pos{}
		}
	}
	for f, wanted := range places {
		if f.yaml != nil {
			wanted.inYAML(f.yaml, "")
		} else {
			(&jsonCursor{Decoder: json.NewDecoder(bytes.NewReader(f.text)), text: f.text, line: 1}).find(wanted, "")
		}
	}
	var warnings ir.Diagnostics
	seen := map[flaw]bool{}
	for _, f := range d.flaws {
		if seen[f] {
			continue
		}
		seen[f] = true
		var pos ir.Pos
		for p := f.pointer; p != "" && pos.Line == 0; p = parent(p) {
			pos = places[f.file][p]
		}
		pos.File = f.file.name
		warnings = append(warnings, ir.Diagnostic{Pos: pos, Message: "#" + f.pointer + ": " + f.message, Warning: true})
	}
	return warnings
}

func parent(pointer string) string { return pointer[:max(0, strings.LastIndexByte(pointer, '/'))] }

// places holds the JSON Pointers whose positions are wanted, with all their parents.
type places map[string]ir.Pos

func (wanted places) inYAML(n *yaml.Node, pointer string) {
	for i, child := range n.Content {
		key, start := strconv.Itoa(i), child
		if n.Kind == yaml.MappingNode {
			if i%2 == 0 {
				continue
			}
			start = n.Content[i-1]
			key = start.Value
		}
		p := ir.JoinPointer(pointer, key)
		if _, ok := wanted[p]; ok {
			wanted[p] = ir.Pos{Line: start.Line, Column: start.Column}
			wanted.inYAML(child, p)
		}
	}
}

// A jsonCursor walks text that is known to be valid, so its reads cannot fail.
type jsonCursor struct {
	*json.Decoder
	text                    []byte
	offset, line, lineStart int
}

func (c *jsonCursor) find(wanted places, pointer string) {
	open, _ := c.Token()
	if _, ok := open.(json.Delim); !ok {
		return
	}
	var skipped json.RawMessage
	for i := 0; c.More(); i++ {
		pos, key := c.pos(), strconv.Itoa(i)
		if open == json.Delim('{') {
			token, _ := c.Token()
			key, _ = token.(string)
		}
		p := ir.JoinPointer(pointer, key)
		if _, ok := wanted[p]; ok {
			wanted[p] = pos
			c.find(wanted, p)
		} else if c.Decode(&skipped) != nil {
			return
		}
	}
	_, _ = c.Token()
}

// pos returns the position of the next token.
func (c *jsonCursor) pos() ir.Pos {
	next := len(c.text) - len(bytes.TrimLeft(c.text[c.InputOffset():], ", \t\r\n"))
	passed := c.text[c.offset:next]
	if i := bytes.LastIndexByte(passed, '\n'); i >= 0 {
		c.line, c.lineStart = c.line+bytes.Count(passed, []byte("\n")), c.offset+i+1
	}
	c.offset = next
	return ir.Pos{Line: c.line, Column: next - c.lineStart + 1}
}
