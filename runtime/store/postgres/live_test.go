//go:build live

package postgres_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/agentica-go/agentica/internal/live"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/store/postgres"
	"github.com/agentica-go/agentica/runtime/store/storetest"
	"github.com/agentica-go/agentica/runtime/tool"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func open(t testing.TB, url string) *postgres.Store {
	s := must(postgres.Open(t.Context(), url))
	t.Cleanup(s.Close)
	return s
}

func TestContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T) agent.Store { return open(t, live.Postgres(t)) })
}

func TestMigrate(t *testing.T) {
	url := live.Postgres(t)
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() { open(t, url) })
	}
	wg.Wait()

	conn := must(pgx.Connect(t.Context(), url))
	defer conn.Close(t.Context())
	must(conn.Exec(t.Context(), `INSERT INTO agentica_migrations (version) VALUES (99)`))
	if _, err := postgres.Open(t.Context(), url); err == nil || !strings.Contains(err.Error(), "version 99") {
		t.Errorf("tables of a later release gave %v", err)
	}
}

func TestAnyBytes(t *testing.T) {
	const odd = "a\x00\xff'); --"
	a := must(agent.New(modeltest.Say("Hello."), agent.WithStore(open(t, live.Postgres(t)))))
	ctx := agent.AsOwner(t.Context(), odd)
	must(a.Chat(ctx, "nul\x00"))
	if list := must(a.List(ctx)); len(list) != 1 || list[0].Title != "nul\x00" {
		t.Errorf("listed %+v", list)
	}
	if _, err := a.Open(ctx, odd); !errors.Is(err, agent.ErrNotFound) {
		t.Errorf("got %v, want ErrNotFound", err)
	}
}

func TestAgentsThatShareItRunAnApprovedCallOnce(t *testing.T) {
	url := live.Postgres(t)
	var ran atomic.Int32
	refund := tool.New(tool.Info{Name: "refund", Effect: tool.Destructive}, tool.Wrap("order", tool.Int),
		func(context.Context, *int) (any, error) { return ran.Add(1), nil })
	newAgent := func(step modeltest.Step) *agent.Agent {
		return must(agent.New(step, agent.WithStore(open(t, url)), agent.WithTools(tool.Set{refund})))
	}
	reply, err := newAgent(modeltest.Call("refund", `{"order":1}`)).Chat(t.Context(), "Refund it")
	if !errors.Is(err, agent.ErrPaused) {
		t.Fatal(err)
	}
	var wg sync.WaitGroup
	start := make(chan struct{})
	for range 8 {
		c := must(newAgent(modeltest.Say("Done.")).Open(t.Context(), reply.Conversation.ID()))
		wg.Go(func() {
			<-start
			_, err := c.Resume(t.Context(), agent.Allow(reply.Pending[0].ID, "eve"))
			if err != nil && !errors.Is(err, agent.ErrConflict) && !errors.Is(err, agent.ErrNotPending) {
				t.Error(err)
			}
		})
	}
	close(start)
	wg.Wait()
	if ran.Load() != 1 {
		t.Errorf("the call ran %d times", ran.Load())
	}
}
