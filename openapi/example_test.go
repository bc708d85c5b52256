package openapi_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/agentica-go/agentica/openapi"
	"github.com/agentica-go/agentica/runtime/httptool"
	"github.com/agentica-go/agentica/runtime/tool"
)

// A document becomes tools at run time, with nothing generated.
func Example() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"asked": %q}`, r.URL)
	}))
	defer server.Close()

	api, _, err := openapi.Parse([]byte(`
openapi: 3.1.0
paths:
  /books:
    get:
      operationId: listBooks
      parameters:
        - {name: "page[size]", in: query, schema: {type: integer}}
`), openapi.Options{})
	if err != nil {
		log.Panic(err)
	}
	tools, err := httptool.Tools(api, httptool.Config{BaseURL: server.URL})
	if err != nil {
		log.Panic(err)
	}
	registry, _ := tool.NewRegistry(tools)
	dispatcher := tool.Dispatcher{Registry: registry}
	fmt.Println(dispatcher.Dispatch(context.Background(), tool.Request{Name: "list_books", Arguments: `{"page_size": 2}`}).Text())
	// Output: {"status":200,"body":{"asked":"/books?page%5Bsize%5D=2"}}
}
