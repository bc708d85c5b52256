package tool_test

import (
	"context"
	"fmt"
	"log"

	"github.com/agentica-go/agentica/runtime/tool"
)

func ExampleDispatcher_Dispatch() {
	// Generated code makes tools like this one from Go functions.
	sum := tool.New(tool.Info{Name: "sum"}, tool.Wrap("numbers", tool.SliceOf(tool.Int64)),
		func(_ context.Context, numbers *[]int64) (any, error) {
			var total int64
			for _, n := range *numbers {
				total += n
			}
			return total, nil
		})
	registry, err := tool.NewRegistry(tool.Set{sum})
	if err != nil {
		log.Fatal(err)
	}
	d := tool.Dispatcher{Registry: registry}
	for _, arguments := range []string{`{"numbers": [9007199254740992, "1"]}`, `{"number": [1]}`} {
		fmt.Println(d.Dispatch(context.Background(), tool.Request{Name: "sum", Arguments: arguments}).Text())
	}
	// Output:
	// 9007199254740993
	// The arguments for sum are not valid:
	// - number: unknown key; did you mean "numbers"?
	// - numbers: missing; expected an array
	// Correct them and call it again.
}

func ExampleMapOf() {
	prices := tool.MapOf(tool.Float64)
	fmt.Println(prices.Decode([]byte(`{"tea": 2.5}`)))
	fmt.Println(prices.Decode([]byte(`{"tea": "2.5"}`)))
	fmt.Println(prices.Mend(`{"tea": "2.5"}`))
	// Output:
	// map[tea:2.5] <nil>
	// map[] tea: expected a number, got "2.5"
	// map[tea:2.5] <nil>
}
