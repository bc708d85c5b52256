package agentotel_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/agentotel"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/tool"
)

func TestSpansAndMetrics(t *testing.T) {
	spans, metrics := tracetest.NewSpanRecorder(), metric.NewManualReader()
	stock := tool.New(tool.Info{Name: "stock"}, tool.Wrap("sku", tool.String), func(_ context.Context, sku *string) (any, error) {
		switch *sku {
		case "secret panic":
			panic(*sku)
		case "secret error":
			return nil, errors.New(*sku)
		}
		return "secret result", nil
	})
	call := func(sku string) model.Part { return model.Call{Name: "stock", Args: `{"sku":"` + sku + `"}`}.Part() }
	a, err := agent.New(
		modeltest.New(
			modeltest.Reply(call("secret"), call("secret error"), call("secret panic")).WithUsage(model.Usage{Input: 100, Output: 7, CacheRead: 60}),
			modeltest.Fail(&model.Error{Kind: model.ErrRateLimited, Message: "secret"})),
		agent.WithTools(tool.Set{stock}),
		agentotel.Instrument(agentotel.Config{
			Name:           "depot",
			TracerProvider: trace.NewTracerProvider(trace.WithSpanProcessor(spans)),
			MeterProvider:  metric.NewMeterProvider(metric.WithReader(metrics)),
		}))
	if err != nil {
		t.Fatal(err)
	}
	reply, err := a.Chat(t.Context(), "secret question")
	if !errors.Is(err, model.ErrRateLimited) {
		t.Fatal(err)
	}

	ended := spans.Ended()
	root := ended[len(ended)-1]
	var got []string
	for _, span := range ended {
		attrs := attribute.NewSet(span.Attributes()...)
		line := span.Name()
		for _, key := range []attribute.Key{"gen_ai.usage.input_tokens", "gen_ai.usage.cache_read.input_tokens", "gen_ai.tool.call.id", "error.type"} {
			if v, ok := attrs.Value(key); ok {
				line += " " + v.String()
			}
		}
		got = append(got, line)
		if id, _ := attrs.Value("gen_ai.conversation.id"); id.AsString() != reply.Conversation.ID() {
			t.Errorf("%s has the conversation id %q", line, id.AsString())
		}
		if span != root && span.Parent().SpanID() != root.SpanContext().SpanID() {
			t.Errorf("%s is not a child of the turn", line)
		}
		if all := fmt.Sprint(attrs.Encoded(attribute.DefaultEncoder()), span.Status(), span.Events()); strings.Contains(all, "secret") {
			t.Errorf("%s records content: %s", line, all)
		}
	}
	want := []string{
		"chat scripted 100 60",
		"execute_tool stock " + reply.Calls[0].ID,
		"execute_tool stock " + reply.Calls[1].ID + " *errors.errorString",
		"execute_tool stock " + reply.Calls[2].ID + " panic",
		"chat scripted rate_limited",
		"invoke_agent depot rate_limited",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got spans %q, want %q", got, want)
	}

	var data metricdata.ResourceMetrics
	if err := metrics.Collect(t.Context(), &data); err != nil {
		t.Fatal(err)
	}
	totals := map[string]int64{}
	for _, m := range data.ScopeMetrics[0].Metrics {
		switch h := m.Data.(type) {
		case metricdata.Histogram[int64]:
			for _, point := range h.DataPoints {
				totals[m.Name] += point.Sum
			}
		case metricdata.Histogram[float64]:
			for _, point := range h.DataPoints {
				totals[m.Name] += int64(point.Count)
			}
		}
	}
	if totals["gen_ai.client.token.usage"] != 107 || totals["gen_ai.client.operation.duration"] != 2 {
		t.Errorf("got metrics %v", totals)
	}
}
