package eval_test

import (
	"context"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/agentica-go/agentica/runtime/eval"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
)

// numbered returns n scenarios whose message is their number, and which expect a yes.
func numbered(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "- {name: s%d, user: %[1]d, answer: {contains: 'true'}}\n", i)
	}
	return b.String()
}

func passing(name string, passes func(scenario int) bool) eval.Subject {
	return scripted(name, func(ctx context.Context, req *model.Request) (*model.Response, error) {
		var scenario int
		if _, err := fmt.Sscan(req.Messages[0].Text(), &scenario); err != nil {
			return nil, err
		}
		return modeltest.Say(fmt.Sprint(passes(scenario)))(ctx, req)
	})
}

func bounds(r *eval.Result) string { return fmt.Sprintf("%.4f %.4f", r.Low, r.High) }

// The figures are those of SciPy's binomtest and its proportion_ci(method="wilson").
func TestStatistics(t *testing.T) {
	below := func(n int) eval.Subject { return passing(fmt.Sprint(n), func(i int) bool { return i < n }) }
	for _, repeat := range []int{1, 5} { // repeats that agree add no confidence
		results := run(t, numbered(20), eval.Options{Repeat: repeat}, below(15), below(0), below(20)).Results
		equal(t, "15 of 20", bounds(results[0]), "0.5313 0.8881")
		equal(t, "0 of 20", bounds(results[1]), "0.0000 0.1611")
		equal(t, "20 of 20", bounds(results[2]), "0.8389 1.0000")
		c := results[2].Versus
		equal(t, "comparison", fmt.Sprintf("%.2f %v %v %.4f", c.Difference, c.Better, c.Worse, c.P), "0.25 [s15 s16 s17 s18 s19] [] 0.0625")
	}
	split := run(t, numbered(12), eval.Options{}, below(2), passing("others", func(i int) bool { return i >= 2 }))
	equal(t, "p of 10 against 2", fmt.Sprintf("%.4f", split.Results[1].Versus.P), "0.0386")

	var runs atomic.Int32
	coin := run(t, numbered(5), eval.Options{Repeat: 4, Parallel: 1}, passing("coin", func(int) bool { return runs.Add(1)%4 != 0 }))
	equal(t, "repeats that differ count in full", bounds(coin.Results[0]), "0.5313 0.8881")
}

func TestThreshold(t *testing.T) {
	for threshold, met := range map[float64]bool{-1: true, 0: false, 0.7: true, 0.71: false} {
		report := run(t, numbered(10), eval.Options{Threshold: threshold}, passing("", func(i int) bool { return i < 7 }))
		equal(t, fmt.Sprint("7 of 10 meet ", threshold), report.Check() == nil, met)
	}
}

func TestHostileTextStaysText(t *testing.T) {
	const hostile = "<script>alert(1)</script><img src=x>]]>\x1b[2J\x00"
	report := run(t, `- {name: "<i>name", user: Hi, expect: {call: buy}, forbid: "*"}`, eval.Options{},
		scripted("<u>subject", modeltest.Call(hostile, hostile), modeltest.Say(hostile)))

	page := written(t, report.WriteHTML)
	has(t, page, "&lt;script&gt;alert(1)", "&lt;i&gt;name", "width: 79.3%")
	for _, markup := range []string{"<script", "<img", "<i>", "<u>", "ZgotmplZ"} {
		equal(t, "the page has "+markup, strings.Contains(page, markup), false)
	}
	equal(t, "the text has an escape", strings.Contains(written(t, report.WriteText), "\x1b"), false)

	var junit struct {
		Failure string `xml:"testsuite>testcase>failure"`
	}
	equal(t, "reading JUnit", xml.Unmarshal([]byte(written(t, report.WriteJUnit)), &junit), nil)
	has(t, junit.Failure, "<img src=x>]]>")

	var again eval.Report
	equal(t, "reading JSON", json.Unmarshal([]byte(written(t, report.WriteJSON)), &again), nil)
	equal(t, "the answer", again.Results[0].Trials[0].Turns[0].Answer, hostile)
}
