// Package serve puts an agent on the web: a streaming HTTP API, and a chat page
// that uses it. The page is embedded, and loads nothing from other servers.
//
//	a, err := agent.New(m, agent.WithTools(ShopTools(shop)), agent.WithStore(files))
//	h, err := serve.New(a, serve.Options{Title: "Bookshop", Authenticate: whoIs})
//	mux.Handle("/chat/", http.StripPrefix("/chat", h))
//
// A turn belongs to the server, not to the request that began it, so a client
// can leave and come back without losing any of it. docs/serve.md describes the API.
package serve

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"

	"github.com/agentica-go/agentica/internal/httpserve"
	"github.com/agentica-go/agentica/runtime/agent"
)

// Options configure a [Handler]. With neither Authenticate nor Token, it answers
// only requests that come straight from its own machine.
type Options struct {
	// Title names the agent on the page.
	Title string
	// Authenticate is the application's own authentication, run before each request
	// to the API. It returns the user, who becomes the [agent.Owner] and sees only
	// their own conversations. An error or an empty user refuses the request.
	Authenticate func(*http.Request) (user string, err error)
	// Token, if set, must come with each request to the API as a bearer token.
	// Without Authenticate, all who know it are one user.
	Token string
	// Origins lists the addresses under which a proxy publishes the handler, such as
	// "https://chat.example.com". They need Authenticate or Token.
	Origins []string
	// Catalogue lets users browse the tools that the agent would use for them, and
	// call one directly, under the same validation, policies and approvals.
	Catalogue bool
	// MaxTurns is the most turns that run at once: 2,000.
	MaxTurns int
	// Logger gets the errors that users must not see. It is silent if nil.
	Logger *slog.Logger
}

// A Handler serves an agent's page and API. All its URLs are relative, so it can
// be mounted under any path that ends in a slash.
type Handler struct {
	agent   *agent.Agent
	options Options
	origins origins
	mux     http.ServeMux
	turns   turns
	index   toolIndex
}

//go:embed page
var embedded embed.FS

// New returns the handler for an agent, which must have a store that works.
func New(a *agent.Agent, options Options) (*Handler, error) {
	if _, err := a.Open(context.Background(), "none"); err != nil && !errors.Is(err, agent.ErrNotFound) {
		return nil, fmt.Errorf("serve: %w", err)
	}
	options.Title = cmp.Or(options.Title, "Agentica")
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	h := &Handler{agent: a, options: options}
	h.turns.limit = cmp.Or(options.MaxTurns, 2000)
	if len(options.Origins) > 0 && !h.authenticates() {
		return nil, fmt.Errorf("serve: %s: %w", options.Origins[0], ErrNoToken)
	}
	var err error
	if h.origins, err = parseOrigins(options.Origins); err != nil {
		return nil, fmt.Errorf("serve: %w", err)
	}
	page, err := fs.Sub(embedded, "page")
	if err != nil {
		return nil, fmt.Errorf("serve: %w", err)
	}
	h.mux.Handle("GET /{$}", http.FileServerFS(page))
	h.mux.Handle("GET /{file}", http.FileServerFS(page))
	h.route("GET /api/info", h.info)
	h.route("GET /api/conversations", h.list)
	h.route("POST /api/conversations", h.send)
	h.route("GET /api/conversations/{id}", h.watch)
	h.route("DELETE /api/conversations/{id}", h.remove)
	h.route("POST /api/conversations/{id}/messages", h.send)
	h.route("POST /api/conversations/{id}/resume", h.resume)
	h.route("POST /api/conversations/{id}/stop", h.stop)
	h.route("GET /api/conversations/{id}/artifacts/{name}", h.artifact)
	h.route("GET /api/conversations/{id}/files/{name}", h.file)
	if options.Catalogue {
		h.route("GET /api/tools", h.searchTools)
		h.route("GET /api/tools/{name}", h.describeTool)
		h.route("POST /api/tools/{name}", h.tryTool)
	}
	return h, nil
}

// route serves one endpoint of the API to the users who pass its guard.
func (h *Handler) route(pattern string, serve func(http.ResponseWriter, *http.Request) error) {
	h.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		ctx, err := h.admit(w, r)
		if err == nil {
			err = serve(w, r.WithContext(ctx))
		}
		if err != nil {
			h.refuse(w, r, err)
		}
	})
}

// policy keeps a page from running or fetching anything of a model's making, even
// if its own code had a flaw.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// ServeHTTP implements [http.Handler]. The values of a request's context reach the
// tools of the turn that it begins.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-DNS-Prefetch-Control", "off")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	if err := h.checkHost(r); err != nil {
		h.refuse(w, r, err)
		return
	}
	h.mux.ServeHTTP(w, r)
}

// Close stops the turns in progress, waits until they are saved, and refuses new
// ones. Call it before [http.Server.Shutdown], which would wait for their streams.
func (h *Handler) Close() { h.turns.close() }

// ErrNoToken reports an address at which anybody on the network could use the agent.
var ErrNoToken = httpserve.ErrNoToken

// Listen opens an address such as ":8080", on loopback unless it names a host. Any
// other host needs [Options.Token] or [Options.Authenticate].
func (h *Handler) Listen(address string) (net.Listener, error) {
	return httpserve.Listen(address, h.authenticates())
}

// Serve serves HTTP until ctx ends, and then closes the handler.
func (h *Handler) Serve(ctx context.Context, l net.Listener) error {
	defer h.Close()
	return httpserve.Serve(ctx, l, h, h.Close)
}
