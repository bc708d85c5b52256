package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/agentica-go/agentica/runtime/agent"
)

func show(out io.Writer, event agent.Event) {
	line := func(label, text string) {
		fmt.Fprintf(out, "  %-9s %s\n", label, strings.ReplaceAll(text, "\n", "\n            "))
	}
	switch e := event.(type) {
	case agent.InputEvent:
		fmt.Fprintf(out, "\n> %s\n", e.Message.Text())
	case agent.CallEvent:
		line("call", e.Call.Tool+" "+e.Call.Args)
	case agent.FeedbackEvent:
		line("feedback", e.Text)
	case agent.DecisionEvent:
		line("approval", "given by "+e.Call.Decision.By)
	case agent.ResultEvent:
		if text := []rune(e.Call.Result.Text); len(text) > 100 {
			line("result", string(text[:100])+"…")
		} else {
			line("result", string(text))
		}
	case agent.DoneEvent:
		fmt.Fprintln(out, e.Reply.Text)
	}
}
