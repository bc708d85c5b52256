// Package ir is the one model of tools and their types. The front ends build
// it from Go source and OpenAPI documents, the back end writes Go from it, and
// the runtime reads it from JSON Schema text.
//
// A [Schema] is a JSON Schema (draft 2020-12) that keeps what general
// libraries lose: the order of properties, exact numbers, absent apart from
// null, and the identity of named types. One that came from Go source also
// says, in its [Go] field, how the value is held. Front ends describe a type
// once; a [View] gives its input or its output side.
package ir
