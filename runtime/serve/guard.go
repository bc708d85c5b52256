package serve

import (
	"context"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/runtime/agent"
)

// origins are a handler's public addresses, as browsers spell them.
type origins []string

func parseOrigins(list []string) (origins, error) {
	var parsed origins
	for _, origin := range list {
		u, err := url.Parse(strings.ToLower(origin))
		if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || strings.Trim(u.Path, "/") != "" {
			return nil, fmt.Errorf("%q is not an origin such as https://chat.example.com", origin)
		}
		usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
		parsed = append(parsed, u.Scheme+"://"+strings.TrimSuffix(u.Host, usualPort))
	}
	return parsed, nil
}

func (o origins) haveHost(host string) bool {
	host = strings.ToLower(host)
	return slices.Contains(o, "https://"+host) || slices.Contains(o, "http://"+host)
}

func (h *Handler) authenticates() bool { return h.options.Token != "" || h.options.Authenticate != nil }

// checkHost stops a site that points its own name at a loopback address, and keeps
// a handler without authentication to its machine however it was mounted.
func (h *Handler) checkHost(r *http.Request) error {
	local, _ := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	proxied := r.Header.Get("Forwarded") != "" || r.Header.Get("X-Forwarded-For") != ""
	switch {
	case !h.authenticates() && (proxied || !isLoopback(r.RemoteAddr)):
		return refusal{http.StatusForbidden, "this server has no token or authentication, so it answers only its own machine"}
	case isLoopback(r.Host) || h.origins.haveHost(r.Host):
		return nil
	case !h.authenticates() || local != nil && isLoopback(local.String()):
		return refusal{http.StatusForbidden, "this Host is not allowed; behind a proxy, name the public origin"}
	}
	return nil
}

func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// admit returns the context of a request to the API, which acts for its user.
func (h *Handler) admit(w http.ResponseWriter, r *http.Request) (context.Context, error) {
	if h.crossesOrigins(r) {
		return nil, refusal{http.StatusForbidden, "requests from this Origin are not allowed"}
	}
	if want := h.options.Token; want != "" {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(token), []byte(want)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			return nil, refusal{http.StatusUnauthorized, "send the server's token as Authorization: Bearer TOKEN"}
		}
	}
	if h.options.Authenticate == nil {
		return r.Context(), nil
	}
	user, err := h.options.Authenticate(r)
	if err != nil || user == "" {
		h.options.Logger.DebugContext(r.Context(), "not authenticated", "error", err)
		return nil, refusal{http.StatusUnauthorized, "you are not signed in"}
	}
	return agent.AsOwner(r.Context(), user), nil
}

// user returns who made an admitted request, if users have names.
func (h *Handler) user(r *http.Request) string {
	if h.options.Authenticate == nil {
		return ""
	}
	return agent.Owner(r.Context())
}

// crossesOrigins reports whether another site's page made the request. Unlike
// [http.CrossOriginProtection], it does not spare GET.
func (h *Handler) crossesOrigins(r *http.Request) bool {
	origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
	switch {
	case slices.Contains(h.origins, origin):
		return false
	case site != "" && site != "same-origin" && site != "none":
		return true
	}
	u, err := url.Parse(origin)
	return origin != "" && (err != nil || !strings.EqualFold(u.Host, r.Host))
}
