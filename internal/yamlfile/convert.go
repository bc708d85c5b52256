package yamlfile

import (
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/agentica-go/agentica/ir"
)

// Aliases can multiply a file's values without end.
const (
	maxValues   = 1_000_000
	maxDepth    = 100
	maxExpanded = 4 * maxBytes
)

// A converter turns YAML into the JSON value that a schema asks for.
type converter struct {
	file          string
	places        map[string]*yaml.Node
	values, bytes int
	exhausted     bool
	faults        ir.Diagnostics
}

func (c *converter) fault(n *yaml.Node, fix, format string, args ...any) {
	c.faults = append(c.faults, failure(ir.Pos{File: c.file, Line: n.Line, Column: n.Column}, fix, format, args...)...)
}

func (c *converter) value(n *yaml.Node, s *ir.Schema, path string, depth int) any {
	if n.Alias != nil {
		n = n.Alias
	}
	c.values++
	c.bytes += len(n.Value) + len(path)
	if !c.exhausted && (c.values > maxValues || c.bytes > maxExpanded || depth > maxDepth) {
		c.exhausted = true
		c.fault(n, "look for an alias inside its own anchor", "the file expands to more than %d values, %d MiB or %d levels",
			maxValues, maxExpanded>>20, maxDepth)
	}
	if c.exhausted {
		return nil
	}
	if n.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(n.ShortTag(), "!!") {
		c.fault(n, "put quotes around a value that starts with !", "YAML reads %s as a tag", n.Tag)
		return nil
	}
	s = resolve(s)
	if n.Kind == yaml.SequenceNode || s.Types == ir.Array && !isNull(n) {
		items := n.Content
		if n.Kind != yaml.SequenceNode {
			items = []*yaml.Node{n}
		}
		list := make([]any, len(items))
		for i, item := range items {
			at := element(path, i)
			c.places[at] = item
			list[i] = c.value(item, s.Items, at, depth+1)
		}
		return list
	}
	if n.Kind == yaml.MappingNode {
		return c.object(n, s, path, depth)
	}
	v := scalar(n, s.Types)
	if _, isText := v.(string); isText && losesItsEnd(n) {
		c.fault(n, "put quotes around the text, or a space after the #", "YAML reads %.40q as a comment", n.LineComment)
	}
	return v
}

// losesItsEnd reports whether a comment is more likely part of the text, as in: Refund order #1042.
func losesItsEnd(n *yaml.Node) bool {
	rest, commented := strings.CutPrefix(n.LineComment, "#")
	if !commented || n.Style != 0 || rest == "" || strings.ContainsAny(rest[:1], " \t#") {
		return false
	}
	return strings.Contains(n.Value, " ") || '0' <= rest[0] && rest[0] <= '9'
}

// resolve follows references. Where no schema applies, any value will do.
func resolve(s *ir.Schema) *ir.Schema {
	for s != nil && s.Ref != nil {
		s = s.Ref.Schema
	}
	if s == nil {
		return &ir.Schema{}
	}
	return s
}

func (c *converter) object(n *yaml.Node, s *ir.Schema, path string, depth int) ir.Object {
	object, seen := ir.Object{}, map[string]*yaml.Node{}
	var merged []*yaml.Node
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := pair[0], pair[1]
		if key.ShortTag() == "!!merge" {
			if value.Kind == yaml.SequenceNode {
				merged = append(merged, value.Content...)
			} else {
				merged = append(merged, value)
			}
			continue
		}
		if key.Kind != yaml.ScalarNode {
			c.fault(key, "put quotes around it", "a key must be plain text")
			continue
		}
		if first := seen[key.Value]; first != nil {
			c.fault(key, "join the two", "%q is already set on line %d", key.Value, first.Line)
			continue
		}
		seen[key.Value] = key
		member := s.AdditionalProperties
		if p := s.Property(key.Value); p != nil {
			if member = p.Schema; isNull(value) && resolve(member).Types != 0 {
				continue // a key whose entries are all commented out
			}
		}
		at := below(path, key.Value)
		c.places[at] = key
		object.Add(key.Value, c.value(value, member, at, depth+1))
	}
	for _, source := range merged {
		inherited, ok := c.value(source, s, path+"\x00<<", depth+1).(ir.Object)
		if !ok && !c.exhausted {
			c.fault(source, "", "<< takes keys with values")
		}
		for _, m := range inherited {
			if seen[m.Key] == nil {
				seen[m.Key] = source
				object.Add(m.Key, m.Value)
			}
		}
	}
	return object
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// scalar reads n as one of the types if it can. Numbers keep their digits.
func scalar(n *yaml.Node, types ir.Types) any {
	if isNull(n) {
		return nil
	}
	// Where text will do, only YAML's own spellings mean anything else.
	if types == ir.String || types.Allows(ir.String) && n.ShortTag() == "!!str" && n.Style != 0 {
		return n.Value
	}
	word := strings.ToLower(n.Value)
	if types == ir.Boolean {
		switch word {
		case "yes", "on":
			return true
		case "no", "off":
			return false
		}
	}
	if word == "true" || word == "false" {
		return word == "true"
	}
	if !types.Allows(ir.String) {
		word = strings.ReplaceAll(word, "_", "")
	}
	if number := json.Number(""); !strings.ContainsAny(word, "\" \t\n") && json.Unmarshal([]byte(word), &number) == nil && number != "" {
		return number
	}
	return n.Value
}
