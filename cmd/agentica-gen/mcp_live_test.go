//go:build live

package main

import (
	"os"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/internal/scratch"
)

func TestLiveMCPSnapshots(t *testing.T) {
	if os.Getenv("AGENTICA_NODE_MODULES") == "" {
		t.Skip("run make live ONLY=mcp")
	}
	for name, c := range map[string]struct{ server, statements, want string }{
		"filesystem": {`{"command": "mcp-server-filesystem", "args": ["."]}`, `
			file, err := client.ReadTextFile(ctx, &snap.ReadTextFileArgs{Path: "go.mod", Head: new(1.0)})
			fmt.Println(file.Content, err)`, "module example.com/scratch <nil>"},
		"everything": {`{"command": "mcp-server-everything"}`, `
			weather, err := client.GetStructuredContent(ctx, &snap.GetStructuredContentArgs{Location: "Chicago"})
			image, _ := client.GetTinyImage(ctx)
			fmt.Println(weather.Humidity > 0, err, image.Media[0].Type)`, "true <nil> image/png"},
	} {
		t.Run(name, func(t *testing.T) {
			module := scratch.New(t)
			module.Write("mcp.json", `{"mcpServers": {"s": `+c.server+`}}`)
			module.Write("main.go", snapshotProgram(c.statements))
			t.Chdir(module.Dir)
			expectSnapshot(t, 0, "", "mcp -o snap mcp.json")
			expectSnapshot(t, 0, "", "check ./snap")
			if got := strings.TrimSpace(module.Go("run", ".")); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
