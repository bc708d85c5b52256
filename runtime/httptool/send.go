package httptool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/oauth2"
)

const (
	maxRedirects = 10
	firstPause   = 250 * time.Millisecond
	longestPause = 30 * time.Second
)

// ErrTooLarge reports a response whose body passes [Config.MaxResponseBytes].
var ErrTooLarge = errors.New("the response is too large")

// A sendError is a call that got no whole response.
type sendError struct{ hiddenError }

func (c *Client) send(ctx context.Context, r *request, repeatable bool) (*Response, error) {
	for attempt := 0; ; attempt++ {
		response, err := c.attempt(ctx, r)
		pause, transient := retryPause(response, err, attempt)
		if repeatable && transient && attempt < c.config.Retries && wait(ctx, pause) {
			continue
		}
		if err != nil {
			if withURL, ok := errors.AsType[*url.Error](err); ok {
				err = withURL.Err // the URL may hold an API key
			}
			return nil, &sendError{hiddenError{r.secrets.redact(fmt.Sprintf("%s: %v", r, err)), err}}
		}
		if response.failed() {
			return nil, &StatusError{response}
		}
		return response, nil
	}
}

// retryPause reports whether another attempt could do better, and after how long.
func retryPause(response *Response, err error, attempt int) (time.Duration, bool) {
	backoff := firstPause << min(attempt, 6)
	backoff = backoff/2 + rand.N(backoff/2)
	if err != nil {
		return backoff, !errors.Is(err, ErrTooLarge)
	}
	after := response.Header.Get("Retry-After")
	transient := slices.Contains([]int{408, 429, 500, 502, 503, 504}, response.Status) || response.Status == http.StatusForbidden && after != ""
	if seconds, err := strconv.ParseUint(after, 10, 31); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second, transient
	}
	if date, err := http.ParseTime(after); err == nil {
		return time.Until(date), transient
	}
	return backoff, transient
}

// wait pauses, unless the call would not outlive the pause. The server's answer is then more use.
func wait(ctx context.Context, pause time.Duration) bool {
	if deadline, ok := ctx.Deadline(); pause > longestPause || ok && time.Until(deadline) <= pause {
		return false
	}
	select {
	case <-time.After(pause):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

// attempt sends the request once, and follows its redirects.
func (c *Client) attempt(ctx context.Context, r *request) (*Response, error) {
	req, err := http.NewRequestWithContext(ctx, r.Method, r.url, bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	req.Header = r.header.Clone()
	resp, err := c.follow(req, r.secrets)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	limit := c.config.MaxResponseBytes
	body, err := io.ReadAll(io.LimitReader(resp.Body, limit))
	if err != nil {
		return nil, err
	}
	response := &Response{Status: resp.StatusCode, Header: resp.Header, Body: body, request: r}
	if _, err := io.ReadFull(resp.Body, make([]byte, 1)); err == nil && !response.failed() {
		return nil, &hiddenError{fmt.Sprintf("%v: the status was %d, but the body passes %d bytes", ErrTooLarge, resp.StatusCode, limit), ErrTooLarge}
	}
	return response, nil
}

// follow lets the HTTP client follow redirects within the server's origin. To
// any other origin it sends a new request that carries nothing of the first.
func (c *Client) follow(req *http.Request, hidden secrets) (*http.Response, error) {
	client := *c.config.HTTPClient
	var away *url.URL
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if check := c.config.HTTPClient.CheckRedirect; check != nil {
			if err := check(next, via); err != nil {
				return err
			}
		}
		switch {
		case len(via) >= maxRedirects:
			return http.ErrUseLastResponse
		case next.Method != req.Method && next.Response.StatusCode != http.StatusSeeOther && len(via) == 1:
			return http.ErrUseLastResponse // a write would become a GET, and seem to have worked
		case next.URL.Scheme == req.URL.Scheme && strings.EqualFold(next.URL.Host, req.URL.Host):
			return nil
		case next.Method == http.MethodGet || next.Method == http.MethodHead:
			away = next.URL
		}
		return http.ErrUseLastResponse
	}
	resp, err := client.Do(req)
	transport, bare := bareTransport(client.Transport)
	if err != nil || away == nil || !bare || hidden.in(away.String()) {
		return resp, err
	}
	resp.Body.Close()
	method := http.MethodGet
	if req.Method == http.MethodHead {
		method = req.Method
	}
	next, err := http.NewRequestWithContext(req.Context(), method, away.String(), nil)
	if err != nil {
		return nil, err
	}
	return (&http.Client{Transport: transport, Timeout: client.Timeout, CheckRedirect: c.config.HTTPClient.CheckRedirect}).Do(next)
}

// bareTransport returns the part of a transport that adds no credentials. Of
// one that it does not know, there is no telling.
func bareTransport(t http.RoundTripper) (http.RoundTripper, bool) {
	switch t := t.(type) {
	case nil, *http.Transport:
		return t, true
	case *oauth2.Transport:
		return bareTransport(t.Base)
	}
	return nil, false
}
