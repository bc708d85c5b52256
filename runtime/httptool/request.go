package httptool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

// A request is everything needed to send one call, as often as it takes.
type request struct {
	*ir.HTTP
	url     string
	header  http.Header
	body    []byte
	secrets secrets

	pathValues     map[string]string
	query, cookies []pair
	formSecrets    ir.Object
}

func (r *request) String() string { return r.Method + " " + r.Path }

// build turns valid arguments into a request. What an argument must not do
// comes back as a [validate.Fault].
func (c *Client) build(ctx context.Context, h *ir.HTTP, text []byte) (*request, error) {
	parsed, err := ir.ParseJSON(text)
	if err != nil {
		return nil, err
	}
	args, _ := parsed.(ir.Object)
	for _, host := range h.Hosts {
		if args, err = withHost(ctx, args, host); err != nil {
			return nil, err
		}
	}
	r := &request{HTTP: h, header: http.Header{"User-Agent": {"agentica"}}, pathValues: map[string]string{}}
	if h.Accept != "" {
		r.header.Set("Accept", h.Accept)
	}
	for _, p := range h.Params {
		v, ok := args.Get(p.Key())
		if !ok {
			if v = p.Default; v == "" {
				continue
			}
		}
		if reason := c.place(r, p, v, args); reason != "" {
			return nil, validate.Reject(p.Key(), reason)
		}
	}
	if err := c.authorize(ctx, r); err != nil {
		return nil, tool.Internal(fmt.Errorf("%s: credential: %w", r, err))
	}
	if err := r.writeBody(args); err != nil {
		return nil, err
	}
	if len(r.cookies) > 0 {
		r.header.Set("Cookie", strings.Join(append(r.header.Values("Cookie"), joinPairs(r.cookies, "; ")), "; "))
	}
	server, err := c.serverOf(h)
	if err != nil {
		return nil, tool.Internal(err)
	}
	return r, r.locate(*server)
}

// place puts one argument into the request, or says why it cannot go there.
func (c *Client) place(r *request, p ir.HTTPParam, v any, args ir.Object) (reason string) {
	switch p.In {
	case ir.InPath:
		text := asText(p, v, escape)
		// Some servers decode %2F before they route, so dots are refused between slashes too.
		decoded, _ := url.PathUnescape(text)
		if text == "" || slices.ContainsFunc(strings.FieldsFunc(decoded, isSlash), isDots) {
			return `a part of the path cannot be empty, "." or ".."`
		}
		r.pathValues[p.Name] = text
	case ir.InHeader:
		text := asText(p, v, verbatim)
		if hasControl(text) {
			return "a header cannot hold a line break or another control character"
		}
		r.header.Set(p.Name, text)
	case ir.InQueryString:
		if members, ok := v.(ir.Object); ok && !isJSON(p.MediaType) {
			return c.addPairs(r, &r.query, p, formPairs(nil, members, escape), args)
		}
		r.query = append(r.query, pair{value: escape(inMediaType(p, v))})
	case ir.InQuery:
		return c.addPairs(r, &r.query, p, asPairs(p, v, escape), args)
	case ir.InCookie:
		esc := escape
		if p.AllowReserved = false; p.Style == "cookie" {
			esc = verbatim
		}
		pairs := asPairs(p, v, esc)
		if text := joinPairs(pairs, ""); hasControl(text) || strings.Contains(text, ";") {
			return "a cookie cannot hold a semicolon or a control character"
		}
		return c.addPairs(r, &r.cookies, p, pairs, args)
	}
	return ""
}

// addPairs refuses an object whose members would stand in for a credential or another parameter.
func (c *Client) addPairs(r *request, to *[]pair, p ir.HTTPParam, pairs []pair, args ir.Object) (reason string) {
	var taken []string
	for _, s := range c.schemes {
		if s.In == p.In || s.In == ir.InQuery && p.In == ir.InQueryString {
			taken = append(taken, s.Key)
		}
	}
	for _, other := range r.Params {
		if v, set := args.Get(other.Key()); set && other.In == p.In && (ir.TypeOf(v) != ir.ObjectType || other.Style == "deepObject") {
			taken = append(taken, other.Name)
		}
	}
	if fixed, _ := url.ParseQuery(r.Query); p.In != ir.InCookie {
		for name := range fixed {
			taken = append(taken, name)
		}
	}
	for _, added := range pairs {
		name, _ := url.PathUnescape(added.name)
		stem, _, _ := strings.Cut(name, "[")
		own := name == p.Name || strings.HasPrefix(name, p.Name+"[")
		if !own && slices.ContainsFunc(append(taken, "_method"), func(t string) bool { return strings.EqualFold(t, name) || strings.EqualFold(t, stem) }) {
			return fmt.Sprintf("the key %q belongs to another part of the request", name)
		}
	}
	*to = append(*to, pairs...)
	return ""
}

