// Package lint finds what would make a model or a provider fail on a package's
// tools, and measures what each tool adds to a prompt.
package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/internal/finding"
	"github.com/agentica-go/agentica/internal/override"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/dialect"
)

// The rules, by the names that silence them.
const (
	description   = "description"
	argument      = "argument"
	alike         = "alike"
	size          = "size"
	secret        = "secret"
	unsatisfiable = "unsatisfiable"
	badDefault    = "default"
	provider      = "provider"
)

// Rules lists the names of the rules.
func Rules() []string {
	return []string{description, argument, alike, size, secret, unsatisfiable, badDefault, provider}
}

// DefaultMaxTokens is the size above which a tool is reported.
const DefaultMaxTokens = 4000

// Options adjust a run.
type Options struct {
	// Targets are the providers whose rules apply. Sizes are as the first gets the tools.
	Targets []dialect.Target
	// MaxTokens is the largest size that passes; zero is [DefaultMaxTokens].
	MaxTokens int
	// Disable lists the rules to leave out.
	Disable []string
}

// Package lints the tools of p, which came from source.
func Package(p *ir.Package, source string, o Options) finding.Report {
	l := &linter{Options: o, source: source, told: map[told]int{}, solver: newSolver()}
	view := ir.InputView()
	for _, t := range p.Tools {
		s := subject{t, view.Of(t.Args)}
		l.silences(site{tool: t}, t.NoLint)
		l.describes(s)
		l.values(s)
		l.sends(s)
	}
	// Members reach a model as Python, and so meet no provider's rules.
	for _, t := range p.Members() {
		l.silences(site{tool: t}, t.NoLint)
		l.values(subject{t, view.Of(t.Args)})
	}
	for _, t := range p.Types {
		tool := &ir.Tool{Name: t.Name}
		if t.Schema.Ref != nil {
			tool.Pos = t.Schema.Ref.Pos
		}
		// A type that stands alone may never meet a model.
		l.constraints(subject{tool, view.Of(t.Schema)})
	}
	l.alike(p.Tools)
	l.counts(p.Tools)
	slices.SortStableFunc(l.Findings, func(a, b finding.Finding) int {
		return cmp.Or(strings.Compare(a.Pos.File, b.Pos.File), a.Pos.Line-b.Pos.Line)
	})
	slices.SortStableFunc(l.Sizes, func(a, b finding.Size) int { return b.Bytes - a.Bytes })
	return l.Report
}

type linter struct {
	Options
	finding.Report
	source string
	solver *solver
	told   map[told]int // each one's place in Findings
}

// told is what several tools can have in common, so that it is reported once.
type told struct {
	pos     ir.Pos
	message string
}

// A subject is a tool with its arguments as a model sees them.
type subject struct {
	*ir.Tool
	args *ir.Schema
}

// A site is a tool, or a value in its arguments.
type site struct {
	tool     *ir.Tool
	path     string
	property *ir.Property // the nearest one
	silenced []string
	depth    int
}

func (s site) pos() ir.Pos {
	if s.property != nil && s.property.Pos.Line > 0 {
		return s.property.Pos
	}
	return s.tool.Pos
}

func (s site) subject() string {
	if s.path == "" {
		return "the input"
	}
	return "`" + s.path + "`"
}

func (s site) at(p *ir.Property) site {
	return site{s.tool, strings.TrimPrefix(s.path+"."+p.Name, "."), p, slices.Concat(s.silenced, p.NoLint), s.depth + 1}
}

// edit says how a change is made: in Go source, in the override file for what
// a document describes, or else in the source itself.
func (s site) edit(inGo, key string) string {
	switch {
	case s.tool.Func != nil:
		return inGo
	case s.tool.HTTP != nil:
		return "set `" + key + "` for it in " + override.FileName
	}
	return "change it where the tool is defined"
}

func (l *linter) report(at site, rule string, level finding.Level, fix, format string, args ...any) {
	if slices.Contains(l.Disable, rule) || slices.Contains(at.silenced, rule) || slices.Contains(at.tool.NoLint, rule) {
		return
	}
	f := finding.Finding{
		Pos: cmp.Or(at.pos(), ir.Pos{File: l.source}), Level: level, Kind: rule, Tool: at.tool.Name, Path: at.path,
		Message: fmt.Sprintf(format, args...), Fix: fix,
	}
	if at.property != nil {
		key := told{at.property.Pos, f.Message}
		if i, ok := l.told[key]; ok {
			if first := &l.Findings[i]; first.Tool != f.Tool && !slices.Contains(first.Also, f.Tool) {
				first.Also = append(first.Also, f.Tool)
			}
			return
		}
		l.told[key] = len(l.Findings)
	}
	l.Findings = append(l.Findings, f)
}

// silences reports a misspelled rule, which would silence nothing.
func (l *linter) silences(at site, rules []string) {
	for _, rule := range rules {
		if !slices.Contains(Rules(), rule) {
			l.report(at, "nolint", finding.Error, "use one of: "+strings.Join(Rules(), ", "), "no rule is named %q", rule)
		}
	}
}

// walk visits the schemas that describe what a model sends, shallowest first.
// A schema is visited once, and once more for each way of silencing it.
func walk(s subject, visit func(at site, s *ir.Schema)) {
	type stop struct {
		site
		*ir.Schema
	}
	type key struct {
		*ir.Schema
		silenced int
	}
	seen := map[key]bool{}
	for queue := []stop{{site{tool: s.Tool}, s.args}}; len(queue) > 0; queue = queue[1:] {
		at, s := queue[0].site, queue[0].Schema
		slices.Sort(at.silenced)
		if at.silenced = slices.Compact(at.silenced); s == nil || seen[key{s, len(at.silenced)}] {
			continue
		}
		seen[key{s, len(at.silenced)}] = true
		visit(at, s)
		add := func(suffix string, schemas ...*ir.Schema) {
			next := at
			next.path += suffix
			for _, sub := range schemas {
				queue = append(queue, stop{next, sub})
			}
		}
		if s.Ref != nil {
			add("", s.Ref.Schema)
		}
		add("", slices.Concat(s.AllOf, s.AnyOf, s.OneOf)...)
		add("[]", append([]*ir.Schema{s.Items}, s.PrefixItems...)...)
		add("[*]", s.AdditionalProperties)
		for _, p := range s.Properties {
			queue = append(queue, stop{at.at(p), p.Schema})
		}
	}
}

// values applies the rules for single arguments.
func (l *linter) values(s subject) {
	var bare []string
	walk(s, func(at site, schema *ir.Schema) {
		if at.property == nil || at.property.Schema != schema || schema.Never {
			return
		}
		l.silences(at, at.property.NoLint)
		l.secret(at)
		if l.undescribed(at) && !slices.Contains(bare, at.subject()) {
			bare = append(bare, at.subject())
		}
	})
	if at := (site{tool: s.Tool}); bare != nil {
		l.report(at, argument, finding.Notice, at.edit("give each a comment, or explain it in the tool's", "description"), "nothing describes %s", finding.List(bare))
	}
	l.constraints(s)
}
