// Package termchat talks to an agent in a terminal, or through pipes.
//
//	chat := termchat.Chat{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
//	err := chat.Run(ctx, a)
//
// In a terminal it streams replies, shows calls and asks for approvals. Anywhere
// else it prints answers alone, and approves nothing. Text from models and tools
// never reaches a terminal as control codes.
package termchat

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/tool"
)

// Latest stands in [Chat.Resume] for the conversation that was used last.
const Latest = "last"

// A Chat is one user's talk with an agent. In, Out and Err must be set.
type Chat struct {
	In io.Reader
	// Out gets the answers. Outside a terminal, Err gets the calls.
	Out, Err io.Writer
	// Resume names a stored conversation to go on with: the start of its id, or [Latest].
	Resume string
	// JSON writes each turn to Out as one line of JSON, even in a terminal.
	JSON bool
	// Title is shown when a terminal session begins.
	Title string
	// Tools, if set, serves the /tools command.
	Tools func(context.Context) tool.Set

	conversation *agent.Conversation
	session      *session
}

// Run talks until the input or ctx ends. Outside a terminal each line is a
// message, and the first turn that stops short ends the run with its error:
// [agent.ErrPaused] if a call needs approval.
//
// A read of In may still be waiting when Run returns.
func (c *Chat) Run(ctx context.Context, a *agent.Agent) error {
	if err := c.open(ctx, a); err != nil {
		return err
	}
	if !c.Interactive() {
		return c.runPlain(ctx, a)
	}
	in, out := terminal(c.In), terminal(c.Out)
	// Raw mode makes Ctrl-C a key. As a signal it would also reach child processes, such as MCP servers.
	before, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return err
	}
	defer term.Restore(int(in.Fd()), before) //nolint:errcheck // the terminal may be gone
	c.session = newSession(c, a, in, out)
	defer func() { c.session = nil }()
	return c.session.run(ctx)
}

// Interactive reports whether [Chat.Run] talks to a terminal.
func (c *Chat) Interactive() bool { return terminal(c.In) != nil && terminal(c.Out) != nil && !c.JSON }

// Conversation returns the current conversation, or nil before the first.
func (c *Chat) Conversation() *agent.Conversation { return c.conversation }

// Approve is a [tool.Approver] that asks the user. Without it the turn pauses
// and the user is asked all the same, but a script of the model's ends there.
// Outside a terminal session it returns [agent.ErrPaused].
func (c *Chat) Approve(ctx context.Context, call *tool.Call) (tool.Decision, error) {
	if c.session == nil {
		return tool.Decision{}, agent.ErrPaused
	}
	return c.session.approve(ctx, call.Tool().Name, call.Arguments())
}

// Log returns a writer to Err for other parts of the program, whose lines stay
// straight while the terminal is in raw mode.
func (c *Chat) Log() io.Writer {
	if terminal(c.Err) == nil {
		return c.Err
	}
	return rawLines{c.Err}
}

func (c *Chat) open(ctx context.Context, a *agent.Agent) (err error) {
	switch {
	case c.conversation != nil:
	case c.Resume == "":
		c.conversation = a.Start(ctx)
	default:
		c.conversation, err = find(ctx, a, c.Resume)
	}
	return err
}

// find opens the one conversation whose id starts with prefix.
func find(ctx context.Context, a *agent.Agent, prefix string) (*agent.Conversation, error) {
	all, err := a.List(ctx) // a damaged log is an error, and hides no other
	var ids []string
	for _, s := range all {
		if strings.HasPrefix(s.ID, prefix) || prefix == Latest && ids == nil {
			ids = append(ids, s.ID)
		}
	}
	switch len(ids) {
	case 0:
		return nil, errors.Join(fmt.Errorf("conversation %q: %w", prefix, agent.ErrNotFound), err)
	case 1:
		return a.Open(ctx, ids[0])
	}
	return nil, fmt.Errorf("%d conversations start with %q; give more of the id", len(ids), prefix)
}

// List writes a line for each stored conversation, the latest first.
func List(ctx context.Context, w io.Writer, s agent.Store) error {
	all, err := s.List(ctx, agent.Owner(ctx))
	for _, summary := range all {
		fmt.Fprintln(w, describe(summary))
	}
	return err
}

func describe(s agent.Summary) string {
	return fmt.Sprintf("%s  %s  %s", ShortID(s.ID), s.Updated.Local().Format("2006-01-02 15:04"), oneLine(s.Title, 60))
}

// ShortID returns enough of a conversation's id for [Chat.Resume].
func ShortID(id string) string { return id[:min(len(id), 8)] }

// terminal returns the stream's file if that is a terminal.
func terminal(stream any) *os.File {
	if f, ok := stream.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		return f
	}
	return nil
}
