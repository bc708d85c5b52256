package agent

import (
	"context"
	"encoding/json"

	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

// A CodeRunner runs the scripts that a model writes. Package codemode has one for Python.
type CodeRunner interface {
	// Info describes the tool that takes a script.
	Info() CodeInfo
	// Prompt returns what the system text says of scripts. The view's tools are all
	// that there are, unless there are so many that the model must search.
	Prompt(v View, search bool) string
	// Describe tells the model of what is in a view, in the scripts' language.
	Describe(v View) string
	// Interpreter returns one conversation's interpreter. It starts with its first script.
	Interpreter() Interpreter
}

// CodeInfo describes the tool of a [CodeRunner].
type CodeInfo struct {
	Name, Description string
	// CallsTools says that the agent's tools are functions for scripts, and are not
	// offered to the model as tools.
	CallsTools bool
}

// An Interpreter keeps variables from one script to the next.
type Interpreter interface {
	// Run runs a script. A fault of the script is in the outcome; an error means
	// that it could not be run.
	Run(ctx context.Context, script Script) (Outcome, error)
	Close()
}

// A View is a part of what scripts can use.
type View struct {
	Tools   tool.Set
	Classes []tool.Class
	Values  []*Value
	// Answer is the type that the turn must answer with, if any.
	Answer *validate.Schema
	// Visible hides members of classes. Nil hides none.
	Visible func(*tool.Tool) bool
}

// A Value is a variable of a conversation's scope. One that is given again is a new Value.
type Value struct {
	Name, Description string
	// JSON has handles in place of objects.
	JSON json.RawMessage
	// Schema describes it, if that is known.
	Schema *validate.Schema
}

// A Script is code to run, with everything that is in its scope.
type Script struct {
	Code string
	View
	Host ScriptHost
}

// A ScriptHost is a script's way out of its interpreter. It is safe for concurrent
// use. An error from Call or Answer ends the script, which must not be able to catch it.
type ScriptHost interface {
	// Lookup is [tool.Dispatcher.Lookup].
	Lookup(ctx context.Context, name string) *tool.Tool
	// Search returns the tools that match a query, best first.
	Search(ctx context.Context, query string) (tool.Set, error)
	// Call makes a call. While it waits for a person or another agent, it holds
	// the script's clock with stopClock.
	Call(ctx context.Context, name, arguments string, stopClock func() (resume func())) (tool.Result, error)
	// Answer offers JSON as the turn's answer. It returns a [*validate.Feedback],
	// which is raised in the script, if the answer is not valid.
	Answer(ctx context.Context, value string) error
	// GiveUp says that the task cannot be done. It returns as Answer does.
	GiveUp(ctx context.Context, reason string) error
}

// An Outcome is what a script produced.
type Outcome struct {
	// Text is its output, its last value or its error, for the model.
	Text   string
	Failed bool
	// Files are those that it wrote, by name.
	Files map[string][]byte
}
