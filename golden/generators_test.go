package golden_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/agentica-go/agentica/internal/scratch"
	"github.com/agentica-go/agentica/loader"
)

// runGenerated compiles a program whose types come from other generators, which
// prepare runs. Its warnings and output must be the archive's last file.
func runGenerated(t *testing.T, name string, prepare func(*scratch.Module)) {
	m := scratch.New(t)
	var archive *txtar.Archive
	var path string
	for _, name := range []string{"agree", name} {
		path = filepath.Join("testdata", "generators", name+".txtar")
		archive = txtar.Parse([]byte(read(t, path)))
		for _, f := range archive.Files {
			m.Write(f.Name, string(f.Data))
		}
	}
	prepare(m)
	_, diagnostics := compile(t, loader.Config{Dir: m.Dir}, "./...")
	if err := diagnostics.Err(); err != nil {
		t.Fatal(err)
	}
	var got []byte
	for _, d := range diagnostics {
		got = fmt.Appendln(got, filepath.Base(d.Pos.File)+":", d.Message)
	}
	got = append(got, m.Go("run", "./app")...)
	m.Go("vet", "-copylocks", "./app")

	want := &archive.Files[len(archive.Files)-1].Data
	if *update {
		*want = got
		if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(got, *want) {
		t.Errorf("got:\n%swant:\n%s", got, *want)
	}
}

func TestPublishedProtobuf(t *testing.T) {
	t.Parallel()
	runGenerated(t, "published", func(*scratch.Module) {})
}
