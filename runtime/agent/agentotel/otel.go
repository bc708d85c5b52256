// Package agentotel traces and measures an agent by OpenTelemetry's conventions
// for generative AI.
//
//	a, err := agent.New(m, agent.WithTools(tools), agentotel.Instrument(agentotel.Config{Name: "shop"}))
//
// A turn is an invoke_agent span, with a child for each model request and for
// each run of a tool. No message, argument, result or error text is recorded.
package agentotel

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	semconv "go.opentelemetry.io/otel/semconv/v1.40.0"
	"go.opentelemetry.io/otel/semconv/v1.40.0/genaiconv"
	"go.opentelemetry.io/otel/trace"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/tool"
)

const scope = "github.com/agentica-go/agentica/runtime/agent/agentotel"

// Attributes that the conventions have no name for.
const (
	stageKey  = attribute.Key("agentica.stage")
	pausedKey = attribute.Key("agentica.paused")
)

// Config says where telemetry goes. A nil provider is the global one.
type Config struct {
	// Name is the agent's name in its spans.
	Name           string
	TracerProvider trace.TracerProvider
	MeterProvider  metric.MeterProvider
}

// Instrument returns the option that makes an agent emit spans and metrics.
func Instrument(c Config) agent.Option {
	if c.TracerProvider == nil {
		c.TracerProvider = otel.GetTracerProvider()
	}
	if c.MeterProvider == nil {
		c.MeterProvider = otel.GetMeterProvider()
	}
	meter := c.MeterProvider.Meter(scope, metric.WithSchemaURL(semconv.SchemaURL))
	duration, durationErr := genaiconv.NewClientOperationDuration(meter, metric.WithExplicitBucketBoundaries(powers(0.01, 2)...))
	tokens, tokensErr := genaiconv.NewClientTokenUsage(meter, metric.WithExplicitBucketBoundaries(powers(1, 4)...))
	if err := errors.Join(durationErr, tokensErr); err != nil {
		otel.Handle(err) // the instruments then do nothing
	}
	in := &instruments{c.Name, c.TracerProvider.Tracer(scope, trace.WithSchemaURL(semconv.SchemaURL)), duration, tokens}
	return agent.WithOptions(agent.WithTurnMiddleware(in.turn), agent.WithModelMiddleware(in.model), agent.WithToolMiddleware(in.tool))
}

func powers(first, factor float64) []float64 {
	bounds := make([]float64, 14)
	for i := range bounds {
		bounds[i], first = first, first*factor
	}
	return bounds
}

type instruments struct {
	name     string
	tracer   trace.Tracer
	duration genaiconv.ClientOperationDuration
	tokens   genaiconv.ClientTokenUsage
}

func (in *instruments) start(ctx context.Context, operation genaiconv.OperationNameAttr, subject string, kind trace.SpanKind, attrs ...attribute.KeyValue) (context.Context, trace.Span) {
	attrs = append(attrs, semconv.GenAIOperationNameKey.String(string(operation)), semconv.GenAIConversationID(agent.ConversationID(ctx)))
	return in.tracer.Start(ctx, strings.TrimSpace(string(operation)+" "+subject), trace.WithSpanKind(kind), trace.WithAttributes(attrs...))
}

func (in *instruments) turn(ctx context.Context, next func(context.Context) (*agent.Reply, error)) (*agent.Reply, error) {
	ctx, span := in.start(ctx, genaiconv.OperationNameInvokeAgent, in.name, trace.SpanKindInternal)
	defer span.End()
	if in.name != "" {
		span.SetAttributes(semconv.GenAIAgentName(in.name))
	}
	reply, err := next(ctx)
	if errors.Is(err, agent.ErrPaused) {
		span.SetAttributes(pausedKey.Bool(true))
	} else if err != nil {
		fail(span, err)
	}
	return reply, err
}

