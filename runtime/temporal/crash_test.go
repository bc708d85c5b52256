//go:build live

package temporal_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/sdk/worker"

	"github.com/agentica-go/agentica/internal/live"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/store/postgres"
	"github.com/agentica-go/agentica/runtime/temporal"
	"github.com/agentica-go/agentica/runtime/tool"
)

// Every conversation continues as new at least once.
var crashConfig = temporal.Config{TaskQueue: "shop", Heartbeat: 10 * time.Second, RunSteps: 6}

func TestMain(m *testing.M) {
	if ledger := os.Getenv("AGENTICA_LEDGER"); ledger != "" {
		panic(work(ledger))
	}
	m.Run()
}

// work is a worker process. Its tools note each start in a ledger, which is the
// world outside Temporal and the store.
func work(path string) error {
	ledger := must(os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600))
	c, db := connect(os.Getenv("AGENTICA_TEMPORAL_PORT")), must(postgres.Open(context.Background(), os.Getenv("AGENTICA_STORE")))
	a := newShop(db, clerk, func(ctx context.Context, name, _ string) (any, error) {
		must(fmt.Fprintln(ledger, tool.CallID(ctx), time.Now().UnixNano()))
		time.Sleep(time.Second)
		return name, nil
	})
	for {
		w := worker.New(c, crashConfig.TaskQueue, worker.Options{})
		must(temporal.New(c, a, crashConfig)).Register(w)
		if w.Start() == nil {
			select {}
		}
		time.Sleep(time.Second) // the server is away
	}
}

func TestLiveCrashes(t *testing.T) {
	const conversations, workers = 200, 3
	c, ledger, began := newCluster(t), filepath.Join(t.TempDir(), "ledger"), time.Now()
	d := must(temporal.New(c.client, newShop(c.store, clerk, nil), crashConfig))
	ctx, cancel := context.WithTimeout(t.Context(), 12*time.Minute)
	defer cancel()

	// Half of the conversations leave their approval waiting until the server has
	// been restarted and every worker has been killed.
	var waiting, survived atomic.Int32
	var wg sync.WaitGroup
	replaced, done := make(chan struct{}), make(chan struct{})
	replies := make([]*agent.Reply, conversations)
	for i := range conversations {
		wg.Go(func() {
			ctx := agent.AsOwner(ctx, strconv.Itoa(i))
			conversation := d.Start(ctx)
			reply, err := conversation.Chat(ctx, "look charge refund")
			if !errors.Is(err, agent.ErrPaused) {
				t.Errorf("conversation %d did not pause: %v", i, err)
				return
			}
			if i%2 == 0 {
				waiting.Add(1)
				select {
				case <-replaced:
				case <-ctx.Done():
				}
			}
			if replies[i], err = conversation.Resume(ctx, agent.Allow(reply.Pending[0].ID, "eve")); err != nil {
				t.Errorf("conversation %d: %v", i, err)
			}
		})
	}
	go func() { wg.Wait(); close(done) }()

	startWorker := func() func() { return live.Start(t, live.Self("AGENTICA_LEDGER="+ledger, "AGENTICA_STORE="+c.url)) }
	var kill [workers]func()
	for i := range kill {
		kill[i] = startWorker()
	}
	random, kills, killedSince := rand.New(rand.NewPCG(1, 2)), 0, map[int]bool{}
	for running := true; running; {
		select {
		case <-done:
			running = false
			continue
		case <-time.After(time.Duration(2000+random.IntN(6000)) * time.Millisecond):
		}
		victim := random.IntN(workers)
		kill[victim]()
		kill[victim] = startWorker()
		kills++
		switch {
		case survived.Load() == 0 && waiting.Load() >= conversations/10:
			survived.Store(waiting.Load())
			c.kill()
			c.start()
			t.Logf("restarted the server after %v", time.Since(began).Round(time.Second))
		case survived.Load() > 0 && !killedSince[victim]:
			if killedSince[victim] = true; len(killedSince) == workers {
				close(replaced)
			}
		}
	}
	if t.Failed() {
		return
	}
	unknown, repeated := audit(t, ledger, replies)
	t.Logf("%d conversations finished in %v, through %d killed workers; %d approvals waited through the restart; %d calls became unknown and %d were repeated",
		conversations, time.Since(began).Round(time.Second), kills, survived.Load(), unknown, repeated)
	if unknown == 0 || repeated == 0 {
		t.Error("the kills missed the calls, so this run shows nothing")
	}
}

// audit compares what the logs say with what the tools really did.
func audit(t *testing.T, ledger string, replies []*agent.Reply) (unknown, repeated int) {
	starts := map[string][]time.Time{}
	for line := range strings.Lines(string(must(os.ReadFile(ledger)))) {
		var id string
		var at int64
		must(fmt.Sscan(line, &id, &at))
		starts[id] = append(starts[id], time.Unix(0, at))
	}
	for _, reply := range replies {
		finished := map[string]time.Time{}
		for _, e := range reply.Conversation.Log() {
			if result, ok := e.Fact.(*loop.Result); ok {
				finished[result.Call] = e.Time
			}
		}
		told := strings.Split(reply.Text, "|")
		if len(told) != 3 || reply.Calls[2].Decision.By != "eve" {
			t.Fatalf("got %+v", reply)
		}
		for i, call := range reply.Calls {
			ran := starts[call.ID]
			delete(starts, call.ID)
			switch status := call.Result.Status; {
			case len(ran) > 1 && !call.ReadOnly:
				t.Errorf("%s ran %d times", call.Tool, len(ran))
			case len(ran) > 1 && ran[len(ran)-1].After(finished[call.ID]):
				t.Errorf("%s ran again after it had finished", call.Tool)
			case status == loop.OK && len(ran) == 0:
				t.Errorf("%s has a result and never ran", call.Tool)
			case status != loop.OK && len(ran) > 0 && !strings.Contains(told[i], "is unknown"):
				t.Errorf("%s ran, and the model was told %q", call.Tool, told[i])
			case status == loop.Unknown:
				unknown++
			case len(ran) > 1:
				repeated++
			}
		}
	}
	if len(starts) > 0 {
		t.Errorf("%d calls ran that no log has", len(starts))
	}
	return unknown, repeated
}
