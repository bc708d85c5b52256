package drift

import (
	"encoding/json"
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/internal/names"
	"github.com/agentica-go/agentica/ir"
)

// A scope is a pattern that names a folder, and perhaps those below it.
type scope struct {
	dir   string // absolute
	below bool
}

// parseScope fails for an import path, and for a wildcard that is not at the end.
func parseScope(pattern string) (scope, bool) {
	pattern = filepath.ToSlash(pattern)
	dir, below := strings.CutSuffix(pattern, "/...")
	abs, err := filepath.Abs(dir)
	return scope{abs, below}, err == nil && !strings.Contains(dir, "...") && (build.IsLocalImport(dir) || filepath.IsAbs(dir))
}

// passedOver reports whether "..." leaves out a folder of that name.
func passedOver(name string) bool {
	return name == "testdata" || name == "vendor" || name[0] == '.' || name[0] == '_'
}

// Codeless finds the generated packages that the go command cannot, because
// their manifest is all that is left of them. It also returns the patterns that
// are still worth giving to the go command.
func Codeless(patterns []string) (dirs, rest []string) {
	for _, pattern := range patterns {
		s, ok := parseScope(pattern)
		found, hasCode := len(dirs), false
		var visit func(dir string)
		visit = func(dir string) {
			entries, _ := os.ReadDir(dir) // the go command reports a folder that cannot be read
			has := func(suffix string) bool {
				return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.HasSuffix(e.Name(), suffix) })
			}
			switch {
			case dir != s.dir && has("go.mod"):
				return
			case has(".go"):
				hasCode = true
			case has(ir.ManifestFile) && belongsIn(dir):
				dirs = append(dirs, dir)
			}
			for _, e := range entries {
				if s.below && e.IsDir() && !passedOver(e.Name()) {
					visit(filepath.Join(dir, e.Name()))
				}
			}
		}
		if ok {
			visit(s.dir)
		}
		if hasCode || len(dirs) == found {
			rest = append(rest, pattern)
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs), rest
}

// belongsIn tells a folder's own manifest from a copy that somebody keeps there.
func belongsIn(dir string) bool {
	var head struct {
		Package string
		API     struct{ Origin ir.Origin }
	}
	text, _ := os.ReadFile(filepath.Join(dir, ir.ManifestFile))
	if json.Unmarshal([]byte(strings.TrimPrefix(string(text), "\ufeff")), &head) != nil {
		return false
	}
	bare := func(name string) string { return strings.Join(names.Words(name), "") }
	info, err := os.Stat(filepath.Join(dir, head.API.Origin.Document))
	return strings.EqualFold(bare(head.Package), bare(filepath.Base(dir))) || err == nil && !info.IsDir()
}
