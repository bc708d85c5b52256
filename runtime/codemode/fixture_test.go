package codemode_test

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/agentica-go/agentica/examples/scripts/company"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/codemode"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/sandbox"
	"github.com/agentica-go/agentica/sandbox/sandboxtest"
	"github.com/agentica-go/agentica/validate"
)

var shared = sync.OnceValues(func() (*sandbox.Sandbox, error) {
	return sandbox.New(context.Background(), sandbox.Config{Progress: os.Stdout})
})

func box(t *testing.T) *sandbox.Sandbox {
	t.Helper()
	sandboxtest.Interpreter(t)
	return must(shared())
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func withCode(t *testing.T) agent.Option {
	mode := codemode.New(codemode.Config{Sandbox: box(t)})
	t.Cleanup(func() { mode.Close() })
	return agent.WithCode(mode)
}

func withDB(db *company.DB) agent.Option {
	return agent.WithScope(agent.Scope{"db": company.DBObject(db)})
}

func python(code string) modeltest.Step {
	return modeltest.Call("run_python", string(must(json.Marshal(map[string]string{"code": code}))))
}

// output runs one script, and returns what the model is told of it.
func output(t *testing.T, code string, options ...agent.Option) string {
	t.Helper()
	a := must(agent.New(modeltest.New(python(code), modeltest.Say("ok")), withCode(t), agent.WithOptions(options...)))
	reply, err := a.Chat(t.Context(), "go")
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Conversation.Close()
	return reply.Calls[0].Result.Text
}

// sent returns all the text of a model's nth request.
func sent(m *modeltest.Script, n int) string {
	req := m.Requests()[n]
	texts := []string{req.System}
	for _, message := range req.Messages {
		for _, p := range message.Parts {
			if texts = append(texts, p.Text); p.Result != nil {
				texts = append(texts, p.Result.Text)
			}
		}
	}
	return strings.Join(texts, "\n")
}

func toolNames(req model.Request) (names string) {
	for _, t := range req.Tools {
		names += t.Name + " "
	}
	return names
}

func contains(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if absent, ok := strings.CutPrefix(want, "!"); ok == strings.Contains(got, absent) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}

func raw(name string, effect tool.Effect, schema string, run func(context.Context, json.RawMessage) (any, error)) *tool.Tool {
	return tool.Raw(tool.Info{Name: name, Description: "Does " + name + ".", Effect: effect}, &validate.Schema{Source: schema}, nil, run)
}

const echoSchema = `{"type":"object","additionalProperties":false,"required":["city"],"properties":{
	"days":{"type":"integer","maximum":9223372036854775807},"city":{"type":"string","minLength":2,"description":"Where."},
	"from":{},"x-id":{"type":"string"}}}`

func echo(name string, effect tool.Effect) *tool.Tool {
	return raw(name, effect, echoSchema, func(_ context.Context, args json.RawMessage) (any, error) { return args, nil })
}

func order(db *company.DB, n int) *company.Order { return must(db.GetUser(7)).Orders()[n] }
