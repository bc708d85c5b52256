package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/agentica-go/agentica/agentfile"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/store/postgres"
)

// openStore returns the store that -store names: a PostgreSQL URL, or else a folder.
func openStore(ctx context.Context, place string, f *agentfile.File) (_ agent.Store, closeStore func(), _ error) {
	scheme, _, isURL := strings.Cut(place, "://")
	switch {
	case !isURL:
		files, err := openFolder(place, f)
		return files, func() {}, err
	case scheme != "postgres" && scheme != "postgresql":
		return nil, nil, fmt.Errorf("-store takes a folder or a postgres:// URL, not %s://", scheme)
	}
	db, err := postgres.Open(ctx, place)
	if err != nil {
		return nil, nil, err
	}
	return db, db.Close, nil
}
