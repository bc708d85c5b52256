package agent

import (
	"context"
	"errors"
	"fmt"

	"github.com/agentica-go/agentica/runtime/agent/loop"
)

// Why a turn stops short. Test for these with [errors.Is].
var (
	// ErrPaused means that calls wait for approval; see [Conversation.Resume].
	ErrPaused = errors.New("paused for approval")
	// ErrRounds means that the turn reached [Limits.Rounds].
	ErrRounds = errors.New("too many rounds")
	// ErrFailures means that the turn reached [Limits.Failures].
	ErrFailures = errors.New("too many failures in a row")
	// ErrBudget means that the turn reached [Limits.Tokens].
	ErrBudget = errors.New("the token budget is spent")
	// ErrTimeLimit means that the turn reached [Limits.Time]. It is also a
	// [context.DeadlineExceeded].
	ErrTimeLimit = fmt.Errorf("the turn ran out of time: %w", context.DeadlineExceeded)
	// ErrFatal means that a tool returned a fatal error, which is in the chain too.
	ErrFatal = errors.New("a tool failed fatally")
	// ErrRefused means that the model declined, or that its vendor's filter stepped in.
	ErrRefused = errors.New("the model refused")
	// ErrTruncated means that the reply ended early, usually at its token cap.
	ErrTruncated = errors.New("the reply was cut off")
)

// Why a conversation cannot be used as asked.
var (
	// ErrNotFound means that no conversation or artifact of this owner has the id.
	ErrNotFound = errors.New("not found")
	// ErrConflict means that somebody else added to the stored conversation first.
	ErrConflict = errors.New("the conversation was continued elsewhere")
	// ErrBusy means that the conversation is in the middle of another turn.
	ErrBusy = errors.New("the conversation is busy")
	// ErrNotPending means that a decision names no call that waits for one,
	// usually because it has been decided already.
	ErrNotPending = errors.New("no such call waits for approval")
)

// An Error is a turn that stopped short, with what it had done by then.
type Error struct {
	Reply *Reply
	Err   error
}

func (e *Error) Error() string { return "agent: " + e.Err.Error() }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// errorFor returns the error for a turn that ended of itself.
func errorFor(reason loop.Reason) error {
	switch reason {
	case loop.Done, "":
		return nil
	case loop.OverRounds:
		return ErrRounds
	case loop.OverFailures:
		return ErrFailures
	case loop.OverTokens:
		return ErrBudget
	case loop.Fatal:
		return ErrFatal
	case loop.Refused:
		return ErrRefused
	case loop.Truncated:
		return ErrTruncated
	}
	return fmt.Errorf("the turn ended early (%s)", reason)
}
