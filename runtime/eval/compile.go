package eval

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

// A script is a scenario that has been checked, and is ready to judge by.
type script struct {
	*Scenario
	turns []rules
}

// rules are what one turn must meet.
type rules struct {
	user               string
	expect             *goal
	forbid             []*callPattern
	contains, excludes []string
	matches            *regexp.Regexp
}

// A place is the way from a scenario to one of its values.
type place []string

func (p place) key(keys ...string) place { return slices.Concat(p, keys) }
func (p place) item(i int) place         { return p.key(strconv.Itoa(i)) }

type compiler struct {
	// tools is nil while they are not known.
	tools       tool.Set
	scenario    *Scenario
	calls       int // expected so far in this turn
	diagnostics ir.Diagnostics
}

// compile checks a suite, and its names of tools and arguments unless tools is
// nil. A misspelt name would forbid nothing.
func compile(suite *Suite, tools tool.Set) ([]script, error) {
	if len(suite.Scenarios) == 0 {
		return nil, errors.New("there are no scenarios")
	}
	c := compiler{tools: tools}
	scripts, names := make([]script, len(suite.Scenarios)), map[string]bool{}
	for i := range suite.Scenarios {
		s := &suite.Scenarios[i]
		c.scenario, scripts[i].Scenario = s, s
		if s.Name == "" || names[s.Name] {
			c.errorf(place{"name"}, "", "each scenario needs a name of its own")
		}
		names[s.Name] = true
		scripts[i].turns = c.turns(s)
		for name, value := range s.Results {
			c.value(place{"results", name}, value)
			if tools != nil && !slices.ContainsFunc(tools, func(t *tool.Tool) bool { return t.Name == name }) {
				c.noTool(place{"results", name}, name)
			}
		}
	}
	return scripts, c.diagnostics.Err()
}

func (c *compiler) errorf(at place, fix, format string, args ...any) {
	d := ir.Diagnostic{Message: fmt.Sprintf("scenario %q: ", c.scenario.Name) + fmt.Sprintf(format, args...), Fix: fix}
	if c.scenario.locate != nil {
		d.Pos = c.scenario.locate(at...)
	}
	c.diagnostics = append(c.diagnostics, d)
}

func (t *Turn) checks() bool { return t.Expect != nil || len(t.Forbid) > 0 || t.Answer != nil }

func (c *compiler) turns(s *Scenario) (turns []rules) {
	checks := s.checks()
	if len(s.Turns) == 0 {
		turns = append(turns, c.turn(nil, &s.Turn))
	} else if checks || s.User != "" {
		c.errorf(place{"turns"}, "move user, expect, forbid and answer into a turn", "it has both turns and the keys of one turn")
	}
	for i := range s.Turns {
		turns, checks = append(turns, c.turn(place{"turns"}.item(i), &s.Turns[i])), checks || s.Turns[i].checks()
	}
	if !checks {
		c.errorf(nil, "add expect, forbid or answer", "it checks nothing")
	}
	return turns
}

func (c *compiler) turn(at place, t *Turn) rules {
	r := rules{user: t.User}
	if strings.TrimSpace(t.User) == "" {
		c.errorf(at, "add user: with the message", "the user says nothing")
	}
	if c.calls = 0; t.Expect != nil {
		r.expect = c.goal(at.key("expect"), t.Expect)
	}
	if c.calls > maxCalls {
		c.errorf(at.key("expect"), "split the turn", "one turn can expect at most %d calls", maxCalls)
	}
	for i, f := range t.Forbid {
		r.forbid = append(r.forbid, c.call(at.key("forbid").item(i), f.Call, f.Args))
	}
	if a := t.Answer; a != nil {
		r.contains, r.excludes = a.Contains, a.Excludes
		if a.Matches != "" {
			r.matches = c.regexp(at.key("answer", "matches"), a.Matches)
		}
		if texts := slices.Concat(a.Contains, a.Excludes); len(texts) == 0 && a.Matches == "" || slices.Contains(texts, "") {
			c.errorf(at.key("answer"), "give some text under contains, excludes or matches", "the answer has an empty check")
		}
	}
	return r
}

func (c *compiler) goal(at place, e *Expect) *goal {
	g, forms := &goal{}, 0
	if e.Call != "" {
		g.call, g.bit = c.call(at, e.Call, e.Args), 1<<c.calls
		c.calls++
		forms++
	}
	for kind, members := range map[group][]Expect{inOrder: e.InOrder, allOf: e.AllOf, anyOf: e.AnyOf} {
		for i := range members {
			g.kind, g.members = kind, append(g.members, c.goal(at.key(string(kind)).item(i), &members[i]))
		}
		forms += min(len(members), 1)
	}
	if forms != 1 {
		c.errorf(at, "to combine them, put one inside another", "want exactly one of call, in_order, all_of and any_of")
	} else if e.Call == "" && e.Args != nil {
		c.errorf(at.key("args"), "move them beside the call that they belong to", "args need a call")
	}
	return g
}

