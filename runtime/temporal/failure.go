package temporal

import (
	"errors"
	"fmt"
	"slices"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/model"
)

// A failure is an error on its way from a worker to a client.
type failure struct {
	Text string `json:"text"`
	// Kind is the text of the one of kinds that the error matched.
	Kind string `json:"kind,omitempty"`
}

// kinds are the errors that errors.Is still finds on the client.
func kinds() []error {
	return []error{
		model.ErrContextOverflow, model.ErrRateLimited, model.ErrQuota, model.ErrAuth, model.ErrUnavailable,
		model.ErrInvalidRequest, model.ErrUnsupported, agent.ErrNotPending, agent.ErrBusy,
	}
}

func failureOf(err error) *failure {
	f, all := &failure{Text: fmt.Sprintf("%.1000s", err)}, kinds()
	if i := slices.IndexFunc(all, func(kind error) bool { return errors.Is(err, kind) }); i >= 0 {
		f.Kind = all[i].Error()
	}
	return f
}

func (f *failure) Error() string { return f.Text }

func (f *failure) Is(target error) bool {
	return target.Error() == f.Kind && slices.Contains(kinds(), target)
}

// err returns f as an error that is nil if f is.
func (f *failure) err() error {
	if f == nil {
		return nil
	}
	return f
}
