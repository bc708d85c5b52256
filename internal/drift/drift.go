// Package drift explains how generated files differ from what their source
// generates now, and from what a git revision holds.
package drift

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/agentica-go/agentica/internal/diff"
	"github.com/agentica-go/agentica/internal/finding"
	"github.com/agentica-go/agentica/ir"
)

// A File is a generated file, as it is and as it should be. Nil is absent.
type File struct {
	Path       string
	Have, Want []byte
}

func (f File) current() bool { return bytes.Equal(f.Have, f.Want) }

// Explain returns nothing if both files are current. Otherwise it tells what
// changed in p's tools, and then what is wrong with each file. The last finding
// has the command that mends them.
func Explain(p *ir.Package, code, manifest File, command string) []finding.Finding {
	var findings []finding.Finding
	readable := true
	if p != nil && manifest.Have != nil && !manifest.current() {
		old, _, err := ir.ReadManifest(manifest.Have)
		if readable = err == nil; readable {
			findings = diff.Packages(old, p, diff.Options{File: manifest.Path})
		}
		for i := range findings {
			findings[i].Fix = "" // generating mends them all
		}
	}
	explained := findings != nil
	for _, f := range []File{code, manifest} {
		found := finding.Finding{Pos: ir.Pos{File: f.Path}, Level: finding.Error, Kind: "stale"}
		switch {
		case f.current():
			continue
		case f.Have == nil:
			found.Kind, found.Message = "missing", "the file has not been generated"
		case f.Want == nil:
			found.Kind, found.Message = "orphaned", "nothing in the package generates the file any more"
		case explained:
			found.Message = "the file does not have these changes"
		case f.Path == manifest.Path && !readable:
			found.Pos.Line = firstDifference(f)
			found.Message = "the file cannot be read: it was edited, has a merge conflict or is from a later release"
		case manifest.current():
			found.Pos.Line = firstDifference(f)
			found.Message = "no tool changed for a model, but the code differs: it was edited or written by another release, or a Go name, type or method changed"
		default:
			found.Pos.Line = firstDifference(f)
			found.Message = "the file differs from what the source generates"
		}
		findings = append(findings, found)
	}
	if findings != nil {
		findings[len(findings)-1].Fix = "run: " + command
	}
	return findings
}

// firstDifference returns a line of the file as it is.
func firstDifference(f File) int {
	n := 0
	for n < min(len(f.Have)-1, len(f.Want)) && f.Have[n] == f.Want[n] {
		n++
	}
	return 1 + bytes.Count(f.Have[:n], []byte("\n"))
}

var plainWord = regexp.MustCompile(`^[\w./,:@+-]+$`)

// Command spells the shell command that generates the package in dir.
func Command(dir string, tags []string) string {
	if filepath.IsLocal(dir) && dir != "." {
		dir = "./" + dir
	}
	args := []string{filepath.ToSlash(dir)}
	if tags != nil {
		args = []string{"-tags", strings.Join(tags, ","), args[0]}
	}
	for i, arg := range args {
		if !plainWord.MatchString(arg) {
			args[i] = fmt.Sprintf("'%s'", strings.ReplaceAll(arg, "'", `'\''`))
		}
	}
	return "go tool agentica-gen " + strings.Join(args, " ")
}
