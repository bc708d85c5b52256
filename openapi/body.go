package openapi

import (
	"cmp"
	"mime"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

// bodyKey is the argument that holds a request's body.
const bodyKey = "body"

const (
	jsonType      = "application/json"
	formType      = "application/x-www-form-urlencoded"
	multipartType = "multipart/form-data"
	bytesType     = "application/octet-stream"
)

// An offer is one media type in which an operation takes its body.
type offer struct {
	ir.HTTPBody
	at          node
	schema      *ir.Schema
	description string
	required    bool
}

// kindOf says how a media type is written, as far as its name tells.
func kindOf(mediaType string) ir.BodyKind {
	name, _, _ := strings.Cut(strings.ToLower(mediaType), ";")
	name = strings.TrimSpace(name)
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
	}
	switch {
	case strings.HasSuffix(name, "/json") || strings.HasSuffix(name, "+json") || has("/x-amz-json"):
		return ir.JSONBody
	case name == formType:
		return ir.FormBody
	case strings.HasPrefix(name, "multipart/"):
		return ir.MultipartBody
	case has("text/", "/xml", "+xml", "yaml", "json", "jwt", "graphql", "sql", "javascript"):
		return ir.TextBody
	}
	return ir.BinaryBody
}

func (d *document) readBody(op *operation) {
	body, err := d.follow(op.get("requestBody"))
	if err != nil {
		d.warn(op.get("requestBody"), "%v%s", err, acceptsAny)
		op.addOffer(op.node, jsonType, &ir.Schema{})
	}
	for mediaType, n := range body.get("content").members() {
		media, err := d.follow(n)
		if err != nil {
			d.warn(n, "%v%s", err, acceptsAny)
		}
		o := op.addOffer(n, mediaType, d.schema(media.get("schema")))
		o.description, o.required = d.description(body.get("description")), body.get("required").flag()
		for name, encoding := range media.get("encoding").members() {
			field := ir.HTTPParam{Name: name, In: ir.InForm}
			if encoding.get("style").or(encoding.get("explode")).or(encoding.get("allowReserved")).exists() {
				d.readStyle(&field, encoding)
			} else {
				field.MediaType, _, _ = strings.Cut(encoding.get("contentType").text(), ",")
			}
			if field.In = ""; field != (ir.HTTPParam{Name: name}) {
				o.Fields = append(o.Fields, field)
			}
		}
	}
}

func (op *operation) addOffer(at node, mediaType string, s *ir.Schema) *offer {
	o := &offer{HTTPBody: ir.HTTPBody{Arg: bodyKey, Kind: kindOf(mediaType), MediaType: mediaType}, at: at, schema: s}
	op.offers = append(op.offers, o)
	return o
}

func (d *document) consumes(op *operation) []string {
	return op.get("consumes").or(d.root.get("consumes")).texts()
}

func (d *document) swaggerBody(op *operation, p *parameter) {
	s, mediaTypes := d.schema(p.at.get("schema")), d.consumes(op)
	if mediaTypes == nil {
		mediaTypes = []string{"*/*"}
	}
	for _, mediaType := range mediaTypes {
		o := op.addOffer(p.at, mediaType, s)
		o.description, o.required = d.description(p.at.get("description")), p.required
	}
}

func (d *document) swaggerForm(op *operation, fields []*parameter) {
	s, mediaType := &ir.Schema{Types: ir.ObjectType}, formType
	consumes := d.consumes(op)
	takes := func(kind ir.BodyKind) bool {
		return slices.ContainsFunc(consumes, func(t string) bool { return kindOf(t) == kind })
	}
	if takes(ir.MultipartBody) && !takes(ir.FormBody) || slices.ContainsFunc(fields, func(p *parameter) bool { return isFile(p.schema) }) {
		mediaType = multipartType
	}
	o := op.addOffer(op.node, mediaType, s)
	for _, p := range fields {
		s.Properties = append(s.Properties, p.property())
		o.required = o.required || p.required
		if p.schema.Types == ir.Array && !p.Explode && !isFile(p.schema) {
			o.Fields = append(o.Fields, ir.HTTPParam{Name: p.Name, Style: p.Style})
		}
	}
	d.schemas.roots = append(d.schemas.roots, s)
}

// body chooses among an operation's offers, and returns the argument for it, if there is one.
func (d *document) body(op *operation) *ir.Property {
	if len(op.offers) == 0 {
		return nil
	}
	for _, o := range op.offers {
		o.settleType()
	}
	o := slices.MinFunc(op.offers, func(a, b *offer) int { return a.rank(op.offers) - b.rank(op.offers) })
	s, target := o.schema, o.schema.Target()
	switch o.Kind {
	case ir.FormBody, ir.MultipartBody:
		if !target.Types.Allows(ir.ObjectType) && o.Kind == ir.FormBody {
			o.Kind = ir.TextBody
			break
		}
		if !target.Constrains() || !target.Types.Allows(ir.ObjectType) {
			s = &ir.Schema{Types: ir.ObjectType}
		}
		if o.Kind == ir.MultipartBody {
			s = o.withFiles(s, true)
		}
	case ir.BinaryBody:
		s = base64Schema(s)
	case ir.TextBody:
		if target.Types == 0 || target.Types&(ir.ObjectType|ir.Array) != 0 {
			if target.Constrains() {
				d.warn(o.at, "%s is not written from a schema; the body is taken as text", o.MediaType)
			}
			s = &ir.Schema{Types: ir.String, Description: "The body, as " + o.MediaType + " text."}
		}
	}
	if !o.required && target.Closed() && len(target.Properties)+len(target.PatternProperties)+len(target.AnyOf)+len(target.OneOf) == 0 {
		return nil // it could only be empty
	}
	op.http.Body = &o.HTTPBody
	p := parameter{HTTPParam: ir.HTTPParam{Name: bodyKey}, schema: annotate(s.Clone(), o.description), required: o.required}
	return p.property()
}

