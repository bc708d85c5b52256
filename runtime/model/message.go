package model

import (
	"iter"
	"strings"
)

// Role says who a message is from.
type Role string

// The roles of a [Message].
const (
	RoleUser      Role = "user"      // the user's input, and the results of calls
	RoleAssistant Role = "assistant" // a model's reply
	RoleSystem    Role = "system"    // instructions or tools that the application adds later
)

// A Message is one entry of a conversation. It survives a round trip through
// encoding/json unchanged.
type Message struct {
	Role  Role   `json:"role"`
	Parts []Part `json:"parts,omitempty"`
	// Origin is the [Info.String] of the model that wrote the message. Its opaque
	// blocks are sent back to that model alone.
	Origin string `json:"origin,omitempty"`
}

// User returns a message from the user.
func User(parts ...Part) Message { return Message{Role: RoleUser, Parts: parts} }

// Assistant returns a message from no model in particular.
func Assistant(parts ...Part) Message { return Message{Role: RoleAssistant, Parts: parts} }

// System returns a message from the application.
func System(parts ...Part) Message { return Message{Role: RoleSystem, Parts: parts} }

// Text returns the message's text parts joined together, without its reasoning.
func (m Message) Text() string {
	texts := make([]string, 0, 4)
	for i := range m.Parts {
		if m.Parts[i].Kind == KindText {
			texts = append(texts, m.Parts[i].Text)
		}
	}
	return strings.Join(texts, "")
}

// Calls yields the message's tool calls in order.
func (m Message) Calls() iter.Seq[*Call] {
	return func(yield func(*Call) bool) {
		for i := range m.Parts {
			if c := m.Parts[i].Call; c != nil && !yield(c) {
				return
			}
		}
	}
}

// Kind says what a [Part] is, and so which of its fields is set.
type Kind string

// The kinds of [Part].
const (
	KindText      Kind = "text"      // Text
	KindReasoning Kind = "reasoning" // Text, which is empty if the vendor hides it
	KindImage     Kind = "image"     // Media
	KindAudio     Kind = "audio"     // Media
	KindFile      Kind = "file"      // Media
	KindCall      Kind = "call"      // Call
	KindResult    Kind = "result"    // Result
	KindTool      Kind = "tool"      // Tool, which the model may call from here on
	KindOpaque    Kind = "opaque"    // Opaque alone
)

// A Part is one piece of a message.
type Part struct {
	Kind   Kind    `json:"kind"`
	Text   string  `json:"text,omitempty"`
	Media  *Media  `json:"media,omitempty"`
	Call   *Call   `json:"call,omitempty"`
	Result *Result `json:"result,omitempty"`
	Tool   *Tool   `json:"tool,omitempty"`
	// Opaque is what the provider needs to replay the part, such as a signature
	// or encrypted reasoning. Any part of a reply may have it. Keep it as it is.
	Opaque string `json:"opaque,omitempty"`
}

// Media is an image, a sound or a file, given by Data or else by URL.
// The vendor fetches a URL; this module never does.
type Media struct {
	// Type is the media type, such as "image/png".
	Type string `json:"type,omitempty"`
	Data []byte `json:"data,omitempty"`
	URL  string `json:"url,omitempty"`
	// Name is a file's name.
	Name string `json:"name,omitempty"`
}

// A Call is a model's request to run a tool.
type Call struct {
	// ID is never empty and is unique within its message, but some servers use
	// it again in later ones.
	ID string `json:"id"`
	// Name is the tool's own name, or what the model said if no tool has it.
	Name string `json:"name"`
	// Args is the argument text, mapped back to the tool's own schema. It has not
	// been validated and may not be JSON.
	Args string `json:"args,omitempty"`
	// Cut reports that the reply ended inside the call. It must not run, even if
	// Args looks complete.
	Cut bool `json:"cut,omitempty"`
}

// A Result answers a [Call] of the latest assistant message before it.
type Result struct {
	CallID  string `json:"callId"`
	Text    string `json:"text,omitempty"`
	IsError bool   `json:"isError,omitempty"`
}

// Text returns a text part.
func Text(text string) Part { return Part{Kind: KindText, Text: text} }

// Image returns an image part.
func Image(mediaType string, data []byte) Part {
	return Part{Kind: KindImage, Media: &Media{Type: mediaType, Data: data}}
}

// ImageURL returns an image part that the vendor fetches.
func ImageURL(url string) Part { return Part{Kind: KindImage, Media: &Media{URL: url}} }

// Audio returns an audio part.
func Audio(mediaType string, data []byte) Part {
	return Part{Kind: KindAudio, Media: &Media{Type: mediaType, Data: data}}
}

// File returns a part that holds a document, such as a PDF.
func File(name, mediaType string, data []byte) Part {
	return Part{Kind: KindFile, Media: &Media{Name: name, Type: mediaType, Data: data}}
}

// Part returns the call as a part of an assistant message.
func (c Call) Part() Part { return Part{Kind: KindCall, Call: &c} }

// Part returns the result as a part of a user message.
func (r Result) Part() Part { return Part{Kind: KindResult, Result: &r} }

// Part returns the tool as a part of a system message, which adds it to a
// conversation that has begun. See [Info.LateTools].
func (t Tool) Part() Part { return Part{Kind: KindTool, Tool: &t} }
