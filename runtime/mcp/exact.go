package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// The SDK's client decodes schemas and structured content into maps, which
// round integers above 2^53 and lose the order of properties. So a tap keeps
// each response as it was sent, and keepExact puts those parts back.

// A refusal is an error that the server itself sent, unlike a failure to reach it.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// errTurnedAway reports a request that was not run, since the server does not know its session.
var errTurnedAway = errors.New("the session is gone")

func keepExact(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if method != listMethod && method != callMethod {
			return next(ctx, method, request)
		}
		t := &tap{}
		result, err := next(context.WithValue(ctx, tapKey{}, t), method, request)
		response := t.end()
		switch {
		case err != nil && t.turnedAway.Load():
			return nil, fmt.Errorf("%w: %w", errTurnedAway, err)
		case err != nil && response != nil && response.Error != nil:
			return nil, refusal{response.Error}
		case err != nil:
			return nil, err
		case response == nil:
			return nil, errors.New("the response came on another request's stream")
		}
		return result, restore(result, response.Result)
	}
}

func restore(result sdk.Result, text json.RawMessage) error {
	var exact struct {
		StructuredContent json.RawMessage
		Tools             []struct{ InputSchema, OutputSchema json.RawMessage }
	}
	if err := json.Unmarshal(text, &exact); err != nil {
		return err
	}
	switch result := result.(type) {
	case *sdk.CallToolResult:
		if result.StructuredContent != nil {
			result.StructuredContent = exact.StructuredContent
		}
	case *sdk.ListToolsResult:
		if slices.Contains(result.Tools, nil) || len(result.Tools) != len(exact.Tools) {
			return errors.New("the list of tools is malformed")
		}
		for i, t := range result.Tools {
			t.InputSchema, t.OutputSchema = exact.Tools[i].InputSchema, exact.Tools[i].OutputSchema
		}
	}
	return nil
}

// A tap receives the response to the request whose context holds it.
type tap struct {
	mu       sync.Mutex
	response *jsonrpc.Response
	forget   func()
	// Over HTTP it is read from the last body instead.
	body       *bytes.Buffer
	events     bool
	turnedAway atomic.Bool
}

type tapKey struct{}

func (t *tap) end() *jsonrpc.Response {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.forget != nil {
		t.forget()
	}
	if t.body == nil {
		return t.response
	}
	messages := [][]byte{t.body.Bytes()}
	if t.events {
		messages = eventData(t.body.Bytes())
	}
	for _, data := range slices.Backward(messages) {
		message, _ := jsonrpc.DecodeMessage(data)
		if response, ok := message.(*jsonrpc.Response); ok {
			return response
		}
	}
	return nil
}

// eventData returns the data of each server-sent event.
func eventData(stream []byte) [][]byte {
	events := [][]byte{nil}
	for line := range bytes.Lines(stream) {
		if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			events[len(events)-1] = append(events[len(events)-1], data...)
		} else if len(bytes.TrimSpace(line)) == 0 {
			events = append(events, nil)
		}
	}
	return events
}

// tappedTransport taps a connection's messages.
type tappedTransport struct{ sdk.Transport }

func (t tappedTransport) Connect(ctx context.Context) (sdk.Connection, error) {
	conn, err := t.Transport.Connect(ctx)
	return &tappedConnection{Connection: conn}, err
}

type tappedConnection struct {
	sdk.Connection
	taps sync.Map // by request id
}

func (c *tappedConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	t, tapped := ctx.Value(tapKey{}).(*tap)
	if request, ok := message.(*jsonrpc.Request); ok && tapped && request.IsCall() {
		c.taps.Store(request.ID, t)
		t.mu.Lock()
		t.forget = func() { c.taps.Delete(request.ID) }
		t.mu.Unlock()
	}
	return c.Connection.Write(ctx, message)
}

func (c *tappedConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if response, ok := message.(*jsonrpc.Response); ok {
		if waiting, ok := c.taps.LoadAndDelete(response.ID); ok {
			t := waiting.(*tap)
			t.mu.Lock()
			t.response = response
			t.mu.Unlock()
		}
	}
	return message, err
}

// tappedHTTP taps streamable HTTP, whose connection stops listening for notifications if it is wrapped.
type tappedHTTP struct{ next http.RoundTripper }

func (h tappedHTTP) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := h.next.RoundTrip(r)
	t, tapped := r.Context().Value(tapKey{}).(*tap)
	if err == nil && tapped && response.StatusCode != http.StatusAccepted {
		// The protocol says 404, and many servers say 400.
		t.turnedAway.Store(r.Method == http.MethodPost && r.Header.Get("Mcp-Session-Id") != "" &&
			(response.StatusCode == http.StatusNotFound || response.StatusCode == http.StatusBadRequest))
		t.mu.Lock()
		defer t.mu.Unlock()
		t.body, t.events = &bytes.Buffer{}, strings.HasPrefix(strings.ToLower(response.Header.Get("Content-Type")), "text/event-stream")
		response.Body = tappedBody{response.Body, t, t.body}
	}
	return response, err
}

type tappedBody struct {
	io.ReadCloser
	tap  *tap
	copy *bytes.Buffer
}

func (b tappedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.tap.mu.Lock()
	defer b.tap.mu.Unlock()
	if b.copy.Write(p[:n]); b.copy.Len() > maxMessageBytes {
		return 0, fmt.Errorf("the response passes the limit of %d bytes", maxMessageBytes)
	}
	return n, err
}
