package tool

import (
	"slices"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/validate"
)

// An Object is a Go value that a model uses by reference. The compiler writes
// a function that makes one, such as UserObject, for each type marked
// //agentica:object or //agentica:expose.
type Object struct {
	Class Class
	Value any
}

// Members returns the object's methods and attributes, each named "Class.member".
func (o Object) Members() Set { return o.Class.Members(o.Value) }

// A Class says what can be done with the objects of one Go type.
type Class struct {
	Name, Description string
	// Members binds the methods and attributes to an object. Given nil, it
	// returns tools that only describe them.
	Members func(object any) Set
	// New, if set, returns the tool that makes an object.
	New func() *Tool
	// Reaches, if set, returns the classes that the members take and return.
	Reaches func() []Class
}

// Reachable returns the classes and all that they reach, each once.
func Reachable(classes ...Class) []Class {
	var all []Class
	seen := map[string]bool{}
	for ; len(classes) > 0; classes = classes[1:] {
		if c := classes[0]; !seen[c.Name] {
			seen[c.Name], all = true, append(all, c)
			if c.Reaches != nil {
				classes = append(slices.Clip(classes), c.Reaches()...)
			}
		}
	}
	return all
}

// ObjectType returns the type of a reference to an object, so that a model can
// answer with one: ObjectType(UserObject).
func ObjectType[T any](object func(T) Object) Type[T] {
	var none T
	class := object(none).Class.Name
	return Type[T]{
		Schema:  validate.NewSchema(ir.Handle(class)),
		Decoder: func(s *validate.Scanner, v *T) { validate.Object(s, v, class) },
	}
}

// A Variable is a named value that a model is given.
type Variable struct {
	Name, Description string
	// Value is an [Object], or anything that [Objects.Marshal] takes.
	Value any
	// Schema describes Value, if that is known.
	Schema *validate.Schema
}
