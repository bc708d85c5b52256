#!/usr/bin/env bash
# Tests the MCP client against the reference servers, and the server against the
# official TypeScript clients and the conformance suite.
source "$(dirname "$0")/lib.sh"

packages=(
	@modelcontextprotocol/server-everything@2026.8.31 @modelcontextprotocol/server-filesystem@2026.8.31
	@modelcontextprotocol/sdk@1.32.3 @modelcontextprotocol/client@2.6.0 @modelcontextprotocol/conformance@0.1.16
)
install nodejs 'nodejs>=22'
once "$live/mcp" "${packages[*]}" npm install --silent --ignore-scripts --prefix "$live/mcp" "${packages[@]}"
PATH=$live/mcp/node_modules/.bin:$scratch:$PATH
export AGENTICA_NODE_MODULES=$live/mcp/node_modules NODE_OPTIONS="--import=\"$PWD/scripts/live/loopback.mjs\""
go build -o "$scratch/agentica" ./cmd/agentica

port=$(free_port)
export AGENTICA_EVERYTHING_URL=http://127.0.0.1:$port/mcp
start everything env -i PATH="$PATH" NODE_OPTIONS="$NODE_OPTIONS" PORT="$port" mcp-server-everything streamableHttp
await everything curl --silent "$AGENTICA_EVERYTHING_URL"

go test -tags live -count 1 -v -run LiveMCP ./runtime/mcp ./cmd/agentica-gen
