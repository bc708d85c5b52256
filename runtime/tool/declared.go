package tool

import (
	"errors"
	"reflect"
)

// Nullable is a property of a generated struct that can be absent, null or a
// value. The zero value is absent.
type Nullable[T any] struct {
	Value T
	// Present says that the property is sent, and Valid that it is not null.
	Present, Valid bool
}

// Some returns a Nullable that holds v.
func Some[T any](v T) Nullable[T] { return Nullable[T]{Value: v, Present: true, Valid: true} }

// Null returns a Nullable that is sent as null.
func Null[T any]() Nullable[T] { return Nullable[T]{Present: true} }

// IsZero reports whether n is absent, for the omitzero option.
func (n Nullable[T]) IsZero() bool { return !n.Present && !n.Valid }

// MarshalJSON implements [encoding/json.Marshaler].
func (n Nullable[T]) MarshalJSON() ([]byte, error) {
	if !n.Valid {
		return []byte("null"), nil
	}
	return marshal(n.Value)
}

// MarshalUnion writes the one field that is set in a generated union, or null if none is.
func MarshalUnion(union any) ([]byte, error) {
	var chosen any
	for _, field := range reflect.ValueOf(union).Fields() {
		if field.IsZero() {
			continue
		}
		if chosen != nil {
			return nil, errors.New("two variants of a union are set")
		}
		chosen = field.Interface()
	}
	return marshal(chosen)
}

// MarshalOpen writes a generated struct's fields and its other keys as one object.
func MarshalOpen[V any](fields any, others map[string]V) ([]byte, error) {
	head, err := marshal(fields)
	if err != nil || len(others) == 0 {
		return head, err
	}
	tail, err := marshal(others)
	if err != nil || string(head) == "{}" {
		return tail, err
	}
	head[len(head)-1] = ','
	return append(head, tail[1:]...), nil
}
