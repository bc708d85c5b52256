package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

// ServerOptions adjust a [Server]. The zero value is ready to use.
type ServerOptions struct {
	// Name and Version are shown to clients. Instructions are for their models.
	Name, Version, Instructions string
	// Token, if set, is the bearer token that every HTTP request must carry.
	Token string
	// Origins lists further origins, such as "https://tools.example.com", whose
	// pages may send requests and under whose host a local proxy may forward them.
	Origins []string
	// ApprovalTime is how long a user has to answer: 10 minutes by default.
	ApprovalTime time.Duration
}

// A Server offers tools over MCP, to any number of clients at once. It is an
// [http.Handler] for streamable HTTP.
type Server struct {
	dispatcher tool.Dispatcher
	options    ServerOptions
	sdk        *sdk.Server

	catalogue atomic.Pointer[catalogue]
	watching  atomic.Bool
	waiting   waitingRoom

	withSessions, stateless http.Handler
	requests                sync.Map // from a ticket to the context of an HTTP request in flight
}

// NewServer returns a server for d's tools, which may change while it runs.
// Every call goes through a copy of d. Unless d has an Approver, that is [AskUser].
func NewServer(d *tool.Dispatcher, options ServerOptions) *Server {
	options.ApprovalTime = cmp.Or(options.ApprovalTime, 10*time.Minute)
	s := &Server{dispatcher: *d, options: options}
	if d.Approver == nil {
		s.dispatcher.Approver = AskUser
	}
	self := program()
	self.Name, self.Version = cmp.Or(options.Name, self.Name), cmp.Or(options.Version, self.Version)
	s.sdk = sdk.NewServer(self, &sdk.ServerOptions{Instructions: options.Instructions, Capabilities: &sdk.ServerCapabilities{}})
	s.sdk.AddReceivingMiddleware(s.route)
	s.announce()
	s.prepareHTTP()
	return s
}

// SDK returns the underlying server, for prompts, resources and other
// transports. Tools that are added to it are not offered: add them to the registry.
func (s *Server) SDK() *sdk.Server { return s.sdk }

// ServeStdio serves one client on the process's standard input and output,
// until the input ends or ctx does.
func (s *Server) ServeStdio(ctx context.Context) error { return s.ServeIO(ctx, os.Stdin, os.Stdout) }

// ServeIO is [Server.ServeStdio] on other streams.
func (s *Server) ServeIO(ctx context.Context, in io.Reader, out io.Writer) error {
	err := s.sdk.Run(ctx, &sdk.IOTransport{
		Reader: io.NopCloser(in), Writer: keepOpen{out}, MaxLineLength: s.maxRequestBytes(),
	})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

type keepOpen struct{ io.Writer }

func (keepOpen) Close() error { return nil }

// maxRequestBytes is well above the limit on arguments, so that the usual
// answer to large ones is the dispatcher's feedback and not a lost connection.
func (s *Server) maxRequestBytes() int {
	return 4 * max(s.dispatcher.Limits.ArgumentBytes, validate.DefaultMaxBytes)
}

// Close cancels the calls that wait for an approval, and ends each session once
// its running calls have returned.
func (s *Server) Close() {
	s.waiting.clear()
	for session := range s.sdk.Sessions() {
		_ = session.Close() // the client may have gone first
	}
}

// Which tools exist depends on the caller, so the registry stays their only
// list. The SDK knows a single raw tool, to which route sends every call.
const relayName = "relay"

type calledKey struct{}

// announce registers the relay, at which the SDK tells clients that the tools have changed.
func (s *Server) announce() {
	s.sdk.AddTool(&sdk.Tool{Name: relayName, InputSchema: json.RawMessage(`{"type":"object"}`)}, s.call)
}

func (s *Server) route(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if method != listMethod && method != callMethod {
			return next(ctx, method, request)
		}
		ctx, err := s.callerContext(ctx, request.GetExtra())
		if err != nil {
			return nil, err
		}
		if call, ok := request.(*sdk.CallToolRequest); ok {
			ctx = context.WithValue(ctx, calledKey{}, call.Params.Name)
			call.Params.Name = relayName
			return next(ctx, method, call)
		}
		s.watch()
		return s.list(ctx, request.(*sdk.ListToolsRequest).Params)
	}
}

func (s *Server) call(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	request.Params.Name = ctx.Value(calledKey{}).(string)
	e := &exchange{server: s}
	e.turn.Store(&turn{ctx, request})
	switch {
	case request.Params.RequestState != "":
		return s.resume(ctx, request)
	case canAsk(request) && request.ProtocolVersion() >= statelessVersion:
		return e.detach(ctx)
	}
	return e.dispatch(ctx)
}

// An exchange is one call. If it stops to ask the user it may span several requests.
type exchange struct {
	server *Server
	turn   atomic.Pointer[turn]
	*detached
}

// A turn is the request that a call's messages go out with.
type turn struct {
	ctx     context.Context
	request *sdk.CallToolRequest
}

type exchangeKey struct{}

func (e *exchange) dispatch(ctx context.Context) (*sdk.CallToolResult, error) {
	params := e.turn.Load().request.Params
	arguments := string(params.Arguments)
	if arguments == "" || arguments == "null" {
		arguments = "{}"
	}
	offered := e.server.currentCatalogue().entries[params.Name]
	ctx = context.WithValue(ctx, exchangeKey{}, e)
	result := e.server.dispatcher.Dispatch(ctx, tool.Request{ID: rand.Text(), Name: params.Name, Arguments: arguments})
	switch {
	case result.Failure != nil && result.Failure.Kind == tool.Unknown:
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: result.Failure.Text}
	case result.Failure != nil || offered == nil:
		return answer(result, unstructured), nil
	}
	return answer(result, offered.output().shape), nil
}

// ReportProgress tells the client how far the call that ctx belongs to has
// come. It does nothing if no client asked, so any tool may call it.
func ReportProgress(ctx context.Context, p Progress) {
	e, ok := ctx.Value(exchangeKey{}).(*exchange)
	if !ok {
		return
	}
	t := e.turn.Load()
	if token := t.request.Params.GetProgressToken(); token != nil {
		_ = t.request.Session.NotifyProgress(t.ctx, &sdk.ProgressNotificationParams{ // a lost report costs nothing
			ProgressToken: token, Progress: p.Done, Total: p.Total, Message: p.Message,
		})
	}
}
