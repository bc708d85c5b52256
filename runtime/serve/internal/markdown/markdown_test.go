package markdown_test

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/runtime/serve/internal/markdown"
)

var cases = map[string]string{
	"# A *b* **c** ~~d~~":                      "h1(A em(b) strong(c) del(d))",
	`\*a\* &lt; \&amp; ` + "`&lt; \\*`":        `p(*a* < &amp; code(&lt; \*))`,
	"3. a\n   - [x] b":                         "ol[3](li(span(a)ul(li(span(☑ b)))))",
	"|a|b|\n|-|-:|\n|1|2|":                     "table(tr(th(a)th[right](b))tr(td(1)td[right](2)))",
	"```go\nx := <-c":                          "pre[go](x := <-c\n)",
	"[a](https://x.example/?a=1&b=2)":          "p(a[https://x.example/?a=1&b=2](a))",
	"ann@x.example":                            "p(a[mailto:ann@x.example](ann@x.example))",
	"![chart](https://x.example/c.png)":        "p(a[https://x.example/c.png](Image: chart))",
	"[a](java&#115;cript:alert(1)) [b](/api/)": "p(span(a) span(b))",
	"<script>\nalert(1)\n</script>":            "p(<script>\nalert(1)\n</script>)",
	"a <img src=x> b":                          "p(a <img src=x> b)",
}

func show(nodes []markdown.Node) string {
	var s strings.Builder
	for _, n := range nodes {
		if s.WriteString(n.Tag); n.Arg != "" {
			s.WriteString("[" + n.Arg + "]")
		}
		if n.Tag == "" {
			s.WriteString(n.Text)
		} else {
			s.WriteString("(" + n.Text + show(n.Children) + ")")
		}
	}
	return s.String()
}

func TestParse(t *testing.T) {
	for source, want := range cases {
		if got := show(markdown.Parse([]byte(source))); got != want {
			t.Errorf("%q gave %q, want %q", source, got, want)
		}
	}
	for _, depth := range []int{1000, 100_000} {
		if got := show(markdown.Parse([]byte(strings.Repeat(">", depth) + "deep"))); !strings.Contains(got, "deep") || strings.Count(got, "(") > 40 {
			t.Errorf("%d quotes gave %.500s", depth, got)
		}
	}
}

// FuzzReply checks that the pieces add up to the whole, and that the tree is harmless.
func FuzzReply(f *testing.F) {
	for source := range cases {
		f.Add("First.\n\n"+source, uint(12))
	}
	tags := regexp.MustCompile(`^(|p|h[1-6]|blockquote|[uo]l|li|em|strong|del|code|pre|hr|span|table|t[rhd]|a)$`)
	safe := regexp.MustCompile(`^(https?://|mailto:)`)
	f.Fuzz(func(t *testing.T, source string, cut uint) {
		cut %= uint(len(source) + 1)
		var reply markdown.Reply
		_, first := reply.Add(source[:cut])
		from, rest := reply.Add(source[cut:])
		whole := markdown.Parse([]byte(source))
		if joined := slices.Concat(first[:from], rest); len(joined)+len(whole) > 0 && !reflect.DeepEqual(joined, whole) {
			t.Errorf("in pieces %s, whole %s", show(joined), show(whole))
		}
		for len(whole) > 0 {
			n := whole[0]
			if whole = append(whole[1:], n.Children...); !tags.MatchString(n.Tag) || n.Tag == "a" && !safe.MatchString(n.Arg) {
				t.Errorf("%+v", n)
			}
		}
	})
}
