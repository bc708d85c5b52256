package emit

import "github.com/dave/jennifer/jen"

// guards writes declarations that stop compiling when the runtime is too old,
// or when a signature or type of the package is no longer what was compiled.
func (g *generator) guards() {
	g.add(guardSection, comment("An error here means that the Agentica module is older than this file: upgrade it.")).
		Const().Id("_").Op("=").Add(g.qual(toolPath, "IsAtLeastVersion1"))

	var params, checks []jen.Code
	receivers := map[string]string{}
	g.function(func() {
		for _, t := range g.pkg.Tools {
			f := t.Func
			if f == nil || f.Signature == "" {
				continue
			}
			if f.Receiver != "" && receivers[f.ReceiverName] == "" {
				receivers[f.ReceiverName] = g.local("r")
				params = append(params, jen.Id(receivers[f.ReceiverName]).Add(g.expr(f.Receiver)))
			}
			checks = append(checks, jen.Id("_").Add(g.expr(f.Signature)).Op("=").Add(callee(f, receivers[f.ReceiverName])))
		}
	})
	for _, guard := range g.source.Guards {
		typ, underlying := g.expr(guard.Type), g.expr(guard.Underlying)
		if guard.Struct {
			checks = append(checks, jen.Id("_").Add(underlying).Op("=").Add(typ).Values())
		} else {
			checks = append(checks, jen.Id("_").Op("=").Parens(jen.Op("*").Add(underlying)).Call(jen.New(typ)))
		}
	}
	if checks != nil {
		g.add(guardSection, comment("An error here means that the source has changed: run go generate.")).
			Func().Id("_").Params(params...).Block(jen.Var().Defs(checks...))
	}
}
