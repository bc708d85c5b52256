// Package agree checks generated code against two outside judges: jsonschema/v6
// on what is valid, and encoding/json on what it means.
package agree

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

type resultKey struct{}

// Result is the body of a tool that returns whatever a [Judge] wants encoded.
func Result[T any](ctx context.Context) T { return ctx.Value(resultKey{}).(T) }

// A Judge checks one type.
type Judge[T any] struct {
	typ           tool.Type[T]
	result        *tool.Tool
	dispatcher    tool.Dispatcher
	input, output *jsonschema.Schema
	plain         bool
}

// New returns a judge of typ, given a tool whose body is [Result]. A plain type
// has none of the documented exceptions to encoding/json in it.
func New[T any](t testing.TB, typ tool.Type[T], result *tool.Tool, plain bool) *Judge[T] {
	t.Helper()
	compile := func(s *validate.Schema) *jsonschema.Schema {
		doc, err := jsonschema.UnmarshalJSON(strings.NewReader(s.JSON()))
		c := jsonschema.NewCompiler()
		c.AssertFormat()
		err = errors.Join(err, c.AddResource("schema.json", doc))
		schema, failure := c.Compile("schema.json")
		if err = errors.Join(err, failure); err != nil {
			t.Fatalf("%s: %v", s.JSON(), err)
		}
		return schema
	}
	registry, err := tool.NewRegistry(tool.Set{result})
	if err != nil {
		t.Fatal(err)
	}
	return &Judge[T]{typ, result, tool.Dispatcher{Registry: registry}, compile(typ.Schema), compile(result.Output), plain}
}

// Tally counts the texts that a judge has seen, by the decoder's verdict.
type Tally struct{ Accepted, Refused int }

// Run checks the zero value and n texts that are made from the schema, some with faults.
func (j *Judge[T]) Run(t testing.TB, seed uint64, n int, tally *Tally) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	fail := func(text string, err error) {
		t.Helper()
		t.Fatalf("%T\ntext   %s\ninput  %s\noutput %s\n%v", *new(T), text, j.typ.Schema.JSON(), j.result.Output.JSON(), err)
	}
	if err := j.encodes(*new(T)); err != nil {
		fail("none", err)
	}
	for i := range n {
		text := j.Text(random, i%2 == 1)
		v, err := j.Check(text)
		if v == nil {
			tally.Refused++
		} else if tally.Accepted++; err == nil {
			blank(random, reflect.ValueOf(v).Elem())
			err = j.encodes(*v)
		}
		if err != nil {
			fail(text, err)
		}
	}
}

// Text makes a value from the schema.
func (j *Judge[T]) Text(random *rand.Rand, faulty bool) string {
	tree, _ := j.typ.Schema.Tree()
	return ir.JSON(maker{random, faulty}.value(tree, 0))
}

var (
	// Valid text that only we read: whole numbers such as 1.0, and times with lower case or a leap second.
	onlyOurs = regexp.MustCompile(`cannot unmarshal number (-0$|-0 |-?[0-9]+[.eE])|parsing time`)
	// Feedback on valid text that the Go type cannot hold.
	beyondSchema = regexp.MustCompile(`a string that holds|under 292 years|means the same as|in plain digits`)
	// Text on which the judges are lenient or slow by their own choice: lone surrogates and huge exponents.
	unjudged = regexp.MustCompile(`(?i)\\ud[89a-f]|[0-9]e[-+]?[0-9]{3}|[0-9]{300}`)
)

