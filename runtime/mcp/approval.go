package mcp

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/tool"
)

// AskUser is the [tool.Approver] that asks the user of the MCP client whose
// call ctx belongs to, by elicitation. Where it cannot ask, it refuses. Give it
// to any dispatcher that a served tool uses for calls of its own.
func AskUser(ctx context.Context, call *tool.Call) (tool.Decision, error) {
	e, ok := ctx.Value(exchangeKey{}).(*exchange)
	if !ok || !canAsk(e.turn.Load().request) {
		return tool.Decision{Reason: "it needs the user's approval, and this client cannot ask for one (it lacks MCP elicitation). " +
			"Whoever runs the server can allow the tool there."}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, e.server.options.ApprovalTime)
	defer cancel()
	ask := e.turn.Load().request.Session.Elicit
	if e.detached != nil {
		ask = e.relay
	}
	reply, err := ask(ctx, &sdk.ElicitParams{
		Mode: "form", Message: describe(call), RequestedSchema: json.RawMessage(`{"type":"object","properties":{}}`),
	})
	switch {
	case err != nil || reply == nil:
		return tool.Decision{Reason: "the user gave no answer."}, nil
	case reply.Action != "accept":
		return tool.Decision{By: "user", Reason: "the user did not agree."}, nil
	}
	return tool.Decision{Allow: true, By: "user"}, nil
}

// canAsk reports whether a client shows forms. One that names no mode does.
func canAsk(request *sdk.CallToolRequest) bool {
	c := request.ClientCapabilities()
	return c != nil && c.Elicitation != nil && (c.Elicitation.Form != nil || c.Elicitation.URL == nil)
}

// describe shows all that will run, with no character that could hide or reorder a part of it.
func describe(call *tool.Call) string {
	var arguments bytes.Buffer
	_ = json.Indent(&arguments, []byte(call.Arguments()), "", "  ") // a prepared call's are JSON
	var b strings.Builder
	for _, r := range "Allow " + call.Tool().Name + " to run with these arguments?\n" + arguments.String() {
		if r == '\n' || unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	return b.String()
}

// In the stateless protocol a question ends the request, and the client sends
// the call again with the answer. A script cannot be run again, so the call
// runs detached from its requests, and waits between them under a ticket.
type detached struct {
	questions chan question
	done      chan outcome
	cancel    context.CancelFunc
}

type question struct {
	params *sdk.ElicitParams
	reply  chan *sdk.ElicitResult
}

type outcome struct {
	result *sdk.CallToolResult
	err    error
}

const questionKey = "approval"

func (e *exchange) detach(ctx context.Context) (*sdk.CallToolResult, error) {
	background, cancel := context.WithCancel(context.WithoutCancel(ctx))
	e.detached = &detached{make(chan question), make(chan outcome, 1), cancel}
	go func() {
		defer cancel()
		result, err := e.dispatch(background)
		e.done <- outcome{result, err}
	}()
	return e.await(ctx)
}

// relay hands a question to the request that awaits the call.
func (e *exchange) relay(ctx context.Context, params *sdk.ElicitParams) (*sdk.ElicitResult, error) {
	q := question{params, make(chan *sdk.ElicitResult, 1)}
	for questions := e.questions; ; questions = nil {
		select {
		case questions <- q:
		case reply := <-q.reply:
			return reply, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// await answers a request with the call's result, or with its next question.
func (e *exchange) await(ctx context.Context) (*sdk.CallToolResult, error) {
	select {
	case o := <-e.done:
		return o.result, o.err
	case <-ctx.Done():
		e.cancel()
		return nil, ctx.Err()
	case q := <-e.questions:
		ticket, err := e.server.waiting.enter(e, q, e.server.options.ApprovalTime)
		if err != nil {
			e.cancel()
			return nil, err
		}
		return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{questionKey: q.params}, RequestState: ticket}, nil
	}
}

// resume passes an answer to the call that asked. A ticket is good once, and for that call alone.
func (s *Server) resume(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	w := s.waiting.leave(request.Params.RequestState)
	if w != nil && !sameCall(w.turn.Load().request.Params, request.Params) {
		w.cancel()
		w = nil
	}
	if w == nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "no such call waits for approval: it has expired, was answered, or had other arguments"}
	}
	w.turn.Store(&turn{ctx, request})
	reply, _ := request.Params.InputResponses[questionKey].(*sdk.ElicitResult)
	w.reply <- reply
	return w.await(ctx)
}

// sameCall allows for a client that writes the same arguments in another way.
func sameCall(a, b *sdk.CallToolParamsRaw) bool {
	x, _ := ir.ParseJSON(a.Arguments)
	y, _ := ir.ParseJSON(b.Arguments)
	return a.Name == b.Name && ir.Equal(x, y)
}

// A waitingRoom holds the detached calls whose questions are with their users.
type waitingRoom struct {
	mu    sync.Mutex
	calls map[string]*waiter
}

type waiter struct {
	*exchange
	question
	expiry *time.Timer
}

func (room *waitingRoom) enter(e *exchange, q question, limit time.Duration) (ticket string, err error) {
	const maxWaiting = 1000
	room.mu.Lock()
	defer room.mu.Unlock()
	if len(room.calls) >= maxWaiting {
		return "", errors.New("too many calls are waiting for approval")
	}
	if room.calls == nil {
		room.calls = map[string]*waiter{}
	}
	ticket = rand.Text()
	room.calls[ticket] = &waiter{e, q, time.AfterFunc(limit, func() {
		if room.leave(ticket) != nil {
			e.cancel()
		}
	})}
	return ticket, nil
}

func (room *waitingRoom) leave(ticket string) *waiter {
	room.mu.Lock()
	defer room.mu.Unlock()
	w := room.calls[ticket]
	if w != nil {
		w.expiry.Stop()
		delete(room.calls, ticket)
	}
	return w
}

func (room *waitingRoom) clear() {
	room.mu.Lock()
	defer room.mu.Unlock()
	for _, w := range room.calls {
		w.expiry.Stop()
		w.cancel()
	}
	room.calls = nil
}
