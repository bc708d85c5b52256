package tool

import (
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/validate"
)

// A Type pairs a schema with the decoder that accepts exactly its values.
// The compiler writes one for each type marked //agentica:type.
type Type[T any] struct {
	Schema  *validate.Schema
	Decoder func(*validate.Scanner, *T)
}

// Decode validates JSON and returns its value. The error for invalid JSON is a
// [*validate.Feedback]. Strings in the value share one copy of data.
func (t Type[T]) Decode(data []byte) (T, error) {
	return t.decode(string(data), validate.Options{Exact: true})
}

// Mend is [Type.Decode] for text that a model wrote: it first mends what has one meaning.
func (t Type[T]) Mend(text string) (T, error) { return t.decode(text, validate.Options{}) }

func (t Type[T]) decode(text string, o validate.Options) (value T, err error) {
	v, _, err := validate.Decode(text, t.Schema, t.Decoder, o)
	if err != nil {
		return value, err
	}
	return *v, nil
}

const int64Source = `{"type":"integer","minimum":-9223372036854775808,"maximum":9223372036854775807}`

// The types of scalars, and of any JSON value, in which numbers are json.Numbers.
var (
	Bool    = Type[bool]{&validate.Schema{Source: `{"type":"boolean"}`}, func(s *validate.Scanner, v *bool) { *v = s.Bool() }}
	String  = Type[string]{&validate.Schema{Source: `{"type":"string"}`}, func(s *validate.Scanner, v *string) { *v = s.Text() }}
	Int     = Type[int]{&validate.Schema{Source: int64Source}, func(s *validate.Scanner, v *int) { *v = s.Fit(s.Int64()) }}
	Int64   = Type[int64]{&validate.Schema{Source: int64Source}, func(s *validate.Scanner, v *int64) { *v = s.Int64() }}
	Float64 = Type[float64]{&validate.Schema{Source: `{"type":"number"}`}, func(s *validate.Scanner, v *float64) { *v = s.Float64() }}
	Any     = Type[any]{&validate.Schema{Source: `{}`}, func(s *validate.Scanner, v *any) { *v = s.Any() }}
)

// NoArguments is the type of an empty object.
var NoArguments = Type[struct{}]{
	Schema:  &validate.Schema{Source: `{"type":"object","properties":{},"additionalProperties":false}`},
	Decoder: func(s *validate.Scanner, _ *struct{}) { s.Object(); s.Check(!s.Member()) },
}

// SliceOf returns the type of a list of t.
func SliceOf[T any](t Type[T]) Type[[]T] {
	items, _ := t.Schema.Tree()
	return Type[[]T]{
		Schema: validate.NewSchema(&ir.Schema{Types: ir.Array, Items: items}),
		Decoder: func(s *validate.Scanner, v *[]T) {
			*v = []T{}
			for s.Array(); s.Element(); {
				t.Decoder(s, validate.Next(v))
			}
		},
	}
}

// MapOf returns the type of an object whose values are all t.
func MapOf[T any](t Type[T]) Type[map[string]T] {
	values, _ := t.Schema.Tree()
	return Type[map[string]T]{
		Schema: validate.NewSchema(&ir.Schema{Types: ir.ObjectType, AdditionalProperties: values}),
		Decoder: func(s *validate.Scanner, v *map[string]T) {
			*v = map[string]T{}
			for s.Object(); s.Member(); {
				key := s.Key()
				var value T
				t.Decoder(s, &value)
				validate.Put(s, *v, key, value)
			}
		},
	}
}

// Wrap returns the type of an object that holds a t under key and nothing
// else, since a tool's arguments must be an object.
func Wrap[T any](key string, t Type[T]) Type[T] {
	value, _ := t.Schema.Tree()
	return Type[T]{
		Schema: validate.NewSchema(&ir.Schema{
			Types:                ir.ObjectType,
			Properties:           []*ir.Property{{Name: key, Schema: value, Required: true}},
			AdditionalProperties: &ir.Schema{Never: true},
		}),
		Decoder: func(s *validate.Scanner, v *T) {
			var seen bool
			for s.Object(); s.Member(); {
				s.Check(s.Key() == key)
				s.Once(&seen)
				t.Decoder(s, v)
			}
			s.Check(seen)
		},
	}
}
