package finding_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/internal/finding"
	"github.com/agentica-go/agentica/ir"
)

func TestFormats(t *testing.T) {
	root := t.TempDir()
	t.Chdir(root)
	t.Setenv("GITHUB_WORKSPACE", filepath.Dir(root))
	report := finding.Report{Findings: []finding.Finding{{
		Pos: ir.Pos{File: filepath.Join(root, "a,b.go"), Line: 3, Column: 2}, Level: finding.Error, Kind: "breaking",
		Tool: "x\n::stop", Path: "p", Message: "is 5% <off>", Also: []string{"y"}, Fix: "mend it",
	}}}
	for format, want := range map[finding.Format]string{
		"":       "a,b.go:3:2: breaking: x\\n::stop: is 5% <off> (also in y)\n\tmend it\n",
		"github": "::error file=" + filepath.Base(root) + "/a%2Cb.go,line=3,col=2,title=breaking::x\\n::stop: is 5%25 <off> (also in y)%0Amend it\n",
		"json": `{
  "version": 1,
  "findings": [
    {
      "file": "a,b.go",
      "line": 3,
      "column": 2,
      "level": "error",
      "kind": "breaking",
      "tool": "x\n::stop",
      "path": "p",
      "message": "is 5% <off>",
      "also": [
        "y"
      ],
      "fix": "mend it"
    }
  ]
}
`,
	} {
		var out strings.Builder
		if err := format.Write(&out, report); err != nil || out.String() != want {
			t.Errorf("format %q: got %v and\n%s\nwant\n%s", format, err, &out, want)
		}
	}
}

func TestLocate(t *testing.T) {
	text := []byte(`{"version": 1, "api": {"title": "tools"},
"tools": [
  {"name": "a",
   "inputSchema": {}},

  {"name": "b", "inputSchema": {}}]}`)
	p, _, err := ir.ReadManifest(text)
	if err != nil {
		t.Fatal(err)
	}
	if finding.Locate(p, "m.json", text); p.Tools[0].Pos.String() != "m.json:3" || p.Tools[1].Pos.String() != "m.json:6" {
		t.Errorf("got %v and %v", p.Tools[0].Pos, p.Tools[1].Pos)
	}
}
