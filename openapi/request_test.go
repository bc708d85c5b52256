package openapi_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"mime"
	"net/http/httputil"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/internal/corpus"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/openapi"
	"github.com/agentica-go/agentica/runtime/httptool"
	"github.com/agentica-go/agentica/runtime/tool"
)

// send calls a package's first tool, and returns the request as the server got it, or the failure.
func send(t *testing.T, p *ir.Package, args string) string {
	t.Helper()
	server := newRecorder(t)
	set, err := httptool.Tools(p, httptool.Config{BaseURL: server.URL, Auth: httptool.Token("s3cret")})
	if err != nil {
		t.Fatal(err)
	}
	registry, _ := tool.NewRegistry(set)
	d := tool.Dispatcher{Registry: registry, Policies: []tool.Policy{tool.Allow.For("*")}}
	result := d.Dispatch(tool.WithHost(t.Context(), "tenant", "acme"), tool.Request{Name: set[0].Name, Arguments: args})
	if (result.Failure == nil) != (server.last != nil) {
		t.Fatalf("request %v, failure %v", server.last, result.Failure)
	}
	if result.Failure != nil {
		return result.Failure.Text
	}
	head, _ := httputil.DumpRequest(server.last, false)
	_, params, _ := mime.ParseMediaType(server.last.Header.Get("Content-Type"))
	return strings.NewReplacer("\r\n", "\n", cmp.Or(params["boundary"], "B"), "B").Replace(string(head) + string(server.body) + "$")
}

type requestCase struct {
	name, head, path, operation, args string
	want                              []string // $ marks the end of the request
}

func (c requestCase) document() string {
	return fmt.Sprintf("%s\npaths: {%q: {post: {%s}}}", cmp.Or(c.head, "openapi: 3.2.0"), cmp.Or(c.path, "/a"), c.operation)
}

func content(mediaType, media string) string {
	return fmt.Sprintf("requestBody: {content: {%q: {%s}}}", mediaType, media)
}

const (
	swagger = "swagger: '2.0'"
	form    = "application/x-www-form-urlencoded"
)

