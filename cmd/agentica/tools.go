package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/openapi"
	"github.com/agentica-go/agentica/runtime/httptool"
	"github.com/agentica-go/agentica/runtime/mcp"
	"github.com/agentica-go/agentica/runtime/tool"
)

// toolOptions say where a command's tools come from, and which may run unasked.
type toolOptions struct {
	apis []apiOptions
	// servers are the paths of mcpServers files.
	servers     []string
	allow, deny []string
	code        bool
}

// apiOptions describe one OpenAPI document and how to call it.
type apiOptions struct {
	document, override string
	choice             openapi.Options
	config             httptool.Config
}

// toolFlags declares the flags. Once they are parsed, the result gives their meaning.
func toolFlags(flags *flag.FlagSet) func() (toolOptions, error) {
	var o toolOptions
	api := apiOptions{config: httptool.Config{Header: http.Header{}, Auth: credentialFromEnvironment()}}
	flags.Func("openapi", "take tools from this OpenAPI `document`, a path or a URL; credentials come from "+
		"AGENTICA_API_TOKEN, or AGENTICA_API_USER and AGENTICA_API_PASSWORD", func(document string) error {
		if api.document != "" {
			return errors.New("only one document can be given")
		}
		api.document = document
		return nil
	})
	flags.StringVar(&api.config.BaseURL, "api-url", "", "send calls to this `URL`, not to the document's server")
	flags.StringVar(&api.override, "override", "", "adjust the document's tools with this override `file`")
	flags.Func("header", "add this `'Name: value'` to each request to the API; may be repeated", func(header string) error {
		name, value, ok := strings.Cut(header, ":")
		if !ok {
			return errors.New("write it as 'Name: value'")
		}
		api.config.Header.Add(strings.TrimSpace(name), strings.TrimSpace(value))
		return nil
	})
	const leavesOut = "; a leading ! leaves out"
	cli.List(flags, &api.choice.Tags, "tag", "take operations with this tag"+leavesOut)
	cli.List(flags, &api.choice.Paths, "path", "take operations at or below this path"+leavesOut)
	cli.List(flags, &api.choice.Methods, "method", "take operations with this HTTP method"+leavesOut)
	cli.List(flags, &api.choice.IDs, "id", "take the operation with this id or tool name"+leavesOut)
	flags.Func("mcp", "take tools from the servers in this mcpServers `file`; may be repeated", func(file string) error {
		o.servers = append(o.servers, file)
		return nil
	})
	cli.List(flags, &o.allow, "allow", "run the tools with this name without approval")
	cli.List(flags, &o.deny, "deny", "hide the tools with this name, and never run them")

	return func() (toolOptions, error) {
		switch {
		case api.document != "":
			o.apis = []apiOptions{api}
		case api.config.BaseURL != "" || api.override != "" || len(api.config.Header) > 0:
			return o, errors.New("-api-url, -override and -header need -openapi")
		}
		return o, nil
	}
}

// credentialFromEnvironment keeps secrets off the command line, where other users can read them.
func credentialFromEnvironment() httptool.Credential {
	if token := os.Getenv("AGENTICA_API_TOKEN"); token != "" {
		return httptool.Token(token)
	}
	if user := os.Getenv("AGENTICA_API_USER"); user != "" {
		return httptool.Basic(user, os.Getenv("AGENTICA_API_PASSWORD"))
	}
	return nil
}

// A toolbox is a dispatcher with the connections behind its tools.
type toolbox struct {
	*tool.Dispatcher
	clients mcp.Clients
}

func (b *toolbox) Close() error { return b.clients.Close() }

// open loads the documents and connects to the servers. Warnings and hidden errors go to stderr.
func (o toolOptions) open(ctx context.Context, stderr io.Writer) (*toolbox, error) {
	for _, pattern := range slices.Concat(o.allow, o.deny) {
		if _, err := path.Match(pattern, ""); err != nil {
			return nil, fmt.Errorf("%q: %w", pattern, err)
		}
	}
	b := &toolbox{Dispatcher: &tool.Dispatcher{
		Registry: &tool.Registry{},
		Policies: []tool.Policy{tool.Allow.For(o.allow...)},
		Filter:   func(_ context.Context, t *tool.Tool) bool { return !matchesAny(o.deny, t.Name) },
		Logger:   slog.New(slog.NewTextHandler(stderr, nil)),
	}}
	if err := o.fill(ctx, b, stderr); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	for _, pattern := range slices.Concat(o.allow, o.deny) {
		if !slices.ContainsFunc(b.Registry.Tools(), func(t *tool.Tool) bool { return matchesAny([]string{pattern}, t.Name) }) {
			fmt.Fprintf(stderr, "warning: no tool matches %q\n", pattern)
		}
	}
	return b, nil
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := path.Match(pattern, name)
		return ok || pattern == "*"
	})
}

func (o toolOptions) fill(ctx context.Context, b *toolbox, stderr io.Writer) error {
	for _, api := range o.apis {
		tools, err := api.load(ctx, stderr)
		if err == nil {
			err = b.Registry.Add(tools...)
		}
		if err != nil {
			return err
		}
	}
	for _, file := range o.servers {
		config, err := mcp.ReadConfig(file)
		if err != nil {
			return err
		}
		clients, err := config.Connect(ctx, mcp.ClientOptions{Registry: b.Registry, Logger: b.Logger, OnProgress: mcp.ReportProgress})
		if err != nil {
			return err
		}
		b.clients = append(b.clients, clients...)
	}
	return nil
}

func (api apiOptions) load(ctx context.Context, stderr io.Writer) (tool.Set, error) {
	p, warnings, err := openapi.Load(ctx, api.document, api.choice)
	if len(warnings) > 0 {
		fmt.Fprintln(stderr, warnings)
	}
	if err != nil {
		return nil, err
	}
	if api.override != "" {
		text, err := os.ReadFile(api.override)
		if err == nil {
			err = openapi.Override(p, api.override, text)
		}
		if err != nil {
			return nil, err
		}
	}
	return httptool.Tools(p, api.config)
}
