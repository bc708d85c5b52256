package mcp

import (
	"encoding/json"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/tool"
)

// A shape says how a tool's value becomes structured content, which must be an object.
type shape int

const (
	unstructured shape = iota // there is no schema; a value that is an object still goes as it is
	object                    // the value is the object
	wrapped                   // the value is under wrapperKey
)

const wrapperKey = "result"

// An output is what a server promises of a tool's results.
type output struct {
	shape  shape
	schema json.RawMessage
}

func outputOf(t *tool.Tool) output {
	if t.Output == nil {
		return output{}
	}
	tree, _ := t.Output.Tree()
	if tooLarge(tree) {
		return output{}
	}
	root, o := tree.Target(), output{shape: object}
	if root.Types != ir.ObjectType || tree.MayBeNull() {
		root = &ir.Schema{Types: ir.ObjectType, Properties: []*ir.Property{{Name: wrapperKey, Schema: tree, Required: true}}}
		o.shape = wrapped
	}
	if t.Bulk {
		root = loosen(root)
	}
	o.schema = ir.AppendJSON(nil, root.Value())
	return o
}

// tooLarge is true of results that reach most of an API's types. Clients
// compile every output schema as they list the tools.
func tooLarge(s *ir.Schema) bool {
	const maxSchemas = 400
	n := 0
	for range ir.Walk(s) {
		if n++; n > maxSchemas {
			return true
		}
	}
	return false
}

// loosen makes a third party's schema describe a result and refuse none. APIs
// depart from their documents, and a client throws away a result that does not
// match, though its call has taken effect.
func loosen(root *ir.Schema) *ir.Schema {
	plain := ir.Rewriter{Change: func(s *ir.Schema) { // a pattern may not even compile in the client
		s.Pattern, s.Format, s.PatternProperties = "", "", nil
	}}
	loose := &ir.Schema{Types: ir.ObjectType, Description: root.Description}
	for _, p := range root.Properties {
		either := []*ir.Schema{plain.Rewrite(p.Schema), {Description: "Anything else that the source sends."}}
		loose.Properties = append(loose.Properties, &ir.Property{Name: p.Name, Schema: &ir.Schema{AnyOf: either}})
	}
	return loose
}

// answer puts a result in the protocol's terms.
func answer(r tool.Result, s shape) *sdk.CallToolResult {
	out := &sdk.CallToolResult{IsError: r.Failure != nil}
	text, isObject := r.Text(), len(r.JSON) > 0 && r.JSON[0] == '{'
	switch {
	case out.IsError:
	case s == wrapped && !r.Cut:
		out.StructuredContent = map[string]json.RawMessage{wrapperKey: r.JSON}
	case isObject:
		out.StructuredContent = r.JSON
	case s != unstructured: // only an error may lack the content that a schema promised
		out.IsError, text = true, "The call took effect, but its result does not fit the output schema:\n"+text
	}
	if len(r.JSON) > 0 || len(r.Media) == 0 {
		out.Content = append(out.Content, &sdk.TextContent{Text: text})
	}
	for i, m := range r.Media {
		out.Content = append(out.Content, mediaContent(m, i+1))
	}
	return out
}

func mediaContent(m tool.Media, number int) sdk.Content {
	switch kind, _, _ := strings.Cut(m.Type, "/"); kind {
	case "image":
		return &sdk.ImageContent{MIMEType: m.Type, Data: m.Data}
	case "audio":
		return &sdk.AudioContent{MIMEType: m.Type, Data: m.Data}
	case "text":
		return &sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: attachment(number), MIMEType: m.Type, Text: string(m.Data)}}
	}
	return &sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: attachment(number), MIMEType: m.Type, Blob: m.Data}}
}

func attachment(number int) string { return fmt.Sprint("attachment:", number) }
