package codemode

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"mime"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/selector"
	"github.com/agentica-go/agentica/runtime/tool"
)

// Dispatcher returns two tools that stand for all of d's, for an MCP server or a
// loop of your own: search_tools finds functions, and the Mode's tool runs a script.
//
// A script's calls go through d with the caller's context. One that needs approval
// asks d's Approver, and without one ends the script. Each script has a fresh
// interpreter, since nothing says which caller is which.
func (m *Mode) Dispatcher(d *tool.Dispatcher) *tool.Dispatcher {
	f := &front{mode: m, tools: d}
	registry, err := tool.NewRegistry(tool.Set{
		tool.New(tool.Info{
			Name: "search_tools", Effect: tool.ReadOnly,
			Description: "Finds the Python functions that scripts for " + m.config.Name + " can call. Give the action and its object, in a few words.",
		}, tool.Wrap("query", tool.String), f.search),
		tool.New(tool.Info{
			Name:        m.config.Name,
			Description: m.config.Description + " Find its functions with search_tools. Nothing is kept from one script to the next.\n" + rules,
		}, tool.Wrap("code", tool.String), f.run),
	})
	if err != nil {
		panic("codemode: Config.Name cannot be search_tools")
	}
	limits := d.Limits
	limits.Time = -1 // the sandbox has a clock, which stops for an approver
	return &tool.Dispatcher{Registry: registry, Exact: d.Exact, Limits: limits, Logger: d.Logger}
}

// A front runs scripts over a dispatcher, with no agent.
type front struct {
	mode  *Mode
	tools *tool.Dispatcher

	mu      sync.Mutex
	indexed tool.Set
	index   selector.Index
}

func (f *front) script(ctx context.Context, code string) (agent.Script, *directHost) {
	host := &directHost{front: f, id: tool.CallID(ctx)}
	view := agent.View{Tools: f.tools.Tools(ctx), Visible: func(t *tool.Tool) bool { return f.tools.Visible(ctx, t) }}
	return agent.Script{Code: code, View: view, Host: host}, host
}

func (f *front) search(ctx context.Context, query *string) (any, error) {
	script, _ := f.script(ctx, "")
	return newExecution(script, true).search(ctx, *query)
}

func (f *front) run(ctx context.Context, code *string) (any, error) {
	objects := new(tool.Objects)
	defer objects.Close()
	in := f.mode.Interpreter()
	defer in.Close()
	script, host := f.script(ctx, *code)
	outcome, err := in.Run(tool.WithObjects(ctx, objects), script)
	if err != nil {
		return nil, tool.Internal(err)
	}
	host.gate.Lock() // calls that were cut off have returned
	defer host.gate.Unlock()
	if end := host.end.Load(); end != nil {
		outcome.Text, outcome.Failed = strings.TrimSpace(outcome.Text+"\n"+end.text), end.failed
	}
	if outcome.Failed {
		// The cause comes last, so it is the beginning that is cut.
		const room = 6 << 10
		text := strings.ToValidUTF8(outcome.Text[max(0, len(outcome.Text)-room):], "")
		if len(host.changed) > 0 {
			text += fmt.Sprintf("\nBefore that, it made %d calls that may have changed something: %.1000s", len(host.changed), strings.Join(host.changed, ", "))
		}
		return nil, tool.Public(errors.New(text))
	}
	output := tool.Output{Value: outcome.Text}
	for _, name := range slices.Sorted(maps.Keys(outcome.Files)) {
		kind, _, _ := strings.Cut(mime.TypeByExtension(path.Ext(name)), ";")
		if kind == "" {
			kind = "application/octet-stream"
		}
		output.Media = append(output.Media, tool.Media{Type: kind, Data: outcome.Files[name]})
	}
	return output, nil
}

func (f *front) currentIndex(ctx context.Context) (selector.Index, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if all := f.tools.Registry.Tools(); f.index == nil || !slices.Equal(all, f.indexed) {
		tools := make([]selector.Tool, len(all))
		for i, t := range all {
			tools[i] = selector.Tool{Name: t.Name, Description: t.Description, Tags: t.Tags, Schema: t.Input.JSON()}
		}
		index, err := selector.Lexical().Index(ctx, tools)
		if err != nil {
			return nil, err
		}
		f.index, f.indexed = index, all
	}
	return f.index, nil
}

// A directHost is the [agent.ScriptHost] of one script of a front.
type directHost struct {
	*front
	id    string
	calls atomic.Int64
	end   atomic.Pointer[end]

	gate    sync.RWMutex // a call that may change something runs alone
	changed []string
}

// An end is why the host ended a script.
type end struct {
	text   string
	failed bool
}

func (e *end) Error() string { return e.text }

func (h *directHost) stop(text string, failed bool) error {
	h.end.CompareAndSwap(nil, &end{text, failed})
	return h.end.Load()
}

func (h *directHost) Lookup(ctx context.Context, name string) *tool.Tool {
	return h.tools.Lookup(ctx, name)
}

func (h *directHost) Search(ctx context.Context, query string) (found tool.Set, _ error) {
	const limit = 6
	if all := h.tools.Tools(ctx); len(all) <= limit {
		return all, nil
	}
	index, err := h.currentIndex(ctx)
	if err != nil {
		return nil, err
	}
	result, err := index.Search(ctx, selector.Query{Text: query, Limit: limit, Allow: func(name string) bool { return h.Lookup(ctx, name) != nil }})
	for _, name := range result.Names {
		found = append(found, h.Lookup(ctx, name))
	}
	return found, err
}

func (h *directHost) Call(ctx context.Context, name, arguments string, stopClock func() func()) (tool.Result, error) {
	t := h.Lookup(ctx, name)
	writes := t != nil && t.Effect != tool.ReadOnly
	gate := h.gate.RLocker()
	if writes {
		gate = &h.gate
	}
	gate.Lock()
	defer gate.Unlock()
	if end := h.end.Load(); end != nil {
		return tool.Result{}, end
	}
	d := *h.tools
	if d.Approver != nil {
		d.Approver = func(ctx context.Context, call *tool.Call) (tool.Decision, error) {
			defer stopClock()()
			return h.tools.Approver(ctx, call)
		}
	}
	request := tool.Request{Name: name, Arguments: arguments}
	if h.id != "" {
		request.ID = fmt.Sprintf("%s.%d", h.id, h.calls.Add(1))
	}
	result := d.Dispatch(ctx, request)
	switch f := result.Failure; {
	case f != nil && (f.Kind == tool.Unapproved || f.Kind == tool.Aborted):
		return result, h.stop(f.Text, true)
	case writes && (f == nil || f.Kind != tool.Invalid && f.Kind != tool.Denied):
		h.changed = append(h.changed, t.Name)
	}
	return result, nil
}

func (h *directHost) Answer(_ context.Context, value string) error { return h.stop(value, false) }

func (h *directHost) GiveUp(_ context.Context, reason string) error {
	return h.stop("The script gave up: "+ir.JSON(reason), true)
}
