package provider

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/agentica-go/agentica/runtime/model"
)

// finish maps a reply's calls back to the tools' own names and schemas, and
// settles why it ended. Servers mislabel that, so the calls decide.
func (p *Prompt) finish(resp *model.Response) {
	msg := &resp.Message
	msg.Role, msg.Origin = model.RoleAssistant, p.origin
	if resp.Stop == model.StopEnd && p.maxTokens > 0 && resp.Usage.Output == int64(p.maxTokens) {
		resp.Stop = model.StopLength // llama.cpp's Responses API calls every reply completed
	}
	seen := map[string]bool{}
	for i, part := range msg.Parts {
		c := part.Call
		if c == nil {
			continue
		}
		if c.ID == "" || seen[c.ID] {
			c.ID = p.freshID()
		}
		seen[c.ID], p.ids[c.ID] = true, true

		switch resp.Stop {
		case model.StopEnd, model.StopCalls:
			resp.Stop, c.Cut = model.StopCalls, c.Cut || unfinished(c.Args)
		case model.StopLength:
			c.Cut = c.Cut || i == len(msg.Parts)-1 || !json.Valid([]byte(c.Args))
		default:
			c.Cut = true
		}
		if !c.Cut {
			c.Args = cmp.Or(strings.TrimSpace(c.Args), "{}")
		}
		c.Name = p.names.Restore(c.Name)
		if schema := p.schemas[c.Name]; schema != nil {
			c.Args = schema.RestoreArgs(c.Args)
		}
	}
}

// unfinished reports whether text ends inside a JSON value.
func unfinished(text string) bool {
	return errors.Is(json.NewDecoder(strings.NewReader(text)).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF)
}
