package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/internal/diff"
	"github.com/agentica-go/agentica/internal/drift"
	"github.com/agentica-go/agentica/internal/finding"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/loader"
)

func diffCommand(flags *flag.FlagSet) cli.Action {
	config, format := loaderFlags(flags), formatFlag(flags)
	var base *string
	flags.Func("base", "compare PACKAGES, or one file, with what this git `revision` holds", func(name string) error {
		base = &name
		return nil
	})
	var o diff.Options
	flags.BoolVar(&o.ListedKeys, "listed-keys", false, "assume that callers send only the keys that a schema lists")
	fails := thresholdFlag(flags, diff.Breaking, diff.Classes())
	return func(ctx context.Context, std cli.Stdio, args []string) (err error) {
		var r finding.Report
		switch {
		case base != nil:
			r.Findings, err = diffRevision(ctx, std.Err, config, *base, orCurrent(args), o)
		case len(args) == 2:
			r.Findings, err = diffSources(ctx, std.Err, config, args[0], args[1], o)
		default:
			return cli.ErrUsage
		}
		if err != nil {
			return err
		}
		return conclude(std, *format, r, func(f finding.Finding) bool { return fails(diff.Class(f.Kind)) })
	}
}

// thresholdFlag declares --fail-on for grades that are listed gravest first.
func thresholdFlag[T ~string](flags *flag.FlagSet, least T, grades []T) (fails func(T) bool) {
	flags.Func("fail-on", fmt.Sprintf("exit with 1 for this `grade` and graver ones: one of %v, or never (default %s)", grades, least), func(name string) error {
		if least = T(name); name != "never" && !slices.Contains(grades, least) {
			return fmt.Errorf("want one of %v, or never", grades)
		}
		return nil
	})
	return func(grade T) bool { return slices.Index(grades, grade) <= slices.Index(grades, least) }
}

func diffSources(ctx context.Context, stderr io.Writer, config *loader.Config, before, after string, o diff.Options) ([]finding.Finding, error) {
	// A package's document or server may have moved on since, so the old version is what it was generated as.
	if manifest, err := readManifest(before); err == nil && (manifest.API != nil || manifest.MCP != nil) {
		before = filepath.Join(before, ir.ManifestFile)
	}
	var versions [2]*ir.Package
	for i, source := range []string{before, after} {
		found, err := loadPackages(ctx, stderr, config, source)
		if err != nil {
			return nil, err
		}
		if len(found) != 1 {
			return nil, fmt.Errorf("%s names %d packages with tools, not one", source, len(found))
		}
		versions[i], o.File = found[0].pkg, found[0].file
	}
	return diff.Packages(versions[0], versions[1], o), nil
}

func diffRevision(ctx context.Context, stderr io.Writer, config *loader.Config, base string, patterns []string, o diff.Options) ([]finding.Finding, error) {
	revision, err := drift.OpenRevision(ctx, base)
	if err != nil {
		return nil, err
	}
	if o.File = patterns[0]; len(patterns) == 1 && isFileSource(o.File) {
		old, err := revision.Source(ctx, o.File)
		if err != nil {
			return nil, err
		}
		found, err := loadPackages(ctx, stderr, config, o.File)
		if err != nil {
			return nil, err
		}
		return diff.Packages(old, found[0].pkg, o), nil
	}
	outputs, err := compile(ctx, stderr, config, patterns)
	if err != nil {
		return nil, err
	}
	current := map[string]*ir.Package{}
	for _, out := range outputs {
		current[out.dir] = out.pkg
	}
	return revision.Compare(ctx, patterns, current, o)
}

// isFileSource tells a document, a manifest or a list of tools from Go packages.
func isFileSource(source string) bool {
	info, err := os.Stat(source)
	return err != nil && isDocumentName(source) || err == nil && !info.IsDir() && filepath.Ext(source) != ".go"
}

// A loaded package knows the file that stands for it as a whole.
type loaded struct {
	pkg  *ir.Package
	file string
}

// loadPackages is loadSource for commands that point into their source. It
// takes patterns too, and compiles a generated package again from its origin.
func loadPackages(ctx context.Context, stderr io.Writer, config *loader.Config, source string) ([]loaded, error) {
	if _, _, live := cutServer(source); live || isFileSource(source) {
		p, err := loadSource(ctx, stderr, source)
		if err != nil {
			return nil, err
		}
		if text, _ := os.ReadFile(source); ir.IsManifest(text) {
			finding.Locate(p, source, text)
		}
		return []loaded{{p, source}}, nil
	}
	within, pattern := *config, source
	if filepath.Ext(source) == ".go" {
		pattern = filepath.Dir(source)
	}
	// A folder is loaded from within, since it may be another module's.
	if info, err := os.Stat(pattern); err == nil && info.IsDir() {
		if pattern, err = filepath.Abs(pattern); err != nil {
			return nil, err
		}
		within.Dir = pattern
	}
	outputs, err := compile(ctx, stderr, &within, []string{pattern})
	var found []loaded
	for _, out := range outputs {
		if out.pkg != nil {
			found = append(found, loaded{out.pkg, relative(filepath.Join(out.dir, ir.ManifestFile))})
		}
	}
	if err == nil && found == nil {
		err = fmt.Errorf("%s has no tools", source)
	}
	return found, err
}
