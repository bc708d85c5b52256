package eval

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
)

//go:embed report.html
var pageTemplate string

// WriteHTML writes one page with charts and the failing transcripts. It has no
// script, and loads nothing.
func (r *Report) WriteHTML(w io.Writer) error {
	t, err := template.New("report").Funcs(template.FuncMap{
		"percent": percent, "duration": duration, "count": count,
		"minus": func(a, b float64) float64 { return a - b },
		"clip": func(text string) string {
			if short := fmt.Sprintf("%.4000s", text); short != text {
				return short + "… [the JSON report has the rest]"
			}
			return text
		},
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, newPage(r))
}

// A page is a report, arranged for the template.
type page struct {
	*Report
	Problem error
	Notes   []string
	Charts  []chart
	// Rows has one for each scenario, and Failures one for each cell that failed.
	Rows     []row
	Failures []*cell
}

type chart struct {
	Title string
	Bars  []bar
}

type bar struct {
	Subject int
	Label   string
	// Share is the value over the chart's largest.
	Share float64
	Text  string
}

type row struct {
	Scenario string
	Cells    []*cell // nil where a subject has no run
}

type cell struct {
	*Result
	ID string
	// Shown has a run for each way in which the scenario failed, up to a few.
	Shown []*Trial
}

func newPage(r *Report) *page {
	p := &page{Report: r, Problem: r.Check(), Notes: r.notes(), Charts: charts(r.Results)}
	rowOf := map[string]int{}
	for column, s := range r.Results {
		for _, tally := range s.tallies() {
			at, ok := rowOf[tally.scenario()]
			if !ok {
				at, rowOf[tally.scenario()] = len(p.Rows), len(p.Rows)
				p.Rows = append(p.Rows, row{tally.scenario(), make([]*cell, len(r.Results))})
			}
			p.Rows[at].Cells[column] = &cell{tally, fmt.Sprintf("run-%d-%d", at, column), distinctFailures(tally.Trials)}
		}
	}
	for _, row := range p.Rows {
		for _, c := range row.Cells {
			if c != nil && len(c.Shown) > 0 {
				p.Failures = append(p.Failures, c)
			}
		}
	}
	return p
}

func distinctFailures(trials []*Trial) (shown []*Trial) {
	const most = 3
	for _, t := range trials {
		if !t.Passed && len(shown) < most && !slices.ContainsFunc(shown, func(u *Trial) bool { return slices.Equal(t.Faults, u.Faults) }) {
			shown = append(shown, t)
		}
	}
	return shown
}

func charts(results []*Result) []chart {
	draw := func(title string, value func(*Result) float64, text func(*Result) string) chart {
		c, largest := chart{Title: title}, 1e-9
		for _, s := range results {
			largest = max(largest, value(s))
		}
		for i, s := range results {
			c.Bars = append(c.Bars, bar{i, s.Subject, value(s) / largest, text(s)})
		}
		return c
	}
	retries := func(s *Result) float64 { return ratio(s.Retries, s.Runs) }
	return []chart{
		draw("Feedback retries per run", retries, func(s *Result) string { return fmt.Sprintf("%.2f", retries(s)) }),
		draw("Tokens per run", func(s *Result) float64 { return ratio(s.Usage.Total(), s.Runs) }, func(s *Result) string {
			return fmt.Sprintf("%.0f in, %.0f out", ratio(s.Usage.Input, s.Runs), ratio(s.Usage.Output, s.Runs))
		}),
		draw("Median time of a run", func(s *Result) float64 { return s.MedianSeconds }, func(s *Result) string {
			return fmt.Sprintf("%s, p95 %s", duration(s.MedianSeconds), duration(s.P95Seconds))
		}),
	}
}