func isSlash(r rune) bool { return r == '/' || r == '\\' }

func isDots(segment string) bool {
	segment, _, _ = strings.Cut(segment, ";") // servlet containers drop what follows
	return segment == "." || segment == ".."
}

func hasControl(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f })
}

// authorize adds what the application sends: its headers and its credentials.
func (c *Client) authorize(ctx context.Context, r *request) error {
	for name, values := range c.config.Header {
		r.header[http.CanonicalHeaderKey(name)] = slices.Clone(values)
		for _, value := range values {
			if mentions(name, "auth", "key", "token", "secret", "cookie") {
				r.secrets.add(value[strings.IndexByte(value, ' ')+1:])
			}
		}
	}
	grants, err := c.grants(ctx, r.HTTP)
	if err != nil {
		return err
	}
	for _, g := range grants {
		text, secret := g.value()
		if whole := g.Token + g.Username + g.Password; whole == "" || hasControl(whole) {
			return errors.New("it is empty, or holds a line break")
		}
		r.secrets.add(secret)
		r.secrets.add(cmp.Or(g.Token, g.Password, g.Username))
		switch g.In {
		case ir.InHeader:
			r.header.Set(g.Key, text)
		case ir.InQuery:
			r.query = append(r.query, pair{escape(g.Key), escape(text)})
		case ir.InCookie:
			r.cookies = append(r.cookies, pair{g.Key, escapeExcept(text, "%:/@!$&'()*+=|")})
		case ir.InPath:
			r.pathValues[g.Key] = escape(text)
		case ir.InForm:
			r.formSecrets.Add(g.Key, text)
		}
	}
	return nil
}

// locate sets the request's URL, below the server's.
func (r *request) locate(server url.URL) error {
	path, err := fill(r.Path, escapeLiteral, func(name string) (string, error) {
		if text, ok := r.pathValues[name]; ok {
			return text, nil
		}
		return "", tool.Internal(fmt.Errorf("%s: no credential is set for {%s}", r, name))
	})
	if err != nil {
		return err
	}
	query := []string{server.RawQuery, escapeLiteral(r.Query)}
	for _, p := range r.query {
		query = append(query, strings.TrimPrefix(p.name+"="+p.value, "="))
	}
	server.RawQuery, server.Fragment, server.ForceQuery = "", "", false
	r.url = strings.TrimSuffix(server.String(), "/") + path
	if query = slices.DeleteFunc(query, func(part string) bool { return part == "" }); len(query) > 0 {
		r.url += "?" + strings.Join(query, "&")
	}
	return nil
}

// withHost returns the arguments with one host-only value in its place.
func withHost(ctx context.Context, args ir.Object, host ir.HostArg) (ir.Object, error) {
	v, err := tool.HostValue(ctx, host.Name)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(v)
	if err == nil {
		v, err = ir.ParseJSON(text)
	}
	if err != nil {
		return nil, tool.Internal(fmt.Errorf("host-only value %q: %w", host.Name, err))
	}
	if len(host.Path) == 1 { // the arguments are closed, and their keys are not sent
		return append(args, ir.Member{Key: host.Path[0], Value: v}), nil
	}
	return put(args, host.Path, v), nil
}

// put sets a key, and makes the objects above it: leaving one out must not be a
// way round the application's value. Nor must another spelling of the key.
func put(o ir.Object, path []string, v any) ir.Object {
	key := path[0]
	if len(path) > 1 {
		below, _ := o.Get(key)
		inner, _ := below.(ir.Object)
		v = put(inner, path[1:], v)
	}
	o = slices.DeleteFunc(o, func(m ir.Member) bool {
		stem, _, _ := strings.Cut(m.Key, "[")
		return m.Key == key || strings.EqualFold(stem, key)
	})
	return append(o, ir.Member{Key: key, Value: v})
}
