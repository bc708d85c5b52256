package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/selector"
	"github.com/agentica-go/agentica/runtime/tool"
)

// All tools are offered if there are at most fewTools, or if they fit in fewBytes.
const (
	fewTools = 8
	fewBytes = 16 << 10
)

// What a tool may take on average, before the largest are shortened.
const (
	offeredBytes   = 8000
	shortlistBytes = 1100
)

// few returns the visible tools, if they are few enough to offer them all.
func (r *run) few(ctx context.Context, cat *catalog) (visible tool.Set, ok bool) {
	if r.selection.Always && !r.selection.Off && len(cat.tools) > 0 {
		return nil, false
	}
	size := 0
	for _, t := range cat.tools {
		if !r.tools.Visible(ctx, t) {
			continue
		}
		visible, size = append(visible, t), size+sizeOf(t)
		if len(visible) > fewTools && size > fewBytes && !r.selection.Off {
			return nil, false
		}
	}
	return visible, true
}

// selectStage chooses the tools for a new message. The first time, it also
// freezes what is declared.
func (r *run) selectStage(ctx context.Context) error {
	cat, err := r.currentCatalog()
	if err != nil {
		return err
	}
	if r.state.Setup() == nil && r.callsTools() {
		return r.setUpCode(ctx, cat)
	}
	if r.state.Setup() != nil {
		return r.shortlist(ctx, cat)
	}
	r.c.synced = cat
	unfiltered := r.tools.Filter == nil && r.session == nil && r.model.Info() == r.Agent.model.Info()
	if setup := cat.everything.Load(); setup != nil && unfiltered {
		return r.commit(ctx, loop.Entry{Fact: setup})
	}
	if visible, ok := r.few(ctx, cat); ok {
		setup := r.setUp(ctx, cat, visible, false)
		if unfiltered {
			cat.everything.Store(setup)
		}
		return r.commit(ctx, loop.Entry{Fact: setup})
	}
	f, err := r.searchForTurn(ctx, cat)
	if err != nil {
		return err
	}
	return r.commit(ctx, loop.Entry{Fact: r.setUp(ctx, cat, f.tools, true)}, f.entry())
}

// setUp declares tools, and with them every tool of our own that may be needed
// later, since adding one would change the prefix of every request.
func (r *run) setUp(ctx context.Context, cat *catalog, tools tool.Set, selecting bool) *loop.Setup {
	each := offeredBytes
	if selecting {
		each = shortlistBytes
	}
	declared, shortened := cat.declare(tools, budgetFor(tools, each))
	later := selecting || r.changeable
	var own tool.Set
	add := func(name string, needed bool) {
		if needed {
			own = append(own, r.builtins.Registry.Lookup(name))
		}
	}
	add(searchName, selecting)
	add(callName, later && !r.model.Info().LateTools || r.session != nil && len(r.session.classes) > 0)
	add(describeName, selecting || shortened)
	add(readName, (later || len(tools) > 0 || r.session != nil) && r.limits.ResultBytes >= 0)

	declaredOwn, _ := cat.declare(own, 0)
	setup := &loop.Setup{System: r.system, Tools: slices.Concat(declared, declaredOwn)}
	for _, t := range slices.Concat(tools, own) {
		setup.Known = append(setup.Known, cat.known(t))
	}
	if r.session != nil {
		r.declareScope(ctx, setup)
	}
	return setup
}

// budgetFor gives a tool or two more room than their share, as that costs little.
func budgetFor(tools tool.Set, each int) int { return max(len(tools), 4) * each }

// shortlist appends the tools for a message in a conversation that has begun.
func (r *run) shortlist(ctx context.Context, cat *catalog) error {
	f, err := r.searchForTurn(ctx, cat)
	if err != nil {
		return err
	}
	wanted := slices.Concat(f.tools, tool.Set{r.builtins.Registry.Lookup(searchName)})
	if text := r.introduce(cat, f.offer, r.unknownOf(cat, wanted), shortlistBytes); text != "" {
		f.offer.Parts = append(f.offer.Parts, model.Text(text))
	}
	return r.commit(ctx, f.entry())
}

func (r *run) searchForTurn(ctx context.Context, cat *catalog) (finding, error) {
	const enough = 8
	q := selector.Query{Text: model.User(r.state.Turn().Input...).Text(), Limit: r.selection.Limit}
	for _, e := range slices.Backward(r.state.Log()) {
		switch f := e.Fact.(type) {
		case *loop.Turn:
			if f != r.state.Turn() {
				q.Earlier = append(q.Earlier, model.User(f.Input...).Text())
			}
		case *loop.Reply:
			if text := f.Message.Text(); text != "" {
				q.Earlier = append(q.Earlier, text)
			}
		case *loop.Check:
			if f.Set != loop.BuiltinSet {
				q.Used = append(q.Used, f.Tool)
			}
		}
		if len(q.Earlier) == enough {
			break
		}
	}
	slices.Reverse(q.Earlier)
	slices.Reverse(q.Used)
	f, err := r.search(ctx, cat, q)
	if err != nil {
		return f, fmt.Errorf("select stage: %w", err)
	}
	f.offer.Shortlist = true
	return f, nil
}

// A finding is the outcome of a search: tools, and an offer that names them.
type finding struct {
	tools tool.Set
	offer *loop.Offer
	cost  *loop.Cost
}

