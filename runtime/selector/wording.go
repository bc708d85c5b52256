package selector

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// A cue is a stem that a message offers, and how much it counts.
type cue struct {
	stem   string
	weight float32
	// implied marks a stem that the message means but does not say. It ranks the
	// tools that others find, and finds none itself.
	implied bool
}

// What is quoted or shaped like a value is an argument, and says less about the
// tool: nobody who asks about facebook/react wants a reaction.
const (
	quotedWeight = 0.7
	valueWeight  = 0.3
)

const quotes = "\"'`“”‘’«»"

// cuesOf reads one clause. A question implies getting something, and a value
// implies a parameter of its kind.
func cuesOf(clause string) []cue {
	var cues []cue
	quoted := false
	for i, token := range strings.Fields(clause) {
		token = strings.Trim(token, ".,:;!?()<>")
		bare := strings.Trim(token, quotes+".,!?")
		lower := strings.ToLower(bare)
		kind := kindOf(lower)

		weight := float32(1)
		if quoted = quoted || strings.TrimLeft(token, quotes) != token; quoted {
			weight = quotedWeight
			quoted = strings.TrimRight(token, quotes) == token
		}
		if kind != "url" && strings.ContainsAny(bare, "/@") { // a URL's host often names the service
			weight = valueWeight
		}
		for word := range words(bare) {
			if s := stem(word); s != "" {
				cues = append(cues, cue{s, weight, false})
			}
		}
		if kind != "" {
			cues = append(cues, cue{kind, 1, true})
		}
		if i == 0 && opensQuestion(strings.TrimSuffix(lower, "'s")) {
			cues = append(cues, cue{"get", 1, true})
		}
	}
	return cues
}

// distinct keeps the strongest cue for each stem, and puts the implied ones last.
func distinct(cues []cue) []cue {
	rank := func(c cue) float32 {
		if c.implied {
			return 0
		}
		return -c.weight
	}
	byRank := func(a, b cue) int { return cmp.Compare(rank(a), rank(b)) }
	slices.SortFunc(cues, func(a, b cue) int { return cmp.Or(strings.Compare(a.stem, b.stem), byRank(a, b)) })
	cues = slices.CompactFunc(cues, func(a, b cue) bool { return a.stem == b.stem })
	slices.SortStableFunc(cues, byRank)
	return cues
}

// kindOf returns the stem of the parameter that a value would suit, or "".
func kindOf(token string) string {
	_, host, _ := strings.Cut(token, "@")
	switch {
	case strings.Contains(token, "://"):
		return "url"
	case strings.Contains(host, "."):
		return "email"
	case namesDay(token):
		return "date"
	case strings.Count(token, "/") == 1 && token[0] >= 'a': // owner/name
		return "repo"
	case !strings.ContainsAny(token, "0123456789"):
		return ""
	case strings.ContainsAny(token, "$€£¥₹"):
		return "amount"
	case parses(token, "2006-1-2", "2006/1/2", "2006.1.2", "1/2/2006", "2/1/2006", "2.1.2006"):
		return "date"
	case parses(token, "15:04", "3:04pm", "3pm"):
		return "time"
	}
	return ""
}

func parses(token string, layouts ...string) bool {
	for _, layout := range layouts {
		if _, err := time.Parse(layout, token); err == nil {
			return true
		}
	}
	return false
}
