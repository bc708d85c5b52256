// Package postgres keeps an agent's conversations and artifacts in PostgreSQL, where
// any number of processes can share them.
//
//	db, err := postgres.Open(ctx, os.Getenv("DATABASE_URL"))
//	defer db.Close()
//	a, err := agent.New(m, agent.WithStore(db))
package postgres

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
)

// A Store is an [agent.Store] in the first schema of a pool's search path. What
// Append has acknowledged is as durable as the server's commits are.
type Store struct {
	pool  *pgxpool.Pool
	owned bool
}

var _ agent.Store = (*Store)(nil)

// New returns a store that uses pool, which the caller closes. The tables must
// exist: see [Store.Migrate].
func New(pool *pgxpool.Pool) *Store { return &Store{pool: pool} }

// Open connects to the database that a URL or a libpq connection string names, and migrates it.
func Open(ctx context.Context, url string) (*Store, error) {
	pool, err := pgxpool.New(ctx, url)
	if err != nil {
		return nil, wrap(err)
	}
	s := &Store{pool: pool, owned: true}
	if err := s.Migrate(ctx); err != nil {
		pool.Close()
		return nil, err
	}
	return s, nil
}

// Close closes the pool, if [Open] made it.
func (s *Store) Close() {
	if s.owned {
		s.pool.Close()
	}
}

func wrap(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, pgx.ErrNoRows):
		return agent.ErrNotFound
	}
	return fmt.Errorf("postgres: %w", err)
}

// An append is one statement: it claims the next positions in the conversation's
// row, and fills them. Of two writers, the second waits for that row and then finds
// its length changed.
const (
	create = `
		WITH claimed AS (
			INSERT INTO agentica_conversations (owner, id, title, length)
			VALUES ($1, $2, $3, cardinality($5::bytea[]))
			ON CONFLICT DO NOTHING RETURNING key)` + fill
	extend = `
		WITH claimed AS (
			UPDATE agentica_conversations
			SET title = coalesce(nullif(title, ''), $3), length = length + cardinality($5::bytea[]), updated = clock_timestamp()
			WHERE owner = $1 AND id = $2 AND length = $4::integer RETURNING key)` + fill
	fill = `, filled AS (
			INSERT INTO agentica_entries (conversation, position, entry)
			SELECT key, $4::integer + n - 1, entry FROM claimed, unnest($5::bytea[]) WITH ORDINALITY AS batch (entry, n))
		SELECT EXISTS (SELECT FROM claimed), EXISTS (SELECT FROM agentica_conversations WHERE owner = $1 AND id = $2)`
)

// Append implements [agent.Store].
func (s *Store) Append(ctx context.Context, key agent.Key, at int, entries []loop.Entry) (err error) {
	batch := make([][]byte, len(entries))
	for i := range entries {
		if batch[i], err = json.Marshal(entries[i]); err != nil {
			return wrap(err)
		}
	}
	sql := extend
	if at == 0 {
		sql = create
	}
	var claimed, exists bool
	err = s.pool.QueryRow(ctx, sql, []byte(key.Owner), []byte(key.ID), []byte(agent.Title(entries)), at, batch).Scan(&claimed, &exists)
	switch {
	case err != nil || claimed:
		return wrap(err)
	case exists || at == 0:
		return agent.ErrConflict
	}
	return agent.ErrNotFound
}

// Load implements [agent.Store].
func (s *Store) Load(ctx context.Context, key agent.Key, from int) (entries []loop.Entry, err error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT entry FROM agentica_conversations LEFT JOIN agentica_entries ON conversation = key AND position >= $3
		WHERE owner = $1 AND id = $2 ORDER BY position`, []byte(key.Owner), []byte(key.ID), from)
	var data []byte
	tag, err := pgx.ForEachRow(rows, []any{&data}, func() error {
		if data == nil { // the conversation exists, with nothing new
			return nil
		}
		var e loop.Entry
		if err := json.Unmarshal(data, &e); err != nil {
			return fmt.Errorf("entry %d: %w", from+len(entries), err)
		}
		entries = append(entries, e)
		return nil
	})
	switch {
	case err != nil:
		return nil, wrap(err)
	case tag.RowsAffected() == 0:
		return nil, agent.ErrNotFound
	}
	return entries, nil
}

// PutArtifact implements [agent.Store].
func (s *Store) PutArtifact(ctx context.Context, key agent.Key, name string, data []byte) error {
	return s.change(ctx, `
		INSERT INTO agentica_artifacts (conversation, name, data)
		SELECT key, $3, coalesce($4::bytea, '') FROM agentica_conversations WHERE owner = $1 AND id = $2 FOR KEY SHARE
		ON CONFLICT (conversation, name) DO UPDATE SET data = excluded.data`, []byte(key.Owner), []byte(key.ID), []byte(name), data)
}

// change runs a statement that affects a row if the conversation exists.
func (s *Store) change(ctx context.Context, sql string, args ...any) error {
	tag, err := s.pool.Exec(ctx, sql, args...)
	if err == nil && tag.RowsAffected() == 0 {
		return agent.ErrNotFound
	}
	return wrap(err)
}

// Artifact implements [agent.Store].
func (s *Store) Artifact(ctx context.Context, key agent.Key, name string) (data []byte, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT data FROM agentica_conversations JOIN agentica_artifacts ON conversation = key
		WHERE owner = $1 AND id = $2 AND name = $3`, []byte(key.Owner), []byte(key.ID), []byte(name)).Scan(&data)
	return data, wrap(err)
}

// List implements [agent.Store].
func (s *Store) List(ctx context.Context, owner string) ([]agent.Summary, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT id, title, updated FROM agentica_conversations WHERE owner = $1 ORDER BY updated DESC, id`, []byte(owner))
	list, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (summary agent.Summary, err error) {
		var id, title []byte
		err = row.Scan(&id, &title, &summary.Updated)
		summary.ID, summary.Title = string(id), string(title)
		return summary, err
	})
	return list, wrap(err)
}

// Delete implements [agent.Store].
func (s *Store) Delete(ctx context.Context, key agent.Key) error {
	return s.change(ctx, `DELETE FROM agentica_conversations WHERE owner = $1 AND id = $2`, []byte(key.Owner), []byte(key.ID))
}

// Expire implements [agent.Store], by the server's clock. It deletes in batches, so
// that no transaction is long.
func (s *Store) Expire(ctx context.Context, before time.Time) (n int, _ error) {
	for {
		tag, err := s.pool.Exec(ctx, `
			DELETE FROM agentica_conversations WHERE key = ANY (ARRAY (
				SELECT key FROM agentica_conversations WHERE updated < $1 LIMIT 1000 FOR UPDATE SKIP LOCKED))`, before)
		if err != nil || tag.RowsAffected() == 0 {
			return n, wrap(err)
		}
		n += int(tag.RowsAffected())
	}
}
