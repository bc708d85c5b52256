//go:build live

package serve_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/examples/shop"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/codemode"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/serve"
	"github.com/agentica-go/agentica/runtime/store"
	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/sandbox/sandboxtest"
	"github.com/agentica-go/agentica/validate"
)

func TestLiveTurnAndApprovalsByKeyboard(t *testing.T) {
	const order = `{"order":9007199254740993}`
	script := modeltest.New(
		modeltest.Call("echo", `{"text":"a","times":0}`), modeltest.Call("echo", `{"text":"pong"}`), modeltest.Say("It said **pong**."),
		modeltest.Call("repay", order), modeltest.Say("Repaid."),
		modeltest.Call("repay", `{"order":2}`), modeltest.Say("Left alone."),
		modeltest.Call("repay", `{"order":3}`), modeltest.Say("Changed."),
	)
	s := newSite(t, script, serve.Options{})
	b := launch(t, s.url)
	b.say("Ping")
	b.see(".prose strong", "pong")
	b.see(".turn footer", "3 requests")
	b.click("[data-status=invalid] summary")
	b.see("[data-status=invalid] .code + .code", "times")
	b.click("#message")

	b.say("Repay me")
	b.wait("q('[data-status=waiting]:focus')")
	b.press("Enter") // which must not approve
	b.reload()
	b.see("[data-status=waiting]:focus pre", "9007199254740993")
	if s.refunds.Load() != 0 {
		t.Fatal("the call ran before it was approved")
	}
	b.tabTo(".approve")
	b.press("Enter")
	b.see(".prose", "Repaid.")

	b.say("And the second")
	b.wait("q('[data-status=waiting]:focus')")
	b.click(".approval input")
	b.write("It was a gift")
	b.click(".deny")
	b.see(".prose", "Left alone.")
	told, _ := json.Marshal(script.Requests()[6].Messages)
	if s.refunds.Load() != 1 || s.refunded.Load() != order || !strings.Contains(string(told), "It was a gift") {
		t.Fatalf("%d refunds, of %v; the model was told %s", s.refunds.Load(), s.refunded.Load(), told)
	}

	b.say("And the third")
	b.click(".edit")
	for _, args := range []string{`{"order":"x"}`, `{"order":4}`} {
		b.click(".approval textarea")
		b.press("Ctrl+a")
		b.write(args)
		b.click(".approve:enabled")
		b.wait("q('.approval .notice')?.innerText.includes('order') || !q('.approve')")
	}
	b.see(".prose", "Changed.")
	if s.refunded.Load() != `{"order":4}` {
		t.Errorf("refunded %v", s.refunded.Load())
	}

	b.tabTo("#conversations button")
	b.press("Enter")
	b.click("#ask-delete .danger")
	b.see("#welcome", "What would")
	s.expect("GET conversations", "", 200, "[]")
}

func TestLiveReloadInMidTurn(t *testing.T) {
	m, release := halting("# Plan\n\n1. One **and", " two**\n2. Three")
	s := newSite(t, m, serve.Options{})
	b := launch(t, s.url)
	b.say("Plan it")
	b.see(".prose li", "One **and")
	b.write("A draft")
	b.reload()
	b.see(".prose li", "One **and")
	b.wait("!q('#stop').hidden && q('#message').value === 'A draft'")

	b.wait("q('.prose').className += ' old'")
	s.server.CloseClientConnections()
	b.see(".prose:not(.old) li", "One **and")
	release <- struct{}{}
	b.wait(`q('#stop').hidden && q('.turn').innerText.replace(/\s+/g, ' ').startsWith('Plan it Plan One and two Three ')`)

	b.press("Enter")
	b.see(".turn + .turn li", "One")
	b.press("Escape")
	b.see(".notice", "Stopped")
	close(release)
	b.click(".notice button")
	b.see(".turn + .turn li", "Three")
	b.wait("document.querySelectorAll('.prose').length === 2")
}

