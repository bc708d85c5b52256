package provider

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentica-go/agentica/runtime/dialect"
	"github.com/agentica-go/agentica/runtime/model"
)

// What is said in place of something that vendors insist on and the history lacks.
const (
	missingInput  = "Continue."
	missingResult = "This call has no result. It may or may not have run."
)

// A Prompt is a request in a form that every vendor accepts. Appending to the
// request's history leaves the prompt as it was, up to its last assistant turn.
type Prompt struct {
	// Tools holds the declared tools and then those added later.
	Tools []Tool
	// Turns alternate, from a user turn to a user turn. Only a paused reply ends
	// them with an assistant turn.
	Turns []Turn

	origin    string
	maxTokens int
	names     *dialect.Names
	schemas   map[string]*dialect.Schema // by the tool's own name
	ids       map[string]bool
	open      []string // the history's ids for the last turn's Results; empty once answered
}

// A Turn is all that one side says before the other speaks. It is never empty.
type Turn struct {
	Assistant bool
	// Results open a user turn, and answer each call of the turn before, in order.
	Results []Result
	Parts   []Part
	// Added holds the late tools that follow a user turn.
	Added []Tool
}

// A Part has no blank text, and its Opaque came from the model being asked. A call
// has a unique id, and its name and arguments, a JSON object, are in the vendor's dialect.
type Part struct {
	model.Part
	// System marks the application's text in a user turn.
	System bool
	// Foreign marks what another model wrote.
	Foreign bool
}

// A Result answers a call.
type Result struct {
	Call    Part
	Text    string
	IsError bool
}

// FlaggedText returns the text for a vendor that has no other way to mark an error.
func (r Result) FlaggedText() string {
	const flag = "Error"
	if !r.IsError || len(r.Text) >= len(flag) && strings.EqualFold(r.Text[:len(flag)], flag) {
		return r.Text
	}
	return flag + ": " + r.Text
}

// Prepare lowers a request's tools and puts its history in order.
func (b *Base) Prepare(req *model.Request) (*Prompt, error) {
	names := make([]string, len(req.Tools))
	for i, t := range req.Tools {
		names[i] = t.Name
	}
	p := &Prompt{
		Turns:     make([]Turn, 1, len(req.Messages)+1),
		origin:    b.Model.String(),
		maxTokens: req.MaxTokens,
		names:     b.Target.ToolNames(names),
		schemas:   make(map[string]*dialect.Schema, len(req.Tools)),
		ids:       map[string]bool{},
	}
	for _, t := range req.Tools {
		if err := p.declare(b, t, false); err != nil {
			return nil, err
		}
	}
	if len(req.Messages) == 0 {
		return nil, p.fail(model.ErrInvalidRequest, "the request has no messages")
	}

	newest := len(req.Messages) - 1
	for newest > 0 && req.Messages[newest].Role == model.RoleSystem {
		newest--
	}
	for i, msg := range req.Messages {
		err := p.check(i, msg)
		if err == nil && msg.Role == model.RoleAssistant {
			p.addReply(msg)
		} else if err == nil {
			err = p.addInput(b, msg, i >= newest)
		}
		if err != nil {
			return nil, err
		}
	}
	p.closeInput()
	return p, nil
}

func (p *Prompt) fail(kind error, message string) error {
	return &model.Error{Kind: kind, Model: p.origin, Message: message}
}

// check refuses a message that no conversation could have produced.
func (p *Prompt) check(index int, msg model.Message) error {
	reply := msg.Role == model.RoleAssistant
	if !reply && msg.Role != model.RoleUser && msg.Role != model.RoleSystem {
		return p.fail(model.ErrInvalidRequest, fmt.Sprintf("message %d has the unknown role %q", index, msg.Role))
	}
	for _, part := range msg.Parts {
		var ok bool
		switch part.Kind {
		case model.KindText:
			ok = true
		case model.KindReasoning, model.KindOpaque:
			ok = reply
		case model.KindCall:
			ok = reply && part.Call != nil
		case model.KindResult:
			ok = !reply && part.Result != nil
		case model.KindTool:
			ok = !reply && part.Tool != nil
		case model.KindImage, model.KindAudio, model.KindFile:
			ok = part.Media != nil
		}
		if !ok {
			return p.fail(model.ErrInvalidRequest, fmt.Sprintf("message %d (%s) has an empty or misplaced part of kind %q", index, msg.Role, part.Kind))
		}
	}
	return nil
}

// input returns the user turn being filled. There always is one until closeInput.
func (p *Prompt) input() *Turn { return &p.Turns[len(p.Turns)-1] }

