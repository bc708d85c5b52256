package model_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
)

// Middleware can turn to a second model. The history need not suit it.
func ExampleChain() {
	var backup model.Model = modeltest.Say("Hello from the backup.")
	fallBack := func(next model.Model) model.Model {
		return model.Func(next.Info(), func(ctx context.Context, req *model.Request, stream func(model.Delta)) (*model.Response, error) {
			resp, err := next.Generate(ctx, req, stream)
			if !errors.Is(err, model.ErrUnavailable) {
				return resp, err
			}
			if stream != nil {
				stream(model.Delta{Kind: model.DeltaReset})
			}
			return backup.Generate(ctx, req, stream)
		})
	}

	m := model.Chain(modeltest.Fail(&model.Error{Kind: model.ErrUnavailable}), fallBack)
	resp, err := m.Generate(context.Background(), &model.Request{Messages: []model.Message{model.User(model.Text("Hello"))}}, nil)
	if err != nil {
		panic(err)
	}
	fmt.Println(resp.Message.Text())
	// Output: Hello from the backup.
}
