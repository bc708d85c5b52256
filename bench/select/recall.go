package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/agentica-go/agentica/bench/internal/report"
	"github.com/agentica-go/agentica/runtime/selector"
	"github.com/agentica-go/agentica/runtime/selector/openaiembed"
)

// A split averages percentages over queries numbered from 0. The ranking was tuned
// on the even ones only.
type split struct{ sum, count [2]float64 }

func (s *split) add(query int, percent float64) {
	s.sum[query%2] += percent
	s.count[query%2]++
}

func (s *split) all() float64 { return (s.sum[0] + s.sum[1]) / (s.count[0] + s.count[1]) }
func (s *split) odd() float64 { return s.sum[1] / s.count[1] }

func (s *split) String() string {
	return fmt.Sprintf("even %.1f, odd %.1f", s.sum[0]/s.count[0], s.odd())
}

// recall averages the share of each query's tools that is among the first ten found.
func recall(ctx context.Context, sel selector.Selector, s *set) (*split, error) {
	index, err := sel.Index(ctx, s.tools)
	if err != nil {
		return nil, err
	}
	var result split
	for i, q := range s.queries {
		found, err := index.Search(ctx, selector.Query{Text: q.Query, Limit: 10})
		if err := errors.Join(err, found.Degraded); err != nil {
			return nil, err
		}
		result.add(i, share(q.Expected, found.Names))
	}
	return &result, nil
}

// share returns the percentage of the expected names that were found.
func share(expected, found []string) float64 {
	hits := 0
	for _, name := range expected {
		if slices.Contains(found, name) {
			hits++
		}
	}
	return 100 * float64(hits) / float64(len(expected))
}

func (s *set) row(r *split) report.Row {
	return report.Row{Name: s.name, Ours: r.String(), Peer: fmt.Sprintf("BM25F %.1f", s.baseline), Value: r.all(), Unit: "%"}
}

func lexicalRecall(ctx context.Context, sets []*set) error {
	table := report.New("Recall@10, lexical")
	for _, s := range sets {
		r, err := recall(ctx, selector.Lexical(), s)
		if err != nil {
			return err
		}
		table.AtLeast(s.row(r), s.baseline)
	}
	return table.Close()
}

func hybridRecall(ctx context.Context, sets []*set, url string) error {
	client := openai.NewClient(option.WithBaseURL(url), option.WithAPIKey("none"))
	hybrid := selector.Hybrid(openaiembed.New(client, "all-MiniLM-L6-v2"))
	table := report.New("Recall@10, hybrid with all-MiniLM-L6-v2")
	var all, odd, baseline float64 // mean misses
	for _, s := range sets {
		r, err := recall(ctx, hybrid, s)
		if err != nil {
			return err
		}
		table.Note(s.row(r))
		n := float64(len(sets))
		all, odd, baseline = all+(100-r.all())/n, odd+(100-r.odd())/n, baseline+(100-s.baseline)/n
	}
	cut := func(name string, misses float64) report.Row {
		return report.Row{
			Name: name, Ours: fmt.Sprintf("%.1f missed", misses), Peer: fmt.Sprintf("BM25F %.1f", baseline),
			Value: 100 * (1 - misses/baseline), Unit: "%",
		}
	}
	table.AtLeast(cut("cut in mean misses", all), 33.34)
	table.Note(cut("the same, odd queries", odd))
	return table.Close()
}
