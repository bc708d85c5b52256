package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/validate"
)

func validateCommand(flags *flag.FlagSet) cli.Action {
	exact := flags.Bool("exact", false, "mend nothing")
	return func(ctx context.Context, std cli.Stdio, args []string) error {
		if len(args) != 2 {
			return cli.ErrUsage
		}
		p, err := loadSource(ctx, std.Err, args[0])
		if err != nil {
			return err
		}
		t, err := findTool(p, args[1])
		if err != nil {
			return err
		}
		mended, err := readArguments(std, t, validate.Options{Exact: *exact})
		if err != nil {
			return err
		}
		_, err = fmt.Fprintln(std.Out, mended)
		return err
	}
}

// readArguments returns the arguments on stdin, mended and compact. If they are
// not valid, it prints the feedback and returns a finding.
func readArguments(std cli.Stdio, t *ir.Tool, o validate.Options) (string, error) {
	text, err := io.ReadAll(io.LimitReader(std.In, validate.DefaultMaxBytes+1))
	if err != nil {
		return "", err
	}
	mended, err := validate.NewSchema(ir.InputView().Of(t.Args)).Check(string(text), o)
	if feedback, ok := errors.AsType[*validate.Feedback](err); ok {
		fmt.Fprintln(std.Out, feedback)
		return "", cli.ErrFinding
	}
	if err != nil {
		return "", err
	}
	v, err := ir.ParseJSON([]byte(mended))
	return ir.JSON(v), err
}
