package openapi_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf16"

	"github.com/agentica-go/agentica/emit"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/openapi"
)

func parse(t *testing.T, document string) (*ir.Package, ir.Diagnostics) {
	t.Helper()
	p, warnings, err := openapi.Parse([]byte(document), openapi.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p, warnings
}

func manifest(t *testing.T, p *ir.Package) string {
	t.Helper()
	text, err := p.Manifest()
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func toolNames(p *ir.Package) string {
	var names []string
	for _, t := range p.Tools {
		names = append(names, t.Name)
	}
	return strings.Join(names, " ")
}

func argumentNames(t *ir.Tool) string {
	var names []string
	for _, p := range t.Args.Properties {
		names = append(names, p.Name)
	}
	return strings.Join(names, " ")
}

func wantText(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			t.Errorf("want %q in:\n%v", part, got)
		}
	}
}

const cleanJSON = `{"openapi": "3.1", "info": {"title": "Post", "version": "1.10"}, "paths": {"/a": {"get": {
	"description": "One.\nTwo é.",
	"parameters": [
		{"name": "zip", "in": "query", "required": true, "schema": {"type": "string", "enum": ["007", "1.10", "no", "2020-01-01", "true"]}},
		{"name": "200", "in": "query", "schema": {"type": "integer", "minimum": 16, "maximum": 9007199254740993}}],
	"responses": {"200": {"content": {"application/json": {"schema": {"type": "boolean"}}}}}}}}}`

const casualYAML = `---
# As people write it.
openapi: 3.1
info: {title: Post, version: 1.10}
x-base: &base {in: query, name: other}
paths:
  /a:
    get:
      description: |
        One.
        Two é.
      parameters:
      - <<: *base
        name: zip
        required: yes
        schema: {type: string, enum: [007, 1.10, no, 2020-01-01, true]}
      - {<<: *base, name: 200, schema: {type: integer, minimum: 0x10, maximum: 9007199254740993}}
      responses:
        200:
          content: {application/json: {schema: {type: boolean}}}
`

