package eval_test

import (
	"context"
	"fmt"
	"log"

	"github.com/agentica-go/agentica/examples/shop"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/eval"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
)

func ExampleRun() {
	suite, err := eval.Parse("shop.yaml", []byte(`
version: 1
scenarios:
  - name: refund
    user: Refund order 1042
    expect: {call: refund, args: {order_id: 1042}}
`))
	if err != nil {
		log.Fatal(err)
	}
	report, err := eval.Run(context.Background(), suite, eval.Options{}, eval.Subject{
		New: func(_ context.Context, options ...agent.Option) (*agent.Agent, error) {
			scripted := modeltest.New(modeltest.Call("refund", `{"order_id":1024}`), modeltest.Say("It is refunded."))
			return agent.New(scripted, agent.WithTools(shop.ShopTools(shop.New())), agent.WithOptions(options...))
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(report.Results[0].Trials[0].Transcript())
	fmt.Println(report.Check())
	// Output:
	// user     Refund order 1042
	// call     refund {"order_id":1024}
	// ok       Done.
	// model    It is refunded.
	// FAULT    expected refund {"order_id":1042}, got refund {"order_id":1024}
	// agent passed 0 of 1 run, below the threshold of 100%
}
