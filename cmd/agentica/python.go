package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"time"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/sandbox"
)

func pythonCommand(flags *flag.FlagSet) cli.Action {
	var workspace sandbox.Workspace
	timeout := flags.Duration("timeout", 30*time.Second, "stop the script after this `duration`")
	memory := flags.Uint("memory", 0, "the interpreter's memory, in `MiB` (default 256, or 1024 for native Python)")
	isolation := isolationFlag(flags)
	flags.StringVar(&workspace.Dir, "dir", "", "let the script read this `folder`, as its working folder")
	flags.BoolVar(&workspace.Writable, "write", false, "let the script change the folder that -dir names")

	return func(ctx context.Context, std cli.Stdio, args []string) error {
		switch {
		case len(args) > 1:
			return errors.New("it runs one FILE and passes it no arguments")
		case *timeout <= 0:
			return errors.New("-timeout must be more than zero")
		case workspace.Writable && workspace.Dir == "":
			return errors.New("-write needs -dir")
		}
		script, err := readScript(std.In, args)
		if err != nil {
			return err
		}
		script.Stdout, script.Stderr = std.Out, std.Err

		limits := sandbox.Limits{Time: *timeout, Memory: int(min(*memory, math.MaxInt>>20)) << 20}
		box, err := sandbox.New(ctx, sandbox.Config{Limits: limits, Isolation: *isolation, Progress: std.Err})
		if err != nil {
			return err
		}
		defer box.Close()
		session, err := box.Open(ctx, sandbox.Options{Workspace: workspace})
		if err != nil {
			return err
		}
		result, err := session.RunScript(ctx, script)
		if workspace.Dir == "" {
			for _, file := range result.Artifacts {
				fmt.Fprintf(std.Err, "agentica python: %q was written in memory only; -dir DIR -write keeps files\n", file.Name)
			}
		}
		return reportRun(std, result, err)
	}
}

func readScript(stdin io.Reader, args []string) (sandbox.Script, error) {
	if len(args) == 0 || args[0] == "-" {
		code, err := io.ReadAll(stdin)
		return sandbox.Script{Name: "<stdin>", Code: string(code)}, err
	}
	code, err := os.ReadFile(args[0])
	return sandbox.Script{Name: args[0], Code: string(code)}, err
}

// reportRun prints the last expression's value, or why the script failed.
func reportRun(std cli.Stdio, result sandbox.Result, err error) error {
	if err == nil {
		if result.Repr != "" {
			_, err = fmt.Fprintln(std.Out, result.Repr)
		}
		return err
	}
	fmt.Fprint(std.Err, result.Traceback)
	if _, raised := errors.AsType[*sandbox.Exception](err); raised {
		return cli.ErrFinding
	}
	if errors.Is(err, sandbox.ErrTimeout) || errors.Is(err, sandbox.ErrLost) {
		fmt.Fprintln(std.Err, err)
		return cli.ErrFinding
	}
	return err
}
