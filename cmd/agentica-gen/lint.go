package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/internal/finding"
	"github.com/agentica-go/agentica/internal/lint"
	"github.com/agentica-go/agentica/internal/override"
	"github.com/agentica-go/agentica/runtime/dialect"
)

func lintCommand(flags *flag.FlagSet) cli.Action {
	config, format := loaderFlags(flags), formatFlag(flags)
	var o lint.Options
	choicesFlag(flags, &o.Targets, dialect.Targets(), "target", "also find what these `providers` would refuse")
	choicesFlag(flags, &o.Disable, lint.Rules(), "disable", "leave out these `rules`")
	flags.IntVar(&o.MaxTokens, "max-tokens", lint.DefaultMaxTokens, "report a tool that takes more `tokens` than this")
	sizes := flags.Bool("sizes", true, "list what each tool adds to a prompt")
	overrides := flags.String("override", "", "apply this override `file` to a document or a list of tools")
	fails := thresholdFlag(flags, finding.Warning, []finding.Level{finding.Error, finding.Warning, finding.Notice})
	return func(ctx context.Context, std cli.Stdio, sources []string) error {
		if o.MaxTokens < 1 {
			return fmt.Errorf("--max-tokens is %d, and must be at least 1", o.MaxTokens)
		}
		if *overrides != "" && (len(sources) != 1 || !isFileSource(sources[0])) {
			return errors.New("--override is for one file; a package has its own " + override.FileName)
		}
		var r finding.Report
		for _, source := range orCurrent(sources) {
			found, err := loadPackages(ctx, std.Err, config, source)
			if err == nil && *overrides != "" {
				var file *override.File
				if file, err = override.Read(*overrides); err == nil {
					err = file.Apply(found[0].pkg).Err()
				}
			}
			if err != nil {
				return report(std.Err, err)
			}
			for _, f := range found {
				part := lint.Package(f.pkg, f.file, o)
				if r.Findings = append(r.Findings, part.Findings...); *sizes {
					r.Sizes = append(r.Sizes, part.Sizes...)
				}
			}
		}
		return conclude(std, *format, r, func(f finding.Finding) bool { return fails(f.Level) })
	}
}

// choicesFlag declares a comma-separated list whose items are among the choices.
func choicesFlag[T ~string](flags *flag.FlagSet, list *[]T, choices []T, name, usage string) {
	flags.Func(name, fmt.Sprintf("%s, separated by commas: %v", usage, choices), func(text string) error {
		for item := range strings.SplitSeq(text, ",") {
			if !slices.Contains(choices, T(item)) {
				return fmt.Errorf("%q is none of %v", item, choices)
			}
			*list = append(*list, T(item))
		}
		return nil
	})
}