func (in *instruments) model(next model.Model) model.Model {
	info := next.Info()
	operation, provider := genaiconv.OperationNameChat, genaiconv.ProviderNameAttr(info.Provider)
	switch info.Provider {
	case "openai-chat":
		provider = genaiconv.ProviderNameOpenAI
	case "gemini":
		operation, provider = genaiconv.OperationNameGenerateContent, genaiconv.ProviderNameGCPGemini
	}
	return model.Func(info, func(ctx context.Context, req *model.Request, stream func(model.Delta)) (*model.Response, error) {
		attrs := []attribute.KeyValue{semconv.GenAIRequestModel(info.Name), stageKey.String(string(agent.StageOf(ctx)))}
		ctx, span := in.start(ctx, operation, info.Name, trace.SpanKindClient, append(attrs, semconv.GenAIProviderNameKey.String(string(provider)))...)
		defer span.End()
		if req.MaxTokens > 0 {
			span.SetAttributes(semconv.GenAIRequestMaxTokens(req.MaxTokens))
		}
		start := time.Now()
		resp, err := next.Generate(ctx, req, stream)
		if err != nil {
			attrs = append(attrs, fail(span, err))
		} else {
			describe(span, resp)
		}
		in.duration.Record(ctx, time.Since(start).Seconds(), operation, provider, attrs...)
		if err == nil && resp.Usage.Total() > 0 {
			in.tokens.Record(ctx, resp.Usage.Input, operation, provider, genaiconv.TokenTypeInput, attrs...)
			in.tokens.Record(ctx, resp.Usage.Output, operation, provider, genaiconv.TokenTypeOutput, attrs...)
		}
		return resp, err
	})
}

func describe(span trace.Span, resp *model.Response) {
	span.SetAttributes(semconv.GenAIResponseFinishReasons(string(resp.Stop)))
	if resp.ID != "" {
		span.SetAttributes(semconv.GenAIResponseID(resp.ID))
	}
	if resp.Model != "" {
		span.SetAttributes(semconv.GenAIResponseModel(resp.Model))
	}
	if u := resp.Usage; u.Total() > 0 {
		span.SetAttributes(
			semconv.GenAIUsageInputTokensKey.Int64(u.Input), semconv.GenAIUsageOutputTokensKey.Int64(u.Output),
			semconv.GenAIUsageCacheReadInputTokensKey.Int64(u.CacheRead), semconv.GenAIUsageCacheCreationInputTokensKey.Int64(u.CacheWrite))
	}
}

var errPanic = errors.New("panic")

func (in *instruments) tool(next tool.Handler) tool.Handler {
	return func(ctx context.Context, call *tool.Call) (v any, err error) {
		name := call.Tool().Name
		ctx, span := in.start(ctx, genaiconv.OperationNameExecuteTool, name, trace.SpanKindInternal,
			semconv.GenAIToolName(name), semconv.GenAIToolCallID(call.ID()), semconv.GenAIToolType("function"))
		// Deferred directly, End would record a panic's message.
		defer func() {
			if err != nil {
				fail(span, err)
			}
			span.End()
		}()
		err = errPanic // unless next returns
		return next(ctx, call)
	}
}

// fail marks a span with the kind of err, and not its text, which may hold secrets.
func fail(span trace.Span, err error) attribute.KeyValue {
	kind := semconv.ErrorTypeKey.String(errorType(err))
	span.SetAttributes(kind)
	span.SetStatus(codes.Error, "")
	return kind
}

func errorType(err error) string {
	for _, known := range []struct {
		err  error
		name string
	}{
		{errPanic, "panic"}, {context.DeadlineExceeded, "timeout"}, {context.Canceled, "canceled"},
		{agent.ErrRounds, "rounds"}, {agent.ErrFailures, "failures"}, {agent.ErrBudget, "budget"},
		{agent.ErrFatal, "fatal"}, {agent.ErrRefused, "refused"}, {agent.ErrTruncated, "truncated"},
		{model.ErrRateLimited, "rate_limited"}, {model.ErrQuota, "quota"}, {model.ErrAuth, "auth"},
		{model.ErrContextOverflow, "context_overflow"}, {model.ErrUnavailable, "unavailable"},
		{model.ErrInvalidRequest, "invalid_request"}, {model.ErrUnsupported, "unsupported"},
	} {
		if errors.Is(err, known.err) {
			return known.name
		}
	}
	return fmt.Sprintf("%T", err)
}
