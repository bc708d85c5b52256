package ir

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
)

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
	if err := r.objects(p, root); err != nil {
		return nil, nil, err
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
		Bulk: r.shared == nil || get[bool](v, "bulk"), Idempotent: get[bool](v, "idempotent"), Attribute: get[bool](v, "attribute"),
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

// objects reads the classes and the agentic types.
func (r *manifestReader) objects(p *Package, root any) error {
	for _, v := range get[[]any](root, "objects") {
		c := &Class{Name: get[string](v, "name"), Description: get[string](v, "description"), Root: get[bool](v, "root")}
		for _, member := range get[[]any](v, "members") {
			t, err := r.tool(member)
			if err != nil {
				return fmt.Errorf("object %s: %w", c.Name, err)
			}
			if t.Name == c.Name {
				c.New = t
			} else {
				c.Members = append(c.Members, t)
			}
		}
		if err := decode(v, "skipped", &c.Skipped); err != nil {
			return err
		}
		p.Classes = append(p.Classes, c)
	}
	if err := decode(root, "agentic", &p.Agentic); err != nil {
		return err
	}
	for i, v := range get[[]any](root, "agentic") {
		if p.Agentic[i] == nil {
			return errors.New("agentic: an entry is null")
		}
		for _, f := range get[[]any](v, "functions") {
			t := &Tool{Name: get[string](f, "name"), Description: get[string](f, "description")}
			t.Args, t.Result = cmp.Or(r.schema(f, t.Name, "argumentSchema"), &Schema{}), r.schema(f, t.Name, "answerSchema")
			p.Agentic[i].Functions = append(p.Agentic[i].Functions, t)
		}
	}
	return nil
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
