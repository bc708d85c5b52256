package mcp_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"

	"github.com/agentica-go/agentica/runtime/mcp"
	"github.com/agentica-go/agentica/runtime/tool"
)

func Example() {
	// A generated package would supply this tool.
	double := tool.New(tool.Info{Name: "double", Effect: tool.ReadOnly}, tool.Wrap("n", tool.Int64),
		func(_ context.Context, n *int64) (any, error) { return 2 * *n, nil })
	served, err := tool.NewRegistry(tool.Set{double})
	if err != nil {
		log.Fatal(err)
	}
	web := httptest.NewServer(mcp.NewServer(&tool.Dispatcher{Registry: served}, mcp.ServerOptions{Name: "math"}))
	defer web.Close()

	ctx, registry := context.Background(), &tool.Registry{}
	clients, err := mcp.Config{"math": {URL: web.URL}}.Connect(ctx, mcp.ClientOptions{Registry: registry})
	if err != nil {
		panic(err)
	}
	defer clients.Close()

	d := &tool.Dispatcher{Registry: registry}
	fmt.Println(d.Dispatch(ctx, tool.Request{Name: "math_double", Arguments: `{"n": 4503599627370497}`}).Text())
	// Output: 9007199254740994
}