// settleType picks one media type where the document gives a range, or a name that says nothing.
func (o *offer) settleType() {
	target := o.schema.Target()
	_, _, err := mime.ParseMediaType(o.MediaType)
	vague := err != nil || strings.Contains(o.MediaType, "*") || !strings.Contains(o.MediaType, "/")
	switch {
	case !vague:
		if o.Kind == ir.BinaryBody && o.MediaType != bytesType && target.Properties != nil {
			o.Kind = ir.JSONBody // a vendor's own name for it
		}
	case o.Kind == ir.MultipartBody:
		o.MediaType = multipartType
	case o.Kind == ir.TextBody:
		o.MediaType = "text/plain"
	case o.Kind != ir.JSONBody && isFile(target), slices.Contains([]string{"image/*", "audio/*", "video/*"}, o.MediaType):
		o.MediaType = bytesType
	default:
		o.Kind, o.MediaType = ir.JSONBody, jsonType
	}
}

// rank puts JSON first, unless it would have to carry a file or the call needs one.
func (o *offer) rank(all []*offer) int {
	target := o.schema.Target()
	needed := func(p *ir.Property) bool {
		return isFile(p.Schema) && (p.Required || !slices.ContainsFunc(all, func(other *offer) bool {
			return other.Kind == ir.JSONBody && other.schema.Target().Property(p.Name) == nil
		}))
	}
	switch {
	case o.Kind == ir.MultipartBody && slices.ContainsFunc(target.Properties, needed):
		return 0
	case o.MediaType == jsonType:
		return 1
	}
	return 2 + slices.Index([]ir.BodyKind{ir.JSONBody, ir.FormBody, ir.MultipartBody, ir.TextBody, ir.BinaryBody}, o.Kind)
}

// isFile reports whether s describes raw bytes, or a list of such.
func isFile(s *ir.Schema) bool {
	if s = s.Target(); s.Items != nil {
		s = s.Items.Target()
	}
	encoding, encoded := s.Extra.Get("contentEncoding")
	mediaType, typed := s.Extra.Get("contentMediaType")
	return s.Format == "binary" || encoding == "binary" || typed && !encoded && kindOf(node{value: mediaType}.text()) == ir.BinaryBody
}

// withFiles returns s with its files as base64, each with a name beside it.
func (o *offer) withFiles(s *ir.Schema, variants bool) *ir.Schema {
	c, changed := s.Target().Clone(), false
	for _, p := range slices.Clone(c.Properties) {
		i := slices.IndexFunc(o.Fields, func(f ir.HTTPParam) bool { return f.Name == p.Name })
		if !isFile(p.Schema) && (i < 0 || p.Schema.Target().Constrains() || kindOf(cmp.Or(o.Fields[i].MediaType, jsonType)) != ir.BinaryBody) {
			continue
		}
		if changed = true; i < 0 {
			i, o.Fields = len(o.Fields), append(o.Fields, ir.HTTPParam{Name: p.Name})
		}
		field := &o.Fields[i]
		field.File, field.Style = true, ""
		name := &ir.Schema{Types: ir.String, Description: "The name of the file in " + p.Name + ", with its extension."}
		if list := p.Schema.Target(); list.Items != nil {
			p.Schema = annotate(list.Clone(), p.Schema.Description)
			p.Schema.Items = base64Schema(list.Items)
			name = &ir.Schema{Types: ir.Array, Items: &ir.Schema{Types: ir.String}, Description: "The names of the files in " + p.Name + "."}
		} else {
			p.Schema = base64Schema(p.Schema)
		}
		if key := cmp.Or(snake(p.Name), "file") + "_filename"; c.Property(key) == nil {
			field.Filename = key
			c.Properties = append(c.Properties, &ir.Property{Name: key, Schema: name})
		}
	}
	for _, union := range [][]*ir.Schema{c.AnyOf, c.OneOf} {
		for i, variant := range union {
			if variants {
				union[i] = o.withFiles(variant, false)
				changed = changed || union[i] != variant
			}
		}
	}
	if !changed {
		return s
	}
	return c
}

// base64Schema returns what a model gives in place of the bytes that s describes.
func base64Schema(s *ir.Schema) *ir.Schema {
	encoded := ir.Builtin(ir.GoBytes, 0, "")
	encoded.Go = nil
	encoded.Description = ir.JoinText(cmp.Or(s.Description, s.Target().Description), encoded.Description)
	return encoded
}
