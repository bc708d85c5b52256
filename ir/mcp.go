package ir

// A Snapshot says which MCP server a package's tools were listed from. How that
// server is reached, with any secrets, stays in the mcpServers file.
type Snapshot struct {
	// Config is the path of that file, from the package's folder.
	Config string `json:"config"`
	Server string `json:"server"`
	// Tools, if set, are the patterns that chose the tools.
	Tools []string `json:"tools,omitempty"`
}
