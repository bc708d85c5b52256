package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/httptool"
	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

// placeholder stands where a credential or a host-only value would go.
const placeholder = "REDACTED"

func requestCommand(flags *flag.FlagSet) cli.Action {
	origin := documentFlags(flags)
	config := httptool.Config{Variables: map[string]string{}, Schemes: map[string]httptool.Credential{}, Retries: -1}
	flags.StringVar(&config.BaseURL, "api-url", "", "the `URL` that replaces the document's server")
	flags.Func("var", "`name=value` for a variable of the server; may be repeated", func(text string) error {
		name, value, ok := strings.Cut(text, "=")
		if config.Variables[name] = value; !ok {
			return errors.New("want name=value")
		}
		return nil
	})
	return func(ctx context.Context, std cli.Stdio, args []string) error {
		if len(args) != 2 {
			return cli.ErrUsage
		}
		origin.Document = args[0]
		p, err := loadAPI(ctx, std.Err, *origin)
		if err != nil {
			return err
		}
		t, err := findTool(p, args[1])
		if err != nil {
			return err
		}
		if t.HTTP == nil {
			return fmt.Errorf("%s does not come from an OpenAPI document", t.Name)
		}
		config.HTTPClient = &http.Client{Transport: printer{std.Out}}
		ctx = withPlaceholders(ctx, p.API, t.HTTP, config.Schemes)
		client, err := httptool.NewClient(p.API, config)
		if err != nil {
			return fmt.Errorf("%w (--api-url, --doc-url, --var)", err)
		}
		mended, err := readArguments(std, t, validate.Options{})
		if err != nil {
			return err
		}
		_, err = client.Call(ctx, httptool.Operations(&ir.Package{Tools: []*ir.Tool{t}})[0], json.RawMessage(mended))
		if feedback := validate.Explain(err, mended); feedback != nil {
			fmt.Fprintln(std.Out, feedback)
			return cli.ErrFinding
		}
		return err
	}
}

// loadAPI reads a document, or the manifest of a package that was generated from one.
func loadAPI(ctx context.Context, stderr io.Writer, origin ir.Origin) (*ir.Package, error) {
	data, _ := os.ReadFile(origin.Document) // loading reports what is wrong with it
	if info, err := os.Stat(origin.Document); err == nil && (info.IsDir() || ir.IsManifest(data)) {
		return loadSource(ctx, stderr, origin.Document)
	}
	p, err := loadDocument(ctx, stderr, origin)
	return p, report(stderr, err)
}

// withPlaceholders fills what the document says that the application must.
func withPlaceholders(ctx context.Context, api *ir.API, h *ir.HTTP, schemes map[string]httptool.Credential) context.Context {
	if len(h.Security) > 0 && !api.Assumed {
		for _, name := range h.Security[0] {
			schemes[name] = httptool.Token(placeholder)
		}
	}
	for _, c := range h.Credentials {
		if c.Required {
			schemes[c.Scheme] = httptool.Token(placeholder)
		}
	}
	for _, host := range h.Hosts {
		ctx = tool.WithHost(ctx, host.Name, placeholder)
	}
	return ctx
}

// A printer is a transport that writes each request out and sends nothing.
type printer struct{ out io.Writer }

func (p printer) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := req.Write(p.out); err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusNoContent, Body: http.NoBody}, nil
}
