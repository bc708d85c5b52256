package ir

// HandleKey is the one key of the JSON object that stands for a Go object.
const HandleKey = "$object"

// IteratorClass is the class of a Go iterator's handle.
const IteratorClass = "Iterator"

const classKeyword = "x-class"

// A Class is a Go type that a model uses by reference.
type Class struct {
	Name, Description string
	// Type is the pointer or interface that a handle stands for.
	Type TypeExpr
	// Root marks a class that the user named, rather than one that a member returns.
	Root bool
	// Members are its methods and attributes, each named "Class.member".
	Members []*Tool
	// New makes one, if a model may.
	New *Tool
	// Skipped lists the exported members that cannot cross.
	Skipped []Skipped
	Pos     Pos
}

// Skipped is a member that a model cannot reach, with the reason.
type Skipped struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Tools returns the constructor, if there is one, and the members.
func (c *Class) Tools() []*Tool {
	if c.New == nil {
		return c.Members
	}
	return append([]*Tool{c.New}, c.Members...)
}

// Members returns what a model can call on the package's classes.
func (p *Package) Members() (tools []*Tool) {
	for _, c := range p.Classes {
		tools = append(tools, c.Tools()...)
	}
	return tools
}

// An Agentic is an interface or function type that a model implements.
type Agentic struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Persist keeps one conversation for all calls.
	Persist bool `json:"persist,omitempty"`
	// Model names the model to use, and Tokens is the budget of one call.
	Model  string `json:"model,omitempty"`
	Tokens int    `json:"tokens,omitempty"`

	// IsFunc marks a function type, which has one function.
	IsFunc bool `json:"-"`
	// Functions run the other way from tools: a model reads their Args and writes their Result.
	Functions []*Tool `json:"-"`
}

// Handle returns a new schema for a reference to an object of a class. For an
// iterator, Items then describes what it yields.
func Handle(class string) *Schema {
	return &Schema{
		Types:                ObjectType,
		Properties:           []*Property{{Name: HandleKey, Schema: &Schema{Types: String}, Required: true}},
		AdditionalProperties: &Schema{Never: true},
		Extra:                Object{{classKeyword, class}},
	}
}

// Class returns the class that s is a [Handle] for, or "".
func (s *Schema) Class() string {
	if s == nil {
		return ""
	}
	return get[string](s.Extra, classKeyword)
}

// ClassesIn lists the classes that the tools take and return, in the order met.
func ClassesIn(tools ...*Tool) []string {
	var schemas []*Schema
	for _, t := range tools {
		schemas = append(schemas, t.Args, t.Result)
	}
	var names []string
	seen := map[string]bool{"": true, IteratorClass: true}
	for s := range Walk(schemas...) {
		if class := s.Class(); !seen[class] {
			seen[class], names = true, append(names, class)
		}
	}
	return names
}
