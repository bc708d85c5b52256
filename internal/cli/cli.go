// Package cli is the frame that both commands share: subcommands, flags and
// exit statuses.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
)

// A Program is a list of commands.
type Program struct {
	Name string
	// Commands may have one without a name, which runs if no other is named.
	Commands []Command
}

// A Command is one subcommand.
type Command struct {
	Name, Arguments, Summary string
	// Define declares the command's flags and returns what runs once they are parsed.
	Define func(*flag.FlagSet) Action
}

// An Action runs a command on the arguments that are not flags.
type Action func(ctx context.Context, std Stdio, args []string) error

// Stdio is a command's input and outputs. Results go to Out, all else to Err.
type Stdio struct {
	In       io.Reader
	Out, Err io.Writer
}

var (
	// ErrFinding ends a command with status 1, after it has reported what it found.
	ErrFinding = errors.New("finding")
	// ErrReported ends a command with status 2, after it has reported its trouble.
	ErrReported = errors.New("reported")
	// ErrUsage ends a command with its usage and status 2.
	ErrUsage = errors.New("wrong arguments")
)

// Main runs the program on the process's arguments, and exits.
func (p Program) Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills
	os.Exit(p.Run(ctx, Stdio{os.Stdin, os.Stdout, os.Stderr}, os.Args[1:]))
}

// Run returns the exit status: 0 for success, 1 for a finding, 2 for trouble.
func (p Program) Run(ctx context.Context, std Stdio, args []string) int {
	first := ""
	if len(args) > 0 {
		first = args[0]
	}
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, first) {
		p.usage(std.Out)
		return 0
	}
	find := func(name string) int {
		return slices.IndexFunc(p.Commands, func(c Command) bool { return c.Name == name })
	}
	if i := find(first); i >= 0 && first != "" {
		return p.Commands[i].run(ctx, p.Name+" "+first, std, args[1:])
	}
	if i := find(""); i >= 0 {
		return p.Commands[i].run(ctx, p.Name, std, args)
	}
	if first != "" {
		fmt.Fprintf(std.Err, "%s: unknown command %q\n", p.Name, first)
	}
	p.usage(std.Err)
	return 2
}

func (p Program) usage(w io.Writer) {
	fmt.Fprint(w, "usage:\n")
	for _, c := range p.Commands {
		line := p.Name
		if c.Name != "" {
			line += " " + c.Name
		}
		fmt.Fprintf(w, "  %s %s\n      %s\n", line, c.Arguments, c.Summary)
	}
	fmt.Fprintf(w, "\n%s COMMAND -h lists a command's flags.\n", p.Name)
}

func (c Command) run(ctx context.Context, name string, std Stdio, args []string) int {
	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	flags.SetOutput(std.Err)
	flags.Usage = func() {
		fmt.Fprintf(std.Err, "usage: %s %s\n\n%s\n\n", name, c.Arguments, c.Summary)
		flags.PrintDefaults()
	}
	act := c.Define(flags)
	args, err := parse(flags, args)
	if errors.Is(err, flag.ErrHelp) {
		return 0
	}
	if err != nil {
		return 2 // package flag has said why
	}
	switch err := act(ctx, std, args); {
	case err == nil:
		return 0
	case errors.Is(err, ErrFinding):
		return 1
	case errors.Is(err, ErrUsage):
		flags.Usage()
	case !errors.Is(err, ErrReported):
		fmt.Fprintf(std.Err, "%s: %v\n", name, err)
	}
	return 2
}

// parse returns the arguments that are not flags. Flags may follow them, up to a "--".
func parse(flags *flag.FlagSet, args []string) (rest []string, err error) {
	for {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		taken := len(args) - flags.NArg()
		if flags.NArg() == 0 || taken > 0 && args[taken-1] == "--" {
			return append(rest, flags.Args()...), nil
		}
		rest, args = append(rest, flags.Arg(0)), flags.Args()[1:]
	}
}
