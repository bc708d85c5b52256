package validate_test

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/big"
	"net/netip"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/internal/corpus"
	"github.com/agentica-go/agentica/validate"
)

// outcome returns the mended text, or the feedback after a "!".
func outcome(t *testing.T, schema, text string, o validate.Options) string {
	t.Helper()
	mended, err := (&validate.Schema{Source: schema}).Check(text, o)
	if mended != "" && !json.Valid([]byte(mended)) {
		t.Errorf("%q was mended to %q", text, mended)
	}
	if _, ok := errors.AsType[*validate.Feedback](err); ok {
		return "!" + err.Error()
	}
	if err != nil {
		t.Fatal(err)
	}
	return mended
}

const cutOff = "!the text was cut off before its end; send it again, complete and shorter"

func TestMending(t *testing.T) {
	const schema = `{"type":"object","additionalProperties":false,"properties":{
		"n":{"type":"integer"}, "s":{"type":"string"}, "b":{"type":"boolean"}, "maybe":{"type":["integer","null"]},
		"list":{"type":"array","items":{"type":"number"}}, "any":{}, "id":{"type":"string","pattern":"^(0|-?[1-9][0-9]*)$"},
		"either":{"anyOf":[{"type":"integer"},{"type":"string"}]},
		"pair":{"anyOf":[
			{"type":"object","properties":{"a":{"type":"integer"},"b":{"type":"string"}}},
			{"type":"object","properties":{"a":{"type":"string"},"b":{"type":"integer"}}}]}}}`
	for _, c := range []struct{ text, want string }{
		{`{"n": 1.0}`, `{"n": 1.0}`},
		{" \n", `{}`},
		{"\ufeff{\"n\":1}\r\n", `{"n":1}`},
		{"```json\n{\"n\":1}\n```", `{"n":1}`},
		{`{"list":[1,2,],}`, `{"list":[1,2]}`},
		{"{n: 1, // one\n s: 'it\\'s' /* done */}", `{"n":1,"s":"it's"}`},
		{`{'b': False, 'maybe': None, 's': 'None'}`, `{"b":false,"maybe":null,"s":"None"}`},
		{`{"n":"9007199254740993","b":"true","list":"[1, \"2.5\"]"}`, `{"n":9007199254740993,"b":true,"list":[1,2.5]}`},
		{`"{\"n\":\"2\"}"`, `{"n":2}`},
		{`{"n":null,"maybe":null,"any":null}`, `{"maybe":null,"any":null}`},
		{`{"id":9007199254740993}`, `{"id":"9007199254740993"}`},
		{`{"either":"1","any":"2","n":"3"}`, `{"either":"1","any":"2","n":3}`},
		{`{"pair":{"a":"1","b":"x"}}`, `{"pair":{"a":1,"b":"x"}}`},

		{`{"pair":{"a":"1","b":"2"}}`, `!pair.a: expected an integer, got "1"`},
		{`{"n":"2.5"}`, `!n: expected an integer, got "2.5"`},
		{`{"n":"007"}`, `!n: expected an integer, got "007"`},
		{`{"s":5}`, `!s: expected a string, got 5`},
		{`{"list":"[1, 2"}`, `!list: expected an array, got "[1, 2"`},
		{`{"n":1,"n":2}`, `!n: the key appears twice; send it once`},
		{`{"any":[1e999]}`, `!any[0]: expected a number that a 64-bit float can hold, got 1e999`},
		{`{"s":"C:\new\dir"}`, `!not valid JSON at line 1, column 13; expected a valid escape (write a backslash as \\), got "\\dir\"}"`},
		{"{\"s\":\"\xff\"}", `!not valid JSON at line 1, column 7; expected UTF-8, got "\xff\"}"`},
		{`{"s":"\ud800"}`, `!not valid JSON at line 1, column 7; expected a valid escape (write a backslash as \\), got "\\ud800\"}"`},
		{`{"n":1}}`, `!not valid JSON at line 1, column 8; expected the end of the text, got "}"`},
		{`Sure: {"n":1}`, `!not valid JSON at line 1, column 1; expected a value, got "Sure: {\"n\":1}"`},
		{"```json\n{\"n\":1}", cutOff},
	} {
		if got := outcome(t, schema, c.text, validate.Options{}); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestNoPrefixIsMended(t *testing.T) {
	const text = `{"a": [1.5e3, -2, true, null, {"é": "x\n\u00e9\ud83d\ude00"}], "b": false}`
	for end := 1; end < len(text); end++ {
		if got := outcome(t, `{}`, text[:end], validate.Options{}); got != cutOff {
			t.Errorf("%s: got %s", text[:end], got)
		}
	}
}

func TestExactMendsNothing(t *testing.T) {
	for _, text := range []string{``, `{"n":1,}`, `{"n":"1"}`, `{'n':1}`, `{"n":null}`, "```{}```"} {
		if got := outcome(t, `{"type":"object","properties":{"n":{"type":"integer"}}}`, text, validate.Options{Exact: true}); got[0] != '!' {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestReportedArguments(t *testing.T) {
	want := map[string]string{
		"args-01": `{"window":{"hours":6},"memo":"{\"keep\": true}"}`,
		"args-02": `{"count":25,"zip":"01234"}`,
		"args-05": `{"region":"west"}`,
		"args-06": `{"opts":{"mode":"None of it","fast":true,"cap":null}}`,
		"args-07": cutOff,
		"args-08": "!several values are joined here; send exactly one object per call",
		"args-09": `{}`,
		"args-11": `{"poem":"first\n\tsecond"}`,
	}
	var reports []struct {
		ID, Kind string
		Input    struct {
			Schema json.RawMessage
			Raw    string
		}
	}
	corpus.ReadJSON(t, &reports, "cases", "reports.json")
	for _, r := range reports {
		if want[r.ID] != "" {
			if got := outcome(t, string(r.Input.Schema), r.Input.Raw, validate.Options{}); got != want[r.ID] {
				t.Errorf("%s: got %s", r.ID, got)
			}
			delete(want, r.ID)
		}
	}
	if len(want) > 0 {
		t.Errorf("no reports for %v", want)
	}
}

func TestFeedback(t *testing.T) {
	const schema = `{"type":"object","additionalProperties":false,"required":["query","when"],"properties":{
		"query":{"type":"string","minLength":1}, "when":{"type":"string","format":"date"},
		"limit":{"type":"integer","minimum":1,"maximum":50}, "genre":{"enum":["thriller","poetry"]},
		"labels":{"type":"object","propertyNames":{"maxLength":3},"additionalProperties":{"type":"boolean"}},
		"id":{"anyOf":[{"type":"integer"},{"type":"string","enum":["latest"]}]},
		"shapes":{"type":"array","uniqueItems":true,"items":{"oneOf":[
			{"type":"object","required":["kind","r"],"properties":{"kind":{"const":"circle"},"r":{"type":"number","exclusiveMinimum":0}}},
			{"type":"object","required":["kind","side"],"properties":{"kind":{"const":"square"},"side":{"type":"number"}}}]}}}}`
	const text = `{"shapes":[{"kind":"circle","r":0},{"kind":"sqare"},{"kind":"square"},{"kind":"square"}],"limit":500,"qeury":"x",
		"genre":"Thriller","labels":{"a.b":1,"long":true},"id":"lates","zzz":1}`
	const want = `!shapes: expected no repeated items, got the same at [2] and [3]
shapes[0].r: expected more than 0, got 0
shapes[1].kind: expected one of "circle", "square", got "sqare"; did you mean "square"?
shapes[2].side: missing; expected a number
shapes[3].side: missing; expected a number
limit: expected at most 50, got 500
qeury: unknown key; did you mean "query"?
genre: expected one of "thriller", "poetry", got "Thriller"; did you mean "thriller"?
labels["a.b"]: expected a boolean, got 1
labels.long: the key is not allowed; expected at most 3 characters, got 4 characters
id: expected an integer or "latest", got "lates"; did you mean "latest"?
zzz: unknown key; expected one of "query", "when", "limit", "genre", "labels", "id", "shapes"
query: missing; expected a string
when: missing; expected a string in date format`
	for range 20 { // the general validator walks maps
		if got := outcome(t, schema, text, validate.Options{}); got != want {
			t.Fatalf("got\n%s", got)
		}
	}
}

func TestLimits(t *testing.T) {
	nest := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	sized := func(n int) string { return `"` + strings.Repeat("x", n-2) + `"` }
	for _, text := range []string{nest(validate.DefaultMaxDepth), sized(validate.DefaultMaxBytes)} {
		if got := outcome(t, `{}`, text, validate.Options{}); got != text {
			t.Errorf("at the limit: %.100s", got)
		}
	}
	const alike = `{"anyOf":[{"type":"array","items":{"$ref":"#"},"minItems":2},{"type":"array","items":{"$ref":"#"},"maxItems":0}]}`
	for _, c := range []struct{ schema, text, want string }{
		{`{}`, nest(validate.DefaultMaxDepth + 1), "at most 128 levels of nesting"},
		{`{}`, nest(1 << 20), "at most 128 levels of nesting"},
		{`{}`, sized(validate.DefaultMaxBytes + 1), "at most 4194304 bytes"},
		{`{"minimum":0}`, `1e-999999999`, "a number that a 64-bit float can hold"},
		{alike, nest(100), "too many nested alternatives"},
		{`{"items":{"type":"string"}}`, "[" + strings.Repeat("1,", 5000) + "1]", "and 4901 more"},
	} {
		if got := outcome(t, c.schema, c.text, validate.Options{}); !strings.Contains(got, c.want) {
			t.Errorf("want %s, got %.200s", c.want, got)
		}
	}
}

func TestSchemaCannotReadFiles(t *testing.T) {
	_, err := (&validate.Schema{Source: `{"$ref":"file:///schema.json"}`}).Check(`1`, validate.Options{})
	if err == nil || !strings.Contains(err.Error(), "no URLLoader") {
		t.Errorf("got %v", err)
	}
}

func ExampleSchema_Check() {
	schema := &validate.Schema{Source: `{"type":"object","properties":{"count":{"type":"integer"},"unit":{"enum":["kg","lb"]}}}`}
	mended, _ := schema.Check(`{'count': '25',}`, validate.Options{})
	fmt.Println(mended)
	_, err := schema.Check(`{"count": "many", "unit": "KG"}`, validate.Options{})
	fmt.Println(err)
	// Output:
	// {"count":25}
	// count: expected an integer, got "many"
	// unit: expected one of "kg", "lb", got "KG"; did you mean "kg"?
}

func TestUnmarshalErrorsHaveNoGoNames(t *testing.T) {
	schema := &validate.Schema{Source: `{"type":"string"}`}
	for want, v := range map[string]encoding.TextUnmarshaler{
		`unable to parse IP; got "bad"`:               new(netip.Addr),
		`cannot unmarshal "bad"; got "bad"`:           new(big.Rat),
		`level string "bad": unknown name; got "bad"`: new(slog.Level),
	} {
		_, _, err := validate.Decode(`"bad"`, schema, func(s *validate.Scanner, _ *struct{}) { s.UnmarshalText(v, s.Text()) }, validate.Options{})
		if err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
