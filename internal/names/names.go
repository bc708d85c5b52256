// Package names splits identifiers into words and respells them.
package names

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Words splits a name in any style into its words: "userIDs" and "user_ids"
// both have two. Digits stay with the word before them.
func Words(name string) []string {
	var words []string
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		runes := []rune(part)
		start := 0
		for i := 1; i < len(runes); i++ {
			if startsWord(runes, i) {
				words = append(words, string(runes[start:i]))
				start = i
			}
		}
		words = append(words, string(runes[start:]))
	}
	return words
}

func startsWord(runes []rune, i int) bool {
	lower := func(i int) bool { return i < len(runes) && unicode.IsLower(runes[i]) }
	switch {
	case !unicode.IsUpper(runes[i]):
		return false
	case !unicode.IsUpper(runes[i-1]):
		return true
	case !lower(i + 1):
		return false
	}
	// The last capital of a run starts a word, as in HTTPServer, but not in IDs or IPv6.
	suffix := runes[i+1] == 's' || runes[i+1] == 'v'
	return !suffix || lower(i+2)
}

// Snake spells a name as a model sees it: "orderID" becomes "order_id".
func Snake(name string) string { return strings.ToLower(strings.Join(Words(name), "_")) }

// Exported spells a name as an exported Go identifier: "order_id" becomes "OrderID".
func Exported(name string) string {
	var b strings.Builder
	for _, word := range Words(name) {
		b.WriteString(title(word))
	}
	if first, _ := utf8.DecodeRuneInString(b.String()); unicode.IsUpper(first) {
		return b.String()
	}
	return "X" + b.String()
}

// Unexported spells a name as an unexported Go identifier, which may be a keyword.
func Unexported(name string) string {
	exported := Exported(name)
	first := Words(exported)[0]
	return strings.ToLower(first) + exported[len(first):]
}

func title(word string) string {
	upper := strings.ToUpper(word)
	if initialisms[upper] {
		return upper
	}
	if stem, ok := strings.CutSuffix(upper, "S"); ok && initialisms[stem] {
		return stem + "s"
	}
	runes := []rune(strings.ToLower(word))
	runes[0] = unicode.ToUpper(runes[0])
	return string(runes)
}

// initialisms are the words that Go's linters want in capitals.
var initialisms = map[string]bool{
	"ACL": true, "AMQP": true, "API": true, "ASCII": true, "CPU": true, "CSS": true, "DB": true, "DNS": true,
	"EOF": true, "GID": true, "GUID": true, "HTML": true, "HTTP": true, "HTTPS": true, "ID": true, "IP": true,
	"JSON": true, "LHS": true, "QPS": true, "RAM": true, "RHS": true, "RPC": true, "RTP": true, "SIP": true,
	"SLA": true, "SMTP": true, "SQL": true, "SSH": true, "TCP": true, "TLS": true, "TS": true, "TTL": true,
	"UDP": true, "UI": true, "UID": true, "URI": true, "URL": true, "UTF8": true, "UUID": true, "VM": true,
	"XML": true, "XMPP": true, "XSRF": true, "XSS": true,
}