func TestLiveHostileTextStaysText(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the page fetched %s", r.URL) }))
	defer elsewhere.Close()
	markup := `<img src="` + elsewhere.URL + `/a" onerror="window.ran=1"><script>window.ran=1</script>`
	reply := markup + "\n\n![b](" + elsewhere.URL + "/b) [c](javascript:window.ran=1) <iframe src=" + elsewhere.URL + "></iframe>\n\n" +
		"```\"><img src=x>\n" + markup + "\n```\n\n|" + markup + "|\n|-|\n\n" + strings.Repeat("wide", 300) + "\n\nThe end."
	picture := `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="top.ran=1"><image href="` + elsewhere.URL + `/d"/></svg>`
	args, _ := json.Marshal(map[string]string{"text": markup + "\u202egnp.exe"})
	schema, _ := json.Marshal(params{"type": "object", "properties": params{markup: params{"description": markup, "enum": []string{markup}}}})
	hostile := tool.Raw(tool.Info{Name: "hostile", Description: reply, Set: markup}, &validate.Schema{Source: string(schema)}, nil,
		func(context.Context, json.RawMessage) (any, error) {
			return tool.Output{Value: markup, Media: []tool.Media{{Type: "image/svg+xml", Data: []byte(picture)}, {Type: "text/html", Data: []byte(markup)}}}, nil
		})
	s := newSite(t, modeltest.New(modeltest.Call(markup, markup), modeltest.Call("hostile", string(args)), modeltest.Say(reply)),
		serve.Options{Title: markup, Catalogue: true}, agent.WithTools(tool.Set{hostile}))
	b := launch(t, s.url)
	inert := func() {
		t.Helper()
		b.wait("!window.ran && !q('body :is(script, iframe, [onerror], [href^=javascript], img:not([src=\"icon.svg\"], [src^=data]))')")
	}
	b.say(markup)
	b.see(".prose", "The end.")
	b.click("[data-status=invalid] summary")
	b.click("[data-status=ok] summary")
	for _, place := range []string{".user", ".prose p", ".prose pre", ".prose th", ".name", "[data-status=ok] pre", "#name"} {
		b.see(place, "<script>window.ran=1</script>")
	}
	b.see("[data-status=ok] pre", `\u202egnp.exe`)
	b.see(".prose a", "Image: b")
	b.wait("q('.picture img').naturalWidth === 9")
	inert()
	b.shoot("hostile")

	b.click("#open-tools")
	b.click("#found a[href$=hostile]")
	b.see(".field", "<script>")
	inert()
	for _, url := range b.requested {
		if !strings.HasPrefix(url, s.url) && !strings.HasPrefix(url, "data:") {
			t.Errorf("the page asked for %s", url)
		}
	}
}

func TestLiveTokenAndCatalogue(t *testing.T) {
	s := newSite(t, modeltest.New(), serve.Options{Token: "secret", Catalogue: true})
	b := launch(t, s.url)
	b.wait("q('#token:focus')")
	b.write("wrong")
	b.press("Enter")
	b.see("#ask-token", "refused")
	b.press("Ctrl+a")
	b.write("secret")
	b.press("Enter")
	b.wait("q('.ready')")

	b.press("Ctrl+k")
	b.wait("q('#query:focus')")
	b.write("money")
	b.see("#count", "1 of 2")
	b.press("Enter")
	b.see("#tool:focus h2", "repay")
	b.tabTo("[name=order]")
	b.write("9007199254740993")
	b.press("Enter")
	b.see("[data-status=waiting]:focus", "Needs approval")
	b.tabTo(".approve")
	b.press("Enter")
	b.see("[data-status=ok]", "refunded")
	if s.refunds.Load() != 1 || s.refunded.Load() != `{"order":9007199254740993}` {
		t.Errorf("%d refunds, of %v", s.refunds.Load(), s.refunded.Load())
	}
}

