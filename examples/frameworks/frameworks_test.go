package frameworks_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v3"
	openaioption "github.com/openai/openai-go/v3/option"

	"github.com/agentica-go/agentica/examples/frameworks"
	"github.com/agentica-go/agentica/internal/vendortest/toolrules"
	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

// loans has one tool, whose name no provider takes, and which returns its arguments.
func loans(t *testing.T) *tool.Dispatcher {
	input := &validate.Schema{Source: `{"type":"object","properties":{"id":{"type":"integer","minimum":1},"note":{"type":"string"}},
		"required":["id"],"additionalProperties":false}`}
	registry, err := tool.NewRegistry(tool.Set{tool.Raw(tool.Info{Name: "loans.get"}, input, nil,
		func(_ context.Context, args json.RawMessage) (any, error) { return args, nil })})
	if err != nil {
		t.Fatal(err)
	}
	return &tool.Dispatcher{Registry: registry}
}

// scripted serves a wrong call, a right one and an answer. It holds each
// request's tools to the provider's rules, and wants the last call's result in it.
func scripted(t *testing.T, target, call, answer string, arguments ...string) string {
	turn, wants := 0, []string{"", "not valid", `{\"id\":9007199254740993}`}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var request struct {
			Tools [1]struct {
				Name     string
				Schema   json.RawMessage `json:"input_schema"`
				Function struct {
					Name       string
					Parameters json.RawMessage
				}
			}
		}
		err := json.Unmarshal(body, &request)
		sent := request.Tools[0]
		name := sent.Name + sent.Function.Name
		if err == nil {
			err = toolrules.Check(target, name, string(sent.Schema)+string(sent.Function.Parameters))
		}
		if err != nil || !strings.Contains(string(body), wants[turn]) {
			t.Errorf("request %d: %v; want %s in %s", turn, err, wants[turn], body)
		}
		w.Header().Set("Content-Type", "application/json")
		if turn++; turn <= len(arguments) {
			fmt.Fprintf(w, call, turn, name, arguments[turn-1])
		} else {
			fmt.Fprint(w, answer)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestOpenAI(t *testing.T) {
	url := scripted(t, "openai-strict",
		`{"choices":[{"message":{"role":"assistant","tool_calls":[{"id":"c%d","type":"function","function":{"name":%q,"arguments":%q}}]}}]}`,
		`{"choices":[{"message":{"role":"assistant","content":"Due today."}}]}`,
		`{"id":0,"note":null}`, `{"id":9007199254740993,"note":null}`)
	client := openai.NewClient(openaioption.WithBaseURL(url), openaioption.WithAPIKey("test"))
	if answer, err := frameworks.AskOpenAI(t.Context(), client, "scripted", loans(t), "When is it due?"); answer != "Due today." {
		t.Errorf("got %q, %v", answer, err)
	}
}

func TestAnthropic(t *testing.T) {
	url := scripted(t, "anthropic",
		`{"role":"assistant","content":[{"type":"tool_use","id":"c%d","name":%q,"input":%s}]}`,
		`{"role":"assistant","content":[{"type":"text","text":"Due today."}]}`,
		`{"id":0}`, `{"id":9007199254740993}`)
	client := anthropic.NewClient(anthropicoption.WithBaseURL(url), anthropicoption.WithAPIKey("test"))
	if answer, err := frameworks.AskAnthropic(t.Context(), client, "scripted", loans(t), "When is it due?"); answer != "Due today." {
		t.Errorf("got %q, %v", answer, err)
	}
}
