package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/tool"
)

const goneNote = "[The interpreter has been restarted: the variables, objects and files of earlier scripts and messages are gone. " +
	"What those scripts did remains done.]"

// callsTools reports whether tools are functions for scripts.
func (a *Agent) callsTools() bool { return a.script != nil && a.code.Info().CallsTools }

// setUpCode freezes the system text and tools of full code mode.
func (r *run) setUpCode(ctx context.Context, cat *catalog) error {
	visible, few := r.few(ctx, cat)
	setup := &loop.Setup{System: r.system + "\n\n" + r.code.Prompt(View{Tools: visible}, !few)}
	setup.Tools, _ = cat.declare(tool.Set{r.script, r.builtins.Registry.Lookup(readName)}, offeredBytes)
	if !few {
		visible = tool.Set{r.builtins.Registry.Lookup(searchName)}
	}
	for _, t := range visible {
		setup.Known = append(setup.Known, cat.known(t))
	}
	r.c.synced = cat
	return r.commit(ctx, loop.Entry{Fact: setup})
}

// syncFunctions is syncTools for full code mode.
func (r *run) syncFunctions(ctx context.Context, cat *catalog) (changed bool, err error) {
	r.c.synced = cat
	if slices.ContainsFunc(r.state.Known(), func(k loop.Known) bool { return k.Name == searchName }) {
		return false, nil
	}
	offer := &loop.Offer{}
	var text string
	visible, few := r.few(ctx, cat)
	if visible = r.unknownOf(cat, visible); few {
		text = r.code.Describe(View{Tools: visible})
	} else {
		visible, text = tool.Set{r.builtins.Registry.Lookup(searchName)}, r.code.Prompt(View{}, true)
	}
	for _, t := range visible {
		offer.Added = append(offer.Added, cat.known(t))
	}
	for _, known := range r.state.Known() {
		if r.tools.Lookup(ctx, known.Name) == nil {
			offer.Removed = append(offer.Removed, known.Name)
		}
	}
	if offer.Removed != nil {
		text += "\nThese can no longer be called: " + strings.Join(offer.Removed, ", ") + "."
	}
	if text == "" {
		return false, nil
	}
	offer.Parts = []model.Part{model.Text(strings.TrimSpace(text))}
	return true, r.commit(ctx, loop.Entry{Fact: offer})
}

// declareScope adds the scope's functions and the script tool to a setup for plain
// tool calling. They are not the catalog's to keep, nor to track.
func (r *run) declareScope(ctx context.Context, setup *loop.Setup) {
	s, tools := r.session, r.scopeTools(ctx)
	clear(s.told)
	s.setup = setup
	if tools = s.untold(tools); r.script != nil {
		tools = append(tools, r.script)
	}
	declared, _ := new(catalog).declare(tools, budgetFor(tools, offeredBytes))
	setup.Tools = append(setup.Tools, declared...)
}

// news reports whether the model has yet to be told of something, which it then is.
func (s *session) news(key any) bool {
	told := s.told[key]
	s.told[key] = true
	return !told
}

func (s *session) untold(tools tool.Set) tool.Set {
	return slices.DeleteFunc(tools, func(t *tool.Tool) bool { return !s.news([3]string{t.Name, t.Description, t.Input.JSON()}) })
}

// tellScope tells the model of what is new in its scope, and of all of it after a compaction.
func (r *run) tellScope(ctx context.Context) error {
	s := r.session
	if s.setup != r.state.Setup() {
		clear(s.told)
		s.setup = r.state.Setup()
	}
	var entries []loop.Entry
	var texts []string
	if s.missedScripts(r.state.Log()) {
		texts = append(texts, goneNote)
	}
	note, view := &loop.Note{}, View{Tools: s.untold(r.scopeTools(ctx)), Visible: r.visibleTo(ctx)}
	for _, v := range s.values {
		switch {
		case !s.news(v):
		case r.callsTools(), r.code != nil && s.objects.In(string(v.JSON)) == nil:
			view.Values = append(view.Values, v)
		default:
			texts = append(texts, r.describeValue(ctx, v, note))
		}
	}
	if r.callsTools() {
		view.Classes = slices.DeleteFunc(slices.Clone(s.classes), func(c tool.Class) bool { return !s.news(c.Name) })
	} else if len(view.Tools) > 0 {
		offer := &loop.Offer{}
		if text := r.introduce(new(catalog), offer, view.Tools, offeredBytes); text != "" {
			offer.Parts = append(offer.Parts, model.Text(text))
		}
		offer.Added, view.Tools = nil, nil
		entries = append(entries, loop.Entry{Fact: offer})
	}
	if len(view.Tools)+len(view.Classes)+len(view.Values) > 0 {
		texts = append(texts, "[These are defined for your scripts.]\n"+r.code.Describe(view))
	}
	if note.Text = strings.Join(texts, "\n"); note.Text != "" {
		entries = slices.Insert(entries, 0, loop.Entry{Fact: note})
	}
	if entries == nil {
		return nil
	}
	err := r.commit(ctx, entries...)
	if err != nil {
		clear(s.told)
	}
	return err
}

// missedScripts reports whether the log has new scripts that ran somewhere else.
func (s *session) missedScripts(log []loop.Entry) (missed bool) {
	for _, e := range log[min(s.seen, len(log)):] {
		if result, ok := e.Fact.(*loop.Result); ok && (result.Script || result.Status == loop.Unknown) {
			missed = missed || s.interpreter != nil && !s.ran[result.Call]
		}
	}
	s.seen = len(log)
	clear(s.ran)
	return missed
}

// describeValue shows a value to a model that has no script to read it with.
func (r *run) describeValue(ctx context.Context, v *Value, note *loop.Note) string {
	shown := &loop.Result{Call: "scope-" + newID(), Text: string(v.JSON)}
	if r.bound(ctx, shown); shown.Artifact != "" {
		note.Artifacts = append(note.Artifacts, shown.Artifact)
	}
	text := v.Name + " = " + shown.Text
	if v.Description != "" {
		text += "\n" + v.Description
	}
	if r.session.members[v.Name] != nil {
		return text + "\nUse it through the tools whose names begin with " + v.Name + "_."
	}
	return text + r.describeClasses(ctx, string(v.JSON))
}

// describeClasses says how to use the objects in a text by tool calls, once for each class.
func (r *run) describeClasses(ctx context.Context, text string) string {
	const budget = 12 << 10
	s := r.session
	var b strings.Builder
	for _, handle := range s.objects.In(text) {
		object, _ := s.objects.Get(handle)
		if !s.news(object.Class.Name) {
			continue
		}
		fmt.Fprintf(&b, "\n[To use an object of the class %s, give %s a name such as %q. Its members:]", object.Class.Name, callName, handle+".MEMBER")
		for _, t := range object.Members() {
			if !r.tools.Visible(ctx, t) {
				continue
			}
			if b.WriteString("\n" + strings.TrimPrefix(t.Name, object.Class.Name+".")); b.Len()+sizeOf(t) < budget {
				fmt.Fprintf(&b, ": %s Arguments: %s", t.Description, t.Input.JSON())
			}
		}
	}
	return b.String()
}
