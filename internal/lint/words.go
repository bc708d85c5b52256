package lint

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/internal/finding"
	"github.com/agentica-go/agentica/internal/names"
	"github.com/agentica-go/agentica/ir"
)

// plainWords maps a word to the one that means the same in a tool's name or
// description, or to "" if it means nothing there.
var plainWords = func() map[string]string {
	words := map[string]string{}
	for plain, others := range map[string]string{
		"":       "a an the this that its their of for by with using please given specified",
		"get":    "gets fetch fetches retrieve retrieves lookup returns return obtain obtains",
		"search": "searches find finds",
		"list":   "lists",
		"create": "creates",
		"update": "updates modify modifies edit edits",
		"delete": "deletes remove removes",
		"info":   "information details data",
	} {
		for word := range strings.FieldsSeq(others) {
			words[word] = plain
		}
	}
	return words
}()

// meaning returns the words of a name or a text, with their synonyms made alike.
func meaning(text string) (words []string) {
	for _, word := range names.Words(text) {
		word = strings.ToLower(word)
		if plain, ok := plainWords[word]; ok {
			word = plain
		}
		if word != "" {
			words = append(words, word)
		}
	}
	return words
}

var placeholder = regexp.MustCompile(`(?i)^\W*((todo|fixme)(:.*)?|tbd|n/a|none|description|no description( \w+)?)?\W*$`)

// prose returns a tool's description, without what stands in for one.
func prose(t *ir.Tool) string {
	text := strings.TrimPrefix(t.Description, "Deprecated. ")
	if t.HTTP != nil && strings.HasPrefix(text, t.HTTP.Method+" /") && !strings.ContainsAny(text[len(t.HTTP.Method)+1:], " \n") {
		return ""
	}
	if t.Func != nil { // a doc comment starts with the function's name
		text = strings.TrimPrefix(text, t.Func.Name)
	}
	return blank(text)
}

// blank returns "" for a text that says nothing, and any other as it is.
func blank(text string) string {
	if len(names.Words(text)) == 0 || placeholder.MatchString(text) && isASCII(text) {
		return ""
	}
	return text
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > 127 })
}

func (l *linter) describes(s subject) {
	at := site{tool: s.Tool}
	fix := at.edit("say in a doc comment what it does and when to use it", "description")
	switch text := prose(s.Tool); {
	case text == "":
		l.report(at, description, finding.Warning, fix, "the tool has no description")
	case !strings.Contains(text, " ") && slices.Equal(meaning(text), meaning(s.Name)):
		l.report(at, description, finding.Warning, fix, "the description only repeats the name")
	}
}

var (
	// vague names say nothing of what to send.
	vague = regexp.MustCompile(`^([a-w]|(arg|param|val|value|data|input|opt|flag|str|obj)s?\d*|options|payload|mode|type|kind|filter)$`)
	// evident names need no description: those of several words, and some that every API has.
	evident = regexp.MustCompile(`_|^(ids?|uuid|guid|name|title|description|email|url|phone|address|city|country|query|text|content|message|` +
		`comment|body|tags|page|limit|offset|cursor|count|quantity|reason|year|month|day|password|username|latitude|longitude)$`)
)

// undescribed reports an argument that a model can only guess at. It returns
// true for one whose name may do, so that a tool's are told together.
func (l *linter) undescribed(at site) bool {
	p, target := at.property, at.property.Schema.Target()
	inBody := at.depth == 2 && at.tool.HTTP != nil && at.tool.HTTP.Body != nil && at.path == at.tool.HTTP.Body.Arg+"."+p.Name
	name := names.Snake(p.Name)
	if at.depth > 1 && !inBody || slices.Contains(at.silenced, argument) || evident.MatchString(name) ||
		blank(p.Schema.Description+target.Description) != "" || target.Values() != nil || target.Properties != nil ||
		target.Types == ir.String && target.Format != "" || target.Types == ir.Boolean {
		return false
	}
	if told := meaning(at.tool.Name + " " + at.tool.Description); slices.Contains(told, name) || slices.Contains(told, name+"s") {
		return false
	}
	if !vague.MatchString(name) || target.Types == ir.Integer || target.Types == ir.Number {
		return true
	}
	l.report(at, argument, finding.Warning, at.edit("give it a comment", "description"), "%s has no description, and its name does not say what to send", at.subject())
	return false
}

