package golden_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/internal/scratch"
)

var (
	seed  = flag.Uint64("seed", 1, "the seed of TestRandomTypes")
	count = flag.Int("types", 150, "how many types TestRandomTypes makes")
)

// TestRandomTypes generates code for random types, and has package agree judge it on random values.
func TestRandomTypes(t *testing.T) {
	t.Parallel()
	g := typeMaker{Rand: rand.New(rand.NewPCG(*seed, 0))}
	source, checks := prelude, ""
	for i := range *count {
		name := fmt.Sprint("T", i)
		typ := g.declaration(name)
		source += fmt.Sprintf("\n//agentica:type\ntype %s %s\n\n//agentica:tool\nfunc Get%[1]s(ctx context.Context) %[1]s { return agree.Result[%[1]s](ctx) }\n", name, typ.text)
		checks += fmt.Sprintf("\tt.Run(%q, func(t *testing.T) { agree.New(t, %[1]sType, tools[%d], %t).Run(t, %d, 100, &tally) })\n", name, i, !typ.exceptional, *seed+uint64(i))
	}
	m := scratch.New(t)
	m.Write("random/types.go", source)
	m.Write("random/types_test.go", fmt.Sprintf(driver, checks))
	for _, name := range []string{"agree.go", "values.go"} {
		m.Write("agree/"+name, read(t, "internal", "agree", name))
	}
	generate(t, m, "./random")
	// The source has clashing tags on purpose.
	m.Go("vet", "-structtag=false", "./random")
	out, err := m.TryGo("test", "-vet=off", "-gcflags=-N -l", "-v", "./random")
	for line := range strings.Lines(out) {
		if name, ok := strings.CutPrefix(line, "    --- FAIL: TestAll/"); ok {
			_, rest, _ := strings.Cut(source, "type "+strings.Fields(name)[0]+" ")
			declaration, _, _ := strings.Cut(rest, "\n\n")
			_, report, _ := strings.Cut(out, "TestAll/"+strings.Fields(name)[0]+"\n")
			report, _, _ = strings.Cut(report, "\n=== RUN")
			t.Errorf("%s\n%s", declaration, report)
		} else if strings.Contains(line, "texts accepted") {
			t.Log(strings.TrimSpace(line))
		}
	}
	if err != nil && !t.Failed() {
		t.Fatal(err)
	}
}

const driver = `package random

import (
	"testing"

	"example.com/scratch/agree"
)

func TestAll(t *testing.T) {
	var tally agree.Tally
	tools := Tools()
%s
	t.Log(tally.Accepted, "texts accepted and", tally.Refused, "refused")
	if tally.Accepted < tally.Refused || tally.Refused < tally.Accepted/20 {
		t.Error("the texts are too one-sided to show much")
	}
}
`

const prelude = `package random

import (
	"context"
	"database/sql"
	"encoding/json"
	"math/big"
	"net/netip"
	"time"

	"example.com/scratch/agree"
)

var _ = []any{sql.ErrNoRows, json.Valid, big.NewInt, netip.ParseAddr, time.Now}

type (
	Color string
	Level int8
	Name  string
	Octet uint8
	Alias = []Name
	Box[T any] struct {
		Item T
		More []Box[T] ` + "`json:\"more,omitempty\"`" + `
	}
	Pet interface{ pet() }
	Cat struct{ Lives uint8 }
	Dog struct {
		Type   string ` + "`json:\"type\"`" + `
		Friend Pet    ` + "`json:\"friend,omitempty\"`" + `
	}
)

const Red, Green Color = "red", "green"
const Low, High Level = -1, 3

func (Cat) pet()  {}
func (*Dog) pet() {}
`

// A goType is the text of a type, with what a maker must know of it.
type goType struct {
	text string
	// exceptional says that it is documented to differ from encoding/json.
	exceptional bool
	tags        []string // that suit it
	big         bool     // it holds a big.Int
	size        int
}

