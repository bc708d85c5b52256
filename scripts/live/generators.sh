#!/usr/bin/env bash
# Compiles what protoc, its Go plugins and sqlc really write, and runs it against gRPC and PostgreSQL.
source "$(dirname "$0")/lib.sh"

install protoc libprotobuf
for program in google.golang.org/grpc/cmd/protoc-gen-go-grpc@v1.6.2 github.com/sqlc-dev/sqlc/cmd/sqlc@v1.31.1; do
	dir=$live/$(basename "${program%@*}")
	once "$dir" "$program" env GOBIN="$dir/bin" CGO_ENABLED=0 go install "$program"
	PATH=$dir/bin:$PATH
done
go build -o "$scratch/bin/" google.golang.org/protobuf/cmd/protoc-gen-go
PATH=$scratch/bin:$PATH
start_postgres

AGENTICA_GENERATORS=1 go test -tags live -count 1 -v -run TestGenerator ./golden "$@"
