package postgres

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5"
)

// A migration's version is its place among these files. None changes once released.
//
//go:embed migrations/*.sql
var migrations embed.FS

// migrationLock is the key of the advisory lock that migrations hold.
const migrationLock = 0x6167_7463_7374_6f72

// Migrate brings the tables up to date, wholly or not at all. Many processes may
// call it at once, and it needs no right to create tables if there is nothing to do.
// It refuses tables that a later release has migrated.
func (s *Store) Migrate(ctx context.Context) error {
	// At a stricter level, it would not see what the lock's last holder wrote.
	err := pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(migrationLock)); err != nil {
			return err
		}
		return migrate(ctx, tx)
	})
	if err != nil {
		return fmt.Errorf("postgres: migrating: %w", err)
	}
	return nil
}

func migrate(ctx context.Context, tx pgx.Tx) error {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	version, err := currentVersion(ctx, tx)
	if err != nil {
		return err
	}
	if version > len(files) {
		return fmt.Errorf("the tables have version %d, and this release knows only version %d", version, len(files))
	}
	for ; version < len(files); version++ {
		sql, err := migrations.ReadFile(files[version])
		if err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, string(sql)); err != nil {
			return fmt.Errorf("%s: %w", files[version], err)
		}
		if _, err := tx.Exec(ctx, `INSERT INTO agentica_migrations (version) VALUES ($1)`, version+1); err != nil {
			return err
		}
	}
	return nil
}

func currentVersion(ctx context.Context, tx pgx.Tx) (version int, err error) {
	var exists bool
	err = tx.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'agentica_migrations')`).Scan(&exists)
	switch {
	case err != nil:
	case exists:
		err = tx.QueryRow(ctx, `SELECT coalesce(max(version), 0) FROM agentica_migrations`).Scan(&version)
	default:
		_, err = tx.Exec(ctx, `
			CREATE TABLE agentica_migrations (version integer PRIMARY KEY, applied timestamptz NOT NULL DEFAULT now())`)
	}
	return version, err
}
