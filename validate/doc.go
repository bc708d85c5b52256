// Package validate checks JSON against schemas, mends what has one meaning,
// and says what is wrong with the rest in words that a model can act on.
//
// There are two paths. A generated decoder validates while it decodes, in one
// pass over a [Scanner], and explains nothing. If it refuses, one shared path
// parses leniently, coerces as the schema guides, and lists every fault as
// [Feedback] or runs the decoder again on the mended text. [Decode] drives
// both. A schema without a decoder takes the same path through [Schema.Check].
//
// The Scanner and the functions that take one are for generated code.
package validate
