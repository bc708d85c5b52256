package main

import (
	"context"
	"flag"
	"path/filepath"
	"slices"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/internal/drift"
	"github.com/agentica-go/agentica/internal/finding"
	"github.com/agentica-go/agentica/ir"
)

func checkCommand(flags *flag.FlagSet) cli.Action {
	config, format := loaderFlags(flags), formatFlag(flags)
	return func(ctx context.Context, std cli.Stdio, patterns []string) error {
		outputs, err := compile(ctx, std.Err, config, patterns)
		if err != nil {
			return err
		}
		var r finding.Report
		for _, out := range outputs {
			files, err := out.files()
			if err != nil {
				return err
			}
			state := func(f file) drift.File { return drift.File{Path: f.path, Have: f.have, Want: f.want} }
			r.Findings = append(r.Findings, drift.Explain(out.pkg, state(files[0]), state(files[1]), drift.Command(relative(out.dir), config.Tags))...)
		}
		// Generating deletes nothing outside a Go package, so these are left to the user.
		codeless, _ := drift.Codeless(orCurrent(patterns))
		for _, dir := range codeless {
			if !slices.ContainsFunc(outputs, func(out *output) bool { return out.dir == dir }) {
				r.Findings = append(r.Findings, finding.Finding{
					Pos: ir.Pos{File: filepath.Join(dir, ir.ManifestFile)}, Level: finding.Error,
					Kind: "orphaned", Message: "the file's package is gone", Fix: "delete the file",
				})
			}
		}
		return conclude(std, *format, r, func(finding.Finding) bool { return true })
	}
}

func formatFlag(flags *flag.FlagSet) *finding.Format {
	format := new(finding.Format)
	flags.Var(format, "format", "the output's `form`: text (the default), json or github")
	return format
}

// conclude prints a report, and makes it a finding if any part of it fails.
func conclude(std cli.Stdio, format finding.Format, r finding.Report, fails func(finding.Finding) bool) error {
	if err := format.Write(std.Out, r); err != nil || !slices.ContainsFunc(r.Findings, fails) {
		return err
	}
	return cli.ErrFinding
}

func orCurrent(patterns []string) []string {
	if len(patterns) == 0 {
		return []string{"."}
	}
	return patterns
}
