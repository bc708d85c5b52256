package codemode

import (
	"context"
	_ "embed" // for the guest's half
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/codemode/internal/stub"
	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/sandbox"
)

//go:embed guest/codemode.py
var guest string

// preludeName keeps a script's lines out of tracebacks.
const preludeName = "<prelude>"

const lostNote = "[The interpreter's variables and files are gone. What you were given is defined again.]"

// An interpreter is one conversation's Python. If its session is lost it opens another.
type interpreter struct {
	mode    *Mode
	current atomic.Pointer[execution]

	mu      sync.Mutex // held for a script
	session *sandbox.Session
	scripts int
	// What the session has been given.
	functions map[string]bool
	values    map[string]*agent.Value
}

// Run implements [agent.Interpreter].
func (in *interpreter) Run(ctx context.Context, script agent.Script) (agent.Outcome, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	var notes []string
	if in.session != nil && !in.mode.take(in.session) {
		in.session, notes = nil, []string{lostNote}
	}
	if in.session == nil {
		if err := in.open(ctx); err != nil {
			return agent.Outcome{}, err
		}
	}
	e := newExecution(script, in.mode.callsTools)
	in.current.Store(e)
	defer in.current.Store(nil) // it refers to the conversation, which must be free to go

	var result sandbox.Result
	err := in.define(ctx, e)
	if err == nil {
		in.scripts++
		result, err = in.session.RunScript(ctx, sandbox.Script{Code: script.Code, Name: fmt.Sprintf("<script %d>", in.scripts)})
	}
	outcome := outcomeOf(result, err, notes)
	if in.session.Err() != nil {
		in.session.Close()
		in.session, outcome.Text = nil, outcome.Text+"\n"+lostNote
	} else {
		in.mode.put(in.session)
	}
	return outcome, nil
}

func (in *interpreter) open(ctx context.Context) error {
	box, err := in.mode.opener(ctx)
	if err != nil {
		return err
	}
	options := sandbox.Options{
		Workspace: in.mode.config.Workspace,
		Prelude: `exec(compile(` + strconv.Quote(guest) + `, "` + preludeName + `", "exec"), ` +
			`vars(__import__("sys").modules.setdefault("_codemode", __import__("types").ModuleType("_codemode"))))`,
		Fallback: func(ctx context.Context, call *sandbox.Call) (any, error) {
			if e := in.current.Load(); e != nil {
				return e.serve(ctx, call)
			}
			return nil, errors.New("no script is running")
		},
	}
	in.functions, in.values = map[string]bool{}, map[string]*agent.Value{}
	for {
		if in.session, err = box.Open(ctx, options); !errors.Is(err, sandbox.ErrTooManySessions) || !in.mode.keep(-1) {
			return err
		}
	}
}

// Close implements [agent.Interpreter].
func (in *interpreter) Close() {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.session != nil {
		in.mode.take(in.session)
		in.session.Close()
	}
}

// definitions are the globals that a script needs and the session lacks.
type definitions struct {
	Records   []string    `json:"records"`
	Classes   [][2]string `json:"classes"`
	Functions []string    `json:"functions"`
	Variables []string    `json:"variables"`
}

var construction = regexp.MustCompile(`\b[A-Z]\w*\(`)

// define gives the session its variables, and the functions and types that the
// script mentions. A catalogue of thousands thus costs no more than a small one.
func (in *interpreter) define(ctx context.Context, e *execution) error {
	d := &e.definitions
	*d = definitions{[]string{}, [][2]string{}, []string{}, []string{}}
	used := agent.View{Classes: e.Classes, Answer: e.Answer}
	words := stub.Words(e.Code)
	slices.Sort(words)
	for _, word := range slices.Compact(words) {
		if class, ok := e.classes[word]; ok {
			d.Classes = append(d.Classes, [2]string{word, class.Name})
		} else if t := e.functions[word]; t != nil {
			if used.Tools = append(used.Tools, t); !in.functions[word] && e.values[word] == nil {
				d.Functions = append(d.Functions, word)
			}
		}
	}
	if construction.MatchString(e.Code) {
		d.Records = append(d.Records, recordsIn(used, words)...)
	}
	for name, value := range e.values {
		if in.values[name] != value {
			d.Variables = append(d.Variables, name)
		}
	}
	if len(d.Records)+len(d.Classes)+len(d.Functions)+len(d.Variables) == 0 {
		return nil
	}
	if _, err := in.session.RunScript(ctx, sandbox.Script{Name: preludeName, Code: `__import__("_codemode").define()`}); err != nil {
		return fmt.Errorf("the script did not run, because its variables could not be defined: %w", err)
	}
	for _, name := range d.Functions {
		in.functions[name] = true
	}
	in.values = e.values
	return nil
}

// recordsIn returns the words that name a TypedDict in the stubs of v. The number
// that tells two of one name apart depends on what else was shown with them.
func recordsIn(v agent.View, words []string) (found []string) {
	w := declare(v)
	w.Text(wholeBytes)
	bases := map[string]bool{}
	for _, name := range w.Records() {
		bases[strings.TrimRight(name, "0123456789")] = true
	}
	for _, word := range words {
		if word != "" && bases[strings.TrimRight(word, "0123456789")] {
			found = append(found, word)
		}
	}
	return found
}

func outcomeOf(result sandbox.Result, err error, notes []string) agent.Outcome {
	parts := slices.Concat(notes, []string{result.Stdout, result.Stderr, result.Repr, result.Traceback})
	if _, raised := errors.AsType[*sandbox.Exception](err); err != nil && (!raised || result.Traceback == "") {
		parts = append(parts, "The script was stopped: "+strings.ReplaceAll(err.Error(), "sandbox: ", ""))
	}
	var text strings.Builder
	for _, part := range parts {
		if part != "" {
			text.WriteString(strings.TrimSuffix(part, "\n") + "\n")
		}
	}
	outcome := agent.Outcome{Text: strings.TrimSuffix(text.String(), "\n"), Failed: err != nil, Files: map[string][]byte{}}
	for _, file := range result.Artifacts {
		if int64(len(file.Data)) == file.Size { // a larger one is only in the host's folder
			outcome.Files[file.Name] = file.Data
		}
	}
	return outcome
}

// An execution is one script, with the names that it can use.
type execution struct {
	agent.Script
	callsTools  bool
	functions   map[string]*tool.Tool // by their names in Python, as are the next two
	classes     map[string]tool.Class
	values      map[string]*agent.Value
	definitions definitions
	signatures  sync.Map // from a tool's input to its stub.Signature
}

func newExecution(script agent.Script, callsTools bool) *execution {
	e := &execution{
		Script: script, callsTools: callsTools,
		functions: make(map[string]*tool.Tool, len(script.Tools)), classes: map[string]tool.Class{}, values: map[string]*agent.Value{},
	}
	for i, name := range stub.Functions(script.Tools) {
		e.functions[name] = script.Tools[i]
	}
	for _, class := range tool.Reachable(script.Classes...) {
		e.classes[stub.Global(class.Name)] = class
	}
	for _, value := range script.Values {
		e.values[stub.Global(value.Name)] = value
	}
	return e
}
