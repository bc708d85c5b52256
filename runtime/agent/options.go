package agent

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/selector"
	"github.com/agentica-go/agentica/runtime/tool"
)

// An Option configures an [Agent].
type Option func(*settings)

type settings struct {
	premises    []string
	wholePrompt *string
	limits      Limits
	store       Store
	logger      *slog.Logger
	rebuild     func(ctx context.Context, owner string) (context.Context, error)

	sets            []tool.Set
	dispatcher      tool.Dispatcher
	dispatcherEdits []func(*tool.Dispatcher)

	code      CodeRunner
	scopes    []Scope
	models    map[string]model.Model
	subAgents SubAgentLimits

	modelMiddleware []model.Middleware
	turnMiddleware  []TurnMiddleware

	initialize *Initialize
	cancel     *Cancel
	describe   *Describe
	selection  Select
	compact    Compact
}

// WithOptions makes one option of several.
func WithOptions(options ...Option) Option {
	return func(s *settings) {
		for _, option := range options {
			option(s)
		}
	}
}

// WithPremise adds text to the default system prompt: who the agent is, and its rules.
func WithPremise(text string) Option {
	return func(s *settings) { s.premises = append(s.premises, text) }
}

// WithSystemPrompt replaces the default system prompt. It cannot be used with [WithPremise].
func WithSystemPrompt(text string) Option { return func(s *settings) { s.wholePrompt = &text } }

// WithTools adds tools that never change.
func WithTools(sets ...tool.Set) Option {
	return func(s *settings) { s.sets = append(s.sets, sets...) }
}

// WithDispatcher runs tools by a copy of d, for the settings that have no option
// here: a check, an error mapper, and the limits on one call. The other options
// apply on top of it.
func WithDispatcher(d tool.Dispatcher) Option { return func(s *settings) { s.dispatcher = d } }

func editDispatcher(edit func(*tool.Dispatcher)) Option {
	return func(s *settings) { s.dispatcherEdits = append(s.dispatcherEdits, edit) }
}

// WithRegistry takes the tools from r, in place of [WithTools]. Conversations in
// progress learn of a change to r before their next request.
func WithRegistry(r *tool.Registry) Option {
	return editDispatcher(func(d *tool.Dispatcher) { d.Registry = r })
}

// WithFilter hides the tools for which allow is false from selection, search and
// calling alike. It is given the turn's context, and so the [Owner]. A tool must
// pass every filter.
func WithFilter(allow tool.Filter) Option {
	return editDispatcher(func(d *tool.Dispatcher) { d.Filter = both(d.Filter, allow) })
}

func both(first, second tool.Filter) tool.Filter {
	if first == nil {
		return second
	}
	return func(ctx context.Context, t *tool.Tool) bool { return first(ctx, t) && second(ctx, t) }
}

// WithPolicy changes which calls need approval, as in WithPolicy(tool.Allow.For("issues_*")).
func WithPolicy(policies ...tool.Policy) Option {
	return editDispatcher(func(d *tool.Dispatcher) { d.Policies = slices.Concat(d.Policies, policies) })
}

// WithApprover has approver decide about each call that needs approval, while the
// turn's clock is stopped. Without one, or if it returns [ErrPaused], the turn pauses.
func WithApprover(approver tool.Approver) Option {
	return editDispatcher(func(d *tool.Dispatcher) { d.Approver = approver })
}

// WithHost has resolve supply the host-only fields of that name.
func WithHost(name string, resolve tool.Resolver) Option {
	return editDispatcher(func(d *tool.Dispatcher) {
		host := map[string]tool.Resolver{}
		maps.Copy(host, d.Host)
		host[name], d.Host = resolve, host
	})
}

// WithToolMiddleware wraps each run of a tool, the first outermost.
func WithToolMiddleware(middleware ...tool.Middleware) Option {
	return editDispatcher(func(d *tool.Dispatcher) { d.Middleware = slices.Concat(d.Middleware, middleware) })
}

