package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
)

// A Store keeps conversations and their artifacts. It is safe for concurrent use.
// Package store has one in memory and one in files, and storetest checks others.
//
// Under another owner's key a conversation does not exist. What does not exist
// gives [ErrNotFound].
type Store interface {
	// Append adds all the entries or none, durably, to a log that has exactly at
	// entries; zero creates it. For any other length it returns [ErrConflict], so
	// two writers can never fork a conversation.
	Append(ctx context.Context, key Key, at int, entries []loop.Entry) error
	// Load returns the entries from index from on.
	Load(ctx context.Context, key Key, from int) ([]loop.Entry, error)

	// PutArtifact keeps data with a conversation, for as long as that is kept.
	PutArtifact(ctx context.Context, key Key, name string, data []byte) error
	// Artifact returns what PutArtifact kept.
	Artifact(ctx context.Context, key Key, name string) ([]byte, error)

	// List returns an owner's conversations, the most recently updated first.
	List(ctx context.Context, owner string) ([]Summary, error)
	// Delete removes a conversation and its artifacts.
	Delete(ctx context.Context, key Key) error
	// Expire deletes the conversations of all owners that were last updated before
	// a time, and says how many there were.
	Expire(ctx context.Context, before time.Time) (int, error)
}

// A Key names a stored conversation.
type Key struct{ Owner, ID string }

// A Summary describes a stored conversation.
type Summary struct {
	ID string `json:"id"`
	// Title is the beginning of the first message.
	Title   string    `json:"title"`
	Updated time.Time `json:"updated"`
}

// Title returns the [Summary.Title] for a log's first entries.
func Title(entries []loop.Entry) string {
	for _, e := range entries {
		if turn, ok := e.Fact.(*loop.Turn); ok {
			return strings.Join(strings.Fields(head(model.User(turn.Input...).Text(), 80)), " ")
		}
	}
	return ""
}

var errNoStore = errors.New("agent: there is no store; use WithStore")

// Open returns a stored conversation of ctx's [Owner].
func (a *Agent) Open(ctx context.Context, id string) (*Conversation, error) {
	if a.store == nil {
		return nil, errNoStore
	}
	key := Key{Owner: Owner(ctx), ID: id}
	entries, err := a.store.Load(ctx, key, 0)
	if err != nil {
		return nil, fmt.Errorf("agent: conversation %q: %w", id, err)
	}
	return a.replay(ctx, entries)
}

// List returns the stored conversations of ctx's [Owner], the latest first.
func (a *Agent) List(ctx context.Context) ([]Summary, error) {
	if a.store == nil {
		return nil, errNoStore
	}
	return a.store.List(ctx, Owner(ctx))
}

// Delete removes a stored conversation of ctx's [Owner], with its artifacts.
func (a *Agent) Delete(ctx context.Context, id string) error {
	if a.store == nil {
		return errNoStore
	}
	return a.store.Delete(ctx, Key{Owner: Owner(ctx), ID: id})
}
