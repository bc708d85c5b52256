package httptool

import (
	"encoding/json"
	"math"
	"sync"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

// An Operation is one method of one path. It costs nothing until it is first
// used, and must not be copied or changed after that.
type Operation struct {
	Info  tool.Info
	Input *validate.Schema
	// Decoder is the generated validator of the arguments. Without one, Input checks them.
	Decoder func(*validate.Scanner)
	// HTTP is the operation's [ir.HTTP], as JSON.
	HTTP string

	once   sync.Once
	parsed *ir.HTTP
	err    error
}

// Operations returns the operations of a loaded document, or of its manifest.
func Operations(p *ir.Package) []*Operation {
	in, out := ir.InputView(), ir.OutputView()
	var ops []*Operation
	for _, t := range p.Tools {
		if t.HTTP == nil {
			continue
		}
		op := &Operation{Info: tool.InfoOf(t), Input: validate.NewSchema(in.Of(t.Args)), parsed: t.HTTP}
		if t.Result != nil {
			op.Info.Output = validate.NewSchema(out.Result(t.Result))
		}
		ops = append(ops, op)
	}
	return ops
}

// Validate reports whether args, once encoding/json has written them, are valid
// for the operation. If they are not, the error is a [*validate.Feedback].
func (op *Operation) Validate(args any) error {
	_, err := op.encode(args)
	return err
}

func (op *Operation) encode(args any) ([]byte, error) {
	text, err := json.Marshal(args)
	if err != nil {
		return nil, err
	}
	if string(text) == "null" { // a nil pointer
		text = []byte("{}")
	}
	// The limit on size is for what models write, not for the application's uploads.
	exact := validate.Options{Exact: true, MaxBytes: math.MaxInt}
	if op.Decoder == nil {
		_, err = op.Input.Check(string(text), exact)
	} else {
		_, _, err = validate.Decode(string(text), op.Input, func(s *validate.Scanner, _ *struct{}) { op.Decoder(s) }, exact)
	}
	return text, err
}

func (op *Operation) binding() (*ir.HTTP, error) {
	op.once.Do(func() {
		if op.parsed == nil {
			op.err = json.Unmarshal([]byte(op.HTTP), &op.parsed)
		}
	})
	return op.parsed, op.err
}
