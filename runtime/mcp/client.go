package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

// ClientOptions adjust a [Client]. The zero value is ready to use.
type ClientOptions struct {
	// Registry, if set, holds the server's tools until the client is closed, and follows their changes.
	Registry *tool.Registry
	// OnProgress is given the server's reports, with the context of the call that they are about.
	OnProgress func(ctx context.Context, p Progress)
	// HTTPClient sends requests to a URL; give one from golang.org/x/oauth2 for OAuth.
	HTTPClient *http.Client
	// Stderr gets what a command writes there.
	Stderr io.Writer
	// Timeout bounds connecting and listing the tools: one minute by default.
	Timeout time.Duration
	// Logger gets the failures that no call reports. It is silent if nil.
	Logger *slog.Logger
}

// A Client is a connection to one server. It is safe for concurrent use. If the
// server exits or forgets the session, the next call connects again.
type Client struct {
	name, prefix string
	endpoint     Endpoint
	options      ClientOptions
	sdk          *sdk.Client

	life    context.Context // ends with Close
	end     context.CancelFunc
	changed chan struct{}
	tasks   sync.WaitGroup
	running sync.Map // from a progress token to its call's context

	dialing chan struct{} // guards session, as a lock that a context can give up on
	session *session

	mu          sync.Mutex
	definitions []*Definition
	registry    *tool.Registry
	registered  []string
}

type session struct {
	*sdk.ClientSession
	alive context.Context
	drop  context.CancelFunc
}

// ErrClosed reports a call on a client that was closed.
var ErrClosed = errors.New("the client is closed")

