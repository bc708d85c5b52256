package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/internal/cli"
)

func TestSearch(t *testing.T) {
	source := filepath.Join(t.TempDir(), "tools.json")
	const tools = `[
		{"name": "Mail.send", "description": "Sends a letter.", "inputSchema": {"properties": {"postcode": {}}}},
		{"name": "PDF&URL", "description": "Prints a letter.", "inputSchema": {}}]`
	if err := os.WriteFile(source, []byte(tools), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name, k, in, out string
		status           int
	}{
		{"a line for each query", "10", "print a letter\n\nzebra\npostcode", `["PDF&URL","Mail.send"]` + "\n[]\n[]\n" + `["Mail.send"]` + "\n", 0},
		{"limit", "1", "print a letter\r\n", `["PDF&URL"]` + "\n", 0},
		{"UTF-16", "1", "\xff\xfep\x00d\x00f\x00", `["PDF&URL"]` + "\n", 0},
		{"no limit", "0", "letter", "", 2},
	} {
		var out, stderr strings.Builder
		status := program().Run(t.Context(), cli.Stdio{In: strings.NewReader(c.in), Out: &out, Err: &stderr}, []string{"search", "-k", c.k, source})
		if status != c.status || out.String() != c.out {
			t.Errorf("%s: got status %d and %q, want %d and %q\n%s", c.name, status, &out, c.status, c.out, &stderr)
		}
	}
}
