package dialect

import (
	"fmt"
	"hash/crc32"
	"strings"
)

// A nameRule allows letters, digits and "_", and a letter or "_" first.
type nameRule struct {
	others     string // further characters
	digitFirst bool   // any allowed character may come first
	length     int
}

func letter(c rune) bool { return c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func (r *nameRule) refuses(c rune) bool {
	return !letter(c) && (c < '0' || c > '9') && !strings.ContainsRune(r.others, c)
}

func (r *nameRule) allows(name string) bool {
	return name != "" && len(name) <= r.length && (r.digitFirst || letter(rune(name[0]))) && !strings.ContainsFunc(name, r.refuses)
}

// respell returns a name within the rule that reads like the given one. With a
// salt above zero it ends in a checksum, to tell it from similar names.
func (r *nameRule) respell(name string, salt int) string {
	spelled := strings.NewReplacer("<=", " le ", ">=", " ge ", "<", " lt ", ">", " gt ").Replace(name)
	spelled = strings.Join(strings.FieldsFunc(spelled, r.refuses), "_")
	if spelled == "" || !r.digitFirst && !letter(rune(spelled[0])) {
		spelled = "_" + spelled
	}
	if salt == 0 && len(spelled) <= r.length {
		return spelled
	}
	sum := fmt.Sprintf("_%06x", (crc32.ChecksumIEEE([]byte(name))+uint32(salt))&0xffffff)
	return spelled[:min(len(spelled), r.length-len(sum))] + sum
}

// Names maps names to distinct ones that a target allows, and back. Adding a name
// never changes an earlier one.
type Names struct {
	rule     *nameRule
	lowered  map[string]string
	original map[string]string
}

// ToolNames maps the names of tools. Those that the target allows stay as they are.
func (t Target) ToolNames(names []string) *Names { return newNames(&t.rules().toolName, names) }

func newNames(rule *nameRule, names []string) *Names {
	n := &Names{rule, make(map[string]string, len(names)), make(map[string]string, len(names))}
	for _, name := range names {
		if rule.allows(name) {
			n.Add(name)
		}
	}
	for _, name := range names {
		n.Add(name)
	}
	return n
}

// Add maps one more name, and returns what it is lowered to.
func (n *Names) Add(name string) string {
	lowered, known := n.lowered[name]
	if known {
		return lowered
	}
	lowered = n.Lower(name)
	for salt := 1; ; salt++ {
		if _, taken := n.original[lowered]; !taken {
			break
		}
		lowered = n.rule.respell(name, salt)
	}
	n.lowered[name], n.original[lowered] = lowered, name
	return lowered
}

// Lower returns the target's name for a name. One that was never added still gets
// a name that the target allows.
func (n *Names) Lower(name string) string {
	if lowered, ok := n.lowered[name]; ok {
		return lowered
	}
	if n.rule.allows(name) {
		return name
	}
	return n.rule.respell(name, 0)
}

// Restore undoes [Names.Add]. It returns any other name as it is.
func (n *Names) Restore(lowered string) string {
	if name, ok := n.original[lowered]; ok {
		return name
	}
	return lowered
}
