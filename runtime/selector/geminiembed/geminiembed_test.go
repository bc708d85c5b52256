package geminiembed_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"google.golang.org/genai"

	"github.com/agentica-go/agentica/runtime/selector"
	"github.com/agentica-go/agentica/runtime/selector/geminiembed"
)

// serve returns a client whose server gives one scripted reply, and the latest request's body.
func serve(t *testing.T, status int, reply string) (*genai.Client, *[]byte) {
	var body []byte
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if want := "/models/gemini-embedding-001:batchEmbedContents"; !strings.HasSuffix(r.URL.Path, want) {
			t.Errorf("request to %s, want %s", r.URL.Path, want)
		}
		body, _ = io.ReadAll(r.Body)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, reply)
	}))
	t.Cleanup(server.Close)
	client, err := genai.NewClient(t.Context(), &genai.ClientConfig{
		APIKey: "secret-key", Backend: genai.BackendGeminiAPI, HTTPOptions: genai.HTTPOptions{BaseURL: server.URL},
	})
	if err != nil {
		t.Fatal(err)
	}
	return client, &body
}

func TestEmbed(t *testing.T) {
	client, body := serve(t, http.StatusOK, `{"embeddings":[{"values":[1,2]},{"values":[3,4]}]}`)
	e := geminiembed.New(client, "gemini-embedding-001", geminiembed.WithDimensions(2))
	for purpose, task := range map[selector.Purpose]string{selector.ForQuery: "RETRIEVAL_QUERY", selector.ForTools: "RETRIEVAL_DOCUMENT"} {
		vectors, err := e.Embed(t.Context(), purpose, []string{"a", "b"})
		if want := [][]float32{{1, 2}, {3, 4}}; err != nil || !reflect.DeepEqual(vectors, want) {
			t.Errorf("got %v, %v; want %v", vectors, err, want)
		}
		got := gjson.GetBytes(*body, "requests.#.[content.parts.0.text,taskType,outputDimensionality]").Raw
		if want := `[["a","` + task + `",2],["b","` + task + `",2]]`; got != want {
			t.Errorf("sent %s, want %s", got, want)
		}
	}
	if e.ID() == geminiembed.New(client, "gemini-embedding-001").ID() {
		t.Error("the ID ignores the dimensions")
	}
}

func TestRefusalKeepsTheKeyOut(t *testing.T) {
	client, _ := serve(t, http.StatusForbidden,
		`{"error":{"code":403,"status":"PERMISSION_DENIED","message":"Consumer 'api_key:secret-key' has been suspended."}}`)
	_, err := geminiembed.New(client, "gemini-embedding-001").Embed(t.Context(), selector.ForQuery, []string{"a"})
	if err == nil || !strings.Contains(err.Error(), "403 PERMISSION_DENIED") || strings.Contains(err.Error(), "secret-key") {
		t.Errorf("got %v, want the status and no key", err)
	}
}
