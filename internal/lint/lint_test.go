package lint_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/internal/corpus"
	"github.com/agentica-go/agentica/internal/finding"
	"github.com/agentica-go/agentica/internal/lint"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/openapi"
	"github.com/agentica-go/agentica/runtime/dialect"
)

func read(t *testing.T, tools string) *ir.Package {
	t.Helper()
	p, warnings, err := ir.ReadManifest([]byte("[" + tools + "]"))
	if err != nil || warnings != nil {
		t.Fatal(tools, err, warnings)
	}
	return p
}

// check wants one finding that has the text, or none if the text is empty.
func check(t *testing.T, p *ir.Package, o lint.Options, name, want string) {
	t.Helper()
	var got []string
	for _, f := range lint.Package(p, "tools.json", o).Findings {
		if got = append(got, fmt.Sprintf("%s %s: %s", f.Level, f.Kind, f.Message)); f.Fix == "" || f.Pos.File == "" {
			t.Errorf("%s: %+v lacks a fix or a position", name, f)
		}
	}
	if want == "" && got != nil || want != "" && (len(got) != 1 || !strings.Contains(got[0], want)) {
		t.Errorf("%s:\n got %q\nwant %q", name, got, want)
	}
}

func withArgument(t *testing.T, name, schema string) *ir.Package {
	return read(t, fmt.Sprintf(`{"name":"ship","description":"Sends a parcel.","inputSchema":{"type":"object","properties":{%q:%s}}}`, name, schema))
}

func TestConstraints(t *testing.T) {
	for schema, want := range map[string]string{
		`{"type":"integer","minimum":5,"maximum":1}`:                               "error unsatisfiable: no value fits `the_value`: nothing is within minimum 5 and maximum 1",
		`{"minimum":5,"maximum":1}`:                                                "nothing is within",
		`{"type":"integer","minimum":5,"maximum":5}`:                               "",
		`{"type":"integer","minimum":9007199254740993,"maximum":9007199254740992}`: "nothing is within",
		`{"type":"integer","exclusiveMinimum":1,"exclusiveMaximum":2}`:             "no multiple of 1",
		`{"type":"number","exclusiveMinimum":1,"exclusiveMaximum":2}`:              "",
		`{"exclusiveMinimum":1,"exclusiveMaximum":2}`:                              "",
		`{"type":"number","minimum":-9,"maximum":-6,"multipleOf":5}`:               "no multiple of 5",
		`{"type":"number","minimum":-9,"maximum":-5,"multipleOf":5}`:               "",
		`{"type":"number","minimum":-1e999999,"maximum":1e999999,"multipleOf":5}`:  "",
		`{"type":"string","minLength":3,"maxLength":2}`:                            "minLength 3 is above maxLength 2",
		`{"type":["string","integer"],"minLength":3,"maxLength":2}`:                "",
		`{"type":"string","format":"uuid","maxLength":32}`:                         "a uuid is longer",
		`{"type":"string","pattern":"^a[0-9]{4}(x|yz)$","maxLength":5}`:            "a match of",
		`{"type":"string","pattern":"^a[0-9]{4}(x|yz)?$","maxLength":5}`:           "",
		`{"enum":[]}`:                                                                      "lists no values",
		`{"type":"integer","enum":["1","2"]}`:                                              `error unsatisfiable: no value fits`,
		`{"type":"string","enum":["a","long"],"maxLength":2}`:                              `warning unsatisfiable: ` + "`the_value`" + ` lists "long"`,
		`{"type":"array","minItems":2,"maxItems":1}`:                                       "minItems 2 is above",
		`{"type":"array","minItems":3,"uniqueItems":true,"items":{"enum":[1,2]}}`:          "only 2 different",
		`{"type":"array","items":{"type":"string","minLength":3,"maxLength":2}}`:           "`the_value[]`",
		`{"type":"object","required":["a"],"additionalProperties":false}`:                  "`a` is required, and is not allowed",
		`{"type":"object","required":["a"]}`:                                               "",
		`{"type":"object","required":["a","b"],"maxProperties":1}`:                         "maxProperties is 1",
		`{"allOf":[{"type":"string"},{"type":"integer"}]}`:                                 "no type in common",
		`{"allOf":[{"type":"number","minimum":2},{"type":"integer","maximum":1}]}`:         "nothing is within",
		`{"allOf":[{"type":"number"},{"type":"integer"}]}`:                                 "",
		`{"oneOf":[{"type":"string","title":"A"},{"type":"string","title":"B"}]}`:          "variants of its `oneOf` are the same",
		`{"oneOf":[{"type":"string","format":"date"},{"type":"string","format":"email"}]}`: "",
		`{"not":{}}`: "excludes everything",
		`false`:      "",
		`{"type":"object","properties":{"a":{"$ref":"#/properties/the_value"}}}`:                  "",
		`{"type":"object","required":["a"],"properties":{"a":{"$ref":"#/properties/the_value"}}}`: "without end",
		`{"type":"integer","maximum":5,"default":10}`:                                             "warning default: `the_value` has the default 10",
		`{"type":"integer","default":null}`:                                                       "",
	} {
		check(t, withArgument(t, "the_value", schema), lint.Options{}, schema, want)
	}
}

