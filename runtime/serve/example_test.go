package serve_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/serve"
	"github.com/agentica-go/agentica/runtime/store"
)

func Example() {
	a, err := agent.New(modeltest.Say("Hello."), agent.WithStore(&store.Memory{}))
	if err != nil {
		log.Fatal(err)
	}
	h, err := serve.New(a, serve.Options{
		Title:        "Bookshop",
		Authenticate: func(*http.Request) (string, error) { return "ann", nil }, // look up your session here
	})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()
	mux := http.NewServeMux()
	mux.Handle("/chat/", http.StripPrefix("/chat", h))

	w := httptest.NewRecorder()
	mux.ServeHTTP(w, httptest.NewRequest("POST", "/chat/api/conversations", strings.NewReader(`{"text":"Hi"}`)))
	for line := range strings.Lines(w.Body.String()) {
		if strings.Contains(line, `"text"`) || strings.Contains(line, `"end"`) {
			fmt.Print(line)
		}
	}
	// Output:
	// data: {"type":"input","text":"Hi"}
	// data: {"type":"text","text":"Hello."}
	// data: {"type":"end","state":"done"}
}
