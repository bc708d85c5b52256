package openapi_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"
	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"go.yaml.in/yaml/v4"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/httptool"
)

// A recorder is a server on loopback that keeps the last request.
type recorder struct {
	*httptest.Server
	last *http.Request
	body []byte
}

func newRecorder(t *testing.T) *recorder {
	r := &recorder{}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		r.last = req
		r.body, _ = io.ReadAll(req.Body)
		w.WriteHeader(http.StatusNoContent)
	}))
	t.Cleanup(r.Close)
	return r
}

// testRequests calls every operation with arguments made from its schema, and
// has kin-openapi, which shares no code with our reader, judge what arrives.
func testRequests(t *testing.T, documents []realDocument) {
	server, outcomes := newRecorder(t), map[string]int{}
	for _, d := range documents {
		config := httptool.Config{BaseURL: server.URL + "/", Schemes: map[string]httptool.Credential{}}
		for _, scheme := range d.pkg.API.Schemes {
			config.Schemes[scheme.Name] = httptool.Token("0123456789abcdef")
		}
		client, err := httptool.NewClient(d.pkg.API, config)
		if err != nil {
			t.Fatal(err)
		}
		doc, loadErr := loadWithKin(d.Path)
		if loadErr != nil {
			t.Logf("%s: the checker cannot load it: %.120v", d.Name, loadErr)
		}
		for i, op := range httptool.Operations(d.pkg) {
			schema, _ := op.Input.Tree()
			args, h := (&sampler{}).value(schema).(ir.Object), d.pkg.Tools[i].HTTP
			if _, err := client.Call(t.Context(), op, args); err != nil {
				t.Errorf("%s: %.300v", d.Name, err)
				continue
			}
			if lost := missing(h, args, server.last, server.body); lost != "" {
				t.Errorf("%s: %s: the request lacks %s", d.Name, op.Info.Name, lost)
			}
			outcome := "accepted"
			if loadErr != nil {
				outcome = "not checked: the checker cannot load the document"
			} else {
				for _, err := range check(doc, h, server.last, server.body) {
					if outcome = excuse(d.Name, err); outcome == "" {
						t.Errorf("%s: %s: %.400s", d.Name, op.Info.Name, strings.Join(strings.Fields(err.Error()), " "))
					}
				}
			}
			outcomes[outcome]++
		}
	}
	logCounts(t, outcomes)
}

// excuses lists the refusals that are not the request's fault.
var excuses = []struct{ document, message, reason string }{
	{"stripe", `invalid serialization method: style="deepObject"|body's property|part expand\[0\]|property "(features|permissions|values|supported_currencies|enabled_events)" is missing`,
		"the checker cannot decode lists and unions in bracketed keys"},
	{"", `unsupported schema of request body$`, "the checker cannot decode a form whose schema has no type"},
	{"", "unsupported Perl syntax", "the checker cannot compile a pattern"},
	{"", `(?s)in query.*value must be a string.*Value:\s*\[|decoding oneOf failed`, "the checker cannot decode a union in a query"},
	{"facebook", "array items must be set with indexes", "OpenAPI does not define a list inside an exploded object"},
	{"openbanking", `unsupported content type "application/jwt"`, "the checker does not know the media type"},
	{"zalando", `"sale"`, "the checker's conversion from Swagger loses comma-separated lists"},
	{"keap", `"update_mask"`, "the document allows no value, and we take what it means"},
	{"power", `"processType"`, "the document allows no value, and we take what it means"},
	{"npr", `(?s)UserAdDocument.*/items/0`, "the document allows no value, and we take what it means"},
}

func excuse(document string, err error) string {
	for _, e := range excuses {
		if strings.HasPrefix(document, e.document) && regexp.MustCompile(e.message).MatchString(err.Error()) {
			return "refused: " + e.reason
		}
	}
	return ""
}

func loadWithKin(path string) (*openapi3.T, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	loader := openapi3.NewLoader()
	if !regexp.MustCompile(`(?m)^\s*"?swagger"?: `).Match(data) {
		loader.IsExternalRefsAllowed, loader.ReadFromURIFunc = true, openapi3.ReadFromFile
		return loader.LoadFromFile(path)
	}
	var tree any
	if err := yaml.Unmarshal(data, &tree); err != nil {
		return nil, err
	}
	var old openapi2.T
	if data, err = json.Marshal(withStringKeys(tree)); err == nil {
		err = json.Unmarshal(data, &old)
	}
	if err != nil {
		return nil, err
	}
	return openapi2conv.ToV3(&old)
}

