package ir

import (
	"cmp"
	"encoding/json"
	"errors"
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
	toolList := func(tools []*Tool) []any {
		entries := []any{}
		for _, t := range tools {
			o := t.header()
			plain(&o, "http", t.HTTP)
			schemas(&o, t.Args, t.Result)
			entries = append(entries, o)
		}
		return entries
	}
	root.Add("tools", toolList(p.Tools))
	var classes, agentic []any
	for _, c := range p.Classes {
		o := Object{{"name", c.Name}, {"description", c.Description}, {"root", c.Root}, {"members", toolList(c.Tools())}}
		plain(&o, "skipped", c.Skipped)
		classes = append(classes, o)
	}
	if classes != nil {
		root.Add("objects", classes)
	}
	for _, a := range p.Agentic {
		var o Object
		plain(&o, "", a)
		var functions []any
		for _, t := range a.Functions {
			f := Object{{"name", t.Name}, {"description", t.Description}, {"argumentSchema", outputs.Root(out.Of(t.Args))}}
			if t.Result != nil {
				f.Add("answerSchema", inputs.Root(in.Of(t.Result)))
			}
			functions = append(functions, f)
		}
		agentic = append(agentic, append(get[Object](o, ""), Member{"functions", functions}))
	}
	if agentic != nil {
		root.Add("agentic", agentic)
	}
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
	if t.Attribute {
		o.Add("attribute", true)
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
