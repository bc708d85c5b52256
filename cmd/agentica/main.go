// Agentica runs agents and their parts without Go code.
//
// Usage:
//
//	agentica COMMAND [flags] [arguments]
//
// Results go to stdout, diagnostics and progress to stderr. The exit status is
// 0 for success, 1 for a finding such as a failed script, and 2 for trouble.
package main

import "github.com/agentica-go/agentica/internal/cli"

func main() { program().Main() }

func program() cli.Program {
	return cli.Program{Name: "agentica", Commands: []cli.Command{
		{Name: "init", Arguments: "[flags] [DIR]", Summary: "Writes a starter: an agent file and, with -go, a Go module.", Define: initCommand},
		{Name: "chat", Arguments: "[AGENT] [flags]", Summary: "Talks to an agent in the terminal; with -p, one turn and exit.", Define: chatCommand},
		{Name: "eval", Arguments: "[AGENT] SCENARIOS [flags]", Summary: "Runs scenarios against an agent, and reports how often it succeeds.", Define: evalCommand},
		{Name: "serve", Arguments: "[AGENT] [flags]", Summary: "Serves a web chat and its streaming API.", Define: serveCommand},
		{Name: "mcp", Arguments: "[AGENT] [flags]", Summary: "Serves an OpenAPI document, or other MCP servers, as one MCP server.", Define: mcpCommand},
		{Name: "python", Arguments: "[flags] [FILE]", Summary: "Runs a Python script in the sandbox; without FILE, from stdin.", Define: pythonCommand},
		{Name: "worker", Arguments: "[flags]", Summary: "Runs the sandbox sessions of other processes.", Define: workerCommand},
		{Name: "microvm", Arguments: "-kernel FILE -o DIR", Summary: "Builds the image of a microVM for sandbox sessions.", Define: microvmCommand},
	}}
}