func (f finding) entry() loop.Entry { return loop.Entry{Fact: f.offer, Cost: f.cost} }

// search finds the visible tools that match q.
func (r *run) search(ctx context.Context, cat *catalog, q selector.Query) (f finding, err error) {
	allowed := func(name string) *tool.Tool {
		if t := r.tools.Registry.Lookup(name); t != nil && r.tools.Visible(ctx, t) && !slices.Contains(r.state.Withdrawn(), name) {
			return t
		}
		return nil
	}
	if r.tools.Filter != nil || len(r.state.Withdrawn()) > 0 {
		q.Allow = func(name string) bool { return allowed(name) != nil }
	}
	ctx = context.WithValue(ctx, stageKey{}, loop.StageSelect)
	index, err := cat.indexBy(ctx, r.selection.Selector)
	if err != nil {
		return f, err
	}
	result, err := index.Search(ctx, q)
	if err != nil {
		return f, err
	}
	f.offer = &loop.Offer{Degraded: result.Degraded != nil}
	if result.Degraded != nil {
		r.logger.WarnContext(ctx, "search degraded", "conversation", r.c.key.ID, "error", result.Degraded)
	}
	if result.Usage.Total() > 0 {
		f.cost = &loop.Cost{Stage: loop.StageSelect, Usage: result.Usage}
	}
	for _, name := range result.Names {
		// A selector may be anybody's, so it is not trusted with the filter.
		if t := allowed(name); t != nil && !slices.Contains(f.tools, t) {
			f.tools, f.offer.Found = append(f.tools, t), append(f.offer.Found, name)
		}
	}
	return f, nil
}

// syncTools tells the model of changes to the registry or the filter, and
// reports whether there were any.
func (r *run) syncTools(ctx context.Context) (changed bool, err error) {
	cat, err := r.currentCatalog()
	if err != nil || r.c.synced == cat && r.dispatcher.Filter == nil {
		return false, err
	}
	if r.callsTools() {
		return r.syncFunctions(ctx, cat)
	}
	offer := &loop.Offer{}
	var wanted tool.Set
	for _, known := range r.state.Known() {
		if t := r.tools.Registry.Lookup(known.Name); t != nil && r.tools.Visible(ctx, t) {
			wanted = append(wanted, t)
		} else if !isBuiltin(known.Name) {
			offer.Removed = append(offer.Removed, known.Name)
		}
	}
	each := shortlistBytes
	if !r.state.Selecting() {
		var ok bool
		if wanted, ok = r.few(ctx, cat); !ok {
			return true, r.shortlist(ctx, cat)
		}
		each = offeredBytes
	}
	r.c.synced = cat
	text := r.introduce(cat, offer, r.unknownOf(cat, wanted), each)
	if len(offer.Added)+len(offer.Removed) == 0 {
		return false, nil
	}
	if len(offer.Removed) > 0 {
		text = strings.TrimSpace("These tools can no longer be called: " + strings.Join(offer.Removed, ", ") + ".\n" + text)
	}
	if text != "" {
		offer.Parts = append(offer.Parts, model.Text(text))
	}
	return true, r.commit(ctx, loop.Entry{Fact: offer})
}

// unknownOf returns the tools that the model has not been told of as they now are.
func (r *run) unknownOf(cat *catalog, tools tool.Set) (unknown tool.Set) {
	digests := make(map[string]string, len(r.state.Known()))
	for _, known := range r.state.Known() {
		digests[known.Name] = known.Digest
	}
	for _, t := range tools {
		if digests[t.Name] != cat.known(t).Digest {
			unknown = append(unknown, t)
		}
	}
	return unknown
}

// introduce adds tools to an offer without changing what is declared: by deferred
// loading where the provider has it, or else as the text that it returns.
func (r *run) introduce(cat *catalog, offer *loop.Offer, tools tool.Set, each int) string {
	if len(tools) == 0 {
		return ""
	}
	callable := r.callable()
	declared, shortened := cat.declare(tools, budgetFor(tools, each))
	if shortened {
		help := r.unknownOf(cat, tool.Set{r.builtins.Registry.Lookup(describeName)})
		declaredHelp, _ := cat.declare(help, 0)
		tools, declared = slices.Concat(tools, help), slices.Concat(declared, declaredHelp)
	}
	var text strings.Builder
	for i, d := range declared {
		offer.Added = append(offer.Added, cat.known(tools[i]))
		switch {
		case callable[d.Name]:
			fmt.Fprintf(&text, "Tool %s is now as follows. %s\nArguments: %s\n", d.Name, d.Description, d.Schema)
		case callable[callName]:
			fmt.Fprintf(&text, "Tool %s, to be called through %s. %s\nArguments: %s\n", d.Name, callName, d.Description, d.Schema)
		default:
			offer.Parts = append(offer.Parts, d.Part())
		}
	}
	return strings.TrimSpace(text.String())
}

// callable names the tools that the provider has been given as tools.
func (r *run) callable() map[string]bool {
	names := map[string]bool{}
	for _, t := range r.state.Setup().Tools {
		names[t.Name] = true
	}
	for _, e := range slices.Backward(r.state.Log()) {
		switch f := e.Fact.(type) {
		case *loop.Setup:
			return names
		case *loop.Offer:
			for _, p := range f.Parts {
				if p.Tool != nil {
					names[p.Tool.Name] = true
				}
			}
		}
	}
	return names
}
