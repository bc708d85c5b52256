package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/runtime/dialect"
)

func TestSchemaTarget(t *testing.T) {
	const schema = `{"type":"object","properties":{"due<":{"type":"object"}}}`
	source := filepath.Join(t.TempDir(), "tools.json")
	if err := os.WriteFile(source, []byte(`[{"name":"loans/list","description":"Lists.","inputSchema":`+schema+`}]`), 0o600); err != nil {
		t.Fatal(err)
	}
	run := func(target dialect.Target) (status int, stdout, stderr string) {
		var out, errs strings.Builder
		status = program().Run(t.Context(), cli.Stdio{Out: &out, Err: &errs}, []string{"schema", "--target", string(target), source})
		return status, out.String(), errs.String()
	}
	for _, target := range dialect.Targets() {
		status, out, stderr := run(target)
		sent, _ := target.Lower(schema)
		if status != 0 || !gjson.Valid(out) || gjson.Get(out, "0.name").Str != "loans_list" || gjson.Get(out, "0.inputSchema").Raw != sent.JSON {
			t.Errorf("%s: status %d\n%s%s", target, status, out, stderr)
		}
		if strings.Contains(stderr, "loans/list is not strict: due<: takes any keys") != (target == dialect.OpenAIStrict) {
			t.Errorf("%s reported %q", target, stderr)
		}
	}
	if status, _, stderr := run("claude"); status != 2 || !strings.Contains(stderr, "anthropic") {
		t.Errorf("an unknown target gave status %d and %q", status, stderr)
	}
}
