package loader

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

const directivePrefix = "//agentica:"

// A directive is a comment line such as //agentica:tool search.
type directive struct {
	name, args string
	pos        ir.Pos
	on         place
	// spaced marks the slip "// agentica:tool", which Go takes for prose.
	spaced bool
}

// A place is a set of the kinds of declaration that a directive can stand on.
type place uint8

const (
	onFunc place = 1 << iota
	onType
	onAlias
	onField
	onParam
	onConst
	onVar
)

const (
	aFunc = "a function or method"
	aType = "a type that is not an alias"
)

// grammar gives each directive's places, and the form of its arguments.
var grammar = map[string]struct {
	on           place
	where, usage string
	args         *regexp.Regexp
}{
	"tool":        {onFunc, aFunc, " [NAME]", regexp.MustCompile(`^\S*$`)},
	"readonly":    {onFunc, aFunc, "", nil},
	"destructive": {onFunc, aFunc, "", nil},
	"idempotent":  {onFunc, aFunc, "", nil},
	"tags":        {onFunc | onType, "a tool or a type with tools", " TAG...", regexp.MustCompile(`.`)},
	"param":       {onFunc, aFunc, ` NAME key:"value"...`, regexp.MustCompile(`^\S+\s+\w+:".*"$`)},
	"tools":       {onType, aType, " [prefix=TEXT]", regexp.MustCompile(`^(prefix=\S+)?$`)},
	"object":      {onType, aType, "", nil},
	"expose":      {onAlias, "an alias of another package's type", " [include|exclude|readonly|fields=PATTERN,...]...", regexp.MustCompile(`^((include|exclude|readonly|fields)=\S+\s*)*$`)},
	"constructor": {onFunc, "a function", "", nil},
	"agentic":     {onType, "an interface or a function type", " [persist] [model=NAME] [tokens=N]", regexp.MustCompile(`^((persist|model=\S+|tokens=[1-9]\d{0,8})(\s+|$))*$`)},
	"type":        {onType | onAlias, "a type", "", nil},
	"schema":      {onType | onField, "a field, or " + aType, " {JSON SCHEMA}", regexp.MustCompile(`.`)},
	"enum":        {onType, aType, " [off]", regexp.MustCompile(`^(off)?$`)},
	"union":       {onType, aType, " [KEY]", regexp.MustCompile(`^\S*$`)},
	"variant":     {onType, aType, " NAME", regexp.MustCompile(`^\S+$`)},
	"ignore":      {onFunc | onType | onField | onConst, "a method, field, constant or variant", "", nil},
	"nolint":      {onFunc | onType | onField | onParam, "a tool, type, field or parameter", " RULE[,RULE...] [REASON]", regexp.MustCompile(`.`)},
	"validator":   {onVar, "a package-level variable", "", nil},
}

var directiveLine = regexp.MustCompile(`^//( ?)agentica:(\S*)\s*(.*?)\s*$`)

func parseDirective(comment string) *directive {
	if !strings.Contains(comment, "agentica:") {
		return nil
	}
	m := directiveLine.FindStringSubmatch(comment)
	if m == nil {
		return nil
	}
	if _, known := grammar[m[2]]; m[1] != "" && !known {
		return nil
	}
	return &directive{name: m[2], args: m[3], spaced: m[1] != ""}
}

// directive returns the first directive of that name, or nil.
func (d *decl) directive(name string) *directive {
	for _, directive := range d.directives {
		if directive.name == name {
			return directive
		}
	}
	return nil
}

func (d *decl) has(name string) bool { return d.directive(name) != nil }

// args returns the arguments of a directive, which are empty if it is absent.
func (d *decl) args(name string) string {
	if directive := d.directive(name); directive != nil {
		return directive.args
	}
	return ""
}

// noLint returns the lint rules that d silences.
func (d *decl) noLint() (rules []string) {
	for _, directive := range d.directives {
		if words := strings.Fields(directive.args); directive.name == "nolint" && len(words) > 0 {
			rules = append(rules, strings.Split(words[0], ",")...)
		}
	}
	return rules
}

// checkDirectives reports those of a file that are unknown, misplaced, malformed or repeated.
func (b *builder) checkDirectives(f *file) {
	for _, d := range f.directives {
		rule, known := grammar[d.name]
		switch {
		case d.spaced:
			b.errorf(d.pos, "write "+directivePrefix+d.name, "a directive has no space after the slashes")
		case !known:
			b.errorf(d.pos, "use one of: "+strings.Join(slices.Sorted(maps.Keys(grammar)), ", "), "unknown directive %s", d)
		case d.on&rule.on == 0:
			b.errorf(d.pos, "put it in the doc comment of "+rule.where+", with no blank line below", "%s does nothing here", d)
		case rule.args == nil && d.args != "" || rule.args != nil && !rule.args.MatchString(d.args):
			b.errorf(d.pos, "write "+d.String()+rule.usage, "%s has the wrong arguments", d)
		}
	}
	for _, decl := range f.decls {
		for _, d := range decl.directives {
			if d != decl.directive(d.name) && !slices.Contains([]string{"param", "tags", "nolint", "expose"}, d.name) {
				b.errorf(d.pos, "keep one", "%s stands twice", d)
			}
		}
	}
}

func (d *directive) String() string { return directivePrefix + d.name }
