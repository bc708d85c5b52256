package selector_test

import (
	"context"
	"fmt"
	"log"

	"github.com/agentica-go/agentica/runtime/selector"
)

func ExampleLexical() {
	ctx := context.Background()
	index, err := selector.Lexical().Index(ctx, []selector.Tool{
		{Name: "close_account", Description: "Closes a customer's account."},
		{Name: "close_ticket", Description: "Closes a support ticket."},
		{Name: "get_ticket", Description: "Shows a support ticket."},
	})
	if err != nil {
		log.Fatal(err)
	}
	found, err := index.Search(ctx, selector.Query{
		Earlier: []string{"Show me ticket 12"},
		Text:    "Close it",
		Limit:   1,
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(found.Names)
	// Output: [close_ticket]
}
