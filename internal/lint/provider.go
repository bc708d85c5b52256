package lint

import (
	"cmp"
	"strings"

	"github.com/agentica-go/agentica/internal/finding"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/dialect"
)

// bytesPerToken is a rule of thumb, since each model has its own tokenizer.
const bytesPerToken = 4

// sends looks at a tool as it goes to providers.
func (l *linter) sends(s subject) {
	at := site{tool: s.Tool}
	full := ir.JSON(s.args.Value())
	sent := s.Description + full
	for i, target := range l.Targets {
		if name := target.ToolNames([]string{s.Name}).Lower(s.Name); name != s.Name {
			l.report(at, provider, finding.Warning, at.edit("name it with //agentica:tool NAME", "name"), "%s would refuse the name, so it is sent as %q", target, name)
		}
		lowered, err := target.Lower(full)
		if err != nil {
			l.report(at, provider, finding.Error, "make the arguments an object", "%s would refuse the tool: %v", target, err)
			continue
		}
		if i == 0 {
			sent = lowered.Describe(s.Description) + lowered.JSON
		}
		l.lowered(s, target, lowered.Notes)
	}
	bytes := len(s.Name) + len(sent)
	tokens, limit := (bytes+bytesPerToken-1)/bytesPerToken, cmp.Or(l.MaxTokens, DefaultMaxTokens)
	l.Sizes = append(l.Sizes, finding.Size{Source: l.source, Tool: s.Name, Bytes: bytes, Tokens: tokens})
	if tokens > limit {
		heavy := "its description"
		if len(s.Description) < bytes/2 {
			heavy = heaviest(at, s.args).subject()
		}
		l.report(at, size, finding.Warning, "shorten it, or leave out what a model does not need: "+at.edit("mark fields with //agentica:ignore", "hide: true"),
			"the tool takes about %d tokens, above the limit of %d; most is in %s", tokens, limit, heavy)
	}
}

// heaviest descends for as long as one property holds most of the text.
func heaviest(at site, s *ir.Schema) site {
	const deepest = 4
	weigh := func(s *ir.Schema) int { return len(ir.JSON(s.Value())) }
	whole := weigh(s)
	for _, p := range s.Target().Properties {
		if at.depth < deepest && weigh(p.Schema) > whole/2 {
			return heaviest(at.at(p), p.Schema)
		}
	}
	return at
}

// lowered reports what a provider cannot be sent as it is. A keyword that only
// moves to a description costs nothing, since arguments are validated here.
func (l *linter) lowered(s subject, target dialect.Target, notes []dialect.Note) {
	var sites map[string]site
	for _, note := range notes {
		if note.Kind == dialect.Described {
			continue
		}
		if sites == nil {
			sites = map[string]site{}
			walk(s, func(at site, _ *ir.Schema) { sites[at.path] = at })
		}
		at := site{tool: s.Tool}
		for path := note.Path; path != ""; path = path[:max(0, strings.LastIndexAny(path, ".["))] {
			if found, ok := sites[path]; ok {
				at = found
				break
			}
		}
		at.path = note.Path
		fix := map[dialect.NoteKind]string{
			dialect.Refused:   "Agentica rewrites this when it sends the tool; for other clients, ",
			dialect.Shortened: "the model does not see all of it; to simplify it, ",
			dialect.NotStrict: "the tool is sent without strict mode; to keep that, ",
		}[note.Kind]
		l.report(at, provider, finding.Warning, fix+at.edit("change its type or tags", "schema"), "for %s, %s: %s", target, at.subject(), note.Message)
	}
}

// counts tells of more tools than one request can declare.
func (l *linter) counts(tools []*ir.Tool) {
	limits := map[dialect.Target]int{dialect.OpenAI: 128, dialect.OpenAIStrict: 128, dialect.Gemini: 512}
	for _, target := range l.Targets {
		if limit := limits[target]; limit > 0 && len(tools) > limit {
			l.report(site{tool: &ir.Tool{}}, provider, finding.Notice, "offer them through a selector, or generate fewer",
				"there are %d tools, and %s takes %d in one request", len(tools), target, limit)
		}
	}
}