func TestSpellingsGiveTheSameTools(t *testing.T) {
	p, _ := parse(t, cleanJSON)
	want := manifest(t, p)
	wantText(t, want, "9007199254740993", `"007", "1.10", "no", "2020-01-01", "true"`)
	for _, text := range []string{cleanJSON, casualYAML} {
		wide := []byte{0xff, 0xfe}
		for _, unit := range utf16.Encode([]rune(text)) {
			wide = append(wide, byte(unit), byte(unit>>8))
		}
		for name, variant := range map[string]string{
			"plain": text, "BOM": "\ufeff" + text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "UTF-16": string(wide),
		} {
			if p, warnings := parse(t, variant); manifest(t, p) != want || warnings != nil {
				t.Errorf("%s: got %v\n%s\nwant\n%s", name, warnings, manifest(t, p), want)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	bomb := "openapi: 3.0.0\nx-0: &a0 [x, x]\n"
	for i := 1; i < 60; i++ {
		bomb += fmt.Sprintf("x-%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for document, want := range map[string]string{
		bomb:                                "aliases expand",
		"openapi: 3.0.0\npaths: &a {b: *a}": "inside its own anchor",
		`{"a":` + strings.Repeat("[", 600) + strings.Repeat("]", 600) + "}": "nests more than",
		"":                                   "empty",
		"openapi: 3.0.0\ninfo:\n\ttitle: a":  `line 3: found character that cannot start any token: "\ttitle: a"`,
		"<html></html>":                      "not an OpenAPI document",
		"swagger: '1.2'":                     "version 1.2",
		"openapi: 3.0.0\npaths: {}":          "no operations",
		"{\"openapi\": \"3.0.0\",\n\"a\": [": "line 2",
		"openapi: 3.0.0\ntitle: caf\xe9":     "line 2 is not UTF-8",
	} {
		_, _, err := openapi.Parse([]byte(document), openapi.Options{})
		wantText(t, err, want)
	}
}

func TestAFlawCostsOnlyItsPlace(t *testing.T) {
	const flawed = `{"openapi": "3.0.0", "paths": {
"/a/{id}": {"post": {"parameters": [{"$ref": "#/p"}, {"name": "q", "in": "query", "schema": {"$ref": "#/A"}}],
  "requestBody": {"content": {"application/json": {"schema": {"properties": {
    "lost": {"$ref": "#/nowhere"},
    "odd": {"type": "colour"},
    "good": {"type": "boolean", "maxLength": "many"}}}}}}}},
"/b": {"$ref": "#/paths/~1b"}},
"p": {"$ref": "#/p"},
"A": {"$ref": "#/B"},
"B": {"allOf": [{"$ref": "#/A"}]}}`
	for _, document := range []string{flawed, flawed + " # which makes it YAML"} {
		p, warnings := parse(t, document)
		wantText(t, warnings,
			"document:2:13: warning: #/paths/~1a~1{id}/post: no parameter describes {id}",
			"document:2:37: warning: #/paths/~1a~1{id}/post/parameters/0: its references go round in a cycle",
			"document:4:14: ", `"#/nowhere": nothing is there; the schema accepts any value`,
			"document:5:13: ", `"colour" is not a type`, "document:6:33: ",
			"document:7:1: ", "document:9:1: warning: #/A: A is defined by a cycle")
		wantText(t, p.Tools[0].Pos, "document:2:13")
		wantText(t, ir.JSON(p.Tools[0].Args.Value()), `"q":{},"id":{"type":"string"}`, `{"lost":{},"odd":{},"good":{"type":"boolean"}}`)
	}
}

func withParameter(ref string) string {
	return `{"openapi": "3.0.0", "servers": [{"url": "v2"}], "paths": {"/a": {"get": {"parameters": [{"$ref": "` + ref + `"}]}}}}`
}

const sharedParameter = "{name: shared, in: query}"

func TestReferencesStayInTheFolder(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) string {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return name
	}
	outside := write("other/p.yaml", sharedParameter)
	write("api/sub dir/p.yaml", "$ref: ../q.yaml#/p")
	write("api/q.yaml", "p: "+sharedParameter)
	if err := os.Symlink(outside, filepath.Join(dir, "api/link.yaml")); err != nil {
		t.Skip(err)
	}
	for _, c := range []struct {
		ref, allow, want string
	}{
		{"sub%20dir/p.yaml", "", "shared"},
		{"../other/p.yaml", "", ""},
		{filepath.ToSlash(outside), "", ""},
		{"link.yaml", "", ""},
		{"../other/p.yaml", filepath.Dir(outside), "shared"},
	} {
		p, warnings, err := openapi.Load(t.Context(), write("api/root.json", withParameter(c.ref)), openapi.Options{Allow: strings.Fields(c.allow)})
		if err != nil || argumentNames(p.Tools[0]) != c.want || (warnings == nil) != (c.want != "") {
			t.Errorf("%+v: %v, %v", c, warnings, err)
		}
	}
	fsys := fstest.MapFS{"a/root.json": {Data: []byte(withParameter("../p.yaml"))}, "p.yaml": {Data: []byte(sharedParameter)}}
	if _, warnings, err := openapi.LoadFS(fsys, "a/root.json", openapi.Options{}); warnings != nil || err != nil {
		t.Error(warnings, err)
	}
}

func TestNothingIsFetchedUnlessAsked(t *testing.T) {
	var fetched []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch fetched = append(fetched, r.URL.Path); r.URL.Path {
		case "/docs/root.json":
			fmt.Fprint(w, withParameter(r.URL.Query().Get("ref")))
		case "/docs/moved.yaml":
			http.Redirect(w, r, "/private/p.yaml", http.StatusFound)
		default:
			fmt.Fprint(w, sharedParameter)
		}
	}))
	defer server.Close()
	local := filepath.Join(t.TempDir(), "root.json")
	if err := os.WriteFile(local, []byte(withParameter(server.URL+"/docs/p.yaml")), 0o600); err != nil {
		t.Fatal(err)
	}
	root := server.URL + "/docs/root.json?ref="
	for _, c := range []struct{ location, allow, want string }{
		{local, "", ""},
		{local, server.URL + "/doc", ""},
		{local, server.URL + "/docs", "/docs/p.yaml"},
		{root + "p.yaml", "", "/docs/root.json /docs/p.yaml"},
		{root + "../private/p.yaml", "", "/docs/root.json"},
		{root + "moved.yaml", "", "/docs/root.json /docs/moved.yaml"},
	} {
		fetched = nil
		p, _, err := openapi.Load(t.Context(), c.location, openapi.Options{Allow: strings.Fields(c.allow)})
		if err != nil || strings.Join(fetched, " ") != c.want {
			t.Fatalf("%+v: fetched %v, %v", c, fetched, err)
		}
		if c.location != local && p.API.Server.URL != server.URL+"/docs/v2" {
			t.Errorf("the server is %s", p.API.Server.URL)
		}
	}
}

