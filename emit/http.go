package emit

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/agentica-go/agentica/internal/names"
	"github.com/agentica-go/agentica/ir"
)

const httptoolPath = "github.com/agentica-go/agentica/runtime/httptool"

// client writes the client of a package that comes from an OpenAPI document.
func (g *generator) client() {
	if g.pkg.API == nil {
		return
	}
	api := *g.pkg.API
	api.Origin = nil // only the manifest needs it
	title := cmp.Or(api.Title, "an HTTP API")
	g.file.PackageComment("// Package " + g.pkg.Name + " calls an HTTP API, as tools for a model and from Go.")
	g.export("Client")
	g.export("New")
	for _, name := range []string{"c", "ctx", "args", "config", "inner", "err"} {
		g.global(name)
	}
	description, operations := g.global("description"), g.global("operations")

	g.add(apiSection, comment("A Client calls "+title+". It is safe for concurrent use.")).
		Type().Id("Client").Struct(jen.Id("inner").Op("*").Add(g.qual(httptoolPath, "Client")))
	g.add(apiSection, comment("New returns a client. It fails if config does not fit the API.")).
		Func().Id("New").Params(jen.Id("config").Add(g.qual(httptoolPath, "Config"))).Params(jen.Op("*").Id("Client"), jen.Error()).Block(
		jen.List(jen.Id("inner"), jen.Err()).Op(":=").Add(g.qual(httptoolPath, "Open")).Call(jen.Id(description), jen.Id("config")),
		jen.If(jen.Err().Op("!=").Nil()).Block(jen.Return(jen.Nil(), jen.Err())),
		jen.Return(jen.Op("&").Id("Client").Values(jen.Id("inner")), jen.Nil()),
	)
	g.add(apiSection, comment("Tools returns every operation as a tool.")).
		Func().Params(jen.Id("c").Op("*").Id("Client")).Id("Tools").Params().Add(g.qual(toolPath, "Set")).Block(
		jen.Return(jen.Id("c.inner.Tools").Call(jen.Id(operations))),
	)

	var list []jen.Code
	for _, e := range g.endpoints("Op") {
		g.endpoint(e)
		list = append(list, jen.Id("&"+e.variable))
	}
	g.add(tableSection).Const().Id(description).Op("=").Add(g.asJSON(api))
	g.add(tableSection).Var().Id(operations).Op("=").Index().Op("*").Add(g.qual(httptoolPath, "Operation")).Custom(lines, list...)
}

// An endpoint is an operation's tool with its Go names.
type endpoint struct {
	*ir.Tool
	method, variable, args string
}

// endpoints names each tool's method, and its variable with that suffix. The
// names that users write come first, so that no component's type can take one.
func (g *generator) endpoints(suffix string) []endpoint {
	endpoints := make([]endpoint, len(g.pkg.Tools))
	methods := map[string]bool{"Tools": true}
	for i, t := range g.pkg.Tools {
		method := unique(names.Exported(t.Name), func(name string) bool { return methods[name] })
		methods[method] = true
		endpoints[i] = endpoint{t, method, g.global(method + suffix), g.global(method + "Args")}
	}
	return endpoints
}

// methodArguments are a method's parameters, the value that it sends, and the fields that validate it.
type methodArguments struct {
	params                []jen.Code
	value, input, decoder jen.Code
}

func (g *generator) arguments(e endpoint) methodArguments {
	args := g.input.view.Of(e.Args)
	delete(g.taken, e.args) // for declare to take again
	bound := g.declare(args, e.args, "holds the arguments of [Client."+e.method+"].")
	argsType := g.expr(goType(bound))
	decoder := jen.Func().Params(jen.Id(g.scanner).Op("*").Add(g.qual(validatePath, "Scanner"))).
		Values(jen.Id(g.rootDecoder(bound, e.args)).Call(jen.Id(g.scanner), jen.New(argsType)))
	a := methodArguments{
		params:  []jen.Code{jen.Id("ctx").Add(g.qual("context", "Context"))},
		value:   jen.Add(argsType).Values(),
		input:   keyed("Input", jen.Op("&").Add(g.schemaLiteral(&g.input, args))),
		decoder: keyed("Decoder", decoder),
	}
	// An object that is silent about its keys is taken to have none.
	bare := *args
	bare.Types, bare.Properties = 0, nil
	if bare.Closed() {
		bare.AdditionalProperties = nil
	}
	if len(args.Properties) > 0 || bare.Constrains() {
		a.params, a.value = append(a.params, jen.Id("args").Op("*").Add(argsType)), jen.Id("args")
	}
	return a
}

func (g *generator) endpoint(e endpoint) {
	a := g.arguments(e)
	summary, details, _ := strings.Cut(e.Description, "\n")
	g.add(apiSection, comment(e.method+" calls "+e.HTTP.Method+" "+e.HTTP.Path+". "+strings.TrimRight(summary, ".:")+". "+details)).
		Func().Params(jen.Id("c").Op("*").Id("Client")).Id(e.method).Params(a.params...).
		Params(jen.Op("*").Add(g.qual(httptoolPath, "Response")), jen.Error()).
		Block(jen.Return(jen.Id("c.inner.Call").Call(jen.Id("ctx"), jen.Id("&"+e.variable), a.value)))
	g.add(schemaSection, comment(e.variable+" describes [Client."+e.method+"], and can validate its arguments.")).
		Var().Id(e.variable).Op("=").Add(g.qual(httptoolPath, "Operation")).Custom(lines,
		keyed("Info", g.info(e.Tool, names.Unexported(e.method), g.output.view.Result(e.Result))),
		a.input, a.decoder, keyed("HTTP", g.asJSON(e.HTTP)),
	)
}

// asJSON spells a binding as text, which costs nothing to compile or to start.
func (g *generator) asJSON(v any) *jen.Statement {
	data, err := json.Marshal(v)
	if err == nil {
		v, err = ir.ParseJSON(data)
	}
	if err != nil {
		g.problem(ir.Pos{}, err.Error(), "")
		return jen.Null()
	}
	return jsonLiteral(ir.JSON(v))
}
