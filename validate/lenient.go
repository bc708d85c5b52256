package validate

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentica-go/agentica/ir"
)

// CutOff is the fault of text that ends before its value does. Nothing mends it.
func CutOff() Fault {
	return Fault{Reason: "the text was cut off before its end; send it again, complete and shorter"}
}

// parseLenient reads JSON as models write it: in a Markdown fence, with
// trailing commas, comments, bare keys, raw line breaks in strings, or as a
// Python literal. Blank text is an empty object if blankIsObject.
func parseLenient(text string, blankIsObject bool, o Options) (v any, fault *Fault) {
	p := lenient{text: text, exact: o.Exact, maxDepth: o.maxDepth()}
	if !p.exact {
		p.text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
		p.unfence()
		if p.text == "" && blankIsObject {
			return ir.Object{}, p.fault
		}
	}
	if strings.TrimSpace(p.text) == "" && p.fault == nil {
		return nil, &Fault{Expected: "JSON", Got: "no text"}
	}
	v = p.value()
	if p.skip(); p.fault == nil && p.pos < len(p.text) {
		if strings.HasPrefix(strings.TrimLeft(p.text[p.pos:], ", \t\r\n"), "{") {
			p.fail(Fault{Reason: "several values are joined here; send exactly one object per call"})
		}
		p.unexpected("the end of the text")
	}
	return v, p.fault
}

type lenient struct {
	text     string
	pos      int
	exact    bool
	maxDepth int
	path     []step
	fault    *Fault
}

func (p *lenient) unfence() {
	const fence = "```"
	inner, ok := strings.CutPrefix(p.text, fence)
	if !ok {
		return
	}
	if inner, ok = strings.CutSuffix(inner, fence); !ok && !strings.Contains(inner, fence) {
		p.fail(CutOff())
	}
	// A word names the language unless it is all there is, as in ```true```.
	inner = strings.TrimSpace(inner)
	if rest := strings.TrimLeftFunc(inner, unicode.IsLetter); rest != "" {
		inner = rest
	}
	if ok {
		p.text = strings.TrimSpace(inner)
	}
}

func (p *lenient) fail(f Fault) {
	if p.fault == nil {
		p.fault = &f
	}
	p.pos = len(p.text)
}

func (p *lenient) unexpected(want string) {
	if p.pos >= len(p.text) {
		p.fail(CutOff())
		return
	}
	before := p.text[:p.pos]
	line, column := 1+strings.Count(before, "\n"), p.pos-strings.LastIndexByte(before, '\n')
	p.fail(Fault{
		Reason:   fmt.Sprintf("not valid JSON at line %d, column %d", line, column),
		Expected: want, Got: strconv.Quote(shorten(p.text[p.pos:], 20)),
	})
}

// skip moves past white space and comments, and returns the next byte.
func (p *lenient) skip() byte {
	for {
		var c byte
		c, p.pos = skipSpace(p.text, p.pos)
		rest, end := p.text[p.pos:], "\n"
		if strings.HasPrefix(rest, "/*") {
			end = "*/"
		}
		if p.exact || end == "\n" && !strings.HasPrefix(rest, "//") {
			return c
		}
		_, after, closed := strings.Cut(rest[2:], end)
		if p.pos = len(p.text) - len(after); !closed && end == "*/" {
			p.fail(CutOff())
		}
	}
}

func (p *lenient) value() any {
	switch c := p.skip(); {
	case c == '{':
		return p.object()
	case c == '[':
		items := []any{}
		p.sequence(']', func() { items = append(items, p.child(step{index: len(items)})) })
		return items
	case p.atString():
		return p.string()
	case c == '-' || c-'0' < 10:
		return p.number()
	}
	start := p.pos
	word := p.word()
	for _, l := range [...]struct {
		json, python string
		value        any
	}{{"true", "True", true}, {"false", "False", false}, {"null", "None", nil}} {
		switch {
		case word == l.json || word == l.python && !p.exact:
			return l.value
		case p.pos == len(p.text) && (strings.HasPrefix(l.json, word) || strings.HasPrefix(l.python, word)):
			start = p.pos
		}
	}
	p.pos = start
	p.unexpected("a value")
	return nil
}

