//go:build unix

// Openapi measures generating and building packages from the two large
// documents. Each figure is the median over fresh processes.
package main

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/agentica-go/agentica/bench/internal/report"
	"github.com/agentica-go/agentica/internal/corpus"
	"github.com/agentica-go/agentica/ir"
)

const goGitHub = "github.com/google/go-github/v89/github"

func main() {
	var err error
	if len(os.Args) == 3 && os.Args[1] == "kin" { // the peer, in a process of its own
		_, err = openapi3.NewLoader().LoadFromFile(os.Args[2])
	} else {
		err = run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "openapi:", err)
		os.Exit(1)
	}
}

func run() error {
	root := os.Getenv("AGENTICA_CORPUS")
	if root == "" {
		return errors.New("needs Stripe's document: set AGENTICA_CORPUS to the folder of the outside test data")
	}
	stripe := filepath.Join(root, "corpus", "large", "stripe.yaml")
	github, err := corpus.FetchGitHub()
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// Inside this module, so that what is generated there builds against this runtime.
	work, err := os.MkdirTemp(".", "_openapi")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	in := func(name string) string { return "./" + filepath.Join(work, name) }

	var m meter
	m.run("go", "build", "-o", in("")+"/", "github.com/agentica-go/agentica/cmd/agentica-gen", "github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen")
	generate := func(name, document string) usage {
		return m.median(func() usage {
			os.RemoveAll(in(name))
			return m.run(in("agentica-gen"), "openapi", "-o", in(name), document)
		})
	}
	t := report.New("OpenAPI: CPU time of whole processes")

	ours := generate("stripe", stripe)
	peer := m.median(func() usage {
		return m.run(in("oapi-codegen"), "-generate", "types,client", "-package", "stripe", "-o", in("peer.txt"), stripe)
	})
	t.AtMost(ratio("generate Stripe, against oapi-codegen", ours.cpu, peer.cpu), 0.5)
	a, b := lines(in("stripe/"+ir.CodeFile)), lines(in("peer.txt"))
	t.Note(report.Row{Name: "lines of Go for Stripe", Ours: fmt.Sprint(a), Peer: fmt.Sprint(b), Value: float64(a) / float64(b), Unit: "x"})

	ours = generate("github", github)
	peer = m.median(func() usage { return m.run(self, "kin", github) })
	t.AtMost(ratio("generate GitHub, against kin-openapi's bare load", ours.cpu, peer.cpu), 4)
	t.AtMost(report.Row{Name: "generate GitHub, peak memory", Value: float64(ours.peak >> 20), Unit: " MiB"}, 1024)

	// A new flag for one package makes the go command compile it again, and nothing else.
	m.run("go", "build", in("github"), goGitHub)
	build := func(pkg string) usage {
		return m.median(func() usage { return m.run("go", "build", "-gcflags=-D=/"+rand.Text(), pkg) })
	}
	t.AtMost(ratio("build GitHub's package, against go-github", build(in("github")).cpu, build(goGitHub).cpu), 2)

	program := strings.Replace(firstCall, "WORK", filepath.Base(work), 1)
	if err := errors.Join(m.err, os.WriteFile(in("main.go"), []byte(program), 0o600)); err != nil {
		return err
	}
	m.run("go", "build", "-o", in("first"), in("main.go"))
	first := m.median(func() usage {
		took, err := time.ParseDuration(m.run(in("first")).out)
		m.fail(err)
		return usage{cpu: took}
	})
	t.AtMost(report.Row{Name: "open GitHub's registry and validate a first call, wall time", Value: first.cpu.Seconds() * 1000, Unit: " ms"}, 5)
	if m.err != nil {
		return m.err
	}
	return t.Close()
}

func ratio(name string, ours, peer time.Duration) report.Row {
	seconds := func(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }
	return report.Row{Name: name, Ours: seconds(ours), Peer: seconds(peer), Value: ours.Seconds() / peer.Seconds(), Unit: "x"}
}

func lines(path string) int {
	text, _ := os.ReadFile(path) // the meter reports the command that did not write it
	return bytes.Count(text, []byte("\n"))
}

// firstCall sends nothing: Prepare only validates.
const firstCall = `package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/agentica-go/agentica/bench/WORK/github"
	"github.com/agentica-go/agentica/runtime/httptool"
	"github.com/agentica-go/agentica/runtime/tool"
)

func main() {
	start := time.Now()
	client, err := github.New(httptool.Config{BaseURL: "http://127.0.0.1"})
	if err != nil {
		log.Fatal(err)
	}
	registry, err := tool.NewRegistry(client.Tools())
	if err != nil {
		log.Fatal(err)
	}
	request := tool.Request{Name: "issues_create", Arguments: ` + "`" + `{"owner":"a","repo":"b","body":{"title":"c","labels":["d"]}}` + "`" + `}
	if _, failure := (&tool.Dispatcher{Registry: registry}).Prepare(context.Background(), request); failure != nil {
		log.Fatal(failure)
	}
	fmt.Print(time.Since(start))
}
`
