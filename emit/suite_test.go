package emit_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/emit"
	"github.com/agentica-go/agentica/internal/corpus"
	"github.com/agentica-go/agentica/internal/scratch"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/validate"
)

// A group is a schema with values that it must accept or refuse, as the JSON
// Schema Test Suite has them.
type group struct {
	Description string
	Schema      json.RawMessage
	Tests       []struct {
		Description string
		Data        json.RawMessage
		Valid       bool
	}
}

// A verdict is what a generated decoder made of one value.
type verdict struct {
	Valid bool
	// Problem is set if the refusal was not feedback, if the schema alone
	// disagrees, or if the decoded value cannot be encoded.
	Problem string
}

const judge = `package main

import (
	"encoding/json"
	"errors"
	"os"

	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

type verdict struct {
	Valid   bool
	Problem string
}

func judge[T any](t tool.Type[T]) func([]byte) verdict {
	return func(data []byte) verdict {
		v, err := t.Decode(data)
		if _, schemaErr := t.Schema.Check(string(data), validate.Options{Exact: true}); (err == nil) != (schemaErr == nil) {
			return verdict{err == nil, "the schema alone disagrees"}
		}
		if _, ok := errors.AsType[*validate.Feedback](err); ok {
			return verdict{}
		}
		if err == nil {
			_, err = json.Marshal(v)
		}
		if err != nil {
			return verdict{Problem: err.Error()}
		}
		return verdict{Valid: true}
	}
}

func main() {
	text, _ := os.ReadFile("values.json")
	var values [][]string
	_ = json.Unmarshal(text, &values)
	verdicts := make([][]verdict, len(values))
	for i, group := range values {
		for _, value := range group {
			verdicts[i] = append(verdicts[i], judges[i]([]byte(value)))
		}
	}
	_ = json.NewEncoder(os.Stdout).Encode(verdicts)
}
`

// decide generates a decoder for each schema, builds them, and runs each on its values.
func decide(t *testing.T, schemas []*ir.Schema, values [][]string) [][]verdict {
	t.Helper()
	p := &ir.Package{Name: "main"}
	var table strings.Builder
	for i, s := range schemas {
		p.Types = append(p.Types, &ir.Type{Name: fmt.Sprintf("Case%dx", i), Schema: s})
		fmt.Fprintf(&table, "judge(Case%dxType),\n", i)
	}
	code, err := emit.Package(p)
	if err != nil {
		t.Fatal(err)
	}
	data, err := json.Marshal(values)
	if err != nil {
		t.Fatal(err)
	}
	m := scratch.New(t)
	m.Write(ir.CodeFile, string(code))
	m.Write("values.json", string(data))
	m.Write("main.go", judge+"\nvar judges = []func([]byte) verdict{\n"+table.String()+"}\n")
	m.Go("vet", ".")
	var verdicts [][]verdict
	if err := json.Unmarshal([]byte(m.Go("run", ".")), &verdicts); err != nil {
		t.Fatal(err)
	}
	return verdicts
}

// suiteGroups reads the suite. It leaves out references to other hosts.
func suiteGroups(t *testing.T) (groups []group, files []string) {
	root := []string{"corpus", "json-schema-suite", "tests", "draft2020-12"}
	err := fs.WalkDir(os.DirFS(corpus.Path(t, root...)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		var inFile []group
		corpus.ReadJSON(t, &inFile, append(root, name)...)
		for _, g := range inFile {
			if !needsRemote(g.Schema) {
				groups, files = append(groups, g), append(files, name)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return groups, files
}

// needsRemote reports whether a schema refers to a document that it does not hold.
func needsRemote(schema []byte) bool {
	return bytes.Contains(schema, []byte("localhost:1234")) && !usable(schema)
}

func TestJSONSchemaSuite(t *testing.T) {
	groups, files := suiteGroups(t)
	var schemas []*ir.Schema
	var values [][]string
	for i, g := range groups {
		s, err := ir.ParseSchema(g.Schema)
		if err != nil {
			t.Fatalf("%s: %s: %v", files[i], g.Description, err)
		}
		// This file tests formats as annotations; optional/format tests them as we have them.
		if files[i] == "format.json" {
			s.Format = ""
		}
		var texts []string
		for _, test := range g.Tests {
			texts = append(texts, string(test.Data))
		}
		schemas, values = append(schemas, s), append(values, texts)
	}

	type tally struct{ cases, alone int }
	tallies := map[string]*tally{"required": {}, "optional": {}, "optional/format": {}}
	for i, verdicts := range decide(t, schemas, values) {
		part := "required"
		if strings.HasPrefix(files[i], "optional/") {
			part = files[i][:strings.LastIndex(files[i], "/")]
		}
		code, err := emit.Package(&ir.Package{Name: "one", Types: []*ir.Type{{Name: "One", Schema: schemas[i]}}})
		if err != nil {
			t.Fatal(err)
		}
		for j, got := range verdicts {
			test := groups[i].Tests[j]
			if got.Valid != test.Valid || got.Problem != "" {
				t.Errorf("%s: %s: %s: %s: got %+v", files[i], groups[i].Description, test.Description, test.Data, got)
			}
			tallies[part].cases++
			if !bytes.Contains(code, []byte(".Conform(")) {
				tallies[part].alone++
			}
		}
	}
	for part, n := range tallies {
		t.Logf("%s: %d cases, %d (%.1f%%) decided without jsonschema/v6", part, n.cases, n.alone, 100*float64(n.alone)/float64(n.cases))
	}
}

func usable(schema []byte) bool {
	_, err := (&validate.Schema{Source: string(schema)}).Check("null", validate.Options{})
	_, isFeedback := errors.AsType[*validate.Feedback](err)
	return err == nil || isFeedback
}
