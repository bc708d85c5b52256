package openapi

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/agentica-go/agentica/internal/names"
	"github.com/agentica-go/agentica/ir"
)

// maxName and portableName are what every provider accepts, for tools and arguments alike.
const maxName = 64

var portableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,63}$`)

// nameTools names every operation, chosen or not, so that filters change no
// name. A name comes from its operation alone, unless two want the same one.
func (d *document) nameTools(ops []*operation) {
	ops = slices.Clone(ops)
	// The order of the document must not decide who keeps a contested name.
	slices.SortStableFunc(ops, func(a, b *operation) int {
		return cmp.Or(cmp.Compare(min(len(b.id), 1), min(len(a.id), 1)),
			cmp.Compare(len(a.path), len(b.path)), cmp.Compare(a.String(), b.String()))
	})
	owners := map[string]*operation{}
	for _, op := range ops {
		name := snake(op.id)
		if name == "" {
			name = routeName(op)
		}
		op.name = fit(name, "op_")
		for owner := owners[op.name]; owner != nil; owner = owners[op.name] {
			op.name = withHash(op.name, op.String()+op.name)
			d.warn(op.node, "%s is already the name of %s, so this tool is %s; an override can rename it", owner.name, owner, op.name)
		}
		owners[op.name] = op
	}
}

// routeName names an operation that has no id, as in get_users_by_id.
func routeName(op *operation) string {
	name := snake(op.method + "_" + template.ReplaceAllString(op.path, "_by_${1}_"))
	if name == "" || len(name) > maxName { // the fixed parts of a path say more than its variables
		return withHash(cmp.Or(snake(op.method+"_"+template.ReplaceAllString(op.path, "_")), "op"), op.String())
	}
	return name
}

var signs = strings.NewReplacer("<=", "_lte_", ">=", "_gte_", "!=", "_ne_", "<", "_lt_", ">", "_gt_", "!", "_not_")

// nameArguments gives each parameter its key. One that every provider accepts
// keeps its name; taken holds the keys that are not free.
func nameArguments(params []*parameter, taken map[string]bool) {
	params = slices.Clone(params)
	rank := func(p *parameter) int {
		rank := slices.Index([]ir.Place{ir.InPath, ir.InQuery, ir.InQueryString, ir.InHeader, ir.InCookie}, p.In)
		if !portableName.MatchString(p.Name) {
			rank += 10
		}
		return rank
	}
	slices.SortFunc(params, func(a, b *parameter) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Name, b.Name)) })
	for _, p := range params {
		key := p.Name
		if !portableName.MatchString(key) {
			key = fit(cmp.Or(snake(signs.Replace(key)), withHash("param", p.Name)), "_")
		}
		if taken[key] {
			key = fit(key+"_"+string(p.In), "")
		}
		for taken[key] {
			key = withHash(key, p.Name+key)
		}
		if taken[key] = true; key != p.Name {
			p.Arg = key
		}
	}
}

func snake(text string) string { return names.Snake(ascii(text)) }

// ascii takes the accents off letters and leaves out the letters that ASCII lacks.
func ascii(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r <= unicode.MaxASCII:
			return r
		case unicode.IsMark(r):
			return -1
		}
		return ' '
	}, norm.NFKD.String(text))
}

// fit makes a name start with a letter and keeps it short enough.
func fit(name, prefix string) string {
	if name[0] <= '9' {
		name = prefix + name
	}
	if len(name) > maxName {
		return withHash(name, name)
	}
	return name
}

// withHash ends a name with a mark of what it stands for. A long name loses
// its middle, since its two ends tell it from its neighbours.
func withHash(name, identity string) string {
	mark := fmt.Sprintf("_%06x", crc32.ChecksumIEEE([]byte(identity))>>8)
	words := strings.Split(name[:min(len(name), 8*maxName)], "_")
	for len(name)+len(mark) > maxName && len(words) > 2 {
		words = slices.Delete(words, len(words)/2, len(words)/2+1)
		name = strings.Join(words, "_")
	}
	return name[:min(len(name), maxName-len(mark))] + mark
}
