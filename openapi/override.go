package openapi

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/agentica-go/agentica/internal/override"
	"github.com/agentica-go/agentica/ir"
)

// Override applies the text of an override file to a loaded package, and keeps
// its requests right. The name is for messages. After an error the package is
// partly changed and must not be used.
func Override(p *ir.Package, name string, text []byte) error {
	file, err := override.Parse(name, text)
	if err != nil {
		return err
	}
	problems := file.Apply(p)
	for _, t := range p.Tools {
		for _, message := range rebind(t) {
			problems = append(problems, ir.Diagnostic{Pos: ir.Pos{File: name}, Message: t.Name + ": " + message})
		}
	}
	return problems.Err()
}

// rebind makes a tool's binding follow its arguments, and returns what it cannot follow.
func rebind(t *ir.Tool) (problems []string) {
	h := t.HTTP
	rename := func(key string) string {
		for _, p := range t.Args.Properties {
			if cmp.Or(p.Original, p.Name) == key {
				return p.Name
			}
		}
		return "" // hidden; its key may now be another's
	}
	h.Params = slices.DeleteFunc(h.Params, func(p ir.HTTPParam) bool { return rename(p.Key()) == "" && p.In != ir.InPath })
	for i, p := range h.Params {
		key := rename(p.Key())
		if key != p.Key() {
			h.Params[i].Arg = key
		}
		if p.In == ir.InPath && (key == "" || !t.Args.Property(key).Required && t.Args.Property(key).Host == "") {
			problems = append(problems, fmt.Sprintf("%s is part of the path, so it must be required or host-only", p.Name))
		}
	}
	if h.Body != nil {
		if h.Body.Arg = rename(h.Body.Arg); h.Body.Arg == "" {
			h.Body = nil
		}
	}
	for _, p := range t.Args.Properties {
		p.Original = ""
	}
	for s := range ir.Walk(t.Args, t.Result) {
		for _, p := range s.Properties {
			if p.Original != "" {
				problems = append(problems, fmt.Sprintf("%s is a key that the API reads or writes; only parameters can be renamed", p.Original))
			}
		}
	}
	h.Hosts = nil
	if ir.HostNames(t.Args) != nil {
		problems = append(problems, bindHosts(h, t.Args, nil, nil)...)
	}
	return problems
}

// bindHosts records the place of each host-only value below an object.
func bindHosts(h *ir.HTTP, s *ir.Schema, path []string, above []*ir.Schema) (problems []string) {
	s = s.Target()
	rest := *s
	if !slices.Contains(above, s) {
		rest.Properties = nil
		for _, p := range s.Properties {
			at := append(slices.Clip(path), p.Name)
			if p.Host != "" {
				h.Hosts = append(h.Hosts, ir.HostArg{Name: p.Host, Path: at})
			} else if ir.HostNames(p.Schema) != nil {
				problems = append(problems, bindHosts(h, p.Schema, at, append(above, s))...)
			}
		}
	}
	for _, name := range ir.HostNames(&rest) {
		problems = append(problems, fmt.Sprintf("the host-only value %s is inside a list, a union or a recursive type, where it has no one place", name))
	}
	return problems
}
