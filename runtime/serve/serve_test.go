package serve_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/serve"
	"github.com/agentica-go/agentica/runtime/store"
	"github.com/agentica-go/agentica/runtime/tool"
)

const hi = `{"text":"Hi"}`

func TestTurnsAreStreamedAndSaved(t *testing.T) {
	s := newSite(t, modeltest.New(
		modeltest.Call("echo", `{"text":"a","times":0}`), modeltest.Call("echo", `{"text":"a"}`),
		modeltest.Say("It said a."), modeltest.Say("Again."),
	), serve.Options{})
	const first = "input Hi|call echo|feedback echo invalid|call echo|result echo ok|text It said a."
	f := s.stream("POST conversations", hi)
	f.tells(first + "|end done")
	s.stream("POST "+f.path()+"/messages", hi).tells("input Hi|text Again.|end done")
	s.stream("GET "+f.path(), "").tells(first + "|input Hi|text Again.|end done")

	s.expect("GET conversations", "", 200, `"title":"Hi"`)
	s.expect("DELETE "+f.path(), "", 204, "")
	s.expect("GET "+f.path(), "", 404, "not found")
	s.expect("GET conversations", "", 200, `[]`)
}

func TestATurnOutlivesItsClient(t *testing.T) {
	m, release := halting("One, ", "two.")
	s := newSite(t, m, serve.Options{})
	f := s.stream("POST conversations", hi)
	f.until("text")
	f.Close()

	again := s.stream("GET "+f.path(), "")
	again.until("text")
	s.expect("POST "+f.path()+"/messages", hi, 409, "busy")
	release <- struct{}{}
	again.tells("input Hi|text One, two.|end done")

	s.stream("POST "+f.path()+"/messages", hi).until("text")
	late := s.stream("GET "+f.path(), "")
	close(release)
	late.tells("input Hi|text One, two.|input Hi|text One, two.|end done")
}

func TestStopAndContinue(t *testing.T) {
	m, release := halting("One, ", "two.")
	s := newSite(t, m, serve.Options{MaxTurns: 1})
	f := s.stream("POST conversations", hi)
	f.until("text")
	s.expect("POST conversations", hi, 503, "too many turns")
	s.expect("POST "+f.path()+"/stop", "", 204, "")
	if end := f.tells("input Hi|text One, |end stopped"); !end.Resumable {
		t.Error("a stopped turn cannot be resumed")
	}
	close(release)
	s.stream("POST "+f.path()+"/resume", "").tells("text One, two.|end done")
}

func TestCloseAndDeleteEndATurn(t *testing.T) {
	m, _ := halting("One, ", "")
	s := newSite(t, m, serve.Options{})
	deleted, kept := s.stream("POST conversations", hi), s.stream("POST conversations", hi)
	deleted.until("text")
	kept.until("text")
	s.expect("DELETE "+deleted.path(), "", 204, "")
	deleted.tells("input Hi|text One, |end stopped")
	s.expect("GET "+deleted.path(), "", 404, "")

	s.handler.Close()
	kept.tells("input Hi|text One, |end stopped")
	s.stream("GET "+kept.path(), "").tells("input Hi|end stopped")
	s.expect("POST conversations", hi, 503, "shutting down")
}

