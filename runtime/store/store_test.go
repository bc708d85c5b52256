package store_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/store"
	"github.com/agentica-go/agentica/runtime/store/storetest"
)

func Example() {
	a, err := agent.New(modeltest.Say("Hello."), agent.WithStore(&store.Memory{}))
	if err != nil {
		log.Fatal(err)
	}
	ada := agent.AsOwner(context.Background(), "ada")
	if _, err := a.Chat(ada, "Good morning"); err != nil {
		log.Fatal(err)
	}
	list, _ := a.List(ada)
	fmt.Println(list[0].Title)

	_, err = a.Open(agent.AsOwner(ada, "bob"), list[0].ID)
	fmt.Println(errors.Is(err, agent.ErrNotFound))
	// Output:
	// Good morning
	// true
}

func TestMemory(t *testing.T) {
	storetest.Run(t, func(*testing.T) agent.Store { return &store.Memory{} })
}

func TestFiles(t *testing.T) {
	storetest.Run(t, func(t *testing.T) agent.Store { return must(store.NewFiles(t.TempDir())) })
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var key = agent.Key{Owner: "ada", ID: "one"}

func entry(text string) []loop.Entry {
	return []loop.Entry{{Fact: &loop.Turn{Input: []model.Part{model.Text(text)}}}}
}

// written returns a store whose one conversation has a line for each text, and the path of that log.
func written(t testing.TB, texts ...string) (*store.Files, string) {
	dir := t.TempDir()
	files := must(store.NewFiles(dir))
	for i, text := range texts {
		if err := files.Append(t.Context(), key, i, entry(text)); err != nil {
			t.Fatal(err)
		}
	}
	return files, must(filepath.Glob(filepath.Join(dir, "*", "*", "log.jsonl")))[0]
}

func TestFilesSurviveAWriteThatStopsAnywhere(t *testing.T) {
	files, path := written(t, "first", strings.Repeat("second", 1500))
	whole := must(os.ReadFile(path))
	firstLine := strings.IndexByte(string(whole), '\n') + 1
	for size := 0; size < len(whole); size += 1 + size/8 {
		if err := os.WriteFile(path, whole[:size], 0o600); err != nil {
			t.Fatal(err)
		}
		kept := min(1, size/firstLine)
		entries, err := files.Load(t.Context(), key, 0)
		if len(entries) != kept || (kept == 0) != errors.Is(err, agent.ErrNotFound) {
			t.Fatalf("cut at %d: %d entries, %v", size, len(entries), err)
		}
		if err := files.Append(t.Context(), key, kept, entry("next")); err != nil {
			t.Fatalf("cut at %d: %v", size, err)
		}
		if got := must(files.Load(t.Context(), key, kept)); len(got) != 1 || agent.Title(got) != "next" {
			t.Fatalf("cut at %d: then got %+v", size, got)
		}
	}
}

func TestFilesNameDamage(t *testing.T) {
	files, path := written(t, "a", "b", "c")
	lines := strings.SplitAfter(string(must(os.ReadFile(path))), "\n")
	for want, text := range map[string]string{
		"log.jsonl:2 is damaged":      lines[0] + "{oops\n" + lines[2],
		"log.jsonl:2 is out of place": lines[0] + lines[2],
		"last line is damaged":        lines[0] + "oops\n",
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := files.Load(t.Context(), key, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFilesArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no permission bits")
	}
	files, path := written(t, "a")
	if err := files.PutArtifact(t.Context(), key, "big", []byte("x")); err != nil {
		t.Fatal(err)
	}
	_ = filepath.WalkDir(filepath.Dir(filepath.Dir(path)), func(path string, d fs.DirEntry, _ error) error {
		if mode := must(d.Info()).Mode(); mode&0o077 != 0 {
			t.Errorf("%s has mode %v", path, mode)
		}
		return nil
	})
}

func FuzzLogFile(f *testing.F) {
	files, path := written(f, "a", "b")
	f.Add(must(os.ReadFile(path)))
	f.Add([]byte("{\"length\":-1}\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		entries, err := files.Load(t.Context(), key, 0)
		if err != nil || files.Append(t.Context(), key, len(entries), entry("next")) != nil {
			return
		}
		if after, err := files.Load(t.Context(), key, 0); len(after) != len(entries)+1 {
			t.Fatalf("%d entries and one more gave %d, %v", len(entries), len(after), err)
		}
	})
}
