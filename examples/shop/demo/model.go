package main

import (
	"context"

	"github.com/agentica-go/agentica/agentfile"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
)

// chooseModel returns the model that name gives as PROVIDER:NAME, and a line that says which it is.
func chooseModel(ctx context.Context, name string) (m model.Model, about string, err error) {
	if name == "" {
		return script(), "The model is scripted: its replies are fixed, and everything else really runs.\n" +
			"For a real one, set AGENTICA_MODEL, as in openai:gpt-5 or ollama:qwen3.", nil
	}
	m, err = agentfile.NewModel(ctx, agentfile.ModelName(name), "")
	return m, "The model is " + name + ".", err
}

// script makes the mistakes that real models do.
func script() model.Model {
	return modeltest.New(
		modeltest.Call("search", `{"txet":"Wells","genre":"sci-fi","limit":100}`),
		modeltest.Call("search", `{"text":"Wells","genre":"scifi"}`),
		modeltest.Say("The Time Machine at $6.99 and The War of the Worlds at $8.99."),

		modeltest.Call("buy", `{'book_id': '3', 'quantity': 3,}`), // mended without a word
		modeltest.Call("buy", `{"book_id":3,"quantity":2}`),
		modeltest.Say("Only two were left, so I ordered both: order 1043, $13.98."),

		modeltest.Call("refund", `{"order_id":1042,"reason":"arrived damaged"}`),
		modeltest.Say("Order 1042 has been refunded."),

		modeltest.Call("search", `{"genre":"thriller"}`),
		modeltest.Say("There are seven."),
		modeltest.Say("7"),
	)
}
