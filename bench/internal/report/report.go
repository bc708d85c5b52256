// Package report prints each measured figure beside its peer and its target.
package report

import (
	"fmt"
	"os"
	"text/tabwriter"
)

// A Table collects the figures of one benchmark.
type Table struct {
	out   *tabwriter.Writer
	short int
}

// New starts a table under the given title.
func New(title string) *Table {
	fmt.Printf("\n%s\n", title)
	t := &Table{out: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	fmt.Fprintln(t.out, "figure\tours\tpeer\tresult\ttarget\t")
	return t
}

// A Row is one figure. Ours and Peer are printed as they are; Value, in Unit,
// is what the target applies to, usually a ratio of the two.
type Row struct {
	Name, Ours, Peer string
	Value            float64
	Unit             string
}

// Note adds a figure that has no target of its own.
func (t *Table) Note(r Row) { t.add(r, "", true) }

// AtLeast adds a figure that must reach the target.
func (t *Table) AtLeast(r Row, target float64) {
	t.add(r, fmt.Sprintf(">= %g%s", target, r.Unit), r.Value >= target)
}

// AtMost adds a figure that must not pass the target.
func (t *Table) AtMost(r Row, target float64) {
	t.add(r, fmt.Sprintf("<= %g%s", target, r.Unit), r.Value <= target)
}

func (t *Table) add(r Row, target string, met bool) {
	verdict := ""
	if !met {
		t.short++
		verdict = "SHORT"
	}
	fmt.Fprintf(t.out, "%s\t%s\t%s\t%.4g%s\t%s\t%s\n", r.Name, r.Ours, r.Peer, r.Value, r.Unit, target, verdict)
}

// Close prints the table. It returns an error if a figure missed its target.
func (t *Table) Close() error {
	if err := t.out.Flush(); err != nil {
		return err
	}
	if t.short > 0 {
		return fmt.Errorf("%d short of target", t.short)
	}
	return nil
}