func TestLivePython(t *testing.T) {
	sandboxtest.Interpreter(t)
	mode := codemode.New(codemode.Config{})
	defer mode.Close()
	python := func(code string) modeltest.Step {
		args, _ := json.Marshal(params{"code": code})
		return modeltest.Call("run_python", string(args))
	}
	s := newSite(t, modeltest.New(python(`# One bar for each answer
sizes = [len(echo("ab", times=n)) for n in range(1, 8)]
bars = "".join(f'<rect x="{i*40+9}" y="{90-n*5}" width="30" height="{n*5}" fill="teal"/>' for i, n in enumerate(sizes))
open("sizes.svg", "w").write(f'<svg xmlns="http://www.w3.org/2000/svg" width="290" height="90">{bars}</svg>')
open("sizes.csv", "w").write(",".join(map(str, sizes)))
print(sum(sizes), "letters")`), modeltest.Say("Here is the chart."),
		python("repay(order=max(sizes))"), modeltest.Say("Repaid.")), serve.Options{}, agent.WithCode(mode))
	b := launch(t, s.url)
	b.resize(1280, 1100, 1)
	b.say("Chart the sizes")
	b.see(".prose", "Here is the chart.")
	b.reload()
	b.see("pre .comment", "# One bar")
	b.see("pre", "56 letters")
	b.see(".made > button", "7 calls")
	b.wait("q('.picture img').naturalWidth === 290")
	b.shoot("python")

	saved := t.TempDir()
	b.call("Browser.setDownloadBehavior", params{"behavior": "allow", "downloadPath": saved}, nil)
	b.click(".file")

	// The variable lasts from turn to turn, and the script's call waits like any other.
	b.click("#message")
	b.say("Repay the largest")
	b.see(".made [data-status=waiting] pre", "14")
	b.shoot("python-approval")
	b.click(".approve")
	b.see(".prose", "Repaid.")
	if s.refunded.Load() != `{"order":14}` {
		t.Errorf("refunded %v", s.refunded.Load())
	}
	if text, err := os.ReadFile(filepath.Join(saved, "sizes.csv")); string(text) != "2,4,6,8,10,12,14" {
		t.Errorf("saved %q, %v", text, err)
	}
}

// TestLiveLooks shows the bookshop with a scripted model, in light, in dark and on a phone.
func TestLiveLooks(t *testing.T) {
	books := shop.New()
	var table strings.Builder
	for _, book := range books.Search(shop.Query{Genre: shop.Thriller, Limit: 3}) {
		fmt.Fprintf(&table, "| **%s** | %s | %d | $%.2f |\n", book.Title, book.Author, book.Stock, float64(book.Cents)/100)
	}
	steps := []modeltest.Step{
		modeltest.Say("Three shelves."), modeltest.Say("Yes."),
		modeltest.Call("search", `{"genre":"crime","limit":3}`), modeltest.Call("search", `{"genre":"thriller","limit":3}`),
		modeltest.Say("These are on the thriller shelf:\n\n| Title | Author | In stock | Price |\n|---|---|--:|--:|\n" + table.String()),
		modeltest.Call("refund", `{"order_id":1042,"reason":"Arrived damaged"}`),
	}
	for i := range steps {
		steps[i] = steps[i].WithUsage(model.Usage{Input: int64(600 + 90*i), Output: 41})
	}
	a, err := agent.New(modeltest.New(steps...), agent.WithTools(shop.ShopTools(books)), agent.WithStore(&store.Memory{}))
	if err != nil {
		t.Fatal(err)
	}
	s := site{T: t, header: http.Header{}}.serve(a, serve.Options{
		Title: "Bookshop", Catalogue: true, Authenticate: func(*http.Request) (string, error) { return "ann@example.com", nil },
	})
	s.stream("POST conversations", `{"text":"What do you sell?"}`).until("end")
	s.stream("POST conversations", `{"text":"Is there any science fiction for a twelve-year-old?"}`).until("end")

	b := launch(t, s.url)
	b.prefer("light")
	b.wait("q('.ready')")
	b.shoot("welcome")
	b.say("Which thrillers do you have?")
	b.see(".turn footer", "3 requests")
	b.say("Refund order 1042, it arrived damaged")
	b.see(".approve", "Approve")
	b.resize(1280, 900, 1.5)
	b.shoot("light")
	light := b.wait("getComputedStyle(document.body).backgroundColor")
	b.prefer("dark")
	b.wait(fmt.Sprintf("getComputedStyle(document.body).backgroundColor !== %q", light))
	b.shoot("dark")
	b.click("#theme")
	b.wait(fmt.Sprintf("getComputedStyle(document.body).backgroundColor === %q", light))

	b.resize(390, 844, 1.5)
	b.wait("q('.approve').getBoundingClientRect().bottom < q('#composer').getBoundingClientRect().top")
	b.shoot("phone")
	b.click("#menu")
	b.shoot("phone-menu")
	b.click("#open-tools")
	b.click("#found a[href$=search]")
	b.click("[name=text]")
	b.shoot("phone-tool")
	b.resize(1280, 1000, 1)
	b.write("spy")
	b.press("Enter")
	b.see("[data-status=ok]", "Result")
	b.shoot("tools")
}
