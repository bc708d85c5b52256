// Package mcp speaks the Model Context Protocol in both directions, on the
// official SDK.
//
// A [Server] offers a dispatcher's tools to any MCP client, and asks that
// client's user about calls that need approval. A [Client] brings another
// server's tools here, where they are validated and approved like any others;
// [ReadConfig] reads the usual mcpServers file.
package mcp

import (
	"runtime/debug"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// Progress says how far a call has come.
type Progress struct {
	// Done grows with each report. Total is zero if it is not known.
	Done, Total float64
	Message     string
}

const (
	listMethod = "tools/list"
	callMethod = "tools/call"

	// statelessVersion is the first revision of the protocol without sessions.
	// From it on a server cannot send requests, and asks by answering a call with a question.
	statelessVersion = "2026-07-28"

	// maxMessageBytes bounds a message from a server. It leaves room for a
	// result of the dispatcher's default size, as text and as structured content.
	maxMessageBytes = 64 << 20
)

// program describes the running program to its peer.
func program() *sdk.Implementation {
	self := &sdk.Implementation{Name: "agentica", Version: "(devel)"}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		self.Version = build.Main.Version
	}
	return self
}
