// Demo holds a short conversation with the shop.
//
// The model is scripted unless AGENTICA_MODEL names a real one as PROVIDER:NAME.
// The providers are openai, openai-chat, anthropic, gemini, ollama and llamacpp,
// and each reads its SDK's usual variables, such as OPENAI_API_KEY and OPENAI_BASE_URL.
package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/agentica-go/agentica/examples/shop"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/tool"
)

func main() {
	if err := run(context.Background(), os.Stdout, os.Getenv("AGENTICA_MODEL")); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer, modelName string) error {
	m, about, err := chooseModel(ctx, modelName)
	if err != nil {
		return err
	}
	fmt.Fprintln(out, about)

	a, err := agent.New(m,
		agent.WithTools(shop.ShopTools(shop.New())),
		agent.WithPremise("You serve one customer of a bookshop. Be brief."),
		agent.WithApprover(func(context.Context, *tool.Call) (tool.Decision, error) {
			return tool.Decision{Allow: true, By: "the demo"}, nil // a real approver would ask somebody
		}))
	if err != nil {
		return err
	}

	ctx = shop.AsCustomer(ctx, "ada")
	c := a.Start(ctx)
	for _, message := range []string{
		"What science fiction do you have by Wells?",
		"I'll take three of The Time Machine, or as many as you have.",
		"Refund order 1042, it arrived damaged.",
	} {
		for event, err := range c.Stream(ctx, message) {
			if err != nil {
				return err
			}
			show(out, event)
		}
	}

	copies, err := agent.Call(ctx, c, tool.Int, "How many copies of thrillers are in stock, in all?",
		agent.OnEvent(func(e agent.Event) { show(out, e) }))
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "\nagent.Call returned the %T %[1]d.\n", copies)
	return nil
}
