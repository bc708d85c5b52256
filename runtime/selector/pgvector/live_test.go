//go:build live

package pgvector_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/agentica-go/agentica/runtime/selector"
	"github.com/agentica-go/agentica/runtime/selector/openaiembed"
	"github.com/agentica-go/agentica/runtime/selector/pgvector"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func env(t *testing.T, name string) string {
	value := os.Getenv(name)
	if value == "" {
		t.Skipf("needs %s: run make live ONLY=pgvector", name)
	}
	return value
}

// database makes an empty database. Each pool for it stands for one process.
func database(t *testing.T) (connect func() *pgxpool.Pool) {
	config, err := pgxpool.ParseConfig(env(t, "AGENTICA_POSTGRES_URL"))
	check(t, err)
	connect = func() *pgxpool.Pool {
		pool, err := pgxpool.NewWithConfig(t.Context(), config.Copy())
		check(t, err)
		t.Cleanup(pool.Close)
		return pool
	}
	name := "test_" + strings.ToLower(rand.Text())
	_, err = connect().Exec(t.Context(), "CREATE DATABASE "+name)
	check(t, err)
	config.ConnConfig.Database = name
	return connect
}

// counted is a real embedding model that counts the tools it embeds.
type counted struct {
	selector.Embedder
	tools atomic.Int64
}

func embedder(t *testing.T) *counted {
	client := openai.NewClient(option.WithBaseURL(env(t, "AGENTICA_EMBEDDINGS_URL")), option.WithAPIKey("none"))
	return &counted{Embedder: openaiembed.New(client, "all-MiniLM-L6-v2")}
}

func (c *counted) Embed(ctx context.Context, purpose selector.Purpose, texts []string) ([][]float32, error) {
	if purpose == selector.ForTools {
		c.tools.Add(int64(len(texts)))
	}
	return c.Embedder.Embed(ctx, purpose, texts)
}

func catalogue() []selector.Tool {
	tools := []selector.Tool{
		{Name: "book_table", Description: "Reserves a table at a restaurant."},
		{Name: "get_forecast", Description: "Returns the weather for a city."},
		{Name: "x'); DROP TABLE agentica_tool_vectors_v1; --", Description: "Translates text.\x00"},
	}
	for i := range 100 {
		tools = append(tools, selector.Tool{Name: fmt.Sprintf("ledger_%d", i), Description: "Posts an entry to the accounts."})
	}
	return tools
}

// No word of it is in the catalogue.
const umbrella = "Will it rain tomorrow?"

func open(t *testing.T, e selector.Embedder, pool *pgxpool.Pool) selector.Index {
	store := pgvector.New(pool)
	check(t, store.Migrate(t.Context()))
	ix, err := selector.Hybrid(e, selector.WithStore(store)).Index(t.Context(), catalogue())
	check(t, err)
	return ix
}

func search(t *testing.T, ix selector.Index, q selector.Query) selector.Result {
	t.Helper()
	result, err := ix.Search(t.Context(), q)
	check(t, err)
	return result
}

func TestAgreesWithMemory(t *testing.T) {
	e := embedder(t)
	stored := open(t, e, database(t)())
	memory, err := selector.Hybrid(e).Index(t.Context(), catalogue())
	check(t, err)
	for first, q := range map[string]selector.Query{
		"get_forecast": {Text: umbrella},
		"book_table":   {Text: umbrella + " I would love dinner out.", Allow: func(name string) bool { return name != "get_forecast" }},
	} {
		q.Limit = 3
		got, want := search(t, stored, q), search(t, memory, q)
		if got.Degraded != nil || !slices.Equal(got.Names, want.Names) || got.Names[0] != first {
			t.Errorf("%s: got %+v, want %v with %s first", q.Text, got, want.Names, first)
		}
	}
}

func TestProcessesThatStartTogetherEmbedEachToolOnce(t *testing.T) {
	connect, e := database(t), embedder(t)
	var wg sync.WaitGroup
	for range 6 {
		store := pgvector.New(connect())
		wg.Go(func() {
			migrated := store.Migrate(t.Context())
			_, err := selector.Hybrid(e, selector.WithStore(store)).Index(t.Context(), catalogue())
			if err := errors.Join(migrated, err); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	got := search(t, open(t, e, connect()), selector.Query{Text: umbrella})
	if n := e.tools.Load(); n != int64(len(catalogue())) || got.Degraded != nil {
		t.Errorf("embedded %d tools, want %d; degraded: %v", n, len(catalogue()), got.Degraded)
	}
}

func TestDeletedRowsComeBack(t *testing.T) {
	pool := database(t)()
	ix := open(t, embedder(t), pool)
	_, err := pool.Exec(t.Context(), "TRUNCATE agentica_tool_vectors_v1")
	check(t, err)
	if got := search(t, ix, selector.Query{Text: umbrella}); !errors.Is(got.Degraded, selector.ErrNoVector) {
		t.Errorf("got %+v, want it degraded", got)
	}
	if got := search(t, ix, selector.Query{Text: umbrella}); got.Degraded != nil || got.Names[0] != "get_forecast" {
		t.Errorf("got %+v, want it whole again", got)
	}
}

func TestLexicalSearchOutlivesTheDatabase(t *testing.T) {
	pool := database(t)()
	ix := open(t, embedder(t), pool)
	pool.Close()
	if got := search(t, ix, selector.Query{Text: "weather"}); got.Degraded == nil || !slices.Equal(got.Names, []string{"get_forecast"}) {
		t.Errorf("got %+v, want a degraded answer", got)
	}
}

func TestModelsOfDifferentSizesShareTheTable(t *testing.T) {
	store := pgvector.New(database(t)())
	check(t, store.Migrate(t.Context()))
	// 3,072 dimensions are more than pgvector's own indexes take.
	for i, size := range []int{2, 3072} {
		keys, vector := []selector.Key{{byte(i)}}, slices.Repeat([]float32{0.5}, size)
		check(t, store.Fill(t.Context(), keys, func([]int) ([][]float32, error) { return [][]float32{vector}, nil }))
		rows, err := store.Compare(t.Context(), keys, [][]float32{vector})
		check(t, err)
		if want := float32(size) / 4; rows[0][0] != want {
			t.Errorf("%d dimensions: got %v, want %v", size, rows, want)
		}
	}
}
