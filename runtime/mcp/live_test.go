//go:build live

package mcp_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/agentica-go/agentica/runtime/mcp"
	"github.com/agentica-go/agentica/runtime/tool"
)

func needNode(t *testing.T) {
	if os.Getenv("AGENTICA_NODE_MODULES") == "" {
		t.Skip("run make live ONLY=mcp")
	}
}

func run(t *testing.T, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%.5000s", cmd, err, out)
	}
	return string(out)
}

func TestLiveMCPEverything(t *testing.T) {
	needNode(t)
	for name, e := range map[string]mcp.Endpoint{
		"stdio": {Command: "mcp-server-everything"},
		"http":  {URL: os.Getenv("AGENTICA_EVERYTHING_URL")},
	} {
		t.Run(name, func(t *testing.T) {
			var reports atomic.Int64
			client, d := connect(t, e, mcp.ClientOptions{OnProgress: func(context.Context, mcp.Progress) { reports.Add(1) }})
			for _, listed := range client.Tools() {
				_, err := listed.Input.Tree()
				must(t, err)
			}
			// The server adds this one after the handshake, and says so.
			eventually(t, "the list changed", func() bool { return d.Registry.Lookup("simulate-research-query") != nil })
			for _, c := range [][]string{
				{"echo", `{"message":"héllo"}`, "Echo: héllo"},
				{"get-sum", `{"a":"2","b":3}`, "is 5"},
				{"get-sum", `{"a":2}`, "not valid"},
				{"get-structured-content", `{"location":"Chicago"}`, `{"temperature":`},
				{"get-resource-links", `{"count":2}`, "](demo://"},
				{"get-resource-reference", `{"resourceId":-1}`, "failed: "},
				{"toggle-simulated-logging", `{}`, "needs approval"},
				{"trigger-long-running-operation", `{"duration":1,"steps":4}`, "completed"},
			} {
				contains(t, dispatch(t, d, c[0], c[1]).Text(), c[2])
			}
			if reports.Load() < 3 {
				t.Errorf("%d progress reports", reports.Load())
			}
			contains(t, http.DetectContentType(dispatch(t, d, "get-tiny-image", `{}`).Media[0].Data), "image/png")

			d.Limits.Time = 200 * time.Millisecond
			contains(t, dispatch(t, d, "trigger-long-running-operation", `{"duration":60,"steps":1}`).Text(), "ran out of time")
			d.Limits.Time = 0
			contains(t, dispatch(t, d, "echo", `{"message":"still here"}`).Text(), "still here")
		})
	}
}

func TestLiveMCPFilesystem(t *testing.T) {
	needNode(t)
	dir, outside := t.TempDir(), t.TempDir()
	_, d := connect(t, mcp.Endpoint{Command: "mcp-server-filesystem", Args: []string{dir}}, mcp.ClientOptions{})
	path := filepath.Join(dir, "a.png")
	args := asJSON(map[string]string{"path": path, "content": "some text"})
	contains(t, dispatch(t, d, "write_file", args).Text(), "needs approval")
	if _, err := os.Stat(path); err == nil {
		t.Fatal("the file was written without approval")
	}
	d.Approver = func(context.Context, *tool.Call) (tool.Decision, error) { return tool.Decision{Allow: true}, nil }
	contains(t, dispatch(t, d, "write_file", args).Text(), "Successfully")
	d.Approver = nil
	contains(t, dispatch(t, d, "read_text_file", asJSON(map[string]string{"path": path})).Text(), "some text")
	media := dispatch(t, d, "read_media_file", asJSON(map[string]string{"path": path}))
	contains(t, media.Text()+string(media.Media[0].Data), "[attached]", "some text")
	contains(t, dispatch(t, d, "list_directory", asJSON(map[string]string{"path": outside})).Text(), "failed: Access denied")
}

func TestLiveMCPTypeScriptClients(t *testing.T) {
	needNode(t)
	for _, library := range []string{"sdk", "client"} {
		for _, transport := range []string{"stdio", "http"} {
			t.Run(library+","+transport, func(t *testing.T) {
				deleted := make(chan string, 10)
				api := host(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					if r.Method == http.MethodDelete {
						deleted <- r.URL.Path
						w.WriteHeader(http.StatusNoContent)
						return
					}
					fmt.Fprint(w, map[string]string{"/pets/1": `{"name":"Rex"}`, "/pets/2": `{"name":null}`}[r.URL.Path])
				}))
				target := []string{"agentica", "mcp", "--openapi", "testdata/pets.yaml", "--api-url", api}
				want := "/pets/1/pets/4" // the second from a script
				if transport == "http" {
					target, want = []string{serveHTTP(t, target)}, "/pets/1"
				}
				run(t, "node", append([]string{"testdata/client.mjs", library}, target...)...)
				got := ""
				for len(deleted) > 0 {
					got += <-deleted
				}
				if got != want {
					t.Errorf("it deleted %s, and the user agreed to %s", got, want)
				}
			})
		}
	}
}

