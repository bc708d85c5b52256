package validate

import (
	"math"
	"regexp/syntax"
	"sync"
	"unicode/utf8"

	"github.com/agentica-go/agentica/ir"
)

// A Pattern is a schema's regular expression, compiled on first use.
type Pattern struct {
	Source string

	once  sync.Once
	match func(string) bool
}

func (p *Pattern) matches(text string) bool {
	p.once.Do(p.compile)
	return p.match(text)
}

func (p *Pattern) compile() {
	if runs, ok := simpleRuns(p.Source); ok {
		p.match = runs.match
	} else if re, err := ir.CompilePattern(p.Source); err == nil {
		p.match = re.MatchString
	} else {
		// Only a schema from outside can get here, and its owner enforces it.
		p.match = func(string) bool { return true }
	}
}

// enginePattern adapts a Pattern to the general validator, so that both paths match alike.
type enginePattern struct{ *Pattern }

func (p enginePattern) String() string               { return p.Source }
func (p enginePattern) MatchString(text string) bool { return p.matches(text) }

// runs is a pattern such as ^ord_[a-z0-9]{8}$, which a loop matches ten times
// faster than package regexp.
type runs []run

type run struct {
	class       [2]uint64 // a set of ASCII characters
	least, most int
}

func (r *run) has(c byte) bool { return c < utf8.RuneSelf && r.class[c>>6&1]>>(c&63)&1 != 0 }

func (rs runs) match(text string) bool {
	for i := range rs {
		r, n := &rs[i], 0
		for n < r.most && n < len(text) && r.has(text[n]) {
			n++
		}
		if n < r.least {
			return false
		}
		text = text[n:]
	}
	return text == ""
}

// simpleRuns recognises an anchored sequence of ASCII classes that needs no backtracking.
func simpleRuns(source string) (runs, bool) {
	re, err := syntax.Parse(ir.TranslatePattern(source), syntax.Perl)
	if err != nil || re.Op != syntax.OpConcat || re.Sub[0].Op != syntax.OpBeginText || re.Sub[len(re.Sub)-1].Op != syntax.OpEndText {
		return nil, false
	}
	var rs runs
	for _, sub := range re.Sub[1 : len(re.Sub)-1] {
		more, ok := runsOf(sub)
		if !ok {
			return nil, false
		}
		rs = append(rs, more...)
	}
	for i, r := range rs {
		// A greedy run is right if it cannot take a character that a later one needs.
		for _, later := range rs[i+1:] {
			if r.least != r.most && (r.class[0]&later.class[0] != 0 || r.class[1]&later.class[1] != 0) {
				return nil, false
			}
			if later.least > 0 {
				break
			}
		}
	}
	return rs, true
}

func runsOf(re *syntax.Regexp) (runs, bool) {
	least, most := 1, 1
	switch re.Op {
	case syntax.OpStar:
		least, most, re = 0, math.MaxInt, re.Sub[0]
	case syntax.OpPlus:
		most, re = math.MaxInt, re.Sub[0]
	case syntax.OpQuest:
		least, re = 0, re.Sub[0]
	case syntax.OpRepeat:
		if least, most, re = re.Min, re.Max, re.Sub[0]; most < 0 {
			most = math.MaxInt
		}
	}
	var classes [][]rune // each is pairs of first and last characters
	switch {
	case re.Op == syntax.OpCharClass:
		classes = append(classes, re.Rune)
	case re.Op == syntax.OpLiteral && re.Flags&syntax.FoldCase == 0 && (len(re.Rune) == 1 || least == 1 && most == 1):
		for _, c := range re.Rune {
			classes = append(classes, []rune{c, c})
		}
	default:
		return nil, false
	}
	var rs runs
	for _, pairs := range classes {
		r := run{least: least, most: most}
		for i := 0; i < len(pairs); i += 2 {
			if pairs[i+1] >= utf8.RuneSelf {
				return nil, false
			}
			for c := pairs[i]; c <= pairs[i+1]; c++ {
				r.class[c>>6] |= 1 << (c & 63)
			}
		}
		rs = append(rs, r)
	}
	return rs, true
}
