package main

import (
	"os"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/internal/scratch"
)

const libraryDocument = `openapi: 3.0.3
info: {title: Library}
servers: [{url: /v1}]
security: [{key: []}]
components:
  securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}
  schemas:
    Client: {properties: {name: {type: string, minLength: 1}, note: {type: string, nullable: true}, age: {type: integer}}}
paths:
  /{branch}/clients/{id}:
    parameters: [{name: branch, in: path}, {name: id, in: path, schema: {type: integer}}]
    patch:
      operationId: editClient
      description: "Edits */ one.\n//go:generate nothing"
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Client"}}}}
    delete: {operationId: removeClient}
  /tools: {get: {operationId: tools}}
  /admin: {post: {operationId: reset, tags: [admin]}}
`

const libraryProgram = `package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"

	"example.com/scratch/library"
	"github.com/agentica-go/agentica/runtime/httptool"
	"github.com/agentica-go/agentica/runtime/tool"
)

func main() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Printf("%s %s %s%s\n", r.Method, r.URL, r.Header.Get("X-Key"), body)
	}))
	defer server.Close()
	client, _ := library.New(httptool.Config{BaseURL: server.URL, Auth: httptool.Token("k")})
	ctx := tool.WithHost(context.Background(), "branch", "north")
	client.EditClient(ctx, &library.EditClientArgs{Number: 7, Body: &library.Client2{Note: tool.Null[string](), Age: new(int64(0))}})
	fmt.Println(library.EditClientOp.Validate(&library.EditClientArgs{Body: &library.Client2{Name: new("")}}) != nil)

	registry, _ := tool.NewRegistry(client.Tools())
	d := tool.Dispatcher{Registry: registry}
	for _, t := range registry.Tools() {
		arguments := map[string]string{"edit_client": "{\"number\": 1}", "remove_client": "{\"branch\": \"b\", \"id\": 1}"}[t.Name]
		fmt.Printf("%q %s\n", t.Effect, d.Dispatch(ctx, tool.Request{Name: t.Name, Arguments: arguments}).Text())
	}
}
`

const libraryOutput = `PATCH /v1/north/clients/7 k{"note":null,"age":0}
true
"" edit_client was not run: it needs approval, and none was given.
"destructive" remove_client was not run: it needs approval, and none was given.
GET /v1/tools k
"readonly" {"status":200}
`

func TestOpenAPI(t *testing.T) {
	module := scratch.New(t)
	module.Write("docs/library.yaml", libraryDocument)
	module.Write("library/agentica.overrides.yaml", "version: 1\ntools: {edit_client: {parameters: {branch: {host: true}, id: {name: number}}}}")
	module.Write("main.go", libraryProgram)
	t.Chdir(module.Dir)
	expect := func(status int, want, in string, args ...string) {
		t.Helper()
		var out strings.Builder
		got := program().Run(t.Context(), cli.Stdio{In: strings.NewReader(in), Out: &out, Err: &out}, args)
		if got != status || !strings.Contains(out.String(), want) {
			t.Errorf("%v: got status %d, want %d and %q in:\n%s", args, got, status, want, &out)
		}
	}

	expect(0, "", "", "openapi", "-o", "library", "--tag", "!admin", "docs/library.yaml")
	if got := module.Go("run", "."); got != libraryOutput {
		t.Errorf("got:\n%swant:\n%s", got, libraryOutput)
	}
	expect(0, "", "", "check", "./...")

	const edit, url = `{"branch": "a/b", "id": "7", "body": {"age": 3}}`, "--api-url=http://127.0.0.1:1"
	expect(0, "PATCH /v1/a%2Fb/clients/7 HTTP/1.1\r\nHost: 127.0.0.1:1\r\n", edit, "request", url, "docs/library.yaml", "editClient")
	expect(0, "X-Key: REDACTED\r\n\r\n"+`{"age":3}`, edit, "request", url, "docs/library.yaml", "edit_client")
	expect(0, "/v1/REDACTED/clients/7", `{"number": 7}`, "request", url, "library", "edit_client")
	expect(1, "branch: a part of the path", `{"branch": "..", "id": 1}`, "request", url, "docs/library.yaml", "edit_client")
	expect(2, "names no host", edit, "request", "docs/library.yaml", "edit_client")

	module.Write("docs/library.yaml", strings.Replace(libraryDocument, "minLength: 1", "minLength: 2", 1))
	expect(1, "now has minLength 2", "", "check", "./library")
	expect(0, "", "", "./library")
	expect(0, "", "", "check", "./library")

	// A broken document or manifest costs no output.
	module.Write("docs/library.yaml", "openapi: [")
	expect(2, "library.yaml", "", "./library")
	module.Write("library/agentica.json", "<<<<<<<")
	expect(2, "run agentica-gen openapi", "", "./library")
	if _, err := os.Stat("library/agentica_gen.go"); err != nil {
		t.Error(err)
	}
}
