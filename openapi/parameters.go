package openapi

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/agentica-go/agentica/ir"
)

// Swagger's two further places for a parameter.
const (
	inBody     ir.Place = "body"
	inFormData ir.Place = "formdata"
)

// styles lists the styles of each place, with the default first.
var styles = map[ir.Place][]string{
	ir.InPath:   {"simple", "label", "matrix"},
	ir.InHeader: {"simple"},
	ir.InCookie: {"form", "cookie"},
	ir.InQuery:  {"form", "spaceDelimited", "pipeDelimited", "deepObject"},
	ir.InForm:   {"form", "spaceDelimited", "pipeDelimited", "deepObject"},
}

// managedHeaders are set from the rest of the document or by the transport, never by a model.
var managedHeaders = []string{
	"accept", "accept-encoding", "connection", "content-length", "content-type", "host", "te", "trailer",
	"transfer-encoding", "upgrade", "x-http-method", "x-http-method-override", "x-method-override",
}

type parameter struct {
	ir.HTTPParam
	at       node
	schema   *ir.Schema
	required bool
}

func (d *document) readParameters(op *operation) {
	declared := d.declaredParameters(op)
	var fields []*parameter
	for _, p := range d.matchPath(op, declared) {
		if p.In == inFormData {
			p.In = ir.InForm
		}
		switch {
		case p.In == inBody:
			d.swaggerBody(op, p)
		case styles[p.In] == nil && p.In != ir.InQueryString:
			d.warn(p.at, "%q is no place for a parameter; %s is left out", p.In, p.Name)
		case (p.In == ir.InHeader || p.In == ir.InCookie) && !httpguts.ValidHeaderFieldName(p.Name):
			d.warn(p.at, "%q cannot name a %s, and is left out", p.Name, p.In)
		case p.In == ir.InHeader && slices.Contains(managedHeaders, strings.ToLower(p.Name)):
		case d.takeCredential(op, p):
		case p.In == ir.InForm:
			fields = append(fields, d.readValue(p))
		default:
			op.params = append(op.params, d.readValue(p))
		}
	}
	if fields != nil {
		d.swaggerForm(op, fields)
	}
}

// declaredParameters lists a path's parameters, and an operation's in their place or after them.
func (d *document) declaredParameters(op *operation) []*parameter {
	var params []*parameter
	for _, item := range slices.Concat(op.sharedParameters, op.get("parameters").items()) {
		n, err := d.follow(item)
		if err != nil {
			d.warn(item, "%v; the parameter is left out", err)
			continue
		}
		p := &parameter{at: n, required: n.get("required").flag()}
		p.Name, p.In = n.get("name").text(), ir.Place(strings.ToLower(n.get("in").text()))
		if p.Name == "" && p.In != inBody {
			d.warn(n, "the parameter has no name, and is left out")
			continue
		}
		i := slices.IndexFunc(params, func(q *parameter) bool {
			return q.In == p.In && (q.Name == p.Name || p.In == ir.InHeader && strings.EqualFold(q.Name, p.Name))
		})
		if i >= 0 {
			params[i] = p
		} else {
			params = append(params, p)
		}
	}
	return params
}

