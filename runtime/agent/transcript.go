package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
)

// transcript renders entries as plain text, for the stages that have no tools and
// no claim to the calling model's signed reasoning. As the log grows, it only grows.
func transcript(entries []loop.Entry) []model.Message {
	var (
		messages []model.Message
		input    model.Message
		replied  bool
		drafting bool // a describer has the turn's last word
		plan     loop.Plan
		calls    = map[string]loop.Check{}
	)
	note := func(text string) { messages = append(messages, model.User(model.Text(text))) }
	for _, e := range entries {
		switch f := e.Fact.(type) {
		case *loop.Turn:
			input, plan, replied, drafting = model.User(model.Text(textOf(f.Input))), f.Plan, false, false
			messages = append(messages, input)
		case *loop.Compaction:
			if messages = []model.Message{model.User(model.Text(f.Summary)), input}; replied {
				slices.Reverse(messages)
			}
		case *loop.Offer:
			if len(f.Found) > 0 && plan.Cancel {
				note("[Candidate tools: " + strings.Join(f.Found, ", ") + ".]")
			}
		case *loop.Withdrawal:
			if f.Note != "" {
				note(f.Note)
			}
		case *loop.Reply:
			replied = true
			if text := f.Message.Text(); text != "" && drafting && f.Stage == loop.StageCall {
				note("[A draft for you to improve on.]\n" + text)
			} else if text != "" {
				messages = append(messages, model.Assistant(model.Text(text)))
			}
		case *loop.Check:
			if (f.Set != loop.BuiltinSet || f.Tool == readName) && (f.Parent == "" || !f.ReadOnly) {
				calls[f.Call], drafting = *f, plan.Describe
			}
		case *loop.Decision:
			call := calls[f.Call]
			call.Args = cmp.Or(f.Args, call.Args)
			calls[f.Call] = call
		case *loop.Result:
			if call, ok := calls[f.Call]; ok {
				note(fmt.Sprintf("[Tool call %s(%s): %s]\n%s", call.Tool, call.Args, f.Status, f.Text))
			}
		}
	}
	return messages
}

func textOf(parts []model.Part) string {
	texts := make([]string, len(parts))
	for i, p := range parts {
		if texts[i] = p.Text; p.Media != nil {
			texts[i] = "[" + strings.TrimSpace("Attached "+string(p.Kind)+" "+p.Media.Name) + "]"
		}
	}
	return strings.Join(texts, "\n")
}

func (r *run) compactStage(ctx context.Context) error {
	messages := transcript(r.state.Recent())
	if !r.state.Replied() {
		// The new message is kept word for word, so it needs no summary.
		messages = transcript(r.state.Recent()[:len(r.state.Recent())-len(r.state.TurnLog())])
	}
	var text strings.Builder
	for _, m := range messages {
		fmt.Fprintf(&text, "<%s>\n%s\n</%[1]s>\n", m.Role, m.Text())
	}
	summary, err := r.summarise(ctx, "", text.String(), 0)
	if err != nil {
		return err
	}
	return r.commit(ctx, loop.Entry{Fact: &loop.Compaction{Summary: summaryNote + summary}})
}

// summarise folds text into a summary so far, in halves if it is too long for the model.
func (r *run) summarise(ctx context.Context, soFar, text string, splits int) (string, error) {
	const maxSplits = 6
	input := text
	if soFar != "" {
		input = summaryNote + soFar + "\n\n" + text
	}
	req := &model.Request{System: r.compact.Prompt, Messages: []model.Message{model.User(model.Text(input))}}
	resp, cost, err := r.generate(ctx, loop.StageCompact, r.compact.Model, req, false)
	if errors.Is(err, model.ErrContextOverflow) && splits < maxSplits {
		first := head(text, len(text)/2)
		if soFar, err = r.summarise(ctx, soFar, first, splits+1); err != nil {
			return "", err
		}
		return r.summarise(ctx, soFar, text[len(first):], splits+1)
	}
	if err == nil {
		err = r.commit(ctx, loop.Entry{Cost: cost})
	}
	if err != nil {
		return "", err
	}
	summary := strings.TrimSpace(resp.Message.Text())
	if summary == "" || resp.Stop == model.StopRefused {
		return "", fmt.Errorf("compact stage: the model gave no summary (its reply ended with %q)", resp.Stop)
	}
	return summary, nil
}

// head returns at most n bytes of text, and does not split a character.
func head(text string, n int) string {
	if n >= len(text) {
		return text
	}
	for back := 0; n > 0 && back < utf8.UTFMax-1 && !utf8.RuneStart(text[n]); back++ {
		n--
	}
	return text[:n]
}
