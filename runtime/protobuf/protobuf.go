// Package protobuf gives generated code the parts of protojson that a Go type
// does not show: enums' names, well-known types and floats that are not finite.
// Only packages whose tools reach a protobuf message import it.
package protobuf

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// A Codec reads and writes one value for encoding/json.
type Codec struct {
	write func() ([]byte, error)
	read  func([]byte) error
}

// MarshalJSON implements [json.Marshaler].
func (c *Codec) MarshalJSON() ([]byte, error) { return c.write() }

// UnmarshalJSON implements [json.Unmarshaler].
func (c *Codec) UnmarshalJSON(data []byte) error { return c.read(data) }

// Message leaves m to protojson.
func Message(m proto.Message) *Codec {
	return &Codec{
		write: func() ([]byte, error) { return protojson.Marshal(m) },
		read:  func(data []byte) error { return reason(protojson.Unmarshal(data, m)) },
	}
}

// reason drops protojson's position, which is within one value and would mislead.
func reason(err error) error {
	if err == nil {
		return nil
	}
	if _, text, ok := strings.Cut(err.Error(), "): "); ok {
		return errors.New(text)
	}
	return err
}

// Enum spells *p by its name. A number that has none is written as it is.
func Enum[E interface {
	~int32
	protoreflect.Enum
}](p *E) *Codec {
	enum := (*p).Descriptor()
	isNull := enum.FullName() == "google.protobuf.NullValue"
	write := func() ([]byte, error) {
		switch value := enum.Values().ByNumber((*p).Number()); {
		case isNull:
			return json.Marshal(nil)
		case value != nil:
			return json.Marshal(value.Name())
		}
		return json.Marshal(int32(*p))
	}
	read := func(data []byte) error {
		var name protoreflect.Name
		if err := json.Unmarshal(data, &name); err != nil || isNull {
			return err
		}
		value := enum.Values().ByName(name)
		if value == nil {
			return fmt.Errorf("%s has no value %q", enum.Name(), name)
		}
		*p = E(value.Number())
		return nil
	}
	return &Codec{write, read}
}

// Float writes *p as a number, or as "NaN", "Infinity" or "-Infinity".
func Float[F float32 | float64](p *F) *Codec {
	write := func() ([]byte, error) {
		switch f := float64(*p); {
		case math.IsNaN(f):
			return json.Marshal("NaN")
		case math.IsInf(f, 1):
			return json.Marshal("Infinity")
		case math.IsInf(f, -1):
			return json.Marshal("-Infinity")
		}
		return json.Marshal(*p)
	}
	return &Codec{write, func(data []byte) error { return json.Unmarshal(data, p) }}
}
