package openapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

func (d *document) rootServer() ir.Server {
	if !d.swagger {
		return *cmp.Or(d.server(d.root.get("servers")), &ir.Server{URL: d.absolute("/")})
	}
	address := "/" + strings.Trim(d.root.get("basePath").text(), "/")
	if host := strings.TrimSuffix(d.root.get("host").text(), "/"); isURL(host) {
		address = host + address
	} else if host != "" {
		scheme := "https"
		if schemes := d.root.get("schemes").texts(); slices.Contains(schemes, "http") && !slices.Contains(schemes, "https") {
			scheme = "http"
		}
		address = scheme + "://" + host + address
	}
	return ir.Server{URL: d.absolute(address)}
}

func (d *document) ownServer(op *operation) *ir.Server {
	return cmp.Or(d.server(op.get("servers")), d.server(op.item.get("servers")))
}

// shareServers lets the API's server speak for those of its operations, so
// that a client can check its configuration without reading each of them.
func (d *document) shareServers(ops []*operation) {
	root := &d.api.Server
	if root.URL == "/" && !slices.ContainsFunc(ops, func(op *operation) bool { return op.http.Server == nil }) {
		root.URL = ops[0].http.Server.URL
	}
	for _, op := range ops {
		for _, v := range cmp.Or(op.http.Server, root).Variables {
			if !slices.ContainsFunc(root.Variables, func(w ir.ServerVariable) bool { return w.Name == v.Name }) {
				root.Variables = append(root.Variables, v)
			}
		}
	}
}

// server returns the first of a list, or nil. If the list has it with TLS too, that stands.
func (d *document) server(list node) *ir.Server {
	servers := list.items()
	if len(servers) == 0 {
		return nil
	}
	n := servers[0]
	secure := strings.Replace(n.get("url").text(), "http://", "https://", 1)
	if i := slices.IndexFunc(servers, func(n node) bool { return n.get("url").text() == secure }); i >= 0 {
		n = servers[i]
	}
	server := &ir.Server{URL: d.absolute(strings.TrimSpace(n.get("url").or(n).text()))}
	for name, variable := range n.get("variables").members() {
		server.Variables = append(server.Variables, ir.ServerVariable{
			Name: name, Default: variable.get("default").text(), Enum: variable.get("enum").texts(),
		})
	}
	return server
}

// absolute starts a relative server from the document's URL, if that is known.
func (d *document) absolute(address string) string {
	if isURL(address) || strings.HasPrefix(address, "{") {
		return address
	}
	if first, _, _ := strings.Cut(address, "/"); strings.Index(first, ".") > 0 && !strings.ContainsAny(first[len(first)-1:], "0123456789") {
		return "https://" + address // a host whose scheme was forgotten, unlike v1.2
	}
	if isURL(d.opts.URL) {
		if resolved, err := relativeTo(d.opts.URL, cmp.Or(address, "/")); err == nil {
			return strings.NewReplacer("%7B", "{", "%7D", "}").Replace(resolved)
		}
	}
	if strings.HasPrefix(address, "//") {
		return "https:" + address
	}
	return address
}
