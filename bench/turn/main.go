// Turn measures the CPU that the loop itself spends on a turn with one tool call,
// beside two other frameworks, and how that grows with the conversation.
package main

import (
	"context"
	"fmt"
	"log"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/agentica-go/agentica/bench/internal/report"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/model"
)

func main() {
	ctx := context.Background()
	table := report.New("A one-tool turn on a scripted model (process CPU, garbage collection included)")
	for _, measure := range []func(context.Context, *report.Table) error{compare, growth} {
		if err := measure(ctx, table); err != nil {
			log.Fatal(err)
		}
	}
	if err := table.Close(); err != nil {
		log.Fatal(err)
	}
}

// scripted does as little as the peers' models do.
func scripted(_ context.Context, req *model.Request, _ func(model.Delta)) (*model.Response, error) {
	last := req.Messages[len(req.Messages)-1].Parts[0].Result
	if last == nil {
		return &model.Response{Message: model.Assistant(model.Call{ID: "c1", Name: "search", Args: args}.Part()), Stop: model.StopCalls}, nil
	}
	return &model.Response{Message: model.Assistant(model.Text(answer)), Stop: model.StopEnd}, expect(last.Text, result)
}

var scriptedInfo = model.Info{Provider: "scripted", Name: "scripted"}

func newAgent(m model.Model) (*agent.Agent, error) {
	return agent.New(m, agent.WithSystemPrompt(system), agent.WithTools(Tools()))
}

func take(ctx context.Context, to agent.Chatter) error {
	reply, err := to.Chat(ctx, question)
	if err != nil {
		return err
	}
	return expect(reply.Text, answer)
}

func ourTurn(ctx context.Context) (func() error, error) {
	a, err := newAgent(model.Func(scriptedInfo, scripted))
	return func() error { return take(ctx, a) }, err
}

// compare runs the contenders by turns, so that they meet the same noise, and takes medians.
func compare(ctx context.Context, table *report.Table) error {
	const samples, turns = 9, 10_000
	var times [3][]time.Duration
	for range samples {
		for i, setUp := range []func(context.Context) (func() error, error){ourTurn, einoTurn, fantasyTurn} {
			turn, err := setUp(ctx)
			if err != nil {
				return err
			}
			each, err := cpuEach(turns, func(int) error { return turn() })
			if err != nil {
				return err
			}
			times[i] = append(times[i], each)
		}
	}
	ours, eino, fantasy := median(times[0]), median(times[1]), median(times[2])
	row := func(name string, peer time.Duration) report.Row {
		return report.Row{Name: name, Ours: micros(ours), Peer: micros(peer), Value: float64(ours) / float64(peer), Unit: "x"}
	}
	table.Note(row("against eino", eino))
	table.Note(row("against fantasy", fantasy))
	table.AtMost(row("against the faster", min(eino, fantasy)), 0.5)
	return nil
}

func cpuEach(n int, do func(i int) error) (time.Duration, error) {
	runtime.GC()
	start := cpu()
	for i := range n {
		if err := do(i); err != nil {
			return 0, err
		}
	}
	return (cpu() - start) / time.Duration(n), nil
}

func cpu() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		log.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

func micros(d time.Duration) string { return fmt.Sprintf("%.1f µs", d.Seconds()*1e6) }
