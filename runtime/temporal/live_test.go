//go:build live

package temporal_test

import (
	"context"
	"errors"
	"log/slog"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"google.golang.org/protobuf/proto"

	"github.com/agentica-go/agentica/internal/live"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/store/postgres"
	"github.com/agentica-go/agentica/runtime/temporal"
	"github.com/agentica-go/agentica/runtime/tool"
)

var quiet = log.NewStructuredLogger(slog.New(slog.DiscardHandler))

func connect(port string) client.Client {
	return must(client.NewLazyClient(client.Options{HostPort: "127.0.0.1:" + port, Logger: quiet}))
}

// A cluster is a Temporal server that keeps its state in a file, and an empty store.
type cluster struct {
	tb              testing.TB
	port, file, url string
	client          client.Client
	store           *postgres.Store
	kill            func()
}

func newCluster(tb testing.TB) *cluster {
	c := &cluster{tb: tb, port: live.Env(tb, "AGENTICA_TEMPORAL_PORT"), file: filepath.Join(tb.TempDir(), "temporal.db"), url: live.Postgres(tb)}
	c.client, c.store = connect(c.port), must(postgres.Open(tb.Context(), c.url))
	tb.Cleanup(c.store.Close)
	tb.Cleanup(c.client.Close)
	c.start()
	return c
}

func (c *cluster) start() {
	c.kill = live.Start(c.tb, exec.Command("temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", c.port,
		"--db-filename", c.file, "--sqlite-pragma", "journal_mode=WAL"))
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		_, err := c.client.ListWorkflow(c.tb.Context(), &workflowservice.ListWorkflowExecutionsRequest{PageSize: 1})
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			c.tb.Fatal(err)
		}
	}
}

// serve returns a driver with a worker in this process.
func (c *cluster) serve(a *agent.Agent, config temporal.Config) *temporal.Driver {
	config.TaskQueue = "shop"
	d, w := must(temporal.New(c.client, a, config)), worker.New(c.client, "shop", worker.Options{})
	d.Register(w)
	if err := w.Start(); err != nil {
		c.tb.Fatal(err)
	}
	c.tb.Cleanup(w.Stop)
	return d
}

// history returns that of a conversation's latest run, once the run has ended.
func (c *cluster) history(conversation *temporal.Conversation) *history.History {
	h := &history.History{}
	for events := c.client.GetWorkflowHistory(c.tb.Context(), conversation.WorkflowID(), "", true, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		h.Events = append(h.Events, must(events.Next()))
	}
	return h
}