func TestArguments(t *testing.T) {
	const text, described = `{"type":"string"}`, `{"type":"string","description":"What to use."}`
	for _, c := range [][3]string{
		{"password", text, "warning secret"}, {"apiKey", described, "warning secret"}, {"X-Auth-Token", text, "warning secret"},
		{"aws_secret_access_key", text, "warning secret"}, {"pin_code", `{"type":"string","format":"password"}`, "warning secret"},
		{"token", `{"type":"string","description":"Your API token."}`, "warning secret"},
		{"token", `{"type":"string","description":"From the page before."}`, ""},
		{"secret", `{"type":"string","description":"The name of the secret."}`, ""},
		{"page_token", text, ""}, {"secret_name", text, ""}, {"api_key_id", text, ""}, {"max_tokens", `{"type":"integer"}`, ""},
		{"reset_password", `{"type":"boolean"}`, ""},
		{"data", text, "warning argument"}, {"mode", `{"type":"string","description":" "}`, "warning argument"},
		{"carrier", text, "notice argument"}, {"mode", `{"enum":["air"]}`, ""}, {"data", described, ""}, {"parcel", text, ""}, {"order_id", text, ""},
	} {
		check(t, withArgument(t, c[0], c[1]), lint.Options{}, c[0], c[2])
	}
}

func TestDescriptions(t *testing.T) {
	tool := func(name, description string) string {
		return fmt.Sprintf(`{"name":%q,"description":%q,"inputSchema":{}}`, name, description)
	}
	pair := func(a, b, c, d string) string { return tool(a, b) + "," + tool(c, d) }
	for tools, want := range map[string]string{
		tool("ship", ""):                                           "no description",
		tool("ship", " \n"):                                        "no description",
		tool("ship", "TODO: write this"):                           "no description",
		tool("get_user", "GetUser"):                                "only repeats the name",
		tool("ship", "发送包裹"):                                       "",
		tool("todos", "Todo items that are due."):                  "",
		pair("ship", "Sends a parcel.", "ship", "Posts a letter."): "error alike",
		pair("get_user", "Get a user by id.", "fetch_user", "Fetches the user with that ID."):             "much the same",
		pair("search", "Searches the catalogue.", "search_v2", "Search the catalogue."):                   "much the same",
		pair("ship", "Sends a parcel.", "dispatch", "Sends the parcel"):                                   "the description and the arguments of `ship`",
		pair("get_user", "Gets a user.", "get_users", "Gets all users."):                                  "",
		pair("get_ipv4", "Gets the IPv4 address.", "get_ipv6", "Gets the IPv6 address."):                  "",
		pair("c_to_f", "Turns Celsius to Fahrenheit.", "f_to_c", "Turns Fahrenheit to Celsius."):          "",
		pair("list_org_keys", "Lists the keys of an org.", "list_repo_keys", "Lists the keys of a repo."): "",
	} {
		check(t, read(t, tools), lint.Options{}, tools, want)
	}
}

func TestProvidersAndSize(t *testing.T) {
	on := func(target dialect.Target) lint.Options { return lint.Options{Targets: []dialect.Target{target}} }
	p := withArgument(t, "due date", `{"type":"string","maxLength":9}`)
	check(t, p, on(dialect.OpenAI), "a key", "")
	check(t, p, on(dialect.Anthropic), "a key", "provider: for anthropic, `due date`: the name is not allowed")
	check(t, withArgument(t, "the_labels", `{"type":"object","additionalProperties":{"type":"string"}}`), on(dialect.OpenAIStrict), "a map", "strict mode needs them listed")
	check(t, read(t, `{"name":"ship","description":"Sends a parcel.","inputSchema":{"type":"string"}}`), on(dialect.Gemini), "no object", "error provider")

	p = withArgument(t, "note", fmt.Sprintf(`{"description":%q}`, strings.Repeat("word ", 4000)))
	check(t, p, lint.Options{}, "large", "above the limit of 4000; most is in `note`")
	check(t, p, lint.Options{MaxTokens: 6000}, "large", "")
	if sizes := lint.Package(p, "", lint.Options{}).Sizes; len(sizes) != 1 || sizes[0].Bytes != 20077 || sizes[0].Tokens != 5020 {
		t.Errorf("got the sizes %+v", sizes)
	}
}

func TestSilencing(t *testing.T) {
	p := withArgument(t, "login", `{"properties":{"password":{"type":"string"}}}`)
	check(t, p, lint.Options{}, "loud", "`login.password`")
	p.Tools[0].Args.Properties[0].NoLint = []string{"secret"}
	check(t, p, lint.Options{}, "silenced above", "")
	p.Tools[0].NoLint = []string{"secrets"}
	check(t, p, lint.Options{}, "misspelled", `no rule is named "secrets"`)
}

// Well-kept documents must stay quiet but for what is plainly so: secrets, size,
// and descriptions that are missing or copied.
func TestFewAlarmsOnLargeDocuments(t *testing.T) {
	for _, doc := range corpus.Large(t) {
		p, _, err := openapi.Load(t.Context(), doc.Path, openapi.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var alarms []finding.Finding
		for _, f := range lint.Package(p, doc.Name, lint.Options{Disable: []string{"secret", "size", "description"}}).Findings {
			if f.Level != finding.Notice && !strings.HasPrefix(f.Message, "it has the description") {
				alarms = append(alarms, f)
			}
		}
		if len(alarms) > doc.Operations/100 {
			t.Errorf("%s has %d alarms, such as %v", doc.Name, len(alarms), alarms[0])
		}
	}
}
