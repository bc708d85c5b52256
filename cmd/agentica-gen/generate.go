package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/internal/drift"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/loader"
)

func generateCommand(flags *flag.FlagSet) cli.Action {
	config := loaderFlags(flags)
	return func(ctx context.Context, std cli.Stdio, patterns []string) error {
		outputs, err := compile(ctx, std.Err, config, patterns)
		if err != nil {
			return err
		}
		if outputs == nil {
			return errors.New("nothing to generate: mark a type with //agentica:tools or //agentica:type, or a function with //agentica:tool")
		}
		for _, out := range outputs {
			if err := out.write(); err != nil {
				return err
			}
		}
		return nil
	}
}

func loaderFlags(flags *flag.FlagSet) *loader.Config {
	config := &loader.Config{}
	flags.Func("tags", "comma-separated build `tags`", func(tags string) error {
		config.Tags = strings.Split(tags, ",")
		return nil
	})
	return config
}

// compile returns what each package's folder should hold. It writes nothing, so
// a failure in one package leaves the output of all untouched.
func compile(ctx context.Context, stderr io.Writer, config *loader.Config, patterns []string) ([]*output, error) {
	codeless, patterns := drift.Codeless(orCurrent(patterns))
	var matches []loader.Match
	if patterns != nil {
		var err error
		if matches, err = config.Load(ctx, patterns...); err != nil {
			return nil, report(stderr, err)
		}
	}
	for _, dir := range codeless {
		matches = append(matches, loader.Match{Dir: dir, Excluded: true}) // restored, but never deleted
	}
	outputs, errs := make([]*output, len(matches)), make([]error, len(matches))
	stderr = &lockedWriter{out: stderr}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, match := range matches {
		warn(stderr, match.Warnings)
		group.Go(func() error {
			outputs[i], errs[i] = compileMatch(ctx, stderr, match)
			return errs[i]
		})
	}
	if group.Wait() != nil {
		return nil, report(stderr, errors.Join(errs...))
	}
	if outputs = slices.DeleteFunc(outputs, func(out *output) bool { return out == nil }); len(outputs) == 0 {
		return nil, nil
	}
	return outputs, nil
}

// compileMatch returns nil for a package that has no output and needs none.
func compileMatch(ctx context.Context, stderr io.Writer, match loader.Match) (*output, error) {
	fromDocument, err := recompile(ctx, stderr, match.Dir)
	switch {
	case fromDocument != nil && match.Package != nil:
		return nil, fmt.Errorf("%s is generated from a document; move its marked Go code to another package", relative(match.Dir))
	case fromDocument != nil || err != nil:
		return fromDocument, err
	case match.Package != nil:
		return render(match.Dir, match.Package)
	case match.Excluded || !generatedIn(match.Dir):
		return nil, nil
	}
	return &output{dir: match.Dir}, nil
}

// report prints diagnostics as compilers do, with nothing before the position.
func report(stderr io.Writer, err error) error {
	if _, ok := errors.AsType[ir.Diagnostics](err); !ok {
		return err
	}
	printRelative(stderr, err)
	return cli.ErrReported
}

func warn(stderr io.Writer, warnings ir.Diagnostics) {
	if len(warnings) > 0 {
		printRelative(stderr, warnings)
	}
}

// printRelative shortens the paths below the working directory, in positions and in advice.
func printRelative(stderr io.Writer, err error) {
	text := err.Error()
	if wd, err := os.Getwd(); err == nil && filepath.Dir(wd) != wd {
		text = strings.ReplaceAll(text, wd+string(filepath.Separator), "")
	}
	fmt.Fprintln(stderr, text)
}
