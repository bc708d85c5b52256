package temporal_test

import (
	"context"
	"strings"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/tool"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// clerk is a scripted model. It calls the tools that the latest message names, and
// then replies with their results.
func clerk(ctx context.Context, req *model.Request) (*model.Response, error) {
	last := req.Messages[len(req.Messages)-1]
	var calls []model.Part
	var results []string
	for _, p := range last.Parts {
		if p.Result != nil {
			results = append(results, p.Result.Text)
		}
	}
	if results != nil {
		return modeltest.Say(strings.Join(results, "|"))(ctx, req)
	}
	for name := range strings.FieldsSeq(last.Parts[0].Text) {
		calls = append(calls, model.Call{Name: name, Args: `{"order":"private"}`}.Part())
	}
	return modeltest.Reply(calls...)(ctx, req)
}

// newShop returns an agent with a tool of each kind, all of which call run.
func newShop(s agent.Store, m modeltest.Step, run func(ctx context.Context, name, order string) (any, error), options ...agent.Option) *agent.Agent {
	var tools tool.Set
	for _, info := range []tool.Info{
		{Name: "look", Effect: tool.ReadOnly},
		{Name: "label", Effect: tool.Writes, Idempotent: true},
		{Name: "charge", Effect: tool.Writes},
		{Name: "refund", Effect: tool.Destructive},
	} {
		tools = append(tools, tool.New(info, tool.Wrap("order", tool.String), func(ctx context.Context, order *string) (any, error) {
			return run(ctx, info.Name, *order)
		}))
	}
	return must(agent.New(m, agent.WithStore(s), agent.WithTools(tools), agent.WithOptions(options...)))
}

const unknownText = "its outcome is unknown"
