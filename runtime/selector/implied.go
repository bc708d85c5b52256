package selector

import (
	"strings"
	"time"
)

// implied returns the stems that a clause means without saying them: a question
// asks to get something, and a value asks for a parameter of its kind.
func implied(clause string) []string {
	var stems []string
	first := true
	for token := range strings.FieldsSeq(clause) {
		token = strings.ToLower(strings.Trim(token, `.,;!?"'()<>`))
		if first && opensQuestion(strings.TrimSuffix(token, "'s")) {
			stems = append(stems, "get")
		}
		first = false
		if kind := kindOf(token); kind != "" {
			stems = append(stems, kind)
		}
	}
	return stems
}

// kindOf names the kind of a value, or returns "".
func kindOf(token string) string {
	_, host, _ := strings.Cut(token, "@")
	switch {
	case strings.Contains(token, "://"):
		return "url"
	case strings.Contains(host, "."):
		return "email"
	case namesDay(token):
		return "date"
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
