// Package finding prints what check, diff and lint have found, as text, JSON
// or GitHub annotations.
package finding

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agentica-go/agentica/ir"
)

// A Level says how much a finding matters. The names are GitHub's.
type Level string

// The levels.
const (
	Error   Level = "error"
	Warning Level = "warning"
	Notice  Level = "notice"
)

// A Finding is one thing to tell the user.
type Finding struct {
	Pos   ir.Pos `json:"-"`
	Level Level  `json:"level"`
	// Kind is a class of change, a state of a file or a lint rule.
	Kind string `json:"kind"`
	Tool string `json:"tool,omitempty"`
	// Path leads to the argument, or to the part of the result, that the message names.
	Path    string `json:"path,omitempty"`
	Message string `json:"message"`
	// Also lists the other tools of which the same holds.
	Also []string `json:"also,omitempty"`
	Fix  string   `json:"fix,omitempty"`
}

// sentence is the finding without its place, kind and fix.
func (f Finding) sentence() string {
	text := f.Message
	if f.Tool != "" {
		text = f.Tool + ": " + text
	}
	if f.Also != nil {
		text += " (also in " + List(f.Also) + ")"
	}
	return text
}

// List joins a few items, and counts the rest.
func List(items []string) string {
	const few = 5
	if len(items) > few+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:few], ", "), len(items)-few)
	}
	return strings.Join(items, ", ")
}

// A Size is what one tool adds to a prompt.
type Size struct {
	Source string `json:"source"`
	Tool   string `json:"tool"`
	Bytes  int    `json:"bytes"`
	// Tokens is an estimate.
	Tokens int `json:"tokens"`
}

// A Report is the result of one command.
type Report struct {
	Findings []Finding
	Sizes    []Size
}

// A Format is a way to print a report. It is a flag's value, and its zero value is text.
type Format string

func (f *Format) String() string { return string(*f) }

// Set implements [flag.Value].
func (f *Format) Set(name string) error {
	if !slices.Contains([]string{"text", "json", "github"}, name) {
		return fmt.Errorf("unknown format %q: want text, json or github", name)
	}
	*f = Format(name)
	return nil
}

// Write prints a report.
func (f Format) Write(w io.Writer, r Report) error {
	wd, _ := os.Getwd() // without it, paths stay as they are
	if f == "json" {
		return writeJSON(w, r, wd)
	}
	var b strings.Builder
	for _, found := range r.Findings {
		if f == "github" {
			// GitHub wants paths from the repository's root, wherever the step runs.
			annotate(&b, found, cmp.Or(os.Getenv("GITHUB_WORKSPACE"), wd))
		} else {
			describe(&b, found, wd)
		}
	}
	if len(r.Findings) > 0 && len(r.Sizes) > 0 {
		b.WriteByte('\n')
	}
	tabulate(&b, r.Sizes)
	_, err := io.WriteString(w, b.String())
	return err
}

func writeJSON(w io.Writer, r Report, dir string) error {
	type placed struct {
		File   string `json:"file,omitempty"`
		Line   int    `json:"line,omitempty"`
		Column int    `json:"column,omitempty"`
		Finding
	}
	findings := make([]placed, len(r.Findings))
	for i, f := range r.Findings {
		findings[i] = placed{shorten(f.Pos.File, dir), f.Pos.Line, f.Pos.Column, f}
	}
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(struct {
		Version  int      `json:"version"`
		Findings []placed `json:"findings"`
		Sizes    []Size   `json:"sizes,omitempty"`
	}{1, findings, r.Sizes})
}

func describe(b *strings.Builder, f Finding, dir string) {
	line := f.Kind + ": " + f.sentence()
	if f.Pos.File = shorten(f.Pos.File, dir); f.Pos.File != "" {
		line = f.Pos.String() + ": " + line
	}
	b.WriteString(printable(line) + "\n")
	if f.Fix != "" {
		b.WriteString("\t" + printable(f.Fix) + "\n")
	}
}

var (
	messageEscapes  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscapes = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func annotate(b *strings.Builder, f Finding, root string) {
	fmt.Fprintf(b, "::%s ", f.Level)
	if f.Pos.File != "" {
		fmt.Fprintf(b, "file=%s,", propertyEscapes.Replace(shorten(f.Pos.File, root)))
	}
	if f.Pos.Line > 0 {
		fmt.Fprintf(b, "line=%d,col=%d,", f.Pos.Line, max(f.Pos.Column, 1))
	}
	message := strings.TrimSpace(printable(f.sentence()) + "\n" + printable(f.Fix))
	fmt.Fprintf(b, "title=%s::%s\n", propertyEscapes.Replace(f.Kind), messageEscapes.Replace(message))
}

func tabulate(b *strings.Builder, sizes []Size) {
	for len(sizes) > 0 {
		source, total, n := sizes[0].Source, Size{}, 0
		fmt.Fprintf(b, "%8s %8s  %s\n", "~tokens", "bytes", printable(source))
		for ; n < len(sizes) && sizes[n].Source == source; n++ {
			s := sizes[n]
			total.Tokens, total.Bytes = total.Tokens+s.Tokens, total.Bytes+s.Bytes
			fmt.Fprintf(b, "%8d %8d  %s\n", s.Tokens, s.Bytes, printable(s.Tool))
		}
		fmt.Fprintf(b, "%8d %8d  in all\n", total.Tokens, total.Bytes)
		sizes = sizes[n:]
	}
}

// shorten spells a path below dir from there.
func shorten(path, dir string) string {
	if path == "" || strings.Contains(path, "://") {
		return path
	}
	abs, _ := filepath.Abs(path) // without it, Rel fails
	if rel, err := filepath.Rel(dir, abs); err == nil && filepath.IsLocal(rel) {
		path = rel
	}
	return filepath.ToSlash(path)
}

// printable escapes control characters, so that a document's text can neither
// steer a terminal nor start a line of its own in a CI log.
func printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
