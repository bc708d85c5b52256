#!/usr/bin/env bash
# Tests the conversation store against a real PostgreSQL, and kills it and the file
# store in mid-write.
source "$(dirname "$0")/lib.sh"

start_postgres
export AGENTICA_POSTGRES_PID=$(<"$scratch/postgres.pid")
# One package at a time, since a test crashes the server.
go test -tags live -count 1 -v ./runtime/store/postgres
go test -tags live -count 1 -v -run Postgres ./cmd/agentica
go test -tags live -count 1 -v -run Killed ./runtime/store
