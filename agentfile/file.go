// Package agentfile builds an agent from a YAML file that names its model,
// prompt, tools and rules.
//
//	file, err := agentfile.Read("agent.yaml")
//	kit, err := file.Open(ctx, os.Stderr)
//	defer kit.Close()
//	a, err := kit.Agent(ctx, nil, agent.WithStore(store))
//
// A file can start programs and read the environment, so trust it as you would
// a script. This package links every provider's SDK; an application that needs
// only one is smaller with package agent alone.
package agentfile

//go:generate go tool agentica-gen

import (
	"errors"
	"path"
	"slices"
	"time"

	"github.com/agentica-go/agentica/internal/environ"
	"github.com/agentica-go/agentica/internal/yamlfile"
	"github.com/agentica-go/agentica/validate"
)

// Version is the version of the format that this release reads.
const Version = 1

// A File describes an agent. In models, paths, URLs, headers and credentials,
// ${NAME} and ${NAME:-default} stand for environment variables.
//
//agentica:type
type File struct {
	// Version is the version of the format.
	Version int `json:"version" jsonschema:"const=1"`
	// Name is the agent's title.
	Name string `json:"name,omitempty"`
	// Model is PROVIDER:NAME, where PROVIDER is openai, openai-chat, anthropic, gemini, ollama or llamacpp.
	Model ModelName `json:"model,omitempty"`
	// ModelURL replaces the provider's usual address.
	ModelURL string `json:"model_url,omitempty"`
	// Guide tells the model who it is and what its rules are.
	Guide string `json:"guide,omitempty"`
	// GuideFile is a text file that is added to the guide.
	GuideFile string `json:"guide_file,omitempty"`
	// OpenAPI lists the documents whose operations become tools.
	OpenAPI []API `json:"openapi,omitempty"`
	// MCP holds MCP servers by name. Their tools are named after them, as in files_read_file.
	MCP map[string]Server `json:"mcp,omitempty"`
	// MCPFiles lists mcpServers files with further servers.
	MCPFiles []string `json:"mcp_files,omitempty"`
	// Host holds the values of the arguments that an override file makes host-only.
	Host map[string]string `json:"host,omitempty"`
	// Selector says how tools are shortlisted when there are too many to offer.
	Selector Selector `json:"selector,omitzero"`
	// Code lets the model use its tools from Python, which runs in a sandbox.
	Code bool `json:"code,omitempty"`
	// Approvals change which calls need a person's approval: by default, all that are not read-only.
	Approvals Approvals `json:"approvals,omitzero"`
	// Limits bound one turn.
	Limits Limits `json:"limits,omitzero"`

	// Path is where the file was read. Relative paths start from its folder.
	Path string `json:"-"`
}

// An API is an OpenAPI document and the way to call it.
type API struct {
	// Document is a path or a URL.
	Document string `json:"document" jsonschema:"minLength=1"`
	// URL is where calls go, in place of the document's server.
	URL string `json:"url,omitempty"`
	// Variables fill the URL of the document's server.
	Variables map[string]string `json:"variables,omitempty"`
	// Tags choose operations by tag. In each filter, * is any text and a leading ! leaves out.
	Tags []string `json:"tags,omitempty"`
	// Paths choose the operations at or below a path.
	Paths []string `json:"paths,omitempty"`
	// Methods choose operations by HTTP method.
	Methods []string `json:"methods,omitempty"`
	// IDs choose operations by id or tool name.
	IDs []string `json:"ids,omitempty"`
	// Prefix goes before each tool's name, for documents whose names clash.
	Prefix string `json:"prefix,omitempty" jsonschema:"pattern=^[A-Za-z0-9_-]*$"`
	// Override is the path of an override file.
	Override string `json:"override,omitempty"`
	// AllowRefs lists further folders and URLs below which references may lead.
	AllowRefs []string `json:"allow_refs,omitempty"`
	// NotSecret lists parameters that look like credentials and are not.
	NotSecret []string `json:"not_secret,omitempty"`
	// Auth is the credential for whichever scheme an operation asks for.
	Auth *Auth `json:"auth,omitempty"`
	// Schemes holds credentials by the name of their security scheme.
	Schemes map[string]Auth `json:"schemes,omitempty"`
	// Headers are added to every request.
	Headers map[string]string `json:"headers,omitempty"`
}

// Auth is a token, or a user with a password.
type Auth struct {
	// Token is an API key or a bearer token, written as ${NAME}.
	Token Secret `json:"token,omitempty"`
	// User is the name for HTTP basic authentication.
	User string `json:"user,omitempty"`
	// Password is the user's password, written as ${NAME}.
	Password Secret `json:"password,omitempty"`
}

// Validate reports whether a holds exactly one kind of credential.
func (a Auth) Validate() error {
	if (a.Token == "") == (a.User == "") || a.Token != "" && a.Password != "" {
		return validate.Fault{Expected: "a token, or a user with a password", Got: "neither or both"}
	}
	return nil
}

// A Secret names the environment variable that holds it, as ${NAME}.
type Secret string

// Validate refuses a secret that is written into the file.
func (s Secret) Validate() error {
	if !environ.IsReference(string(s)) {
		return validate.Fault{Reason: "secrets come from the environment", Expected: "${NAME}", Got: "other text"}
	}
	return nil
}

