// Package store keeps an agent's conversations, in memory or in files.
//
//	files, err := store.NewFiles("conversations")
//	a, err := agent.New(m, agent.WithStore(files))
//
// Nothing expires by itself: call Expire as often as suits you.
package store

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
)

// Memory is an [agent.Store] that lasts as long as the process. The zero value is empty.
type Memory struct {
	mu     sync.Mutex
	owners map[string]map[string]*record
}

var _ agent.Store = (*Memory)(nil)

type record struct {
	entries   []loop.Entry
	artifacts map[string][]byte
	updated   time.Time
}

// Append implements [agent.Store].
func (m *Memory) Append(_ context.Context, key agent.Key, at int, entries []loop.Entry) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.owners[key.Owner][key.ID]
	switch {
	case r == nil && at > 0:
		return agent.ErrNotFound
	case r == nil:
		r = &record{artifacts: map[string][]byte{}}
		if m.owners == nil {
			m.owners = map[string]map[string]*record{}
		}
		if m.owners[key.Owner] == nil {
			m.owners[key.Owner] = map[string]*record{}
		}
		m.owners[key.Owner][key.ID] = r
	case len(r.entries) != at:
		return agent.ErrConflict
	}
	r.entries, r.updated = append(r.entries, entries...), time.Now()
	return nil
}

// with calls use with a conversation, under the lock.
func (m *Memory) with(key agent.Key, use func(*record) error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.owners[key.Owner][key.ID]
	if r == nil {
		return agent.ErrNotFound
	}
	return use(r)
}

// Load implements [agent.Store].
func (m *Memory) Load(_ context.Context, key agent.Key, from int) (entries []loop.Entry, err error) {
	err = m.with(key, func(r *record) error {
		entries = slices.Clone(r.entries[min(from, len(r.entries)):])
		return nil
	})
	return entries, err
}

// PutArtifact implements [agent.Store].
func (m *Memory) PutArtifact(_ context.Context, key agent.Key, name string, data []byte) error {
	return m.with(key, func(r *record) error {
		r.artifacts[name] = slices.Clone(data)
		return nil
	})
}

// Artifact implements [agent.Store].
func (m *Memory) Artifact(_ context.Context, key agent.Key, name string) (data []byte, err error) {
	err = m.with(key, func(r *record) error {
		kept, ok := r.artifacts[name]
		if !ok {
			return agent.ErrNotFound
		}
		data = slices.Clone(kept)
		return nil
	})
	return data, err
}

// List implements [agent.Store].
func (m *Memory) List(_ context.Context, owner string) ([]agent.Summary, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var list []agent.Summary
	for id, r := range m.owners[owner] {
		list = append(list, agent.Summary{ID: id, Title: agent.Title(r.entries), Updated: r.updated})
	}
	slices.SortFunc(list, latestFirst)
	return list, nil
}

func latestFirst(a, b agent.Summary) int {
	return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(a.ID, b.ID))
}

// Delete implements [agent.Store].
func (m *Memory) Delete(_ context.Context, key agent.Key) error {
	return m.with(key, func(*record) error {
		m.remove(key)
		return nil
	})
}

func (m *Memory) remove(key agent.Key) {
	if delete(m.owners[key.Owner], key.ID); len(m.owners[key.Owner]) == 0 {
		delete(m.owners, key.Owner)
	}
}

// Expire implements [agent.Store].
func (m *Memory) Expire(_ context.Context, before time.Time) (n int, _ error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for owner, records := range m.owners {
		for id, r := range records {
			if r.updated.Before(before) {
				m.remove(agent.Key{Owner: owner, ID: id})
				n++
			}
		}
	}
	return n, nil
}
