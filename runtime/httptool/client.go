// Package httptool calls the operations of an OpenAPI document, as tools and
// from Go. Generated packages and documents loaded at run time go through the
// same code: arguments are validated as JSON, and the request is built from
// those bytes and the operation's [ir.HTTP].
package httptool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/tool"
)

// Config says where calls go, as whom, and within which limits. The zero value
// calls the document's server without credentials.
type Config struct {
	// BaseURL replaces every server of the document. If it has no path and the
	// document's server is only a path, the two are joined.
	BaseURL string
	// Variables fill the server's URL, in place of their defaults.
	Variables map[string]string

	// Auth is the credential for whichever scheme an operation asks for.
	Auth Credential
	// Schemes holds credentials by the name of their scheme, and comes before Auth.
	Schemes map[string]Credential
	// Header is added to every request. No argument can replace its entries.
	Header http.Header
	// HTTPClient sends the requests. The default is [http.DefaultClient].
	HTTPClient *http.Client

	// Timeout bounds a call with all its retries: one minute by default, none if negative.
	Timeout time.Duration
	// Retries is how often an idempotent request is repeated: 2 by default, never if negative.
	Retries int
	// MaxResponseBytes bounds a response's body: 16 MiB by default.
	MaxResponseBytes int64
}

// A Client calls one API. It is safe for concurrent use.
type Client struct {
	config  Config
	base    *url.URL
	schemes map[string]ir.Scheme
}

// NewClient returns a client for an API. It fails if the configuration does
// not fit the API, or leaves open where requests go.
func NewClient(api *ir.API, config Config) (*Client, error) {
	if api == nil {
		return nil, errors.New("httptool: the package does not come from an OpenAPI document")
	}
	config.HTTPClient = cmp.Or(config.HTTPClient, http.DefaultClient)
	config.Timeout = cmp.Or(config.Timeout, time.Minute)
	config.Retries = cmp.Or(config.Retries, 2)
	config.MaxResponseBytes = cmp.Or(config.MaxResponseBytes, 16<<20)
	c := &Client{config: config, schemes: map[string]ir.Scheme{}}
	var err error
	if c.base, err = c.baseURL(api.Server); err == nil {
		err = c.useSchemes(api.Schemes)
	}
	if err != nil {
		return nil, fmt.Errorf("httptool: %w", err)
	}
	return c, nil
}

// Open is [NewClient] for generated code, which holds its API as JSON.
func Open(api string, config Config) (*Client, error) {
	var parsed ir.API
	if err := json.Unmarshal([]byte(api), &parsed); err != nil {
		return nil, fmt.Errorf("httptool: %w", err)
	}
	return NewClient(&parsed, config)
}

// Tools returns the tools of a document that was loaded at run time.
func Tools(p *ir.Package, config Config) (tool.Set, error) {
	c, err := NewClient(p.API, config)
	if err != nil {
		return nil, err
	}
	return c.Tools(Operations(p)), nil
}

// Tools returns operations as tools.
func (c *Client) Tools(ops []*Operation) tool.Set {
	set := make(tool.Set, len(ops))
	for i, op := range ops {
		set[i] = tool.Raw(op.Info, op.Input, op.Decoder, func(ctx context.Context, args json.RawMessage) (any, error) {
			response, err := c.do(ctx, op, args)
			if err != nil {
				return nil, forModel(err)
			}
			return response.forModel(), nil
		})
	}
	return set
}

// Call validates args, which encoding/json must be able to write, and sends
// the request. It is for the application's own calls, and asks for no approval.
// Invalid arguments give a *validate.Feedback, and an error status a [*StatusError].
func (c *Client) Call(ctx context.Context, op *Operation, args any) (*Response, error) {
	text, err := op.encode(args)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", op.Info.Name, err)
	}
	return c.do(ctx, op, text)
}

func (c *Client) do(ctx context.Context, op *Operation, args []byte) (*Response, error) {
	h, err := op.binding()
	if err != nil {
		return nil, tool.Internal(err)
	}
	if c.config.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.config.Timeout)
		defer cancel()
	}
	r, err := c.build(ctx, h, args)
	if err != nil {
		return nil, err
	}
	return c.send(ctx, r, op.Info.Idempotent)
}
