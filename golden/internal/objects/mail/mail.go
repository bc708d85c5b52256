// Package mail stands for a library that knows nothing of Agentica.
package mail

import "io"

// A Client talks to a mail server.
type Client struct {
	Token  string
	Region string
	Outbox *Outbox
	Admin  *Admin
}

// An Outbox holds messages.
type Outbox struct{ messages []*Message }

// Send queues a message.
func (o *Outbox) Send(m *Message) { o.messages = append(o.messages, m) }

// List returns the queued messages.
func (o *Outbox) List() []*Message { return o.messages }

// ListTo writes the queued messages.
func (o *Outbox) ListTo(w io.Writer) error {
	_, err := io.WriteString(w, o.messages[0].To)
	return err
}

// SendAll empties the outbox.
func (o *Outbox) SendAll() { o.messages = nil }

// Admin manages accounts.
type Admin struct{ wiped bool }

// Wipe deletes every account.
func (a *Admin) Wipe() { a.wiped = true }

// A Message is plain data, although it has a method.
type Message struct {
	To string `json:"to"`
}

// GetTo returns the recipient.
func (m *Message) GetTo() string { return m.To }
