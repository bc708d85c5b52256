package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

// A Chatter is an [*Agent], for a new conversation, or a [*Conversation].
type Chatter interface {
	Chat(ctx context.Context, text string, options ...TurnOption) (*Reply, error)
}

// Call takes a turn whose answer is a valid T. A wrong answer goes back to the
// model with feedback, within [Limits.Failures]. If the turn stops short, the
// [*Error] holds the reply so far; after a pause, go on with [ResumeCall].
func Call[T any](ctx context.Context, to Chatter, typ tool.Type[T], text string, options ...TurnOption) (T, error) {
	answer := answerOf(typ)
	reply, err := to.Chat(ctx, text, append([]TurnOption{func(r *run) { r.answer = answer }}, options...)...)
	return valueOf(typ, reply, err)
}

// ResumeCall is [Conversation.Resume] for a turn that [Call] began with the same type.
func ResumeCall[T any](ctx context.Context, c *Conversation, typ tool.Type[T], decisions ...Decision) (T, error) {
	r := c.newRun(nil)
	r.answer, r.decisions = answerOf(typ), decisions
	reply, err := r.do(ctx)
	return valueOf(typ, reply, err)
}

// Do takes a turn for its effects alone: it is [Call] with no answer.
func Do(ctx context.Context, to Chatter, text string, options ...TurnOption) error {
	_, err := to.Chat(ctx, text, append([]TurnOption{func(r *run) { r.answer = &answerType{} }}, options...)...)
	return err
}

func valueOf[T any](typ tool.Type[T], reply *Reply, err error) (value T, _ error) {
	if err != nil {
		return value, err
	}
	return typ.Decode([]byte(reply.Text))
}

// An answerType is a [tool.Type] without its Go type. The zero value is no answer.
type answerType struct {
	schema *validate.Schema
	check  func(text string, o validate.Options) (mended string, err error)
}

func answerOf[T any](typ tool.Type[T]) *answerType {
	return &answerType{typ.Schema, func(text string, o validate.Options) (string, error) {
		_, mended, err := validate.Decode(text, typ.Schema, typ.Decoder, o)
		return mended, err
	}}
}

// ask appends the schema to the user's message. That works on every provider and
// changes no declared tool, unlike a forced call or a response format.
func (t *answerType) ask(turn *loop.Turn) {
	turn.Plan.Initialize, turn.Plan.Describe, turn.Plan.Silent, turn.Note = false, false, false, effectsNote
	if t.schema != nil {
		turn.Answer = t.schema.JSON()
		turn.Note = answerNote + turn.Answer
	}
}

func (t *answerType) fits(turn *loop.Turn) bool { return turn.Answer == t.schema.JSON() }

func (r *run) judge(ctx context.Context) error {
	answer := r.answer
	if answer == nil { // resumed without its Go type
		schema := &validate.Schema{Source: r.state.Turn().Answer}
		answer = &answerType{schema, schema.Check}
	}
	text := strings.TrimSpace(r.state.Text())
	o := validate.Options{MaxBytes: r.tools.Limits.ArgumentBytes, MaxDepth: r.tools.Limits.ArgumentDepth, Exact: r.tools.Exact}
	mended, err := answer.check(answer.quoted(text), o)
	verdict := &loop.Verdict{Answer: mended}
	if feedback, ok := errors.AsType[*validate.Feedback](err); ok {
		verdict = &loop.Verdict{Feedback: answerFeedback(feedback.Error())}
	} else if err != nil {
		return fmt.Errorf("checking the answer: %w", err)
	} else if text == "" {
		verdict = &loop.Verdict{Feedback: answerFeedback("the reply is empty")}
	}
	return r.commit(ctx, loop.Entry{Fact: verdict})
}

func answerFeedback(faults string) string {
	return "Your answer is not valid:\n- " + strings.ReplaceAll(faults, "\n", "\n- ") + "\nReply with the corrected JSON alone."
}

// quoted returns a reply as JSON if a string was asked for and came bare.
func (t *answerType) quoted(text string) string {
	tree, _ := t.schema.Tree()
	switch {
	case tree.Target().Types&^ir.Null != ir.String, text == "null" && tree.MayBeNull():
		return text
	case strings.HasPrefix(text, `"`) && json.Valid([]byte(text)), strings.HasPrefix(text, "```json\n\""):
		return text
	}
	return ir.JSON(text)
}
