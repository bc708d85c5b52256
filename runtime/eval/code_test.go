package eval_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/codemode"
	"github.com/agentica-go/agentica/runtime/eval"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/sandbox/sandboxtest"
)

func TestCallsOfScripts(t *testing.T) {
	sandboxtest.Interpreter(t)
	mode := codemode.New(codemode.Config{})
	defer mode.Close()
	var reads, writes atomic.Int32
	tools := tool.Set{
		tool.New(tool.Info{Name: "load", Effect: tool.ReadOnly}, tool.NoArguments, func(context.Context, *struct{}) (any, error) {
			reads.Add(1)
			return []string{strings.Repeat("x", 5000), "end"}, nil // longer than the log keeps
		}),
		tool.New(tool.Info{Name: "save"}, tool.Wrap("text", tool.String), func(context.Context, *string) (any, error) {
			return writes.Add(1), nil
		}),
	}
	clerk, err := agent.New(modeltest.New(calls(`save {"text":"by a sub-agent"}`)...), agent.WithTools(tools))
	if err != nil {
		t.Fatal(err)
	}
	script := `run_python {"code":"save(text=''.join(load()))\nclerk.call('Save')"}`
	subject := eval.Subject{New: func(_ context.Context, options ...agent.Option) (*agent.Agent, error) {
		return agent.New(modeltest.New(calls(script)...), agent.WithTools(tools), agent.WithCode(mode),
			agent.WithScope(agent.Scope{"clerk": clerk}), agent.WithOptions(options...))
	}}
	dir := t.TempDir()
	for _, o := range []eval.Options{{Record: dir}, {Replay: dir}, {SelectionOnly: true}} {
		report := run(t, "- {name: a, user: Hi, expect: {in_order: [{call: load}, {call: save, args: {text: {$contains: xend}}}]}}", o, subject)
		if trial := report.Results[0].Trials[0]; !trial.Passed {
			t.Errorf("%+v:\n%s", o, trial.Transcript())
		} else if !o.SelectionOnly {
			has(t, trial.Transcript(), `Agent.call {"task":"Save"}`)
		}
	}
	equal(t, "reads", reads.Load(), 1)
	equal(t, "writes", writes.Load(), 0)
}
