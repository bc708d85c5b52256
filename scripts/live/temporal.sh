#!/usr/bin/env bash
# Tests durable runs against a real Temporal server and PostgreSQL, and measures a
# step. The tests start Temporal themselves, because they kill it. Arguments go to go test.
source "$(dirname "$0")/lib.sh"

install temporal temporalio-cli
start_postgres
export AGENTICA_TEMPORAL_PORT=$(free_port)
go test -tags live -count 1 -v -timeout 20m -run Live -bench . -benchtime 30x ./runtime/temporal "$@"
