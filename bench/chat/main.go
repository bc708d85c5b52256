// Chat measures how long agentica chat takes to be ready on GitHub's document.
// Ready means that its first request reaches the model: the document is loaded,
// and its tools are indexed and shortlisted. The model is a loopback server.
package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/agentica-go/agentica/bench/internal/report"
	"github.com/agentica-go/agentica/internal/corpus"
)

const runs = 5

func main() {
	var err error
	if len(os.Args) == 3 && os.Args[1] == "kin" { // the peer, in a process of its own
		_, err = openapi3.NewLoader().LoadFromFile(os.Args[2])
	} else {
		err = run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "chat:", err)
		os.Exit(1)
	}
}

func run() error {
	github, err := corpus.FetchGitHub()
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	work, err := os.MkdirTemp("", "agentica-chat")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	agentica := filepath.Join(work, "agentica")
	if out, err := exec.Command("go", "build", "-C", "..", "-o", agentica, "./cmd/agentica").CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	model := httptest.NewServer(http.HandlerFunc(answer))
	defer model.Close()

	var ours, peer samples
	for range runs {
		if err := errors.Join(
			ours.add(agentica, "chat", "--openapi", github, "--api-url", model.URL, "--store", filepath.Join(work, "store"),
				"--model", "llamacpp:scripted", "--model-url", model.URL, "-p", "Create an issue in acme/rocket"),
			peer.add(self, "kin", github),
		); err != nil {
			return err
		}
	}
	t := report.New("agentica chat on GitHub's document, through a first turn, against kin-openapi's bare load")
	t.AtMost(compare("wall time", ours.wall, peer.wall), 2)
	t.Note(compare("CPU time", ours.cpu, peer.cpu))
	return t.Close()
}

// answer refuses a request that lacks the tool for the prompt.
func answer(w http.ResponseWriter, r *http.Request) {
	if body, _ := io.ReadAll(r.Body); !strings.Contains(string(body), `"issues_create"`) {
		http.Error(w, "issues_create is not offered", http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprint(w, `data: {"choices":[{"delta":{"content":"Ready."},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n")
}

// samples are the times of whole processes.
type samples struct{ wall, cpu []time.Duration }

func (s *samples) add(name string, args ...string) error {
	cmd, began := exec.Command(name, args...), time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	s.wall, s.cpu = append(s.wall, time.Since(began)), append(s.cpu, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
	return nil
}

func compare(name string, ours, peer []time.Duration) report.Row {
	median := func(all []time.Duration) float64 { return slices.Sorted(slices.Values(all))[len(all)/2].Seconds() }
	a, b := median(ours), median(peer)
	return report.Row{Name: name, Ours: fmt.Sprintf("%.2f s", a), Peer: fmt.Sprintf("%.2f s", b), Value: a / b, Unit: "x"}
}
