package agentfile

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/agentica-go/agentica/internal/environ"
	"github.com/agentica-go/agentica/internal/yamlfile"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/codemode"
	"github.com/agentica-go/agentica/runtime/mcp"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/selector"
	"github.com/agentica-go/agentica/runtime/tool"
)

// ErrNoModel reports a file that names no model, where none was given in its place.
var ErrNoModel = errors.New("no model is named: give --model PROVIDER:NAME, or model in the agent file")

// A Kit is an opened [File]: its tools and the connections behind them. It makes
// any number of agents, each from the fields as they are at the time.
type Kit struct {
	// Guide is the file's guide, with the text of its guide file.
	Guide string
	// Dispatcher holds the tools, approvals and host-only values.
	Dispatcher *tool.Dispatcher
	// Code runs the model's Python. It is nil unless the file asks for code mode.
	Code *codemode.Mode

	file    File
	log     io.Writer
	clients mcp.Clients
}

// Close ends the connections and interpreters. The kit's agents cannot be used after that.
func (k *Kit) Close() error {
	if k.Code != nil {
		return errors.Join(k.Code.Close(), k.clients.Close())
	}
	return k.clients.Close()
}

// Model returns the model that the file names.
func (k *Kit) Model(ctx context.Context) (model.Model, error) { return k.file.NewModel(ctx) }

// NewModel returns the model that the file names, without opening its tools.
func (f *File) NewModel(ctx context.Context) (model.Model, error) {
	if f.Model == "" {
		return nil, ErrNoModel
	}
	return NewModel(ctx, f.Model, f.ModelURL)
}

// Agent returns the file's agent on m, or on the file's own model if m is nil.
// The options apply after the file's.
func (k *Kit) Agent(ctx context.Context, m model.Model, options ...agent.Option) (a *agent.Agent, err error) {
	if m == nil {
		if m, err = k.Model(ctx); err != nil {
			return nil, err
		}
	}
	own, err := k.Options(ctx, m)
	if err != nil {
		return nil, err
	}
	return agent.New(m, own, agent.WithOptions(options...))
}

// Options returns all that the file says, as one option for an agent on m.
func (k *Kit) Options(ctx context.Context, m model.Model) (agent.Option, error) {
	selection, err := k.file.Selector.stage(ctx, m)
	if err != nil {
		return nil, err
	}
	options := []agent.Option{agent.WithLimits(agent.Limits(k.file.Limits)), agent.WithStages(selection)}
	if k.Guide != "" {
		options = append(options, agent.WithPremise(k.Guide))
	}
	d := *k.Dispatcher
	if len(k.clients) == 0 {
		// Tools that cannot change spare the model the means of reaching later ones.
		options = append(options, agent.WithTools(d.Tools(ctx)))
		d.Registry, d.Filter = nil, nil
	}
	if k.Code != nil {
		options = append(options, agent.WithCode(k.Code))
	}
	return agent.WithOptions(append(options, agent.WithDispatcher(d))...), nil
}

func (s Selector) stage(ctx context.Context, m model.Model) (stage agent.Select, err error) {
	stage = agent.Select{Limit: s.Limit, Off: s.Kind == Off}
	switch s.Kind {
	case ByModel:
		if s.Model != "" {
			if m, err = NewModel(ctx, s.Model, s.ModelURL); err != nil {
				return stage, err
			}
		}
		stage.Selector = selector.ByModel(m)
	case Hybrid:
		embedder, err := newEmbedder(ctx, s.Model, s.ModelURL)
		if err != nil {
			return stage, err
		}
		var options []selector.HybridOption
		if cache, err := os.UserCacheDir(); err == nil {
			options = append(options, selector.WithStore(selector.DirStore(filepath.Join(cache, "agentica", "vectors"))))
		}
		stage.Selector = selector.Hybrid(embedder, options...)
	}
	return stage, nil
}

func (f *File) guide() (string, error) {
	if f.GuideFile == "" {
		return strings.TrimSpace(f.Guide), nil
	}
	var env environ.Expander
	text, err := yamlfile.ReadText(f.locate(env.Text(f.GuideFile)))
	return strings.TrimSpace(strings.TrimSpace(f.Guide) + "\n\n" + text), cmp.Or(env.Err(), err)
}
