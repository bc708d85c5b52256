package selector

import "slices"

// A tool that takes a movie_id is of no use until another has turned "Titanic"
// into that id, and the user never asks for that step. So the best matches bring
// along the tool that finds what they need.
const (
	lookupsFor   = 5   // how many of the best matches do so
	maxLookups   = 3   // the most that they bring
	lookupWeight = 0.8 // where each ranks, relative to the tool that needs it
)

// A link says what a tool needs from others, and whether it can supply them.
type link struct {
	needs  [][]*term // for each required id, the words for the thing it identifies
	finder bool
}

func (b *builder) link(name []*term, required []string) link {
	l := link{finder: slices.ContainsFunc(name, func(t *term) bool { return isFinder(t.stem) })}
	for _, param := range required {
		var thing []*term
		for word := range words(param) {
			if t := b.term(word); t != nil {
				thing = append(thing, t)
			}
		}
		switch n := len(thing); {
		case n == 0 || !isIdentifier(thing[n-1].stem):
		case n == 1: // a bare "id" belongs to whatever the tool is named for
			l.needs = append(l.needs, name)
		default:
			l.needs = append(l.needs, thing[:n-1])
		}
	}
	return l
}

// addLookups raises the scores of the tools that the best ones depend on.
func (ix *lexicalIndex) addLookups(q *Query, scores []float32) {
	best := ix.best(q, scores, min(lookupsFor, q.limit()))
	room := min(maxLookups, q.limit()/3)
	for _, b := range best {
		for _, thing := range ix.links[b.tool].needs {
			finder, ok := ix.finderOf(q, thing, scores)
			if lifted := b.score * lookupWeight; ok && room > 0 && scores[finder] < lifted {
				scores[finder] = lifted
				room--
			}
		}
	}
}

// finderOf returns the tool that is likeliest to find a thing's id.
func (ix *lexicalIndex) finderOf(q *Query, thing []*term, scores []float32) (int32, bool) {
	fit := map[int32]float32{}
	for _, t := range thing {
		if isFinder(t.stem) || ix.similar[t.stem].action {
			continue
		}
		for _, p := range t.postings {
			if ix.links[p.tool].finder {
				fit[p.tool] += p.score * (1 + p.share)
			}
		}
	}
	best := match{tool: -1}
	for tool, score := range fit {
		// A finder that needs ids of its own only puts the question off.
		m := match{tool, score * (1 + scores[tool]/2) / float32(1+len(ix.links[tool].needs))}
		if m.compare(best) < 0 && q.allows(ix.tools[tool].Name) {
			best = m
		}
	}
	return best.tool, best.tool >= 0
}
