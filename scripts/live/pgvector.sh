#!/usr/bin/env bash
# Tests the pgvector store against a real PostgreSQL and a real embedding model.
source "$(dirname "$0")/lib.sh"

password=$(python3 -c 'import secrets; print(secrets.token_hex())')
mkdir -m 700 "$scratch/postgres"
echo "$password" >"$scratch/postgres/password"

as_owner=(env)
if [ "$(id -u)" = 0 ]; then
	# PostgreSQL refuses to run as root, and nobody cannot reach programs in root's home.
	live=/var/cache/agentica/live
	as_owner=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)
	chmod 711 "$scratch"
	chown -R nobody "$scratch/postgres"
fi
install postgresql postgresql pgvector

"${as_owner[@]}" initdb --pgdata "$scratch/postgres/data" --username agentica --auth scram-sha-256 \
	--pwfile "$scratch/postgres/password" --encoding UTF8 --no-locale --no-sync >/dev/null
port=$(free_port)
start postgres "${as_owner[@]}" postgres -D "$scratch/postgres/data" -h 127.0.0.1 -p "$port" -k '' -F
await postgres pg_isready --host 127.0.0.1 --port "$port"

export AGENTICA_POSTGRES_URL=postgres://agentica:$password@127.0.0.1:$port/postgres
scripts/with-embeddings.sh go test -tags live -count 1 -v ./runtime/selector/pgvector
