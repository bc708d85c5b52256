package diff

import (
	"cmp"
	"encoding/json"
	"math/big"
	"strconv"
	"strings"

	"github.com/agentica-go/agentica/internal/finding"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/validate"
)

// here is the step to a node's own value.
var here step

// compare goes keyword by keyword. A schema asks for all of its keywords at
// once, so if none got stricter, neither did the whole.
func (n *node) compare() {
	a, b := n.before, n.after
	if cmp.Or(a.UnevaluatedItems, a.UnevaluatedProperties, b.UnevaluatedItems, b.UnevaluatedProperties) != nil {
		n.mode = exact // these depend on every keyword beside them
	}
	switch {
	case a.Verbatim != nil || b.Verbatim != nil:
		if !ir.Equal(a.Verbatim, b.Verbatim) || a.Verbatim == nil || b.Verbatim == nil {
			n.note(here, Breaking, "changed, and has references that cannot be followed")
		}
	case a.Never && b.Never, !a.Constrains() && !b.Constrains():
	case b.Never || !a.Constrains():
		n.narrowed(here, "was %s, and is now %s", summary(a), summary(b))
	case a.Never || !b.Constrains():
		n.widened(here, "was %s, and is now %s", summary(a), summary(b))
	case isUnion(a) && !hasUnion(b), isUnion(b) && !hasUnion(a):
		n.union(variantsOf(a), variantsOf(b))
	default:
		n.keywords(a, b)
	}
}

func (n *node) keywords(a, b *ir.Schema) {
	was, now := kinds(a), kinds(b)
	lost, gained := was&^now != 0, now&^was != 0
	switch {
	case a.Values() != nil && b.Values() != nil && a.Types == b.Types:
	case lost && gained:
		n.note(here, Breaking, "was %s, and is now %s", article(was), article(now))
		if was&now == 0 {
			return
		}
	case lost:
		n.narrowed(here, "was %s, and is now %s", article(was), article(now))
	case gained:
		n.widened(here, "was %s, and is now %s", article(was), article(now))
	}
	n.values(a.Values(), b.Values())
	both := was & now
	if both&ir.Integer != 0 {
		n.numbers(a, b, both&ir.Number == 0)
	}
	if both&ir.String != 0 {
		n.texts(a, b)
	}
	if both&ir.Array != 0 {
		n.arrays(a, b)
	}
	if both&ir.ObjectType != 0 {
		n.objects(a, b)
		n.handles(a, b)
	}
	n.combinations(a, b)
}

const allKinds = ir.Null - 1

// kinds returns the types, but for null, that the type and enum of s admit.
// Number comes with Integer, so that sets compare as bits.
func kinds(s *ir.Schema) ir.Types {
	if s.Never {
		return 0
	}
	types := cmp.Or(s.Types, allKinds)
	if types&ir.Number != 0 {
		types |= ir.Integer
	}
	if values := s.Values(); values != nil {
		var listed ir.Types
		for _, v := range values {
			listed |= ir.TypeOf(v)
		}
		if listed&ir.Number != 0 {
			listed |= ir.Integer
		}
		types &= listed
	}
	return types & allKinds
}

func article(types ir.Types) string {
	if types == allKinds {
		return "any value"
	}
	if types&ir.Number != 0 {
		types &^= ir.Integer
	}
	return cmp.Or(types, ir.Null).Article()
}

func summary(s *ir.Schema) string {
	if !s.Constrains() {
		return "any value"
	}
	return s.Summary()
}

func (n *node) values(before, after []any) {
	spell := func(values []any) (texts []string) {
		for _, v := range values {
			if v != nil {
				texts = append(texts, ir.Canonical(v))
			}
		}
		return texts
	}
	switch was, now := spell(before), spell(after); {
	case before == nil && after == nil:
	case before == nil:
		n.narrowed(here, "is now limited to %s", finding.List(now))
	case after == nil:
		n.widened(here, "is no longer limited to %s", finding.List(was))
	default:
		if gone := missing(was, now); gone != nil {
			n.narrowed(here, "can no longer be %s", finding.List(gone))
		}
		if added := missing(now, was); added != nil {
			n.widened(here, "may now be %s", finding.List(added))
		}
	}
}

// A limit is a bound from below or above. It has no number if there is none.
type limit struct {
	keyword   string
	number    json.Number
	exclusive bool
}

// The directions in which a limit gets stricter.
const (
	lower = 1
	upper = -1
)

// compare is positive if l is stricter than m.
func (l limit) compare(m limit, direction int) int {
	rank := func(b bool) int {
		if b {
			return 1
		}
		return 0
	}
	if l.number == "" || m.number == "" {
		return rank(l.number != "") - rank(m.number != "")
	}
	return cmp.Or(direction*ir.CompareNumbers(l.number, m.number), rank(l.exclusive)-rank(m.exclusive))
}

func (l limit) String() string { return l.keyword + " " + string(l.number) }

func (n *node) limit(was, now limit, direction int) {
	record := n.widened
	switch order := now.compare(was, direction); {
	case order == 0:
		return
	case order > 0:
		record = n.narrowed
	}
	switch {
	case was.number == "":
		record(here, "now has %s", now)
	case now.number == "":
		record(here, "no longer has %s", was)
	default:
		record(here, "now has %s, not %s", now, strings.TrimPrefix(was.String(), now.keyword+" "))
	}
}

