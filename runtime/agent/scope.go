package agent

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/tool"
)

// A Scope is what a model is given by name. Each value is one of these:
//
//   - a [tool.Object], or a slice of them, to be used by reference
//   - a [*tool.Tool], which is a function
//   - a [tool.Class], so that its objects can be constructed
//   - an [*Agent] or a [Factory], for sub-agents
//   - a [tool.Variable], which adds a description and a schema to a value
//   - anything else that encoding/json can write, as a copy
type Scope map[string]any

// WithScope gives every conversation a scope. Its objects are shared among them.
func WithScope(scope Scope) Option {
	return func(s *settings) { s.scopes = append(s.scopes, maps.Clone(scope)) }
}

// InScope adds to the conversation's scope, for this turn and those after it.
func InScope(scope Scope) TurnOption {
	return func(r *run) { r.given = append(r.given, scope) }
}

// WithCode lets the model write scripts; see package codemode.
func WithCode(runner CodeRunner) Option { return func(s *settings) { s.code = runner } }

// A session is the part of a conversation that lives in this process alone: its
// objects and its interpreter. Only the turn in progress uses it.
type session struct {
	objects     tool.Objects
	interpreter Interpreter
	close       func()

	values  []*Value
	tools   tool.Set // under their names in scope
	classes []tool.Class
	members map[string][]string // the tools made of a variable's object

	// told holds what the model knows of, under one setup: values, and the
	// descriptions of tools and classes.
	told  map[any]bool
	setup *loop.Setup
	// ran holds the ids of the scripts that ran here, and seen counts the entries checked against it.
	ran  map[string]bool
	seen int
}

// Close frees the conversation's interpreter and lets go of its objects. It can
// still go on, as a restored one would. One that is merely dropped is freed later.
func (c *Conversation) Close() {
	c.mu.Lock()
	s := c.session
	c.session = nil
	c.mu.Unlock()
	if s != nil {
		s.close()
	}
}

// openSession finds or makes the session, if the turn needs one, and adds the turn's scope.
func (r *run) openSession(ctx context.Context) (context.Context, error) {
	r.c.mu.Lock()
	s := r.c.session
	r.c.mu.Unlock()
	scopes := r.given
	switch {
	case s == nil && r.code == nil && len(r.scopes)+len(r.given) == 0:
		if tool.ObjectsOf(ctx) != nil { // those of the agent whose tool is asking this one
			ctx = tool.WithObjects(ctx, nil)
		}
		return ctx, nil
	case s == nil:
		s, scopes = r.newSession(), slices.Concat(r.scopes, r.given)
	}
	r.session = s
	for _, scope := range scopes {
		for _, name := range slices.Sorted(maps.Keys(scope)) {
			if err := r.give(name, scope[name]); err != nil {
				return nil, fmt.Errorf("agent: %q in scope: %w", name, err)
			}
		}
	}
	for _, class := range r.classes {
		if err := r.giveClass(class); err != nil {
			return nil, fmt.Errorf("agent: %w", err)
		}
	}
	r.c.mu.Lock()
	defer r.c.mu.Unlock()
	r.c.session = s
	return tool.WithObjects(ctx, &s.objects), nil
}

func (r *run) newSession() *session {
	s := &session{told: map[any]bool{}, ran: map[string]bool{}, members: map[string][]string{}}
	if r.code != nil {
		s.interpreter = r.code.Interpreter()
	}
	free := sync.OnceFunc(func() {
		s.objects.Close()
		if s.interpreter != nil {
			s.interpreter.Close()
		}
	})
	cleanup := runtime.AddCleanup(r.c, func(free func()) { go free() }, free)
	s.close = func() {
		cleanup.Stop()
		free()
	}
	return s
}

var identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,63}$`)

func (r *run) give(name string, given any) error {
	if !identifier.MatchString(name) {
		return fmt.Errorf("a name must match %s", identifier)
	}
	r.session.dropMembers(name)
	v, ok := given.(tool.Variable)
	if !ok {
		v.Value = given
	}
	switch value := v.Value.(type) {
	case *tool.Tool:
		return r.giveTool(name, v.Description, value)
	case tool.Class:
		return r.giveClass(value)
	case Factory:
		return cmp.Or(r.giveTool(name, v.Description, value.tool()), r.giveClass(agentClass()))
	case *Agent:
		v.Value = tool.Object{Class: agentClass(), Value: &subAgent{agent: value}}
	}
	s := r.session
	text, err := s.objects.Marshal(v.Value)
	if err != nil {
		return err
	}
	s.set(&Value{Name: name, Description: v.Description, JSON: text, Schema: v.Schema})
	for _, handle := range s.objects.In(string(text)) {
		object, _ := s.objects.Get(handle)
		if err := r.giveClass(object.Class); err != nil {
			return err
		}
	}
	if object, ok := v.Value.(tool.Object); ok && !r.callsTools() && string(text) != "null" {
		return r.giveMembers(name, object)
	}
	return nil
}

func (s *session) set(v *Value) {
	s.values = slices.DeleteFunc(slices.Clone(s.values), func(old *Value) bool {
		if old.Name == v.Name {
			delete(s.told, old)
		}
		return old.Name == v.Name
	})
	s.values = append(s.values, v)
}

func (r *run) giveTool(name, description string, t *tool.Tool) error {
	if r.tools.Registry.Lookup(name) != nil || r.isOwn(name) {
		return fmt.Errorf("the agent already has a tool named %s", name)
	}
	s, shown := r.session, new(*t)
	shown.Name, shown.Description = name, cmp.Or(description, t.Description)
	s.objects.Define(name, t)
	s.tools = append(slices.DeleteFunc(s.tools, func(old *tool.Tool) bool { return old.Name == name }), shown)
	return nil
}

// giveMembers makes tools of an object's members, unless they are more than
// providers take. Those of any object can be called through call_tool.
func (r *run) giveMembers(name string, object tool.Object) error {
	const most = 32
	members := object.Members()
	if len(members) > most {
		return nil
	}
	for _, t := range members {
		alias := name + "_" + strings.TrimPrefix(t.Name, object.Class.Name+".")
		if err := r.giveTool(alias, "", t); err != nil {
			return err
		}
		r.session.members[name] = append(r.session.members[name], alias)
	}
	return nil
}

// dropMembers keeps a variable's tools from acting on the object that it used to hold.
func (s *session) dropMembers(name string) {
	for _, alias := range s.members[name] {
		s.objects.Define(alias, nil)
	}
	delete(s.members, name)
}

func (r *run) giveClass(class tool.Class) error {
	s := r.session
	if slices.ContainsFunc(s.classes, func(c tool.Class) bool { return c.Name == class.Name }) {
		return nil
	}
	s.classes = append(s.classes, class)
	if !r.callsTools() {
		if class.New == nil {
			return nil
		}
		return r.giveTool("new_"+class.Name, "", class.New())
	}
	for _, c := range tool.Reachable(class) {
		if c.New != nil {
			s.objects.Define(c.Name, c.New())
		}
	}
	return nil
}

// scopeTools returns the scope's functions that the filter allows.
func (r *run) scopeTools(ctx context.Context) tool.Set {
	if r.session == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.session.tools), func(t *tool.Tool) bool { return r.tools.Lookup(ctx, t.Name) == nil })
}

func (r *run) visibleTo(ctx context.Context) func(*tool.Tool) bool {
	return func(t *tool.Tool) bool { return r.tools.Visible(ctx, t) }
}
