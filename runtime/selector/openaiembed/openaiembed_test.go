package openaiembed_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/agentica-go/agentica/runtime/selector"
	"github.com/agentica-go/agentica/runtime/selector/openaiembed"
)

type request struct {
	Model      string
	Input      []string
	Dimensions int
}

// serve returns a client whose server gives one scripted reply.
func serve(t *testing.T, status int, reply string) (openai.Client, *request) {
	var got request
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := json.NewDecoder(r.Body).Decode(&got); err != nil || r.URL.Path != "/v1/embeddings" {
			t.Errorf("request to %s: %v", r.URL, err)
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, reply)
	}))
	t.Cleanup(server.Close)
	return openai.NewClient(option.WithBaseURL(server.URL+"/v1"), option.WithAPIKey("sk-secret"), option.WithMaxRetries(0)), &got
}

func TestEmbed(t *testing.T) {
	for name, reply := range map[string]string{
		"out of order": `{"data":[{"index":1,"embedding":[3,4]},{"index":0,"embedding":[1,2]}]}`,
		"no indexes":   `{"data":[{"embedding":[1,2]},{"embedding":[3,4]}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			client, got := serve(t, http.StatusOK, reply)
			e := openaiembed.New(client, "e5", openaiembed.WithDimensions(2), openaiembed.WithPrefixes("query: ", "passage: "))
			for purpose, prefix := range map[selector.Purpose]string{selector.ForQuery: "query: ", selector.ForTools: "passage: "} {
				vectors, err := e.Embed(t.Context(), purpose, []string{"a", "b"})
				if want := [][]float32{{1, 2}, {3, 4}}; err != nil || !reflect.DeepEqual(vectors, want) {
					t.Errorf("got %v, %v; want %v", vectors, err, want)
				}
				if want := (request{"e5", []string{prefix + "a", prefix + "b"}, 2}); !reflect.DeepEqual(*got, want) {
					t.Errorf("sent %+v, want %+v", *got, want)
				}
			}
		})
	}
}

func TestFailures(t *testing.T) {
	for _, c := range []struct {
		status      int
		reply, want string
	}{
		{401, `{"error":{"message":"Incorrect API key provided: sk-secret"}}`, "401"},
		{200, `{"data":[{"index":0,"embedding":[1]},{"index":0,"embedding":[2]}]}`, "repeated"},
		{200, `{"data":[{"index":7,"embedding":[1]}]}`, "out of range"},
	} {
		client, _ := serve(t, c.status, c.reply)
		_, err := openaiembed.New(client, "m").Embed(t.Context(), selector.ForTools, []string{"a", "b"})
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "sk-secret") {
			t.Errorf("%s: got %v, want %q and no key", c.reply, err, c.want)
		}
	}
}

func TestIDChangesWithTheVectors(t *testing.T) {
	client := openai.NewClient()
	ids := map[string]bool{
		openaiembed.New(client, "a").ID():                                       true,
		openaiembed.New(client, "b").ID():                                       true,
		openaiembed.New(client, "a", openaiembed.WithDimensions(8)).ID():        true,
		openaiembed.New(client, "a", openaiembed.WithPrefixes("q ", "t ")).ID(): true,
	}
	if len(ids) != 4 {
		t.Errorf("four embedders have the IDs %v", ids)
	}
}
