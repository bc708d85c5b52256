package agent

import (
	"context"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/agentica-go/agentica/runtime/agent/internal/shorten"
	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/selector"
	"github.com/agentica-go/agentica/runtime/tool"
)

// A catalog is one state of the registry, with what conversations share of it.
// Each part is worked out when first needed.
type catalog struct {
	tools tool.Set
	// everything is the setup that offers all the tools.
	everything atomic.Pointer[loop.Setup]
	shortened  sync.Map // from shortKey to model.Tool
	digests    sync.Map // from *tool.Tool to string

	indexing chan struct{} // a lock that can be given up on
	index    selector.Index
}

type shortKey struct {
	tool *tool.Tool
	size int
}

func (a *Agent) currentCatalog() (*catalog, error) {
	tools, old := a.dispatcher.Registry.Tools(), a.catalog.Load()
	if old != nil && len(tools) == len(old.tools) && (len(tools) == 0 || &tools[0] == &old.tools[0]) {
		return old, nil
	}
	for _, t := range tools {
		if isBuiltin(t.Name) {
			return nil, fmt.Errorf("the agent has a tool of its own named %q; give yours a prefix with Set.Prefixed", t.Name)
		}
	}
	cat := &catalog{tools: tools, indexing: make(chan struct{}, 1)}
	if !a.catalog.CompareAndSwap(old, cat) {
		return a.currentCatalog()
	}
	return cat, nil
}

func (c *catalog) indexBy(ctx context.Context, s selector.Selector) (selector.Index, error) {
	select {
	case c.indexing <- struct{}{}:
		defer func() { <-c.indexing }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if c.index != nil {
		return c.index, nil
	}
	tools := make([]selector.Tool, len(c.tools))
	for i, t := range c.tools {
		tools[i] = selector.Tool{Name: t.Name, Description: t.Description, Tags: t.Tags, Schema: t.Input.JSON()}
	}
	index, err := s.Index(ctx, tools)
	if err == nil {
		c.index = index
	}
	return index, err
}

func (c *catalog) known(t *tool.Tool) loop.Known {
	digest, ok := c.digests.Load(t)
	if !ok {
		h := fnv.New64a()
		fmt.Fprint(h, t.Description, "\x00", t.Input.JSON())
		digest, _ = c.digests.LoadOrStore(t, strconv.FormatUint(h.Sum64(), 36))
	}
	return loop.Known{Name: t.Name, Digest: digest.(string)}
}

func sizeOf(t *tool.Tool) int { return len(t.Name) + len(t.Description) + len(t.Input.JSON()) }

// declare returns tools as the model is to see them, in about budget bytes. The
// largest are shortened first, to one of a few sizes so that the work can be kept.
func (c *catalog) declare(tools tool.Set, budget int) (declared []model.Tool, shortened bool) {
	size := budget
	for _, step := range [...]int{32_000, 16_000, 8000, 4000, 2800, 2000, 1600, 1300, 1100} {
		total := 0
		for _, t := range tools {
			total += min(sizeOf(t), step)
		}
		if size = step; total <= budget {
			break
		}
	}
	for rank, t := range tools {
		size := size
		if rank < 3 { // the likeliest to be called, so worth the room for every argument's type
			size = max(size, 2800)
		}
		if isBuiltin(t.Name) || sizeOf(t) <= size {
			declared = append(declared, model.Tool{Name: t.Name, Description: t.Description, Schema: t.Input.JSON()})
		} else {
			declared, shortened = append(declared, c.shorten(t, size)), true
		}
	}
	return declared, shortened
}

func (c *catalog) shorten(t *tool.Tool, size int) model.Tool {
	const mark = " (Shortened; see " + describeName + ".)"
	key := shortKey{t, size}
	if short, ok := c.shortened.Load(key); ok {
		return short.(model.Tool)
	}
	short := model.Tool{Name: t.Name, Schema: t.Input.JSON()}
	room := size - len(t.Name) - len(mark)
	short.Description = shorten.Text(t.Description, max(room/4, room-len(short.Schema)))
	if room -= len(short.Description); len(short.Schema) > room {
		tree, _ := t.Input.Tree()
		short.Schema = shorten.Schema(tree, room)
	}
	short.Description += mark
	c.shortened.Store(key, short)
	return short
}

func meetsAll(t *tool.Tool, restrictions []Restriction) bool {
	among := func(allowed []string, values ...string) bool {
		return len(allowed) == 0 || slices.ContainsFunc(values, func(v string) bool { return slices.Contains(allowed, v) })
	}
	for _, only := range restrictions {
		if only.ReadOnly && t.Effect != tool.ReadOnly || !among(only.Names, t.Name) || !among(only.Sets, t.Set) || !among(only.Tags, t.Tags...) {
			return false
		}
	}
	return true
}
