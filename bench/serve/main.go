// Serve measures agentica serve while it streams many conversations at once.
//
// The real command runs in a process of its own, with its file store and the OpenAI
// SDK. The model is scripted: it calls a tool, and then writes 20 words a second. The
// clients ask for parsed Markdown, as the page does, and one in five reloads in mid-turn.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/agentica-go/agentica/bench/internal/report"
)

func main() {
	n := flag.Int("n", 500, "the number of conversations")
	flag.Parse()
	if err := run(*n); err != nil {
		log.Fatal(err)
	}
}

func run(n int) error {
	dir, err := os.MkdirTemp("", "serve")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	model := &script{release: make(chan struct{})}
	upstream := httptest.NewServer(model)
	defer upstream.Close()
	server, url, err := start(dir, upstream.URL)
	if err != nil {
		return err
	}
	idle := memory(server, "VmRSS")

	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	var begun, ended sync.WaitGroup
	var streaming, intact atomic.Int64
	clients := make([]client, n)
	for i := range clients {
		begun.Add(1)
		arrive := sync.OnceFunc(begun.Done)
		clients[i] = client{url: url, name: fmt.Sprint("conversation-", i), reloads: i%5 == 0, model: model}
		clients[i].onFirstWord = sync.OnceFunc(func() { streaming.Add(1); arrive() })
		ended.Go(func() {
			defer arrive()
			if err := clients[i].converse(ctx); err != nil {
				log.Printf("%s: %v", clients[i].name, err)
			} else {
				intact.Add(1)
			}
		})
	}
	begun.Wait()
	atOnce := streaming.Load()
	model.released = time.Now()
	close(model.release)
	ended.Wait()
	peak := memory(server, "VmHWM")
	if err := errors.Join(server.Process.Signal(os.Interrupt), server.Wait()); err != nil {
		return err
	}

	var delays []time.Duration
	for _, c := range clients {
		delays = append(delays, c.delays...)
	}
	if len(delays) == 0 {
		return errors.New("no text arrived")
	}
	slices.Sort(delays)
	cpu := server.ProcessState.UserTime() + server.ProcessState.SystemTime()
	table := report.New(fmt.Sprintf("serve: %d conversations, each a call and %d words", n, len(reply(""))))
	table.AtLeast(report.Row{Name: "streaming at the same moment", Value: float64(atOnce)}, float64(n))
	table.AtLeast(report.Row{Name: "whole and saved, a fifth after a reload", Value: float64(intact.Load())}, float64(n))
	table.Note(report.Row{Name: "delay of a word, median", Value: delays[len(delays)/2].Seconds() * 1000, Unit: " ms"})
	table.Note(report.Row{Name: "delay of a word, 99th percentile", Value: delays[len(delays)*99/100].Seconds() * 1000, Unit: " ms"})
	table.Note(report.Row{Name: "server's peak memory", Ours: fmt.Sprintf("%.0f MiB idle", idle), Value: peak, Unit: " MiB"})
	table.Note(report.Row{Name: "server's CPU time a conversation", Value: cpu.Seconds() * 1000 / float64(n), Unit: " ms"})
	return table.Close()
}

// start builds and runs the command, and returns the URL of its conversations.
func start(dir, upstream string) (*exec.Cmd, string, error) {
	program, api := filepath.Join(dir, "agentica"), filepath.Join(dir, "pets.json")
	if out, err := exec.Command("go", "build", "-C", "..", "-o", program, "./cmd/agentica").CombinedOutput(); err != nil {
		return nil, "", fmt.Errorf("%w: %s", err, out)
	}
	if err := os.WriteFile(api, []byte(document), 0o600); err != nil {
		return nil, "", err
	}
	cmd := exec.Command(program, "serve", "--http", ":0", "--store", filepath.Join(dir, "store"),
		"--openapi", api, "--api-url", upstream, "--model", "openai-chat:scripted", "--model-url", upstream)
	cmd.Env = []string{"OPENAI_API_KEY=none"}
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, "", err
	}
	for lines := bufio.NewScanner(stderr); lines.Scan(); log.Print(lines.Text()) {
		if url, ok := strings.CutPrefix(lines.Text(), "serving at "); ok {
			go func() { _, _ = io.Copy(os.Stderr, stderr) }()
			return cmd, url + "api/conversations", nil
		}
	}
	return nil, "", fmt.Errorf("the server did not start: %w", cmd.Wait())
}

// memory returns a figure of a Linux process in MiB, or zero.
func memory(cmd *exec.Cmd, name string) (kib float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	_, line, _ := strings.Cut(string(status), name+":")
	_, _ = fmt.Sscan(line, &kib)
	return kib / 1024
}

type client struct {
	url, name   string
	reloads     bool
	model       *script
	onFirstWord func()

	id string
	// delays has, for each word after the first, the time from when it was due to when it came.
	delays []time.Duration
}

// converse takes one turn, and checks it both as streamed and as saved.
func (c *client) converse(ctx context.Context) error {
	err := c.read(ctx, http.MethodPost, "", `{"text":"`+c.name+`"}`)
	if errors.Is(err, errReload) {
		err = c.read(ctx, http.MethodGet, "/"+c.id, "")
	}
	if err != nil {
		return err
	}
	return c.read(ctx, http.MethodGet, "/"+c.id, "")
}

var errReload = errors.New("left in mid-turn")

func (c *client) read(ctx context.Context, method, path, body string) error {
	request, err := http.NewRequestWithContext(ctx, method, c.url+path+"?markdown", strings.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, words := "", reply(c.name)
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		var e struct{ Type, ID, Text, State, Error string }
		if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
			if err := json.Unmarshal([]byte(data), &e); err != nil {
				return err
			}
		}
		switch e.Type {
		case "conversation":
			c.id = e.ID
		case "text":
			c.onFirstWord()
			for text += e.Text; len(c.delays)+1 < strings.Count(text, " "); {
				c.delays = append(c.delays, time.Since(c.model.due(len(c.delays)+1)))
			}
			if c.reloads && len(c.delays) > len(words)/2 {
				c.reloads = false
				return errReload
			}
		case "end":
			if e.State != "done" || text != strings.Join(words, "") {
				return fmt.Errorf("ended as %s (%s) with %q", e.State, e.Error, text)
			}
			return nil
		}
	}
	return fmt.Errorf("%s, and no end", response.Status)
}
