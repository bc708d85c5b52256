package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/agentica-go/agentica/internal/environ"
	"github.com/agentica-go/agentica/runtime/tool"
)

// A Config is a set of servers by name, as an mcpServers file lists them.
type Config map[string]Endpoint

// An Endpoint says how to reach a server: by Command or by URL. In any of its
// strings, ${NAME} and ${NAME:-default} stand for environment variables.
type Endpoint struct {
	// Command is run with Args in Dir, and spoken to on its standard streams.
	Command string   `json:"command,omitempty"`
	Args    []string `json:"args,omitempty"`
	Dir     string   `json:"cwd,omitempty"`
	// Env is all that the command gets, beside PATH, HOME and the like: this
	// process's API keys are not passed on.
	Env map[string]string `json:"env,omitempty"`

	// URL serves streamable HTTP or, if Type is "sse", the transport before it.
	URL  string `json:"url,omitempty"`
	Type string `json:"type,omitempty"`
	// Headers go with every request to the URL's host, and to no other.
	Headers map[string]string `json:"headers,omitempty"`
}

// ReadConfig reads an mcpServers file. Commands run in the file's folder, and a
// relative "cwd" starts from there.
func ReadConfig(path string) (Config, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	config, err := ParseConfig(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	for name, e := range config {
		if !filepath.IsAbs(e.Dir) && !strings.HasPrefix(e.Dir, "${") {
			e.Dir = filepath.Join(dir, e.Dir)
		}
		config[name] = e
	}
	return config, err
}

// ParseConfig reads the text of an mcpServers file, and leaves out the servers marked "disabled".
func ParseConfig(data []byte) (Config, error) {
	type entries map[string]struct {
		Endpoint
		// Some programs have their own name for the URL.
		ServerURL, HTTPURL string
		Disabled           bool
	}
	var file struct{ MCPServers, Servers entries }
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, locate(data, err)
	}
	if file.MCPServers == nil && file.Servers == nil {
		return nil, errors.New(`it has no "mcpServers" object`)
	}
	config := Config{}
	for _, servers := range []entries{file.Servers, file.MCPServers} {
		for _, name := range slices.Sorted(maps.Keys(servers)) {
			e := servers[name]
			if e.Disabled {
				continue
			}
			e.URL = cmp.Or(e.URL, e.ServerURL, e.HTTPURL)
			if err := e.check(); err != nil {
				return nil, fmt.Errorf("server %q: %w", name, err)
			}
			config[name] = e.Endpoint
		}
	}
	return config, nil
}

// locate gives a line in place of encoding/json's offset and Go types.
func locate(data []byte, err error) error {
	line := func(offset int64) int { return 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n")) }
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		key := cmp.Or(e.Field[strings.LastIndexByte(e.Field, '.')+1:], "the file")
		wanted := map[string]string{"string": "a string", "slice": "a list", "bool": "true or false"}[e.Type.Kind().String()]
		return fmt.Errorf("line %d: %s: expected %s, got %s", line(e.Offset), key, cmp.Or(wanted, "an object"), e.Value)
	}
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w; the file must be JSON in UTF-8, without comments or trailing commas", line(e.Offset), err)
	}
	return err
}

func (e Endpoint) check() error {
	if (e.Command == "") == (e.URL == "") {
		return errors.New(`it needs a "command" or a "url", and not both`)
	}
	return nil
}

// expand fills in environment variables. Its error names those that are not set.
func (e Endpoint) expand() (Endpoint, error) {
	var env environ.Expander
	e.Command, e.Dir, e.URL = env.Text(e.Command), env.Text(e.Dir), env.Text(e.URL)
	e.Args, e.Env, e.Headers = slices.Clone(e.Args), env.Map(e.Env), env.Map(e.Headers)
	for i, arg := range e.Args {
		e.Args[i] = env.Text(arg)
	}
	return e, cmp.Or(env.Err(), e.check())
}

// Connect connects to all the servers at once, or to none if one fails. Each
// tool is named after its server, as in "files_read_file".
func (c Config) Connect(ctx context.Context, options ClientOptions) (Clients, error) {
	names := slices.Sorted(maps.Keys(c))
	clients, errs := make(Clients, len(names)), make([]error, len(names))
	var group sync.WaitGroup
	for i, name := range names {
		group.Go(func() { clients[i], errs[i] = connect(ctx, name, name+"_", c[name], options) })
	}
	group.Wait()
	clients = slices.DeleteFunc(clients, func(c *Client) bool { return c == nil })
	err := errors.Join(errs...)
	for _, client := range clients { // in order, so that prompts are the same each time
		if err == nil {
			err = client.register(options.Registry)
		}
	}
	if err != nil {
		return nil, errors.Join(err, clients.Close())
	}
	return clients, nil
}

// Clients are the connections to a [Config]'s servers, in order of name.
type Clients []*Client

// Tools returns every server's tools as they are now.
func (cs Clients) Tools() tool.Set {
	var all tool.Set
	for _, c := range cs {
		all = append(all, c.Tools()...)
	}
	return all
}

// Close closes all the clients at once.
func (cs Clients) Close() error {
	errs := make([]error, len(cs))
	var group sync.WaitGroup
	for i, c := range cs {
		group.Go(func() { errs[i] = c.Close() })
	}
	group.Wait()
	return errors.Join(errs...)
}
