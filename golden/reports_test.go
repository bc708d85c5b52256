package golden_test

import (
	"strings"
	"testing"

	"github.com/agentica-go/agentica/internal/corpus"
	"github.com/agentica-go/agentica/internal/scratch"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/loader"
)

// rightResults holds, for each report, parts of its input and output schemas,
// and what a model reads after sending the report's text to a tool that echoes it.
var rightResults = map[string]struct {
	input, output, diagnostic, answer string
	more                              map[string]string
}{
	"go-01": {
		input:  `{"type":"object","properties":{"owner":{"type":"string"},"title":{"type":"string"}},`,
		output: `"required":["title"]`, answer: `{"owner":"ops","title":"rotate"}`,
	},
	"go-03": {input: `"since":{"type":"string","format":"date-time"}},"required":["query"]`, answer: `{"query":"disk"}`},
	"go-04": {
		input:  `"contentEncoding":"base64"},"tag":{"type":"array","minItems":2,"maxItems":2,"items":{"type":"integer","minimum":0,"maximum":255}}`,
		answer: `{"blob":"aGk=","tag":[1,255]}`,
	},
	"go-05": {input: `"wait":{"type":"string","description":"A duration`, answer: `{"wait":"1m30s"}`},
	"go-06": {input: `"patch":{}`, answer: `{"patch":{"level":3,"tags":["a"]}}`},
	"go-07": {diagnostic: "Args.Fee: Money has its own MarshalJSON"},
	"go-08": {input: `"items":{"$ref":"#/$defs/Section"}`, answer: "outline.subs[0].subs[0].title: expected a string, got 5"},
	"go-10": {
		answer: `{"ticket":1234567890123456789}`,
		more: map[string]string{
			`{"ticket":9223372036854775808}`:    "ticket: expected at most 9223372036854775807, got 9223372036854775808",
			`{"ticket":"1234567890123456789",}`: `{"ticket":1234567890123456789}`,
		},
	},
	"go-13": {input: `"expire":{"type":"object","properties":{"days":{"type":"integer"`, answer: `expire.days: expected an integer, got "soon"`},
	"go-14": {input: `"value":{}`, answer: `{"key":"retries","value":[1,"two",null]}`},
	"go-15": {input: `{"type":"object","properties":{},"additionalProperties":false}`, answer: `{}`},
}

func TestReportedFaults(t *testing.T) {
	t.Parallel()
	var reports []struct {
		ID, Kind string
		Input    struct{ Go, Root, Raw any }
	}
	corpus.ReadJSON(t, &reports, "cases", "reports.json")
	m := scratch.New(t)
	var calls []call
	var answers []string
	for _, r := range reports {
		if r.Kind != "go-type" {
			continue
		}
		right, ok := rightResults[r.ID]
		if !ok {
			t.Fatalf("%s has no right result here", r.ID)
		}
		dir, root := strings.ReplaceAll(r.ID, "-", ""), r.Input.Root.(string)
		m.Write(dir+"/report.go", r.Input.Go.(string))
		m.Write(dir+"/echo.go", "package repro\n\nvar All = Tools\n\n//agentica:tool\nfunc Echo(v "+root+") "+root+" { return v }\n")
		if right.diagnostic == "" {
			calls, answers = append(calls, call{dir, "echo", r.Input.Raw.(string)}), append(answers, right.answer)
		}
		for text, answer := range right.more {
			calls, answers = append(calls, call{dir, "echo", text}), append(answers, answer)
		}
	}
	pkgs, diagnostics := compile(t, loader.Config{Dir: m.Dir}, "./...")
	for id, right := range rightResults {
		var input, output string
		for _, p := range pkgs {
			if strings.HasSuffix(p.Source.Path, strings.ReplaceAll(id, "-", "")) {
				input, output = ir.JSON(ir.InputView().Of(p.Tools[0].Args).Value()), ir.JSON(ir.OutputView().Result(p.Tools[0].Result).Value())
			}
		}
		for _, pair := range [][2]string{{input, right.input}, {output, right.output}, {diagnostics.Error(), right.diagnostic}} {
			if !strings.Contains(pair[0], pair[1]) {
				t.Errorf("%s: %s\nlacks %s", id, pair[0], pair[1])
			}
		}
	}
	for i, got := range run(t, m, calls) {
		if got != answers[i] {
			t.Errorf("%v: got %s, want %s", calls[i], got, answers[i])
		}
	}
}
