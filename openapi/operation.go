package openapi

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/agentica-go/agentica/ir"
)

// template matches a variable of a path or of a server's URL.
var template = regexp.MustCompile(`\{([^{}]+)\}`)

// An operation is one method of one path.
type operation struct {
	node
	item             node // the path's own object
	method, path     string
	id, name         string
	sharedParameters []node

	http    *ir.HTTP
	params  []*parameter
	offers  []*offer
	results []*ir.Schema
}

func (op *operation) String() string { return op.method + " " + op.path }

// operations lists the document's operations in its order.
func (d *document) operations() []*operation {
	var ops []*operation
	seen := map[string]bool{}
	for _, section := range []string{"paths", "x-ms-paths"} {
		paths, err := d.follow(d.root.get(section))
		if err != nil {
			d.warn(d.root.get(section), "%v; its operations are left out", err)
		}
		for path, item := range paths.members() {
			if strings.HasPrefix(path, "x-") {
				continue
			}
			for _, op := range d.pathItem(path, item) {
				if seen[op.String()] {
					d.warn(op.node, "%s is described twice; the first stands", op)
					continue
				}
				seen[op.String()] = true
				ops = append(ops, op)
			}
		}
	}
	return ops
}

var methods = []string{"get", "put", "post", "delete", "options", "head", "patch", "trace", "query"}

func (d *document) pathItem(path string, item node) []*operation {
	parts := []node{item}
	if item.get("$ref").exists() {
		target, err := d.follow(item)
		if err != nil {
			d.warn(item, "%v; its operations are left out", err)
		}
		parts = append(parts, target)
	}
	var ops []*operation
	var shared []node
	add := func(part node, method string, n node) {
		target, err := d.follow(n)
		switch {
		case err != nil:
			d.warn(n, "%v; the operation is left out", err)
		case !target.isObject() || !httpguts.ValidHeaderFieldName(method):
			d.warn(n, "this is not an operation, and is left out")
		default:
			ops = append(ops, &operation{
				node: target, item: part, method: method, path: path, id: target.get("operationId").text(), sharedParameters: shared,
			})
		}
	}
	for _, part := range parts {
		shared = append(shared, part.get("parameters").items()...)
	}
	for _, part := range parts {
		for key, n := range part.members() {
			if slices.Contains(methods, strings.ToLower(key)) {
				add(part, strings.ToUpper(key), n)
			}
		}
		for method, n := range part.get("additionalOperations").members() {
			add(part, method, n)
		}
	}
	return ops
}

// tools reads the chosen operations. Their schemas are settled together, in
// between, because merging one needs every type that it refers to.
func (d *document) tools(chosen, all []*operation, set string) []*ir.Tool {
	security, everywhere := d.defaultSecurity(all), d.waivedByMistake(all)
	for _, op := range chosen {
		op.http = &ir.HTTP{ID: op.id, Method: op.method, Server: d.ownServer(op), Security: security}
		if own := op.get("security"); own.exists() && !everywhere {
			op.http.Security = d.security(own)
		}
		d.readParameters(op)
		d.readBody(op)
		d.readResponses(op)
	}
	d.shareServers(chosen)
	d.settle()

	inputs, outputs := &ir.Rewriter{Change: asInput}, &ir.Rewriter{Change: asOutput}
	tools := make([]*ir.Tool, len(chosen))
	nodes := make([]node, len(chosen))
	for i, op := range chosen {
		nodes[i] = op.node
	}
	positions := locate(nodes)
	for i, op := range chosen {
		t := &ir.Tool{
			Name: op.name, Description: op.describe(), Set: set, Tags: op.get("tags").texts(), Bulk: true,
			Args: inputs.Rewrite(d.arguments(op)), Result: outputs.Rewrite(op.result()),
			HTTP: op.http, Pos: positions[i],
		}
		switch op.method {
		case http.MethodGet, http.MethodHead:
			t.Effect, t.Idempotent = ir.ReadOnly, true
		case http.MethodDelete:
			t.Effect, t.Idempotent = ir.Destructive, true
		case http.MethodPut, http.MethodOptions, http.MethodTrace, "QUERY":
			t.Idempotent = true
		}
		tools[i] = t
	}
	return tools
}

// arguments returns the object that a model fills: the parameters, and then the body.
func (d *document) arguments(op *operation) *ir.Schema {
	args := &ir.Schema{Types: ir.ObjectType, AdditionalProperties: &ir.Schema{Never: true}}
	body := d.body(op)
	nameArguments(op.params, map[string]bool{bodyKey: body != nil})
	for _, p := range op.params {
		// An API's default version moves on; these schemas are those of the document's.
		if v := p.schema.Default; v != nil && p.In == ir.InHeader && strings.HasSuffix(strings.ToLower(p.Name), "version") {
			p.Default = node{value: v.Value}.text()
		}
		op.http.Params = append(op.http.Params, p.HTTPParam)
		args.Properties = append(args.Properties, p.property())
	}
	if body != nil {
		args.Properties = append(args.Properties, body)
	}
	return args
}
