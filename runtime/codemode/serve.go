package codemode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/codemode/internal/stub"
	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/sandbox"
	"github.com/agentica-go/agentica/validate"
)

// The exceptions of the guest's half.
const (
	toolError        = "ToolError"
	invalidArguments = "InvalidArguments"
	notAllowed       = "NotAllowed"
)

// serve answers a call from Python. A script can send any name and any JSON.
func (e *execution) serve(ctx context.Context, call *sandbox.Call) (any, error) {
	switch call.Name {
	case "$define":
		return &e.definitions, nil
	case "$answer":
		var value json.RawMessage
		if err := call.Bind(sandbox.Required("value", &value)); err != nil {
			return nil, err
		}
		return nil, ending(e.Host.Answer(ctx, string(value)))
	}
	if !strings.HasPrefix(call.Name, "$") {
		return e.call(ctx, call)
	}
	var text string
	var whole bool
	if err := call.Bind(sandbox.Required("text", &text), sandbox.Optional("whole", &whole)); err != nil {
		return nil, err
	}
	switch call.Name {
	case "$variable":
		if value := e.values[text]; value != nil {
			return value.JSON, nil
		}
	case "$members":
		return e.members(ctx, text)
	case "$help":
		return e.help(ctx, text, whole), nil
	case "$search":
		return e.search(ctx, text)
	case "$give_up":
		return nil, ending(e.Host.GiveUp(ctx, text))
	}
	return nil, &sandbox.Exception{Type: "NameError", Message: call.Name}
}

// ending raises feedback in the script, and ends it on any other error.
func ending(err error) error {
	if feedback, ok := errors.AsType[*validate.Feedback](err); ok {
		return &sandbox.Exception{Type: invalidArguments, Message: "The answer is not valid:\n" + feedback.Error(), Data: feedback.Faults}
	}
	if err != nil {
		return sandbox.End(err)
	}
	return nil
}

func (e *execution) call(ctx context.Context, call *sandbox.Call) (any, error) {
	if !e.callsTools {
		return nil, &sandbox.Exception{Type: notAllowed, Message: "scripts only compute: call tools as tools"}
	}
	name := call.Name
	if t := e.functions[name]; t != nil {
		name = t.Name
	}
	arguments := "{}" // the host says that there is no such tool
	t := e.Host.Lookup(ctx, name)
	if t != nil {
		var err error
		if arguments, err = bind(e.signature(t), call); err != nil {
			return nil, &sandbox.Exception{Type: invalidArguments, Message: t.Name + "() " + err.Error()}
		}
	} else if _, ok := e.classes[stub.Global(name)]; ok {
		return nil, &sandbox.Exception{Type: "TypeError", Message: "a script cannot make a " + name + ": get one from a function or method"}
	}
	result, err := e.Host.Call(ctx, name, arguments, call.StopClock)
	switch {
	case err != nil:
		return nil, sandbox.End(err)
	case result.Failure != nil:
		return nil, exceptionOf(result.Failure)
	case result.Cut:
		return nil, &sandbox.Exception{Type: toolError, Message: name + " ran, but its result is too large. Ask for less."}
	case len(result.JSON) == 0:
		return nil, nil //nolint:nilnil // None
	case t != nil && string(result.JSON) == "null" && stub.ReturnsList(t):
		return []any{}, nil
	case t != nil && t.Name == ir.IteratorClass+".next" && string(result.JSON) == "[]":
		handle, _, _ := strings.Cut(name, ".")
		tool.ObjectsOf(ctx).Release(handle)
	}
	return result.JSON, nil
}

func exceptionOf(f *tool.Failure) *sandbox.Exception {
	exception := &sandbox.Exception{Type: toolError, Message: f.Text}
	switch f.Kind {
	case tool.Invalid:
		if exception.Type = invalidArguments; f.Feedback != nil {
			exception.Data = f.Feedback.Faults
		}
	case tool.Denied, tool.Unapproved:
		exception.Type = notAllowed
	}
	return exception
}

