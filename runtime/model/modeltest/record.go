package modeltest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/google/renameio/v2/maybe"

	"github.com/agentica-go/agentica/runtime/model"
)

// ErrNotRecorded is returned for a request that a recording has no reply to.
var ErrNotRecorded = errors.New("modeltest: the request is not in the recording")

const recordingVersion = 1

// A recording is taken above the provider, where there are no headers, addresses or keys.
type recording struct {
	Version   int        `json:"version"`
	Model     model.Info `json:"model"`
	Exchanges []exchange `json:"exchanges"`
}

// An exchange holds only what its request adds to an earlier one, so that a
// recording grows with the conversation and not with its square.
type exchange struct {
	// Extends is the number, from 1, of the exchange whose system text, tools and
	// messages come first.
	Extends  int             `json:"extends,omitempty"`
	Request  model.Request   `json:"request"`
	Response *model.Response `json:"response,omitempty"`
	// Failure is the kind of a [model.Error]. Its message might quote anything, and is not kept.
	Failure string `json:"failure,omitempty"`
}

func failureKinds() []error {
	return []error{
		model.ErrContextOverflow, model.ErrRateLimited, model.ErrQuota, model.ErrAuth,
		model.ErrUnavailable, model.ErrInvalidRequest, model.ErrUnsupported,
	}
}

// A spelling is a request as JSON: its system text and tools, and then each message.
type spelling []string

func spell(req *model.Request) spelling {
	s := spelling{text(model.Request{System: req.System, Tools: req.Tools})}
	for _, msg := range req.Messages {
		s = append(s, text(msg))
	}
	return s
}

func text(v any) string {
	data, _ := json.Marshal(v) // package model's values cannot fail
	var again any
	_ = json.Unmarshal(data, &again) // settles how invalid UTF-8 is spelled
	data, _ = json.Marshal(again)
	return string(data)
}

// shared counts the entries that two spellings begin with alike.
func (s spelling) shared(other spelling) int {
	n := 0
	for n < len(s) && n < len(other) && s[n] == other[n] {
		n++
	}
	return n
}

// Record returns a model that asks m, and after each answer writes all so far
// to the file at path, for [Replay]. The file holds prompts, tools and replies,
// and nothing of the client: no key, header or address.
func Record(m model.Model, path string) model.Model {
	r := &recorder{path: path, recording: recording{Version: recordingVersion, Model: m.Info()}}
	return model.Func(m.Info(), func(ctx context.Context, req *model.Request, stream func(model.Delta)) (*model.Response, error) {
		resp, err := m.Generate(ctx, req, stream)
		e := exchange{Request: *req, Response: resp}
		if err != nil {
			i := slices.IndexFunc(failureKinds(), func(kind error) bool { return errors.Is(err, kind) })
			if i < 0 {
				return nil, err
			}
			e.Failure = failureKinds()[i].Error()
		}
		if err := r.add(e); err != nil {
			return nil, fmt.Errorf("modeltest: recording: %w", err)
		}
		return resp, err
	})
}

type recorder struct {
	path string

	mu        sync.Mutex
	recording recording
	spellings []spelling
}

func (r *recorder) add(e exchange) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := spell(&e.Request)
	for i, earlier := range slices.Backward(r.spellings) {
		if s.shared(earlier) == len(earlier) {
			e.Extends, e.Request.System, e.Request.Tools = i+1, "", nil
			e.Request.Messages = e.Request.Messages[len(earlier)-1:]
			break
		}
	}
	var kept exchange // a copy, as the caller may change the reply
	if err := json.Unmarshal([]byte(text(e)), &kept); err != nil {
		return err
	}
	r.spellings, r.recording.Exchanges = append(r.spellings, s), append(r.recording.Exchanges, kept)

	var file bytes.Buffer
	encoder := json.NewEncoder(&file)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := errors.Join(encoder.Encode(r.recording), os.MkdirAll(filepath.Dir(r.path), 0o755)); err != nil {
		return err
	}
	return maybe.WriteFile(r.path, file.Bytes(), 0o644)
}
