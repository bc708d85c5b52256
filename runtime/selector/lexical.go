package selector

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
)

// Lexical returns the default selector: a local index of the words in tools'
// names, descriptions, tags and parameters. Its answers depend on the catalogue
// and the query alone, and its searches never fail.
func Lexical() Selector { return lexical{} }

type lexical struct{}

func (lexical) Index(_ context.Context, tools []Tool) (Index, error) {
	ix, err := newLexicalIndex(tools)
	if err != nil {
		return nil, err
	}
	return ix, nil
}

// BM25F's parameters.
const saturation = 1.2

func (f field) weight() float32 {
	return [...]float32{
		fieldName: 2, fieldSummary: 1.5, fieldDetail: 1, fieldTags: 1,
		fieldParams: 1, fieldParamNotes: 0.25, fieldValues: 0.5,
	}[f]
}

// lengthPenalty says how much less a word counts in a long field, from 0 to 1.
func (f field) lengthPenalty() float32 {
	if f == fieldName {
		return 0.5
	}
	return 0.75
}

type lexicalIndex struct {
	tools   []Tool
	byName  map[string]int32
	links   []link // by tool
	terms   map[string]*term
	stems   []string // the keys of terms, sorted
	similar map[string]synonyms
	sheets  sync.Pool
}

type term struct {
	id       int32
	particle bool
	stem     string
	rarity   float32 // inverse document frequency
	postings []posting
}

// A posting says that a tool has a term.
type posting struct {
	tool  int32
	score float32 // what the term adds to the tool's BM25F score
	share float32 // how much of the tool's name it makes up, from 0 to 1
}

type synonyms struct {
	stems  []string
	action bool
}

// A builder reads tools into an index.
type builder struct {
	*lexicalIndex
	reader    reader
	byID      []*term
	spellings map[string]*term // nil for a word that is not indexed
	mentions  []mention        // of all tools, in order
	documents []document
}

type mention struct {
	term  int32
	field field
}

type document struct {
	end    int // of the tool's mentions
	length [numFields]float32
}

func newLexicalIndex(tools []Tool) (*lexicalIndex, error) {
	size := 0
	for i := range tools {
		size += min(len(tools[i].Description)+len(tools[i].Schema), maxText)
	}
	b := builder{
		lexicalIndex: &lexicalIndex{
			tools:   tools,
			byName:  make(map[string]int32, len(tools)),
			links:   make([]link, len(tools)),
			terms:   map[string]*term{},
			similar: map[string]synonyms{},
		},
		spellings: make(map[string]*term, min(size/100, 1<<14)),
		mentions:  make([]mention, 0, size/8),
		documents: make([]document, len(tools)),
	}
	for i := range tools {
		if _, taken := b.byName[tools[i].Name]; taken {
			return nil, fmt.Errorf("selector: two tools are named %q", tools[i].Name)
		}
		b.byName[tools[i].Name] = int32(i)
		b.read(i)
	}
	b.post()
	b.weigh()
	b.stems = slices.Sorted(maps.Keys(b.terms))
	b.relate(actions, true)
	b.relate(aliases, false)
	return b.lexicalIndex, nil
}

// term returns the term for a word, stemming each spelling only once.
func (b *builder) term(word string) *term {
	t, known := b.spellings[word]
	if known {
		return t
	}
	if lower := strings.ToLower(word); lower != word {
		t = b.term(lower)
	} else if s := stem(word); s != "" {
		if t = b.terms[s]; t == nil {
			t = &term{id: int32(len(b.byID)), stem: s, particle: isParticle(s)}
			b.terms[s], b.byID = t, append(b.byID, t)
		}
	}
	b.spellings[word] = t
	return t
}

func (b *builder) read(tool int) {
	doc := &b.documents[tool]
	var name []*term
	required := b.reader.read(&b.tools[tool], func(f field, text string) {
		for word := range words(text) {
			t := b.term(word)
			if t == nil || f != fieldName && t.particle {
				continue
			}
			if f == fieldName {
				// Names made from paths repeat themselves: get_movie_movie_id.
				if slices.Contains(name, t) {
					continue
				}
				name = append(name, t)
			}
			b.mentions = append(b.mentions, mention{t.id, f})
			doc.length[f]++
		}
	})
	doc.end = len(b.mentions)
	b.links[tool] = b.link(name, required)
}

// post makes the postings, with a weighted count for a score and 1 for a share.
func (b *builder) post() {
	var total, present [numFields]float32
	for _, doc := range b.documents {
		for f, n := range doc.length {
			total[f] += n
			present[f] += min(n, 1)
		}
	}
	// One allocation holds all the postings, with a place for each mention.
	counts := make([]int, len(b.byID))
	for _, m := range b.mentions {
		counts[m.term]++
	}
	free := make([]posting, len(b.mentions))
	for id, n := range counts {
		b.byID[id].postings, free = free[:0:n], free[n:]
	}
	start := 0
	for tool, doc := range b.documents {
		var weight [numFields]float32
		for f := range numFields {
			relative := doc.length[f] * present[f] / max(total[f], 1)
			weight[f] = f.weight() / (1 + f.lengthPenalty()*(relative-1))
		}
		for _, m := range b.mentions[start:doc.end] {
			t := b.byID[m.term]
			if n := len(t.postings); n == 0 || t.postings[n-1].tool != int32(tool) {
				t.postings = append(t.postings, posting{tool: int32(tool)})
			}
			p := &t.postings[len(t.postings)-1]
			p.score += weight[m.field]
			if m.field == fieldName {
				p.share = 1
			}
		}
		start = doc.end
	}
}

// weigh turns the counts that post left into scores and shares.
func (b *builder) weigh() {
	for _, t := range b.byID {
		n := float64(len(t.postings))
		t.rarity = float32(math.Log(1 + (float64(len(b.tools))-n+0.5)/(n+0.5)))
		if t.particle {
			t.rarity = min(t.rarity, 1) // only names hold them, so they look rarer than they are
		}
	}
	names := make([]float32, len(b.tools))
	start := 0
	for tool, doc := range b.documents {
		for _, m := range b.mentions[start : start+int(doc.length[fieldName])] {
			names[tool] += b.byID[m.term].rarity
		}
		start = doc.end
	}
	for _, t := range b.byID {
		for i := range t.postings {
			p := &t.postings[i]
			p.score = t.rarity * p.score * (saturation + 1) / (p.score + saturation)
			if t.particle {
				p.score = 0
			}
			if p.share > 0 {
				p.share = t.rarity / names[p.tool]
			}
		}
	}
}

// relate makes the words on each line of a table synonyms of one another.
func (b *builder) relate(table string, action bool) {
	for line := range strings.Lines(table) {
		var stems []string
		for word := range words(line) {
			stems = append(stems, stem(word))
		}
		for entry := range strings.FieldsSeq(line) {
			if !strings.Contains(entry, "_") {
				b.similar[stem(entry)] = synonyms{stems, action}
			}
		}
	}
}
