package mcp

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentica-go/agentica/internal/httpserve"
)

const (
	maxSessions  = 10_000
	sessionIdle  = 8 * time.Hour
	ticketHeader = "Agentica-Request"
)

// prepareHTTP makes a handler for each era of the protocol, since the SDK's serves only one.
func (s *Server) prepareHTTP() {
	server, limit := func(*http.Request) *sdk.Server { return s.sdk }, int64(s.maxRequestBytes())
	s.withSessions = sdk.NewStreamableHTTPHandler(server, &sdk.StreamableHTTPOptions{
		SessionTimeout: sessionIdle, MaxRequestBodyBytes: limit,
	})
	s.stateless = sdk.NewStreamableHTTPHandler(server, &sdk.StreamableHTTPOptions{
		Stateless: true, PropagateRequestCancellation: true, MaxRequestBodyBytes: limit,
	})
}

// ServeHTTP serves streamable HTTP. It refuses requests from other sites' pages,
// and those that reach a loopback address under another host's name. The values
// of a request's context reach the filter, the policies and the tool.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	handler := s.withSessions
	switch {
	case !s.allowsOrigin(r):
		http.Error(w, "Forbidden: requests from this Origin are not allowed", http.StatusForbidden)
		return
	case !s.authorized(r):
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "Unauthorized: send the server's token as Authorization: Bearer TOKEN", http.StatusUnauthorized)
		return
	case r.Header.Get("Mcp-Protocol-Version") >= statelessVersion:
		handler = s.stateless
	case r.Header.Get("Mcp-Session-Id") == "" && s.sessionCount() >= maxSessions:
		http.Error(w, "Service Unavailable: too many sessions", http.StatusServiceUnavailable)
		return
	}
	// The SDK gives every call the context of its session's first request, whose
	// user may have changed since. So it gets none, and each call fetches its own.
	ticket := rand.Text()
	s.requests.Store(ticket, r.Context())
	defer s.requests.Delete(ticket)
	proxied := slices.Contains(s.options.Origins, "https://"+r.Host) || slices.Contains(s.options.Origins, "http://"+r.Host)
	r = r.Clone(sdkContext{r.Context(), proxied})
	r.Header.Set(ticketHeader, ticket)
	handler.ServeHTTP(w, r)
}

func (s *Server) allowsOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	u, err := url.Parse(origin)
	return origin == "" || slices.Contains(s.options.Origins, origin) || err == nil && strings.EqualFold(u.Host, r.Host)
}

func (s *Server) authorized(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return s.options.Token == "" ||
		strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(token), []byte(s.options.Token)) == 1
}

// sdkContext shows only what the SDK's own checks need: the token that a
// session is bound to, and the address against which it checks the Host header.
type sdkContext struct {
	context.Context
	proxied bool
}

func (c sdkContext) Value(key any) any {
	v := c.Context.Value(key)
	if _, isToken := v.(*auth.TokenInfo); isToken || key == http.LocalAddrContextKey && !c.proxied {
		return v
	}
	return nil
}

// callerContext adds the values of the HTTP request that carried a message, if one did.
func (s *Server) callerContext(ctx context.Context, extra *sdk.RequestExtra) (context.Context, error) {
	if extra == nil || extra.Header.Get(ticketHeader) == "" {
		return ctx, nil
	}
	request, ok := s.requests.Load(extra.Header.Get(ticketHeader))
	if !ok {
		return nil, errors.New("the request has ended")
	}
	return joined{ctx, context.WithoutCancel(request.(context.Context))}, nil
}

// joined is a message's context, with a request's values before its own.
type joined struct {
	context.Context
	request context.Context
}

func (c joined) Value(key any) any {
	if v := c.request.Value(key); v != nil {
		return v
	}
	return c.Context.Value(key)
}

// Listen opens an address such as ":8080", on loopback unless it names a host.
// Any other host needs [ServerOptions.Token]. With authentication of your own,
// mount the server as a handler instead.
func (s *Server) Listen(address string) (net.Listener, error) {
	l, err := httpserve.Listen(address, s.options.Token != "")
	if err != nil {
		return nil, fmt.Errorf("mcp: %w", err)
	}
	return l, nil
}

// ErrNoToken reports an address at which anybody on the network could run the tools.
var ErrNoToken = httpserve.ErrNoToken

// Serve serves HTTP at every path until ctx ends. Running calls then have five seconds to finish.
func (s *Server) Serve(ctx context.Context, l net.Listener) error {
	return httpserve.Serve(ctx, l, s, s.Close)
}

// ListenAndServe is [Server.Listen] and then [Server.Serve].
func (s *Server) ListenAndServe(ctx context.Context, address string) error {
	l, err := s.Listen(address)
	if err != nil {
		return err
	}
	return s.Serve(ctx, l)
}
