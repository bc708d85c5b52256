package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/runtime/mcp"
)

const mcpTokenVariable = "AGENTICA_MCP_TOKEN"

func mcpCommand(flags *flag.FlagSet) cli.Action {
	tools := toolFlags(flags)
	code := flags.Bool("code", false, "offer only search_tools and run_python, whose scripts call the tools in a sandbox")
	options := mcp.ServerOptions{Token: os.Getenv(mcpTokenVariable)}
	address := flags.String("http", "", "serve streamable HTTP at this `address`, such as :8080, in place of stdio; "+
		"beyond loopback it needs a bearer token in "+mcpTokenVariable)
	flags.Func("origin", "accept HTTP requests from this `origin`, or proxied under its host; may be repeated", func(origin string) error {
		options.Origins = append(options.Origins, origin)
		return nil
	})
	return func(ctx context.Context, std cli.Stdio, args []string) error {
		file, err := tools(args)
		switch {
		case err != nil:
			return err
		case len(file.OpenAPI)+len(file.MCP)+len(file.MCPFiles) == 0:
			return cli.ErrUsage
		}
		file.Code = file.Code || *code
		kit, err := file.Open(ctx, std.Err)
		if err != nil {
			return err
		}
		defer kit.Close()
		options.Name, options.Instructions = file.Name, kit.Guide
		d := kit.Dispatcher
		if kit.Code != nil {
			d.Approver = mcp.AskUser
			d = kit.Code.Dispatcher(d)
		}
		return serveMCP(ctx, std, mcp.NewServer(d, options), *address, len(kit.Dispatcher.Tools(ctx)))
	}
}

func serveMCP(ctx context.Context, std cli.Stdio, server *mcp.Server, address string, tools int) error {
	if address == "" {
		fmt.Fprintf(std.Err, "serving %d tools on stdio\n", tools)
		defer server.Close()
		return server.ServeIO(ctx, std.In, std.Out)
	}
	l, err := server.Listen(address)
	if errors.Is(err, mcp.ErrNoToken) {
		return fmt.Errorf("%w: set %s", err, mcpTokenVariable)
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(std.Err, "serving %d tools at http://%s/mcp\n", tools, l.Addr())
	return server.Serve(ctx, l)
}