func wantErr(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

func TestLiveConversation(t *testing.T) {
	var down atomic.Bool
	var events atomic.Int32
	charging, cancelled := make(chan bool), make(chan bool)
	c := newCluster(t)
	d := c.serve(newShop(c.store, func(ctx context.Context, req *model.Request) (*model.Response, error) {
		if down.Load() {
			return nil, &model.Error{Kind: model.ErrQuota}
		}
		return clerk(ctx, req)
	}, func(ctx context.Context, name, order string) (any, error) {
		switch name {
		case "label":
			return 42, nil
		case "look":
			return strings.Repeat("private ", 500_000), nil
		case "charge":
			charging <- true
			<-ctx.Done()
			cancelled <- true
		}
		return agent.Owner(ctx) + " " + order, nil
	}), temporal.Config{Heartbeat: 5 * time.Second, OnEvent: func(agent.Key, agent.Event) { events.Add(1) }})
	ctx, cancel := context.WithTimeout(agent.AsOwner(t.Context(), "ada"), 3*time.Minute)
	defer cancel()

	t.Run("a typed answer, over several turns", func(t *testing.T) {
		conversation := d.Start(ctx)
		for range 5 {
			if n := must(agent.Call(ctx, conversation, tool.Int, "label")); n != 42 || events.Load() == 0 {
				t.Errorf("got %d, and %d events", n, events.Load())
			}
		}
		_, err := d.Open(t.Context(), conversation.ID())
		wantErr(t, err, agent.ErrNotFound)
	})
	t.Run("history holds no content, and replays", func(t *testing.T) {
		conversation := d.Start(ctx)
		reply := must(conversation.Chat(ctx, "look", agent.Attach(model.Text(strings.Repeat("private ", 20_000)))))
		whole, h := must(reply.Conversation.Artifact(ctx, reply.Calls[0].Result.Artifact)), c.history(conversation)
		if data := must(proto.Marshal(h)); len(whole) < 4e6 || len(data) > 32<<10 || strings.Contains(string(data), "private") {
			t.Errorf("a result of %d bytes left a history of %d", len(whole), len(data))
		}
		replayer := worker.NewWorkflowReplayer()
		d.Register(workflowsOnly{replayer})
		wantErr(t, replayer.ReplayWorkflowHistory(quiet, h), nil)
	})
	t.Run("decisions", func(t *testing.T) {
		conversation := d.Start(ctx)
		reply, err := conversation.Chat(ctx, "refund refund refund")
		wantErr(t, err, agent.ErrPaused)
		calls := reply.Pending
		if _, err := conversation.Resume(ctx, agent.Edit(calls[0].ID, "eve", `{}`)); !errors.As(err, new(*tool.Failure)) {
			t.Fatalf("a wrong edit gave %v", err)
		}
		_, err = conversation.Resume(ctx, agent.Edit(calls[0].ID, "eve", `{"order":"edited"}`))
		wantErr(t, err, agent.ErrPaused)
		_, err = conversation.Resume(ctx, agent.Allow(calls[1].ID, "eve"), agent.Allow(calls[1].ID, "eve"))
		wantErr(t, err, agent.ErrNotPending)
		reply = must(must(d.Open(ctx, conversation.ID())).Resume(ctx, agent.Allow(calls[1].ID, "eve"), agent.Deny(calls[2].ID, "eve", "")))
		if !strings.Contains(reply.Text, "ada edited") || !strings.Contains(reply.Text, "ada private") || reply.Calls[2].Result.Status != loop.Denied {
			t.Errorf("got %q", reply.Text)
		}
		_, err = conversation.Resume(ctx, agent.Allow(calls[1].ID, "eve"))
		wantErr(t, err, agent.ErrNotPending)
	})
	t.Run("a failure keeps its kind, and can be resumed", func(t *testing.T) {
		conversation := d.Start(ctx)
		down.Store(true)
		_, err := conversation.Chat(ctx, "label")
		down.Store(false)
		wantErr(t, err, model.ErrQuota)
		if reply := must(conversation.Resume(ctx)); reply.Text != "42" {
			t.Errorf("got %q", reply.Text)
		}
	})
	t.Run("stop", func(t *testing.T) {
		conversation := d.Start(ctx)
		wantErr(t, conversation.Send(ctx, "charge"), nil)
		<-charging
		wantErr(t, conversation.Stop(ctx), nil)
		select {
		case <-cancelled:
		case <-time.After(time.Minute):
			t.Fatal("the tool's context was not cancelled")
		}
		reply, err := conversation.Wait(ctx)
		if wantErr(t, err, context.Canceled); reply.Calls[0].Result.Status != loop.Unknown {
			t.Errorf("got %+v", reply.Calls[0].Result)
		}
		must(conversation.Chat(ctx, "label"))
	})
}

// BenchmarkTurn times a turn with one call, whose model and tool take no time.
func BenchmarkTurn(b *testing.B) {
	c := newCluster(b)
	a := newShop(c.store, clerk, func(context.Context, string, string) (any, error) { return "ok", nil })
	d := c.serve(a, temporal.Config{})
	b.Run("postgres", func(b *testing.B) {
		for b.Loop() {
			must(a.Chat(b.Context(), "charge"))
		}
		b.ReportMetric(float64(b.Elapsed().Microseconds())/1000/float64(b.N), "ms/turn")
		b.ReportMetric(c.storedBytes()/float64(b.N), "row-B/turn")
	})
	b.Run("temporal", func(b *testing.B) {
		last := d.Start(b.Context())
		must(last.Chat(b.Context(), "charge"))
		for b.Loop() {
			last = d.Start(b.Context())
			must(last.Chat(b.Context(), "charge"))
		}
		h, steps := c.history(last), 0.0
		for _, e := range h.Events {
			if e.EventType == enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED {
				steps++
			}
		}
		turn := float64(b.Elapsed().Microseconds()) / 1000 / float64(b.N)
		b.ReportMetric(turn, "ms/turn")
		b.ReportMetric(turn/steps, "ms/step")
		b.ReportMetric(steps, "steps/turn")
		b.ReportMetric(float64(len(h.Events)), "events/turn")
		b.ReportMetric(float64(proto.Size(h)), "history-B/turn")
	})
}

// storedBytes is the size of the store's rows, without indexes.
func (c *cluster) storedBytes() (n float64) {
	ctx := c.tb.Context()
	conn := must(pgx.Connect(ctx, c.url))
	defer conn.Close(ctx)
	err := conn.QueryRow(ctx, `
		SELECT (SELECT sum(pg_column_size(e.*)) FROM agentica_entries e) + (SELECT sum(pg_column_size(c.*)) FROM agentica_conversations c)`).Scan(&n)
	return must(n, err)
}

type workflowsOnly struct{ worker.WorkflowReplayer }

func (workflowsOnly) RegisterActivityWithOptions(any, activity.RegisterOptions) {}
