// Demo talks to an agent that works in your Notion workspace.
//
//	export NOTION_TOKEN=... OPENAI_API_KEY=...
//	go run ./examples/notion/demo -model openai:gpt-5
//	> Summarise the latest meeting and put it on a new page.
//
// The token is an internal integration's, which sees only the pages that are
// shared with it. The agent asks before it edits or replaces a page's content.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"

	"github.com/agentica-go/agentica/agentfile"
	"github.com/agentica-go/agentica/examples/notion"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/termchat"
)

func main() {
	name := flag.String("model", "openai:gpt-5", "the model, as `PROVIDER:NAME`")
	apiURL := flag.String("api-url", "", "send calls to this `URL`, not to Notion")
	flag.Parse()
	if err := run(context.Background(), agentfile.ModelName(*name), *apiURL); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, name agentfile.ModelName, apiURL string) error {
	token := os.Getenv("NOTION_TOKEN")
	if token == "" {
		return errors.New("set NOTION_TOKEN to an integration's token")
	}
	m, err := agentfile.NewModel(ctx, name, "")
	if err != nil {
		return err
	}
	a, err := agent.New(m, agent.WithTools(notion.WorkspaceTools(notion.New(token, apiURL))), agent.WithPremise(notion.Guide))
	if err != nil {
		return err
	}
	chat := termchat.Chat{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Title: "Notion"}
	return chat.Run(ctx, a)
}
