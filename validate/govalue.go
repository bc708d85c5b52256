package validate

import (
	"encoding"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	"unsafe"
)

// The generic functions here let a decoder build values of types that its
// package cannot name.

// New points *p at a new zero value, unless it points at one already.
func New[P ~*T, T any](p *P) {
	if *p == nil {
		*p = new(T)
	}
}

// MakeSlice sets *p to an empty slice that is not nil.
func MakeSlice[S ~[]T, T any](p *S) { *p = S{} }

// Next appends a zero value to *p and returns its address.
func Next[S ~[]T, T any](p *S) *T {
	n := len(*p)
	if n == cap(*p) {
		const firstBytes = 640 // most lists then need one allocation
		first := min(8, firstBytes/int(unsafe.Sizeof((*p)[0])+1)+1)
		*p = append(make(S, 0, max(first, 2*n)), *p...)
	}
	*p = (*p)[:n+1]
	return &(*p)[n]
}

// MakeMap sets *p to an empty map.
func MakeMap[M ~map[K]V, K comparable, V any](p *M) { *p = M{} }

// Zeros returns a zero key and a zero value for m.
func Zeros[M ~map[K]V, K comparable, V any](M) (key K, value V) { return key, value }

// Put adds an entry to m. A key that m has already is a fault.
func Put[M ~map[K]V, K comparable, V any](s *Scanner, m M, key K, value V) {
	before := len(m)
	if m[key] = value; len(m) == before {
		s.unreadable(errors.New("its key means the same as an earlier one"))
	}
}

// SetText stores a string.
func SetText[T ~string, U ~string](p *T, v U) { *p = T(v) }

// SetBool stores a boolean.
func SetBool[T ~bool](p *T, v bool) { *p = T(v) }

type number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr | ~float32 | ~float64
}

// SetNumber stores a number that is known to fit.
func SetNumber[T, U number](p *T, v U) { *p = T(v) }

// SetBytes stores the bytes that text spells in base64.
func SetBytes[S ~[]B, B ~byte](s *Scanner, p *S, text string) {
	data, err := base64.StdEncoding.DecodeString(text)
	s.Check(err == nil && !strings.ContainsAny(text, "\r\n"))
	*p = make(S, len(data))
	for i, b := range data {
		(*p)[i] = B(b)
	}
}

// Time returns the instant that text spells in the date-time format.
func (s *Scanner) Time(text string) time.Time {
	t, ok := parseDateTime(text)
	s.Check(ok)
	return t
}

// Duration returns the duration that text spells.
func (s *Scanner) Duration(text string) time.Duration {
	d, err := time.ParseDuration(text)
	if err != nil {
		s.unreadable(Fault{Expected: "a duration of under 292 years"})
	}
	return d
}

// UnmarshalText gives text to v.
func (s *Scanner) UnmarshalText(v encoding.TextUnmarshaler, text string) {
	if s.refused {
		return
	}
	if err := v.UnmarshalText([]byte(text)); err != nil {
		for _, f := range faultsIn(err) {
			f.Reason = withoutGoNames(f.Reason)
			s.unreadable(f.about(text)) // it may be a key, whose place holds another value
		}
	}
}

// Unmarshal gives the value read since start to encoding/json, and so to any
// UnmarshalJSON method that v has.
func (s *Scanner) Unmarshal(start int, v any) {
	if s.refused {
		return
	}
	dec := json.NewDecoder(strings.NewReader(s.since(start)))
	dec.UseNumber()
	err := dec.Decode(v)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("a JSON %s does not fit here", mismatch.Value) // its own text names Go types
	}
	s.unreadable(err)
}

// Quoted runs decode on the JSON inside text, a string that was just read.
// If decode refuses, the fault says that the string must hold want.
func (s *Scanner) Quoted(text, want string, decode func()) {
	if !s.within(text, decode) {
		s.unreadable(Fault{Expected: "a string that holds " + want}.about(text))
	}
}

// Default runs decode on the JSON of an absent property's default.
func (s *Scanner) Default(text string, decode func()) { s.Check(s.within(text, decode)) }

func (s *Scanner) within(text string, decode func()) bool {
	if s.refused {
		return true
	}
	r := s.rarely()
	outer, pos, room, faults := s.text, s.pos, s.room, len(r.faults)
	s.text = text
	s.begin()
	decode()
	s.end()
	ok := !s.refused
	s.text, s.pos, s.room, s.refused = outer, pos, room, false
	for i := range r.faults[faults:] {
		r.faults[faults+i].offset = pos - 1
	}
	return ok
}

// located is a user's error with an offset inside the value that it is about.
type located struct {
	err    error
	offset int
	hook   bool
}

// unreadable notes that the value just read, though valid, does not fit its Go type.
func (s *Scanner) unreadable(err error) {
	if err != nil && !s.refused {
		r := s.rarely()
		r.faults, r.unsettled = append(r.faults, located{err: err, offset: s.pos - 1}), true
	}
}

// Hook runs a check on the value just read. Its error, or the [Fault] values in
// it, become feedback, and decoding goes on so that every fault is found.
func (s *Scanner) Hook(check func() error) {
	if s.refused || s.more != nil && s.more.unsettled {
		return
	}
	if err := check(); err != nil {
		r := s.rarely()
		r.faults = append(r.faults, located{err: err, offset: s.pos - 1, hook: true})
	}
}

// Host fills the host-only field that p points to, if [Options.Host] is set.
func (s *Scanner) Host(name string, p any) {
	if s.more == nil || s.more.host == nil || s.refused {
		return
	}
	v, err := s.more.host(name)
	if err == nil {
		if err = assign(reflect.ValueOf(p).Elem(), reflect.ValueOf(v)); err != nil {
			err = fmt.Errorf("host-only value %q: %w", name, err)
		}
	}
	if err != nil {
		s.abort(err)
	}
}

func assign(field, v reflect.Value) error {
	switch {
	case !v.IsValid():
		return errors.New("it is nil")
	case slices.Contains([]reflect.Kind{v.Kind(), reflect.Interface}, field.Kind()) && v.CanConvert(field.Type()):
		field.Set(v.Convert(field.Type()))
		return nil
	case field.Kind() == reflect.Pointer:
		field.Set(reflect.New(field.Type().Elem()))
		return assign(field.Elem(), v)
	}
	return fmt.Errorf("a %s cannot fill a field of type %s", v.Type(), field.Type())
}
