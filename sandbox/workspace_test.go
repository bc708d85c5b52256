package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/sandbox"
	"github.com/agentica-go/agentica/sandbox/sandboxtest"
)

func (s session) writes(code, want string) {
	s.t.Helper()
	var got []string
	for _, a := range s.ok(code).Artifacts {
		got = append(got, fmt.Sprintf("%s=%s", a.Name, a.Data))
	}
	if strings.Join(got, " ") != want {
		s.t.Errorf("%s\nwrote %q, want %q", code, got, want)
	}
}

func eachWorkspace(t *testing.T, test func(*testing.T, sandbox.Workspace)) {
	t.Run("memory", func(t *testing.T) { test(t, sandbox.Workspace{}) })
	t.Run("host", func(t *testing.T) { test(t, sandbox.Workspace{Dir: t.TempDir(), Writable: true}) })
}

func TestArtifacts(t *testing.T) {
	eachWorkspace(t, func(t *testing.T, w sandbox.Workspace) {
		var s session
		s = open(t, sandbox.Options{Workspace: w, Funcs: funcs{"download": func(context.Context, *sandbox.Call) (any, error) {
			return nil, s.WriteFile("in/deep/data.txt", []byte("given"))
		}}})
		s.writes("import os, shutil, tempfile\nfrom pathlib import Path\ndownload()\ntext = Path('in/deep/data.txt').read_text()", "")
		s.writes("os.mkdir('out'); Path('out/é.txt').write_text(text); Path('empty').touch()", "empty= out/é.txt=given")
		s.writes("open('out/é.txt', 'a').close()", "")
		s.writes("Path('gone').write_text('x'); os.remove('gone'); Path('/tmp/scratch').write_text('x')", "")
		s.writes("Path('out/new').write_text('n'); os.rename('out', 'moved')", "moved/new=n")
		s.writes("shutil.move('/tmp/scratch', 'scratch')", "scratch=x")
		s.writes("log = open('log', 'w'); log.write('never closed')", "log=never closed")
		s.writes("os.rename('log', 'log.1'); log.write('!')", "log.1=never closed!")
		s.writes("Path('helper.py').write_text('n = 7')\nimport helper\nassert helper.n == 7", "helper.py=n = 7")

		if data, err := s.ReadFile("moved/é.txt"); string(data) != "given" {
			t.Errorf("read %q, %v", data, err)
		}
		if _, err := s.ReadFile("gone"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("reading a missing file gave %v", err)
		}
		if err := s.WriteFile("../tmp/x", nil); !errors.Is(err, fs.ErrInvalid) {
			t.Errorf("writing outside gave %v", err)
		}
		s.gives(`
import sqlite3
with sqlite3.connect("db") as db: db.executescript("create table t(n); insert into t values (1), (2)")
db.close()
sqlite3.connect("db").execute("select sum(n) from t").fetchall()`, "[(3,)]")
	})
}

func TestQuota(t *testing.T) {
	box := sandboxtest.New(t, sandbox.Config{Limits: sandbox.Limits{FileBytes: 1000, Files: 5}})
	eachWorkspace(t, func(t *testing.T, w sandbox.Workspace) {
		s := openIn(t, box, sandbox.Options{Workspace: w, Prelude: "import os\nfrom pathlib import Path"})
		s.ok("for _ in range(9): Path('a').write_bytes(bytes(900))")
		s.raises("Path('b').write_bytes(bytes(200))", "OSError", "uota")
		s.raises("os.truncate('b', 1 << 40)", "OSError", "uota")
		s.raises("with open('b', 'wb', 0) as f: f.seek(1 << 40); f.write(b'x')", "OSError", "uota")
		s.ok("os.remove('a'); Path('b').write_bytes(bytes(1000))")
		s.raises("f = open('b'); os.remove('b'); Path('c').write_bytes(b'x')", "OSError", "uota")
		s.raises("for i in range(9): os.mkdir(str(i))", "OSError", "uota")
		s.raises("many = [os.open('c', os.O_RDONLY) for _ in range(1000)]", "OSError", "descriptors")
	})
}

func TestHostFolder(t *testing.T) {
	outer := t.TempDir()
	dir := filepath.Join(outer, "granted")
	if err := errors.Join(
		os.MkdirAll(filepath.Join(dir, "sub"), 0o700),
		os.WriteFile(filepath.Join(outer, "secret"), []byte("secret"), 0o600),
		os.WriteFile(filepath.Join(dir, "sub", "data"), []byte("data"), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(
		os.Symlink("../secret", filepath.Join(dir, "up")),
		os.Symlink(outer, filepath.Join(dir, "absolute")),
		os.Symlink("sub", filepath.Join(dir, "inside")),
	); err != nil {
		t.Skip("no symbolic links:", err)
	}

	s := open(t, sandbox.Options{Workspace: sandbox.Workspace{Dir: dir}, Prelude: "import os, shutil"})
	s.gives("os.listdir(), open('inside/data').read(), os.path.realpath('inside')", "(['absolute', 'inside', 'sub', 'up'], 'data', '/workspace/sub')")
	for _, code := range []string{
		"open('new', 'w')", "open('sub/data', 'r+')", "os.remove('sub/data')", "os.rename('sub', 'x')", "os.mkdir('x')",
		"os.truncate('sub/data', 0)", "os.utime('sub/data')",
	} {
		s.raises(code, "OSError", "Read-only")
	}
	s.gives("os.close(os.open('sub/data', os.O_RDONLY | os.O_TRUNC)); open('sub/data').read()", "'data'")

	s = open(t, sandbox.Options{Workspace: sandbox.Workspace{Dir: dir, Writable: true}, Prelude: "import os, shutil"})
	s.raises("open('../secret')", "FileNotFoundError", "")
	for _, code := range []string{"open('up')", "open('up', 'w')", "open('absolute/secret')", "os.listdir('absolute')", "os.readlink('absolute')", "os.rename('sub', 'absolute/x')"} {
		s.raises(code, "PermissionError", "")
	}
	s.raises("shutil.rmtree('/workspace/inside')", "OSError", "")
	s.raises("shutil.copy('sub/data', 'inside/data')", "SameFileError", "")
	s.raises("os.symlink('..', 'mine')", "OSError", "not implemented")
	s.raises("os.rmdir('/workspace')", "OSError", "busy")
	s.ok("shutil.copy('sub/data', 'copy')")
	for name, want := range map[string]string{"secret": "secret", "granted/sub/data": "data", "granted/copy": "data"} {
		if data, err := os.ReadFile(filepath.Join(outer, name)); string(data) != want {
			t.Errorf("%s holds %q, %v", name, data, err)
		}
	}

	if _, err := shared.Open(t.Context(), sandbox.Options{Workspace: sandbox.Workspace{Dir: filepath.Join(dir, "missing")}}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing folder gave %v", err)
	}
}
