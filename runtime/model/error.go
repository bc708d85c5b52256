package model

import (
	"errors"
	"fmt"
	"time"
)

// The kinds of [Error], for use with [errors.Is].
var (
	// ErrContextOverflow means that the request is too long: shorten the history.
	ErrContextOverflow = errors.New("the conversation is too long for the model")
	// ErrRateLimited means that requests came too fast, and retries did not help.
	ErrRateLimited = errors.New("rate limited")
	// ErrQuota means that the account's credit or daily allowance is spent.
	ErrQuota = errors.New("quota exhausted")
	// ErrAuth means that the credentials are missing, wrong or not enough.
	ErrAuth = errors.New("not authorised")
	// ErrUnavailable means that the service failed, was out of reach or broke off its reply.
	ErrUnavailable = errors.New("service unavailable")
	// ErrInvalidRequest means that sending the same request again cannot succeed.
	ErrInvalidRequest = errors.New("invalid request")
	// ErrUnsupported means that the provider has no way to send part of the request.
	ErrUnsupported = errors.New("not supported")
)

// An Error is a failed request, after any retries. A request that its context
// ended returns the context's error instead.
type Error struct {
	// Kind is one of this package's Err values.
	Kind error
	// Model is the [Info.String] of the model that was asked.
	Model string
	// Status is the HTTP status, or zero.
	Status int
	// Message is the vendor's explanation, or ours.
	Message string
	// RetryAfter is how long the vendor asked us to wait, or zero.
	RetryAfter time.Duration
	// Err is the SDK's own error, if there was one.
	Err error
}

func (e *Error) Error() string {
	text := fmt.Sprint(e.Kind)
	if e.Model != "" {
		text = e.Model + ": " + text
	}
	if e.Status != 0 {
		text += fmt.Sprintf(" (HTTP %d)", e.Status)
	}
	if e.Message != "" {
		text += ": " + e.Message
	}
	return text
}

// Is reports whether target is the error's kind.
func (e *Error) Is(target error) bool { return target == e.Kind }

// Unwrap returns the SDK's own error.
func (e *Error) Unwrap() error { return e.Err }

// Retry bounds a provider's retries. Which failures are retried, and how long a
// vendor wants us to wait, follow from that vendor's rules. The SDK's own
// retries are switched off. The zero value is the default.
type Retry struct {
	// Attempts is the most requests sent for one reply. The default is 4, and 1 never retries.
	Attempts int
	// Wait is the first pause when the vendor names none. It doubles each time,
	// less up to a quarter at random. The default is half a second.
	Wait time.Duration
	// MaxWait is the longest pause. If the vendor asks for more, its error is
	// returned at once. The default is a minute.
	MaxWait time.Duration
}
