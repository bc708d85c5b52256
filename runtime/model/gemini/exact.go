package gemini

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
	"google.golang.org/genai"

	"github.com/agentica-go/agentica/runtime/model/internal/provider"
)

// argsKey is the one member of a call's args once they have been quoted.
const argsKey = "json"

// exactClient returns a client like the given one, on which a call's arguments
// arrive as text. The SDK decodes them into float64, which would turn order
// 9007199254740993 into its neighbour, and it offers no way to the raw reply.
func exactClient(client *genai.Client) *genai.Client {
	if client == nil {
		return nil
	}
	config := client.ClientConfig()
	if config.HTTPClient == nil {
		return nil
	}
	quoting := *config.HTTPClient
	quoting.Transport = quotingTransport{cmp.Or(quoting.Transport, http.DefaultTransport)}
	config.HTTPClient = &quoting
	if config.Backend == genai.BackendGeminiAPI {
		// NewClient took these from the environment, and refuses to be given them.
		config.Project, config.Location = "", ""
	}
	// With an HTTP client at hand this does no I/O. Its error would quote the API key.
	exact, _ := genai.NewClient(context.Background(), &config)
	return exact
}

type quotingTransport struct{ next http.RoundTripper }

func (t quotingTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.next.RoundTrip(req)
	if err == nil && resp.StatusCode < http.StatusMultipleChoices {
		lines := bufio.NewScanner(resp.Body)
		lines.Buffer(nil, provider.MaxReplyBytes)
		resp.Body = &quotingBody{Closer: resp.Body, lines: lines}
	}
	return resp, err
}

// A quotingBody rewrites a stream of events, each of which is one line.
type quotingBody struct {
	io.Closer
	lines   *bufio.Scanner
	pending bytes.Buffer
}

func (b *quotingBody) Read(p []byte) (int, error) {
	for b.pending.Len() == 0 {
		if !b.lines.Scan() {
			// The SDK would print a read error with log.Printf. The missing finish
			// reason tells just as well that the reply broke off.
			return 0, io.EOF
		}
		b.pending.Write(quoteArgs(b.lines.Bytes()))
		b.pending.WriteByte('\n')
	}
	return b.pending.Read(p)
}

func quoteArgs(line []byte) []byte {
	const prefix = "data:"
	event, ok := bytes.CutPrefix(line, []byte(prefix))
	if !ok || !bytes.Contains(event, []byte(`"functionCall"`)) {
		return line
	}
	for i, part := range gjson.GetBytes(event, "candidates.0.content.parts").Array() {
		if args := part.Get("functionCall.args"); args.Type != gjson.Null {
			path := fmt.Sprintf("candidates.0.content.parts.%d.functionCall.args", i)
			event, _ = sjson.SetBytes(event, path, map[string]string{argsKey: args.Raw}) // the path was just read
		}
	}
	return append([]byte(prefix), event...)
}
