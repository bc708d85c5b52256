package mcp

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// inherited lists the variables that programs need to run at all.
const inherited = "PATH HOME USER LOGNAME SHELL TERM TMPDIR TZ LANG LC_ALL XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME " +
	"HTTP_PROXY HTTPS_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS " +
	"APPDATA LOCALAPPDATA HOMEDRIVE HOMEPATH USERNAME USERPROFILE PROGRAMFILES SYSTEMDRIVE SYSTEMROOT COMSPEC PATHEXT TEMP TMP"

// exitTime is how long a command has to exit once its input is closed, and again after SIGTERM.
const exitTime = 2 * time.Second

func (e Endpoint) transport(client *http.Client, stderr io.Writer) (sdk.Transport, error) {
	if e.Command != "" {
		cmd := exec.Command(e.Command, e.Args...)
		cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = e.Dir, e.environment(), stderr, exitTime/2
		return tappedTransport{&sdk.CommandTransport{Command: cmd, TerminateDuration: exitTime}}, nil
	}
	u, err := url.Parse(e.URL)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("its url must be an http or https address") // the text may hold a key
	}
	client = new(*cmp.Or(client, http.DefaultClient))
	client.Transport = headerTransport{cmp.Or(client.Transport, http.DefaultTransport), u, e.Headers}
	if e.Type == "sse" {
		return tappedTransport{&sdk.SSEClientTransport{Endpoint: e.URL, HTTPClient: client}}, nil
	}
	client.Transport = tappedHTTP{client.Transport}
	return &sdk.StreamableClientTransport{Endpoint: e.URL, HTTPClient: client, MaxEventSize: maxMessageBytes}, nil
}

func (e Endpoint) environment() []string {
	names, env := strings.Fields(inherited), []string{}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); slices.Contains(names, strings.ToUpper(name)) {
			env = append(env, entry)
		}
	}
	for name, value := range e.Env {
		env = append(env, name+"="+value)
	}
	return env
}

// redact takes what may be the endpoint's credentials out of an error's text.
func (e Endpoint) redact(text string) string {
	const shortest = 8
	var secrets []string
	for _, value := range e.Headers {
		secrets = append(secrets, value[strings.LastIndexByte(value, ' ')+1:])
	}
	for name, value := range e.Env {
		if slices.ContainsFunc([]string{"KEY", "TOKEN", "SECRET", "PASS", "AUTH", "URL", "URI", "DSN"},
			func(word string) bool { return strings.Contains(strings.ToUpper(name), word) }) {
			secrets = append(secrets, value)
		}
	}
	if u, err := url.Parse(e.URL); err == nil {
		secrets = append(secrets, u.RawQuery)
		for _, values := range u.Query() {
			secrets = append(secrets, values...)
		}
	}
	for _, secret := range secrets {
		if len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, "[hidden]")
		}
	}
	return text
}

// headerTransport adds headers to the requests for one origin, so that a redirect cannot take them elsewhere.
type headerTransport struct {
	next    http.RoundTripper
	origin  *url.URL
	headers map[string]string
}

func (t headerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme == t.origin.Scheme && r.URL.Host == t.origin.Host {
		r = r.Clone(r.Context())
		for name, value := range t.headers {
			r.Header.Set(name, value)
		}
	}
	return t.next.RoundTrip(r)
}

// A tail keeps the end of what a command wrote to stderr, which says why it did not start.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const kept = 2 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-kept):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(string(t.text), ""))
}
