package agent

import (
	"context"
	"fmt"
	"strings"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/agent/loop"
)

// Artifact returns the whole of a result that was too long for the model, by the
// name in its [loop.Result].
func (c *Conversation) Artifact(ctx context.Context, name string) (string, error) {
	if err := c.admit(ctx); err != nil {
		return "", err
	}
	if store := c.agent.store; store != nil {
		data, err := store.Artifact(ctx, c.key, name)
		if err != nil {
			return "", fmt.Errorf("agent: artifact %q: %w", name, err)
		}
		return string(data), nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	text, ok := c.artifacts[name]
	if !ok {
		return "", fmt.Errorf("agent: artifact %q: %w", name, ErrNotFound)
	}
	return text, nil
}

func (c *Conversation) putArtifact(ctx context.Context, name, text string) error {
	if store := c.agent.store; store != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTime)
		defer cancel()
		return store.PutArtifact(ctx, c.key, name, []byte(text))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.artifacts == nil {
		c.artifacts = map[string]string{}
	}
	c.artifacts[name] = text
	return nil
}

// bound replaces a long result by a digest, and keeps the whole as an artifact.
func (r *run) bound(ctx context.Context, result *loop.Result) {
	if !over(len(result.Text), r.limits.ResultBytes) {
		return
	}
	whole := strings.ToValidUTF8(result.Text, "\ufffd") // offsets must survive being saved as JSON
	shown := head(whole, r.limits.ResultBytes/4)
	rest := fmt.Sprintf(`For more, call %s with {"id":%q,"offset":%d}`, readName, result.Call, len(shown))
	if err := r.c.putArtifact(ctx, result.Call, whole); err != nil {
		// The call has run, so its result is logged whatever else fails.
		r.logger.ErrorContext(ctx, "artifact not saved", "conversation", r.c.key.ID, "call", result.Call, "error", err)
		rest = "The rest could not be kept."
	} else {
		result.Artifact = result.Call
	}
	result.Text = fmt.Sprintf("[This result has %d bytes%s. It begins:]\n%s\n[%s]",
		len(whole), head(shapeOf(whole), r.limits.ResultBytes/4), shown, rest)
}

// shapeOf outlines a JSON text, so that the model knows what lies beyond its beginning.
func shapeOf(text string) string {
	v, err := ir.ParseJSON([]byte(text))
	if err != nil {
		return ""
	}
	return ", with the outline " + outline(v, 3)
}

func outline(v any, depth int) string {
	const maxKeys, maxScalar = 24, 40
	switch v := v.(type) {
	case []any:
		if len(v) == 0 || depth == 0 {
			return fmt.Sprintf("[%d items]", len(v))
		}
		return fmt.Sprintf("[%d items, the first %s]", len(v), outline(v[0], depth-1))
	case ir.Object:
		if depth == 0 {
			return fmt.Sprintf("{%d keys}", len(v))
		}
		var members []string
		for _, m := range v[:min(len(v), maxKeys)] {
			members = append(members, head(m.Key, maxScalar)+": "+outline(m.Value, depth-1))
		}
		if len(v) > maxKeys {
			members = append(members, fmt.Sprintf("and %d more keys", len(v)-maxKeys))
		}
		return "{" + strings.Join(members, ", ") + "}"
	case string:
		if len(v) > maxScalar {
			return fmt.Sprintf("text of %d bytes", len(v))
		}
	}
	return ir.JSON(v)
}

// page returns a part of an artifact: from offset, or from just before the next
// place where find occurs.
func page(whole string, offset int, find string, size int) string {
	const margin, frame = 200, 200
	offset = min(offset, len(whole))
	if find != "" {
		at := strings.Index(whole[offset:], find)
		if at < 0 {
			return fmt.Sprintf("[That text does not occur from offset %d on. The result has %d bytes.]", offset, len(whole))
		}
		offset += max(0, at-min(margin, size/8))
	}
	offset = len(head(whole, offset))
	text := whole[offset:]
	if size >= 0 {
		text = head(text, max(size-frame, size/2, 4))
	}
	if end := offset + len(text); end < len(whole) {
		return fmt.Sprintf("%s\n[Bytes %d to %d of %d. The next offset is %[3]d.]", text, offset, end, len(whole))
	}
	return fmt.Sprintf("%s\n[Bytes %d to %d, the end.]", text, offset, len(whole))
}
