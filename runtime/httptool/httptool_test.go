package httptool_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/httptool"
	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

const secret = "s3cret/+key"

var schemes = []ir.Scheme{
	{Name: "basic", In: ir.InHeader, Key: "Authorization", Prefix: "Basic"},
	{Name: "header", In: ir.InHeader, Key: "X-Key"},
	{Name: "bearer", In: ir.InHeader, Key: "Authorization", Prefix: "Bearer"},
	{Name: "query", In: ir.InQuery, Key: "key"},
	{Name: "cookie", In: ir.InCookie, Key: "session"},
	{Name: "other", In: ir.InHeader, Key: "X-Other", Secondary: true},
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// api has one operation, named op.
func api(server ir.Server, h ir.HTTP) *ir.Package {
	h.Path = "/a"
	return &ir.Package{
		API:   &ir.API{Server: server, Schemes: schemes},
		Tools: []*ir.Tool{{Name: "op", Args: &ir.Schema{Types: ir.ObjectType}, HTTP: &h, Idempotent: h.Method != http.MethodPost}},
	}
}

func get(security ...[]string) ir.HTTP { return ir.HTTP{Method: http.MethodGet, Security: security} }

func dispatch(ctx context.Context, t *testing.T, p *ir.Package, config httptool.Config) tool.Result {
	t.Helper()
	set, err := httptool.Tools(p, config)
	if err != nil {
		t.Fatal(err)
	}
	registry, _ := tool.NewRegistry(set)
	return (&tool.Dispatcher{Registry: registry}).Dispatch(ctx, tool.Request{Name: "op", Arguments: "{}"})
}

func call(t *testing.T, url string, h ir.HTTP, config httptool.Config) tool.Result {
	t.Helper()
	return dispatch(t.Context(), t, api(ir.Server{URL: url}, h), config)
}

func want(t *testing.T, got any, part string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), part) {
		t.Errorf("want %q in: %v", part, got)
	}
}

// credentials lists what a request carries that could be one.
func credentials(r *http.Request) string {
	found := []string{r.URL.RawQuery}
	for _, name := range []string{"Authorization", "X-Key", "X-Other", "Cookie", "Referer"} {
		if value := r.Header.Get(name); value != "" {
			found = append(found, name+": "+value)
		}
	}
	return strings.TrimSpace(strings.Join(found, " "))
}

