package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/internal/vendortest"
	"github.com/agentica-go/agentica/runtime/eval"
)

const petScenarios = `
version: 1
scenarios:
  - name: look
    user: Who is pet 7?
    expect: {call: get_pet, args: {id: 7}}
    answer: {contains: Rex}
  - name: remove
    user: Remove pet 7
    expect: {call: delete_pet, args: {id: 7}}
`

// petKeeper is a scripted model that repeats what its tool returns. A guide can make it idle.
func petKeeper(r *vendortest.Request) vendortest.Reply {
	switch {
	case strings.Contains(r.Body, "Idle."):
		return vendortest.Reply{Text: "No."}
	case len(r.Results) > 0:
		return vendortest.Reply{Text: r.Results[0].Text}
	case strings.Contains(r.Text, "Remove"):
		return vendortest.Reply{Calls: []vendortest.Call{{Name: "delete_pet", Args: `{"id":7}`}}}
	}
	return vendortest.Reply{Calls: []vendortest.Call{{Name: "get_pet", Args: `{"id":7}`}}}
}

func TestEval(t *testing.T) {
	var reads, writes atomic.Int32
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		map[bool]*atomic.Int32{true: &reads, false: &writes}[r.Method == http.MethodGet].Add(1)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"name":"Rex"}`)
	}))
	defer api.Close()
	vendor := vendortest.New(t, vendortest.Chat, petKeeper)
	document, err := filepath.Abs(petsDocument)
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"pets.yaml":  petScenarios,
		"typo.yaml":  strings.ReplaceAll(petScenarios, "get_pet", "get_pets"),
		"agent.yaml": fmt.Sprintf("version: 1\nmodel: openai-chat:keeper\nopenapi: [{document: %q, url: %q}]", document, api.URL),
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	evaluate := func(args string, status int, calls string, says ...string) string {
		t.Helper()
		var stdout, stderr strings.Builder
		got := program().Run(t.Context(), cli.Stdio{Out: &stdout, Err: &stderr}, strings.Fields("eval "+args))
		made := fmt.Sprintf("%d read, %d written", reads.Swap(0), writes.Swap(0))
		ok := got == status && made == calls
		for _, text := range says {
			ok = ok && strings.Contains(stdout.String()+stderr.String(), text)
		}
		if !ok {
			t.Errorf("eval %s exited with %d, %s\n%s%s", args, got, made, &stdout, &stderr)
		}
		return stdout.String()
	}
	const none = "0 read, 0 written"

	t.Setenv("OPENAI_BASE_URL", vendor.URL+"/v1")
	t.Setenv("OPENAI_API_KEY", vendortest.Key)
	evaluate("pets.yaml -record tapes -repeat 2", 0, "2 read, 0 written", "[4/4] ok", "openai-chat:keeper  4/4")
	evaluate("agent.yaml pets.yaml -run remove -live delete_*", 0, "0 read, 1 written", "1/1")
	evaluate("pets.yaml -vs-guide Idle. -html out/r.html -junit out/r.xml", 1, "1 read, 0 written",
		"FAIL look (candidate, passed 0 of 1)", "candidate against baseline: -100.0 points", "below the threshold of 100%")
	evaluate("pets.yaml -vs-model openai-chat:other", 0, "2 read, 0 written", "openai-chat:other against openai-chat:keeper: +0.0 points")
	evaluate("pets.yaml -vs agent.yaml -guide Idle. -threshold 0", 0, none, "candidate  0/2")
	for _, name := range []string{"out/r.html", "out/r.xml"} {
		if data, err := os.ReadFile(name); !strings.Contains(string(data), "Who is pet 7?") {
			t.Errorf("%s lacks the failing transcript: %v", name, err)
		}
	}

	t.Setenv("OPENAI_BASE_URL", "")
	t.Setenv("OPENAI_API_KEY", "")
	var report eval.Report
	if err := json.Unmarshal([]byte(evaluate("pets.yaml -replay tapes -repeat 2 -json -", 0, none)), &report); err != nil || report.Results[0].Passed != 4 {
		t.Errorf("the replay gave %+v, %v", report, err)
	}
	evaluate("pets.yaml -replay tapes -guide Changed.", 2, none, "record it again")
	evaluate("pets.yaml -select-only", 0, none, "2/2", "up to 2 tools on offer")
	evaluate("typo.yaml -select-only", 2, none, "typo.yaml:6:14: ", `did you mean "get_pet"?`)
	evaluate("pets.yaml", 2, none, "OPENAI_API_KEY")
	evaluate("pets.yaml -json pets.yaml", 2, none, "named twice")
	evaluate("pets.yaml -threshold 90", 2, none, "such as 0.9")
	evaluate("-schema", 0, none, `"in_order"`)
	evaluate("", 2, none, "usage:")
}