func withStringKeys(v any) any {
	switch v := v.(type) {
	case map[any]any:
		object := map[string]any{}
		for key, value := range v {
			object[fmt.Sprint(key)] = value
		}
		return withStringKeys(object)
	case map[string]any:
		for key, value := range v {
			v[key] = withStringKeys(value)
		}
	case []any:
		for i, item := range v {
			v[i] = withStringKeys(item)
		}
	}
	return v
}

var pathVariable = regexp.MustCompile(`\\\{(.*?)\\\}`)

func check(doc *openapi3.T, h *ir.HTTP, req *http.Request, body []byte) []error {
	item := doc.Paths.Value(h.Path)
	if item == nil || item.GetOperation(h.Method) == nil {
		return []error{errors.New("the checker does not know the path")}
	}
	quoted := regexp.QuoteMeta(h.Path)
	values := regexp.MustCompile("^" + pathVariable.ReplaceAllString(quoted, "([^/]+)") + "$").FindStringSubmatch(req.URL.EscapedPath())
	if values == nil || req.Method != h.Method {
		return []error{fmt.Errorf("%s %s is another route", req.Method, req.URL.EscapedPath())}
	}
	params := map[string]string{}
	for i, name := range regexp.MustCompile(`\{(.*?)\}`).FindAllStringSubmatch(h.Path, -1) {
		params[name[1]], _ = url.PathUnescape(values[i+1])
	}
	req.Body = io.NopCloser(bytes.NewReader(body))
	err := openapi3filter.ValidateRequest(req.Context(), &openapi3filter.RequestValidationInput{
		Request: req, PathParams: params,
		Route:   &routers.Route{Spec: doc, Path: h.Path, PathItem: item, Method: h.Method, Operation: item.GetOperation(h.Method)},
		Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true, MultiError: true},
	})
	if all, ok := errors.AsType[openapi3.MultiError](err); ok || err == nil {
		return all
	}
	return []error{err}
}

// missing names an argument whose values are not all in their part of the request.
func missing(h *ir.HTTP, args ir.Object, req *http.Request, body []byte) string {
	unescape := func(text string) string { plain, _ := url.QueryUnescape(text); return plain }
	places := map[string]string{}
	for _, p := range h.Params {
		places[p.Key()] = map[ir.Place]string{
			ir.InPath: req.URL.Path, ir.InQuery: unescape(req.URL.RawQuery),
			ir.InHeader: req.Header.Get(p.Name), ir.InCookie: unescape(req.Header.Get("Cookie")),
		}[p.In]
	}
	if b := h.Body; b != nil {
		places[b.Arg] = string(body)
		if b.Kind == ir.FormBody {
			places[b.Arg] = unescape(string(body))
		}
		want, _ := args.Get(b.Arg)
		if got, _ := ir.ParseJSON(body); b.Kind == ir.JSONBody && !ir.Equal(got, want) {
			return b.Arg
		}
	}
	for _, p := range h.Params {
		if v, ok := args.Get(p.Key()); ok && p.Style == "deepObject" && !bracketed(req.URL.Query(), p.Name, v) {
			return p.Key()
		}
	}
	if b := h.Body; b != nil && b.Kind == ir.FormBody {
		form, _ := url.ParseQuery(string(body))
		for _, f := range b.Fields {
			if v, ok := ir.Lookup(args, b.Arg, f.Name); ok && f.Style == "deepObject" && !bracketed(form, f.Name, v) {
				return f.Name
			}
		}
	}
	for _, m := range args {
		if !holds(places[m.Key], m.Value) {
			return m.Key
		}
	}
	return ""
}

// bracketed reports whether each scalar of v stands under its own key, which the checker cannot tell.
func bracketed(form url.Values, key string, v any) bool {
	ok := true
	switch v := v.(type) {
	case ir.Object:
		for _, m := range v {
			ok = ok && bracketed(form, key+"["+m.Key+"]", m.Value)
		}
	case []any:
		for i, item := range v {
			ok = ok && bracketed(form, fmt.Sprintf("%s[%d]", key, i), item)
		}
	default:
		return len(form[key]) == 1 && form.Get(key) == fmt.Sprint(v)
	}
	return ok
}

func holds(text string, v any) bool {
	switch v := v.(type) {
	case nil:
	case ir.Object:
		for _, m := range v {
			if !holds(text, m.Value) || !strings.Contains(text, m.Key) && !strings.HasSuffix(m.Key, "_filename") {
				return false
			}
		}
	case []any:
		for _, item := range v {
			if !holds(text, item) {
				return false
			}
		}
	case string:
		file, _ := base64.StdEncoding.DecodeString(v)
		return strings.Contains(text, v) || strings.Contains(text, ir.JSON(v)) || bytes.HasPrefix(file, []byte("file")) && strings.Contains(text, string(file))
	default:
		return strings.Contains(text, ir.JSON(v))
	}
	return true
}
