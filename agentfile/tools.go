package agentfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/internal/environ"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/openapi"
	"github.com/agentica-go/agentica/runtime/codemode"
	"github.com/agentica-go/agentica/runtime/httptool"
	"github.com/agentica-go/agentica/runtime/mcp"
	"github.com/agentica-go/agentica/runtime/tool"
)

// shownFlaws is how many of a document's warnings are printed.
const shownFlaws = 5

// Open loads the file's documents and connects to its servers. It needs no
// model. Warnings, and the errors that a model must not see, go to log, which may
// be nil. Tools of your own join the file's, under its approvals.
func (f *File) Open(ctx context.Context, log io.Writer, own ...tool.Set) (*Kit, error) {
	if log == nil {
		log = io.Discard
	}
	k := &Kit{file: *f, log: log}
	if f.Code {
		k.Code = codemode.New(codemode.Config{})
	}
	if err := k.open(ctx, slices.Concat(own...)); err != nil {
		return nil, errors.Join(err, k.Close())
	}
	return k, nil
}

func (k *Kit) open(ctx context.Context, own tool.Set) (err error) {
	f := &k.file
	if k.Guide, err = f.guide(); err != nil {
		return err
	}
	if k.Dispatcher, err = f.dispatcher(); err != nil {
		return err
	}
	k.Dispatcher.Logger = slog.New(slog.NewTextHandler(k.log, nil))
	registry := k.Dispatcher.Registry
	if err := registry.Add(own...); err != nil {
		return err
	}
	for _, api := range f.OpenAPI {
		tools, err := f.load(ctx, api, k.log)
		if err != nil {
			return err
		}
		if err := registry.Add(tools...); err != nil {
			return fmt.Errorf("%s: %w; give one of the documents a prefix", api.Document, err)
		}
	}
	servers, err := f.servers()
	if err != nil {
		return err
	}
	k.clients, err = servers.Connect(ctx, mcp.ClientOptions{Registry: registry, Logger: k.Dispatcher.Logger, OnProgress: mcp.ReportProgress})
	if err != nil {
		return err
	}
	for _, pattern := range f.Approvals.patterns() {
		if !slices.ContainsFunc(registry.Tools(), func(t *tool.Tool) bool { return pattern.matches(t.Name) }) {
			fmt.Fprintf(k.log, "warning: no tool matches %q\n", pattern)
		}
	}
	return nil
}

// dispatcher returns one with the file's rules and no tools.
func (f *File) dispatcher() (*tool.Dispatcher, error) {
	rules := f.Approvals
	for _, pattern := range rules.patterns() {
		if err := pattern.Validate(); err != nil {
			return nil, fmt.Errorf("%q: %w", pattern, err)
		}
	}
	listed := func(patterns []Pattern, t *tool.Tool) bool {
		return slices.ContainsFunc(patterns, func(p Pattern) bool { return p.matches(t.Name) })
	}
	d := &tool.Dispatcher{Registry: &tool.Registry{}, Host: map[string]tool.Resolver{}}
	d.Policies = []tool.Policy{func(_ context.Context, call *tool.Call) tool.Verdict {
		switch {
		case listed(rules.Ask, call.Tool()):
			return tool.Ask
		case listed(rules.Allow, call.Tool()):
			return tool.Allow
		}
		return tool.Default
	}}
	if len(rules.Deny) > 0 {
		d.Filter = func(_ context.Context, t *tool.Tool) bool { return !listed(rules.Deny, t) }
	}
	var env environ.Expander
	for name, value := range env.Map(f.Host) {
		d.Host[name] = func(context.Context) (any, error) { return value, nil }
	}
	return d, env.Err()
}

// locate returns a path or URL as seen from the working folder.
func (f *File) locate(place string) string {
	if rest, ok := strings.CutPrefix(place, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if place == "" || strings.Contains(place, "://") || filepath.IsAbs(place) {
		return place
	}
	return filepath.Join(filepath.Dir(f.Path), place)
}

func (f *File) load(ctx context.Context, api API, log io.Writer) (tool.Set, error) {
	var env environ.Expander
	document, override := f.locate(env.Text(api.Document)), f.locate(env.Text(api.Override))
	choice := openapi.Options{Tags: api.Tags, Paths: api.Paths, Methods: api.Methods, IDs: api.IDs, NotSecret: api.NotSecret}
	for _, place := range api.AllowRefs {
		choice.Allow = append(choice.Allow, f.locate(env.Text(place)))
	}
	config, err := api.config(&env)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", api.Document, err)
	}
	p, flaws, err := openapi.Load(ctx, document, choice)
	report(log, document, flaws)
	if err != nil {
		return nil, err
	}
	if override != "" {
		text, err := os.ReadFile(override)
		if err == nil {
			err = openapi.Override(p, override, text)
		}
		if err != nil {
			return nil, err
		}
	}
	tools, err := httptool.Tools(p, config)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", api.Document, err)
	}
	if api.Prefix != "" {
		tools = tools.Prefixed(api.Prefix)
	}
	return tools, nil
}

func report(log io.Writer, document string, flaws ir.Diagnostics) {
	if len(flaws) > 0 {
		fmt.Fprintln(log, flaws[:min(len(flaws), shownFlaws)])
	}
	if more := len(flaws) - shownFlaws; more > 0 {
		fmt.Fprintf(log, "and %d more warnings; agentica-gen lint %s lists them\n", more, document)
	}
}

func (api API) config(env *environ.Expander) (httptool.Config, error) {
	config := httptool.Config{
		BaseURL: env.Text(api.URL), Variables: env.Map(api.Variables),
		Header: http.Header{}, Schemes: map[string]httptool.Credential{},
	}
	for name, value := range env.Map(api.Headers) {
		config.Header.Set(name, value)
	}
	if api.Auth != nil {
		config.Auth = api.Auth.credential(env)
	}
	for scheme, auth := range api.Schemes {
		config.Schemes[scheme] = auth.credential(env)
	}
	return config, env.Err()
}

// credential returns nil for an empty token, so that ${NAME:-} makes one optional.
func (a Auth) credential(env *environ.Expander) httptool.Credential {
	if a.User != "" {
		return httptool.Basic(env.Text(a.User), env.Text(string(a.Password)))
	}
	if token := strings.TrimSpace(env.Text(string(a.Token))); token != "" {
		return httptool.Token(token)
	}
	return nil
}

func (f *File) servers() (mcp.Config, error) {
	var env environ.Expander
	all := mcp.Config{}
	for name, s := range f.MCP {
		s.Dir = f.locate(cmp.Or(env.Text(s.Dir), "."))
		all[name] = mcp.Endpoint(s)
	}
	for _, file := range f.MCPFiles {
		config, err := mcp.ReadConfig(f.locate(env.Text(file)))
		if err := cmp.Or(env.Err(), err); err != nil {
			return nil, err
		}
		for name, endpoint := range config {
			if _, taken := all[name]; taken {
				return nil, fmt.Errorf("%s: there is already a server named %q", file, name)
			}
			all[name] = endpoint
		}
	}
	return all, env.Err()
}
