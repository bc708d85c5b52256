package codemode_test

import (
	"testing"

	"github.com/agentica-go/agentica/internal/corpus"
	"github.com/agentica-go/agentica/internal/scratch"
	"github.com/agentica-go/agentica/sandbox/sandboxtest"
)

const exposeGitHub = `package gh

import "github.com/google/go-github/v93/github"

//agentica:expose include=IssuesService.*,RepositoriesService.Get readonly=Get*,List*
type GitHub = github.Client
`

const driveGitHub = `package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/google/go-github/v93/github"

	"example.com/scratch/gh"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/codemode"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func main() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Printf("%s %s %s\n", r.Method, r.URL, must(io.ReadAll(r.Body)))
		if r.Method == "GET" {
			io.WriteString(w, "[{\"number\":4,\"title\":\"Crash\"}]")
		} else {
			io.WriteString(w, "{\"id\":9}")
		}
	}))
	defer server.Close()
	url := server.URL + "/"
	client := must(github.NewClient(github.WithURLs(&url, &url)))

	code := "issues, _ = gh.issues.list_by_repo('o', 'r', {'State': 'open'})\nprint(issues[0].title)\n" +
		"help(gh.issues.create_comment)\ngh.issues.create_comment('o', 'r', issues[0].number, {'body': 'Seen'})"
	m := modeltest.New(modeltest.Call("run_python", string(must(json.Marshal(map[string]string{"code": code})))), modeltest.Say("ok"))
	mode := codemode.New(codemode.Config{})
	defer mode.Close()
	a := must(agent.New(m, agent.WithCode(mode), agent.WithScope(agent.Scope{"gh": gh.GitHubObject(client)})))
	reply, err := a.Chat(context.Background(), "Comment on the open issue.")
	fmt.Printf("%s\n%v\n", reply.Calls[0].Result.Text, err)
	must(reply.Conversation.Resume(context.Background(), agent.Allow(reply.Pending[0].ID, "test")))
}
`

func TestGoGitHubWithoutWrappers(t *testing.T) {
	corpus.Path(t) // like the corpus, the library is outside data
	sandboxtest.Interpreter(t)
	m := scratch.New(t)
	m.Write("gh/gh.go", exposeGitHub)
	m.Write("main.go", driveGitHub)
	if _, err := m.TryGo("get", "github.com/google/go-github/v93/github@v93.0.0"); err != nil {
		t.Skip("go-github cannot be downloaded:", err)
	}
	m.Go("run", "github.com/agentica-go/agentica/cmd/agentica-gen", "./gh")
	out, err := m.TryGo("run", ".")
	if err != nil {
		t.Fatal(err)
	}
	contains(t, out, "GET /repos/o/r/issues?state=open", "Crash", "def create_comment(owner: str, repo: str",
		"paused for approval", `POST /repos/o/r/issues/4/comments {"body":"Seen"}`)
}