func (p *lenient) child(at step) any {
	p.path = append(p.path, at)
	defer func() { p.path = p.path[:len(p.path)-1] }()
	return p.value()
}

func (p *lenient) word() string {
	start := p.pos
	rest := strings.TrimLeftFunc(p.text[start:], func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	p.pos = len(p.text) - len(rest)
	return p.text[start:p.pos]
}

// sequence reads the items between an opening bracket and the closing one.
func (p *lenient) sequence(closing byte, item func()) {
	if len(p.path) >= p.maxDepth {
		p.fail(Fault{Expected: fmt.Sprintf("at most %d levels of nesting", p.maxDepth), Got: "more"})
		return
	}
	p.pos++
	for first := true; p.fault == nil; first = false {
		if p.skip() == closing && (first || !p.exact) {
			break
		}
		item()
		if p.skip() == closing {
			break
		}
		if p.skip() != ',' {
			p.unexpected(fmt.Sprintf("',' or '%c'", closing))
			return
		}
		p.pos++
	}
	p.pos = min(p.pos+1, len(p.text))
}

func (p *lenient) object() any {
	object := ir.Object{}
	var keys Keys
	p.sequence('}', func() {
		var key string
		if p.atString() {
			key = p.string()
		} else if start := p.pos; p.exact || p.word() == "" {
			p.unexpected("a key in double quotes")
		} else {
			key = p.text[start:p.pos]
		}
		if p.skip() != ':' {
			p.unexpected("':'")
			return
		}
		p.pos++
		at := step{key: key, index: -1}
		if !keys.add(key) {
			p.fail(Fault{Path: spell(append(p.path, at)), Reason: "the key appears twice; send it once"})
		}
		object.Add(key, p.child(at))
	})
	return object
}

func (p *lenient) number() any {
	start := p.pos
	run := len(p.text) - len(strings.TrimLeft(p.text[start:], "0123456789+-.eE"))
	switch number := p.text[start:run]; {
	case numberEnd(p.text, start) != run:
		if run == len(p.text) && len(p.path) > 0 {
			p.pos = run
		}
		p.unexpected("a number")
	case !moderate(number):
		p.fail(Fault{Path: spell(p.path), Expected: "a number that a 64-bit float can hold", Got: shorten(number, 40)})
	default:
		p.pos = run
	}
	return json.Number(p.text[start:run])
}

func (p *lenient) atString() bool {
	c := p.skip()
	return c == '"' || c == '\'' && !p.exact
}

func (p *lenient) string() string {
	quote := rune(p.text[p.pos])
	var b strings.Builder
	for p.pos++; p.fault == nil; {
		r, n := utf8.DecodeRuneInString(p.text[p.pos:])
		switch {
		case r == quote:
			p.pos++
			return b.String()
		case r == '\\':
			r, n = p.escape()
		case !utf8.FullRuneInString(p.text[p.pos:]):
			p.fail(CutOff())
		case r == utf8.RuneError && n == 1:
			p.unexpected("UTF-8")
		case r < ' ' && p.exact:
			p.unexpected("an escape for the control character")
		}
		if p.fault == nil {
			b.WriteRune(r)
			p.pos += n
		}
	}
	return ""
}

// escape reads the escapes of JSON, and \' too. Any other has no one meaning:
// in C:\new\dir the writer did not intend the \n either.
func (p *lenient) escape() (rune, int) {
	rest := p.text[p.pos:]
	if len(rest) > 1 && escapes[rest[1]] != 0 {
		return rune(escapes[rest[1]]), 2
	}
	if strings.HasPrefix(rest, `\'`) && !p.exact {
		return '\'', 2
	}
	r, n := unicodeEscape(rest)
	if n == 0 {
		if len(rest) < len(`\ud83d\ude00`) && !strings.ContainsAny(rest, `"'`) {
			p.pos = len(p.text)
		}
		p.unexpected(`a valid escape (write a backslash as \\)`)
	}
	return r, n
}
