package httptool

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/validate"
)

func (r *request) writeBody(args ir.Object) error {
	b := r.Body
	if b == nil && r.formSecrets == nil {
		return nil
	}
	b = cmp.Or(b, &ir.HTTPBody{Kind: ir.FormBody, MediaType: "application/x-www-form-urlencoded"})
	v, present := args.Get(b.Arg)
	if !present && r.formSecrets == nil {
		return nil
	}
	fields, isObject := v.(ir.Object)
	for _, secret := range r.formSecrets {
		fields, isObject = put(fields, []string{secret.Key}, secret.Value), true
	}
	mediaType := b.MediaType
	var err error
	switch {
	case b.Kind == ir.JSONBody:
		r.body = ir.AppendJSON(nil, v)
	case b.Kind == ir.FormBody && isObject:
		r.body = []byte(joinPairs(formPairs(b.Fields, fields, url.QueryEscape), "&"))
	case b.Kind == ir.MultipartBody:
		r.body, mediaType, err = multipartBody(b, fields)
	case b.Kind == ir.BinaryBody:
		r.body, err = decodeFile(b.Arg, v)
	default:
		r.body = []byte(plain(v))
	}
	if r.header.Get("Content-Type") == "" || b.Kind == ir.MultipartBody {
		r.header.Set("Content-Type", mediaType)
	}
	return err
}

func fieldNamed(fields []ir.HTTPParam, name string) ir.HTTPParam {
	if i := slices.IndexFunc(fields, func(f ir.HTTPParam) bool { return f.Name == name }); i >= 0 {
		return fields[i]
	}
	return ir.HTTPParam{Name: name}
}

func formPairs(fields []ir.HTTPParam, values ir.Object, esc func(string) string) []pair {
	var pairs []pair
	for _, m := range values {
		pairs = append(pairs, asPairs(fieldNamed(fields, m.Key), m.Value, esc)...)
	}
	return pairs
}

func decodeFile(path string, v any) ([]byte, error) {
	data, err := base64.StdEncoding.DecodeString(plain(v))
	if err != nil {
		return nil, validate.Reject(path, "this must be base64")
	}
	return data, nil
}

// A part is one part of a multipart body.
type part struct {
	name, filename, mediaType string
	data                      []byte
}

func multipartBody(b *ir.HTTPBody, values ir.Object) (body []byte, mediaType string, err error) {
	var buf bytes.Buffer
	w := multipart.NewWriter(&buf)
	for _, m := range values {
		if slices.ContainsFunc(b.Fields, func(f ir.HTTPParam) bool { return f.Filename != "" && f.Filename == m.Key }) {
			continue
		}
		path := b.Arg + "." + m.Key
		parts, err := partsOf(fieldNamed(b.Fields, m.Key), m.Value, values, path)
		if err != nil {
			return nil, "", err
		}
		for _, p := range parts {
			if hasControl(p.name + p.filename) {
				return nil, "", validate.Reject(path, "the name of a field or a file cannot hold a control character")
			}
			header := textproto.MIMEHeader{"Content-Disposition": {`form-data; name="` + quoteEscaper.Replace(p.name) + `"`}}
			if p.filename != "" {
				header.Set("Content-Disposition", multipart.FileContentDisposition(p.name, p.filename))
			}
			if p.mediaType != "" {
				header.Set("Content-Type", p.mediaType)
			}
			// Writing to a buffer cannot fail.
			out, _ := w.CreatePart(header)
			_, _ = out.Write(p.data)
		}
	}
	err = w.Close()
	name, params, _ := mime.ParseMediaType(b.MediaType + "; boundary=" + w.Boundary())
	return buf.Bytes(), mime.FormatMediaType(name, params), err
}

var quoteEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func partsOf(f ir.HTTPParam, v any, siblings ir.Object, path string) (parts []part, err error) {
	if f.Style != "" {
		f.AllowReserved = false
		for _, p := range asPairs(f, v, verbatim) {
			parts = append(parts, part{name: p.name, data: []byte(p.value)})
		}
		return parts, nil
	}
	items, isList := v.([]any)
	if !isList || !f.File && isJSON(f.MediaType) {
		items = []any{v}
	}
	for i, item := range items {
		p := part{name: f.Name, mediaType: f.MediaType, data: []byte(inMediaType(f, item))}
		if strings.Contains(p.mediaType, "*") {
			p.mediaType = ""
		}
		switch {
		case f.File:
			if p.data, err = decodeFile(path, item); err != nil {
				return nil, err
			}
			name, _ := ir.Lookup(siblings, f.Filename)
			if isList {
				name, _ = ir.Lookup(name, strconv.Itoa(i))
			}
			// Only the last part of a name is kept, so that it cannot lead a careless server elsewhere.
			p.filename = plain(name)
			p.filename = cmp.Or(p.filename[strings.LastIndexAny(p.filename, `/\`)+1:], f.Name)
			p.mediaType = cmp.Or(p.mediaType, http.DetectContentType(p.data))
		case ir.TypeOf(item)&(ir.ObjectType|ir.Array) != 0:
			p.mediaType = cmp.Or(p.mediaType, "application/json")
		}
		parts = append(parts, p)
	}
	return parts, nil
}
