// Package pgvector keeps the vectors of [selector.Hybrid] in PostgreSQL, so that
// the processes that share a catalogue embed each tool once between them and hold
// no vectors in memory.
//
// Rows are keyed by content. Different catalogues, versions of one catalogue and
// embedding models can share the table, and deleting rows costs only the work of
// embedding them again.
package pgvector

import (
	"context"
	"encoding/binary"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/agentica-go/agentica/runtime/selector"
)

// Schema is the SQL that [Store.Migrate] runs, for those who manage migrations
// themselves. The table's name carries the version of its format.
const Schema = `CREATE EXTENSION IF NOT EXISTS vector;
CREATE TABLE IF NOT EXISTS agentica_tool_vectors_v1 (
	key        bytea PRIMARY KEY,
	embedding  vector NOT NULL,
	created_at timestamptz NOT NULL DEFAULT now()
);`

// lockClass is the first half of the keys of this package's advisory locks.
const lockClass = 0x61677463

// A Store is a [selector.Store] in the first schema of a pool's search path.
type Store struct{ pool *pgxpool.Pool }

// New returns a store that uses pool, which the caller closes. The table must
// exist: see [Store.Migrate].
func New(pool *pgxpool.Pool) *Store { return &Store{pool} }

// Migrate creates the extension and the table if they are missing. Many processes
// may call it at once.
func (s *Store) Migrate(ctx context.Context) error {
	err := s.locked(ctx, 0, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, Schema)
		return err
	})
	if err != nil {
		return fmt.Errorf("pgvector: creating the table: %w", err)
	}
	return nil
}

// locked runs f in a transaction that holds an advisory lock.
func (s *Store) locked(ctx context.Context, lock int32, f func(pgx.Tx) error) error {
	// At a stricter level, f would not see what the lock's last holder wrote.
	return pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1::int, $2::int)`, lockClass, lock); err != nil {
			return err
		}
		return f(tx)
	})
}

// Fill implements [selector.Store]. Of the processes that want the same keys at the
// same time, one embeds while the others wait.
func (s *Store) Fill(ctx context.Context, keys []selector.Key, embed func([]int) ([][]float32, error)) error {
	if len(keys) == 0 {
		return nil
	}
	err := s.locked(ctx, int32(binary.BigEndian.Uint32(keys[0][:])), func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, `
			SELECT position - 1 FROM unnest($1::bytea[]) WITH ORDINALITY AS wanted (key, position)
			WHERE NOT EXISTS (SELECT FROM agentica_tool_vectors_v1 v WHERE v.key = wanted.key)
			ORDER BY position`, bytea(keys))
		missing, err := pgx.CollectRows(rows, pgx.RowTo[int])
		if err != nil || len(missing) == 0 {
			return err
		}
		vectors, err := embed(missing)
		if err != nil {
			return err
		}
		fresh := make([]selector.Key, len(missing))
		for i, at := range missing {
			fresh[i] = keys[at]
		}
		// In the order of the keys, lest overlapping batches deadlock.
		_, err = tx.Exec(ctx, `
			INSERT INTO agentica_tool_vectors_v1 (key, embedding)
			SELECT key, embedding::vector FROM unnest($1::bytea[], $2::text[]) AS fresh (key, embedding)
			ORDER BY key ON CONFLICT DO NOTHING`, bytea(fresh), literals(vectors))
		return err
	})
	if err != nil {
		return fmt.Errorf("pgvector: filling the table: %w", err)
	}
	return nil
}

// Compare implements [selector.Store]. It is exact: an approximate index would
// lose tools once a filter had hidden their neighbours.
func (s *Store) Compare(ctx context.Context, keys []selector.Key, queries [][]float32) ([][]float32, error) {
	products := make([][]float32, len(queries))
	for i := range products {
		products[i] = make([]float32, len(keys))
	}
	rows, _ := s.pool.Query(ctx, `
		WITH query AS MATERIALIZED (
			SELECT position, embedding::vector FROM unnest($2::text[]) WITH ORDINALITY AS q (embedding, position))
		SELECT query.position - 1, wanted.position - 1, inner_product(v.embedding, query.embedding)::real
		FROM unnest($1::bytea[]) WITH ORDINALITY AS wanted (key, position)
		JOIN agentica_tool_vectors_v1 v USING (key) CROSS JOIN query`, bytea(keys), literals(queries))
	var query, key int
	var product float32
	tag, err := pgx.ForEachRow(rows, []any{&query, &key, &product}, func() error {
		products[query][key] = product
		return nil
	})
	if err == nil && tag.RowsAffected() != int64(len(keys)*len(queries)) {
		err = selector.ErrNoVector
	}
	if err != nil {
		return nil, fmt.Errorf("pgvector: searching: %w", err)
	}
	return products, nil
}

func bytea(keys []selector.Key) [][]byte {
	out := make([][]byte, len(keys))
	for i := range keys {
		out[i] = keys[i][:]
	}
	return out
}

// literals spells vectors in pgvector's text form, which needs no type registered on the pool.
func literals(vectors [][]float32) []string {
	out := make([]string, len(vectors))
	for i, vector := range vectors {
		text := []byte{'['}
		for j, x := range vector {
			if j > 0 {
				text = append(text, ',')
			}
			text = strconv.AppendFloat(text, float64(x), 'g', -1, 32)
		}
		out[i] = string(append(text, ']'))
	}
	return out
}
