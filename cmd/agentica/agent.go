package main

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/agentfile"
	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/runtime/store"
)

// defaultAgentFile is read if neither an AGENT nor a source of tools is given.
const defaultAgentFile = "agent.yaml"

// A fileLoader returns the agent file that args name, with the flags applied.
type fileLoader func(args []string) (*agentfile.File, error)

// agentFlags declares the flags that stand in an agent file's place, or adjust one.
func agentFlags(flags *flag.FlagSet) fileLoader {
	tools := toolFlags(flags)
	model := flags.String("model", "", "ask this model, as `PROVIDER:NAME`; providers: openai, openai-chat, anthropic, gemini, ollama, llamacpp")
	modelURL := flags.String("model-url", "", "reach the model at this `URL`, not at its provider's usual one")
	guide := flags.String("guide", "", "tell the model who it is with this `text`")
	code := flags.Bool("code", false, "let the model use its tools from Python, in a sandbox")
	return func(args []string) (*agentfile.File, error) {
		f, err := tools(args)
		if err != nil {
			return nil, err
		}
		if name := agentfile.ModelName(*model); name != "" {
			if err := name.Validate(); err != nil {
				return nil, fmt.Errorf("-model %s: %w", name, err)
			}
			if name.Provider() != f.Model.Provider() {
				f.ModelURL = "" // one provider's key must not reach another's address
			}
			f.Model = name
		}
		if *modelURL != "" {
			f.ModelURL = *modelURL
		}
		if *guide != "" {
			f.Guide, f.GuideFile = *guide, ""
		}
		f.Code = f.Code || *code
		return f, nil
	}
}

// toolFlags is the part of agentFlags that needs no model.
func toolFlags(flags *flag.FlagSet) fileLoader {
	api := apiFlags(flags)
	var servers, allow, ask, deny []string
	flags.Func("mcp", "take tools from the servers in this mcpServers `file`; may be repeated", func(file string) error {
		servers = append(servers, file)
		return nil
	})
	cli.List(flags, &allow, "allow", "run the tools with this name without approval")
	cli.List(flags, &ask, "ask", "demand approval for the tools with this name")
	cli.List(flags, &deny, "deny", "hide the tools with this name, and never run them")

	return func(args []string) (f *agentfile.File, err error) {
		if _, err := os.Stat(defaultAgentFile); err == nil && len(args) == 0 && api.Document == "" && servers == nil {
			args = []string{defaultAgentFile}
		}
		switch len(args) {
		case 0:
			f = &agentfile.File{Version: agentfile.Version}
		case 1:
			if f, err = readAgentFile(args[0]); err != nil {
				return nil, err
			}
		default:
			return nil, cli.ErrUsage
		}
		for _, file := range servers {
			f.MCPFiles = append(f.MCPFiles, fromHere(f, file))
		}
		f.Approvals.Allow = appendPatterns(f.Approvals.Allow, allow)
		f.Approvals.Ask = appendPatterns(f.Approvals.Ask, ask)
		f.Approvals.Deny = appendPatterns(f.Approvals.Deny, deny)
		return f, addAPI(f, *api)
	}
}

func readAgentFile(path string) (*agentfile.File, error) {
	f, err := agentfile.Read(path)
	if err != nil {
		text, _ := os.ReadFile(path) // err has the cause
		if regexp.MustCompile(`(?m)(^|")(openapi|swagger)"?:\s*["']?\d+\.\d`).Match(text) {
			return nil, fmt.Errorf("%s is an OpenAPI document, not an agent file; put --openapi before it", path)
		}
	}
	return f, err
}

func appendPatterns(patterns []agentfile.Pattern, more []string) []agentfile.Pattern {
	for _, text := range more {
		patterns = append(patterns, agentfile.Pattern(text))
	}
	return patterns
}