// Check returns the value of text, or nil if it is refused, and any disagreement.
func (j *Judge[T]) Check(text string) (*T, error) {
	v, _, refusal := validate.Decode(text, j.typ.Schema, j.typ.Decoder, validate.Options{Exact: true})
	if _, explained := errors.AsType[*validate.Feedback](refusal); refusal != nil && !explained {
		return nil, refusal
	}
	if _, _, err := validate.Decode(text, j.typ.Schema, j.typ.Decoder, validate.Options{}); errors.Is(err, validate.ErrDisagree) {
		return nil, fmt.Errorf("after mending: %w", err)
	}
	if !json.Valid([]byte(text)) || !utf8.ValidString(text) || !wellKept(text) {
		if refusal == nil {
			return v, errors.New("accepted malformed text")
		}
		return nil, nil
	}
	if unjudged.MatchString(text) {
		return nil, nil
	}
	switch invalid := conforms(j.input, text); {
	case invalid != nil && refusal == nil:
		return v, fmt.Errorf("accepted, but %w", invalid)
	case invalid == nil && refusal != nil && !beyondSchema.MatchString(refusal.Error()) && !j.unmarshalerRefused(text, refusal):
		return nil, fmt.Errorf("refused valid text: %w", refusal)
	case refusal != nil:
		return nil, nil
	}
	if j.plain {
		want, dec := new(T), json.NewDecoder(strings.NewReader(text))
		dec.UseNumber()
		if err := dec.Decode(want); err != nil && !onlyOurs.MatchString(err.Error()) {
			return v, fmt.Errorf("accepted, but encoding/json says: %w", err)
		} else if err == nil && !reflect.DeepEqual(v, want) {
			return v, fmt.Errorf("decoded %#v, but encoding/json gives %#v", *v, *want)
		}
	}
	return v, j.encodes(*v)
}

// wellKept reports whether valid JSON has no repeated key and stays within the depth limit.
func wellKept(text string) bool {
	var check func(v any, depth int) bool
	check = func(v any, depth int) bool {
		items, nests := v.([]any)
		if object, ok := v.(ir.Object); ok {
			seen := map[string]bool{}
			for _, m := range object {
				if items = append(items, m.Value); seen[m.Key] {
					return false
				}
				seen[m.Key] = true
			}
			nests = true
		}
		for _, item := range items {
			if !check(item, depth+1) {
				return false
			}
		}
		return !nests || depth < validate.DefaultMaxDepth
	}
	tree, _ := ir.ParseJSON([]byte(text))
	return check(tree, 0)
}

// unmarshalerRefused reports whether the schema accepts text, and a type's own method has refused it.
func (j *Judge[T]) unmarshalerRefused(text string, refusal error) bool {
	feedback, _ := errors.AsType[*validate.Feedback](refusal)
	_, err := j.typ.Schema.Check(text, validate.Options{Exact: true})
	return err == nil && feedback.Faults[0].Expected == "" && json.Unmarshal([]byte(text), new(T)) != nil
}

func conforms(schema *jsonschema.Schema, text string) error {
	v, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		return err
	}
	return schema.Validate(v)
}

// encodes checks v as a tool's result.
func (j *Judge[T]) encodes(v T) error {
	r := j.dispatcher.Dispatch(context.WithValue(context.Background(), resultKey{}, v), tool.Request{ID: "1", Name: j.result.Name, Arguments: "{}"})
	want, err := json.Marshal(&v)
	if r.Failure != nil {
		if err != nil {
			return nil // such as a year that RFC 3339 cannot spell
		}
		return fmt.Errorf("encoding %#v: %w", v, r.Failure.Err)
	}
	if err := conforms(j.output, string(r.JSON)); err != nil {
		return fmt.Errorf("the result %s: %w", r.JSON, err)
	}
	ours, _ := ir.ParseJSON(r.JSON)
	if theirs, _ := ir.ParseJSON(want); j.plain && !ir.Equal(ours, theirs) {
		return fmt.Errorf("the result is %s, but encoding/json gives %s", r.JSON, want)
	}
	return nil
}

// blank sets random parts of v to zero, as Go code may leave them and no decoder would.
func blank(random *rand.Rand, v reflect.Value) {
	if v.CanSet() && random.IntN(6) == 0 {
		v.SetZero()
		return
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() {
			blank(random, v.Elem())
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			blank(random, field)
		}
	case reflect.Slice, reflect.Array:
		for i := 0; i < v.Len() && v.Type().Elem().Kind() != reflect.Uint8; i++ {
			blank(random, v.Index(i))
		}
	}
}
