package agentfile

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"

	anthropicsdk "github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	openaisdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"google.golang.org/genai"

	"github.com/agentica-go/agentica/internal/environ"
	"github.com/agentica-go/agentica/runtime/dialect"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/anthropic"
	"github.com/agentica-go/agentica/runtime/model/gemini"
	"github.com/agentica-go/agentica/runtime/model/openai"
	"github.com/agentica-go/agentica/runtime/selector"
	"github.com/agentica-go/agentica/runtime/selector/geminiembed"
	"github.com/agentica-go/agentica/runtime/selector/openaiembed"
)

const providers = "openai, openai-chat, anthropic, gemini, ollama, llamacpp"

// A ModelName is PROVIDER:NAME, such as openai:gpt-5 or ollama:qwen3:8b.
type ModelName string

// Provider returns the part before the first colon.
func (m ModelName) Provider() string {
	provider, _, _ := strings.Cut(string(m), ":")
	return strings.ToLower(strings.TrimSpace(provider))
}

func (m ModelName) name() string {
	_, name, _ := strings.Cut(string(m), ":")
	return strings.TrimSpace(name)
}

// Validate reports whether m has a known provider and a name. One with a variable passes until it is used.
func (m ModelName) Validate() error {
	if strings.Contains(string(m), "${") || m.name() != "" && slices.Contains(strings.Split(providers, ", "), m.Provider()) {
		return nil
	}
	return fmt.Errorf("write PROVIDER:NAME, where PROVIDER is one of %s", providers)
}

// NewModel returns the model that PROVIDER:NAME stands for. Keys and addresses
// come from the variables that the provider's SDK reads, such as OPENAI_API_KEY
// and OPENAI_BASE_URL. A baseURL that is not empty replaces the address.
func NewModel(ctx context.Context, name ModelName, baseURL string) (model.Model, error) {
	s, err := newService(name, baseURL)
	if err != nil {
		return nil, err
	}
	switch s.provider {
	case "anthropic":
		var options []anthropicoption.RequestOption
		if s.url != "" {
			options = append(options, anthropicoption.WithBaseURL(s.url))
		}
		return anthropic.New(anthropicsdk.NewClient(options...), s.model), nil
	case "gemini":
		client, err := s.gemini(ctx)
		if err != nil {
			return nil, err
		}
		return gemini.New(client, s.model), nil
	}
	client, err := s.openAI()
	if err != nil {
		return nil, err
	}
	switch s.provider {
	case "openai":
		return openai.New(client, s.model), nil
	case "ollama":
		return openai.NewChat(client, s.model, openai.WithTarget(dialect.Ollama)), nil
	case "llamacpp":
		return openai.NewChat(client, s.model, openai.WithTarget(dialect.LlamaCpp)), nil
	}
	return openai.NewChat(client, s.model), nil
}

func newEmbedder(ctx context.Context, name ModelName, baseURL string) (selector.Embedder, error) {
	s, err := newService(name, baseURL)
	if err != nil {
		return nil, err
	}
	switch s.provider {
	case "anthropic":
		return nil, fmt.Errorf("%s: this provider has no embeddings", name)
	case "gemini":
		client, err := s.gemini(ctx)
		if err != nil {
			return nil, err
		}
		return geminiembed.New(client, s.model), nil
	}
	client, err := s.openAI()
	if err != nil {
		return nil, err
	}
	return openaiembed.New(client, s.model), nil
}

// A service is a model at a provider. An empty url is the provider's usual one.
type service struct{ provider, model, url string }

func newService(name ModelName, baseURL string) (service, error) {
	var env environ.Expander
	name, baseURL = ModelName(env.Text(string(name))), env.Text(baseURL)
	if err := cmp.Or(env.Err(), name.Validate()); err != nil {
		return service{}, fmt.Errorf("model %q: %w", name, err)
	}
	if u, err := url.Parse(baseURL); baseURL != "" && (err != nil || u.Scheme != "http" && u.Scheme != "https") {
		return service{}, fmt.Errorf("model %q: its URL must start with http:// or https://", name)
	}
	return service{name.Provider(), name.name(), baseURL}, nil
}

func (s service) gemini(ctx context.Context) (*genai.Client, error) {
	if cmp.Or(os.Getenv("GEMINI_API_KEY"), os.Getenv("GOOGLE_API_KEY"),
		os.Getenv("GOOGLE_GENAI_USE_VERTEXAI"), os.Getenv("GOOGLE_GENAI_USE_ENTERPRISE")) == "" {
		return nil, s.needs("GEMINI_API_KEY")
	}
	return genai.NewClient(ctx, &genai.ClientConfig{HTTPOptions: genai.HTTPOptions{BaseURL: s.url}})
}

func (s service) openAI() (openaisdk.Client, error) {
	// OpenAI's key is not for local servers.
	local := func(address, keyVariable string) (openaisdk.Client, error) {
		key := option.WithAPIKey(cmp.Or(os.Getenv(keyVariable), "none"))
		address = strings.TrimSuffix(strings.TrimRight(cmp.Or(s.url, address), "/"), "/v1") + "/v1"
		return openaisdk.NewClient(option.WithBaseURL(address), key), nil
	}
	switch {
	case s.provider == "ollama":
		return local(ollamaURL(os.Getenv("OLLAMA_HOST")), "OLLAMA_API_KEY")
	case s.provider == "llamacpp":
		return local("http://127.0.0.1:8080", "LLAMA_API_KEY")
	case s.url != "":
		return openaisdk.NewClient(option.WithBaseURL(s.url)), nil
	case os.Getenv("OPENAI_API_KEY") == "" && os.Getenv("OPENAI_BASE_URL") == "":
		return openaisdk.Client{}, s.needs("OPENAI_API_KEY")
	}
	return openaisdk.NewClient(), nil
}

func (s service) needs(variable string) error {
	return fmt.Errorf("%s:%s needs a key: set %s", s.provider, s.model, variable)
}

// ollamaURL reads OLLAMA_HOST, which is a URL or a host with an optional port.
func ollamaURL(host string) string {
	if strings.Contains(host, "://") {
		return host
	}
	name, port, err := net.SplitHostPort(strings.TrimRight(host, "/"))
	if err != nil {
		name, port = strings.Trim(host, "[]/"), "11434"
	}
	return "http://" + net.JoinHostPort(cmp.Or(name, "127.0.0.1"), port)
}
