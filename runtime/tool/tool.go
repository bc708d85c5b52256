package tool

import (
	"context"
	"encoding/json"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/validate"
)

// An Effect says what calling a tool does to the world.
type Effect = ir.Effect

// The effects. A read-only call may run beside others; a destructive one needs approval.
const (
	Writes      = ir.Writes
	ReadOnly    = ir.ReadOnly
	Destructive = ir.Destructive
)

// Info describes a tool.
type Info struct {
	Name, Description string
	// Set names the group that the tool came with, such as "shop".
	Set    string
	Tags   []string
	Effect Effect
	// Bulk marks a tool that nobody chose singly, such as an operation of an
	// OpenAPI document. It needs approval unless it is read-only.
	Bulk bool
	// Idempotent says that repeating a call does no more than making it once.
	Idempotent bool
	// Attribute marks a member of a [Class] that reads a field.
	Attribute bool
	// Hosts names the application's values that the tool needs; see [WithHost].
	Hosts []string
	// Output describes the result, if that is known.
	Output *validate.Schema
}

// InfoOf returns the description of a compiled tool.
func InfoOf(t *ir.Tool) Info {
	return Info{
		Name: t.Name, Description: t.Description, Set: t.Set, Tags: t.Tags, Effect: t.Effect,
		Bulk: t.Bulk, Idempotent: t.Idempotent, Hosts: ir.HostNames(t.Args),
	}
}

// A Tool is something that a model can call. Only a [Dispatcher] can run it.
// It must not be changed once it is in use; to rename one, copy it.
type Tool struct {
	Info
	// Input describes the arguments, which are an object.
	Input *validate.Schema

	// bind validates arguments, and returns them mended with the call to make on them.
	bind func(text string, o validate.Options) (invoke, string, error)
}

type invoke func(context.Context) (any, error)

// New returns a tool whose arguments decode to an A. What run returns is
// encoded by encoding/json, unless it is an [Output].
func New[A any](info Info, args Type[A], run func(ctx context.Context, args *A) (any, error)) *Tool {
	return &Tool{Info: info, Input: args.Schema, bind: func(text string, o validate.Options) (invoke, string, error) {
		v, text, err := validate.Decode(text, args.Schema, args.Decoder, o)
		return func(ctx context.Context) (any, error) { return run(ctx, v) }, text, err
	}}
}

// Raw returns a tool that is given its arguments as valid JSON. They are
// checked by decoder, a generated one, or by the schema alone if that is nil.
func Raw(info Info, input *validate.Schema, decoder func(*validate.Scanner), run func(ctx context.Context, args json.RawMessage) (any, error)) *Tool {
	return &Tool{Info: info, Input: input, bind: func(text string, o validate.Options) (_ invoke, mended string, err error) {
		if decoder == nil {
			mended, err = input.Check(text, o)
		} else {
			_, mended, err = validate.Decode(text, input, func(s *validate.Scanner, _ *struct{}) { decoder(s) }, o)
		}
		return func(ctx context.Context) (any, error) { return run(ctx, json.RawMessage(mended)) }, mended, err
	}}
}

// A Set is a list of tools.
type Set []*Tool

// Prefixed returns copies of the tools with prefix before each name, so that
// sets whose names clash can serve one agent.
func (s Set) Prefixed(prefix string) Set {
	out := make(Set, len(s))
	for i, t := range s {
		out[i] = new(*t)
		out[i].Name = prefix + t.Name
	}
	return out
}