var (
	stringTags  = []string{`jsonschema:"minLength=1,maxLength=3"`, `jsonschema:"pattern=^a"`, `jsonschema:"enum=a,enum=ab"`, `jsonschema:"default=ab"`, `validate:"required"`, `validate:"omitempty,min=2"`}
	integerTags = []string{`jsonschema:"minimum=1,maximum=10"`, `jsonschema:"multipleOf=2"`, `jsonschema:"default=3"`, `validate:"required"`, `validate:"oneof=1 2"`, `validate:"omitempty,gt=2"`}
	floatTags   = []string{`jsonschema:"exclusiveMinimum=0,maximum=2.5"`, `jsonschema:"multipleOf=0.5"`, `jsonschema:"default=0.5"`, `validate:"required"`}
	leaves      = []goType{
		{text: "string", tags: stringTags}, {text: "Name", tags: stringTags}, {text: "bool", tags: []string{`validate:"required"`, `jsonschema:"default=true"`}},
		{text: "int", tags: integerTags}, {text: "int8", tags: integerTags}, {text: "int32"}, {text: "uint16", tags: integerTags}, {text: "uint64"}, {text: "Octet"},
		{text: "float64", tags: floatTags}, {text: "float32", tags: floatTags}, {text: "json.Number", tags: floatTags[:3]},
		{text: "Color", tags: []string{`jsonschema:"default=red"`, `validate:"required"`}}, {text: "Level"}, {text: "Alias"},
		{text: "[]byte"}, {text: "any"}, {text: "json.RawMessage"}, {text: "time.Time"}, {text: "netip.Addr"}, {text: "big.Int", big: true},
		{text: "time.Duration", exceptional: true, tags: []string{`jsonschema:"default=90s"`}}, {text: "Pet", exceptional: true},
		{text: "sql.NullString", exceptional: true, tags: stringTags[:4]}, {text: "sql.Null[Level]", exceptional: true}, {text: "sql.NullTime", exceptional: true},
	}
)

type typeMaker struct {
	*rand.Rand
	declared []goType
}

func one[T any](g *typeMaker, list ...T) T { return list[g.IntN(len(list))] }

func (g *typeMaker) declaration(name string) goType {
	typ := g.object(name, 0)
	if g.IntN(6) == 0 {
		typ = g.collection(g.use(1))
	}
	if typ.size < 25 { // larger ones would make values too slow to judge
		named := typ
		named.text = name
		g.declared = append(g.declared, named)
	}
	return typ
}

func (g *typeMaker) use(depth int) goType {
	switch n := g.IntN(20); {
	case depth > 3 || n < 9:
	case n < 12:
		typ := g.use(depth + 1)
		typ.text = "*" + typ.text
		return typ
	case n < 16:
		return g.collection(g.use(depth + 1))
	case n < 17:
		return g.object("", depth+1)
	case g.declared != nil:
		return one(g, g.declared...)
	}
	return one(g, leaves...)
}

func (g *typeMaker) collection(elem goType) goType {
	typ := goType{exceptional: elem.exceptional, big: elem.big, size: 2*elem.size + 1}
	switch g.IntN(6) {
	case 0:
		typ.text = one(g, "[0]", "[1]", "[2]") + elem.text
	case 1:
		typ.text = "Box[" + elem.text + "]"
	case 2, 3:
		typ.text = "map[" + one(g, "string", "string", "Name", "Color", "int8", "uint", "Level", "netip.Addr") + "]" + elem.text
		typ.tags = []string{`jsonschema:"minProperties=1"`, `validate:"max=1"`}
		// Values in a map have no address, so encoding/json misses big.Int's methods.
		typ.exceptional = typ.exceptional || elem.big
	default:
		if typ.text = "[]" + elem.text; elem.text != "Octet" {
			typ.tags = []string{`jsonschema:"minItems=1,maxItems=2"`, `jsonschema:"uniqueItems"`, `validate:"required"`}
		}
	}
	return typ
}

// object makes a struct. Its few names clash often, which tries the rules of shadowing.
func (g *typeMaker) object(self string, depth int) goType {
	typ := goType{text: "struct {\n"}
	var embedded []string
	for _, name := range []string{"A", "B", "C", "D", "E", "f"} {
		if g.IntN(5) < 2+depth/2 {
			continue
		}
		field := g.use(depth + 1)
		key, options := one(g, "", "", "a", "b", "A", "é", "-", "-,"), one(g, "", "", ",omitempty", ",omitzero", ",string", ",omitempty,string")
		switch n := g.IntN(12); {
		case n == 0 && self != "":
			field, options = goType{text: one(g, "*", "[]", "map[string]*") + self}, ",omitempty"
		case n < 4 && g.declared != nil:
			if inner := one(g, g.declared...); !slices.Contains(embedded, inner.text) {
				embedded, field, name = append(embedded, inner.text), inner, ""
				field.text, field.tags, key = one(g, "", "*")+inner.text, nil, one(g, "", "", "", "a")
			}
		}
		tag := fmt.Sprintf(`json:"%s%s"`, key, options)
		switch extra := one(g, append(slices.Clip(field.tags), "", "", "", "", "", "", "", "", "hide")...); {
		case extra == "hide" && g.IntN(3) == 0:
			tag, typ.exceptional = tag+` agentica:"ignore"`, true
		case extra != "hide" && extra != "":
			tag, typ.exceptional = tag+" "+extra, typ.exceptional || strings.Contains(extra, "default")
		}
		typ.text += fmt.Sprintf("\t%s %s `%s`\n", name, field.text, tag)
		typ.big = typ.big || field.big
		typ.exceptional, typ.size = typ.exceptional || field.exceptional, typ.size+field.size+1
	}
	typ.text += "}"
	return typ
}
