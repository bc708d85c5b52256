package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	anthropicsdk "github.com/anthropics/anthropic-sdk-go/v2"
	openaisdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"google.golang.org/genai"

	"github.com/agentica-go/agentica/runtime/dialect"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/anthropic"
	"github.com/agentica-go/agentica/runtime/model/gemini"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/model/openai"
)

// chooseModel returns the model that spec names, and a line that says which it is.
func chooseModel(ctx context.Context, spec string) (m model.Model, about string, err error) {
	local := func(url string) openaisdk.Client {
		return openaisdk.NewClient(option.WithBaseURL(cmp.Or(os.Getenv("OPENAI_BASE_URL"), url)))
	}
	switch provider, name, _ := strings.Cut(spec, ":"); provider {
	case "":
		return script(), "The model is scripted: its replies are fixed, and everything else really runs.\n" +
			"For a real one, set AGENTICA_MODEL, as in openai:gpt-5 or ollama:qwen3.", nil
	case "openai":
		m = openai.New(openaisdk.NewClient(), name)
	case "openai-chat":
		m = openai.NewChat(openaisdk.NewClient(), name)
	case "ollama":
		m = openai.NewChat(local("http://localhost:11434/v1"), name, openai.WithTarget(dialect.Ollama))
	case "llamacpp":
		m = openai.NewChat(local("http://localhost:8080/v1"), name, openai.WithTarget(dialect.LlamaCpp))
	case "anthropic":
		m = anthropic.New(anthropicsdk.NewClient(), name)
	case "gemini":
		client, err := genai.NewClient(ctx, nil)
		if err != nil {
			return nil, "", err
		}
		m = gemini.New(client, name)
	default:
		return nil, "", fmt.Errorf("AGENTICA_MODEL is %q; write PROVIDER:NAME with openai, openai-chat, anthropic, gemini, ollama or llamacpp", spec)
	}
	return m, "The model is " + spec + ".", nil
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
