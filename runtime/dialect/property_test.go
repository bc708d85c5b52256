package dialect_test

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/agentica-go/agentica/internal/corpus"
	"github.com/agentica-go/agentica/internal/vendortest/toolrules"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/openapi"
	"github.com/agentica-go/agentica/runtime/dialect"
)

func checkName(target dialect.Target, name string) error {
	none, _ := target.Lower("")
	return toolrules.Check(string(target), name, none.JSON)
}

// checkRules fails if the vendor would refuse the schema, or if it is not strict and does not say why.
func checkRules(t testing.TB, target dialect.Target, lowered *dialect.Schema) {
	t.Helper()
	if target == dialect.OpenAIStrict && !lowered.Strict {
		target = dialect.OpenAI
		if !slices.ContainsFunc(lowered.Notes, func(n dialect.Note) bool { return n.Kind == dialect.NotStrict }) {
			t.Errorf("no reason for leaving strict mode: %.2000s", lowered.JSON)
		}
	}
	if err := toolrules.Check(string(target), "tool", lowered.JSON); err != nil {
		t.Errorf("%s would refuse: %v\n%.2000s", target, err, lowered.JSON)
	}
}

type lookaround string

func (p lookaround) String() string        { return string(p) }
func (lookaround) MatchString(string) bool { return true }

// compile checks a schema against draft 2020-12, and returns its validator.
func compile(schema string) (func(text string) error, error) {
	doc, err := jsonschema.UnmarshalJSON(strings.NewReader(schema))
	if err != nil {
		return nil, err
	}
	c := jsonschema.NewCompiler()
	c.UseLoader(jsonschema.SchemeURLLoader{}) // no files, no network
	c.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) {
		if re, err := ir.CompilePattern(pattern); err == nil {
			return re, nil
		}
		return lookaround(pattern), nil
	})
	if err := c.AddResource("urn:schema", doc); err != nil {
		return nil, err
	}
	compiled, err := c.Compile("urn:schema")
	return func(text string) error {
		v, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		if err != nil {
			return err
		}
		return compiled.Validate(v)
	}, err
}

// validSamples returns distinct arguments that the schema accepts.
func validSamples(t *testing.T, r *rand.Rand, schema string, tries int) (samples []string) {
	t.Helper()
	check, err := compile(schema)
	if err != nil {
		t.Fatalf("%v\n%.2000s", err, schema)
	}
	tree, _ := ir.ParseSchema([]byte(schema))
	for range tries {
		g := &sampler{Rand: r}
		if args := ir.JSON(g.sample([]*ir.Schema{tree}, 0)); !g.strayed && args[0] == '{' && !slices.Contains(samples, args) && check(args) == nil {
			samples = append(samples, args)
		}
	}
	return samples
}

// checkSurvival fails unless the model could write each sample, and the tool would then get that sample.
func checkSurvival(t *testing.T, target dialect.Target, schema string, lowered *dialect.Schema, samples []string) {
	t.Helper()
	check, err := compile(lowered.JSON)
	if err != nil {
		t.Fatalf("%s: %v\n%.2000s", target, err, lowered.JSON)
	}
	for _, args := range samples {
		wire := lowered.LowerArgs(args)
		before, _ := ir.ParseJSON([]byte(args))
		after, _ := ir.ParseJSON([]byte(lowered.RestoreArgs(wire)))
		if err := check(wire); err != nil || !ir.Equal(before, after) {
			t.Fatalf("%s\n  schema %.3000s\n lowered %.3000s\n    args %s\n    sent %s\nrestored %s\n%.1500v", target, schema, lowered.JSON, args, wire, ir.JSON(after), err)
		}
	}
}

func TestValidArgumentsSurvive(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 2))
	values, strict := 0, 0
	const schemas = 600
	for range schemas {
		schema := randomTool(r)
		samples := validSamples(t, r, schema, 12)
		values += len(samples)
		for _, target := range dialect.Targets() {
			lowered := lower(t, target, schema)
			checkRules(t, target, lowered)
			checkSurvival(t, target, schema, lowered, samples)
			if lowered.Strict {
				strict++
			}
		}
	}
	t.Logf("%d schemas, %d of them strict; %d valid arguments", schemas, strict, values)
	if values < 2*schemas || strict < schemas/10 {
		t.Error("too few cases to show anything")
	}
}

func TestCorpus(t *testing.T) {
	for name, documents := range map[string]func(testing.TB) []corpus.Document{"ordinary": corpus.Documents, "large": corpus.Large} {
		t.Run(name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(4, 2))
			tools, strict, values := 0, 0, 0
			for _, doc := range documents(t) {
				p, _, err := openapi.Load(t.Context(), doc.Path, openapi.Options{})
				if err != nil {
					t.Fatal(err)
				}
				view := ir.InputView()
				for _, tool := range p.Tools {
					schema := ir.JSON(view.Of(tool.Args).Value())
					samples := validSamples(t, r, schema, 3)
					tools, values = tools+1, values+len(samples)
					for _, target := range dialect.Targets() {
						lowered := lower(t, target, schema)
						checkRules(t, target, lowered)
						checkSurvival(t, target, schema, lowered, samples)
						if err := checkName(target, target.ToolNames(nil).Add(tool.Name)); err != nil {
							t.Errorf("%s: %s: %v", target, tool.Name, err)
						}
						if lowered.Strict {
							strict++
						}
					}
				}
			}
			t.Logf("%d tools, %d of them strict; %d valid arguments", tools, strict, values)
		})
	}
}

// Every keyword of the draft, in every odd form that its test suite has, lowers within the rules.
func TestSchemaSuite(t *testing.T) {
	files, _ := filepath.Glob(corpus.Path(t, "corpus", "json-schema-suite", "tests", "*", "*.json"))
	if len(files) == 0 {
		t.Fatal("no files")
	}
	for _, file := range files {
		var groups []struct{ Schema json.RawMessage }
		data, err := os.ReadFile(file)
		if err := cmp.Or(err, json.Unmarshal(data, &groups)); err != nil {
			t.Fatal(err)
		}
		for _, group := range groups {
			lowerAnything(t, string(group.Schema))
			lowerAnything(t, holding(strings.ReplaceAll(string(group.Schema), `"$ref": "#`, `"$ref": "#/properties/v`)))
		}
	}
}

func lowerAnything(t *testing.T, schema string, args ...string) {
	for _, target := range dialect.Targets() {
		lowered, err := target.Lower(schema)
		if err != nil {
			return
		}
		checkRules(t, target, lowered)
		if err := toolrules.CheckDraft(lowered.JSON); err != nil {
			t.Errorf("%s: %v\n%s", target, err, lowered.JSON)
		}
		for _, text := range args {
			if restored := lowered.RestoreArgs(text); restored != text && !json.Valid([]byte(restored)) {
				t.Errorf("%s restored %q as %q", target, text, restored)
			}
			lowered.LowerArgs(text)
		}
	}
}

func FuzzLower(f *testing.F) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 30 {
		f.Add(randomTool(r), `{"a":null,"b_c":{"top":[1]}}`)
	}
	f.Add(`{"properties":{"a":{"anyOf":[{"$ref":"#/properties/a"},{"$ref":"#"}]}},"allOf":[{"$ref":"#"}]}`, `{'a': {'a': None}}`)
	f.Fuzz(func(t *testing.T, schema, args string) { lowerAnything(t, schema, args) })
}
