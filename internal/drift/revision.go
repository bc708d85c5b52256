package drift

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/internal/diff"
	"github.com/agentica-go/agentica/internal/finding"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/openapi"
)

// A Revision is a commit of the git repository around the working directory.
type Revision struct {
	name, commit string
	root         string // the top of the working tree, spelled as the working directory is
	files        map[string]bool
}

// OpenRevision finds the commit that git knows by that name.
func OpenRevision(ctx context.Context, name string) (*Revision, error) {
	r := &Revision{name: name, files: map[string]bool{}}
	up, err := r.git(ctx, "rev-parse", "--show-cdup")
	if err == nil {
		r.root, err = filepath.Abs(strings.TrimSpace(up))
	}
	if err != nil {
		return nil, err
	}
	commit, err := r.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("git knows no commit %q; in a shallow clone, fetch it first", name))
	}
	r.commit = strings.TrimSpace(commit)
	list, err := r.git(ctx, "ls-tree", "-r", "-z", "--name-only", r.commit)
	for file := range strings.SplitSeq(list, "\x00") {
		r.files[file] = true
	}
	return r, err
}

func (r *Revision) git(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = r.root
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(exit.Stderr))
	}
	return string(out), err
}

// inside returns the name that git has for a path.
func (r *Revision) inside(name string) (string, error) {
	abs, _ := filepath.Abs(name) // without it, Rel fails
	rel, err := filepath.Rel(r.root, abs)
	if err != nil || !filepath.IsLocal(rel) {
		return "", fmt.Errorf("%s is outside the git repository in %s", name, r.root)
	}
	return filepath.ToSlash(rel), nil
}

func (r *Revision) read(ctx context.Context, name string) ([]byte, error) {
	if !r.files[name] {
		return nil, fmt.Errorf("%s at %s: %w", name, r.name, fs.ErrNotExist)
	}
	text, err := r.git(ctx, "cat-file", "blob", r.commit+":"+name)
	return []byte(text), err
}

// Source reads a document, a manifest or a list of tools as the revision has
// it. It returns nil if the revision has no such file.
func (r *Revision) Source(ctx context.Context, file string) (*ir.Package, error) {
	name, err := r.inside(file)
	if err != nil || !r.files[name] {
		return nil, err
	}
	text, err := r.read(ctx, name)
	var p *ir.Package
	switch {
	case err != nil:
	case ir.IsManifest(text) || path.Base(name) == ir.ManifestFile:
		p, _, err = ir.ReadManifest(text)
	default:
		p, _, err = openapi.LoadFS(tree(func(name string) ([]byte, error) { return r.read(ctx, name) }), name, openapi.Options{})
	}
	if err != nil {
		return nil, fmt.Errorf("%s at %s: %w", name, r.name, err)
	}
	return p, nil
}

// Compare returns the changes from the revision's manifests to the current
// packages, which are keyed by folder. A nil one has lost its tools.
func (r *Revision) Compare(ctx context.Context, patterns []string, current map[string]*ir.Package, o diff.Options) ([]finding.Finding, error) {
	current = maps.Clone(current)
	codeless, _ := Codeless(patterns)
	for _, pattern := range patterns {
		s, ok := parseScope(pattern)
		if !ok {
			return nil, fmt.Errorf("%s names no folder, so a package that it has lost cannot be found; write it like ./... or ./shop", pattern)
		}
		top, err := r.inside(s.dir)
		if err != nil {
			return nil, err
		}
		for file := range r.files {
			if path.Base(file) != ir.ManifestFile || !r.covers(top, s.below, path.Dir(file)) {
				continue
			}
			dir := filepath.Join(r.root, path.Dir(file))
			// A manifest that is still there, though nothing was compiled, may be a copy or another build's.
			_, err := os.Stat(filepath.Join(dir, ir.ManifestFile))
			if gone := err != nil || slices.Contains(codeless, dir); gone && current[dir] == nil {
				current[dir] = nil
			}
		}
	}
	var findings []finding.Finding
	for _, dir := range slices.Sorted(maps.Keys(current)) {
		o.File = filepath.Join(dir, ir.ManifestFile)
		old, err := r.Source(ctx, o.File)
		if err == nil && old == nil {
			err = r.uncommitted(ctx, dir)
		}
		if err != nil {
			return nil, err
		}
		findings = append(findings, diff.Packages(old, current[dir], o)...)
	}
	return findings, nil
}

// covers reports whether a pattern that starts at top reached dir, as the go command would.
func (r *Revision) covers(top string, below bool, dir string) bool {
	for ; dir != top; dir = path.Dir(dir) {
		if !below || dir == "." || passedOver(path.Base(dir)) || r.files[dir+"/go.mod"] {
			return false
		}
	}
	return true
}

// uncommitted fails if a package has no manifest at the revision for a reason
// other than being new. All of its tools would pass for new ones.
func (r *Revision) uncommitted(ctx context.Context, dir string) error {
	name, err := r.inside(dir)
	if err != nil {
		return err
	}
	// Both commands exit with 1 if they find nothing.
	_, unmarked := r.git(ctx, "grep", "-q", "-E", "^[[:space:]]*//agentica:tool", r.commit, "--", ":(glob)"+path.Join(name, "*.go"))
	_, tracked := r.git(ctx, "check-ignore", "-q", "--", path.Join(name, ir.ManifestFile))
	if unmarked == nil || tracked == nil || r.files[path.Join(name, ir.CodeFile)] {
		return fmt.Errorf("%s has no %s to compare with; generated files must be committed", r.name, path.Join(name, ir.ManifestFile))
	}
	return ctx.Err()
}

// A tree is a file system whose files can only be read.
type tree func(name string) ([]byte, error)

func (t tree) Open(name string) (fs.File, error) {
	text, err := t(name)
	if err != nil {
		return nil, err
	}
	return blob{io.NopCloser(bytes.NewReader(text))}, nil
}

type blob struct{ io.ReadCloser }

func (blob) Stat() (fs.FileInfo, error) { return nil, errors.ErrUnsupported }