func (e *execution) signature(t *tool.Tool) stub.Signature {
	signature, ok := e.signatures.Load(t.Input)
	if !ok {
		signature, _ = e.signatures.LoadOrStore(t.Input, stub.SignatureOf(t))
	}
	return signature.(stub.Signature)
}

// bind matches arguments to parameters as Python would. What is missing or
// unknown is left for the validator to explain.
func bind(signature stub.Signature, call *sandbox.Call) (string, error) {
	parsed, err := ir.ParseJSON(slices.Concat([]byte("["), call.Args, []byte(","), call.Kwargs, []byte("]")))
	if err != nil {
		return "", err
	}
	args, kwargs := parsed.([]any)[0].([]any), parsed.([]any)[1].(ir.Object)
	params := signature.Params
	if len(args) > len(params) {
		return "", fmt.Errorf("takes at most %d positional arguments but %d were given", len(params), len(args))
	}
	bound := make(ir.Object, 0, len(args)+len(kwargs))
	add := func(p *ir.Property, value any) {
		if value != nil || p.Required || p.Schema.MayBeNull() { // otherwise None means "not given"
			bound = append(bound, ir.Member{Key: p.Name, Value: value})
		}
	}
	for i, value := range args {
		add(params[i].Property, value)
	}
	for _, m := range kwargs {
		switch i := slices.IndexFunc(params, func(p stub.Param) bool { return p.Name == m.Key }); {
		case i < 0:
			bound = append(bound, m)
		case i < len(args):
			return "", fmt.Errorf("got multiple values for argument '%s'", m.Key)
		default:
			add(params[i].Property, m.Value)
		}
	}
	return ir.JSON(bound), nil
}

// members maps each name in Python to the member's own, and whether it is an attribute.
func (e *execution) members(ctx context.Context, handle string) (map[string][2]any, error) {
	object, ok := tool.ObjectsOf(ctx).Get(handle)
	if !ok {
		return nil, &sandbox.Exception{Type: toolError, Message: "this session holds no such object"}
	}
	members := map[string][2]any{}
	for _, t := range object.Members() {
		if e.Visible == nil || e.Visible(t) {
			members[stub.Identifier(stub.Member(t))] = [2]any{stub.Member(t), t.Attribute}
		}
	}
	return members, nil
}

// help returns the stubs of a function, a class, a handle or a member of either, or "".
func (e *execution) help(ctx context.Context, name string, whole bool) string {
	owner, member, _ := strings.Cut(name, ".")
	class, isClass := e.classes[stub.Global(owner)]
	if object, ok := tool.ObjectsOf(ctx).Get(owner); ok {
		class, isClass = object.Class, true
	}
	classes := e.Classes
	if isClass {
		classes = append(slices.Clip(classes), class)
	}
	w := stub.New(classes, e.Visible)
	switch t := e.functions[name]; {
	case t != nil:
		w.Functions([]string{name}, tool.Set{t})
	case isClass && member == "":
		w.Class(class.Name)
	case isClass:
		for _, t := range class.Members(nil) {
			if stub.Identifier(stub.Member(t)) == stub.Identifier(member) && (e.Visible == nil || e.Visible(t)) {
				w.Functions([]string{stub.Identifier(member)}, tool.Set{t})
			}
		}
	}
	if whole {
		return w.Text(wholeBytes)
	}
	return strings.TrimSpace(w.Text(helpBytes))
}

// search returns brief stubs of the functions that match.
func (e *execution) search(ctx context.Context, query string) (string, error) {
	found, err := e.Host.Search(ctx, query)
	if err != nil {
		return "", &sandbox.Exception{Type: toolError, Message: "the search failed"} // the cause may name a host
	}
	names := make(map[*tool.Tool]string, len(e.functions))
	for name, t := range e.functions {
		names[t] = name
	}
	w := stub.New(nil, nil)
	w.Brief = true
	for _, t := range found {
		if names[t] != "" {
			w.Functions([]string{names[t]}, tool.Set{t})
		}
	}
	if text := w.Text(searchBytes); text != "" {
		return text + "# help(f) says more of each.", nil
	}
	return "No function matches. Try other words.", nil
}
