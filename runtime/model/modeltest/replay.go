package modeltest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/agentica-go/agentica/runtime/model"
)

// Replay returns a model that answers from the file that [Record] wrote. A request
// must equal a recorded one, in any order, and each recorded reply is given once.
// Otherwise the error is [ErrNotRecorded], and shows where the request differs.
func Replay(path string) (model.Model, error) {
	p := &player{path: path}
	if err := p.load(); err != nil {
		return nil, fmt.Errorf("modeltest: reading %s: %w", path, err)
	}
	return model.Func(p.Model, func(ctx context.Context, req *model.Request, stream func(model.Delta)) (*model.Response, error) {
		return Step(p.answer).Generate(ctx, req, stream)
	}), nil
}

type player struct {
	recording
	path      string
	spellings []spelling

	mu   sync.Mutex
	used []bool
}

func (p *player) load() error {
	file, err := os.Open(p.path)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer file.Close()
	data, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if err == nil {
		err = json.Unmarshal(data, &p.recording)
	}
	if err != nil {
		return err
	}
	if p.Version != recordingVersion {
		return fmt.Errorf("the recording has version %d, and this release reads version %d", p.Version, recordingVersion)
	}
	for i, e := range p.Exchanges {
		if e.Extends < 0 || e.Extends > i || e.Response == nil && e.failure() == nil {
			return fmt.Errorf("exchange %d has no reply, or extends one that does not come before it", i+1)
		}
		s := spell(&e.Request)
		if e.Extends > 0 {
			s = slices.Concat(p.spellings[e.Extends-1], s[1:])
		}
		p.spellings = append(p.spellings, s)
	}
	p.used = make([]bool, len(p.Exchanges))
	return nil
}

func (e exchange) failure() error {
	for _, kind := range failureKinds() {
		if kind.Error() == e.Failure {
			return kind
		}
	}
	return nil
}

func (p *player) answer(_ context.Context, req *model.Request) (*model.Response, error) {
	s := spell(req)
	p.mu.Lock()
	defer p.mu.Unlock()
	nearest := -1
	for i, e := range p.Exchanges {
		switch {
		case p.used[i]:
		case slices.Equal(s, p.spellings[i]) && req.NoCalls == e.Request.NoCalls && req.MaxTokens == e.Request.MaxTokens:
			p.used[i] = true
			if e.Response == nil {
				return nil, &model.Error{Kind: e.failure(), Model: p.Model.String(), Message: "as recorded"}
			}
			return e.Response, nil
		case nearest < 0 || s.shared(p.spellings[i]) > s.shared(p.spellings[nearest]):
			nearest = i
		}
	}
	if nearest < 0 {
		return nil, fmt.Errorf("%w %s, whose replies have all been given", ErrNotRecorded, p.path)
	}
	return nil, fmt.Errorf("%w %s; against exchange %d, %s", ErrNotRecorded, p.path, nearest+1, s.difference(p.spellings[nearest]))
}

func (s spelling) difference(recorded spelling) string {
	n := s.shared(recorded)
	switch {
	case n == len(s) && n == len(recorded):
		return "NoCalls or MaxTokens differs"
	case n == len(s) || n == len(recorded):
		return fmt.Sprintf("it has %d messages and not %d", len(s)-1, len(recorded)-1)
	}
	at := 0
	for s[n][at] == recorded[n][at] { // neither of two objects begins with the other
		at++
	}
	excerpt := func(text string) string { return strings.ToValidUTF8(text[max(0, at-60):min(len(text), at+60)], "") }
	what := fmt.Sprintf("message %d differs", n)
	if n == 0 {
		what = "the system text or the tools differ"
	}
	return fmt.Sprintf("%s:\n\trecorded %s\n\t     got %s", what, excerpt(recorded[n]), excerpt(s[n]))
}
