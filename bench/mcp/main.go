// Mcp counts the calls a second that a server answers on the medium payload:
// ours, the SDK's typed AddTool, and a handler that does nothing, which shows
// what the transport costs. The client sends prepared bytes, so it costs little.
package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentica-go/agentica/bench/decode/orders"
	"github.com/agentica-go/agentica/bench/internal/report"
	"github.com/agentica-go/agentica/runtime/mcp"
	"github.com/agentica-go/agentica/runtime/tool"
)

const (
	rounds    = 15
	roundTime = 100 * time.Millisecond

	initialize  = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`
	initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
)

type receipt struct {
	Items int `json:"items"`
}

// A contender is a server with its way of serving HTTP.
type contender struct {
	server *sdk.Server
	web    http.Handler
}

func ours() contender {
	place := tool.New(tool.Info{Name: "place"}, orders.OrderType, func(_ context.Context, o *orders.Order) (any, error) {
		return receipt{len(o.Items)}, nil
	})
	server := mcp.NewServer(&tool.Dispatcher{Registry: must(tool.NewRegistry(tool.Set{place}))}, mcp.ServerOptions{})
	return contender{server.SDK(), server}
}

func plain(add func(*sdk.Server)) contender {
	server := sdk.NewServer(&sdk.Implementation{Name: "peer"}, nil)
	add(server)
	return contender{server, sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil)}
}

func typed(server *sdk.Server) {
	var schema jsonschema.Schema
	check(json.Unmarshal(must(os.ReadFile("decode/payloads/medium.schema.json")), &schema))
	sdk.AddTool(server, &sdk.Tool{Name: "place", InputSchema: &schema},
		func(_ context.Context, _ *sdk.CallToolRequest, o orders.Order) (*sdk.CallToolResult, any, error) {
			return nil, receipt{len(o.Items)}, nil
		})
}

func idle(answer string) func(*sdk.Server) {
	return func(server *sdk.Server) {
		server.AddTool(&sdk.Tool{Name: "place", InputSchema: json.RawMessage(`{"type":"object"}`)},
			func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: answer}}, StructuredContent: json.RawMessage(answer)}, nil
			})
	}
}

// A send delivers a message, and returns the response if it wants one.
type send func(message []byte, wait bool) []byte

func overPipes(c contender) send {
	requests, toServer, err := os.Pipe()
	check(err)
	responses, toClient, err := os.Pipe()
	check(err)
	must(c.server.Connect(context.Background(), &sdk.IOTransport{Reader: requests, Writer: toClient}, nil))
	lines := bufio.NewReader(responses)
	return func(message []byte, wait bool) []byte {
		if must(toServer.Write(append(message, '\n'))); !wait {
			return nil
		}
		return must(lines.ReadSlice('\n'))
	}
}

func overHTTP(c contender) send {
	web := httptest.NewServer(c.web)
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	return func(message []byte, _ bool) []byte {
		request := must(http.NewRequest(http.MethodPost, web.URL, bytes.NewReader(message)))
		request.Header = header.Clone()
		response, err := web.Client().Do(request)
		check(err)
		defer response.Body.Close()
		if id := response.Header.Get("Mcp-Session-Id"); id != "" {
			header.Set("Mcp-Session-Id", id)
		}
		return must(io.ReadAll(response.Body))
	}
}

// measure returns each sender's median seconds a call. They take turns, so that noise falls on all.
func measure(payload []byte, answer string, senders ...send) []float64 {
	samples, id := make([][]float64, len(senders)), 0
	for _, send := range senders {
		send([]byte(initialize), true)
		send([]byte(initialized), false)
	}
	for range rounds {
		for i, send := range senders {
			start, calls := time.Now(), 0.0
			for ; time.Since(start) < roundTime; calls++ {
				id++
				message := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"place","arguments":%s}}`, id, payload)
				if response := send(message, true); !bytes.Contains(response, []byte(answer)) {
					log.Fatalf("contender %d answered %s", i, response)
				}
			}
			samples[i] = append(samples[i], time.Since(start).Seconds()/calls)
		}
	}
	medians := make([]float64, len(senders))
	for i := range samples {
		medians[i] = slices.Sorted(slices.Values(samples[i]))[rounds/2]
	}
	return medians
}

func main() {
	payload := bytes.TrimSpace(must(os.ReadFile("decode/payloads/medium.json")))
	answer := string(must(json.Marshal(receipt{len(must(orders.OrderType.Decode(payload)).Items)})))
	rate := func(seconds float64) string { return fmt.Sprintf("%.0f calls/s", 1/seconds) }
	micros := func(seconds float64) string { return fmt.Sprintf("%.0f µs", seconds*1e6) }

	table := report.New("MCP server on the medium payload, beside the SDK's typed AddTool")
	for i, over := range []func(contender) send{overPipes, overHTTP} {
		name := []string{"stdio", "HTTP"}[i]
		times := measure(payload, answer, over(ours()), over(plain(typed)), over(plain(idle(answer))))
		we, peer, transport := times[0], times[1], times[2]
		row := report.Row{Name: name, Ours: rate(we), Peer: rate(peer), Value: peer / we, Unit: "x"}
		if name == "stdio" {
			table.AtLeast(row, 2)
		} else {
			table.Note(row)
		}
		table.Note(report.Row{Name: name + ": the transport's share of our call", Ours: micros(transport), Value: 100 * transport / we, Unit: "%"})
		table.Note(report.Row{Name: name + ": a handler that does nothing", Ours: rate(transport), Peer: rate(peer), Value: peer / transport, Unit: "x"})
	}
	check(table.Close())
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
