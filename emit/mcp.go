package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/agentica-go/agentica/internal/names"
	"github.com/agentica-go/agentica/ir"
)

const mcpPath = "github.com/agentica-go/agentica/runtime/mcp"

// snapshot writes the client of a package that comes from an MCP server.
func (g *generator) snapshot() {
	if g.pkg.MCP == nil {
		return
	}
	g.file.PackageComment("// Package " + g.pkg.Name + " calls an MCP server's tools, as they were when it was generated.")
	g.export("Client")
	g.export("New")
	for _, name := range []string{"c", "ctx", "args", "conn"} {
		g.global(name)
	}
	definitions := g.global("definitions")
	conn := jen.Id("conn").Op("*").Add(g.qual(mcpPath, "Client"))

	g.add(apiSection, comment("A Client calls the server "+ir.JSON(g.pkg.MCP.Server)+". It is safe for concurrent use.")).
		Type().Id("Client").Struct(conn)
	g.add(apiSection, comment("New returns a client that uses conn, which stays the caller's to close.")).
		Func().Id("New").Params(conn).Op("*").Id("Client").Block(jen.Return(jen.Id("&Client").Values(jen.Id("conn"))))
	g.add(apiSection, comment("Tools returns the tools as they were reviewed. What the server says of them today reaches no model.")).
		Func().Params(jen.Id("c *Client")).Id("Tools").Params().Add(g.qual(toolPath, "Set")).Block(
		jen.Return(jen.Id("c.conn.Bind").Call(jen.Id(definitions))),
	)
	var list []jen.Code
	for _, e := range g.endpoints("Tool") {
		g.snapshotTool(e)
		list = append(list, jen.Id("&"+e.variable))
	}
	g.add(tableSection).Var().Id(definitions).Op("=").Index().Op("*").Add(g.qual(mcpPath, "Definition")).Custom(lines, list...)
}

func (g *generator) snapshotTool(e endpoint) {
	a := g.arguments(e)
	result := g.output.view.Result(e.Result)
	definition := jen.Id("&" + e.variable)
	returns, call := g.qual(mcpPath, "Result"), jen.Id("c.conn.Call").Call(jen.Id("ctx"), definition, a.value)
	if result != nil {
		name := e.method + "Result"
		bound := g.declare(result, name, "is the result of [Client."+e.method+"].")
		returns = g.expr(goType(bound))
		call = g.qual(mcpPath, "CallAs").Call(jen.Id("ctx"), jen.Id("c.conn"), definition, a.value, jen.Id(g.rootDecoder(bound, name)))
	}
	g.add(apiSection, comment(e.method+" calls the tool "+ir.JSON(e.Name)+". "+e.Description)).
		Func().Params(jen.Id("c *Client")).Id(e.method).Params(a.params...).Params(jen.Op("*").Add(returns), jen.Error()).
		Block(jen.Return(call))
	g.add(schemaSection, comment(e.variable+" describes [Client."+e.method+"].")).
		Var().Id(e.variable).Op("=").Add(g.qual(mcpPath, "Definition")).Custom(lines,
		keyed("Info", g.info(e.Tool, names.Unexported(e.method), result)), a.input, a.decoder,
	)
}