// bound returns the stricter of a number's two limits on one side. Among whole
// numbers, an exclusive one is the inclusive one beside it.
func bound(keyword string, inclusive, exclusive json.Number, direction int, whole bool) limit {
	closed, open := limit{strings.ToLower(keyword), inclusive, false}, limit{"exclusive" + keyword, exclusive, true}
	if r := rational(exclusive); whole && r != nil && r.IsInt() {
		open = limit{closed.keyword, json.Number(r.Add(r, big.NewRat(int64(direction), 1)).RatString()), false}
	}
	if open.compare(closed, direction) > 0 {
		return open
	}
	return closed
}

// rational returns nil for no number, and for one with a vast exponent.
func rational(n json.Number) *big.Rat {
	if n == "" {
		return nil
	}
	return ir.ParseDecimal(string(n)).Rat()
}

func (n *node) numbers(a, b *ir.Schema, whole bool) {
	n.limit(bound("Minimum", a.Minimum, a.ExclusiveMinimum, lower, whole), bound("Minimum", b.Minimum, b.ExclusiveMinimum, lower, whole), lower)
	n.limit(bound("Maximum", a.Maximum, a.ExclusiveMaximum, upper, whole), bound("Maximum", b.Maximum, b.ExclusiveMaximum, upper, whole), upper)
	divides := func(x, y json.Number) bool {
		p, q := rational(x), rational(y)
		return p != nil && q != nil && p.Sign() != 0 && q.Quo(q, p).IsInt()
	}
	switch was, now := a.MultipleOf, b.MultipleOf; {
	case ir.CompareNumbers(was, now) == 0:
	case divides(now, was):
		n.widened(here, "now has multipleOf %s, not %s", now, was)
	case divides(was, now):
		n.narrowed(here, "now has multipleOf %s, not %s", now, was)
	default:
		n.rule("multipleOf", string(was), string(now))
	}
}

// counts compares the least and the greatest size of a string, array or object.
func (n *node) counts(suffix string, minBefore, minAfter, maxBefore, maxAfter *int) {
	count := func(keyword string, p *int) limit {
		if p == nil || *p == 0 && keyword == "min" {
			return limit{}
		}
		return limit{keyword: keyword + suffix, number: json.Number(strconv.Itoa(*p))}
	}
	n.limit(count("min", minBefore), count("min", minAfter), lower)
	n.limit(count("max", maxBefore), count("max", maxAfter), upper)
}

// rule compares a keyword of which two values are not known to contain each other.
func (n *node) rule(keyword, before, after string) {
	switch {
	case before == after:
	case before == "":
		n.narrowed(here, "now has %s %s", keyword, after)
	case after == "":
		n.widened(here, "no longer has %s %s", keyword, before)
	default:
		n.note(here, Breaking, "now has %s %s, not %s", keyword, after, before)
	}
}

func (n *node) texts(a, b *ir.Schema) {
	n.counts("Length", a.MinLength, b.MinLength, a.MaxLength, b.MaxLength)
	n.rule("pattern", a.Pattern, b.Pattern)
	asserted := func(format string) string {
		if validate.Asserts(format) {
			return format
		}
		return ""
	}
	if was, now := asserted(a.Format), asserted(b.Format); was != now {
		n.rule("format", was, now)
	} else if text := reworded("format", a.Format, b.Format); text != "" {
		n.note(here, Wording, "%s", text)
	}
}

func (n *node) arrays(a, b *ir.Schema) {
	n.counts("Items", a.MinItems, b.MinItems, a.MaxItems, b.MaxItems)
	if b.UniqueItems && !a.UniqueItems {
		n.narrowed(here, "can no longer repeat an item")
	} else if a.UniqueItems && !b.UniqueItems {
		n.widened(here, "may now repeat an item")
	}
	item := func(s *ir.Schema, i int) *ir.Schema {
		if i < len(s.PrefixItems) {
			return s.PrefixItems[i]
		}
		return s.Items
	}
	for i := range max(len(a.PrefixItems), len(b.PrefixItems)) {
		n.value(step{text: "[" + strconv.Itoa(i) + "]"}, item(a, i), item(b, i), n.mode)
	}
	n.value(step{text: "[]"}, a.Items, b.Items, n.mode)
	if n.mode == exact && (len(a.PrefixItems) != len(b.PrefixItems) || (a.Items == nil) != (b.Items == nil)) {
		n.narrowed(here, "describes other items") // which unevaluatedItems can tell
	}
	if n.present("contains", a.Contains, b.Contains) {
		n.value(step{text: "[]"}, a.Contains, b.Contains, exact)
		if spell([]*int{a.MinContains, a.MaxContains}) != spell([]*int{b.MinContains, b.MaxContains}) {
			n.note(here, Breaking, "has another minContains or maxContains")
		}
	}
	if n.present("unevaluatedItems", a.UnevaluatedItems, b.UnevaluatedItems) {
		n.value(step{text: "[]"}, a.UnevaluatedItems, b.UnevaluatedItems, exact)
	}
}

// present reports whether both sides have a keyword, and records it if only one does.
func (n *node) present(keyword string, before, after *ir.Schema) bool {
	switch {
	case before == nil && after != nil:
		n.narrowed(here, "has a new `%s` rule", keyword)
	case before != nil && after == nil:
		n.widened(here, "lost its `%s` rule", keyword)
	}
	return before != nil && after != nil
}
