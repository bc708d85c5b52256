package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	openaisdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/agentica-go/agentica/bench/internal/report"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/openai"
)

// growth compares turn 100 with turn 10. The loop alone never reads the history,
// so it is measured again with a provider that has to encode it.
func growth(ctx context.Context, table *report.Table) error {
	wire := &cannedChat{}
	provider := openai.NewChat(openaisdk.NewClient(
		option.WithBaseURL("http://127.0.0.1/v1"), option.WithAPIKey("none"), option.WithHTTPClient(&http.Client{Transport: wire})), "scripted")
	bare := model.Func(scriptedInfo, scripted)

	var withProvider, alone [2]time.Duration
	var size [2]int
	for i, turn := range []int{10, 100} {
		const few, many = 100, 1000
		var err error
		wire.bytes = 0
		if withProvider[i], err = cpuOfTurn(ctx, turn, few, provider); err != nil {
			return err
		}
		size[i] = wire.bytes / few
		if alone[i], err = cpuOfTurn(ctx, turn, many, bare); err != nil {
			return err
		}
	}
	row := func(name string, times [2]time.Duration) report.Row {
		cell := func(i int) string { return fmt.Sprintf("%s for %d B", micros(times[i]), size[i]) }
		perByte := func(i int) float64 { return float64(times[i]) / float64(size[i]) }
		return report.Row{Name: "turn 100 against turn 10 per byte, " + name, Ours: cell(1), Peer: cell(0), Value: perByte(1) / perByte(0), Unit: "x"}
	}
	table.AtMost(row("loop", alone), 1.5)
	table.AtMost(row("loop and Chat provider", withProvider), 1.5)
	return nil
}

// cpuOfTurn takes n conversations to the given turn, and measures that one on m.
func cpuOfTurn(ctx context.Context, turn, n int, m model.Model) (time.Duration, error) {
	generate := scripted
	a, err := newAgent(model.Func(m.Info(), func(ctx context.Context, req *model.Request, stream func(model.Delta)) (*model.Response, error) {
		return generate(ctx, req, stream)
	}))
	if err != nil {
		return 0, err
	}
	conversations := make([]*agent.Conversation, n)
	for i := range conversations {
		conversations[i] = a.Start(ctx)
		for range turn - 1 {
			if err := take(ctx, conversations[i]); err != nil {
				return 0, err
			}
		}
	}
	generate = m.Generate
	return cpuEach(n, func(i int) error { return take(ctx, conversations[i]) })
}

// cannedChat answers Chat Completions requests without a socket, and counts their bytes.
type cannedChat struct{ bytes int }

func (c *cannedChat) RoundTrip(req *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return nil, err
	}
	c.bytes += len(body)
	choice := `"delta":{"content":"` + answer + `"},"finish_reason":"stop"`
	if bytes.LastIndex(body, []byte(question)) > bytes.LastIndex(body, []byte(`"tool_call_id"`)) {
		choice = `"delta":{"tool_calls":[{"index":0,"id":"c1","type":"function","function":{"name":"search","arguments":` +
			strconv.Quote(args) + `}}]},"finish_reason":"tool_calls"`
	}
	return &http.Response{
		StatusCode: http.StatusOK, Request: req, Header: http.Header{"Content-Type": {"text/event-stream"}},
		Body: io.NopCloser(strings.NewReader(`data: {"choices":[{"index":0,` + choice + "}]}\n\ndata: [DONE]\n\n")),
	}, req.Body.Close()
}
