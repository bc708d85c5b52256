package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/store"
	"github.com/agentica-go/agentica/runtime/termchat"
)

func chatCommand(flags *flag.FlagSet) cli.Action {
	load := agentFlags(flags)
	var chat termchat.Chat
	var prompt *string
	flags.Func("p", "take one turn on this `prompt` and exit; - reads it from stdin", func(text string) error {
		prompt = &text
		return nil
	})
	flags.StringVar(&chat.Resume, "resume", "", "go on with the conversation that has this `id`, or with the \"last\"")
	flags.BoolVar(&chat.JSON, "json", false, "print each turn as a line of JSON")
	list := flags.Bool("list", false, "list the saved conversations and exit")
	dir := flags.String("store", "", "save conversations in this `folder`, or at a postgres:// URL")
	unsaved := flags.Bool("no-save", false, "save nothing")

	return func(ctx context.Context, std cli.Stdio, args []string) error {
		file, err := load(args)
		if err != nil {
			return err
		}
		if *unsaved && (*list || *dir != "" || chat.Resume != "") {
			return errors.New("-no-save does not go with -list, -store or -resume")
		}
		var saved agent.Store = &store.Memory{}
		if !*unsaved {
			var closeStore func()
			if saved, closeStore, err = openStore(ctx, *dir, file); err != nil {
				return err
			}
			defer closeStore()
		}
		if *list {
			return termchat.List(ctx, std.Out, saved)
		}
		m, err := file.NewModel(ctx) // before the tools, which take longer to fail
		if err != nil {
			return err
		}
		chat.In, chat.Out, chat.Err = std.In, std.Out, std.Err
		kit, err := file.Open(ctx, chat.Log())
		if err != nil {
			return err
		}
		defer kit.Close()
		a, err := kit.Agent(ctx, m, agent.WithStore(saved), agent.WithApprover(chat.Approve))
		if err != nil {
			return err
		}
		chat.Tools = kit.Dispatcher.Tools
		chat.Title = fmt.Sprintf("%s: %s, %s", cmp.Or(file.Name, "Agentica"), m.Info().Name, countTools(len(chat.Tools(ctx))))

		if prompt == nil {
			err = chat.Run(ctx, a)
		} else {
			err = sendPrompt(ctx, &chat, a, *prompt)
		}
		// Only a person at a terminal, or a turn that stopped short, needs the id.
		if c := chat.Conversation(); c != nil && len(c.Log()) > 0 && !*unsaved && (err != nil || prompt == nil && chat.Interactive()) {
			defer fmt.Fprintf(std.Err, "To go on, add --resume %s\n", termchat.ShortID(c.ID()))
		}
		return reportTurn(std, &chat, err)
	}
}

func countTools(n int) string {
	if n == 1 {
		return "1 tool"
	}
	return fmt.Sprintf("%d tools", n)
}

func sendPrompt(ctx context.Context, chat *termchat.Chat, a *agent.Agent, prompt string) error {
	if prompt == "-" {
		text, err := io.ReadAll(chat.In)
		if err != nil {
			return err
		}
		prompt = strings.TrimPrefix(string(text), "\ufeff")
	}
	if prompt = strings.TrimSpace(prompt); prompt == "" {
		return errors.New("the prompt is empty")
	}
	return chat.Send(ctx, a, prompt)
}

// reportTurn makes a finding of a turn that the agent's own rules stopped.
func reportTurn(std cli.Stdio, chat *termchat.Chat, err error) error {
	if err == nil {
		return nil
	}
	fmt.Fprintln(std.Err, "agentica chat:", termchat.Printable(err.Error()))
	if errors.Is(err, agent.ErrPaused) {
		for _, call := range chat.Conversation().Pending() {
			fmt.Fprintf(std.Err, "Approve it in a terminal, or allow it beforehand with --allow %s\n", termchat.Printable(call.Tool))
		}
	}
	findings := []error{
		agent.ErrPaused, agent.ErrRounds, agent.ErrFailures, agent.ErrBudget, agent.ErrTimeLimit, agent.ErrRefused, agent.ErrTruncated,
	}
	if slices.ContainsFunc(findings, func(finding error) bool { return errors.Is(err, finding) }) {
		return cli.ErrFinding
	}
	return cli.ErrReported
}
