// Package golden tests the compiler from end to end: source in, generated code,
// manifests and diagnostics out, and then the generated code built and run.
//
// Each archive in testdata is one package, with other packages in folders below
// it. These sections are results, which go test -update rewrites if they are there:
//
//   - agentica_gen.go and agentica.json: the output.
//   - diagnostics: errors and warnings. A case without this section must have none.
//   - calls: a line "> tool arguments" for each call, and below it what a model
//     would read. The package's function All supplies the tools.
package golden
