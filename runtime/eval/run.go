package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/tool"
)

// A Subject is an agent to be measured.
type Subject struct {
	// Name tells it from other subjects, in reports and recordings. It is "agent" if empty.
	Name string
	// New returns the agent, with options after any of its own. It is called for
	// each run, so that each can begin with fresh tools, and may be called
	// concurrently. It may also return one agent every time.
	New func(ctx context.Context, options ...agent.Option) (*agent.Agent, error)
}

const unnamed = "agent"

// Options say how scenarios are run. The zero value runs each once.
type Options struct {
	// Repeat is the number of runs of each scenario: 1.
	Repeat int
	// Parallel is the number of runs at a time: 4.
	Parallel int
	// Threshold is the success rate, up to 1, that [Report.Check] and [Test] demand.
	// Zero demands that every run passes, and a negative one nothing.
	Threshold float64
	// Live names the tools that really run although they write or need approval,
	// with * for any text. Any other such call is answered by the scenario's
	// results, or by "Done.".
	Live []string
	// SelectionOnly checks that the expected tools are offered, and no more. The
	// calling model is not asked, and no tool runs.
	SelectionOnly bool
	// Record names a directory to which the model's replies and the tools' results are saved.
	Record string
	// Replay names such a directory. No model is asked, and no tool runs.
	Replay string
	// Progress is told of each run as it ends, one at a time.
	Progress func(t *Trial, done, total int)
}

// Run plays the suite against each subject. Later subjects are compared with the first.
//
// A run that fails is in the report, and is no error. If the evaluation stops
// early, because ctx has ended or no run could succeed, the error comes with a
// report of the runs that had ended.
func Run(ctx context.Context, suite *Suite, o Options, subjects ...Subject) (*Report, error) {
	plan, err := newPlan(ctx, suite, o, subjects)
	if err != nil {
		return nil, err
	}
	// Subjects take turns, so that a slow minute or an early end favours none.
	trials := make([]*Trial, len(plan.scripts)*plan.Repeat*len(subjects))
	var mu sync.Mutex
	done := 0
	runs, running := errgroup.WithContext(ctx)
	runs.SetLimit(cmp.Or(o.Parallel, 4))
	for i := 0; i < len(trials) && running.Err() == nil; i++ {
		b, nth := plan.builders[i%len(subjects)], i/len(subjects)
		p := &player{plan: plan, script: &plan.scripts[nth/plan.Repeat]}
		p.trial = Trial{Subject: b.Name, Scenario: p.script.Name, Repeat: nth%plan.Repeat + 1}
		runs.Go(func() error {
			if err := p.play(running, b); err != nil {
				return fmt.Errorf("scenario %q: %w", p.script.Name, err)
			}
			mu.Lock()
			defer mu.Unlock()
			trials[i] = &p.trial
			if done++; o.Progress != nil {
				o.Progress(&p.trial, done, len(trials))
			}
			return nil
		})
	}
	if err = runs.Wait(); done < len(trials) {
		err = cmp.Or(context.Cause(ctx), err)
	}
	return newReport(plan, trials), err
}

func (o *Options) check() error {
	const maxRepeat = 10_000
	switch {
	case o.Repeat < 0 || o.Repeat > maxRepeat:
		return fmt.Errorf("the number of repeats must be from 1 to %d", maxRepeat)
	case o.Parallel < 0:
		return errors.New("the number of runs at a time must be at least 1")
	case !(o.Threshold <= 1):
		return fmt.Errorf("the threshold is a rate up to 1, such as 0.9, and not %v", o.Threshold)
	case o.Record != "" && o.Replay != "":
		return errors.New("record or replay, but not both")
	}
	return nil
}

// A plan is what all runs share.
type plan struct {
	Options
	builders []*builder
	scripts  []script
	// tools names the tools of all subjects, since one may well lack what another has.
	tools map[string]bool
	live  []*regexp.Regexp
}

// newPlan finds what is wrong with the options, subjects and scenarios before a model is paid.
func newPlan(ctx context.Context, suite *Suite, o Options, subjects []Subject) (*plan, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	o.Repeat = cmp.Or(o.Repeat, 1)
	p := &plan{Options: o, tools: map[string]bool{}}
	tools, err := p.admit(ctx, subjects)
	if err != nil {
		return nil, err
	}
	for _, pattern := range o.Live {
		name := glob(pattern)
		if p.live = append(p.live, name); pattern != "*" && !isMember(pattern) && !slices.ContainsFunc(tools, func(t *tool.Tool) bool { return name.MatchString(t.Name) }) {
			return nil, fmt.Errorf("%q is to run live, but the agent has no such tool", pattern)
		}
	}
	if p.scripts, err = compile(suite, tools); err != nil || !o.SelectionOnly {
		return p, err
	}
	p.scripts = slices.DeleteFunc(p.scripts, func(s script) bool {
		return !slices.ContainsFunc(s.turns, func(r rules) bool { return r.expect != nil })
	})
	if len(p.scripts) == 0 {
		return nil, errors.New("no scenario expects a call, so there is no selection to check")
	}
	return p, nil
}

// admit builds each subject once, and returns their tools.
func (p *plan) admit(ctx context.Context, subjects []Subject) (tool.Set, error) {
	if len(subjects) == 0 {
		return nil, errors.New("there is no agent to evaluate")
	}
	tools := tool.Set{}
	for _, s := range subjects {
		b := &builder{Subject: s}
		b.Name = cmp.Or(s.Name, unnamed)
		if slices.ContainsFunc(p.builders, func(other *builder) bool { return other.Name == b.Name }) {
			return nil, fmt.Errorf("two agents are named %q", b.Name)
		}
		a, err := b.build(ctx)
		if err != nil {
			return nil, err
		}
		p.builders = append(p.builders, b)
		for _, t := range a.Tools(ctx) {
			tools, p.tools[t.Name] = append(tools, t), true
		}
	}
	return tools, nil
}

func (p *plan) isLive(name string) bool {
	return slices.ContainsFunc(p.live, func(re *regexp.Regexp) bool { return re.MatchString(name) })
}

// A builder makes a subject's agents, under the evaluation's control.
type builder struct {
	Subject
	controlled atomic.Bool
}

func (b *builder) build(ctx context.Context) (*agent.Agent, error) {
	a, err := b.New(ctx,
		agent.WithStore(nil), // runs do not belong among users' conversations
		agent.WithApprover(approveAll), agent.WithToolMiddleware(interceptTools), agent.WithModelMiddleware(Intercept),
		onApply[agent.Option](func() { b.controlled.Store(true) }))
	if err == nil && !b.controlled.Load() {
		return nil, errors.New("Subject.New must pass its options to agent.New, or tools that write would run")
	}
	return a, err
}

// onApply returns an option that changes nothing, and calls f when it is applied.
func onApply[Option ~func(S), S any](f func()) Option { return func(S) { f() } }

// approveAll leaves it to [interceptTools] whether a call really runs.
func approveAll(context.Context, *tool.Call) (tool.Decision, error) {
	return tool.Decision{Allow: true, By: "eval"}, nil
}