// A Server is an MCP server: a command or a URL.
type Server struct {
	// Command is a program to speak to on its standard streams.
	Command string `json:"command,omitempty"`
	// Args are the command's arguments.
	Args []string `json:"args,omitempty"`
	// Dir is where the command runs. The default is the agent file's folder.
	Dir string `json:"cwd,omitempty"`
	// Env is the command's environment, beside PATH, HOME and the like.
	Env map[string]string `json:"env,omitempty"`
	// URL is the address of a streamable HTTP server.
	URL string `json:"url,omitempty"`
	// Type is sse for the older HTTP transport.
	Type string `json:"type,omitempty" jsonschema:"enum=stdio,enum=http,enum=sse"`
	// Headers go with every request to the URL.
	Headers map[string]string `json:"headers,omitempty"`
}

// Validate reports whether there is one way to reach the server.
func (s Server) Validate() error {
	if (s.Command == "") == (s.URL == "") {
		return validate.Fault{Expected: "a command or a url", Got: "neither or both"}
	}
	return nil
}

// A Selector says how tools are shortlisted.
type Selector struct {
	// Kind is lexical by default.
	Kind SelectorKind `json:"kind,omitempty"`
	// Model is the embedding model of a hybrid selector, or the model that chooses in place of the agent's.
	Model ModelName `json:"model,omitempty"`
	// ModelURL replaces that provider's usual address.
	ModelURL string `json:"model_url,omitempty"`
	// Limit is the length of a shortlist: 10 by default.
	Limit int `json:"limit,omitempty" jsonschema:"minimum=1,maximum=1000"`
}

// A SelectorKind is a way to shortlist tools.
type SelectorKind string

// The kinds of selector.
const (
	Lexical SelectorKind = "lexical" // by words, locally
	Hybrid  SelectorKind = "hybrid"  // by words and embeddings
	ByModel SelectorKind = "model"   // by asking a model
	Off     SelectorKind = "off"     // offer every tool
)

// Validate reports whether the kind and the model go together.
func (s Selector) Validate() error {
	switch {
	case s.Kind == Hybrid && s.Model == "":
		return validate.Reject("model", "a hybrid selector needs an embedding model, such as openai:text-embedding-3-small")
	case s.Kind != Hybrid && s.Kind != ByModel && s.Model != "":
		return validate.Reject("model", "only the kinds hybrid and model use one")
	case s.ModelURL != "" && s.Model == "":
		return validate.Reject("model_url", "it needs a model")
	}
	return nil
}

// Approvals list tools by name, where * is any text. The strictest list wins.
type Approvals struct {
	// Allow runs these tools without approval.
	Allow []Pattern `json:"allow,omitempty"`
	// Ask demands approval, even of tools that are read-only.
	Ask []Pattern `json:"ask,omitempty"`
	// Deny hides these tools, and never runs them.
	Deny []Pattern `json:"deny,omitempty"`
}

func (a Approvals) patterns() []Pattern { return slices.Concat(a.Allow, a.Ask, a.Deny) }

// A Pattern matches the names of tools, as in issues_*.
type Pattern string

// Validate refuses a pattern that is malformed, and so would guard nothing.
func (p Pattern) Validate() error {
	if slices.ContainsFunc([]rune(p), func(r rune) bool { return r == ',' || r == ' ' }) {
		return errors.New("write several names as a list, as in [a, b]")
	}
	_, err := path.Match(string(p), "")
	return err
}

func (p Pattern) matches(name string) bool {
	ok, _ := path.Match(string(p), name)
	return ok || p == "*"
}

// Limits bound one turn. A negative number lifts a limit.
type Limits struct {
	// Rounds is the most replies of the model: 25 by default.
	Rounds int `json:"rounds,omitempty"`
	// Failures is the most rounds in a row that get nowhere: 5 by default.
	Failures int `json:"failures,omitempty"`
	// Time is the longest that a turn takes, not counting approvals: 10m by default.
	Time time.Duration `json:"time,omitempty"`
	// Tokens is a budget for input and output. There is none by default.
	Tokens int64 `json:"tokens,omitempty"`
	// ReplyTokens caps each reply. The default is the provider's.
	ReplyTokens int `json:"reply_tokens,omitempty"`
	// Context is the size of a request, in tokens, at which the history is summarised: 100000 by default.
	Context int64 `json:"context,omitempty"`
	// ResultBytes is the most that the model reads of a result at once: 16384 by default.
	ResultBytes int `json:"result_bytes,omitempty"`
	// Calls is the most calls of one reply that run: 128 by default.
	Calls int `json:"calls,omitempty"`
	// Parallel is the most read-only calls that run at the same time: 16 by default.
	Parallel int `json:"parallel,omitempty"`
}

// Read reads the agent file at path. Its faults come as one error, each with its line.
func Read(path string) (*File, error) {
	f, err := yamlfile.Read(path, FileType)
	if err != nil {
		return nil, err
	}
	f.Path = path
	return &f, nil
}

// Parse is [Read] for the text of the file at path.
func Parse(path string, data []byte) (*File, error) {
	f, err := yamlfile.Decode(path, data, FileType)
	if err != nil {
		return nil, err
	}
	f.Path = path
	return &f, nil
}