func (c *compiler) call(at place, name string, args map[string]any) *callPattern {
	p := &callPattern{text: name, name: glob(name)}
	if name == "" {
		c.errorf(at, "", "the tool's name is empty")
	}
	if len(args) > 0 {
		want := c.value(at.key("args"), args)
		p.text, p.args = name+" "+ir.JSON(want), c.matcher(at.key("args"), want)
	}
	if c.tools == nil {
		return p
	}
	named := slices.DeleteFunc(slices.Clone(c.tools), func(t *tool.Tool) bool { return !p.name.MatchString(t.Name) })
	if len(named) == 0 && name != "*" {
		c.noTool(at.key("call"), name)
	}
	if len(named) > 0 && len(args) > 0 {
		c.arguments(at.key("args"), name, named, args)
	}
	return p
}

// isMember reports whether a name may be that of an object's method, which no registry lists.
func isMember(name string) bool { return strings.Contains(name, ".") }

func (c *compiler) noTool(at place, name string) {
	if isMember(name) {
		return
	}
	names := make([]string, len(c.tools))
	for i, t := range c.tools {
		names[i] = t.Name
	}
	c.errorf(at, suggest(name, names), "the agent has no tool %q", name)
}

// arguments reports the keys that none of the tools takes.
func (c *compiler) arguments(at place, name string, tools tool.Set, args map[string]any) {
	var names []string
	for _, t := range tools {
		schema, err := t.Input.Tree()
		if err != nil || !schema.Target().Closed() {
			return
		}
		for _, p := range schema.Target().Properties {
			if !slices.Contains(names, p.Name) {
				names = append(names, p.Name)
			}
		}
	}
	for key := range args {
		if !slices.Contains(names, key) && !strings.HasPrefix(key, "$") {
			c.errorf(at.key(key), cmp.Or(suggest(key, names), "its arguments are: "+strings.Join(names, ", ")), "%s has no argument %q", name, key)
		}
	}
}

func suggest(name string, names []string) string {
	if near := validate.Nearest(name, names); near != "" {
		return "did you mean " + near + "?"
	}
	return ""
}

// value returns any Go value in the form that [ir.ParseJSON] gives.
func (c *compiler) value(at place, v any) any {
	data, err := json.Marshal(v)
	if err == nil {
		v, err = ir.ParseJSON(data)
	}
	if err != nil {
		c.errorf(at, "", "%v", err)
		return nil
	}
	return v
}

func (c *compiler) regexp(at place, pattern string) *regexp.Regexp {
	re, err := regexp.Compile(pattern)
	if err != nil {
		c.errorf(at, "", "%v", err)
	}
	return re
}

func (c *compiler) matcher(at place, want any) matcher {
	switch want := want.(type) {
	case ir.Object:
		members := make(map[string]matcher, len(want))
		for _, m := range want {
			if operator := c.operator(at.key(m.Key), m); operator == nil {
				members[m.Key] = c.matcher(at.key(m.Key), m.Value)
			} else if len(want) == 1 {
				return operator
			} else {
				c.errorf(at.key(m.Key), "", "%s cannot stand beside other keys", m.Key)
			}
		}
		return hasMembers(members)
	case []any:
		return hasItems(c.matchers(at, want))
	}
	return equals(want)
}

func (c *compiler) matchers(at place, wants []any) []matcher {
	matchers := make([]matcher, len(wants))
	for i, want := range wants {
		matchers[i] = c.matcher(at.item(i), want)
	}
	return matchers
}

// operator returns nil for an ordinary key, which may begin with $, as OData's do.
func (c *compiler) operator(at place, m ir.Member) matcher {
	switch m.Key {
	case "$contains", "$matches":
		text, isText := m.Value.(string)
		if number, ok := m.Value.(json.Number); ok {
			text, isText = number.String(), true
		}
		if !isText || text == "" {
			c.errorf(at, "", "%s needs some text", m.Key)
		}
		if m.Key == "$contains" {
			return hasText(func(got string) bool { return contains(got, text) })
		}
		return hasText(c.regexp(at, text).MatchString)
	case "$one_of":
		choices, _ := m.Value.([]any)
		if len(choices) == 0 {
			c.errorf(at, "", "$one_of needs a list of values")
		}
		return oneOf(c.matchers(at, choices))
	case "$absent":
		absent, ok := m.Value.(bool)
		if !ok {
			c.errorf(at, "", "$absent needs true or false")
		}
		return func(_ any, present bool) bool { return present != absent }
	}
	if near := validate.Nearest(m.Key, []string{"$contains", "$matches", "$one_of", "$absent"}); near != "" && strings.HasPrefix(m.Key, "$") {
		c.errorf(at, "did you mean "+near+"?", "there is no %s", m.Key)
	}
	return nil
}
