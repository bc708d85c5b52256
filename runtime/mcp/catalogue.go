package mcp

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/tool"
)

// pageBytes is large because many clients read only the first page, and below
// the longest line that the official ones accept.
const pageBytes = 8 << 20

// A catalogue is one state of the registry, in the protocol's terms.
type catalogue struct {
	tools   tool.Set
	entries map[string]*entry
}

// An entry works out each form of a tool when it is first wanted.
type entry struct {
	output func() output
	input  func() json.RawMessage
}

// same relies on a registry handing out one slice until it changes.
func same(a, b tool.Set) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

func (s *Server) currentCatalogue() *catalogue {
	tools := s.dispatcher.Registry.Tools()
	if c := s.catalogue.Load(); c != nil && same(c.tools, tools) {
		return c
	}
	c := &catalogue{tools, make(map[string]*entry, len(tools))}
	for _, t := range tools {
		c.entries[t.Name] = &entry{
			output: sync.OnceValue(func() output { return outputOf(t) }),
			input:  sync.OnceValue(func() json.RawMessage { return inputOf(t) }),
		}
	}
	s.catalogue.Store(c)
	return c
}

// inputOf says "type": "object" at the top, without which clients refuse the
// whole list. A sound schema that stands alone is otherwise kept as written.
func inputOf(t *tool.Tool) json.RawMessage {
	tree, flaws := t.Input.Tree()
	written, _ := ir.ParseJSON([]byte(t.Input.Source))
	root, ok := written.(ir.Object)
	if !ok || flaws != nil || t.Input.Shared != nil || tree.Ref != nil {
		root = slices.Clone(tree.Value())
	}
	rest := slices.DeleteFunc(root, func(m ir.Member) bool { return m.Key == "type" })
	return ir.AppendJSON(nil, append(ir.Object{{Key: "type", Value: "object"}}, rest...))
}

// list returns a page of the tools that the caller may see. A cursor is the name of its page's first tool.
func (s *Server) list(ctx context.Context, params *sdk.ListToolsParams) (sdk.Result, error) {
	c := s.currentCatalogue()
	tools := slices.DeleteFunc(slices.Clone(c.tools), func(t *tool.Tool) bool { return !s.dispatcher.Visible(ctx, t) })
	if params != nil && params.Cursor != "" {
		i := slices.IndexFunc(tools, func(t *tool.Tool) bool { return t.Name == params.Cursor })
		if i < 0 {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "the cursor is not valid; list the tools from the start"}
		}
		tools = tools[i:]
	}
	page := &sdk.ListToolsResult{Tools: []*sdk.Tool{}, Cacheable: sdk.Cacheable{CacheScope: "private"}}
	size := 0
	for _, t := range tools {
		input, output := c.entries[t.Name].input(), c.entries[t.Name].output().schema
		if size += len(t.Description) + len(input) + len(output); size > pageBytes && len(page.Tools) > 0 {
			page.NextCursor = t.Name
			break
		}
		listed := &sdk.Tool{Name: t.Name, Description: t.Description, InputSchema: input, Annotations: &sdk.ToolAnnotations{
			ReadOnlyHint:    t.Effect == tool.ReadOnly,
			DestructiveHint: new(t.Effect == tool.Destructive),
			IdempotentHint:  t.Idempotent || t.Effect == tool.ReadOnly,
		}}
		if output != nil {
			listed.OutputSchema = output
		}
		page.Tools = append(page.Tools, listed)
	}
	return page, nil
}

// watch tells clients of changes to the registry, for as long as any is connected.
func (s *Server) watch() {
	const interval = 250 * time.Millisecond
	if s.watching.Swap(true) {
		return
	}
	known := s.dispatcher.Registry.Tools()
	var check func()
	check = func() {
		if now := s.dispatcher.Registry.Tools(); !same(known, now) {
			known = now
			s.announce()
		}
		// Clearing the flag first lets a client that connects just now start the next watch.
		if s.watching.Store(false); s.sessionCount() > 0 && !s.watching.Swap(true) {
			time.AfterFunc(interval, check)
		}
	}
	time.AfterFunc(interval, check)
}

func (s *Server) sessionCount() (n int) {
	for range s.sdk.Sessions() {
		n++
	}
	return n
}
