package model_test

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	vt "github.com/agentica-go/agentica/internal/vendortest"
	"github.com/agentica-go/agentica/ir"
)

// openAISpec names OpenAI's OpenAPI document as JSON. `make live ONLY=specs` fetches it.
const openAISpec = "AGENTICA_OPENAI_SPEC"

// published holds the vendors' own schemas for a request.
var published = sync.OnceValues(func() (map[string]*jsonschema.Schema, error) {
	schemas := map[string]*jsonschema.Schema{}
	load := func(r io.Reader, names map[string]string) error {
		doc, err := jsonschema.UnmarshalJSON(r)
		if err != nil {
			return err
		}
		c := jsonschema.NewCompiler()
		c.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) { return ir.CompilePattern(pattern) })
		if err := c.AddResource("urn:spec", loosen(doc)); err != nil {
			return err
		}
		for key, name := range names {
			if schemas[key], err = c.Compile("urn:spec#/components/schemas/" + name); err != nil {
				return err
			}
		}
		return nil
	}

	// Anthropic's comes with its SDK.
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/anthropics/anthropic-sdk-go/v2").Output()
	if err != nil {
		return nil, err
	}
	packed, err := os.Open(filepath.Join(strings.TrimSpace(string(dir)), "scripts", "mock-spec.json.gz"))
	if err != nil {
		return nil, err
	}
	defer packed.Close()
	spec, err := gzip.NewReader(packed)
	if err == nil {
		err = load(spec, map[string]string{"anthropic": "CreateMessageParams", "anthropic-beta": "BetaCreateMessageParams"})
	}
	if err != nil || os.Getenv(openAISpec) == "" {
		return schemas, err
	}

	file, err := os.Open(os.Getenv(openAISpec))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return schemas, load(file, map[string]string{"openai": "CreateResponse", "openai-chat": "CreateChatCompletionRequest"})
})

// loosen reads oneOf as anyOf, since OpenAI's variants overlap so that no user
// message matches just one, and drops keywords that are left from older drafts.
func loosen(v any) any {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			loosen(item)
		}
	case map[string]any:
		for key, value := range v {
			if _, old := value.(bool); old && (key == "$recursiveAnchor" || strings.HasPrefix(key, "exclusiveM")) {
				delete(v, key)
			}
			loosen(value)
		}
		if variants, ok := v["oneOf"].([]any); ok && v["anyOf"] == nil {
			v["anyOf"] = variants
			delete(v, "oneOf")
		}
	}
	return v
}

func publishedSchema(t *testing.T, key string) *jsonschema.Schema {
	t.Helper()
	schemas, err := published()
	if err != nil {
		t.Fatal(err)
	}
	return schemas[key]
}

func checkPublished(t *testing.T, api vt.API, req *vt.Request) {
	t.Helper()
	if strings.Contains(req.Body, `"additional_tools"`) {
		return // newer than the document of June 2026; only the SDK's types vouch for it
	}
	key := string(api)
	if req.Header.Get("Anthropic-Beta") != "" {
		key += "-beta"
	}
	if schema := publishedSchema(t, key); schema != nil {
		if err := validate(schema, req.Body); err != nil {
			t.Errorf("%s's published schema refuses %s\n%.3000v", api, req.Body, err)
		}
	}
}

func validate(schema *jsonschema.Schema, body string) error {
	var v any
	decoder := json.NewDecoder(strings.NewReader(body))
	decoder.UseNumber()
	if err := decoder.Decode(&v); err != nil {
		return err
	}
	return schema.Validate(v)
}

// The check must be able to fail.
func TestPublishedSchemasRefuse(t *testing.T) {
	for key, body := range map[string]string{
		"anthropic":   `{"model":"m","max_tokens":1,"messages":[{"role":"user","content":[{"type":"tool_result"}]}]}`,
		"openai":      `{"model":"m","input":[{"type":"function_call","name":"a"}]}`,
		"openai-chat": `{"model":"m","messages":[{"role":"tool","content":"a"}]}`,
	} {
		t.Run(key, func(t *testing.T) {
			schema := publishedSchema(t, key)
			if schema == nil {
				t.Skipf("needs OpenAI's OpenAPI document: set %s, or run make live ONLY=specs", openAISpec)
			}
			if validate(schema, body) == nil {
				t.Errorf("accepted %s", body)
			}
		})
	}
}
