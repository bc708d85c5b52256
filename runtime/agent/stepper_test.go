package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/store"
	"github.com/agentica-go/agentica/runtime/tool"
)

// randomLog returns the log of a few turns with random settings, replies and decisions.
func randomLog(t *testing.T, random *rand.Rand) []loop.Entry {
	m := modeltest.Step(func(ctx context.Context, req *model.Request) (*model.Response, error) {
		parts := []model.Part{model.Text(strings.Repeat("7", 1+random.IntN(2)*900))}
		for range random.IntN(4) {
			parts = append(parts, call([]string{"stock", "stock", "reorder", "scrap", "nothing"}[random.IntN(5)], sku("A1")))
		}
		return modeltest.Reply(parts...)(ctx, req)
	})
	options := []agent.Option{new(depot).tools(), agent.WithLimits(agent.Limits{
		Rounds: random.IntN(5), Failures: random.IntN(3), Tokens: random.Int64N(3) * 2000, Context: random.Int64N(3) * 600,
	})}
	for _, stage := range []agent.Stage{agent.Initialize{}, agent.Cancel{}, agent.Select{Always: true}, agent.Describe{Off: random.IntN(3) == 0}} {
		if random.IntN(2) == 0 {
			options = append(options, agent.WithStages(stage))
		}
	}
	c := newAgent(t, m, options...).Start(t.Context())
	for range 6 {
		switch pending := c.Pending(); {
		case len(pending) > 0 && random.IntN(4) > 0:
			_, _ = c.Resume(t.Context(), agent.Decision{Call: pending[len(pending)-1].ID, Allow: random.IntN(2) == 0})
		case random.IntN(4) == 0:
			_, _ = agent.Call(t.Context(), c, tool.Int, "Count the stock")
		default:
			_, _ = c.Chat(t.Context(), "Check the stock, reorder and scrap")
		}
	}
	return c.Log()
}

func TestAnOutlineTakesTheSameStep(t *testing.T) {
	describe := func(action loop.Action) string {
		text := string(action.Kind)
		for _, c := range action.Calls {
			text += " " + c.ID
		}
		return text
	}
	random, seen := rand.New(rand.NewPCG(1, 2)), map[loop.Kind]bool{}
	for range 100 {
		var state loop.State
		for _, e := range randomLog(t, random) {
			wantErr(t, state.Append(e), nil)
			text := jsonOf(t, state.Outline())
			lacks(t, text, "A1", "Check the")
			var outline loop.Outline
			wantErr(t, json.Unmarshal([]byte(text), &outline), nil)
			equal(t, describe(outline.Next()), describe(state.Next()))
			seen[state.Next().Kind] = true
		}
	}
	if len(seen) < 12 {
		t.Errorf("only these kinds of action came up: %v", seen)
	}
}

func TestAStepperKeepsTheTimeLimitAcrossSteps(t *testing.T) {
	a := newAgent(t, modeltest.Say("Hello."), agent.WithStore(&store.Memory{}))
	s := a.Start(t.Context()).Stepper()
	wantErr(t, s.Begin(t.Context(), "Hi"), nil)
	spent := time.Minute
	wantErr(t, s.Step(t.Context(), &spent), nil)
	if spent < time.Minute || !s.Outline().Open {
		t.Fatalf("spent %v, outline %+v", spent, s.Outline())
	}
	spent = 10 * time.Minute
	wantErr(t, s.Step(t.Context(), &spent), nil)
	if _, err := s.Reply(nil); !errors.Is(err, agent.ErrTimeLimit) {
		t.Errorf("got %v, want ErrTimeLimit", err)
	}
}
