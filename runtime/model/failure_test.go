package model_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	vt "github.com/agentica-go/agentica/internal/vendortest"
	"github.com/agentica-go/agentica/runtime/model"
)

func TestBadRequestsAreNotSent(t *testing.T) {
	each(t, nil, func(c *talk) {
		hello := c.req.Messages
		for want, req := range map[string]model.Request{
			"no messages":     {},
			"two tools":       {Messages: hello, Tools: []model.Tool{stock, stock}},
			"not JSON":        {Messages: hello, Tools: []model.Tool{{Name: "a", Schema: "{"}}},
			"describes array": {Messages: hello, Tools: []model.Tool{{Name: "a", Schema: `{"type":"array"}`}}},
			"unknown role":    {Messages: []model.Message{{Role: "tool"}}},
			`kind "image"`:    {Messages: []model.Message{model.User(model.Part{Kind: model.KindImage})}},
		} {
			c.req = req
			if _, err := c.try(c.Context()); !errors.Is(err, model.ErrInvalidRequest) || !strings.Contains(err.Error(), want) {
				c.Errorf("got %v, want an invalid request that says %q", err, want)
			}
		}
		equal(c.T, "requests", len(c.server.Requests()), 0)
	})
}

func TestTransientFailuresAreRetried(t *testing.T) {
	partial := vt.Reply{Text: "Lost words", Calls: []vt.Call{callA1}}
	broken, overloaded := partial, partial
	broken.BreakOff, overloaded.Overload = true, true
	for name, failure := range map[string]vt.Reply{
		"408": {Status: 408}, "429": {Status: 429}, "500": {Status: 500}, "529": {Status: 529},
		"proxy page": {Status: 502, Body: "<html>Bad Gateway</html>"},
		"broken off": broken, "error in the stream": overloaded, "empty stream": {Events: []string{}},
	} {
		t.Run(name, func(t *testing.T) {
			each(t, []vt.Reply{failure, failure, {Text: "Whole"}}, func(c *talk) {
				resp := c.ask()
				equal(c.T, "reply", resp.Message.Text(), "Whole")
				equal(c.T, "calls", len(callsOf(resp)), 0)
				equal(c.T, "streamed text", c.streamed(model.DeltaText), "Whole")
				equal(c.T, "the retry's body", c.last().Body, c.server.Requests()[0].Body)
			})
		})
	}
}

func TestFailuresAreNamed(t *testing.T) {
	all := vt.APIs()
	openAI := all[:2]
	for _, test := range []struct {
		apis     []vt.API
		reply    vt.Reply
		kind     error
		requests int
	}{
		{all, vt.Reply{Status: 429}, model.ErrRateLimited, 4},
		{all, vt.Reply{Status: 503}, model.ErrUnavailable, 4},
		{all, vt.Reply{BreakOff: true}, model.ErrUnavailable, 4},
		{all, vt.Reply{Status: 400}, model.ErrInvalidRequest, 1},
		{all, vt.Reply{Status: 404, Body: "no such model"}, model.ErrInvalidRequest, 1},
		{all, vt.Reply{Status: 413}, model.ErrContextOverflow, 1},
		{all, vt.Reply{Status: 401, Body: `{"error":{"code":401,"message":"bad key ` + vt.Key + `"}}`}, model.ErrAuth, 1},
		{all[:3], vt.Reply{Status: 429, Header: http.Header{"Retry-After": {"3600"}}}, model.ErrRateLimited, 1},
		{all[:3], vt.Reply{Status: 429, Header: http.Header{"Retry-After": {"Fri, 01 Jan 2100 00:00:00 GMT"}}}, model.ErrRateLimited, 1},
		{all[:3], vt.Reply{Status: 500, Header: http.Header{"X-Should-Retry": {"false"}}}, model.ErrUnavailable, 1},
		{all[:3], vt.Reply{Status: 400, Header: http.Header{"X-Should-Retry": {"true"}}}, model.ErrInvalidRequest, 4},
		{openAI, vt.Reply{Status: 429, Body: `{"error":{"message":"Pay up","type":"insufficient_quota","code":"insufficient_quota"}}`}, model.ErrQuota, 1},
		{openAI, vt.Reply{Status: 400, Body: `{"error":{"message":"Too long","code":"context_length_exceeded"}}`}, model.ErrContextOverflow, 1},
		{openAI, vt.Reply{Status: 400, Body: `{"object":"error","message":"This model's maximum context length is 4096 tokens."}`}, model.ErrContextOverflow, 1},
		{all[:1], vt.Reply{Events: []string{`{"type":"response.failed","response":{"error":{"code":"context_length_exceeded","message":"x"}}}`}}, model.ErrContextOverflow, 1},
		{all[:1], vt.Reply{Events: []string{`{"type":"error","code":"rate_limit_exceeded","message":"x"}`}}, model.ErrRateLimited, 4},
		{all[:1], vt.Reply{Events: []string{`{"type":"error","code":"invalid_prompt","message":"x"}`}}, model.ErrInvalidRequest, 1},
		{all[2:3], vt.Reply{Status: 400, Body: `{"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long: 210000 tokens > 200000 maximum"}}`}, model.ErrContextOverflow, 1},
		{all[3:], vt.Reply{Status: 400, Body: `{"error":{"code":400,"message":"The input token count (9) exceeds the maximum number of tokens allowed (8)."}}`}, model.ErrContextOverflow, 1},
		{all[3:], vt.Reply{Status: 429, Body: `{"error":{"code":429,"details":[{"violations":[{"quotaId":"GenerateRequestsPerDayPerProjectPerModel"}]},{"retryDelay":"0.001s"}]}}`}, model.ErrQuota, 1},
	} {
		for _, api := range test.apis {
			c := newTalk(t, api, slices.Repeat([]vt.Reply{test.reply}, 9)...)
			_, err := c.try(t.Context())
			failure, ok := errors.AsType[*model.Error](err)
			if !ok || !errors.Is(err, test.kind) || len(c.server.Requests()) != test.requests || failure.Status != test.reply.Status || strings.Contains(err.Error(), vt.Key) {
				t.Errorf("%s, %+v: got %v after %d requests, want %v after %d", api, test.reply, err, len(c.server.Requests()), test.kind, test.requests)
			}
		}
	}
}

func TestVendorsDelayIsKept(t *testing.T) {
	for api, reply := range map[vt.API]vt.Reply{
		vt.Responses: {Header: http.Header{"Retry-After-Ms": {"60"}, "Retry-After": {"3600"}}},
		vt.Anthropic: {Header: http.Header{"Retry-After": {"0.06"}}},
		vt.Gemini:    {Body: `{"error":{"code":429,"details":[{"@type":"type.googleapis.com/google.rpc.Help"},{"retryDelay":"0.06s"}]}}`},
	} {
		reply.Status = http.StatusTooManyRequests
		start := time.Now()
		newTalk(t, api, reply, vt.Reply{Text: "OK"}).ask()
		if waited := time.Since(start); waited < 60*time.Millisecond {
			t.Errorf("%s waited only %v", api, waited)
		}
	}
}

func TestCancelInTheStream(t *testing.T) {
	each(t, []vt.Reply{{Text: "Never ends", Stall: true}}, func(c *talk) {
		ctx, cancel := context.WithCancel(c.Context())
		defer cancel()
		_, err := c.model.Generate(ctx, &c.req, func(model.Delta) { cancel() })
		equal(c.T, "error", err, context.Canceled)
		equal(c.T, "requests", len(c.server.Requests()), 1)
	})
}
