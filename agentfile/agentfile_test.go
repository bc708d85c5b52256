package agentfile_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentica-go/agentica/agentfile"
	"github.com/agentica-go/agentica/internal/vendortest"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
)

func Example() {
	ctx := context.Background()
	file, err := agentfile.Read("testdata/agent.yaml")
	if err != nil {
		log.Fatal(err)
	}
	kit, err := file.Open(ctx, os.Stderr)
	if err != nil {
		log.Fatal(err)
	}
	defer kit.Close()
	for _, t := range kit.Dispatcher.Tools(ctx) {
		fmt.Println(t.Name)
	}

	scripted := modeltest.Say("Hello.") // nil would take the file's own model
	a, err := kit.Agent(ctx, scripted)
	if err != nil {
		log.Print(err)
		return
	}
	reply, err := a.Chat(ctx, "Hi")
	fmt.Println(reply.Text, err)
	// Output:
	// get_pet
	// feed_pet
	// Hello. <nil>
}

func open(t *testing.T, text string) (*agentfile.Kit, error) {
	file, err := agentfile.Parse("testdata/a.yaml", []byte(text))
	if err != nil {
		return nil, err
	}
	kit, err := file.Open(t.Context(), t.Output())
	if err == nil {
		t.Cleanup(func() { kit.Close() })
	}
	return kit, err
}

// chat takes a turn with the agent that text describes, on m or on its own model.
func chat(t *testing.T, text string, m model.Model) (*agent.Reply, error) {
	t.Helper()
	kit, err := open(t, text)
	if err != nil {
		t.Fatal(err)
	}
	a, err := kit.Agent(t.Context(), m)
	if err != nil {
		t.Fatal(err)
	}
	return a.Chat(t.Context(), "Feed pet 1")
}

func TestEverySettingReachesTheAgent(t *testing.T) {
	var requests []string
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests = append(requests, fmt.Sprint(r.Method, r.URL, " ", r.Header.Get("Authorization"), " ", r.Header.Get("X-Tenant")))
		fmt.Fprint(w, r.Header.Get("Authorization"))
	}))
	defer api.Close()
	t.Setenv("PETS_URL", api.URL)
	t.Setenv("PETS_TOKEN", "very-secret\n")
	text, _ := os.ReadFile("testdata/agent.yaml")
	m := modeltest.New(modeltest.Call("feed_pet", `{"id":1}`), modeltest.Call("delete_pet", `{"id":1}`),
		modeltest.Call("get_pet", `{"id":2}`), modeltest.Call("get_pet", `{"id":3}`))

	if _, err := chat(t, string(text), m); !errors.Is(err, agent.ErrRounds) {
		t.Errorf("after four rounds: %v", err)
	}
	if len(requests) < 2 || requests[0] != "PUT/pets/1 Bearer very-secret 7" || !strings.HasPrefix(requests[1], "GET/pets/2") {
		t.Errorf("the API got %q", requests)
	}
	last := m.Requests()[3]
	if !strings.HasSuffix(last.System, "You look after pets.\nBe brief.\n\nNever delete a cat.") {
		t.Errorf("the prompt is %q", last.System)
	}
	if result := last.Messages[2].Parts[0].Result.Text; !strings.Contains(result, "REDACTED") {
		t.Errorf("the model read %s", result)
	}
}

func TestAskOutranksAllow(t *testing.T) {
	const text = "version: 1\nopenapi: {document: pets.yaml, prefix: v2_}\napprovals: {allow: '*', ask: v2_get_*}"
	if _, err := chat(t, text, modeltest.Call("v2_get_pet", `{"id":1}`)); !errors.Is(err, agent.ErrPaused) {
		t.Error(err)
	}
}

