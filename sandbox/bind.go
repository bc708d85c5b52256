package sandbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"
)

// A Param is a parameter for [Call.Bind].
type Param struct {
	name     string
	target   any
	optional bool
}

// Required is a parameter that is decoded into the pointer target.
func Required(name string, target any) Param { return Param{name, target, false} }

// Optional is a parameter that leaves target as it is when the script omits it
// or passes None.
func Optional(name string, target any) Param { return Param{name, target, true} }

// Bind matches the arguments to params as Python would, and decodes them as
// encoding/json would. A number in an interface becomes a [json.Number]. The
// error is a TypeError for the Func to return.
func (c *Call) Bind(params ...Param) error {
	values := items(make([][]byte, 0, 8), c.Args)
	if len(values) > len(params) {
		return c.typeError("takes at most %d positional arguments but %d were given", len(params), len(values))
	}
	values = append(values, make([][]byte, len(params)-len(values))...)

	for kwargs := items(make([][]byte, 0, 16), c.Kwargs); len(kwargs) >= 2; kwargs = kwargs[2:] {
		name, _ := decodeString(kwargs[0])
		i := slices.IndexFunc(params, func(p Param) bool { return p.name == name })
		if i < 0 {
			return c.typeError("got an unexpected keyword argument '%.100s'", name)
		}
		if values[i] != nil {
			return c.typeError("got multiple values for argument '%s'", name)
		}
		values[i] = kwargs[1]
	}

	for i, p := range params {
		switch {
		case p.optional && (values[i] == nil || string(values[i]) == "null"):
		case values[i] == nil:
			return c.typeError("missing required argument '%s'", p.name)
		default:
			if err := decode(values[i], p.target); err != nil {
				return c.typeError("argument '%s': %v", p.name, err)
			}
		}
	}
	return nil
}

func (c *Call) typeError(format string, args ...any) error {
	return &Exception{Type: "TypeError", Message: c.Name + "() " + fmt.Sprintf(format, args...)}
}

// items appends the elements of a valid JSON array, or the keys and values of an
// object in turn. With encoding/json this alone would be a fifth of a host call.
func items(list [][]byte, text []byte) [][]byte {
	depth, start, quoted := 0, 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[' || c == '{':
			if depth++; depth == 1 {
				start = i + 1
			}
		case c == ']' || c == '}' || c == ',' || c == ':':
			if item := bytes.TrimSpace(text[start:i]); depth == 1 && len(item) > 0 {
				list, start = append(list, item), i+1
			}
			if c == ']' || c == '}' {
				depth--
			}
		}
	}
	return list
}

func decodeString(value []byte) (string, error) {
	if n := len(value); n >= 2 && value[0] == '"' && bytes.IndexByte(value, '\\') < 0 && utf8.Valid(value) {
		return string(value[1 : n-1]), nil
	}
	var s string
	err := json.Unmarshal(value, &s)
	return s, err
}

func decode(value []byte, target any) (err error) {
	switch target.(type) {
	case *string, *bool, *int, *int64, *float64:
		if string(value) == "null" { // encoding/json would pass over it.
			return errors.New("must not be None")
		}
	}
	switch target := target.(type) {
	case *string:
		*target, err = decodeString(value)
		return err
	case *int:
		if *target, err = strconv.Atoi(string(value)); err == nil {
			return nil
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	return decoder.Decode(target)
}
