//go:build live

package model_test

import (
	"context"
	"slices"
	"testing"

	"github.com/agentica-go/agentica/examples/shop"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/tool"
)

// byExample puts worked exchanges before the conversation, and caps each reply.
func byExample(next model.Model) model.Model {
	examples := slices.Concat(
		worked("Search for Emma", "search", `{"text": "Emma"}`, "[]", "We do not have Emma."),
		worked("Refund order 7", "refund", `{"order_id": 7}`, "Done.", "Order 7 is refunded."))
	return model.Func(next.Info(), func(ctx context.Context, req *model.Request, stream func(model.Delta)) (*model.Response, error) {
		shown := *req
		shown.Messages, shown.MaxTokens = slices.Concat(examples, req.Messages), 80
		return next.Generate(ctx, &shown, stream)
	})
}

// The model picks among the shop's four tools unforced, and the shop's state shows the outcome.
func TestLiveShop(t *testing.T) {
	eachLive(t, func(c *talk) {
		store, approvals := shop.New(), 0
		a, err := agent.New(c.model, agent.WithTools(shop.ShopTools(store)), agent.WithModelMiddleware(byExample),
			agent.WithApprover(func(context.Context, *tool.Call) (tool.Decision, error) {
				approvals++
				return tool.Decision{Allow: true, By: "the test"}, nil
			}))
		if err != nil {
			c.Fatal(err)
		}
		reply, err := a.Chat(shop.AsCustomer(c.Context(), "ada"), "Refund order 1042")
		if err != nil {
			c.Fatal(err)
		}
		c.Logf("calls %s, then %q", marshal(c.T, reply.Calls), reply.Text)
		equal(c.T, "the order is refunded", store.Orders(shop.Customer{User: "ada"})[0].Refunded, true)
		equal(c.T, "approvals", approvals, 1)
	})
}
