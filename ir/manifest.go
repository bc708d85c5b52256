package ir

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// manifestVersion is the format that Manifest writes, and the newest that ReadManifest reads.
const manifestVersion = 1

// Manifest returns the text of agentica.json: everything in p that a model can
// reach. Large and recursive types stand once, under inputTypes and outputTypes.
func (p *Package) Manifest() ([]byte, error) {
	in, out := InputView(), OutputView()
	inputs, outputs := &Writer{Prefix: "#/inputTypes/"}, &Writer{Prefix: "#/outputTypes/"}
	var errs []error
	schemas := func(o *Object, args, result *Schema) {
		if hosts := HostNames(args); hosts != nil {
			o.Add("hostOnly", list(hosts))
		}
		o.Add("inputSchema", inputs.Root(in.Of(args)))
		if result != nil {
			o.Add("outputSchema", outputs.Root(out.Result(result)))
		}
	}
	// plain adds a value that encoding/json can write.
	plain := func(o *Object, key string, v any) {
		data, err := json.Marshal(v)
		if err == nil {
			v, err = ParseJSON(data)
		}
		if err != nil {
			errs = append(errs, err)
		} else if v != nil {
			o.Add(key, v)
		}
	}

	root := Object{{"version", json.Number(strconv.Itoa(manifestVersion))}, {"package", p.Name}}
	plain(&root, "api", p.API)
	plain(&root, "mcp", p.MCP)
	tools := []any{}
	for _, t := range p.Tools {
		o := t.header()
		plain(&o, "http", t.HTTP)
		schemas(&o, t.Args, t.Result)
		tools = append(tools, o)
	}
	root.Add("tools", tools)
	var types []any
	for _, t := range p.Types {
		o := Object{{"name", t.Name}}
		schemas(&o, t.Schema, t.Schema)
		types = append(types, o)
	}
	if types != nil {
		root.Add("types", types)
	}
	if defs := inputs.Defs(); defs != nil {
		root.Add("inputTypes", defs)
	}
	if defs := outputs.Defs(); defs != nil {
		root.Add("outputTypes", defs)
	}
	return append(Indent(root), '\n'), errors.Join(errs...)
}

const writesName = "writes"

func (t *Tool) header() Object {
	o := Object{{"name", t.Name}, {"description", t.Description}}
	if t.Set != "" {
		o.Add("set", t.Set)
	}
	if len(t.Tags) > 0 {
		o.Add("tags", list(t.Tags))
	}
	o.Add("effect", cmp.Or(string(t.Effect), writesName))
	if t.Bulk {
		o.Add("bulk", true)
	}
	if t.Idempotent {
		o.Add("idempotent", true)
	}
	return o
}

// HostNames lists the application's values that s needs, sorted.
func HostNames(s *Schema) []string {
	var names []string
	for sub := range Walk(s) {
		for _, p := range sub.Properties {
			if p.Host != "" {
				names = append(names, p.Host)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// IsManifest tells a text that [ReadManifest] takes from an OpenAPI document,
// by how it starts.
func IsManifest(data []byte) bool {
	dec := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
	if opening, _ := dec.Token(); opening != json.Delim('{') {
		return opening == json.Delim('[')
	}
	for dec.More() {
		key, _ := dec.Token()
		switch key {
		case "version", "package", "tools", "inputTypes", "outputTypes":
			return true
		case "openapi", "swagger", "info", "paths", "components", "definitions":
			return false
		}
		if dec.Decode(new(json.RawMessage)) != nil {
			break
		}
	}
	return false
}

// ReadManifest reads a manifest, or a JSON array of tools as MCP lists them:
// name, description, inputSchema and perhaps outputSchema. A flaw in a schema
// costs only its keyword, and comes back as a warning.
func ReadManifest(data []byte) (*Package, Diagnostics, error) {
	root, err := ParseJSON(data)
	if err != nil {
		return nil, nil, err
	}
	r := manifestReader{}
	tools, isList := root.([]any)
	if !isList {
		if err := checkVersion(root); err != nil {
			return nil, nil, err
		}
		r.shared = newDocument(root)
		tools = get[[]any](root, "tools")
	}
	p := &Package{Name: get[string](root, "package")}
	if err := errors.Join(decode(root, "api", &p.API), decode(root, "mcp", &p.MCP)); err != nil {
		return nil, nil, err
	}
	for i, v := range tools {
		t, err := r.tool(v)
		if err != nil {
			return nil, nil, fmt.Errorf("tool %d: %w", i+1, err)
		}
		p.Tools = append(p.Tools, t)
	}
	for _, v := range get[[]any](root, "types") {
		name := get[string](v, "name")
		s := r.schema(v, name, "inputSchema")
		if s == nil {
			return nil, nil, fmt.Errorf("type %s has no inputSchema", name)
		}
		p.Types = append(p.Types, &Type{Name: name, Schema: s})
	}
	return p, r.warnings, nil
}

func checkVersion(root any) error {
	switch version := get[json.Number](root, "version"); {
	case version == "":
		return errors.New("neither a manifest, which has a version, nor a list of tools")
	case CompareNumbers(version, json.Number(strconv.Itoa(manifestVersion))) > 0:
		return fmt.Errorf("the manifest has version %s and this release reads up to %d; upgrade Agentica", version, manifestVersion)
	}
	return nil
}

type manifestReader struct {
	shared   *document // nil for a list of tools, whose schemas stand alone
	warnings Diagnostics
}

func (r *manifestReader) tool(v any) (*Tool, error) {
	t := &Tool{
		Name: get[string](v, "name"), Description: get[string](v, "description"), Set: get[string](v, "set"),
		Bulk: r.shared == nil || get[bool](v, "bulk"), Idempotent: get[bool](v, "idempotent"),
	}
	if t.Name == "" {
		return nil, errors.New("it has no name")
	}
	if effect := get[string](v, "effect"); effect != writesName {
		t.Effect = Effect(effect)
	}
	t.Result = r.schema(v, t.Name, "outputSchema")
	if t.Args = r.schema(v, t.Name, "inputSchema"); t.Args == nil {
		return nil, fmt.Errorf("%s has no inputSchema", t.Name)
	}
	// A manifest names host-only values without their place or type.
	for _, host := range get[[]any](v, "hostOnly") {
		if name, ok := host.(string); ok {
			t.Args.Properties = append(t.Args.Properties, &Property{Name: name, Host: name, Schema: &Schema{}})
		}
	}
	return t, errors.Join(decode(v, "tags", &t.Tags), decode(v, "http", &t.HTTP))
}

func (r *manifestReader) schema(parent any, name, key string) *Schema {
	v, ok := Lookup(parent, key)
	if !ok {
		return nil
	}
	var s *Schema
	var err error
	if r.shared == nil {
		s, err = ReadSchema(v, nil)
	} else {
		s = r.shared.Read(v, "")
		err, r.shared.flaws = errors.Join(r.shared.flaws...), nil
	}
	if err != nil {
		r.warnings = append(r.warnings, Diagnostic{Message: fmt.Sprintf("%s: %s: %v", name, key, err), Warning: true})
	}
	return s
}

// get returns a member of an object, or the zero value if it has none of that type.
func get[T any](object any, key string) T {
	v, _ := Lookup(object, key)
	t, _ := v.(T)
	return t
}

// decode gives a member of an object, if present, to encoding/json.
func decode(object any, key string, into any) error {
	v, _ := Lookup(object, key)
	if err := json.Unmarshal(AppendJSON(nil, v), into); err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return nil
}
