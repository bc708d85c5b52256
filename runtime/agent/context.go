package agent

import (
	"context"
	"crypto/rand"
	"encoding/hex"

	"github.com/agentica-go/agentica/runtime/agent/loop"
)

type (
	ownerKey        struct{}
	conversationKey struct{}
	stageKey        struct{}
)

// AsOwner returns a context that acts for a user or tenant. A conversation
// belongs to the owner who started it, and to any other it does not exist.
func AsOwner(ctx context.Context, owner string) context.Context {
	return context.WithValue(ctx, ownerKey{}, owner)
}

// Owner returns whom ctx acts for. Without [AsOwner] it is empty, which is an
// owner like any other.
func Owner(ctx context.Context) string {
	owner, _ := ctx.Value(ownerKey{}).(string)
	return owner
}

// ConversationID returns the id of the conversation that called a tool, hook or
// middleware with ctx.
func ConversationID(ctx context.Context) string {
	if c, ok := ctx.Value(conversationKey{}).(*Conversation); ok {
		return c.key.ID
	}
	return ""
}

// StageOf tells model middleware which stage is asking.
func StageOf(ctx context.Context) loop.Stage {
	if stage, ok := ctx.Value(stageKey{}).(loop.Stage); ok {
		return stage
	}
	return loop.StageCall
}

func newID() string {
	var id [12]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}
