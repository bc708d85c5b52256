package serve

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/selector"
	"github.com/agentica-go/agentica/runtime/serve/internal/markdown"
	"github.com/agentica-go/agentica/runtime/tool"
)

const maxListed = 200

// A toolIndex is the search index of the registry as it last was.
type toolIndex struct {
	mu    sync.Mutex
	tools tool.Set
	index selector.Index
}

func (x *toolIndex) of(ctx context.Context, tools tool.Set) (selector.Index, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.index != nil && slices.Equal(x.tools, tools) {
		return x.index, nil
	}
	entries := make([]selector.Tool, len(tools))
	for i, t := range tools {
		entries[i] = selector.Tool{Name: t.Name, Description: t.Description, Tags: t.Tags, Schema: t.Input.JSON()}
	}
	index, err := selector.Lexical().Index(context.WithoutCancel(ctx), entries)
	x.tools, x.index = tools, index
	return index, err
}

type toolSummary struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	Set     string `json:"set,omitempty"`
	Effect  string `json:"effect"`
}

func summarise(t *tool.Tool) toolSummary {
	line, _, _ := strings.Cut(strings.TrimSpace(t.Description), "\n")
	return toolSummary{Name: t.Name, Summary: line, Set: t.Set, Effect: cmp.Or(string(t.Effect), "writes")}
}

func (h *Handler) searchTools(w http.ResponseWriter, r *http.Request) error {
	ctx, d, err := h.agent.Dispatcher(r.Context())
	if err != nil {
		return err
	}
	visible := d.Tools(ctx)
	found := visible
	if query := strings.TrimSpace(r.URL.Query().Get("q")); query != "" {
		if found, err = h.search(ctx, d.Registry, visible, query); err != nil {
			return err
		}
	}
	list := []toolSummary{}
	for _, t := range found[:min(len(found), maxListed)] {
		list = append(list, summarise(t))
	}
	return writeJSON(w, map[string]any{"tools": list, "total": len(visible)})
}

// search ranks tools as the agent's default selector does. After them come those
// whose names contain the query, which finds a word that is half typed.
func (h *Handler) search(ctx context.Context, registry *tool.Registry, visible tool.Set, query string) (found tool.Set, err error) {
	index, err := h.index.of(ctx, registry.Tools())
	if err != nil {
		return nil, err
	}
	left := make(map[string]*tool.Tool, len(visible))
	for _, t := range visible {
		left[t.Name] = t
	}
	ranked, err := index.Search(ctx, selector.Query{Text: query, Limit: 30, Allow: func(name string) bool { return left[name] != nil }})
	for _, name := range ranked.Names {
		found = append(found, left[name])
		delete(left, name)
	}
	query = strings.ToLower(query)
	for _, t := range visible {
		if left[t.Name] != nil && strings.Contains(strings.ToLower(t.Name), query) {
			found = append(found, t)
		}
	}
	return found, err
}

func (h *Handler) describeTool(w http.ResponseWriter, r *http.Request) error {
	ctx, d, err := h.agent.Dispatcher(r.Context())
	if err != nil {
		return err
	}
	t := d.Registry.Lookup(r.PathValue("name"))
	if t == nil || !d.Visible(ctx, t) {
		return agent.ErrNotFound
	}
	out := struct {
		toolSummary
		Description string          `json:"description"`
		Blocks      []markdown.Node `json:"blocks,omitempty"`
		Input       string          `json:"input"`
		Output      string          `json:"output,omitempty"`
	}{toolSummary: summarise(t), Description: t.Description, Input: t.Input.JSON()}
	if t.Output != nil {
		out.Output = t.Output.JSON()
	}
	if r.URL.Query().Has("markdown") {
		out.Blocks = markdown.Parse([]byte(t.Description))
	}
	return writeJSON(w, out)
}

// tryTool runs one call for the user. If it needs approval the agent's approver is
// asked first; where a turn would pause, the call comes back without a result.
func (h *Handler) tryTool(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Args    string
		Approve bool
	}
	if err := readJSON(w, r, &body); err != nil {
		return err
	}
	ctx, d, err := h.agent.Dispatcher(r.Context())
	if err != nil {
		return err
	}
	out := call{ID: rand.Text(), Tool: r.PathValue("name"), Args: cmp.Or(body.Args, "{}")}
	prepared, failure := d.Prepare(ctx, tool.Request{ID: out.ID, Name: out.Tool, Arguments: out.Args})
	if failure == nil && prepared.NeedsApproval() {
		out.Args, out.Approval = prepared.Arguments(), true
		answer, err := tool.Decision{}, agent.ErrPaused
		if d.Approver != nil {
			answer, err = d.Approver(ctx, prepared)
		}
		switch paused := errors.Is(err, agent.ErrPaused); {
		case paused && !body.Approve:
			return writeJSON(w, out)
		case paused:
			answer = tool.Decision{Allow: true, By: h.decider(r)}
		case err != nil:
			return err
		}
		out.Decision = &decision{Allow: answer.Allow, By: answer.By, Reason: answer.Reason}
		prepared, failure = d.Decide(ctx, prepared, answer)
	}
	start, ran := time.Now(), tool.Result{Failure: failure}
	if failure == nil {
		out.Args = prepared.Arguments()
		ran = d.Run(ctx, prepared, prepared.Approve())
	}
	if ran.Failure != nil && ran.Failure.Kind == tool.Unknown {
		return agent.ErrNotFound
	}
	out.Result = resultOf(ran, time.Since(start))
	return writeJSON(w, out)
}

func resultOf(ran tool.Result, elapsed time.Duration) *result {
	out := &result{Status: loop.OK, Text: ran.Text(), Millis: elapsed.Milliseconds()}
	for _, m := range ran.Media {
		out.Files = append(out.Files, file{Type: m.Type, Size: len(m.Data), Data: m.Data})
	}
	switch {
	case ran.Failure == nil:
	case ran.Failure.Kind == tool.Invalid:
		out.Status = loop.Invalid
	case ran.Failure.Kind == tool.Denied:
		out.Status = loop.Denied
	default:
		out.Status = loop.Failed
	}
	return out
}
