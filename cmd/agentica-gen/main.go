// Agentica-gen compiles Go source and OpenAPI documents into tools for a
// model, and checks them in CI.
//
// Usage:
//
//	agentica-gen [PACKAGES]
//	agentica-gen COMMAND [flags] [arguments]
//
// Results go to stdout, diagnostics and progress to stderr. The exit status is
// 0 for success, 1 for a finding such as drift, and 2 for trouble.
package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/agentica-go/agentica/internal/cli"
)

func main() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		putOffCollecting()
	}
	program().Main()
}

// putOffCollecting lets the heap reach 256 MiB before the first collection.
// Most runs end sooner, and collecting would take a quarter of their time.
func putOffCollecting() {
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(256 << 20)
	runtime.AddCleanup(new([32]byte), func(percent int) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(math.MaxInt64)
	}, 200)
}

func program() cli.Program {
	return cli.Program{Name: "agentica-gen", Commands: []cli.Command{
		{Arguments: "[PACKAGES]", Summary: "Generates; the default is the current package.", Define: generateCommand},
		{Name: "openapi", Arguments: "-o DIR [filters] DOC", Summary: "Generates a package from an OpenAPI document.", Define: openapiCommand},
		{Name: "mcp", Arguments: "-o DIR CONFIG.json[#SERVER]", Summary: "Generates a package from the tools that an MCP server has now.", Define: mcpCommand},
		{Name: "check", Arguments: "[PACKAGES]", Summary: "Writes nothing; reports generated files that are out of date, and what changed.", Define: checkCommand},
		{Name: "diff", Arguments: "OLD NEW | --base REF [PACKAGES]", Summary: "Classes each change between two SOURCEs, or since a git revision.", Define: diffCommand},
		{Name: "lint", Arguments: "[--target T] SOURCE...", Summary: "Finds what would make a model or a provider fail, and lists each tool's size.", Define: lintCommand},
		{Name: "schema", Arguments: "[--target T] SOURCE", Summary: "Prints the tools as a JSON array; with a target, as that provider gets them.", Define: schemaCommand},
		{Name: "validate", Arguments: "SOURCE TOOL", Summary: "Reads arguments on stdin; prints them mended, or the feedback a model would get.", Define: validateCommand},
		{Name: "request", Arguments: "[--api-url URL] DOC TOOL", Summary: "Reads arguments on stdin; prints the HTTP request and sends nothing.", Define: requestCommand},
		{Name: "search", Arguments: "[-k N] SOURCE", Summary: "Reads a query a line on stdin; prints a JSON array of tool names a line.", Define: searchCommand},
		{Name: "python", Arguments: "-o DIR", Summary: "Writes a package that embeds the Python interpreter.", Define: pythonCommand},
	}}
}
