package selector

import (
	"math"
	"slices"
	"strings"
)

// How much of a conversation is read.
const (
	maxEarlier     = 4    // messages
	maxEarlierText = 1024 // bytes of each
	maxUsed        = 3    // tools
)

// How much it counts.
const (
	subjectBonus  = 3    // for a tool that matches both the message and the earlier turns
	subjectWeight = 0.4  // of one that matches those turns alone
	asideWeight   = 0.25 // scales both when the message can stand by itself
)

// contextWeight says how much the earlier turns count beside the message, from 0 to 1.
func contextWeight(q *Query) float32 {
	if len(q.Earlier)+len(q.Used) == 0 {
		return 0
	}
	said := 0
	for word := range words(ends(q.Text, maxQuery)) {
		if word = strings.ToLower(word); refersBack(word) {
			return 1
		} else if !isStopWord(word) && !isParticle(word) {
			said++
		}
	}
	if said <= 2 {
		return 1
	}
	return asideWeight
}

// addContext favours the tools that match both the message and the subject of the
// turns before it.
func (s *sheet) addContext(q *Query) {
	weight := contextWeight(q)
	if weight == 0 {
		return
	}
	// "Close it" takes its subject from before, but not its verb. "Yes" takes both.
	hasOwn := slices.ContainsFunc(s.total, func(score float32) bool { return score > 0 })
	subject := s.clause
	clear(subject)
	add := func(texts []string) {
		recency := float32(1)
		for _, text := range slices.Backward(texts) {
			cues := slices.DeleteFunc(cuesOf(ends(text, maxEarlierText)), func(c cue) bool {
				return c.implied || hasOwn && s.ix.similar[c.stem].action
			})
			if top := s.rate(s.part, cues); top > 0 {
				for tool, score := range s.part {
					subject[tool] += recency * score / top
				}
			}
			recency /= 2
		}
	}
	add(last(q.Earlier, maxEarlier))
	add(last(q.Used, maxUsed))
	normalise(subject)
	for tool, score := range subject {
		s.total[tool] = s.total[tool]*(1+weight*subjectBonus*score) + weight*subjectWeight*score
	}
	normalise(s.total)
}

func last(texts []string, n int) []string { return texts[max(0, len(texts)-n):] }

// normalise scales scores so that the highest is 1, unless none is above zero.
func normalise(scores []float32) {
	var top float32
	for _, score := range scores {
		if score > top {
			top = score
		}
	}
	if top > 0 {
		scale := 1 / top
		for i := range scores {
			scores[i] *= scale
		}
	}
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
