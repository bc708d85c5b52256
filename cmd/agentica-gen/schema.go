package main

import (
	"context"
	"flag"
	"fmt"
	"strings"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/dialect"
)

func schemaCommand(flags *flag.FlagSet) cli.Action {
	var target dialect.Target
	flags.Func("target", fmt.Sprintf("lower the tools for a `provider`: one of %v", dialect.Targets()), func(name string) (err error) {
		target, err = dialect.ParseTarget(name)
		return err
	})
	return func(ctx context.Context, std cli.Stdio, args []string) error {
		if len(args) != 1 {
			return cli.ErrUsage
		}
		p, err := loadSource(ctx, std.Err, args[0])
		if err != nil {
			return err
		}
		if target != "" {
			return printLowered(std, target, p.Tools)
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

// printLowered prints a tool a line, since indenting would change the bytes that are sent.
func printLowered(std cli.Stdio, target dialect.Target, tools []*ir.Tool) error {
	own := make([]string, len(tools))
	for i, t := range tools {
		own[i] = t.Name
	}
	view, names := ir.InputView(), target.ToolNames(own)
	lines := make([]string, len(tools))
	for i, t := range tools {
		schema, err := target.Lower(ir.JSON(view.Of(t.Args).Value()))
		if err != nil {
			return fmt.Errorf("%s: %w", t.Name, err)
		}
		strict := ""
		if target == dialect.OpenAIStrict {
			strict = fmt.Sprintf(`"strict":%t,`, schema.Strict)
		}
		lines[i] = fmt.Sprintf("\n"+`{"name":%s,"description":%s,%s"inputSchema":%s}`,
			ir.JSON(names.Lower(t.Name)), ir.JSON(schema.Describe(t.Description)), strict, schema.JSON)
		for _, note := range schema.Notes {
			if note.Kind == dialect.NotStrict {
				fmt.Fprintf(std.Err, "%s is not strict: %s\n", t.Name, note)
			}
		}
	}
	_, err := fmt.Fprintf(std.Out, "[%s\n]\n", strings.Join(lines, ","))
	return err
}
