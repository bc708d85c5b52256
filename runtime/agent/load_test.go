package agent_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"github.com/agentica-go/agentica/internal/vendortest"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/store"
	"github.com/agentica-go/agentica/runtime/tool"
)

// unreliable answers each message with three calls, except that it often fails.
func unreliable(faults *atomic.Int64) func(*vendortest.Request) vendortest.Reply {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(1, 2))
	return func(req *vendortest.Request) vendortest.Reply {
		reply := vendortest.Reply{Think: true, Text: "All done."}
		if len(req.Results) == 0 {
			reply.Calls = []vendortest.Call{{Name: "stock", Args: sku("A1")}, {Name: "stock", Args: sku("B2")}, {Name: "scrap", Args: sku("A1")}}
		}
		mu.Lock()
		defer mu.Unlock()
		switch random.IntN(10) {
		case 0:
			reply = vendortest.Reply{Status: http.StatusTooManyRequests}
		case 1:
			reply.BreakOff = true
		default:
			return reply
		}
		faults.Add(1)
		return reply
	}
}

func TestThousandConversations(t *testing.T) {
	before := goleak.IgnoreCurrent()
	t.Cleanup(func() { goleak.VerifyNone(t, before) }) // after the servers have closed

	var runs sync.Map // from a call's id to its owner
	count := func(ctx context.Context, _ string) (any, error) {
		if _, again := runs.LoadOrStore(tool.CallID(ctx), agent.Owner(ctx)); again {
			t.Errorf("call %s ran twice", tool.CallID(ctx))
		}
		return agent.Owner(ctx), nil
	}
	var faults, cancelled atomic.Int64
	var agents []*agent.Agent
	for _, api := range vendortest.APIs() {
		s := vendortest.New(t, api, unreliable(&faults))
		s.Forget = true
		agents = append(agents, newAgent(t, s.Model(), agent.WithStore(&store.Memory{}),
			agent.WithTools(tool.Set{skuTool("stock", tool.ReadOnly, count), skuTool("scrap", tool.Destructive, count)})))
	}

	conversations := make([]*agent.Conversation, 1000)
	var wg sync.WaitGroup
	for i := range conversations {
		wg.Go(func() {
			a, ctx := agents[i%len(agents)], agent.AsOwner(t.Context(), fmt.Sprint("user ", i))
			c := a.Start(ctx)
			// A third are left alone, and the rest are cancelled or abandoned at some event.
			first, cancel := context.WithCancel(ctx)
			defer cancel()
			seen := 0
			for _, err := range c.Stream(first, "Clear out A1") {
				if err != nil {
					break
				}
				if seen++; seen == 1+i/3%10 && i%3 > 0 {
					if cancelled.Add(1); i%3 == 1 {
						break
					}
					cancel()
				}
			}
			for err := errors.New("not yet"); err != nil; {
				if c, err = a.Open(ctx, c.ID()); err != nil {
					t.Error(err)
					return
				}
				var decisions []agent.Decision
				for _, pending := range c.Pending() {
					decisions = append(decisions, agent.Allow(pending.ID, "eve"))
				}
				if _, err = c.Resume(ctx, decisions...); t.Failed() {
					return
				}
			}
			conversations[i] = c
		})
	}
	if wg.Wait(); t.Failed() {
		return
	}

	succeeded := 0
	for i, c := range conversations {
		state, owner := replayed(t, c), fmt.Sprint("user ", i)
		equal(t, []any{state.Ended(), len(state.Calls())}, []any{loop.Done, 3})
		for _, call := range state.Calls() {
			ranFor, ran := runs.Load(call.ID)
			if ran && (!call.Started || ranFor != owner) || call.Result.Status == loop.OK && call.Result.Text != owner || i%3 == 0 && !ran {
				t.Errorf("%s: %+v with %+v ran for %v", owner, call, call.Result, ranFor)
			}
			if call.Result.Status == loop.OK {
				succeeded++
			}
		}
	}
	t.Logf("%d faults, %d cancellations, %d of 3000 calls succeeded", faults.Load(), cancelled.Load(), succeeded)
	if faults.Load() < 100 || cancelled.Load() < 100 {
		t.Error("too little went wrong to show anything")
	}
}
