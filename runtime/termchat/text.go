package termchat

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
)

// Printable returns text with escapes for whatever would steer a terminal or reorder what it shows.
func Printable(text string) string {
	return escape(strings.ReplaceAll(text, "\r", ""), func(r rune) bool {
		return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	})
}

// exact also spells out what cannot be seen, for text that the user must judge.
func exact(text string) string {
	return escape(text, func(r rune) bool { return !unicode.IsPrint(r) })
}

func escape(text string, hidden func(rune) bool) string {
	var b strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && hidden(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// oneLine returns the start of text in at most width characters.
func oneLine(text string, width int) string {
	start := text[:min(len(text), 64*width)]
	runes := []rune(Printable(strings.Join(strings.Fields(start), " ")))
	if len(runes) > width || len(start) < len(text) {
		return string(runes[:min(len(runes), width-1)]) + "…"
	}
	return string(runes)
}

// summarize returns a line about an event, if it deserves one.
func summarize(e agent.Event, width int) (string, style) {
	switch e := e.(type) {
	case agent.CallEvent:
		if e.Call.Parent != "" {
			return "  " + oneLine("→ "+e.Call.Tool+" "+e.Call.Args, width-2), cyan
		}
		if code, ok := script(e.Call.Args); ok {
			return excerpt(e.Call.Tool, code, width), cyan
		}
		return oneLine("→ "+e.Call.Tool+" "+e.Call.Args, width), cyan
	case agent.FeedbackEvent:
		return "  " + oneLine("↺ "+e.Text, 2*(width-2)), yellow
	case agent.ResultEvent:
		result := e.Call.Result
		if result.Status != loop.OK {
			return "  " + oneLine(fmt.Sprintf("✗ %s %s: %s", e.Call.Tool, result.Status, result.Text), 2*(width-2)), red
		}
		return "  " + oneLine("✓ "+e.Call.Tool+" "+result.Text, width-2), dim
	case agent.CompactEvent:
		return "The history was summarised to make room.", dim
	case agent.SelectEvent:
		if e.Degraded {
			return "The selector's service failed, so tools were found by their words alone.", yellow
		}
	}
	return "", plain
}

// script returns the code of a call that has no other argument.
func script(args string) (string, bool) {
	var only map[string]string
	err := json.Unmarshal([]byte(args), &only)
	return only["code"], err == nil && len(only) == 1 && strings.Contains(only["code"], "\n")
}

// excerpt shows the start of a script.
func excerpt(name, code string, width int) string {
	const most = 12
	lines := strings.Split(strings.Trim(Printable(code), "\n"), "\n")
	if len(lines) > most {
		lines = append(lines[:most-1], fmt.Sprintf("… and %d more lines", len(lines)-most+1))
	}
	for i, line := range lines {
		lines[i] = fmt.Sprintf("  │ %.*s", width-4, line)
	}
	return oneLine("→ "+name, width) + "\n" + strings.Join(lines, "\n")
}

// arguments lays out all of a call's arguments, with long texts as they would read.
func arguments(args string) string {
	parsed, _ := ir.ParseJSON([]byte(args))
	members, ok := parsed.(ir.Object)
	if !ok {
		return "  " + exact(args) + "\n"
	}
	var b strings.Builder
	for _, m := range members {
		fmt.Fprintf(&b, "  %s:", strings.Trim(ir.JSON(m.Key), `"`))
		if text, ok := m.Value.(string); ok && strings.Contains(text, "\n") {
			b.WriteString("\n    │ " + strings.ReplaceAll(text, "\n", "\n    │ ") + "\n")
			continue
		}
		var value bytes.Buffer
		_ = json.Indent(&value, ir.AppendJSON(nil, m.Value), "  ", "  ") // it is JSON
		fmt.Fprintf(&b, " %s\n", &value)
	}
	return exact(b.String())
}
