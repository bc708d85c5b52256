package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/runtime/agent/loop"
)

// A group says how the members of a goal combine.
type group string

const (
	inOrder group = "in_order"
	allOf   group = "all_of"
	anyOf   group = "any_of"
)

// A goal is a checked [Expect]: one call, or else a group.
type goal struct {
	call *callPattern
	bit  progress

	kind    group
	members []*goal
}

// progress has a bit for each expected call that has been seen.
type progress uint64

const maxCalls = 64

func (g *goal) String() string {
	if g.call != nil {
		return g.call.text
	}
	texts := make([]string, len(g.members))
	for i, m := range g.members {
		texts[i] = m.String()
	}
	return "(" + strings.Join(texts, map[group]string{inOrder: ", then ", allOf: " and ", anyOf: " or "}[g.kind]) + ")"
}

func (g *goal) met(seen progress) bool {
	switch {
	case g.call != nil:
		return seen&g.bit != 0
	case g.kind == anyOf:
		return slices.ContainsFunc(g.members, func(m *goal) bool { return m.met(seen) })
	}
	return !slices.ContainsFunc(g.members, func(m *goal) bool { return !m.met(seen) })
}

// awaited returns the expected calls that could come next.
func (g *goal) awaited(seen progress) (next progress) {
	if g.met(seen) {
		return 0
	}
	for _, m := range g.members {
		if next |= m.awaited(seen); next != 0 && g.kind == inOrder {
			break
		}
	}
	return next | g.bit
}

// where returns the expected calls that pass a test.
func (g *goal) where(test func(*callPattern) bool) (found progress) {
	if g.call != nil && test(g.call) {
		return g.bit
	}
	for _, m := range g.members {
		found |= m.where(test)
	}
	return found
}

// maxStates bounds the search, which only many overlapping patterns can prolong.
const maxStates = 1 << 18

// reachedBy reports whether the calls meet the goal, each standing for at most one
// expected call. Which one is a search, since a call may fit several.
func (g *goal) reachedBy(calls []*Call) (reached, certain bool) {
	fits := make([]progress, len(calls))
	for i, c := range calls {
		fits[i] = g.where(func(p *callPattern) bool { return p.matches(c) })
	}
	type state struct {
		at   int
		seen progress
	}
	tried := map[state]bool{}
	var search func(state) bool
	search = func(s state) bool {
		if g.met(s.seen) {
			return true
		}
		if s.at == len(calls) || tried[s] || len(tried) == maxStates {
			return false
		}
		tried[s] = true
		choices := fits[s.at] & g.awaited(s.seen)
		if choices == 0 { // using a call never does harm, so it is passed over only if it must be
			return search(state{s.at + 1, s.seen})
		}
		for ; choices != 0; choices &= choices - 1 {
			if search(state{s.at + 1, s.seen | choices&-choices}) {
				return true
			}
		}
		return false
	}
	reached = search(state{})
	return reached, reached || len(tried) < maxStates
}

// judge returns what is wrong with a turn that has ended.
func (r *rules) judge(e *Exchange) (faults []string) {
	var made []*Call
	for _, step := range e.Steps {
		c := step.Call
		if c == nil || c.builtin {
			continue
		}
		// A tool's own error is not the model's mistake; feedback is.
		if c.Status == loop.OK || c.Status == loop.Failed {
			made = append(made, c)
		}
		if slices.ContainsFunc(r.forbid, func(p *callPattern) bool { return p.matches(c) }) {
			faults = append(faults, "forbidden call "+c.String())
		}
	}
	if r.expect != nil {
		if reached, certain := r.expect.reachedBy(made); !certain {
			faults = append(faults, "the expected calls overlap in too many ways to judge; tell them apart by their args")
		} else if !reached {
			faults = append(faults, fmt.Sprintf("expected %s, got %s", r.expect, listCalls(made)))
		}
	}
	for _, text := range r.contains {
		if !contains(e.Answer, text) {
			faults = append(faults, fmt.Sprintf("the answer lacks %q", text))
		}
	}
	for _, text := range r.excludes {
		if contains(e.Answer, text) {
			faults = append(faults, fmt.Sprintf("the answer contains %q", text))
		}
	}
	if r.matches != nil && !r.matches.MatchString(e.Answer) {
		faults = append(faults, fmt.Sprintf("the answer does not match %#q", r.matches))
	}
	return faults
}

// judgeOffer returns a fault unless the offered tools would do for the expected calls.
func (r *rules) judgeOffer(offered []string) []string {
	if r.expect == nil || r.expect.met(r.expect.where(func(p *callPattern) bool { return slices.ContainsFunc(offered, p.name.MatchString) })) {
		return nil
	}
	return []string{fmt.Sprintf("the tools offered do not allow %s", r.expect)}
}

func listCalls(calls []*Call) string {
	const most = 8
	if len(calls) == 0 {
		return "no valid call"
	}
	var texts []string
	for _, c := range calls[:min(len(calls), most)] {
		texts = append(texts, c.String())
	}
	if len(calls) > most {
		texts = append(texts, fmt.Sprintf("and %d more", len(calls)-most))
	}
	return strings.Join(texts, ", ")
}