func apiFlags(flags *flag.FlagSet) *agentfile.API {
	api := &agentfile.API{}
	flags.Func("openapi", "take tools from this OpenAPI `document`, a path or a URL; credentials come from "+
		"AGENTICA_API_TOKEN, or AGENTICA_API_USER and AGENTICA_API_PASSWORD", func(document string) error {
		if api.Document != "" {
			return errors.New("list several documents in an agent file")
		}
		api.Document = document
		return nil
	})
	flags.StringVar(&api.URL, "api-url", "", "send calls to this `URL`, not to the document's server")
	flags.StringVar(&api.Override, "override", "", "adjust the document's tools with this override `file`")
	flags.Func("header", "add this `'Name: value'` to each request to the API; may be repeated", func(header string) error {
		name, value, ok := strings.Cut(header, ":")
		if !ok {
			return errors.New("write it as 'Name: value'")
		}
		if api.Headers == nil {
			api.Headers = map[string]string{}
		}
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if earlier, ok := api.Headers[name]; ok {
			value = earlier + ", " + value
		}
		api.Headers[name] = value
		return nil
	})
	const leavesOut = "; a leading ! leaves out"
	cli.List(flags, &api.Tags, "tag", "take operations with this tag"+leavesOut)
	cli.List(flags, &api.Paths, "path", "take operations at or below this path"+leavesOut)
	cli.List(flags, &api.Methods, "method", "take operations with this HTTP method"+leavesOut)
	cli.List(flags, &api.IDs, "id", "take the operation with this id or tool name"+leavesOut)
	return api
}

// addAPI adds the document that the flags describe. Without one, -api-url redirects the file's own.
func addAPI(f *agentfile.File, api agentfile.API) error {
	switch {
	case api.Document != "":
		api.Document, api.Override = fromHere(f, api.Document), fromHere(f, api.Override)
		// Secrets stay off the command line, where other users can read them.
		if os.Getenv("AGENTICA_API_TOKEN") != "" {
			api.Auth = &agentfile.Auth{Token: "${AGENTICA_API_TOKEN}"}
		} else if os.Getenv("AGENTICA_API_USER") != "" {
			api.Auth = &agentfile.Auth{User: "${AGENTICA_API_USER}", Password: "${AGENTICA_API_PASSWORD:-}"}
		}
		f.OpenAPI = append(f.OpenAPI, api)
	case !reflect.DeepEqual(api, agentfile.API{URL: api.URL}):
		return errors.New("-override, -header, -tag, -path, -method and -id need -openapi")
	case api.URL != "" && len(f.OpenAPI) != 1:
		return errors.New("-api-url needs -openapi, or an agent file with one document")
	case api.URL != "":
		f.OpenAPI[0].URL = api.URL
	}
	return nil
}

// fromHere keeps a flag's path from being read as relative to the agent file.
func fromHere(f *agentfile.File, place string) string {
	if f.Path == "" || place == "" {
		return place
	}
	return absolute(place)
}

// absolute returns a path from the root, or a URL as it is.
func absolute(place string) string {
	if path, err := filepath.Abs(place); err == nil && !strings.Contains(place, "://") {
		return path
	}
	return place
}

// openFolder returns the saved conversations in dir. Without one, each agent has
// a folder of its own, so that none resumes what was said to another.
func openFolder(dir string, f *agentfile.File) (*store.Files, error) {
	if dir != "" {
		return store.NewFiles(dir)
	}
	state := os.Getenv("XDG_STATE_HOME")
	if state == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, fmt.Errorf("no place to save conversations: %w; give -store", err)
		}
		state = filepath.Join(home, ".local", "state")
	}
	places := slices.Clone(f.MCPFiles)
	for _, api := range f.OpenAPI {
		places = append(places, api.Document)
	}
	if f.Path != "" {
		places = []string{f.Path}
	}
	identity := sha256.New()
	for _, place := range places {
		fmt.Fprintln(identity, absolute(place))
	}
	return store.NewFiles(filepath.Join(state, "agentica", "conversations", hex.EncodeToString(identity.Sum(nil)[:8])))
}
