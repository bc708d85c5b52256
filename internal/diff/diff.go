// Package diff compares two versions of a package and classes each change.
//
// It is sound: a change that it cannot prove compatible is breaking. If no
// change is, all arguments that were valid still are, and every new result
// satisfies the old schema, read as a client does: unknown keys are ignored,
// and oneOf is anyOf.
package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/internal/finding"
	"github.com/agentica-go/agentica/internal/names"
	"github.com/agentica-go/agentica/ir"
)

// A Class says what a change means for those who rely on the old version.
type Class string

// The classes.
const (
	// Breaking may fail a call or a reader of results that worked before.
	Breaking Class = "breaking"
	// Widening lets a model reach more than it could.
	Widening Class = "widening"
	// Compatible is a change after which all that worked still does.
	Compatible Class = "compatible"
	// Wording changes only what a model is told.
	Wording Class = "wording"
)

// Classes lists the classes, gravest first.
func Classes() []Class { return []Class{Breaking, Widening, Compatible, Wording} }

func (c Class) level() finding.Level {
	switch c {
	case Breaking:
		return finding.Error
	case Widening:
		return finding.Warning
	}
	return finding.Notice
}

// Options adjust a comparison.
type Options struct {
	// ListedKeys assumes that callers send only keys that the old schema lists,
	// so that a new optional property of an open object is compatible.
	ListedKeys bool
	// File is the position of a change that has no better one.
	File string
}

// Packages returns the changes from one package to another, gravest first. The
// Kind of each is its [Class]. Nil is a package that does not exist.
func Packages(before, after *ir.Package, o Options) []finding.Finding {
	c := &comparison{
		Options: o, graph: newGraph(o), seen: map[change]int{},
		before: newVersion(cmp.Or(before, &ir.Package{})), after: newVersion(cmp.Or(after, &ir.Package{})),
	}
	c.partial = c.before.isList() != c.after.isList()
	c.api(c.before.API, c.after.API)
	c.tools(c.before.Tools, c.after.Tools, plainTool)
	if !c.partial {
		c.tools(c.before.standalone(), c.after.standalone(), standaloneType)
		c.classes()
		c.tools(c.before.Members(), c.after.Members(), member)
		c.agentic()
	}
	slices.SortStableFunc(c.findings, func(a, b finding.Finding) int {
		return slices.Index(Classes(), Class(a.Kind)) - slices.Index(Classes(), Class(b.Kind))
	})
	return c.findings
}

// A version is one of the two packages, as a model sees it.
type version struct {
	*ir.Package
	in, out *ir.View
}

func newVersion(p *ir.Package) version { return version{p, ir.InputView(), ir.OutputView()} }

func (v version) isList() bool { return v.Name == "" && v.API == nil && v.MCP == nil && v.Tools != nil }

// standalone returns the types that stand alone, as tools that do nothing.
func (v version) standalone() (tools []*ir.Tool) {
	for _, t := range v.Types {
		tool := &ir.Tool{Name: t.Name, Args: t.Schema, Effect: ir.ReadOnly}
		if t.Schema.Ref != nil {
			tool.Pos = t.Schema.Ref.Pos
		}
		tools = append(tools, tool)
	}
	return tools
}

// A sort is what a list of tools holds, as a message calls it.
type sort string

const (
	plainTool      sort = "tool"
	standaloneType sort = "type"
	member         sort = "object member"
	function       sort = "agentic function"
)

type comparison struct {
	Options
	sort          sort // of the list at hand
	before, after version
	// partial says that one side is a bare list of tools, which does not say how they run.
	partial  bool
	graph    *graph
	findings []finding.Finding
	seen     map[change]int // each one's place in findings
}

// A change is what several tools can have in common, so that it is told once.
type change struct {
	class      Class
	side       mode
	leaf, text string
	pos        ir.Pos
}

// report tells of a change to a whole tool, or to the package if t is nil.
func (c *comparison) report(t *ir.Tool, class Class, format string, args ...any) {
	t = cmp.Or(t, &ir.Tool{})
	c.findings = append(c.findings, finding.Finding{
		Pos: cmp.Or(t.Pos, ir.Pos{File: c.File}), Level: class.level(), Kind: string(class), Tool: t.Name, Message: fmt.Sprintf(format, args...),
	})
}

