package serve_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/serve"
	"github.com/agentica-go/agentica/runtime/store"
)

func TestUsersSeeOnlyTheirOwnConversations(t *testing.T) {
	m, release := halting("One, ", "two.")
	s := newSite(t, m, serve.Options{Authenticate: byHeader})
	s.expect("GET conversations", "", 401, "not signed in")
	s.with("User", "mallory").expect("GET conversations", "", 401, "not signed in")

	f := s.with("User", "ann").stream("POST conversations", hi)
	f.until("text")
	pry := func() {
		bob := s.with("User", "bob")
		bob.expect("GET conversations", "", 200, "[]")
		bob.expect("POST "+f.path()+"/messages", hi, 404, "")
		for _, request := range []string{"GET @", "DELETE @", "POST @/stop", "POST @/resume"} {
			bob.expect(strings.Replace(request, "@", f.path(), 1), "", 404, "")
		}
	}
	pry()
	close(release)
	f.tells("input Hi|text One, two.|end done")
	pry()
}

func TestOriginAndHost(t *testing.T) {
	s := newSite(t, modeltest.New(), serve.Options{})
	s.with("Origin", s.server.URL).with("Sec-Fetch-Site", "same-origin").expect("GET info", "", 200, "")
	s.with("Host", "localhost:8080").expect("GET info", "", 200, "")
	for _, header := range [][2]string{
		{"Origin", "https://other.example"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"},
		{"Sec-Fetch-Site", "same-site"}, {"Host", "localhost.other.example"}, {"X-Forwarded-For", "192.0.2.1"},
	} {
		s.with(header[0], header[1]).expect("POST conversations", hi, 403, "")
		s.with(header[0], header[1]).expect("GET conversations", "", 403, "")
	}

	// This request is not sent anywhere. It only claims to come from another machine.
	w := httptest.NewRecorder()
	s.handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "http://localhost/api/info", nil))
	if w.Code != http.StatusForbidden {
		t.Errorf("another machine got %d", w.Code)
	}
}

func TestTokenBehindAProxy(t *testing.T) {
	s := newSite(t, modeltest.New(), serve.Options{Token: "secret", Origins: []string{"https://Chat.example:443/"}})
	s.expect("GET info", "", 401, "Bearer")
	s.with("Authorization", "Bearer secre").expect("GET info", "", 401, "Bearer")
	s = s.with("Authorization", "bearer secret").with("Origin", "https://chat.example").with("X-Forwarded-For", "192.0.2.1")
	s.expect("GET info", "", 200, "")
	s.with("Host", "chat.example").expect("GET info", "", 200, "")
	s.with("Host", "other.example").expect("GET info", "", 403, "Host")
}

func TestOtherAddressesNeedAToken(t *testing.T) {
	h := newSite(t, modeltest.New(), serve.Options{}).handler
	if _, err := h.Listen("0.0.0.0:0"); !errors.Is(err, serve.ErrNoToken) {
		t.Errorf("every address: %v", err)
	}
	l, err := h.Listen(":0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	if !strings.HasPrefix(l.Addr().String(), "127.0.0.1:") {
		t.Errorf("listens at %s", l.Addr())
	}

	a, err := agent.New(modeltest.New(), agent.WithStore(&store.Memory{}))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := serve.New(a, serve.Options{Origins: []string{"https://chat.example"}}); !errors.Is(err, serve.ErrNoToken) {
		t.Errorf("a proxy without a token: %v", err)
	}
	if _, err := serve.New(a, serve.Options{Token: "secret", Origins: []string{"chat.example"}}); err == nil {
		t.Error("a host passed for an origin")
	}
}

func TestThePageIsServedUnderItsPolicy(t *testing.T) {
	h := newSite(t, modeltest.New(), serve.Options{Token: "secret"}).handler
	for path, kind := range map[string]string{"/": "text/html", "/app.js": "javascript", "/frame.css": "text/css"} {
		w := httptest.NewRecorder()
		h.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
		if got := w.Header(); w.Code != 200 || !strings.Contains(got.Get("Content-Type"), kind) || !strings.Contains(got.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s: %d %v", path, w.Code, got)
		}
	}
}