// WithModelMiddleware wraps the model of every stage, the first outermost.
// [StageOf] says which stage is asking.
func WithModelMiddleware(middleware ...model.Middleware) Option {
	return func(s *settings) { s.modelMiddleware = append(s.modelMiddleware, middleware...) }
}

// TurnMiddleware wraps a turn, or the resumed part of one. It calls next once.
type TurnMiddleware func(ctx context.Context, next func(context.Context) (*Reply, error)) (*Reply, error)

// WithTurnMiddleware wraps each turn, the first outermost.
func WithTurnMiddleware(middleware ...TurnMiddleware) Option {
	return func(s *settings) { s.turnMiddleware = append(s.turnMiddleware, middleware...) }
}

// WithSelector searches for tools with s. It is short for a [Select] stage.
func WithSelector(s selector.Selector) Option {
	return func(settings *settings) { settings.selection.Selector = s }
}

// WithStore saves every conversation to store as it goes.
func WithStore(store Store) Option { return func(s *settings) { s.store = store } }

// WithContext has rebuild derive the context of each turn, new or resumed, from
// the conversation's owner. It is the place to add credentials and host-only
// values, which are never saved. An error refuses the turn.
func WithContext(rebuild func(ctx context.Context, owner string) (context.Context, error)) Option {
	return func(s *settings) { s.rebuild = rebuild }
}

// WithLogger logs requests and calls at the debug level, without their content,
// and the errors that the model must not see. The default is silence.
func WithLogger(logger *slog.Logger) Option { return func(s *settings) { s.logger = logger } }

// WithLimits changes the limits.
func WithLimits(limits Limits) Option { return func(s *settings) { s.limits = limits } }

// Limits bound one turn. A zero field takes its default, and a negative one lifts the limit.
type Limits struct {
	// Rounds is the most replies of the calling model: 25. See [ErrRounds].
	Rounds int
	// Failures is the most rounds in a row that get nowhere: 5. See [ErrFailures].
	Failures int
	// Time is 10 minutes, not counting the wait for an approver. See [ErrTimeLimit].
	Time time.Duration
	// Tokens is a budget for input and output at all stages, and there is none by
	// default. The request that passes it is the last. See [ErrBudget].
	Tokens int64
	// ReplyTokens caps each reply. The default is the provider's.
	ReplyTokens int
	// Context is the size of a request, in tokens, at which the history is
	// compacted: 100,000. It is also compacted if the provider finds it too long.
	Context int64
	// ResultBytes is the most that a model reads of a result at once: 16 KiB. A
	// longer result is kept as an artifact.
	ResultBytes int
	// Calls is the most calls of one reply that run: 128.
	Calls int
	// Parallel is the most read-only calls that run at the same time: 16.
	Parallel int
}

func (l Limits) withDefaults() Limits {
	l.Rounds = cmp.Or(l.Rounds, 25)
	l.Failures = cmp.Or(l.Failures, 5)
	l.Time = cmp.Or(l.Time, 10*time.Minute)
	l.Context = cmp.Or(l.Context, 100_000)
	l.ResultBytes = cmp.Or(l.ResultBytes, 16<<10)
	l.Calls = cmp.Or(l.Calls, 128)
	l.Parallel = cmp.Or(l.Parallel, 16)
	return l
}

// over reports whether n passes a limit, which a negative value lifts.
func over(n, limit int) bool { return limit >= 0 && n > limit }

// A TurnOption configures one turn.
type TurnOption func(*run)

// Attach sends images, sounds or files with the message.
func Attach(parts ...model.Part) TurnOption {
	return func(r *run) { r.attached = append(r.attached, parts...) }
}

// OnEvent calls observe with each event, on the caller's goroutine. It is the way
// to stream a [Call].
func OnEvent(observe func(Event)) TurnOption {
	return func(r *run) { r.observers = append(r.observers, observe) }
}
