package termchat

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/tool"
)

const approver = "the terminal's user"

// A session is a chat in a terminal.
type session struct {
	*Chat
	agent   *agent.Agent
	screen  *screen
	keys    *keyboard
	history term.History

	// asking lets one question be put at a time, and guards trusted.
	asking  sync.Mutex
	trusted map[string]bool
}

func newSession(c *Chat, a *agent.Agent, in, out *os.File) *session {
	return &session{
		Chat: c, agent: a, keys: newKeyboard(in), trusted: map[string]bool{},
		screen:  &screen{file: out, color: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"},
		history: term.NewTerminal(nil, "").History,
	}
}

func (s *session) run(ctx context.Context) error {
	fmt.Fprint(s.screen.file, "\x1b[?2004h") // mark pastes
	defer fmt.Fprint(s.screen.file, "\x1b[?2004l")
	if s.Title != "" {
		s.screen.line(bold, Printable(s.Title))
	}
	s.screen.line(dim, "/help lists the commands. Ctrl-C ends a turn, and Ctrl-D leaves.")
	s.replay(ctx)
	for warned := false; ; {
		s.screen.line(plain, "")
		text, err := s.keys.readLine(ctx, s.screen, s.screen.paint(bold, "> "), s.history)
		switch {
		case errors.Is(err, errInterrupted) && !warned:
			s.screen.line(dim, "Press Ctrl-C again to leave.")
			warned = true
			continue
		case err == nil && isCommand(text):
			err = s.command(ctx, text)
		case err == nil && text != "":
			s.turn(ctx, func(ctx context.Context) iter.Seq2[agent.Event, error] { return s.conversation.Stream(ctx, text) })
		}
		if errors.Is(err, io.EOF) || errors.Is(err, errInterrupted) || ctx.Err() != nil {
			return nil
		}
		if warned = false; err != nil {
			return err
		}
	}
}

// replay shows the conversation so far, and takes up any calls that wait.
func (s *session) replay(ctx context.Context) {
	for e := range s.conversation.Events() {
		if input, ok := e.(agent.InputEvent); ok {
			s.screen.line(plain, "")
			s.screen.line(bold, "> "+Printable(input.Message.Text()))
		}
		s.show(e)
	}
	if len(s.conversation.Pending()) > 0 {
		s.turn(ctx, s.decide)
	}
}

// turn shows the events that start gives, and goes on through each pause.
func (s *session) turn(ctx context.Context, start func(context.Context) iter.Seq2[agent.Event, error]) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.keys.onInterrupt(cancel)
	defer s.keys.onInterrupt(nil)

	began, before := time.Now(), s.conversation.Usage().Total()
	err := s.follow(start(ctx))
	for errors.Is(err, agent.ErrPaused) && len(s.conversation.Pending()) > 0 {
		err = s.follow(s.decide(ctx))
	}
	switch {
	case err == nil:
		s.screen.line(dim, fmt.Sprintf("%d tokens, %.1f s", s.conversation.Usage().Total()-before, time.Since(began).Seconds()))
	case ctx.Err() != nil:
		s.screen.line(yellow, "Stopped. The conversation is kept.")
	default:
		s.screen.line(red, Printable(err.Error()))
		if _, begun := errors.AsType[*agent.Error](err); begun {
			s.screen.line(dim, "/retry goes on from here.")
		}
	}
}

func (s *session) follow(events iter.Seq2[agent.Event, error]) error {
	s.screen.status("…")
	for e, err := range events {
		if err != nil {
			return err
		}
		switch s.show(e); e.(type) {
		case agent.ReasoningEvent:
			s.screen.status("thinking…")
		case agent.CallEvent, agent.ResultEvent, agent.FeedbackEvent:
			s.screen.status("…")
		}
	}
	return nil
}

func (s *session) show(e agent.Event) {
	switch e := e.(type) {
	case agent.TextEvent:
		s.screen.stream(Printable(e.Text))
	case agent.ResetEvent:
		s.screen.line(yellow, "The reply broke off, and starts again.")
	default:
		width, _ := s.screen.size()
		if line, st := summarize(e, width-1); line != "" {
			s.screen.line(st, line)
		}
	}
}

// decide asks about the calls that wait, and resumes the turn.
func (s *session) decide(ctx context.Context) iter.Seq2[agent.Event, error] {
	var decisions []agent.Decision
	for _, call := range s.conversation.Pending() {
		d, err := s.approve(ctx, call.Tool, call.Args)
		if err != nil {
			return func(yield func(agent.Event, error) bool) { yield(nil, err) }
		}
		decisions = append(decisions, agent.Decision{Call: call.ID, Allow: d.Allow, By: d.By, Reason: d.Reason})
	}
	return s.conversation.ResumeStream(ctx, decisions...)
}

func (s *session) approve(ctx context.Context, name, args string) (tool.Decision, error) {
	s.asking.Lock()
	defer s.asking.Unlock()
	d := tool.Decision{By: approver, Allow: s.trusted[name]}
	if d.Allow {
		return d, nil
	}
	// What was typed before the question cannot be its answer.
	defer s.keys.setAside()()
	s.screen.line(yellow, exact(name)+" needs your approval")
	if text := arguments(args); text != "" {
		s.screen.line(plain, text)
	}
	answer, err := s.keys.readLine(ctx, s.screen, s.screen.paint(bold, "Run it? [y]es, [N]o, [a]lways, or say why not: "), nil)
	if err != nil && !errors.Is(err, io.EOF) {
		return d, err
	}
	switch strings.ToLower(answer) {
	case "a", "always":
		s.trusted[name], d.Allow = true, true
	case "y", "yes":
		d.Allow = true
	case "", "n", "no":
	default:
		d.Reason = answer
	}
	return d, nil
}