func TestToolNames(t *testing.T) {
	long := strings.Repeat("veryLong", 12)
	paths := []string{
		"/users/{id}: {get: {}, put: {operationId: users/update-one}, delete: {operationId: 删除}}",
		"/a: {get: {operationId: getUser}, post: {operationId: 2faÉtat}}",
		"/b: {get: {operationId: " + long + "A}, put: {operationId: " + long + "B}}",
		"/v2/a: {get: {operationId: get_user}}",
	}
	load := func(paths []string) map[string]string {
		p, _ := parse(t, "openapi: 3.0.0\npaths:\n  "+strings.Join(paths, "\n  "))
		names := map[string]string{}
		for _, tool := range p.Tools {
			if names[tool.Name] != "" || !portable.MatchString(tool.Name) {
				t.Errorf("bad name %q", tool.Name)
			}
			names[tool.Name] = tool.HTTP.Method + " " + tool.HTTP.Path
		}
		return names
	}
	few, all := load(paths[:3]), load(paths)
	wantText(t, few, "get_users_by_id:GET", "users_update_one:PUT", "delete_users_by_id:", "get_user:GET /a", "op_2fa_etat:")
	slices.Reverse(paths)
	if reversed := load(paths); fmt.Sprint(reversed) != fmt.Sprint(all) {
		t.Errorf("order changes names:\n%v\n%v", all, reversed)
	}
	for name, route := range few {
		if all[name] != route {
			t.Errorf("another operation took the name %s", name)
		}
	}
}