var requestCases = []requestCase{
	{name: "absent, null and zero", operation: "parameters: [{name: a, in: query, schema: {default: 5}}, {name: b, in: query, schema: {}}, {name: c, in: query, schema: {}}], " + content("application/json", ""),
		args: `{"b":null,"c":0,"body":{"x":null,"y":0,"z":"","n":9007199254740993}}`, want: []string{"/a?b=&c=0 ", `{"x":null,"y":0,"z":"","n":9007199254740993}$`}},
	{name: "absent body", operation: content("application/json", ""), args: `{}`, want: []string{"Content-Length: 0", "\n\n$"}},
	{name: "integer in another spelling", operation: "parameters: [{name: n, in: query, schema: {type: integer}}]", args: `{"n":1e3}`, want: []string{"?n=1000 "}},
	{name: "parameter as JSON", operation: "parameters: [{name: q, in: query, content: {application/json: {schema: {type: object}}}}]", args: `{"q":{"a":1}}`, want: []string{"?q=%7B%22a%22%3A1%7D "}},
	{name: "whole query", operation: "parameters: [{name: q, in: querystring, content: {" + form + ": {schema: {type: object}}}}]", args: `{"q":{"a":"b c","d":[1,2]}}`, want: []string{"?a=b%20c&d=1&d=2 "}},
	{name: "reserved characters", operation: "parameters: [{name: q, in: query, allowReserved: true}]", args: `{"q":"a/b:c&d#e%2F%"}`, want: []string{"?q=a/b:c%26d%23e%2F%25 "}},
	{name: "query and fragment in the path", path: "/a b/{id}?uploads&x={x}#Action", operation: "parameters: [{name: id, in: path}, {name: x, in: path}]",
		args: `{"id":"c/d","x":"1"}`, want: []string{"/a%20b/c%2Fd?uploads&x=1 "}},
	{name: "version header", operation: "parameters: [{name: Acme-Version, in: header, schema: {default: '2027-01'}}]", args: `{}`, want: []string{"Acme-Version: 2027-01"}},
	{name: "nested form keys", operation: content(form, "encoding: {items: {style: deepObject}, meta: {style: deepObject}, ids: {explode: false}}"),
		args: `{"body":{"items":[{"price":{"n":1}}],"meta":{},"ids":[1,2],"tags":["a","b"],"o":{"k":1}}}`,
		want: []string{"\nitems%5B0%5D%5Bprice%5D%5Bn%5D=1&meta=&ids=1,2&tags=a&tags=b&o=%7B%22k%22%3A1%7D$"}},
	{name: "multipart", operation: content("multipart/form-data", "schema: {properties: {file: {type: string, format: binary}}}, encoding: {file: {contentType: 'image/png, image/gif'}}"),
		args: `{"body":{"file":"AAE=","file_filename":"../a\"b.png","tags":["x","y"],"o":{"k":1}}}`,
		want: []string{"multipart/form-data; boundary=B", `name="file"; filename="a\"b.png"` + "\nContent-Type: image/png\n\n\x00\x01\n--B\n" + `Content-Disposition: form-data; name="tags"`,
			`name="tags"` + "\n\ny\n", "Content-Type: application/json\n\n" + `{"k":1}`}},
	{name: "text", operation: content("text/csv", "schema: {type: string}"), args: `{"body":"a,\"b\""}`, want: []string{"Content-Type: text/csv", "\n\na,\"b\"$"}},
	{name: "bytes", operation: content("image/png", ""), args: `{"body":"AAE="}`, want: []string{"Content-Type: image/png", "\n\n\x00\x01$"}},
	{name: "any media type", operation: content("*/*", "schema: {type: object}"), args: `{"body":{}}`, want: []string{"Content-Type: application/json", "{}$"}},
	{name: "Swagger lists", head: swagger + "\nbasePath: /v1/", operation: "parameters: [{name: a, in: query, type: array}, {name: b, in: query, type: array, collectionFormat: multi}, {name: c, in: formData, type: array, collectionFormat: tsv}]",
		args: `{"a":[1,2],"b":[1,2],"body":{"c":[1,2]}}`, want: []string{"/v1/a?a=1,2&b=1&b=2 ", form, "c=1%092$"}},
	{name: "Swagger file and token", head: swagger, operation: "parameters: [{name: f, in: formData, type: file}, {name: api_key, in: formData, type: string}]",
		args: `{"body":{"f":"aGk="}}`, want: []string{`filename="f"`, "\n\nhi\n", `name="api_key"` + "\n\ns3cret\n"}},
	{name: "Swagger body", head: swagger + "\nproduces: [text/xml, application/json]", operation: "parameters: [{name: pet, in: body, schema: {type: array}}], responses: {200: {}}",
		args: `{"body":[1]}`, want: []string{"Accept: application/json", "Content-Type: application/json", "[1]$"}},
	{name: "no scheme described", args: `{}`, want: []string{"Authorization: Bearer s3cret"}},
	{name: "key in the path", path: "/{api_key}/a", args: `{}`, want: []string{"POST /s3cret/a "}},
}

func TestRequests(t *testing.T) {
	for _, c := range requestCases {
		t.Run(c.name, func(t *testing.T) {
			p, _ := parse(t, c.document())
			wantText(t, send(t, p, c.args), c.want...)
		})
	}
}

