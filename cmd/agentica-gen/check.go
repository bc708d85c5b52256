package main

import (
	"context"
	"flag"
	"fmt"
	"strings"

	"github.com/agentica-go/agentica/internal/cli"
)

func checkCommand(flags *flag.FlagSet) cli.Action {
	config := loaderFlags(flags)
	return func(ctx context.Context, std cli.Stdio, patterns []string) error {
		outputs, err := compile(ctx, std.Err, config, patterns)
		if err != nil {
			return err
		}
		drifted := false
		for _, out := range outputs {
			files, err := out.files()
			if err != nil {
				return err
			}
			for _, f := range files {
				if !f.current() {
					drifted = true
					fmt.Fprintf(std.Out, "%s: %s\n", relative(f.path), f.state())
				}
			}
		}
		if !drifted {
			return nil
		}
		fmt.Fprintln(std.Out, strings.TrimSpace("\tto mend: go tool agentica-gen "+strings.Join(patterns, " ")))
		return cli.ErrFinding
	}
}

func (f file) state() string {
	switch {
	case f.have == nil:
		return "missing"
	case f.want == nil:
		return "orphaned: nothing in the package is marked"
	}
	return "out of date"
}
