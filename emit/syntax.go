package emit

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"

	"github.com/agentica-go/agentica/ir"
)

// A place is where a value is stored: expr itself, or what expr points to.
type place struct {
	expr    string
	pointer bool
}

func (p place) spell() string {
	if p.pointer {
		return "*" + p.expr
	}
	return p.expr
}

func (p place) value() *jen.Statement { return jen.Id(p.spell()) }

func (p place) addr() *jen.Statement {
	if p.pointer {
		return jen.Id(p.expr)
	}
	return jen.Id("&" + p.expr)
}

// target is the place that the pointer stored at p points to.
func (p place) target() place { return place{p.spell(), true} }

// operand spells p so that a selector or an array's index can follow.
func (p place) operand() string {
	if strings.HasPrefix(p.expr, "*") {
		return "(" + p.expr + ")"
	}
	return p.expr
}

func (p place) field(name string) place { return place{expr: p.operand() + "." + name} }

// member returns the place of a field of p, and those of the embedded pointers on the way to it.
func (p place) member(f *ir.Field) (field place, pointers []place) {
	at := p
	for _, via := range f.Via {
		if !via.Foreign {
			at = at.field(via.Name)
		}
		if via.Pointer {
			pointers = append(pointers, at)
		}
		if via.Implied {
			at = p
		}
	}
	return at.field(f.Name), pointers
}

func (p place) index(i string) place {
	if p.pointer {
		return place{expr: "(" + p.spell() + ")[" + i + "]"}
	}
	return place{expr: p.expr + "[" + i + "]"}
}

// literal spells a string, raw if that spares escapes.
func literal(text string) *jen.Statement {
	if strings.ContainsAny(text, `"\`) && strconv.CanBackquote(text) {
		return jen.Op("`" + text + "`")
	}
	return jen.Lit(text)
}

// jsonLiteral spells JSON text as a raw string. In JSON, a backquote can be an escape.
func jsonLiteral(text string) *jen.Statement {
	return jen.Op("`" + strings.ReplaceAll(text, "`", `\u0060`) + "`")
}

func literals(texts []string) []jen.Code {
	codes := make([]jen.Code, len(texts))
	for i, text := range texts {
		codes[i] = literal(text)
	}
	return codes
}

// lines is a composite literal's braces, with one element on a line.
var lines = jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}

// argumentLines is a call's parentheses, with one argument on a line.
var argumentLines = jen.Options{Open: "(", Close: ")", Separator: ",", Multi: true}

func keyed(key string, value jen.Code) *jen.Statement { return jen.Id(key).Op(":").Add(value) }

// fieldsOf returns a function that adds a field to a struct literal, if it is present.
func fieldsOf(b *jen.Group) func(present bool, key string, value jen.Code) {
	return func(present bool, key string, value jen.Code) {
		if present {
			b.Add(keyed(key, value))
		}
	}
}

// comment turns any text into wrapped line comments, in which it stays text.
func comment(text string) *jen.Statement {
	const width, most = 96, 8
	code, line, count := &jen.Statement{}, "//", 0
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' }) {
		if len(line) > 2 && len(line)+len(word) >= width {
			if count++; count == most {
				line += " …"
				break
			}
			code.Comment(line).Line()
			line = "//"
		}
		if line == "//" && strings.HasPrefix(word, "+build") { // the one directive that allows a space
			word = "`" + word + "`"
		}
		line += " " + word
	}
	if line == "//" {
		return jen.Null()
	}
	return code.Comment(line).Line()
}
