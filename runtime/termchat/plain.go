package termchat

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
)

const (
	maxLineBytes = 16 << 20
	plainWidth   = 200
)

// Send takes one turn as [Chat.Run] does outside a terminal, and reads no input.
func (c *Chat) Send(ctx context.Context, a *agent.Agent, text string) error {
	if err := c.open(ctx, a); err != nil {
		return err
	}
	reply, err := c.conversation.Chat(ctx, text, agent.OnEvent(func(e agent.Event) {
		if line, _ := summarize(e, plainWidth); line != "" && !c.JSON {
			fmt.Fprintln(c.Err, line)
		}
	}))
	var failed error
	switch {
	case reply == nil:
	case c.JSON:
		failed = json.NewEncoder(c.Out).Encode(newRecord(reply, err))
	case reply.Text != "":
		// Only the whole answer is written, since a pipe cannot take back a reply that starts again.
		_, failed = fmt.Fprintln(c.Out, strings.TrimRight(Printable(reply.Text), "\n"))
	}
	return cmp.Or(err, failed)
}

func (c *Chat) runPlain(ctx context.Context, a *agent.Agent) error {
	lines := bufio.NewScanner(c.In)
	lines.Buffer(nil, maxLineBytes)
	for {
		scanned := make(chan bool, 1)
		go func() { scanned <- lines.Scan() }()
		select {
		case <-ctx.Done():
			return ctx.Err()
		case more := <-scanned:
			if !more {
				return lines.Err()
			}
		}
		if text := strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\ufeff")); text != "" {
			if err := c.Send(ctx, a, text); err != nil {
				return err
			}
		}
	}
}

// A record is one turn, for scripts.
type record struct {
	Conversation string       `json:"conversation"`
	Text         string       `json:"text"`
	Calls        []callRecord `json:"calls"`
	InputTokens  int64        `json:"input_tokens"`
	OutputTokens int64        `json:"output_tokens"`
	Error        string       `json:"error,omitempty"`
}

type callRecord struct {
	Tool string `json:"tool"`
	// Arguments are JSON, or a string if the model's text is not.
	Arguments any         `json:"arguments"`
	Status    loop.Status `json:"status"`
	Result    string      `json:"result,omitempty"`
}

func newRecord(reply *agent.Reply, err error) record {
	usage := reply.Usage()
	r := record{
		Conversation: reply.Conversation.ID(), Text: reply.Text, Calls: []callRecord{},
		InputTokens: usage.Input, OutputTokens: usage.Output,
	}
	if err != nil {
		r.Error = err.Error()
	}
	for _, call := range reply.Calls {
		c := callRecord{Tool: call.Tool, Arguments: call.Args, Status: "pending"}
		if json.Valid([]byte(call.Args)) {
			c.Arguments = json.RawMessage(call.Args)
		}
		if call.Result != nil {
			c.Status, c.Result = call.Result.Status, call.Result.Text
		}
		r.Calls = append(r.Calls, c)
	}
	return r
}
