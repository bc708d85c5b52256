// Package tool holds tools and the only way to run one.
//
// A [Tool] comes from generated code, from an OpenAPI document or from [Raw].
// A [Dispatcher] takes each call through the same steps, whoever made it:
// resolve, filter, validate, approve, fill host-only fields, run, and bound the
// result. Package agent drives a Dispatcher from a model; with a loop of your
// own, [Dispatcher.Dispatch] is all you need.
package tool

// IsAtLeastVersion1 is named by generated code, which therefore does not
// compile against a runtime that is too old for it.
const IsAtLeastVersion1 = true
