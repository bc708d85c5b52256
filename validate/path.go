package validate

import (
	"math"
	"strconv"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

// A step leads to a member by its key, or to an item by an index that is not negative.
type step struct {
	key   string
	index int
}

// spell writes a path as code would: items[2].sku, or labels["a.b"].
func spell(path []step) string {
	var b strings.Builder
	for _, s := range path {
		switch {
		case s.index >= 0:
			b.WriteString("[" + strconv.Itoa(s.index) + "]")
		case s.key == "" || len(s.key) > 80 || strings.ContainsFunc(s.key, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`.[]"`, r) }):
			b.WriteString("[" + ir.JSON(shorten(s.key, 80)) + "]")
		case b.Len() > 0:
			b.WriteString("." + s.key)
		default:
			b.WriteString(s.key)
		}
	}
	return b.String()
}

func joinPaths(outer, inner string) string {
	if outer == "" || inner == "" || inner[0] == '[' {
		return outer + inner
	}
	return outer + "." + inner
}

// A place is a value inside a tree.
type place struct {
	path  []step
	rank  []int // the position at each step, for sorting faults into the order of the text
	value any
	found bool
}

// A locator finds places in a tree. It indexes the objects that it has passed
// through, since a wide one may have a fault in every member.
type locator struct {
	tree    any
	indexes map[*ir.Member]map[string]int
}

// find follows keys and indexes. A missing member ranks after those present.
func (l *locator) find(keys []string) place {
	p := place{value: l.tree, found: true}
	for _, key := range keys {
		at, position := step{key: key, index: -1}, math.MaxInt
		parent := p.value
		p.value, p.found = nil, false
		switch parent := parent.(type) {
		case ir.Object:
			if i, ok := l.index(parent)[key]; ok {
				position, p.value, p.found = i, parent[i].Value, true
			}
		case []any:
			if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(parent) {
				at.index, position, p.value, p.found = i, i, parent[i], true
			}
		}
		p.path, p.rank = append(p.path, at), append(p.rank, position)
	}
	return p
}

func (l *locator) index(object ir.Object) map[string]int {
	if len(object) == 0 {
		return nil
	}
	index := l.indexes[&object[0]]
	if index == nil {
		index = make(map[string]int, len(object))
		for i, m := range object {
			index[m.Key] = i
		}
		if l.indexes == nil {
			l.indexes = map[*ir.Member]map[string]int{}
		}
		l.indexes[&object[0]] = index
	}
	return index
}

// splitPath reads a path that a user wrote. Keys with dots or brackets are not
// found again, which only leaves a fault's Got empty.
func splitPath(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(`.[]"`, r) })
}

// keysAt returns the keys that lead to the innermost value, or member, that
// holds the offset in well-formed text.
func keysAt(text string, offset int) []string {
	s := Scanner{text: text, room: math.MaxInt32}
	s.begin()
	var keys []string
	// enter skips the next value, unless it reaches the offset.
	enter := func(key string) bool {
		start := s.pos
		if s.Skip(); s.pos <= offset {
			return false
		}
		s.pos, keys = start, append(keys, key)
		return true
	}
	for entered := true; entered && s.pos <= offset; {
		entered = false
		if s.IsObject() {
			for s.Object(); !entered && s.Member(); {
				entered = enter(s.key)
			}
		} else if s.IsArray() {
			s.Array()
			for i := 0; !entered && s.Element(); i++ {
				entered = enter(strconv.Itoa(i))
			}
		}
	}
	return keys
}