// closeInput ends the user turn. An empty one after a paused reply is dropped, as
// the model goes on from there.
func (p *Prompt) closeInput() {
	in, n := p.input(), len(p.Turns)
	if len(in.Results)+len(in.Parts) > 0 {
		return
	}
	if n > 1 && len(in.Added) == 0 {
		if before := p.Turns[n-2].Parts; before[len(before)-1].Kind == model.KindOpaque {
			p.Turns = p.Turns[:n-1]
			return
		}
	}
	in.Parts = []Part{{Part: model.Text(missingInput)}}
}

func (p *Prompt) addInput(b *Base, msg model.Message, newest bool) error {
	in := p.input()
	for _, part := range msg.Parts {
		switch part.Kind {
		case model.KindResult:
			if p.answer(part.Result) {
				continue
			}
			part = model.Text("The result of an earlier tool call:\n" + part.Result.Text)
		case model.KindTool:
			if p.schemas[part.Tool.Name] != nil {
				continue
			}
			if err := p.declare(b, *part.Tool, b.Model.LateTools); err != nil {
				return err
			}
			if b.Model.LateTools {
				in.Added = append(in.Added, p.Tools[len(p.Tools)-1])
			}
			continue
		case model.KindImage, model.KindAudio, model.KindFile:
			var ok bool
			// Older media that cannot be sent must not block the conversation for good.
			if part, ok = b.media(part); !ok && newest {
				return p.fail(model.ErrUnsupported, "this API cannot take "+part.Text)
			}
		}
		if part.Kind != model.KindText || !blank(part.Text) {
			part.Opaque = ""
			in.Parts = append(in.Parts, Part{Part: part, System: msg.Role == model.RoleSystem})
		}
	}
	return nil
}

// answer gives a result to its call, if that is still waiting.
func (p *Prompt) answer(r *model.Result) bool {
	i := slices.Index(p.open, "#"+r.CallID)
	if i < 0 {
		return false
	}
	p.open[i] = ""
	slot := &p.input().Results[i]
	slot.Text, slot.IsError = r.Text, r.IsError
	if r.IsError && blank(r.Text) {
		slot.Text = "The call failed."
	}
	return true
}

func (p *Prompt) addReply(msg model.Message) {
	foreign := msg.Origin != p.origin
	var parts []Part
	for _, part := range msg.Parts {
		if foreign {
			part.Opaque = ""
		}
		if part.Media != nil {
			part = placeholder(part)
		}
		if part.Kind == model.KindCall || part.Opaque != "" || part.Kind == model.KindText && !blank(part.Text) {
			parts = append(parts, Part{Part: part, Foreign: foreign})
		}
	}
	// Vendors refuse reasoning that nothing follows, as in a reply cut short.
	for len(parts) > 0 && parts[len(parts)-1].Kind == model.KindReasoning {
		parts = parts[:len(parts)-1]
	}
	if len(parts) == 0 {
		return
	}

	p.open = p.open[:0]
	var next Turn
	for i, part := range parts {
		if part.Kind == model.KindCall {
			p.open = append(p.open, "#"+part.Call.ID)
			parts[i].Call = p.lowerCall(part.Call, foreign)
			next.Results = append(next.Results, Result{Call: parts[i], Text: missingResult, IsError: true})
		}
	}
	p.closeInput()
	if last := p.input(); last.Assistant {
		last.Parts = append(last.Parts, parts...)
	} else {
		p.Turns = append(p.Turns, Turn{Assistant: true, Parts: parts})
	}
	p.Turns = append(p.Turns, next)
}

var portableID = regexp.MustCompile(`^[A-Za-z0-9_-]{1,40}$`)

func (p *Prompt) lowerCall(c *model.Call, foreign bool) *model.Call {
	// A server gets its own ids back whatever their form, as some hide state in them.
	id := c.ID
	if id == "" || p.ids[id] || foreign && !portableID.MatchString(id) {
		id = p.freshID()
	}
	p.ids[id] = true

	args := strings.TrimSpace(c.Args)
	if !strings.HasPrefix(args, "{") || !json.Valid([]byte(args)) || !utf8.ValidString(args) {
		args = "{}"
	} else if schema := p.schemas[c.Name]; schema != nil {
		args = schema.LowerArgs(args)
	}
	return &model.Call{ID: id, Name: p.names.Lower(c.Name), Args: args}
}

// freshID returns an unused id of nine letters and digits, the form that Mistral demands.
func (p *Prompt) freshID() string {
	for n := len(p.ids); ; n++ {
		if id := fmt.Sprintf("call%05d", n); !p.ids[id] {
			return id
		}
	}
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }
