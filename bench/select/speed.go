package main

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/agentica-go/agentica/bench/internal/report"
	"github.com/agentica-go/agentica/runtime/selector"
)

// speed times the lexical index on a set, and on ten renamed copies of it.
func speed(ctx context.Context, s *set) error {
	table := report.New("Speed of the lexical index, on " + s.name)
	for _, copies := range []int{1, 10} {
		tools := slices.Clone(s.tools)
		for n := 1; n < copies; n++ {
			for _, t := range s.tools {
				t.Name = fmt.Sprintf("%s_%d", t.Name, n)
				tools = append(tools, t)
			}
		}
		var index selector.Index
		builds, err := timeEach(7, func(int) (err error) {
			index, err = selector.Lexical().Index(ctx, tools)
			return err
		})
		if err != nil {
			return err
		}
		searches, err := timeEach(len(s.queries), func(i int) error {
			_, err := index.Search(ctx, selector.Query{Text: s.queries[i].Query})
			return err
		})
		if err != nil {
			return err
		}
		row := func(name, statistic string, ms float64) report.Row {
			return report.Row{Name: fmt.Sprintf("%s, %d tools", name, len(tools)), Ours: statistic, Value: ms, Unit: " ms"}
		}
		table.AtMost(row("index", "median of 7, schemas read", builds[len(builds)/2]), 50*float64(copies))
		table.AtMost(row("query", "mean", mean(searches)), 0.5*float64(copies))
		table.Note(row("query", "99th percentile", searches[len(searches)*99/100]))
	}
	return table.Close()
}

// timeEach returns the milliseconds that n calls took, sorted.
func timeEach(n int, f func(i int) error) ([]float64, error) {
	runtime.GC()
	times := make([]float64, n)
	for i := range times {
		start := time.Now()
		if err := f(i); err != nil {
			return nil, err
		}
		times[i] = time.Since(start).Seconds() * 1000
	}
	slices.Sort(times)
	return times, nil
}

func mean(values []float64) float64 {
	var sum float64
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}
