package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/agentica-go/agentica/runtime/agent/loop"
)

// saved is a conversation as JSON. The header in Entries has the version too, for stores.
type saved struct {
	Version   int               `json:"version"`
	Entries   []loop.Entry      `json:"entries"`
	Artifacts map[string]string `json:"artifacts,omitempty"`
}

// Save returns the conversation and its artifacts as versioned JSON, for [Agent.Restore].
func (c *Conversation) Save(ctx context.Context) ([]byte, error) {
	if err := c.admit(ctx); err != nil {
		return nil, err
	}
	doc := saved{Version: loop.Version, Entries: c.Log(), Artifacts: map[string]string{}}
	if len(doc.Entries) == 0 {
		doc.Entries = []loop.Entry{{Fact: &c.header}}
	}
	for _, e := range doc.Entries {
		for _, name := range artifactsOf(e) {
			text, err := c.Artifact(ctx, name)
			if err != nil {
				return nil, err
			}
			doc.Artifacts[name] = text
		}
	}
	return json.Marshal(doc)
}

func artifactsOf(e loop.Entry) (names []string) {
	switch f := e.Fact.(type) {
	case *loop.Note:
		return f.Artifacts
	case *loop.Result:
		if f.Artifact != "" {
			names = append(names, f.Artifact)
		}
		for _, file := range f.Files {
			names = append(names, file.Artifact)
		}
	}
	return names
}

// Restore returns a conversation of ctx's [Owner] that [Conversation.Save] wrote.
// The data says what was approved, so it must come from storage that you trust.
//
// If the agent has a store, the conversation is put there; if it is there already,
// the stored one wins. Only a shared store can stop two processes from resuming
// two copies.
func (a *Agent) Restore(ctx context.Context, data []byte) (*Conversation, error) {
	var doc saved
	err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &doc)
	switch {
	case doc.Version > loop.Version:
		return nil, fmt.Errorf("agent: the conversation has format %d, and this release reads format %d", doc.Version, loop.Version)
	case err != nil:
		return nil, fmt.Errorf("agent: not a saved conversation: %w", err)
	}
	c, err := a.replay(ctx, doc.Entries)
	if err != nil {
		return nil, err
	}
	if a.store != nil {
		err := a.store.Append(ctx, c.key, 0, doc.Entries)
		if errors.Is(err, ErrConflict) {
			return a.Open(ctx, c.key.ID)
		}
		if err != nil {
			return nil, fmt.Errorf("agent: store: %w", err)
		}
	}
	for name, text := range doc.Artifacts {
		if err := c.putArtifact(ctx, name, text); err != nil {
			return nil, fmt.Errorf("agent: store: %w", err)
		}
	}
	return c, nil
}

func (a *Agent) replay(ctx context.Context, entries []loop.Entry) (*Conversation, error) {
	c := &Conversation{agent: a}
	if err := c.state.Append(entries...); err != nil {
		return nil, fmt.Errorf("agent: cannot read the conversation: %w", err)
	}
	header := c.state.Header()
	if header == nil || header.ID == "" {
		return nil, errors.New("agent: not a saved conversation: it has no header with an id")
	}
	c.header, c.key = *header, Key{Owner: header.Owner, ID: header.ID}
	if err := c.admit(ctx); err != nil {
		return nil, err
	}
	return c, nil
}

// recentIDs remembers the calls that were lately decided after a pause. It
// stands in for a store, so that one process does not resume two copies of a call.
type recentIDs struct {
	mu         sync.Mutex
	now, older map[string]bool
}

// claim reports whether id is new.
func (r *recentIDs) claim(id string) bool {
	const generation = 1 << 15
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.now[id] || r.older[id] {
		return false
	}
	if r.now == nil || len(r.now) == generation {
		r.now, r.older = map[string]bool{}, r.now
	}
	r.now[id] = true
	return true
}