// Connect starts or reaches a server, and lists its tools. The name becomes
// their [tool.Info.Set]. The connection outlives ctx, until [Client.Close].
func Connect(ctx context.Context, name string, e Endpoint, options ClientOptions) (*Client, error) {
	c, err := connect(ctx, name, "", e, options)
	if err != nil {
		return nil, err
	}
	if err := c.register(options.Registry); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

func connect(ctx context.Context, name, prefix string, e Endpoint, options ClientOptions) (*Client, error) {
	options.Timeout = cmp.Or(options.Timeout, time.Minute)
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	c := &Client{name: name, prefix: prefix, options: options, changed: make(chan struct{}, 1), dialing: make(chan struct{}, 1)}
	c.life, c.end = context.WithCancel(context.WithoutCancel(ctx))
	c.sdk = sdk.NewClient(program(), &sdk.ClientOptions{
		Capabilities:                &sdk.ClientCapabilities{},
		ToolListChangedHandler:      func(context.Context, *sdk.ToolListChangedRequest) { c.invalidate() },
		ProgressNotificationHandler: c.progress,
	})
	c.sdk.AddSendingMiddleware(keepExact)
	var err error
	if c.endpoint, err = e.expand(); err == nil {
		err = c.refresh(ctx)
	}
	if err != nil {
		return nil, errors.Join(c.describe(err), c.Close())
	}
	c.tasks.Go(c.follow)
	return c, nil
}

// A worded error has a text of its own, in place of its cause's.
type worded struct {
	text  string
	cause error
}

func (e worded) Error() string { return e.text }
func (e worded) Unwrap() error { return e.cause }

func (c *Client) describe(err error) error {
	return worded{fmt.Sprintf("MCP server %q: %s", c.name, c.endpoint.redact(err.Error())), err}
}

// Name returns the name that the server was given.
func (c *Client) Name() string { return c.name }

// Close cancels running calls, takes the tools out of the registry, and ends the
// session. A command that does not then exit is terminated, and at last killed.
func (c *Client) Close() error {
	c.end()
	c.dialing <- struct{}{} // no session starts after this
	<-c.dialing
	c.tasks.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.definitions = nil
	return c.publish()
}

// connected returns the session, and starts one if there is none.
func (c *Client) connected(ctx context.Context) (*session, error) {
	select {
	case c.dialing <- struct{}{}:
		defer func() { <-c.dialing }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	switch {
	case c.life.Err() != nil:
		return nil, ErrClosed
	case c.session != nil && c.session.alive.Err() == nil:
		return c.session, nil
	}
	s, err := c.dial(ctx)
	if err != nil {
		return nil, err
	}
	if c.session != nil {
		c.invalidate() // a server that was restarted may have other tools
	}
	c.session = s
	return s, nil
}

func (c *Client) dial(ctx context.Context) (*session, error) {
	said := &tail{}
	transport, err := c.endpoint.transport(c.options.HTTPClient, io.MultiWriter(said, cmp.Or(c.options.Stderr, io.Discard)))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	s := &session{}
	s.alive, s.drop = context.WithCancel(c.life)
	defer context.AfterFunc(ctx, s.drop)()
	if s.ClientSession, err = c.sdk.Connect(s.alive, transport, nil); err != nil {
		s.drop()
		if ctx.Err() != nil {
			err = fmt.Errorf("it did not answer: %w", ctx.Err())
		}
		if text := said.String(); text != "" {
			err = fmt.Errorf("%w; it wrote:\n%s", err, text)
		}
		return nil, err
	}
	c.tasks.Go(func() {
		_ = s.Wait() // whatever ended the session, the next call starts another
		s.drop()
	})
	c.tasks.Go(func() {
		<-s.alive.Done()
		if err := s.Close(); err != nil {
			c.options.Logger.Debug("MCP session did not end cleanly", "error", c.describe(err))
		}
	})
	return s, nil
}

func (c *Client) invalidate() {
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

// follow lists the tools again after each change. If that fails, the last list stands.
func (c *Client) follow() {
	for {
		select {
		case <-c.life.Done():
			return
		case <-c.changed:
		}
		if err := c.refresh(c.life); err != nil && c.life.Err() == nil {
			c.options.Logger.Error("MCP tools were not updated", "error", c.describe(err))
		}
	}
}

func (c *Client) refresh(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	s, err := c.connected(ctx)
	if err != nil {
		return err
	}
	definitions, err := c.list(ctx, s)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.definitions = definitions
	return c.publish()
}

func (c *Client) list(ctx context.Context, s *session) ([]*Definition, error) {
	const maxTools = 100_000
	if capabilities := s.InitializeResult().Capabilities; capabilities != nil && capabilities.Tools == nil {
		return nil, nil
	}
	var definitions []*Definition
	names, cursors := map[string]bool{}, map[string]bool{}
	for cursor := ""; !cursors[cursor] && len(definitions) <= maxTools; {
		cursors[cursor] = true
		page, err := s.ListTools(ctx, &sdk.ListToolsParams{Cursor: cursor})
		if err != nil {
			return nil, err
		}
		for _, t := range page.Tools {
			if t.Name != "" && !names[t.Name] {
				names[t.Name] = true
				definitions = append(definitions, c.define(t))
			}
		}
		if cursor = page.NextCursor; cursor == "" {
			return definitions, nil
		}
	}
	return nil, errors.New("its list of tools does not end")
}

func (c *Client) define(t *sdk.Tool) *Definition {
	// What a server leaves unsaid, the protocol takes to be destructive.
	hints := cmp.Or(t.Annotations, &sdk.ToolAnnotations{})
	info := tool.Info{
		Name: t.Name, Description: cmp.Or(t.Description, t.Title, hints.Title), Set: c.name,
		Effect: tool.Destructive, Bulk: true, Idempotent: hints.IdempotentHint, Output: schemaOf(t.OutputSchema),
	}
	if hints.ReadOnlyHint {
		info.Effect = tool.ReadOnly
	} else if hints.DestructiveHint != nil && !*hints.DestructiveHint {
		info.Effect = tool.Writes
	}
	return &Definition{Info: info, Input: cmp.Or(schemaOf(t.InputSchema), &validate.Schema{Source: `{"type":"object"}`})}
}

func schemaOf(v any) *validate.Schema {
	if text, _ := v.(json.RawMessage); len(text) > 0 && text[0] == '{' {
		return &validate.Schema{Source: string(text)}
	}
	return nil
}

// Definitions returns the server's tools as it describes them now. The caller must not change them.
func (c *Client) Definitions() []*Definition {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.definitions
}

// Tools returns the server's tools as they are now. They need approval unless
// the server says that they are read-only.
func (c *Client) Tools() tool.Set { return c.Bind(c.Definitions()).Prefixed(c.prefix) }

func (c *Client) register(r *tool.Registry) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.registry = r
	return c.publish()
}

// publish brings the registry up to date. The caller holds c.mu.
func (c *Client) publish() error {
	if c.registry == nil {
		return nil
	}
	tools := c.Bind(c.definitions).Prefixed(c.prefix)
	if err := c.registry.Replace(c.registered, tools); err != nil {
		return err
	}
	c.registered = c.registered[:0]
	for _, t := range tools {
		c.registered = append(c.registered, t.Name)
	}
	return nil
}
