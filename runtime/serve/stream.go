package serve

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/serve/internal/markdown"
)

const (
	// heartbeat keeps proxies from closing a quiet stream.
	heartbeat = 15 * time.Second
	// writeTime is how long a client may take to read one event.
	writeTime = time.Minute
)

// A stream writes server-sent events to one client. After an error it writes nothing.
type stream struct {
	ctx     context.Context
	w       http.ResponseWriter
	control *http.ResponseController
	err     error

	// reply is the text since the last event of another type, if the client wants it parsed.
	reply *markdown.Reply
	// piece joins the text or reasoning that is ready to be sent at the same time.
	piece     bytes.Buffer
	pieceType string
}

func newStream(w http.ResponseWriter, r *http.Request, id string) *stream {
	s := &stream{ctx: r.Context(), w: w, control: http.NewResponseController(w)}
	if r.URL.Query().Has("markdown") {
		s.reply = &markdown.Reply{}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	s.send(event{Type: "conversation", ID: id})
	return s
}

// follow writes a turn's events until it ends or the client leaves.
func (s *stream) follow(t *turn) {
	quiet := time.NewTicker(heartbeat)
	defer quiet.Stop()
	for n := 0; s.err == nil; {
		events, ended, changed := t.since(n)
		n += len(events)
		s.write(events)
		if ended != nil {
			s.send(ended.end)
			return
		}
		_ = s.control.Flush() // behind a writer that cannot flush, the events come late but whole
		if s.reply != nil && s.reply.Len() > 0 {
			s.rest()
		}
		select {
		case <-changed:
		case <-quiet.C:
			s.put([]byte(":\n\n"))
		case <-s.ctx.Done():
			return
		}
	}
}

// rest lets text gather. Each piece has the whole reply parsed again, so the pause
// grows with the reply, which keeps the work per second the same.
func (s *stream) rest() {
	select {
	case <-time.After(min(40*time.Millisecond+time.Duration(s.reply.Len())*4*time.Microsecond, 2*time.Second)):
	case <-s.ctx.Done():
	}
}

func (s *stream) write(events []agent.Event) {
	for _, e := range events {
		out := eventOf(e)
		if out.Type == "" {
			continue
		}
		if out.Type != s.pieceType {
			s.sendPiece()
		}
		if out.Type == "text" || out.Type == "reasoning" {
			s.pieceType = out.Type
			s.piece.WriteString(out.Text)
		} else {
			s.send(out)
		}
	}
	s.sendPiece()
}

func (s *stream) sendPiece() {
	if s.piece.Len() > 0 {
		s.send(event{Type: s.pieceType, Text: s.piece.String()})
		s.piece.Reset()
	}
}

func (s *stream) send(e event) {
	switch {
	case s.reply == nil:
	case e.Type == "text":
		e.From, e.Blocks = s.reply.Add(e.Text)
	default:
		*s.reply = markdown.Reply{}
	}
	data, err := json.Marshal(e)
	if err != nil {
		s.err = err
	}
	s.put(append(append([]byte("data: "), data...), "\n\n"...))
}

func (s *stream) put(data []byte) {
	if s.err == nil {
		// This also lifts a server's WriteTimeout, which would cut a long turn short.
		_ = s.control.SetWriteDeadline(time.Now().Add(writeTime))
		_, s.err = s.w.Write(data)
	}
}