// serveHTTP starts the command, and returns the URL that it prints.
func serveHTTP(t *testing.T, command []string) string {
	cmd := exec.Command(command[0], append(command[1:], "--http", ":0")...)
	stderr, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { must(t, errors.Join(cmd.Process.Signal(os.Interrupt), cmd.Wait())) })
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	return strings.TrimSpace(line[strings.LastIndexByte(line, ' ')+1:])
}

// The suite's other scenarios are about prompts, resources, logging, sampling,
// completion and free-form elicitation, which a server of tools does not offer.
func TestLiveMCPConformanceOfServer(t *testing.T) {
	needNode(t)
	info := func(name string) tool.Info { return tool.Info{Name: name, Description: "For the conformance suite."} }
	running := func(name, input string, run func(context.Context) error) *tool.Tool {
		return tool.Raw(info(name), schema(input), nil, func(ctx context.Context, _ json.RawMessage) (any, error) { return "done", run(ctx) })
	}
	image, text := tool.Media{Type: "image/png", Data: []byte("png")}, tool.Media{Type: "text/plain", Data: []byte("text")}
	url := host(t, mcp.NewServer(dispatcher(t,
		constant(info("test_simple_text"), "text"),
		constant(info("test_image_content"), tool.Output{Media: []tool.Media{image}}),
		constant(info("test_audio_content"), tool.Output{Media: []tool.Media{{Type: "audio/wav", Data: []byte("wav")}}}),
		constant(info("test_embedded_resource"), tool.Output{Media: []tool.Media{text}}),
		constant(info("test_multiple_content_types"), tool.Output{Value: "text", Media: []tool.Media{image, text}}),
		running("test_error_handling", `{}`, func(context.Context) error { return errors.New("on purpose") }),
		running("test_tool_with_progress", `{}`, func(ctx context.Context) error {
			for _, done := range []float64{0, 50, 100} {
				mcp.ReportProgress(ctx, mcp.Progress{Done: done, Total: 100})
				time.Sleep(50 * time.Millisecond)
			}
			return nil
		}),
		running("json_schema_2020_12_tool", `{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object",
			"$defs":{"address":{"type":"object","properties":{"street":{"type":"string"},"city":{"type":"string"}}}},
			"properties":{"name":{"type":"string"},"address":{"$ref":"#/$defs/address"}},"additionalProperties":false}`, nil),
	), mcp.ServerOptions{}))
	for scenario := range strings.FieldsSeq(`server-initialize ping tools-list tools-call-simple-text tools-call-image tools-call-audio
		tools-call-embedded-resource tools-call-mixed-content tools-call-error tools-call-with-progress json-schema-2020-12
		server-sse-multiple-streams dns-rebinding-protection`) {
		t.Run(scenario, func(t *testing.T) { conforms(t, "server", "--url", url, "--scenario", scenario) })
	}
}

func conforms(t *testing.T, args ...string) {
	t.Chdir(t.TempDir())
	if out := run(t, "conformance", args...); !regexp.MustCompile(`Passed: [1-9]\d*/\d+, 0 failed`).MatchString(out) {
		t.Error(out)
	}
}

func TestLiveMCPConformanceOfClient(t *testing.T) {
	needNode(t)
	for _, scenario := range []string{"initialize", "tools_call", "sse-retry"} {
		t.Run(scenario, func(t *testing.T) {
			conforms(t, "client", "--command", command("").Command+" -test.run=TestAsConformanceClient", "--scenario", scenario)
		})
	}
}

// The suite runs this with its server's URL as an argument.
func TestAsConformanceClient(t *testing.T) {
	if flag.NArg() != 1 {
		t.Skip("only the conformance suite runs this")
	}
	t.Cleanup(http.DefaultClient.CloseIdleConnections)
	client, _ := connect(t, mcp.Endpoint{URL: flag.Arg(0)}, mcp.ClientOptions{})
	for _, d := range client.Definitions() {
		_, err := client.Call(t.Context(), d, map[string]int{"a": 2, "b": 3})
		must(t, err)
	}
}