func TestCredentials(t *testing.T) {
	var got string
	url := serve(t, func(_ http.ResponseWriter, r *http.Request) { got = credentials(r) })
	tokens := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"access_token": "granted"}`)
	})
	oauth := httptool.OAuth2((&clientcredentials.Config{TokenURL: tokens}).TokenSource(t.Context()))
	token, choice := httptool.Token("t"), get([]string{"basic"}, []string{"header"}, []string{"bearer"})
	named := map[string]httptool.Credential{"query": httptool.Token("a&b")}
	for _, c := range []struct {
		h      ir.HTTP
		config httptool.Config
		want   string
	}{
		{choice, httptool.Config{}, ""},
		{get(), httptool.Config{Auth: token, Schemes: named}, ""},
		{choice, httptool.Config{Auth: token}, "X-Key: t"},
		{choice, httptool.Config{Auth: httptool.Basic("u", "p")}, "Authorization: Basic dTpw"},
		{choice, httptool.Config{Auth: oauth}, "Authorization: Bearer granted"},
		{get([]string{"basic"}), httptool.Config{Auth: token}, "Authorization: Basic dDo="},
		{get([]string{"cookie"}), httptool.Config{Auth: token}, "Cookie: session=t"},
		{get([]string{"bearer"}, []string{"query"}), httptool.Config{Auth: token, Schemes: named}, "key=a%26b"},
		{get([]string{"bearer", "query"}), httptool.Config{Auth: token, Schemes: named}, "key=a%26b Authorization: Bearer t"},
		{ir.HTTP{Method: "GET", Credentials: []ir.Credential{{Scheme: "other", Required: true}, {Scheme: "header"}}}, httptool.Config{Auth: token}, "X-Key: t"},
	} {
		if result := call(t, url, c.h, c.config); result.Failure != nil || got != c.want {
			t.Errorf("%v: sent %q, want %q; %v", c.h.Security, got, c.want, result.Failure)
		}
	}

	p, config := api(ir.Server{URL: url}, get([]string{"bearer"})), httptool.Config{Auth: httptool.FromContext("token")}
	for _, user := range []string{"ann", "bob"} {
		dispatch(tool.WithHost(t.Context(), "token", user), t, p, config)
		want(t, got, "Bearer "+user)
	}
	got = "unsent"
	if result := dispatch(t.Context(), t, p, config); got != "unsent" || !errors.Is(result.Failure, tool.ErrNoHostValue) {
		t.Errorf("without a credential: %q, %v", got, result.Failure)
	}
}

func TestSecretsAreNotShown(t *testing.T) {
	echo := func(status int) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Link", "<"+r.URL.String()+`>; rel="next"`)
			w.Header().Set("Set-Cookie", "next="+secret)
			w.WriteHeader(status)
			fmt.Fprint(w, credentials(r))
		}
	}
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	for _, handler := range []http.HandlerFunc{echo(200), echo(401), hangUp} {
		for _, scheme := range schemes {
			result := call(t, serve(t, handler), get([]string{scheme.Name}), httptool.Config{Auth: httptool.Token(secret), Retries: -1})
			shown := result.Text()
			if result.Failure != nil {
				for err := result.Failure.Err; err != nil; err = errors.Unwrap(err) {
					shown += err.Error()
				}
			}
			if strings.Contains(shown, "s3cret") || strings.Contains(shown, "czNjcmV0") || strings.Contains(result.Text(), "127.0.0.1") {
				t.Errorf("%s: %s", scheme.Name, shown)
			}
		}
	}
}

type signer struct{}

func (signer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("X-Key", secret)
	return http.DefaultTransport.RoundTrip(r)
}

func TestRedirects(t *testing.T) {
	var got string
	landing := func(_ http.ResponseWriter, r *http.Request) { got = "landed " + credentials(r) }
	other := serve(t, landing)
	token := httptool.Config{Auth: httptool.Token(secret), Header: http.Header{"X-Other": {"o"}}}
	oauth := httptool.Config{HTTPClient: oauth2.NewClient(t.Context(), oauth2.StaticTokenSource(&oauth2.Token{AccessToken: secret}))}
	post := ir.HTTP{Method: http.MethodPost}
	for _, c := range []struct {
		name, to string
		status   int
		h        ir.HTTP
		config   httptool.Config
		want     string
	}{
		{"same origin", "/b", 302, get([]string{"header"}), token, "landed X-Key: " + secret},
		{"key in a header", other, 302, get([]string{"header"}), token, "landed $"},
		{"key in the query", other, 307, get([]string{"query"}), token, "landed $"},
		{"key in the location", other + "?key=s3cret%2F%2Bkey", 302, get([]string{"query"}), token, "stayed"},
		{"OAuth2 client", other, 302, get(), oauth, "landed $"},
		{"unknown transport", other, 302, get(), httptool.Config{HTTPClient: &http.Client{Transport: signer{}}}, "stayed"},
		{"write to another origin", other, 307, post, token, "stayed"},
		{"write that would become a read", "/b", 301, post, token, "stayed"},
		{"see other", "/b", 303, post, token, "landed"},
	} {
		got = "stayed"
		url := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/b" {
				landing(w, r)
			} else {
				http.Redirect(w, r, c.to, c.status)
			}
		})
		result := call(t, url, c.h, c.config)
		if !strings.HasPrefix(got+"$", c.want) || c.want == "stayed" && !strings.Contains(strings.ToLower(result.Text()), "location") {
			t.Errorf("%s: %s; %s", c.name, got, result.Text())
		}
	}
}

func TestRetries(t *testing.T) {
	for _, c := range []struct {
		method, after string
		status, tries int
		least         time.Duration
	}{
		{"GET", "0", 503, 3, 0},
		{"PUT", "1", 429, 2, time.Second},
		{"POST", "0", 503, 1, 0},
		{"GET", "0", 400, 1, 0},
		{"GET", "3600", 429, 1, 0},
		{"GET", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat), 503, 1, 0},
	} {
		var tries atomic.Int32
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			tries.Add(1)
			w.Header().Set("Retry-After", c.after)
			w.WriteHeader(c.status)
		})
		config, start := httptool.Config{}, time.Now()
		if c.least > 0 {
			config.Retries = 1
		}
		result := call(t, url, ir.HTTP{Method: c.method}, config)
		if int(tries.Load()) != c.tries || time.Since(start) < c.least {
			t.Errorf("%+v: %d tries in %v", c, tries.Load(), time.Since(start))
		}
		want(t, result.Text(), fmt.Sprintf("status %d %s (Retry-After: %s)", c.status, http.StatusText(c.status), c.after))
	}
}

func TestResults(t *testing.T) {
	for _, c := range []struct {
		status       int
		header, body string
		want         string
	}{
		{204, "Server: x", "", `{"status":204}`},
		{200, "Content-Type: application/vnd.a+json", `{"n": 9007199254740993}`, `{"status":200,"body":{"n":9007199254740993}}`},
		{200, "Content-Type: text/plain", "42", `"body":"42"`},
		{200, `Link: </a?p=2,3>; rel="next", </a?p=9>; title="x, y"; rel=last`, "", `"links":{"last":"/a?p=9","next":"/a?p=2,3"}`},
		{200, "X-Next-Page: 2", "", `"headers":{"x-next-page":"2"}`},
		{200, "Content-Type: application/zip", "\xff\x00", `"body":"/wA="`},
		{200, "Content-Type: image/png", "\xff\x00", "[image/png, 2 bytes, attached]"},
		{200, "Server: x", strings.Repeat("x", 10_001), "passes 10000 bytes; ask for less"},
		{422, "Server: x", strings.Repeat("x", 5000), "x… [904 more bytes]"},
	} {
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			name, value, _ := strings.Cut(c.header, ": ")
			w.Header().Set(name, value)
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		})
		want(t, call(t, url, get(), httptool.Config{MaxResponseBytes: 10_000}).Text(), c.want)
	}
}

func TestTimeout(t *testing.T) {
	url := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	want(t, call(t, url, get(), httptool.Config{Timeout: 20 * time.Millisecond}).Text(), "did not answer in time")
}

func TestServers(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.String()) })
	versioned := ir.Server{URL: url + "/{v}/", Variables: []ir.ServerVariable{{Name: "v", Default: "v1", Enum: []string{"v1", "v2"}}}}
	for _, c := range []struct {
		server ir.Server
		own    *ir.Server
		config httptool.Config
		want   string
	}{
		{server: versioned, want: `"/v1/a"`},
		{server: versioned, config: httptool.Config{Variables: map[string]string{"v": "v2"}}, want: `"/v2/a"`},
		{server: versioned, own: &ir.Server{URL: "/uploads"}, want: `"/uploads/a"`},
		{server: versioned, own: &ir.Server{URL: url + "/uploads"}, config: httptool.Config{BaseURL: url + "/mine?x=1"}, want: `"/mine/a?x=1"`},
		{server: ir.Server{URL: "/v3"}, config: httptool.Config{BaseURL: url}, want: `"/v3/a"`},
		{server: ir.Server{URL: "/v3"}, want: "names no host"},
		{server: ir.Server{URL: url + "/{tenant}"}, want: "needs a value for {tenant}"},
		{server: versioned, config: httptool.Config{Variables: map[string]string{"v": "v9"}}, want: "one of v1, v2"},
		{server: versioned, config: httptool.Config{Variables: map[string]string{"w": "1"}}, want: `no variable "w"`},
		{server: versioned, config: httptool.Config{BaseURL: "localhost:80"}, want: "must start with http"},
		{server: versioned, config: httptool.Config{Schemes: map[string]httptool.Credential{"baerer": nil}}, want: `no security scheme "baerer"`},
	} {
		p := api(c.server, ir.HTTP{Method: "GET", Server: c.own})
		if _, err := httptool.Tools(p, c.config); err != nil {
			want(t, err, c.want)
		} else {
			want(t, dispatch(t.Context(), t, p, c.config).Text(), c.want)
		}
	}
}

func TestCall(t *testing.T) {
	p := api(ir.Server{URL: serve(t, http.NotFound)}, get())
	client, err := httptool.NewClient(p.API, httptool.Config{})
	if err != nil {
		t.Fatal(err)
	}
	op := httptool.Operations(p)[0]
	_, err = client.Call(t.Context(), op, nil)
	if status, ok := errors.AsType[*httptool.StatusError](err); !ok || status.Status != http.StatusNotFound {
		t.Errorf("got %v, want a status", err)
	}
	_, err = client.Call(t.Context(), op, 5)
	if _, ok := errors.AsType[*validate.Feedback](err); !ok {
		t.Errorf("got %v, want feedback", err)
	}
}
