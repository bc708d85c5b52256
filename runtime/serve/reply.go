package serve

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/tool"
)

const maxBody = 4 << 20

// A refusal is an error whose text is fit for the user.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

// explain returns what a user may know of err. The rest, which can hold a vendor's
// words or a path on our disk, goes to the log.
func (h *Handler) explain(ctx context.Context, err error) refusal {
	if known, ok := errors.AsType[refusal](err); ok {
		return known
	}
	if errors.Is(err, agent.ErrNotFound) {
		return refusal{http.StatusNotFound, "not found"}
	}
	for _, known := range []error{
		agent.ErrBusy, agent.ErrConflict, agent.ErrNotPending, agent.ErrRounds, agent.ErrFailures,
		agent.ErrBudget, agent.ErrRefused, agent.ErrTruncated,
	} {
		if errors.Is(err, known) {
			return refusal{http.StatusConflict, known.Error()}
		}
	}
	if errors.Is(err, agent.ErrTimeLimit) {
		return refusal{http.StatusConflict, "the turn ran out of time"}
	}
	if failure, ok := errors.AsType[*tool.Failure](err); ok && failure.Kind == tool.Invalid {
		return refusal{http.StatusUnprocessableEntity, failure.Text}
	}
	h.options.Logger.ErrorContext(ctx, "request failed", "error", err)
	cause := "something went wrong"
	if failure, ok := errors.AsType[*model.Error](err); ok && failure.Kind != nil {
		cause = "the model failed: " + failure.Kind.Error()
	} else if errors.Is(err, agent.ErrFatal) {
		cause = agent.ErrFatal.Error()
	}
	return refusal{http.StatusInternalServerError, cause + "; the server's log has the details"}
}

func (h *Handler) refuse(w http.ResponseWriter, r *http.Request, err error) {
	if r.Context().Err() != nil {
		return // the client has left
	}
	why := h.explain(r.Context(), err)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(why.status)
	_ = json.NewEncoder(w).Encode(map[string]string{"error": why.text})
}

func writeJSON(w http.ResponseWriter, v any) error {
	data, err := json.Marshal(v)
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(append(data, '\n')) // it fails only if the client has left
	}
	return err
}

// readJSON decodes a request's body, if it has one. It refuses unknown keys, lest
// a misspelt edit let a call run with its first arguments.
func readJSON(w http.ResponseWriter, r *http.Request, v any) error {
	d := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBody))
	d.DisallowUnknownFields()
	err := d.Decode(v)
	if err == nil {
		// Reading to the end also lets the server notice a client that leaves.
		if _, err = d.Token(); err == nil {
			err = errors.New("there is more after the first value")
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return refusal{http.StatusRequestEntityTooLarge, "the request is larger than 4 MiB"}
	}
	return refusal{http.StatusBadRequest, "the request's body is not the JSON expected: " + err.Error()}
}
