// Package httpserve opens and runs the HTTP servers that can reach tools.
package httpserve

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"
)

// ErrNoToken reports an address at which anybody on the network could run the tools.
var ErrNoToken = errors.New("other machines can reach this address, so it needs a token")

// Listen opens an address such as ":8080", on loopback unless it names a host.
// Any other host is refused unless the server authenticates its callers.
func Listen(address string, authenticates bool) (net.Listener, error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	if strings.HasPrefix(address, ":") {
		address = "127.0.0.1" + address
	}
	tcp, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if !tcp.IP.IsLoopback() && !authenticates {
		return nil, fmt.Errorf("%s: %w", address, ErrNoToken)
	}
	return net.Listen("tcp", tcp.String())
}

// Serve serves h until ctx ends. Then it calls stop, which should end h's streams,
// and gives the requests in progress five seconds.
func Serve(ctx context.Context, l net.Listener, h http.Handler, stop func()) error {
	web := &http.Server{
		Handler: h, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		BaseContext: func(net.Listener) context.Context { return context.WithoutCancel(ctx) },
	}
	web.RegisterOnShutdown(stop)
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(l) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if web.Shutdown(grace) != nil {
		return web.Close()
	}
	return nil
}