func TestArgumentNames(t *testing.T) {
	p, _ := parse(t, `openapi: 3.0.0
paths:
  /{id}:
    parameters: [{name: id, in: query}, {name: id, in: path}]
    post:
      requestBody: {content: {text/plain: {}}}
      parameters: [{name: "page[size]", in: query}, {name: page_size, in: query}, {name: body, in: query}, {name: petId, in: query},
        {name: X-Trace-ID, in: header}, {name: "due<=", in: query}, {name: 2d, in: query}, {name: Host, in: header}]`)
	if got, want := argumentNames(p.Tools[0]), "id_query id page_size_query page_size body_query petId x_trace_id due_lte _2d body"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestCredentialsAreNoArguments(t *testing.T) {
	const document = `openapi: 3.0.0
components: {securitySchemes: {k: {type: apiKey, in: query, name: k}}}
paths:
  /{apikey}/keys/{api_key}/{authorization}:
    get:
      parameters: [{name: apikey, in: path}, {name: api_key, in: path}, {name: authorization, in: path}, {name: k, in: query},
        {name: Authorization, in: header}, {name: X-Acme-Api-Key, in: header}, {name: access_token, in: query},
        {name: token, in: query, description: Authentication token.}, {name: key, in: query, description: The sort key.},
        {name: page_token, in: query}, {name: Idempotency-Key, in: header}]`
	p, _ := parse(t, document)
	if got := argumentNames(p.Tools[0]); got != "api_key authorization key page_token idempotency_key" {
		t.Error(got)
	}
	p, _, _ = openapi.Parse([]byte(document), openapi.Options{NotSecret: []string{"access_token"}})
	wantText(t, argumentNames(p.Tools[0]), "access_token")
}

func TestDescriptions(t *testing.T) {
	for text, want := range map[string]string{
		"<p>Gets <b>one</b>&nbsp;<code>x</code>.</p><ul><li>a</li><li>b</li></ul>":     "Gets one `x`.\n- a\n- b",
		"## Use\n\n> [!NOTE]\n> See **the** [guide](https://x.test/a_(b)). ![](y.png)": "Use\nSee the guide.",
		"Takes <branch>, a[0](b), **/*.go and a?b&copy=1":                              "Takes <branch>, a[0](b), **/*.go and a?b&copy=1",
		strings.Repeat("Ten bytes. ", 200):                                             strings.Repeat("Ten bytes. ", 92) + "…",
		"":                                                                             "GET /a",
	} {
		p, _ := parse(t, `{"swagger": 2.0, "paths": {"/a": {"get": {"description": `+ir.JSON(text)+`}}}}`)
		if got := p.Tools[0].Description; got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestFilters(t *testing.T) {
	const document = `openapi: 3.2.0
paths:
  /pets: {get: {operationId: pets/list, tags: [Pets]}, query: {operationId: find}, additionalOperations: {COPY: {operationId: copy}}}
  /pets/{id}: {delete: {operationId: pets/remove, tags: [Pets, admin]}}
  /petstore: {get: {operationId: store}}`
	for want, opts := range map[string]openapi.Options{
		"pets_list find copy pets_remove store": {},
		"pets_list find copy pets_remove":       {Paths: []string{"/pets"}},
		"pets_list":                             {Tags: []string{"pets", "!admin"}},
		"pets_list pets_remove":                 {IDs: []string{"pets/*"}},
		"store":                                 {Methods: []string{"get"}, IDs: []string{"!pets_list"}},
		`no operation has the tag "amdin"`:      {Tags: []string{"!amdin"}},
		"no operation passes all the filters":   {Tags: []string{"admin"}, Methods: []string{"GET"}},
	} {
		if p, _, err := openapi.Parse([]byte(document), opts); err != nil {
			wantText(t, err, ": "+want)
		} else if toolNames(p) != want {
			t.Errorf("%+v: got %s, want %s", opts, toolNames(p), want)
		}
	}
}

func TestServers(t *testing.T) {
	for head, want := range map[string]string{
		"openapi: 3.0.0\nservers: [{url: 'http://a.test'}, {url: 'https://a.test'}]": "https://a.test",
		"openapi: 3.0.0\nservers: [{url: a.test/v1}]":                                "https://a.test/v1",
		"openapi: 3.0.0\nservers: [{url: v1.2}]":                                     "v1.2",
		"swagger: '2.0'\nhost: a.test\nbasePath: v1\nschemes: [http, https]":         "https://a.test/v1",
	} {
		if p, _ := parse(t, head+"\npaths: {/a: {get: {}}}"); p.API.Server.URL != want {
			t.Errorf("got %s, want %s", p.API.Server.URL, want)
		}
	}
}

func TestWaivedSecurity(t *testing.T) {
	for waivers, want := range map[int]int{2: 0, 12: 1} {
		document := "openapi: 3.0.0\nsecurity: [{k: []}]\ncomponents: {securitySchemes: {k: {type: http, scheme: bearer}}}\npaths:"
		for i := range waivers {
			document += fmt.Sprintf("\n  /a%d: {get: {security: []}}", i)
		}
		if p, warnings := parse(t, document); len(p.Tools[0].HTTP.Security) != want || len(warnings) != want {
			t.Errorf("%d waivers: %v, %v", waivers, p.Tools[0].HTTP.Security, warnings)
		}
	}
}

// FuzzParse checks that whatever loads can also be written as Go and as a manifest.
func FuzzParse(f *testing.F) {
	f.Add(cleanJSON)
	f.Add(casualYAML)
	for _, c := range schemaCases {
		f.Add(withBody("3.1.0", c.schema, c.components))
	}
	for _, c := range requestCases {
		f.Add(c.document())
	}
	f.Fuzz(func(t *testing.T, document string) {
		p, _, err := openapi.Parse([]byte(document), openapi.Options{})
		if err != nil {
			return
		}
		if _, err := ir.ParseJSON([]byte(manifest(t, p))); err != nil {
			t.Error(err)
		}
		if _, err := emit.Package(p); err != nil {
			t.Error(err)
		}
	})
}
