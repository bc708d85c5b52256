package sandbox_test

import (
	"context"
	"fmt"
	"log"

	"github.com/agentica-go/agentica/sandbox"
)

func Example() {
	ctx := context.Background()
	box, err := sandbox.New(ctx, sandbox.Config{})
	if err != nil {
		panic(err)
	}
	defer box.Close()

	result, err := box.Run(ctx, "import statistics\nstatistics.mean([29.99, 14.50, 89.00, 5.25, 49.75])")
	fmt.Println(result.Repr, err)
	// Output: 37.698 <nil>
}

func ExampleFunc() {
	ctx := context.Background()
	box, err := sandbox.New(ctx, sandbox.Config{})
	if err != nil {
		panic(err)
	}
	defer box.Close()

	price := func(_ context.Context, call *sandbox.Call) (any, error) {
		var sku string
		if err := call.Bind(sandbox.Required("sku", &sku)); err != nil {
			return nil, err
		}
		if sku == "" {
			return nil, &sandbox.Exception{Type: "KeyError", Message: sku}
		}
		return 10 * len(sku), nil
	}
	session, err := box.Open(ctx, sandbox.Options{AsyncFuncs: map[string]sandbox.Func{"price": price}})
	if err != nil {
		panic(err)
	}
	defer session.Close()

	result, err := session.Run(ctx, `
import asyncio, pathlib
prices = await asyncio.gather(price("A1"), price(sku="B22"))
pathlib.Path("total.txt").write_text(str(sum(prices)))
prices`)
	if err != nil {
		panic(err)
	}
	fmt.Printf("%s %s %s\n", result.Value, result.Artifacts[0].Name, result.Artifacts[0].Data)
	// Output: [20,30] total.txt 50
}

func ExampleAuto() {
	// With Need: sandbox.NativePython this would be bubblewrap, or an error.
	box, err := sandbox.New(context.Background(), sandbox.Config{Isolation: sandbox.Auto{}})
	if err != nil {
		log.Fatal(err)
	}
	defer box.Close()
	fmt.Println(box.Isolation())
	// Output: WebAssembly in process
}
