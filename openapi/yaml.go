package openapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v4"

	"github.com/agentica-go/agentica/ir"
)

// maxAliased is how many values aliases may add to those that a file spells out.
const maxAliased = 2_000_000

// parseYAML returns the first document of a file as a JSON value, and as a tree with positions.
func parseYAML(data []byte) (any, *yaml.Node, error) {
	var tree yaml.Node
	if err := yaml.NewDecoder(bytes.NewReader(data)).Decode(&tree); errors.Is(err, io.EOF) {
		return nil, nil, errors.New("the file is empty")
	} else if syntax, ok := errors.AsType[*yaml.LoadError](err); ok {
		// Quoting the line shows what cannot be seen in it, such as a tab.
		lines := bytes.Split(data, []byte("\n"))
		line := min(max(syntax.Mark.Line, 1), len(lines))
		return nil, nil, fmt.Errorf("line %d: %s: %+.80q", line, syntax.Message, lines[line-1])
	} else if err != nil {
		return nil, nil, err
	}
	c := converter{anchored: map[*yaml.Node]*converted{}}
	v := c.value(tree.Content[0])
	return v, tree.Content[0], c.err
}

// A converter turns YAML into JSON values. An alias shares its anchor's value,
// but counts in full, since whatever reads the document will visit it in full.
type converter struct {
	anchored      map[*yaml.Node]*converted
	size, aliased int
	err           error
}

type converted struct {
	value any
	size  int
}

func (c *converter) value(n *yaml.Node) any {
	if c.err != nil {
		return nil
	}
	if n.Kind == yaml.AliasNode {
		return c.alias(n)
	}
	before := c.size
	c.size++
	var v any
	switch n.Kind {
	case yaml.MappingNode:
		v = c.mapping(n)
	case yaml.SequenceNode:
		items := make([]any, len(n.Content))
		for i, item := range n.Content {
			items[i] = c.value(item)
		}
		v = items
	default:
		v = scalar(n)
	}
	if n.Anchor != "" {
		c.anchored[n] = &converted{v, c.size - before}
	}
	return v
}

func (c *converter) alias(n *yaml.Node) any {
	target := c.anchored[n.Alias]
	if target == nil {
		c.err = fmt.Errorf("line %d: alias *%s is inside its own anchor", n.Line, n.Value)
		return nil
	}
	c.size += target.size
	if c.aliased += target.size; c.aliased > maxAliased {
		c.err = fmt.Errorf("line %d: aliases expand to more than %d values", n.Line, maxAliased)
	}
	return target.value
}

func (c *converter) mapping(n *yaml.Node) ir.Object {
	object := make(ir.Object, 0, len(n.Content)/2)
	var merged []node
	for i := 0; i+1 < len(n.Content); i += 2 {
		key := n.Content[i]
		name := key.Value
		if key.Kind == yaml.AliasNode || key.Anchor != "" {
			name = node{value: c.value(key)}.text()
		}
		if v := c.value(n.Content[i+1]); name == "<<" && key.Style&quoted == 0 {
			merged = append(merged, node{value: v}.items()...)
		} else {
			object.Add(name, v)
		}
	}
	if merged == nil {
		return object
	}
	have := map[string]bool{}
	for _, m := range object {
		have[m.Key] = true
	}
	for _, source := range merged {
		for key, member := range source.members() {
			if !have[key] {
				have[key] = true
				object.Add(key, member.value)
			}
		}
	}
	return object
}

const quoted = yaml.DoubleQuotedStyle | yaml.SingleQuotedStyle | yaml.LiteralStyle | yaml.FoldedStyle

// scalar keeps as text whatever JSON has no spelling for, such as dates and
// 007. Where a schema wants a number, it converts the text.
func scalar(n *yaml.Node) any {
	if n.Style&quoted != 0 || n.Style&yaml.TaggedStyle != 0 && n.ShortTag() == "!!str" {
		return n.Value
	}
	switch n.Value {
	case "", "~", "null", "Null", "NULL":
		return nil
	case "true", "True", "TRUE":
		return true
	case "false", "False", "FALSE":
		return false
	}
	if isJSONNumber(n.Value) {
		return json.Number(n.Value)
	}
	return n.Value
}
