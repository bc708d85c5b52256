package selector

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"
)

// Weights of the ranking, relative to a word that matches exactly.
const (
	aliasWeight   = 0.9  // another name for the same thing
	relatedWeight = 0.5  // a like verb, or a word that starts or extends it
	nameBonus     = 0.75 // for a query that has every word of a tool's name
	clauseWeight  = 1    // a tool's best clause, against the message as a whole
)

// Limits on the work of one search.
const (
	maxQuery      = 4096 // bytes of a message that are read
	maxClauses    = 16
	minPrefix     = 4 // letters that a word must share with a longer one
	maxExtensions = 16
)

func (ix *lexicalIndex) Search(_ context.Context, q Query) (Result, error) {
	s := ix.newSheet()
	defer ix.sheets.Put(s)
	return Result{Names: ix.shortlist(&q, s.score(&q))}, nil
}

// shortlist turns scores, which it changes, into names.
func (ix *lexicalIndex) shortlist(q *Query, scores []float32) []string {
	if tool, ok := ix.byName[strings.TrimSpace(q.Text)]; ok {
		scores[tool] = slices.Max(scores)*1.1 + 0.1
	}
	ix.addLookups(q, scores)
	best := ix.best(q, scores, q.limit())
	names := make([]string, len(best))
	for i, m := range best {
		names[i] = ix.tools[m.tool].Name
	}
	return names
}

type match struct {
	tool  int32
	score float32
}

// compare orders matches best first, and equal ones as the catalogue does.
func (m match) compare(n match) int {
	return cmp.Or(cmp.Compare(n.score, m.score), cmp.Compare(m.tool, n.tool))
}

// best returns the n allowed tools with the highest scores above zero, in order.
func (ix *lexicalIndex) best(q *Query, scores []float32, n int) []match {
	best := make([]match, 0, min(n, len(scores))+1)
	var floor float32
	for tool, score := range scores {
		if score <= floor || !q.allows(ix.tools[tool].Name) {
			continue
		}
		m := match{int32(tool), score}
		at, _ := slices.BinarySearchFunc(best, m, match.compare)
		if best = slices.Insert(best, at, m); len(best) >= n {
			best = best[:n]
			floor = best[n-1].score
		}
	}
	return best
}

// A sheet is the working space of one search. Its slices are indexed by tool.
type sheet struct {
	ix                  *lexicalIndex
	total, part, clause []float32
	share               []float32
	slot                []int32 // zero, except within postingsOf
	merged              []posting
	postings            map[string][]posting // by stem, for this search
}

func (ix *lexicalIndex) newSheet() *sheet {
	if s, ok := ix.sheets.Get().(*sheet); ok {
		s.merged = s.merged[:0]
		clear(s.postings)
		return s
	}
	n := len(ix.tools)
	return &sheet{
		ix: ix, total: make([]float32, n), part: make([]float32, n), clause: make([]float32, n),
		share: make([]float32, n), slot: make([]int32, n), postings: map[string][]posting{},
	}
}

// score rates every tool from 0 to 1. The result belongs to the sheet.
func (s *sheet) score(q *Query) []float32 {
	var parts [][]cue
	for _, clause := range split(q.Text) {
		parts = append(parts, cuesOf(clause))
	}
	s.rate(s.total, slices.Concat(parts...))
	normalise(s.total)
	if len(parts) > 1 {
		s.addClauses(parts)
	}
	s.addContext(q)
	return s.total
}

// split returns the clauses of a message, with neighbours joined if there are too many.
func split(text string) []string {
	parts := slices.Collect(clauses(ends(text, maxQuery)))
	if len(parts) <= maxClauses {
		return parts
	}
	var joined []string
	for group := range slices.Chunk(parts, (len(parts)+maxClauses-1)/maxClauses) {
		joined = append(joined, strings.Join(group, ". "))
	}
	return joined
}

// rate sets scores to each tool's BM25F score, raised by how much of its name the
// cues cover. It uses up the cues.
func (s *sheet) rate(scores []float32, cues []cue) (top float32) {
	clear(scores)
	clear(s.share)
	for _, c := range distinct(cues) {
		for _, p := range s.postingsOf(c.stem) {
			if !c.implied || scores[p.tool] > 0 {
				scores[p.tool] += c.weight * p.score
				s.share[p.tool] += c.weight * p.share
			}
		}
	}
	for tool, score := range scores {
		if score > 0 {
			if share := s.share[tool]; share > 0 {
				score *= 1 + nameBonus*min(share, 1)
				scores[tool] = score
			}
			if score > top {
				top = score
			}
		}
	}
	return top
}

// addClauses lets each clause put its own tools forward. Otherwise the wordiest of
// several requests fills the shortlist.
func (s *sheet) addClauses(parts [][]cue) {
	clear(s.clause)
	for _, part := range parts {
		// The root puts a vague clause behind a precise one, though not far.
		scale := 1 / sqrt(s.rate(s.part, part))
		for tool, score := range s.part {
			if score > 0 && score*scale > s.clause[tool] {
				s.clause[tool] = score * scale
			}
		}
	}
	normalise(s.clause)
	for tool, score := range s.clause {
		s.total[tool] += clauseWeight * score
	}
	normalise(s.total)
}

// postingsOf returns, for each tool, its best match for a stem or a related one.
func (s *sheet) postingsOf(stem string) []posting {
	if ps, ok := s.postings[stem]; ok {
		return ps
	}
	exact, related := s.ix.terms[stem], s.ix.relatedTo(stem)
	start := len(s.merged)
	if exact != nil {
		if len(related) == 0 {
			return exact.postings
		}
		s.merge(exact, 1, 1)
	}
	for _, t := range related {
		if syn := s.ix.similar[stem]; !syn.action && slices.Contains(syn.stems, t.stem) {
			s.merge(t, aliasWeight, aliasWeight)
			continue
		}
		weight := float32(relatedWeight)
		if exact != nil { // a rare synonym says no more than the common word that was used
			weight *= min(1, exact.rarity/t.rarity)
		}
		s.merge(t, weight, relatedWeight)
	}
	ps := s.merged[start:]
	for _, p := range ps {
		s.slot[p.tool] = 0
	}
	s.postings[stem] = ps
	return ps
}

func (s *sheet) merge(t *term, scoreWeight, shareWeight float32) {
	for _, p := range t.postings {
		p.score *= scoreWeight
		p.share *= shareWeight
		if at := s.slot[p.tool]; at == 0 {
			s.merged = append(s.merged, p)
			s.slot[p.tool] = int32(len(s.merged))
		} else {
			old := &s.merged[at-1]
			old.score, old.share = max(old.score, p.score), max(old.share, p.share)
		}
	}
}

// relatedTo returns the terms that may mean the same as stem: its synonyms, and
// those that start or extend it, as "config" and "configur" do each other.
func (ix *lexicalIndex) relatedTo(stem string) []*term {
	var related []*term
	add := func(s string) {
		if t := ix.terms[s]; t != nil && s != stem && !t.particle {
			related = append(related, t)
		}
	}
	for _, s := range ix.similar[stem].stems {
		add(s)
	}
	if len(stem) < minPrefix || unicode.IsDigit(rune(stem[0])) || isParticle(stem) {
		return related
	}
	for n := minPrefix; n < len(stem); n++ {
		add(stem[:n])
	}
	at, _ := slices.BinarySearch(ix.stems, stem)
	for _, s := range ix.stems[at:min(at+maxExtensions, len(ix.stems))] {
		if !strings.HasPrefix(s, stem) {
			break
		}
		add(s)
	}
	return related
}
