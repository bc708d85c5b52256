// Package codemode lets a model write Python that calls your tools and uses your
// Go objects, in a sandbox in this process.
//
//	mode := codemode.New(codemode.Config{})
//	defer mode.Close()
//	a, err := agent.New(m, agent.WithTools(ShopTools(shop)), agent.WithCode(mode))
//
// A script's calls meet the same validators, filters, approvals and limits as tool
// calls, and only what it prints reaches the model.
package codemode

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/sandbox"
)

// An Opener is where scripts run. A [*sandbox.Sandbox] is one.
type Opener interface {
	Open(ctx context.Context, options sandbox.Options) (*sandbox.Session, error)
}

// Config sets up a [Mode]. The zero value is ready to use.
type Config struct {
	// Sandbox is where scripts run, and has their limits. By default the Mode makes
	// one for its first script, with two minutes for each.
	Sandbox Opener
	// Name and Description are those of the tool that takes a script. The name is
	// run_python by default.
	Name, Description string
	// Workspace is the working folder of every script. By default each
	// conversation has its own, in memory.
	Workspace sandbox.Workspace
	// Idle is the most interpreters that are kept between scripts: 256. Past it,
	// the one that was used longest ago loses its variables.
	Idle int
}

// A Mode runs Python for any number of agents; give it to [agent.WithCode]. It is
// safe for concurrent use.
type Mode struct {
	config     Config
	callsTools bool

	starting sync.Mutex // guards own and closed
	own      *sandbox.Sandbox
	closed   bool

	mu   sync.Mutex
	idle []*sandbox.Session // the longest unused first
}

// New returns full code mode, in which the agent's tools are Python functions.
func New(config Config) *Mode { return newMode(config, true, codeDescription) }

// RunPython returns a Mode that only computes. It is one more tool beside the
// agent's own, which its scripts cannot call.
func RunPython(config Config) *Mode { return newMode(config, false, computeDescription) }

func newMode(config Config, callsTools bool, description string) *Mode {
	config.Name, config.Description = cmp.Or(config.Name, "run_python"), cmp.Or(config.Description, description)
	config.Idle = cmp.Or(max(config.Idle, 0), 256)
	return &Mode{config: config, callsTools: callsTools}
}

// Info implements [agent.CodeRunner].
func (m *Mode) Info() agent.CodeInfo {
	return agent.CodeInfo{Name: m.config.Name, Description: m.config.Description, CallsTools: m.callsTools}
}

// Interpreter implements [agent.CodeRunner].
func (m *Mode) Interpreter() agent.Interpreter { return &interpreter{mode: m} }

// Close frees the idle interpreters, and the sandbox if the Mode made it. It always returns nil.
func (m *Mode) Close() error {
	m.starting.Lock()
	defer m.starting.Unlock()
	m.closed = true
	m.keep(0)
	if m.own != nil {
		return m.own.Close()
	}
	return nil
}

func (m *Mode) opener(ctx context.Context) (_ Opener, err error) {
	m.starting.Lock()
	defer m.starting.Unlock()
	switch {
	case m.closed:
		return nil, sandbox.ErrClosed
	case m.config.Sandbox != nil:
		return m.config.Sandbox, nil
	case m.own == nil:
		m.own, err = sandbox.New(ctx, sandbox.Config{Limits: sandbox.Limits{Time: 2 * time.Minute}})
	}
	return m.own, err
}

// take reports whether a session is still open, and keeps it so until it is put back.
func (m *Mode) take(s *sandbox.Session) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	i := slices.Index(m.idle, s)
	if i >= 0 {
		m.idle = slices.Delete(m.idle, i, i+1)
	}
	return i >= 0 && s.Err() == nil
}

func (m *Mode) put(s *sandbox.Session) {
	m.mu.Lock()
	m.idle = append(m.idle, s)
	m.mu.Unlock()
	m.keep(m.config.Idle)
}

// keep closes the oldest idle sessions until n are left; if n is negative it closes one.
// It reports whether it closed any.
func (m *Mode) keep(n int) bool {
	m.mu.Lock()
	if n < 0 {
		n = max(0, len(m.idle)-1)
	}
	old := slices.Clone(m.idle[:max(0, len(m.idle)-n)])
	m.idle = slices.Delete(m.idle, 0, len(old))
	m.mu.Unlock()
	for _, s := range old {
		s.Close()
	}
	return len(old) > 0
}
