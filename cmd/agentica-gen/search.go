package main

import (
	"bufio"
	"context"
	"encoding/json"
	"flag"
	"fmt"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/selector"
)

const maxQueryLine = 16 << 20

func searchCommand(flags *flag.FlagSet) cli.Action {
	limit := flags.Int("k", selector.DefaultLimit, "the most names to print for a query")
	return func(ctx context.Context, std cli.Stdio, args []string) error {
		if len(args) != 1 {
			return cli.ErrUsage
		}
		if *limit < 1 {
			return fmt.Errorf("-k is %d, and must be at least 1", *limit)
		}
		p, err := loadSource(ctx, std.Err, args[0])
		if err != nil {
			return err
		}
		view, tools := ir.InputView(), make([]selector.Tool, len(p.Tools))
		for i, t := range p.Tools {
			tools[i] = selector.Tool{Name: t.Name, Description: t.Description, Tags: t.Tags, Schema: ir.JSON(view.Of(t.Args).Value())}
		}
		index, err := selector.Lexical().Index(ctx, tools)
		if err != nil {
			return err
		}
		queries := bufio.NewScanner(transform.NewReader(std.In, unicode.BOMOverride(transform.Nop)))
		queries.Buffer(nil, maxQueryLine)
		out := json.NewEncoder(std.Out)
		out.SetEscapeHTML(false)
		for queries.Scan() && ctx.Err() == nil {
			found, err := index.Search(ctx, selector.Query{Text: queries.Text(), Limit: *limit})
			if err != nil {
				return err
			}
			if err := out.Encode(found.Names); err != nil {
				return err
			}
		}
		if err := queries.Err(); err != nil {
			return fmt.Errorf("reading a query of at most %d MiB: %w", maxQueryLine>>20, err)
		}
		return ctx.Err()
	}
}
