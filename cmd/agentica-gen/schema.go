package main

import (
	"context"
	"flag"
	"fmt"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/ir"
)

func schemaCommand(*flag.FlagSet) cli.Action {
	return func(ctx context.Context, std cli.Stdio, args []string) error {
		if len(args) != 1 {
			return cli.ErrUsage
		}
		p, err := loadSource(ctx, std.Err, args[0])
		if err != nil {
			return err
		}
		view, tools := ir.InputView(), []any{}
		for _, t := range p.Tools {
			tools = append(tools, ir.Object{
				{Key: "name", Value: t.Name},
				{Key: "description", Value: t.Description},
				{Key: "inputSchema", Value: view.Of(t.Args).Value()},
			})
		}
		_, err = fmt.Fprintf(std.Out, "%s\n", ir.Indent(tools))
		return err
	}
}
