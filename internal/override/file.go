// Package override reads the optional file in which users adjust what they
// cannot annotate, and applies it to what a front end has described.
package override

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/agentica-go/agentica/ir"
)

// FileName is the file that [Find] looks for.
const FileName = "agentica.overrides.yaml"

const version = "1"

// A File is a parsed override file. A nil File changes nothing.
type File struct {
	tools []*toolEntry
	types []*entry
}

type toolEntry struct {
	key               string
	pos               ir.Pos
	hide              bool
	name, description *string
	effect            *ir.Effect
	noLint            []string
	args              entry // its properties are the parameters
	result            *entry
}

// An entry changes a type or a property.
type entry struct {
	key               string
	pos               ir.Pos
	hide              bool
	name, description *string
	// host is empty to take the name from the property.
	host               *string
	required, readOnly *bool
	schema, constrain  *ir.Schema
	properties         []*entry
	noLint             []string
}

// Find reads the override file in dir. It returns nil if there is none.
func Find(dir string) (*File, error) {
	f, err := Read(filepath.Join(dir, FileName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return f, err
}

// Read reads the override file at path.
func Read(path string) (*File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse reads the text of an override file. The error is an [ir.Diagnostics].
func Parse(path string, data []byte) (*File, error) {
	var docs []yaml.Node
	if err := yaml.Load(data, &docs, yaml.WithAllDocuments()); err != nil {
		return nil, ir.Diagnostics{{Pos: ir.Pos{File: path}, Message: err.Error()}}
	}
	if len(docs) != 1 {
		return nil, ir.Diagnostics{{
			Pos: ir.Pos{File: path}, Message: fmt.Sprintf("want one YAML document, found %d", len(docs)),
			Fix: "write one that starts with version: " + version,
		}}
	}
	root := &docs[0]
	if root.Kind == yaml.DocumentNode {
		root = root.Content[0]
	}
	p := parser{path: path, steps: maxSteps}
	f := p.file(root)
	if err := p.diagnostics.Err(); err != nil {
		return nil, err
	}
	return f, nil
}

// maxSteps bounds the nodes that are visited, since aliases can multiply them without end.
const maxSteps = 100_000

type parser struct {
	path        string
	steps       int
	diagnostics ir.Diagnostics
}

func (p *parser) pos(n *yaml.Node) ir.Pos {
	return ir.Pos{File: p.path, Line: n.Line, Column: n.Column}
}

func (p *parser) errorf(n *yaml.Node, fix, format string, args ...any) {
	if p.steps >= 0 {
		p.diagnostics = append(p.diagnostics, ir.Diagnostic{Pos: p.pos(n), Message: fmt.Sprintf(format, args...), Fix: fix})
	}
}

// resolve follows an alias.
func (p *parser) resolve(n *yaml.Node) *yaml.Node {
	if p.steps == 0 {
		p.errorf(n, "look for an alias inside its own anchor", "the file expands to more than %d values", maxSteps)
	}
	if p.steps--; p.steps < 0 {
		return &yaml.Node{Kind: yaml.ScalarNode}
	}
	if n.Alias != nil {
		return n.Alias
	}
	return n
}

// each visits the members of a mapping. An empty value counts as one without members.
func (p *parser) each(n *yaml.Node, visit func(key, value *yaml.Node)) {
	if n = p.resolve(n); n.Kind != yaml.MappingNode {
		if n.ShortTag() != "!!null" {
			p.errorf(n, "", "want keys with values here")
		}
		return
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(n.Content, 2) {
		key := p.resolve(pair[0])
		if seen[key.Value] {
			p.errorf(key, "join the two", "%q stands twice", key.Value)
		}
		seen[key.Value] = true
		visit(key, p.resolve(pair[1]))
	}
}

// only is each for a mapping whose keys are fixed.
func (p *parser) only(n *yaml.Node, keys []string, visit func(key string, value *yaml.Node)) {
	p.each(n, func(key, value *yaml.Node) {
		if slices.Contains(keys, key.Value) {
			visit(key.Value, value)
		} else {
			p.errorf(key, "use one of: "+strings.Join(keys, ", "), "unknown key %q", key.Value)
		}
	})
}

func (p *parser) file(root *yaml.Node) *File {
	f, versioned := &File{}, false
	p.only(root, []string{"version", "tools", "types"}, func(key string, v *yaml.Node) {
		switch key {
		case "version":
			if versioned = true; v.Value != version {
				p.errorf(v, "upgrade Agentica, or write version: "+version, "this release cannot read version %q", v.Value)
			}
		case "tools":
			p.each(v, func(key, v *yaml.Node) { f.tools = append(f.tools, p.tool(key, v)) })
		case "types":
			p.each(v, func(key, v *yaml.Node) { f.types = append(f.types, p.entry(key, v, valueKeys)) })
		}
	})
	if !versioned {
		p.errorf(root, "start it with version: "+version, "the file has no version")
	}
	return f
}

func (p *parser) tool(key, n *yaml.Node) *toolEntry {
	t := &toolEntry{key: key.Value, pos: p.pos(key)}
	p.only(n, []string{"hide", "name", "description", "effect", "parameters", "result", "nolint"}, func(key string, v *yaml.Node) {
		switch key {
		case "hide":
			t.hide = p.flag(v)
		case "name":
			if t.name = p.text(v); !ValidToolName(*t.name) {
				p.errorf(v, ToolNameRule, "%q cannot name a tool", *t.name)
			}
		case "description":
			t.description = p.text(v)
		case "effect":
			effect, ok := map[string]ir.Effect{"readonly": ir.ReadOnly, "writes": ir.Writes, "destructive": ir.Destructive}[v.Value]
			if t.effect = &effect; !ok {
				p.errorf(v, "use one of: readonly, writes, destructive", "unknown effect %q", v.Value)
			}
		case "nolint":
			t.noLint = p.list(v)
		case "parameters":
			t.args.properties = p.properties(v)
		case "result":
			t.result = p.entry(v, v, valueKeys)
		}
	})
	return t
}

var (
	valueKeys    = []string{"description", "constrain", "schema", "properties"}
	propertyKeys = append([]string{"hide", "name", "host", "required", "readonly", "nolint"}, valueKeys...)
)

func (p *parser) properties(n *yaml.Node) (entries []*entry) {
	p.each(n, func(key, v *yaml.Node) { entries = append(entries, p.entry(key, v, propertyKeys)) })
	return entries
}

func (p *parser) entry(key, n *yaml.Node, keys []string) *entry {
	e := &entry{key: key.Value, pos: p.pos(key)}
	p.only(n, keys, func(key string, v *yaml.Node) {
		switch key {
		case "hide":
			e.hide = p.flag(v)
		case "name":
			e.name = p.text(v)
		case "description":
			e.description = p.text(v)
		case "host":
			if v.ShortTag() != "!!bool" {
				e.host = p.text(v)
			} else if p.flag(v) {
				e.host = new("")
			}
		case "required":
			e.required = new(p.flag(v))
		case "readonly":
			e.readOnly = new(p.flag(v))
		case "nolint":
			e.noLint = p.list(v)
		case "constrain":
			e.constrain = p.schema(v)
		case "schema":
			e.schema = p.schema(v)
		case "properties":
			e.properties = p.properties(v)
		}
	})
	return e
}

func (p *parser) flag(n *yaml.Node) bool {
	if n.ShortTag() != "!!bool" {
		p.errorf(n, "", "want true or false")
	}
	return strings.EqualFold(n.Value, "true")
}

func (p *parser) text(n *yaml.Node) *string {
	if n.Kind != yaml.ScalarNode || n.ShortTag() == "!!null" {
		p.errorf(n, "", "want text")
	}
	return new(strings.TrimSpace(n.Value))
}

// list reads a list of texts, or a single one.
func (p *parser) list(n *yaml.Node) (texts []string) {
	if n.Kind != yaml.SequenceNode {
		return []string{*p.text(n)}
	}
	for _, item := range n.Content {
		texts = append(texts, *p.text(p.resolve(item)))
	}
	return texts
}

func (p *parser) schema(n *yaml.Node) *ir.Schema {
	s, err := ReadSchema(p.value(n))
	if err != nil {
		p.errorf(n, "", "%v", err)
	}
	return s
}

// value turns YAML into JSON, keeping the order of keys and the digits of numbers.
func (p *parser) value(n *yaml.Node) any {
	switch n.Kind {
	case yaml.MappingNode:
		object := ir.Object{}
		p.each(n, func(key, v *yaml.Node) { object.Add(key.Value, p.value(v)) })
		return object
	case yaml.SequenceNode:
		items := []any{}
		for _, item := range n.Content {
			items = append(items, p.value(p.resolve(item)))
		}
		return items
	}
	switch n.ShortTag() {
	case "!!null":
		return nil
	case "!!bool":
		return p.flag(n)
	case "!!int", "!!float":
		if !json.Valid([]byte(n.Value)) {
			p.errorf(n, "write it in plain digits, or quote it if it is text", "%s is not a JSON number", n.Value)
			return json.Number("0")
		}
		return json.Number(n.Value)
	}
	return n.Value
}