var (
	secretName = regexp.MustCompile(`(^|_)(pass(word|wd|phrase)|secret|credentials?|(api|secret|secret_access|private|signing|encryption)_?key|` +
		`(access|refresh|auth|api|bearer|oauth|private|github|gitlab|slack|bot)_?token)$|^(authorization|jwt|pwd)$`)
	// aboutSecret is a name that speaks of a secret and holds none.
	aboutSecret = regexp.MustCompile(`^(has|is|use|show|include|require|with)_`)
	// saysSecret settles what a bare "token" or "key" is.
	saysSecret = regexp.MustCompile(`(?i)^(\S+ ){0,3}(api|access|auth\w*|bearer|oauth2?|secret)[ _-]?(key|token)\b`)
	saysName   = regexp.MustCompile(`(?i)^(\S+ ){0,3}(name|id|identifier|arn|path|uuid|reference)\b`)
)

func (l *linter) secret(at site) {
	p, target := at.property, at.property.Schema.Target()
	name, text := names.Snake(p.Name), p.Schema.Description+target.Description
	named := secretName.MatchString(name) && !aboutSecret.MatchString(name) || (name == "token" || name == "key") && saysSecret.MatchString(text)
	if target.Types != ir.String || target.Values() != nil || target.Format != "password" && (!named || saysName.MatchString(text)) {
		return
	}
	l.report(at, secret, finding.Warning, "let the application fill it: "+at.edit("tag it agentica:\"host\"", "host: true"),
		"%s looks like a secret, which would pass through the model and into its logs", at.subject())
}

// alike finds the tools between which a model has nothing to choose by.
func (l *linter) alike(tools []*ir.Tool) {
	byName, byWords, byText := map[string]*ir.Tool{}, map[string][]*ir.Tool{}, map[string]*ir.Tool{}
	for _, t := range tools {
		at := site{tool: t}
		fix := "say when to use which: " + at.edit("reword a doc comment, or hide one with //agentica:ignore", "description")
		name, text := nameKey(t.Name), strings.Join(meaning(prose(t)), " ")
		twins := byWords[name]
		twin := slices.IndexFunc(twins, func(other *ir.Tool) bool { return similar(t, other) })
		switch same := byText[text]; {
		case byName[t.Name] != nil:
			l.report(at, alike, finding.Error, "rename one", "another tool has the same name")
		case twin >= 0:
			l.report(at, alike, finding.Warning, fix, "its name and description say much the same as those of `%s`", twins[twin].Name)
		case same != nil && text != "" && slices.Equal(keys(t), keys(same)):
			l.report(at, alike, finding.Warning, fix, "it has the description and the arguments of `%s`", same.Name)
		case same != nil && text != "":
			l.report(at, alike, finding.Notice, fix, "it has the description of `%s`", same.Name)
		}
		const mostTwins = 32 // keeps numbered tools from costing their square
		if byName[t.Name] = t; len(twins) < mostTwins {
			byWords[name] = append(twins, t)
		}
		if byText[text] == nil {
			byText[text] = t
		}
	}
}

// nameKey is the same for names that differ in synonyms, a version or the word "info".
func nameKey(name string) string {
	words := meaning(versionSuffix.ReplaceAllString(names.Snake(name), ""))
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "info" }), " ")
}

var versionSuffix = regexp.MustCompile(`(_v|_)?\d$|_(new|old)$`)

// similar compares the descriptions of two tools with the same [nameKey].
func similar(t, other *ir.Tool) bool {
	a, b := meaning(prose(t)), meaning(prose(other))
	only := func(a, b []string) int {
		return len(slices.DeleteFunc(slices.Clone(a), func(word string) bool { return word == "info" || slices.Contains(b, word) }))
	}
	x, y := only(a, b), only(b, a)
	// Between numbered names, as ipv4 and ipv6 are, one word can be all the difference.
	numbered := versionSuffix.MatchString(names.Snake(t.Name)) || versionSuffix.MatchString(names.Snake(other.Name))
	if numbered {
		return min(x, y) == 0 && 5*max(x, y) <= max(len(a), len(b))
	}
	return 3*(x+y) <= len(a)+len(b)
}

func keys(t *ir.Tool) (names []string) {
	for _, p := range t.Args.Target().Properties {
		names = append(names, p.Name)
	}
	slices.Sort(names)
	return names
}
