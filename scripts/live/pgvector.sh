#!/usr/bin/env bash
# Tests the pgvector store against a real PostgreSQL and a real embedding model.
source "$(dirname "$0")/lib.sh"

start_postgres
scripts/with-embeddings.sh go test -tags live -count 1 -v ./runtime/selector/pgvector
