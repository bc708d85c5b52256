package openapi

import (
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

// warnings gives each flaw, once, with its line.
func (d *document) warnings() ir.Diagnostics {
	var warnings ir.Diagnostics
	var nodes []node
	seen := map[flaw]bool{}
	for _, f := range d.flaws {
		if !seen[f] {
			seen[f], nodes = true, append(nodes, node{file: f.file, pointer: f.pointer})
			warnings = append(warnings, ir.Diagnostic{Message: "#" + f.pointer + ": " + f.message, Warning: true})
		}
	}
	for i, pos := range locate(nodes) {
		warnings[i].Pos = pos
	}
	return warnings
}

// locate returns the position of each node, or else of the nearest one around
// it. One pass over a file for a few places is cheaper than a place in every value.
func locate(nodes []node) []ir.Pos {
	byFile := map[*file]places{}
	for _, n := range nodes {
		if byFile[n.file] == nil {
			byFile[n.file] = places{}
		}
		for p := n.pointer; p != ""; p = parent(p) {
			byFile[n.file][p] = ir.Pos{}
		}
	}
	for f, wanted := range byFile {
		if f.yaml != nil {
			wanted.inYAML(f.yaml, "")
		} else {
			wanted.inJSON(f.text)
		}
	}
	positions := make([]ir.Pos, len(nodes))
	for i, n := range nodes {
		for p := n.pointer; p != "" && positions[i].Line == 0; p = parent(p) {
			positions[i] = byFile[n.file][p]
		}
		positions[i].File = n.file.name
	}
	return positions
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

// inJSON walks text that is known to be valid.
func (wanted places) inJSON(text []byte) {
	// A level is an open object or list. Only one that is wanted has its members looked at.
	type level struct {
		pointer        string
		wanted, isList bool
		count          int
	}
	var open []level
	next, atMember := level{wanted: true}, false
	line, lineStart := 1, 0
	for i := 0; i < len(text); i++ {
		c, start := text[i], i
		if c == '\n' {
			line, lineStart = line+1, i+1
		}
		if c <= ' ' {
			continue
		}
		if c == '"' {
			for i++; text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		}
		if atMember {
			top := &open[len(open)-1]
			if next.wanted = false; top.wanted {
				key := strconv.Itoa(top.count)
				if top.count++; !top.isList {
					_ = json.Unmarshal(text[start:i+1], &key) // fails only at the end of an empty object
				}
				next.pointer = ir.JoinPointer(top.pointer, key)
				if _, next.wanted = wanted[next.pointer]; next.wanted {
					wanted[next.pointer] = ir.Pos{Line: line, Column: start - lineStart + 1}
				}
			}
		}
		switch atMember = c == '{' || c == '[' || c == ','; c {
		case '{', '[':
			next.isList = c == '['
			open = append(open, next)
		case '}', ']':
			open = open[:len(open)-1]
		}
	}
}
