package termchat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"unicode"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/tool"
)

const help = `/tools [WORDS]  list the tools, or those with these words
/last           show the latest call and its result in full
/retry          go on with a turn that stopped short
/usage          count this conversation's tokens
/new            start another conversation
/list           list the saved conversations
/resume [ID]    go on with one of them; without ID, the latest
/quit           leave`

// listed is the most lines of a list.
const listed = 30

// isCommand tells /help from a message that starts with a path.
func isCommand(text string) bool {
	word, _, _ := strings.Cut(text, " ")
	name, ok := strings.CutPrefix(word, "/")
	return ok && !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
}

// command returns io.EOF to leave.
func (s *session) command(ctx context.Context, text string) (err error) {
	name, rest, _ := strings.Cut(text, " ")
	switch rest = strings.TrimSpace(rest); name {
	case "/quit", "/exit":
		return io.EOF
	case "/help", "/":
		s.screen.line(plain, help)
	case "/tools":
		err = s.listTools(ctx, rest)
	case "/last":
		err = s.showLast(ctx)
	case "/retry":
		s.turn(ctx, func(ctx context.Context) iter.Seq2[agent.Event, error] { return s.conversation.ResumeStream(ctx) })
	case "/usage":
		u := s.conversation.Usage()
		s.screen.line(plain, fmt.Sprintf("%d requests, %d tokens in (%d cached), %d out", u.Requests, u.Input, u.CacheRead, u.Output))
	case "/new":
		s.switchTo(s.agent.Start(ctx))
		s.screen.line(dim, "This is a new conversation.")
	case "/list":
		var all []agent.Summary
		all, err = s.agent.List(ctx)
		var lines []string
		for _, summary := range all {
			lines = append(lines, describe(summary))
		}
		s.list(lines)
	case "/resume":
		var c *agent.Conversation
		if c, err = find(ctx, s.agent, cmp.Or(rest, Latest)); err == nil {
			s.switchTo(c)
			s.replay(ctx)
		}
	default:
		err = fmt.Errorf("there is no command %s; /help lists them", name)
	}
	if err != nil {
		s.screen.line(red, Printable(err.Error()))
	}
	return nil
}

func (s *session) switchTo(c *agent.Conversation) {
	s.conversation.Close()
	s.conversation = c
	clear(s.trusted)
}

func (s *session) list(lines []string) {
	for _, line := range lines[:min(len(lines), listed)] {
		s.screen.line(plain, line)
	}
	if len(lines) == 0 {
		s.screen.line(dim, "There are none.")
	} else if len(lines) > listed {
		s.screen.line(dim, fmt.Sprintf("and %d more", len(lines)-listed))
	}
}

func (s *session) listTools(ctx context.Context, words string) error {
	if s.Tools == nil {
		return errors.New("this chat does not list its tools")
	}
	width, _ := s.screen.size()
	var lines []string
	for _, t := range s.Tools(ctx) {
		if mentions(t, words) {
			lines = append(lines, oneLine(t.Name+": "+t.Description, width-1))
		}
	}
	s.list(lines)
	return nil
}

func mentions(t *tool.Tool, words string) bool {
	text := strings.ToLower(t.Name + " " + t.Description)
	for word := range strings.FieldsSeq(strings.ToLower(words)) {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}

func (s *session) showLast(ctx context.Context) (err error) {
	var last agent.ToolCall
	for e := range s.conversation.Events() {
		switch e := e.(type) {
		case agent.ResultEvent:
			last = e.Call
		case agent.FeedbackEvent:
			last = e.Call
		}
	}
	if last.Result == nil {
		return errors.New("no call has a result yet")
	}
	text := last.Result.Text
	if last.Result.Artifact != "" {
		if text, err = s.conversation.Artifact(ctx, last.Result.Artifact); err != nil {
			return err
		}
	}
	s.screen.line(cyan, exact(last.Tool)+"\n"+arguments(last.Args))
	s.screen.line(plain, Printable(text))
	return nil
}
