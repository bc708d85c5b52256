package ir

// The files that the compiler writes into a package.
const (
	CodeFile     = "agentica_gen.go"
	ManifestFile = "agentica.json"
)

// A Package is everything that one generated package offers to a model.
type Package struct {
	Name  string
	Tools []*Tool
	// Types are the types that stand alone, as validators and answers.
	Types []*Type
	// Classes are the types that a model can come to hold by reference.
	Classes []*Class
	// Agentic lists what a model implements.
	Agentic []*Agentic
	// Source is set for a package read from Go source.
	Source *Source
	// API is set for a package read from an OpenAPI document.
	API *API
	// MCP is set for a package listed from an MCP server.
	MCP *Snapshot
}

// An Effect says what calling a tool does to the world.
type Effect string

// The effects.
const (
	Writes      Effect = "" // may change things
	ReadOnly    Effect = "readonly"
	Destructive Effect = "destructive"
)

// A Tool is one thing that a model can call.
type Tool struct {
	Name, Description string
	// Set names the group that the tool came with, such as "shop".
	Set    string
	Tags   []string
	Effect Effect
	// Bulk marks a tool that nobody chose singly, so that it needs approval
	// unless it is read-only.
	Bulk bool
	// Idempotent says that repeating a call does no more than making it once.
	Idempotent bool
	// Attribute marks a member of a [Class] that reads a field.
	Attribute bool
	// NoLint names the lint rules that are silenced here and below.
	NoLint []string

	// Args is an object, and Result is nil if there is none or it is unknown.
	// A [View] gives what a model sees of them.
	Args, Result *Schema

	// One of Func and HTTP says how the tool runs, if that is known.
	Func *Func
	HTTP *HTTP
	Pos  Pos
}

// A Type is a type that stands alone.
type Type struct {
	// Name is the Go name; the generated variable is Name + "Type".
	Name   string
	Schema *Schema
}

// Source is what generated code must know of the Go package that it joins.
type Source struct {
	Path, Dir string
	// BuildConstraint is the expression of the generated file's //go:build line, if any.
	BuildConstraint string
	// Imports gives the name of each package that a TypeExpr mentions, by path.
	Imports map[string]string
	// Declared holds the package-level names, which generated ones must avoid.
	Declared map[string]Pos
	// Guards pin the package's own types that the tools reach.
	Guards []Guard
}

// A Guard makes the build fail once a type is no longer what it was.
type Guard struct {
	// Underlying has a struct's tags in it.
	Type, Underlying TypeExpr
	Struct           bool
}

// A Func is a Go function or method behind a tool.
type Func struct {
	Name string
	// Receiver is the type, or pointer to it, whose method this is, and
	// ReceiverName that type's name. Both are empty for a function.
	Receiver     TypeExpr
	ReceiverName string
	// Signature is the type of the function, or of the method value.
	Signature TypeExpr

	// Context says that the first parameter is a context.Context.
	Context bool
	// Params lists the other parameters, unless a lone struct is the argument
	// object. With Params, the tool's Args is a GoStruct without a Type, and
	// generated code declares it with these as its fields.
	Params []Param
	// Lone says that Args, with its Pointers, describes the one parameter.
	Lone bool
	// Literal marks a constructor that has no function: its Lone arguments are the object.
	Literal bool
	// Variadic says that the last of Params is spread.
	Variadic bool

	// Results lists the results before any error. With several, the tool's
	// Result is a GoStruct without a Type, and these are its fields.
	Results []Param
	// Error says that the last result is an error.
	Error bool
}

// A Param is a parameter or result, as a field of a struct that holds them all.
type Param struct {
	// Field is the exported name by which a [Field] refers to it.
	Field string
	Type  TypeExpr
}