// The rows follow the specification's table of style examples.
func TestStyles(t *testing.T) {
	values := []string{`"blue"`, `["blue","black"]`, `{"R":100,"G":200}`}
	for _, c := range [][]string{
		{"path", "simple", "false", "/blue", "/blue,black", "/R,100,G,200"},
		{"path", "simple", "true", "/blue", "/blue,black", "/R=100,G=200"},
		{"path", "label", "false", "/.blue", "/.blue,black", "/.R,100,G,200"},
		{"path", "label", "true", "/.blue", "/.blue.black", "/.R=100.G=200"},
		{"path", "matrix", "false", "/;c=blue", "/;c=blue,black", "/;c=R,100,G,200"},
		{"path", "matrix", "true", "/;c=blue", "/;c=blue;c=black", "/;R=100;G=200"},
		{"query", "form", "false", "?c=blue", "?c=blue,black", "?c=R,100,G,200"},
		{"query", "form", "true", "?c=blue", "?c=blue&c=black", "?R=100&G=200"},
		{"query", "spaceDelimited", "false", "?c=blue", "?c=blue%20black", "?c=R%20100%20G%20200"},
		{"query", "pipeDelimited", "false", "?c=blue", "?c=blue%7Cblack", "?c=R%7C100%7CG%7C200"},
		{"query", "deepObject", "true", "?c=blue", "?c%5B0%5D=blue&c%5B1%5D=black", "?c%5BR%5D=100&c%5BG%5D=200"},
		{"header", "simple", "false", "C: blue", "C: blue,black", "C: R,100,G,200"},
		{"header", "simple", "true", "C: blue", "C: blue,black", "C: R=100,G=200"},
		{"cookie", "form", "false", "Cookie: c=blue", "Cookie: c=blue,black", "Cookie: c=R,100,G,200"},
		{"cookie", "cookie", "true", "Cookie: c=blue", "Cookie: c=blue; c=black", "Cookie: R=100; G=200"},
	} {
		document, end := requestCase{operation: fmt.Sprintf("parameters: [{name: c, in: %s, style: %s, explode: %s, schema: {}}]", c[0], c[1], c[2])}, "\n"
		if c[0] == "path" {
			document.path = "/{c}"
		}
		if c[0] == "path" || c[0] == "query" {
			end = " HTTP"
		}
		p, _ := parse(t, document.document())
		for i, value := range values {
			wantText(t, send(t, p, `{"c":`+value+`}`), c[3+i]+end)
		}
	}
}

func TestArgumentsCannotLeaveTheirPlace(t *testing.T) {
	p, _ := parse(t, requestCase{path: "/a/{id}/b", operation: `parameters: [{name: id, in: path}, {name: h, in: header}, {name: c, in: cookie},
  {name: raw, in: cookie, style: cookie}, {name: q, in: query}, {name: o, in: query, schema: {type: object}}, {name: api_key, in: query}]`}.document())
	for args, want := range map[string]string{
		`"id":"x/y?z#w"`:                "POST /a/x%2Fy%3Fz%23w/b?",
		`"id":"%2e%2e"`:                 "POST /a/%252e%252e/b?",
		`"id":"//other.test/@"`:         "POST /a/%2F%2Fother.test%2F%40/b?",
		`"id":"a..b"`:                   "POST /a/a..b/b?",
		`"id":".."`:                     "id: a part of the path cannot",
		`"id":"."`:                      "id: a part of the path cannot",
		`"id":""`:                       "id: a part of the path cannot",
		`"id":"x/../../y"`:              "id: a part of the path cannot",
		`"id":"..\\y"`:                  "id: a part of the path cannot",
		`"id":"1","h":"x\r\nOther: y"`:  "h: a header cannot",
		`"id":"1","c":"x; admin=1"`:     "Cookie: c=x%3B%20admin%3D1\n",
		`"id":"1","raw":"x; admin=1"`:   "raw: a cookie cannot",
		`"id":"1","q":"x&admin=1"`:      "?q=x%26admin%3D1&api_key=s3cret ",
		`"id":"1","o":{"API_KEY":"x"}`:  "belongs to another part",
		`"id":"1","o":{"_method":"x"}`:  "belongs to another part",
		`"id":"1","q":"x","o":{"q":1}`:  "belongs to another part",
		`"id":"1","Authorization":"me"`: "are not valid",
	} {
		wantText(t, send(t, p, "{"+args+"}"), want)
	}
}

