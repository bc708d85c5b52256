//go:build live

package main

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/codemode"
	"github.com/agentica-go/agentica/runtime/dialect"
	"github.com/agentica-go/agentica/runtime/model"
	provider "github.com/agentica-go/agentica/runtime/model/openai"
)

// TestLiveExamples reports what a real model manages. A wrong answer is the
// model's; the test fails only if a turn breaks for another reason than a limit.
func TestLiveExamples(t *testing.T) {
	url := os.Getenv("AGENTICA_LIVE_LLAMA")
	if url == "" {
		t.Skip("make live ONLY=llama sets AGENTICA_LIVE_LLAMA")
	}
	m := provider.NewChat(openai.NewClient(option.WithBaseURL(url+"/v1")), "local", provider.WithTarget(dialect.LlamaCpp))
	mode := codemode.New(codemode.Config{})
	defer mode.Close()
	for _, e := range examples {
		var scripts, worked int
		count := agent.WithTurnMiddleware(func(ctx context.Context, next func(context.Context) (*agent.Reply, error)) (*agent.Reply, error) {
			reply, err := next(ctx)
			if reply != nil {
				for _, call := range reply.Calls {
					if scripts++; call.Result != nil && call.Result.Status == loop.OK {
						worked++
					}
				}
			}
			return reply, err
		})
		limits := agent.WithLimits(agent.Limits{Rounds: 3, ReplyTokens: 200, Parallel: 1})
		got, err := e.run(t.Context(), &stage{out: io.Discard, model: m, code: agent.WithOptions(agent.WithCode(mode), limits, count)})
		t.Logf("%s: right: %t; %d scripts, of which %d ran to their end; result %.100q; error %v",
			e.name, err == nil && strings.Contains(got, right[e.name]), scripts, worked, got, err)
		_, expected := errors.AsType[*agent.GaveUpError](err)
		for _, limit := range []error{nil, agent.ErrRounds, agent.ErrFailures, agent.ErrTruncated, model.ErrContextOverflow} {
			expected = expected || errors.Is(err, limit)
		}
		if !expected {
			t.Errorf("%s: %v", e.name, err)
		}
	}
}