func TestApprovalSurvivesARestart(t *testing.T) {
	files, err := store.NewFiles(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	start := func(step modeltest.Step) site {
		return newSite(t, step, serve.Options{Authenticate: byHeader}, agent.WithStore(files)).with("User", "ann")
	}
	before := start(modeltest.Call("repay", `{"order":1}`))
	f := before.stream("POST conversations", hi)
	f.tells("input Hi|call repay|end paused")
	before.handler.Close()

	s := start(modeltest.Say("Done."))
	id := s.stream("GET "+f.path(), "").tells("input Hi|call repay|end paused").Pending[0]
	resume := "POST " + f.path() + "/resume"
	allow := func(key, args string) string {
		return fmt.Sprintf(`{"decisions":[{"call":%q,"allow":true,%q:%q}]}`, id, key, args)
	}
	s.expect(resume, allow("args", `{"order":"last"}`), 422, "order")
	s.expect(resume, allow("arguments", `{"order":2}`), 400, "arguments")
	s.with("User", "bob").expect(resume, allow("args", ""), 404, "")

	const edited = `{"order":9007199254740993}`
	rest := s.stream(resume, allow("args", edited))
	if by := rest.until("decision").Call.Decision.By; by != "ann" {
		t.Errorf("decided by %q", by)
	}
	rest.tells("decision repay|result repay ok|text Done.|end done")
	s.expect(resume, allow("args", ""), 409, "no such call waits")
	if before.refunds.Load() != 0 || s.refunds.Load() != 1 || s.refunded.Load() != edited {
		t.Errorf("%d and %d refunds, of %v", before.refunds.Load(), s.refunds.Load(), s.refunded.Load())
	}
}

func TestFailuresKeepTheirDetails(t *testing.T) {
	s := newSite(t, modeltest.New(
		modeltest.Fail(&model.Error{Kind: model.ErrAuth, Message: "bad key sk-secret"}),
		func(context.Context, *model.Request) (*model.Response, error) { panic("sk-secret") },
		modeltest.Say("Better."),
	), serve.Options{})
	for _, cause := range []string{"not authorised", "something went wrong"} {
		f := s.stream("POST conversations", hi)
		if end := f.tells("input Hi|end failed"); !strings.Contains(end.Error, cause) || strings.Contains(end.Error, "secret") || !end.Resumable {
			t.Errorf("%+v", end)
		}
	}
	s.stream("POST conversations", hi).tells("input Hi|text Better.|end done")
}

func TestBadRequests(t *testing.T) {
	s := newSite(t, modeltest.New(), serve.Options{})
	for body, cause := range map[string]string{"": "empty", `{"text":" "}`: "empty", `{"text":`: "not the JSON", `{"message":"Hi"}`: "message", hi + hi: "more after"} {
		s.expect("POST conversations", body, 400, cause)
	}
	s.expect("POST conversations", `{"text":"`+strings.Repeat("a", 4<<20)+`"}`, 413, "4 MiB")
	s.expect("GET conversations", "", 200, "[]")

	a, err := agent.New(modeltest.New())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := serve.New(a, serve.Options{}); err == nil || !strings.Contains(err.Error(), "WithStore") {
		t.Errorf("without a store: %v", err)
	}
}

func TestMarkdownResendsOnlyWhatChanged(t *testing.T) {
	m, release := halting("# Title\n\nSome **bo", "ld** text")
	f := newSite(t, m, serve.Options{}).stream("POST conversations?markdown", hi)
	if e := f.until("text"); e.From != 0 || len(e.Blocks) != 2 {
		t.Fatalf("%+v", e)
	}
	close(release)
	if e := f.until("text"); e.From != 1 || len(e.Blocks) != 1 || !strings.Contains(string(e.Blocks[0]), `"strong"`) {
		t.Fatalf("from %d: %s", e.From, e.Blocks)
	}
}

func TestALongResultCanBeFetched(t *testing.T) {
	s := newSite(t, modeltest.New(modeltest.Call("echo", `{"text":"<p>","times":9000}`), modeltest.Say("Long.")),
		serve.Options{Authenticate: byHeader}).with("User", "ann")
	f := s.stream("POST conversations", hi)
	name := f.until("result").Call.Result.Artifact
	s.expect("GET "+f.path()+"/artifacts/"+name, "", 200, strings.Repeat("<p>", 9000))
	s.with("User", "bob").expect("GET "+f.path()+"/artifacts/"+name, "", 404, "")
}

func TestCatalogue(t *testing.T) {
	newSite(t, modeltest.New(), serve.Options{}).expect("GET tools", "", 404, "")

	forAnn := func(ctx context.Context, t *tool.Tool) bool { return t.Name != "repay" || agent.Owner(ctx) == "ann" }
	s := newSite(t, modeltest.New(), serve.Options{Catalogue: true, Authenticate: byHeader}, agent.WithFilter(forAnn))
	ann, bob := s.with("User", "ann"), s.with("User", "bob")
	ann.expect("GET tools", "", 200, `"total":2`)
	for _, query := range []string{"return+money", "epa"} {
		ann.expect("GET tools?q="+query, "", 200, `[{"name":"repay","summary":"Returns the money for an order.","effect":"destructive"}]`)
		bob.expect("GET tools?q="+query, "", 200, `{"tools":[],"total":1}`)
	}
	ann.expect("GET tools/repay", "", 200, `\"required\":[\"order\"]`)
	bob.expect("GET tools/repay", "", 404, "")
	bob.expect("POST tools/repay", `{"args":"{\"order\":1}","approve":true}`, 404, "")

	ann.expect("POST tools/echo", `{"args":"{\"text\":\"a\",\"times\":\"2\"}"}`, 200, `"status":"ok","text":"aa"`)
	ann.expect("POST tools/echo", `{}`, 200, `"status":"invalid"`)
	ann.expect("POST tools/repay", `{"args":"{\"order\":1}"}`, 200, `"approval":true}`)
	if s.refunds.Load() != 0 {
		t.Fatal("a call ran without approval")
	}
	ann.expect("POST tools/repay", `{"args":"{\"order\":1}","approve":true}`, 200, `"text":"refunded"`)
}

func TestTryingAToolCannotOverruleTheApplication(t *testing.T) {
	for _, rule := range []agent.Option{
		agent.WithPolicy(tool.Deny.For("repay")),
		agent.WithApprover(func(context.Context, *tool.Call) (tool.Decision, error) { return tool.Decision{By: "manager"}, nil }),
	} {
		s := newSite(t, modeltest.New(), serve.Options{Catalogue: true}, rule)
		s.expect("POST tools/repay", `{"args":"{\"order\":1}","approve":true}`, 200, `"status":"denied"`)
		if s.refunds.Load() != 0 {
			t.Error("the call ran")
		}
	}
}