func TestOverride(t *testing.T) {
	document := requestCase{path: "/{org}/a", operation: `operationId: a, parameters: [{name: org, in: path}, {name: "p[n]", in: query}, {name: debug, in: query}], ` +
		content("application/json", "schema: {properties: {owner: {type: string}, list: {items: {properties: {x: {}}}}}}")}.document()
	apply := func(parameters string) (*ir.Package, error) {
		p, _ := parse(t, document)
		return p, openapi.Override(p, "o.yaml", []byte("version: 1\ntools: {a: {name: b, parameters: {"+parameters+"}}}"))
	}
	p, err := apply("org: {host: tenant}, p_n: {name: page}, debug: {hide: true}, body: {name: item, properties: {owner: {host: tenant}}}")
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, send(t, p, `{"page":"2","item":{"OWNER":"me","owner":"me","z":1}}`), "POST /acme/a?p%5Bn%5D=2 ", `{"z":1,"owner":"acme"}$`)
	wantText(t, send(t, p, `{}`), `{"owner":"acme"}$`)
	wantText(t, send(t, p, `{"org":"other"}`), "arguments for b are not valid")
	for parameters, want := range map[string]string{
		"body: {properties: {owner: {name: who}}}":                      "only parameters can be renamed",
		"body: {properties: {list: {properties: {x: {host: tenant}}}}}": "has no one place",
		"org: {required: false}":                                        "part of the path",
	} {
		_, err := apply(parameters)
		wantText(t, err, want)
	}
}

// TestReports holds the faults that users of other tools reported.
func TestReports(t *testing.T) {
	var reports []struct {
		ID, Kind string
		Input    json.RawMessage
	}
	corpus.ReadJSON(t, &reports, "cases", "reports.json")
	type call struct{ args, want, shows string }
	right := map[string][]call{
		"api-01": {{args: `{"year":{"gte":1990,"lt":2000}}`, want: "/books?year%5Bgte%5D=1990&year%5Blt%5D=2000 "}},
		"api-03": {{args: `{"code":"old","body":{"code":"new"}}`, want: "PUT /shelves/old "}, {args: `{"code":"old","body":{"code":"new"}}`, want: "\n\n" + `{"code":"new"}$`}},
		"api-04": {{`{"body":[3,9]}`, "\n\n[3,9]$", `"required":["body"]`}},
		"api-06": {{args: `{"locale":"de","body":{"text":"a&b c","pinned":true}}`, want: "Content-Type: " + form + "\nCookie: locale=de\nUser-Agent: agentica\n\ntext=a%26b+c&pinned=true$"}},
		"api-07": {{args: `{"due_lt":"2027-02-01","due_gt":"2027-01-01","page_size":10,"top":3}`, want: "?due%3C=2027-02-01&due%3E=2027-01-01&page%5Bsize%5D=10&%24top=3 "}},
		"api-08": {{`{"body":{"label":"anon"}}`, `{"label":"anon"}$`, `"body":{"type":"object","properties":{"label":{"type":"string"}},"required":["label"]}`}},
		"api-11": {{args: `{}`, want: "GET /library/v2/branches "}},
		"api-12": {
			{`{"body":{"amount":0}}`, "are not valid", `{"type":"number","exclusiveMinimum":0,"maximum":50}`},
			{args: `{"body":{"amount":0.5}}`, want: "0.5}$"}, {args: `{"body":{"amount":50}}`, want: "50}$"},
		},
	}
	for _, report := range reports {
		if report.Kind != "openapi" {
			continue
		}
		t.Run(report.ID, func(t *testing.T) {
			input, _ := ir.ParseJSON(report.Input)
			document, _ := ir.Lookup(input, "document")
			p, _ := parse(t, ir.JSON(document))
			if right[report.ID] == nil {
				t.Fatal("no test for this report")
			}
			for _, c := range right[report.ID] {
				wantText(t, send(t, p, c.args), c.want)
				wantText(t, ir.JSON(ir.InputView().Of(p.Tools[0].Args).Value()), c.shows)
			}
			if address, ok := ir.Lookup(input, "values", "documentURL"); ok {
				_, err := httptool.Tools(p, httptool.Config{})
				wantText(t, err, "names no host")
				p, _, _ = openapi.Parse([]byte(ir.JSON(document)), openapi.Options{URL: address.(string)})
				wantText(t, p.API.Server.URL, "https://api.example.test/library/v2")
			}
		})
	}
}
