package provider

import (
	"fmt"
	"sync"

	"github.com/agentica-go/agentica/runtime/dialect"
	"github.com/agentica-go/agentica/runtime/model"
)

// A Tool is a declaration in the vendor's dialect.
type Tool struct {
	Name        string
	Description string
	Schema      *dialect.Schema
	// Late reports that the vendor learns of the tool from [Turn.Added].
	Late bool
}

// schemaCache keeps lowered schemas by their full text.
type schemaCache struct {
	mu      sync.RWMutex
	lowered map[string]*dialect.Schema
	bytes   int
}

// maxCacheBytes bounds the cache of an application that makes up schemas as it goes.
const maxCacheBytes = 64 << 20

func (c *schemaCache) lower(target dialect.Target, text string) (*dialect.Schema, error) {
	c.mu.RLock()
	schema := c.lowered[text]
	c.mu.RUnlock()
	if schema != nil {
		return schema, nil
	}

	schema, err := target.Lower(text)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lowered == nil || c.bytes > maxCacheBytes {
		c.lowered, c.bytes = map[string]*dialect.Schema{}, 0
	}
	c.lowered[text] = schema
	c.bytes += len(text) + len(schema.JSON)
	return schema, nil
}

// declare adds a tool to the prompt.
func (p *Prompt) declare(b *Base, t model.Tool, late bool) error {
	if _, taken := p.schemas[t.Name]; taken {
		return p.fail(model.ErrInvalidRequest, fmt.Sprintf("two tools are named %q", t.Name))
	}
	schema, err := b.schemas.lower(b.Target, t.Schema)
	if err != nil {
		return p.fail(model.ErrInvalidRequest, fmt.Sprintf("tool %q: %v", t.Name, err))
	}
	p.schemas[t.Name] = schema
	p.Tools = append(p.Tools, Tool{Name: p.names.Add(t.Name), Description: schema.Describe(t.Description), Schema: schema, Late: late})
	return nil
}

// Declares reports whether the model knows a tool by this name.
func (p *Prompt) Declares(name string) bool { return p.schemas[p.names.Restore(name)] != nil }