// tools pairs two lists by name.
func (c *comparison) tools(before, after []*ir.Tool, noun sort) {
	c.sort = noun
	unpaired := map[string][]*ir.Tool{}
	for _, t := range after {
		unpaired[t.Name] = append(unpaired[t.Name], t)
	}
	paired := map[*ir.Tool]*ir.Tool{} // both ways
	for _, old := range before {
		if same := unpaired[old.Name]; len(same) > 0 {
			paired[old], paired[same[0]], unpaired[old.Name] = same[0], old, same[1:]
		}
	}
	renamed := map[string]*ir.Tool{}
	for _, t := range after {
		if paired[t] == nil && identity(t) != "" && noun == plainTool {
			renamed[identity(t)] = t
		}
	}
	for _, old := range before {
		t := paired[old]
		if t == nil {
			if t = renamed[identity(old)]; t == nil || paired[t] != nil {
				c.report(&ir.Tool{Name: old.Name}, Breaking, "the %s is gone", noun)
				continue
			}
			paired[t] = old
			c.report(&ir.Tool{Name: old.Name, Pos: t.Pos}, Breaking, "the %s is renamed to `%s`", noun, t.Name)
		}
		c.tool(old, t)
	}
	for _, t := range after {
		c.reach(paired[t], t)
		switch {
		case paired[t] != nil:
		case t.Effect == ir.Destructive:
			c.report(t, Widening, "a new destructive %s", noun)
		case noun == member:
			c.report(t, Widening, "a new %s", noun)
		case t.Effect != ir.ReadOnly:
			c.report(t, Widening, "a new %s that is not marked read-only", noun)
		default:
			c.report(t, Compatible, "a new %s", noun)
		}
	}
}

// identity is what a tool keeps when it is renamed.
func identity(t *ir.Tool) string {
	if t.HTTP != nil {
		return t.HTTP.Method + " " + t.HTTP.Path
	}
	return t.Description
}

func (c *comparison) tool(old, t *ir.Tool) {
	if text := reworded("description", old.Description, t.Description); text != "" {
		c.report(t, Wording, "the %s %s", c.sort, text)
	}
	if old.Attribute != t.Attribute {
		c.report(t, Breaking, "the %s changed between an attribute and a method", c.sort)
	}
	added := c.schemas(old, t, input, c.before.in.Of(old.Args), c.after.in.Of(t.Args))
	switch {
	case old.Result != nil && t.Result != nil:
		c.schemas(old, t, output, c.before.out.Result(old.Result), c.after.out.Result(t.Result))
	case c.partial:
	case old.Result != nil:
		c.report(t, Breaking, "the result is gone, or no longer described")
	case t.Result != nil:
		c.report(t, Compatible, "the result is now described")
	}
	if !c.partial {
		c.hosts(old, t, added)
		c.conduct(old, t)
		c.binding(old, t)
	}
}

// schemas reports the changes on one side of a tool, and returns its new properties.
func (c *comparison) schemas(old, t *ir.Tool, side mode, before, after *ir.Schema) (added []*ir.Property) {
	var hosts []string
	for at, d := range c.graph.changes(before, after, side) {
		if d.added != nil {
			if added == nil {
				hosts = hostNames(old, side)
			}
			added = append(added, d.added)
		}
		c.place(t, side, at, d)
		if d.added != nil && slices.ContainsFunc(hosts, func(host string) bool { return fills(host, d.added) }) {
			c.place(t, side, at, delta{class: Widening, text: "was host-only, and is now visible to the model"})
		}
	}
	return added
}

// place reports a change inside a schema, or adds t to an earlier report of it.
func (c *comparison) place(t *ir.Tool, side mode, at *place, d delta) {
	key := change{d.class, side, at.leaf, d.text, at.pos}
	if i, ok := c.seen[key]; ok {
		f := &c.findings[i]
		if f.Tool != t.Name && (f.Also == nil || f.Also[len(f.Also)-1] != t.Name) {
			f.Also = append(f.Also, t.Name)
			return
		}
		if at.pos.Line > 0 || f.Tool != t.Name {
			return
		}
	}
	path := strings.TrimPrefix(at.path(), ".")
	subject := "`" + path + "`"
	switch result := (side == output) != (c.sort == function); {
	case result && path == "":
		subject = "the result"
	case result:
		subject += " in the result"
	case path == "":
		subject = "the input"
	}
	c.seen[key] = len(c.findings)
	c.report(t, d.class, "%s %s", subject, d.text)
	f := &c.findings[len(c.findings)-1]
	f.Pos, f.Path, f.Fix = cmp.Or(at.pos, f.Pos), path, d.fix
}

