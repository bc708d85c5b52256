package agent

import (
	"context"

	"github.com/agentica-go/agentica/runtime/tool"
)

// Dispatcher returns the context that a turn of ctx's [Owner] would have, and a
// copy of the agent's dispatcher, to list or run tools outside a conversation.
func (a *Agent) Dispatcher(ctx context.Context) (context.Context, *tool.Dispatcher, error) {
	ctx, err := a.rebuilt(ctx, Owner(ctx))
	if err != nil {
		return nil, nil, err
	}
	return ctx, new(a.dispatcher), nil
}