// matchPath sets the operation's path, and makes its variables and the parameters agree.
func (d *document) matchPath(op *operation, params []*parameter) []*parameter {
	find := func(in ir.Place, name string) int {
		return slices.IndexFunc(params, func(p *parameter) bool { return p.In == in && p.Name == name })
	}
	// Documents tell operations of one path apart by a fragment or a query, which OpenAPI forbids.
	path, _, _ := strings.Cut(op.path, "#")
	path, query, _ := strings.Cut(strings.Replace(path, "{?", "?{", 1), "?")
	var fixed []string
	for pair := range strings.SplitSeq(query, "&") {
		key, value, _ := strings.Cut(pair, "=")
		if variable := template.FindStringSubmatch(value); variable != nil {
			if i := find(ir.InPath, variable[1]); i >= 0 && !strings.Contains(path, variable[0]) {
				params[i].In, params[i].Name = ir.InQuery, key
			}
		}
		if pair != "" && !strings.Contains(pair, "{") && find(ir.InQuery, key) < 0 {
			fixed = append(fixed, pair)
		}
	}
	op.http.Query = strings.Join(fixed, "&")

	used := map[string]bool{}
	op.http.Path = template.ReplaceAllStringFunc("/"+strings.TrimPrefix(path, "/"), func(variable string) string {
		name := variable[1 : len(variable)-1]
		if find(ir.InPath, name) < 0 {
			// Routers add their own marks, as in {+name}, {name*} and {name:.*}.
			bare, _, _ := strings.Cut(name, ":")
			bare, _, _ = strings.Cut(bare, "=")
			name = cmp.Or(strings.Trim(bare, "+*"), name)
		}
		if find(ir.InPath, name) < 0 {
			d.warn(op.node, "no parameter describes {%s}; it is taken as a string", name)
			params = append(params, &parameter{HTTPParam: ir.HTTPParam{Name: name, In: ir.InPath}, at: node{file: op.file}})
		}
		params[find(ir.InPath, name)].required, used[name] = true, true
		return "{" + name + "}"
	})
	return slices.DeleteFunc(params, func(p *parameter) bool {
		stray := p.In == ir.InPath && !used[p.Name]
		if stray {
			d.warn(p.at, "%s has no {%s}; the parameter is left out", op.path, p.Name)
		}
		return stray
	})
}

// readValue reads a parameter's schema and the way in which it is written.
func (d *document) readValue(p *parameter) *parameter {
	schema := p.at.get("schema")
	for mediaType, media := range p.at.get("content").members() {
		media, _ = d.follow(media)
		p.MediaType, schema = mediaType, media.get("schema")
		break
	}
	switch {
	case schema.exists():
		p.schema = d.schema(schema)
	case p.MediaType != "":
		p.schema = &ir.Schema{}
	case p.at.get("type").exists(): // Swagger has the keywords in the parameter itself
		p.schema = d.schema(p.at)
	default:
		p.schema = &ir.Schema{Types: ir.String}
	}
	if p.MediaType == "" {
		d.readStyle(&p.HTTPParam, p.at)
	}
	p.schema = annotate(p.schema, d.description(p.at.get("description")))
	p.schema.Deprecated = p.schema.Deprecated || p.at.get("deprecated").flag()
	return p
}

func (d *document) readStyle(p *ir.HTTPParam, n node) {
	known := styles[p.In]
	if known == nil {
		return
	}
	p.Style, p.AllowReserved = known[0], n.get("allowReserved").flag() && p.In != ir.InPath
	if format := n.get("collectionFormat").text(); d.swagger || format != "" {
		p.Style = cmp.Or(map[string]string{"ssv": "spaceDelimited", "tsv": "tabDelimited", "pipes": "pipeDelimited"}[format], p.Style)
		p.Explode = format == "multi"
		return
	}
	if style := n.get("style"); slices.Contains(known, style.text()) {
		p.Style = style.text()
	} else if style.exists() {
		d.warn(style, "a %s parameter cannot have the style %q; it is sent as %q", p.In, style.text(), p.Style)
	}
	p.Explode = p.Style == "form" || p.Style == "cookie"
	if explode := n.get("explode"); explode.exists() {
		p.Explode = explode.flag()
	}
}

// annotate gives one use of a schema its own description.
func annotate(s *ir.Schema, description string) *ir.Schema {
	if description != "" {
		s.Description = shorten(ir.JoinText(description, s.Description), maxSchemaText)
	}
	return s
}

func (p *parameter) property() *ir.Property {
	s := p.schema
	if s.ReadOnly || s.Target().ReadOnly {
		// An id that is read-only in its resource is still what a request must name.
		description := cmp.Or(s.Description, s.Target().Description)
		s = s.Target().Clone()
		s.ReadOnly, s.Description = false, description
	}
	return &ir.Property{Name: p.Key(), Schema: s, Required: p.required}
}
