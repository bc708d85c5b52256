// Scripts shows code mode: a model that works by writing Python.
//
//	go run ./examples/scripts [NAME...]
//
// The model is scripted unless AGENTICA_MODEL names a real one as PROVIDER:NAME.
// The Python and the Go that it calls really run either way.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/agentfile"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/codemode"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
)

func main() {
	if err := run(context.Background(), os.Stdout, os.Getenv("AGENTICA_MODEL"), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "scripts:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer, modelName string, names []string) (err error) {
	for _, name := range names {
		if !slices.ContainsFunc(examples, func(e example) bool { return e.name == name }) {
			return fmt.Errorf("there is no example named %q", name)
		}
	}
	mode := codemode.New(codemode.Config{})
	defer mode.Close()
	for _, e := range examples {
		if len(names) > 0 && !slices.Contains(names, e.name) {
			continue
		}
		s := &stage{out: out, code: agent.WithCode(mode), model: e.scripted()}
		if modelName == "" {
			fmt.Fprintf(out, "\n== %s (scripted model)\n", e.name)
		} else if s.model, err = agentfile.NewModel(ctx, agentfile.ModelName(modelName), ""); err != nil {
			return err
		} else {
			fmt.Fprintf(out, "\n== %s (%s)\n", e.name, modelName)
		}
		result, err := e.run(ctx, s)
		if err != nil {
			return fmt.Errorf("%s: %w", e.name, err)
		}
		fmt.Fprintln(out, "Go got:", result)
	}
	return nil
}

// A stage is what an example runs with.
type stage struct {
	out   io.Writer
	model model.Model
	code  agent.Option
}

// watch prints each script, its calls and its output.
func (s *stage) watch() agent.TurnOption {
	return agent.OnEvent(func(event agent.Event) {
		switch e := event.(type) {
		case agent.InputEvent:
			fmt.Fprintln(s.out, ">", e.Message.Text())
		case agent.CallEvent:
			var args struct{ Code string }
			if json.Unmarshal([]byte(e.Call.Args), &args) == nil && e.Call.Parent == "" {
				fmt.Fprintln(s.out, "  |", strings.ReplaceAll(args.Code, "\n", "\n  | "))
			}
		case agent.ResultEvent:
			if e.Call.Parent != "" {
				fmt.Fprintf(s.out, "    %s: %s\n", e.Call.Tool, e.Call.Result.Status)
			} else {
				fmt.Fprintln(s.out, " ", e.Call.Result.Text)
			}
		case agent.SubEvent:
			if input, ok := e.Event.(agent.InputEvent); ok {
				fmt.Fprintln(s.out, "    sub-agent >", input.Message.Text())
			}
		}
	})
}

// python is a scripted model's reply that runs code.
func python(code string) modeltest.Step {
	args, _ := json.Marshal(map[string]string{"code": code})
	return modeltest.Call("run_python", string(args))
}