func TestMCPServersAndSelector(t *testing.T) {
	server := sdk.NewServer(&sdk.Implementation{Name: "barn"}, nil)
	for _, name := range []string{"feed", "milk", "sell"} {
		sdk.AddTool(server, &sdk.Tool{Name: name}, func(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, any, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "did " + name}}}, nil, nil
		})
	}
	web := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	t.Cleanup(web.Close)
	m := modeltest.New(modeltest.Call("barn_feed", `{}`), modeltest.Say("Fed."))
	reply, err := chat(t, "version: 1\nselector: {kind: off}\napprovals: {allow: barn_*, deny: '*sell'}\nmcp:\n  barn:\n    url: "+web.URL, m)
	if err != nil || reply.Calls[0].Result.Text != "did feed" {
		t.Errorf("%+v, %v", reply, err)
	}
	if slices.ContainsFunc(m.Requests()[0].Tools, func(t model.Tool) bool { return t.Name == "barn_sell" }) {
		t.Error("a denied tool was offered")
	}
}

func TestProviders(t *testing.T) {
	for provider, c := range map[string]struct {
		api vendortest.API
		key string
	}{
		"openai": {vendortest.Responses, "OPENAI_API_KEY"}, "openai-chat": {vendortest.Chat, "OPENAI_API_KEY"},
		"anthropic": {vendortest.Anthropic, "ANTHROPIC_API_KEY"}, "gemini": {vendortest.Gemini, "GEMINI_API_KEY"},
		"ollama": {vendortest.Chat, "OLLAMA_API_KEY"}, "llamacpp": {vendortest.Chat, "LLAMA_API_KEY"},
	} {
		t.Run(provider, func(t *testing.T) {
			server := vendortest.New(t, c.api, vendortest.Script(vendortest.Reply{Text: "Hello."}))
			t.Setenv("OPENAI_API_KEY", "for OpenAI alone")
			t.Setenv("GOOGLE_API_KEY", "")
			t.Setenv(c.key, vendortest.Key)
			t.Setenv("OLLAMA_HOST", strings.TrimPrefix(server.URL, "http://"))
			text := "version: 1\nmodel: " + provider + ":m"
			if provider != "ollama" {
				text += "\nmodel_url: " + server.URL
			}
			if strings.HasPrefix(provider, "openai") {
				text += "/v1"
			}
			if reply, err := chat(t, text, nil); err != nil || reply.Text != "Hello." {
				t.Errorf("%+v, %v", reply, err)
			}
		})
	}
}

func TestFaults(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "")
	t.Setenv("OPENAI_BASE_URL", "")
	const v, pets = "version: 1\n", "openapi:\n  - document: pets.yaml\n"
	for _, c := range [][2]string{
		{"name: a", "a.yaml:1:1: version: missing"},
		{"version: 2", "a.yaml:1:1: version: expected 1"},
		{v + "modell: openai:gpt-5", `did you mean "model"?`},
		{v + "model: gpt-5", "a.yaml:2:1: model: write PROVIDER:NAME"},
		{v + "limits:\n  time: 30", "a.yaml:3:3: limits.time"},
		{v + pets + "    auth: {token: hunter2}", "a.yaml:4:12: openapi[0].auth.token: secrets come from the environment"},
		{v + pets + "    auth: {}", "a token, or a user"},
		{v + pets + "    auth:\n      token: ${NO_SUCH_TOKEN}", "pets.yaml: the environment has no NO_SUCH_TOKEN"},
		{v + pets + "  - document: pets.yaml", "give one of the documents a prefix"},
		{v + "mcp:\n  a: {args: x}", "a.yaml:3:3: mcp.a: expected a command or a url"},
		{v + "approvals:\n  deny: a, b", "several names as a list"},
		{v + "selector: {kind: hybrid}", "needs an embedding model"},
		{v + "guide_file: none.md", "none.md"},
		{v, "no model is named"},
		{v + "model: openai:gpt-5", "set OPENAI_API_KEY"},
	} {
		kit, err := open(t, c[0])
		if err == nil {
			_, err = kit.Agent(t.Context(), nil)
		}
		if err == nil || !strings.Contains(err.Error(), c[1]) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v", c[0], err)
		}
	}
}
