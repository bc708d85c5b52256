// Package bridge gives tools to a loop that is not ours: definitions that one
// provider accepts, and the function that answers its calls. It links no model SDK.
package bridge

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/agentica-go/agentica/runtime/dialect"
	"github.com/agentica-go/agentica/runtime/tool"
)

// A Definition is a tool as a provider gets it. Its name and the keys in its
// schema may differ from the tool's own, where the provider would refuse those.
type Definition struct {
	Name, Description string
	// Schema describes the arguments.
	Schema json.RawMessage
	// Strict says that the tool can be declared strict.
	Strict bool
}

// Parameters returns the schema for an SDK that takes a map. Its values are
// JSON, so properties keep their order and numbers their digits.
func (d Definition) Parameters() map[string]any {
	var keywords map[string]json.RawMessage
	_ = json.Unmarshal(d.Schema, &keywords) // a lowered schema is an object
	parameters := make(map[string]any, len(keywords))
	for key, value := range keywords {
		parameters[key] = value
	}
	return parameters
}

// Tools are a dispatcher's tools in one provider's terms. They are safe for concurrent use.
type Tools struct {
	// Definitions are what to send with each request.
	Definitions []Definition

	dispatcher *tool.Dispatcher
	names      *dialect.Names
	schemas    map[string]*dialect.Schema
}

// New describes the tools that ctx's user can see now. After the registry has
// changed, call it again.
func New(ctx context.Context, d *tool.Dispatcher, target dialect.Target) (*Tools, error) {
	visible := d.Tools(ctx)
	names := make([]string, len(visible))
	for i, t := range visible {
		names[i] = t.Name
	}
	ts := &Tools{dispatcher: d, names: target.ToolNames(names), schemas: map[string]*dialect.Schema{}}
	for _, t := range visible {
		schema, err := target.Lower(t.Input.JSON())
		if err != nil {
			return nil, fmt.Errorf("bridge: %s: %w", t.Name, err)
		}
		ts.schemas[t.Name] = schema
		ts.Definitions = append(ts.Definitions, Definition{
			Name: ts.names.Lower(t.Name), Description: schema.Describe(t.Description),
			Schema: json.RawMessage(schema.JSON), Strict: schema.Strict,
		})
	}
	return ts, nil
}

// Dispatch answers a call as the model made it. It restores the tool's own names,
// and takes the call through every step of [tool.Dispatcher.Dispatch]. Send the
// result's Text back, whether or not it is a failure.
func (ts *Tools) Dispatch(ctx context.Context, r tool.Request) tool.Result {
	r.Name = ts.names.Restore(r.Name)
	if schema := ts.schemas[r.Name]; schema != nil {
		r.Arguments = schema.RestoreArgs(r.Arguments)
	}
	return ts.dispatcher.Dispatch(ctx, r)
}
