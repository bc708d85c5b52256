package openapi

import (
	"html"
	"regexp"
	"strings"
	"unicode"

	"github.com/agentica-go/agentica/ir"
)

// The most bytes that a description keeps. Some providers refuse a tool's above 1,024.
const (
	maxToolText   = 1024
	maxSchemaText = 600
)

// markup lists what is taken out of descriptions. A rule runs only on text
// that has its sign. Only HTML's own tags go, since <name> is often a placeholder.
var markup = []struct {
	sign    string
	pattern *regexp.Regexp
	with    string
}{
	{"<", regexp.MustCompile(`(?is)<!--.*?-->|<style\b.*?</style>|<script\b.*?</script>`), ""},
	{"<", regexp.MustCompile(`(?i)\s*<li\b[^<>]*>\s*`), "\n- "},
	{"<", regexp.MustCompile(`(?i)</?(?:br|p|div|ul|ol|li|dl|dt|h[1-6]|hr|pre|table|tr|blockquote|details|summary)(?:\s[^<>]*)?/?>`), "\n"},
	{"<", regexp.MustCompile(`(?i)</?(?:td|th|dd|thead|tbody)(?:\s[^<>]*)?>`), " "},
	{"<", regexp.MustCompile(`(?i)</?(?:code|tt|kbd)>`), "`"},
	{"<", regexp.MustCompile(`(?i)</?(?:a|b|i|u|em|strong|span|font|small|sub|sup|img|center)(?:\s[^<>]*)?/?>`), ""},
	{"![", regexp.MustCompile(`!\[[^\]]*\]\([^)]*\)`), ""},
	{"](", regexp.MustCompile(`\[([^\[\]]+)\]\((?:[a-z]+:|[/#.]|[\w-]+[./#])(?:[^()]|\([^()]*\))*\)`), "$1"},
	{"**", regexp.MustCompile(`(^|[^\w*/])\*\*([^\s*/](?:[^*\n]|\*[^*\n])*)\*\*`), "$1$2"},
	{">", regexp.MustCompile(`(?m)^ *>(?: |$)(?:\[!\w+\])?`), ""},
	{"# ", regexp.MustCompile(`(?m)^ *#{1,6} +`), ""},
	{"```", regexp.MustCompile("(?m)^ *```\\w*$"), ""},
	{"---", regexp.MustCompile(`(?m)^[ |:]*---[ |:-]*$`), ""},
}

var entity = regexp.MustCompile(`&#?\w+;`)

// clean returns a description as plain text of at most limit bytes.
func clean(text string, limit int) string {
	text = strings.ReplaceAll(text, "\r", "")
	text = text[:min(len(text), 32*limit)]
	for _, rule := range markup {
		if strings.Contains(text, rule.sign) {
			text = rule.pattern.ReplaceAllString(text, rule.with)
		}
	}
	if strings.Contains(text, "&") {
		text = entity.ReplaceAllStringFunc(text, html.UnescapeString)
	}
	var lines []string
	for line := range strings.Lines(text) {
		words := strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) || r == '\ufeff' })
		if len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return shorten(strings.Join(lines, "\n"), limit)
}

// shorten cuts text at the end of a sentence or line, or else of a word.
func shorten(text string, limit int) string {
	const mark = " …"
	if len(text) <= limit {
		return text
	}
	text = strings.ToValidUTF8(text[:limit-len(mark)], "")
	end := max(strings.LastIndex(text, ". ")+1, strings.LastIndexByte(text, '\n'))
	if end < limit/2 {
		end = strings.LastIndexByte(text, ' ')
	}
	if end < limit/2 {
		end = len(text)
	}
	return text[:end] + mark
}

// description returns the cleaned text of n. Large documents repeat theirs many times.
func (d *document) description(n node) string {
	raw := n.text()
	text, ok := d.texts[raw]
	if !ok {
		text = clean(raw, maxSchemaText)
		d.texts[raw] = text
	}
	return text
}

// describe returns the description of an operation's tool.
func (op *operation) describe() string {
	summary := clean(op.get("summary").or(op.item.get("summary")).text(), maxToolText)
	text := clean(op.get("description").or(op.item.get("description")).text(), maxToolText)
	if !strings.HasPrefix(text, summary) {
		text = strings.TrimSpace(ir.JoinText(summary, text))
	}
	if text == "" {
		text = op.String()
	}
	if op.get("deprecated").flag() {
		text = "Deprecated. " + text
	}
	return shorten(text, maxToolText)
}
