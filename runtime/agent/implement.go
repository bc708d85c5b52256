package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/tool"
)

// A GaveUpError says that the model found it could not do a task that was to have
// a typed answer, or none.
type GaveUpError struct {
	// Reason is in the model's words.
	Reason string
}

func (e *GaveUpError) Error() string { return "the model gave up: " + e.Reason }

const (
	giveUpKey  = "$give_up"
	giveUpNote = `If the task cannot be done, reply with only {"` + giveUpKey + `":"the reason"}.`
)

func givingUp(reason string) string { return ir.JSON(ir.Object{{Key: giveUpKey, Value: reason}}) }

// reasonIn returns the reason in a reply that gives up.
func reasonIn(text string) (reason string, ok bool) {
	if !strings.Contains(head(text, 64), giveUpKey) {
		return "", false
	}
	reason, err := tool.Wrap(giveUpKey, tool.String).Mend(text)
	return reason, err == nil
}

func gaveUp(reply *Reply) error {
	if reply == nil {
		return nil
	}
	if reason, ok := reasonIn(reply.Text); ok {
		return &Error{Reply: reply, Err: &GaveUpError{reason}}
	}
	return nil
}

// WithModel adds a model for the interfaces marked //agentica:agentic model=NAME.
func WithModel(name string, m model.Model) Option {
	return func(s *settings) {
		models := map[string]model.Model{}
		maps.Copy(models, s.models)
		models[name], s.models = m, models
	}
}

// Using has m answer this turn in place of the agent's model.
func Using(m model.Model) TurnOption {
	return func(r *run) { r.model = model.Chain(m, r.modelMiddleware...) }
}

// Budget sets [Limits.Tokens] for this turn.
func Budget(tokens int64) TurnOption { return func(r *run) { r.plan.Tokens = max(0, tokens) } }

// An Interface describes a type that is marked //agentica:agentic. It is for generated code.
type Interface struct {
	Name, Description string
	// Persist keeps one conversation for each [Owner], where otherwise each call has its own.
	Persist bool
	// Model is the name of the agent's model or of one that [WithModel] added.
	Model string
	// Tokens is the budget of one call.
	Tokens int
}

// A Function is one call of a method of an [Interface]. It is for generated code.
type Function struct {
	Name, Description string
	Arguments         []tool.Variable
	// Classes are those of the objects that it takes and returns.
	Classes []tool.Class
}

// An ImplementOption applies to each call of an implementation, and outranks its
// directive: [Using], [Budget], [InScope] or [OnEvent].
type ImplementOption = TurnOption

// An Implementation has a model answer the calls of an [Interface]. It is safe for concurrent use.
type Implementation struct {
	agent   *Agent
	of      Interface
	options []TurnOption
	kept    sync.Map // from an owner to its *sharedConversation
}

// Implement is what a generated constructor calls.
func Implement(a *Agent, of Interface, options ...ImplementOption) *Implementation {
	return &Implementation{agent: a, of: of, options: slices.Clone(options)}
}

// Invoke asks the model for a function's result. It is for generated code.
func Invoke[T any](ctx context.Context, impl *Implementation, f Function, typ tool.Type[T]) (value T, err error) {
	err = impl.invoke(ctx, f, func(to Chatter, text string, options []TurnOption) error {
		value, err = Call(ctx, to, typ, text, options...)
		return err
	})
	return value, err
}

// InvokeForEffect is [Invoke] for a function that returns only an error.
func InvokeForEffect(ctx context.Context, impl *Implementation, f Function) error {
	return impl.invoke(ctx, f, func(to Chatter, text string, options []TurnOption) error { return Do(ctx, to, text, options...) })
}

func (impl *Implementation) invoke(ctx context.Context, f Function, ask func(Chatter, string, []TurnOption) error) error {
	a, of := impl.agent, impl.of
	var options []TurnOption
	if of.Tokens != 0 {
		options = append(options, Budget(int64(of.Tokens)))
	}
	if own := a.model.Info(); a.models[of.Model] != nil {
		options = append(options, Using(a.models[of.Model]))
	} else if of.Model != "" && of.Model != own.Name && of.Model != own.String() {
		options = append(options, func(r *run) { r.model = nil }) // unless an option supplies one
	}
	scope, names := Scope{}, make([]string, len(f.Arguments))
	for i, v := range f.Arguments {
		scope[v.Name], names[i] = v, v.Name
	}
	options = slices.Concat(options, impl.options, []TurnOption{InScope(scope), func(r *run) { r.classes = f.Classes }})

	text := fmt.Sprintf("You are the function %s(%s), which has just been called. Its documentation:\n%s",
		f.Name, strings.Join(names, ", "), cmp.Or(f.Description, "(none)"))
	if of.Description != "" {
		text += "\nIt belongs to " + of.Name + ": " + of.Description
	}
	if !a.callsTools() {
		text += "\n" + giveUpNote
	}
	var to Chatter = a
	if of.Persist {
		found, _ := impl.kept.LoadOrStore(Owner(ctx), newSharedConversation(ctx, a))
		kept := found.(*sharedConversation)
		release, err := kept.acquire(ctx)
		if err != nil {
			return err
		}
		defer release()
		to = kept
	}
	err := ask(to, text, options)
	if errors.Is(err, errNoModel) {
		return fmt.Errorf("agent: %s asks for the model %q: add it with agent.WithModel", of.Name, of.Model)
	}
	return err
}

var errNoModel = errors.New("agent: the model is nil")

// A sharedConversation has callers take turns, where a Conversation would refuse the second.
type sharedConversation struct {
	*Conversation
	turn chan struct{}
}

func newSharedConversation(ctx context.Context, a *Agent) *sharedConversation {
	return &sharedConversation{a.Start(ctx), make(chan struct{}, 1)}
}

func (c *sharedConversation) acquire(ctx context.Context) (release func(), err error) {
	select {
	case c.turn <- struct{}{}:
		return func() { <-c.turn }, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("agent: %w", causeOf(ctx))
	}
}
