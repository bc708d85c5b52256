package eval

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
)

// WriteJSON writes the whole report, with every transcript.
func (r *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

// WriteText writes why runs failed, and then a table of the subjects.
func (r *Report) WriteText(w io.Writer) error {
	var b strings.Builder
	for _, s := range r.Results {
		for _, tally := range s.tallies() {
			if t := tally.firstFailure(); t != nil {
				fmt.Fprintf(&b, "FAIL %s (%s, passed %d of %d)\n", t.Scenario, s.Subject, tally.Passed, tally.Runs)
				fmt.Fprintf(&b, "     %s\n", strings.Join(t.Faults, "\n     "))
			}
		}
	}
	if b.Len() > 0 {
		b.WriteString("\n")
	}
	r.summarise(&b)
	_, err := io.WriteString(w, printable(b.String()))
	return err
}

func (r *Report) summarise(b *strings.Builder) {
	table := tabwriter.NewWriter(b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "agent\tpassed\trate\t95% interval\tretries\ttokens in\tout\tmedian\tp95")
	for _, s := range r.Results {
		fmt.Fprintf(table, "%s\t%d/%d\t%s\t%s to %s\t%d\t%d\t%d\t%s\t%s\n", s.Subject, s.Passed, s.Runs, percent(s.Rate), percent(s.Low), percent(s.High),
			s.Retries, s.Usage.Input, s.Usage.Output, duration(s.MedianSeconds), duration(s.P95Seconds))
	}
	_ = table.Flush() // a Builder takes everything
	for _, note := range r.notes() {
		fmt.Fprintln(b, note)
	}
}

// notes are what a reader must know beside the rates.
func (r *Report) notes() (notes []string) {
	for _, s := range r.Results {
		if c := s.Versus; c != nil {
			verdict := "which chance could explain"
			if c.P < 0.05 {
				verdict = "which chance is unlikely to explain"
			}
			notes = append(notes, fmt.Sprintf("%s against %s: %+.1f points; better in %s and worse in %d, %s (sign test, p = %.2g).",
				s.Subject, r.Results[0].Subject, 100*c.Difference, count(len(c.Better), "scenario"), len(c.Worse), verdict, c.P))
		}
		if s.Broken > 0 {
			notes = append(notes, fmt.Sprintf("%s: %s broke off with an error, which counts as failing.", s.Subject, count(s.Broken, "run")))
		}
		if r.SelectionOnly {
			most := 0
			for _, t := range s.Trials {
				most = max(most, len(t.Turns[len(t.Turns)-1].Offered))
			}
			notes = append(notes, fmt.Sprintf("%s: only selection was checked, with up to %s on offer.", s.Subject, count(most, "tool")))
		}
	}
	if r.Replayed {
		notes = append(notes, "Replayed from a recording, with its tokens and times.")
	}
	if r.Missing > 0 {
		notes = append(notes, fmt.Sprintf("Incomplete: the evaluation ended with %s undone.", count(r.Missing, "run")))
	}
	return notes
}

func (s *Result) firstFailure() *Trial {
	for _, t := range s.Trials {
		if !t.Passed {
			return t
		}
	}
	return nil
}

// Transcript returns the conversation as plain text, and then its faults.
func (t *Trial) Transcript() string {
	var b strings.Builder
	line := func(label, text string) {
		fmt.Fprintf(&b, "%-8s %s\n", label, strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n         "))
	}
	for _, e := range t.Turns {
		line("user", e.User)
		if len(e.Offered) > 0 {
			line("offered", strings.Join(e.Offered, ", "))
		}
		for _, step := range e.Steps {
			if c := step.Call; c != nil {
				line("call", c.Tool+" "+c.Args)
				line(string(c.Status), c.Result)
			} else {
				line("model", step.Text)
			}
		}
	}
	for _, fault := range t.Faults {
		line("FAULT", fault)
	}
	return printable(b.String())
}

// printable keeps a model's text from driving a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func percent(rate float64) string {
	return strconv.FormatFloat(math.Round(rate*1000)/10, 'f', -1, 64) + "%"
}

func duration(seconds float64) string {
	if seconds < 0.001 {
		return "<1ms"
	}
	step := time.Millisecond
	if seconds >= 1 {
		step = 100 * time.Millisecond
	}
	return time.Duration(seconds * float64(time.Second)).Round(step).String()
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
