package shop_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/examples/shop"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/tool"
)

func Example() {
	scripted := modeltest.New(
		modeltest.Call("search", `{"genre":"classic"}`),
		modeltest.Say(`[{"id":6,"title":"Middlemarch","author":"George Eliot","genre":"classic","cents":1450,"stock":1}]`))
	a, err := agent.New(scripted, agent.WithTools(shop.ShopTools(shop.New())))
	if err != nil {
		log.Fatal(err)
	}
	books, err := agent.Call(context.Background(), a, tool.SliceOf(shop.BookType), "Which classics are running out?")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(books[0].Title, books[0].Stock)
	// Output: Middlemarch 1
}

func TestCustomersReachOnlyTheirOwnOrders(t *testing.T) {
	m := modeltest.New(
		modeltest.Call("orders", `{"user":"bob"}`), modeltest.Call("orders", `{}`),
		modeltest.Call("refund", `{"order_id":1041}`), modeltest.Say("That is not your order."))
	a, err := agent.New(m, agent.WithTools(shop.ShopTools(shop.New())), agent.WithPolicy(tool.Allow.For("refund")))
	if err != nil {
		t.Fatal(err)
	}
	reply, err := a.Chat(shop.AsCustomer(t.Context(), "ada"), "Refund order 1041")
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"user: unknown key", `[{"id":1042,`, "expected 1042"} {
		if got := reply.Calls[i].Result.Text; !strings.Contains(got, want) || strings.Contains(got, "Frankenstein") {
			t.Errorf("call %d gave %q, want %q", i, got, want)
		}
	}
}
