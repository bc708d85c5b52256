package selector

// What the index knows of English beyond its stems: function words, and the
// vocabulary that APIs of every field share. It has no terms of any one field.

func isStopWord(word string) bool {
	switch word {
	case "a", "an", "the", "this", "that", "these", "those", "each", "few", "some", "any", "such", "both",
		"other", "own", "same", "more", "most", "much", "very", "too", "only", "just", "also", "again", "once",
		"i", "we", "you", "he", "she", "it", "they", "us", "him", "her", "them", "myself",
		"our", "ours", "your", "yours", "his", "hers", "its", "their",
		"what", "when", "where", "which", "who", "whom", "why", "how", "here", "there", "now",
		"am", "is", "are", "was", "were", "be", "been", "being", "have", "has", "had", "having",
		"do", "does", "did", "doing", "can", "could", "may", "might", "must", "shall", "should", "will", "would",
		"and", "but", "or", "nor", "if", "because", "as", "so", "than", "then", "until", "while",
		"about", "against", "at", "between", "by", "during", "for", "from", "further", "into", "of",
		"through", "to", "with",
		"s", "t", "d", "ll", "m", "re", "ve", "don", "doesn", "didn", "isn",
		"please", "kindly", "hi", "hello", "hey", "thanks", "thank", "let", "like", "need", "want":
		return true
	}
	return false
}

// isParticle reports words that find no tool alone, but tell turn_on from turn_off.
func isParticle(word string) bool {
	switch word {
	case "on", "off", "up", "down", "in", "out", "over", "under", "above", "below",
		"before", "after", "no", "not", "all", "me", "my":
		return true
	}
	return false
}

// refersBack reports words that point at something said earlier.
func refersBack(word string) bool {
	switch word {
	case "it", "its", "them", "they", "their", "that", "those", "this", "these", "him", "her", "his",
		"one", "ones", "same", "again", "another", "too", "there", "instead":
		return true
	}
	return false
}

// opensQuestion leaves out "can" and "could", which open polite orders.
func opensQuestion(word string) bool {
	switch word {
	case "what", "which", "who", "when", "where", "how", "is", "are", "was", "were", "do", "does", "did":
		return true
	}
	return false
}

// namesDay leaves out "may", which is mostly a verb.
func namesDay(word string) bool {
	switch word {
	case "january", "february", "march", "april", "june", "july", "august", "september", "october", "november",
		"december", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday",
		"yesterday", "tomorrow":
		return true
	}
	return false
}

// isFinder reports the stems that name a tool which turns words into ids.
func isFinder(stem string) bool {
	switch stem {
	case "search", "find", "lookup", "list":
		return true
	}
	return false
}

// isIdentifier reports the stems that end the name of a parameter which a user
// seldom knows by heart.
func isIdentifier(stem string) bool {
	switch stem {
	case "id", "uuid", "guid", "uri", "arn":
		return true
	}
	return false
}

// actions lists, a line each, the verbs that APIs and their users swap freely.
const actions = `create add new make open insert register
delete remove erase drop destroy discard clear
update edit change modify set rename adjust
get show fetch retrieve read view display list
search find lookup query discover
stop cancel abort halt terminate
start run launch trigger execute begin
enable activate
disable deactivate
calculate compute`

// aliases lists, a line each, programmers' names for one thing. An underscore
// joins the words of a phrase. A word cut short after four letters or more, such
// as "config", is found without an entry.
const aliases = `image img photo picture
directory dir folder
repository repo
organization organisation org
application app
document doc
database db
message msg
environment env
variable var
email mail
latest newest
pr pull_request
mr merge_request
vm virtual_machine`
