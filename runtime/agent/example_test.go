package agent_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/agentica-go/agentica/examples/shop"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/tool"
)

// shopAgent returns an agent for the example shop, whose model follows a script.
func shopAgent(script ...modeltest.Step) *agent.Agent {
	a, err := agent.New(modeltest.New(script...), agent.WithTools(shop.ShopTools(shop.New())))
	if err != nil {
		log.Fatal(err)
	}
	return a
}

func ExampleCall() {
	a := shopAgent(modeltest.Call("search", `{"genre":"thriller"}`), modeltest.Say("7"))
	n, err := agent.Call(context.Background(), a, tool.Int, "How many thrillers are in stock?")
	fmt.Println(n, err)
	// Output: 7 <nil>
}

func ExampleAgent_Stream() {
	a := shopAgent(modeltest.Call("search", `{"text":"Eliot"}`), modeltest.Say("We have Middlemarch."))
	for event, err := range a.Stream(context.Background(), "Anything by Eliot?") {
		if err != nil {
			log.Fatal(err)
		}
		switch e := event.(type) {
		case agent.CallEvent:
			fmt.Println(e.Call.Tool, e.Call.Args)
		case agent.TextEvent:
			fmt.Print(e.Text)
		}
	}
	// Output:
	// search {"text":"Eliot"}
	// We have Middlemarch.
}

func ExampleConversation_Resume() {
	a := shopAgent(modeltest.Call("refund", `{"order_id":1042}`), modeltest.Say("Refunded."))
	ctx := shop.AsCustomer(context.Background(), "ada")

	reply, err := a.Chat(ctx, "Refund order 1042")
	if errors.Is(err, agent.ErrPaused) {
		call := reply.Pending[0]
		fmt.Println("waiting:", call.Tool, call.Args)
		reply, err = reply.Conversation.Resume(ctx, agent.Allow(call.ID, "the manager"))
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(reply.Text)
	// Output:
	// waiting: refund {"order_id":1042}
	// Refunded.
}
