package validate

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/agentica-go/agentica/ir"
)

// The default limits, well above what a model can write in one call.
const (
	DefaultMaxBytes = 4 << 20
	DefaultMaxDepth = 128
)

// Options adjust a decode. The zero value mends, within the default limits.
type Options struct {
	// MaxBytes bounds the text, and MaxDepth its nesting.
	MaxBytes, MaxDepth int
	// Exact turns mending off.
	Exact bool
	// Host supplies host-only fields by name. Without it they stay zero.
	Host func(name string) (any, error)
	// Object returns the Go object behind a handle, or nil. Without it no handle is valid.
	Object func(handle string) any
}

func (o *Options) maxDepth() int { return cmp.Or(o.MaxDepth, DefaultMaxDepth) }

// ErrDisagree reports a refusal that the schema does not explain. It is a fault
// in Agentica, or generated code was edited.
var ErrDisagree = errors.New("validate: the decoder refused a value that its schema accepts")

// Decode runs a generated decoder on text, mending the text if it must. It
// returns the value and the text that gave it. Invalid text gives a [*Feedback]
// and the text as JSON, or as "" if there was none to be had.
func Decode[T any](text string, schema *Schema, decoder func(*Scanner, *T), o Options) (value *T, mended string, err error) {
	if limit := cmp.Or(o.MaxBytes, DefaultMaxBytes); len(text) > limit {
		return nil, "", feedbackOf(Fault{Expected: fmt.Sprintf("at most %d bytes", limit), Got: "more"})
	}
	v, end := scan(text, decoder, &o)
	if end.accepted() {
		return v, text, nil
	}
	text, tree, err := schema.mend(text, end, o)
	if err != nil {
		return nil, text, err
	}
	if end.refused {
		v, end = scan(text, decoder, &o)
	}
	switch {
	case end.accepted():
		return v, text, nil
	case end.err != nil:
		return nil, text, asFeedback(end.err)
	case end.refused:
		return nil, text, ErrDisagree
	}
	return nil, text, explainHooks(end.faults, text, tree)
}

// An ending is how a scan ended.
type ending struct {
	refused bool
	*rarely
}

func (e ending) accepted() bool {
	return !e.refused && (e.rarely == nil || e.faults == nil && e.err == nil)
}

var scanners = sync.Pool{New: func() any { return new(Scanner) }}

func scan[T any](text string, decoder func(*Scanner, *T), o *Options) (*T, ending) {
	s := scanners.Get().(*Scanner)
	s.text, s.room = text, int32(o.maxDepth())
	if o.Host != nil || o.Object != nil {
		s.more = &rarely{host: o.Host, object: o.Object}
	}
	v := new(T)
	s.begin()
	decoder(s, v)
	s.end()
	end := ending{s.refused, s.more}
	*s = Scanner{}
	scanners.Put(s)
	return v, end
}

// mend is the slow path. It returns text that the schema accepts with its
// tree, or an error. Text that the decoder did not refuse stays as it is.
func (s *Schema) mend(text string, first ending, o Options) (string, any, error) {
	root, _ := s.Tree()
	tree, fault := parseLenient(text, root.Target().Types&ir.ObjectType != 0, o)
	switch {
	case fault != nil:
		return "", nil, feedbackOf(*fault)
	case first.err != nil:
		return ir.JSON(tree), nil, asFeedback(first.err)
	case !first.refused:
		return text, tree, nil
	case !o.Exact:
		c := coercer{schema: s, options: o, budget: workLimit(len(text))}
		tree = c.coerce(root, tree, 0, 0)
	}
	text = ir.JSON(tree)
	c := s.checker(root)
	failure, err := c.check(text)
	if failure != nil {
		return text, nil, c.explain(failure, tree)
	}
	return text, tree, asFeedback(err)
}

// asFeedback passes on an error, as feedback if the sender can do something about it.
func asFeedback(err error) error {
	if errors.Is(err, errAmbiguous) {
		return feedbackOf(Fault{Reason: err.Error()})
	}
	return err
}
