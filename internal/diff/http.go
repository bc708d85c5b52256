package diff

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

func (c *comparison) api(old, api *ir.API) {
	if old == nil || api == nil {
		return // each tool tells that its binding came or went
	}
	if old.Title != api.Title || old.Version != api.Version {
		c.report(nil, Wording, "the API was %q, and is now %q", old.Title+" "+old.Version, api.Title+" "+api.Version)
	}
	if old.Server.URL != api.Server.URL {
		c.report(nil, Breaking, "requests now go to %q, not %q", api.Server.URL, old.Server.URL)
	} else if was, now := spell(old.Server.Variables), spell(api.Server.Variables); was != now {
		c.report(nil, Breaking, "the server's variables changed from %s to %s", was, now)
	}
	for _, scheme := range old.Schemes {
		switch now := schemeNamed(api, scheme.Name); {
		case now == nil:
			c.report(nil, Breaking, "the security scheme `%s` is gone", scheme.Name)
		case *now != scheme:
			c.report(nil, Breaking, "the security scheme `%s` changed from %s to %s", scheme.Name, spell(scheme), spell(now))
		}
	}
	for _, scheme := range api.Schemes {
		if schemeNamed(old, scheme.Name) == nil {
			c.report(nil, Compatible, "the security scheme `%s` is new", scheme.Name)
		}
	}
}

func schemeNamed(api *ir.API, name string) *ir.Scheme {
	if i := slices.IndexFunc(api.Schemes, func(s ir.Scheme) bool { return s.Name == name }); i >= 0 {
		return &api.Schemes[i]
	}
	return nil
}

// binding compares the requests that the same arguments turn into.
func (c *comparison) binding(old, t *ir.Tool) {
	if old.HTTP == nil || t.HTTP == nil {
		if old.HTTP != t.HTTP {
			c.report(t, Breaking, "only one version of the tool is an HTTP operation")
		}
		return
	}
	was, now := *old.HTTP, *t.HTTP
	if was.Method != now.Method || was.Path != now.Path {
		c.report(t, Breaking, "the request is now %s %s, not %s %s", now.Method, now.Path, was.Method, was.Path)
	}
	if was.ID != now.ID {
		c.report(t, Wording, "the operation's id is now %q", now.ID)
	}
	if gone := missing(was.Headers, now.Headers); gone != nil {
		c.report(t, Breaking, "responses no longer have the header %s", strings.Join(gone, ", "))
	}
	if added := missing(now.Headers, was.Headers); added != nil {
		c.report(t, Compatible, "responses now have the header %s", strings.Join(added, ", "))
	}
	c.security(t, was.Security, now.Security)
	for _, p := range was.Params {
		// A parameter that came or went is told as an argument.
		if q := paramFor(now.Params, p.Key()); q != nil && *q != p {
			c.report(t, Breaking, "`%s` is sent differently: %s", p.Key(), differences(p, q))
		}
	}
	if was.Body != nil && now.Body != nil {
		c.body(old, t)
	}
	// Any other part of a binding must stay as it is.
	for _, h := range []*ir.HTTP{&was, &now} {
		h.Method, h.Path, h.ID, h.Headers, h.Security, h.Params, h.Body = "", "", "", nil, nil, nil, nil
	}
	if text := differences(was, now); text != "" {
		c.report(t, Breaking, "the request changed: %s", text)
	}
}

func (c *comparison) body(old, t *ir.Tool) {
	was, now := *old.HTTP.Body, *t.HTTP.Body
	listed := map[string]bool{}
	if p := old.Args.Target().Property(was.Arg); p != nil {
		for s := range ir.Walk(p.Schema) {
			for _, field := range s.Properties {
				listed[field.Name] = true
			}
		}
	}
	for _, f := range slices.Concat(was.Fields, now.Fields) {
		plain := &ir.HTTPParam{Name: f.Name}
		text := differences(cmp.Or(paramFor(was.Fields, f.Key()), plain), cmp.Or(paramFor(now.Fields, f.Key()), plain))
		if text != "" && listed[f.Key()] {
			c.report(t, Breaking, "`%s.%s` is sent differently: %s", now.Arg, f.Key(), text)
		}
		delete(listed, f.Key())
	}
	was.Fields, now.Fields = nil, nil
	if text := differences(was, now); text != "" {
		c.report(t, Breaking, "the body is sent differently: %s", text)
	}
}

func paramFor(params []ir.HTTPParam, key string) *ir.HTTPParam {
	if i := slices.IndexFunc(params, func(p ir.HTTPParam) bool { return p.Key() == key }); i >= 0 {
		return &params[i]
	}
	return nil
}

// security is compatible if every set of credentials that sufficed still does.
func (c *comparison) security(t *ir.Tool, before, after [][]string) {
	sets := func(sets [][]string) ([][]string, string) {
		if len(sets) == 0 {
			sets = [][]string{nil}
		}
		texts := make([]string, len(sets))
		for i, set := range sets {
			texts[i] = cmp.Or(strings.Join(set, " and "), "no credentials")
		}
		return sets, strings.Join(texts, " or ")
	}
	before, was := sets(before)
	after, now := sets(after)
	if was == now {
		return
	}
	class := Compatible
	for _, held := range before {
		if !slices.ContainsFunc(after, func(needed []string) bool { return missing(needed, held) == nil }) {
			class = Breaking
		}
	}
	c.report(t, class, "requests now need %s, not %s", now, was)
}

// differences names the members in which two structs differ, as the manifest spells them.
func differences(before, after any) string {
	texts := [2]string{spell(before), spell(after)}
	if texts[0] == texts[1] {
		return ""
	}
	var keys, parts []string
	members := [2]map[string]string{{}, {}}
	for i, text := range texts {
		v, _ := ir.ParseJSON([]byte(text)) // spell wrote it
		for _, m := range v.(ir.Object) {
			keys, members[i][m.Key] = append(keys, m.Key), ir.JSON(m.Value)
		}
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if was, now := members[0][key], members[1][key]; was != now {
			parts = append(parts, key+" was "+cmp.Or(was, "unset")+", and is now "+cmp.Or(now, "unset"))
		}
	}
	return strings.Join(parts, "; ")
}

func spell(v any) string {
	data, _ := json.Marshal(v) // bindings hold only strings and flags
	return string(data)
}
