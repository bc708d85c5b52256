package loop_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
)

func TestLogRefusesWhatCannotHaveHappened(t *testing.T) {
	paused := []loop.Fact{
		&loop.Header{Version: loop.Version}, &loop.Turn{Input: []model.Part{model.Text("Go")}}, &loop.Setup{},
		&loop.Reply{ID: "r", Stage: loop.StageCall, Message: model.Assistant(model.Call{ID: "c", Name: "scrap"}.Part())},
		&loop.Check{Call: "r-1", Tool: "scrap", Approval: true},
	}
	allow, start, result := &loop.Decision{Call: "r-1", Allow: true}, &loop.Start{Call: "r-1"}, &loop.Result{Call: "r-1", Status: loop.OK}
	for name, facts := range map[string][]loop.Fact{
		"a start without approval": {start},
		"a start after a denial":   {&loop.Decision{Call: "r-1"}, start},
		"new bytes after approval": {allow, &loop.Check{Call: "r-1", Tool: "scrap", Args: `{"all":true}`}},
		"two decisions":            {allow, allow},
		"two starts":               {allow, start, start},
		"two results":              {allow, start, result, result},
		"a stray result":           {&loop.Result{Call: "r-2"}},
		"an end without a result":  {&loop.End{Reason: loop.Done}},
		"a turn within a turn":     {&loop.Turn{}},
		"a second setup":           {result, &loop.Setup{}},
	} {
		var s loop.State
		all := slices.Concat(paused, facts)
		for i, fact := range all {
			if err := s.Append(loop.Entry{Fact: fact}); (err != nil) != (i == len(all)-1) {
				t.Errorf("%s: entry %d gave %v", name, i, err)
			}
		}
	}
}

func TestStepIsPure(t *testing.T) {
	allowed := []string{"cmp", "encoding/json", "errors", "fmt", "slices", "strconv", "strings", "time", "github.com/agentica-go/agentica/runtime/model"}
	paths, _ := filepath.Glob("*.go")
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			switch n := node.(type) {
			case *ast.ImportSpec:
				if !slices.Contains(allowed, strings.Trim(n.Path.Value, `"`)) {
					t.Errorf("%s imports %s", path, n.Path.Value)
				}
			case *ast.GoStmt:
				t.Errorf("%s starts a goroutine", path)
			case *ast.SelectorExpr:
				if x, ok := n.X.(*ast.Ident); ok && x.Name == "time" && n.Sel.Name != "Time" && n.Sel.Name != "Duration" {
					t.Errorf("%s uses time.%s", path, n.Sel.Name)
				}
			}
		}
	}
}
