package openapi

import (
	"cmp"
	"mime"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

// readResponses reads what an operation answers when it succeeds.
func (d *document) readResponses(op *operation) {
	var successes []node
	for status, n := range op.get("responses").members() {
		if strings.HasPrefix(status, "2") {
			successes = append(successes, n)
		}
	}
	if successes == nil {
		successes = op.get("responses").get("default").items()
	}
	var accepted []string
	for _, n := range successes {
		response, err := d.follow(n)
		if err != nil {
			d.warn(n, "%v%s", err, acceptsAny)
			op.results = append(op.results, &ir.Schema{})
		}
		for name := range response.get("headers").members() {
			if name = strings.ToLower(name); !slices.Contains(op.http.Headers, name) {
				op.http.Headers = append(op.http.Headers, name)
			}
		}
		mediaType, schema := d.content(op, response)
		if _, _, err := mime.ParseMediaType(mediaType); err == nil && strings.Contains(mediaType, "/") {
			accepted = append(accepted, mediaType)
		}
		switch {
		case schema.exists() && (kindOf(mediaType) == ir.JSONBody || mediaType == "" || mediaType == "*/*"):
			op.results = append(op.results, d.schema(schema))
		case kindOf(mediaType) == ir.JSONBody && !d.swagger:
			op.results = append(op.results, &ir.Schema{})
		case schema.exists() || mediaType != "" && !d.swagger:
			op.results = append(op.results, &ir.Schema{Types: ir.String})
		}
	}
	if accepted != nil {
		op.http.Accept = preferJSON(accepted)
	}
}

// content returns the media type to ask for, and the response's schema in it.
func (d *document) content(op *operation, response node) (string, node) {
	if d.swagger {
		return preferJSON(op.get("produces").or(d.root.get("produces")).texts()), response.get("schema")
	}
	var mediaTypes []string
	for mediaType := range response.get("content").members() {
		mediaTypes = append(mediaTypes, mediaType)
	}
	mediaType := preferJSON(mediaTypes)
	media, _ := d.follow(response.get("content").get(mediaType))
	return mediaType, media.get("schema")
}

func preferJSON(mediaTypes []string) string {
	if len(mediaTypes) == 0 {
		return ""
	}
	rank := func(mediaType string) int {
		if mediaType == jsonType {
			return -3
		}
		return -1 - slices.Index([]ir.BodyKind{ir.TextBody, ir.JSONBody}, kindOf(mediaType))
	}
	return slices.MinFunc(mediaTypes, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
}

// result describes what runtime/httptool gives a model for a response.
func (op *operation) result() *ir.Schema {
	texts := func() *ir.Schema {
		return &ir.Schema{Types: ir.ObjectType, AdditionalProperties: &ir.Schema{Types: ir.String}}
	}
	result := &ir.Schema{Types: ir.ObjectType, Properties: []*ir.Property{
		{Name: "status", Schema: &ir.Schema{Types: ir.Integer}, Required: true},
		{Name: "links", Schema: texts()},
		{Name: "headers", Schema: texts()},
	}}
	var bodies []*ir.Schema
	for _, s := range op.results {
		if s.Ref == nil || !slices.ContainsFunc(bodies, func(b *ir.Schema) bool { return b.Ref == s.Ref }) {
			bodies = append(bodies, s)
		}
	}
	if len(bodies) > 1 {
		bodies = []*ir.Schema{{AnyOf: bodies}}
	}
	for _, body := range bodies {
		result.Properties = append(result.Properties, &ir.Property{Name: bodyKey, Schema: body})
	}
	return result
}
