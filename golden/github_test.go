package golden_test

import (
	"fmt"
	"go/types"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/agentica-go/agentica/internal/override"
	"github.com/agentica-go/agentica/internal/scratch"
	"github.com/agentica-go/agentica/loader"
)

const (
	githubPackage = "github.com/google/go-github/v89/github"
	githubModules = "\nrequire github.com/google/go-github/v89 v89.0.0\nrequire github.com/google/go-querystring v1.2.0\n"
	githubSums    = `github.com/google/go-github/v89 v89.0.0 h1:35bEK5XoEcF3PZrlVbl9XN63f5BcJRA/UGkxeC9xPg0=
github.com/google/go-github/v89 v89.0.0/go.mod h1:QLcbU0ipeAqQuR5KSg8c2lql4Qk1EwJ2dWz/0rP4Nho=
github.com/google/go-querystring v1.2.0 h1:yhqkPbu2/OH+V9BfpCVPZkNmUXhb2gBxJArfhIxNtP0=
github.com/google/go-querystring v1.2.0/go.mod h1:8IFJqpSRITyJ8QhQ13bmbeMBDfmeEJZD5A0egEOmkqU=
`
	timestampOverride = `version: 1
types:
  ` + githubPackage + `.Timestamp:
    schema: {type: string, format: date-time}
`
	otherOverrides = `  ` + githubPackage + `.CustomPropertyValue:
    schema:
      type: object
      properties: {property_name: {type: string}, value: {type: [string, array, "null"], items: {type: string}}}
      required: [property_name, value]
  ` + githubPackage + `.CreateCommitOptions:
    properties: {Signer: {hide: true}}
`
)

// TestGoGitHub makes a tool of every exported Request and Options struct of a real client.
func TestGoGitHub(t *testing.T) {
	t.Parallel()
	m := scratch.New(t)
	m.Write("go.mod", read(t, m.Dir, "go.mod")+githubModules)
	m.Write("go.sum", read(t, m.Dir, "go.sum")+githubSums)
	if _, err := m.TryGo("mod", "download", "github.com/google/go-github/v89", "github.com/google/go-querystring"); err != nil {
		t.Skipf("needs go-github from a module proxy: %v", err)
	}
	loaded, err := packages.Load(&packages.Config{Context: t.Context(), Dir: m.Dir, Mode: packages.NeedTypes}, githubPackage)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal("cannot load go-github:", err)
	}
	source, total := fmt.Sprintf("package gh\n\nimport %q\n\nvar All = Tools\n", githubPackage), 0
	wanted, scope := regexp.MustCompile(`^[A-Z].*(Request|Options)$`), loaded[0].Types.Scope()
	for _, name := range scope.Names() {
		obj, isType := scope.Lookup(name).(*types.TypeName)
		if !isType || !wanted.MatchString(name) {
			continue
		}
		if _, ok := obj.Type().Underlying().(*types.Struct); ok {
			source += fmt.Sprintf("\n//agentica:tool\nfunc %s(v *github.%[1]s) string { return github.Stringify(v) }\n", name)
			total++
		}
	}
	m.Write("gh/gh.go", source)

	m.Write("gh/"+override.FileName, timestampOverride)
	_, diagnostics := compile(t, loader.Config{Dir: m.Dir}, "./gh")
	for _, want := range []string{
		"EnterpriseCustomPropertyValuesRequest.Properties: github.CustomPropertyValue has its own UnmarshalJSON",
		"CreateCommitOptions.Signer: github.MessageSigner is an open interface",
	} {
		if len(diagnostics) != 2 || !strings.Contains(diagnostics.Error(), want) {
			t.Errorf("with one override, want two diagnostics, among them %q; got\n%v", want, diagnostics)
		}
	}

	m.Write("gh/"+override.FileName, timestampOverride+otherOverrides)
	if got := len(generate(t, m, "./gh")[0].Tools); got != total || total != 217 {
		t.Errorf("got %d tools for %d structs, want 217", got, total)
	}
	m.Go("vet", "./gh")
	if manifest := read(t, m.Dir, "gh", "agentica.json"); !strings.Contains(manifest, "For paginated result sets") {
		t.Error("the manifest lacks go-github's doc comments")
	}
	calls := []call{
		{"gh", "issue_request", `{"title":"t","labels":["a"]}`},
		{"gh", "pull_request_list_options", `{"State":"open"}`},
		{"gh", "create_check_run_options", `{"name":"n","head_sha":"s","started_at":"yesterday"}`},
		{"gh", "enterprise_custom_property_values_request", `{"organization_login":[],"properties":[{"property_name":"p","value":["v"]}]}`},
	}
	want := []string{`Title:"t", Labels:["a"]`, `State:"open"`, "started_at: expected a string in date-time format", `PropertyName:"p"`}
	for i, got := range run(t, m, calls) {
		if !strings.Contains(got, want[i]) {
			t.Errorf("%v: got %s, want %s in it", calls[i], got, want[i])
		}
	}
}
