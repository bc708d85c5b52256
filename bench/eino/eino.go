// Package eino shows tools in an eino agent. It is in this module so that users'
// module graphs stay free of eino; copy the file to use it.
package eino

import (
	"context"
	"encoding/json"

	einotool "github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"
	"github.com/eino-contrib/jsonschema"

	"github.com/agentica-go/agentica/runtime/bridge"
	"github.com/agentica-go/agentica/runtime/tool"
)

// Tools returns the configuration of a tools node, or of an agent's tools.
func Tools(tools *bridge.Tools) (compose.ToolsNodeConfig, error) {
	// A failure is text for the model. As an error it would end eino's run.
	dispatch := func(ctx context.Context, name, arguments string) (string, error) {
		result := tools.Dispatch(ctx, tool.Request{ID: compose.GetToolCallID(ctx), Name: name, Arguments: arguments})
		if result.Failure != nil && result.Failure.Kind == tool.Aborted {
			return "", result.Failure
		}
		return result.Text(), nil
	}
	config := compose.ToolsNodeConfig{UnknownToolsHandler: dispatch}
	for _, d := range tools.Definitions {
		var parameters jsonschema.Schema
		if err := json.Unmarshal(d.Schema, &parameters); err != nil {
			return config, err
		}
		info := &schema.ToolInfo{Name: d.Name, Desc: d.Description, ParamsOneOf: schema.NewParamsOneOfByJSONSchema(&parameters)}
		config.Tools = append(config.Tools, adapter{info, dispatch})
	}
	return config, nil
}

type adapter struct {
	info     *schema.ToolInfo
	dispatch func(ctx context.Context, name, arguments string) (string, error)
}

func (a adapter) Info(context.Context) (*schema.ToolInfo, error) { return a.info, nil }

func (a adapter) InvokableRun(ctx context.Context, arguments string, _ ...einotool.Option) (string, error) {
	return a.dispatch(ctx, a.info.Name, arguments)
}
