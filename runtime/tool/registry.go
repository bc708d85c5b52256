package tool

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
)

// A Registry holds the tools that can be called today. It is safe to change
// while in use, and the zero value is empty.
type Registry struct {
	mu      sync.Mutex // orders changes; readers take none
	current atomic.Pointer[snapshot]
}

type snapshot struct {
	tools  Set
	byName map[string]*Tool
}

// NewRegistry returns a registry of the sets. Two tools with one name are an error.
func NewRegistry(sets ...Set) (*Registry, error) {
	r := &Registry{}
	return r, r.Add(slices.Concat(sets...)...)
}

// Tools returns the tools in the order added. The caller must not change the
// slice, which stays the same one until the registry changes.
func (r *Registry) Tools() Set {
	if s := r.snapshot(); s != nil {
		return s.tools
	}
	return nil
}

// Lookup returns the tool of that name, or nil.
func (r *Registry) Lookup(name string) *Tool {
	if s := r.snapshot(); s != nil {
		return s.byName[name]
	}
	return nil
}

func (r *Registry) snapshot() *snapshot {
	if r == nil {
		return nil
	}
	return r.current.Load()
}

// Add adds all the tools or, if a name is taken, none.
func (r *Registry) Add(tools ...*Tool) error { return r.Replace(nil, tools) }

// Remove takes out the tools of those names.
func (r *Registry) Remove(names ...string) {
	_ = r.Replace(names, nil) // only adding can fail
}

// Replace removes and adds in one step, or does neither if a name is taken.
func (r *Registry) Replace(remove []string, add Set) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	tools := slices.DeleteFunc(slices.Clone(r.Tools()), func(t *Tool) bool { return slices.Contains(remove, t.Name) })
	next := &snapshot{tools: slices.Clip(append(tools, add...)), byName: make(map[string]*Tool, len(tools)+len(add))}
	for _, t := range next.tools {
		if t == nil || t.bind == nil || t.Name == "" {
			return errors.New("tool: a tool must have a name and come from New or Raw")
		}
		if next.byName[t.Name] != nil {
			return fmt.Errorf("tool: two tools are named %q; give one set a prefix with Set.Prefixed", t.Name)
		}
		next.byName[t.Name] = t
	}
	r.current.Store(next)
	return nil
}
