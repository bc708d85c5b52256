package selector_test

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentica-go/agentica/runtime/selector"
)

// scripted is an embedder with one dimension for each of a few topics.
type scripted struct {
	id    string
	fault func(ctx context.Context, vectors [][]float32) ([][]float32, error)

	mu       sync.Mutex
	embedded [2]int // by purpose
}

func (e *scripted) ID() string { return "scripted" + e.id }

func (e *scripted) Embed(ctx context.Context, purpose selector.Purpose, texts []string) ([][]float32, error) {
	e.mu.Lock()
	e.embedded[purpose] += len(texts)
	e.mu.Unlock()
	var vectors [][]float32
	for _, text := range texts {
		vector := []float32{0.1}
		for _, topic := range [][]string{{"hungry", "table"}, {"parcel", "postcode"}} {
			var x float32
			if slices.ContainsFunc(topic, func(word string) bool { return strings.Contains(text, word) }) {
				x = 3
			}
			vector = append(vector, x)
		}
		vectors = append(vectors, vector)
	}
	if e.fault != nil {
		return e.fault(ctx, vectors)
	}
	return vectors, nil
}

func TestHybridFindsByMeaningAndByWord(t *testing.T) {
	ix := index(t, selector.Hybrid(&scripted{}), catalogue())
	wantFirst(t, search(t, ix, selector.Query{Text: "I am hungry"}), "book_table")
	wantFirst(t, search(t, ix, selector.Query{Text: "close ticket 12"}), "close_ticket")
	wantFirst(t, search(t, ix, selector.Query{Text: "Do it", Earlier: []string{"I am hungry"}}), "book_table")

	got := search(t, ix, selector.Query{Text: "I am hungry. This parcel must go.", Limit: 2})
	if slices.Sort(got.Names); !slices.Equal(got.Names, []string{"book_table", "ship"}) || got.Degraded != nil {
		t.Errorf("two requests: got %+v", got)
	}
	got = search(t, ix, selector.Query{Text: "I am hungry", Allow: func(name string) bool { return name != "book_table" }})
	if slices.Contains(got.Names, "book_table") {
		t.Errorf("found a hidden tool: %v", got.Names)
	}
}

func TestVectorsAreCachedByContent(t *testing.T) {
	e, tools := &scripted{}, catalogue()
	s := selector.Hybrid(e)
	index(t, s, tools)
	changed := slices.Clone(tools)
	slices.Reverse(changed)
	changed[3].Description = "Something new."
	wantFirst(t, search(t, index(t, s, changed), selector.Query{Text: "I am hungry"}), "book_table")
	if got, want := e.embedded[selector.ForTools], len(tools)+1; got != want {
		t.Errorf("embedded %d tools, want %d", got, want)
	}
}

func TestDirStore(t *testing.T) {
	dir := t.TempDir()
	restart := func(id string, want int) {
		t.Helper()
		e := &scripted{id: id}
		ix := index(t, selector.Hybrid(e, selector.WithStore(selector.DirStore(dir))), catalogue())
		wantFirst(t, search(t, ix, selector.Query{Text: "I am hungry"}), "book_table")
		if got := e.embedded[selector.ForTools]; got != want {
			t.Errorf("embedded %d tools, want %d", got, want)
		}
	}
	restart("a", len(catalogue()))
	restart("a", 0)
	files, _ := filepath.Glob(filepath.Join(dir, "*", "*"))
	if err := errors.Join(os.Truncate(files[0], 8), os.Truncate(files[1], 0), os.Remove(files[2])); err != nil {
		t.Fatal(err)
	}
	restart("a", 3)
	restart("b", len(catalogue()))
}

func TestLexicalSearchCarriesOn(t *testing.T) {
	q := selector.Query{Text: "close ticket 12"}
	want := search(t, index(t, selector.Lexical(), catalogue()), q).Names
	each := func(v ...float32) func(context.Context, [][]float32) ([][]float32, error) {
		return func(_ context.Context, vectors [][]float32) ([][]float32, error) {
			return slices.Repeat([][]float32{v}, len(vectors)), nil
		}
	}
	for cause, fault := range map[string]func(context.Context, [][]float32) ([][]float32, error){
		"refused":    func(context.Context, [][]float32) ([][]float32, error) { return nil, errors.New("refused") },
		"deadline":   func(ctx context.Context, _ [][]float32) ([][]float32, error) { <-ctx.Done(); return nil, ctx.Err() },
		"0 vectors":  func(context.Context, [][]float32) ([][]float32, error) { return nil, nil },
		"empty":      each(),
		"zero":       each(0, 0, 0),
		"not finite": each(1, float32(math.NaN()), 1),
		"dimensions": each(1, 2),
	} {
		t.Run(cause, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				e := &scripted{}
				ix := index(t, selector.Hybrid(e), catalogue())
				e.fault = fault
				got := search(t, ix, q)
				if !slices.Equal(got.Names, want) || got.Degraded == nil || !strings.Contains(got.Degraded.Error(), cause) {
					t.Errorf("got %+v, want %v and the cause", got, want)
				}
			})
		})
	}
}

func TestOutageFromTheStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		down := errors.New("down")
		e := &scripted{fault: func(context.Context, [][]float32) ([][]float32, error) { return nil, down }}
		ix := index(t, selector.Hybrid(e), catalogue())
		for range 10 {
			if got := search(t, ix, selector.Query{Text: "I am hungry"}); !errors.Is(got.Degraded, down) {
				t.Fatalf("got %+v, want it degraded", got)
			}
		}
		if got := e.embedded[selector.ForQuery]; got != 3 {
			t.Errorf("asked a dead service %d times, want 3", got)
		}
		e.fault = nil
		time.Sleep(time.Minute)
		got := search(t, ix, selector.Query{Text: "I am hungry"})
		if wantFirst(t, got, "book_table"); got.Degraded != nil {
			t.Errorf("still degraded: %v", got.Degraded)
		}
	})
}

func TestCancellingIsAnErrorNotAnOutage(t *testing.T) {
	e := &scripted{fault: func(ctx context.Context, v [][]float32) ([][]float32, error) { return v, ctx.Err() }}
	ix := index(t, selector.Hybrid(e), catalogue())
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for range 5 {
		if _, err := ix.Search(ctx, selector.Query{Text: "I am hungry"}); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v, want the context's error", err)
		}
	}
	wantFirst(t, search(t, ix, selector.Query{Text: "I am hungry"}), "book_table")
}