// hostNames lists the host-only values on one side of a tool. A manifest has
// only those of the arguments, whose types a result may share.
func hostNames(t *ir.Tool, side mode) []string {
	hosts := ir.HostNames(t.Args)
	if side == output && t.Func != nil {
		hosts = append(hosts, ir.HostNames(t.Result)...)
	}
	return hosts
}

// fills reports whether a host-only value of that name is likely to have filled p.
func fills(host string, p *ir.Property) bool {
	return host == names.Snake(p.Name) || p.Field != nil && host == names.Snake(p.Field.Name)
}

func (c *comparison) hosts(old, t *ir.Tool, added []*ir.Property) {
	before, after := ir.HostNames(old.Args), ir.HostNames(t.Args)
	for _, host := range missing(after, before) {
		c.report(t, Breaking, "the application must now supply the host-only value `%s`", host)
	}
	for _, host := range missing(before, after) {
		switch {
		case slices.ContainsFunc(added, func(p *ir.Property) bool { return fills(host, p) }):
		case added != nil:
			c.report(t, Widening, "the host-only value `%s` is gone, and the model may now fill its place through `%s`", host, added[0].Name)
		default:
			c.report(t, Widening, "the host-only value `%s` is gone, so it no longer confines a call", host)
		}
	}
}

// conduct compares what decides whether a call runs, and whether it is repeated.
func (c *comparison) conduct(old, t *ir.Tool) {
	asks := func(t *ir.Tool) bool { return t.Effect == ir.Destructive || t.Bulk && t.Effect != ir.ReadOnly }
	effect := map[ir.Effect]string{ir.ReadOnly: "read-only", ir.Writes: "one that writes", ir.Destructive: "destructive"}
	switch old.Effect {
	case t.Effect:
	case ir.ReadOnly, ir.Destructive:
		c.report(t, Widening, "the tool was %s, and is now %s", effect[old.Effect], effect[t.Effect])
	default:
		c.report(t, Compatible, "the tool is now %s", effect[t.Effect])
	}
	switch {
	case asks(t) && !asks(old):
		c.report(t, Breaking, "calls now need approval")
	case asks(old) && !asks(t):
		c.report(t, Widening, "calls no longer need approval")
	}
	switch {
	case old.Idempotent && !t.Idempotent:
		c.report(t, Breaking, "the tool is no longer idempotent")
	case t.Idempotent && !old.Idempotent:
		c.report(t, Compatible, "the tool is now idempotent")
	}
	if old.Set != t.Set {
		c.report(t, Wording, "the tool moved from the set `%s` to `%s`", old.Set, t.Set)
	}
	if !slices.Equal(old.Tags, t.Tags) {
		c.report(t, Wording, "the tags changed from %q to %q", old.Tags, t.Tags)
	}
}

// missing returns the items of list that other lacks.
func missing(list, other []string) (items []string) {
	has := make(map[string]bool, len(other))
	for _, item := range other {
		has[item] = true
	}
	for _, item := range list {
		if !has[item] {
			items = append(items, item)
		}
	}
	return items
}

// reworded says how a text changed, or returns "" if it did not.
func reworded(what, before, after string) string {
	switch {
	case before == after:
		return ""
	case after == "":
		return "lost its " + what
	}
	// Long texts are shown from a few words before the first that differs.
	const lead, shown = 3, 12
	was, words := strings.Fields(before), strings.Fields(after)
	same := 0
	for same < min(len(was), len(words)) && was[same] == words[same] {
		same++
	}
	from := max(0, min(same-lead, len(words)-shown))
	excerpt := strings.Join(words[from:min(from+shown, len(words))], " ")
	if from > 0 {
		excerpt = "… " + excerpt
	}
	if from+shown < len(words) {
		excerpt += " …"
	}
	return fmt.Sprintf("has a new %s: %q", what, excerpt)
}
