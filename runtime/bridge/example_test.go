package bridge_test

import (
	"context"
	"fmt"
	"log"

	"github.com/agentica-go/agentica/runtime/bridge"
	"github.com/agentica-go/agentica/runtime/dialect"
	"github.com/agentica-go/agentica/runtime/tool"
)

func Example() {
	// Anthropic takes neither this tool's name nor its key.
	overdue := tool.New(tool.Info{Name: "loans.overdue"}, tool.Wrap("due<", tool.String),
		func(_ context.Context, date *string) (any, error) { return "None before " + *date, nil })
	registry, err := tool.NewRegistry(tool.Set{overdue})
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	tools, err := bridge.New(ctx, &tool.Dispatcher{Registry: registry}, dialect.Anthropic)
	if err != nil {
		log.Fatal(err)
	}
	definition := tools.Definitions[0]
	fmt.Printf("%s requires %s\n", definition.Name, definition.Parameters()["required"])

	result := tools.Dispatch(ctx, tool.Request{Name: "loans_overdue", Arguments: `{"due_lt": "May"}`})
	fmt.Println(result.Text())
	// Output:
	// loans_overdue requires ["due_lt"]
	// None before May
}
