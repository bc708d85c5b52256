package eval

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/renameio/v2/maybe"

	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

const tapeVersion = 1

// A tape is the recording of one run, in two files: the model's replies as
// [modeltest.Record] keeps them, and the outcomes of calls.
type tape struct {
	Version int         `json:"version"`
	Model   string      `json:"model,omitempty"`
	Seconds float64     `json:"seconds"`
	Usage   model.Usage `json:"usage"`
	Calls   []*outcome  `json:"calls,omitempty"`

	path      string // without its ending
	replaying bool

	mu     sync.Mutex
	model  model.Model
	served map[string]*outcome // by the id of the call that it answered
}

// An outcome is a recorded call. Value is the whole result of one that a script made.
type outcome struct {
	Call
	Value json.RawMessage `json:"value,omitempty"`
}

func openTape(o *Options, trial *Trial) (*tape, error) {
	dir := o.Record + o.Replay
	if dir == "" {
		return nil, nil
	}
	t := &tape{Version: tapeVersion, replaying: o.Replay != "", served: map[string]*outcome{}}
	t.path = filepath.Join(dir, fileName(trial.Subject), fmt.Sprintf("%s.%d", fileName(trial.Scenario), trial.Repeat))
	if !t.replaying {
		return t, os.MkdirAll(filepath.Dir(t.path), 0o755)
	}
	data, err := os.ReadFile(t.callsFile())
	if err != nil {
		return nil, fmt.Errorf("record it first: %w", err)
	}
	if err := json.Unmarshal(data, t); err != nil {
		return nil, fmt.Errorf("%s: %w", t.callsFile(), err)
	}
	if t.Version != tapeVersion || slices.Contains(t.Calls, nil) {
		return nil, fmt.Errorf("%s is not a recording of version %d", t.callsFile(), tapeVersion)
	}
	return t, nil
}

const modelEnding = ".model.json"

func (t *tape) callsFile() string { return t.path + ".calls.json" }
func (t *tape) modelFile() string { return t.path + modelEnding }

// Recorded returns a stand-in for the model that a subject was recorded on, so
// that a replay from dir needs no client and no key.
func Recorded(dir, subject string) (model.Model, error) {
	dir = filepath.Join(dir, fileName(cmp.Or(subject, unnamed)))
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("record it first: %w", err)
	}
	for _, file := range files {
		if strings.HasSuffix(file.Name(), modelEnding) {
			return modeltest.Replay(filepath.Join(dir, file.Name()))
		}
	}
	return nil, fmt.Errorf("record it first: %s has no model's replies", dir)
}

var unsafeInNames = regexp.MustCompile(`[^a-z0-9]+`)

// fileName gives each name its own, even where file names ignore case.
func fileName(name string) string {
	plain := strings.Trim(unsafeInNames.ReplaceAllString(strings.ToLower(name), "-"), "-")
	if plain = plain[:min(len(plain), 60)]; plain == name {
		return name
	}
	return fmt.Sprintf("%s_%.4x", plain, sha256.Sum256([]byte(name)))
}

// askKey holds the real request, as a function that makes it.
type askKey struct{}

type ask func(context.Context) (*model.Response, error)

// generate asks m and records the reply, or replays it.
func (t *tape) generate(ctx context.Context, m model.Model, req *model.Request) (*model.Response, error) {
	deck, err := t.deck(m.Info())
	if err != nil {
		return nil, err
	}
	ctx = context.WithValue(ctx, askKey{}, ask(func(ctx context.Context) (*model.Response, error) { return m.Generate(ctx, req, nil) }))
	return deck.Generate(ctx, withoutResults(req), nil)
}

// deck returns the one recorder or player that all stages share.
func (t *tape) deck(info model.Info) (_ model.Model, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.model != nil:
	case t.replaying:
		if t.model, err = modeltest.Replay(t.modelFile()); err != nil {
			err = fmt.Errorf("%w: %w", modeltest.ErrNotRecorded, err)
		}
	default:
		t.model = modeltest.Record(model.Func(info, func(ctx context.Context, _ *model.Request, _ func(model.Delta)) (*model.Response, error) {
			return ctx.Value(askKey{}).(ask)(ctx)
		}), t.modelFile())
	}
	return t.model, err
}

// withoutResults returns the request that a reply is filed under. Results are left
// out: they are recorded apart, and some hold ids that are new on each run.
func withoutResults(req *model.Request) *model.Request {
	key := *req
	key.Messages = slices.Clone(req.Messages)
	for i := range key.Messages {
		parts := slices.DeleteFunc(slices.Clone(key.Messages[i].Parts), func(p model.Part) bool { return p.Media != nil })
		for j, part := range parts {
			if part.Result != nil {
				parts[j].Result = &model.Result{CallID: part.Result.CallID}
			}
		}
		key.Messages[i].Parts = parts
	}
	return &key
}

// serve returns the recorded outcome for a call, or nil. Each serves one call.
func (t *tape) serve(id, name, args string) *outcome {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.served[id] == nil {
		if i := slices.IndexFunc(t.Calls, func(c *outcome) bool { return c.Tool == name && c.Args == args }); i >= 0 {
			t.served[id] = t.Calls[i]
			t.Calls = slices.Delete(t.Calls, i, i+1)
		}
	}
	return t.served[id]
}

// result answers a call in its tool's place.
func (t *tape) result(call *tool.Call) (any, error) {
	name := call.Tool().Name
	switch recorded := t.serve(call.ID(), name, call.Arguments()); {
	case recorded == nil:
		return nil, tool.Fatal(fmt.Errorf("%w: %s has no result for %s %s", modeltest.ErrNotRecorded, t.callsFile(), name, call.Arguments()))
	case recorded.Status == loop.OK && recorded.InScript:
		return recorded.Value, nil
	case recorded.Status == loop.OK:
		return recorded.Result, nil
	case recorded.Status == loop.Invalid:
		return nil, validate.Reject("", recorded.Result)
	default:
		return nil, tool.Public(errors.New(strings.TrimPrefix(recorded.Result, name+" failed: ")))
	}
}

// settle records the outcome of a call that was started, or restores it word for word.
func (t *tape) settle(id string, call *Call, value json.RawMessage) {
	switch {
	case t == nil:
	case !t.replaying:
		t.Calls = append(t.Calls, &outcome{*call, value})
	default:
		if recorded := t.serve(id, call.Tool, call.Args); recorded != nil {
			call.Status, call.Result, call.Simulated = recorded.Status, recorded.Result, recorded.Simulated
		}
	}
}

// finish saves a recording, or gives a replayed run the model, time and tokens that it had.
func (t *tape) finish(trial *Trial) error {
	if t == nil {
		return nil
	}
	if t.replaying {
		trial.Model, trial.Seconds, trial.Usage = t.Model, t.Seconds, t.Usage
		return nil
	}
	t.Model, t.Seconds, t.Usage = trial.Model, trial.Seconds, trial.Usage
	data, err := json.MarshalIndent(t, "", "  ")
	if err != nil {
		return err
	}
	return maybe.WriteFile(t.callsFile(), append(data, '\n'), 0o644)
}
