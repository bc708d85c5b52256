package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
)

func (h *Handler) info(w http.ResponseWriter, r *http.Request) error {
	return writeJSON(w, map[string]any{
		"version": 1, "title": h.options.Title, "user": h.user(r), "catalogue": h.options.Catalogue,
	})
}

func (h *Handler) list(w http.ResponseWriter, r *http.Request) error {
	list, err := h.agent.List(r.Context())
	if err != nil && len(list) == 0 {
		return err
	}
	if err != nil { // one damaged conversation must not hide the others
		h.options.Logger.ErrorContext(r.Context(), "some conversations cannot be read", "error", err)
	}
	return writeJSON(w, map[string]any{"conversations": append([]agent.Summary{}, list...)})
}

// send begins a turn, in a new conversation if the path names none.
func (h *Handler) send(w http.ResponseWriter, r *http.Request) error {
	var body struct{ Text string }
	err := readJSON(w, r, &body)
	if err != nil {
		return err
	}
	if strings.TrimSpace(body.Text) == "" {
		return refusal{http.StatusBadRequest, `the message is empty; send {"text": "..."}`}
	}
	c := h.agent.Start(r.Context())
	if id := r.PathValue("id"); id != "" {
		if c, err = h.agent.Open(r.Context(), id); err != nil {
			return err
		}
		c = h.turns.latest(r.Context(), c)
	}
	return h.take(w, r, c, func(ctx context.Context) iter.Seq2[agent.Event, error] { return c.Stream(ctx, body.Text) })
}

func (h *Handler) resume(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Decisions []struct {
			Call, Args, Reason string
			Allow              bool
		}
	}
	if err := readJSON(w, r, &body); err != nil {
		return err
	}
	c, err := h.agent.Open(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	c = h.turns.latest(r.Context(), c)
	var decisions []agent.Decision
	for _, d := range body.Decisions {
		decisions = append(decisions, agent.Decision{Call: d.Call, Allow: d.Allow, Args: d.Args, Reason: d.Reason, By: h.decider(r)})
	}
	return h.take(w, r, c, func(ctx context.Context) iter.Seq2[agent.Event, error] { return c.ResumeStream(ctx, decisions...) })
}

// decider names the request's user in a decision.
func (h *Handler) decider(r *http.Request) string { return cmp.Or(h.user(r), "the user") }

// take runs a turn in the background, and streams it for as long as the client listens.
func (h *Handler) take(w http.ResponseWriter, r *http.Request, c *agent.Conversation, events func(context.Context) iter.Seq2[agent.Event, error]) error {
	t := &turn{conversation: c, history: slices.Collect(c.Events())}
	if err := h.turns.start(r.Context(), t, func(ctx context.Context) outcome { return h.record(ctx, t, events(ctx)) }); err != nil {
		return err
	}
	// Hold the status back until it is known whether the agent took the request.
	first, ended, changed := t.since(0)
	if len(first) == 0 && ended == nil {
		select {
		case <-changed:
			first, ended, _ = t.since(0)
		case <-r.Context().Done():
			return nil
		}
	}
	if len(first) == 0 && ended.refused != nil {
		return ended.refused
	}
	newStream(w, r, c.ID()).follow(t)
	return nil
}

func (h *Handler) record(ctx context.Context, t *turn, events iter.Seq2[agent.Event, error]) (ended outcome) {
	defer func() {
		// On a request's goroutine net/http would do this. Here a panic in a hook would end the process.
		if p := recover(); p != nil {
			ended = h.conclude(ctx, t.conversation, fmt.Errorf("panic: %v\n%s", p, debug.Stack()))
		}
	}()
	for e, err := range events {
		if err != nil {
			return h.conclude(ctx, t.conversation, err)
		}
		t.update(func() { t.events = append(t.events, e) })
	}
	return outcome{end: event{Type: "end", State: "done"}}
}

// conclude returns the outcome of a turn that stopped short.
func (h *Handler) conclude(ctx context.Context, c *agent.Conversation, err error) outcome {
	if errors.Is(err, agent.ErrPaused) || ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return outcome{end: endOf(c)}
	}
	why := h.explain(ctx, err)
	ended := outcome{end: endOf(c)}
	if ended.end.State != "paused" {
		ended.end.State = "failed"
	}
	ended.end.Error = why.text
	if _, began := errors.AsType[*agent.Error](err); !began {
		ended.refused = why
	}
	return ended
}

// endOf says how things stand with a conversation in which no turn is running.
func endOf(c *agent.Conversation) event {
	var state loop.State
	_ = state.Append(c.Log()...) // the conversation has accepted these
	end := event{Type: "end", State: "failed", Resumable: state.Open() || state.CanRetry()}
	for _, call := range state.Waiting() {
		end.Pending = append(end.Pending, call.ID)
	}
	switch reason := state.Ended(); {
	case len(end.Pending) > 0:
		end.State = "paused"
	case state.Open() || reason == loop.Interrupted:
		end.State = "stopped"
	case reason == loop.Done:
		end.State = "done"
	default:
		end.Error = fmt.Sprintf("the turn ended early (%s)", reason)
	}
	return end
}

// watch replays a conversation, and follows its turn if one is running.
func (h *Handler) watch(w http.ResponseWriter, r *http.Request) error {
	ctx, id := r.Context(), r.PathValue("id")
	t := h.turns.find(ctx, id)
	if t == nil {
		c, err := h.agent.Open(ctx, id)
		if err != nil {
			return err
		}
		if t = h.turns.find(ctx, id); t == nil { // unless one began meanwhile
			t = &turn{history: slices.Collect(c.Events()), outcome: &outcome{end: endOf(c)}}
		}
	}
	s := newStream(w, r, id)
	s.write(t.history)
	s.follow(t)
	return nil
}

func (h *Handler) stop(w http.ResponseWriter, r *http.Request) (err error) {
	ctx, id := r.Context(), r.PathValue("id")
	if t := h.turns.find(ctx, id); t != nil {
		err = t.stop(ctx)
	} else {
		_, err = h.agent.Open(ctx, id)
	}
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func (h *Handler) remove(w http.ResponseWriter, r *http.Request) error {
	ctx, id := r.Context(), r.PathValue("id")
	if t := h.turns.find(ctx, id); t != nil {
		if err := t.stop(ctx); err != nil {
			return err
		}
	}
	h.turns.forget(keyOf(ctx, id))
	err := h.agent.Delete(ctx, id)
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func (h *Handler) artifact(w http.ResponseWriter, r *http.Request) error {
	c, err := h.agent.Open(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	text, err := c.Artifact(r.Context(), r.PathValue("name"))
	if err == nil {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = io.WriteString(w, text) // it fails only if the client has left
	}
	return err
}

// file sends a file that a script wrote, in a form that no browser displays.
func (h *Handler) file(w http.ResponseWriter, r *http.Request) error {
	c, err := h.agent.Open(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	data, err := c.File(r.Context(), loop.File{Artifact: r.PathValue("name")})
	if err == nil {
		w.Header().Set("Content-Type", "application/octet-stream")
		w.Header().Set("Content-Disposition", "attachment")
		_, _ = w.Write(data) // it fails only if the client has left
	}
	return err
}
