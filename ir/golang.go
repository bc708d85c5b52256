package ir

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
)

// A TypeExpr is a Go type as source spells it, except that every package,
// the generated one too, stands as its quoted import path:
//
//	map[string][]*"example.com/shop".Book
//
// It is empty for a type that the generated package cannot name.
type TypeExpr string

// Named returns the expression for a name that a package declares.
func Named(path, name string) TypeExpr { return TypeExpr(strconv.Quote(path) + "." + name) }

// Go says how a schema's value is held in Go. From the outside in, that is:
// Pointers, then Wrapper, then a value of Type. Beside a Ref, only Pointers,
// Wrapper and Type count; the named type's own schema has the rest.
type Go struct {
	// Pointers counts the pointers that lead to the value.
	Pointers int
	// Wrapper names the value's field in a struct like sql.NullString, whose
	// Valid field says that the value is not null.
	Wrapper string

	Type TypeExpr
	// Whole, where code must name the variable that holds all this, is its type.
	Whole TypeExpr
	Kind  Kind
	// Bits is the size of a number; int and uint count as 64.
	Bits int
	// Quoted is encoding/json's ",string" option. The schema describes the
	// value inside the string, and a [View] wraps it.
	Quoted bool
	// Inner is set by a View, on a quoted value, to the schema inside the string.
	Inner *Schema

	// Hidden says that encoding/json would show this struct otherwise than its
	// properties do, because a field is ignored, hidden or renamed.
	Hidden bool
	// Hosts is set by the input View to the struct's host-only properties.
	Hosts []*Property

	// Codec is a function that takes the value's address, and returns what
	// encoding/json writes in its place. It reads a GoJSON that way too.
	Codec TypeExpr

	// Fields names the fields of a GoTuple.
	Fields []string

	// Validate says that the value, through its address, has a method Validate() error.
	Validate bool
	// ValidateVia leads to the embedded structs that have such a method, where the value has none of its own.
	ValidateVia [][]Embedded
	// Checks are further hooks, run once the value is decoded.
	Checks []Check
}

// A Check is a call Func(pointer to the value, Args...) that returns an error.
type Check struct {
	Func TypeExpr
	// Args are Go expressions, with packages spelled as in a [TypeExpr].
	Args []TypeExpr
}

// A Kind is a way to decode and encode a Go value.
type Kind uint8

// The kinds. [Builtin] gives the schema of those up to GoJSON.
const (
	GoBool Kind = iota + 1
	GoInt
	GoUint
	GoFloat
	GoString
	GoNumber   // json.Number
	GoBytes    // a byte slice, as base64
	GoTime     // time.Time
	GoDuration // time.Duration, as a string such as "90s"
	GoAny      // the empty interface
	GoRaw      // json.RawMessage
	GoText     // a type with UnmarshalText and MarshalText
	GoJSON     // a type with a declared schema, left to encoding/json

	GoSlice // its element is Items
	GoArray // its element is Items; MinItems and MaxItems are its length
	// GoMap has its element in AdditionalProperties and its key in
	// PropertyNames, which is a GoString, a GoText or a quoted GoInt or GoUint.
	GoMap
	GoStruct
	// GoUnion is an interface. Each variant in OneOf is a struct, or a pointer
	// to one, with a required string property whose Const tells it apart. That
	// property has no Field if the struct does not hold it.
	GoUnion

	// The kinds below cross by reference, or hold what does. See [Handle].

	GoObject // Type is the pointer or interface itself
	GoSeq    // iter.Seq of Items
	GoSeqErr // iter.Seq2 of Items and error
	GoSeq2   // iter.Seq2, whose Items is a GoTuple of Key and Value
	// GoTuple is a struct that is written as a list. Its fields are Go.Fields,
	// and their schemas are PrefixItems.
	GoTuple
)

// Zero returns the JSON of a scalar's zero value, or nil for other kinds.
func (k Kind) Zero() any {
	switch k {
	case GoBool:
		return false
	case GoString:
		return ""
	case GoInt, GoUint, GoFloat, GoNumber:
		return json.Number("0")
	}
	return nil
}

// A Field is where a struct holds a property.
type Field struct {
	// Via lists the embedded fields that lead to it, outermost first.
	Via  []Embedded
	Name string
	// OmitEmpty and OmitZero are encoding/json's options.
	OmitEmpty, OmitZero bool
	// Oneof is set if the field is in a wrapper, and is there only while the struct holds that wrapper.
	Oneof *Oneof
}

// A Oneof is a protobuf message's interface field, and one of the structs that it can point to.
type Oneof struct {
	Name    string
	Wrapper TypeExpr
}

// BehindPointer reports whether an embedded pointer, which may be nil, leads to f.
func (f *Field) BehindPointer() bool {
	return slices.ContainsFunc(f.Via, func(e Embedded) bool { return e.Pointer })
}

// An Embedded is an embedded struct on the way to a field.
type Embedded struct {
	Name    string
	Pointer bool
	// ID is the struct's [Def.ID], so that its overrides follow it here.
	ID string
	// Foreign says that another package keeps the name to itself, so that a selector must pass over it.
	Foreign bool
	// Implied says that the outermost struct has the next name on the way by promotion.
	Implied bool
}

const (
	base64Pattern   = `^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$`
	durationPattern = `^-?(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$`
)

// Spelling returns the pattern or the format that every string of the kind has.
func (k Kind) Spelling() (pattern, format string) {
	switch k {
	case GoBytes:
		return base64Pattern, ""
	case GoDuration:
		return durationPattern, ""
	case GoTime:
		return "", "date-time"
	}
	return "", ""
}

// Builtin returns a new schema for a Go value of a kind that has no parts.
func Builtin(kind Kind, bits int, typ TypeExpr) *Schema {
	s := &Schema{Go: &Go{Type: typ, Kind: kind, Bits: bits}}
	s.Pattern, s.Format = kind.Spelling()
	switch kind {
	case GoBool:
		s.Types = Boolean
	case GoInt:
		s.Types = Integer
		s.Minimum = json.Number(strconv.FormatInt(math.MinInt64>>(64-bits), 10))
		s.Maximum = json.Number(strconv.FormatInt(math.MaxInt64>>(64-bits), 10))
	case GoUint:
		s.Types, s.Minimum = Integer, "0"
		s.Maximum = json.Number(strconv.FormatUint(math.MaxUint64>>(64-bits), 10))
	case GoFloat, GoNumber:
		s.Types = Number
		if bits == 32 {
			s.Minimum, s.Maximum = "-3.4028235e38", "3.4028235e38"
		}
	case GoString, GoText:
		s.Types = String
	case GoBytes:
		s.Types, s.Description = String, "Base64-encoded bytes."
		s.Extra.Add("contentEncoding", "base64")
	case GoTime:
		s.Types = String
	case GoDuration:
		s.Types, s.Description = String, `A duration such as "90s" or "1h30m".`
	}
	return s
}
