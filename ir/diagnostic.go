package ir

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Pos is a place in a source file. Line and Column are zero where unknown.
type Pos struct {
	File         string
	Line, Column int
}

func (p Pos) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// A Diagnostic says what could not be compiled, where, and the way out.
type Diagnostic struct {
	Pos     Pos
	Message string
	Fix     string
	// Warning marks a flaw that cost something but did not stop the run.
	Warning bool
}

func (d Diagnostic) String() string {
	text := d.Message
	if d.Warning {
		text = "warning: " + text
	}
	if d.Pos.File != "" {
		text = d.Pos.String() + ": " + text
	}
	if d.Fix != "" {
		text += "\n\t" + d.Fix
	}
	return text
}

// Diagnostics is every diagnostic of one run.
type Diagnostics []Diagnostic

// Error lists the diagnostics by position, each once.
func (ds Diagnostics) Error() string {
	ds = slices.Clone(ds)
	slices.SortFunc(ds, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), cmp.Compare(a.Pos.Line, b.Pos.Line),
			cmp.Compare(a.Pos.Column, b.Pos.Column), cmp.Compare(a.Message, b.Message))
	})
	var lines []string
	for _, d := range slices.Compact(ds) {
		lines = append(lines, d.String())
	}
	return strings.Join(lines, "\n")
}

// Err returns ds if it holds more than warnings, and otherwise nil.
func (ds Diagnostics) Err() error {
	if slices.ContainsFunc(ds, func(d Diagnostic) bool { return !d.Warning }) {
		return ds
	}
	return nil
}
