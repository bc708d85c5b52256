package tool

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"reflect"

	"github.com/agentica-go/agentica/ir"
)

// An Encoder writes JSON for generated code. It is used only for results that
// encoding/json would write otherwise than their schema says: those with
// objects, unions, durations, nullable wrappers or hidden fields.
type Encoder struct {
	buf     []byte
	depth   int
	objects *Objects
	lasting *lasting
}

// encodeError unwinds a generated encoder, which checks for no errors.
type encodeError struct{ error }

// Encoded returns a value that encoding/json writes by calling encode.
func Encoded(encode func(*Encoder)) json.Marshaler { return encoded(encode) }

type encoded func(*Encoder)

func (encode encoded) MarshalJSON() ([]byte, error) { return encode.run(&Encoder{}) }

func (encode encoded) run(e *Encoder) (data []byte, err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case encodeError:
			err = p.error
		default:
			panic(p)
		}
	}()
	encode(e)
	return e.buf, nil
}

func (e *Encoder) separate() {
	if n := len(e.buf); n > 0 && e.buf[n-1] != '{' && e.buf[n-1] != '[' && e.buf[n-1] != ':' {
		e.buf = append(e.buf, ',')
	}
}

// Open starts an object with '{' or an array with '['.
func (e *Encoder) Open(bracket byte) {
	const maxDepth = 1000
	if e.depth++; e.depth > maxDepth {
		panic(encodeError{errors.New("the value is nested too deeply, or refers to itself")})
	}
	e.separate()
	e.buf = append(e.buf, bracket)
}

// Close ends an object with '}' or an array with ']'.
func (e *Encoder) Close(bracket byte) {
	e.depth--
	e.buf = append(e.buf, bracket)
}

// Key starts a member of an object.
func (e *Encoder) Key(key string) *Encoder {
	e.separate()
	e.buf = append(ir.AppendJSON(e.buf, key), ':')
	return e
}

// Value writes v as encoding/json does.
func (e *Encoder) Value(v any) {
	e.separate()
	e.buf = append(e.buf, must(marshal(v))...)
}

// Quoted writes a string that holds v's JSON.
func (e *Encoder) Quoted(v any) { e.Value(string(must(marshal(v)))) }

// Object writes the handle of an object, or null for a nil one.
func (e *Encoder) Object(o Object) {
	if v := reflect.ValueOf(o.Value); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		e.Value(nil)
		return
	}
	e.handle(o, nil)
}

func (e *Encoder) handle(o Object, release func()) {
	handle, err := e.objects.hold(o, release)
	if err != nil {
		if release != nil {
			release()
		}
		panic(encodeError{err})
	}
	e.separate()
	e.buf = ir.AppendJSON(e.buf, ir.Object{{Key: ir.HandleKey, Value: handle}})
}

// Unlisted writes a union that holds none of its variants, which must be nil.
func (e *Encoder) Unlisted(v any) {
	if v != nil {
		panic(encodeError{fmt.Errorf("%T is not a variant of its union", v)})
	}
	e.Value(nil)
}

func must(data []byte, err error) []byte {
	if err != nil {
		panic(encodeError{err})
	}
	return data
}

// EncodeMap writes m with its keys as encoding/json has them. It yields each
// value for the loop's body to write.
func EncodeMap[M ~map[K]V, K comparable, V any](e *Encoder, m M) iter.Seq[*V] {
	return func(yield func(*V) bool) {
		e.Open('{')
		outer := e.buf[:len(e.buf)-1]
		values := make(map[K]json.RawMessage, len(m))
		for key, value := range m {
			if e.buf = nil; !yield(&value) {
				break
			}
			values[key] = e.buf
		}
		e.buf = outer
		e.buf = append(e.buf, must(marshal(values))...)
		e.depth--
	}
}

// Empty reports whether omitempty leaves out the field that p points to.
func Empty(p any) bool {
	switch v := reflect.ValueOf(p).Elem(); v.Kind() {
	case reflect.Array, reflect.Map, reflect.Slice, reflect.String:
		return v.Len() == 0
	case reflect.Struct:
		return false
	default:
		return v.IsZero()
	}
}

// Zero reports whether omitzero leaves out the field that p points to.
func Zero(p any) bool {
	type zeroer interface{ IsZero() bool }
	v := reflect.ValueOf(p).Elem()
	if (v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface) && v.IsNil() {
		return true
	}
	for _, candidate := range [...]any{v.Interface(), p} {
		if z, ok := candidate.(zeroer); ok {
			return z.IsZero()
		}
	}
	return v.IsZero()
}
