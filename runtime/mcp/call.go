package mcp

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

// A Definition describes one of a server's tools, as listed or as a snapshot has it.
type Definition struct {
	Info  tool.Info
	Input *validate.Schema
	// Decoder is a snapshot's validator of the arguments. Without one, Input checks them.
	Decoder func(*validate.Scanner)
}

// A Result is a server's answer to a call.
type Result struct {
	// Structured is the structured content, byte for byte, if there is any.
	Structured json.RawMessage
	// Text joins the texts, the links and the embedded resources that are text.
	Text  string
	Media []tool.Media
}

// A ToolError is a failure that the server reported. The model may see it.
type ToolError struct{ Text string }

func (e *ToolError) Error() string { return e.Text }

// Bind returns tools that call this server, whatever it now says of them.
func (c *Client) Bind(definitions []*Definition) tool.Set {
	set := make(tool.Set, len(definitions))
	for i, d := range definitions {
		set[i] = tool.Raw(d.Info, d.Input, d.Decoder, func(ctx context.Context, args json.RawMessage) (any, error) {
			result, err := c.call(ctx, d.Info.Name, args)
			if _, reported := errors.AsType[*ToolError](err); reported {
				return nil, err
			}
			if err != nil { // its text may name hosts and paths
				c.options.Logger.ErrorContext(ctx, "MCP call failed", "tool", d.Info.Name, "error", err)
				return nil, tool.Public(worded{"its server did not answer. Whether the call took effect is unknown.", err})
			}
			return result.forModel(), nil
		})
	}
	return set
}

// forModel prefers structured content, which the text only repeats.
func (r *Result) forModel() tool.Output {
	out := tool.Output{Media: r.Media}
	switch structured := r.Structured; {
	case structured != nil:
		for _, m := range r.Media { // some servers repeat these too, at a great cost in tokens
			structured = bytes.ReplaceAll(structured, fmt.Appendf(nil, `:%q`, base64.StdEncoding.EncodeToString(m.Data)), []byte(`:"[attached]"`))
		}
		out.Value = structured
	case r.Text != "":
		out.Value = r.Text
	}
	return out
}

// Call validates args, which encoding/json must be able to write, and calls the
// tool. It is for the application's own calls, and asks for no approval. Invalid
// arguments give a [*validate.Feedback], and a tool's failure a [*ToolError].
func (c *Client) Call(ctx context.Context, d *Definition, args any) (*Result, error) {
	text, err := json.Marshal(args)
	if string(text) == "null" {
		text = []byte("{}")
	}
	if err == nil {
		_, err = d.Input.Check(string(text), exactly())
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.Info.Name, err)
	}
	return c.call(ctx, d.Info.Name, text)
}

// exactly is for text that no model wrote, which is neither mended nor small.
func exactly() validate.Options { return validate.Options{Exact: true, MaxBytes: math.MaxInt} }

// CallAs is [Client.Call] for a tool with an output schema, whose structured content decoder reads.
func CallAs[T any](ctx context.Context, c *Client, d *Definition, args any, decoder func(*validate.Scanner, *T)) (*T, error) {
	result, err := c.Call(ctx, d, args)
	if err != nil {
		return nil, err
	}
	v, _, err := validate.Decode(cmp.Or(string(result.Structured), "null"), d.Info.Output, decoder, exactly())
	if err != nil {
		// Wrapped, the feedback would pass for a refusal of the arguments.
		return nil, fmt.Errorf("%s ran, but its result does not match its schema: %s", d.Info.Name, err.Error())
	}
	return v, nil
}

func (c *Client) call(ctx context.Context, name string, args json.RawMessage) (*Result, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()
	params := &sdk.CallToolParams{Name: name, Arguments: args}
	if c.options.OnProgress != nil {
		token := rand.Text()
		params.SetProgressToken(token)
		c.running.Store(token, ctx)
		defer c.running.Delete(token)
	}
	answer, err := c.send(ctx, params)
	if errors.Is(err, errTurnedAway) { // no other failure says that the call did not run
		answer, err = c.send(ctx, params)
	}
	if refused, ok := errors.AsType[refusal](err); ok {
		return nil, &ToolError{c.endpoint.redact(refused.Error())}
	}
	if err != nil {
		return nil, c.describe(err)
	}
	result := resultOf(answer)
	if answer.IsError {
		return nil, &ToolError{c.endpoint.redact(cmp.Or(result.Text, string(result.Structured), "the server gave no reason"))}
	}
	return result, nil
}

func (c *Client) send(ctx context.Context, params *sdk.CallToolParams) (*sdk.CallToolResult, error) {
	s, err := c.connected(ctx)
	if err != nil {
		return nil, err
	}
	answer, err := s.CallTool(ctx, params)
	if errors.Is(err, errTurnedAway) || errors.Is(err, sdk.ErrConnectionClosed) || errors.Is(err, io.EOF) {
		s.drop()
	}
	return answer, err
}

func (c *Client) progress(_ context.Context, request *sdk.ProgressNotificationClientRequest) {
	if p := request.Params; p != nil {
		token, _ := p.ProgressToken.(string)
		if ctx, ok := c.running.Load(token); ok {
			c.options.OnProgress(ctx.(context.Context), Progress{Done: p.Progress, Total: p.Total, Message: p.Message})
		}
	}
}

func resultOf(answer *sdk.CallToolResult) *Result {
	r := &Result{}
	r.Structured, _ = answer.StructuredContent.(json.RawMessage)
	var texts []string
	for _, content := range answer.Content {
		switch part := content.(type) {
		case *sdk.TextContent:
			texts = append(texts, part.Text)
		case *sdk.ImageContent:
			r.Media = append(r.Media, tool.Media{Type: part.MIMEType, Data: part.Data})
		case *sdk.AudioContent:
			r.Media = append(r.Media, tool.Media{Type: part.MIMEType, Data: part.Data})
		case *sdk.ResourceLink:
			texts = append(texts, strings.TrimSpace(fmt.Sprintf("[%s](%s) %s", part.Name, part.URI, part.Description)))
		case *sdk.EmbeddedResource:
			if resource := part.Resource; resource != nil && resource.Blob != nil {
				r.Media = append(r.Media, tool.Media{Type: cmp.Or(resource.MIMEType, "application/octet-stream"), Data: resource.Blob})
			} else if resource != nil {
				texts = append(texts, resource.URI+":\n"+resource.Text)
			}
		}
	}
	r.Text = strings.Join(texts, "\n")
	return r
}
