//go:build live

package eval_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/agentica-go/agentica/examples/shop"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/dialect"
	"github.com/agentica-go/agentica/runtime/eval"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/openai"
	"github.com/agentica-go/agentica/runtime/tool"
)

var reports = flag.String("reports", "", "write report.json and report.html to this `directory`")

// rewriting edits a copy of each request.
func rewriting(edit func(*model.Request)) agent.Option {
	return agent.WithModelMiddleware(func(next model.Model) model.Model {
		return model.Func(next.Info(), func(ctx context.Context, req *model.Request, stream func(model.Delta)) (*model.Response, error) {
			edited := *req
			edit(&edited)
			return next.Generate(ctx, &edited, stream)
		})
	})
}

// showExamples puts a worked exchange for each tool first, since a model of 135M
// parameters calls tools only by example. None is about the shop's books or orders.
func showExamples(req *model.Request) {
	var examples []model.Message
	for _, e := range []struct{ user, tool, args, result, reply string }{
		{"Search for Emma", "search", `{"text": "Emma"}`, "[]", "We do not have Emma."},
		{"Buy 4 copies of book 9", "buy", `{"book_id": 9, "quantity": 4}`, `{"id":7,"title":"Ivanhoe"}`, "You bought Ivanhoe."},
		{"Which orders do I have?", "orders", `{}`, `[{"id":7,"title":"Ivanhoe"}]`, "You have order 7, Ivanhoe."},
		{"Refund order 7", "refund", `{"order_id": 7}`, "Done.", "Order 7 is refunded."},
	} {
		examples = append(examples, model.User(model.Text(e.user)), model.Assistant(model.Call{ID: "example", Name: e.tool, Args: e.args}.Part()),
			model.User(model.Result{CallID: "example", Text: e.result}.Part()), model.Assistant(model.Text(e.reply)))
	}
	req.Messages = slices.Concat(examples, req.Messages)
}

// withholdFeedback tells the model that a call failed, and not why. It may still try again.
func withholdFeedback(req *model.Request) {
	req.Messages = slices.Clone(req.Messages)
	for i := range req.Messages {
		parts := slices.Clone(req.Messages[i].Parts)
		for j, p := range parts {
			if p.Result != nil && p.Result.IsError {
				parts[j].Result = &model.Result{CallID: p.Result.CallID, Text: "The call failed.", IsError: true}
			}
		}
		req.Messages[i].Parts = parts
	}
}

// answeringOnce repeats its reply to a request that it has seen. Even at temperature
// zero a server's cache can sway a reply, and the two agents must differ in nothing
// but what is measured. It also halves the work, so the second's times mean nothing.
func answeringOnce(m model.Model) model.Model {
	var replies sync.Map
	return model.Func(m.Info(), func(ctx context.Context, req *model.Request, _ func(model.Delta)) (*model.Response, error) {
		key, err := json.Marshal(req)
		if resp, ok := replies.Load(string(key)); ok && err == nil {
			return resp.(*model.Response), nil
		}
		resp, err := m.Generate(ctx, req, nil)
		if err == nil {
			replies.Store(string(key), resp)
		}
		return resp, err
	})
}

// The same model runs the shop with mending and feedback, and without.
func TestLiveMendingAndFeedback(t *testing.T) {
	url := os.Getenv("AGENTICA_LIVE_LLAMA")
	if url == "" {
		t.Skip("needs a llama-server: run make live ONLY=eval")
	}
	client := sdk.NewClient(option.WithBaseURL(url+"/v1"), option.WithAPIKey("none"))
	m := answeringOnce(openai.NewChat(client, os.Getenv("AGENTICA_LIVE_MODEL"), openai.WithTarget(dialect.LlamaCpp)))
	subject := func(name string, own ...agent.Option) eval.Subject {
		return shopOn(name, func() model.Model { return m }, append(own, rewriting(showExamples), agent.WithLimits(agent.Limits{Rounds: 4, ReplyTokens: 64}))...)
	}
	report := eval.Test(shop.AsCustomer(t.Context(), "ada"), t, "testdata/shop.yaml",
		eval.Options{Parallel: 1, Threshold: -1, Live: []string{"*"}, Progress: func(run *eval.Trial, done, total int) {
			fmt.Printf("%d/%d %s, %s: passed=%t in %.1fs\n", done, total, run.Scenario, run.Subject, run.Passed, run.Seconds)
		}},
		subject("mending and feedback off", agent.WithDispatcher(tool.Dispatcher{Exact: true}), rewriting(withholdFeedback)),
		subject("mending and feedback on"))

	if *reports != "" {
		for name, write := range map[string]func(io.Writer) error{"report.json": report.WriteJSON, "report.html": report.WriteHTML} {
			if err := os.WriteFile(filepath.Join(*reports, name), []byte(written(t, write)), 0o644); err != nil {
				t.Error(err)
			}
		}
	}
	for _, result := range report.Results {
		if result.Runs < 40 || result.Passed == 0 {
			t.Errorf("%s passed %d of %d runs", result.Subject, result.Passed, result.Runs)
		}
	}
}
