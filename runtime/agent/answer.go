package agent

import (
	"cmp"
	"context"
	"encoding/json"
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
	defer dropOwn(to, reply, err)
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
	reply, err := to.Chat(ctx, text, append([]TurnOption{func(r *run) { r.answer = &answerType{} }}, options...)...)
	dropOwn(to, reply, err)
	return cmp.Or(err, gaveUp(reply))
}

// dropOwn closes a conversation that was started for one turn, unless that may be resumed.
func dropOwn(to Chatter, reply *Reply, err error) {
	if _, ok := to.(*Agent); ok && err == nil && reply != nil && reply.Conversation != nil {
		reply.Conversation.Close()
	}
}

func valueOf[T any](typ tool.Type[T], reply *Reply, err error) (value T, _ error) {
	if err := cmp.Or(err, gaveUp(reply)); err != nil {
		return value, err
	}
	// The answer has been held to the limit on arguments, which may be above the default.
	o := validate.Options{Exact: true, MaxBytes: len(reply.Text), Object: reply.objects.Value}
	decoded, _, err := validate.Decode(reply.Text, typ.Schema, typ.Decoder, o)
	if err != nil {
		return value, err
	}
	return *decoded, nil
}

// An answerType is a [tool.Type] without its Go type, held as the arguments of a
// tool that never runs. The zero value is no answer.
type answerType struct{ *tool.Tool }

func answerOf[T any](typ tool.Type[T]) *answerType {
	return &answerType{tool.New(tool.Info{Name: answerName}, typ, nil)}
}

const answerName = "answer"

// ask appends the schema to the user's message. That works on every provider and
// changes no declared tool, unlike a forced call or a response format.
func (t *answerType) ask(turn *loop.Turn) {
	turn.Plan.Initialize, turn.Plan.Describe, turn.Plan.Silent, turn.Note = false, false, false, effectsNote
	if t.Tool != nil {
		turn.Answer = t.Input.JSON()
		turn.Note = answerNote + turn.Answer
	}
}

func (t *answerType) fits(turn *loop.Turn) bool { return turn.Answer == t.Input.JSON() }

func (r *run) judge(ctx context.Context) error {
	text := strings.TrimSpace(r.state.Text())
	if text == "" {
		return r.commit(ctx, loop.Entry{Fact: &loop.Verdict{Feedback: answerFeedback("the reply is empty")}})
	}
	if reason, ok := reasonIn(text); ok {
		return r.commit(ctx, loop.Entry{Fact: &loop.Verdict{Answer: givingUp(reason)}})
	}
	mended, failure := r.checkAnswer(ctx, r.wanted().quoted(text))
	switch {
	case failure == nil:
		return r.commit(ctx, loop.Entry{Fact: &loop.Verdict{Answer: mended}})
	case failure.Feedback != nil:
		return r.commit(ctx, loop.Entry{Fact: &loop.Verdict{Feedback: answerFeedback(failure.Feedback.Error())}})
	}
	return fmt.Errorf("checking the answer: %w", failure.Err)
}

func (r *run) wanted() *answerType {
	if r.answer == nil { // resumed without its Go type
		return &answerType{tool.Raw(tool.Info{Name: answerName}, &validate.Schema{Source: r.state.Turn().Answer}, nil, nil)}
	}
	return r.answer
}

// checkAnswer goes through a dispatcher, which keeps a validation hook's panics and
// infrastructure errors from the model.
func (r *run) checkAnswer(ctx context.Context, text string) (mended string, _ *tool.Failure) {
	checker := *r.builtins
	checker.Registry, _ = tool.NewRegistry(tool.Set{r.wanted().Tool}) // one name cannot clash
	valid, failure := checker.Prepare(ctx, tool.Request{Name: answerName, Arguments: text})
	if failure != nil {
		return "", failure
	}
	return valid.Arguments(), nil
}

func answerFeedback(faults string) string {
	return "Your answer is not valid:\n- " + strings.ReplaceAll(faults, "\n", "\n- ") + "\nReply with the corrected JSON alone."
}

// quoted returns a reply as JSON if a string was asked for and came bare.
func (t *answerType) quoted(text string) string {
	tree, _ := t.Input.Tree()
	switch {
	case tree.Target().Types&^ir.Null != ir.String, text == "null" && tree.MayBeNull():
		return text
	case strings.HasPrefix(text, `"`) && json.Valid([]byte(text)), strings.HasPrefix(text, "```json\n\""):
		return text
	}
	return ir.JSON(text)
}
